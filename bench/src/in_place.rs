//! One step of a caller's own board, beside a plain loop that is compiled for the same processor.
#![allow(unsafe_code)]

use rpento::matrix::Cell;
use rpento::{Batch, Control, Result, step_in_place};

use crate::{board, seconds};

pub fn measure() -> Result<()> {
    println!(
        "| One step | Plain loop on `i32` | `step_in_place`: `i32` | `u8` | `bool` | `Batch`: `i32` | `u8` | `bool` |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for side in [3, 8, 25, 64, 250, 2000] {
        // Many small boards, so that the CPU cannot learn the branches of one.
        let boards = (0..=50_000 / (side * side + 200))
            .map(|seed| board(side, seed, 0.4))
            .collect::<Result<Vec<_>>>()?;
        let times = [
            race(&boards, i32::from, |cell| cell as u8)?,
            race(&boards, u8::from, |cell| cell)?,
            race(&boards, |alive| alive, u8::from)?,
        ];
        let ratios = |way: usize| times.map(|times| format!("{:.1}×", times[0] / times[way])).join(" | ");
        println!(
            "| {side}×{side} | {:.3} µs | {} | {} |",
            1e6 * times[0][0] / boards.len() as f64,
            ratios(1),
            ratios(2)
        );
    }
    Ok(())
}

/// The seconds of the plain loop, of `step_in_place` and of `Batch`, each called once for each of the `boards`.
fn race<T: Cell + PartialEq>(
    boards: &[Vec<Vec<i32>>],
    from_bool: impl Fn(bool) -> T + Copy,
    to_byte: impl Fn(T) -> u8 + Copy,
) -> Result<[f64; 3]> {
    let convert = |row: &Vec<i32>| Vec::from_iter(row.iter().map(|&cell| from_bool(cell == 1)));
    let nested = Vec::from_iter(boards.iter().map(|rows| Vec::from_iter(rows.iter().map(convert))));
    let (flat, side) = (Vec::from_iter(nested.iter().map(|rows| rows.concat())), boards[0].len());
    let (batch, mut sums) = (Batch::new(1, side, side).threads(1), [vec![0; side + 2], vec![0; side + 2]]);

    let (mut ours, mut theirs) = (nested[0].clone(), nested[0].clone());
    step_in_place(&mut ours)?;
    for_this_processor(|| plain_loop(&mut theirs, &mut sums, from_bool, to_byte));
    assert!(ours == theirs);
    Ok([
        seconds(&nested, |all| {
            all.iter_mut().for_each(|rows| {
                for_this_processor(
                    #[inline(always)]
                    || plain_loop(rows, &mut sums, from_bool, to_byte),
                )
            });
            Ok(())
        })?,
        seconds(&nested, |all| all.iter_mut().try_for_each(|rows| step_in_place(rows)))?,
        seconds(&flat, |all| {
            all.iter_mut().try_for_each(|cells| batch.advance(cells, 1, &mut Control::new()))
        })?,
    ])
}

/// It has no branch on a cell and checks nothing. It is given its two rows of scratch, so it allocates nothing either.
#[inline(always)]
fn plain_loop<T: Copy>(
    rows: &mut [Vec<T>],
    [above, columns]: &mut [Vec<u8>; 2],
    from_bool: impl Fn(bool) -> T,
    to_byte: impl Fn(T) -> u8,
) {
    above.fill(0);
    for y in 0..rows.len() {
        for ((sum, above), &cell) in columns[1..].iter_mut().zip(&mut *above).zip(&rows[y]) {
            (*sum, *above) = (*above + to_byte(cell), to_byte(cell));
        }
        if let Some(below) = rows.get(y + 1) {
            columns[1..].iter_mut().zip(below).for_each(|(sum, &cell)| *sum += to_byte(cell));
        }
        for (cell, three) in rows[y].iter_mut().zip(columns.windows(3)) {
            let own = to_byte(*cell);
            *cell = from_bool((three[0] + three[1] + three[2] - own) | own == 3);
        }
    }
}

/// Runs `work` as compiled for the widest vectors that the processor has.
#[inline(always)]
fn for_this_processor(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512bw,avx512vl")]
        fn with_avx512(work: impl FnOnce()) {
            work();
        }
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
            // SAFETY: the processor has just been found to have them.
            return unsafe { with_avx512(work) };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: as above.
            return unsafe { with_avx2(work) };
        }
    }
    work();
}
