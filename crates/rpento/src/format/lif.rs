//! Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates). Golly lets a file mix the two.

use std::io::Write;

use super::common::{Canvas, Context, Document, Format, Origin, Text, integer, read_row};
use crate::basics::{Error, Result, excerpt};
use crate::pattern::Pattern;

pub(super) const TITLE: &str = "#Life";

pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let format = if text.body.starts_with("#Life 1.06") { Format::Life106 } else { Format::Life105 };
    let canvas = Canvas::new(context.memory);
    let mut parser = LifParser { notes: Pattern::new(), canvas, origin: Origin::default(), cursor: None };
    let mut stated_rule = None;
    let mut second_pattern = None;
    for (number, line) in text.lines().map(|(number, line)| (number, line.trim())) {
        match line.split_at_checked(2) {
            Some(("#R", rule)) => stated_rule = Some((number, rule)),
            // A bare `#N` asks for the normal rule, which is Life.
            Some(("#N", "")) => stated_rule = None,
            _ if number == text.first_line && line.starts_with(TITLE) => {}
            _ if line.starts_with("#Life 1.0") => {
                second_pattern = Some(number);
                break;
            }
            _ => parser.line(line).map_err(|error| error.on_line(number))?,
        }
    }
    let mut document = context.start(format, stated_rule)?;
    let LifParser { notes: Pattern { name, comments, .. }, canvas, origin, .. } = parser;
    document.pattern = Pattern { cells: origin.finish(canvas)?, name, comments, ..document.pattern };
    if let Some(number) = second_pattern {
        document.skip_second_pattern(number);
    }
    Ok(document)
}

struct LifParser {
    /// An empty pattern that collects the name and the comments.
    notes: Pattern,
    canvas: Canvas,
    origin: Origin,
    /// Where the next row of a picture goes.
    cursor: Option<(i64, i64)>,
}

impl LifParser {
    fn line(&mut self, line: &str) -> Result<()> {
        match line.split_at_checked(2) {
            Some(("#P", position)) => {
                self.cursor = Some(self.position(if position.is_empty() { "0 0" } else { position })?)
            }
            Some(("#D" | "#C", comment)) => self.notes.add_comment(comment),
            Some(("#N", name)) => self.notes.add_comment(&format!("Name:{name}")),
            _ if line.starts_with('#') => self.notes.add_comment(&line[1..]),
            _ if line.is_empty() => {}
            _ if line.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first)) => {
                let (x, y) = self.position(line)?;
                self.canvas.put(x, y, 1, 1)?;
            }
            _ => {
                let (x, y) = self.cursor.map_or_else(|| self.position("0 0"), Ok)?;
                read_row(line, &mut self.canvas, (x, y), true)?;
                self.cursor = Some((x, y + 1));
            }
        }
        Ok(())
    }

    fn position(&mut self, text: &str) -> Result<(i64, i64)> {
        let mut words = text.split_whitespace();
        let (Some(x), Some(y), None) = (words.next(), words.next(), words.next()) else {
            return Err(Error::invalid(format!(
                "expected two whole numbers, x and y, but found '{}'",
                excerpt(text.trim())
            )));
        };
        Ok(self.origin.locate(integer(x.trim_end_matches(','))?, integer(y)?))
    }
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    pattern.comment_lines(true).try_for_each(|line| writeln!(out, "#D {line}"))?;
    Ok(pattern.cells().try_for_each(|(x, y, _)| writeln!(out, "{x} {y}"))?)
}
