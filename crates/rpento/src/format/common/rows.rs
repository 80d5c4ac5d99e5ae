//! Writing a board row by row, with any text or bytes for each state.

use std::io::Write;

use crate::basics::{Error, Result, limits};
use crate::pattern::{Board, Cells, Pattern};
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys;

/// The board that a matrix or a picture shows.
pub fn matrix_of(pattern: &Pattern) -> Result<Board> {
    let rect = pattern.matrix_rect();
    if !matches!(&pattern.cells, Cells::Board(board) if board.rect().encloses(&rect))
        && rect.area() > limits::DRAWN_CELLS
    {
        let (width, height) = (rect.width, rect.height);
        return Err(Error::too_large(format!(
            "{width} by {height} cells are too many to draw; write RLE or a macrocell (.mc) file instead"
        )));
    }
    pattern.cells.to_board(&rect, pattern.rule.planes(), sys::default_memory_limit().saturating_mul(2))
}

/// How the rows of a board are written out.
#[derive(Default)]
pub struct Spelling<'a> {
    /// The bytes for each state that occurs.
    pub states: Vec<Vec<u8>>,
    pub separator: &'a str,
    pub row_start: &'a str,
    pub row_end: &'a str,
    pub between_rows: &'a str,
    /// Whether a line break takes the place of every 32nd separator, which must be one byte.
    pub has_short_lines: bool,
}

impl Spelling<'_> {
    /// The `symbols` of a dead and a live cell, or else each of so many `states` as a number.
    pub fn of(symbols: Option<&[String; 2]>, states: usize) -> Self {
        let states = match symbols {
            Some(symbols) => symbols.iter().map(|symbol| symbol.as_bytes().into()).collect(),
            None => (0..states).map(|state| state.to_string().into()).collect(),
        };
        Self { states, ..Self::default() }
    }
}

pub fn write_rows(board: &Board, spelling: &Spelling<'_>, out: &mut dyn Write) -> Result<()> {
    InstructionSet::detect().run(WriteRows { board, spelling, out })
}

struct WriteRows<'a> {
    board: &'a Board,
    spelling: &'a Spelling<'a>,
    out: &'a mut dyn Write,
}

impl Task for WriteRows<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { board, spelling, out } = self;
        // Each state with the separator before it, padded so that it can be copied in one move.
        let pad = |state: &Vec<u8>| {
            let (text, mut padded) = ([spelling.separator.as_bytes(), state].concat(), [0; 8]);
            padded[..text.len()].copy_from_slice(&text);
            (padded, text.len())
        };
        let texts: Vec<_> = spelling.states.iter().take(1 << board.planes().len()).map(pad).collect();
        let (width, height) = (board.planes()[0].width(), board.planes()[0].height());
        let mut bytes = [0; 65 * 8];
        for y in 0..height {
            out.write_all(if y > 0 { spelling.between_rows.as_bytes() } else { b"" })?;
            out.write_all(spelling.row_start.as_bytes())?;
            for x in (0..width).step_by(64) {
                let (mut states, mut digits) = ([0u8; 64], [0; 64]);
                for plane in board.planes().iter().rev() {
                    V::unpack_bytes(plane.read(x, y), &mut digits);
                    states.iter_mut().zip(digits).for_each(|(state, digit)| *state = *state << 1 | digit);
                }
                let mut len = 0;
                for &state in &states[..(width - x).min(64)] {
                    let (text, text_len) = &texts[usize::from(state)];
                    bytes[len..][..8].copy_from_slice(text);
                    len += text_len;
                }
                if spelling.has_short_lines {
                    // Only plain PBM asks for this, and each of its values takes two bytes.
                    bytes[..len].iter_mut().step_by(2 * 32).for_each(|separator| *separator = b'\n');
                }
                out.write_all(&bytes[if x == 0 { spelling.separator.len() } else { 0 }..len])?;
            }
            out.write_all(spelling.row_end.as_bytes())?;
        }
        Ok(())
    }
}
