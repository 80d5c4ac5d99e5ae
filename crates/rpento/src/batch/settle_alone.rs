//! The race of [`settle`](super::settle), for one board that no universe can run: a solid, or one with fixed cells.

use super::runner::{Runner, Surroundings};
use crate::Result;
use crate::kernel::FlatBoards;

/// How the one of the `boards` that has this `number` repeats, if its first cycle is over within `most` generations, or
/// it is empty by then.
pub(super) fn start_and_period(
    boards: &FlatBoards,
    number: usize,
    most: u64,
    around: Surroundings<'_>,
) -> Result<Option<(u64, u64)>> {
    let shape = around.shape;
    let set_out =
        || Runner::flat_or_single(shape, boards, number..number + 1, &1.into(), around.threads.count());
    let step = |runner: &mut Runner| around.stop.check().and_then(|()| runner.step(None, 0..1, around));

    // The tortoise last jumps at `most`, and then waits for as long, so it cannot miss a cycle that is over by then.
    let (mut hare, mut time) = (set_out()?, 0);
    let period = 'found: loop {
        let cells = hare.flat_cells(shape)?;
        let tortoise = cells.cut(0..1, cells.planes)?;
        let patience = if time < most { time.clamp(1, most - time) } else { most.max(2) };
        for wait in 1..=patience {
            step(&mut hare)?;
            if hare.flat_cells(shape)?.has_the_cells_of(&tortoise) {
                break 'found wait;
            }
        }
        if time >= most {
            return Ok(None);
        }
        time += patience;
    };

    let (mut hare, mut tortoise, mut start) = (set_out()?, set_out()?, 0);
    for _ in 0..period {
        step(&mut hare)?;
    }
    while !hare.flat_cells(shape)?.has_the_cells_of(tortoise.flat_cells(shape)?) {
        step(&mut hare)?;
        step(&mut tortoise)?;
        start += 1;
    }
    let cells = hare.flat_cells(shape)?;
    let is_empty = cells.has_the_cells_of(&FlatBoards::new(1, cells.width, cells.height, cells.planes)?);
    Ok((start + period <= most || start <= most && period <= 2 && is_empty).then_some((start, period)))
}
