//! What a solution has to compute.

use crate::{Edges, Rule};

/// A board, row by row. A right one has only 0s and 1s, but a solution may give back anything.
pub type Rows = Vec<Vec<i64>>;

#[derive(Clone, Debug)]
pub(super) struct Task {
    pub rule: Rule,
    pub edges: Edges,
}

impl Task {
    /// The right answer to a `board`.
    pub fn answer(&self, board: &[Vec<i64>]) -> Rows {
        let next = |x, y| i64::from(self.rule.next_state(|dx, dy| self.at(board, x + dx, y + dy)));
        let (width, height) = size(board);
        (0..height).map(|y| (0..width).map(|x| next(x, y)).collect()).collect()
    }

    /// The state at a place that may be beyond an edge.
    pub fn at(&self, board: &[Vec<i64>], x: i32, y: i32) -> u8 {
        let (width, height) = size(board);
        match self.edges {
            Edges::Dead => cell(board, x, y),
            Edges::Wrap => cell(board, x.rem_euclid(width), y.rem_euclid(height)),
        }
    }

    pub fn live_neighbours(&self, board: &[Vec<i64>], x: i32, y: i32) -> u8 {
        let square = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| self.at(board, x + dx, y + dy)));
        square.sum::<u8>() - cell(board, x, y)
    }
}

/// The width and the height of a `board`, which has a row at least.
pub(super) fn size(board: &[Vec<i64>]) -> (i32, i32) {
    (board[0].len() as i32, board.len() as i32)
}

/// The state at a place, which is 0 beyond the edges.
pub(super) fn cell(board: &[Vec<i64>], x: i32, y: i32) -> u8 {
    let (width, height) = size(board);
    if (0..width).contains(&x) && (0..height).contains(&y) { board[y as usize][x as usize] as u8 } else { 0 }
}

/// Each `(x, y)` of a `board`, in reading order.
pub(super) fn places(board: &[Vec<i64>]) -> impl Iterator<Item = (i32, i32)> + use<> {
    let (width, height) = size(board);
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

/// Whether an `answer` has as many rows and columns as the `board`.
pub(super) fn has_the_shape_of(board: &[Vec<i64>], answer: &[Vec<i64>]) -> bool {
    answer.iter().map(Vec::len).eq(board.iter().map(Vec::len))
}
