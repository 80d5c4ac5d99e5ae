//! In place, with the next state in the second bit. O(mn) time and O(1) space.
//!
//! | | will be dead | will be alive |
//! |---|---|---|
//! | **was dead** | 0 | 2 |
//! | **was alive** | 1 | 3 |
//!
//! Marked or not, a cell was alive exactly when it is odd.

use super::{check, counts, live_neighbours};
use crate::{Edges, Result, Rule};

/// Advances `board` by one generation.
pub fn step(board: &mut [Vec<i32>], rule: &Rule, edges: Edges) -> Result<()> {
    mark(board, rule, edges)?;
    settle(board);
    Ok(())
}

/// Pass one: adds 2 to each cell that will be alive.
pub fn mark(board: &mut [Vec<i32>], rule: &Rule, edges: Edges) -> Result<()> {
    let rule = counts(rule)?;
    check(board)?;
    for row in 0..board.len() {
        for column in 0..board[row].len() {
            let neighbours = live_neighbours(board, row, column, edges, |value| value % 2 == 1);
            if rule.lives(board[row][column] == 1, neighbours) {
                board[row][column] += 2;
            }
        }
    }
    Ok(())
}

/// Pass two: drops the old state, which leaves the new one.
pub fn settle(board: &mut [Vec<i32>]) {
    for cell in board.iter_mut().flatten() {
        *cell /= 2;
    }
}
