//! Strings of bits in slices of words. Bit `i` of the string is bit `i % 64` of word `i / 64`.

use std::ops::Range;

/// A word whose lowest `count` bits are set, for `count` from 0 to 64.
#[inline(always)]
pub(crate) fn low_mask(count: usize) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// The 64 bits from `start` on. Those past the end are 0.
#[inline(always)]
pub(crate) fn read(words: &[u64], start: usize) -> u64 {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
}

/// Replaces the `count` bits from `start` on, at most 64, with the low bits of `value`.
#[inline(always)]
pub(crate) fn write(words: &mut [u64], start: usize, count: usize, value: u64) {
    let (index, shift) = (start / 64, start % 64);
    let mask = low_mask(count);
    words[index] = words[index] & !(mask << shift) | (value & mask) << shift;
    if shift + count > 64 {
        words[index + 1] = words[index + 1] & !(mask >> (64 - shift)) | (value & mask) >> (64 - shift);
    }
}

/// Copies `count` bits, and leaves the bits around them as they were.
#[inline(always)]
pub(crate) fn copy(to: &mut [u64], to_start: usize, from: &[u64], from_start: usize, count: usize) {
    // The copy has three parts: a head that reaches a word boundary in `to`, whole words, and a tail.
    let head = if count <= 64 { count } else { to_start.wrapping_neg() % 64 };
    if head > 0 {
        write(to, to_start, head, read(from, from_start));
    }
    if head == count {
        return;
    }
    let (whole, tail) = ((count - head) / 64, (count - head) % 64);
    let (middle, shift) = (&from[(from_start + head) / 64..], (from_start + head) % 64);
    let target = &mut to[(to_start + head) / 64..][..whole];
    if shift == 0 {
        target.copy_from_slice(&middle[..whole]);
    } else {
        for ((word, low), high) in target.iter_mut().zip(middle).zip(&middle[1..]) {
            *word = low >> shift | high << (64 - shift);
        }
    }
    if tail > 0 {
        write(to, to_start + count - tail, tail, read(from, from_start + count - tail));
    }
}

/// The index of each word that `range` touches, with the bits of it that are in the range.
#[inline(always)]
pub(crate) fn masks(mut range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(move || {
        let start = range.start;
        let count = range.len().min(64 - start % 64);
        range.start += count;
        (count > 0).then(|| (start / 64, low_mask(count) << (start % 64)))
    })
}

/// Clears the bits in `range`.
#[inline(always)]
pub(crate) fn clear(words: &mut [u64], range: Range<usize>) {
    masks(range).for_each(|(word, mask)| words[word] &= !mask);
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// Transposes a matrix of 64×64 bits. Each round exchanges the top-right and the bottom-left quarter of every square of
/// one size, from the whole matrix down to squares of 2×2.
#[inline(always)]
pub(crate) fn transpose(rows: &mut [u64; 64]) {
    let mut left_halves = low_mask(32);
    for side in [32, 16, 8, 4, 2, 1] {
        for square in rows.chunks_exact_mut(2 * side) {
            let (upper, lower) = square.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> side ^ *lower) & left_halves;
                *upper ^= difference << side;
                *lower ^= difference;
            }
        }
        left_halves ^= left_halves << (side / 2);
    }
}

/// The state whose binary digits are bit `place` of each plane's word.
#[inline(always)]
pub(crate) fn state(planes: &[u64], place: usize) -> u8 {
    planes.iter().rfold(0, |state, word| state << 1 | (word >> place & 1) as u8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn bit(words: &[u64], index: usize) -> bool {
        words[index / 64] >> (index % 64) & 1 == 1
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn copy_moves_exactly_the_bits_asked_for(
            from: [u64; 6], before: [u64; 6], to_start in 0..130usize, from_start in 0..130usize, count in 0..255usize,
        ) {
            let mut after = before;
            copy(&mut after, to_start, &from, from_start, count);
            for index in 0..384 {
                let copied = (to_start..to_start + count).contains(&index);
                let expected = if copied { bit(&from, index - to_start + from_start) } else { bit(&before, index) };
                prop_assert_eq!(bit(&after, index), expected);
            }
        }

        #[test]
        fn transposing_exchanges_rows_and_columns(rows in prop::array::uniform::<_, 64>(any::<u64>())) {
            let mut columns = rows;
            transpose(&mut columns);
            prop_assert!((0..4096).all(|index| bit(&rows, index) == bit(&columns, index % 64 * 64 + index / 64)));
        }
    }
}
