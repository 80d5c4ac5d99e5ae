//! The circuit for a short range: two layers of bit-sliced adders, one along the rows and one down them.
//!
//! Rows that have the same weights have the same sum, at different delays. A run of such rows is added by doubling,
//! so the eleven rows of a square of range 5 take five additions:
//!
//! ```text
//! two    = row  + row  delayed by 1
//! five   = two  + two  delayed by 2 + row delayed by 4
//! eleven = five + five delayed by 5 + row delayed by 10
//! ```

use super::adders::Number;
use super::graph::{Circuit, Wire};
use super::logic::Logic;
use super::totals::RangeTotals;
use crate::basics::bits;
use crate::rule::planes_for;

/// A cell's farthest neighbour has to be in the same word or the next.
const LONGEST_RANGE: usize = 31;

/// Past about this many adders, a summed-area table is faster.
const MOST_ADDERS: usize = 1200;

impl Circuit {
    pub(super) fn range_rule(&mut self, totals: &RangeTotals) -> Option<Vec<Wire>> {
        if totals.range > LONGEST_RANGE {
            return None;
        }
        let (range, planes) = (totals.range as i32, planes_for(totals.states));
        let values = Vec::from_iter((-range..=range).map(|dx| self.value_of((dx, range), totals)));
        let sums = self.row_sums(totals, &values)?;
        let (rows, mut runs, mut rows_below) = (Vec::from_iter(totals.rows().rev()), Vec::new(), 0);
        for run in rows.chunk_by(|a, b| a == b) {
            let (_, sum) = sums.iter().find(|(row, _)| *row == run[0]).expect("each row has its sum");
            runs.push(self.sum_of_run(sum, run.len()).delayed(rows_below));
            rows_below += run.len();
        }
        let total = self.sum(&runs);
        let mut centre = self.cell((0, 0), totals.range, planes);
        let [is_born, survives] = totals.spans.each_ref().map(|spans| self.is_within(&total, spans));
        let lives = self.select(centre[0], survives, is_born);
        self.age(&mut centre, lives.inverted_if(totals.invert_output), totals.states);
        self.has_room().then_some(centre)
    }

    fn has_room(&self) -> bool {
        self.nodes().len() <= MOST_ADDERS * self.basis.cost_of_an_adder()
    }

    /// What the cell at an `offset` counts for, and how much less that is than the most that a cell can count for.
    /// A negative weight multiplies the second, which is where the bias of the total comes from.
    fn value_of(&mut self, offset: (i32, i32), totals: &RangeTotals) -> [Number; 2] {
        let digits = self.cell(offset, totals.range, planes_for(totals.states));
        let Some(of_states) = &totals.state_weights else {
            let is_alive = self.equals(&digits, 1, totals.states);
            return [is_alive, !is_alive].map(Number::of_one_digit);
        };
        let (state, most) =
            (Number { digits, most: totals.states as u32 - 1 }, of_states.iter().copied().max().unwrap_or(0));
        [false, true].map(|is_the_rest| {
            let value = |state: u32| {
                if is_the_rest { most - of_states[state as usize] } else { of_states[state as usize] }
            };
            let digits = (0..4).map(|digit| self.is_among(&state, |state| value(state) >> digit & 1 == 1));
            Number { digits: digits.collect(), most: most.into() }
        })
    }

    /// Each distinct row of weights, with its sum. A row builds on the fullest one before it that is a part of it, so
    /// each row of a disc or a diamond has only its ends to add.
    fn row_sums<'a>(
        &mut self,
        totals: &'a RangeTotals,
        values: &[[Number; 2]],
    ) -> Option<Vec<(&'a [i32], Number)>> {
        let mut rows = Vec::from_iter(totals.rows());
        rows.sort_by_key(|&row| (row.iter().filter(|&&weight| weight != 0).count(), row));
        rows.dedup();
        let mut sums: Vec<(&[i32], Number)> = Vec::new();
        for row in rows {
            let is_a_part = |part: &[i32]| {
                part.iter().zip(row).all(|(&in_part, &weight)| in_part == 0 || in_part == weight)
            };
            let part = sums.iter().rfind(|(part, _)| is_a_part(part));
            let mut terms = Vec::from_iter(part.map(|(_, sum)| sum.clone()));
            for (column, &weight) in row.iter().enumerate() {
                if part.is_none_or(|(part, _)| part[column] == 0) {
                    let value = &values[column][usize::from(weight < 0)];
                    terms.extend(bits::ones(weight.unsigned_abs().into()).map(|power| value.doubled(power)));
                }
            }
            sums.push((row, self.sum(&terms)));
            self.has_room().then_some(())?;
        }
        Some(sums)
    }

    /// The sum of a `row` and those above it, `count` in all.
    fn sum_of_run(&mut self, row: &Number, count: usize) -> Number {
        if count == 1 {
            return row.clone();
        }
        let half = self.sum_of_run(row, count / 2);
        let mut terms = vec![half.delayed(count / 2), half];
        terms.extend((count % 2 == 1).then(|| row.delayed(count - 1)));
        self.sum(&terms)
    }
}
