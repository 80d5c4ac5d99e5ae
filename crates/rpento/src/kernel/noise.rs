//! The coins of asynchronous and noisy Life. What this file computes must never change: users keep seeds.
//!
//! A toss depends only on the seed, the generation, the number of the board, and the number of the cell on it. So the
//! layout of the cells, the vectors and the threads make no difference.

use crate::basics::random::random;
use crate::basics::{Error, Result};

/// A probability is held to this many binary digits.
const DIGITS: u32 = 32;
const CERTAIN: u64 = 1 << DIGITS;

pub(crate) struct Noise {
    /// The chances that a cell keeps its state, and that it is then flipped, out of [`CERTAIN`]. There is one of each for
    /// all the boards, or one for each.
    keeps: Vec<u64>,
    flips: Vec<u64>,
    seed: u64,
}

impl Noise {
    /// `None` if nothing is left to chance.
    #[inline]
    pub fn new(update_probabilities: &[f64], noises: &[f64], seed: u64) -> Result<Option<Self>> {
        if update_probabilities == [1.0] && noises == [0.0] {
            return Ok(None);
        }
        let chance = |name: &str, probability: f64| match probability {
            0.0..=1.0 => Ok((probability * CERTAIN as f64).round() as u64),
            _ => Err(Error::invalid(format!("{name} is a probability from 0 to 1, not {probability}"))),
        };
        let keeps = update_probabilities.iter().map(|&own| Ok(CERTAIN - chance("update_probability", own)?));
        let flips = noises.iter().map(|&own| chance("noise", own));
        let noise = Self { keeps: keeps.collect::<Result<_>>()?, flips: flips.collect::<Result<_>>()?, seed };
        Ok((noise.flips() || noise.keeps.iter().any(|&chance| chance > 0)).then_some(noise))
    }

    pub fn flips(&self) -> bool {
        self.flips.iter().any(|&chance| chance > 0)
    }

    /// The coins for the step from this `generation`: heads if a cell keeps its state, and heads if it is then flipped.
    pub fn coins(&self, generation: u64) -> [Coin<'_>; 2] {
        let key = random(random(self.seed, 1), generation);
        [(&self.keeps, 0), (&self.flips, 1)].map(|(chances, which)| Coin { chances, key: random(key, which) })
    }
}

pub(crate) struct Coin<'a> {
    chances: &'a [u64],
    key: u64,
}

impl Coin<'_> {
    pub fn is_never_heads(&self) -> bool {
        self.chances == [0]
    }

    /// The chance on the board that has this `number`. A slot that has no board gets that of the last.
    #[inline(always)]
    pub fn chance(&self, number: usize) -> u64 {
        self.chances[number.min(self.chances.len() - 1)]
    }

    /// A toss for each bit of the eight words that have the numbers `first`, `first + stride` and so on, at these `chances`.
    /// The words of a
    /// batch are numbered board by board, and each has the next 64 cells of its board in reading order.
    ///
    /// Each bit draws a random number, and is heads if that is below the chance. The digits are drawn from the highest
    /// down, and half of the bits that are left are decided by each. So few are needed, however fine the chance.
    #[inline(always)]
    pub fn toss(&self, first: u64, stride: u64, chances: [u64; 8]) -> [u64; 8] {
        let mut heads = chances.map(|chance| (chance / CERTAIN).wrapping_neg());
        let mut undecided = heads.map(|heads| !heads);
        let last_digit = chances.iter().fold(0, |any, chance| any | chance).trailing_zeros();
        for digit in (last_digit..DIGITS).rev() {
            let key = random(self.key, digit.into());
            for word in 0..8 {
                let (drawn, own) =
                    (random(key, first + word as u64 * stride), (chances[word] >> digit & 1).wrapping_neg());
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
