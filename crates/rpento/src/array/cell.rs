//! The Rust types that a board may be made of.

use std::fmt::Display;
use std::ops::BitOr;

use super::Element;

/// A type that can hold a cell: `bool`, or any integer of up to 64 bits. It cannot be implemented elsewhere.
pub trait Cell: sealed::Cell {}

pub(crate) mod sealed {
    use super::*;

    pub trait Cell: Copy + Display {
        const ELEMENT: Element;

        /// The unsigned integer of the same size.
        type Raw: bytemuck::Pod + From<u8> + Into<u64> + BitOr<Output = Self::Raw>;

        /// Code outside this crate must never see a `bool` while its raw value is above 1.
        fn raw(cells: &mut [Self], _: Private) -> &mut [Self::Raw];
    }

    /// Keeps other crates from calling [`Cell::raw`] through a generic bound.
    pub struct Private;
}

macro_rules! integers {
    ($($cell:ty => $raw:ty),*) => {$(
        impl Cell for $cell {}

        impl sealed::Cell for $cell {
            const ELEMENT: Element = Element::native(if <$cell>::MIN == 0 { b'u' } else { b'i' }, size_of::<$cell>());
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
    const ELEMENT: Element = Element::native(b'b', 1);
    type Raw = u8;

    #[inline(always)]
    #[allow(unsafe_code)]
    fn raw(cells: &mut [Self], _: sealed::Private) -> &mut [u8] {
        // SAFETY: a `bool` is one byte. The only caller is `matrix`, which reads no cell as a `bool` once it has
        // begun to write, runs none of the caller's code (`Row` is sealed), and leaves every cell 0 or 1.
        unsafe { std::slice::from_raw_parts_mut(cells.as_mut_ptr().cast(), cells.len()) }
    }
}
