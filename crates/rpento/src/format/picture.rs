//! Pictures in `.` and `O`: plaintext (`.cells`), dblife, and bare ones.

use std::io::Write;

use super::canvas::Canvas;
use super::writer::{Spelling, write_rows};
use super::{Document, Format, Reader, Text};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::limits;
use crate::pattern::{Board, Pattern, Placement};

/// All that a bare picture may hold. The first three are dead.
pub(super) const CHARACTERS: &str = ". \tOo*Xx#";

pub(super) fn is_picture(text: &str) -> bool {
    text.chars().all(|character| character == '\n' || CHARACTERS.contains(character))
}

/// Draws one row from `(x, y)`, and gives its width. A count may come before a cell, as in dblife.
/// `spaces_are_dead` unless they are only there to be looked at.
pub(super) fn read_row(
    row: &str,
    canvas: &mut Canvas,
    (x, y): (i64, i64),
    spaces_are_dead: bool,
) -> Result<i64> {
    let (mut width, mut count) = (0, None);
    for (column, character) in (1..).zip(row.trim_end().chars()) {
        match character {
            '0'..='9' => {
                count = Some(
                    count.unwrap_or(0i64).min(limits::EXTENT / 2) * 10 + i64::from(character as u8 - b'0'),
                )
            }
            ' ' | '\t' if !spaces_are_dead => {}
            _ if CHARACTERS.contains(character) => {
                let length = count.take().unwrap_or(1);
                if width + length > limits::EXTENT / 2 {
                    return Err(Error::too_large("run count too large"));
                }
                if !CHARACTERS[..3].contains(character) {
                    canvas.run(x + width, y, length, 1)?;
                }
                width += length;
            }
            _ => {
                return Err(Error::invalid(format!(
                    "column {column}: '{character}' in a picture, where . is dead and O is alive"
                )));
            }
        }
    }
    if count.is_some() {
        Err(Error::invalid("the row ends with a number, where . is dead and O is alive"))
    } else {
        Ok(width)
    }
}

pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Document> {
    let mut pattern =
        Pattern { rule: reader.choose_rule(None, None)?.0, placement: Placement::Loose, ..Pattern::new() };
    let text = Text { body: text.body.trim_end(), ..text };
    let rows = text.body.lines().filter(|line| !line.starts_with('!'));
    // In a picture that has dots, with a space after every cell, the spaces only make it look square.
    let is_spaced =
        |row: &str| row.trim_end().bytes().enumerate().all(|(at, byte)| (byte == b' ') == (at % 2 == 1));
    let spaces_are_padding = text.body.starts_with('!') || rows.clone().all(is_spaced);
    let spaces_are_dead = !spaces_are_padding || !rows.clone().any(|row| row.contains('.'));
    let (longest, count) = (rows.clone().map(str::len).max().unwrap_or(0), rows.count());
    let mut canvas = Canvas::expecting(longest as u64, count as u64, 1, text.body.len(), reader.memory())?;
    let (mut width, mut y) = (0, 0);
    for (number, line) in text.lines() {
        if let Some(comment) = line.strip_prefix('!') {
            pattern.add_comment(comment);
            continue;
        }
        // dblife's cursor line sets no cells, but counts as a row.
        if !line.trim_end().ends_with("@!") {
            width = width.max(
                read_row(line, &mut canvas, (0, y), spaces_are_dead)
                    .map_err(|error| error.on_line(number))?,
            );
        }
        y += 1;
    }
    pattern.cells = canvas.finish(&Int::ZERO, &Int::ZERO);
    pattern.stated_size = (width > 0).then(|| Rect::new(0, 0, width, y));
    Ok(Document::new(pattern, Format::Cells))
}

pub(super) fn write(pattern: &Pattern, board: &Board, out: &mut dyn Write) -> Result<()> {
    let mut comments = pattern.comment_lines(true).peekable();
    // Without a first line like this, an empty pattern would be an empty file.
    if comments.peek().is_none() && board.area().height() == 0 {
        writeln!(out, "!")?;
    }
    comments.try_for_each(|line| writeln!(out, "!{line}"))?;
    write_rows(
        board,
        &Spelling { states: vec![b".".into(), b"O".into()], row_end: "\n", ..Spelling::default() },
        out,
    )
}
