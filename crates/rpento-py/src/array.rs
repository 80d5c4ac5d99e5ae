//! Boards as numpy arrays. Nothing here imports numpy unless it has to give an array back.

use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray, PyArray1, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyEllipsis, PyType};
use rpento::array::{ArrayView, PackedCells};

use crate::convert::{OrRaise, Shape};
use crate::memory;

pub struct Array<'py> {
    pub array: Bound<'py, PyUntypedArray>,
    /// A copy of an array of long doubles, which the library cannot read.
    doubles: Option<Bound<'py, PyUntypedArray>>,
    pub shape: Shape,
}

/// numpy's own class of arrays, once numpy has been imported.
static NDARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();

/// Without numpy this is an ImportError, where any use of the `numpy` crate would panic.
fn import_numpy(py: Python<'_>) -> PyResult<()> {
    NDARRAY.import(py, "numpy", "ndarray").map(drop)
}

pub fn of_values<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    import_numpy(py)?;
    // The `numpy` crate takes fewer axes than numpy does, and no shape that is huge but for a side of 0.
    if shape.len() > 32 || values.is_empty() {
        return PyArray1::from_vec(py, values).call_method1("reshape", (shape,));
    }
    Ok(ArrayD::from_shape_vec(shape, values).expect("the values fill the shape").into_pyarray(py).into_any())
}

/// Does some `work` on so many `cells`, without the GIL unless it would be over before that was worth it.
pub fn detach_if_many<T: Send>(py: Python<'_>, cells: usize, work: impl FnOnce() -> T + Send) -> T {
    if cells < 1 << 17 { work() } else { py.detach(work) }
}

/// Whether `object` is known to be one of numpy's own arrays, which is quicker than any other question.
pub fn is_plain(object: &Bound<'_, PyAny>) -> bool {
    NDARRAY.get(object.py()).is_some_and(|class| object.get_type_ptr() == class.as_ptr().cast())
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
        Self::with_axes(object, in_place, 2)
    }

    /// An `array` of the shape (..., w), whose rows are each taken for a board.
    pub fn of_rows(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(Self::with_axes(array, false, 1)?.expect("it is an array"))
    }

    /// Each board has so many `axes`.
    fn with_axes(object: &Bound<'py, PyAny>, in_place: bool, axes: usize) -> PyResult<Option<Self>> {
        if !(is_plain(object) || is_array_like(object)? || has_dlpack(object)? || is_sparse(object)?) {
            return Ok(None);
        }
        import_numpy(object.py())?;
        let array: Bound<'py, PyUntypedArray> = match object.cast::<PyUntypedArray>() {
            Ok(array) if object.is_exact_instance_of::<PyUntypedArray>() => array.clone(),
            Err(_) if in_place => return Ok(None),
            // Of a subclass this is a plain view. Writing to that leaves alone what the subclass adds, such as a mask.
            _ => from_anything(object)?.cast_into()?,
        };
        let shape = match *array.shape() {
            [ref leading @ .., width] if axes == 1 => Shape { leading: leading.into(), height: 1, width },
            [ref leading @ .., height, width] => Shape { leading: leading.into(), height, width },
            ref other => {
                return Err(PyValueError::new_err(format!(
                    "a board has the shape (h, w), and a batch (..., h, w), not {other:?}"
                )));
            }
        };
        let doubles = match memory::element_of(&array) {
            Some(_) => None,
            None if array.dtype().kind() == b'f' => {
                Some(array.call_method1("astype", ("float64",))?.cast_into()?)
            }
            None => {
                let dtype = array.dtype();
                return Err(PyTypeError::new_err(format!(
                    "a board is made of bool, integers or floats, not {dtype}"
                )));
            }
        };
        if in_place {
            memory::check_writable(&array)?;
        }
        Ok(Some(Self { array, doubles, shape }))
    }

    /// Checks the argument `out`, which is to take a result with so many `states`, and of this `shape` if it is known.
    pub fn for_result(out: &Bound<'py, PyAny>, shape: Option<&[usize]>, states: usize) -> PyResult<Self> {
        let refusal = || PyTypeError::new_err(format!("out is a numpy array, not {}", out.get_type()));
        let about_out = |error: PyErr| {
            let cause = error.value(out.py()).to_string();
            PyErr::from_type(
                error.get_type(out.py()),
                format!("out: {}", cause.split(';').next().unwrap_or(&cause)),
            )
        };
        let out = Self::new(out, true).map_err(about_out)?.ok_or_else(refusal)?;
        if let Some(shape) = shape
            && out.array.shape() != shape
        {
            let own = out.array.shape();
            return Err(PyValueError::new_err(format!(
                "out has the shape {own:?}, and the result has {shape:?}"
            )));
        }
        out.check_holds(states).map_err(about_out)?;
        Ok(out)
    }

    pub fn check_holds(&self, states: usize) -> PyResult<()> {
        if memory::element_of(&self.array).is_some_and(|element| element.states() < states) {
            let dtype = self.array.dtype();
            return Err(PyTypeError::new_err(format!("{dtype} cannot hold the {states} states of the rule")));
        }
        Ok(())
    }

    /// Its cells, repeated to fill a larger `shape` if there is one.
    pub fn view(&self, shape: Option<&[usize]>) -> PyResult<ArrayView<'_>> {
        memory::view(self.doubles.as_ref().unwrap_or(&self.array), shape)
    }

    pub fn set(&self, cells: &PackedCells) -> PyResult<()> {
        write(cells, &self.array)
    }
}

/// A new array of the same type as the `model`. If it has the same `shape` too, it also has the same memory order.
pub fn like<'py>(
    model: &Bound<'py, PyUntypedArray>,
    cells: &PackedCells,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let new = if model.shape() == shape {
        memory::empty_like(model)?
    } else {
        let dtype = model.dtype();
        if shape.iter().fold(dtype.itemsize(), |bytes, &side| bytes.saturating_mul(side))
            > rpento::default_memory_limit()
        {
            return Err(PyMemoryError::new_err(format!(
                "an array of the shape {shape:?} does not fit in memory"
            )));
        }
        model.py().import("numpy")?.call_method1("empty", (shape, dtype))?.cast_into()?
    };
    write(cells, &new).map(|()| new.into_any())
}

pub fn write(cells: &PackedCells, array: &Bound<'_, PyUntypedArray>) -> PyResult<()> {
    let py = array.py();
    match memory::view_mut(array)? {
        Some(mut view) => detach_if_many(py, view.len(), || cells.write_to(&mut view)).or_raise(),
        None => {
            array.set_item(PyEllipsis::get(py), of_values(py, cells.to_vec().or_raise()?, array.shape())?)
        }
    }
}
