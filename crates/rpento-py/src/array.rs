//! Boards as numpy arrays. Nothing here imports numpy unless it has to give an array back.

use numpy::{
    Element, PyArray1, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyEllipsis};
use rpento::Batch;

use crate::convert::{OrRaise, Shape};
use crate::memory::Memory;
use crate::overlap;

pub struct Array<'py> {
    pub array: Bound<'py, PyUntypedArray>,
    pub shape: Shape,
}

pub fn of_bytes<'py>(py: Python<'py>, bytes: Vec<u8>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    of_values(py, bytes, shape)
}

pub fn of_values<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    // Without numpy this is an ImportError, where the next line would panic.
    py.import(intern!(py, "numpy"))?;
    PyArray1::from_vec(py, values).call_method1(intern!(py, "reshape"), (shape,))
}

/// Whether `object` is an array of some kind, and not just one of numpy's numbers.
pub fn has_axes(object: &Bound<'_, PyAny>) -> bool {
    !object.is_instance_of::<pyo3::types::PyList>()
        && object
            .getattr(intern!(object.py(), "ndim"))
            .and_then(|axes| axes.extract::<usize>())
            .is_ok_and(|axes| axes > 0)
}

/// Whether `object` is one of scipy's sparse matrices. Asking by its methods saves importing scipy.
pub fn is_sparse(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    object.get_type().hasattr(intern!(object.py(), "tocoo"))
}

/// Whether `object` converts itself by one of numpy's own protocols, as tables, tensors and images do.
fn is_array_like(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(object.get_type().hasattr(intern!(object.py(), "__array__"))?
        || object.hasattr(intern!(object.py(), "__array_interface__"))?)
}

fn has_dlpack(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    object.get_type().hasattr(intern!(object.py(), "__dlpack__"))
}

/// One of Pillow's images goes through the reader of PNG files, so that the same pixels are alive in both. One of
/// floats has no white, and is an array like any other.
pub fn as_png<'py>(object: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    if !object.get_type().hasattr("getbands")? {
        return Ok(None);
    }
    let image = match object.getattr("mode")?.extract::<String>()?.as_str() {
        "F" => return Ok(None),
        "1" | "L" | "LA" | "P" | "RGB" | "RGBA" | "I;16" | "I;16B" => object.clone(),
        "I" => object.call_method1("convert", ("I;16",))?,
        _ => object.call_method1("convert", ("RGBA",))?,
    };
    let file = object.py().import("io")?.call_method0("BytesIO")?;
    image.call_method("save", (&file, "PNG"), Some(&[("compress_level", 0)].into_py_dict(object.py())?))?;
    file.call_method0("getvalue").map(Some)
}

/// numpy's array of anything that it can take as one.
pub fn from_anything<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let numpy = object.py().import("numpy")?;
    if is_sparse(object)? {
        object.call_method0("toarray")
    } else if let Some(png) = as_png(object)? {
        object.py().import("rpento")?.call_method1("Pattern", (png,))?.call_method0("to_numpy")
    } else if has_dlpack(object)? && !is_array_like(object)? {
        numpy.call_method1("from_dlpack", (object,))
    } else {
        numpy.call_method1("asarray", (object,))
    }
}

impl<'py> Array<'py> {
    /// `None` if it is not an array. Unless it is to be changed, anything that numpy can take as one will do.
    pub fn new(object: &Bound<'py, PyAny>, in_place: bool) -> PyResult<Option<Self>> {
        let py = object.py();
        if !(is_array_like(object)? || has_dlpack(object)? || is_sparse(object)?) {
            return Ok(None);
        }
        // Without numpy this is an ImportError, where the cast below would panic.
        static NUMPY: pyo3::sync::PyOnceLock<()> = pyo3::sync::PyOnceLock::new();
        NUMPY.get_or_try_init(py, || py.import("numpy").map(drop))?;
        let array: Bound<'py, PyUntypedArray> = match object.cast::<PyUntypedArray>() {
            Ok(array) if object.is_exact_instance_of::<PyUntypedArray>() => array.clone(),
            Err(_) if in_place => return Ok(None),
            // Of a subclass this is a plain view. Writing to that leaves alone what the subclass adds, such as a mask.
            _ => from_anything(object)?.cast_into()?,
        };
        let shape = match *array.shape() {
            [ref leading @ .., height, width] => Shape { leading: leading.to_vec(), height, width },
            ref other => {
                return Err(PyValueError::new_err(format!(
                    "a board has the shape (h, w), and a batch (..., h, w), not {other:?}"
                )));
            }
        };
        if !b"biuf".contains(&array.dtype().kind()) {
            return Err(PyTypeError::new_err(format!(
                "a board is made of bool, integers or floats, not {}",
                array.dtype()
            )));
        }
        if in_place && overlap::within(&array) {
            return Err(PyValueError::new_err(
                "some cells of the array are the same memory, as in a broadcast view; step a copy",
            ));
        }
        if in_place && !array.getattr(intern!(py, "flags"))?.getattr(intern!(py, "writeable"))?.is_truthy()? {
            return Err(PyValueError::new_err("the array is read-only; step a copy, or use evolve"));
        }
        Ok(Some(Self { array, shape }))
    }

    pub fn check_holds(&self, states: usize) -> PyResult<()> {
        match (self.array.dtype().kind(), self.array.dtype().itemsize(), states) {
            (b'b', _, 3..) | (b'i', 1, 129..) => Err(PyTypeError::new_err(format!(
                "{} cannot hold the {states} states of the rule",
                self.array.dtype()
            ))),
            _ => Ok(()),
        }
    }

    /// The array's own memory, if that is already one byte of state after another.
    pub fn memory(&self) -> Option<Memory<'_>> {
        Memory::of(&self.array)
    }

    pub fn is_bool(&self) -> bool {
        self.array.dtype().kind() == b'b'
    }

    /// numpy lays the values out in rows, in a type that holds them all exactly.
    pub fn states(&self, batch: &Batch<'_>) -> PyResult<Vec<u8>> {
        match (self.array.dtype().kind(), self.array.dtype().itemsize()) {
            (b'b' | b'u', 1) => self.convert(batch, |value: u8| Some(value)),
            (b'u', _) => self.convert(batch, |value: u64| value.try_into().ok()),
            (b'i', ..=4) => self.convert(batch, |value: i32| value.try_into().ok()),
            (b'i', _) => self.convert(batch, |value: i64| value.try_into().ok()),
            (_, ..=4) => {
                self.convert(batch, |value: f32| Some(value as u8).filter(|&state| f32::from(state) == value))
            }
            _ => {
                self.convert(batch, |value: f64| Some(value as u8).filter(|&state| f64::from(state) == value))
            }
        }
    }

    fn convert<T: Element + Copy + std::fmt::Display>(
        &self,
        batch: &Batch<'_>,
        state: impl Fn(T) -> Option<u8>,
    ) -> PyResult<Vec<u8>> {
        let py = self.array.py();
        let own = self
            .array
            .cast::<PyArrayDyn<T>>()
            .ok()
            .filter(|array| array.is_c_contiguous() && array.is_aligned());
        let copy = || -> PyResult<_> {
            Ok(self.array.call_method1("astype", (numpy::dtype::<T>(py), "C"))?.cast_into()?)
        };
        let rows = own.cloned().map_or_else(copy, Ok)?;
        let borrow = rows.try_readonly()?;
        let values = borrow.as_slice()?;
        if let Some(at) = values.iter().position(|&value| state(value).is_none()) {
            return Err(batch.bad_value(at, values[at])).or_raise();
        }
        Ok(values.iter().map(|&value| state(value).unwrap_or(0)).collect())
    }

    pub fn set(&self, states: Vec<u8>) -> PyResult<()> {
        let py = self.array.py();
        self.array.set_item(PyEllipsis::get(py), of_bytes(py, states, self.array.shape())?)
    }

    /// A new array of the same type.
    pub fn like(&self, states: Vec<u8>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        let py = self.array.py();
        of_bytes(py, states, shape)?.call_method(
            "astype",
            (self.array.dtype(),),
            Some(&[("copy", false)].into_py_dict(py)?),
        )
    }
}
