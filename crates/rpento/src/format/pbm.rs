//! Portable bitmaps: `P1` in digits, and `P4` in bits with each row padded to a byte, high bit first.

use std::io::{self, BufRead, Write};

use super::common::{Encoding, Head, Packer, Spelling, write_rows};
use crate::basics::{Area, Error, Result, limits};
use crate::pattern::{Board, Pattern};

/// TextReader of a row that are handled at a time.
const CHUNK_BYTES: usize = 8192;

/// The most comments that are kept, and the most bytes of each. They bound the memory that a header can take.
const MOST_COMMENTS: usize = 8192;
const LONGEST_COMMENT: usize = 8192;

/// The format allows no longer line in a plain file.
const LONGEST_LINE: usize = 70;

pub(super) fn is_pbm(start: &[u8]) -> bool {
    matches!(start, [b'P', b'1' | b'4', next, ..] if next.is_ascii_whitespace() || *next == b'#')
}

/// Reads the parts of a file that are text, a byte at a time.
struct TextReader<'a, R> {
    input: &'a mut R,
    /// Where comments go. Those after the header are passed over.
    notes: Option<&'a mut Pattern>,
}

impl<R: BufRead> TextReader<'_, R> {
    fn next(&mut self) -> Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied();
        self.input.consume(byte.is_some().into());
        Ok(byte)
    }

    /// The next byte, with a comment read as the line break that ends it.
    fn next_outside_comments(&mut self) -> Result<Option<u8>> {
        let byte = self.next()?;
        if byte != Some(b'#') {
            return Ok(byte);
        }
        let mut comment = Vec::new();
        while let Some(byte) = self.next()?.filter(|byte| !b"\r\n".contains(byte)) {
            if comment.len() < LONGEST_COMMENT {
                comment.push(byte);
            }
        }
        if let Some(notes) = self.notes.as_mut().filter(|notes| notes.comments.len() < MOST_COMMENTS) {
            notes.add_comment(&String::from_utf8_lossy(&comment));
        }
        Ok(Some(b'\n'))
    }

    fn next_visible(&mut self) -> Result<Option<u8>> {
        loop {
            match self.next_outside_comments()? {
                Some(byte) if byte.is_ascii_whitespace() => {}
                other => return Ok(other),
            }
        }
    }

    /// Reads a number, and the one blank after it.
    fn size(&mut self, what: &str) -> Result<i64> {
        let mut byte = self.next_visible()?;
        let mut size = None;
        while let Some(digit @ b'0'..=b'9') = byte {
            size = Some(size.unwrap_or(0u64).min(limits::EXTENT as u64) * 10 + u64::from(digit - b'0'));
            byte = self.next_outside_comments()?;
        }
        let size = if byte.is_none_or(|byte| byte.is_ascii_whitespace()) { size } else { None };
        let size = size.ok_or_else(|| Error::invalid(format!("the PBM header has no {what}")))?;
        i64::try_from(size)
            .ok()
            .filter(|&size| size <= limits::EXTENT)
            .ok_or_else(|| Error::too_large(format!("the {what} is over 2^60")))
    }
}

pub(super) fn read_head(input: &mut impl BufRead) -> Result<Head> {
    let mut notes = Pattern::new();
    let mut bytes = TextReader { input, notes: Some(&mut notes) };
    let magic = [bytes.next()?, bytes.next()?];
    let encoding = if magic == [Some(b'P'), Some(b'1')] { Encoding::Digits } else { Encoding::Bits };
    let lines = Area::new(0, 0, bytes.size("width")?, bytes.size("height")?);
    Ok(Head { encoding, lines, by_columns: false, batch: Vec::new(), notes })
}

pub(super) fn read_digits(input: &mut impl BufRead, count: usize, packer: &mut Packer) -> Result<()> {
    let mut bytes = TextReader { input, notes: None };
    (0..count).try_for_each(|_| match bytes.next_visible()? {
        Some(digit @ (b'0' | b'1')) => packer.push_bits(&[(digit - b'0').into()], 1),
        Some(other) => {
            Err(packer.fault(0, |place| format!("'{}' at {place} is neither 0 nor 1", char::from(other))))
        }
        None => Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
    })
}

pub(super) fn read_bits(
    input: &mut impl BufRead,
    count: usize,
    buffer: &mut Vec<u8>,
    packer: &mut Packer,
) -> Result<()> {
    for left in (0..count).step_by(8 * CHUNK_BYTES) {
        let cells = (count - left).min(8 * CHUNK_BYTES);
        buffer.resize(8 * cells.div_ceil(64), 0);
        input.read_exact(&mut buffer[..cells.div_ceil(8)])?;
        for (x, eight) in (0..cells).step_by(64).zip(buffer.as_chunks().0) {
            packer.push_bits(&[u64::from_be_bytes(*eight).reverse_bits()], (cells - x).min(64))?;
        }
    }
    Ok(())
}

pub(super) fn has_more(input: &mut impl BufRead) -> Result<bool> {
    Ok(TextReader { input, notes: None }.next_visible()?.is_some())
}

pub(super) fn write_head(pattern: &Pattern, is_plain: bool, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}", if is_plain { "P1" } else { "P4" })?;
    for comment in pattern.comment_lines(true) {
        let mut rest = comment.as_str();
        while is_plain && rest.len() > LONGEST_LINE - "# ".len() {
            let room = (0..=LONGEST_LINE - "# ".len()).rfind(|&end| rest.is_char_boundary(end)).unwrap_or(0);
            let (line, more) = rest.split_at(rest[..room].rfind(' ').map_or(room, |space| space + 1));
            writeln!(out, "# {}", line.trim_end())?;
            rest = more;
        }
        writeln!(out, "# {rest}")?;
    }
    let rect = pattern.matrix_rect();
    Ok(writeln!(out, "{} {}", rect.width, rect.height)?)
}

/// Writes a `strip` of a board that is `width` cells wide. A row that is too long for a line takes several.
pub(super) fn write_digits(strip: &Board, width: u64, out: &mut dyn Write) -> Result<()> {
    let has_short_lines = width > LONGEST_LINE as u64 / 2;
    write_rows(
        strip,
        &Spelling { separator: " ", row_end: "\n", has_short_lines, ..Spelling::of(None, 2) },
        out,
    )
}

pub(super) fn write_bits(board: &Board, out: &mut dyn Write) -> Result<()> {
    let bitmap = &board.planes()[0];
    let mut bytes = Vec::with_capacity(8 * CHUNK_BYTES + 8);
    for y in 0..bitmap.height() {
        for x in (0..bitmap.width()).step_by(64) {
            bytes.extend(bitmap.read(x, y).reverse_bits().to_be_bytes());
            // The last word of a row may need fewer than its eight bytes.
            bytes.truncate(bytes.len() - 8 + (bitmap.width() - x).min(64).div_ceil(8));
            if bytes.len() >= 8 * CHUNK_BYTES {
                out.write_all(&bytes)?;
                bytes.clear();
            }
        }
    }
    Ok(out.write_all(&bytes)?)
}
