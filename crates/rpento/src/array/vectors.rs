//! The one pair of vector routines that turn values into bits, and bits into values.
//!
//! Neither does arithmetic on a value, so they need to know only its size. The value 1 is a pattern of bits, whether of an
//! integer or a float, and in either byte order. A vector compare finds the values that have any of those bits, and a move
//! of its mask packs them. A bit that differs from the value so found is *stray*, and shows that it was neither 0 nor 1:
//!
//! ```text
//! float32     1.0         0.0         0.5         2.0
//! its bits    3f800000    00000000    3f000000    40000000
//! packed      1           0           1           0
//! stray       00000000    00000000    00800000    40000000
//! ```
//!
//! An integer of more states has such a pattern for each plane: those of 1, 2, 4 and so on. What does not fit this
//! scheme, such as -0.0 or the float 3.0, is first decoded to bytes.
//!
//! The values are reached through pointers. Another thread may write to a numpy array at any time, so no reference to
//! them is made, as that would promise the compiler otherwise.
#![allow(unsafe_code)]

use bytemuck::Pod;

use super::Element;
use crate::basics::bits;
use crate::simd::{InstructionSet, Task, Vector, ones, prefetch_at};

/// The most bytes that are converted in one call. They stay in the first-level cache from one plane to the next.
pub(super) const BLOCK_BYTES: usize = 16 << 10;

/// Sets a bit of `words` for each of `count` values that has any bit of `digit`. Says whether each has all of those or
/// none, and no other bits but those of the `other_digits`. Both are words full of copies. It asks for the memory that is so
/// many bytes `ahead`.
///
/// # Safety
///
/// `count` values can be read, though they need not be aligned.
#[inline(always)]
unsafe fn pack<V: Vector, T: Pod + Into<u64>>(
    values: *const T,
    count: usize,
    [digit, other_digits]: [u64; 2],
    words: &mut [u64],
    ahead: usize,
) -> bool {
    let per_vector = 8 * V::LANES / size_of::<T>();
    if count < per_vector {
        let (digit, mut packed, mut stray) = (digit & bits::low_mask(8 * size_of::<T>()), 0, 0);
        for index in 0..count {
            // SAFETY: it is one of the values.
            let value: u64 = unsafe { values.add(index).read_unaligned() }.into();
            let is_set = u64::from(value & digit != 0);
            packed |= is_set << index;
            stray |= value ^ (is_set.wrapping_neg() & digit);
        }
        words.iter_mut().take(1).for_each(|word| *word = packed);
        return stray & !other_digits == 0;
    }

    /// The bits of the vector at `values`, which can be read.
    #[inline(always)]
    unsafe fn pack_vector<V: Vector, T>(values: *const T, digit: V, stray: &mut V) -> u64 {
        // SAFETY: any bytes are a vector.
        let values = unsafe { values.cast::<V>().read_unaligned() };
        let is_set = (values & digit).equal::<T>(V::splat(0)) ^ V::splat(!0);
        *stray = *stray | (values ^ (is_set & digit));
        is_set.top_bits::<T>()
    }
    let (digit, mut stray) = (V::splat(digit), V::splat(0));
    for (index, word) in words[..count / 64].iter_mut().enumerate() {
        let (first, mut packed) = (values.wrapping_add(64 * index), 0);
        (0..size_of::<T>()).for_each(|line| prefetch_at(first.wrapping_byte_add(ahead + 64 * line)));
        // Whole bytes are stored as they come. The compiler makes poor work of joining them to a word.
        let stores_bytes = per_vector >= 8 && cfg!(target_endian = "little");
        for vector in 0..64 / per_vector {
            let at = vector * per_vector;
            // SAFETY: the vector ends within the whole words.
            let bits = unsafe { pack_vector(first.add(at), digit, &mut stray) };
            if stores_bytes {
                bytemuck::bytes_of_mut(word)[at / 8..][..per_vector / 8]
                    .copy_from_slice(&bits.to_le_bytes()[..per_vector / 8]);
            }
            packed |= bits << at;
        }
        if !stores_bytes {
            *word = packed;
        }
    }
    if !count.is_multiple_of(64) {
        let (mut packed, mut at) = (0, count / 64 * 64);
        while at < count {
            // A vector that would pass the end is moved back, and overlaps the one before.
            let start = at.min(count - per_vector);
            // SAFETY: as was just made sure.
            packed |=
                unsafe { pack_vector(values.add(start), digit, &mut stray) } >> (at - start) << (at % 64);
            at += per_vector;
        }
        words[count / 64] = packed;
    }
    stray.and_not(V::splat(other_digits)).nonzero_lanes() == 0
}

/// Makes each of `count` values the OR of the `digits` of those `planes` in which its bit is set.
///
/// # Safety
///
/// `count` values can be written, though they need not be aligned.
#[inline(always)]
unsafe fn unpack<V: Vector, T: Pod>(
    planes: &[&[u64]],
    digits: &[u64; 8],
    values: *mut T,
    count: usize,
    ahead: usize,
) {
    let per_vector = 8 * V::LANES / size_of::<T>();
    if count < per_vector {
        for index in 0..count {
            let mut value = 0;
            for (plane, digit) in planes.iter().zip(digits) {
                value |= (plane[0] >> index & 1).wrapping_neg() & digit;
            }
            let value: T = bytemuck::pod_read_unaligned(&value.to_ne_bytes()[..size_of::<T>()]);
            // SAFETY: it is one of the values.
            unsafe { values.add(index).write_unaligned(value) };
        }
        return;
    }

    let lowest = V::splat(digits[0]);
    for (index, &word) in planes[0][..count / 64].iter().enumerate() {
        let first = values.wrapping_add(64 * index);
        (0..size_of::<T>()).for_each(|line| prefetch_at(first.wrapping_byte_add(ahead + 64 * line)));
        for vector in 0..64 / per_vector {
            let at = vector * per_vector;
            let mut sum = V::spread::<T>(word >> at) & lowest;
            for plane in 1..planes.len() {
                sum = sum | V::spread::<T>(planes[plane][index] >> at) & V::splat(digits[plane]);
            }
            // SAFETY: the vector ends within the whole words.
            unsafe { first.add(at).cast::<V>().write_unaligned(sum) };
        }
    }
    let mut at = count / 64 * 64;
    while at < count {
        let (start, mut sum) = (at.min(count - per_vector), V::splat(0));
        for (plane, &digit) in planes.iter().zip(digits) {
            sum = sum | V::spread::<T>(bits::read(plane, start)) & V::splat(digit);
        }
        // SAFETY: a vector that would pass the end has been moved back.
        unsafe { values.add(start).cast::<V>().write_unaligned(sum) };
        at += per_vector;
    }
}

/// Whether each cell of a `row` of integers is 0 or 1. It is for a board that has no room to be packed whole.
#[inline(always)]
pub(crate) fn is_zeros_and_ones<V: Vector, T: Pod + Into<u64>>(row: &[T]) -> bool {
    let bytes: &[u8] = bytemuck::cast_slice(row);
    let Some(last) = bytes.len().checked_sub(8 * V::LANES) else {
        return row.iter().all(|&cell| cell.into() <= 1);
    };
    let mut any = V::load_bytes(&bytes[last..]);
    for vector in bytes.chunks_exact(8 * V::LANES) {
        any = any | V::load_bytes(vector);
    }
    any.and_not(V::splat(ones::<T>())).nonzero_lanes() == 0
}

/// Packs the low bit of each cell of a `row` of integers.
#[inline(always)]
pub(crate) fn pack_row<V: Vector, T: Pod + Into<u64>>(row: &[T], words: &mut [u64]) {
    // SAFETY: the values are a slice.
    unsafe { pack::<V, T>(row.as_ptr(), row.len(), [ones::<T>(), 0], words, 0) };
}

/// Sets each cell of a `row` of integers to its bit of `words`.
#[inline(always)]
pub(crate) fn unpack_row<V: Vector, T: Pod>(words: &[u64], row: &mut [T]) {
    // SAFETY: the values are a slice, and any bytes are a `T`.
    unsafe { unpack::<V, T>(&[words], &[ones::<T>(); 8], row.as_mut_ptr(), row.len(), 0) }
}

/// Some values that follow each other in memory, and are no more than [`BLOCK_BYTES`].
#[derive(Clone, Copy)]
pub(super) struct Values {
    pub start: *mut u8,
    pub count: usize,
    pub element: Element,
    /// How many bytes ahead to ask for memory.
    pub ahead: usize,
}

impl Values {
    /// Packs them to the `planes`, from the word `first` on. Says whether all are states that those planes can hold.
    ///
    /// # Safety
    ///
    /// The values can be read.
    #[inline(always)]
    pub unsafe fn pack(self, planes: &mut [&mut [u64]], first: usize, instructions: InstructionSet) -> bool {
        let count = planes.len().min(self.element.planes());
        let planes = &mut planes[..count];
        self.element.has_binary_digits(count) && instructions.run(Pack { values: self, planes, first })
            // SAFETY: the promise is the same.
            || unsafe { self.decode_and_pack(planes, first, instructions) }
    }

    #[inline(never)]
    unsafe fn decode_and_pack(
        self,
        planes: &mut [&mut [u64]],
        first: usize,
        instructions: InstructionSet,
    ) -> bool {
        let (mut copy, mut states) = ([0; BLOCK_BYTES], [0; BLOCK_BYTES]);
        let copy = &mut copy[..self.count * self.element.size()];
        // SAFETY: the values can be read, and the copy is as long as they are.
        unsafe { self.start.copy_to_nonoverlapping(copy.as_mut_ptr(), copy.len()) };
        instructions.run(Decode { element: self.element, values: copy, states: &mut states }) && {
            let values = Self { start: states.as_mut_ptr(), element: Element::BYTE, ..self };
            instructions.run(Pack { values, planes, first })
        }
    }

    /// Sets them to the states in the `planes`, from the word `first` on. The type has room for those planes.
    ///
    /// # Safety
    ///
    /// The values can be written.
    #[inline(always)]
    pub unsafe fn unpack(self, planes: &[&[u64]], first: usize, instructions: InstructionSet) {
        if self.element.has_binary_digits(planes.len()) {
            instructions.run(Unpack { values: self, planes, first });
        } else {
            // SAFETY: the promise is the same.
            unsafe { self.unpack_and_encode(planes, first, instructions) }
        }
    }

    #[inline(never)]
    unsafe fn unpack_and_encode(self, planes: &[&[u64]], first: usize, instructions: InstructionSet) {
        let mut states = [0; BLOCK_BYTES / 2];
        let values = Self { start: states[..self.count].as_mut_ptr(), element: Element::BYTE, ..self };
        instructions.run(Unpack { values, planes, first });
        let table = Vec::from_iter((0..=255).take(1 << planes.len()).map(|state| self.element.encode(state)));
        for (index, &state) in states[..self.count].iter().enumerate() {
            let copies = table[usize::from(state)];
            // SAFETY: it is one of the values.
            unsafe {
                match self.element.size() {
                    2 => self.start.cast::<u16>().add(index).write_unaligned(copies as u16),
                    4 => self.start.cast::<u32>().add(index).write_unaligned(copies as u32),
                    _ => self.start.cast::<u64>().add(index).write_unaligned(copies),
                }
            }
        }
    }

    /// The value of each of the lowest `planes` on its own.
    #[inline(always)]
    fn digits(self, planes: usize) -> [u64; 8] {
        let mut digits = [0; 8];
        for (plane, digit) in digits.iter_mut().enumerate().take(planes) {
            *digit = self.element.encode(1 << plane);
        }
        digits
    }
}

/// Its values can be read.
struct Pack<'a, 'b> {
    values: Values,
    planes: &'a mut [&'b mut [u64]],
    first: usize,
}

impl Task for Pack<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let (Values { start, count, element, ahead }, digits) =
            (self.values, self.values.digits(self.planes.len()));
        let (all_digits, mut are_states) = (digits.iter().fold(0, |all, digit| all | digit), true);
        for (plane, digit) in self.planes.iter_mut().zip(digits) {
            let (words, digits) = (&mut plane[self.first..], [digit, all_digits ^ digit]);
            // SAFETY: the values can be read, and are of this size.
            are_states &= unsafe {
                match element.size() {
                    1 => pack::<V, u8>(start, count, digits, words, ahead),
                    2 => pack::<V, u16>(start.cast(), count, digits, words, ahead),
                    4 => pack::<V, u32>(start.cast(), count, digits, words, ahead),
                    _ => pack::<V, u64>(start.cast(), count, digits, words, ahead),
                }
            };
        }
        are_states
    }
}

/// Its values can be written.
struct Unpack<'a> {
    values: Values,
    planes: &'a [&'a [u64]],
    first: usize,
}

impl Task for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        // The loops are compiled twice, since they are far simpler with one plane.
        if let [only] = self.planes {
            return self.unpack::<V>(&[&only[self.first..]]);
        }
        let mut planes: [&[u64]; 8] = Default::default();
        planes.iter_mut().zip(self.planes).for_each(|(own, plane)| *own = &plane[self.first..]);
        self.unpack::<V>(&planes[..self.planes.len()]);
    }
}

impl Unpack<'_> {
    #[inline(always)]
    fn unpack<V: Vector>(&self, planes: &[&[u64]]) {
        let (Values { start, count, element, ahead }, digits) =
            (self.values, &self.values.digits(planes.len()));
        // SAFETY: the values can be written, and are of this size.
        unsafe {
            match element.size() {
                1 => unpack::<V, u8>(planes, digits, start, count, ahead),
                2 => unpack::<V, u16>(planes, digits, start.cast(), count, ahead),
                4 => unpack::<V, u32>(planes, digits, start.cast(), count, ahead),
                _ => unpack::<V, u64>(planes, digits, start.cast(), count, ahead),
            }
        }
    }
}

struct Decode<'a> {
    element: Element,
    values: &'a [u8],
    states: &'a mut [u8],
}

impl Task for Decode<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        self.element.decode_all(self.values, self.states)
    }
}

/// Packs the `bytes` of some values to the start of the `planes`. Says whether all are states that those can hold.
pub(crate) fn pack_bytes(bytes: &[u8], element: Element, planes: &mut [&mut [u64]]) -> bool {
    bytes.chunks(BLOCK_BYTES).enumerate().all(|(index, block)| {
        let values = Values {
            start: block.as_ptr().cast_mut(),
            count: block.len() / element.size(),
            element,
            ahead: 0,
        };
        // SAFETY: the values are a slice.
        unsafe { values.pack(planes, index * BLOCK_BYTES / element.size() / 64, InstructionSet::detect()) }
    })
}

/// The reverse of [`pack_bytes`].
pub(crate) fn unpack_bytes(planes: &[&[u64]], element: Element, bytes: &mut [u8]) {
    for (index, block) in bytes.chunks_mut(BLOCK_BYTES).enumerate() {
        let values =
            Values { start: block.as_mut_ptr(), count: block.len() / element.size(), element, ahead: 0 };
        // SAFETY: the values are a slice.
        unsafe { values.unpack(planes, index * BLOCK_BYTES / element.size() / 64, InstructionSet::detect()) }
    }
}
