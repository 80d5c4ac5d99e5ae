//! The types that a board may be made of.

use std::fmt::Display;
use std::ops::BitOr;

use crate::simd::Vector;

/// A type that can hold a cell: `bool`, or any integer of up to 64 bits. It cannot be implemented elsewhere.
pub trait Cell: sealed::Cell {}

/// A row of a nested board: a `Vec`, array, boxed slice or `&mut` slice. It cannot be implemented elsewhere.
pub trait Row: AsMut<[Self::Cell]> + sealed::Row {
    /// What the row is made of.
    type Cell: Cell;
}

pub(super) mod sealed {
    use super::*;

    pub trait Cell: Copy + Display {
        /// The unsigned integer of the same size.
        type Raw: bytemuck::Pod + From<u8> + Into<u64> + BitOr<Output = Self::Raw>;

        /// Code outside this crate must never see a `bool` while its raw value is above 1.
        fn raw(cells: &mut [Self], _: Private) -> &mut [Self::Raw];
    }

    pub trait Row {}

    /// Keeps other crates from calling [`Cell::raw`] through a generic bound.
    pub struct Private;
}

macro_rules! integers {
    ($($cell:ty => $raw:ty),*) => {$(
        impl Cell for $cell {}

        impl sealed::Cell for $cell {
            type Raw = $raw;

            #[inline(always)]
            fn raw(cells: &mut [Self], _: sealed::Private) -> &mut [$raw] {
                bytemuck::cast_slice_mut(cells)
            }
        }
    )*};
}
integers!(u8 => u8, i8 => u8, u16 => u16, i16 => u16, u32 => u32, i32 => u32, u64 => u64, i64 => u64);
#[cfg(target_pointer_width = "64")]
integers!(usize => u64, isize => u64);
#[cfg(target_pointer_width = "32")]
integers!(usize => u32, isize => u32);

impl Cell for bool {}

impl sealed::Cell for bool {
    type Raw = u8;

    #[inline(always)]
    #[allow(unsafe_code)]
    fn raw(cells: &mut [Self], _: sealed::Private) -> &mut [u8] {
        // SAFETY: a `bool` is one byte. The only caller is `strip`, which reads no cell as a `bool` once it has
        // begun to write, runs none of the caller's code (`Row` is sealed), and leaves every cell 0 or 1.
        unsafe { std::slice::from_raw_parts_mut(cells.as_mut_ptr().cast(), cells.len()) }
    }
}

macro_rules! rows {
    ($([$($generics:tt)*] $row:ty),*) => {$(
        impl<T: Cell, $($generics)*> sealed::Row for $row {}

        impl<T: Cell, $($generics)*> Row for $row {
            type Cell = T;
        }
    )*};
}
rows!([] Vec<T>, [] Box<[T]>, [] &mut [T], [const N: usize] [T; N]);

/// Gathers the low bits of each 64 cells into a word, passes it through `adjust`, and stores it in `words`.
#[inline(always)]
pub(super) fn pack<V: Vector, T: Copy + Into<u64>>(
    cells: &[T],
    words: &mut [u64],
    mut adjust: impl FnMut(u64) -> u64,
) {
    // Whole chunks have a loop of their own, whose fixed length makes it a few instructions.
    let (whole, rest) = cells.as_chunks::<64>();
    let mut bytes = [0; 64];
    for (word, cells) in words.iter_mut().zip(whole) {
        bytes.iter_mut().zip(cells).for_each(|(byte, &cell)| *byte = cell.into() as u8);
        *word = adjust(V::pack_bytes(&bytes));
    }
    if !rest.is_empty() {
        let mut bytes = [0; 64];
        bytes.iter_mut().zip(rest).for_each(|(byte, &cell)| *byte = cell.into() as u8);
        words[whole.len()] = adjust(V::pack_bytes(&bytes));
    }
}

/// Sets each cell to its bit of `words`.
#[inline(always)]
pub(super) fn unpack<V: Vector, T: From<u8>>(words: &[u64], cells: &mut [T]) {
    let (whole, rest) = cells.as_chunks_mut::<64>();
    for (&word, cells) in words.iter().zip(whole.iter_mut()) {
        let mut bytes = [0; 64];
        V::unpack_bytes(word, &mut bytes);
        cells.iter_mut().zip(&bytes).for_each(|(cell, &byte)| *cell = byte.into());
    }
    if !rest.is_empty() {
        let mut bytes = [0; 64];
        V::unpack_bytes(words[whole.len()], &mut bytes);
        rest.iter_mut().zip(&bytes).for_each(|(cell, &byte)| *cell = byte.into());
    }
}
