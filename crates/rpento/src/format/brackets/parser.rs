//! Reading one board, from just after its opening bracket.

use super::scanner::{Scanner, Token, closing};
use crate::error::{Error, Result, excerpt};
use crate::format::common::{BracketStyle, Context, Document, Format, Packer, RowStyle, Style, abbreviated};

/// Calls `item` just after each opening bracket in the list that `open` began.
pub fn items(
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
    let is_made_of = |characters: &str| inside.chars().all(|character| characters.contains(character));
    (inside.len() > 1 && (is_made_of("0123456789") || is_made_of(".Oo*Xx#"))).then_some(inside)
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
pub fn nested(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Document> {
    let start = scanner.at;
    let mut inner = open;
    let mut packer = Packer::new(context.rule(), None, context.memory)?;
    items(scanner, open, |scanner, bracket| {
        inner = bracket;
        check_closing(bracket, values(scanner, &mut packer, false)?)?;
        packer.end_row()
    })?;
    finish(packer, &scanner.text[start..scanner.at], open, RowStyle::Nested(inner))
}

/// Reads a board whose rows are each a string.
pub fn strings(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Document> {
    let start = scanner.at;
    let mut live_mark = None;
    let mut packer = Packer::new(context.rule(), None, context.memory)?;
    loop {
        match scanner.next() {
            Token::Comma => {}
            Token::Word(word) => {
                let row = row_in(word).ok_or_else(|| {
                    Error::invalid(format!("{} is not a row of digits, nor of . and O", excerpt(word)))
                })?;
                let mut marks = row.chars().filter(|&cell| cell != '.' && !cell.is_ascii_digit());
                if let Some(other) = marks.find(|&mark| mark != *live_mark.get_or_insert(mark)) {
                    let fault = format!(
                        "'{other}' is a second kind of mark, and either may be dead; write . for dead"
                    );
                    return Err(Error::invalid(fault));
                }
                let value = |cell: char| cell.to_digit(10).unwrap_or((cell != '.').into()).into();
                let states = row.chars().enumerate().map(|(column, cell)| packer.state(column, value(cell)));
                packer.push_states(&states.collect::<Result<Vec<_>>>()?)?;
                packer.end_row()?;
            }
            token => break check_closing(open, token)?,
        }
    }
    finish(packer, &scanner.text[start..scanner.at], open, RowStyle::Strings)
}

/// Reads a list of values. It is one row, unless it is cut into rows as in MATLAB.
pub fn flat(scanner: &mut Scanner<'_>, open: u8, context: &Context<'_>) -> Result<Document> {
    let start = scanner.at;
    let mut packer = Packer::new(context.rule(), None, context.memory)?;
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
fn finish(packer: Packer, source: &str, outer: u8, rows: RowStyle) -> Result<Document> {
    let separator = match source.split_once(',') {
        Some((_, after)) if after.starts_with(' ') => ", ",
        None if source.contains([' ', '\n']) => " ",
        _ => ",",
    };
    let style = BracketStyle { outer, rows, separator, row_per_line: source.contains('\n') };
    packer.finish(Format::Json, Style::Brackets(style))
}
