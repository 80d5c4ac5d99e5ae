//! How cells lie in memory, which decides how a kernel finds a cell's neighbours.

use crate::kernel::block::Spacing;

/// In words. Longer rows are padded to whole vectors.
pub(crate) const WIDEST_NARROW_ROW: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellLayout {
    /// A block whose rows are whole vectors. The kernel walks down one column of vectors, so the row above is what it
    /// had in the same register one turn of the loop ago.
    Columns(Spacing),
    /// A block whose rows are so many words, too few to pad. The kernel walks along all the words in order. The row
    /// above is then partly in this vector and partly in the last. With rows of three words, and vectors of four:
    ///
    /// ```text
    ///             last vector     this vector
    /// memory    | a0 a1 a2 b0  |  b1 b2 c0 c1 |
    /// above          a1 a2 b0     b1
    /// ```
    Narrow(usize),
    /// Squares one below another, whose rows are so many bits: 16, 32 or 64. The walk is the same as for narrow rows.
    ///
    /// A row has nothing beside it, so neighbours come from shifts within a word, and nothing drifts sideways.
    /// Each result replaces the *newest* row of its neighbourhood, so the picture drifts down by the rule's range.
    /// Every load and store is then a whole aligned vector, which the processor can pass straight from one generation
    /// to the next.
    Squares(usize),
}

impl CellLayout {
    pub const COUNT: usize = 6 + WIDEST_NARROW_ROW;

    /// A number of its own, below [`Self::COUNT`].
    #[inline(always)]
    pub fn index(self) -> usize {
        match self {
            Self::Columns(spacing) => spacing as usize,
            Self::Squares(side) => 3 + side / 32,
            Self::Narrow(words) => 5 + words,
        }
    }

    /// How far a row is from the one above, in the bytes that the kernel takes in.
    pub fn row_bytes(self, vector_bytes: usize) -> usize {
        match self {
            Self::Columns(_) => vector_bytes,
            Self::Narrow(words) => 8 * words,
            Self::Squares(side) => side / 8,
        }
    }
}
