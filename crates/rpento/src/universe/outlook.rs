//! Looking at a pattern, to tell the [policy](super::policy) what each engine would make of it.
//!
//! An *area* is a number of cells, live or dead. All the seconds are from the [table of costs](crate::driver::costs).

use rustc_hash::FxHashSet;

use super::policy::Candidate;
use super::running::Running;
use crate::basics::random::random;
use crate::basics::{Rect, Result};
use crate::driver::costs::Unit;
use crate::engine::changes::Changes;
use crate::engine::dense::Dense;
use crate::engine::hash::Hash;
use crate::engine::tiled::{self, Activity, Cover};
use crate::engine::{Engine, Setting};
use crate::pattern::tree::Square;
use crate::pattern::{Bitmap, Cells};

/// About how many squares of 32×32 are looked at to judge whether a pattern repeats itself.
const SAMPLES: usize = 600;

/// The largest area of the rectangle that a list of changes is offered.
const LARGEST_LISTED: f64 = 3e7;

/// The share of a pattern that is taken to be changing while HashLife has it, which cannot tell.
const ACTIVE_UNDER_HASHLIFE: f64 = 0.3;

pub(super) struct Survey {
    pub area: f64,
    pub active_area: f64,
    /// The other engines that seem to have room for the cells. Some may be unable to run the rule.
    pub candidates: Vec<Candidate>,
}

pub(super) fn survey(running: &Running, setting: &Setting, parity: usize) -> Result<Survey> {
    let guess = |share| Activity::guessed(share, &setting.plan);
    let grid = setting.grid.topology.width().zip(setting.grid.topology.height());
    let grid = grid.map(|(width, height)| (width as f64, height as f64));
    let (area, active_area, candidates) = match running {
        Running::Resting(cells) => {
            let (Cover { area, used }, board) = (cover_of(cells, setting), Dense::rect_for(cells, setting));
            let bounds = if setting.grid.is_bounded() { None } else { cells.bounding_box() };
            let size = |rect: &Rect| (rect.width.to_f64(), rect.height.to_f64());
            let mut dense = as_small_board(bounds.as_ref().map(size), area, setting)
                .or_else(|| as_board(size(&board), area, setting));
            if let (Some(dense), Cells::Board(_)) = (&mut dense, cells) {
                dense.moving_seconds = 0.0;
            }
            let hash = Candidate { engine: Engine::Hash, predicted_rate: None, moving_seconds: 0.0 };
            let tiles = as_tiles(area, Some(guess(used)), setting);
            // Only tiles can tell whether a list of changes would do better, so a pattern that may suit one starts in them.
            if tiles.is_some() && Engine::Changes.can_run(setting) {
                dense = None;
            }
            (area, area, [dense, tiles, Some(hash)])
        }
        Running::Dense(dense) if Engine::Tiled.can_run(setting) => {
            let size = grid.unwrap_or_else(|| dense.size());
            let Cover { area, used } = Cover::of(size, &setting.plan);
            let mut activity = dense.activity(setting, parity)?;
            // The board stays until the tiles are whole, but much of a quiet board is empty and needs none.
            let filled = area * (4.0 * activity.share).clamp(0.25, 1.0);
            activity.share *= used;
            let has_room = tiled::bytes_for_area(filled, &setting.plan) < setting.memory as f64 / 2.0;
            let tiles = has_room.then(|| tiles_candidate(area, Some(activity), setting));
            (area, area * activity.share, [tiles, as_hashlife(area, setting), None])
        }
        Running::Dense(dense) => (dense.area(), dense.area(), [None; 3]),
        Running::Tiled(tiled) => {
            let (area, spread) = (tiled.area(), tiled.spread());
            let dense = as_small_board(tiled.size_if_small(), area, setting)
                .or_else(|| as_board(Dense::size_for(spread, setting), area, setting));
            let changed =
                Engine::Changes.can_run(setting).then(|| tiled.changes_per_generation(&setting.plan));
            let list = changed.transpose()?.and_then(|changed| as_list(changed, spread, area, setting));
            (area, tiled.awake_area(), [dense, list, as_hashlife(area, setting)])
        }
        Running::Changes(changes) => {
            // The margins are about half of its rectangle, and the cells are seldom all over the rest.
            let area = changes.area() / 4.0;
            (area, 0.0, [as_tiles(area, None, setting), as_hashlife(area, setting), None])
        }
        Running::Hash(hash) => {
            let area = hash.occupied_area().min(grid.map_or(f64::MAX, |(width, height)| width * height));
            let dense = as_small_board(hash.size_if_small(), area, setting)
                .or_else(|| as_board(grid?, area, setting));
            (area, 0.0, [dense, as_tiles(area, Some(guess(ACTIVE_UNDER_HASHLIFE)), setting), None])
        }
        Running::Gpu(_) | Running::Textbook(..) => (0.0, 0.0, [None; 3]),
    };
    Ok(Survey { area: area.max(1.0), active_area, candidates: candidates.into_iter().flatten().collect() })
}

/// Slows a prediction for a caller that makes so many `readings` of the cells a generation. A board is given as it is,
/// and from any other engine a reading is half of a move.
pub(super) fn allow_for_reading(candidate: &mut Candidate, readings: f64) {
    if let Some(rate) = &mut candidate.predicted_rate
        && candidate.engine != Engine::Dense
    {
        *rate = 1.0 / (1.0 / *rate + readings * candidate.moving_seconds / 2.0);
    }
}

/// The cells of an `area` go from one engine to the next as the leaves of a tree, which are made and then read.
fn moving_seconds(area: f64, setting: &Setting) -> f64 {
    Unit::TreeLeaf.seconds(2.0 * area / 1024.0) * (setting.plan.planes as f64).sqrt()
}

fn as_board((width, height): (f64, f64), area: f64, setting: &Setting) -> Option<Candidate> {
    let words = (width / 64.0) * height * setting.plan.planes as f64;
    (8.0 * words <= (setting.memory as u64).min(1 << 50) as f64).then(|| Candidate {
        engine: Engine::Dense,
        predicted_rate: Some(1.0 / Dense::seconds_per_generation((width, height), setting)),
        moving_seconds: moving_seconds(area, setting) + Unit::BoardWord.seconds(words),
    })
}

/// For a pattern whose bounding box has this `size`, if that is known.
fn as_small_board(size: Option<(f64, f64)>, area: f64, setting: &Setting) -> Option<Candidate> {
    Some(Candidate {
        engine: Engine::Dense,
        predicted_rate: Some(1.0 / Dense::seconds_per_generation_if_small(size?, setting)?),
        moving_seconds: moving_seconds(area, setting),
    })
}

fn as_tiles(area: f64, activity: Option<Activity>, setting: &Setting) -> Option<Candidate> {
    let has_room = tiled::bytes_for_area(area, &setting.plan) < setting.memory as f64;
    has_room.then(|| tiles_candidate(area, activity, setting))
}

fn tiles_candidate(area: f64, activity: Option<Activity>, setting: &Setting) -> Candidate {
    Candidate {
        engine: Engine::Tiled,
        predicted_rate: activity.map(|activity| 1.0 / activity.seconds_per_generation(area, setting)),
        moving_seconds: moving_seconds(area, setting),
    }
}

/// For tiles that cover an `area` of a rectangle, and in which so many cells have `changed` in a generation.
fn as_list(changed: f64, (width, height): (f64, f64), area: f64, setting: &Setting) -> Option<Candidate> {
    // The margins about double the rectangle. It is filled, and in the end read again.
    let rectangle = 2.0 * width * height;
    (rectangle < LARGEST_LISTED).then(|| Candidate {
        engine: Engine::Changes,
        predicted_rate: Some(1.0 / Changes::seconds_per_generation(changed, setting)),
        moving_seconds: Unit::ListWord.seconds(2.0 * rectangle / 64.0)
            + Changes::seconds_per_generation(area / 16.0, setting),
    })
}

fn as_hashlife(area: f64, setting: &Setting) -> Option<Candidate> {
    // Small leaves are many more to make.
    let slowness = if Hash::leaf_side(setting) > 8 { 1.0 } else { 3.0 };
    (tiled::bytes_for_area(area, &setting.plan) <= 2.0 * setting.memory as f64).then(|| Candidate {
        engine: Engine::Hash,
        predicted_rate: None,
        moving_seconds: slowness * moving_seconds(area, setting),
    })
}

/// About the tiles that the cells would take.
fn cover_of(cells: &Cells, setting: &Setting) -> Cover {
    match cells {
        Cells::Board(board) => {
            Cover::of((board.area().width() as f64, board.area().height() as f64), &setting.plan)
        }
        Cells::Tree(tree) => {
            // Leaves with few cells are mostly far apart, and need a tile each.
            let is_scattered = tree.population() < tree.root.leaves().saturating_mul(6);
            let area_of_each = if is_scattered { 5000.0 } else { 1500.0 };
            Cover { area: (tree.root.leaves() as f64 + 1.0) * area_of_each, used: 1.0 }
        }
    }
}

/// Whether most of the squares that would be HashLife's leaves are copies of others.
pub(super) fn is_repetitive(cells: &Cells, setting: &Setting) -> bool {
    let (mut distinct, mut all) = (FxHashSet::default(), 0);
    let mut note = |planes: &[Square]| {
        // A machine under another rule has smaller parts, which seldom fall in the same place in a larger leaf.
        let side = if setting.plan.is_life_like() { 32 } else { 8 };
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
