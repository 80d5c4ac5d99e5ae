//! The clauses that say what a cell's next state is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::counter::{self, reaches};
use crate::cover::{Implicant, Table, cover};
use crate::formula::{Formula, Literal};

/// The bit of the centre in a square.
const CENTRE: usize = 1 << 4;

/// The two say the same, but a solver may be far quicker with one than with the other, and there is no telling which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Clauses on the ten cells alone: 190 under Life.
    Direct,
    /// Counters of the neighbours, which cells share: about 60 short clauses and 13 variables under Life. A rule that does
    /// more than count is written directly instead.
    Counters,
}

/// Writes the clauses of one rule.
pub struct Encoder {
    table: Table,
    /// The cover for each set of cells that may be alive. Only beside dead space is that fewer than all nine.
    covers: FxHashMap<usize, Vec<Implicant>>,
    /// The rule in terms of counts, if those are to be used.
    spans: Option<Vec<Span>>,
    /// The most neighbours that the rule can tell from one fewer.
    most: usize,
    /// The sums that have been made, by the first literals of their two parts.
    sums: FxHashMap<[Option<Literal>; 2], Vec<Literal>>,
}

/// "With so many live `neighbours`, and the `centre` in this state or in either, the next state is `next`."
#[derive(PartialEq)]
struct Span {
    centre: Option<bool>,
    neighbours: Range<usize>,
    next: bool,
}

impl Encoder {
    /// For the rule that has this `table`.
    pub fn new(table: &Table, encoding: Encoding) -> Self {
        let spans = if encoding == Encoding::Counters { spans(table) } else { None };
        let most = spans.iter().flatten().map(|span| span.neighbours.start).max().unwrap_or(0).max(1);
        Self { table: *table, covers: FxHashMap::default(), spans, most, sums: FxHashMap::default() }
    }

    /// About the most bytes that a solver takes for the clauses of one cell, before it has learnt anything.
    pub fn bytes_per_cell(&self) -> usize {
        // These are fitted to the peak memory of CaDiCaL 1.9, which copies all its clauses when it collects garbage.
        match self.spans {
            Some(_) => 4000 * self.most,
            None => 1000 + 250 * cover(&self.table, 511).len(),
        }
    }

    /// Requires that `next` is what the rule makes of the `square`, which is listed by rows. `x` is its column.
    pub fn step(&mut self, formula: &mut Formula, square: [Literal; 9], x: i64, next: Literal) {
        if self.spans.is_some() {
            self.step_by_counting(formula, square, x, next);
        } else {
            self.step_directly(formula, square, next);
        }
    }

    fn step_directly(&mut self, formula: &mut Formula, square: [Literal; 9], next: Literal) {
        let possible = square.iter().fold(0, |bits, &cell| bits << 1 | usize::from(cell != Literal::FALSE));
        for implicant in self.covers.entry(possible).or_insert_with(|| cover(&self.table, possible)) {
            let bits = (0..9).filter(|bit| implicant.mask >> bit & 1 == 1);
            let differences = bits.map(|bit| !square[8 - bit].is(implicant.square >> bit & 1 == 1));
            formula.add([next.is(implicant.next)].into_iter().chain(differences));
        }
    }

    /// The neighbours are added in a tree whose branches other cells have too, much as Knuth does in section 7.2.2.2 of
    /// *The Art of Computer Programming*. The tree is mirrored in every other column, so that two cells share `a + b`:
    ///
    /// ```text
    /// c a b .      . a b c
    /// d + e .      . e + d        (a + b) + (c + (d + e))
    /// c a b .      . a b c
    /// ```
    fn step_by_counting(&mut self, formula: &mut Formula, square: [Literal; 9], x: i64, next: Literal) {
        let (near, far) = if x % 2 == 0 { (2, 0) } else { (0, 2) };
        let [a, b, c, sides] = [[1, 7], [near, near + 6], [far, far + 6], [3, 5]].map(|pair| {
            let [first, second] =
                pair.map(|place| Vec::from_iter(Some(square[place]).filter(|&cell| cell != Literal::FALSE)));
            self.sum(formula, &first, &second)
        });
        let (shared, own) = (self.sum(formula, &a, &b), self.sum(formula, &c, &sides));
        let count = self.sum(formula, &shared, &own);
        for Span { centre, neighbours, next: state } in self.spans.iter().flatten() {
            let has_another_centre = centre.map_or(Literal::FALSE, |centre| !square[4].is(centre));
            let (has_fewer, has_more) = (!reaches(&count, neighbours.start), reaches(&count, neighbours.end));
            formula.add([next.is(*state), has_another_centre, has_fewer, has_more]);
        }
    }

    fn sum(&mut self, formula: &mut Formula, a: &[Literal], b: &[Literal]) -> Vec<Literal> {
        let mut key = [a.first().copied(), b.first().copied()];
        key.sort();
        self.sums.entry(key).or_insert_with(|| counter::sum(formula, [a, b], self.most, true)).clone()
    }
}

/// The longest spans that decide the next state, if only the number of neighbours matters.
fn spans(table: &Table) -> Option<Vec<Span>> {
    let mut by_count = [[None; 9]; 2];
    for (square, &next) in table.iter().enumerate() {
        let entry =
            &mut by_count[usize::from(square & CENTRE != 0)][(square & !CENTRE).count_ones() as usize];
        if *entry.get_or_insert(next) != next {
            return None;
        }
    }
    let [dead, alive] = by_count;
    let either = std::array::from_fn(|count| if dead[count] == alive[count] { dead[count] } else { None });
    let mut spans = Vec::new();
    for (centre, states) in [(None, either), (Some(false), dead), (Some(true), alive)] {
        let mut start = 0;
        for run in states.chunk_by(|a, b| a == b) {
            let neighbours = start..start + run.len();
            start = neighbours.end;
            if let Some(next) = run[0]
                && !spans.contains(&Span { centre: None, neighbours: neighbours.clone(), next })
            {
                spans.push(Span { centre, neighbours, next });
            }
        }
    }
    Some(spans)
}
