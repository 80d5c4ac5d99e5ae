//! The memory of a numpy array of bytes.
//!
//! Another thread may read or write an array at any time, even while this one has the GIL, since numpy lets go of it
//! in its own loops. A `&mut` promises the compiler that nothing else can, so none is ever made. Pieces are copied out
//! and back instead, as numpy itself would do. A race then gives mixed cells, and those are checked like any others.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::Bound;
use rpento::SharedBytes;

pub struct Memory<'a> {
    start: *mut u8,
    len: usize,
    /// numpy neither frees nor resizes an array to which there is another reference.
    array: PhantomData<&'a ()>,
}

// SAFETY: the memory is only ever copied to and from, which is no less sound on one thread than on another.
unsafe impl Sync for Memory<'_> {}

impl<'a> Memory<'a> {
    /// `None` unless the array is of `uint8` or `bool`, lies row after row, and may be written.
    pub fn of(array: &'a Bound<'_, PyUntypedArray>) -> Option<Self> {
        let dtype = array.dtype();
        let is_bytes = matches!(dtype.kind(), b'b' | b'u') && dtype.itemsize() == 1;
        // SAFETY: this is the array's own object, and the GIL is held.
        let (start, flags) = unsafe {
            let fields = _PyArray_GET_ITEM_DATA(array.as_array_ptr());
            ((*fields).data, (*fields).flags)
        };
        let is_writable = flags & NPY_ARRAY_WRITEABLE != 0;
        (is_bytes && is_writable && array.is_c_contiguous()).then(|| Self {
            start: start.cast(),
            len: array.len(),
            array: PhantomData,
        })
    }
}

impl SharedBytes for Memory<'_> {
    fn count(&self) -> usize {
        self.len
    }

    fn read(&self, range: Range<usize>, copy: &mut Vec<u8>) {
        assert!(range.start <= range.end && range.end <= self.len);
        copy.reserve(range.len());
        // SAFETY: the range is inside the array, and the copy has room for it, all of which is then initialised.
        unsafe {
            self.start
                .add(range.start)
                .copy_to_nonoverlapping(copy.as_mut_ptr().add(copy.len()), range.len());
            copy.set_len(copy.len() + range.len());
        }
    }

    fn write(&self, start: usize, bytes: &[u8]) {
        assert!(start <= self.len && bytes.len() <= self.len - start);
        // SAFETY: they go inside the array, which may be written, and to which there is no Rust reference.
        unsafe { self.start.add(start).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}
