//! Read from a copy, write to the board. O(mn) time and O(mn) space.

use super::{check, counts, live_neighbours};
use crate::{Edges, Result, Rule};

/// Advances `board` by one generation.
pub fn step(board: &mut [Vec<i32>], rule: &Rule, edges: Edges) -> Result<()> {
    let rule = counts(rule)?;
    check(board)?;
    let before = board.to_vec();
    for (row, cells) in board.iter_mut().enumerate() {
        for (column, cell) in cells.iter_mut().enumerate() {
            let neighbours = live_neighbours(&before, row, column, edges, |value| value == 1);
            *cell = rule.lives(*cell == 1, neighbours).into();
        }
    }
    Ok(())
}
