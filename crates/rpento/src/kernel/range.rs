//! Larger than Life, by a summed-area table.
//!
//! Entry `(x, y)` of the table counts the live cells above and to the left of that point. The count in any
//! shape is then a signed sum of the entries at the shape's corners. A square has four, whatever its size.
//!
//! The entries may wrap around, which does no harm to their differences. So they need only be as wide as the count
//! of one neighbourhood, and up to a range of 7 a vector holds one in each byte.

use std::ops::Range;

use super::gates::{Logic, Words};
use super::{Block, View};
use crate::bits;
use crate::costs::Unit;
use crate::rule::RangeRule;
use crate::simd::Vector;
use crate::work::Work;

pub(super) struct RangeKernel {
    range: usize,
    states: usize,
    /// The cells of the neighbourhood, with its centre.
    cells: u32,
    /// The column and row of its corners, in pairs: one to add, and one to subtract.
    corners: Vec<[(usize, usize); 2]>,
    /// For a dead and for a live centre, the totals that give life: the lowest, and how many more.
    spans: [Vec<(u32, u32)>; 2],
    invert_output: bool,
}

/// An entry of the table.
trait Count: bytemuck::Pod + PartialOrd {
    /// The low bits of `value`.
    fn wrap(value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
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

impl RangeKernel {
    pub fn new(rule: &RangeRule, states: usize, view: View) -> Self {
        let r = rule.range as i32;
        let counted = |i: i32, j: i32| {
            let (i, j) = view.offset(i, j);
            i32::from(i.abs() <= r && j.abs() <= r && ((i, j) == (0, 0) || rule.sees(i, j)))
        };
        let points = (-r..=r + 1).flat_map(|j| (-r..=r + 1).map(move |i| (i, j)));
        let with_sign = |sign: i32| {
            points.clone().flat_map(move |(i, j)| {
                let weight = counted(i, j) - counted(i - 1, j) - counted(i, j - 1) + counted(i - 1, j - 1);
                (0..sign * weight).map(move |_| ((i + r) as usize, (j + r) as usize))
            })
        };
        let corners = with_sign(1).zip(with_sign(-1)).map(Into::into);

        let cells = rule.neighbours().count() as u32 + 1;
        let totals = |counts: &[std::ops::RangeInclusive<u32>], uncounted: u32| {
            let spans =
                counts.iter().map(|span| (span.start() + uncounted, cells.min(span.end() + uncounted)));
            let spans = spans.filter(|(low, high)| low <= high);
            spans
                .map(|(low, high)| (if view.invert_input { cells - high } else { low }, high - low))
                .collect()
        };
        let mut spans = [totals(&rule.birth, 0), totals(&rule.survival, u32::from(!rule.counts_centre))];
        if view.invert_input {
            spans.reverse();
        }
        Self {
            range: rule.range,
            states,
            cells,
            corners: corners.collect(),
            spans,
            invert_output: view.invert_output,
        }
    }

    /// The table's rows are kept in a ring, just deep enough for one neighbourhood.
    fn ring_shape(&self, row_bits: usize) -> (usize, usize) {
        (2 * self.range + 2, (FIRST_ENTRY + row_bits + 2 * self.range + 1).next_multiple_of(64))
    }

    pub fn workspace_words(&self, row_bits: usize) -> usize {
        let (depth, pitch) = self.ring_shape(row_bits);
        row_bits / 8 + depth * pitch * size_of::<u32>() / 8
    }

    /// Counts the words that were added to the table, and those whose next states were decided from it.
    #[inline(always)]
    pub fn count_work(&self, work: &mut Work, summed: usize, decided: usize, lanes: usize) {
        let bytes_per_count = (self.cells.ilog2() as usize / 8 + 1).next_power_of_two();
        let passes = self.corners.len() + self.spans[0].len() + self.spans[1].len();
        work.add(Unit::RangeWord, summed);
        work.add_vectors(Unit::RangeVector, 8 * bytes_per_count * (summed + passes * decided), lanes);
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
        let skipped = match self.cells {
            // The commonest case is spelt out, so that its loops over planes vanish.
            ..=0xff if self.states == 2 => self.count_in::<V, u8>(block, 1, 2, rows, scratch),
            ..=0xff => self.count_in::<V, u8>(block, planes, self.states, rows, scratch),
            0x100..=0xffff => self.count_in::<V, u16>(block, planes, self.states, rows, scratch),
            _ => self.count_in::<V, u32>(block, planes, self.states, rows, scratch),
        };
        let (summed, decided) = (height + 2 * self.range - skipped, height - skipped);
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
        states: usize,
        rows: Range<usize>,
        scratch: &mut [u64],
    ) -> usize {
        let (r, stride) = (self.range, block.row_bits / 64);
        let (depth, pitch) = self.ring_shape(block.row_bits);
        let (in_words, table) = scratch.split_at_mut(8 * stride);
        // Whatever the first row holds cancels out.
        let table: &mut [C] = &mut bytemuck::cast_slice_mut(table)[..depth * pitch];
        let mut places = Vec::with_capacity(self.corners.len());
        let (mut newest, mut empty_rows, mut skipped) = (0, 0, 0);
        let is_empty_stable = self.spans[0].iter().any(|&(lowest, _)| lowest == 0) == self.invert_output;
        for y in rows.start..rows.end + 2 * r {
            let is_empty = |plane: usize| {
                block.words[plane * block.plane_words + y * stride..][..stride].iter().all(|&word| word == 0)
            };
            empty_rows = if (0..planes).all(is_empty) { empty_rows + 1 } else { 0 };
            if empty_rows >= depth && is_empty_stable {
                // The rows of the ring are all equal by now, and the row to be written is empty already.
                skipped += 1;
                continue;
            }
            let ring_row = |down: usize| {
                pitch * if newest + down < depth { newest + down } else { newest + down - depth }
            };
            let [above, below] = table
                .get_disjoint_mut([0, 1].map(|down| ring_row(down) + FIRST_ENTRY - 1..ring_row(down) + pitch))
                .expect("two rows");
            for (word, counts) in (y * stride..).zip(in_words.as_chunks_mut().0) {
                let dying =
                    (1..planes).fold(0, |any, plane| any | block.words[plane * block.plane_words + word]);
                *counts = running_counts(block.words[word] & !dying);
            }
            add_row(above, bytemuck::cast_slice(in_words), below);

            if let Some(top) = y.checked_sub(2 * r).filter(|&top| top >= rows.start) {
                // The oldest row of the ring comes just after the one that was written.
                let place = |(x, dy): (usize, usize)| {
                    FIRST_ENTRY - 1 + x + ring_row(if dy + 2 < depth { dy + 2 } else { dy + 2 - depth })
                };
                places.clear();
                places.extend(self.corners.iter().map(|pair| pair.map(place)));
                for word in 0..stride {
                    let mut cell = [0; 8];
                    for (plane, digit) in cell[..planes].iter_mut().enumerate() {
                        *digit = bits::read(
                            &block.words[plane * block.plane_words + (top + r) * stride..],
                            64 * word + r,
                        );
                    }
                    let totals = totals(&table[64 * word..], &places);
                    let lives = Words.select(
                        cell[0],
                        within::<V, C>(&totals, &self.spans[1]),
                        within::<V, C>(&totals, &self.spans[0]),
                    );
                    Words.age(&mut cell[..planes], if self.invert_output { !lives } else { lives }, states);
                    for (plane, &digit) in cell[..planes].iter().enumerate() {
                        block.words[plane * block.plane_words + top * stride + word] = digit;
                    }
                }
            }
            newest = if newest + 1 < depth { newest + 1 } else { 0 };
        }
        skipped
    }
}

/// Where in a row of the ring the entry that counts the first cell is. It is aligned, and has one entry before it.
const FIRST_ENTRY: usize = 64;

/// How many bits of `word` are set up to and including each place, a place to a byte.
#[inline(always)]
fn running_counts(word: u64) -> [u64; 8] {
    let mut counts = [0; 8];
    for (eighth, counts) in counts.iter_mut().enumerate() {
        let before = u64::from((word & bits::low_mask(8 * eighth)).count_ones());
        *counts = (RUNNING_COUNTS[usize::from((word >> (8 * eighth)) as u8)]
            + before * 0x0101_0101_0101_0101)
            .to_le();
    }
    counts
}

/// Makes the table's row `below` from the one `above`, and the running counts within each word of cells.
#[inline(always)]
fn add_row<C: Count>(above: &[C], in_words: &[[u8; 64]], below: &mut [C]) {
    below[0] = above[0];
    let mut so_far = C::wrap(0);
    let entries = above[1..].as_chunks::<64>().0.iter().zip(below[1..].as_chunks_mut::<64>().0);
    for (in_word, (above, below)) in in_words.iter().zip(entries) {
        let mut sums = *above;
        for (sum, &count) in sums.iter_mut().zip(in_word) {
            *sum = sum.plus(so_far).plus(C::wrap(count.into()));
        }
        *below = sums;
        so_far = so_far.plus(C::wrap(in_word[63].into()));
    }
}

#[inline(always)]
fn totals<C: Count>(table: &[C], corners: &[[usize; 2]]) -> [C; 64] {
    let mut totals = [C::wrap(0); 64];
    for &[added, subtracted] in corners {
        let (added, subtracted) = (&table[added..][..64], &table[subtracted..][..64]);
        for x in 0..64 {
            totals[x] = totals[x].plus(added[x]).minus(subtracted[x]);
        }
    }
    totals
}

#[inline(always)]
fn within<V: Vector, C: Count>(totals: &[C; 64], spans: &[(u32, u32)]) -> u64 {
    let mut found = 0;
    for &(lowest, more) in spans {
        let mut hits = [0; 64];
        for (hit, total) in hits.iter_mut().zip(totals) {
            *hit = u8::from(total.minus(C::wrap(lowest)) <= C::wrap(more));
        }
        found |= V::pack_bytes(&hits);
    }
    found
}
