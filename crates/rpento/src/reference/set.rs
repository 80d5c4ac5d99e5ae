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

use super::{AROUND, counts};
use crate::{Error, Result, Rule};

/// The `(x, y)` of the cells that are alive one generation after `live`.
///
/// It fails under a B0 rule, which would bring infinitely many cells to life, and at the end of `i64`'s range.
pub fn step(live: &HashSet<(i64, i64)>, rule: &Rule) -> Result<HashSet<(i64, i64)>> {
    let rule = counts(rule)?;
    if rule.lives(false, 0) {
        return Err(Error::unsupported("a set cannot run a B0 rule: infinitely many cells would be born"));
    }
    // Only a live cell or a neighbour of one can be alive next.
    let mut neighbours: HashMap<(i64, i64), u32> = live.iter().map(|&cell| (cell, 0)).collect();
    for &(x, y) in live {
        for (dx, dy) in AROUND {
            let beside = x.checked_add(dx as i64).zip(y.checked_add(dy as i64));
            *neighbours
                .entry(beside.ok_or_else(|| Error::too_large("a cell is at the end of i64"))?)
                .or_default() += 1;
        }
    }
    Ok(neighbours
        .into_iter()
        .filter(|(cell, count)| rule.lives(live.contains(cell), *count))
        .map(|(cell, _)| cell)
        .collect())
}
