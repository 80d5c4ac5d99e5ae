//! Pictures in `.` and `O`: plaintext (`.cells`), dblife, and bare ones.

use std::io::Write;

use super::common::{
    Canvas, Context, Document, Format, PICTURE_CHARACTERS, Spelling, Text, read_row, write_rows,
};
use crate::error::Result;
use crate::geometry::Rect;
use crate::int::Int;
use crate::pattern::{Board, Pattern, Placement};

pub(super) fn is_picture(text: &str) -> bool {
    text.chars().all(|character| character == '\n' || PICTURE_CHARACTERS.contains(character))
}

pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let mut pattern = Pattern { rule: context.rule(), placement: Placement::Loose, ..Pattern::new() };
    let second = second_pattern(text);
    let text = second.map_or(text, |(_, line)| text.up_to(text.offset_of(line)));
    let text = Text { body: text.body.trim_end(), ..text };
    let rows = text.body.lines().filter(|line| !line.starts_with('!'));
    // In a picture that has dots, with a space after every cell, the spaces only make it look square.
    let is_spaced =
        |row: &str| row.trim_end().bytes().enumerate().all(|(at, byte)| (byte == b' ') == (at % 2 == 1));
    let spaces_are_padding = text.body.starts_with('!') || rows.clone().all(is_spaced);
    let spaces_are_dead = !spaces_are_padding || !rows.clone().any(|row| row.contains('.'));
    let longest = rows.clone().map(str::len).max().unwrap_or(0);
    let mut canvas =
        Canvas::expecting(longest as u64, rows.count() as u64, 1, text.body.len(), context.memory)?;
    let mut width = 0;
    let mut y = 0;
    for (number, line) in text.lines() {
        if let Some(comment) = line.strip_prefix('!') {
            pattern.add_comment(comment);
            continue;
        }
        // dblife's cursor line sets no cells, but counts as a row.
        if !line.trim_end().ends_with("@!") {
            let length = read_row(line, &mut canvas, (0, y), spaces_are_dead);
            width = width.max(length.map_err(|error| error.on_line(number))?);
        }
        y += 1;
    }
    pattern.cells = canvas.finish(&Int::ZERO, &Int::ZERO)?;
    pattern.stated_size = (width > 0).then(|| Rect::new(0, 0, width, y));
    let mut document = Document::new(pattern, Format::Cells);
    if let Some((number, _)) = second {
        document.warn_of_second_pattern(number);
    }
    Ok(document)
}

/// The line at which a second pattern starts. It is a `!Name:` line that has rows both before and after it.
fn second_pattern(text: Text<'_>) -> Option<(usize, &str)> {
    let is_row = |(_, line): &(usize, &str)| !line.starts_with('!') && !line.trim().is_empty();
    let mut lines = text.lines().skip_while(|line| !is_row(line));
    let name = lines.find(|(_, line)| line.starts_with("!Name:"))?;
    lines.any(|line| is_row(&line)).then_some(name)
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
