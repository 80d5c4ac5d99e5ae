//! Boards as lists and arrays.

use numpy::PyUntypedArray;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyList, PyString, PyTuple};
use rpento::array::{ArrayView, PackedCells};
use rpento::{Batch, Control, Int, Rule};

use crate::array::{self, Array};
use crate::convert::{Axes, OrRaise, Shape};
use crate::lists::Lists;
use crate::spread::Spread;
use crate::{memory, overlap};

/// A board or a batch of them, in the caller's own form.
pub enum Boards<'py> {
    Lists(Lists<'py>),
    Array(Array<'py>),
    /// A list of arrays: all of them stacked in a copy, and each on its own if they are to be changed.
    Arrays(Array<'py>, Vec<Array<'py>>),
}

impl<'py> Boards<'py> {
    /// With `in_place`, it refuses what cannot be written back.
    pub fn new(object: &Bound<'py, PyAny>, in_place: bool) -> PyResult<Self> {
        let is_a_list = object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>();
        if is_a_list && object.get_item(0).is_ok_and(|first| array::has_axes(&first)) {
            return Self::from_arrays(object, in_place);
        } else if let Some(lists) = Lists::new(object, in_place)? {
            return Ok(Self::Lists(lists));
        }
        let refusal = || {
            let advice = if is_a(object, "Pattern") {
                "; to advance a pattern, use pattern.evolved(generations)"
            } else if is_a(object, "Universe") {
                "; to advance a universe, use universe.advance(generations)"
            } else if object.is_instance_of::<PyString>() {
                "; for a name or a file, use Pattern(source).evolved(generations)"
            } else if Array::new(object, false).is_ok_and(|array| array.is_some()) {
                "; it cannot be changed in place, so use evolve"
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
        // A universe converts to an array, but that has neither its rule nor its grid.
        match Array::new(object, in_place)? {
            Some(array) if object.is_instance_of::<PyUntypedArray>() || !is_a(object, "Universe") => {
                Ok(Self::Array(array))
            }
            _ => Err(refusal()),
        }
    }

    fn from_arrays(list: &Bound<'py, PyAny>, in_place: bool) -> PyResult<Self> {
        let stacked = list.py().import("numpy")?.call_method1("stack", (list,))?;
        let mut parts = Vec::new();
        for (index, part) in list.try_iter()?.enumerate().take_while(|_| in_place) {
            let part = part?;
            // An axis in front makes a board even of one row, and the view that has it writes to the same cells.
            let view =
                if part.is_instance_of::<PyUntypedArray>() { part.get_item(part.py().None())? } else { part };
            let refusal = || {
                PyTypeError::new_err(format!(
                    "item {index} is not a numpy array, and cannot be changed in place"
                ))
            };
            parts.push(Array::new(&view, true)?.ok_or_else(refusal)?);
        }
        if let Some((first, second)) = overlap::among(parts.iter().map(|part| &part.array))? {
            return Err(PyValueError::new_err(format!(
                "item {second} is the same array as item {first}, or shares cells with it; step copies"
            )));
        }
        Ok(Self::Arrays(Array::new(&stacked, false)?.expect("it is an array"), parts))
    }

    pub fn shape(&self) -> &Shape {
        match self {
            Self::Lists(lists) => &lists.shape,
            Self::Array(array) | Self::Arrays(array, _) => &array.shape,
        }
    }

    /// Their cells, with the boards repeated to fill these `leading` axes. The `rules` are for a message about a bad value.
    pub fn view(&self, leading: &Axes, rules: &[Rule]) -> PyResult<ArrayView<'_>> {
        let own = self.shape();
        let with_axes = |leading: &[usize]| [leading, &[own.height, own.width]].concat();
        let larger = (*leading != own.leading).then(|| with_axes(leading));
        match self {
            Self::Lists(lists) => {
                let states = lists.states(&Batch::new(own.count(), own.width, own.height).rules(rules))?;
                match larger {
                    Some(shape) => memory::view_of_bytes(states, &with_axes(&own.leading), &shape),
                    None => Ok(ArrayView::of(states)),
                }
            }
            Self::Array(array) | Self::Arrays(array, _) => array.view(larger.as_deref()),
        }
    }

    /// Fails if the boards are only one cell high or wide, and were most likely meant as something else.
    pub fn check_axes(&self, rules: &Spread<Rule>) -> PyResult<()> {
        let Shape { ref leading, height, width } = *self.shape();
        if height == 1 && rules.is_a_byte {
            return Err(PyValueError::new_err(format!(
                "as an integer, this rule is {}; for Wolfram's rule of that number on a row, use elementary",
                rules.values[0]
            )));
        }
        if width == 1 && height >= 4 && leading.last().is_some_and(|&side| side >= 4) {
            return Err(PyValueError::new_err(
                "the last axis has length 1, so these would be boards of one column; if it is a channel, give \
                 boards[..., 0], and if not, step each on its own",
            ));
        }
        Ok(())
    }

    /// Fails if the boards cannot hold so many `states`.
    pub fn check_holds(&self, states: usize) -> PyResult<()> {
        match self {
            _ if states == 2 => Ok(()),
            Self::Lists(_) => Ok(()),
            Self::Array(array) => array.check_holds(states),
            Self::Arrays(stacked, parts) => {
                parts.iter().chain([stacked]).try_for_each(|part| part.check_holds(states))
            }
        }
    }

    /// Writes the `cells` back.
    pub fn set(&self, cells: &PackedCells) -> PyResult<()> {
        match self {
            Self::Lists(lists) => lists.set(&cells.to_vec().or_raise()?),
            Self::Array(array) => array.set(cells),
            Self::Arrays(stacked, parts) => {
                stacked.set(cells)?;
                let whole = PyEllipsis::get(stacked.array.py());
                parts
                    .iter()
                    .zip(stacked.array.try_iter()?)
                    .try_for_each(|(part, new)| part.array.set_item(whole, new?))
            }
        }
    }

    /// One new board in the same form, from a `pattern` on a grid of their size.
    pub fn like_one(&self, pattern: &rpento::Pattern) -> PyResult<Bound<'py, PyAny>> {
        let Shape { height, width, .. } = *self.shape();
        let states = pattern.states_in(&pattern.matrix_rect()).or_raise()?;
        self.like(&packed(Batch::new(1, width, height), &ArrayView::of(&states))?, &[height, width], false)
    }

    /// New boards of this `shape`, in the same form. A list of arrays gives a list if the result `has_the_same_axes`.
    pub fn like(
        &self,
        cells: &PackedCells,
        shape: &[usize],
        has_the_same_axes: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Lists(lists) => lists.like(&cells.to_vec().or_raise()?, shape),
            Self::Arrays(stacked, _) if has_the_same_axes => {
                let array = array::like(&stacked.array, cells, shape)?;
                Ok(PyList::new(array.py(), array.try_iter()?.collect::<PyResult<Vec<_>>>()?)?.into_any())
            }
            Self::Array(array) | Self::Arrays(array, _) => array::like(&array.array, cells, shape),
        }
    }
}

/// The `cells` of a `batch` as they are, once they have been checked.
pub fn packed(batch: Batch<'_>, cells: &ArrayView<'_>) -> PyResult<PackedCells> {
    batch.advance_view(cells, &[Int::ZERO], &mut Control::new()).or_raise()
}

/// Whether `object` is of the class that has this name in our package.
fn is_a(object: &Bound<'_, PyAny>, class: &str) -> bool {
    let class = object.py().import("rpento").and_then(|package| package.getattr(class));
    class.and_then(|class| object.is_instance(&class)).unwrap_or(false)
}
