//! Plaintext (`.cells`) and dblife, as Golly reads them: `!` comments, and then rows in `.` and `O`.

use std::io::Write;

use super::common::{
    Canvas, Context, Document, Format, PICTURE_CHARACTERS, Spelling, Text, read_row, write_rows,
};
use crate::basics::{Int, Rect, Result};
use crate::pattern::{Board, Pattern, Placement};
use crate::rule::Rule;

/// Whether `text` is well formed. Any other picture under a `!` comment is read as a typed board.
pub(super) fn is_plaintext(text: &str) -> bool {
    let rows =
        || text.lines().map(str::trim_end).filter(|line| !line.starts_with('!') && !line.ends_with("@!"));
    let has = |symbols: &str| rows().any(|row| row.contains(|symbol| symbols.contains(symbol)));
    let is_a_row = |row: &str| {
        row.chars().all(|c| PICTURE_CHARACTERS.contains(c) || c.is_ascii_digit())
            && !row.split([' ', '\t']).any(|word| word.ends_with(|c: char| c.is_ascii_digit()))
    };
    // Without a dot, one of two other symbols may be the dead one. With no live cell, a digit may be one.
    let is_clear =
        || has(".") || ["O", "o", "*", "X", "x", "#"].into_iter().filter(|symbol| has(symbol)).count() <= 1;
    text.starts_with('!') && rows().all(is_a_row) && is_clear() && (has("Oo*Xx#") || !has("0123456789"))
}

pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let mut document = context.start(Format::Cells, text.lines().find_map(stated_rule))?;
    let pattern = &mut document.pattern;
    pattern.placement = Placement::Loose;
    let second = second_pattern(text);
    let text = second.map_or(text, |(_, line)| text.up_to(text.offset_of(line)));
    let text = Text { body: text.body.trim_end(), ..text };
    let rows = text.body.lines().filter(|line| !line.starts_with('!'));
    let spaces_are_dead = !rows.clone().any(|row| row.contains('.'));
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
    if let Some((number, _)) = second {
        document.skip_second_pattern(number);
    }
    Ok(document)
}

/// The rule in a comment such as `!Rule: B36/S23`, with the number of its line. A grid is left out.
fn stated_rule((number, line): (usize, &str)) -> Option<(usize, &str)> {
    let (key, value) = line.strip_prefix('!')?.split_once([':', '='])?;
    let rule = value.split(':').next()?.trim();
    (key.trim().eq_ignore_ascii_case("rule") && Rule::is_built_in(rule)).then_some((number, rule))
}

/// The line at which a second pattern starts. It is a `!Name:` line that has rows both before and after it.
fn second_pattern(text: Text<'_>) -> Option<(usize, &str)> {
    let is_row = |(_, line): &(usize, &str)| !line.starts_with('!') && !line.trim().is_empty();
    let mut lines = text.lines().skip_while(|line| !is_row(line));
    let name = lines.find(|(_, line)| line.starts_with("!Name:"))?;
    lines.any(|line| is_row(&line)).then_some(name)
}

pub(super) fn write(
    pattern: &Pattern,
    board: &Board,
    spelling: Spelling<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    // A comment that states a rule is obeyed, so it has to follow a change of the rule.
    let restated = |line: String| match stated_rule((0, &format!("!{line}"))) {
        Some((_, stated)) if stated.parse().ok().as_ref() != Some(&pattern.rule) => {
            format!("Rule: {}", pattern.rule)
        }
        _ => line,
    };
    let mut comments = pattern.comment_lines(true).map(restated).peekable();
    // Without a first line like this, an empty pattern would be an empty file.
    if comments.peek().is_none() && board.area().height() == 0 {
        writeln!(out, "!")?;
    }
    comments.try_for_each(|line| writeln!(out, "!{line}"))?;
    write_rows(board, &Spelling { row_end: "\n", ..spelling }, out)
}
