//! Counting the cells of each of the boards that are [sliced](super) together.
//!
//! The counts are sliced too, with a vector for each binary digit. To add each cell to all of those digits would be slow.
//! So this is the *Harley-Seal* method: a tree of full adders takes 16 cells into the lowest four digits, and only its one
//! carry goes on to the rest.

use super::Sliced;
use crate::kernel::{Planes, Statistic};
use crate::simd::{Task, Vector};

/// A board has fewer than 2 to this power cells.
const DIGITS: usize = 16;

impl Sliced {
    /// The `statistic` of the board in each slot. Births and deaths are those of [`Self::step_keeping_the_last`].
    pub fn count(&mut self, statistic: Statistic) -> [u16; 512] {
        self.instructions.run(SlicedCount { sliced: self, statistic })
    }
}

struct SlicedCount<'a> {
    sliced: &'a mut Sliced,
    statistic: Statistic,
}

impl Task for SlicedCount<'_> {
    type Output = [u16; 512];

    #[inline(always)]
    fn run<V: Vector>(self) -> [u16; 512] {
        let Self { sliced, statistic } = self;
        let (row_words, stride, count) = (sliced.row_words(), sliced.plane_words(), sliced.planes);
        let inside = row_words..stride - row_words;
        let mut counted = &mut sliced.cells[inside.clone()];
        if statistic.looks_back() || !statistic.picks_the_plane(count) {
            let [now, before] = &mut sliced.scratch;
            statistic.pick(Planes { words: &sliced.cells, count, stride }, inside.clone(), now);
            if statistic.looks_back() {
                statistic.pick(Planes { words: &sliced.last, count, stride }, inside, before);
                now.iter_mut().zip(&*before).for_each(|(now, &before)| *now = statistic.among(*now, before));
            }
            counted = now;
        }
        // The border is filled in again before each step, so it can be cleared, and all the rows counted as one.
        for row in counted.chunks_exact_mut(row_words) {
            V::splat(0).store(row);
            V::splat(0).store(&mut row[row_words - V::LANES..]);
        }

        let (mut digits, used) = ([V::splat(0); DIGITS], (counted.len() / V::LANES).ilog2() as usize + 1);
        let mut sixteens = counted.chunks_exact(16 * V::LANES);
        for sixteen in &mut sixteens {
            let mut carries = [V::splat(0); 16];
            for (cell, words) in carries.iter_mut().zip(sixteen.chunks_exact(V::LANES)) {
                *cell = V::load(words);
            }
            for (digit, pairs) in [8, 4, 2, 1].into_iter().enumerate() {
                for pair in 0..pairs {
                    carries[pair] = full_add(&mut digits[digit], carries[2 * pair], carries[2 * pair + 1]);
                }
            }
            ripple(&mut digits[4..used], carries[0]);
        }
        for words in sixteens.remainder().chunks_exact(V::LANES) {
            ripple(&mut digits[..used], V::load(words));
        }

        let mut counts = [0u16; 512];
        for digit in digits[..used].iter().rev() {
            let (mut lanes, mut bits) = ([0; 8], [0; 64]);
            digit.store(&mut lanes);
            for (counts, &lane) in counts.chunks_exact_mut(64).zip(&lanes[..V::LANES]) {
                V::unpack_bytes(lane, &mut bits);
                counts.iter_mut().zip(bits).for_each(|(count, bit)| *count = *count << 1 | u16::from(bit));
            }
        }
        counts
    }
}

/// Adds `a` and `b` to a `digit`, and gives the carry.
#[inline(always)]
fn full_add<V: Vector>(digit: &mut V, a: V, b: V) -> V {
    let is_odd = a ^ b;
    let carry = is_odd.select(*digit, a);
    *digit = *digit ^ is_odd;
    carry
}

#[inline(always)]
fn ripple<V: Vector>(digits: &mut [V], mut carry: V) {
    for digit in digits {
        (*digit, carry) = (*digit ^ carry, *digit & carry);
    }
}
