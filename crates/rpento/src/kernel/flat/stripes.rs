//! Masks that mark the cells at an edge, in a flat string of bits.

use crate::basics::bits;
use crate::simd::Vector;

/// No more than this many bits are read at once: the longest vector, and a word more.
const SEEN: usize = 512 + 64;

/// An endless string of bits that repeats: some ones, and then some zeros. With rows of four cells and boards of three
/// rows:
///
/// ```text
/// the first column    1000 1000 1000 1000 1000 ..
/// the first row       1111 0000 0000 1111 0000 ..
/// ```
///
/// A run that is longer than what is read at once looks like one that is just as long. So only that much is kept, and the stripes of
/// any board fit in a few words.
#[derive(Clone, Copy)]
pub(super) struct Stripes<'a> {
    period: usize,
    kept_ones: usize,
    /// What has been left out of the run of ones, and out of both runs.
    dropped_ones: usize,
    dropped: usize,
    words: &'a StripeWords,
}

/// Room for what is kept of a period, and for what is read from its end.
pub(super) type StripeWords = [u64; 3 * SEEN / 64 + 1];

impl<'a> Stripes<'a> {
    #[inline(always)]
    pub fn new(ones: usize, period: usize, words: &'a mut StripeWords) -> Self {
        let (kept_ones, kept_zeros) = (ones.min(SEEN), (period - ones).min(SEEN));
        let kept = kept_ones + kept_zeros;
        let (mut first_word, mut filled) = (bits::low_mask(kept_ones), kept);
        while filled < 64 {
            first_word |= first_word << filled;
            filled *= 2;
        }
        let (mut phase, step) = (0, 64 % kept);
        for word in &mut words[..(kept + SEEN) / 64 + 1] {
            // A word has what is left of this period's ones, and then the periods that follow.
            *word = bits::low_mask(kept_ones.saturating_sub(phase))
                | first_word.unbounded_shl((kept - phase) as u32);
            phase = onward(phase, step, kept);
        }
        Self { period, kept_ones, dropped_ones: ones - kept_ones, dropped: period - kept, words }
    }

    /// The vectors that start `ahead` bits after this `phase` of a period, and one and two bits after that. The phase and
    /// the distance are together less than two periods.
    #[inline(always)]
    pub fn at<V: Vector>(&self, phase: usize, ahead: usize) -> [V; 3] {
        let phase = if ahead == 0 { phase } else { onward(phase, ahead, self.period) };
        // The first is the lower among the ones, and the second among the zeros.
        let start = phase
            .saturating_sub(self.dropped_ones)
            .min(phase.saturating_sub(self.dropped).max(self.kept_ones));
        read_three(self.words, 0, start as isize)
    }
}

/// The vectors that start `offset` bits from the start of a `word`, and one and two bits after that. If they do not lie
/// well within the `words`, it gives any that do.
#[inline(always)]
pub(super) fn read_three<V: Vector>(words: &[u64], word: usize, offset: isize) -> [V; 3] {
    if cfg!(target_endian = "little") {
        // From the nearest byte, the three shifts are short enough to share two loads.
        let (bytes, shift): (&[u8], _) = (bytemuck::cast_slice(words), offset as u32 % 8);
        let start = (8 * word).wrapping_add_signed(offset >> 3).min(bytes.len() - 8 * (V::LANES + 1));
        let (first, second) = (V::load_bytes(&bytes[start..]), V::load_bytes(&bytes[start + 8..]));
        return [
            first.funnel_by(second, shift),
            first.funnel_by(second, shift + 1),
            first.funnel_by(second, shift + 2),
        ];
    }
    let words = &words[word.wrapping_add_signed(offset >> 6).min(words.len() - (V::LANES + 2))..];
    let (middle, shift) = (V::load(&words[1..]), offset as u32 % 64);
    let (here, a_word_on) =
        (V::load(words).funnel_by(middle, shift), middle.funnel_by(V::load(&words[2..]), shift));
    [here, here.funnel::<1>(a_word_on), here.funnel::<2>(a_word_on)]
}

/// `(phase + step) % period`, for a sum of less than two periods. A division would take as long as a vector's step.
#[inline(always)]
pub(super) fn onward(phase: usize, step: usize, period: usize) -> usize {
    (phase + step).min((phase + step).wrapping_sub(period))
}
