//! Portable bitmaps: `P1` in digits, and `P4` in bits with each row padded to a byte, high bit first.

use std::io::{self, BufRead, Write};

use super::packer::Packer;
use super::writer::{Spelling, write_rows};
use super::{Document, Format, Reader, Style};
use crate::error::{Error, Result};
use crate::limits;
use crate::pattern::{Board, Pattern};

/// Bytes of a row that are handled at a time.
const PIECE: usize = 8192;

pub(super) fn is_pbm(start: &[u8]) -> bool {
    matches!(start, [b'P', b'1' | b'4', next, ..] if next.is_ascii_whitespace() || *next == b'#')
}

/// As `read_exact`, for data whose size a header has promised.
pub(super) fn read_promised(
    input: &mut impl BufRead,
    bytes: &mut [u8],
    rows_read: usize,
    rows: usize,
) -> Result<()> {
    input.read_exact(bytes).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => ends_early(rows_read, rows),
        _ => error.into(),
    })
}

fn ends_early(rows_read: usize, rows: usize) -> Error {
    Error::invalid(format!(
        "the data ends early, in row {} of the {rows} that the header states",
        rows_read + 1
    ))
}

struct Bytes<'a, R> {
    input: &'a mut R,
    comments: Pattern,
}

impl<R: BufRead> Bytes<'_, R> {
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
            comment.extend((comment.len() < PIECE).then_some(byte));
        }
        if self.comments.comments.len() < PIECE {
            self.comments.add_comment(&String::from_utf8_lossy(&comment));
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
    fn size(&mut self, what: &str) -> Result<usize> {
        let (mut byte, mut size) = (self.next_visible()?, None);
        while let Some(digit @ b'0'..=b'9') = byte {
            size = Some(size.unwrap_or(0u64).min(limits::EXTENT as u64) * 10 + u64::from(digit - b'0'));
            byte = self.next_outside_comments()?;
        }
        let size = size.filter(|_| byte.is_none_or(|byte| byte.is_ascii_whitespace()));
        let size = size.ok_or_else(|| Error::invalid(format!("the PBM header has no {what}")))?;
        usize::try_from(size)
            .ok()
            .filter(|_| size <= limits::EXTENT as u64)
            .ok_or_else(|| Error::too_large(format!("the {what} is over 2^60")))
    }
}

pub(super) fn read(input: &mut impl BufRead, reader: &Reader) -> Result<Document> {
    let mut bytes = Bytes { input, comments: Pattern::new() };
    let is_plain = (bytes.next()?, bytes.next()?).1 == Some(b'1');
    let (width, height) = (bytes.size("width")?, bytes.size("height")?);
    let mut packer = Packer::new(reader.choose_rule(None, None)?.0, Some(width), reader)?;
    let mut piece = [0; PIECE];
    if width == 0 {
        check_empty_rows(height)?;
        packer.skip_empty_rows(height);
    }
    for y in packer.rows()..height {
        if is_plain {
            for _ in 0..width {
                let digit = bytes.next_visible()?.ok_or_else(|| ends_early(y, height))?;
                if !matches!(digit, b'0' | b'1') {
                    return Err(packer
                        .fault(0, |place| format!("'{}' at {place} is neither 0 nor 1", char::from(digit))));
                }
                packer.push_bits(&[(digit - b'0').into()], 1)?;
            }
        } else {
            for left in (0..width).step_by(8 * PIECE) {
                let cells = (width - left).min(8 * PIECE);
                read_promised(bytes.input, &mut piece[..cells.div_ceil(8)], y, height)?;
                for (x, eight) in (0..cells).step_by(64).zip(piece.as_chunks().0) {
                    packer.push_bits(&[u64::from_be_bytes(*eight).reverse_bits()], (cells - x).min(64))?;
                }
            }
        }
        packer.end_row()?;
    }
    let has_more = bytes.next_visible()?.is_some();
    let mut document =
        packer.finish(Format::Pbm, if is_plain { Style::PlainPbm } else { Style::Standard })?;
    if has_more {
        document
            .warnings
            .push(format!("there is more data than {width} by {height} cells, and the rest is left out"));
    }
    (document.pattern.name, document.pattern.comments) = (bytes.comments.name, bytes.comments.comments);
    Ok(document)
}

/// Rows of no cells take no room in a binary file, but would take time in everything that follows.
pub(super) fn check_empty_rows(rows: usize) -> Result<()> {
    if rows > limits::EMPTY_ROWS {
        Err(Error::too_large(format!("the matrix has no cells, yet a side of {rows}")))
    } else {
        Ok(())
    }
}

pub(super) fn write(pattern: &Pattern, board: &Board, is_plain: bool, out: &mut dyn Write) -> Result<()> {
    let bitmap = &board.planes()[0];
    writeln!(out, "{}", if is_plain { "P1" } else { "P4" })?;
    pattern.comment_lines(true).try_for_each(|line| writeln!(out, "# {line}"))?;
    writeln!(out, "{} {}", bitmap.width(), bitmap.height())?;
    if is_plain {
        return write_rows(board, &Spelling { separator: " ", row_end: "\n", ..Spelling::decimal() }, out);
    }
    let mut bytes = Vec::with_capacity(8 * PIECE + 8);
    for y in 0..bitmap.height() {
        for x in (0..bitmap.width()).step_by(64) {
            bytes.extend(bitmap.read(x, y).reverse_bits().to_be_bytes());
            bytes.truncate(bytes.len() - 8 + (bitmap.width() - x).min(64).div_ceil(8));
            if bytes.len() >= 8 * PIECE {
                out.write_all(&bytes)?;
                bytes.clear();
            }
        }
    }
    Ok(out.write_all(&bytes)?)
}
