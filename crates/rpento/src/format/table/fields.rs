//! Cutting the lines of a table into fields, and telling what kind of thing each field is.

use std::cell::RefCell;
use std::ops::Range;

use csv_core::ReadFieldResult;

use crate::format::common::{Text, parse_value};

/// The delimiter of rows such as `010`, where each character is a field.
pub const NO_DELIMITER: &str = "";

/// If two delimiters do as well, the earlier is taken. A comma comes late, since it may be a decimal one.
const DELIMITERS: [&str; 5] = [";", "\t", ",", " ", NO_DELIMITER];

/// The delimiter is chosen from this many lines, and this many fields of each.
const SAMPLE: usize = 100;

/// What a spreadsheet writes in place of a value that it cannot work out. They start with `#`, but are not comments.
const SPREADSHEET_ERRORS: [&str; 10] =
    ["#N/A", "#NV", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Blank,
    /// A number or a Boolean.
    Value(f64),
    /// An `X`, with which people mark the live cells of a sheet.
    Cross,
    Word,
}

/// A field as it was written, and what it is.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

impl<'a> Field<'a> {
    #[inline(always)]
    fn new(raw: &'a str) -> Self {
        if let [digit @ b'0'..=b'9'] = raw.as_bytes() {
            return Self { text: raw, kind: Kind::Value(f64::from(digit - b'0')) };
        }
        Self::of_any_text(raw)
    }

    fn of_any_text(raw: &'a str) -> Self {
        let text = raw.trim().trim_matches('"').trim();
        // Spreadsheets in much of the world write a decimal comma.
        let value =
            || parse_value(text).or_else(|| parse_value(&text.replace(',', ".")).filter(|_| text.len() > 2));
        let kind = match text {
            "" => Kind::Blank,
            "X" | "x" => Kind::Cross,
            _ => value().map_or(Kind::Word, Kind::Value),
        };
        Self { text, kind }
    }

    pub fn is_spreadsheet_error(self) -> bool {
        SPREADSHEET_ERRORS.contains(&self.text)
    }

    /// The value, if it is a whole number that is not negative.
    pub fn whole(self) -> Option<u64> {
        match self.kind {
            Kind::Value(value) => Some(value as u64).filter(|&whole| whole as f64 == value),
            _ => None,
        }
    }

    /// Whether it could be a cell that is not blank, under a rule of so many `states`.
    pub fn is_cell(self, states: usize) -> bool {
        self.kind == Kind::Cross || self.whole().is_some_and(|state| state < states as u64)
    }
}

/// A line of a table, and a summary of its fields.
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
    /// How many fields are values or crosses.
    pub values: usize,
    /// How many of those are crosses.
    pub crosses: usize,
    pub words: usize,
    /// Whether a field after the first is 0.
    pub has_later_zero: bool,
}

/// The lines of `text` without their comments, and without the brackets that printing a row puts around it.
fn contents(text: Text<'_>) -> impl Iterator<Item = (usize, &str)> {
    text.lines().map(|(number, line)| {
        let is_comment = |&at: &usize| {
            !line[..at].ends_with([',', ';'])
                && !line[at + 1..].starts_with([',', ';'])
                && !SPREADSHEET_ERRORS.iter().any(|error| line[at..].starts_with(error))
        };
        let line = &line[..line.find('#').filter(is_comment).unwrap_or(line.len())];
        let inside =
            line.trim().trim_end_matches([',', ';']).strip_prefix('[').and_then(|row| row.strip_suffix(']'));
        (number, inside.filter(|row| !row.contains(']')).unwrap_or(line))
    })
}

/// Cuts lines into fields at one delimiter.
pub struct Splitter {
    pub delimiter: &'static str,
    /// This handles CSV's quoting. It is reset at the start of each line, so a stray quote spoils only its own line.
    csv: RefCell<csv_core::Reader>,
}

impl Splitter {
    fn new(delimiter: &'static str) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(delimiter.bytes().next().unwrap_or(b',')).build();
        Self { delimiter, csv: RefCell::new(csv) }
    }

    /// The one that finds the most cells in `text`, for a rule of so many `states`.
    pub fn for_text(text: Text<'_>, states: usize) -> Self {
        let lines = || contents(text).map(|(_, line)| line);
        let mut sample =
            Vec::from_iter(lines().filter(|line| line.contains(char::is_alphanumeric)).take(SAMPLE));
        sample.extend(lines().take(SAMPLE));
        let is_digits = |line: &str| line.bytes().all(|byte| byte.is_ascii_digit());
        // With over ten states, `10` is one cell. But no single cell is written `01`.
        let may_be_digits =
            |line: &str| line.len() > 1 && is_digits(line) && (states <= 10 || line.starts_with('0'));
        let is_there = |delimiter: &&str| match *delimiter {
            NO_DELIMITER => sample.iter().any(|line| may_be_digits(without_padding(line))),
            _ => sample.iter().any(|line| line.contains(delimiter)),
        };
        let cells_found = |splitter: &Self| -> usize {
            let in_line = |line: &&str| {
                let fields = || splitter.fields(line).take(SAMPLE);
                // A row has no word but its label, and a row of digits has no delimiter.
                let is_row = fields().filter(|field| field.kind == Kind::Word).count() <= 1
                    && may_be_digits(without_padding(line)) == (splitter.delimiter == NO_DELIMITER);
                if is_row { fields().filter(|field| field.is_cell(states)).count() } else { 0 }
            };
            sample.iter().map(in_line).sum()
        };
        // `max_by_key` takes the last of equals, so the list is reversed to prefer the first.
        let candidates = DELIMITERS.into_iter().filter(is_there).map(Self::new);
        candidates.rev().max_by_key(cells_found).unwrap_or_else(|| Self::new(","))
    }

    /// Whether a field can be blank, as it can in a spreadsheet.
    pub fn has_blanks(&self) -> bool {
        ![" ", NO_DELIMITER].contains(&self.delimiter)
    }

    /// The fields of a line. Only one line can be split at a time.
    pub fn fields<'a>(&self, line: &'a str) -> impl Iterator<Item = Field<'a>> {
        let mut rest = Some(if self.has_blanks() { line } else { without_padding(line) });
        self.csv.borrow_mut().reset();
        let raw = std::iter::from_fn(move || {
            let (field, after) = self.split_first(rest?);
            rest = after;
            Some(field)
        });
        raw.filter(|raw| self.has_blanks() || !raw.is_empty()).map(Field::new)
    }

    /// The first field of `text`, with any quotes, and the text after its delimiter if it has one.
    #[inline(always)]
    fn split_first<'a>(&self, text: &'a str) -> (&'a str, Option<&'a str>) {
        if self.delimiter == NO_DELIMITER {
            let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
            return (first, Some(rest).filter(|rest| !rest.is_empty()));
        }
        // Most fields are one digit, and need no more thought.
        if let [b'0'..=b'9', next, ..] = text.as_bytes()
            && *next == self.delimiter.as_bytes()[0]
        {
            return (&text[..1], Some(&text[2..]));
        }
        self.split_any_first(text)
    }

    fn split_any_first<'a>(&self, text: &'a str) -> (&'a str, Option<&'a str>) {
        // Between values that are parted by spaces, a tab is one more space.
        let first_blank = (self.delimiter == " ").then(|| text.find([' ', '\t'])).flatten();
        if let Some(tab) = first_blank.filter(|&at| text[at..].starts_with('\t')) {
            return (&text[..tab], Some(&text[tab + 1..]));
        }
        // The CSV reader insists on copying the field without its quotes. Only the field's length is needed here.
        let mut unused_copy = [0; 32];
        let mut taken = 0;
        let csv = &mut *self.csv.borrow_mut();
        while taken < text.len() {
            let (outcome, read, _) = csv.read_field(&text.as_bytes()[taken..], &mut unused_copy);
            taken += read;
            if matches!(outcome, ReadFieldResult::Field { .. }) {
                return (&text[..taken - 1], Some(&text[taken..]));
            }
        }
        (text, None)
    }

    /// The lines of `text` that have something on them, if only a delimiter.
    pub fn lines<'a>(&self, text: Text<'a>) -> impl Iterator<Item = (usize, &'a str)> {
        let is_row = |line: &str| !line.trim().is_empty() || self.delimiter == "\t" && line.contains('\t');
        contents(text).filter(move |(_, line)| is_row(line))
    }

    /// Whether `text` is like `0,1,0`. Nearly every line of a large table is, and this is far quicker than splitting it.
    fn has_only_single_digits(&self, text: &str) -> bool {
        let (pairs, last) = text.as_bytes().as_chunks();
        let is_a_field =
            |&[digit, next]: &[u8; 2]| digit.is_ascii_digit() && self.delimiter.as_bytes() == [next];
        matches!(last, [b'0'..=b'9']) && pairs.iter().all(is_a_field)
    }

    /// Counts the kinds of field on a numbered line.
    pub fn summarise<'a>(&self, (number, text): (usize, &'a str)) -> Line<'a> {
        let mut line = Line {
            number,
            text,
            length: 0,
            filled: 0..0,
            first: None,
            values: 0,
            crosses: 0,
            words: 0,
            has_later_zero: false,
        };
        if self.has_only_single_digits(text) {
            let length = text.len().div_ceil(2);
            let first = Some(Field::new(&text[..1]));
            let has_later_zero = text[1..].contains('0');
            return Line { length, filled: 0..length, first, values: length, has_later_zero, ..line };
        }
        for (column, field) in self.fields(text).enumerate() {
            line.length += 1;
            match field.kind {
                Kind::Blank => continue,
                Kind::Word => line.words += 1,
                Kind::Value(_) | Kind::Cross => line.values += 1,
            }
            line.crosses += usize::from(field.kind == Kind::Cross);
            line.filled.end = column + 1;
            match line.first {
                None => {
                    line.first = Some(field);
                    line.filled.start = column;
                }
                Some(_) => line.has_later_zero |= field.kind == Kind::Value(0.0),
            }
        }
        line
    }
}

/// A row of digits, or of values between spaces, without the punctuation at its ends.
fn without_padding(line: &str) -> &str {
    let line = line.trim().trim_end_matches([',', ';', '\t', ' ']);
    let digits = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
    digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(line)
}
