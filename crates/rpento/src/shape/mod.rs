//! Small patterns as sorted lists of cells: their connected components, their orientations and their canonical forms.

mod cell;
mod components;
mod forms;
mod orientation;
mod places;
mod runs;
mod surface;
pub(crate) mod wechsler;

pub(crate) use cell::Cell;
pub(crate) use components::{UnionFind, components};
pub(crate) use orientation::Orientation;
pub(crate) use places::Places;
pub(crate) use surface::Surface;

use crate::basics::{Area, Int, Rect, Result, bits};
use crate::driver::{Stop, Unlimited};
use crate::pattern::tree::{Tree, TreeBuilder};
use crate::pattern::{Cells, Pattern};
use crate::rule::Rule;

/// The cells, counted from the corner of their bounding box, unless they are too far apart for that.
pub(crate) fn cells_of(pattern: &Pattern) -> Option<Vec<Cell>> {
    pattern.bounding_box().map_or(Some(Vec::new()), |bounds| cells_from(pattern, &bounds, 1 << 60))
}

/// The sorted cells, counted from the corner of `rect`, unless one is the `farthest` away from it or more.
pub(crate) fn cells_from(pattern: &Pattern, rect: &Rect, farthest: i64) -> Option<Vec<Cell>> {
    let near = |offset: Int| offset.to_i64().filter(|offset| (1 - farthest..farthest).contains(offset));
    pattern
        .cells()
        .map(|(x, y, state)| Some(Cell { x: near(x - &rect.x)?, y: near(y - &rect.y)?, state }))
        .collect()
}

/// The same cells in the form that the engines take.
pub(crate) fn to_cells(cells: &[Cell]) -> Cells {
    let mut builder = TreeBuilder::default();
    for cell in cells {
        bits::ones(cell.state.into()).for_each(|plane| builder.paste(cell.x, cell.y, plane, &[1]));
    }
    let Ok(tree) = builder.finish(&Int::ZERO, &Int::ZERO, Unlimited);
    Cells::Tree(tree)
}

/// A tree of some `cells`. Where several are in one place, the highest state wins.
pub(crate) fn overlaid(mut cells: Vec<Cell>, stop: Stop<'_>) -> Result<Tree> {
    if cells.iter().any(|cell| cell.state > 1) {
        cells.sort_unstable_by(|a, b| b.cmp(a));
        cells.dedup_by_key(|cell| (cell.x, cell.y));
    }
    to_cells(&cells).to_tree(stop)
}

/// The sorted `cells`, moved so that the first is at (0, 0), and where it was. There must be some.
pub(crate) fn at_origin(cells: &[Cell]) -> (Vec<Cell>, (i64, i64)) {
    let Cell { x, y, .. } = cells[0];
    (cells.iter().map(|cell| cell.shifted(-x, -y)).collect(), (x, y))
}

/// The rectangle around `cells`, of which there must be some.
pub(crate) fn bounds(cells: &[Cell]) -> Area {
    let around = |cell: &Cell| Area::new(cell.x, cell.y, 1, 1);
    cells.iter().map(around).reduce(|all, one| all.hull(&one)).expect("an object has cells")
}

/// The state at `(x, y)` among the sorted `cells`.
pub(crate) fn state_at(cells: &[Cell], x: i64, y: i64) -> u8 {
    cells.binary_search_by_key(&(y, x), |cell| (cell.y, cell.x)).map_or(0, |index| cells[index].state)
}

/// The indices of the sorted `cells` that are in `area`.
pub(crate) fn indices_in(cells: &[Cell], area: Area) -> impl Iterator<Item = usize> {
    (area.top..area.bottom).flat_map(move |y| {
        let first = cells.partition_point(|cell| (cell.y, cell.x) < (y, area.left));
        (first..cells.len()).take_while(move |&index| (cells[index].y, cells[index].x) < (y, area.right))
    })
}

/// The `(dx, dy)` of the cells that touch a cell: eight on squares, and six on hexagons.
pub(crate) fn touching(rule: &Rule) -> Vec<(i64, i64)> {
    let around = [(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1), (1, -1), (-1, 1)];
    around[..if rule.is_hexagonal() { 6 } else { 8 }].to_vec()
}

/// How far the sorted cells `from` must move to be `to`, if they can.
pub(crate) fn displacement(from: &[Cell], to: &[Cell]) -> Option<(i64, i64)> {
    let (dx, dy) = (to.first()?.x - from.first()?.x, to.first()?.y - from.first()?.y);
    from.iter().map(|cell| cell.shifted(dx, dy)).eq(to.iter().copied()).then_some((dx, dy))
}

/// The canonical form of something that has these `phases`: of the codes of each in each of the `orientations`, the
/// shortest, and of those the first in ASCII order. There must be a phase.
pub(crate) fn canonical_code<'a>(
    phases: impl Iterator<Item = &'a [Cell]>,
    orientations: &[Orientation],
    rule: &Rule,
) -> String {
    let codes = phases.flat_map(|cells| {
        orientations
            .iter()
            .map(|orientation| wechsler::encode(cells.iter().map(|&cell| orientation.apply(cell)), rule))
    });
    codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).expect("there is a phase, and an orientation")
}
