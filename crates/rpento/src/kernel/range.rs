//! A long range, by a summed-area table.
//!
//! Entry `(x, y)` of the table counts the live cells above and to the left of that point. The count in any
//! shape is then a signed sum of the entries at the shape's corners. A square has four, whatever its size.
//!
//! A diamond has a corner at every step of its sides. But those lie along diagonals, so two more tables hold running
//! sums of the first along its diagonals, and a whole side takes the two entries at its ends:
//!
//! ```text
//! . . a . .
//! . b . . .      a + b + c  =  rising[c] - rising[a] + a
//! c . . . .
//! ```
//!
//! The entries may wrap around, which does no harm to their differences. So they need only be as wide as the total
//! of one neighbourhood, and up to a range of 7 a vector holds one in each byte.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::block::Block;
use crate::basics::bits;
use crate::circuit::{Logic, RangeTotals, Words};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::simd::Vector;

/// For each table but the first, how far its diagonals go to the right in each row.
const DIAGONALS: [isize; 2] = [1, -1];

/// A shorter run of corners is not worth replacing.
const SHORTEST_RUN: isize = 4;

/// To keep the two tables of diagonals costs about as much as this many terms.
const COST_OF_DIAGONALS: usize = 8;

pub(super) struct RangeKernel {
    totals: Arc<RangeTotals>,
    /// The total of a neighbourhood is the sum of these. Those with equal factors are together.
    terms: Vec<Term>,
    /// 1, or 3 with the diagonals.
    tables: usize,
}

/// An entry of a table, from the top-left corner of a neighbourhood, and what it is multiplied by. The fields are
/// narrow because a checkerboard of range 500 has a million terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    factor: i32,
    table: u8,
    row: u16,
    column: u16,
}

/// An entry of the table.
trait Count: bytemuck::Pod + PartialOrd {
    /// The low bits of `value`.
    fn wrap(value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

macro_rules! count {
    ($($integer:ty)*) => {$(
        impl Count for $integer {
            #[inline(always)]
            fn wrap(value: u32) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}
count!(u8 u16 u32);

/// For each byte, how many of its bits are set up to and including each place, a place to a byte.
static RUNNING_COUNTS: [u64; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, place) = (index / 8, index % 8);
        table[byte] |= ((byte & ((2 << place) - 1)).count_ones() as u64) << (8 * place);
        index += 1;
    }
    table
};

/// The corners of a neighbourhood. If it `has_diagonals`, each run of equal ones is replaced by its two ends.
fn terms_of(totals: &RangeTotals, has_diagonals: bool) -> Vec<Term> {
    let side = 2 * totals.range as isize + 2;
    let points = || (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
    let weight = |x, y| totals.weight(x, y);
    let mut factors = Vec::from_iter(
        points().map(|(x, y)| weight(x, y) - weight(x - 1, y) - weight(x, y - 1) + weight(x - 1, y - 1)),
    );
    let term = |factor, table, x: isize, y: isize| Term { factor, table, row: y as u16, column: x as u16 };
    let mut terms = Vec::new();
    for (x, y) in points() {
        let factor = factors[(y * side + x) as usize];
        if factor == 0 {
            continue;
        }
        terms.push(term(factor, 0, x, y));
        for (table, slope) in (1..).zip(DIAGONALS).filter(|_| has_diagonals) {
            let place = |steps: isize| ((y + steps) * side + x + steps * slope) as usize;
            let is_in_the_run = |&steps: &isize| {
                y + steps < side
                    && (0..side).contains(&(x + steps * slope))
                    && factors[place(steps)] == factor
            };
            if let Some(steps) = (1..).take_while(is_in_the_run).last().filter(|&steps| steps >= SHORTEST_RUN)
            {
                terms.extend([term(-factor, table, x, y), term(factor, table, x + steps * slope, y + steps)]);
                (1..=steps).for_each(|steps| factors[place(steps)] = 0);
            }
        }
    }
    terms.sort_unstable();
    terms
}

/// Where in a row of a table the entry that counts the first cell is. It is aligned, and has entries before it.
const FIRST_ENTRY: usize = 64;

/// The last rows of each table, in a ring that is just deep enough for one neighbourhood.
struct Ring<'a, C> {
    entries: &'a mut [C],
    depth: usize,
    /// From one row to the next.
    pitch: usize,
    newest: usize,
}

impl<C: Count> Ring<'_, C> {
    /// Where a row of a `table` starts, counting from the oldest.
    #[inline(always)]
    fn start_of(&self, table: usize, row: usize) -> usize {
        let place = self.newest + 1 + row;
        (table * self.depth + if place < self.depth { place } else { place - self.depth }) * self.pitch
    }

    /// Adds a row to so many `tables`, given the running counts within each word of its cells.
    #[inline(always)]
    fn push(&mut self, tables: usize, in_words: &[[C; 64]]) {
        self.newest = if self.newest + 1 < self.depth { self.newest + 1 } else { 0 };
        let row = |ring: &Self, table: usize, rows_above: usize| {
            let start = ring.start_of(table, ring.depth - 1 - rows_above);
            start..start + ring.pitch
        };
        let rows = [row(self, 0, 1), row(self, 0, 0)];
        let [above, below] = self.entries.get_disjoint_mut(rows).expect("they are two rows");
        below[FIRST_ENTRY - 1] = above[FIRST_ENTRY - 1];
        let mut so_far = C::wrap(0);
        let entries =
            above[FIRST_ENTRY..].as_chunks::<64>().0.iter().zip(below[FIRST_ENTRY..].as_chunks_mut::<64>().0);
        for (in_word, (above, below)) in in_words.iter().zip(entries) {
            let mut sums = *above;
            for (sum, &count) in sums.iter_mut().zip(in_word) {
                *sum = sum.plus(so_far).plus(count);
            }
            *below = sums;
            so_far = so_far.plus(in_word[63]);
        }
        for (table, slope) in (1..tables).zip(DIAGONALS) {
            let rows = [row(self, 0, 0), row(self, table, 1), row(self, table, 0)];
            let [plain, above, below] = self.entries.get_disjoint_mut(rows).expect("they are three rows");
            let first = FIRST_ENTRY - 1;
            let before = plain[first..].iter().zip(&above[first.wrapping_add_signed(-slope)..]);
            for (sum, (&plain, &above)) in below[first..].iter_mut().zip(before) {
                *sum = plain.plus(above);
            }
        }
    }
}

impl RangeKernel {
    pub fn new(totals: Arc<RangeTotals>) -> Self {
        let plain = terms_of(&totals, false);
        let with_diagonals = (plain.len() > 2 * COST_OF_DIAGONALS).then(|| terms_of(&totals, true));
        match with_diagonals.filter(|terms| terms.len() + COST_OF_DIAGONALS < plain.len()) {
            Some(terms) => Self { totals, terms, tables: 3 },
            None => Self { totals, terms: plain, tables: 1 },
        }
    }

    fn bytes_per_count(&self) -> usize {
        (self.totals.most.max(1).ilog2() as usize / 8 + 1).next_power_of_two()
    }

    /// The depth and the pitch of the ring.
    fn ring_shape(&self, row_bits: usize) -> (usize, usize) {
        let side = 2 * self.totals.range + 2;
        (side, (FIRST_ENTRY + row_bits + side).next_multiple_of(64))
    }

    pub fn workspace_words(&self, row_bits: usize) -> usize {
        let (depth, pitch) = self.ring_shape(row_bits);
        (row_bits + self.tables * depth * pitch) * self.bytes_per_count() / 8
    }

    /// Counts the words that were added to the table, and those whose next states were decided from it.
    #[inline(always)]
    pub fn count_work(&self, work: &mut Work, summed: usize, decided: usize, lanes: usize) {
        let passes = self.terms.len() / 2 + self.totals.spans.iter().map(Vec::len).sum::<usize>();
        work.add(Unit::RangeWord, summed);
        work.add_vectors(
            Unit::RangeVector,
            8 * self.bytes_per_count() * (self.tables * summed + passes * decided),
            lanes,
        );
    }

    #[inline(always)]
    pub fn run<V: Vector>(
        &self,
        block: &mut Block<'_>,
        planes: usize,
        rows: Range<usize>,
        scratch: &mut [u64],
        work: &mut Work,
    ) {
        let (stride, height) = (block.row_bits / 64, rows.len());
        let skipped = match self.bytes_per_count() {
            1 => self.count_in::<V, u8>(block, planes, rows, scratch),
            2 => self.count_in::<V, u16>(block, planes, rows, scratch),
            _ => self.count_in::<V, u32>(block, planes, rows, scratch),
        };
        let (summed, decided) = (height + 2 * self.totals.range - skipped, height - skipped);
        work.add(Unit::RangeRow, height);
        self.count_work(work, summed * stride, decided * stride, V::LANES);
        work.add(Unit::SearchedWord, skipped * stride);
    }

    /// Steps `rows` with counts of the type `C`. Gives how many it could skip, as all around them was empty.
    #[inline(always)]
    fn count_in<V: Vector, C: Count>(
        &self,
        block: &mut Block<'_>,
        planes: usize,
        rows: Range<usize>,
        scratch: &mut [u64],
    ) -> usize {
        let RangeTotals { range, states, ref spans, invert_output, bias, ref state_weights, .. } =
            *self.totals;
        let (stride, plane_words) = (block.row_bits / 64, block.plane_words);
        let (depth, pitch) = self.ring_shape(block.row_bits);
        let (in_words, entries) = bytemuck::cast_slice_mut::<_, C>(scratch).split_at_mut(64 * stride);
        // Whatever the first row of the ring holds cancels out.
        let (in_words, mut ring) = (in_words.as_chunks_mut().0, Ring { entries, depth, pitch, newest: 0 });
        let mut places = Vec::with_capacity(self.terms.len());
        let (mut empty_rows, mut skipped) = (0, 0);
        let is_empty_stable =
            spans[0].iter().any(|span| span.contains(&bias)) == invert_output || state_weights.is_some();
        for y in rows.start..rows.end + 2 * range {
            let is_empty = |plane: usize| {
                block.words[plane * plane_words + y * stride..][..stride].iter().all(|&word| word == 0)
            };
            empty_rows = if (0..planes).all(is_empty) { empty_rows + 1 } else { 0 };
            if empty_rows >= depth && is_empty_stable {
                // The ring has only empty rows by now, and the row to be written is empty already.
                skipped += 1;
                continue;
            }
            for (word, counts) in (y * stride..).zip(&mut *in_words) {
                let digit = |plane: usize| block.words[plane * plane_words + word];
                match state_weights {
                    Some(weights) => {
                        running_weights(&Vec::from_iter((0..planes).map(digit)), weights, counts)
                    }
                    None => running_counts(
                        (1..planes).fold(digit(0), |alive, plane| alive & !digit(plane)),
                        counts,
                    ),
                }
            }
            ring.push(self.tables, in_words);

            let Some(top) = y.checked_sub(2 * range).filter(|&top| top >= rows.start) else { continue };
            places.clear();
            places.extend(self.terms.iter().map(|term| {
                (
                    ring.start_of(term.table.into(), term.row.into()) + FIRST_ENTRY - 1
                        + usize::from(term.column),
                    term.factor,
                )
            }));
            for word in 0..stride {
                let totals = totals(&ring.entries[64 * word..], &places, bias);
                let centre = |plane: usize| {
                    bits::read(
                        &block.words[plane * plane_words + (top + range) * stride..],
                        64 * word + range,
                    )
                };
                let lives = Words.select(
                    centre(0),
                    within::<V, C>(&totals, &spans[1]),
                    within::<V, C>(&totals, &spans[0]),
                );
                let mut cell = [if invert_output { !lives } else { lives }; 8];
                if states > 2 {
                    (0..planes).for_each(|plane| cell[plane] = centre(plane));
                    Words.age(&mut cell[..planes], lives, states);
                }
                (0..planes)
                    .for_each(|plane| block.words[plane * plane_words + top * stride + word] = cell[plane]);
            }
        }
        skipped
    }
}

/// How many bits of `word` are set up to and including each place.
#[inline(always)]
fn running_counts<C: Count>(word: u64, counts: &mut [C; 64]) {
    let mut bytes = [0u64; 8];
    for (eighth, bytes) in bytes.iter_mut().enumerate() {
        let before = u64::from((word & bits::low_mask(8 * eighth)).count_ones());
        *bytes = (RUNNING_COUNTS[usize::from((word >> (8 * eighth)) as u8)] + before * 0x0101_0101_0101_0101)
            .to_le();
    }
    for (count, byte) in counts.iter_mut().zip(bytemuck::cast::<_, [u8; 64]>(bytes)) {
        *count = C::wrap(byte.into());
    }
}

/// As [`running_counts`], where each state has a weight. The rubbish beside a block may hold states that have none.
fn running_weights<C: Count>(planes: &[u64], weights: &[u8], counts: &mut [C; 64]) {
    let mut so_far = 0;
    for (place, count) in counts.iter_mut().enumerate() {
        so_far += weights.get(usize::from(bits::state(planes, place))).map_or(0, |&weight| u32::from(weight));
        *count = C::wrap(so_far);
    }
}

/// The totals of 64 cells, given the place and the factor of each term for the first.
#[inline(always)]
fn totals<C: Count>(entries: &[C], terms: &[(usize, i32)], bias: u32) -> [C; 64] {
    let mut totals = [C::wrap(bias); 64];
    for &(place, factor) in terms {
        let pairs = totals.iter_mut().zip(&entries[place..][..64]);
        match factor {
            1 => pairs.for_each(|(total, &entry)| *total = total.plus(entry)),
            -1 => pairs.for_each(|(total, &entry)| *total = total.minus(entry)),
            _ => pairs.for_each(|(total, &entry)| *total = total.plus(entry.times(C::wrap(factor as u32)))),
        }
    }
    totals
}

#[inline(always)]
fn within<V: Vector, C: Count>(totals: &[C; 64], spans: &[RangeInclusive<u32>]) -> u64 {
    let mut found = 0;
    for span in spans {
        let (lowest, more) = (C::wrap(*span.start()), C::wrap(span.end() - span.start()));
        let mut hits = [0; 64];
        for (hit, total) in hits.iter_mut().zip(totals) {
            *hit = u8::from(total.minus(lowest) <= more);
        }
        found |= V::pack_bytes(&hits);
    }
    found
}
