//! A square of cells of a fixed size, in which any 64 cells of a row can be read at once.
//!
//! It is cut into *strips* of 64 columns. The rows of a strip follow each other in memory, so a vector holds several
//! rows of one strip, and two vectors hold those rows of any window:
//!
//! ```text
//!            strip 0           strip 1
//! row 0   | word 0        | | word STRIDE      |
//! row 1   | word 1  +-------------+            |
//! row 2   | word 2  |   a window  |            |
//!   ..    |         +-------------+            |
//! ```

use std::ops::Range;

use crate::basics::{Area, Result, bits};
use crate::sys::Buffer;

const SIDE: usize = 1024;

/// The words from one strip to the next. It is not a power of two, so that strips do not compete for the cache.
const STRIDE: usize = SIDE + 8;

/// The cells that may be alive. The margin is for windows, and for the proof of ash, which may look around any of them.
pub(crate) const USABLE: Area = Area { left: 80, top: 80, right: SIDE as i64 - 80, bottom: SIDE as i64 - 80 };

/// Along each axis.
pub(crate) const CENTRE: i64 = SIDE as i64 / 2;

pub(crate) struct SoupBitmap(Buffer<u64>);

impl SoupBitmap {
    pub fn new() -> Result<Self> {
        Ok(Self(Buffer::zeroed(SIDE / 64 * STRIDE)?))
    }

    /// So many `rows` from `y`, of the strip that has column `x` and of the next.
    #[inline(always)]
    pub fn strips(&mut self, x: i64, y: i64, rows: usize) -> [&mut [u64]; 2] {
        let (first, second) = self.0[word_of(x, y)..].split_at_mut(STRIDE);
        [&mut first[..rows], &mut second[..rows]]
    }

    /// The 64 cells from `(x, y)` to the right.
    #[inline(always)]
    pub fn row(&self, x: i64, y: i64) -> u64 {
        let word = word_of(x, y);
        ((u128::from(self.0[word + STRIDE]) << 64 | u128::from(self.0[word])) >> (x & 63)) as u64
    }

    /// Inverts those of the 64 cells from `(x, y)` that are in `cells`.
    #[inline(always)]
    pub fn flip(&mut self, x: i64, y: i64, cells: u64) {
        let (word, cells) = (word_of(x, y), u128::from(cells) << (x & 63));
        self.0[word] ^= cells as u64;
        self.0[word + STRIDE] ^= (cells >> 64) as u64;
    }

    pub fn set(&mut self, x: i64, y: i64) {
        self.0[word_of(x, y)] |= 1 << (x & 63);
    }

    pub fn is_empty_in(&self, area: Area) -> bool {
        let masks = bits::masks(area.left as usize..area.right as usize).map(|(_, mask)| mask);
        words_around(area)
            .zip(masks)
            .all(|(words, mask)| self.0[words].iter().fold(0, |any, row| any | row) & mask == 0)
    }

    /// Replaces each word that meets `area` with a function of it and of the same word of `other`.
    pub fn combine(&mut self, other: &Self, area: Area, combine: impl Fn(u64, u64) -> u64) {
        for words in words_around(area) {
            for (own, &others) in self.0[words.clone()].iter_mut().zip(&other.0[words]) {
                *own = combine(*own, others);
            }
        }
    }

    /// Clears each word that meets `area`.
    pub fn clear_around(&mut self, area: Area) {
        words_around(area).for_each(|words| self.0[words].fill(0));
    }

    /// The first live cell of the strip that has column `x`, in some `rows`.
    pub fn first_in_strip(&self, x: i64, rows: Range<i64>) -> Option<(i64, i64)> {
        let words = &self.0[word_of(x, rows.start)..word_of(x, rows.end)];
        let row = words.iter().position(|&word| word != 0)?;
        Some((x / 64 * 64 + i64::from(words[row].trailing_zeros()), rows.start + row as i64))
    }
}

#[inline(always)]
fn word_of(x: i64, y: i64) -> usize {
    x as usize / 64 * STRIDE + y as usize
}

/// For each strip that meets `area`, its words that do.
fn words_around(area: Area) -> impl Iterator<Item = Range<usize>> {
    (area.left / 64..(area.right + 63) / 64)
        .map(move |strip| word_of(64 * strip, area.top)..word_of(64 * strip, area.bottom))
}
