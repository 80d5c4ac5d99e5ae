//! `step`, `evolve` and `soup`: boards as lists and arrays.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rpento::{Batch, Control, Edges, Int, Pattern, Rect, Rule};

use crate::array::{self, Array};
use crate::convert::{self, Big, OrRaise};
use crate::lists::Lists;
use crate::watch::watch;
use crate::{pattern, pattern_as_board};

/// Fewer cell updates than this are over before it would be worth releasing the GIL.
const BRIEF: f64 = 1e5;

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
            let advice = if object.is_instance_of::<pattern::Pattern>() {
                "; to advance a pattern, use pattern.evolved(generations)"
            } else if object.is_instance_of::<crate::universe::Universe>() {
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

    /// The number of boards, unless there is just a board, and their height and width.
    pub fn shape(&self) -> (Option<usize>, usize, usize) {
        match self {
            Self::Lists(lists) => lists.shape,
            Self::Array(array) => array.shape,
        }
    }

    pub fn batch<'a>(&self, rules: &'a [Rule]) -> Batch<'a> {
        let (count, height, width) = self.shape();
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
            (None, _, 2 | 3)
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

    fn configure<'a>(
        &self,
        py: Python<'_>,
        rules: &'a [Rule],
        edges: Edges,
        threads: Option<i64>,
    ) -> PyResult<Batch<'a>> {
        if let Some(rule) = rules.iter().find(|rule| self.shape().1 == 1 && rule.is_one_dimensional()) {
            let advice = "add a dead row for each generation";
            convert::warn(
                py,
                format!("{rule} draws each generation in the row below, and the board has one row; {advice}"),
            )?;
        }
        if let (Self::Array(array), Some(states @ 3..)) = (self, rules.iter().map(Rule::states).max()) {
            array.check_holds(states)?;
        }
        Ok(convert::thread_count(threads)?.into_iter().fold(self.batch(rules).edges(edges), Batch::threads))
    }
}

/// One rule, or one for each board.
pub struct Rules(pub Vec<Rule>);

impl Rules {
    fn life() -> Self {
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

fn advance(
    py: Python<'_>,
    batch: &Batch<'_>,
    cells: &mut [u8],
    generations: &Int,
    progress: Option<Py<PyAny>>,
) -> PyResult<()> {
    if progress.is_none() && (cells.len() + 100) as f64 * generations.to_f64() < BRIEF {
        return batch.advance(cells, generations, &mut Control::new()).or_raise();
    }
    watch(py, progress, Int::ZERO, |control| batch.advance(cells, generations, control))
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
    // An exception from the last report of progress would come after the board had changed.
    if let (Boards::Array(array), None) = (&boards, &progress)
        && let Some(outcome) = array.with_own_bytes(|cells| advance(py, &batch, cells, &generations.0, None))
    {
        return outcome;
    }
    let mut cells = boards.states(&batch)?;
    advance(py, &batch, &mut cells, &generations.0, progress)?;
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
        None => advance(py, &batch, &mut cells, &generations.0, progress)?,
        Some(Big(every)) => {
            let (film, count) = watch(py, progress, Int::ZERO, |control| {
                batch.record(&cells, generations.0, every, control)
            })?;
            (cells, frames) = (film, Some(count));
        }
    }
    let (count, height, width) = boards.shape();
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
