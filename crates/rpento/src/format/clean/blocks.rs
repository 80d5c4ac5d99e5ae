//! Text that is too long to hold, a block of whole lines at a time.

use std::io::Read;

use super::{Decoding, Text, to_text};
use crate::basics::{Error, Result};

/// A block has at least this many bytes and lines, less a part of a line, unless it is the last.
const BLOCK_BYTES: u64 = 1 << 18;
const BLOCK_LINES: usize = 8;

pub struct Blocks<'a> {
    input: Box<dyn Read + 'a>,
    /// The most bytes of a block.
    limit: usize,
    current: String,
    first_line: usize,
    /// The start of the line after the current block.
    leftover: Vec<u8>,
}

impl<'a> Blocks<'a> {
    /// Reads the first block.
    pub fn new(input: impl Read + 'a, limit: usize) -> Result<Self> {
        let input = Box::new(Decoding::new(input));
        let mut blocks = Self { input, limit, current: String::new(), first_line: 1, leftover: Vec::new() };
        blocks.advance()?;
        Ok(blocks)
    }

    pub fn current(&self) -> Text<'_> {
        Text { body: &self.current, first_line: self.first_line }
    }

    /// Goes on to the next block, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.first_line = self.current().line_of(self.current.len());
        self.current = String::new();
        let mut bytes = std::mem::take(&mut self.leftover);
        // These are the counts of the two characters that can end a line.
        let mut line_ends = [(b'\n', 0), (b'\r', 0)];
        loop {
            let start = bytes.len();
            if self.input.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes)? < BLOCK_BYTES as usize {
                break;
            } else if bytes.len() > self.limit {
                let fault = format!("{BLOCK_LINES} lines of the text are more than there is memory for");
                return Err(Error::too_large(fault).on_line(self.first_line));
            }
            for (end, count) in &mut line_ends {
                *count += memchr::memchr_iter(*end, &bytes[start..]).count();
            }
            if line_ends.iter().any(|&(_, count)| count >= BLOCK_LINES) {
                // A return ends a line by itself only in text that has no line feeds.
                let end = memchr::memrchr(b'\n', &bytes).or_else(|| memchr::memrchr(b'\r', &bytes));
                self.leftover = bytes.split_off(end.map_or(0, |end| end + 1));
                break;
            }
        }
        self.current = to_text(bytes)?.0;
        Ok(!self.current.is_empty())
    }
}
