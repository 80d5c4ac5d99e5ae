//! A short cut for the commonest call: a few generations of one small numpy board.
//!
//! To step such a board takes less time than to work out how any arguments would broadcast against it.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rpento::array::PackedCells;
use rpento::{Batch, Control, Int, Rule};

use crate::convert::{self, OrRaise};
use crate::request::Extras;
use crate::spread::Spread;
use crate::{array, memory, watch};

/// The `board` as an array, and its cells after the `generations`. `None` leaves the call to the general way, and so does
/// anything that may be a mistake.
#[inline]
pub fn advance<'a, 'py>(
    board: &'a Bound<'py, PyAny>,
    generations: &Spread<Int>,
    rule: Option<&Spread<Rule>>,
    edges: &str,
    Extras { chance, fixed, solid }: &Extras<'py>,
) -> PyResult<Option<(&'a Bound<'py, PyUntypedArray>, PackedCells)>> {
    if !array::is_plain(board)
        || !chance.is_none()
        || solid.is_some()
        || !generations.shape.is_empty()
        || rule.is_some_and(|rule| !rule.shape.is_empty())
    {
        return Ok(None);
    }
    let array = board.cast_exact::<PyUntypedArray>()?;
    let (&[height @ (2..), width], Ok(cells)) = (array.shape(), memory::view(array, None)) else {
        return Ok(None);
    };
    let mut batch = Batch::new(1, width, height).edges(convert::edges(edges)?);
    let mask;
    if let Some(fixed) = fixed {
        let alike = fixed.cast_exact::<PyUntypedArray>().ok().filter(|fixed| fixed.shape() == array.shape());
        let Some(Ok(view)) = alike.map(|fixed| memory::view(fixed, None)) else { return Ok(None) };
        mask = view;
        batch = batch.fixed(&mask);
    }
    if let Some(rule) = rule {
        batch = batch.rules(&rule.values);
    }
    if batch.states() > cells.element().states() || !watch::is_brief(&cells, &generations.values) {
        return Ok(None);
    }
    Ok(Some((array, batch.advance_view(&cells, &generations.values, &mut Control::new()).or_raise()?)))
}
