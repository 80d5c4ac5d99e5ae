//! numpy's `.npy` files: a Python dictionary that gives the type, order and shape, and then the raw values.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::common::{
    Context, Document, Element, Encoding, Head, Packer, Spelling, Style, matrix_of, write_rows,
};
use crate::basics::{Area, Error, Result, excerpt, limits};
use crate::pattern::{Board, Pattern};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Values that are handled at a time.
const CHUNK_VALUES: usize = 4096;

/// This is numpy's own limit.
const MOST_AXES: usize = 64;

/// What each board of a batch costs beside its cells: its document, its result and their allocations.
const BYTES_AROUND_A_BOARD: usize = 4 * size_of::<Document>();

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
    let sides: Option<Vec<usize>> =
        shape.split([',', ' ', 'L']).filter(|side| !side.is_empty()).map(|side| side.parse().ok()).collect();
    let Some(&[ref batch @ .., height, width]) = sides.as_deref().filter(|sides| sides.len() <= MOST_AXES)
    else {
        return Err(Error::invalid(format!(
            "the array has the shape ({}), where two dimensions are needed, or more for a batch of boards",
            excerpt(shape)
        )));
    };
    if batch.contains(&0) {
        return Err(Error::invalid(format!(
            "the array has the shape ({}), and so no boards",
            excerpt(shape)
        )));
    }
    let by_columns = field(&header, "fortran_order")?.starts_with("True");
    if width.max(height) as u64 > limits::EXTENT as u64 {
        return Err(Error::too_large("a side of the array is over 2^60"));
    }
    let area = Area::new(0, 0, width as i64, height as i64);
    let lines = if by_columns { area.transposed() } else { area };
    let mut notes = Pattern::new();
    header.lines().filter_map(|line| line.strip_prefix("# ")).for_each(|line| notes.add_comment(line));
    Ok(Head { encoding: Encoding::Values(element), lines, by_columns, batch: batch.to_vec(), notes })
}

/// Reads each board of a batch with `read_board`, in the order that has the last of the leading axes changing fastest.
pub(super) fn read_batch(
    head: &Head,
    element: Element,
    input: &mut impl BufRead,
    context: &Context<'_>,
    read_board: impl Fn(&mut dyn BufRead) -> Result<Document>,
) -> Result<Vec<Document>> {
    let count = head.batch.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
    let values = head.lines.width() as u128 * head.lines.height() as u128;
    let file_bytes =
        usize::try_from(values * element.size as u128).unwrap_or(usize::MAX).saturating_mul(count);
    let board_bytes =
        Board::bytes_with_padding(&head.lines.into(), context.rule().planes()) + BYTES_AROUND_A_BOARD;
    if board_bytes * count + if head.by_columns { file_bytes } else { 0 } > context.memory {
        return Err(Error::over_memory("the batch of boards", context.memory));
    }
    // In Fortran's order the first axis changes fastest, so every board has values all through the file.
    let mut interleaved = Vec::new();
    if head.by_columns && input.take(file_bytes as u64).read_to_end(&mut interleaved)? < file_bytes {
        return Err(Error::invalid("the data ends before the shape that the header states is full"));
    }
    let read = |index: usize| {
        if !head.by_columns {
            return read_board(input);
        }
        // This takes the index apart into one for each axis, and puts them together the other way round.
        let (mut rest, mut first) = (index, 0);
        for side in head.batch.iter().rev() {
            (rest, first) = (rest / side, first * side + rest % side);
        }
        let own = interleaved.chunks(element.size).skip(first).step_by(count);
        read_board(&mut Vec::from_iter(own.flatten().copied()).as_slice())
    };
    let name = |(index, board): (usize, Result<_>)| {
        board.map_err(|error| error.about(format_args!("board {}", index + 1)))
    };
    let mut boards = (0..count).map(read).enumerate().map(name).collect::<Result<Vec<_>>>()?;
    // The first board stands for the whole array, though it may have no live cell to show how one is spelt.
    if let Some(style) =
        boards.iter().map(|board| board.style.clone()).find(|style| *style != Style::Npy(element))
    {
        boards[0].style = style;
    }
    Ok(boards)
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
        if element.size > 1 || packer.has_255 || bytes.iter().fold(0, |any, byte| any | byte) > 1 {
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

/// With no `comments`, the head of one board is 128 bytes whatever its size.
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

/// Gathers boards of one size in a scratch file, to write them as a single `.npy` array.
#[derive(Debug)]
pub struct NpyStack<F: Write> {
    scratch: BufWriter<F>,
    element: Element,
    /// The leading axes of the input.
    batch: Vec<usize>,
    /// Whether there is an axis for time after those.
    has_frames: bool,
    area: Option<Area>,
    boards: usize,
}

impl<F: Read + Write + Seek> NpyStack<F> {
    /// For the results of the `documents` in turn: one for each, or as many for each if it `has_frames`.
    /// The `scratch` file must be empty.
    pub fn new(scratch: F, documents: &[Document], has_frames: bool) -> Self {
        let (element, batch) = match documents {
            [Document { style: Style::Npy(element), batch, .. }, ..] if !batch.is_empty() => {
                (*element, batch.to_vec())
            }
            [_] => (Element::BYTE, Vec::new()),
            _ => (Element::BYTE, vec![documents.len()]),
        };
        // An array of Booleans has no room for more states.
        let element = if documents.iter().all(|document| document.pattern.rule.states() == 2) {
            element
        } else {
            Element::BYTE
        };
        Self { scratch: BufWriter::new(scratch), element, batch, has_frames, area: None, boards: 0 }
    }

    /// Whether the `documents` are the boards of an array, even if it has only one.
    pub fn is_needed_for(documents: &[Document]) -> bool {
        !matches!(documents, [one] if one.batch.is_empty())
    }

    /// Adds a pattern, which must be on a finite grid of the same size as the others.
    pub fn push(&mut self, pattern: &Pattern) -> Result<()> {
        if !pattern.topology().is_finite() {
            return Err(Error::unsupported("a stack of boards needs a finite grid; give the pattern edges"));
        }
        let board = matrix_of(pattern)?;
        if *self.area.get_or_insert(board.area()) != board.area() {
            return Err(Error::invalid("the boards of a stack must all be of one size"));
        }
        self.boards += 1;
        write_values(&board, self.element, &mut self.scratch)
    }

    /// Writes the array. Unless it `is_complete`, it has one leading axis, for the boards that there are.
    pub fn write(self, is_complete: bool, out: &mut dyn Write) -> Result<()> {
        let area = self.area.unwrap_or(Area::new(0, 0, 0, 0));
        let frames = self.has_frames.then(|| self.boards / self.batch.iter().product::<usize>());
        let mut shape =
            if is_complete { self.batch.into_iter().chain(frames).collect() } else { vec![self.boards] };
        shape.extend([area.height() as usize, area.width() as usize]);
        write_head(self.element, &Vec::from_iter(shape.iter().map(usize::to_string)).join(", "), &[], out)?;
        let mut scratch = self.scratch.into_inner().map_err(io::IntoInnerError::into_error)?;
        scratch.rewind()?;
        io::copy(&mut BufReader::with_capacity(1 << 20, scratch), out)?;
        Ok(out.flush()?)
    }
}
