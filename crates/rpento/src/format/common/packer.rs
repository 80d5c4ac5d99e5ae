//! Where the readers of matrices put their values, row after row.

use super::{Context, Document, Format, Style};
use crate::basics::{Error, Result, bits, excerpt};
use crate::pattern::{Bitmap, Board, Pattern};
use crate::rule::Rule;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

/// Packs values into bit planes. Its memory grows as the values arrive, whatever a header has promised.
pub struct Packer {
    pub rule: Rule,
    /// Not known until the first row ends, unless the format says.
    width: Option<usize>,
    planes: Vec<Buffer<u64>>,
    x: usize,
    y: usize,
    memory: usize,
    /// Whether the values come column by column.
    pub is_transposed: bool,
    /// The `(x, y)` in the file of the first value, for errors.
    pub origin: (usize, usize),
    /// The width and the height of a board, if the one row that is pushed has all the boards of an array, end to end.
    pub folded: Option<(usize, usize)>,
    /// Whether 255 may stand for a live cell, as it may in a whole board of two states that has no 1; and whether it has.
    pub takes_255: bool,
    pub has_255: bool,
}

/// The state that a word spells: a whole number, a float with no fraction, or a Boolean.
pub fn parse_value(word: &str) -> Option<f64> {
    if let [digit @ b'0'..=b'9'] = word.as_bytes() {
        return Some(f64::from(digit - b'0'));
    }
    // Spreadsheets add quotes, and numpy prints the items of a list as np.int64(1) and np.True_.
    let word = word.trim().trim_matches(['"', '\'']).trim();
    let word = word.strip_suffix(')').and_then(|call| call.split_once('(')).map_or(word, |(_, inner)| inner);
    match word.trim_start_matches("np.").trim_end_matches('_') {
        word if word.eq_ignore_ascii_case("true") => Some(1.0),
        word if word.eq_ignore_ascii_case("false") => Some(0.0),
        word if word.eq_ignore_ascii_case("inf") || word.eq_ignore_ascii_case("infinity") => None,
        word => word.parse().ok(),
    }
}

impl Packer {
    pub fn new(rule: Rule, width: Option<usize>, memory: usize) -> Result<Self> {
        let planes = (0..rule.planes()).map(|_| Buffer::zeroed(16)).collect::<Result<_>>()?;
        Ok(Self {
            rule,
            width,
            planes,
            x: 0,
            y: 0,
            memory,
            is_transposed: false,
            origin: (0, 0),
            folded: None,
            takes_255: false,
            has_255: false,
        })
    }

    /// For all the values of an input.
    pub fn for_input(context: &Context<'_>, width: Option<usize>) -> Result<Self> {
        Ok(Self {
            takes_255: context.rule().states() == 2,
            ..Self::new(context.rule(), width, context.memory)?
        })
    }

    /// How the cells were spelt, if not as their states.
    pub fn symbols(&self) -> Option<[String; 2]> {
        self.has_255.then(|| ["0".into(), "255".into()])
    }

    /// An error in the value that comes `ahead` values after those pushed so far. `what` is given the words for its
    /// row and column, and makes the message.
    pub fn fault(&self, ahead: usize, what: impl FnOnce(String) -> String) -> Error {
        let (x, y) = (self.origin.0 + self.x + ahead, self.origin.1 + self.y);
        let (row, column) = if self.is_transposed { (x, y) } else { (y, x) };
        let at = |row: usize, column: usize| {
            Error::invalid(what(format!("row {}, column {}", row + 1, column + 1))).at_cell(row, column)
        };
        match self.folded {
            Some((width, height)) => {
                at(x / width % height, x % width).about(format_args!("board {}", x / width / height + 1))
            }
            None => at(row, column),
        }
    }

    /// Checks the value that comes `ahead` values after those pushed so far.
    #[inline]
    pub fn state(&mut self, ahead: usize, value: f64) -> Result<u8> {
        if f64::from(value as u8) == value && usize::from(value as u8) < self.rule.states() && !self.has_255 {
            self.takes_255 &= value == 0.0;
            return Ok(value as u8);
        }
        // The quick readers push their ones unchecked.
        self.has_255 =
            self.has_255 || value == 255.0 && self.takes_255 && self.planes[0].iter().all(|&word| word == 0);
        if self.has_255 && (value == 0.0 || value == 255.0) {
            return Ok((value > 0.0).into());
        }
        let allowed = match self.rule.states() {
            2 if self.has_255 => "two states, which here are 0 and 255".to_owned(),
            2 => "two states, 0 and 1".to_owned(),
            states => format!("states 0 to {}", states - 1),
        };
        Err(self.fault(ahead, |place| {
            format!("value {} at {place}; the rule has {allowed}", excerpt(&value.to_string()))
        }))
    }

    /// As [`Self::state`], for a word of text.
    pub fn parse_state(&mut self, ahead: usize, word: &str) -> Result<u8> {
        match parse_value(word) {
            Some(value) => self.state(ahead, value),
            None if ["...", "…"].contains(&word) => Err(abbreviated()),
            None if word.trim().is_empty() => Err(self.missing_value(ahead)),
            None => Err(self.fault(ahead, |place| format!("'{}' at {place} is not a number", excerpt(word)))),
        }
    }

    /// The error for a value that was left out.
    pub fn missing_value(&self, ahead: usize) -> Error {
        self.fault(ahead, |place| format!("there is no value at {place}; write 0 for a dead cell"))
    }

    /// Adds up to 64 cells to the row. `planes` may be fewer than the rule has.
    #[inline(always)]
    pub fn push_bits(&mut self, planes: &[u64], count: usize) -> Result<()> {
        let start = self.y * Bitmap::natural_stride(self.width.unwrap_or(0)) + self.x;
        if (start + count).div_ceil(64) > self.planes[0].len() {
            self.grow((start + count).div_ceil(64))?;
        }
        self.planes
            .iter_mut()
            .zip(planes)
            .for_each(|(plane, &cells)| bits::write(plane, start, count, cells));
        self.x += count;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, words: usize) -> Result<()> {
        let most = self.memory / 8 / self.planes.len();
        if words > most {
            return Err(Error::over_memory("the board", self.memory));
        }
        self.planes.iter_mut().try_for_each(|plane| plane.resize((2 * words).min(most)))
    }

    /// Adds states, which have been checked, to the row.
    pub fn push_states(&mut self, states: &[u8]) -> Result<()> {
        InstructionSet::detect().run(PushStates { packer: self, states })
    }

    /// Fails if a row of this `length` is not as long as the others.
    pub fn check_row_length(&mut self, length: usize) -> Result<()> {
        let width = *self.width.get_or_insert(length);
        if length != width {
            let values = if length == 1 { "value" } else { "values" };
            let row = self.origin.1 + self.y;
            let message = format!("row {} has {length} {values} where {width} are expected", row + 1);
            return Err(Error::invalid(message).at_cell(row, length.min(width)));
        }
        Ok(())
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.check_row_length(self.x)?;
        self.end_short_row()
    }

    /// Ends a row whose last cells may have been left out, and are dead. The width must be known.
    pub fn end_short_row(&mut self) -> Result<()> {
        (self.x, self.y) = (0, self.y + 1);
        self.push_bits(&[], 0)
    }

    pub fn into_board(self) -> Result<Board> {
        let bitmap = |words| Bitmap::from_words(self.width.unwrap_or(0), self.y, words);
        Ok(Board::new(self.planes.into_iter().map(bitmap).collect::<Result<_>>()?))
    }

    pub(in crate::format) fn finish(self, format: Format, style: Style) -> Result<Document> {
        Ok(Document { style, symbols: self.symbols(), ..Document::new(self.into_pattern()?, format) })
    }

    pub fn into_pattern(self) -> Result<Pattern> {
        Ok(Pattern { rule: self.rule.clone(), ..Pattern::from_matrix(self.into_board()?)? })
    }
}

/// The error for a printout of numpy's that has `...` in place of some cells.
pub fn abbreviated() -> Error {
    Error::invalid(
        "the printout is abbreviated with ...; save the array with numpy.save, or print its tolist()",
    )
}

struct PushStates<'a> {
    packer: &'a mut Packer,
    states: &'a [u8],
}

impl Task for PushStates<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        for chunk in self.states.chunks(64) {
            let mut bytes = [0; 64];
            let mut planes = [0; 8];
            bytes[..chunk.len()].copy_from_slice(chunk);
            for plane in &mut planes[..self.packer.planes.len()] {
                *plane = V::pack_bytes(&bytes);
                bytes.iter_mut().for_each(|byte| *byte >>= 1);
            }
            self.packer.push_bits(&planes, chunk.len())?;
        }
        Ok(())
    }
}
