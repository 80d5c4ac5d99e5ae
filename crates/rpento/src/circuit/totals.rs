//! A rule of any range as it applies to the stored cells, in the form that is quickest to add up.

use std::ops::RangeInclusive;

use super::view::View;
use crate::rule::RangeRule;

pub(crate) struct RangeTotals {
    pub range: usize,
    pub states: usize,
    /// The square, row by row.
    weights: Vec<i32>,
    /// What a cell counts for in each state, unless that is 1 for state 1 and 0 for the rest.
    pub state_weights: Option<Vec<u8>>,
    /// What makes the lowest possible total 0, where there are negative weights.
    pub bias: u32,
    /// The highest possible total, with the bias.
    pub most: u32,
    /// For a dead and for a live centre, the totals that give life, with the bias.
    pub spans: [Vec<RangeInclusive<u32>>; 2],
    pub invert_output: bool,
}

impl RangeTotals {
    pub(super) fn new(rule: &RangeRule, states: usize, view: View) -> Self {
        let mut weights = Vec::from_iter(rule.square().map(|(dx, dy)| {
            let (dx, dy) = view.offset(dx, dy);
            rule.weight(dx, dy)
        }));
        // A square with a hole takes more adding than a whole one. So the centre is counted, and survival allows for it.
        let centre = weights.len() / 2;
        let fills_a_hole = rule.state_weights().is_none() && weights[centre] == 0 && weights[centre - 1] == 1;
        weights[centre] += i32::from(fills_a_hole);

        let heaviest =
            rule.state_weights().map_or(1, |of_states| of_states.iter().copied().max().unwrap_or(0).into());
        let bias = heaviest * weights.iter().map(|&weight| weight.min(0).unsigned_abs()).sum::<u32>();
        let most = heaviest * weights.iter().map(|&weight| weight.unsigned_abs()).sum::<u32>();
        let stored = |spans: &[RangeInclusive<u32>], added: u32| {
            let moved = spans.iter().map(|span| (span.start() + added, most.min(span.end() + added)));
            // To invert the cells is to take the total away from the most that it can be.
            let viewed = |(low, high)| if view.invert_input { most - high..=most - low } else { low..=high };
            Vec::from_iter(moved.filter(|(low, high)| low <= high).map(viewed))
        };
        let mut spans = [stored(&rule.birth, bias), stored(&rule.survival, bias + u32::from(fills_a_hole))];
        if view.invert_input {
            spans.reverse();
        }
        let state_weights = rule.state_weights().map(<[u8]>::to_vec);
        Self {
            range: rule.range,
            states,
            weights,
            state_weights,
            bias,
            most,
            spans,
            invert_output: view.invert_output,
        }
    }

    /// The weights of each row, from the top.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[i32]> {
        self.weights.chunks(2 * self.range + 1)
    }

    /// The weight in a `column` and a `row` of the square, or 0 outside it.
    pub fn weight(&self, column: isize, row: isize) -> i32 {
        let side = 2 * self.range as isize + 1;
        let is_inside = (0..side).contains(&column) && (0..side).contains(&row);
        if is_inside { self.weights[(row * side + column) as usize] } else { 0 }
    }
}
