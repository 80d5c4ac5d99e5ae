//! RLE files: comments, a header such as `x = 3, y = 3, rule = B3/S23`, and then [runs](super::runs).

use std::io::Write;

use super::canvas::Canvas;
use super::reader::{embedded_rules, integer};
use super::runs::{self, Decoder, Stop};
use super::{Document, Format, Reader, Text, tidy};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::limits;
use crate::pattern::{Grid, Pattern, Placement};
use crate::rule::Rule;

pub(super) struct Header<'a> {
    line: &'a str,
    /// Whether nothing but spaces come before it.
    pub starts_line: bool,
    width: u64,
    height: u64,
    rule: Option<&'a str>,
    /// The rest of the line.
    data: &'a str,
}

/// What follows `key =`.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let text = text.trim_start().trim_start_matches(',').trim_start();
    let (start, rest) = text.split_at_checked(key.len())?;
    Some(rest.trim_start().strip_prefix('=').filter(|_| start.eq_ignore_ascii_case(key))?.trim_start())
}

pub(super) fn header_in(line: &str) -> Option<Header<'_>> {
    let size = |text, key| {
        let value: &str = value_of(text, key)?;
        let digits = value.trim_start_matches('-');
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest.len() < digits.len()).then(|| (value[..value.len() - rest.len()].parse().unwrap_or(0), rest))
    };
    // Prose may lead up to it, as in "Try this: x = 3, y = 3".
    let after_prose = || line.split_once(": ").filter(|_| !line.trim_start().starts_with(['#', '!']));
    let starts_line = size(line, "x").is_some();
    let (width, rest) = size(if starts_line { line } else { after_prose()?.1 }, "x")?;
    let (height, rest) = size(rest, "y")?;
    let (rule, data) = match value_of(rest, "rule") {
        // A rule ends at the first blank, unless it is a built-in one that is spelt with blanks.
        Some(value) if value.trim_end().contains(' ') && Rule::is_built_in(value) => {
            (Some(value), &value[value.len()..])
        }
        Some(value) => {
            let (rule, data) = value.split_at(value.find([' ', '\t']).unwrap_or(value.len()));
            // Other programs add fields of their own, whose letters are not cells.
            (
                Some(rule.strip_suffix(',').unwrap_or(rule)),
                if data.contains('=') { &data[data.len()..] } else { data },
            )
        }
        None => (None, if rest.contains('=') { &rest[rest.len()..] } else { rest }),
    };
    Some(Header { line, starts_line, width, height, rule, data })
}

/// Whether `text` is two-state runs with no header, perhaps with comments.
pub(super) fn is_headerless(text: &str) -> bool {
    let (mut has_cells, mut has_structure) = (false, false);
    for byte in text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::bytes) {
        match byte {
            b'!' => return has_cells,
            b'b' | b'o' => has_cells = true,
            b'0'..=b'9' | b'$' => has_structure = true,
            b' ' | b'\t' => {}
            _ => return false,
        }
    }
    has_cells && has_structure
}

/// What the lines that start with `#` say.
#[derive(Default)]
struct Remarks<'a> {
    pattern: Pattern,
    position: Option<(Int, Int)>,
    rule: Option<(usize, &'a str)>,
}

impl<'a> Remarks<'a> {
    fn read(&mut self, number: usize, line: &'a str) -> Result<()> {
        let Some(remark) = line.trim_start().strip_prefix('#') else { return Ok(()) };
        if let Some(fields) = remark.strip_prefix("CXRLE") {
            for (key, value) in fields.split_whitespace().filter_map(|field| field.split_once('=')) {
                match (key, value.split_once(',')) {
                    ("Pos", Some((x, y))) => self.position = Some((integer(x)?, integer(y)?)),
                    ("Pos", None) => return Err(Error::invalid("Pos takes two numbers, as in Pos=-5,12")),
                    ("Gen", _) => self.pattern.generation = integer(value)?,
                    _ => {}
                }
            }
            return Ok(());
        }
        match remark
            .split_at_checked(1)
            .filter(|(tag, rest)| ["C", "c", "D"].contains(tag) || !rest.starts_with(char::is_alphabetic))
        {
            Some(("N", name)) if self.pattern.name.is_none() => {
                self.pattern.name = Some(tidy(name.trim())).filter(|name| !name.is_empty())
            }
            Some(("O", author)) => self.pattern.add_comment(&format!("Author: {}", author.trim())),
            Some(("r", rule)) => _ = self.rule.get_or_insert((number, rule)),
            Some(("P" | "R", _)) => {}
            Some(("C" | "c" | "D" | "N", comment)) => self.pattern.add_comment(comment),
            _ => self.pattern.add_comment(remark),
        }
        Ok(())
    }
}

pub(super) fn read(text: Text<'_>, header: Option<Header<'_>>, reader: &Reader) -> Result<Document> {
    let is_data = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let first_line = header
        .as_ref()
        .map(|header| header.line)
        .or_else(|| text.body.lines().find(is_data))
        .unwrap_or(text.body);
    let mut remarks = Remarks::default();
    for (number, line) in (Text { body: &text.body[..text.offset_of(first_line)], ..text }).lines() {
        remarks.read(number, line).map_err(|error| error.on_line(number))?;
    }
    let data = text.from(text.offset_of(header.as_ref().map_or(first_line, |header| header.data)));
    let stated_rule =
        header.as_ref().and_then(|header| Some((data.first_line, header.rule?))).or(remarks.rule);
    if data
        .body
        .trim_start_matches([',', ' ', '\t', '\n'])
        .get(..4)
        .is_some_and(|word| word.eq_ignore_ascii_case("rule"))
    {
        return Err(Error::invalid("write the header on one line, as x = 3, y = 3, rule = B3/S23")
            .on_line(data.first_line));
    }
    let (rule, topology) = reader.choose_rule(stated_rule, embedded_rules(data.body))?;
    let (width, height) = header.map_or((0, 0), |header| (header.width, header.height));

    let canvas = Canvas::expecting(width, height, rule.planes(), data.body.len(), reader.memory())?;
    let mut decoder = Decoder::new(canvas, &rule);
    let mut offset = 0;
    loop {
        match decoder
            .decode(&data.body.as_bytes()[offset..])
            .map_err(|(at, error)| error.on_line(data.line_of(offset + at)))?
        {
            Stop::Remark(at) if data.body[offset + at..].starts_with('#') => {
                let line = data.body[offset + at..].lines().next().unwrap_or("");
                if !line.starts_with("#CXRLE") {
                    remarks.read(0, line)?;
                }
                offset += at + line.len();
            }
            Stop::Remark(at) if !data.body[offset + at..].starts_with("@RULE") => offset += at + 1,
            Stop::End if decoder.has_dangling_count() => {
                let last_line = data.line_of(data.body.trim_end().len());
                return Err(Error::invalid("the data ends with a count; the file may be cut short")
                    .on_line(last_line));
            }
            _ => break,
        }
    }

    let grid = Grid::centred(topology);
    let fits = |stated: u64, side: Option<u64>| stated > 0 && side.is_none_or(|side| stated <= side);
    let placement = if remarks.position.is_some() { Placement::Fixed } else { Placement::Loose };
    let (x, y) = match remarks.position {
        Some(position) => position,
        None if grid.is_bounded() && fits(width, topology.width()) && fits(height, topology.height()) => {
            (-Int::from(width / 2), -Int::from(height / 2))
        }
        None => (grid.x.clone(), grid.y.clone()),
    };
    let stated_size = (width > 0 && height > 0).then(|| Rect::new(&x, &y, width, height));
    let cells = decoder.canvas.finish(&x, &y);
    Ok(Document::new(Pattern { cells, rule, grid, stated_size, placement, ..remarks.pattern }, Format::Rle))
}

/// The pattern's grid must be centred.
pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let rect = pattern.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
    if rect.width > limits::EXTENT / 2 || rect.height > limits::EXTENT / 2 {
        return Err(Error::too_large(
            "the cells are too far apart for RLE; write a macrocell (.mc) file instead",
        ));
    }
    // Golly honours this line only if it comes first.
    write!(out, "#CXRLE Pos={},{}", rect.x, rect.y)?;
    if pattern.generation != 0 {
        write!(out, " Gen={}", pattern.generation)?;
    }
    writeln!(out)?;
    if let Some(name) = &pattern.name {
        writeln!(out, "#N {}", tidy(name))?;
    }
    for line in pattern.comment_lines(false) {
        match line.strip_prefix("Author: ") {
            Some(author) => writeln!(out, "#O {author}")?,
            None => writeln!(out, "{}", format!("#C {line}").trim_end())?,
        }
    }
    writeln!(out, "x = {}, y = {}, rule = {}", rect.width, rect.height, pattern.rule_string())?;
    runs::encode(&pattern.cells, &rect, &pattern.rule, out)?;
    pattern
        .rule
        .embedded_file()
        .iter()
        .flat_map(|file| file.lines())
        .try_for_each(|line| Ok(writeln!(out, "{}", tidy(line))?))
}
