//! Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates). Golly lets a file mix the two.

use std::io::Write;

use super::canvas::Canvas;
use super::reader::integer;
use super::{Document, Format, Reader, Text, picture};
use crate::error::{Error, Result, excerpt};
use crate::int::Int;
use crate::limits;
use crate::pattern::{Grid, Pattern};

pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Document> {
    let format = if text.body.starts_with("#Life 1.06") { Format::Life106 } else { Format::Life105 };
    let mut parser =
        Parser { pattern: Pattern::new(), canvas: Canvas::new(reader.memory()), origin: None, cursor: None };
    let mut stated_rule = None;
    for (number, line) in text.lines().map(|(number, line)| (number, line.trim())) {
        match line.split_at_checked(2) {
            Some(("#R", rule)) => stated_rule = Some((number, rule)),
            Some(("#N", "")) => stated_rule = None,
            _ => parser.line(line).map_err(|error| error.on_line(number))?,
        }
    }
    let (rule, topology) = reader.choose_rule(stated_rule, None)?;
    let (x, y) = parser.origin.unwrap_or_default();
    let cells = parser.canvas.finish(&x, &y);
    Ok(Document::new(Pattern { cells, rule, grid: Grid::centred(topology), ..parser.pattern }, format))
}

struct Parser {
    pattern: Pattern,
    canvas: Canvas,
    /// The first position in the file. The others are kept relative to it, so that all may be huge.
    origin: Option<(Int, Int)>,
    /// Where the next row of a picture goes.
    cursor: Option<(i64, i64)>,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<()> {
        match line.split_at_checked(2) {
            Some(("#P", position)) => {
                self.cursor = Some(self.position(if position.is_empty() { "0 0" } else { position })?)
            }
            Some(("#D" | "#C", comment)) => self.pattern.add_comment(comment),
            Some(("#N", name)) => self.pattern.add_comment(&format!("Name:{name}")),
            _ if line.is_empty() || line.starts_with('#') => {}
            _ if line.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first)) => {
                let (x, y) = self.position(line)?;
                self.canvas.put(x, y, 1, 1)?;
            }
            _ => {
                let (x, y) = self.cursor.map_or_else(|| self.position("0 0"), Ok)?;
                picture::read_row(line, &mut self.canvas, (x, y), true)?;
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
        let (x, y) = (integer(x.trim_end_matches(','))?, integer(y)?);
        let origin = self.origin.get_or_insert_with(|| (x.clone(), y.clone()));
        // The canvas refuses what is clamped here.
        let near = |offset: Int| offset.clamp_to(-2 * limits::EXTENT, 2 * limits::EXTENT);
        Ok((near(x - &origin.0), near(y - &origin.1)))
    }
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    pattern.comment_lines(true).try_for_each(|line| writeln!(out, "#D {line}"))?;
    Ok(pattern.cells().try_for_each(|(x, y, _)| writeln!(out, "{x} {y}"))?)
}
