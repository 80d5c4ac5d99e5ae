//! The classic mistakes of docs/algorithms.md. Each passes an easy example, and fails on the board shown.

use std::collections::{HashMap, HashSet};

use rpento::reference::set;
use rpento::{Rule, step_in_place};

type Board = Vec<Vec<i32>>;

fn right(board: &Board) -> Board {
    let mut next = board.clone();
    step_in_place(&mut next).unwrap();
    next
}

/// The next state of one cell, for someone who believes that the board is `width` wide.
fn next_cell(board: &Board, width: usize, row: usize, column: usize) -> i32 {
    let rows = &board[row.saturating_sub(1)..board.len().min(row + 2)];
    let total: i32 =
        rows.iter().flat_map(|cells| &cells[column.saturating_sub(1)..width.min(column + 2)]).sum();
    i32::from(total == 3 || total == 4 && board[row][column] == 1)
}

fn places(width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..height).flat_map(move |row| (0..width).map(move |column| (row, column)))
}

#[test]
fn taking_the_width_from_the_height() {
    let wrong = |board: &Board| {
        let (mut next, side) = (board.clone(), board.len());
        places(side, side).for_each(|(row, column)| next[row][column] = next_cell(board, side, row, column));
        next
    };
    let square = vec![vec![1, 1], vec![1, 0]];
    assert_eq!(wrong(&square), right(&square));

    let wide = vec![vec![1, 1, 1], vec![0, 0, 0]];
    assert_eq!(right(&wide), [[0, 1, 0], [0, 1, 0]]);
    assert_eq!(wrong(&wide), [[0, 0, 1], [0, 0, 0]]);
}

#[test]
fn writing_final_values_during_pass_one() {
    let wrong = |board: &Board| {
        let (mut board, width) = (board.clone(), board[0].len());
        places(width, board.len())
            .for_each(|(row, column)| board[row][column] = next_cell(&board, width, row, column));
        board
    };
    let corner = vec![vec![1, 1], vec![1, 0]];
    assert_eq!(wrong(&corner), right(&corner));

    let blinker = vec![vec![0, 1, 0], vec![0, 1, 0], vec![0, 1, 0]];
    assert_eq!(right(&blinker), [[0, 0, 0], [1, 1, 1], [0, 0, 0]]);
    assert_eq!(wrong(&blinker), [[0; 3]; 3]);
}

#[test]
fn hashing_a_cell_as_x_times_y() {
    let wrong = |live: &HashSet<(i64, i64)>| -> HashSet<(i64, i64)> {
        let squares = |&(x, y): &(i64, i64)| (0..9).map(move |at| (x + at % 3 - 1, y + at / 3 - 1));
        let mut totals = HashMap::new();
        live.iter().flat_map(squares).for_each(|(x, y)| *totals.entry(x * y).or_insert(0) += 1);
        let lives =
            |&(x, y): &(i64, i64)| totals[&(x * y)] == 3 || totals[&(x * y)] == 4 && live.contains(&(x, y));
        live.iter().flat_map(squares).filter(lives).collect()
    };
    let blinker = |x: i64, y: i64| HashSet::from([(x - 1, y), (x, y), (x + 1, y)]);
    assert_eq!(wrong(&blinker(100, 1000)), set::step(&blinker(100, 1000), &Rule::LIFE).unwrap());
    assert_ne!(wrong(&blinker(0, 0)), set::step(&blinker(0, 0), &Rule::LIFE).unwrap());

    // Even as a mere hash, with the cells compared afterwards, it is slow: a whole axis falls into one bucket.
    assert_eq!(HashSet::<i64>::from_iter((-500..500).map(|x| (x, 0)).map(|(x, y)| x * y)).len(), 1);
}
