//! Reproducible noise. What this file computes must never change: users keep seeds.
//!
//! Each 64 cells of a row depend only on the seed, the density and their position, so any part of a soup can
//! be made without the rest, and a small soup is the top-left corner of a larger one.

use super::Bitmap;
use crate::basics::random::random;
use crate::basics::{Error, Result};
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
    InstructionSet::detect().run(Fill {
        bitmap,
        corner,
        seed,
        density: (density * 2f64.powi(32)).round() as u64,
    });
}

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
        let Self { bitmap, corner: (left, top), seed, density } = self;
        let mut room = [0; 256];
        for y in 0..if bitmap.width() == 0 { 0 } else { bitmap.height() } {
            for first in (0..bitmap.width().div_ceil(64)).step_by(room.len()) {
                let words = &mut room[..(bitmap.width().div_ceil(64) - first).min(256)];
                // Each binary digit of the density, lowest first, halves the chance so far, and a 1 adds a half.
                for digit in density.trailing_zeros().min(32)..32 {
                    let key = random(random(random(seed, 0), digit.into()), top + y as u64);
                    let (is_first, is_one) = (digit == density.trailing_zeros(), density >> digit & 1 == 1);
                    for (index, word) in words.iter_mut().enumerate() {
                        let coins = random(key, left / 64 + (first + index) as u64);
                        *word = if is_first {
                            coins
                        } else if is_one {
                            *word | coins
                        } else {
                            *word & coins
                        };
                    }
                }
                if density == 1 << 32 {
                    words.fill(!0);
                }
                bitmap.write_words(64 * first, y, words);
            }
        }
    }
}
