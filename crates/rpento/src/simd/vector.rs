//! What the kernels may ask of a vector, whatever the instruction set.

use std::ops::{BitAnd, BitOr, BitXor};

/// A few 64-bit lanes, each of 64 cells.
pub(crate) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    const LANES: usize;

    /// Whether [`Self::gate`] is a single instruction.
    const HAS_GATE: bool = false;

    /// Whether the core is so wide that it is better to copy a register than to make one gate wait for another.
    const HAS_FREE_COPIES: bool = false;

    /// 64 words: an array of `64 / LANES` vectors.
    type Square: AsMut<[Self]> + Copy;

    fn splat(word: u64) -> Self;
    /// Reads the first `8 * LANES` bytes.
    fn load_bytes(bytes: &[u8]) -> Self;
    /// Reads the first `LANES` words.
    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        Self::load_bytes(bytemuck::cast_slice(&words[..Self::LANES]))
    }
    /// Writes the first `LANES` words.
    fn store(self, words: &mut [u64]);
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    fn shift_up(self, bits: u32) -> Self;
    fn shift_down(self, bits: u32) -> Self;
    /// Each lane takes the value of the one before it, in a circle.
    fn previous_lanes(self) -> Self;
    /// Each lane takes the value of the one after it, in a circle.
    fn next_lanes(self) -> Self;

    /// The vectors that start one and two lanes before `self`, if it follows `earlier` in memory.
    fn delayed(self, earlier: Self) -> [Self; 2];

    /// Bit `i` is set if lane `i` is not zero.
    fn nonzero_lanes(self) -> u64;

    /// Deals 64 words like cards: word `i` goes to vector `i % count`, lane `i / count`, of `count` vectors.
    fn deal(words: &[u64; 64]) -> Self::Square;

    /// The reverse of [`Self::deal`].
    fn collect(square: Self::Square, words: &mut [u64; 64]);

    /// Shifts each lane down, filling its top with the bottom of the same lane of `next`.
    #[inline(always)]
    fn funnel<const BITS: i32>(self, next: Self) -> Self {
        self.shift_down(BITS as u32) | next.shift_up(64 - BITS as u32)
    }

    /// As [`Self::funnel`], by 0 to 63 `bits` that are not known until it runs.
    #[inline(always)]
    fn funnel_by(self, next: Self, bits: u32) -> Self {
        // One shift by 64 would not give 0 on every processor.
        self.shift_down(bits) | next.shift_up(1).shift_up(63 - bits)
    }

    /// Any function of three bits. Bit `4a + 2b + c` of `TABLE` is the result.
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let mut by_a_and_b = [a; 4];
        for (index, result) in by_a_and_b.iter_mut().enumerate() {
            let constant = |bit: usize| u64::from(TABLE >> (2 * index + bit) & 1 == 1).wrapping_neg();
            *result = c.select(Self::splat(constant(1)), Self::splat(constant(0)));
        }
        a.select(b.select(by_a_and_b[3], by_a_and_b[2]), b.select(by_a_and_b[1], by_a_and_b[0]))
    }

    /// `then` where `self` is set, and `otherwise` elsewhere.
    #[inline(always)]
    fn select(self, then: Self, otherwise: Self) -> Self {
        if Self::HAS_GATE {
            Self::gate::<0xca>(self, then, otherwise)
        } else {
            otherwise ^ (self & (then ^ otherwise))
        }
    }

    /// Takes the vectors as arrays of `T`, an integer of 1, 2, 4 or 8 bytes. Each element of the result has all its bits
    /// set where the two are equal, and is 0 elsewhere.
    fn equal<T>(self, other: Self) -> Self;
    /// Bit `i` is the top bit of element `i`.
    fn top_bits<T>(self) -> u64;
    /// Element `i` has all its bits set if bit `i` is set, and is 0 if not.
    fn spread<T>(bits: u64) -> Self;

    /// Bit `i` is the low bit of byte `i`.
    #[inline(always)]
    fn pack_bytes(bytes: &[u8; 64]) -> u64 {
        let mut bits = 0;
        for at in (0..8 / Self::LANES).map(|vector| 8 * Self::LANES * vector) {
            bits |= Self::load_bytes(&bytes[at..]).shift_up(7).top_bits::<u8>() << at;
        }
        bits
    }

    /// Byte `i` is bit `i`.
    #[inline(always)]
    fn unpack_bytes(bits: u64, bytes: &mut [u8; 64]) {
        let mut words = [0; 8];
        for word in (0..8 / Self::LANES).map(|vector| Self::LANES * vector) {
            (Self::spread::<u8>(bits >> (8 * word)) & Self::splat(ones::<u8>())).store(&mut words[word..]);
        }
        *bytes = bytemuck::cast(words);
    }

    /// Bit `i` is set if byte `i` is `wanted`.
    #[inline(always)]
    fn match_bytes(bytes: &[u8; 64], wanted: u8) -> u64 {
        let (mut bits, wanted) = (0, Self::splat(u64::from(wanted) * ones::<u8>()));
        for at in (0..8 / Self::LANES).map(|vector| 8 * Self::LANES * vector) {
            bits |= Self::load_bytes(&bytes[at..]).equal::<u8>(wanted).top_bits::<u8>() << at;
        }
        bits
    }
}

/// A word in which each element of the type `T` is 1.
pub(crate) const fn ones<T>() -> u64 {
    u64::MAX / (u64::MAX >> (64 - 8 * size_of::<T>()))
}

/// Work that is generic over the vector type.
pub(crate) trait Task {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}
