//! The phases of a pattern that repeats, as lists of cells, and whether its grid has any part in them.

use crate::analysis::object;
use crate::analysis::replayer::Replayer;
use crate::shape::{self, Cell};
use crate::{Pattern, Result, Topology};

/// The sorted cells of `first` and of the generations after it, `count` in all, each counted from the same place.
/// `None` if they are too far apart for machine integers.
pub(super) fn list(
    replayer: &mut Replayer<'_, '_>,
    first: &Pattern,
    count: u64,
) -> Result<Option<Vec<Vec<Cell>>>> {
    let (origin, mut phases) = (first.bounding_box(), Vec::new());
    replayer.universe.return_to(first);
    let mut state = first.clone();
    for _ in 0..count {
        let Some(mut cells) = cells_of(&state)? else { return Ok(None) };
        if let (Some(origin), Some(bounds)) = (&origin, state.bounding_box()) {
            let offsets = (bounds.x - &origin.x).to_i64().zip((bounds.y - &origin.y).to_i64());
            let Some((dx, dy)) = offsets else { return Ok(None) };
            cells.iter_mut().for_each(|cell| *cell = cell.shifted(dx, dy));
        }
        phases.push(cells);
        state = replayer.advance(1)?;
    }
    Ok(Some(phases))
}

/// The sorted cells of one `state`, counted from the corner of their bounding box. `None` if they are too many to be
/// worth listing, or too far apart.
pub(super) fn cells_of(state: &Pattern) -> Result<Option<Vec<Cell>>> {
    let population = state.population();
    if population > object::MOST_CELLS_IN_ALL_PHASES {
        return Ok(None);
    }
    object::check_room(population.to_length())?;
    Ok(shape::cells_of(state))
}

/// Whether `first` would do something else within its `period` if it were on the infinite plane.
pub(super) fn depends_on_edges(
    replayer: &mut Replayer<'_, '_>,
    first: &Pattern,
    period: u64,
) -> Result<bool> {
    // Only a bounded grid can apply B0 as it reads.
    if first.has_literal_b0() {
        return Ok(true);
    } else if !first.grid.is_bounded() {
        return Ok(false);
    }
    let mut on_the_plane = first.clone();
    on_the_plane.set_topology(Topology::INFINITE)?;
    let mut universe = replayer.builder.build(on_the_plane)?;
    replayer.universe.return_to(first);
    for _ in 0..period {
        let on_the_grid = replayer.advance(1)?;
        universe.advance_with(1, &mut replayer.control.limits())?;
        if !universe.snapshot()?.cells.equals(&on_the_grid.cells, replayer.control.stop())? {
            return Ok(true);
        }
    }
    Ok(false)
}
