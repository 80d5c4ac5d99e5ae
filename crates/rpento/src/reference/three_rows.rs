//! A board in a file, read and written a row at a time. O(mn) time, and O(n) space for rows of n cells.
//!
//! A row's next state depends only on itself and the rows above and below it. So a window of three rows slides down
//! the board, which may be far larger than the memory. Beyond the edge is dead.
//!
//! ```
//! use rpento::{Rule, reference::three_rows};
//!
//! let mut output = Vec::new();
//! three_rows::step("010\n010\n010\n".as_bytes(), &mut output, &Rule::LIFE)?;
//! assert_eq!(output, b"000\n111\n000\n");
//! # Ok::<(), rpento::Error>(())
//! ```

use std::io::{BufRead, Write};

use super::{counts, live_neighbours, not_a_cell, ragged};
use crate::rule::Counts;
use crate::{Edges, Result, Rule};

/// Writes the generation after the board in `input`. In both, a row is a line of `0`s and `1`s with nothing between.
///
/// An error in the board names its row and column. Some of the rows above it will have been written by then.
pub fn step(input: impl BufRead, mut output: impl Write, rule: &Rule) -> Result<()> {
    let rule = counts(rule)?;
    let mut rows = input.split(b'\n').enumerate().map(|(row, line)| parse_row(row, &line?));
    let Some(first) = rows.next().transpose()? else { return Ok(()) };
    let width = first.len();

    // The window is the row above, the row to be stepped, and the row below. Above the first row all is dead.
    let mut window = [vec![0; width], first, Vec::new()];
    for (row, below) in (1..).zip(rows) {
        window[2] = below?;
        if window[2].len() != width {
            return Err(ragged(row, window[2].len(), width));
        }
        output.write_all(&next_line(&window, rule))?;
        window.rotate_left(1);
    }
    // Below the last row all is dead too.
    window[2] = vec![0; width];
    output.write_all(&next_line(&window, rule))?;
    Ok(output.flush()?)
}

fn parse_row(row: usize, line: &[u8]) -> Result<Vec<i32>> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let parse_cell = |(column, byte): (usize, &u8)| match byte {
        b'0' => Ok(0),
        b'1' => Ok(1),
        _ => Err(not_a_cell(row, column, format_args!("'{}'", byte.escape_ascii()))),
    };
    line.iter().enumerate().map(parse_cell).collect()
}

/// The next state of the window's middle row, as a line of text.
fn next_line(window: &[Vec<i32>; 3], rule: Counts) -> Vec<u8> {
    let mut line = Vec::new();
    for (column, &cell) in window[1].iter().enumerate() {
        let neighbours = live_neighbours(window, 1, column, Edges::Dead, |value| value == 1);
        line.push(if rule.lives(cell == 1, neighbours) { b'1' } else { b'0' });
    }
    line.push(b'\n');
    line
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufReader};

    use super::*;
    use crate::ErrorKind;
    use crate::reference::copy;
    use crate::testing::Random;

    fn text_of(board: &[Vec<i32>]) -> String {
        board.iter().map(|row| row.iter().map(i32::to_string).collect::<String>() + "\n").collect()
    }

    fn stepped(input: &[u8], rule: &Rule) -> Result<String> {
        let mut output = Vec::new();
        step(input, &mut output, rule)?;
        Ok(String::from_utf8(output).unwrap())
    }

    #[test]
    fn agrees_with_the_copy_algorithm() {
        let mut random = Random::new(3);
        for height in [0, 1, 2, 3, 4, 17] {
            for width in [0, 1, 2, 3, 4, 23] {
                for rule in [Rule::LIFE, random.counts_rule(true), random.counts_rule(true)] {
                    let mut board = random.board(width, height);
                    let actual = stepped(text_of(&board).as_bytes(), &rule).unwrap();
                    copy::step(&mut board, &rule, Edges::Dead).unwrap();
                    assert_eq!(actual, text_of(&board), "{rule} {width}x{height}");
                }
            }
        }
    }

    #[test]
    fn lines_may_end_as_on_windows_and_the_last_need_not_end() {
        assert_eq!(stepped(b"11\r\n10", &Rule::LIFE).unwrap(), "11\n11\n");
    }

    #[test]
    fn an_error_names_the_row_and_the_column() {
        let cases: [(&[u8], _, _); 4] = [
            (b"010\n012\n", (1, 2), "row 1, column 2 (counting from 0): '2' is neither 0 nor 1"),
            (b"0\xff", (0, 1), r"'\xff' is neither"),
            (b"010\n010\n01\n", (2, 2), "has 2 cells where the first has 3"),
            (b"01\n010\n", (1, 2), "has 3 cells where the first has 2"),
        ];
        for (input, cell, message) in cases {
            let error = stepped(input, &Rule::LIFE).unwrap_err();
            assert_eq!(error.cell(), Some(cell));
            assert!(error.to_string().contains(message), "{error}");
        }
    }

    #[test]
    fn it_writes_before_it_has_read_everything() {
        // The input never ends, so only the output's filling up can stop the run.
        let endless = BufReader::new(io::repeat(b'\n'));
        let error = step(endless, &mut [0; 10][..], &Rule::LIFE).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
    }
}
