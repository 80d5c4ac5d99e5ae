//! Finding where the cells of a typed board are: below any header, and to the right of any labels.

use std::ops::Range;

use super::fields::{Dialect, Field, FieldKind, Line, split_label};
use super::labels::{self, ColumnSummary, TableHeader};
use crate::basics::{Error, Result, excerpt};
use crate::format::common::Text;
use crate::sys::budget;

/// Where the cells are, and what their rows have in common.
#[derive(Default)]
pub struct TableLayout {
    /// The number of the first line that may be a row.
    pub top: usize,
    /// The columns from the first that has a field which is not blank to the last.
    pub filled: Range<usize>,
    /// The first of those columns.
    pub column: ColumnSummary,
    pub has_labels: bool,
    /// How many columns of cells a header names. It is 0 if there is no header.
    pub names: usize,
    /// Whether a dead cell is spelt out in the first column, and whether one is to the right of that.
    has_zero: [bool; 2],
    /// Whether the rows differ in how many fields they have, and whether they differ in which are filled.
    pub lengths_differ: bool,
    pub fillings_differ: bool,
    /// A second reading of the header, with the number of its line.
    pub doubt: Option<(usize, String)>,
}

impl TableLayout {
    /// Finds the header and the labels in `rows`, which may have a `title` just above them.
    pub fn of(dialect: Dialect, rows: Text<'_>, title: Option<&Line<'_>>, states: usize) -> Result<Self> {
        // A header of numbers looks like a row, so the first row is tried as one, and then the title.
        let may_be_a_header = |first: &Line<'_>| {
            let fields = || dialect.fields(first.text).filter(|field| field.kind != FieldKind::Blank);
            !fields().all(|field| field.is_cell(2))
                || first.filled.len() <= 2 && ColumnSummary::of(fields()).counts_up()
        };
        let mut doubt = None;
        if let Some(first) = dialect.lines(rows).find(|line| line.first.is_some()).filter(may_be_a_header)
            && let Some(layout) = Self::under(dialect, &first, rows.below(first.text), states)?
            && (layout.has_labels || numbers_the_columns(dialect, &first, rows, states, &mut doubt))
        {
            return layout.checked(dialect, &first);
        }
        if let Some(title) = title
            && let Some(layout) = Self::under(dialect, title, rows, states)?
        {
            return layout.checked(dialect, title);
        }
        let mut layout = Self { doubt, ..Self::survey(dialect, rows) };
        // Numbers beside symbols cannot be cells, and so need no header.
        let is_set_apart =
            dialect.delimiter.is_empty() && dialect.lines(rows).all(|line| split_label(line.text).is_some());
        layout.has_labels = dialect.symbols.is_some()
            && layout.column.counts_up()
            && (layout.column.reaches(2) || is_set_apart);
        Ok(layout)
    }

    /// Whether a blank is a dead cell, as it is in a table that has no 0. Rows of ones may lack a spare delimiter
    /// here and there, but the rows of a sheet are all of one length.
    pub fn is_a_sheet(&self, dialect: Dialect) -> bool {
        let has_zero = self.has_zero[1] || self.has_zero[0] && !self.has_labels;
        dialect.has_blanks() && !has_zero && (self.fillings_differ || !self.lengths_differ)
    }

    fn survey(dialect: Dialect, rows: Text<'_>) -> Self {
        let (mut layout, mut top) = (Self { top: rows.first_line, ..Self::default() }, None);
        for line in dialect.lines(rows) {
            let (length, filled) = top.get_or_insert((line.length, line.filled.clone()));
            layout.lengths_differ |= line.length != *length;
            layout.fillings_differ |= line.filled != *filled;
            let Some(first) = line.first else { continue };
            if layout.filled.is_empty() {
                layout.filled = line.filled.clone();
            }
            layout.widen_to(line.filled.start);
            layout.filled.end = layout.filled.end.max(line.filled.end);
            let is_in_column = line.filled.start == layout.filled.start;
            layout.column = layout.column.with(is_in_column.then_some(first));
            layout.has_zero[usize::from(!is_in_column)] |=
                matches!(first.kind, FieldKind::Value(0.0) | FieldKind::Symbol(0));
            layout.has_zero[1] |= line.has_later_zero;
        }
        layout
    }

    /// Takes in the columns from `start`, if that is farther left. The rows so far are blank there.
    fn widen_to(&mut self, start: usize) {
        if start < self.filled.start {
            self.filled.start = start;
            self.column = self.column.with(None);
            self.has_zero[1] |= self.has_zero[0];
        }
    }

    /// The layout of `rows` if `line` can be their header: it has a name above each of their columns but the first.
    fn under(dialect: Dialect, line: &Line<'_>, rows: Text<'_>, states: usize) -> Result<Option<Self>> {
        budget::check(2 * line.filled.end * size_of::<Field<'_>>(), "the header of the table")?;
        let fields = Vec::from_iter(dialect.fields(line.text).take(line.filled.end));
        let mut layout = Self::survey(dialect, rows);
        layout.widen_to(line.filled.start);
        let row_length = dialect.lines(rows).find(|row| row.first.is_some()).map_or(0, |row| row.length);
        let header = match fields.get(layout.filled.start..) {
            Some(names) if fields.len() + 1 == layout.filled.end && line.length < row_length => {
                TableHeader { corner: None, names }
            }
            Some([corner, names @ ..]) if (layout.filled.end..=row_length).contains(&fields.len()) => {
                TableHeader { corner: Some(*corner), names }
            }
            _ => return Ok(None),
        };
        // Any title has spaces between its words. So where spaces are the delimiter, only a series of names is a header.
        let is_no_phrase =
            dialect.has_blanks() || dialect.delimiter == " " && labels::is_one_series(header.names);
        if !header.has_names() || !is_no_phrase {
            return Ok(None);
        }
        let is_also_a_sheet = layout.has_zero == [false; 2]
            && !layout.column.reaches(states)
            && fields.iter().all(|field| {
                field.kind == FieldKind::Blank || field.is_cell(states) && field.whole() != Some(0)
            });
        layout.has_labels = match header.marks_labels(&layout.column, states) {
            Some(true) if is_also_a_sheet => {
                return Err(unclear(
                    "this may be a header above labelled rows, or a row with a blank for a dead cell",
                    line,
                ));
            }
            Some(has_labels) => has_labels,
            None => {
                return Err(unclear(
                    "under this header, the first column may be labels or may be cells",
                    line,
                ));
            }
        };
        layout.names = header.names.len() + usize::from(!layout.has_labels);
        Ok((layout.has_labels || header.corner.is_some_and(|corner| corner.kind != FieldKind::Blank))
            .then_some(layout))
    }

    /// Looks among the names of the `header` for a column that may be labels, though it has been taken for cells.
    fn checked(mut self, dialect: Dialect, header: &Line<'_>) -> Result<Self> {
        let names = Vec::from_iter(
            dialect.fields(header.text).take(header.filled.end).skip(header.filled.end - self.names),
        );
        if let Some((odd, usual)) = labels::odd_one_out(&names) {
            let (name, other) = (excerpt(names[odd].text), excerpt(names[usual].text));
            let column = format!("the column '{name}' is not named like '{other}'");
            // Labels come before the cells.
            if odd < usual {
                return Err(unclear(&format!("{column}, so it may be labels or may be cells"), header));
            }
            self.doubt =
                Some((header.number, format!("{column}, so it may be cells or may be something else")));
        } else if !self.has_labels
            && self.column.counts_up()
            && self.column.rows > 1
            && !labels::is_one_series(&names)
        {
            let doubt = format!(
                "the column '{}' may be cells, or may be labels, since it counts up",
                excerpt(names[0].text)
            );
            self.doubt = Some((header.number, doubt));
        }
        Ok(self)
    }
}

/// Whether `line`, which is the first of the `rows` and has no labels under it, only numbers their columns.
fn numbers_the_columns(
    dialect: Dialect,
    line: &Line<'_>,
    rows: Text<'_>,
    states: usize,
    doubt: &mut Option<(usize, String)>,
) -> bool {
    let names = Vec::from_iter(dialect.fields(line.text).filter(|field| field.kind != FieldKind::Blank));
    let counts_up =
        |names: &[Field<'_>]| names.len() > 1 && ColumnSummary::of(names.iter().copied()).counts_up();
    if !counts_up(&names) {
        // With a word before the count it is no row, and `checked` will refuse it as a header.
        return names[0].whole().is_none() && counts_up(&names[1..]);
    }
    // pandas writes the header `0,1` above any two columns. If the rows are spelt like `True` or `1.0`, a line of
    // bare digits is that header and not one of them.
    let is_spelt_out = |field: Field<'_>| field.text.contains(|c: char| !c.is_ascii_digit());
    let is_spelt_unlike_the_rows = !is_spelt_out(names[0])
        && dialect.lines(rows.below(line.text)).all(|row| row.first.is_some_and(is_spelt_out));
    let could_be_cells = names.iter().all(|name| name.is_cell(states)) && !is_spelt_unlike_the_rows;
    // Many a board starts with `0,1`.
    if could_be_cells && names.len() > 2 {
        *doubt = Some((line.number, "this may be a row, or may be a header, since it counts up".into()));
    }
    !could_be_cells
}

/// The error for a `doubt` between two readings of a `line`.
fn unclear(doubt: &str, line: &Line<'_>) -> Error {
    Error::invalid(format!("{doubt}; remove any labels, and write 0 for each dead cell")).on_line(line.number)
}
