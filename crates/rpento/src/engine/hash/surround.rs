//! HashLife knows only the infinite plane, so a bounded grid is drawn on it.

use crate::basics::{Area, Int, Result, Topology};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::pattern::tree::{SetOperation, Tree};

/// A tree that, run on the plane, shows the right cells inside the grid. Also gives the number of generations
/// for which that holds, unless it holds for ever.
pub(super) fn surround(tree: &Tree, setting: &Setting, stop: Stop<'_>) -> Result<(Tree, Option<Int>)> {
    let (grid, topology) = (&setting.grid, setting.grid.topology);
    let Some(cells) = tree.bounding_box().filter(|_| grid.is_bounded()) else {
        return Ok((tree.clone(), None));
    };

    if topology.has_dead_edges() {
        // An infinite strip is walled off far enough away that the ends cannot be felt for a long time.
        let good_for =
            (!topology.is_finite()).then(|| Int::power_of_two((&cells.width + &cells.height).bits() + 64));
        let inside = grid.rect_around(&cells.grown(good_for.clone().unwrap_or_default()));
        let walled = tree.combine_with_rect(&inside, 1, SetOperation::AddPlane(setting.plan.planes), stop)?;
        return Ok((walled, good_for));
    }

    // A torus gets a border of its own copies, which is used up at one cell a generation.
    let depth = border_depth(topology);
    let side = |side: Option<u64>| side.unwrap_or(1) as i64;
    let view = Area::new(0, 0, side(topology.width()), side(topology.height())).grown(depth);
    let mut offsets = Vec::new();
    topology.for_each_piece(view, |piece, (x, y)| {
        offsets.push((view.left + x - piece.left, view.top + y - piece.top))
    });
    let wanted = grid.rect_around(&cells).grown(depth);
    let mut whole = tree.clone();
    for (dx, dy) in offsets.into_iter().filter(|&offset| offset != (0, 0)) {
        whole = whole.combine(&tree.shifted(dx, dy).clipped(&wanted, stop)?, SetOperation::Union, stop)?;
    }
    Ok((whole, Some(depth.into())))
}

/// The cells in the border of a torus, which is also the generations that it lasts.
pub(super) fn border_depth(topology: Topology) -> i64 {
    let shortest = topology.width().into_iter().chain(topology.height()).min().unwrap_or(1).max(1);
    1 << (shortest / 2).max(shortest.min(32) * 2).ilog2()
}
