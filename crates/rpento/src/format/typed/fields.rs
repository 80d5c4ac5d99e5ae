//! Cutting the lines of a typed board into fields, and telling what kind of thing each field is.

use std::ops::Range;

use crate::format::common::{Alphabet, Symbols, Text, parse_value};

/// The delimiter of rows such as `010` and `.#.`, where each character is a field.
pub const NO_DELIMITER: &str = "";

/// What programs write in place of a value that they do not have. Those that start with `#` are not comments.
#[rustfmt::skip]
pub const MISSING_VALUES: [&str; 13] = [
    "#N/A", "#NV", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!", "NA", "None", "null",
];

#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Blank,
    /// A number or a Boolean.
    Value(f64),
    /// One of a picture's symbols, with its state.
    Symbol(u8),
    Word,
}

/// A field as it was written, and what it is.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub text: &'a str,
    pub kind: FieldKind,
}

impl Field<'_> {
    /// The value, if it is a whole number that is not negative.
    pub fn whole(self) -> Option<u64> {
        let value = if let FieldKind::Value(value) = self.kind { value } else { self.text.parse().ok()? };
        Some(value as u64).filter(|&whole| whole as f64 == value)
    }

    /// Whether it could be a cell that is not blank, under a rule of so many `states`.
    pub fn is_cell(self, states: usize) -> bool {
        matches!(self.kind, FieldKind::Symbol(_))
            || self.whole().is_some_and(|value| is_a_state(value, states))
    }

    /// Its character, if it has just one.
    pub fn mark(self) -> Option<char> {
        self.text.parse().ok()
    }
}

pub fn is_a_state(value: u64, states: usize) -> bool {
    value < states as u64 || (value, states) == (255, 2)
}

/// A line, and a summary of its fields.
#[derive(Clone)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// How many fields it has, blank or not.
    pub length: usize,
    /// From its first field that is not blank to its last. It is empty if all are blank.
    pub filled: Range<usize>,
    /// The first of those.
    pub first: Option<Field<'a>>,
    /// Whether a field after the first spells out a dead cell.
    pub has_later_zero: bool,
}

/// How a board is typed.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: &'static str,
    /// `None` if the cells are numbers.
    pub symbols: Option<Symbols>,
    /// Whether a `#` may be a cell. If not, it starts a comment.
    pub has_hashes: bool,
}

impl Dialect {
    /// Whether a field can be blank, as it can in a spreadsheet.
    pub fn has_blanks(&self) -> bool {
        ![" ", NO_DELIMITER].contains(&self.delimiter)
    }

    /// Whether its rows are drawn, and may stop short of their last dead cells.
    pub fn is_a_picture(&self) -> bool {
        !self.has_blanks() && self.symbols.is_some_and(|symbols| !matches!(symbols.dead, Some('0' | '1')))
    }

    /// A `line` without its comment, and without the brackets that printing a row puts around it. It is `None` if
    /// the whole line is a comment.
    pub fn content<'a>(&self, line: &'a str) -> Option<&'a str> {
        let is_comment = |&at: &usize| {
            let mut marks =
                split_label(line).map_or(line, |(_, row)| row).chars().filter(|c| !",; \t".contains(*c));
            let is_a_field = line[..at].ends_with([',', ';'])
                || line[at + 1..].starts_with([',', ';'])
                || MISSING_VALUES.iter().any(|missing| line[at..].starts_with(missing));
            let is_drawn = self.has_hashes && Alphabet::default().with(&mut marks).is_some();
            !is_a_field && !is_drawn
        };
        let comment = line.find('#').filter(is_comment);
        let line = &line[..comment.unwrap_or(line.len())];
        let is_all_cells =
            |symbols: Symbols| line.chars().all(|c| ",; \t".contains(c) || symbols.state(c).is_some());
        let has_a_comment_mark = ["!", "//", "% "].iter().any(|mark| line.trim_start().starts_with(mark));
        if comment.is_some() && line.trim().is_empty()
            || has_a_comment_mark && !self.symbols.is_some_and(is_all_cells)
        {
            return None;
        }
        let inside =
            line.trim().trim_end_matches([',', ';']).strip_prefix('[').and_then(|row| row.strip_suffix(']'));
        Some(inside.filter(|row| !row.contains(']')).unwrap_or(line))
    }

    /// Whether `line` has nothing on it, not even a delimiter.
    pub fn is_empty(&self, line: &str) -> bool {
        line.trim().is_empty() && !(self.delimiter == "\t" && line.contains('\t'))
    }

    /// The lines of `text` that are neither comments nor empty.
    pub fn lines<'a>(self, text: Text<'a>) -> impl Iterator<Item = Line<'a>> {
        text.lines().filter_map(move |(number, line)| {
            self.content(line).filter(|line| !self.is_empty(line)).map(|line| self.summarise(number, line))
        })
    }

    pub fn fields<'a>(&self, line: &'a str) -> impl Iterator<Item = Field<'a>> + use<'a> {
        let dialect = *self;
        let pieces: Box<dyn Iterator<Item = &'a str>> = if self.delimiter == NO_DELIMITER {
            let is_digits =
                self.symbols.is_none() && without_padding(line).bytes().all(|byte| byte.is_ascii_digit());
            let line = if is_digits { without_padding(line) } else { line.trim_end() };
            // The spaces after a label are cells only in a picture that has no other symbol for a dead one.
            let (label, row) = match split_label(line) {
                Some((label, row)) if self.symbols.is_some_and(|symbols| symbols.dead.is_none()) => {
                    (Some(label), row)
                }
                Some((label, row)) => (Some(label), row.trim_start()),
                None => (None, line),
            };
            Box::new(label.into_iter().chain(row.matches(|_| true)))
        } else {
            let (delimiter, mut is_quoted) = (char::from(self.delimiter.as_bytes()[0]), false);
            let ends_a_field = move |c| {
                is_quoted ^= c == '"';
                // Between values that are parted by spaces, a tab is one more space.
                !is_quoted && (c == delimiter || (c, delimiter) == ('\t', ' '))
            };
            let line = if self.has_blanks() { line } else { without_padding(line) };
            Box::new(line.split(ends_a_field).filter(move |piece| dialect.has_blanks() || !piece.is_empty()))
        };
        pieces.map(move |piece| dialect.field(piece))
    }

    fn field<'a>(&self, raw: &'a str) -> Field<'a> {
        let text = match raw.as_bytes() {
            [] | [b' ' | b'\t'] => return Field { text: "", kind: FieldKind::Blank },
            [_] => raw,
            _ => raw.trim().trim_matches('"').trim(),
        };
        // Spreadsheets in much of the world write a decimal comma.
        let with_a_comma = || if text.len() > 2 { parse_value(&text.replace(',', ".")) } else { None };
        let kind = match self.symbols.and_then(|symbols| symbols.state(text.parse().ok()?)) {
            Some(state) => FieldKind::Symbol(state),
            None if text.is_empty() => FieldKind::Blank,
            None => parse_value(text).or_else(with_a_comma).map_or(FieldKind::Word, FieldKind::Value),
        };
        Field { text, kind }
    }

    /// The bytes of the cells of a line such as `0,1,0` or `.#.`, in which each is one character. Nearly every line
    /// of a large board is like that, and this is far quicker than splitting it. They have yet to be checked.
    pub fn single_characters<'a>(&self, line: &'a str) -> Option<impl Iterator<Item = u8> + Clone + use<'a>> {
        let (bytes, step) = (line.as_bytes(), 1 + self.delimiter.len());
        let [zero, one] =
            self.symbols.map_or(['0', '1'], |symbols| [symbols.dead.unwrap_or(symbols.alive), symbols.alive]);
        let is_cell = |byte: u8| {
            (char::from(byte) == zero)
                | (char::from(byte) == one)
                | (self.symbols.is_none() & byte.is_ascii_digit())
        };
        let is_regular = match self.delimiter.as_bytes() {
            [] => bytes.iter().fold(true, |all, &byte| all & is_cell(byte)),
            [delimiter, ..] => match bytes.as_chunks() {
                (pairs, &[last]) => pairs
                    .iter()
                    .fold(is_cell(last), |all, &[cell, next]| all & is_cell(cell) & (next == *delimiter)),
                _ => false,
            },
        };
        (is_regular && !line.is_empty() && line.is_ascii()).then(|| bytes.iter().copied().step_by(step))
    }

    pub fn summarise<'a>(&self, number: usize, text: &'a str) -> Line<'a> {
        let mut line = Line { number, text, length: 0, filled: 0..0, first: None, has_later_zero: false };
        if self.single_characters(text).is_some() {
            let length = text.len().div_ceil(1 + self.delimiter.len());
            let has_later_zero = self
                .symbols
                .map_or(Some('0'), |symbols| symbols.dead)
                .is_some_and(|zero| text[1..].contains(zero));
            return Line {
                length,
                filled: 0..length,
                first: Some(self.field(&text[..1])),
                has_later_zero,
                ..line
            };
        }
        for (column, field) in self.fields(text).enumerate() {
            line.length += 1;
            if field.kind != FieldKind::Blank {
                line.has_later_zero |= line.first.is_some()
                    && matches!(field.kind, FieldKind::Value(0.0) | FieldKind::Symbol(0));
                line.filled = if line.first.is_some() { line.filled.start } else { column }..column + 1;
                line.first.get_or_insert(field);
            }
        }
        line
    }
}

/// Whether `line` is like `-----`, which may underline a heading.
pub fn is_an_underline(line: &str) -> bool {
    "-=_~`".chars().any(|mark| line.contains(mark) && line.trim().chars().all(|other| other == mark))
}

/// The number before a row of a picture, as in `12 .#.` or `3|.#.`, and the row.
pub fn split_label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let (label, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let row = rest
        .trim_start_matches([' ', '\t'])
        .strip_prefix([':', '|'])
        .or_else(|| rest.strip_prefix([' ', '\t']))?;
    (!label.is_empty() && row.contains(|c: char| !c.is_ascii_digit() && !c.is_whitespace()))
        .then_some((label, row))
}

/// A row of digits, or of values between spaces, without the punctuation at its ends.
pub fn without_padding(line: &str) -> &str {
    let line = line.trim().trim_end_matches([',', ';', '\t', ' ']);
    let digits = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
    digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(line)
}
