//! Finding where the cells of a table are: below any header, and to the right of any labels.

use std::ops::Range;

use super::fields::{Field, Kind, Line};
use super::labels::{self, Column, Corner, Header, Verdict};
use super::{Table, Warnings, below};
use crate::error::{Error, Result, excerpt};
use crate::format::common::Text;

/// What some rows have in common.
pub struct Survey {
    /// The columns from the first that has a field which is not blank to the last.
    pub filled: Range<usize>,
    /// The first of those columns.
    pub column: Column,
    /// Whether there is a 0 in that column, and whether there is one to its right.
    pub has_zero_in_column: bool,
    pub has_zero_elsewhere: bool,
    /// Whether every row ends with a delimiter.
    pub ends_blank: bool,
    /// Whether the rows have no blanks but spare delimiters at their ends, and differ in how many of those.
    pub is_ragged_but_full: bool,
}

impl Survey {
    /// Takes in the columns from `start`, if that is farther left. The rows so far are blank there.
    fn widen_to(&mut self, start: usize) {
        if start < self.filled.start {
            self.filled.start = start;
            self.column = self.column.with(None);
            self.has_zero_elsewhere |= self.has_zero_in_column;
        }
    }
}

/// Where the cells are.
pub struct Layout<'a> {
    pub rows: Text<'a>,
    pub survey: Survey,
    pub header_line: Option<usize>,
    pub has_labels: bool,
    /// The name above each column from the first that is filled, but for the corner above any labels.
    pub names: Vec<Field<'a>>,
}

impl<'a> Table<'a> {
    /// Whether a blank is a dead cell, as it is in a sheet that has no 0.
    pub(super) fn blanks_are_dead(&self, Layout { survey, has_labels, .. }: &Layout<'_>) -> bool {
        let has_zero = survey.has_zero_elsewhere || survey.has_zero_in_column && !has_labels;
        self.splitter.has_blanks() && !has_zero && !survey.is_ragged_but_full
    }

    fn survey(&self, rows: Text<'a>) -> Survey {
        let mut survey = Survey {
            filled: 0..0,
            column: Column::EMPTY,
            has_zero_in_column: false,
            has_zero_elsewhere: false,
            ends_blank: true,
            is_ragged_but_full: true,
        };
        let mut length = None;
        let mut is_even = true;
        for line in self.lines(rows) {
            is_even &= line.length == *length.get_or_insert(line.length);
            survey.is_ragged_but_full &= line.values == self.model.values && line.filled == (0..line.values);
            survey.ends_blank &= line.filled.end < line.length;
            let Some(first) = line.first else { continue };
            if survey.filled.is_empty() {
                survey.filled = line.filled.clone();
            }
            survey.widen_to(line.filled.start);
            survey.filled.end = survey.filled.end.max(line.filled.end);
            let (is_in_column, is_zero) =
                (line.filled.start == survey.filled.start, first.kind == Kind::Value(0.0));
            survey.column = survey.column.with(Some(first).filter(|_| is_in_column));
            survey.has_zero_in_column |= is_zero && is_in_column;
            survey.has_zero_elsewhere |= is_zero && !is_in_column || line.has_later_zero;
        }
        // Rows of ones may lack a spare delimiter here and there. The rows of a sheet all have the same length.
        survey.is_ragged_but_full &= !is_even;
        survey
    }

    /// `line` as a header for the rows of this `survey`, if it has a name above each of their columns but the first.
    fn as_header(&self, line: &Line<'a>, survey: &Survey) -> Option<Header<'a>> {
        let fields = self.fields(line);
        let (corner, names) = fields.get(survey.filled.start..)?.split_first()?;
        let header = if fields.len() + 1 == survey.filled.end && line.length < self.model.length {
            Header { corner: Corner::Missing, names: fields[survey.filled.start..].to_vec() }
        } else if fields.len() >= survey.filled.end && fields.len() <= self.model.length {
            Header { corner: Corner::Field(*corner), names: names.to_vec() }
        } else {
            return None;
        };
        let are_names = header.names.iter().all(|name| name.kind != Kind::Blank)
            && header.names.windows(2).all(|pair| pair[0].text != pair[1].text);
        // Spaces also part the words of any title, so there only a series of names is a header.
        let is_no_phrase = self.splitter.has_blanks()
            || self.splitter.delimiter == " " && labels::is_one_series(&header.names);
        (are_names && !header.names.is_empty() && is_no_phrase).then_some(header)
    }

    /// Finds the header and the labels in `text`, which has this `title` just above it and this `first` row.
    pub(super) fn layout(
        &self,
        text: Text<'a>,
        title: Option<&Line<'a>>,
        first: Option<&Line<'a>>,
        warnings: &mut Warnings,
    ) -> Result<Layout<'a>> {
        // A header of numbers looks like a row, so the first row is tried as one, and then the title.
        let may_be_header = |first: &&Line<'a>| {
            let fields = self.fields(first);
            let after_the_corner = fields.iter().copied().skip(first.filled.start);
            !fields.iter().all(|field| field.kind == Kind::Blank || field.is_cell(2))
                || first.filled.len() <= 2 && Column::of(after_the_corner).counts_up()
        };
        if let Some(first) = first.filter(may_be_header)
            && let Some(layout) = self.layout_under(first, below(text, first), true, warnings)?
        {
            return Ok(layout);
        }
        if let Some(layout) =
            title.map(|title| self.layout_under(title, text, false, warnings)).transpose()?.flatten()
        {
            return Ok(layout);
        }
        let (survey, names) = (self.survey(text), Vec::new());
        Ok(Layout { rows: text, survey, header_line: None, has_labels: false, names })
    }

    /// The layout of `rows` if `line` is their header, and `None` if it is not. It may be `like_a_row` instead.
    fn layout_under(
        &self,
        line: &Line<'a>,
        rows: Text<'a>,
        like_a_row: bool,
        warnings: &mut Warnings,
    ) -> Result<Option<Layout<'a>>> {
        let mut survey = self.survey(rows);
        survey.widen_to(line.filled.start);
        let Some(header) = self.as_header(line, &survey).filter(|_| survey.column.rows > 0) else {
            return Ok(None);
        };
        let unclear = |what: String| {
            let advice = "remove any labels, and write 0 for each dead cell";
            Err(Error::invalid(format!("{what}; {advice}")).on_line(line.number))
        };
        let has_zero = survey.has_zero_in_column || survey.has_zero_elsewhere || line.has_later_zero;
        let is_all_cells =
            self.fields(line).iter().all(|field| field.kind == Kind::Blank || field.is_cell(self.states));
        let has_labels = match header.judge(&survey.column, self.states) {
            Verdict::Labels if is_all_cells && !has_zero && !survey.column.reaches(self.states) => {
                return unclear(
                    "this may be a header above labelled rows, or a row with a blank for a dead cell".into(),
                );
            }
            Verdict::Unclear => {
                return unclear("under this header, the first column may be labels or may be cells".into());
            }
            verdict => verdict == Verdict::Labels,
        };
        let names = match header.corner {
            _ if has_labels => header.names,
            Corner::Field(corner) if corner.kind != Kind::Blank => [vec![corner], header.names].concat(),
            _ => return Ok(None),
        };
        if !has_labels && like_a_row {
            // Only a count makes a header of a line of numbers, and a word before the count makes it unclear.
            let counts_from = |skipped: usize| {
                names.len() > skipped + 1 && Column::of(names[skipped..].iter().copied()).counts_up()
            };
            // pandas writes the header `0,1` above any two columns, even of `True` or `1.0`.
            let is_spelt_apart = names.iter().all(|name| name.text.len() == 1)
                && self.lines(rows).all(|row| {
                    row.first.is_some_and(|field| {
                        field.text.contains(|c: char| !c.is_ascii_digit() && c != 'X' && c != 'x')
                    })
                });
            let is_all_cells = is_all_cells && !is_spelt_apart;
            if counts_from(0) && is_all_cells && names.len() > 2 {
                warnings.push((
                    line.number,
                    "this is taken for a row, though it counts up as a header would".into(),
                ));
            }
            if !(counts_from(0) && !is_all_cells || counts_from(1) && names[0].whole().is_none()) {
                return Ok(None);
            }
            warnings
                .push((line.number, "this counts up, so it is taken for a header, and not for a row".into()));
        }
        if let Some((odd, usual)) = labels::odd_one_out(&names) {
            let (name, other) = (excerpt(names[odd].text), excerpt(names[usual].text));
            let doubt = format!(
                "the column '{name}' is not named like '{other}', so it may be labels or may be cells"
            );
            // Labels come before the cells.
            if odd < usual {
                return unclear(doubt);
            }
            warnings.push((line.number, format!("{doubt}; it is taken for cells")));
        } else if !has_labels
            && survey.column.counts_up()
            && survey.column.rows > 1
            && !labels::is_one_series(&names)
        {
            let name = excerpt(names[0].text);
            let doubt =
                format!("the column '{name}' is taken for cells, though it counts up as labels would");
            warnings.push((line.number, doubt));
        }
        Ok(Some(Layout { rows, survey, header_line: Some(line.number), has_labels, names }))
    }
}
