//! Telling the labels of a table from its cells.
//!
//! ```text
//! corner   header
//!    |   /   |   \
//!        A , B , C
//!    1 , 0 , 1 , 0
//!    2 , 0 , 0 , 1
//!    |
//! row labels
//! ```

use super::fields::{Field, FieldKind, is_a_state};

/// A summary of a sequence of fields, such as the first column, that says whether they look like labels.
#[derive(Clone, Copy, Default)]
pub struct ColumnSummary {
    pub rows: u64,
    /// The first and the last field, where those are whole numbers.
    first: Option<u64>,
    last: Option<u64>,
    /// Whether some field is not one more than the one before, is not greater than that, or is not a word.
    skips: bool,
    falls: bool,
    has_others: bool,
}

impl ColumnSummary {
    pub fn of<'a>(fields: impl IntoIterator<Item = Field<'a>>) -> Self {
        fields.into_iter().fold(Self::default(), |column, field| column.with(Some(field)))
    }

    /// The column with one more field, or with a blank.
    pub fn with(self, field: Option<Field<'_>>) -> Self {
        let number = field.and_then(Field::whole);
        let follows = |test: fn(u64, u64) -> bool| {
            number.is_some_and(|now| self.last.is_none_or(|last| test(last, now)))
        };
        Self {
            rows: self.rows + 1,
            first: if self.rows == 0 { number } else { self.first },
            last: number,
            skips: self.skips || !follows(|last, now| now.checked_sub(last) == Some(1)),
            falls: self.falls || !follows(|last, now| now > last),
            has_others: self.has_others || field.is_none_or(|field| field.kind != FieldKind::Word),
        }
    }

    /// Whether it counts up from 0 or 1.
    pub fn counts_up(&self) -> bool {
        !self.skips && self.first.is_some_and(|first| first <= 1)
    }

    /// Whether it gets as far as `number`.
    pub fn reaches(&self, number: usize) -> bool {
        self.last.is_some_and(|last| last >= number as u64)
    }

    /// Whether it rises, as labels would, to a number that is no state.
    pub fn rises_past(&self, states: usize) -> bool {
        self.rows > 1 && !self.falls && self.last.is_some_and(|last| !is_a_state(last, states))
    }
}

/// A line that may be a header.
pub struct TableHeader<'a> {
    /// What stands above the first column. R and pandas print a header that is one field shorter than the rows.
    pub corner: Option<Field<'a>>,
    /// What stands above the other columns.
    pub names: &'a [Field<'a>],
}

impl TableHeader<'_> {
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
            && self.names.iter().all(|name| name.kind != FieldKind::Blank)
            && self.names.windows(2).all(|pair| pair[0].text != pair[1].text)
    }

    /// Whether the first `column` is labels, under a rule of so many `states`. `None` if it is as likely to be cells.
    pub fn marks_labels(&self, column: &ColumnSummary, states: usize) -> Option<bool> {
        let is_bits = self.names.iter().all(|name| name.is_cell(2));
        if is_bits && !ColumnSummary::of(self.names.iter().copied()).counts_up() {
            return Some(false);
        }
        let is_labels = column.counts_up() || !column.has_others;
        match self.corner.map(|corner| (corner, corner.kind)) {
            Some((_, FieldKind::Blank)) if is_labels => Some(true),
            // `,10,20` cannot be a row, so it is a header. But the column under its corner does not look like labels.
            Some((_, FieldKind::Blank)) if !self.names.iter().all(|name| name.is_cell(states)) => None,
            None if is_labels && is_one_series(self.names) => {
                // `0 1` above `0 1 0` may be a row that has lost a cell, and a lone name may be a title.
                Some(!is_bits && self.names.len() > 1 || column.reaches(states))
            }
            Some((corner, FieldKind::Word | FieldKind::Symbol(_)))
                if column.counts_up() && column.reaches(2) =>
            {
                // The column may hold only valid states. Then it is labels only if its name is not part of the series
                // that names the other columns, as with `id` before `c0` and `c1`.
                let stands_out =
                    is_one_series(self.names) && !is_one_series(&[&[corner], self.names].concat());
                (stands_out || column.reaches(states)).then_some(true)
            }
            _ => Some(false),
        }
    }
}

/// What the names of a series share: `V` for `V1` and `V2`, nothing for numbers, and `A` for a spreadsheet's letters.
fn stem<'a>(name: &Field<'a>, columns: usize) -> Option<&'a str> {
    let without_number = name.text.trim_end_matches(|c: char| c.is_ascii_digit() || c == ']');
    let longest_letters = if columns > 26 { 3 } else { 1 };
    match name.text {
        text if without_number.len() < text.len() => Some(without_number.trim_end_matches(['-', '.', '_'])),
        text if text.len() <= longest_letters && text.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            Some("A")
        }
        _ => None,
    }
}

pub fn is_one_series(names: &[Field<'_>]) -> bool {
    let first = names.first().and_then(|name| stem(name, names.len()));
    first.is_some() && names.iter().all(|name| stem(name, names.len()) == first)
}

/// The place of a name that is not like the others, such as `id` beside `c0` and `c1`, and that of one of those others.
pub fn odd_one_out(names: &[Field<'_>]) -> Option<(usize, usize)> {
    let stem = |place: usize| stem(&names[place], names.len());
    let usual = (1..names.len()).find(|&place| stem(place).is_some() && stem(place) == stem(place - 1))? - 1;
    // pandas numbers the names that come again, and leaves the first as it is: `col`, `col.1`, `col.2`.
    let is_odd = |&place: &usize| stem(place) != stem(usual) && Some(names[place].text) != stem(usual);
    Some(((0..names.len()).find(is_odd)?, usual))
}
