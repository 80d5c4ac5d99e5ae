//! Streams of ships that pass each other, advanced with no stepping.
//!
//! A ship keeps to its *lanes*, which are the lines of cells along its direction of travel. If the lanes of a pattern
//! fall into *bands* that are too far apart to touch, and each band has only moved after 4 generations, then it will do
//! the same for ever. The `stream` engine proves this of each square of its quadtree. Here it is proven of a whole set.
//!
//! ```
//! use std::collections::HashSet;
//! use rpento::{Rule, reference::streams};
//!
//! // Two gliders, face to face, the second so many `lanes` to the side.
//! let gliders = |moved: i64, lanes: i64| -> HashSet<(i64, i64)> {
//!     let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x + moved, y + moved));
//!     glider.into_iter().flat_map(|(x, y)| [(x, y), (100 + lanes - x, 100 - y)]).collect()
//! };
//! assert_eq!(streams::advance(&gliders(0, 20), &Rule::LIFE, 4_000_000)?, Some(gliders(1_000_000, 20)));
//! assert_eq!(streams::advance(&gliders(0, 2), &Rule::LIFE, 4_000_000)?, None);
//! # Ok::<(), rpento::Error>(())
//! ```

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::set;
use crate::{Error, Result, Rule};

type Cells = HashSet<(i64, i64)>;

/// Life's glider and its three small spaceships have their first shape again after this many generations ...
const PERIOD: usize = 4;
/// ... and have then moved by one of these, forward or backward.
const STRIDES: [(i64, i64); 4] = [(1, 1), (1, -1), (2, 0), (0, 2)];

/// The `(x, y)` of the cells that are alive `generations` after `live`, if they are proven to be ships that never touch.
///
/// It fails as [`set::step`] does, and if a cell of the result is outside `i64`'s range.
pub fn advance(live: &Cells, rule: &Rule, generations: u64) -> Result<Option<Cells>> {
    let mut phases = vec![live.clone()];
    for age in 0..PERIOD {
        phases.push(set::step(&phases[age], rule)?);
    }
    let (periods, rest) = (generations / PERIOD as u64, generations as usize % PERIOD);
    'axes: for (dx, dy) in STRIDES {
        // The cross product is the same for all the cells of a lane.
        let lane = |&(x, y): &(i64, i64)| i128::from(x) * i128::from(dy) - i128::from(y) * i128::from(dx);
        let mut later = Cells::new();
        for band in bands(phases.iter().flatten().map(lane).collect()) {
            let cells_at = |age: usize| {
                Cells::from_iter(phases[age].iter().copied().filter(|cell| band.contains(&lane(cell))))
            };
            let has_moved = |&stride: &(i64, i64)| moved(&cells_at(0), stride, 1) == Some(cells_at(PERIOD));
            let Some(stride) = [(dx, dy), (-dx, -dy)].into_iter().find(has_moved) else { continue 'axes };
            let too_far = || Error::too_large("a ship would go past the end of i64");
            later.extend(moved(&cells_at(rest), stride, periods).ok_or_else(too_far)?);
        }
        return Ok(Some(later));
    }
    Ok(None)
}

/// Groups some `lanes`, so that no cell has neighbours in two groups.
fn bands(lanes: BTreeSet<i128>) -> Vec<RangeInclusive<i128>> {
    // Two neighbours of one cell are at most 2 apart along x and along y. With each stride, that is 4 of a cross product.
    const REACH: i128 = 4;
    let mut bands: Vec<RangeInclusive<i128>> = Vec::new();
    for lane in lanes {
        match bands.last_mut() {
            Some(band) if lane <= band.end() + REACH => *band = *band.start()..=lane,
            _ => bands.push(lane..=lane),
        }
    }
    bands
}

/// The `cells` after so many `strides`, unless one is then out of range.
fn moved(cells: &Cells, (dx, dy): (i64, i64), strides: u64) -> Option<Cells> {
    let along = |start: i64, stride: i64| {
        i64::try_from(i128::from(start) + i128::from(stride) * i128::from(strides)).ok()
    };
    cells.iter().map(|&(x, y)| along(x, dx).zip(along(y, dy))).collect()
}
