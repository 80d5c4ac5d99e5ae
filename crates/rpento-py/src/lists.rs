//! Boards as nested lists.
//!
//! Python keeps one object for each small integer, and one each for `False` and `True`. So nearly every cell is known by its
//! address alone, with no need to look inside it.
#![allow(unsafe_code)]

use std::cell::OnceCell;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyTuple};
use rpento::Batch;

use crate::convert::{Axes, Shape, exception};

pub struct Lists<'py> {
    py: Python<'py>,
    pub shape: Shape,
    /// Of all the boards.
    rows: Vec<Bound<'py, PyList>>,
    /// A dead and a live cell, as the same kind of number as the first.
    usual: [Bound<'py, PyAny>; 2],
    /// What the cells were when they were read.
    states: OnceCell<Vec<u8>>,
}

/// `state`, as the same kind of number as `model`.
fn spell<'py>(py: Python<'py>, state: u8, model: Option<&Bound<'py, PyAny>>) -> Bound<'py, PyAny> {
    match model {
        Some(model) if model.is_exact_instance_of::<PyBool>() && state < 2 => {
            PyBool::new(py, state == 1).to_owned().into_any()
        }
        Some(model) if model.is_exact_instance_of::<PyFloat>() => PyFloat::new(py, state.into()).into_any(),
        _ => PyInt::new(py, state).into_any(),
    }
}

/// The address of an item of a `list`. It is null, with an exception set, if the list has become too short.
fn address(list: &Bound<'_, PyList>, index: usize) -> *mut ffi::PyObject {
    // SAFETY: it is a list, the GIL is held, and the index is checked.
    unsafe { ffi::PyList_GetItem(list.as_ptr(), index as isize) }
}

/// As `set_item`, with fewer calls.
fn store(list: &Bound<'_, PyList>, index: usize, item: &Bound<'_, PyAny>) -> PyResult<()> {
    // SAFETY: it is a list, the GIL is held, the index is checked, and the list is given a reference of its own.
    let status = unsafe { ffi::PyList_SetItem(list.as_ptr(), index as isize, item.clone().into_ptr()) };
    if status == 0 { Ok(()) } else { Err(PyErr::fetch(list.py())) }
}

/// The places at which two rows differ. They are written to `places`, which is as long as a row.
fn differences<'a>(old: &[u8], new: &[u8], places: &'a mut [usize]) -> &'a [usize] {
    // There is no branch here, since the processor could not guess it.
    let mut count = 0;
    for (place, (old, new)) in old.iter().zip(new).enumerate() {
        places[count] = place;
        count += usize::from(old != new);
    }
    &places[..count]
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
        let (mut leading, mut boards) = (Axes::new(), vec![outer.into_any()]);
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
        if in_place
            && shape.width > 0
            && let Some(at) = first_repeat(&rows)
        {
            let board = if is_a_batch { format!("board {}, ", at / shape.height) } else { String::new() };
            return Err(PyValueError::new_err(format!(
                "{board}row {} is the same list as an earlier row, as in [[0] * w] * h; write [[0] * w for _ in range(h)]",
                at % shape.height
            )));
        }
        let (py, first) = (object.py(), rows.first().and_then(|row| row.iter().next()));
        let usual = [0, 1].map(|state| spell(py, state, first.as_ref()));
        Ok(Some(Self { py, shape, rows, usual, states: OnceCell::new() }))
    }

    /// The state of each cell. The `batch` words the error for a value that is none.
    pub fn states(&self, batch: &Batch<'_>) -> PyResult<&[u8]> {
        let (mut states, width) = (vec![0; self.rows.len() * self.shape.width], self.shape.width);
        let [dead, alive] = self.usual.each_ref().map(Bound::as_ptr);
        for (y, (row, states)) in self.rows.iter().zip(states.chunks_mut(width.max(1))).enumerate() {
            for (x, state) in states.iter_mut().enumerate() {
                let cell = address(row, x);
                *state = (cell == alive).into();
                // For a usual cell one of these differences is 0. Two separate tests would each be a guess for the processor.
                if (cell.addr() ^ dead.addr()).min(cell.addr() ^ alive.addr()) != 0 {
                    *state = state_of(&row.get_item(x)?, y * width + x, batch)?;
                }
            }
        }
        Ok(self.states.get_or_init(|| states))
    }

    /// Stores those of the `states` that differ from what was read. Each is the same kind of number as the one before it.
    pub fn set(&self, states: &[u8]) -> PyResult<()> {
        let (width, before) = (self.shape.width.max(1), self.states.get().expect("the cells have been read"));
        // A callback for the progress may have changed them.
        if self.rows.iter().any(|row| row.len() != self.shape.width) {
            return Err(PyValueError::new_err("a row changed its length during the call"));
        }
        let mut places = vec![0; width];
        for (row, (old, new)) in self.rows.iter().zip(before.chunks(width).zip(states.chunks(width))) {
            for &x in differences(old, new, &mut places) {
                match self.usual.get(usize::from(old[x])).zip(self.usual.get(usize::from(new[x]))) {
                    Some((old, new)) if address(row, x) == old.as_ptr() => store(row, x, new)?,
                    _ => row.set_item(x, spell(self.py, new[x], Some(&row.get_item(x)?)))?,
                }
            }
        }
        Ok(())
    }

    /// New lists of this `shape`, of the same kind of number as the first cell.
    pub fn like(&self, states: &[u8], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
        let (&width, outer) = shape.split_last().expect("a board has two axes");
        // To copy a dead row and store its live cells is quicker than to store every cell.
        let dead_row =
            PyList::new(self.py, [&self.usual[0]])?.as_sequence().repeat(width)?.cast_into::<PyList>()?;
        let (zeros, mut places, mut first) = (vec![0; width], vec![0; width], 0);
        let _pause = CollectorPause::new(self.py);
        nest(self.py, outer, &mut || {
            let (row, states) = (dead_row.get_slice(0, width), &states[first..][..width]);
            for &x in differences(&zeros, states, &mut places) {
                match states[x] {
                    1 => store(&row, x, &self.usual[1])?,
                    state => row.set_item(x, spell(self.py, state, Some(&self.usual[0])))?,
                }
            }
            first += width;
            Ok(row.into_any())
        })
    }
}

/// Keeps Python's garbage collector from running while it lasts. After each few hundred new lists, that would look at every
/// cell of them, and so take a third of the time.
struct CollectorPause<'py> {
    was_enabled: bool,
    _gil: Python<'py>,
}

impl<'py> CollectorPause<'py> {
    fn new(py: Python<'py>) -> Self {
        // SAFETY: the GIL is held.
        Self { was_enabled: unsafe { ffi::PyGC_Disable() } != 0, _gil: py }
    }
}

impl Drop for CollectorPause<'_> {
    fn drop(&mut self) {
        if self.was_enabled {
            // SAFETY: the GIL is still held.
            unsafe { ffi::PyGC_Enable() };
        }
    }
}

/// Lists of this `shape`, whose items come from `next` in order.
fn nest<'py>(
    py: Python<'py>,
    shape: &[usize],
    next: &mut impl FnMut() -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let Some((&length, inner)) = shape.split_first() else { return next() };
    let list = PyList::empty(py);
    (0..length).try_for_each(|_| list.append(nest(py, inner, next)?))?;
    Ok(list.into_any())
}

/// The number of the first of the `rows` that is the same list as an earlier one.
fn first_repeat(rows: &[Bound<'_, PyList>]) -> Option<usize> {
    let mut addresses = Vec::from_iter(rows.iter().map(Bound::as_ptr).zip(0..));
    addresses.sort_unstable();
    addresses.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].1).min()
}

/// The state of any `cell`, which has this `index` in the `batch`.
fn state_of(cell: &Bound<'_, PyAny>, index: usize, batch: &Batch<'_>) -> PyResult<u8> {
    let value = if cell.is_instance_of::<PyInt>() {
        Some(cell.extract::<u8>().map_or(-1.0, f64::from))
    } else {
        cell.extract::<f64>().ok()
    };
    if let Some(value) = value
        && f64::from(value as u8) == value
    {
        return Ok(value as u8);
    }
    let error = batch.bad_value(index, String::from_iter(cell.repr()?.to_string().chars().take(40)));
    Err(if value.is_some() {
        exception(&error, error.to_string())
    } else {
        PyTypeError::new_err(error.to_string())
    })
}
