//! The turns and reflections that take an object to itself: in one phase, which is its *symmetry*, and from one phase
//! to a later one, which gives its *mod*.

use super::phases;
use crate::analysis::object::RuleFacts;
use crate::analysis::replayer::Replayer;
use crate::pattern::Symmetry;
use crate::shape::{self, Cell};
use crate::{Pattern, Result};

/// Whether a rule is known to be the same in all eight orientations of a square. No rule on hexagons has just eight.
pub(super) fn is_isotropic_on_squares(facts: &RuleFacts) -> bool {
    facts.orientations.len() == 8
}

/// The symmetry of the sorted `cells` on a grid of squares, as Catagolue names it. There must be some.
///
/// The name gives the group: `C` for turns alone, and `D` with reflections, which are along the axes (`+`) or the
/// diagonals (`x`). The last digit is the number of cells that touch the centre, or that the mirror runs between.
pub(super) fn symmetry(cells: &[Cell]) -> Symmetry {
    let is_unchanged_by = |map: fn(i64, i64) -> (i64, i64)| {
        let image = |cell: Cell| {
            let (x, y) = map(cell.x, cell.y);
            Cell { x, y, ..cell }
        };
        is_image(cells, image, cells)
    };
    let bounds = shape::bounds(cells);
    let [middle_columns, middle_rows] = [bounds.width(), bounds.height()].map(|side| 2 - side % 2);
    let centre = middle_columns * middle_rows;

    let (left_right, top_bottom) = (is_unchanged_by(|x, y| (-x, y)), is_unchanged_by(|x, y| (x, -y)));
    let diagonals = [is_unchanged_by(|x, y| (y, x)), is_unchanged_by(|x, y| (-y, -x))];
    let name = match (left_right, top_bottom, diagonals) {
        (true, true, [true, true]) => format!("D8_{centre}"),
        (true, true, _) => format!("D4_+{centre}"),
        (true, false, _) => format!("D2_+{middle_columns}"),
        (false, true, _) => format!("D2_+{middle_rows}"),
        (_, _, [true, true]) => format!("D4_x{centre}"),
        (_, _, [true, _] | [_, true]) => "D2_x".into(),
        _ if is_unchanged_by(|x, y| (-y, x)) => format!("C4_{centre}"),
        _ if is_unchanged_by(|x, y| (-x, -y)) => format!("C2_{centre}"),
        _ => "C1".into(),
    };
    name.parse().expect("what is the same along a diagonal or after a quarter turn has a square bounding box")
}

/// The mod of an object: the first generation at which it is `first` again, in any orientation that leaves its rule
/// unchanged. `first` is at an even generation if that matters. `None` if it is too large to compare.
pub(super) fn find_mod(
    replayer: &mut Replayer<'_, '_>,
    first: &Pattern,
    period: u64,
    facts: &RuleFacts,
) -> Result<Option<u64>> {
    // The period is the mod times the repeats that undo the turn or the reflection. Only hexagons have 3 and 6.
    let repeats: &[u64] = if facts.rule.is_hexagonal() { &[6, 3, 2] } else { &[4, 2] };
    let is_possible = |count: &&u64| period.is_multiple_of(**count * facts.parity_period as u64);
    for generation in repeats.iter().filter(is_possible).map(|count| period / count) {
        let later = replayer.after(first, generation)?;
        if later.population() != first.population() {
            continue;
        }
        let (Some(before), Some(after)) = (phases::cells_of(first)?, phases::cells_of(&later)?) else {
            return Ok(None);
        };
        for orientation in &facts.orientations {
            replayer.control.check()?;
            if is_image(&before, |cell| orientation.apply(cell), &after) {
                return Ok(Some(generation));
            }
        }
    }
    Ok(Some(period))
}

/// Whether `map` takes `cells` to the sorted `others`, up to a shift. There must be as many of each.
fn is_image(cells: &[Cell], map: impl Fn(Cell) -> Cell, others: &[Cell]) -> bool {
    let images = cells.iter().map(|&cell| map(cell));
    // A shift keeps the reading order, so it can only be the one that takes the first image to the first other.
    let (Some(from), Some(to)) = (images.clone().min(), others.first()) else { return true };
    images
        .map(|cell| cell.shifted(to.x - from.x, to.y - from.y))
        .all(|cell| others.binary_search(&cell).is_ok())
}
