//! `step`, `evolve` and `soup`.
#![expect(clippy::too_many_arguments, reason = "they are Python's keywords")]

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rpento::{Batch, Control, Device, Engine, Int, Rule};

use crate::boards::Boards;
use crate::convert::{self, Big, OrRaise, Seed};
use crate::request::{Chance, Request};
use crate::spread::Spread;
use crate::watch::watch;
use crate::{array, pattern_as_board};

/// Fewer cell updates than this are over before it would be worth releasing the GIL.
const BRIEF: f64 = 1e5;

/// Does the `work` of advancing the boards of a `request`.
fn advance(
    py: Python<'_>,
    request: &Request<'_>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&mut Control<'_>) -> rpento::Result<()> + Send,
) -> PyResult<()> {
    let (shape, generations) =
        (request.boards.shape(), request.generations.iter().max().map_or(0.0, Int::to_f64));
    let is_brief = (request.count() * shape.height * shape.width + 100) as f64 * generations < BRIEF;
    if is_brief && progress.is_none() && time_limit.is_none() {
        return work(&mut Control::new()).or_raise();
    }
    watch(py, time_limit, progress, Int::ZERO, work)
}

/// Advance a board in place, and return None, as `list.sort` does.
///
/// `board` is a list of lists, a numpy array of bool, integers or floats, or a list of arrays. With the shape
/// (..., h, w) it is a batch, and `rule` and `generations` may be arrays that broadcast to its leading axes. A rule is a
/// string, or an integer whose bit n is birth on n, and whose bit 9 + n is survival. `edges` is "dead" or "wrap", and
/// `device` is "cpu" or "gpu".
///
/// A cell takes its next state only with `update_probability`, and is then flipped with the probability `noise`. The same
/// `seed` gives the same cells everywhere. It may be a numpy Generator, from which one is drawn.
///
/// `progress` is called with the generations done since its last call. After any exception, Ctrl-C and the TimeoutError
/// from `time_limit` seconds included, the board is as it was.
#[pyfunction]
#[pyo3(signature = (board, generations=Spread::one(1.into()), *, rule=Spread::one(Rule::LIFE), edges="dead", update_probability=1.0, noise=0.0, seed=None, device="cpu", threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', update_probability=1.0, noise=0.0, seed=None, device='cpu', threads=None, time_limit=None, progress=None)"
)]
pub fn step(
    board: &Bound<'_, PyAny>,
    generations: Spread<Int>,
    rule: Spread<Rule>,
    edges: &str,
    update_probability: f64,
    noise: f64,
    seed: Option<Seed>,
    device: &str,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<()> {
    let (py, request) = (board.py(), &Request::new(board, true, rule, generations)?);
    request.check_result_fits()?;
    let batch = request.batch(convert::edges(edges)?, Chance { update_probability, noise, seed }, threads)?;
    let batch = batch.device(device.parse().or_raise()?);
    let generations = &request.generations;
    // An exception from the last report of progress would come after the board had changed.
    if let (Boards::Array(array), [generations], None) = (&request.boards, &generations[..], &progress)
        && let Some(memory) = array.memory()
    {
        let work = |control: &mut Control<'_>| batch.advance_shared(&memory, generations.clone(), control);
        match advance(py, request, time_limit, None, work) {
            // Any byte but 0 is True, and Pillow stores 255. That has been refused, and numpy's conversion mends it.
            Err(error) if array.is_bool() && error.is_instance_of::<PyValueError>(py) => {}
            outcome => return outcome,
        }
    }
    let mut cells = request.cells()?;
    advance(py, request, time_limit, progress, |control| {
        batch.advance_each(&mut cells, generations, control)
    })?;
    request.boards.set(cells)
}

/// As `step`, but leave the board alone and return the result, of the same type. One board may meet many rules.
///
/// With `every=k`, return the start, every k generations and the end, shaped (..., t, h, w).
///
/// A `Pattern` gives an array, under its own rule and edges unless others are given. One on the infinite plane
/// needs `edges`, which wall it in at its bounding box; `Pattern.evolved` lets it grow.
#[pyfunction]
#[pyo3(signature = (board, generations=Spread::one(1.into()), *, rule=None, edges=None, every=None, update_probability=1.0, noise=0.0, seed=None, device="cpu", threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', every=None, update_probability=1.0, noise=0.0, seed=None, device='cpu', threads=None, time_limit=None, progress=None)"
)]
pub fn evolve<'py>(
    board: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    rule: Option<Spread<Rule>>,
    edges: Option<&str>,
    every: Option<Big>,
    update_probability: f64,
    noise: f64,
    seed: Option<Seed>,
    device: &str,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, chance) = (board.py(), Chance { update_probability, noise, seed });
    let device: Device = device.parse().or_raise()?;
    let (rule, edges) = match pattern_as_board::plan(board, rule, edges)? {
        pattern_as_board::Plan::AsAPattern(pattern)
            if generations.shape.is_empty() && chance.is_none() && pattern.topology().is_finite() =>
        {
            return pattern_as_board::evolve(
                py,
                *pattern,
                generations.values[0].clone(),
                every,
                convert::builder(threads)?.engine(if device == Device::Gpu {
                    Engine::Gpu
                } else {
                    Engine::Auto
                }),
                time_limit,
                progress,
            );
        }
        plan => plan.into_array_options()?,
    };
    let request = &Request::new(board, false, rule, generations)?;
    request.check_result_fits()?;
    let (batch, generations) = (request.batch(edges, chance, threads)?.device(device), &request.generations);
    let (mut cells, mut shape) = (request.cells()?, request.leading.clone());
    match every {
        None => advance(py, request, time_limit, progress, |control| {
            batch.advance_each(&mut cells, generations, control)
        })?,
        Some(Big(every)) => {
            let (generations, frames);
            generations = request.generations_for_all()?;
            (cells, frames) = watch(py, time_limit, progress, Int::ZERO, |control| {
                batch.record(&cells, generations, every, control)
            })?;
            shape.push(frames);
        }
    }
    shape.extend([request.boards.shape().height, request.boards.shape().width]);
    request.boards.like(cells, &shape, request.leading == request.boards.shape().leading)
}

/// Reproducible noise, as a numpy array of uint8.
///
/// The shape (h, w) has the cells of `soup:WxH` on the command line. In a batch of shape (..., h, w), board i is
/// rows i*h to (i+1)*h of one tall soup, so that no two seeds share a board. `density` may be an array, which broadcasts
/// against the leading axes.
#[pyfunction]
#[pyo3(signature = (shape, *, seed=Seed(0), density=Spread::one(0.5)))]
#[pyo3(text_signature = "(shape, *, seed=0, density=0.5)")]
pub fn soup(py: Python<'_>, shape: Vec<i64>, seed: Seed, density: Spread<f64>) -> PyResult<Bound<'_, PyAny>> {
    let sides: Option<Vec<usize>> = shape.iter().map(|&side| side.try_into().ok()).collect();
    let Some([leading @ .., height, width]) = sides.as_deref() else {
        return Err(PyValueError::new_err(format!(
            "a shape is (..., h, w), with none negative, not {shape:?}"
        )));
    };
    let leading = density.broadcast_with(leading)?;
    let count = leading.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
    let (batch, densities) =
        (Batch::new(count, *width, *height).seed(seed.0), density.for_each_board(&leading)?);
    array::of_bytes(
        py,
        py.detach(|| batch.soup(&densities)).or_raise()?,
        &[&leading[..], &[*height, *width]].concat(),
    )
}
