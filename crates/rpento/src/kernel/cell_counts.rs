//! A count for each cell, over many generations.
//!
//! The counts are bit-sliced, with a plane for each binary digit. To carry through all the digits in each generation
//! would cost more than the step. So this is a *carry-save* counter. Each digit lets one addend wait until a second comes,
//! and a full adder then takes both and passes on one carry. Digit d is touched once in 2^d generations, which makes about
//! one adder a generation in all.

use super::counts::add;
use super::statistic::{CellStatistic, Planes};
use crate::basics::Result;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

pub(crate) struct CellCounts {
    statistic: CellStatistic,
    /// The words of a plane, which are whole vectors.
    words: usize,
    /// For each digit, its plane and then that of the addend that waits.
    planes: Buffer<u64>,
    /// How many planes have been added. Its bit d says whether an addend waits at digit d.
    added: u64,
    instructions: InstructionSet,
}

impl CellCounts {
    /// With room for so many `generations` of planes that have so many `words`.
    pub fn new(
        statistic: CellStatistic,
        words: usize,
        generations: u64,
        instructions: InstructionSet,
    ) -> Result<Self> {
        let planes = Buffer::zeroed(2 * words * (generations.max(1).ilog2() as usize + 1))?;
        Ok(Self { statistic, words, planes, added: 0, instructions })
    }

    /// Counts the step from the cells `before` to the cells `now`.
    pub fn add(&mut self, now: Planes<'_>, before: Planes<'_>) {
        self.instructions.run(AddStep { counts: self, now, before });
        self.added += 1;
    }

    /// The plane of each binary digit, from the lowest up.
    pub fn finish(&mut self) -> impl Iterator<Item = &[u64]> {
        let mut carries = vec![0; self.words];
        for (digit, both) in self.planes.chunks_exact_mut(2 * self.words).enumerate() {
            let (sums, waiting) = both.split_at_mut(self.words);
            let does_wait = (self.added >> digit & 1).wrapping_neg();
            for ((sum, waiting), carry) in sums.iter_mut().zip(waiting).zip(&mut carries) {
                let addend = *waiting & does_wait;
                (*sum, *carry) = (*sum ^ addend ^ *carry, *sum & addend | (*sum ^ addend) & *carry);
            }
        }
        self.planes.chunks_exact(self.words).step_by(2)
    }
}

struct AddStep<'a> {
    counts: &'a mut CellCounts,
    now: Planes<'a>,
    before: Planes<'a>,
}

impl Task for AddStep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { counts: CellCounts { statistic, words, planes, added, .. }, now, before } = self;
        let (words, full_digits, planes) = (*words, added.trailing_ones() as usize, &mut planes[..]);
        let looks_back = *statistic == CellStatistic::Activity;
        for at in (0..words).step_by(V::LANES) {
            let mut carry = V::splat(0);
            for start in (0..now.count).map(|plane| plane * now.stride + at) {
                let word = V::load(&now.words[start..]);
                carry = carry | if looks_back { word ^ V::load(&before.words[start..]) } else { word };
            }
            for start in (0..full_digits).map(|digit| 2 * digit * words + at) {
                let sum;
                (sum, carry) = add(V::load(&planes[start..]), V::load(&planes[start + words..]), carry);
                sum.store(&mut planes[start..]);
            }
            carry.store(&mut planes[(2 * full_digits + 1) * words + at..]);
        }
    }
}

/// Writes to each of the `shares` the number whose binary `digits` are at its place, over the `whole`.
pub(crate) fn write_shares(digits: &[&[u64]], whole: u64, shares: &mut [f64], instructions: InstructionSet) {
    struct WriteShares<'a>(&'a [&'a [u64]], u64, &'a mut [f64]);
    impl Task for WriteShares<'_> {
        type Output = ();
        #[inline(always)]
        fn run<V: Vector>(self) {
            let Self(digits, whole, shares) = self;
            for (word, shares) in shares.chunks_mut(64).enumerate() {
                // The digits are gathered eight at a time, as bytes, from the highest down.
                let mut counts = [0.0; 64];
                for eight in digits.chunks(8).rev() {
                    let (mut bytes, mut bits) = ([0u8; 64], [0; 64]);
                    for digit in eight.iter().rev() {
                        V::unpack_bytes(digit[word], &mut bits);
                        bytes.iter_mut().zip(bits).for_each(|(byte, bit)| *byte = *byte << 1 | bit);
                    }
                    counts
                        .iter_mut()
                        .zip(bytes)
                        .for_each(|(count, byte)| *count = *count * 256.0 + f64::from(byte));
                }
                shares.iter_mut().zip(counts).for_each(|(share, count)| *share = count / whole as f64);
            }
        }
    }
    instructions.run(WriteShares(digits, whole, shares));
}
