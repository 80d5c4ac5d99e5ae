//! Cutting a stream of RLEs, or of apgcodes, into one part for each pattern, as the text arrives.

use std::io::{BufRead, BufReader, Read};

use super::{Document, Reader, apgcode, clean};
use crate::basics::{Error, Result};

/// The most bytes of one pattern, with the comments before it.
const LONGEST_PART: usize = 16 << 20;

/// The text of one pattern.
#[derive(Default)]
pub(crate) struct PatternText {
    text: Vec<u8>,
    /// The lines of the stream before it.
    lines_before: usize,
    /// The first of its own that is neither blank nor a comment, counted in the stream.
    first_line: Option<usize>,
    has_a_header: bool,
}

impl PatternText {
    /// The length of its text.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn line(&self) -> usize {
        self.first_line.unwrap_or(self.lines_before + 1)
    }

    /// An error has the number of its line in the stream.
    pub fn read(&self, reader: &Reader) -> Result<Document> {
        let in_the_stream = |error: Error| error.after_lines(self.lines_before).on_line(self.line());
        match <[_; 1]>::try_from(reader.read(&self.text[..]).map_err(in_the_stream)?) {
            Ok([document]) => Ok(document),
            Err(_) => Err(Error::invalid("this is neither an RLE nor an apgcode").on_line(self.line())),
        }
    }
}

/// Gives each part of `input` to `take`, until that says to stop.
pub(crate) fn split_stream(input: impl Read, take: impl FnMut(PatternText) -> bool) -> Result<()> {
    let mut input = BufReader::new(input);
    if clean::is_gzip(input.fill_buf()?) {
        split_plain(clean::gunzip(input), take).map_err(clean::explain_gzip)
    } else {
        split_plain(input, take)
    }
}

fn split_plain(input: impl Read, take: impl FnMut(PatternText) -> bool) -> Result<()> {
    let mut input = BufReader::new(clean::Decoding::new(input));
    clean::refuse_binary(input.fill_buf()?)?;
    let mut splitter = StreamSplitter {
        part: PatternText::default(),
        lines: 0,
        follows_an_rle: false,
        is_wanted: true,
        take,
    };
    let mut bytes = Vec::new();
    while splitter.is_wanted
        && input.by_ref().take(LONGEST_PART as u64 + 1).read_until(b'\n', &mut bytes)? > 0
    {
        if splitter.part.text.len() + bytes.len() > LONGEST_PART {
            return Err(Error::too_large("this soup is over 16 MiB long").on_line(splitter.part.line()));
        }
        // Old Macs end a line with a return alone, and DOS editors end a file with Ctrl-Z.
        let length = bytes.iter().rposition(|byte| !b"\r\n\x1a".contains(byte)).map_or(0, |last| last + 1);
        bytes[..length].split(|&byte| byte == b'\r').for_each(|line| splitter.add_line(line));
        bytes.clear();
    }
    // The last RLE may lack its `!`.
    splitter.finish_part();
    Ok(())
}

struct StreamSplitter<F> {
    part: PatternText,
    /// Those that have been read to their end.
    lines: usize,
    /// Whatever follows an RLE's `!` is a remark, up to the next pattern.
    follows_an_rle: bool,
    is_wanted: bool,
    take: F,
}

impl<F: FnMut(PatternText) -> bool> StreamSplitter<F> {
    fn add_line(&mut self, line: &[u8]) {
        let mut rest = self.add_up_to_an_end(line);
        // Another RLE may follow on the same line.
        while is_header(rest.trim_ascii()) || rest.contains(&b'!') && !is_prose(rest) {
            rest = self.add_up_to_an_end(rest);
        }
        self.lines += 1;
    }

    /// Gives what is left of the `line` after the end of a pattern.
    fn add_up_to_an_end<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        let words = line.trim_ascii();
        let (is_code, is_header) = (str::from_utf8(words).is_ok_and(apgcode::is_apgcode), is_header(words));
        let is_prose = !is_header && !self.part.has_a_header && is_prose(words);
        // Plaintext starts its comments with the `!` that would end an RLE, if one had begun.
        let is_comment = words.starts_with(b"#") || words.starts_with(b"!") && self.part.first_line.is_none();
        let is_remark = words.is_empty() || is_comment || is_prose && self.follows_an_rle;
        if is_code || is_header && self.part.has_a_header {
            self.finish_part();
        }
        let part = &mut self.part;
        if part.text.is_empty() {
            part.lines_before = self.lines;
        }
        let bang = if !is_remark && !is_prose { line.iter().position(|&byte| byte == b'!') } else { None };
        let (own, rest) = line.split_at(bang.map_or(line.len(), |bang| bang + 1));
        part.text.extend(if is_remark && !words.starts_with(b"#") { &[] } else { own });
        part.text.push(b'\n');
        part.has_a_header |= is_header;
        if !is_remark {
            part.first_line.get_or_insert(self.lines + 1);
            self.follows_an_rle = bang.is_some();
        }
        if is_code || bang.is_some() {
            self.finish_part();
        }
        rest
    }

    /// Hands over the part so far, unless it is only remarks.
    fn finish_part(&mut self) {
        let part = std::mem::take(&mut self.part);
        self.is_wanted = self.is_wanted && (part.first_line.is_none() || (self.take)(part));
    }
}

/// Whether a trimmed `line` starts as `x = 3, y = 3` does.
fn is_header(line: &[u8]) -> bool {
    matches!(line, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}

/// Whether the `text` before any `!` has two words, and a letter that the runs of a two-state RLE never have.
fn is_prose(text: &[u8]) -> bool {
    let text = text.split(|&byte| byte == b'!').next().unwrap_or(text).trim_ascii();
    text.contains(&b' ') && text.iter().any(|byte| byte.is_ascii_lowercase() && !b"bo".contains(byte))
}
