//! The coins of asynchronous and noisy Life. What this file computes must never change: users keep seeds.
//!
//! A toss depends only on the seed, the generation, the number of the board, and the number of the cell on it. So the
//! layout of the cells, the vectors and the threads make no difference.

use crate::basics::random::random;
use crate::basics::{Error, Result};

/// A probability is held to this many binary digits.
const DIGITS: u32 = 32;
const CERTAIN: u64 = 1 << DIGITS;

#[derive(Clone, Copy)]
pub(crate) struct Noise {
    /// The chances that a cell takes its next state, and that it is then flipped, out of [`CERTAIN`].
    update: u64,
    flip: u64,
    seed: u64,
}

impl Noise {
    /// `None` if nothing is left to chance.
    #[inline]
    pub fn new(update_probability: f64, noise: f64, seed: u64) -> Result<Option<Self>> {
        if (update_probability, noise) == (1.0, 0.0) {
            return Ok(None);
        }
        let chance = |name: &str, probability: f64| match probability {
            0.0..=1.0 => Ok((probability * CERTAIN as f64).round() as u64),
            _ => Err(Error::invalid(format!("{name} is a probability from 0 to 1, not {probability}"))),
        };
        let (update, flip) = (chance("update_probability", update_probability)?, chance("noise", noise)?);
        Ok(((update, flip) != (CERTAIN, 0)).then_some(Self { update, flip, seed }))
    }

    pub fn flips(&self) -> bool {
        self.flip > 0
    }

    /// The coins for the step from this `generation`: heads if a cell keeps its state, and heads if it is then flipped.
    pub fn coins(&self, generation: u64) -> [Coin; 2] {
        let key = random(random(self.seed, 1), generation);
        [(CERTAIN - self.update, 0), (self.flip, 1)]
            .map(|(chance, which)| Coin { chance, key: random(key, which) })
    }
}

pub(crate) struct Coin {
    chance: u64,
    key: u64,
}

impl Coin {
    pub fn is_never_heads(&self) -> bool {
        self.chance == 0
    }

    /// A toss for each bit of the eight words that have the numbers `first`, `first + stride` and so on. The words of a
    /// batch are numbered board by board, and each has the next 64 cells of its board in reading order.
    ///
    /// Each bit draws a random number, and is heads if that is below the chance. The digits are drawn from the highest
    /// down, and half of the bits that are left are decided by each. So few are needed, however fine the chance.
    #[inline(always)]
    pub fn toss(&self, first: u64, stride: u64) -> [u64; 8] {
        if self.chance == CERTAIN {
            return [!0; 8];
        }
        let (mut heads, mut undecided) = ([0; 8], [!0u64; 8]);
        for digit in (self.chance.trailing_zeros()..DIGITS).rev() {
            let (key, own) = (random(self.key, digit.into()), (self.chance >> digit & 1).wrapping_neg());
            for word in 0..8 {
                let drawn = random(key, first + word as u64 * stride);
                heads[word] |= undecided[word] & own & !drawn;
                undecided[word] &= !(own ^ drawn);
            }
            if undecided.iter().fold(0, |any, word| any | word) == 0 {
                break;
            }
        }
        heads
    }
}
