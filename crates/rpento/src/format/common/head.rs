//! The head of a PBM or a `.npy` file.

use crate::array::Element;
use crate::basics::{Area, Error};
use crate::pattern::Pattern;

/// How the cells are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// Plain PBM: the characters 0 and 1.
    Digits,
    /// Binary PBM: eight cells to a byte.
    Bits,
    /// `.npy`: a number for each cell.
    Values(Element),
}

/// What a file says before its cells.
#[derive(Clone)]
pub struct Head {
    pub encoding: Encoding,
    /// The cells in the order of the file. A *line* is a row of this area, and may be a row or a column of the board.
    pub lines: Area,
    /// Whether a line is a column of the board.
    pub by_columns: bool,
    /// The axes before the last two, if this is an array of boards.
    pub batch: Vec<usize>,
    /// An empty pattern that carries the name and the comments.
    pub notes: Pattern,
}

impl Head {
    /// The error for a file that ends in this `line`.
    pub fn ends_early(&self, line: u64) -> Error {
        Error::invalid(format!(
            "the data ends early, in {} {} of the {} that the header states",
            if self.by_columns { "column" } else { "row" },
            line + 1,
            self.lines.height()
        ))
    }

    /// The cells of a board, whatever their order in the file.
    pub fn area(&self) -> Area {
        if self.by_columns { self.lines.transposed() } else { self.lines }
    }
}
