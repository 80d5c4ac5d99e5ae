//! AVX2 and AVX-512.
//!
//! The vector types are private to this file. Other code meets them only as the type parameter of a [`Task`]
//! started by a `run_` function here, which requires the CPU features. That is what makes the intrinsics sound.

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor};

use super::vector::{Task, Vector, ones};

macro_rules! entry_point {
    ($has:ident, $run:ident, $vector:ty, $($feature:tt),*) => {
        pub(super) fn $has() -> bool {
            $(is_x86_feature_detected!($feature))&&*
        }

        $(#[target_feature(enable = $feature)])*
        pub(super) fn $run<T: Task>(task: T) -> T::Output {
            task.run::<$vector>()
        }
    };
}
entry_point!(has_avx2, run_avx2, Avx2, "avx2", "bmi1", "bmi2", "popcnt");
entry_point!(
    has_avx512,
    run_avx512,
    Avx512<false>,
    "avx512f",
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "bmi1",
    "bmi2",
    "popcnt"
);
entry_point!(
    has_avx512_vbmi2,
    run_avx512_vbmi2,
    Avx512<true>,
    "avx512f",
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "avx512vbmi2",
    "avx512vpopcntdq",
    "bmi1",
    "bmi2",
    "popcnt"
);

/// Calls intrinsics that touch no memory.
macro_rules! in_registers {
    ($intrinsics:expr) => {
        // SAFETY: the CPU has the instructions; see the top of this file.
        unsafe { $intrinsics }
    };
}

macro_rules! operator {
    ($operator:ident, $method:ident, $avx2:ident, $avx512:ident) => {
        impl $operator for Avx2 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(in_registers!($avx2(self.0, other.0)))
            }
        }

        impl<const FUNNEL: bool> $operator for Avx512<FUNNEL> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(in_registers!($avx512(self.0, other.0)))
            }
        }
    };
}
operator!(BitAnd, bitand, _mm256_and_si256, _mm512_and_si512);
operator!(BitOr, bitor, _mm256_or_si256, _mm512_or_si512);
operator!(BitXor, bitxor, _mm256_xor_si256, _mm512_xor_si512);

#[derive(Clone, Copy)]
struct Avx2(__m256i);

impl Avx2 {
    /// Transposes 4×4 words.
    #[inline(always)]
    fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        in_registers!({
            let (left, right) =
                (_mm256_permute2x128_si256::<0x20>(a, c), _mm256_permute2x128_si256::<0x31>(a, c));
            let (under_left, under_right) =
                (_mm256_permute2x128_si256::<0x20>(b, d), _mm256_permute2x128_si256::<0x31>(b, d));
            [
                Self(_mm256_unpacklo_epi64(left, under_left)),
                Self(_mm256_unpackhi_epi64(left, under_left)),
                Self(_mm256_unpacklo_epi64(right, under_right)),
                Self(_mm256_unpackhi_epi64(right, under_right)),
            ]
        })
    }
}

impl Vector for Avx2 {
    const LANES: usize = 4;
    type Square = [Self; 16];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(bytemuck::cast([word; 4]))
    }

    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_read_unaligned(&bytes[..32]))
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[..4].copy_from_slice(&bytemuck::cast::<_, [u64; 4]>(self.0));
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(in_registers!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        Self(in_registers!(_mm256_sllv_epi64(self.0, Self::splat(bits.into()).0)))
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        Self(in_registers!(_mm256_srlv_epi64(self.0, Self::splat(bits.into()).0)))
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self(in_registers!(_mm256_permute4x64_epi64::<0b10_01_00_11>(self.0)))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self(in_registers!(_mm256_permute4x64_epi64::<0b00_11_10_01>(self.0)))
    }

    #[inline(always)]
    fn delayed(self, earlier: Self) -> [Self; 2] {
        let by_two = in_registers!(_mm256_permute2x128_si256::<0x21>(earlier.0, self.0));
        [Self(in_registers!(_mm256_alignr_epi8::<8>(self.0, by_two))), Self(by_two)]
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        let is_zero = in_registers!(_mm256_cmpeq_epi64(self.0, Self::splat(0).0));
        in_registers!(_mm256_movemask_pd(bytemuck::cast(is_zero))) as u64 ^ 0b1111
    }

    #[inline(always)]
    fn deal(words: &[u64; 64]) -> Self::Square {
        let mut square = [Self::splat(0); 16];
        for (group, four) in square.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for (lane, vector) in four.iter_mut().enumerate() {
                *vector = Self::load(&words[16 * lane + 4 * group..]);
            }
            *four = Self::transpose(*four);
        }
        square
    }

    #[inline(always)]
    fn collect(square: Self::Square, words: &mut [u64; 64]) {
        for (group, four) in square.as_chunks::<4>().0.iter().enumerate() {
            for (lane, vector) in Self::transpose(*four).into_iter().enumerate() {
                vector.store(&mut words[16 * lane + 4 * group..]);
            }
        }
    }

    #[inline(always)]
    fn equal<T>(self, other: Self) -> Self {
        Self(in_registers!(match size_of::<T>() {
            1 => _mm256_cmpeq_epi8(self.0, other.0),
            2 => _mm256_cmpeq_epi16(self.0, other.0),
            4 => _mm256_cmpeq_epi32(self.0, other.0),
            _ => _mm256_cmpeq_epi64(self.0, other.0),
        }))
    }

    #[inline(always)]
    fn top_bits<T>(self) -> u64 {
        let bits = in_registers!(match size_of::<T>() {
            1 => _mm256_movemask_epi8(self.0) as u32,
            2 => {
                let (low, high) = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
                _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32
            }
            4 => _mm256_movemask_ps(bytemuck::cast(self.0)) as u32,
            _ => _mm256_movemask_pd(bytemuck::cast(self.0)) as u32,
        });
        bits.into()
    }

    /// Each element is given a copy of the bits, and keeps only its own.
    #[inline(always)]
    fn spread<T>(bits: u64) -> Self {
        let (copies, own) = in_registers!(match size_of::<T>() {
            // A byte has room for only eight of the bits, so each eight bytes copy a different eight.
            1 => (
                _mm256_shuffle_epi8(
                    _mm256_set1_epi32(bits as i32),
                    bytemuck::cast([0, ones::<u8>(), 2 * ones::<u8>(), 3 * ones::<u8>()]),
                ),
                Self::splat(0x8040_2010_0804_0201).0,
            ),
            2 => (
                _mm256_set1_epi16(bits as i16),
                bytemuck::cast([
                    [1u16, 2, 4, 8, 16, 32, 64, 128],
                    [256, 512, 1024, 2048, 4096, 8192, 16384, 32768]
                ]),
            ),
            4 => (_mm256_set1_epi32(bits as i32), bytemuck::cast([1u32, 2, 4, 8, 16, 32, 64, 128])),
            _ => (_mm256_set1_epi64x(bits as i64), bytemuck::cast([1u64, 2, 4, 8])),
        });
        (Self(copies) & Self(own)).equal::<T>(Self(own))
    }
}

#[derive(Clone, Copy)]
struct Avx512<const FUNNEL: bool>(__m512i);

impl<const FUNNEL: bool> Avx512<FUNNEL> {
    /// Transposes 8×8 words by three perfect shuffles.
    #[inline(always)]
    fn transpose(mut square: [Self; 8]) -> [Self; 8] {
        let (low, high) =
            (Self::load(&[0, 8, 1, 9, 2, 10, 3, 11]), Self::load(&[4, 12, 5, 13, 6, 14, 7, 15]));
        for _ in 0..3 {
            let before = square;
            for pair in 0..4 {
                let (first, second) = (before[pair].0, before[pair + 4].0);
                square[2 * pair] = Self(in_registers!(_mm512_permutex2var_epi64(first, low.0, second)));
                square[2 * pair + 1] = Self(in_registers!(_mm512_permutex2var_epi64(first, high.0, second)));
            }
        }
        square
    }
}

impl<const FUNNEL: bool> Vector for Avx512<FUNNEL> {
    const LANES: usize = 8;
    const HAS_GATE: bool = true;
    // The two came with the same cores.
    const HAS_FREE_COPIES: bool = FUNNEL;
    type Square = [Self; 8];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(in_registers!(_mm512_set1_epi64(word as i64)))
    }

    #[inline(always)]
    fn load_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_read_unaligned(&bytes[..64]))
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[..8].copy_from_slice(&bytemuck::cast::<_, [u64; 8]>(self.0));
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(in_registers!(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        Self(in_registers!(_mm512_sllv_epi64(self.0, Self::splat(bits.into()).0)))
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        Self(in_registers!(_mm512_srlv_epi64(self.0, Self::splat(bits.into()).0)))
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self(in_registers!(_mm512_alignr_epi64::<7>(self.0, self.0)))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self(in_registers!(_mm512_alignr_epi64::<1>(self.0, self.0)))
    }

    #[inline(always)]
    fn delayed(self, earlier: Self) -> [Self; 2] {
        in_registers!([
            Self(_mm512_alignr_epi64::<7>(self.0, earlier.0)),
            Self(_mm512_alignr_epi64::<6>(self.0, earlier.0))
        ])
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        in_registers!(_mm512_test_epi64_mask(self.0, self.0)).into()
    }

    #[inline(always)]
    fn deal(words: &[u64; 64]) -> Self::Square {
        let mut square = [Self::splat(0); 8];
        for (index, vector) in square.iter_mut().enumerate() {
            *vector = Self::load(&words[8 * index..]);
        }
        Self::transpose(square)
    }

    #[inline(always)]
    fn collect(square: Self::Square, words: &mut [u64; 64]) {
        for (index, vector) in Self::transpose(square).into_iter().enumerate() {
            vector.store(&mut words[8 * index..]);
        }
    }

    #[inline(always)]
    fn funnel<const BITS: i32>(self, next: Self) -> Self {
        if FUNNEL {
            Self(in_registers!(_mm512_shrdi_epi64::<BITS>(self.0, next.0)))
        } else {
            self.shift_down(BITS as u32) | next.shift_up(64 - BITS as u32)
        }
    }

    #[inline(always)]
    fn funnel_by(self, next: Self, bits: u32) -> Self {
        if FUNNEL {
            Self(in_registers!(_mm512_shrdv_epi64(self.0, next.0, Self::splat(bits.into()).0)))
        } else {
            self.shift_down(bits) | next.shift_up(64 - bits)
        }
    }

    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self(in_registers!(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0)))
    }

    #[inline(always)]
    fn equal<T>(self, other: Self) -> Self {
        Self::spread::<T>(in_registers!(match size_of::<T>() {
            1 => _mm512_cmpeq_epi8_mask(self.0, other.0),
            2 => _mm512_cmpeq_epi16_mask(self.0, other.0).into(),
            4 => _mm512_cmpeq_epi32_mask(self.0, other.0).into(),
            _ => _mm512_cmpeq_epi64_mask(self.0, other.0).into(),
        }))
    }

    #[inline(always)]
    fn top_bits<T>(self) -> u64 {
        in_registers!(match size_of::<T>() {
            1 => _mm512_movepi8_mask(self.0),
            2 => _mm512_movepi16_mask(self.0).into(),
            4 => _mm512_movepi32_mask(self.0).into(),
            _ => _mm512_movepi64_mask(self.0).into(),
        })
    }

    #[inline(always)]
    fn spread<T>(bits: u64) -> Self {
        Self(in_registers!(match size_of::<T>() {
            1 => _mm512_movm_epi8(bits),
            2 => _mm512_movm_epi16(bits as u32),
            4 => _mm512_movm_epi32(bits as u16),
            _ => _mm512_movm_epi64(bits as u8),
        }))
    }
}
