//! The `FrozenPattern` class.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;

use crate::pattern::Pattern;

/// A `Pattern` whose cells cannot be set, and which can therefore go in a set or be a key. `canonical()` gives one.
#[pyclass(module = "rpento", extends = Pattern)]
pub struct FrozenPattern;

#[pymethods]
impl FrozenPattern {
    #[new]
    #[pyo3(signature = (source=None))]
    fn new(source: Option<&Bound<'_, PyAny>>) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(Pattern::of(source, None, None)?).add_subclass(Self))
    }

    fn __hash__(this: PyRef<'_, Self>) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&this.as_super().0)
    }

    // A class that has its own hash inherits no comparison.
    fn __richcmp__(this: PyRef<'_, Self>, other: &Pattern, operator: CompareOp) -> bool {
        this.as_super().compare(other, operator)
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __setitem__(&self, _key: &Bound<'_, PyAny>, _state: &Bound<'_, PyAny>) -> PyResult<()> {
        Err(PyTypeError::new_err("a frozen pattern's cells cannot be set; Pattern(it) is a copy whose can"))
    }
}
