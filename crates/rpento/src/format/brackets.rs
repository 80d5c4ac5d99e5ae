//! Matrices in nested brackets, as JSON, Python, Java, C, Rust and numpy's printout write them.

use std::io::Write;

use super::packer::{Packer, abbreviated};
use super::writer::{Spelling, write_rows};
use super::{Document, Format, Reader, Style, Text};
use crate::error::{Error, Result, excerpt};
use crate::limits;
use crate::pattern::Board;
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BracketStyle {
    braces: bool,
    separator: &'static str,
    row_per_line: bool,
}

impl BracketStyle {
    pub const JSON: Self = Self { braces: false, separator: ",", row_per_line: false };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Open(u8),
    Close(u8),
    Comma,
    Word(&'a str),
    End,
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn skip_blanks_and_comments(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.as_bytes() {
                [b' ' | b'\t' | b'\n' | b'\\', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }

    fn next(&mut self) -> Token<'a> {
        self.skip_blanks_and_comments();
        let rest = &self.text[self.at..];
        let (token, length) = match rest.as_bytes().first() {
            None => (Token::End, 0),
            Some(&byte @ (b'[' | b'{')) => (Token::Open(byte), 1),
            Some(&byte @ (b']' | b'}')) => (Token::Close(byte), 1),
            Some(b',') => (Token::Comma, 1),
            Some(_) => {
                let ends_word = |byte: &u8| b"[]{}, \t\n#/".contains(byte);
                let length =
                    rest.as_bytes()[1..].iter().position(ends_word).map_or(rest.len(), |end| end + 1);
                (Token::Word(&rest[..length]), length)
            }
        };
        self.at += length;
        token
    }

    /// The next token, past what a language puts before a nested list: `vec!`, `new int[]`, `array(`.
    fn next_structure(&mut self) -> Token<'a> {
        loop {
            match self.next() {
                Token::Word("vec!" | "array(" | "np.array(" | ")") => {}
                Token::Word("new") => _ = (self.next(), self.next(), self.next()),
                token => return token,
            }
        }
    }

    /// How many brackets open here, one straight after another, up to one over the limit.
    fn depth(mut self) -> usize {
        (0..=limits::NESTING).take_while(|_| matches!(self.next_structure(), Token::Open(_))).count()
    }
}

/// `None` if there are no nested brackets.
pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Option<Vec<Document>>> {
    if memchr::memchr2(b'[', b'{', text.body.as_bytes()).is_none() {
        return Ok(None);
    }
    let is_empty_board = ["[]", "{}"].contains(&text.body.trim());
    let mut parser =
        Parser { scanner: Scanner { text: text.body, at: 0 }, reader, rule: None, documents: Vec::new() };
    loop {
        let before = parser.scanner;
        let outcome = match parser.scanner.next() {
            Token::End => return Ok(Some(parser.documents).filter(|documents| !documents.is_empty())),
            Token::Open(bracket) => match before.depth() {
                1 if !is_empty_board => Ok(()),
                1 | 2 => parser.board(bracket),
                limits::NESTING => parser.items(bracket, Parser::board),
                _ => Err(Error::too_large(format!("the brackets are nested over {} deep", limits::NESTING))),
            },
            _ => Ok(()),
        };
        outcome.map_err(|error| {
            error.on_line(text.line_of(parser.scanner.at.min(text.body.trim_end().len())))
        })?;
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    reader: &'a Reader,
    rule: Option<Rule>,
    documents: Vec<Document>,
}

fn check_closing(open: u8, token: Token<'_>) -> Result<()> {
    let cause = match token {
        // In ASCII each closing bracket comes two after its opening one.
        Token::Close(close) if close == open + 2 => return Ok(()),
        Token::Close(close) => format!("{} is closed by {}", char::from(open), char::from(close)),
        Token::Word("..." | "…") => return Err(abbreviated()),
        Token::Word(word) => format!("expected a row in brackets, but found '{}'", excerpt(word)),
        Token::Open(_) => format!("a {} is not closed before the next row", char::from(open)),
        Token::Comma | Token::End => format!("a {} is never closed", char::from(open)),
    };
    Err(Error::invalid(cause))
}

impl Parser<'_> {
    /// Calls `item` just after each opening bracket in the list that `open` began.
    fn items(&mut self, open: u8, mut item: impl FnMut(&mut Self, u8) -> Result<()>) -> Result<()> {
        loop {
            match self.scanner.next_structure() {
                Token::Comma => {}
                Token::Open(bracket) => item(self, bracket)?,
                token => return check_closing(open, token),
            }
        }
    }

    fn board(&mut self, open: u8) -> Result<()> {
        let rule = self
            .rule
            .clone()
            .map_or_else(|| self.reader.choose_rule(None, None).map(|chosen| chosen.0), Ok)?;
        let mut packer = Packer::new(self.rule.insert(rule).clone(), None, self.reader.memory())?;
        let (start, mut states) = (self.scanner.at, Vec::new());
        self.items(open, |parser, open| {
            states.clear();
            let mut needs_value = true;
            loop {
                match parser.scanner.next() {
                    Token::Word(word) => states.push(packer.parse_state(states.len(), word)?),
                    Token::Comma if needs_value => _ = packer.parse_state(states.len(), "")?,
                    Token::Comma => {
                        needs_value = true;
                        continue;
                    }
                    token => break check_closing(open, token)?,
                }
                needs_value = false;
            }
            packer.push_states(&states)?;
            packer.end_row()
        })?;
        let source = &self.scanner.text[start..self.scanner.at];
        let separator = match source.split_once(',') {
            Some((_, after)) if after.starts_with(' ') => ", ",
            None if source.contains([' ', '\n']) => " ",
            _ => ",",
        };
        let style = BracketStyle { braces: open == b'{', separator, row_per_line: source.contains('\n') };
        self.documents.push(packer.finish(Format::Json, Style::Brackets(style))?);
        // Each board costs a few hundred bytes however small it is.
        if self.documents.len() > 1 + self.reader.memory() / 1024 {
            return Err(Error::over_memory("the list of boards", self.reader.memory()));
        }
        Ok(())
    }
}

pub(super) fn write(board: &Board, style: BracketStyle, out: &mut dyn Write) -> Result<()> {
    let (open, close) = if style.braces { ("{", "}") } else { ("[", "]") };
    let between_rows = if style.row_per_line {
        format!("{}\n ", style.separator.trim_end())
    } else {
        style.separator.into()
    };
    let spelling = Spelling {
        separator: style.separator,
        row_start: open,
        row_end: close,
        between_rows: &between_rows,
        ..Spelling::decimal()
    };
    out.write_all(open.as_bytes())?;
    write_rows(board, &spelling, out)?;
    Ok(writeln!(out, "{close}")?)
}
