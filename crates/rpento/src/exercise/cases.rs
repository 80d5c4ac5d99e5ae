//! The boards on which a solution is tried.

use std::io::Write;

use serde::Serialize;

use super::task::Task;
use super::{Answer, Rows};
use crate::basics::random::Random;
use crate::format::{Format, Writer};
use crate::{Edges, Error, Pattern, Result, Rule};

/// A board, and its next generation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// What a solution is given.
    pub board: Rows,
    /// What it should give back.
    pub expected: Rows,
}

impl Case {
    /// Writes a `board` as a solution reads it. With no `writer` it is *sized*: a line with the counts of rows and of
    /// columns, and then rows of numbers. The `rule` and the `edges` are for the formats that hold them.
    pub fn write_board(
        board: &[Vec<i64>],
        writer: Option<&Writer>,
        (rule, edges): (&Rule, Edges),
        mut out: impl Write,
    ) -> Result<()> {
        let Some(writer) = writer else {
            writeln!(out, "{} {}", board.len(), board.first().map_or(0, Vec::len))?;
            for row in board {
                writeln!(out, "{}", Vec::from_iter(row.iter().map(i64::to_string)).join(" "))?;
            }
            return Ok(());
        };
        let mut pattern = Pattern::from_rows(board)?;
        pattern.set_rule(rule.clone())?;
        pattern.bound(edges)?;
        let format = writer.format();
        if format == Format::Life106 || writer.check(&pattern).is_err() {
            return Err(Error::unsupported(format!(
                "{format} cannot hold a board under {rule}, with its edges; use a matrix"
            )));
        }
        writer.write(&pattern, out)
    }

    pub(super) fn new(task: &Task, board: Rows) -> Self {
        Self { expected: task.answer(&board), board }
    }

    pub(super) fn area(&self) -> usize {
        self.board.len() * self.board[0].len()
    }

    pub(super) fn is_solved_by(&self, answer: &Answer) -> bool {
        matches!(answer, Answer::Board(rows) if *rows == self.expected)
    }
}

/// Rows are parted by slashes. The first two are the exercise's own examples. The long row and the long column each have
/// all eight arrangements of three cells.
const SMALL_BOARDS: [&str; 16] = [
    "010/001/111/000",
    "11/10",
    "0",
    "1",
    "11",
    "1/1",
    "111",
    "1/1/1",
    "0001011100",
    "0/0/0/1/0/1/1/1/0/0",
    "11/11",
    "111/000",
    "01/01/01",
    "101/011",
    "111/111/111",
    "000/000/000",
];

/// No side is longer than this.
const LONGEST_SIDE: usize = 25;

/// The small boards, the mosaics, and then random boards without end. The first of those is as large as any may be.
pub(super) fn boards(seed: u64) -> impl Iterator<Item = Rows> {
    let row_of = |digits: &str| Vec::from_iter(digits.bytes().map(|digit| i64::from(digit - b'0')));
    let small = SMALL_BOARDS.into_iter().map(move |text| text.split('/').map(row_of).collect());
    let mut random = Random::new(seed);
    let noise = (0u64..).map(move |index| {
        let sides =
            if index == 0 { [LONGEST_SIDE; 2] } else { [(); 2].map(|()| 1 + random.below(LONGEST_SIDE)) };
        random_board(sides, &mut random)
    });
    small.chain((0..MOSAICS).map(mosaic)).chain(noise)
}

/// A corner has this many neighbourhoods, so it takes as many boards to show them all.
const MOSAICS: usize = 16;

/// A board of small tiles, each of which is the whole neighbourhood of one of its cells.
///
/// ```text
/// cc eee eee .. cc      c   the 2×2 cells that a corner sees
/// cc eee eee .. cc      e   the 3×2 or 2×3 that a cell on an edge sees
/// ee iii iii .. ee      i   the 3×3 that a cell inside sees
/// ee iii iii .. ee
/// ee iii iii .. ee
/// ```
///
/// The cells of a tile are the binary digits of a number. Each kind of tile counts on from one mosaic to the next, so
/// together they have all 512 neighbourhoods, all 64 of each edge, and all 16 of each corner.
fn mosaic(number: usize) -> Rows {
    // Some boards are wide and some are tall, to catch a solution that takes one side for the other.
    let (across, down) = if number < MOSAICS / 2 { (7, 5) } else { (5, 7) };
    let sides = |tiles: usize| [vec![2], vec![3; tiles], vec![2]].concat();
    let is_inside = |place: usize, tiles: usize| (1..=tiles).contains(&place);
    let mut board = Rows::new();
    for (row, height) in sides(down).into_iter().enumerate() {
        let mut strip = vec![Vec::new(); height];
        for (column, width) in sides(across).into_iter().enumerate() {
            let digits = match (is_inside(column, across), is_inside(row, down)) {
                (true, true) => 32 * number + (row - 1) * across + column - 1,
                (true, false) => 4 * number + column - 1,
                (false, true) => 4 * number + row - 1,
                (false, false) => number,
            };
            for place in 0..width * height {
                strip[place / width].push((digits >> place & 1) as i64);
            }
        }
        board.extend(strip);
    }
    board
}

fn random_board([width, height]: [usize; 2], random: &mut Random) -> Rows {
    let tenths_alive = 2 + random.below(7);
    (0..height).map(|_| (0..width).map(|_| (random.below(10) < tenths_alive).into()).collect()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::super::task::{cell, places, size};
    use super::*;
    use crate::rule::Map;

    #[test]
    fn the_mosaics_have_every_neighbourhood_of_every_kind_of_place() {
        let mut seen = HashSet::new();
        for board in (0..MOSAICS).map(mosaic) {
            let (width, height) = size(&board);
            assert!(width != height && width.max(height) <= LONGEST_SIDE as i32);
            for (x, y) in places(&board) {
                let kind = [x == 0, x == width - 1, y == 0, y == height - 1];
                seen.insert((kind, Map::square(|dx, dy| cell(&board, x + dx, y + dy) == 1)));
            }
        }
        assert_eq!(seen.len(), 512 + 4 * 64 + 4 * 16);
    }
}
