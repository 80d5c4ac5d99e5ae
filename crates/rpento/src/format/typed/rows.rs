//! Reading the rows of a typed board, once it is known where they are. A text that is too long to hold comes a block
//! of lines at a time.

use std::ops::Range;

use super::fields::{Dialect, Field, FieldKind, NO_DELIMITER};
use super::headings::RowShape;
use crate::basics::{Error, Loss, Rect, Result, excerpt};
use crate::format::common::{Document, Format, Packer, Style, Text};
use crate::pattern::{Grid, Pattern, Placement};

/// What becomes of a blank, and of a row that is short.
#[derive(Clone, Copy, PartialEq)]
pub enum Blanks {
    /// Every cell is written out, so a blank is padding around the board, or else an error.
    Padding,
    /// They are dead cells, as in a spreadsheet. Every row has this many fields.
    Sheet(usize),
    /// They are dead cells, and so are the rest of a short row and all of an empty line.
    Picture,
}

pub struct RowReader {
    pub dialect: Dialect,
    pub shape: RowShape,
    /// The number of the first line that may be a row.
    pub top: usize,
    /// The fields of a row that are cells, and whether the one before those is a label.
    pub columns: Range<usize>,
    pub has_labels: bool,
    pub blanks: Blanks,
    /// Whether an empty line could be either a row of dead cells or a gap between pictures.
    pub are_gaps_unclear: bool,
    /// The number of a line that gives the width and the height, in either order.
    pub size_line: Option<(usize, [u64; 2])>,
    /// It has no cells, and gathers the style and the doubts.
    pub document: Document,
    pub progress: RowsRead,
}

/// What has been read so far.
#[derive(Default)]
pub struct RowsRead {
    pub height: usize,
    /// The label of the last row, while the labels have counted up.
    last_label: Option<u64>,
    /// Why the first line after the last row is not one. It is an error if more rows follow.
    end: Option<Error>,
    /// The numbers of the empty lines since the last row, and that of the first gap between two rows.
    gap: Option<Range<usize>>,
    first_gap: Option<usize>,
    /// Gaps cut the rows into parts. These are the height of the first, and whether those since were as high.
    part: usize,
    parts_differ: bool,
    part_top: usize,
}

impl RowsRead {
    fn end_part(&mut self) {
        if self.part == 0 {
            self.part = self.height;
        }
        self.parts_differ |= self.height - self.part_top != self.part;
        self.part_top = self.height;
    }
}

impl RowReader {
    /// Adds the rows of `text` to the `packer`.
    pub fn read(&mut self, text: Text<'_>, packer: &mut Packer) -> Result<()> {
        let mut states = Vec::new();
        let top = self.top;
        for (number, raw) in text.lines().filter(|(number, _)| *number >= top) {
            let content = self.dialect.content(raw);
            self.document.has_surroundings |=
                content.is_none_or(|line| line.len() < raw.len() && raw.contains('#'));
            let Some(line) = content.filter(|line| !self.dialect.is_empty(line)) else {
                self.are_gaps_unclear |= content.is_none() && self.progress.height > 0;
                self.progress.gap.get_or_insert(number..number).end += usize::from(content.is_some());
                continue;
            };
            if let Err(fault) = self.parse(line, text.first_line > top, packer, &mut states) {
                let is_padding = self.dialect.fields(line).all(|field| field.kind == FieldKind::Blank);
                if !(is_padding && self.blanks == Blanks::Padding || self.shape.is_a_note(self.dialect, line))
                {
                    return Err(self.progress.end.take().unwrap_or(fault).on_line(number));
                }
                self.document.has_surroundings |= !is_padding;
                if self.progress.height > 0 {
                    self.progress.end.get_or_insert(fault.on_line(number));
                }
                continue;
            }
            self.progress.end.take().map_or(Ok(()), Err)?;
            if let Some(gap) = self.progress.gap.take()
                && self.progress.height > 0
            {
                self.progress.first_gap.get_or_insert(gap.start);
                self.progress.end_part();
                if self.blanks == Blanks::Picture {
                    gap.clone().try_for_each(|_| packer.end_short_row())?;
                    self.progress.height += gap.len();
                }
            }
            packer.push_states(&states)?;
            packer.end_short_row()?;
            self.progress.height += 1;
        }
        Ok(())
    }

    /// Leaves the cells of `line` in `states`. If it `is_unsurveyed`, the layout was chosen without seeing it.
    fn parse(
        &mut self,
        line: &str,
        is_unsurveyed: bool,
        packer: &mut Packer,
        states: &mut Vec<u8>,
    ) -> Result<()> {
        let (columns, symbols) = (&self.columns, self.dialect.symbols);
        states.clear();
        if let Some(cells) = self.dialect.single_characters(line)
            && columns.start == 0
            && !packer.has_255
        {
            match symbols {
                Some(symbols) => states.extend(cells.map(|cell| u8::from(char::from(cell) == symbols.alive))),
                None => states.extend(cells.map(|digit| digit - b'0')),
            }
            let highest = states.iter().fold(0, |most, &state| state.max(most));
            if states.len() == columns.len() && usize::from(highest) < packer.rule.states() {
                return Ok(());
            }
            states.clear();
        }
        let (mut length, mut label) = (0, None);
        for (column, field) in self.dialect.fields(line).enumerate() {
            if columns.contains(&column) {
                states.push(self.state(field, states.len(), packer)?);
            } else if self.has_labels && column + 1 == columns.start {
                label = field.whole();
            } else if column < columns.start && field.kind != FieldKind::Blank {
                return Err(Error::invalid("this row starts farther left than those above it"));
            } else if field.kind != FieldKind::Blank
                || matches!(self.blanks, Blanks::Sheet(fields) if column >= fields)
            {
                length = column + 1 - columns.start;
            }
        }
        if self.blanks != Blanks::Picture || length > 0 {
            packer.check_row_length(length.max(states.len()))?;
        }
        // It may be their counting up that made the first rows' labels look like labels.
        let next = self.progress.last_label.and_then(|last| last.checked_add(1));
        if is_unsurveyed && next.is_some() && label != next {
            return Err(Error::invalid(
                "the labels stop counting up here, so the first column may be labels or may be cells",
            ));
        }
        self.progress.last_label = if self.progress.height == 0 || label == next { label } else { None };
        Ok(())
    }

    fn state(&self, field: Field<'_>, ahead: usize, packer: &mut Packer) -> Result<u8> {
        match (field.kind, self.dialect.symbols) {
            (FieldKind::Blank, _) if self.blanks != Blanks::Padding => Ok(0),
            (FieldKind::Symbol(state), _) => Ok(state),
            (FieldKind::Value(value), None) => packer.state(ahead, value),
            (FieldKind::Value(1.0), Some(symbols)) if symbols.state('1') == Some(1) => Ok(1),
            (FieldKind::Word | FieldKind::Value(_), Some(symbols)) => Err(packer.fault(ahead, |place| {
                let [dead, alive] = symbols.spelling(" ");
                format!(
                    "'{}' at {place} is neither '{dead}' for dead nor '{alive}' for alive",
                    excerpt(field.text)
                )
            })),
            _ => packer.parse_state(ahead, field.text),
        }
    }

    /// Once every row is read, this gives the document. The caller has made its `pattern` from the packer.
    pub fn finish(mut self, mut pattern: Pattern) -> Result<Document> {
        let (width, height) = (self.columns.len() as u64, self.progress.height as u64);
        if let Some((number, sides @ [one, other])) = self.size_line
            && sides != [width, height]
            && sides != [height, width]
        {
            let fault = format!(
                "'{one} {other}' is neither a row of this board nor its size, which is {height} rows of {width}"
            );
            return Err(Error::invalid(fault).on_line(number));
        }
        self.progress.end_part();
        let RowsRead { first_gap, part, parts_differ, .. } = self.progress;
        let mut document = self.document;
        match (first_gap, self.blanks) {
            (Some(gap), Blanks::Picture) if self.are_gaps_unclear => {
                document.lose(
                    Loss::Guess,
                    gap,
                    "this may be a row of dead cells, or may be only a gap; draw any such row",
                );
            }
            (None, _) | (_, Blanks::Picture) => {}
            (Some(gap), _) if parts_differ => {
                document.warn(gap, "the rows above and below this line are read as one board")
            }
            (Some(gap), _) if part > 1 => {
                document.lose(
                    Loss::Guess,
                    gap,
                    format_args!("this may be a gap in one board, or may part boards of {part} rows"),
                );
            }
            // A table may be double-spaced.
            _ => {}
        }
        // A picture shows a part of the plane, unless it states its size.
        if self.blanks == Blanks::Picture && self.size_line.is_none() {
            let stated_size = Some(Rect::new(0, 0, width, height));
            pattern = Pattern { grid: Grid::default(), placement: Placement::Loose, stated_size, ..pattern };
            document.format = Format::Cells;
        }
        if self.dialect.delimiter == NO_DELIMITER
            && pattern.rule.states() > 10
            && document.format == Format::Csv
        {
            document.style = Style::Delimiter(",");
        }
        Ok(Document { pattern, ..document })
    }
}
