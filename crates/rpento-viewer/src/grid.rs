//! Changing the grid under a pattern. The cells stay where they are on the screen, and the grid goes round them.

use rpento::{Int, Pattern, Topology};

use crate::protocol::Outcome;

/// The rule, the grid and the comments of `pattern`, with no cells.
pub fn emptied(pattern: &Pattern) -> Pattern {
    pattern.intersection(&Pattern::new())
}

/// The new grid keeps the old one's corner if the cells then fit. Otherwise it is centred on them.
pub fn regridded(pattern: &Pattern, topology: Topology) -> Outcome<Pattern> {
    let mut blank = emptied(pattern);
    blank.set_topology(topology)?;
    let with_corner = |x: &Int, y: &Int| {
        // An infinite side has no corner to move.
        let shift = |side: Option<u64>, to: &Int, from: &Int| side.map_or(Int::ZERO, |_| to - from);
        let (left, top) = blank.grid_corner();
        blank.shifted(shift(topology.width(), x, left), shift(topology.height(), y, top)).union(pattern)
    };
    if pattern.topology() != Topology::INFINITE
        && let Ok(kept) = with_corner(pattern.grid_corner().0, pattern.grid_corner().1)
    {
        return Ok(kept);
    }
    let Some(cells) = pattern.bounding_box() else { return Ok(blank) };
    let centred = |start: &Int, length: &Int, side: Option<u64>| start + (length - side.unwrap_or(0)) / 2;
    with_corner(
        &centred(&cells.x, &cells.width, topology.width()),
        &centred(&cells.y, &cells.height, topology.height()),
    )
    .map_err(|_| {
        format!("the live cells span {} by {}, so they do not fit on that board", cells.width, cells.height)
            .into()
    })
}

/// Whether the two run under the same rule, on the same grid.
pub fn have_one_setting(a: &Pattern, b: &Pattern) -> bool {
    (a.rule(), a.topology(), a.grid_corner()) == (b.rule(), b.topology(), b.grid_corner())
}
