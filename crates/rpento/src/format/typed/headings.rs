//! Telling the rows of a typed board from the text above and below them.
//!
//! A row with a slip in it must never pass for a heading. So whatever is half like a row is taken for one, and the
//! slip then gets its error.

use super::fields::{Dialect, Field, FieldKind, Line, MISSING_VALUES, NO_DELIMITER, is_an_underline};
use crate::format::common::is_usual;

/// How many fields a row has, with and without the blanks at its ends.
#[derive(Clone, Copy)]
pub struct RowShape {
    pub length: usize,
    pub filled: usize,
}

impl RowShape {
    pub fn is_a_row(self, dialect: Dialect, line: &Line<'_>) -> bool {
        let count = |test: &dyn Fn(Field<'_>) -> bool| {
            dialect.fields(line.text).filter(|&field| field.kind != FieldKind::Blank && test(field)).count()
        };
        // Beside symbols, a number is a label or a part of a heading.
        let is_cell = |field: Field<'_>| match dialect.symbols {
            Some(_) => matches!(field.kind, FieldKind::Symbol(_)),
            None => field.kind != FieldKind::Word,
        };
        let is_like_a_cell = |field: Field<'_>| {
            is_cell(field) || field.mark().is_some_and(|mark| is_usual(mark) || "Il".contains(mark))
        };
        // Words such as "Box" have some of the usual symbols, so only punctuation counts towards a half.
        let is_much_like_a_cell = |field: Field<'_>| match field.mark() {
            Some(mark) if mark.is_alphabetic() => {
                dialect.symbols.is_some_and(|symbols| symbols.alive == mark || symbols.dead == Some(mark))
            }
            Some(mark) => is_cell(field) || !mark.is_ascii_digit(),
            None => is_cell(field),
        };
        let fields = count(&|_| true);
        let is_a_letter = |c: char| {
            c.is_alphabetic()
                && !is_usual(c)
                && dialect.symbols.is_some_and(|symbols| symbols.state(c).is_none())
        };
        let is_prose =
            dialect.is_a_picture() && line.text.split(|c| !is_a_letter(c)).any(|word| word.len() > 2);
        if fields == 0 || is_prose || is_an_underline(line.text) && count(&is_cell) == 0 {
            return false;
        }
        // A row of a sheet may have nothing but its label.
        if fields == 1
            && line.length == self.length
            && line.length > 1
            && line.first.is_some_and(|first| first.whole().is_some())
        {
            return dialect.has_blanks() && line.filled.start == 0 || count(&is_cell) == 1;
        }
        let is_a_lone_number = line.length == 1 && self.length > 1 && dialect.delimiter != NO_DELIMITER;
        let is_as_long =
            dialect.is_a_picture() || line.filled.len() == self.filled || line.length == self.length;
        count(&is_cell) == fields && !is_a_lone_number
            || is_as_long && (count(&is_like_a_cell) == fields || 2 * count(&is_much_like_a_cell) >= fields)
            || count(&|field| MISSING_VALUES.contains(&field.text)) > 0
                && (is_as_long || line.text.contains('#'))
            || dialect.symbols.is_none() && is_nearly_bits(line.text)
    }

    /// Whether a heading or a note has a whole row at its start or after its colon, as `1 1 1 <- base` has.
    pub fn is_row_with_words(self, dialect: Dialect, line: &str) -> bool {
        let starts_with_a_row = |text: &str| {
            let mut fields = dialect.fields(text.trim_start()).peekable();
            let is_cell = |field: &Field<'_>| field.is_cell(2) && field.text != "255";
            let cells = std::iter::from_fn(|| fields.next_if(is_cell)).count();
            let ends_a_word = dialect.delimiter != NO_DELIMITER
                || fields.next().is_none_or(|next| next.kind == FieldKind::Blank);
            cells > 1 && cells == self.filled && ends_a_word
        };
        let first_word = line.split_whitespace().next().unwrap_or("");
        starts_with_a_row(line)
            || starts_with_a_row(first_word)
            || line.rsplit_once([':', '=']).is_some_and(|(_, rest)| starts_with_a_row(rest))
    }

    /// Whether a `line` below the rows is prose, or a rule under them.
    pub fn is_a_note(self, dialect: Dialect, line: &str) -> bool {
        let has_a_word = line
            .chars()
            .zip(line.chars().skip(1))
            .any(|(one, next)| one.is_alphabetic() && next.is_alphabetic());
        let summary = || dialect.summarise(0, line);
        (has_a_word
            && (dialect.delimiter == NO_DELIMITER
                || summary().filled.len() != self.filled
                || summary().filled.len() == 1 && self.length > 1)
            || is_an_underline(line))
            && !self.is_a_row(dialect, &summary())
    }
}

/// Whether a `line` has only 0s and 1s, or one slip among three or more characters.
fn is_nearly_bits(line: &str) -> bool {
    let marks = || line.chars().filter(|mark| !",;\t ".contains(*mark));
    let slips = marks().filter(|mark| !matches!(mark, '0' | '1')).take(2).count();
    slips == 0 || slips == 1 && marks().nth(2).is_some()
}

/// The two whole numbers on a `line` that has nothing else, such as `3 4` or `3x4`.
pub fn size_in(line: &str) -> Option<[u64; 2]> {
    let mut words = line.split([',', ';', '\t', ' ', '"', 'x', '×']).filter(|word| !word.is_empty());
    let mut next = || words.next().map(|word| if word.starts_with('0') { None } else { word.parse().ok() });
    let is_a_picture = line.contains('x') && !line.contains(|c| ('2'..='9').contains(&c) || c == '0');
    match [next(), next(), next()] {
        [Some(one), Some(other), None] if !line.starts_with([',', ';', '\t', 'x']) && !is_a_picture => {
            Some([one?, other?])
        }
        _ => None,
    }
}
