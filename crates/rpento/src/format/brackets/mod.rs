//! Matrices in brackets, as JSON, Python, Java, C, Rust, MATLAB and numpy's printout write them.
//!
//! The text may be a whole program, so it is searched for the brackets that hold a board. Nested square brackets or
//! braces always do. Tuples and plain lists have many other uses, so they count only where there are none of those.
//! They are the *fallback* spellings, along with rows as strings and sets of coordinates.

mod changes;
mod parser;
mod scanner;

use std::collections::VecDeque;
use std::io::Write;

use scanner::{Scanner, Token, closing};

use super::common::settings::{self, StatedSetting};
use super::common::{
    BracketStyle, Context, Document, Format, RowStyle, Spelling, Style, Text, looks_like_cells, parse_value,
    write_rows,
};
use crate::basics::{Error, Loss, Result, limits};
use crate::pattern::Board;

/// `None` if no brackets hold a board.
pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Option<Vec<Document>>> {
    if memchr::memchr3(b'[', b'{', b'(', text.body.as_bytes()).is_none() {
        return Ok(None);
    }
    let mut search = BoardFinder { text, context, scanner: Scanner::new(text.body), found: Found::default() };
    search.found.settings = settings::find(text)?.into();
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
struct BoardFinder<'a> {
    text: Text<'a>,
    context: &'a Context<'a>,
    scanner: Scanner<'a>,
    found: Found<'a>,
}

#[derive(Default)]
struct Found<'a> {
    /// The boards in nested square brackets or braces.
    boards: Vec<Document>,
    /// The boards in the fallback spellings, each with its offset.
    fallback_boards: Vec<(usize, Document)>,
    /// How many more of those could not be read, and the first fault with its offset.
    fallback_faults: usize,
    first_fallback_fault: Option<(usize, Error)>,
    /// The settings whose scopes have not been reached, those around the last board, and one that had no board.
    settings: VecDeque<StatedSetting<'a>>,
    in_scope: Vec<StatedSetting<'a>>,
    unused: Option<StatedSetting<'a>>,
    /// Whether the text has anything but boards.
    has_surroundings: bool,
    /// Whether some line outside the boards starts as a row of a table would.
    has_bare_rows: bool,
    /// The offset of the first line outside the boards that looks like cells.
    other_cells: Option<usize>,
}

impl<'a> BoardFinder<'a> {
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
                Token::Word("\"" | "'") if matches!(self.scanner.peek(), Token::Open(_)) => continue,
                Token::Open(b'{') if self.scanner.is_at_a_key() => is_in_an_object = true,
                Token::Open(bracket) => {
                    let is_a_value = starts_line
                        || matches!(previous, Token::Colon | Token::Call)
                        || matches!(previous, Token::Word(word) if word.ends_with('='));
                    let is_under_a_key = is_in_an_object && previous == Token::Colon;
                    let opening = Opening::at(before);
                    // A flat list may follow a board only if the two are rows of a table, on a line each.
                    if follows_a_board && opening.is_a_row() && !(starts_line && self.found.boards.is_empty())
                    {
                        return Err(Error::invalid(
                            "a row is outside the board; put all the rows in one pair of brackets",
                        ));
                    }
                    is_a_board = self.read_boards(bracket, opening, is_a_value, is_under_a_key)?;
                }
                Token::Word(word) => self.found.has_bare_rows |= starts_line && parse_value(word).is_some(),
                Token::Comma | Token::Semicolon => self.found.has_bare_rows |= starts_line,
                _ => {}
            }
            if starts_line
                && !is_a_board
                && !matches!(token, Token::Open(_))
                && self.found.other_cells.is_none()
            {
                let line_start = self.text.body[..self.scanner.at].rfind('\n').map_or(0, |end| end + 1);
                if self.text.body[line_start..].lines().next().is_some_and(looks_like_cells) {
                    self.found.other_cells = Some(line_start);
                }
            }
            self.found.has_surroundings |= !is_a_board && token != Token::Comma;
            follows_a_board =
                is_a_board || (follows_a_board && matches!(token, Token::Comma | Token::Semicolon));
            previous = token;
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
        let start = self.scanner;
        let is_empty_board = start.at == 1 && ["[]", "{}"].contains(&start.text.trim_end());
        let first_word = if let Token::Word(word) = opening.first { word } else { "" };
        let is_a_set = bracket == b'{' && opening.has_tuple || start.text[..start.at - 1].ends_with("set(");
        let is_pairs = opening.depth == 2
            && opening.starts_with_a_number()
            && (is_a_set || self.context.has_coordinates);
        let (parse, is_fallback): (parser::ParseSpelling, _) = match opening.depth {
            _ if is_empty_board => (parser::nested, false),
            _ if is_pairs && (is_a_value || !opening.has_tuple) || parser::starts_with_a_point(start) => {
                (parser::points, true)
            }
            // Rust writes the type of a board as `[[u8; 3]; 3]`.
            _ if ["bool", "u8", "i8", "u32", "i32", "usize"].contains(&first_word) => return Ok(false),
            2 if !opening.has_tuple => (parser::nested, false),
            3.. if !opening.has_tuple => (parser::several, false),
            // Brackets around a nested list, as in `([[0, 1]])`, are passed over.
            3.. if bracket == b'(' && !Opening::at(start).has_tuple => return Ok(false),
            _ if !is_a_value => return Ok(false),
            2 if opening.starts_with_a_number() => (parser::nested, true),
            3.. if opening.starts_with_a_number() => (parser::several, true),
            1 if parser::row_in(first_word).is_some() => (parser::strings, true),
            // In an object, a flat list is most likely a board whose width is under another key.
            1 if opening.is_a_row() && !is_under_a_key => (parser::flat, true),
            _ => return Ok(false),
        };
        if opening.depth > limits::NESTING {
            return Err(Error::too_large(format!("the brackets are nested over {} deep", limits::NESTING)));
        }
        match self.read_under_settings(parse, bracket) {
            Ok(boards) if is_fallback => {
                self.found.fallback_boards.extend(boards.into_iter().map(|board| (start.at, board)))
            }
            Err(error) if is_fallback => {
                self.found.fallback_faults += 1;
                self.found.first_fallback_fault.get_or_insert((self.scanner.at, error));
                self.scanner = start;
                self.scanner.skip_list();
                return Ok(false);
            }
            boards => self.found.boards.extend(boards?),
        }
        parser::check_count(self.found.boards.len() + self.found.fallback_boards.len(), self.context)?;
        Ok(true)
    }

    /// Reads what `bracket` has opened, under all that the text around it says.
    fn read_under_settings(&mut self, parse: parser::ParseSpelling, bracket: u8) -> Result<Vec<Document>> {
        let (start, Found { settings, in_scope, unused, .. }) = (self.scanner.at - 1, &mut self.found);
        in_scope.retain(|setting| setting.scope.contains(&start));
        while settings.front().is_some_and(|setting| setting.scope.start <= start) {
            match settings.pop_front() {
                Some(setting) if setting.scope.contains(&start) => in_scope.push(setting),
                passed => *unused = unused.take().or(passed),
            }
        }
        let (blank, context) = settings::start(in_scope, self.context)?;
        let mut boards = parse(&mut self.scanner, bracket, &context)?;
        for board in &mut boards {
            settings::apply(in_scope, blank.pattern.topology(), board)?;
        }
        if let Some(change) =
            boards.first().and_then(|first| changes::find(self.text.body, start..self.scanner.at, first))
        {
            boards[0].lose(
                Loss::Skipped,
                None,
                format_args!("nothing is evaluated, and '{change}' would change the board"),
            );
        }
        Ok(boards)
    }

    /// Chooses among the boards that were found, and notes all that is left out.
    fn finish(mut self) -> Result<Option<Vec<Document>>> {
        let is_flat = |board: &Document| {
            matches!(board.style, Style::Brackets(BracketStyle { rows: RowStyle::Flat, .. }))
        };
        let mut found = std::mem::take(&mut self.found);
        if found.boards.is_empty() {
            // Several flat lists are the rows of one table, and a flat list among bare rows is a title. Both cases are
            // left to the parser of tables.
            let flat_lists = found.fallback_boards.iter().filter(|(_, board)| is_flat(board)).count();
            let others = found.fallback_boards.len() - flat_lists;
            if others == 0 && (found.has_bare_rows || flat_lists + found.fallback_faults > 1) {
                return Ok(None);
            } else if let Some((at, error)) = found.first_fallback_fault {
                return Err(error.on_line(self.line_at(at)));
            }
            found.fallback_boards.retain(|(_, board)| others == 0 || !is_flat(board));
            found.boards.extend(found.fallback_boards.drain(..).map(|(_, board)| board));
        }
        let Some(first) = found.boards.first_mut() else { return Ok(None) };
        first.has_surroundings |= found.has_surroundings || self.scanner.has_met_a_comment;
        // A program may well have the offsets of a cell's neighbours beside its board.
        let is_offsets =
            |board: &Document| board.format == Format::Coordinates && board.pattern.get(-1, 0) != 0;
        if let Some((at, _)) =
            found.fallback_boards.iter().find(|(_, board)| !is_flat(board) && !is_offsets(board))
        {
            first.lose(Loss::Skipped, self.line_at(*at), "this may be another board, in another spelling");
        }
        if let Some(at) = found.other_cells {
            first.skip_other_cells(self.line_at(at));
        }
        if let Some(setting) = found.unused.as_ref().or(found.settings.front()) {
            setting.refuse(first);
        }
        let length = first.pattern.topology().width().unwrap_or(0);
        if is_flat(first) && first.has_surroundings && length > 1 && length.isqrt().pow(2) == length {
            first.lose(
                Loss::Guess,
                None,
                "this flat list may be one row, or may be a square board; put each row in brackets",
            );
        }
        settings::refuse_other_rules(self.text, &mut found.boards, self.context);
        Ok(Some(found.boards))
    }
}

pub(super) fn write(
    board: &Board,
    style: BracketStyle,
    cells: Spelling<'_>,
    out: &mut dyn Write,
) -> Result<()> {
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
        ..cells
    };
    let [open, close] = pair(outer);
    out.write_all(open.as_bytes())?;
    write_rows(board, &spelling, out)?;
    Ok(writeln!(out, "{close}")?)
}
