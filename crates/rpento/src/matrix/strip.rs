//! The in-place step: pack a few rows into bits on the stack, step those, and unpack them over the board.
//!
//! The stack has room for rows of [`STRIP`] cells, so a wider board is done in vertical strips. A strip needs
//! the old values of the column to its left, which by then holds new ones. As in the textbook algorithms, those
//! cells carry both for a while: the old value in bit 0, where packing looks, and the new one in bit 1.

use std::ops::Range;

use super::rows::Rows;
use crate::array::{pack_row, unpack_row};
use crate::basics::{Result, bits};
use crate::kernel;
use crate::rule::Rule;
use crate::simd::{Task, Vector};

pub(super) const STRIP: usize = 4096;
/// Words for a strip's row and the cell on each side, in whole vectors.
const LONGEST_ROW: usize = (STRIP + 2).next_multiple_of(512) / 64;
/// Words for the rows that are packed at one time.
pub(super) const BLOCK_WORDS: usize = 8 * LONGEST_ROW;

#[repr(align(64))]
struct Aligned([u64; BLOCK_WORDS + 8]);

pub(super) struct StripStep<'a, B> {
    pub board: &'a mut B,
    pub width: usize,
    pub rule: &'a Rule,
    pub wraps: bool,
}

impl<B: Rows> Task for StripStep<'_, B> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Result<()> {
        let width = self.width;
        self.board.check::<V>(width)?;
        for left in (0..width).step_by(STRIP) {
            self.strip::<V>(left..width.min(left + STRIP), width);
        }
        if width > STRIP {
            // Pass two: the columns that carried both values keep only the new one.
            for y in 0..self.board.height() {
                let row = self.board.raw_row(y);
                for x in (STRIP - 1..width - 1).step_by(STRIP).chain([0]) {
                    row[x] = ((row[x].into() >> 1) as u8).into();
                }
            }
        }
        Ok(())
    }
}

impl<B: Rows> StripStep<'_, B> {
    /// Steps these `columns` of every row, a batch of rows at a time.
    ///
    /// The block holds the old values of a batch, with one more row above it and one below. The kernel writes each new
    /// row one place up, and leaves the last two old rows intact. Those become the first two of the next batch.
    #[inline(always)]
    fn strip<V: Vector>(&mut self, columns: Range<usize>, width: usize) {
        let height = self.board.height();
        let stride = (columns.len() + 2).div_ceil(64).next_multiple_of(V::LANES);
        let block = &mut Aligned([0; _]).0;
        // The first row will be overwritten long before the last one needs it as its neighbour.
        let mut below_last = [0; LONGEST_ROW];
        self.load::<V>(0, &columns, &mut block[stride..][..stride]);
        if self.wraps {
            self.load::<V>(height - 1, &columns, &mut block[..stride]);
            below_last[..stride].copy_from_slice(&block[stride..][..stride]);
        }

        let batch = BLOCK_WORDS / stride - 2;
        for top in (0..height).step_by(batch) {
            let count = batch.min(height - top);
            for (y, words) in (top + 1..).zip(block[2 * stride..].chunks_exact_mut(stride).take(count)) {
                if y < height {
                    self.load::<V>(y, &columns, words);
                } else {
                    words.copy_from_slice(&below_last[..stride]);
                }
            }
            match self.rule.counts() {
                Some(counts) => {
                    kernel::step_counts::<V, false>(counts, block, stride, columns.len().div_ceil(64), count)
                }
                None => step_cell_by_cell(self.rule, block, stride, columns.len(), count),
            }
            for (y, words) in (top..).zip(block.chunks_exact(stride).take(count)) {
                self.store::<V>(y, &columns, width, words);
            }
            block.copy_within(count * stride..(count + 2) * stride, 0);
        }
    }

    /// Packs the old values of `columns` and of the cell on each side.
    #[inline(always)]
    fn load<V: Vector>(&mut self, y: usize, columns: &Range<usize>, words: &mut [u64]) {
        let wraps = self.wraps;
        let row = self.board.raw_row(y);
        // The old value in column `x`. Past the edge, that is the `opposite` column's if the edges wrap, and else 0.
        let beside = |x: usize, opposite: usize| match row.get(x) {
            Some(&cell) => cell.into() & 1,
            None => row[opposite].into() & u64::from(wraps),
        };
        // The cell on the left goes in bit 0, so each word moves up one place and carries its top bit to the next.
        let mut carry = beside(columns.start.wrapping_sub(1), row.len() - 1);
        let after = beside(columns.end, 0);
        pack_row::<V, _>(&row[columns.clone()], words);
        for word in &mut words[..columns.len().div_ceil(64)] {
            (*word, carry) = (*word << 1 | carry, *word >> 63);
        }
        if columns.len().is_multiple_of(64) {
            words[columns.len() / 64] = carry;
        }
        bits::write(words, columns.len() + 1, 1, after);
    }

    /// Unpacks the new values of `columns`. A cell that a later strip will read keeps its old value too.
    #[inline(always)]
    fn store<V: Vector>(&mut self, y: usize, columns: &Range<usize>, width: usize, words: &[u64]) {
        let row = self.board.raw_row(y);
        let (first, last) = (columns.start, columns.end - 1);
        let old = [row[first], row[last]];
        unpack_row::<V, _>(words, &mut row[columns.clone()]);
        if last + 1 < width {
            // The next strip needs the last column, and if the edges wrap the last strip needs column 0.
            for (x, old) in [first, last].into_iter().zip(old).skip(usize::from(first > 0)) {
                row[x] = old | ((row[x].into() as u8) << 1).into();
            }
        }
    }
}

/// The kernels for rules other than B/S allocate, which this module promises not to do. So those rules are run by
/// their plain definition. As with a kernel, each result goes to the top-left corner of its 3×3 square.
fn step_cell_by_cell(rule: &Rule, block: &mut [u64], stride: usize, width: usize, height: usize) {
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let place = |column: i32, row: i32| (y + row as usize) * stride * 64 + x + column as usize;
        let next = rule.next_state(|dx, dy| bits::read(block, place(dx + 1, dy + 1)) as u8 & 1);
        bits::write(block, place(0, 0), 1, next.into());
    }
}
