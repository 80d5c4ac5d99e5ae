//! A row of cells in `.` and `O`, as plaintext, dblife and Life 1.05 files have them.

use super::Canvas;
use crate::basics::{Error, Result, limits};

/// All that such a row may hold, but for counts. The dot and the blanks are dead.
pub const PICTURE_CHARACTERS: &str = ". \tOo*Xx#";

/// Draws one row from `(x, y)`, and gives its width. A count may come before a cell, as in dblife.
/// A space is a dead cell if `spaces_are_dead`, and is otherwise skipped.
pub fn read_row(row: &str, canvas: &mut Canvas, (x, y): (i64, i64), spaces_are_dead: bool) -> Result<i64> {
    let mut width = 0;
    let mut count = None;
    for (column, character) in (1..).zip(row.trim_end().chars()) {
        match character {
            '0'..='9' => {
                // The cap prevents overflow, and a count that reaches it is refused below.
                let so_far = count.unwrap_or(0i64).min(limits::EXTENT / 2);
                count = Some(so_far * 10 + i64::from(character as u8 - b'0'));
            }
            ' ' | '\t' if !spaces_are_dead => {}
            _ if PICTURE_CHARACTERS.contains(character) => {
                let length = count.take().unwrap_or(1);
                if width + length > limits::EXTENT / 2 {
                    return Err(Error::too_large("run count too large"));
                }
                if !matches!(character, '.' | ' ' | '\t') {
                    canvas.run(x + width, y, length, 1)?;
                }
                width += length;
            }
            _ => {
                let fault =
                    format!("column {column}: '{character}' in a picture, where . is dead and O is alive");
                return Err(Error::invalid(fault));
            }
        }
    }
    if count.is_some() {
        Err(Error::invalid("the row ends with a number, where . is dead and O is alive"))
    } else {
        Ok(width)
    }
}
