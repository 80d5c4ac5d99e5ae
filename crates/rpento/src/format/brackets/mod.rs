//! Matrices in brackets, as JSON, Python, Java, C, Rust, MATLAB and numpy's printout write them.
//!
//! The text may be a whole program, so it is searched for the brackets that hold a board. Nested square brackets or
//! braces always do. Tuples and plain lists have many other uses, so they count only where there are none of those.
//! They are the *fallback* spellings, along with rows as strings.

mod parser;
mod scanner;

use std::io::Write;

use scanner::{Scanner, Token, closing};

use super::common::{
    BracketStyle, Context, Document, RowStyle, Spelling, Style, Text, looks_like_cells, parse_value,
    write_rows,
};
use crate::error::{Error, Result, excerpt};
use crate::limits;
use crate::pattern::Board;

/// Each board costs some hundreds of bytes, however small it is.
const BYTES_PER_BOARD: usize = 1024;

/// A warning lists no more of an object's keys than this.
const MOST_KEYS: usize = 8;

/// `None` if no brackets hold a board.
pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Option<Vec<Document>>> {
    if memchr::memchr3(b'[', b'{', b'(', text.body.as_bytes()).is_none() {
        return Ok(None);
    }
    let mut search = Search::new(text, context);
    search.run().map_err(|error| error.on_line(search.line_at(search.scanner.at)))?;
    search.finish()
}

/// The brackets that open at some place, one straight after another.
struct Opening<'a> {
    /// How many they are. Counting stops at one over the limit.
    depth: usize,
    has_tuple: bool,
    /// What follows them.
    first: Token<'a>,
}

impl<'a> Opening<'a> {
    fn at(mut scanner: Scanner<'a>) -> Self {
        let mut opening = Self { depth: 0, has_tuple: false, first: Token::End };
        let mut calls = 0;
        while opening.depth <= limits::NESTING && calls <= limits::NESTING {
            opening.first = scanner.next_structure();
            match opening.first {
                Token::Open(b'{') if scanner.is_at_a_key() => break,
                Token::Open(bracket) => {
                    opening.depth += 1;
                    opening.has_tuple |= bracket == b'(';
                }
                Token::Call => calls += 1,
                _ => break,
            }
        }
        opening
    }

    fn starts_with_a_number(&self) -> bool {
        matches!(self.first, Token::Word(word) if parse_value(word).is_some())
    }

    fn is_a_row(&self) -> bool {
        self.depth == 1 && !self.has_tuple && self.starts_with_a_number()
    }
}

/// One pass over a text, and what it has found.
struct Search<'a> {
    text: Text<'a>,
    context: &'a Context<'a>,
    scanner: Scanner<'a>,
    /// The boards in nested square brackets or braces.
    boards: Vec<Document>,
    /// The boards in the fallback spellings, each with its offset.
    fallback_boards: Vec<(usize, Document)>,
    /// How many more of those could not be read, and the first fault with its offset.
    fallback_faults: usize,
    first_fallback_fault: Option<(usize, Error)>,
    /// The keys of the objects around the boards, each with its offset. A key that leads to a board is left out.
    keys: Vec<(usize, &'a str)>,
    /// Whether the text has anything but boards.
    has_surroundings: bool,
    /// Whether some line outside the boards starts as a row of a table would.
    has_bare_rows: bool,
    /// The offset of the first line outside the boards that looks like cells.
    other_cells: Option<usize>,
    /// The offset of the first operator that is applied to a board.
    operator: Option<usize>,
    /// Whether a quote opened before the board. The quote after it then closes a string, and transposes nothing.
    is_in_a_string: bool,
}

impl<'a> Search<'a> {
    fn new(text: Text<'a>, context: &'a Context<'a>) -> Self {
        Self {
            text,
            context,
            scanner: Scanner::new(text.body),
            boards: Vec::new(),
            fallback_boards: Vec::new(),
            fallback_faults: 0,
            first_fallback_fault: None,
            keys: Vec::new(),
            has_surroundings: false,
            has_bare_rows: false,
            other_cells: None,
            operator: None,
            is_in_a_string: false,
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.text.line_of(offset.min(self.text.body.trim_end().len()))
    }

    fn run(&mut self) -> Result<()> {
        let mut previous = Token::End;
        let mut is_in_an_object = false;
        let mut follows_a_board = false;
        loop {
            let before = self.scanner;
            let token = self.scanner.next();
            let starts_line = self.scanner.is_on_a_new_line;
            let mut is_a_board = false;
            match token {
                Token::End => return Ok(()),
                // The quote before a board that is inside a string.
                Token::Word("\"" | "'") if matches!(self.scanner.peek(), Token::Open(_)) => {
                    self.is_in_a_string = true;
                    continue;
                }
                Token::Open(b'{') if self.scanner.is_at_a_key() => {
                    // A key whose value is another object needs no warning. That object's own keys will get one.
                    if previous == Token::Colon {
                        self.keys.pop();
                    }
                    is_in_an_object = true;
                }
                Token::Open(bracket) => {
                    let is_a_value = starts_line
                        || matches!(previous, Token::Colon | Token::Call)
                        || matches!(previous, Token::Word(word) if word.ends_with('='));
                    let is_under_a_key = is_in_an_object && previous == Token::Colon;
                    let opening = Opening::at(before);
                    // A flat list may follow a board only if the two are rows of a table, on a line each.
                    if follows_a_board && opening.is_a_row() && !(starts_line && self.boards.is_empty()) {
                        return Err(Error::invalid(
                            "a row is outside the board; put all the rows in one pair of brackets",
                        ));
                    }
                    is_a_board = self.read_boards(bracket, opening, is_a_value, is_under_a_key)?;
                    if is_a_board {
                        if is_under_a_key {
                            self.keys.pop();
                        }
                        self.look_for_an_operator();
                    }
                }
                Token::Word(key)
                    if is_in_an_object
                        && matches!(previous, Token::Open(b'{') | Token::Comma)
                        && before.is_at_a_key() =>
                {
                    self.keys.truncate(MOST_KEYS);
                    self.keys.push((self.scanner.at, key));
                }
                Token::Word(word) => self.has_bare_rows |= starts_line && parse_value(word).is_some(),
                Token::Comma | Token::Semicolon => self.has_bare_rows |= starts_line,
                _ => {}
            }
            if starts_line && !is_a_board && !matches!(token, Token::Open(_)) && self.other_cells.is_none() {
                let line_start = self.text.body[..self.scanner.at].rfind('\n').map_or(0, |end| end + 1);
                if self.text.body[line_start..].lines().next().is_some_and(looks_like_cells) {
                    self.other_cells = Some(line_start);
                }
            }
            self.has_surroundings |= !is_a_board && token != Token::Comma;
            follows_a_board =
                is_a_board || (follows_a_board && matches!(token, Token::Comma | Token::Semicolon));
            previous = token;
        }
    }

    /// Notes anything just after a board that would make another board of it, such as `* 3`, `.T` or MATLAB's `'`.
    fn look_for_an_operator(&mut self) {
        let after = self.text.body[self.scanner.at..].trim_start_matches([')', ' ']);
        let is_transposed = after.starts_with('\'') && !std::mem::take(&mut self.is_in_a_string);
        if is_transposed
            || ["*", ".T", ".transpose", ".reshape"].iter().any(|operator| after.starts_with(operator))
        {
            self.operator.get_or_insert(self.scanner.at);
        }
    }

    /// The scanner has just passed `bracket`. If that opens a board or a list of boards, this reads them and gives true.
    /// The bracket `is_a_value` if it stands where a program would have a value, and not in the middle of a sentence.
    fn read_boards(
        &mut self,
        bracket: u8,
        opening: Opening<'_>,
        is_a_value: bool,
        is_under_a_key: bool,
    ) -> Result<bool> {
        let Self { context, scanner, .. } = self;
        let start = *scanner;
        let is_empty_board = scanner.at == 1 && ["[]", "{}"].contains(&scanner.text.trim_end());
        let first_word = if let Token::Word(word) = opening.first { word } else { "" };
        let starts_with_a_number = opening.starts_with_a_number();
        let (found, is_fallback) = match opening.depth {
            _ if is_empty_board => (nested_boards(scanner, bracket, 2, context), false),
            2.. if !opening.has_tuple => (nested_boards(scanner, bracket, opening.depth, context), false),
            // Brackets around a nested list, as in `([[0, 1]])`, are passed over.
            2.. if bracket == b'(' && !Opening::at(start).has_tuple && opening.depth > 2 => return Ok(false),
            _ if !is_a_value => return Ok(false),
            2.. if starts_with_a_number && bracket == b'{' => {
                (Err(Error::invalid("a set of tuples is not a matrix; for coordinates, use Life 1.06")), true)
            }
            2.. if starts_with_a_number => (nested_boards(scanner, bracket, opening.depth, context), true),
            1 if parser::row_in(first_word).is_some() => {
                (parser::strings(scanner, bracket, context).map(|one| vec![one]), true)
            }
            // In an object, a flat list is most likely a board whose width is under another key.
            1 if opening.is_a_row() && !is_under_a_key => {
                (parser::flat(scanner, bracket, context).map(|one| vec![one]), true)
            }
            _ => return Ok(false),
        };
        match found {
            Ok(boards) if is_fallback => {
                self.fallback_boards.extend(boards.into_iter().map(|board| (start.at, board)))
            }
            Err(error) if is_fallback => {
                self.fallback_faults += 1;
                self.first_fallback_fault.get_or_insert((self.scanner.at, error));
                self.scanner = start;
                self.scanner.skip_list();
                return Ok(false);
            }
            boards => self.boards.extend(boards?),
        }
        check_count(self.boards.len() + self.fallback_boards.len(), self.context)?;
        Ok(true)
    }

    /// Chooses among the boards that were found, and warns of all that is left out.
    fn finish(mut self) -> Result<Option<Vec<Document>>> {
        let is_flat = |board: &Document| {
            matches!(board.style, Style::Brackets(BracketStyle { rows: RowStyle::Flat, .. }))
        };
        let mut boards = std::mem::take(&mut self.boards);
        if boards.is_empty() {
            // Several flat lists are the rows of one table, and a flat list among bare rows is a title. Both cases are
            // left to the parser of tables.
            let flat_lists = self.fallback_boards.iter().filter(|(_, board)| is_flat(board)).count();
            let others = self.fallback_boards.len() - flat_lists;
            if others == 0 && (self.has_bare_rows || flat_lists + self.fallback_faults > 1) {
                return Ok(None);
            } else if let Some((at, error)) = self.first_fallback_fault.take() {
                return Err(error.on_line(self.line_at(at)));
            }
            self.fallback_boards.retain(|(_, board)| others == 0 || !is_flat(board));
            boards.extend(self.fallback_boards.drain(..).map(|(_, board)| board));
        }
        let Some(first) = boards.first_mut() else { return Ok(None) };
        first.has_surroundings = self.has_surroundings || self.scanner.has_met_a_comment;
        if let Some((at, _)) = self.fallback_boards.iter().find(|(_, board)| !is_flat(board)) {
            first.warn(
                self.line_at(*at),
                "this may be another board, in another spelling, and it is left out",
            );
        }
        if let Some(at) = self.other_cells {
            first.warn_of_other_cells(self.line_at(at));
        }
        if let Some(at) = self.operator {
            first.warn(
                self.line_at(at),
                "the board is read as it is written, and what follows it is not applied",
            );
        } else if is_flat(first) && self.has_surroundings {
            first
                .warnings
                .push("the list is flat, so it is read as one row; for more, put each in brackets".into());
        }
        if let Some((at, _)) = self.keys.first() {
            let keys = Vec::from_iter(self.keys.iter().map(|(_, key)| excerpt(key))).join(", ");
            let advice = "a rule and edges have to be given apart from the file";
            first.warn(self.line_at(*at), format_args!("only the board is read, and not {keys}; {advice}"));
        }
        Ok(Some(boards))
    }
}

/// Reads one board if the brackets open two deep, or a list of them if three.
fn nested_boards(
    scanner: &mut Scanner<'_>,
    open: u8,
    depth: usize,
    context: &Context<'_>,
) -> Result<Vec<Document>> {
    let mut boards = Vec::new();
    match depth {
        2 => boards.push(parser::nested(scanner, open, context)?),
        limits::NESTING => parser::items(scanner, open, |scanner, open| {
            boards.push(parser::nested(scanner, open, context)?);
            check_count(boards.len(), context)
        })?,
        _ => return Err(Error::too_large(format!("the brackets are nested over {} deep", limits::NESTING))),
    }
    Ok(boards)
}

fn check_count(boards: usize, context: &Context<'_>) -> Result<()> {
    if boards > 1 + context.memory / BYTES_PER_BOARD {
        return Err(Error::over_memory("the list of boards", context.memory));
    }
    Ok(())
}

pub(super) fn write(board: &Board, style: BracketStyle, out: &mut dyn Write) -> Result<()> {
    // The shape or the states may have changed since the board was read, to ones that its spelling cannot hold.
    let (width, height) = (board.area().width(), board.area().height());
    let is_possible = match style.rows {
        RowStyle::Nested(b'(') => width > 1 && height > 1,
        RowStyle::Nested(_) => true,
        RowStyle::Strings => width > 1 && height > 0 && board.planes().len() <= 3,
        RowStyle::Semicolons => width > 0 && height > 0,
        RowStyle::Flat => width > 0 && height == 1,
    };
    let BracketStyle { outer, rows, separator, row_per_line } =
        if is_possible { style } else { BracketStyle::JSON };
    let pair = |open: u8| [open, closing(open)].map(|bracket| char::from(bracket).to_string());
    let ([row_start, row_end], between_values, between_rows) = match rows {
        RowStyle::Nested(inner) => (pair(inner), separator, separator),
        RowStyle::Strings => (["\"".into(), "\"".into()], "", separator),
        RowStyle::Semicolons | RowStyle::Flat => (Default::default(), separator, "; "),
    };
    let between_rows =
        if row_per_line { format!("{}\n ", between_rows.trim_end()) } else { between_rows.into() };
    let spelling = Spelling {
        separator: between_values,
        row_start: &row_start,
        row_end: &row_end,
        between_rows: &between_rows,
        ..Spelling::decimal()
    };
    let [open, close] = pair(outer);
    out.write_all(open.as_bytes())?;
    write_rows(board, &spelling, out)?;
    Ok(writeln!(out, "{close}")?)
}
