//! In place, by marking the cells that change. O(mn) time and O(1) space.
//!
//! | | will be dead | will be alive |
//! |---|---|---|
//! | **was dead** | 0 | -1 |
//! | **was alive** | 2 | 1 |
//!
//! Marked or not, a cell was alive exactly when it is above 0.

use super::{check, counts, live_neighbours};
use crate::{Edges, Result, Rule};

const DIES: i32 = 2;
const BORN: i32 = -1;

/// Advances `board` by one generation.
pub fn step(board: &mut [Vec<i32>], rule: &Rule, edges: Edges) -> Result<()> {
    mark(board, rule, edges)?;
    settle(board);
    Ok(())
}

/// Pass one: writes 2 over each cell that dies, and -1 over each that is born.
pub fn mark(board: &mut [Vec<i32>], rule: &Rule, edges: Edges) -> Result<()> {
    let rule = counts(rule)?;
    check(board)?;
    for row in 0..board.len() {
        for column in 0..board[row].len() {
            let neighbours = live_neighbours(board, row, column, edges, |value| value > 0);
            let alive = board[row][column] == 1;
            match (alive, rule.lives(alive, neighbours)) {
                (true, false) => board[row][column] = DIES,
                (false, true) => board[row][column] = BORN,
                _ => {}
            }
        }
    }
    Ok(())
}

/// Pass two: turns each mark into the value that it promises.
pub fn settle(board: &mut [Vec<i32>]) {
    for cell in board.iter_mut().flatten() {
        match *cell {
            DIES => *cell = 0,
            BORN => *cell = 1,
            _ => {}
        }
    }
}
