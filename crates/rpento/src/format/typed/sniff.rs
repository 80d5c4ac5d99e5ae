//! Finding how a board is typed: its delimiter, and its symbols if it is not in numbers.

use super::fields::{Dialect, FieldKind, Line, NO_DELIMITER, is_an_underline, split_label, without_padding};
use super::headings::size_in;
use crate::basics::Result;
use crate::format::common::{Alphabet, Context, Text, is_usual};

/// If two delimiters do as well, the earlier is taken. A comma comes late, since it may be a decimal one.
const DELIMITERS: [&str; 5] = [";", "\t", ",", " ", NO_DELIMITER];

/// The delimiter is chosen from this many lines, and this many fields of each.
const SAMPLE: usize = 100;

/// Gives the dialect of `text`, and its last line that looks like a row, if there is one.
pub fn sniff<'a>(text: Text<'a>, context: &Context<'_>) -> Result<(Dialect, Option<Line<'a>>)> {
    let states = context.rule().states();
    let with = |delimiter| Dialect { delimiter, symbols: None, has_hashes: true };
    let lines = || text.body.lines().filter_map(move |line| with(NO_DELIMITER).content(line));
    // A sheet may start with a great many blank rows, and may have nothing else.
    let mut sample =
        Vec::from_iter(lines().filter(|line| line.contains(|c| !",;\t ".contains(c))).take(SAMPLE));
    if sample.is_empty() {
        sample.extend(lines().take(SAMPLE));
    }
    let is_there = |delimiter: &str| sample.iter().any(|line| line.contains(delimiter));
    // The best one finds the most rows and then the most cells. A row with a word may be a heading, so those count
    // only if every row has one, as its label.
    let score = |dialect: &Dialect| {
        let mut rows = Vec::from_iter(sample.iter().filter_map(|line| count_cells(dialect, line, states)));
        let plain_rows = rows.iter().filter(|&&(cells, has_a_word)| cells > 0 && !has_a_word).count();
        rows.retain(|&(cells, has_a_word)| plain_rows == 0 || cells > 0 && !has_a_word);
        let cells: usize = rows.iter().map(|(cells, _)| cells).sum();
        (plain_rows, cells, rows.len(), is_there(dialect.delimiter))
    };
    // `max_by_key` takes the last of equals, so the list is reversed to prefer the first.
    let candidates = DELIMITERS.into_iter().filter(|&delimiter| delimiter == "," || is_there(delimiter));
    let mut dialect = candidates.rev().map(with).max_by_key(score).unwrap_or(with(","));

    let rows = |dialect| lines().rev().skip_while(move |line| count_cells(&dialect, line, states).is_none());
    let mut alphabet = alphabet_of(&dialect, rows(dialect));
    let has_one_symbol = matches!(alphabet.marks(), [one] if !one.is_ascii_digit());
    if dialect.delimiter == " " && has_one_symbol && alphabet.dead().is_none() {
        // The spaces are the picture's other symbol.
        dialect.delimiter = NO_DELIMITER;
        alphabet = alphabet_of(&dialect, rows(dialect));
    }
    let mut last = rows(dialect).next();
    // A line of dashes is a row of dead cells if it is as long as a row, and nothing else stands for those.
    let is_dashes =
        |line: &&str| is_an_underline(line) && last.is_none_or(|last| last.trim().len() == line.trim().len());
    if alphabet.dead().is_none()
        && !alphabet.marks().iter().any(char::is_ascii_digit)
        && let Some(dashes) = lines().find(is_dashes)
        && let Some(larger) =
            add_symbols(&dialect, alphabet.clone(), dashes).filter(|larger| larger.dead().is_some())
    {
        (alphabet, last) = (larger, last.or(Some(dashes)));
    }

    if !alphabet.marks().iter().all(char::is_ascii_digit) || !matches!(context.alive, None | Some("1")) {
        let symbols = alphabet.symbols(context.alive)?;
        let is_one_column =
            dialect.has_blanks() && last.is_some_and(|last| !last.contains(dialect.delimiter));
        let delimiter =
            if is_there(dialect.delimiter) && !is_one_column { dialect.delimiter } else { NO_DELIMITER };
        dialect = Dialect { delimiter, symbols: Some(symbols), has_hashes: symbols.state('#').is_some() };
    } else {
        dialect.has_hashes = false;
    }
    let last = last.map(|line| dialect.summarise(0, line));
    Ok((dialect, last.or_else(|| dialect.lines(text).last().filter(|line| line.first.is_none()))))
}

/// If `line` could be a row, this gives how many of its fields could be cells, and whether it has a word too.
fn count_cells(dialect: &Dialect, line: &str, states: usize) -> Option<(usize, bool)> {
    let fields =
        Vec::from_iter(dialect.fields(line).filter(|field| field.kind != FieldKind::Blank).take(SAMPLE));
    let words = || fields.iter().filter(|field| field.kind == FieldKind::Word);
    let symbols = words().filter(|field| field.mark().is_some()).count();
    // `0.0` and `1.` could be drawn with a dot for a dead cell, but are numbers.
    let is_a_float = |word: &str| matches!(word.trim_end_matches('0').as_bytes(), [b'0' | b'1', b'.']);
    let is_drawn = symbols > 0 && !is_an_underline(line) && !line.split_whitespace().all(is_a_float);
    if is_drawn && add_symbols(dialect, Alphabet::default(), line).is_some() {
        return Some((
            symbols + fields.iter().filter(|field| field.is_cell(2)).count(),
            words().count() > symbols,
        ));
    }
    // With over ten states, `10` is one cell. But no single cell is written `01`.
    let digits = without_padding(line);
    let is_digits = digits.len() > 1
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (states <= 10 || digits.starts_with('0'));
    let is_numbers = if dialect.delimiter == NO_DELIMITER {
        is_digits
    } else {
        words().count() < fields.len().min(2) && (!is_digits || digits == "255")
    };
    is_numbers.then(|| (fields.iter().filter(|field| field.is_cell(states)).count(), words().count() > 0))
}

/// The `alphabet` with the symbols of `line`, unless that is no row of the same picture.
fn add_symbols(dialect: &Dialect, mut alphabet: Alphabet, line: &str) -> Option<Alphabet> {
    let may_have_a_label = dialect.delimiter != NO_DELIMITER || split_label(line).is_some();
    let mut is_first = true;
    for field in dialect.fields(line) {
        match (field.kind, field.mark()) {
            (FieldKind::Blank, _) => alphabet.has_blanks |= dialect.has_blanks() || !is_first,
            (FieldKind::Value(_), _) if is_first && may_have_a_label => {}
            (FieldKind::Value(1.0), None) => {}
            (FieldKind::Value(_), None) | (_, Some(',' | ';' | '"' | '2'..='9')) => return None,
            (_, Some(mark)) => alphabet = alphabet.with([mark])?,
            _ if is_first && dialect.fields(line).skip(1).any(|field| field.kind != FieldKind::Blank) => {}
            _ => return None,
        }
        is_first &= field.kind == FieldKind::Blank;
    }
    Some(alphabet)
}

/// The symbols of the last row, and of the `rows` above it until both are known.
fn alphabet_of<'a>(dialect: &Dialect, rows: impl Iterator<Item = &'a str>) -> Alphabet {
    let mut alphabet = Alphabet::default();
    for (index, line) in rows.filter(|line| !is_an_underline(line)).enumerate() {
        let Some(larger) = add_symbols(dialect, alphabet.clone(), line) else {
            // Words in the middle of a picture are to get the error, and not the dead cells above them.
            if index == 1 && alphabet.marks().len() == 1 && !alphabet.has_blanks { continue } else { break }
        };
        // Above the last row, a name such as `A` or `V1` is most likely a header's, and a pair of numbers the size.
        let has_a_new_letter = larger.marks()[alphabet.marks().len()..]
            .iter()
            .any(|&mark| mark.is_alphabetic() && !is_usual(mark));
        let is_one_field = dialect.fields(line).filter(|field| field.mark().is_some()).count() == 1;
        let is_a_name = is_one_field || line.ends_with(|c: char| c.is_ascii_digit());
        let is_a_header = has_a_new_letter && is_a_name && alphabet.dead().is_none();
        if index > 0 && (is_a_header || size_in(line).is_some_and(|sides| sides != [1, 1])) {
            break;
        }
        alphabet = larger;
        let has_both =
            alphabet.marks().len() > 1 && (alphabet.dead().is_some() || alphabet.marks().contains(&'0'));
        if has_both || index > SAMPLE && alphabet.has_blanks && !alphabet.marks().is_empty() {
            break;
        }
    }
    alphabet
}
