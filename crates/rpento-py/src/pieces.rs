//! The answers of `find` and `objects`.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyIterator, PyList, PyTuple};
use rpento::analysis::{Match, Objects};

use crate::convert::{Big, OrRaise};
use crate::results::result;

/// Where a needle is. The `count` is exact even if the matches are too many to list.
///
/// Iterating gives the same as `matches`, which is made only when it is asked for.
#[pyclass(module = "rpento", frozen)]
pub struct Matches {
    pub found: rpento::analysis::Matches,
    /// The pattern, the needle, and whether that was exact. A pickle holds these, since the matches may be countless.
    pub question: Py<PyTuple>,
}

#[pymethods]
impl Matches {
    /// How many there are.
    #[getter]
    fn count(&self) -> Big {
        Big(self.found.count().clone())
    }

    /// Each `Match`, by rows from the top. It raises ValueError if there are over ten million.
    #[getter]
    fn matches<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let (class, list) = (py.import("rpento._results")?.getattr("Match")?, PyList::empty(py));
        for Match { x, y, orientation, phase, .. } in py.detach(|| self.found.list()).or_raise()? {
            list.append(class.call1((Big(x), Big(y), orientation, phase))?)?;
        }
        Ok(list)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.matches(py)?.try_iter()
    }

    fn __len__(&self) -> PyResult<usize> {
        let count = self.found.count().to_i64().and_then(|count| count.try_into().ok());
        count.ok_or_else(|| {
            pyo3::exceptions::PyOverflowError::new_err("there are too many for len; use count")
        })
    }

    fn __bool__(&self) -> bool {
        *self.found.count() > 0
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Py<PyTuple>)> {
        Ok((py.import("rpento._results")?.getattr("_find_again")?, self.question.clone_ref(py)))
    }

    fn __repr__(&self) -> String {
        format!("<rpento.Matches: {}>", self.found.count())
    }
}

/// There may be millions, so each is made directly, and not from its JSON.
pub fn objects(py: Python<'_>, found: Objects) -> PyResult<Bound<'_, PyAny>> {
    let (class, objects) = (py.import("rpento._results")?.getattr("PlacedObject")?, PyList::empty(py));
    for object in found.objects {
        let (name, (x, y, width, height)) = (object.name(), crate::convert::rectangle(object.bounds));
        objects.append(class.call1((
            &*object.apgcode,
            name,
            x,
            y,
            width,
            height,
            object.period,
            object.dx,
            object.dy,
        ))?)?;
    }
    result!(py, "Objects", census: found.census.iter().into_py_dict(py)?, objects: objects, unidentified: Big(found.unidentified))
}
