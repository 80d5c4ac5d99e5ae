//! numpy's `.npy` files: a Python dictionary that gives the type, order and shape, and then the raw values.

use std::io::{BufRead, Read, Seek, SeekFrom, Write};

use super::packer::Packer;
use super::pbm::{check_empty_rows, read_promised};
use super::writer::{Spelling, matrix_of, write_rows};
use super::{Document, Format, Reader, Style};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Area;
use crate::pattern::{Board, Pattern};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Values that are handled at a time.
const PIECE: usize = 4096;

/// The type of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Element {
    /// `b`, `i`, `u` or `f`.
    kind: char,
    size: usize,
    is_big_endian: bool,
}

impl Element {
    pub const BYTE: Self = Self { kind: 'u', size: 1, is_big_endian: false };

    fn parse(descr: &str) -> Option<Self> {
        let (kind, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        let (kind, size) = (kind.chars().next()?, size.parse().ok()?);
        matches!((kind, size), ('b', 1) | ('i' | 'u', 1 | 2 | 4 | 8) | ('f', 2 | 4 | 8)).then_some(Self {
            kind,
            size,
            is_big_endian: descr.starts_with('>'),
        })
    }

    #[inline(always)]
    fn decode(self, bytes: &[u8]) -> f64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let bits =
            if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        match (self.kind, self.size) {
            ('f', 8) => f64::from_bits(bits),
            ('f', 4) => f32::from_bits(bits as u32).into(),
            // A half float's fields fit the low end of a single's, which then is 2^112 too small.
            ('f', _) => {
                f64::from(f32::from_bits((bits as u32 & 0x8000) << 16 | (bits as u32 & 0x7fff) << 13))
                    * 2f64.powi(112)
            }
            ('i', size) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            _ => bits as f64,
        }
    }

    fn encode(self, state: u8) -> Vec<u8> {
        let bits = match (self.kind, self.size) {
            ('f', 8) => f64::from(state).to_bits(),
            ('f', 4) => f32::from(state).to_bits().into(),
            ('f', _) => ((f32::from(state) * 2f32.powi(-112)).to_bits() >> 13).into(),
            _ => state.into(),
        };
        if self.is_big_endian {
            bits.to_be_bytes()[8 - self.size..].into()
        } else {
            bits.to_le_bytes()[..self.size].into()
        }
    }

    /// Whether every state below `states` can be written.
    pub fn holds(self, states: usize) -> bool {
        states
            <= match (self.kind, self.size) {
                ('b', _) => 2,
                ('i', 1) => 128,
                _ => 256,
            }
    }
}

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

pub(super) fn read(input: &mut impl BufRead, reader: &Reader) -> Result<Document> {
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
    let Some(&[height, width]) = sides.as_deref() else {
        return Err(Error::invalid(format!(
            "the array has the shape ({}), where two dimensions are needed",
            excerpt(shape)
        )));
    };
    let by_columns = field(&header, "fortran_order")?.starts_with("True");
    let (lines, length) = if by_columns { (width, height) } else { (height, width) };

    let mut packer = Packer::new(reader.choose_rule(None, None)?.0, Some(length), reader)?;
    packer.is_transposed = by_columns;
    if lines == 0 || length == 0 {
        check_empty_rows(lines.max(length))?;
        packer.skip_empty_rows(lines);
    }
    let (mut bytes, mut states) = (vec![0; PIECE * element.size], Vec::new());
    for line in packer.rows()..lines {
        for first in (0..length).step_by(PIECE) {
            let bytes = &mut bytes[..(length - first).min(PIECE) * element.size];
            read_promised(input, bytes, line, lines)?;
            if element.size == 1 && bytes.iter().fold(0, |any, byte| any | byte) <= 1 {
                packer.push_states(bytes)?;
                continue;
            }
            states.clear();
            for value in bytes.chunks_exact(element.size) {
                states.push(packer.state(states.len(), element.decode(value))?);
            }
            packer.push_states(&states)?;
        }
        packer.end_row()?;
    }
    packer.finish(Format::Npy, Style::Npy(element))
}

/// A header of 128 bytes, whatever the shape, so that it can be written again in place.
fn write_header(element: Element, shape: &str, out: &mut dyn Write) -> Result<()> {
    let order = if element.size == 1 {
        '|'
    } else if element.is_big_endian {
        '>'
    } else {
        '<'
    };
    let fields = format!(
        "{{'descr': '{order}{}{}', 'fortran_order': False, 'shape': ({shape}), }}",
        element.kind, element.size
    );
    out.write_all(&[MAGIC, &[1, 0, 118, 0]].concat())?;
    Ok(writeln!(out, "{fields:117}")?)
}

fn write_values(board: &Board, element: Element, out: &mut dyn Write) -> Result<()> {
    write_rows(
        board,
        &Spelling { states: (0..=255).map(|state| element.encode(state)).collect(), ..Spelling::default() },
        out,
    )
}

pub(super) fn write(board: &Board, element: Element, out: &mut dyn Write) -> Result<()> {
    write_header(element, &format!("{}, {}", board.area().height(), board.area().width()), out)?;
    write_values(board, element, out)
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
            write_header(Element::BYTE, "", &mut self.out)?;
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
        write_header(
            Element::BYTE,
            &format!("{}, {}, {}", self.frames, area.height(), area.width()),
            &mut self.out,
        )?;
        self.out.into_inner().map_err(|fault| fault.into_error().into())
    }
}
