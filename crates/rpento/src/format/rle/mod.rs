//! RLE files. All but the runs are optional.
//!
//! ```text
//! #C comments
//! x = 3, y = 3, rule = Name
//! bo$2bo$3o!
//! more comments
//! @RULE Name
//! ```

mod header;

use std::cell::LazyCell;
use std::io::Write;

pub(super) use header::{RleHeader, find_header, header_in};

use super::common::runs::{self, Decoder, EndOfRuns};
use super::common::{
    Canvas, Context, Document, EmbeddedRule, Format, Text, integer, looks_like_cells, looks_like_runs,
    settings, tidy,
};
use crate::basics::{Error, Int, Loss, Rect, Result, excerpt, limits};
use crate::pattern::{Pattern, Placement};
use crate::rule::DEFINING_SECTIONS;

const RULE_TITLE: &str = "@RULE";

/// The first lines, other than a header, that a second pattern may have.
const OTHER_TITLES: [&str; 4] = ["#CXRLE", "[M2]", "#Life 1.0", "#MCell"];

/// Whether `text` is two-state runs with no header, perhaps with comments.
pub(super) fn is_headerless(text: &str) -> bool {
    let mut has_cells = false;
    let mut has_structure = false;
    for byte in text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::bytes) {
        match byte {
            b'!' => return has_cells,
            b'b' | b'o' => has_cells = true,
            b'0'..=b'9' | b'$' => has_structure = true,
            b' ' | b'\t' => {}
            _ => return false,
        }
    }
    // A size line above a picture in `o` is no count.
    has_cells
        && has_structure
        && text.lines().next().is_some_and(|first| first.contains(['b', 'o', '$', '#']))
}

/// The rule files in `text`. Each goes on to the next, or to a pattern that follows its table.
pub(super) fn embedded_rules(text: &str) -> Vec<EmbeddedRule<'_>> {
    let mut starts = Vec::new();
    let mut margin = usize::MAX;
    // The runs end at the first `!` that is not in a comment.
    let end_of_runs = LazyCell::new(|| {
        let line = text.lines().find(|line| !line.trim_start().starts_with('#') && line.contains('!'))?;
        Some(Text::new(text).offset_of(line) + line.find('!')? + 1)
    });
    for at in memchr::memmem::find_iter(text.as_bytes(), RULE_TITLE) {
        let before = text[..at].trim_end_matches([' ', '\t']);
        // A title starts a line, and is indented no more than the title before it. One that is farther in is part of
        // a description. The first title may also come straight after the `!` of the runs.
        let starts_line = before.is_empty() || before.ends_with('\n');
        let is_title = if starts_line {
            at - before.len() <= margin
        } else {
            starts.is_empty() && *end_of_runs == Some(before.len())
        };
        if is_title && text[at + RULE_TITLE.len()..].starts_with([' ', '\t']) {
            margin = if starts_line { at - before.len() } else { 0 };
            starts.push(at);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let rules = starts.iter().zip(ends).map(|(&start, end)| {
        let file = Text::new(&text[start..end]);
        // The description, which comes before the table, may show patterns of its own.
        let is_definition =
            |line: &str| DEFINING_SECTIONS.iter().any(|name| line.trim_start().starts_with(name));
        let next_pattern =
            file.body.lines().skip_while(|line| !is_definition(line)).find(|line| is_header(line));
        let text = next_pattern.map_or(file, |line| file.up_to(file.offset_of(line))).body;
        EmbeddedRule { name: text.split_whitespace().nth(1).unwrap_or(""), text }
    });
    rules.collect()
}

/// What the lines that start with `#` say.
#[derive(Default)]
struct Remarks<'a> {
    /// An empty pattern that collects the name, the comments and the generation.
    notes: Pattern,
    position: Option<(Int, Int)>,
    /// The number of the first `#r` line, and the rule on it.
    rule: Option<(usize, &'a str)>,
}

impl<'a> Remarks<'a> {
    /// Takes a line from before the header. It starts with `#`.
    fn read(&mut self, number: usize, remark: &'a str) -> Result<()> {
        match (remark.strip_prefix("#CXRLE"), tag_and_text(remark)) {
            (Some(fields), _) => self.read_position_and_generation(fields)?,
            (_, Some(("r", rule))) => _ = self.rule.get_or_insert((number, rule)),
            _ => self.read_comment(remark),
        }
        Ok(())
    }

    fn read_position_and_generation(&mut self, mut fields: &str) -> Result<()> {
        fields = header::split_at_next_field(fields).1;
        while let Some((name, after)) = header::field(fields) {
            let value;
            (value, fields) = header::split_at_next_field(after);
            if name.eq_ignore_ascii_case("Gen") {
                self.notes.generation = integer(value.split_whitespace().next().unwrap_or(""))?;
            } else if name.eq_ignore_ascii_case("Pos") {
                let numbers = value.split([',', ' ', '\t']).filter(|word| !word.is_empty());
                let numbers = Vec::from_iter(numbers.map_while(|word| integer(word).ok()).take(3));
                let [x, y] = numbers.try_into().map_err(|_| {
                    Error::invalid(format!(
                        "Pos takes two numbers, as in Pos=-5,12, not '{}'",
                        excerpt(value)
                    ))
                })?;
                self.position = Some((x, y));
            }
        }
        Ok(())
    }

    fn read_comment(&mut self, remark: &str) {
        match tag_and_text(remark) {
            Some(("N", name)) if self.notes.name.is_none() => {
                self.notes.name = Some(tidy(name.trim())).filter(|name| !name.is_empty())
            }
            Some(("O", author)) => self.notes.add_comment(&format!("Author: {}", author.trim())),
            // Other programs give a corner this way. Golly passes over it.
            Some(("P" | "R", corner)) if corner.split_whitespace().all(|word| integer(word).is_ok()) => {}
            Some(("C" | "c" | "D" | "N", comment)) => self.notes.add_comment(comment),
            _ => self.notes.add_comment(remark.strip_prefix('#').unwrap_or(remark)),
        }
    }
}

/// The letter after the `#` of a remark, and the rest, unless the letter is only the start of a word.
fn tag_and_text(remark: &str) -> Option<(&str, &str)> {
    let (tag, text) = remark.strip_prefix('#')?.split_at_checked(1)?;
    // A comment may follow its letter with no space.
    let is_a_comment = ["C", "c", "D"].contains(&tag) && !remark.starts_with("#CXRLE");
    (is_a_comment || !text.starts_with(char::is_alphabetic)).then_some((tag, text))
}

pub(super) fn read(text: Text<'_>, header: Option<RleHeader<'_>>, context: &Context<'_>) -> Result<Document> {
    let is_data = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let first_line = header.as_ref().map(|header| header.line).or_else(|| text.body.lines().find(is_data));
    let preamble = text.up_to(text.offset_of(first_line.unwrap_or(text.body)));
    let mut remarks = Remarks::default();
    // The comments of a rule file that comes first are not the pattern's.
    let prose = || preamble.lines().take_while(|(_, line)| !line.starts_with(RULE_TITLE));
    for (number, line) in prose() {
        if line.trim_start().starts_with('#') {
            remarks.read(number, line.trim_start()).map_err(|error| error.on_line(number))?;
        }
    }
    let data = text.from(header.as_ref().map_or(preamble.body.len(), |header| text.offset_of(header.data)));
    check_for_a_split_header(header.as_ref(), preamble, data)?;

    let stated_rule =
        header.as_ref().and_then(|header| Some((data.first_line, header.rule?))).or(remarks.rule);
    let mut document = context.start(Format::Rle, stated_rule)?;
    document.has_surroundings = preamble.body.lines().any(|line| is_data(&line))
        || header.as_ref().is_some_and(|header| !header.starts_line || header.has_a_remark);
    if let Some((number, _)) = prose().find(|(_, line)| looks_like_cells(line)) {
        document.skip_other_cells(number);
    }
    if let Some(name) = header.as_ref().and_then(|header| header.unknown_field) {
        let unknown = format!("the header's field '{}' is unknown", excerpt(name));
        if settings::is_about_the_edges(name) && context.new_grid.is_none() {
            let cause = format_args!("{unknown}; a grid is written after the rule, as in B3/S23:T64,64");
            document.lose(Loss::Skipped, data.first_line, cause);
        } else if stated_rule.is_none() && context.new_rule.is_none() {
            document.lose(
                Loss::Skipped,
                data.first_line,
                format_args!("{unknown}, and may be meant for the rule"),
            );
        } else {
            document.warn(data.first_line, format_args!("{unknown}, and is left out"));
            document.has_surroundings = true;
        }
    }
    let (width, height) = header.map_or((0, 0), |header| (header.width, header.height));
    let (canvas, end) = read_runs(data, (width, height), &mut remarks, &mut document, context.memory)?;
    read_trailer(data, end, &mut remarks, &mut document);

    let Pattern { rule, grid, .. } = document.pattern;
    let fits = |stated: u64, side: Option<u64>| stated > 0 && side.is_none_or(|side| stated <= side);
    let placement = if remarks.position.is_some() { Placement::Fixed } else { Placement::Loose };
    // With no position, the cells are centred on a bounded grid if they fit, and otherwise start at its corner.
    let (x, y) = match remarks.position {
        Some(position) => position,
        None if grid.is_bounded()
            && fits(width, grid.topology.width())
            && fits(height, grid.topology.height()) =>
        {
            (-Int::from(width / 2), -Int::from(height / 2))
        }
        None => (grid.x.clone(), grid.y.clone()),
    };
    let stated_size = (width > 0 && height > 0).then(|| Rect::new(&x, &y, width, height));
    document.pattern =
        Pattern { cells: canvas.finish(&x, &y)?, rule, grid, stated_size, placement, ..remarks.notes };
    Ok(document)
}

/// Fails if the `rule` field is on a line of its own, before or after the header. Passing over it would run the
/// pattern under the wrong rule.
fn check_for_a_split_header(
    header: Option<&RleHeader<'_>>,
    preamble: Text<'_>,
    data: Text<'_>,
) -> Result<()> {
    let first_word = data.body.trim_start_matches([',', ' ', '\t', '\n']).get(..4);
    let is_a_rule =
        |line: &str| header::field(line).is_some_and(|(name, _)| name.eq_ignore_ascii_case("rule"));
    let has_no_rule = header.is_some_and(|header| header.rule.is_none());
    if first_word.is_some_and(|word| word.eq_ignore_ascii_case("rule"))
        || has_no_rule && preamble.body.lines().any(is_a_rule)
    {
        return Err(Error::invalid("write the header on one line, as x = 3, y = 3, rule = B3/S23")
            .on_line(data.first_line));
    }
    Ok(())
}

/// Reads the runs at the start of `data`, and the comments among them. Also gives the offset of what follows.
fn read_runs(
    data: Text<'_>,
    (width, height): (u64, u64),
    remarks: &mut Remarks<'_>,
    document: &mut Document,
    memory: usize,
) -> Result<(Canvas, usize)> {
    let rule = document.pattern.rule.clone();
    let canvas = Canvas::expecting(width, height, rule.planes(), data.body.len(), memory)?;
    let mut decoder = Decoder::new(canvas, &rule);
    let mut offset = 0;
    let mut first_stray = None;
    let (end, has_terminator) = loop {
        let ending = decoder.decode(&data.body.as_bytes()[offset..]);
        first_stray = first_stray.or(decoder.first_stray.map(|at| offset + at));
        match ending.map_err(|(at, error)| error.on_line(data.line_of(offset + at)))? {
            EndOfRuns::Terminator(at) => break (offset + at, true),
            EndOfRuns::End => break (data.body.len(), false),
            EndOfRuns::OtherLine(at) => {
                let line = data.body[offset + at..].lines().next().unwrap_or("");
                if line.starts_with(RULE_TITLE) || is_header(line) {
                    break (offset + at, false);
                } else if !line.starts_with('#') {
                    let fault = Error::invalid(format!("'{}' is not RLE", excerpt(line)));
                    return Err(fault.on_line(data.line_of(offset + at)));
                }
                remarks.read_comment(line);
                offset += at + line.len();
            }
        }
    };

    let runs = data.up_to(end);
    check_for_another_format(runs, &decoder, (width, height))?;
    if let Some(at) = first_stray {
        let stray = data.body[at..].chars().next().unwrap_or_default();
        document.lose(Loss::Skipped, data.line_of(at), format_args!("'{stray}' means nothing in RLE"));
    }
    let last_line = || runs.line_of(runs.body.trim_end().len());
    let (own_width, own_height) = decoder.size();
    if !has_terminator && decoder.has_dangling_count() {
        document.lose(
            Loss::CutShort,
            last_line(),
            "the data ends with a count, so the file seems to be cut short",
        );
    } else if !has_terminator && (own_height < height || own_width < width) {
        let cause = format!(
            "the runs end with no !, before they fill {width} by {height} cells, so the file seems to be cut short"
        );
        document.lose(Loss::CutShort, last_line(), cause);
    } else if !has_terminator && (decoder.position().0 as u64) < width {
        document.warn(last_line(), "the runs end with no !, and the rest of the last row is dead");
    } else if decoder.has_dangling_count() {
        document.warn(last_line(), "as in Golly, the count before the ! sets no cells");
    } else if own_width > width && width > 0 {
        document.warn(
            data.first_line,
            format_args!("as in Golly, a row of {own_width} cells is read whole, though x = {width}"),
        );
    }
    Ok((decoder.canvas, end + usize::from(has_terminator)))
}

/// Fails if the `runs` that `decoder` has read are really a matrix, a picture or prose under an RLE header.
fn check_for_another_format(
    runs: Text<'_>,
    decoder: &Decoder<'_>,
    (width, height): (u64, u64),
) -> Result<()> {
    let symbols = || {
        let lines = runs.body.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.flat_map(str::bytes).filter(|byte| !byte.is_ascii_whitespace())
    };
    let has_cells = symbols().any(|byte| matches!(byte, b'b' | b'o'..=b'y' | b'A'..=b'X'));
    let is_noise = match decoder.strays {
        // Rows of digits, or of dots and stars, have no letters. A count alone is no run.
        0 => !has_cells && decoder.has_dangling_count(),
        // Text in which a quarter of the characters mean nothing is not runs with a few slips.
        strays => !has_cells || (strays > 1 && 4 * strays >= symbols().count()),
    };
    // A picture in dots and letters is valid as runs too. It shows itself by making one row of all the stated cells.
    let rows = || runs.body.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_a_picture = decoder.position() == ((width.saturating_mul(height)) as i64, 0)
        && height > 1
        && rows().all(|row| row.len() as u64 == width)
        && rows().next().is_some();
    if is_noise || is_a_picture {
        let start = runs.without_blank_start();
        let fault = format!(
            "'{}' is not RLE, which has runs such as 2bo$3o!; a matrix or a picture takes no header",
            excerpt(start.body.lines().next().unwrap_or("").trim())
        );
        return Err(Error::invalid(fault).on_line(start.first_line));
    }
    Ok(())
}

fn is_header(line: &str) -> bool {
    header_in(line).is_some_and(|header| header.starts_line)
}

/// Whether a line after the `!` can only be part of another pattern.
fn is_another_pattern(line: &str) -> bool {
    OTHER_TITLES.iter().any(|title| line.starts_with(title))
        || looks_like_runs(line)
        || header_in(line).is_some_and(|header| header.starts_line || looks_like_runs(header.data))
}

/// Reads what follows the runs, from `offset` on: comments, then rule files, and perhaps a second pattern.
fn read_trailer(data: Text<'_>, offset: usize, remarks: &mut Remarks<'_>, document: &mut Document) {
    let trailer = Text::new(&data.body[offset..]);
    let rules = embedded_rules(trailer.body);
    let comments = rules.first().map_or(trailer, |rule| trailer.up_to(trailer.offset_of(rule.text)));
    let mut second = None;
    for line in comments.body.lines().map(str::trim).filter(|line| !line.trim_matches('!').is_empty()) {
        if is_another_pattern(line) {
            second = Some(data.offset_of(line));
            break;
        }
        // A name down here is most likely that of the next pattern.
        remarks.read_comment(&line.strip_prefix("#N ").map_or(line.into(), |name| format!("#C {name}")));
    }
    for rule in &rules {
        let end = data.offset_of(rule.text) + rule.text.len();
        second = second.or(data.body[end..].lines().next().and_then(header_in).map(|_| end));
    }
    let own_name = document.pattern.rule.file().map(|_| document.pattern.rule.to_string());
    if let Some(at) = second {
        document.warn(data.line_of(at), "a second pattern starts here; as in Golly, only the first is read");
        document.has_surroundings = true;
    } else if let Some(unused) = rules.iter().find(|rule| Some(rule.name) != own_name.as_deref()) {
        let warning =
            format!("the rule file {} is not needed for this pattern, and is left out", excerpt(unused.name));
        document.warn(data.line_of(data.offset_of(unused.text)), warning);
        document.has_surroundings = true;
    }
}

/// The pattern's grid must be centred.
pub(super) fn write(pattern: &Pattern, has_cxrle: bool, out: &mut dyn Write) -> Result<()> {
    // With no position the rectangle is centred when it is read, so on a bounded grid it has to be the whole grid.
    let rect = if has_cxrle {
        pattern.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0))
    } else {
        pattern.matrix_rect()
    };
    if rect.width > limits::EXTENT / 2 || rect.height > limits::EXTENT / 2 {
        return Err(Error::too_large(
            "the cells are too far apart for RLE; write a macrocell (.mc) file instead",
        ));
    }
    if has_cxrle {
        // Golly honours this line only if it comes first.
        write!(out, "#CXRLE Pos={},{}", rect.x, rect.y)?;
        if pattern.generation != 0 {
            write!(out, " Gen={}", pattern.generation)?;
        }
        writeln!(out)?;
    }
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
    for (index, line) in pattern.rule.own_file().unwrap_or("").lines().enumerate() {
        // A second title would end the rule when it is read back. Under another name it is a section that is skipped.
        let is_second_title = index > 0 && line.starts_with(RULE_TITLE);
        writeln!(out, "{}", tidy(&line.replacen(RULE_TITLE, "@TITLE", is_second_title.into())))?;
    }
    Ok(())
}
