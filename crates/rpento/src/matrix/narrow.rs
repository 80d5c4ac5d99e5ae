//! The in-place step of a board whose rows each fit in a word. It holds just three of them, in registers.

use super::rows::Rows;
use crate::array::{pack_row, unpack_row};
use crate::basics::Result;
use crate::kernel;
use crate::rule::Counts;
use crate::simd::{Task, Vector};

/// A word also has the cell beyond each end of its row.
pub(super) const WIDEST: usize = 62;

/// The board has a row and a column at least.
pub(super) struct NarrowStep<'a, B> {
    pub board: &'a mut B,
    pub width: usize,
    pub counts: Counts,
    pub wraps: bool,
}

impl<B: Rows> Task for NarrowStep<'_, B> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Result<()> {
        self.board.check::<V>(self.width)?;
        let (height, mut row) = (self.board.height(), self.load::<V>(0));
        // The first row will be overwritten before the last one needs it as its neighbour.
        let (mut above, below_last) = if self.wraps { (self.load::<V>(height - 1), row) } else { (0, 0) };
        for y in 0..height {
            let below = if y + 1 < height { self.load::<V>(y + 1) } else { below_last };
            let next = kernel::step_word::<V>(self.counts, [above, row, below]);
            unpack_row::<V, _>(&[next], &mut self.board.raw_row(y)[..self.width.min(WIDEST)]);
            (above, row) = (row, below);
        }
        Ok(())
    }
}

impl<B: Rows> NarrowStep<'_, B> {
    /// The cells of a row from bit 1 on, with the one beyond each end.
    #[inline(always)]
    fn load<V: Vector>(&mut self, y: usize) -> u64 {
        // Saying again that the row is short lets the compiler leave out the code for long ones.
        let (mut word, width) = ([0], self.width.min(WIDEST));
        pack_row::<V, _>(&self.board.raw_row(y)[..width], &mut word);
        let [cells] = word;
        let beyond = if self.wraps { cells >> (width - 1) | (cells & 1) << (width + 1) } else { 0 };
        cells << 1 | beyond
    }
}
