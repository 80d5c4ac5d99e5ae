//! numpy's `.npy` files: a Python dictionary that gives the type, order and shape, and then the raw values.

use std::io::{BufRead, Read, Seek, SeekFrom, Write};

use super::common::{Element, Encoding, Head, Packer, Spelling, matrix_of, write_rows};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Area;
use crate::limits;
use crate::pattern::{Board, Pattern};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Values that are handled at a time.
const CHUNK_VALUES: usize = 4096;

/// The text of the value of `key` in the header, from its start to the end of the header.
fn field<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let value = header.split_once(key).and_then(|(_, rest)| rest.split_once(':'));
    value
        .map(|(_, value)| value.trim_start())
        .ok_or_else(|| Error::invalid(format!("the .npy header has no {key}")))
}

fn read_header(input: &mut impl BufRead) -> Result<String> {
    let mut take = |count: usize| -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        input.by_ref().take(count as u64).read_to_end(&mut bytes)?;
        if bytes.len() < count { Err(Error::invalid("the .npy header ends early")) } else { Ok(bytes) }
    };
    let length = match take(MAGIC.len() + 2)?[MAGIC.len()] {
        1 => take(2)?,
        2 | 3 => take(4)?,
        version => return Err(Error::unsupported(format!("version {version} of .npy is not supported"))),
    };
    let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > 1 << 20 {
        return Err(Error::too_large("the .npy header is over 1 MiB"));
    }
    Ok(String::from_utf8_lossy(&take(length)?).into_owned())
}

pub(super) fn read_head(input: &mut impl BufRead) -> Result<Head> {
    let header = read_header(input)?;
    let descr = field(&header, "descr")?;
    let descr =
        descr.strip_prefix(['\'', '"']).and_then(|rest| rest.split(['\'', '"']).next()).unwrap_or(descr);
    let element = Element::parse(descr).ok_or_else(|| {
        Error::unsupported(format!(
            "an array of '{}' cannot be read; save it as bool, integers or floats",
            excerpt(descr)
        ))
    })?;
    let shape = field(&header, "shape")?.trim_start_matches('(').split(')').next().unwrap_or("");
    let sides: Option<Vec<u64>> =
        shape.split([',', ' ', 'L']).filter(|side| !side.is_empty()).map(|side| side.parse().ok()).collect();
    let Some(&[height, width]) = sides.as_deref() else {
        return Err(Error::invalid(format!(
            "the array has the shape ({}), where two dimensions are needed",
            excerpt(shape)
        )));
    };
    let by_columns = field(&header, "fortran_order")?.starts_with("True");
    if width.max(height) > limits::EXTENT as u64 {
        return Err(Error::too_large("a side of the array is over 2^60"));
    }
    let area = Area::new(0, 0, width as i64, height as i64);
    let lines = if by_columns { area.transposed() } else { area };
    Ok(Head { encoding: Encoding::Values(element), lines, by_columns, notes: Pattern::new() })
}

/// Reads `count` values into the current row of `packer`. `bytes` is a buffer that the caller keeps between rows.
pub(super) fn read_values(
    input: &mut impl BufRead,
    element: Element,
    count: usize,
    bytes: &mut Vec<u8>,
    packer: &mut Packer,
) -> Result<()> {
    for first in (0..count).step_by(CHUNK_VALUES) {
        let values = (count - first).min(CHUNK_VALUES);
        bytes.resize(values * element.size, 0);
        input.read_exact(bytes)?;
        // Bytes that are all 0 or 1 are states already, and need no decoding.
        if element.size > 1 || bytes.iter().fold(0, |any, byte| any | byte) > 1 {
            // The states overwrite the start of the buffer. Each lands on a value that has already been decoded.
            for index in 0..values {
                bytes[index] =
                    packer.state(index, element.decode(&bytes[index * element.size..][..element.size]))?;
            }
        }
        packer.push_states(&bytes[..values])?;
    }
    Ok(())
}

/// With no `comments` the head is 128 bytes whatever the shape, so that it can be rewritten in place.
pub(super) fn write_head(
    element: Element,
    shape: &str,
    comments: &[String],
    out: &mut dyn Write,
) -> Result<()> {
    let mut text = format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({shape}), }}");
    for comment in comments {
        text += &format!("\n# {comment}");
    }
    if !comments.is_empty() {
        // This keeps the padding off the last comment.
        text += "\n#";
    }
    // The 10 bytes before the text, and the line break after it, count towards a multiple of 64.
    let length = (10 + text.len() + 1).next_multiple_of(64).max(128) - 10;
    let stated = u16::try_from(length).map_err(|_| Error::too_large("the comments are too long for .npy"))?;
    out.write_all(&[MAGIC, &[1, 0], &stated.to_le_bytes()].concat())?;
    Ok(writeln!(out, "{text}{}", " ".repeat(length - 1 - text.len()))?)
}

pub(super) fn write_values(board: &Board, element: Element, out: &mut dyn Write) -> Result<()> {
    write_rows(
        board,
        &Spelling {
            states: (0..=255).take(1 << board.planes().len()).map(|state| element.encode(state)).collect(),
            ..Spelling::default()
        },
        out,
    )
}

/// Writes boards of one size as a single `.npy` array of bytes, shaped `(t, height, width)`.
#[derive(Debug)]
pub struct Stack<W: Write> {
    out: std::io::BufWriter<W>,
    area: Option<Area>,
    frames: usize,
}

impl<W: Write + Seek> Stack<W> {
    /// `out` must be at its start.
    pub fn new(out: W) -> Self {
        Self { out: std::io::BufWriter::new(out), area: None, frames: 0 }
    }

    /// Adds a pattern, which must be on a finite grid of the same size as the others.
    pub fn push(&mut self, pattern: &Pattern) -> Result<()> {
        if !pattern.topology().is_finite() {
            return Err(Error::unsupported("a stack of boards needs a finite grid; give the pattern edges"));
        }
        let board = matrix_of(pattern)?;
        if self.area.is_none() {
            write_head(Element::BYTE, "", &[], &mut self.out)?;
        }
        if *self.area.get_or_insert(board.area()) != board.area() {
            return Err(Error::invalid("the boards of a stack must all be of one size"));
        }
        self.frames += 1;
        write_values(&board, Element::BYTE, &mut self.out)
    }

    /// Fills in the number of boards, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        let area = self.area.unwrap_or(Area::new(0, 0, 0, 0));
        self.out.seek(SeekFrom::Start(0))?;
        write_head(
            Element::BYTE,
            &format!("{}, {}, {}", self.frames, area.height(), area.width()),
            &[],
            &mut self.out,
        )?;
        self.out.into_inner().map_err(|fault| fault.into_error().into())
    }
}
