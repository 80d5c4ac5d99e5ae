//! Boards as nested lists.

use std::collections::HashSet;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyTuple};
use rpento::Batch;

use crate::convert::Shape;

use crate::convert::exception;

pub struct Lists<'py> {
    py: Python<'py>,
    pub shape: Shape,
    /// Of all the boards.
    rows: Vec<Bound<'py, PyList>>,
}

/// A list as it is. A tuple as a new list, if it need not be changed.
fn as_list<'py>(object: &Bound<'py, PyAny>, must_be_a_list: bool) -> Option<Bound<'py, PyList>> {
    let tuple = || object.cast::<PyTuple>().ok().filter(|_| !must_be_a_list).map(|tuple| tuple.to_list());
    object.cast::<PyList>().ok().cloned().or_else(tuple)
}

impl<'py> Lists<'py> {
    /// `None` if it is no list or tuple at all.
    pub fn new(object: &Bound<'py, PyAny>, in_place: bool) -> PyResult<Option<Self>> {
        let Some(outer) = as_list(object, false) else { return Ok(None) };
        let first_in = |list: Bound<'py, PyList>| as_list(&list.iter().next()?, false);
        let (mut leading, mut boards) = (Vec::new(), vec![outer.into_any()]);
        // Whatever has lists two levels down is a list of boards.
        while let Some(first) = boards.first().and_then(|first| as_list(first, false))
            && first_in(first.clone()).and_then(first_in).is_some()
        {
            let lists =
                boards.iter().map(|list| as_list(list, false).filter(|list| list.len() == first.len()));
            let lists = if leading.len() < 64 { lists.collect::<Option<Vec<_>>>() } else { None };
            boards = lists
                .ok_or_else(|| PyValueError::new_err("the lists of boards are ragged"))?
                .iter()
                .flatten()
                .collect();
            leading.push(first.len());
        }
        let is_a_batch = !leading.is_empty();

        let (mut rows, mut height) = (Vec::<Bound<'py, PyList>>::new(), None);
        for (index, board) in boards.iter().enumerate() {
            let place = |y: usize| {
                if is_a_batch { format!("board {index}, row {y}") } else { format!("row {y}") }
            };
            let board =
                as_list(board, false).filter(|board| board.len() == *height.get_or_insert(board.len()));
            let board = board.ok_or_else(|| {
                PyValueError::new_err(format!("board {index} is not a list of as many rows as the first"))
            })?;
            for (y, row) in board.iter().enumerate() {
                let refusal = || {
                    PyTypeError::new_err(format!(
                        "{} is a {}, where a list is needed",
                        place(y),
                        row.get_type()
                    ))
                };
                rows.push(as_list(&row, in_place).ok_or_else(refusal)?);
                let (length, width) = (rows[rows.len() - 1].len(), rows[0].len());
                if length != width {
                    return Err(PyValueError::new_err(format!(
                        "{} (counting from 0) has {length} cells where the first has {width}",
                        place(y)
                    )));
                }
            }
        }
        let shape =
            Shape { leading, height: height.unwrap_or(0), width: rows.first().map_or(0, |row| row.len()) };
        let mut seen = HashSet::with_capacity(rows.len());
        if let Some(at) =
            rows.iter().position(|row| in_place && shape.width > 0 && !seen.insert(row.as_ptr()))
        {
            let board = if is_a_batch { format!("board {}, ", at / shape.height) } else { String::new() };
            return Err(PyValueError::new_err(format!(
                "{board}row {} is the same list as an earlier row, as in [[0] * w] * h; write [[0] * w for _ in range(h)]",
                at % shape.height
            )));
        }
        Ok(Some(Self { py: object.py(), shape, rows }))
    }

    pub fn states(&self, batch: &Batch<'_>) -> PyResult<Vec<u8>> {
        let mut states = Vec::with_capacity(self.rows.len() * self.shape.width);
        for cell in self.rows.iter().flatten() {
            let value = if cell.is_instance_of::<PyInt>() {
                Some(cell.extract::<u8>().map_or(-1.0, f64::from))
            } else {
                cell.extract::<f64>().ok()
            };
            match value {
                Some(value) if f64::from(value as u8) == value => states.push(value as u8),
                _ => {
                    let error = batch.bad_value(
                        states.len(),
                        cell.repr()?.to_string().chars().take(40).collect::<String>(),
                    );
                    return Err(if value.is_some() {
                        exception(&error, error.to_string())
                    } else {
                        PyTypeError::new_err(error.to_string())
                    });
                }
            }
        }
        Ok(states)
    }

    /// `state`, as the same kind of number as `model`.
    fn spell(&self, state: u8, model: Option<&Bound<'py, PyAny>>) -> Bound<'py, PyAny> {
        match model {
            Some(model) if model.is_exact_instance_of::<PyBool>() && state < 2 => {
                PyBool::new(self.py, state == 1).to_owned().into_any()
            }
            Some(model) if model.is_exact_instance_of::<PyFloat>() => {
                PyFloat::new(self.py, state.into()).into_any()
            }
            _ => PyInt::new(self.py, state).into_any(),
        }
    }

    pub fn set(&self, states: &[u8]) -> PyResult<()> {
        for (row, states) in self.rows.iter().zip(states.chunks(self.shape.width.max(1))) {
            for (x, (old, &state)) in row.iter().zip(states).enumerate() {
                row.set_item(x, self.spell(state, Some(&old)))?;
            }
        }
        Ok(())
    }

    /// New lists of this `shape`, of the same kind of number as the first cell.
    pub fn like(&self, states: &[u8], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        let list = if let [_] = shape {
            let model = self.rows.iter().flatten().next();
            PyList::new(self.py, states.iter().map(|&state| self.spell(state, model.as_ref())))
        } else {
            let size: usize = shape[1..].iter().product();
            PyList::new(
                self.py,
                (0..shape[0])
                    .map(|part| self.like(&states[part * size..][..size], &shape[1..]))
                    .collect::<PyResult<Vec<_>>>()?,
            )
        };
        list.map(Bound::into_any)
    }
}
