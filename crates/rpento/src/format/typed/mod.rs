//! Boards that are typed as text, with a row on each line: tables such as `0,1,0`, and pictures such as `.#.`.
//!
//! ```text
//! Generation 1:     headings, and comments anywhere     `headings`
//! 2 3               a size line
//!   A B C           a header                            `layout`, `labels`
//! 1 . # .           rows of numbers or of symbols,      `sniff`, `fields`, `rows`
//! 2 # # .           each perhaps after a label
//! Saved today       notes
//! ```
//!
//! All but the rows are optional. Where two readings remain, an error names both. docs/formats.md gives the
//! procedure for users.

mod coordinates;
mod fields;
mod headings;
mod labels;
mod layout;
mod rows;
mod sniff;

use std::io::Write;

use fields::{Dialect, FieldKind, Line, is_a_state, split_label};
use headings::{RowShape, size_in};
use layout::TableLayout;
use rows::{Blanks, RowReader};

use super::clean::Blocks;
use super::common::{
    Context, Document, Format, Packer, Style, Text, is_usual, settings, suggest_coordinates,
};
use crate::basics::{Error, Loss, Rect, Result, limits};
use crate::pattern::Pattern;

/// A board with no rows or no columns would be a file with nothing in it, so it is this comment and its size.
const EMPTY_BOARD: &str = "# an empty board of ";

/// `None` if no line is a row.
pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Option<Document>> {
    if let Some((width, height)) = size_of_an_empty_board(text.body) {
        let pattern = Pattern::from_states(&[], width, height, &context.rule())?;
        return Ok(Some(Document::new(pattern, Format::Csv)));
    }
    let settings = settings::find(text)?;
    let (start, context) = settings::start(&settings, context)?;
    let mut document = match coordinates::read(text, &context)? {
        None => read_board(text, &context)?,
        list => list,
    };
    if let Some(board) = &mut document {
        settings::apply(&settings, start.pattern.topology(), board)?;
        settings::refuse_other_rules(text, std::slice::from_mut(board), &context);
    }
    Ok(document)
}

fn read_board(text: Text<'_>, context: &Context<'_>) -> Result<Option<Document>> {
    let (dialect, Some(last)) = sniff::sniff(text, context)? else { return Ok(None) };
    let read = || {
        let Some(mut rows) = find_rows(text, dialect, &last, context, false)? else { return Ok(None) };
        let mut packer = Packer::for_input(context, Some(rows.columns.len()))?;
        rows.read(text, &mut packer)?;
        rows.document.symbols = rows.document.symbols.or(packer.symbols());
        let document = rows.finish(packer.into_pattern()?)?;
        // Prose has lines such as `...` and `}` too. One of those is no board, if all the rest has to be skipped.
        let (pattern, symbols) = (&document.pattern, dialect.symbols);
        let is_one_row = pattern.stated_size.as_ref().is_some_and(|rect| rect.height == 1);
        let is_odd = symbols.is_some_and(|symbols| symbols.dead.is_none() && !is_usual(symbols.alive));
        let is_bare = || symbols.is_some() && pattern.population() == 0;
        Ok((!(is_one_row && (is_odd || document.has_surroundings && is_bare()))).then_some(document))
    };
    let has_any_numbers = |line: Line<'_>| {
        dialect.fields(line.text).any(|field| matches!(field.kind, FieldKind::Value(_)) && !field.is_cell(2))
    };
    let is_pairs = || {
        last.filled.len() == 2 && !dialect.delimiter.is_empty() && dialect.lines(text).any(has_any_numbers)
    };
    read().map_err(|error: Error| if is_pairs() { suggest_coordinates(error) } else { error })
}

/// Decides where the rows of `text` are. The `last` line that looks like one shows what they are like. If the text
/// `is_a_sample`, more rows may follow it.
fn find_rows(
    text: Text<'_>,
    dialect: Dialect,
    last: &Line<'_>,
    context: &Context<'_>,
    is_a_sample: bool,
) -> Result<Option<RowReader>> {
    let (shape, states) =
        (RowShape { length: last.length, filled: last.filled.len() }, context.rule().states());
    let is_a_heading = |line: &Line<'_>| !shape.is_a_row(dialect, line) && size_in(line.text).is_none();
    let headings = || dialect.lines(text).take_while(is_a_heading).filter(|line| line.first.is_some());
    let title = headings().last();
    let mut body = title.as_ref().map_or(text, |title| text.below(title.text));
    let notes = body.body.lines().rev().filter_map(|line| dialect.content(line));
    let notes = notes.filter(|line| line.contains(|c: char| !",;\t ".contains(c)));
    let note = notes.take_while(|line| shape.is_a_note(dialect, line)).last();
    if let Some(note) = note {
        body = body.up_to(body.offset_of(note));
    }
    let first = dialect.lines(body).find(|line| line.first.is_some());
    // A reading in which every line with something on it is skipped is never the one that was meant.
    if first.is_none() && (title.is_some() || !dialect.has_blanks()) {
        return Ok(None);
    }

    let mut document = Document::new(Pattern::new(), Format::Csv);
    for line in title.iter().map(|title| title.text).chain(note) {
        if shape.is_row_with_words(dialect, line) {
            let doubt = "this may be a row with words beside it, or may be only words";
            document.lose(Loss::Guess, text.line_of(text.offset_of(line)), doubt);
        }
    }
    let mut size_line = None;
    if let Some((first, sides)) = first.as_ref().and_then(|first| Some((first, size_in(first.text)?)))
        && let Some(second) = dialect.lines(body.below(first.text)).next()
    {
        let (width, height) = (second.filled.len() as u64, dialect.lines(body).count() as u64 - 1);
        let fits =
            [[width, height], [height, width]].contains(&sides) || is_a_sample && sides.contains(&width);
        let has_states = dialect.symbols.is_none()
            && !dialect.delimiter.is_empty()
            && sides.iter().all(|&side| is_a_state(side, states));
        if has_states && first.length == second.length {
            if fits && !is_a_sample {
                document.lose(Loss::Guess, first.number, "this may be a row, or may be the size of the rest");
            }
        // If it is not the size, `1 1` is a short row, and `1 2` is a header.
        } else if fits || !has_states && sides != [1, 2] {
            (size_line, body) = (Some((first.number, sides)), body.below(first.text));
        }
    }

    let layout =
        TableLayout::of(dialect, body, if size_line.is_none() { title.as_ref() } else { None }, states)?;
    let mut lines = dialect.lines(body).skip_while(|line| line.number < layout.top);
    let is_a_sheet = layout.is_a_sheet(dialect);
    let Some(top) = lines.find(|line| is_a_sheet || line.first.is_some()) else { return Ok(None) };
    let left = layout.filled.start + usize::from(layout.has_labels);
    let (columns, blanks) = match layout.names {
        _ if dialect.is_a_picture() => (left..layout.filled.end.max(left), Blanks::Picture),
        0 if is_a_sheet => (if layout.has_labels { left } else { 0 }..top.length, Blanks::Sheet(top.length)),
        0 => (left..layout.filled.end.min(top.length), Blanks::Padding),
        names => (left..left + names, if is_a_sheet { Blanks::Sheet(top.length) } else { Blanks::Padding }),
    };
    if !layout.has_labels
        && columns.len() > 1
        && !dialect.delimiter.is_empty()
        && layout.column.rises_past(states)
    {
        let fault = "the first column rises past the rule's states, so it is not cells, and no header marks it as \
                     labels; labels count up from 0 or 1, and have a header with a blank corner";
        return Err(Error::invalid(fault).on_line(top.number));
    }

    if let Some((number, doubt)) = &layout.doubt {
        document.lose(Loss::Guess, *number, doubt);
    } else if is_a_sheet
        && layout.names == 0
        && let Some(title) = title.as_ref()
    {
        if title.filled.start > 0 && title.length == top.length {
            document.lose(
                Loss::Guess,
                title.number,
                "this may be a title, or may be a row with a mistake in it",
            );
        } else if top.first.is_none() {
            document.lose(
                Loss::Guess,
                top.number,
                "this may be a row of dead cells, or may be only a gap under the title",
            );
        }
    }
    if top.length != last.length && is_like_a_heading(dialect, &top, body.below(top.text)) {
        document.lose(Loss::Guess, top.number, "this may be a short or a long row, or may be a heading");
    }
    let is_spaced = |line: Line<'_>| {
        let row = split_label(line.text).map_or(line.text, |(_, row)| row).trim();
        line.number < top.number || row.len() > 1 && row.split(' ').all(|word| word.chars().count() == 1)
    };
    let has_only_blanks_for_dead = dialect.symbols.is_some_and(|symbols| symbols.dead.is_none());
    if dialect.delimiter.is_empty()
        && has_only_blanks_for_dead
        && !layout.fillings_differ
        && dialect.lines(body).all(is_spaced)
    {
        document.lose(
            Loss::Guess,
            top.number,
            "the spaces may be dead cells, or may only part live ones; draw dead cells as dots",
        );
    }
    let has_spaced_commas = dialect.delimiter == "," && top.text.trim().contains(", ");
    document.style = Style::Delimiter(if has_spaced_commas { ", " } else { dialect.delimiter });
    let has_blank_cells = || {
        dialect.lines(body).any(|line| {
            dialect.delimiter.is_empty() && line.text.trim().contains(' ')
                || line.filled.start > columns.start
        })
    };
    document.symbols = dialect.symbols.map(|symbols| match blanks {
        Blanks::Sheet(_) => symbols.spelling(""),
        _ => symbols.spelling(if symbols.dead.is_none() && has_blank_cells() { " " } else { "." }),
    });
    let has_labels = layout.has_labels;
    document.has_surroundings =
        has_labels || text.up_to(text.offset_of(top.text)).body.contains(|c: char| !",;\t \n[".contains(c));
    let ends_dead = |line: Line<'_>| {
        dialect
            .symbols
            .and_then(|symbols| symbols.dead)
            .is_some_and(|dead| line.text.trim_end().ends_with(dead))
    };
    let are_gaps_unclear =
        blanks == Blanks::Picture && !layout.lengths_differ && dialect.lines(body).any(ends_dead);
    let progress = Default::default();
    Ok(Some(RowReader {
        dialect,
        shape,
        top: top.number,
        columns,
        has_labels,
        blanks,
        are_gaps_unclear,
        size_line,
        document,
        progress,
    }))
}

/// Whether the `top` line of a picture may be a heading such as `#1` or `*****`, though it reads as cells. It is unlike
/// the `rest`: it is in other symbols than theirs, or it is all hashes above rows that are drawn out to one length.
fn is_like_a_heading(dialect: Dialect, top: &Line<'_>, rest: Text<'_>) -> bool {
    let Some(symbols) = dialect.symbols else { return false };
    let rows = || dialect.lines(rest);
    let is_new = |mark| rows().all(|row| !row.text.contains(mark));
    let live_marks = || top.text.chars().filter(|&mark| symbols.state(mark) == Some(1));
    let has_other_symbols = live_marks().next().is_some()
        && live_marks().all(is_new)
        && rows().any(|row| row.text.chars().any(|mark| symbols.state(mark) == Some(1)));
    let is_a_banner = top.text.trim().chars().all(|mark| "#*".contains(mark))
        && rows().zip(rows().skip(1)).all(|(row, next)| row.length == next.length)
        && rows().any(|row| symbols.dead.is_some_and(|dead| row.text.trim_end().ends_with(dead)));
    dialect.is_a_picture() && (has_other_symbols || is_a_banner)
}

fn size_of_an_empty_board(text: &str) -> Option<(usize, usize)> {
    let (width, height) =
        text.trim().strip_prefix(EMPTY_BOARD)?.strip_suffix(" cells")?.split_once(" by ")?;
    let (width, height): (usize, usize) = (width.parse().ok()?, height.parse().ok()?);
    (width.min(height) == 0 && width.max(height) <= limits::EMPTY_ROWS).then_some((width, height))
}

/// What comes before the rows of a board of this size.
pub(super) fn write_head(rect: &Rect, out: &mut dyn Write) -> Result<()> {
    if rect.area() == 0 {
        writeln!(out, "{EMPTY_BOARD}{} by {} cells", rect.width, rect.height)?;
    }
    Ok(())
}

/// A table whose text is too long to hold. Its first block of lines settles the delimiter, the header and the labels.
pub(super) struct TableStream<'a> {
    blocks: Blocks<'a>,
    rows: RowReader,
}

impl<'a> TableStream<'a> {
    /// `None` unless the current block is the start of a table of numbers that spells out its dead cells, and that
    /// states no setting. What a blank means cannot be known before the last row has been seen.
    pub fn new(blocks: Blocks<'a>, context: &Context<'_>) -> Result<Option<Self>> {
        let text = blocks.current();
        let Ok((dialect @ Dialect { symbols: None, .. }, Some(last))) = sniff::sniff(text, context) else {
            return Ok(None);
        };
        if !settings::find(text)?.is_empty() || !matches!(coordinates::read(text, context), Ok(None)) {
            return Ok(None);
        }
        let rows = find_rows(text, dialect, &last, context, true)?;
        let is_full = |rows: &RowReader| rows.blanks == Blanks::Padding || last.filled == (0..last.length);
        Ok(rows
            .filter(is_full)
            .map(|rows| Self { blocks, rows: RowReader { blanks: Blanks::Padding, ..rows } }))
    }

    pub fn width(&self) -> usize {
        self.rows.columns.len()
    }

    /// The rows that have been read.
    pub fn height(&self) -> usize {
        self.rows.progress.height
    }

    /// Adds the rows of the next block to the `packer`. It gives false if that was the last.
    pub fn read_block(&mut self, packer: &mut Packer) -> Result<bool> {
        self.rows.read(self.blocks.current(), packer)?;
        self.blocks.advance()
    }

    pub fn finish(self, pattern: Pattern) -> Result<Document> {
        self.rows.finish(pattern)
    }
}
