//! What the analysis needs to know of a rule.

use crate::basics::Error;
use crate::rule::Rule;
use crate::shape::{self, Cell, Orientation};

/// The refusal of something that can be done only at an even generation of this `rule`.
pub(crate) fn odd_generation(rule: &Rule) -> Error {
    Error::unsupported(format!("{rule} inverts the plane at odd generations, and this needs an even one"))
}

pub(crate) struct RuleFacts {
    pub rule: Rule,
    /// 2 if the stored cells are inverted at odd generations, so that only even ones can be compared. Otherwise 1.
    pub parity_period: usize,
    pub orientations: Vec<Orientation>,
    /// The `(dx, dy)` of the cells that a cell sees.
    pub neighbourhood: Vec<(i32, i32)>,
}

impl RuleFacts {
    pub fn new(rule: &Rule) -> Self {
        let parity_period = if rule.alternates() { 2 } else { 1 };
        Self {
            rule: rule.clone(),
            parity_period,
            orientations: Orientation::all_under(rule),
            neighbourhood: rule.neighbourhood(),
        }
    }

    /// The sorted `(y, x)` of the cells that see one of `cells`.
    pub fn viewers(&self, cells: &[Cell]) -> Vec<(i64, i64)> {
        let viewers = |&Cell { x, y, .. }: &Cell| {
            self.neighbourhood.iter().map(move |&(dx, dy)| (y - i64::from(dy), x - i64::from(dx)))
        };
        let mut places: Vec<_> = cells.iter().flat_map(viewers).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// The sorted `cells` of this `generation`, one generation later.
    pub fn step(&self, cells: &[Cell], generation: usize) -> Vec<Cell> {
        let next = |(y, x): (i64, i64)| {
            let around = |dx, dy| shape::state_at(cells, x + i64::from(dx), y + i64::from(dy));
            Cell { y, x, state: self.rule.next_stored_state(generation, around) }
        };
        self.viewers(cells).into_iter().map(next).filter(|cell| cell.state != 0).collect()
    }

    /// Cells that are farther apart than this, along either axis, have no neighbour in common.
    pub fn reach(&self) -> i64 {
        2 * self.rule.range() as i64
    }
}
