//! The textbook algorithms: short, slow and plainly right. Every fast engine is tested against them.
//!
//! | Algorithm | Advances |
//! |---|---|
//! | [`copy`], [`sign`], [`plus_two`] | a board of 0s and 1s, of any shape |
//! | [`three_rows`] | a board in a file, without holding it all |
//! | [`set`] | the infinite plane, by one generation |
//! | [`hashlife`] | the infinite plane, by any number of generations |
//! | [`streams`] | ships that never touch, by any number of generations |
//!
//! All take any B/S rule, except that those for the plane refuse B0. They refuse other rules, ragged boards and
//! values other than 0 and 1. A board in memory is then left as it was.
//!
//! ```
//! use rpento::{Edges, Rule, reference::sign};
//!
//! let mut board = vec![vec![0, 1, 0], vec![0, 1, 0], vec![0, 1, 0]];
//! sign::mark(&mut board, &Rule::LIFE, Edges::Dead)?;
//! assert_eq!(board, [[0, 2, 0], [-1, 1, -1], [0, 2, 0]]);
//! sign::settle(&mut board);
//! assert_eq!(board, [[0, 0, 0], [1, 1, 1], [0, 0, 0]]);
//! # Ok::<(), rpento::Error>(())
//! ```

pub mod copy;
pub mod hashlife;
pub mod plus_two;
pub mod set;
pub mod sign;
pub mod streams;
pub mod three_rows;

use std::fmt::Display;

use crate::basics::{Edges, Error, Result};
use crate::rule::{Counts, Rule};

/// The `(dx, dy)` from a cell to each of its eight neighbours.
const AROUND: [(isize, isize); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// Counts the neighbours of `board[row][column]` whose value means that they were alive.
fn live_neighbours(
    board: &[Vec<i32>],
    row: usize,
    column: usize,
    edges: Edges,
    was_alive: fn(i32) -> bool,
) -> u32 {
    let (height, width) = (board.len() as isize, board[row].len() as isize);
    let mut count = 0;
    for (dx, dy) in AROUND {
        let (mut x, mut y) = (column as isize + dx, row as isize + dy);
        if edges == Edges::Wrap {
            (x, y) = (x.rem_euclid(width), y.rem_euclid(height));
        }
        if (0..width).contains(&x) && (0..height).contains(&y) && was_alive(board[y as usize][x as usize]) {
            count += 1;
        }
    }
    count
}

/// The birth and survival counts of a B/S rule, or an error for any other rule.
pub(crate) fn counts(rule: &Rule) -> Result<Counts> {
    rule.counts()
        .ok_or_else(|| Error::unsupported(format!("the textbook algorithms take B/S rules, not {rule}")))
}

/// As [`counts`], for an `algorithm` that needs empty space to stay empty.
fn counts_without_b0(rule: &Rule, algorithm: &str) -> Result<Counts> {
    let counts = counts(rule)?;
    if counts.lives(false, 0) {
        return Err(Error::unsupported(format!(
            "{algorithm} cannot run a B0 rule: infinitely many cells would be born"
        )));
    }
    Ok(counts)
}

/// Fails unless the rows are equally long and hold only 0s and 1s.
fn check(board: &[Vec<i32>]) -> Result<()> {
    for (row, cells) in board.iter().enumerate() {
        if cells.len() != board[0].len() {
            return Err(ragged(row, cells.len(), board[0].len()));
        }
        if let Some(column) = cells.iter().position(|cell| !matches!(cell, 0 | 1)) {
            return Err(not_a_cell(row, column, cells[column]));
        }
    }
    Ok(())
}

pub(crate) fn ragged(row: usize, length: usize, width: usize) -> Error {
    let column = length.min(width);
    let cause = format!("the row has {length} cells where the first has {width}");
    Error::invalid(format!("row {row}, column {column} (counting from 0): {cause}")).at_cell(row, column)
}

pub(crate) fn not_a_cell(row: usize, column: usize, value: impl Display) -> Error {
    Error::invalid(format!("row {row}, column {column} (counting from 0): {value} is neither 0 nor 1"))
        .at_cell(row, column)
}
