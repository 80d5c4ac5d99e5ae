//! Reading one board, from just after its opening bracket.

use super::scanner::{Scanner, Token, closing};
use crate::basics::{Error, Result, excerpt};
use crate::format::common::{
    Alphabet, BracketStyle, Context, Document, Format, Packer, Points, RowStyle, Style, abbreviated,
    are_x_and_y, suggest_coordinates,
};

/// Each board costs some hundreds of bytes, however small it is.
const BYTES_PER_BOARD: usize = 1024;

/// One of the functions here that read a spelling. It is given the bracket that the scanner has just passed.
pub type ParseSpelling = fn(&mut Scanner<'_>, u8, &Context<'_>) -> Result<Vec<Document>>;

/// Calls `item` just after each opening bracket in the list that `open` began.
fn items(
    scanner: &mut Scanner<'_>,
    open: u8,
    mut item: impl FnMut(&mut Scanner<'_>, u8) -> Result<()>,
) -> Result<()> {
    // An item may be the first argument of a call, as in `array([0, 1], dtype=uint8)`.
    let mut is_in_a_call = false;
    loop {
        match scanner.next_structure() {
            Token::Comma => {}
            Token::Open(bracket) => item(scanner, bracket)?,
            Token::Call if !is_in_a_call => is_in_a_call = true,
            Token::Word(word) if is_in_a_call && word.contains('=') => {}
            Token::Close(b')') if is_in_a_call => is_in_a_call = false,
            token => return check_closing(open, token),
        }
    }
}

/// Fails unless `token` is the bracket that closes `open`.
fn check_closing(open: u8, token: Token<'_>) -> Result<()> {
    let bracket = char::from(open);
    Err(Error::invalid(match token {
        Token::Close(close) if close == closing(open) => return Ok(()),
        Token::Close(close) => format!("{bracket} is closed by {}", char::from(close)),
        Token::Word("..." | "…") => return Err(abbreviated()),
        Token::Word(word) => format!("expected a row in brackets, but found '{}'", excerpt(word)),
        Token::Open(_) | Token::Call => format!("a {bracket} is not closed before the next row"),
        Token::Semicolon | Token::Colon => format!("a {bracket} is not closed before a ; or a :"),
        Token::Comma | Token::End => format!("a {bracket} is never closed"),
    }))
}

/// What is inside the quotes of `word`, if it is a string of several cells such as `"010"` or `".O."`.
pub fn row_in(word: &str) -> Option<&str> {
    let inside = word.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    let is_digits = inside.bytes().all(|byte| byte.is_ascii_digit());
    // A word of two letters is no picture.
    let is_drawn = inside.chars().all(|c| !c.is_alphabetic() || "OoXx".contains(c))
        && Alphabet::default().with(inside.replace(' ', "").chars()).is_some();
    (inside.len() > 1 && (is_digits || is_drawn && inside.parse::<f64>().is_err())).then_some(inside)
}

/// Adds values to the row until it meets a token that is neither a value nor a comma, and gives that token.
/// With `ends_at_a_line` it also stops at a line break, and gives a semicolon, since in MATLAB the two mean the same.
fn values<'a>(scanner: &mut Scanner<'a>, packer: &mut Packer, ends_at_a_line: bool) -> Result<Token<'a>> {
    let mut states = Vec::new();
    let mut needs_value = true;
    let end = loop {
        let before = *scanner;
        match scanner.next() {
            Token::Word(_) if ends_at_a_line && scanner.is_on_a_new_line && !needs_value => {
                *scanner = before;
                break Token::Semicolon;
            }
            Token::Word(word)
                if word.starts_with(['"', '\'']) && word[1..].starts_with('0') && row_in(word).is_some() =>
            {
                return Err(packer.fault(states.len(), |place| {
                    format!("{} at {place} is a row, where one cell is expected", excerpt(word))
                }));
            }
            Token::Word(word) => states.push(packer.parse_state(states.len(), word)?),
            Token::Comma if needs_value => return Err(packer.missing_value(states.len())),
            Token::Comma => {
                needs_value = true;
                continue;
            }
            token => break token,
        }
        needs_value = false;
    };
    packer.push_states(&states)?;
    Ok(end)
}

/// Reads a board whose rows are each in brackets.
pub fn nested(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Vec<Document>> {
    let start = scanner.at;
    let mut inner = open;
    let mut packer = Packer::for_input(context, None)?;
    let mut ahead = *scanner;
    let is_pairs = matches!([(); 5].map(|()| ahead.next()), [_, _, Token::Comma, _, Token::Close(_)]);
    items(scanner, open, |scanner, bracket| {
        inner = bracket;
        let end = values(scanner, &mut packer, false);
        check_closing(
            bracket,
            end.map_err(|error| if is_pairs { suggest_coordinates(error) } else { error })?,
        )?;
        packer.end_row()
    })?;
    finish(packer, &scanner.text[start..scanner.at], open, RowStyle::Nested(inner))
}

/// Reads a list of such boards.
pub fn several(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Vec<Document>> {
    let mut boards = Vec::new();
    items(scanner, open, |scanner, open| {
        boards.extend(nested(scanner, open, context)?);
        check_count(boards.len(), context)
    })?;
    Ok(boards)
}

pub fn check_count(boards: usize, context: &Context<'_>) -> Result<()> {
    if boards > 1 + context.memory / BYTES_PER_BOARD {
        return Err(Error::over_memory("the list of boards", context.memory));
    }
    Ok(())
}

/// Reads a board whose rows are each a string.
pub fn strings(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Vec<Document>> {
    let (start, mut rows) = (scanner.at, Vec::new());
    loop {
        match scanner.next() {
            Token::Comma => {}
            Token::Word(word) => rows.push(word.trim_matches(['"', '\''])),
            token => break check_closing(open, token)?,
        }
    }
    let marks = || rows.iter().flat_map(|row| row.chars());
    let symbols = if marks().all(|mark| mark.is_ascii_digit()) {
        None
    } else {
        let alphabet = Alphabet::default().with(marks().filter(|&mark| mark != ' '));
        Some(
            alphabet
                .ok_or_else(|| Error::invalid("the rows are neither digits, nor two symbols"))?
                .symbols(context.alive)?,
        )
    };
    let mut packer = Packer::for_input(context, None)?;
    for row in &rows {
        let value = |mark: char| {
            symbols.map_or_else(|| mark as u8 - b'0', |symbols| symbols.state(mark).unwrap_or(0))
        };
        let states = row.chars().enumerate().map(|(column, mark)| packer.state(column, value(mark).into()));
        let states = states.collect::<Result<Vec<_>>>()?;
        packer.push_states(&states)?;
        packer.end_row()?;
    }
    let mut boards = finish(packer, &scanner.text[start..scanner.at], open, RowStyle::Strings)?;
    boards[0].symbols =
        symbols.map(|symbols| symbols.spelling(if marks().any(|mark| mark == ' ') { " " } else { "." }));
    Ok(boards)
}

/// The names and the numbers of a pair such as `(1, 0)` or `{"x": 1, "y": 0}`, and the token that ends it.
fn pair<'a>(scanner: &mut Scanner<'a>) -> (Vec<&'a str>, Vec<&'a str>, Token<'a>) {
    let (mut names, mut numbers) = (Vec::new(), Vec::new());
    loop {
        match scanner.next() {
            Token::Word(name) if scanner.peek() == Token::Colon && names.len() < 3 => {
                names.push(name.trim_matches(['"', '\'']))
            }
            Token::Word(number) if numbers.len() < 3 => numbers.push(number),
            Token::Comma | Token::Colon => {}
            end => return (names, numbers, end),
        }
    }
}

/// Whether the next item is an object with just an x and a y.
pub fn starts_with_a_point(mut scanner: Scanner<'_>) -> bool {
    scanner.next() == Token::Open(b'{') && scanner.is_at_a_key() && are_x_and_y(&pair(&mut scanner).0)
}

/// Reads a list of the coordinates of live cells.
pub fn points(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Vec<Document>> {
    let mut points = Points::new(context);
    items(scanner, open, |scanner, bracket| {
        let (names, numbers, end) = pair(scanner);
        points.add(&numbers, &names).and_then(|()| check_closing(bracket, end))
    })?;
    Ok(vec![points.into_document(context)?])
}

/// Reads a list of values. It is one row, unless it is cut into rows as in MATLAB.
pub fn flat(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Vec<Document>> {
    let start = scanner.at;
    let mut packer = Packer::for_input(context, None)?;
    let mut rows = 0;
    loop {
        let end = values(scanner, &mut packer, true)?;
        packer.end_row()?;
        rows += 1;
        match end {
            Token::Semicolon if matches!(scanner.peek(), Token::Word(_)) => {}
            Token::Semicolon => break check_closing(open, scanner.next())?,
            token => break check_closing(open, token)?,
        }
    }
    let source = &scanner.text[start..scanner.at];
    let mut lines = source.lines().filter(|line| line.contains(','));
    if rows == 1
        && lines.clone().count() > 1
        && lines.any(|line| line.trim_end_matches([',', ' ']).contains(','))
    {
        return Err(Error::invalid(
            "this list may be one long row, or have a row on each line; put each row in brackets of its own",
        ));
    }
    finish(packer, source, open, if rows == 1 { RowStyle::Flat } else { RowStyle::Semicolons })
}

/// The board, with the style of its `source`.
fn finish(packer: Packer, source: &str, outer: u8, rows: RowStyle) -> Result<Vec<Document>> {
    let separator = match source.split_once(',') {
        Some((_, after)) if after.starts_with(' ') => ", ",
        None if source.contains([' ', '\n']) => " ",
        _ => ",",
    };
    let style = BracketStyle { outer, rows, separator, row_per_line: source.contains('\n') };
    Ok(vec![packer.finish(Format::Json, Style::Brackets(style))?])
}
