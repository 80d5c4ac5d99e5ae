//! Run-length data, such as `bo$2bo$3o!`: the body of RLE and MCell files.

use std::io::Write;

use super::Canvas;
use crate::basics::{Error, Rect, Result, bits, limits};
use crate::pattern::{Cells, no_such_state};
use crate::rule::Rule;
use crate::simd::{InstructionSet, Task, Vector};

/// Reads runs onto a canvas. It can be given its input in several parts.
pub struct Decoder<'a> {
    pub canvas: Canvas,
    rule: &'a Rule,
    /// The rule's number of states. It is copied here because every run needs it.
    states: usize,
    /// For an MCell file, the function from its states to Golly's. MCell also has other letters for high states, and
    /// turns a state that the rule lacks into 1.
    mcell: Option<fn(usize) -> usize>,
    x: i64,
    y: i64,
    /// The length of the longest row that has ended.
    widest: i64,
    /// The digits read so far of the next run's length.
    count: Option<i64>,
    /// How many bytes meant nothing. Each was skipped with its count.
    pub strays: usize,
    /// The offset of the first of those, in the part that had it.
    pub first_stray: Option<usize>,
}

/// Where decoding stopped.
pub enum EndOfRuns {
    /// At the end of the data.
    End,
    /// At the `!`, which is at this offset.
    Terminator(usize),
    /// At a line that starts with `#`, `@` or `x =`, at this offset.
    OtherLine(usize),
}

impl<'a> Decoder<'a> {
    pub fn new(canvas: Canvas, rule: &'a Rule) -> Self {
        Self {
            canvas,
            rule,
            states: rule.states(),
            mcell: None,
            x: 0,
            y: 0,
            widest: 0,
            count: None,
            strays: 0,
            first_stray: None,
        }
    }

    /// `renumber` is applied to each state.
    pub fn for_mcell(canvas: Canvas, rule: &'a Rule, renumber: fn(usize) -> usize) -> Self {
        Self { mcell: Some(renumber), ..Self::new(canvas, rule) }
    }

    pub fn has_dangling_count(&self) -> bool {
        self.count.is_some()
    }

    /// The `(x, y)` of the next cell.
    pub fn position(&self) -> (i64, i64) {
        (self.x, self.y)
    }

    /// The width and the height of the runs so far.
    pub fn size(&self) -> (u64, u64) {
        (self.widest.max(self.x) as u64, self.y as u64 + u64::from(self.x > 0))
    }

    /// An error comes with its offset in `data`.
    pub fn decode(&mut self, data: &[u8]) -> Result<EndOfRuns, (usize, Error)> {
        InstructionSet::detect().run(Decode { decoder: self, data })
    }

    /// The fast path. Most of a dense file is `b` and `o` with counts of one digit, and line breaks. This decodes the
    /// longest prefix of `bytes` that has only those, and gives its length.
    ///
    /// It first classifies all 64 bytes at once, into masks that have a bit for each byte.
    #[inline(always)]
    fn short_runs<V: Vector>(&mut self, bytes: &[u8; 64]) -> Result<usize> {
        let mut is_digit = [0; 64];
        is_digit.iter_mut().zip(bytes).for_each(|(flag, byte)| *flag = u8::from(matches!(byte, b'1'..=b'9')));
        let live = V::match_bytes(bytes, b'o');
        let letters = live | V::match_bytes(bytes, b'b');
        // A digit qualifies only if a letter comes straight after it.
        let counts = V::pack_bytes(&is_digit) & letters >> 1;
        let length = (letters | counts | V::match_bytes(bytes, b'\n')).trailing_ones() as usize;
        let taken = bits::low_mask(length);
        if counts & taken == 0 {
            // With no counts, each letter is one cell, so the mask of the `o`s is the cells themselves.
            let length = letters.trailing_ones() as usize;
            self.canvas.put(self.x, self.y, live & bits::low_mask(length), 1)?;
            self.x += length as i64;
            return Ok(length);
        }
        // For each byte, how many cells it stands for, and whether they are alive.
        let [mut runs, mut is_counted, mut is_alive, mut before] = [[0; 64]; 4];
        V::unpack_bytes(letters & taken, &mut runs);
        V::unpack_bytes((counts & taken) << 1, &mut is_counted);
        V::unpack_bytes(live & taken, &mut is_alive);
        before[1..].copy_from_slice(&bytes[..63]);
        for at in 0..64 {
            // The low four bits of an ASCII digit are its value.
            runs[at] = if is_counted[at] == 0 { runs[at] } else { before[at] % 16 };
        }
        // Eight bytes stand for at most 45 cells, which fit in a word. All 64 stand for at most 288.
        // The remainders below change no value. They let the compiler drop its checks of shifts and bounds.
        let mut words = [0; 8];
        let mut filled = 0;
        for (runs, is_alive) in runs.as_chunks::<8>().0.iter().zip(is_alive.as_chunks::<8>().0) {
            let mut cells = 0u64;
            let mut end = 0;
            for (&run, &is_alive) in runs.iter().zip(is_alive) {
                // This is `run` ones if the cells are alive, and 0 if they are dead, with no branch.
                let ones = (u64::from(is_alive) << (run % 64)) - u64::from(is_alive);
                cells |= ones << (end % 64);
                end += usize::from(run);
            }
            let spread = u128::from(cells) << (filled % 64);
            words[filled / 64 % 8] |= spread as u64;
            words[(filled / 64 + 1) % 8] = (spread >> 64) as u64;
            filled += end;
        }
        for (x, cells) in (self.x..self.x + filled as i64).step_by(64).zip(words) {
            self.canvas.put(x, self.y, cells, 1)?;
        }
        self.x += filled as i64;
        Ok(length)
    }

    /// Decodes the digit or symbol `at` this offset, and gives its length.
    #[inline(always)]
    fn token(&mut self, at: usize, byte: u8, next: Option<u8>) -> Result<usize> {
        let too_large = || Error::too_large("run count too large");
        // The letters A to X are the states 1 to 24, and each prefix adds another 24.
        let prefixes = if self.mcell.is_some() { b'a'..=b'j' } else { b'p'..=b'y' };
        let (state, length) = match (byte, next) {
            (b'0', _) if self.count.is_none() => {
                return Err(Error::invalid(
                    "a count that starts with 0 is not RLE; a live cell is the letter o",
                ));
            }
            (b'0'..=b'9', _) => {
                let count = self.count.unwrap_or(0).checked_mul(10).map(|tens| tens + i64::from(byte - b'0'));
                self.count = Some(count.filter(|&count| count <= limits::EXTENT / 2).ok_or_else(too_large)?);
                return Ok(1);
            }
            (b' ' | b'\t' | b'\n', _) => return Ok(1),
            (b'$', _) => {
                self.widest = self.widest.max(self.x);
                self.x = 0;
                self.y += self.count.take().unwrap_or(1);
                return if self.y > limits::EXTENT { Err(too_large()) } else { Ok(1) };
            }
            (b'.', _) => (0, 1),
            (b'A'..=b'X', _) => (usize::from(byte - b'A') + 1, 1),
            (_, Some(letter @ b'A'..=b'X')) if prefixes.contains(&byte) => {
                (24 * usize::from(byte - prefixes.start() + 1) + usize::from(letter - b'A') + 1, 2)
            }
            (b'b', _) => (0, 1),
            (b'o' | b'p'..=b'y', _) => (1, 1),
            _ => {
                self.count = None;
                self.strays += 1;
                self.first_stray.get_or_insert(at);
                return Ok(1);
            }
        };
        let state = match self.mcell.map(|renumber| renumber(state)) {
            Some(state) if state >= self.states => 1,
            Some(state) => state,
            None if state >= self.states => return Err(no_such_state(state, self.rule)),
            None => state,
        };
        let count = self.count.take().unwrap_or(1);
        if state != 0 {
            self.canvas.run(self.x, self.y, count, state as u8)?;
        }
        self.x += count;
        if self.x > limits::EXTENT { Err(too_large()) } else { Ok(length) }
    }
}

struct Decode<'a, 'b> {
    decoder: &'a mut Decoder<'b>,
    data: &'a [u8],
}

impl Task for Decode<'_, '_> {
    type Output = Result<EndOfRuns, (usize, Error)>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self { decoder, data } = self;
        let has_short_runs = decoder.mcell.is_none() && decoder.states == 2;
        let mut at = 0;
        while at < data.len() {
            if has_short_runs
                && decoder.count.is_none()
                && let Some(bytes) = data[at..].first_chunk()
            {
                let length = decoder.short_runs::<V>(bytes).map_err(|error| (at, error))?;
                at += length;
                if length == 64 {
                    continue;
                }
            }
            match data[at] {
                b'!' => return Ok(EndOfRuns::Terminator(at)),
                b'#' | b'@' | b'x' | b'X' if starts_another_line(data, at) => {
                    return Ok(EndOfRuns::OtherLine(at));
                }
                byte => {
                    at += decoder.token(at, byte, data.get(at + 1).copied()).map_err(|error| (at, error))?
                }
            }
        }
        Ok(EndOfRuns::End)
    }
}

/// Whether a comment, a rule or a header starts `at` this offset. An `x` with no `=` after it is a cell.
fn starts_another_line(data: &[u8], at: usize) -> bool {
    let is_visible = |byte: &&u8| !b" \t".contains(byte);
    data[..at].iter().rfind(is_visible).is_none_or(|&byte| byte == b'\n')
        && (b"#@".contains(&data[at]) || data[at + 1..].iter().find(is_visible) == Some(&b'='))
}

/// The format allows no longer line.
const LONGEST_LINE: usize = 70;

/// Writes the cells in `rect` as runs, through the closing `!`.
pub fn encode(cells: &Cells, rect: &Rect, rule: &Rule, out: &mut dyn Write) -> Result<()> {
    let symbol = |state: usize| match state {
        0 | 1 if rule.states() == 2 => Symbol::new(&[b"bo"[state]]),
        0 => Symbol::new(b"."),
        1..=24 => Symbol::new(&[b'A' + state as u8 - 1]),
        _ => Symbol::new(&[b'p' + ((state - 25) / 24) as u8, b'A' + ((state - 1) % 24) as u8]),
    };
    let symbols: Vec<Symbol> = (0..rule.states()).map(symbol).collect();
    let mut encoder = Encoder { bytes: &mut vec![0; 1 << 16], len: 0, column: 0 };
    // The run in progress is of `state`, in row `y`, from `start` up to `end`.
    let (mut y, mut start, mut end, mut state) = (0, 0, 0, 0);
    for word in cells.words(rect.clone()) {
        let [x, row] =
            [&word.x - &rect.x, &word.y - &rect.y].map(|offset| offset.clamp_to(-64, limits::EXTENT));
        let planes = &word.planes[..rule.planes()];
        let occupied = word.occupied();
        let (first, last) = (occupied.trailing_zeros(), occupied.ilog2());
        if (row, x + i64::from(first)) != (y, end) {
            // There is a gap before this word. End the run in progress, and start one of dead cells.
            encoder.push(end - start, symbols[state]);
            if row != y {
                encoder.push(row - y, Symbol::new(b"$"));
                (y, end) = (row, 0);
            }
            (start, state) = (end, 0);
        }
        // A run starts at each cell that differs from the one on its left.
        let changes =
            planes.iter().fold(0, |any, plane| any | plane ^ plane << 1) & bits::low_mask(last as usize + 1);
        let continues_the_run = usize::from(bits::state(planes, first as usize)) == state;
        for place in bits::ones(changes & !(u64::from(continues_the_run) << first)) {
            encoder.push(x + place as i64 - start, symbols[state]);
            start = x + place as i64;
            state = if let [only] = planes {
                (only >> place & 1) as usize
            } else {
                bits::state(planes, place).into()
            };
        }
        end = x + i64::from(last) + 1;
        // The runs of one word take under 1024 bytes, so the next word is sure to fit.
        if encoder.len > encoder.bytes.len() - 1024 {
            out.write_all(&encoder.bytes[..std::mem::take(&mut encoder.len)])?;
        }
    }
    encoder.push(end - start, symbols[state]);
    encoder.push(1, Symbol::new(b"!"));
    out.write_all(&encoder.bytes[..encoder.len])?;
    Ok(out.write_all(b"\n")?)
}

/// One or two letters, the first in the low byte.
#[derive(Clone, Copy)]
struct Symbol {
    letters: u32,
    len: usize,
}

impl Symbol {
    fn new(letters: &[u8]) -> Self {
        Self {
            letters: letters.iter().rfold(0, |word, &letter| word << 8 | u32::from(letter)),
            len: letters.len(),
        }
    }
}

struct Encoder<'a> {
    bytes: &'a mut [u8],
    len: usize,
    column: usize,
}

impl Encoder<'_> {
    #[inline(always)]
    fn push(&mut self, count: i64, symbol: Symbol) {
        if !(1..=9).contains(&count) {
            let (text, len) = spell(count, symbol);
            return self.append(&text, len);
        }
        // In a soup the count is 1 half of the time, so this must not branch on it.
        let digits = usize::from(count > 1);
        let text = (symbol.letters << 8 | u32::from(b'0' + count as u8)) >> (8 - 8 * digits);
        self.append(&text.to_le_bytes(), digits + symbol.len);
    }

    /// Appends the first `len` bytes of `text`, on a new line if they would not fit on this one.
    #[inline(always)]
    fn append<const N: usize>(&mut self, text: &[u8; N], len: usize) {
        if self.column + len > LONGEST_LINE {
            self.bytes[self.len] = b'\n';
            self.len += 1;
            self.column = 0;
        }
        // Copying a fixed size is faster than copying `len`. The next run overwrites the excess.
        self.bytes[self.len..][..N].copy_from_slice(text);
        self.len += len;
        self.column += len;
    }
}

/// The text of a run of any length, and how many of its bytes are used. A run of no cells takes none.
#[inline(never)]
fn spell(count: i64, symbol: Symbol) -> ([u8; 24], usize) {
    let mut text = [0; 24];
    let Some(digits) = count.checked_ilog10().map(|power| power as usize + 1) else { return (text, 0) };
    let mut rest = count;
    for digit in text[..digits].iter_mut().rev() {
        *digit = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    text[digits..][..4].copy_from_slice(&symbol.letters.to_le_bytes());
    (text, digits + symbol.len)
}
