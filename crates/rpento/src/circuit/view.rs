//! The cells as they are stored, which may not be as the rule sees them.

use crate::rule::{Map, Rule};

/// How the stored cells relate to those that the rule speaks of.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct View {
    pub invert_input: bool,
    pub invert_output: bool,
    pub transposed: bool,
}

impl View {
    /// One view, or two that take turns, starting at even generations. With `literal_b0`, a B0 rule is applied as it
    /// reads. Otherwise it is emulated as in Golly, by storing the dead cells whenever the background is alive.
    pub fn phases(rule: &Rule, literal_b0: bool, transposed: bool) -> impl Iterator<Item = Self> {
        let inversions: &[(bool, bool)] = if !rule.has_b0() || literal_b0 {
            &[(false, false)]
        } else if rule.has_smax() {
            &[(true, true)]
        } else {
            &[(false, true), (true, false)]
        };
        inversions.iter().map(move |&(invert_input, invert_output)| Self {
            invert_input,
            invert_output,
            transposed,
        })
    }

    pub fn offset(self, dx: i32, dy: i32) -> (i32, i32) {
        if self.transposed { (dy, dx) } else { (dx, dy) }
    }

    /// The table as it applies to the stored cells.
    pub fn map(self, map: &Map) -> Map {
        let map = map.inverted(self.invert_input, self.invert_output);
        if !self.transposed {
            return map;
        }
        Map::from_fn(|square| map.get(Map::square(|dx, dy| Map::cell(square, dy, dx))))
    }
}
