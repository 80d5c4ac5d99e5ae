//! Larger than Life, by a summed-area table.
//!
//! Entry `(x, y)` of the table counts the live cells above and to the left of that point. The count in any
//! shape is then a signed sum of the entries at the shape's corners. A square has four, whatever its size.

use std::ops::Range;

use super::gates::{Logic, Words};
use super::{Block, View};
use crate::bits;
use crate::rule::RangeRule;
use crate::simd::Vector;

pub(super) struct RangeKernel {
    range: usize,
    states: usize,
    /// The corners of the neighbourhood with its centre: a column, a row and a weight.
    corners: Vec<(usize, usize, i32)>,
    /// For a dead and for a live centre, the totals that give life: the lowest, and how many more.
    spans: [Vec<(u32, u32)>; 2],
    invert_output: bool,
}

/// For each byte, how many of its bits are set up to and including each place.
static RUNNING_COUNTS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = ((index / 8) & ((2 << (index % 8)) - 1)).count_ones();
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
        let corners = points.filter_map(|(i, j)| {
            let weight = counted(i, j) - counted(i - 1, j) - counted(i, j - 1) + counted(i - 1, j - 1);
            (weight != 0).then_some(((i + r) as usize, (j + r) as usize, weight))
        });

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
            corners: corners.collect(),
            spans,
            invert_output: view.invert_output,
        }
    }

    /// The table's rows are kept in a ring, just deep enough for one neighbourhood.
    fn ring_shape(&self, row_bits: usize) -> (usize, usize) {
        (2 * self.range + 2, (row_bits + 2 * self.range + 2).next_multiple_of(16))
    }

    pub fn workspace_words(&self, row_bits: usize) -> usize {
        let (depth, pitch) = self.ring_shape(row_bits);
        depth * pitch / 2
    }

    #[inline(always)]
    pub fn run<V: Vector>(&self, block: &mut Block<'_>, planes: usize, rows: Range<usize>, room: &mut [u64]) {
        let (r, stride) = (self.range, block.row_bits / 64);
        let (depth, pitch) = self.ring_shape(block.row_bits);
        // Sums wrap around, which does no harm to their differences. Nor does whatever the first row holds.
        let table: &mut [u32] = &mut bytemuck::cast_slice_mut(room)[..depth * pitch];
        let mut places = Vec::with_capacity(self.corners.len());
        for y in rows.start..rows.end + 2 * r {
            let (above, below) = (y % depth * pitch, (y + 1) % depth * pitch);
            let [above, below] =
                table.get_disjoint_mut([above..above + pitch, below..below + pitch]).expect("two rows");
            below[0] = above[0];
            let mut so_far = 0;
            let sums = above[1..].as_chunks::<64>().0.iter().zip(below[1..].as_chunks_mut::<64>().0);
            for (word, (above, below)) in (y * stride..(y + 1) * stride).zip(sums) {
                let dying =
                    (1..planes).fold(0, |any, plane| any | block.words[plane * block.plane_words + word]);
                for (eighth, byte) in (block.words[word] & !dying).to_le_bytes().into_iter().enumerate() {
                    let counts = &RUNNING_COUNTS[usize::from(byte)];
                    for (x, count) in (8 * eighth..).zip(counts) {
                        below[x] = above[x].wrapping_add(so_far + count);
                    }
                    so_far += counts[7];
                }
            }

            let Some(top) = y.checked_sub(2 * r).filter(|&top| top >= rows.start) else { continue };
            let first = top % depth;
            places.clear();
            places.extend(self.corners.iter().map(|&(x, dy, weight)| {
                (x + pitch * if first + dy < depth { first + dy } else { first + dy - depth }, weight)
            }));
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
                    within::<V>(&totals, &self.spans[1]),
                    within::<V>(&totals, &self.spans[0]),
                );
                Words.age(&mut cell[..planes], if self.invert_output { !lives } else { lives }, self.states);
                for (plane, &digit) in cell[..planes].iter().enumerate() {
                    block.words[plane * block.plane_words + top * stride + word] = digit;
                }
            }
        }
    }
}

#[inline(always)]
fn totals(table: &[u32], corners: &[(usize, i32)]) -> [u32; 64] {
    let mut totals = [0u32; 64];
    for &(place, weight) in corners {
        for (total, entry) in totals.iter_mut().zip(&table[place..][..64]) {
            *total = total.wrapping_add(entry.wrapping_mul(weight as u32));
        }
    }
    totals
}

#[inline(always)]
fn within<V: Vector>(totals: &[u32; 64], spans: &[(u32, u32)]) -> u64 {
    let mut found = 0;
    for &(lowest, more) in spans {
        let mut hits = [0; 64];
        for (hit, total) in hits.iter_mut().zip(totals) {
            *hit = u8::from(total.wrapping_sub(lowest) <= more);
        }
        found |= V::pack_bytes(&hits);
    }
    found
}
