//! numpy's `.npy` files: a Python dictionary that gives the type, order and shape, and then the raw values.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::common::{Context, Document, Encoding, Head, Packer, Style, matrix_of};
use crate::array::{self, Element};
use crate::basics::{Area, Error, Int, Result, excerpt, limits};
use crate::pattern::{Bitmap, Board, Pattern};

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

/// Reads the boards of an array, in the order that has the last of the leading axes changing fastest. Each gets a
/// document like the `outline`, unless the array is to be kept whole.
pub(super) fn read_batch(
    head: &Head,
    element: Element,
    input: &mut impl BufRead,
    context: &Context<'_>,
    mut outline: Document,
) -> Result<Vec<Document>> {
    let count = head.batch.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
    let (width, height) = (head.area().width() as usize, head.area().height() as usize);
    let cells = width.saturating_mul(height).saturating_mul(count);
    // A new grid may cut each board, or make it larger.
    let is_kept_whole = context.keeps_arrays_whole && context.new_grid.is_none() && cells > 0;
    let bytes = Int::from(cells / 4) * context.rule().planes()
        + Int::from(count) * if is_kept_whole { 0 } else { BYTES_AROUND_A_BOARD }
        + Int::from(cells) * if head.by_columns { element.size() } else { 0 };
    if bytes > context.memory || cells.checked_mul(element.size()).is_none_or(|bytes| bytes == usize::MAX) {
        return Err(Error::over_memory("the batch of boards", context.memory));
    } else if cells == 0 {
        return Ok(vec![outline; count]);
    }

    let mut packer = Packer::for_input(context, Some(cells))?;
    packer.folded = Some((width, height));
    let mut input = input.take((cells * element.size()) as u64);
    if head.by_columns {
        read_interleaved(head, element, &mut input, &mut packer)?;
    } else if let Err(error) = read_values(&mut input, element, cells, &mut Vec::new(), &mut packer) {
        if error.io_error().is_none_or(|error| error.kind() != io::ErrorKind::UnexpectedEof) {
            return Err(error);
        }
        let rows = (cells * element.size() - input.limit() as usize) / element.size() / width;
        return Err(head
            .ends_early((rows % height) as u64)
            .about(format_args!("board {}", rows / height + 1)));
    }
    packer.end_row()?;

    outline.style = Style::Npy(element.with_255(packer.has_255));
    let fold = |line: &Bitmap| line.folded(width, count * height);
    let planes = packer.into_board()?.planes().iter().map(fold).collect::<Result<_>>()?;
    outline.array =
        Some(Pattern { rule: context.rule(), ..Pattern::from_matrix(Board::new(planes))? }.into());
    if is_kept_whole {
        return Ok(vec![Document { pattern: outline.board(0)?, ..outline }]);
    }
    let alone = Document { array: None, ..outline.clone() };
    (0..count).map(|number| Ok(Document { pattern: outline.board(number)?, ..alone.clone() })).collect()
}

/// In Fortran's order the first axis changes fastest, so every board has values all through the file.
fn read_interleaved(
    head: &Head,
    element: Element,
    input: &mut io::Take<impl BufRead>,
    packer: &mut Packer,
) -> Result<()> {
    let (count, size, mut file) = (head.batch.iter().product::<usize>(), element.size(), Vec::new());
    input.read_to_end(&mut file)?;
    if input.limit() > 0 {
        return Err(Error::invalid("the data ends before the shape that the header states is full"));
    }
    let (width, height) = (head.area().width() as usize, head.area().height() as usize);
    let (mut row, mut buffer) = (Vec::new(), Vec::new());
    for board in 0..count {
        // This takes the board's number apart into one for each axis, and puts them together the other way round.
        let (mut rest, mut first) = (board, 0);
        for side in head.batch.iter().rev() {
            (rest, first) = (rest / side, first * side + rest % side);
        }
        for y in 0..height {
            row.clear();
            (0..width).for_each(|x| row.extend(&file[(first + (x * height + y) * count) * size..][..size]));
            read_values(&mut &row[..], element, width, &mut buffer, packer)?;
        }
    }
    Ok(())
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
        bytes.resize(values * element.size(), 0);
        input.read_exact(bytes)?;
        let words = &mut [0; CHUNK_VALUES / 64][..values.div_ceil(64)];
        if !packer.has_255 && array::pack_bytes(bytes, element, &mut [words]) {
            for (word, first) in words.iter().zip((0..values).step_by(64)) {
                packer.push_bits(&[*word], 64.min(values - first))?;
            }
            continue;
        }
        // The states overwrite the start of the buffer. Each lands on a value that has already been decoded.
        for index in 0..values {
            bytes[index] =
                packer.state(index, element.decode(&bytes[index * element.size()..][..element.size()]))?;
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
    let width = board.area().width() as usize;
    // The rows are put end to end, a few thousand cells at a time.
    let (columns, rows) = (width.clamp(1, CHUNK_VALUES), (CHUNK_VALUES / width.max(1)).max(1));
    let (mut words, mut bytes) = ([[0; CHUNK_VALUES / 64]; 8], Vec::new());
    for piece in board.area().tiles(columns as i64, rows as i64) {
        for (bitmap, words) in board.planes().iter().zip(&mut words) {
            bitmap.copy_to(piece, words, 0, piece.width() as usize);
        }
        bytes.resize((piece.width() * piece.height()) as usize * element.size(), 0);
        array::unpack_bytes(
            &words.each_ref().map(|plane| &plane[..])[..board.planes().len()],
            element,
            &mut bytes,
        );
        out.write_all(&bytes)?;
    }
    Ok(())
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
        self.push_stacked(pattern, 1)
    }

    /// Adds `count` boards, which lie one below the other in a `pattern`.
    pub fn push_stacked(&mut self, pattern: &Pattern, count: usize) -> Result<()> {
        if !pattern.topology().is_finite() {
            return Err(Error::unsupported("a stack of boards needs a finite grid; give the pattern edges"));
        }
        let boards = matrix_of(pattern)?;
        let one = Area { bottom: boards.area().bottom / count.max(1) as i64, ..boards.area() };
        if *self.area.get_or_insert(one) != one || one.bottom * count as i64 != boards.area().bottom {
            return Err(Error::invalid("the boards of a stack must all be of one size"));
        }
        self.boards += count;
        write_values(&boards, self.element, &mut self.scratch)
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
