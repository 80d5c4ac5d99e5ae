//! Matrices in brackets, as JSON, Python, Java, C, Rust, MATLAB and numpy's printout write them.
//!
//! The text may be a whole program, so it is searched for the brackets that hold a board. Nested square brackets or
//! braces always do. Tuples and plain lists have many other uses, so they count only where there are none of those.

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
    /// How many they are, up to one over the limit.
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
    /// Those in nested square brackets or braces.
    boards: Vec<Document>,
    /// Those in other spellings, each with its offset.
    lesser_boards: Vec<(usize, Document)>,
    /// How many more of those could not be read, and the first fault with its offset.
    lesser_faults: usize,
    first_lesser_fault: Option<(usize, Error)>,
    /// The keys of the objects around the boards, but for those that hold one, and the offset of the first.
    keys: Vec<(usize, &'a str)>,
    /// Whether there is anything but boards, and whether some of that starts a line as a row of a table would.
    has_surroundings: bool,
    has_bare_rows: bool,
    /// The offsets of the first line outside the boards that looks like cells, and of the first operator on a board.
    other_cells: Option<usize>,
    operator: Option<usize>,
    is_in_a_string: bool,
}

impl<'a> Search<'a> {
    fn new(text: Text<'a>, context: &'a Context<'a>) -> Self {
        Self {
            text,
            context,
            scanner: Scanner::new(text.body),
            boards: Vec::new(),
            lesser_boards: Vec::new(),
            lesser_faults: 0,
            first_lesser_fault: None,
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
        let (mut previous, mut is_in_an_object, mut follows_a_board) = (Token::End, false, false);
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
                    // A key whose value is another object is only the way to that one.
                    self.keys.pop_if(|_| previous == Token::Colon);
                    is_in_an_object = true;
                }
                Token::Open(bracket) => {
                    let is_a_value = starts_line
                        || matches!(previous, Token::Colon | Token::Call)
                        || matches!(previous, Token::Word(word) if word.ends_with('='));
                    let is_under_a_key = is_in_an_object && previous == Token::Colon;
                    let opening = Opening::at(before);
                    // Bare rows may follow one another, but only a line each.
                    if follows_a_board && opening.is_a_row() && !(starts_line && self.boards.is_empty()) {
                        return Err(Error::invalid(
                            "a row is outside the board; put all the rows in one pair of brackets",
                        ));
                    }
                    is_a_board = self.read_boards(bracket, opening, is_a_value, is_under_a_key)?;
                    if is_a_board {
                        self.keys.pop_if(|_| is_under_a_key);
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
                let line = self.text.body[..self.scanner.at].rfind('\n').map_or(0, |end| end + 1);
                self.other_cells =
                    self.text.body[line..].lines().next().filter(|line| looks_like_cells(line)).map(|_| line);
            }
            self.has_surroundings |= !is_a_board && token != Token::Comma;
            follows_a_board =
                is_a_board || follows_a_board && matches!(token, Token::Comma | Token::Semicolon);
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

    /// Reads what `bracket`, which has just been passed, opens, if that is a board or a list of them. Says whether it was.
    /// It `is_a_value` if it stands where a program would have one, and not in the middle of a sentence.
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
        let (found, is_lesser) = match opening.depth {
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
            Ok(boards) if is_lesser => {
                self.lesser_boards.extend(boards.into_iter().map(|board| (start.at, board)))
            }
            Err(error) if is_lesser => {
                self.lesser_faults += 1;
                self.first_lesser_fault.get_or_insert((self.scanner.at, error));
                self.scanner = start;
                self.scanner.skip_list();
                return Ok(false);
            }
            boards => self.boards.extend(boards?),
        }
        check_count(self.boards.len() + self.lesser_boards.len(), self.context).map(|()| true)
    }

    fn finish(mut self) -> Result<Option<Vec<Document>>> {
        let is_flat = |board: &Document| {
            matches!(board.style, Style::Brackets(BracketStyle { rows: RowStyle::Flat, .. }))
        };
        let mut boards = std::mem::take(&mut self.boards);
        if boards.is_empty() {
            // Several flat lists are the rows of one table, and one among bare rows is a title. Those are left to it.
            let flat_lists = self.lesser_boards.iter().filter(|(_, board)| is_flat(board)).count();
            let others = self.lesser_boards.len() - flat_lists;
            if others == 0 && (self.has_bare_rows || flat_lists + self.lesser_faults > 1) {
                return Ok(None);
            } else if let Some((at, error)) = self.first_lesser_fault.take() {
                return Err(error.on_line(self.line_at(at)));
            }
            self.lesser_boards.retain(|(_, board)| others == 0 || !is_flat(board));
            boards.extend(self.lesser_boards.drain(..).map(|(_, board)| board));
        }
        let Some(first) = boards.first_mut() else { return Ok(None) };
        first.has_surroundings = self.has_surroundings || self.scanner.has_met_a_comment;
        if let Some((at, _)) = self.lesser_boards.iter().find(|(_, board)| !is_flat(board)) {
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
    match boards > 1 + context.memory / BYTES_PER_BOARD {
        true => Err(Error::over_memory("the list of boards", context.memory)),
        false => Ok(()),
    }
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
