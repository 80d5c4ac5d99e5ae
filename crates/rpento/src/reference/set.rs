//! The infinite plane as a set of live cells. Time and space follow the population.
//!
//! ```
//! use std::collections::HashSet;
//! use rpento::{Rule, reference::set};
//!
//! let blinker = HashSet::from([(-1, 0), (0, 0), (1, 0)]);
//! assert_eq!(set::step(&blinker, &Rule::LIFE)?, HashSet::from([(0, -1), (0, 0), (0, 1)]));
//! # Ok::<(), rpento::Error>(())
//! ```

use std::collections::{HashMap, HashSet};

use super::{AROUND, counts_without_b0};
use crate::{Error, Result, Rule};

/// The `(x, y)` of the cells that are alive one generation after `live`.
///
/// It fails under a B0 rule, which would bring infinitely many cells to life, and at the end of `i64`'s range.
pub fn step(live: &HashSet<(i64, i64)>, rule: &Rule) -> Result<HashSet<(i64, i64)>> {
    let rule = counts_without_b0(rule, "a set")?;
    let mut next = HashSet::new();
    for (cell, neighbours) in neighbour_counts(live)? {
        if rule.lives(live.contains(&cell), neighbours) {
            next.insert(cell);
        }
    }
    Ok(next)
}

/// The number of live neighbours of each cell that is alive or has any. No other cell can be alive next.
///
/// It fails if a live cell is at the end of `i64`'s range.
pub fn neighbour_counts(live: &HashSet<(i64, i64)>) -> Result<HashMap<(i64, i64), u32>> {
    // A live cell with no neighbours needs an entry too, since some rules let it survive.
    let mut counts: HashMap<(i64, i64), u32> = live.iter().map(|&cell| (cell, 0)).collect();
    for &(x, y) in live {
        for (dx, dy) in AROUND {
            let (Some(x), Some(y)) = (x.checked_add(dx as i64), y.checked_add(dy as i64)) else {
                return Err(Error::too_large("a cell is at the end of i64"));
            };
            *counts.entry((x, y)).or_default() += 1;
        }
    }
    Ok(counts)
}
