//! One generation of a board in the caller's own memory.
//!
//! These functions allocate nothing, use a fixed 20 KiB or so of stack whatever the board's size, and are
//! vectorised. For several generations, a [`Batch`](crate::Batch) is faster still, since it packs the cells to bits
//! only once.
//!
//! ```
//! use rpento::{Edges, Rule, matrix};
//!
//! // A blinker in the first three columns of a buffer whose rows are four long.
//! let mut cells: [u8; 12] = [0, 0, 0, 9, 1, 1, 1, 9, 0, 0, 0, 9];
//! matrix::step_flat(&mut cells, 3, 3, 4, &Rule::LIFE, Edges::Dead)?;
//! assert_eq!(cells, [0, 1, 0, 9, 0, 1, 0, 9, 0, 1, 0, 9]);
//! # Ok::<(), rpento::Error>(())
//! ```

mod narrow;
mod rows;
mod strip;
#[cfg(test)]
mod tests;

use narrow::NarrowStep;
pub use rows::Row;
use rows::{Nested, Rows, Strided};
use strip::StripStep;

pub use crate::array::Cell;
use crate::basics::{Edges, Error, Result};
use crate::rule::Rule;
use crate::simd::InstructionSet;

/// Advances a board of 0s and 1s by one generation of Life, in place. Beyond the edge is dead.
///
/// ```
/// let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// rpento::step_in_place(&mut board)?;
/// assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), rpento::Error>(())
/// ```
///
/// # Errors
///
/// Rows of unequal length, or a value other than 0 and 1. [`Error::cell`] says where, and the board is untouched.
pub fn step_in_place<R: Row>(board: &mut [R]) -> Result<()> {
    step_rows(board, &Rule::LIFE, Edges::Dead)
}

/// As [`step_in_place`], for any edges and any two-state rule of range 1. Under a B0 rule, a dead cell
/// with no live neighbours is simply born: the board is never stored inverted, as it is in Golly.
pub fn step_rows<R: Row>(board: &mut [R], rule: &Rule, edges: Edges) -> Result<()> {
    step(&mut Nested(board), rule, edges, InstructionSet::detect())
}

/// As [`step_rows`], for a board whose row `y` is `cells[y * stride..][..width]`.
/// What lies between the rows is neither read nor written.
pub fn step_flat<T: Cell>(
    cells: &mut [T],
    width: usize,
    height: usize,
    stride: usize,
    rule: &Rule,
    edges: Edges,
) -> Result<()> {
    if width == 0 || height == 0 {
        return Ok(());
    }
    if stride < width {
        return Err(Error::invalid(format!("a stride of {stride} is less than the width, {width}")));
    }
    if (height - 1).saturating_mul(stride).saturating_add(width) > cells.len() {
        let len = cells.len();
        // This is the first row that is not whole.
        let row = len.checked_sub(width).map_or(0, |rest| rest / stride + 1);
        let message = format!("the slice of {len} cells ends before the end of row {row}, counting from 0");
        return Err(Error::invalid(message).at_cell(row, len.saturating_sub(row.saturating_mul(stride))));
    }
    step(&mut Strided { cells, width, height, stride }, rule, edges, InstructionSet::detect())
}

fn step<B: Rows>(board: &mut B, rule: &Rule, edges: Edges, instructions: InstructionSet) -> Result<()> {
    let (width, wraps) = (if board.height() == 0 { 0 } else { board.row(0).len() }, edges == Edges::Wrap);
    match rule.counts() {
        Some(counts) if (1..=narrow::WIDEST).contains(&width) => {
            // A row that does not fill a long vector may still fill a short one.
            let is_short = 8 * width * size_of::<B::Cell>() < instructions.bits();
            let instructions = if is_short { InstructionSet::PORTABLE } else { instructions };
            instructions.run(NarrowStep { board, width, counts, wraps })
        }
        _ if rule.states() > 2 || rule.range() > 1 => {
            Err(Error::unsupported(format!("{rule} is not a two-state rule of range 1; run it in a Batch")))
        }
        _ => instructions.run(StripStep { board, width, rule, wraps }),
    }
}
