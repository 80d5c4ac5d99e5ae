//! Boards as lists and arrays, and their rules.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rpento::{Batch, Edges, Rule};

use crate::array::Array;
use crate::convert::{self, OrRaise, Shape};
use crate::lists::Lists;

/// A board or a batch of them, in the caller's own form.
pub enum Boards<'py> {
    Lists(Lists<'py>),
    Array(Array<'py>),
}

impl<'py> Boards<'py> {
    /// With `in_place`, it refuses what cannot be written back.
    pub fn new(object: &Bound<'py, PyAny>, in_place: bool) -> PyResult<Self> {
        if let Some(lists) = Lists::new(object, in_place)? {
            return Ok(Self::Lists(lists));
        }
        let refusal = || {
            let advice = if is_a(object, "Pattern") {
                "; to advance a pattern, use pattern.evolved(generations)"
            } else if is_a(object, "Universe") {
                "; to advance a universe, use universe.advance(generations)"
            } else if object.is_instance_of::<PyString>() {
                "; for a name or a file, use Pattern(source).evolved(generations)"
            } else if object.try_iter().is_ok() {
                "; for coordinates, use Pattern.from_cells(cells)"
            } else {
                ""
            };
            PyTypeError::new_err(format!(
                "a board is a list of lists or a numpy array, not {}{advice}",
                object.get_type()
            ))
        };
        Array::new(object, in_place)?.map(Self::Array).ok_or_else(refusal)
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Lists(lists) => lists.shape,
            Self::Array(array) => array.shape,
        }
    }

    pub fn batch<'a>(&self, rules: &'a [Rule]) -> Batch<'a> {
        let Shape { count, height, width } = self.shape();
        Batch::new(count.unwrap_or(1), width, height).rules(rules)
    }

    pub fn states(&self, batch: &Batch<'_>) -> PyResult<Vec<u8>> {
        match self {
            Self::Lists(lists) => lists.states(batch),
            Self::Array(array) => array.states(batch),
        }
    }

    /// Adds a pointer to `from_cells` to an `error` in a board that may have been meant as coordinates.
    pub fn with_advice(&self, py: Python<'_>, error: PyErr) -> PyErr {
        match self.shape() {
            Shape { count: None, width: 2 | 3, .. }
                if error.is_instance_of::<PyValueError>(py) && error.to_string().contains("column") =>
            {
                PyValueError::new_err(format!(
                    "{}; for coordinates, use Pattern.from_cells(cells)",
                    error.value(py)
                ))
            }
            _ => error,
        }
    }

    pub fn configure<'a>(
        &self,
        py: Python<'_>,
        rules: &'a [Rule],
        edges: Edges,
        threads: Option<i64>,
    ) -> PyResult<Batch<'a>> {
        if let Some(rule) = rules.iter().find(|rule| self.shape().height == 1 && rule.is_one_dimensional()) {
            let advice = "add a dead row for each generation";
            convert::warn(
                py,
                format!("{rule} draws each generation in the row below, and the board has one row; {advice}"),
            )?;
        }
        if let (Self::Array(array), Some(states @ 3..)) = (self, rules.iter().map(Rule::states).max()) {
            array.check_holds(states)?;
        }
        let mut batch = self.batch(rules).edges(edges);
        if let Some(count) = convert::thread_count(threads)? {
            batch = batch.threads(count);
        }
        Ok(batch)
    }
}

/// Whether `object` is of the class that has this name in our package.
fn is_a(object: &Bound<'_, PyAny>, class: &str) -> bool {
    let class = object.py().import("rpento").and_then(|package| package.getattr(class));
    class.and_then(|class| object.is_instance(&class)).unwrap_or(false)
}

/// One rule, or one for each board.
pub struct Rules(pub Vec<Rule>);

impl Rules {
    pub fn life() -> Self {
        Self(vec![Rule::LIFE])
    }
}

impl<'py> FromPyObject<'_, 'py> for Rules {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let parse = |rule: &Bound<'py, PyAny>| match &*rule.cast::<PyString>()?.to_cow()? {
            "B3/S23" => Ok(Rule::LIFE),
            text => text.parse().or_raise(),
        };
        if object.is_instance_of::<PyString>() {
            return Ok(Self(vec![parse(&object)?]));
        }
        object.try_iter()?.map(|rule| parse(&rule?)).collect::<PyResult<_>>().map(Self)
    }
}
