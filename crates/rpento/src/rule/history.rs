//! History and Super rules, as Golly defines them.
//!
//! Odd states are alive, and a two-state rule decides birth and survival. The states beyond 0 and 1 mark cells
//! and record where life has been. State 6 is a boundary that kills what touches it.

use super::Rule;
use super::map::{Map, OFFSETS};

/// The state that never changes, and beside which nothing survives.
pub(crate) const BOUNDARY: u8 = 6;

/// A History or a Super rule.
#[derive(PartialEq, Eq)]
pub(crate) struct MarkedRule {
    /// The two-state rule that the odd states follow, as long as there is no boundary.
    pub base: Rule,
    /// What `base` does to the cells as they are stored, which under B0 are those that differ from the background.
    pub map: Map,
    /// The cells that are *beside* a cell, as a square: the eight, six or four that `base` was written for.
    /// The marks pass between these even where births and survivals do not depend on them all.
    pub neighbours: usize,
}

impl MarkedRule {
    /// The `(dx, dy)` of each cell that is beside a cell.
    pub fn neighbour_offsets(&self) -> impl Iterator<Item = (i32, i32)> + Clone {
        OFFSETS.into_iter().filter(|&(dx, dy)| Map::cell(self.neighbours, dx, dy))
    }

    pub(super) fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        let cell = at(0, 0);
        let neighbours = self.neighbour_offsets().map(|(dx, dy)| at(dx, dy));
        let beside = |state: u8| neighbours.clone().any(|neighbour| neighbour == state);
        let lives = self.map.get(Map::square(|dx, dy| at(dx, dy) % 2 == 1));
        let mut parents: Vec<u8> = neighbours.clone().filter(|state| state % 2 == 1).collect();
        parents.sort_unstable();
        parents.dedup();

        match cell {
            BOUNDARY => BOUNDARY,
            7 | 8 | 13.. if beside(BOUNDARY) => 0,
            _ if cell % 2 == 1 => match cell {
                _ if lives && !beside(BOUNDARY) => cell,
                3 | 5 => 4,
                13.. => 0,
                _ => cell + 1,
            },
            4 | 8 if lives => cell - 1,
            _ if lives => match parents[..] {
                [state @ 9..=25] | [3, state @ 13..=25] | [7, state @ (9 | 11)] => state,
                [_, ..] if parents.iter().all(|&state| state == 7 || state >= 13) => 13,
                _ => 1,
            },
            14 => 0,
            16 if !parents.is_empty() || beside(14) => 14,
            24 if !parents.is_empty() || beside(14) || beside(18) => 18,
            18 if beside(22) => 22,
            20 if beside(18) => 18,
            22 if beside(20) => 20,
            _ => cell,
        }
    }
}
