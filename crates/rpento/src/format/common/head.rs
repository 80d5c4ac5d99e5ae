//! The head of a PBM or a `.npy` file.

use super::Element;
use crate::geometry::Area;
use crate::pattern::Pattern;

/// How the cells are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Digits,
    Bits,
    Values(Element),
}

/// What a file says before its cells.
#[derive(Clone)]
pub struct Head {
    pub encoding: Encoding,
    /// The cells as the file has them, a line to each row.
    pub lines: Area,
    /// Whether a line is a column of the board.
    pub by_columns: bool,
    /// It has the name and the comments.
    pub notes: Pattern,
}
