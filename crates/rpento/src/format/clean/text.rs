//! A piece of the input that remembers its line number, for messages.

/// Text, with the number of its first line in the whole input.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub body: &'a str,
    pub first_line: usize,
}

impl<'a> Text<'a> {
    /// The whole of an input.
    pub fn new(body: &'a str) -> Self {
        Self { body, first_line: 1 }
    }

    /// Each line, with its number.
    pub fn lines(self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        (self.first_line..).zip(self.body.lines())
    }

    /// The number of the line that holds byte `offset`. It takes a pass over the text, so it is for errors.
    pub fn line_of(self, offset: usize) -> usize {
        self.first_line + memchr::memchr_iter(b'\n', &self.body.as_bytes()[..offset]).count()
    }

    /// The text from byte `offset` on.
    pub fn from(self, offset: usize) -> Self {
        Self { body: &self.body[offset..], first_line: self.line_of(offset) }
    }

    /// The text after the line that has `part`, which is a slice of it.
    pub fn below(self, part: &str) -> Self {
        let start = self.offset_of(part);
        self.from(self.body[start..].find('\n').map_or(self.body.len(), |end| start + end + 1))
    }

    /// The text before byte `offset`.
    pub fn up_to(self, offset: usize) -> Self {
        Self { body: &self.body[..offset], ..self }
    }

    /// The text from its first line that is not blank.
    pub fn without_blank_start(self) -> Self {
        let blank = &self.body[..self.body.len() - self.body.trim_start().len()];
        self.from(blank.rfind('\n').map_or(0, |end| end + 1))
    }

    /// Where `part`, which is a slice of the text, starts.
    pub fn offset_of(self, part: &str) -> usize {
        part.as_ptr() as usize - self.body.as_ptr() as usize
    }
}
