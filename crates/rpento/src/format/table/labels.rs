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

use super::fields::{Field, Kind};

/// A summary of a sequence of fields, such as the first column, that says whether they look like labels.
#[derive(Clone, Copy)]
pub struct Column {
    pub rows: u64,
    /// The first and the last field, where those are whole numbers.
    first: Option<u64>,
    last: Option<u64>,
    /// Whether each field is one more than the one before.
    is_counting: bool,
    /// Whether each field is greater than the one before.
    is_rising: bool,
    /// Whether each field is a word.
    is_words: bool,
}

impl Column {
    pub const EMPTY: Self =
        Self { rows: 0, first: None, last: None, is_counting: true, is_rising: true, is_words: true };

    pub fn of<'a>(fields: impl IntoIterator<Item = Field<'a>>) -> Self {
        fields.into_iter().fold(Self::EMPTY, |column, field| column.with(Some(field)))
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
            is_counting: self.is_counting && follows(|last, now| now.checked_sub(last) == Some(1)),
            is_rising: self.is_rising && follows(|last, now| now > last),
            is_words: self.is_words && field.is_some_and(|field| field.kind == Kind::Word),
        }
    }

    /// Whether it counts up from 0 or 1.
    pub fn counts_up(&self) -> bool {
        self.is_counting && self.first.is_some_and(|first| first <= 1)
    }

    /// Whether it gets as far as `number`.
    pub fn reaches(&self, number: usize) -> bool {
        self.last.is_some_and(|last| last >= number as u64)
    }

    /// Whether it rises, as labels would, to a number that is no state.
    pub fn rises_past(&self, states: usize) -> bool {
        self.rows > 1 && self.is_rising && self.reaches(states)
    }
}

/// What stands above the first column.
#[derive(Clone, Copy)]
pub enum Corner<'a> {
    /// Nothing: the header is one field shorter than the rows, as R and pandas print it.
    Missing,
    Field(Field<'a>),
}

/// A line that may be a header.
pub struct Header<'a> {
    pub corner: Corner<'a>,
    /// What stands above the other columns. There is at least one, and none is blank.
    pub names: Vec<Field<'a>>,
}

/// What a header says of the column under its corner.
#[derive(PartialEq)]
pub enum Verdict {
    Labels,
    NoLabels,
    /// It is as likely to be labels as to be cells.
    Unclear,
}

impl<'a> Header<'a> {
    /// Whether the first `column` is labels, under a rule of so many `states`.
    pub fn judge(&self, column: &Column, states: usize) -> Verdict {
        let is_bits = self.names.iter().all(|name| name.is_cell(2));
        if is_bits && !Column::of(self.names.iter().copied()).counts_up() {
            return Verdict::NoLabels;
        }
        let is_labels = column.counts_up() || column.is_words;
        match self.corner {
            Corner::Field(Field { kind: Kind::Blank, .. }) if is_labels => Verdict::Labels,
            // `,10,20` cannot be a row, so it is a header. But the column under its corner does not look like labels.
            Corner::Field(Field { kind: Kind::Blank, .. })
                if !self.names.iter().all(|name| name.is_cell(states)) =>
            {
                Verdict::Unclear
            }
            Corner::Missing if is_labels && is_one_series(&self.names) => {
                // `0 1` above `0 1 0` may be a row that has lost a cell, and a lone name may be a title.
                let needs_proof = is_bits || self.names.len() == 1;
                if needs_proof && !column.reaches(states) { Verdict::NoLabels } else { Verdict::Labels }
            }
            Corner::Field(corner @ Field { kind: Kind::Word | Kind::Cross, .. })
                if column.counts_up() && column.reaches(2) =>
            {
                // The column may hold only valid states. Then it is labels only if its name is not part of the series
                // that names the other columns, as with `id` before `c0` and `c1`.
                let stands_out =
                    is_one_series(&self.names) && !is_one_series(&[&[corner], &self.names[..]].concat());
                if stands_out || column.reaches(states) { Verdict::Labels } else { Verdict::Unclear }
            }
            _ => Verdict::NoLabels,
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
