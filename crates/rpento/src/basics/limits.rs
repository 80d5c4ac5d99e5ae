//! Every fixed limit on input and output. docs/limits.md lists them for users.

/// Decimal digits in a number that is typed.
pub(crate) const DIGITS: usize = 1000;

/// Decimal digits in a number in a file: more, so that whatever a run reaches can be read back.
pub(crate) const DIGITS_IN_A_FILE: usize = 2000;

/// Levels of a quadtree in a file. A side of 2^4000 cells has 1,205 digits.
pub(crate) const TREE_LEVELS: u32 = match DEEPEST_TREE {
    Some(levels) => levels,
    None => 4000,
};

/// Levels of a quadtree that HashLife steps. Only a browser sets a limit, by the stack that it gives a worker:
/// Chromium's holds a little over 1,100.
pub(crate) const DEEPEST_TREE: Option<u32> = if cfg!(target_family = "wasm") { Some(1050) } else { None };

/// Nodes in a macrocell file.
pub(crate) const TREE_NODES: usize = 100_000_000;

/// Bytes of a text input, after gunzip.
pub(crate) const TEXT_BYTES: usize = 2 << 30;

/// Brackets open at once in a matrix.
pub(crate) const NESTING: usize = 3;

/// The largest coordinate, run length or extent in a format that lists cells one by one.
pub(crate) const EXTENT: i64 = 1 << 60;

/// The side of a bounded grid in a rule string, as in Golly.
pub(crate) const GRID_SIDE: i64 = 2_000_000_000;

/// Live cells written one by one out of a quadtree.
pub(crate) const LISTED_CELLS: u64 = 1_000_000_000;

/// Cells, live or dead, of a matrix or picture drawn from a sparse pattern.
pub(crate) const DRAWN_CELLS: u64 = 1 << 32;

/// Bytes of a `.rule` file.
pub(crate) const RULE_FILE_BYTES: usize = 64 << 20;

/// Transitions times inputs times states in an expanded `@TABLE`, which takes one bit for each.
pub(crate) const TABLE_ENTRIES: usize = 1 << 28;

/// The other side of a binary matrix that has a side of 0.
pub(crate) const EMPTY_ROWS: usize = 1 << 20;

/// Pixels in a picture, and samples in a viewport.
#[cfg(feature = "render")]
pub(crate) const PIXELS: usize = 1 << 28;

/// Frames in an animation.
#[cfg(feature = "render")]
pub(crate) const FRAMES: u64 = 100_000;

/// Cells drawn in an SVG.
#[cfg(feature = "render")]
pub(crate) const SHAPES: usize = 4_000_000;
