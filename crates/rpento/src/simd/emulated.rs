//! Eight lanes and a three-input gate in plain Rust, so that the tests take AVX-512's path through every kernel on
//! any CPU. It is also the shortest example of a [`Vector`].

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::vector::{Task, Vector};
use crate::basics::bits;

#[inline(never)]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Emulated>()
}

#[derive(Clone, Copy)]
struct Emulated([u64; 8]);

macro_rules! operator {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Emulated {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    )*};
}
operator!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Vector for Emulated {
    const LANES: usize = 8;
    const HAS_GATE: bool = true;
    type Square = [Self; 8];

    fn splat(word: u64) -> Self {
        Self([word; 8])
    }

    fn load_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_read_unaligned(&bytes[..64]))
    }

    fn store(self, words: &mut [u64]) {
        words[..8].copy_from_slice(&self.0);
    }

    fn and_not(self, other: Self) -> Self {
        self & Self(other.0.map(|word| !word))
    }

    fn shift_up(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    fn shift_down(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    fn previous_lanes(self) -> Self {
        Self(from_fn(|lane| self.0[(lane + 7) % 8]))
    }

    fn next_lanes(self) -> Self {
        Self(from_fn(|lane| self.0[(lane + 1) % 8]))
    }

    fn delayed(self, earlier: Self) -> [Self; 2] {
        let both = [earlier.0, self.0].concat();
        [7, 6].map(|start| Self::load(&both[start..]))
    }

    fn nonzero_lanes(self) -> u64 {
        self.0.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0))
    }

    fn deal(words: &[u64; 64]) -> Self::Square {
        from_fn(|index| Self(from_fn(|lane| words[8 * lane + index])))
    }

    fn collect(square: Self::Square, words: &mut [u64; 64]) {
        *words = from_fn(|index| square[index % 8].0[index / 8]);
    }

    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let choose = |by: u64, then: u64, otherwise: u64| by & then | !by & otherwise;
        let entry = |index: i32| u64::from(TABLE >> index & 1 == 1).wrapping_neg();
        Self(from_fn(|lane| {
            let by_c = |first: i32| choose(c.0[lane], entry(first + 1), entry(first));
            choose(a.0[lane], choose(b.0[lane], by_c(6), by_c(4)), choose(b.0[lane], by_c(2), by_c(0)))
        }))
    }

    fn equal<T>(self, other: Self) -> Self {
        let [own, other]: [[u8; 64]; 2] = bytemuck::cast([self.0, other.0]);
        let pairs = own.chunks(size_of::<T>()).zip(other.chunks(size_of::<T>()));
        Self::spread::<T>(pairs.rfold(0, |bits, (own, other)| bits << 1 | u64::from(own == other)))
    }

    fn top_bits<T>(self) -> u64 {
        let top_bit = |element: usize| bits::read(&self.0, 8 * size_of::<T>() * (element + 1) - 1) & 1;
        (0..64 / size_of::<T>()).rfold(0, |bits, element| bits << 1 | top_bit(element))
    }

    fn spread<T>(bits: u64) -> Self {
        let bytes: [u8; 64] = from_fn(|byte| if bits >> (byte / size_of::<T>()) & 1 == 1 { !0 } else { 0 });
        Self::load_bytes(&bytes)
    }
}
