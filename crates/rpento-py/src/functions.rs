//! `step`, `evolve` and `soup`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rpento::{Control, Int, Pattern, Rect};

use crate::boards::{Boards, Rules};
use crate::convert::{self, Big, OrRaise, Shape};
use crate::watch::watch;
use crate::{array, pattern, pattern_as_board};

/// Fewer cell updates than this are over before it would be worth releasing the GIL.
const BRIEF: f64 = 1e5;

/// Does the `work` of advancing boards by so many `generations`.
fn advance(
    py: Python<'_>,
    boards: &Boards<'_>,
    generations: &Int,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&mut Control<'_>) -> rpento::Result<()> + Send,
) -> PyResult<()> {
    let Shape { count, height, width } = boards.shape();
    if progress.is_none() && (count.unwrap_or(1) * height * width + 100) as f64 * generations.to_f64() < BRIEF
    {
        return work(&mut Control::new()).or_raise();
    }
    watch(py, progress, Int::ZERO, work)
}

/// Advance a board in place, and return None, as `list.sort` does.
///
/// `board` is a list of lists, or a numpy array of bool, integers or floats. One of shape (n, h, w) is a batch,
/// and `rule` may then be a sequence with a rule for each board. `edges` is "dead" or "wrap". `progress` is called
/// with the generations done since its last call. After any exception, Ctrl-C included, the board is as it was.
#[pyfunction]
#[pyo3(signature = (board, generations=Big::one(), *, rule=Rules::life(), edges="dead", threads=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', threads=None, progress=None)"
)]
pub fn step(
    board: &Bound<'_, PyAny>,
    generations: Big,
    rule: Rules,
    edges: &str,
    threads: Option<i64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<()> {
    let (py, boards) = (board.py(), Boards::new(board, true)?);
    let batch = boards.configure(py, &rule.0, convert::edges(edges)?, threads)?;
    let Big(generations) = generations;
    // An exception from the last report of progress would come after the board had changed.
    if let (Boards::Array(array), None) = (&boards, &progress)
        && let Some(memory) = array.memory()
    {
        let work = |control: &mut Control<'_>| batch.advance_shared(&memory, generations.clone(), control);
        match advance(py, &boards, &generations, None, work) {
            // Any byte but 0 is True, and Pillow stores 255. That has been refused, and numpy's conversion mends it.
            Err(error) if array.is_bool() && error.is_instance_of::<PyValueError>(py) => {}
            outcome => return outcome,
        }
    }
    let mut cells = boards.states(&batch)?;
    advance(py, &boards, &generations, progress, |control| batch.advance(&mut cells, &generations, control))?;
    match boards {
        Boards::Lists(lists) => lists.set(&cells),
        Boards::Array(array) => array.set(cells),
    }
}

/// As `step`, but leave the board alone and return the result, of the same type.
///
/// With `every=k`, return the start, every k generations and the end, shaped (..., t, h, w).
///
/// A `Pattern` gives an array, under its own rule and edges unless others are given. One on the infinite plane is
/// walled in at its bounding box, with a warning; `Pattern.evolved` lets it grow.
#[pyfunction]
#[pyo3(signature = (board, generations=Big::one(), *, rule=None, edges=None, every=None, threads=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', every=None, threads=None, progress=None)"
)]
pub fn evolve<'py>(
    board: &Bound<'py, PyAny>,
    generations: Big,
    rule: Option<Rules>,
    edges: Option<&str>,
    every: Option<Big>,
    threads: Option<i64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, edges) = (board.py(), edges.map(convert::edges).transpose()?);
    let (rule, edges) = match board.cast::<pattern::Pattern>() {
        Err(_) => (rule.unwrap_or_else(Rules::life), edges.unwrap_or_default()),
        Ok(pattern) => match pattern_as_board::plan(py, pattern.borrow().0.clone(), rule, edges)? {
            pattern_as_board::Plan::AsAnArray(rule, edges) => (rule, edges),
            pattern_as_board::Plan::AsAPattern(pattern) => {
                return pattern_as_board::evolve(py, *pattern, generations.0, every, threads, progress);
            }
        },
    };
    let boards = Boards::new(board, false)?;
    let batch = boards.configure(py, &rule.0, edges, threads)?;
    let (mut cells, mut frames) = (boards.states(&batch)?, None);
    match every {
        None => advance(py, &boards, &generations.0, progress, |control| {
            batch.advance(&mut cells, &generations.0, control)
        })?,
        Some(Big(every)) => {
            let (recording, count) = watch(py, progress, Int::ZERO, |control| {
                batch.record(&cells, generations.0, every, control)
            })?;
            (cells, frames) = (recording, Some(count));
        }
    }
    let Shape { count, height, width } = boards.shape();
    let shape = Vec::from_iter(count.into_iter().chain(frames).chain([height, width]));
    match boards {
        Boards::Lists(lists) => lists.like(&cells, &shape),
        Boards::Array(array) => array.like(cells, &shape),
    }
}

/// Reproducible noise, as a numpy array of uint8.
///
/// The shape (h, w) has the cells of `soup:WxH` on the command line. In a batch of shape (n, h, w), board i is
/// rows i*h to (i+1)*h of one tall soup, so that no two seeds share a board.
#[pyfunction]
#[pyo3(signature = (shape, *, seed=0, density=0.5))]
pub fn soup(py: Python<'_>, shape: Vec<i64>, seed: u64, density: f64) -> PyResult<Bound<'_, PyAny>> {
    let sides: Option<Vec<usize>> = shape.iter().map(|&side| side.try_into().ok()).collect();
    let Some(sides) = sides.filter(|sides| (2..=3).contains(&sides.len())) else {
        return Err(PyValueError::new_err(format!(
            "a shape is (h, w) or (n, h, w), with none negative, not {shape:?}"
        )));
    };
    let (width, height) = (
        sides[sides.len() - 1] as u64,
        sides[..sides.len() - 1].iter().fold(1, |rows: u64, &side| rows.saturating_mul(side as u64)),
    );
    let cells =
        py.detach(|| Pattern::soup(width, height, seed, density)?.states_in(&Rect::new(0, 0, width, height)));
    array::of_bytes(py, cells.or_raise()?, &sides)
}
