//! Two lanes through the `wide` crate: SSE2 on x86-64, NEON on ARM, SIMD128 in WebAssembly, plain words elsewhere.

use bytemuck::cast;
use wide::{u8x16, u16x8, u32x4, u64x2};

use super::vector::{Task, Vector, ones};

#[inline(never)]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<u64x2>()
}

impl Vector for u64x2 {
    const LANES: usize = 2;
    type Square = [Self; 32];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self::from([word; 2])
    }

    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(&bytes[..16])
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[..2].copy_from_slice(&self.to_array());
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        self << bits
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        self >> bits
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        let [first, second] = self.to_array();
        Self::from([second, first])
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        self.previous_lanes()
    }

    #[inline(always)]
    fn delayed(self, earlier: Self) -> [Self; 2] {
        [Self::from([earlier.to_array()[1], self.to_array()[0]]), earlier]
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        let [first, second] = self.to_array();
        u64::from(first != 0) | u64::from(second != 0) << 1
    }

    #[inline(always)]
    fn deal(words: &[u64; 64]) -> Self::Square {
        std::array::from_fn(|index| Self::from([words[index], words[32 + index]]))
    }

    #[inline(always)]
    fn collect(square: Self::Square, words: &mut [u64; 64]) {
        for (index, vector) in square.into_iter().enumerate() {
            [words[index], words[32 + index]] = vector.to_array();
        }
    }

    #[inline(always)]
    fn equal<T>(self, other: Self) -> Self {
        match size_of::<T>() {
            1 => cast(cast::<_, u8x16>(self).simd_eq(cast::<_, u8x16>(other))),
            2 => cast(cast::<_, u16x8>(self).simd_eq(cast::<_, u16x8>(other))),
            4 => cast(cast::<_, u32x4>(self).simd_eq(cast::<_, u32x4>(other))),
            _ => self.simd_eq(other),
        }
    }

    #[inline(always)]
    fn top_bits<T>(self) -> u64 {
        u64::from(match size_of::<T>() {
            1 => cast::<_, u8x16>(self).to_bitmask() & 0xffff,
            2 => cast::<_, u16x8>(self).to_bitmask(),
            4 => cast::<_, u32x4>(self).to_bitmask(),
            _ => self.to_bitmask(),
        })
    }

    /// Each element is given a copy of the bits, and keeps only its own.
    #[inline(always)]
    fn spread<T>(bits: u64) -> Self {
        let (copies, own): (Self, Self) = match size_of::<T>() {
            1 => (
                Self::from([(bits & 0xff) * ones::<u8>(), (bits >> 8 & 0xff) * ones::<u8>()]),
                cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 2]),
            ),
            2 => (cast(u16x8::splat(bits as u16)), cast([1u16, 2, 4, 8, 16, 32, 64, 128])),
            4 => (cast(u32x4::splat(bits as u32)), cast([1u32, 2, 4, 8])),
            _ => (Self::from([bits; 2]), Self::from([1, 2])),
        };
        (copies & own).equal::<T>(own)
    }
}
