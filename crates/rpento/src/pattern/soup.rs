//! Reproducible noise. What this file computes must never change: users keep seeds.
//!
//! Each 64 cells of a row depend only on the seed, the density and their position, so any part of a soup can
//! be made without the rest, and a small soup is the top-left corner of a larger one.

use super::Bitmap;
use crate::basics::random::random;
use crate::basics::{Error, Result, bits};
use crate::simd::{InstructionSet, Task, Vector};

pub(crate) fn check_density(density: f64) -> Result<()> {
    match density {
        0.0..=1.0 => Ok(()),
        _ => Err(Error::invalid(format!("a density is from 0 to 1, not {density}"))),
    }
}

/// The part of a soup from `corner`, whose x is a multiple of 64. `density` is from 0 to 1, and is rounded to 32
/// binary digits.
pub(crate) fn fill(bitmap: &mut Bitmap, corner: (u64, u64), seed: u64, density: f64) {
    let density = (density * 2f64.powi(32)).round() as u64;
    InstructionSet::detect().run(Fill { bitmap, corner, seed, density });
}

/// The words that are made together. They may be of several rows, so that a narrow soup fills the vectors too.
const TOGETHER: usize = 32;

struct Fill<'a> {
    bitmap: &'a mut Bitmap,
    corner: (u64, u64),
    seed: u64,
    density: u64,
}

impl Task for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let ((left, top), row_words, height) =
            (self.corner, self.bitmap.width().div_ceil(64), self.bitmap.height());
        if row_words == 0 {
            return;
        }
        let (columns, rows) = (row_words.min(TOGETHER), (TOGETHER / row_words).max(1));
        let (mut across, mut down) = ([0; TOGETHER], [0; TOGETHER]);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            (across[row * columns + column], down[row * columns + column]) = (column as u64, row as u64);
        }
        for y in (0..height).step_by(rows) {
            for word in (0..row_words).step_by(columns) {
                let words = self.words((left / 64 + word as u64, &across), (top + y as u64, &down));
                for (y, words) in (y..height).zip(words.chunks_exact(columns)) {
                    self.bitmap.write_words(64 * word, y, words);
                }
            }
        }
    }
}

impl Fill<'_> {
    /// The words that are so far `across` from the word `left`, and `down` from the row `top`.
    ///
    /// A cell tosses a coin for each binary digit of the density, highest first. The first coin that is the same as its
    /// digit says whether the cell is alive. So each digit decides half of the cells that are left, and few are needed.
    #[inline(always)]
    fn words(
        &self,
        (left, across): (u64, &[u64; TOGETHER]),
        (top, down): (u64, &[u64; TOGETHER]),
    ) -> [u64; TOGETHER] {
        if self.density == 1 << 32 {
            return [!0; TOGETHER];
        }
        let (mut alive, mut undecided) = ([0; TOGETHER], [bits::low_mask(self.bitmap.width()); TOGETHER]);
        for digit in (self.density.trailing_zeros().min(32)..32).rev() {
            let (key, own) =
                (random(random(self.seed, 0), digit.into()), (self.density >> digit & 1).wrapping_neg());
            let mut any_undecided = 0;
            for index in 0..TOGETHER {
                let coins = random(random(key, top + down[index]), left + across[index]);
                alive[index] |= undecided[index] & own & coins;
                undecided[index] &= own ^ coins;
                any_undecided |= undecided[index];
            }
            if any_undecided == 0 {
                break;
            }
        }
        alive
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each binary digit of the density, lowest first, halves the chance so far, and a 1 adds a half.
    fn plain_word(word: u64, y: u64, seed: u64, density: u64) -> u64 {
        (0..32).fold(0, |cells, digit| {
            let coins = random(random(random(random(seed, 0), digit), y), word);
            if density >> digit & 1 == 1 { cells | coins } else { cells & coins }
        })
    }

    #[test]
    fn a_soup_of_any_width_is_what_all_the_digits_would_give() {
        for width in [1, 63, 64, 65, 700, 64 * TOGETHER, 64 * TOGETHER + 1] {
            for density in [0, 1, 1 << 31, 0x6666_6666, 0xffff_ffff] {
                let mut bitmap = Bitmap::new(width, 35).unwrap();
                fill(&mut bitmap, (128, 5), 7, density as f64 / 2f64.powi(32));
                for (x, y) in (0..35).flat_map(|y| (0..width).step_by(64).map(move |x| (x, y))) {
                    let expected = plain_word(2 + x as u64 / 64, 5 + y as u64, 7, density);
                    assert_eq!(bitmap.read(x, y), expected & bits::low_mask(width - x));
                }
            }
        }
    }
}
