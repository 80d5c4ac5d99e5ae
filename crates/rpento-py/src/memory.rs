//! The memory of numpy's arrays, as the library's views.
//!
//! Another thread may read or write an array at any time, even while this one has the GIL, since numpy lets go of it
//! in its own loops. A view allows for that. A race gives mixed cells, and those are checked like any others.
#![allow(unsafe_code)]

use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NPY_ARRAY_WRITEABLE, NPY_ORDER, PY_ARRAY_API};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rpento::array::{ArrayView, ArrayViewMut, Element};

use crate::overlap;

/// `None` unless the library can read the type of the `array`.
#[inline]
pub fn element_of(array: &Bound<'_, PyUntypedArray>) -> Option<Element> {
    let dtype = array.dtype();
    let is_big_endian = dtype.is_native_byteorder().unwrap_or(true) == cfg!(target_endian = "big");
    Element::new(dtype.kind(), dtype.itemsize(), is_big_endian)
}

fn start_and_flags(array: &Bound<'_, PyUntypedArray>) -> (*mut u8, i32) {
    // SAFETY: this is the array's own object, and the GIL is held.
    unsafe {
        let fields = _PyArray_GET_ITEM_DATA(array.as_array_ptr());
        ((*fields).data.cast(), (*fields).flags)
    }
}

/// Fails unless each cell of the `array` can be given a value of its own.
pub fn check_writable(array: &Bound<'_, PyUntypedArray>) -> PyResult<()> {
    if overlap::within(array) {
        Err(PyValueError::new_err(
            "some cells of the array are the same memory, as in a broadcast view; step a copy",
        ))
    } else if start_and_flags(array).1 & NPY_ARRAY_WRITEABLE == 0 {
        Err(PyValueError::new_err("the array is read-only; step a copy, or use evolve"))
    } else {
        Ok(())
    }
}

/// The cells of an `array`, repeated to fill a larger `shape` if there is one.
#[inline]
pub fn view<'a>(array: &'a Bound<'_, PyUntypedArray>, shape: Option<&[usize]>) -> PyResult<ArrayView<'a>> {
    let (start, element) = (start_and_flags(array).0, element_of(array).ok_or_else(has_changed)?);
    let strides = shape.map(|shape| broadcast(array.shape(), array.strides(), shape)).transpose()?;
    let (shape, strides) = (shape.unwrap_or(array.shape()), strides.as_deref().unwrap_or(array.strides()));
    // SAFETY: each cell is one of the array's. numpy neither frees nor resizes an array to which there is another reference.
    Ok(unsafe { ArrayView::from_raw_parts(start, element, shape, strides) })
}

/// The same for `bytes` that lie row by row, in their `own` shape.
pub fn view_of_bytes<'a>(bytes: &'a [u8], own: &[usize], shape: &[usize]) -> PyResult<ArrayView<'a>> {
    assert_eq!(bytes.len(), own.iter().product::<usize>());
    let strides = Vec::from_iter((1..=own.len()).map(|axis| own[axis..].iter().product::<usize>() as isize));
    let strides = broadcast(own, &strides, shape)?;
    // SAFETY: each cell is one of the bytes.
    Ok(unsafe { ArrayView::from_raw_parts(bytes.as_ptr(), Element::BYTE, shape, &strides) })
}

/// `None` if the library cannot write the type of the `array`.
#[inline]
pub fn view_mut<'a>(array: &'a Bound<'_, PyUntypedArray>) -> PyResult<Option<ArrayViewMut<'a>>> {
    check_writable(array)?;
    // SAFETY: as in `view`, and the cells have just been found to be writable and distinct.
    Ok(element_of(array).map(|element| unsafe {
        ArrayViewMut::from_raw_parts(start_and_flags(array).0, element, array.shape(), array.strides())
    }))
}

/// The strides that repeat an array of its `own` shape to fill another `shape`. An axis that is new, or was of length 1,
/// gets a stride of 0.
fn broadcast(own: &[usize], strides: &[isize], shape: &[usize]) -> PyResult<Vec<isize>> {
    let mut all = vec![0; shape.len().checked_sub(own.len()).ok_or_else(has_changed)?];
    for ((&length, &stride), &wanted) in own.iter().zip(strides).zip(&shape[all.len()..]) {
        if length != wanted && length != 1 {
            return Err(has_changed());
        }
        all.push(if length == wanted { stride } else { 0 });
    }
    Ok(all)
}

fn has_changed() -> PyErr {
    PyValueError::new_err("the array changed its shape or its type during the call")
}

/// A new array with the shape, the type and the memory order of `model`. Its cells have yet to be written.
pub fn empty_like<'py>(model: &Bound<'py, PyUntypedArray>) -> PyResult<Bound<'py, PyUntypedArray>> {
    let (py, same_type) = (model.py(), std::ptr::null_mut());
    // A broadcast view has no order to keep. numpy would put the repeated axis last, as the one with the least stride.
    let order = if model.strides().contains(&0) { NPY_ORDER::NPY_CORDER } else { NPY_ORDER::NPY_KEEPORDER };
    // SAFETY: it is given an array, and gives a new reference to another, or else sets an exception.
    unsafe {
        let new = PY_ARRAY_API.PyArray_NewLikeArray(py, model.as_array_ptr(), order, same_type, 0);
        Ok(Bound::from_owned_ptr_or_err(py, new)?.cast_into_unchecked())
    }
}
