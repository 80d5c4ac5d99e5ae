//! Portable grey maps: `P2` in decimal numbers, and `P5` in one byte a pixel, or two with the high one first.

use super::common::{Context, Document, Shades, is_white_alive};
use crate::basics::{Error, Loss, Result};

pub(super) const BINARY_MAGIC: &[u8] = b"P5";

/// Whether the `bytes` start with a whole header. Prose about Life can start with "P2" or "P5" as well.
pub(super) fn is_pgm(mut bytes: &[u8]) -> bool {
    header(&mut bytes).is_some()
}

/// Takes the width, the height and the number that stands for white off the start of the `bytes`.
fn header(bytes: &mut &[u8]) -> Option<[usize; 3]> {
    let [b'P', b'2' | b'5', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] = bytes else { return None };
    *bytes = &bytes[BINARY_MAGIC.len()..];
    Some([number(bytes)?, number(bytes)?, number(bytes)?])
}

pub(super) fn read(mut rest: &[u8], context: &Context<'_>) -> Result<Document> {
    let is_binary = rest.starts_with(BINARY_MAGIC);
    let [width, height, white] =
        header(&mut rest).ok_or_else(|| Error::invalid("the PGM header ends early"))?;
    let Ok(white @ 1..) = u16::try_from(white) else {
        return Err(Error::invalid(format!("the PGM header gives white as {white}, not from 1 to 65535")));
    };
    let count = width.saturating_mul(height);
    if count == 0 {
        return Err(Error::invalid("the image has no pixels"));
    } else if count.min(rest.len()).saturating_mul(size_of::<u16>()) > context.memory {
        return Err(Error::over_memory("the image", context.memory));
    }
    let mut pixels = Vec::with_capacity(count.min(rest.len()));
    if is_binary {
        // One blank parts the header from the pixels. It may be the end of a comment.
        rest = rest
            .get(rest.iter().position(|byte| rest[0] != b'#' || b"\r\n".contains(byte)).unwrap_or(0) + 1..)
            .unwrap_or_default();
    }
    for index in 0..count {
        let shade = if !is_binary {
            number(&mut rest)
        } else {
            let bytes = rest.split_off(..if white > 255 { 2 } else { 1 });
            bytes.map(|bytes| bytes.iter().fold(0, |shade, &byte| shade << 8 | usize::from(byte)))
        };
        let (row, column) = (index / width, index % width);
        let shade = shade.filter(|&shade| shade <= white.into()).ok_or_else(|| {
            let place = format!("row {}, column {}", row + 1, column + 1);
            Error::invalid(format!("there is no shade from 0 to {white} at {place}")).at_cell(row, column)
        })?;
        pixels.push(shade as u16);
    }
    let mut document = Shades { pixels, width, white }.into_document(is_white_alive(context)?, context)?;
    if !skip_blanks(rest).is_empty() {
        document.lose(
            Loss::Skipped,
            None,
            format_args!("there is more data than {width} by {height} pixels"),
        );
    }
    Ok(document)
}

/// Takes the next word off the `text`, if it is a number.
fn number(text: &mut &[u8]) -> Option<usize> {
    let start = skip_blanks(text);
    let length = start.iter().take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#').count();
    let number = str::from_utf8(&start[..length]).ok()?.parse().ok()?;
    *text = &start[length..];
    Some(number)
}

/// What follows any white space and comments.
fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let [b'#', comment @ ..] = text.trim_ascii_start() {
        text = &comment[memchr::memchr2(b'\r', b'\n', comment).unwrap_or(comment.len())..];
    }
    text.trim_ascii_start()
}
