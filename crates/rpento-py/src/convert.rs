//! Errors, integers and small arguments.

use std::path::Path;

use pyo3::exceptions::{
    PyMemoryError, PyOSError, PyOverflowError, PyRuntimeError, PyTimeoutError, PyTypeError, PyValueError,
};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use rpento::analysis::Analyser;
use rpento::{Edges, ErrorKind, Int, Rect, Universe, UniverseBuilder};
use smallvec::SmallVec;

pub trait OrRaise<T> {
    /// Turns the library's error into the fitting exception.
    fn or_raise(self) -> PyResult<T>;
    /// The same, naming the file.
    fn or_raise_about(self, path: &Path) -> PyResult<T>;
}

impl<T> OrRaise<T> for rpento::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error, message(&error)))
    }

    fn or_raise_about(self, path: &Path) -> PyResult<T> {
        self.map_err(|error| match error.io_error().and_then(|io| io.raw_os_error()) {
            Some(number) if cfg!(unix) => {
                let cause = error.to_string().replace(&format!(" (os error {number})"), "");
                PyOSError::new_err((number, cause, path.as_os_str().to_owned()))
            }
            _ => exception(&error, format!("{}: {}", path.display(), message(&error))),
        })
    }
}

/// The message of an `error`, with any option in it spelt as a keyword.
fn message(error: &rpento::Error) -> String {
    error.message_with(|option| match option {
        "alive" | "member" => format!("Pattern(.., {option}=)"),
        "clip" | "coordinates" => format!("Pattern(.., {option}=True)"),
        _ => format!("{option}=True"),
    })
}

pub fn exception(error: &rpento::Error, message: String) -> PyErr {
    match (error.kind(), error.io_error()) {
        (_, Some(io)) => std::io::Error::new(io.kind(), message).into(),
        (ErrorKind::OutOfMemory, _) => PyMemoryError::new_err(message),
        (ErrorKind::DeviceLost, _) => PyRuntimeError::new_err(message),
        (ErrorKind::TimeLimit, _) => PyTimeoutError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Issues a `UserWarning`, at the caller's line.
pub fn warn(py: Python<'_>, message: impl std::fmt::Display) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (message.to_string(),)).map(drop)
}

/// An integer of any size, from or to anything that Python can use as an index. A float will do if it is whole.
pub struct Big(pub Int);

impl Big {
    pub fn one() -> Self {
        Self(1.into())
    }
}

impl<'py> FromPyObject<'_, 'py> for Big {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => object
                .call_method0(intern!(object.py(), "__index__"))?
                .str()?
                .to_cow()?
                .parse()
                .map(Self)
                .or_raise(),
            // The shortest digits are the ones that were typed, so 1e30 is exactly 10^30.
            Err(error) => match object.extract::<f64>() {
                Ok(whole) if whole.fract() == 0.0 => format!("{whole:e}").parse().map(Self).or_raise(),
                Ok(other) => Err(PyTypeError::new_err(format!("{other} is not an integer"))),
                Err(_) => Err(error),
            },
            Ok(small) => Ok(Self(small.into())),
        }
    }
}

/// A count that may be written as a float. One too large for 64 bits could never be reached, so the largest will do for it.
#[derive(Clone, Copy)]
pub struct Count(pub u64);

impl<'py> FromPyObject<'_, 'py> for Count {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.extract::<Big>()?.0 {
            negative if negative < 0 => {
                Err(PyOverflowError::new_err(format!("a count cannot be {negative}")))
            }
            count => Ok(Self(count.to_u64().unwrap_or(u64::MAX))),
        }
    }
}

/// A seed: an integer, or one of numpy's generators, from which one is drawn.
#[derive(Clone, Copy)]
pub struct Seed(pub u64);

impl<'py> FromPyObject<'_, 'py> for Seed {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyInt>() || !object.hasattr("bit_generator")? {
            return object.extract().map(Self);
        }
        object.call_method1("integers", (0, u64::MAX, None::<u8>, "uint64", true))?.extract().map(Self)
    }
}

impl<'py> IntoPyObject<'py> for Big {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0.to_i64() {
            Some(small) => Ok(PyInt::new(py, small).into_any()),
            None => py.get_type::<PyInt>().call1((self.0.to_string(),)),
        }
    }
}

pub type Rectangle = (Big, Big, Big, Big);

pub fn rectangle(Rect { x, y, width, height }: Rect) -> Rectangle {
    (Big(x), Big(y), Big(width), Big(height))
}

pub fn edges(name: &str) -> PyResult<Edges> {
    match name {
        "dead" => Ok(Edges::Dead),
        "wrap" => Ok(Edges::Wrap),
        _ => Err(PyValueError::new_err(format!("edges are 'dead' or 'wrap', not {name:?}"))),
    }
}

pub fn thread_count(threads: Option<i64>) -> PyResult<Option<usize>> {
    let check = |count: i64| {
        usize::try_from(count)
            .ok()
            .filter(|&count| count > 0)
            .ok_or_else(|| PyValueError::new_err(format!("threads must be 1 or more, not {count}")))
    };
    threads.map(check).transpose()
}

pub fn builder(threads: Option<i64>) -> PyResult<UniverseBuilder> {
    let mut builder = Universe::builder();
    if let Some(count) = thread_count(threads)? {
        builder = builder.threads(count);
    }
    Ok(builder)
}

pub fn analyser(max_generations: Option<Count>, threads: Option<i64>) -> PyResult<Analyser> {
    let mut analyser = Analyser::new().universe_options(builder(threads)?);
    if let Some(Count(most)) = max_generations {
        analyser = analyser.max_generations(most);
    }
    Ok(analyser)
}

/// The lengths of some axes. A call on a small board would spend much of its time on the heap, if these were there.
pub type Axes = SmallVec<[usize; 4]>;

/// The shape of a board or of a batch.
pub struct Shape {
    /// There are none for a single board, which is not the same as a batch of one.
    pub leading: Axes,
    pub height: usize,
    pub width: usize,
}

impl Shape {
    pub fn count(&self) -> usize {
        self.leading.iter().product()
    }
}
