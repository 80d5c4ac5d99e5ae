//! *Shrinking*: making a board on which a solution fails as small and as empty as it can be while it still fails.

use std::collections::HashSet;
use std::mem::discriminant;

use super::task::{Task, cell, places, size};
use super::{Answer, Case, Rows};
use crate::Result;

/// Each try may start a process, so there are no more than these.
const MOST_TRIES: usize = 120;

/// Takes any smaller board that fails in the same way, until there is none.
pub(super) fn shrink(
    task: &Task,
    (mut case, mut answer): (Case, Answer),
    ask: &mut impl FnMut(&[Vec<i64>]) -> Result<Answer>,
) -> Result<(Case, Answer)> {
    // To find that a solution hangs takes seconds each time.
    let most_tries = if let Answer::TooSlow(_) = answer { 0 } else { MOST_TRIES };
    let mut tried = HashSet::new();
    let mut candidates = smaller_boards(&case, &answer).into_iter();
    while tried.len() < most_tries
        && let Some(board) = candidates.next()
    {
        if !tried.insert(board.clone()) {
            continue;
        }
        let (smaller, its_answer) = (Case::new(task, board.clone()), ask(&board)?);
        if discriminant(&its_answer) == discriminant(&answer) && !smaller.is_solved_by(&its_answer) {
            (case, answer) = (smaller, its_answer);
            candidates = smaller_boards(&case, &answer).into_iter();
        } else if let Answer::TooSlow(_) = its_answer {
            break;
        }
    }
    Ok((case, answer))
}

/// The boldest come first.
fn smaller_boards(case: &Case, answer: &Answer) -> Vec<Rows> {
    let (board, (width, height)) = (&case.board, size(&case.board));
    let part = |has_column: &dyn Fn(i32) -> bool, has_row: &dyn Fn(i32) -> bool| -> Rows {
        let row = |y| (0..width).filter(|&x| has_column(x)).map(|x| cell(board, x, y).into()).collect();
        (0..height).filter(|&y| has_row(y)).map(row).collect()
    };
    let mut boards = Vec::new();
    if let Some((wrong_x, wrong_y)) = first_wrong_cell(case, answer) {
        boards.push(part(&|x| x.abs_diff(wrong_x) <= 1, &|y| y.abs_diff(wrong_y) <= 1));
    }
    for is_first in [true, false] {
        boards.push(part(&|_| true, &|y| (y < height / 2) == is_first));
        boards.push(part(&|x| (x < width / 2) == is_first, &|_| true));
    }
    boards.extend((0..height).map(|gone| part(&|_| true, &|y| y != gone)));
    boards.extend((0..width).map(|gone| part(&|x| x != gone, &|_| true)));
    for (x, y) in places(board) {
        let mut emptier = board.clone();
        emptier[y as usize][x as usize] = 0;
        boards.push(emptier);
    }
    boards.retain(|smaller| smaller != board && smaller.first().is_some_and(|row| !row.is_empty()));
    boards
}

/// The first `(x, y)` at which the `answer` has a value, and that is not the right one.
pub(super) fn first_wrong_cell(case: &Case, answer: &Answer) -> Option<(i32, i32)> {
    let Answer::Board(got) = answer else { return None };
    places(&case.board).find(|&(x, y)| {
        let value = got.get(y as usize).and_then(|row| row.get(x as usize));
        value.is_some_and(|&value| value != i64::from(cell(&case.expected, x, y)))
    })
}
