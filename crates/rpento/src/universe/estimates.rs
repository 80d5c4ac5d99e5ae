//! What the pilot can guess about a pattern without running it. An *area* is a number of cells, live or dead.

use rustc_hash::FxHashSet;

use crate::engine::Setting;
use crate::engine::tiled::{self, Shape};
use crate::pattern::soup::random;
use crate::pattern::tree::Square;
use crate::pattern::{Bitmap, Cells};

/// About how many squares of 32×32 are looked at to judge a pattern.
const SAMPLES: usize = 600;

/// A cell of an awake tile costs as much as this many cells of a dense board, halos and bookkeeping included.
pub(super) fn tiled_cost(setting: &Setting) -> f64 {
    match setting.plan.range {
        1 if setting.plan.is_cheap() => 2.0,
        1 => 1.3,
        _ => 3.0,
    }
}

/// About the seconds that it takes to move a region of so many cells to another engine.
pub(super) fn seconds_to_move(area: f64, setting: &Setting) -> f64 {
    area * if setting.plan.is_cheap() { 0.4e-9 } else { 1.5e-9 }
}

/// About the seconds that it takes to try the list of changes on a `rectangle`, of which tiles cover `in_tiles`.
pub(super) fn seconds_to_list(rectangle: f64, in_tiles: f64) -> f64 {
    rectangle * 1e-9 + in_tiles * 20e-9
}

/// About the seconds that it takes to read the cells out of such a `rectangle`.
pub(super) fn seconds_to_read_list(rectangle: f64) -> f64 {
    rectangle * 0.3e-9
}

/// About the generations a second of the tile engine, for use until a rate is measured.
pub(super) fn guessed_rate(area: f64, setting: &Setting) -> f64 {
    setting.threads.count() as f64 / (area * if setting.plan.is_cheap() { 5e-12 } else { 1e-10 })
}

pub(super) fn bytes_as_tiles(area: f64, setting: &Setting) -> f64 {
    area / Shape::new(&setting.plan).cells_per_tile() as f64 * tiled::bytes_per_tile(&setting.plan) as f64
}

/// About the area of the tiles that the cells would take.
pub(super) fn area_of(cells: &Cells) -> f64 {
    match cells {
        Cells::Board(board) => board.rect().area().to_f64(),
        // Leaves with few cells are mostly far apart, and need a tile each.
        Cells::Tree(tree) if tree.population() < tree.root.leaves().saturating_mul(6) => {
            (tree.root.leaves() as f64 + 1.0) * 5000.0
        }
        Cells::Tree(tree) => (tree.root.leaves() as f64 + 1.0) * 1500.0,
    }
}

/// Whether most of the squares that would be HashLife's leaves are copies of others.
pub(super) fn is_repetitive(cells: &Cells, setting: &Setting) -> bool {
    let (mut distinct, mut all) = (FxHashSet::default(), 0);
    let mut note = |planes: &[Square]| {
        let side = if setting.plan.is_cheap() { 32 } else { 8 };
        for (x, y) in (0..32).step_by(side).flat_map(|x| (0..32).step_by(side).map(move |y| (x, y))) {
            let rows =
                || planes.iter().flat_map(|rows| &rows[y..y + side]).map(|row| row >> x << (32 - side));
            if rows().any(|row| row != 0) {
                distinct.insert(rows().fold(0, |hash, row| random(hash, row.into())));
                all += 1;
            }
        }
    };
    match cells {
        Cells::Tree(tree) => {
            let leaves = tree.distinct_leaves();
            if tree.root.leaves() / 4 > leaves.len() as u64 {
                return true;
            }
            leaves.iter().step_by(leaves.len() / SAMPLES + 1).for_each(|leaf| note(leaf.planes()));
        }
        Cells::Board(board) => {
            let [across, down] =
                [board.area().width(), board.area().height()].map(|side| (side as usize).div_ceil(32));
            for index in (0..across * down).step_by((across * down / SAMPLES) | 1) {
                let (left, top) = (index % across * 32, index / across * 32);
                let row = |plane: &Bitmap, y: usize| {
                    if y < plane.height() { plane.read(left, y) as u32 } else { 0 }
                };
                let planes = board.planes().iter().map(|plane| std::array::from_fn(|y| row(plane, top + y)));
                note(&Vec::from_iter(planes));
            }
        }
    }
    all > 100 && all > 3 * distinct.len()
}
