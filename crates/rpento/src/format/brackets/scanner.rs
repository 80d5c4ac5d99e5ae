//! Cutting the source code of a matrix into tokens, in a way that suits most languages.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Open(u8),
    Close(u8),
    /// A name and the `(` after it, such as `np.array(`. That bracket holds no row.
    Call,
    Comma,
    Semicolon,
    Colon,
    /// A value or a name. A string is one word, with its quotes, and so is a call such as `np.int64(1)`.
    Word(&'a str),
    End,
}

/// The bracket that closes `open`.
pub fn closing(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}

/// A place in a text. A copy of it can look ahead.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Whether a line ended just before the last token.
    pub is_on_a_new_line: bool,
    pub has_met_a_comment: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, is_on_a_new_line: true, has_met_a_comment: false }
    }

    fn skip_blanks_and_comments(&mut self) {
        self.is_on_a_new_line = self.at == 0;
        loop {
            let rest = &self.text[self.at..];
            let comment_length = match rest.as_bytes() {
                [blank @ (b' ' | b'\t' | b'\n' | b'\\'), ..] => {
                    self.is_on_a_new_line |= *blank == b'\n';
                    self.at += 1;
                    continue;
                }
                // MATLAB's comments start with a percent sign.
                [b'#', ..] | [b'/', b'/', ..] | [b'%', b' ', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
            self.at += comment_length;
            self.has_met_a_comment = true;
        }
    }

    pub fn next(&mut self) -> Token<'a> {
        self.skip_blanks_and_comments();
        let rest = &self.text[self.at..];
        let (token, length) = match rest.as_bytes().first() {
            None => (Token::End, 0),
            Some(&byte @ (b'[' | b'{' | b'(')) => (Token::Open(byte), 1),
            Some(&byte @ (b']' | b'}' | b')')) => (Token::Close(byte), 1),
            // This closes a string that holds a board, or else transposes a matrix in MATLAB.
            Some(b'"' | b'\'') if self.text[..self.at].ends_with([']', '}']) => (Token::Word(&rest[..1]), 1),
            Some(b',') => (Token::Comma, 1),
            Some(b';') => (Token::Semicolon, 1),
            Some(b':') => (Token::Colon, 1),
            // Nearly every word of a large board is one digit.
            Some(b'0'..=b'9') if rest[1..].starts_with(',') => (Token::Word(&rest[..1]), 1),
            Some(_) => word_or_call(rest),
        };
        self.at += length;
        token
    }

    pub fn peek(mut self) -> Token<'a> {
        self.next()
    }

    /// The next token, past what a language puts before a nested list: `vec!` or `new int[]`.
    pub fn next_structure(&mut self) -> Token<'a> {
        match self.next() {
            Token::Word("vec!") => self.next(),
            Token::Word("new") => {
                // Skip the type and its two brackets.
                for _ in 0..3 {
                    self.next();
                }
                self.next()
            }
            token => token,
        }
    }

    /// Moves past the bracket that closes the one just passed.
    pub fn skip_list(&mut self) {
        let mut depth = 1;
        while depth > 0 {
            match self.next() {
                Token::Open(_) | Token::Call => depth += 1,
                Token::Close(_) => depth -= 1,
                Token::End => return,
                _ => {}
            }
        }
    }

    /// Whether a name and a colon come next, as in a JSON object or a Python dictionary.
    pub fn is_at_a_key(mut self) -> bool {
        matches!((self.next(), self.next()), (Token::Word(_), Token::Colon))
    }
}

/// The token that `text` starts with, and its length. The text does not start with punctuation.
fn word_or_call(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let word = |length: usize| (Token::Word(&text[..length]), length);
    if matches!(bytes[0], b'"' | b'\'') {
        let end = find(bytes, 1, |byte| byte == bytes[0] || byte == b'\n');
        // A string that holds a whole board is scanned as if it had no quotes.
        if bytes.get(end) == Some(&bytes[0])
            && !["[[", "[ [", "{{"].iter().any(|nest| text[..end].contains(nest))
        {
            return word(end + 1);
        }
    }
    let end = find(bytes, 1, |byte| {
        matches!(
            byte,
            b'[' | b']' | b'{' | b'}' | b'(' | b')' | b',' | b';' | b':' | b' ' | b'\t' | b'\n' | b'#' | b'/'
        )
    });
    let ends_like_a_name = bytes[end - 1].is_ascii_alphanumeric() || bytes[end - 1] == b'_';
    if bytes.get(end) != Some(&b'(') || !ends_like_a_name {
        return word(end);
    }
    // A call with one plain argument, such as `np.int64(1)`, is a value. Any other may have a board inside.
    let close = find(bytes, end + 1, |byte| matches!(byte, b'(' | b')' | b'[' | b'{' | b',' | b'\n'));
    if bytes.get(close) == Some(&b')') { word(close + 1) } else { (Token::Call, end + 1) }
}

/// The offset of the first wanted byte at or after `from`, or else the end.
fn find(bytes: &[u8], from: usize, is_wanted: impl Fn(u8) -> bool) -> usize {
    (from..bytes.len()).find(|&at| is_wanted(bytes[at])).unwrap_or(bytes.len())
}
