//! What a solution gives back.

use super::Rows;
use super::task::{has_the_shape_of, size};
use crate::format::{Document, Reader};
use crate::{Rect, Result, Topology};

/// What came of giving a board to a solution. Each failure has its cause, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// It gave these rows, which may be wrong in any way.
    Board(Rows),
    /// It ended with an error.
    Crashed(String),
    /// It was stopped before it had finished.
    TooSlow(String),
    /// What it gave is not a board.
    Unreadable(String),
}

impl Answer {
    /// Reads what a program printed, in any format, when it was given a `board`.
    pub fn from_output(output: &[u8], board: &[Vec<i64>]) -> Self {
        if output.trim_ascii().is_empty() {
            return Self::Unreadable("it printed nothing".into());
        }
        // The reader of patterns would refuse marks such as -1, which are just what a student needs to be shown.
        let numbers = str::from_utf8(output).ok().and_then(|text| rows_of_numbers(text, board));
        if let Some(rows) = numbers.as_ref().filter(|rows| has_the_shape_of(board, rows)) {
            return Self::Board(rows.clone());
        }
        match (rows_of_a_pattern(output, board), numbers) {
            (Ok(rows), _) | (Err(_), Some(rows)) => Self::Board(rows),
            (Err(error), None) => {
                Self::Unreadable(format!("what it printed is not a board: {}", error.cause()))
            }
        }
    }
}

/// Rows of values, in brackets or on lines, less any first line that gives the size of the `board`.
fn rows_of_numbers(text: &str, board: &[Vec<i64>]) -> Option<Rows> {
    let ends_a_row = if text.contains('[') { ']' } else { '\n' };
    let mut rows = Rows::new();
    for row in text.split(ends_a_row) {
        let mut words = Vec::from_iter(
            row.split(|c: char| c.is_whitespace() || "[,".contains(c)).filter(|word| !word.is_empty()),
        );
        // With nothing between the values, each is one character, after any minus sign.
        if let ([word], 2..) = (&words[..], board[0].len()) {
            words = word.split_inclusive(|c| c != '-').collect();
        }
        rows.push(words.into_iter().map(value_of).collect::<Option<_>>()?);
    }
    rows.retain(|row| !row.is_empty());
    let (width, height) = size(board);
    if rows.len() == board.len() + 1 && rows[0] == [height, width].map(i64::from) {
        rows.remove(0);
    }
    Some(rows)
}

/// The size of the board is known, so a picture can be read even if it has no dead cell to show where its rows are.
fn value_of(word: &str) -> Option<i64> {
    match word {
        "." => Some(0),
        "#" | "*" | "O" | "X" => Some(1),
        _ => word.parse().ok(),
    }
}

fn rows_of_a_pattern(output: &[u8], board: &[Vec<i64>]) -> Result<Rows> {
    // No board of the exercise comes near this.
    const MOST_BYTES: usize = 1 << 20;
    let Document { pattern, .. } = Document::only(Reader::new().memory_limit(MOST_BYTES).read(output)?)?;
    let (width, height) = size(board);
    let own = Rect::new(0, 0, width, height);
    // A pattern on the plane need not spell out its dead rows and columns.
    let is_on_the_board = pattern.topology() == Topology::INFINITE
        && pattern.bounding_box().is_none_or(|rect| own.encloses(&rect));
    let rect = if is_on_the_board { own } else { pattern.matrix_rect() };
    if rect.area() > MOST_BYTES || rect.area() == 0 {
        return Err(crate::Error::invalid(format!("it has {} rows of {} cells", rect.height, rect.width)));
    }
    let states = pattern.states_in(&rect)?;
    Ok(states
        .chunks(rect.width.to_length())
        .map(|row| row.iter().map(|&state| state.into()).collect())
        .collect())
}
