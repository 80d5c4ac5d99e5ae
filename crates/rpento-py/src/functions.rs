//! `step`, `evolve` and `soup`.
#![expect(clippy::too_many_arguments, reason = "they are Python's keywords")]

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyEllipsis;
use rpento::array::PackedCells;
use rpento::{Batch, Device, Engine, Int, Rule};

use crate::array::{self, Array};
use crate::convert::{self, Axes, Big, OrRaise, Seed};
use crate::request::{Chance, Extras, Request};
use crate::spread::{Probability, Spread};
use crate::watch::{watch, watch_unless_brief};
use crate::{brief, memory, pattern_as_board};

/// Advances the boards of a `request` with the options of a `batch`.
fn advance(
    py: Python<'_>,
    (request, batch): (&Request<'_>, Batch<'_>),
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<PackedCells> {
    let (cells, generations) = (request.view()?, &request.generations);
    watch_unless_brief(py, (&cells, generations), time_limit, progress, |control| {
        batch.advance_view(&cells, generations, control)
    })
}

/// Advance a board in place, and return None, as `list.sort` does.
///
/// `board` is a list of lists, a numpy array of bool, integers or floats, or a list of arrays. With the shape
/// (..., h, w) it is a batch, and `rule`, `generations`, `update_probability` and `noise` may be arrays that broadcast to
/// its leading axes. A rule is a `Rule`, a string, or an integer whose bit n is birth on n, and whose bit 9 + n is survival.
/// `edges` is "dead" or "wrap", and `device` is "cpu" or "gpu".
///
/// Cells where the mask `fixed` is true keep their state. With `ndim=3` a board has the shape (d, h, w), a cell has 26
/// neighbours, and the rule is like "B5/S45" or "B6,10-12/S5-7".
///
/// A cell takes its next state only with `update_probability`, and is then flipped with the probability `noise`. The same
/// `seed` gives the same cells everywhere. It may be a numpy Generator, from which one is drawn.
///
/// `progress` is called with the generations done since its last call. After any exception, Ctrl-C and the TimeoutError
/// from `time_limit` seconds included, the board is as it was.
#[pyfunction]
#[pyo3(signature = (board, generations=Spread::one(1.into()), *, rule=None, edges="dead", fixed=None, ndim=2, update_probability=Chance::none().update_probability, noise=Chance::none().noise, seed=None, device="cpu", threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', fixed=None, ndim=2, update_probability=1.0, noise=0.0, seed=None, device='cpu', threads=None, time_limit=None, progress=None)"
)]
pub fn step<'py>(
    board: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    rule: Option<Bound<'py, PyAny>>,
    edges: &str,
    fixed: Option<Bound<'py, PyAny>>,
    ndim: i64,
    update_probability: Spread<Probability>,
    noise: Spread<Probability>,
    seed: Option<Seed>,
    device: &str,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<()> {
    let (py, chance) = (board.py(), Chance { update_probability, noise, seed });
    let (extras, rule) = Extras::new((rule, ndim), chance, fixed)?;
    if matches!((device, threads, time_limit, &progress), ("cpu", None | Some(1..), None, None))
        && let Some((array, cells)) = &brief::advance(board, &generations, rule.as_ref(), edges, &extras)?
    {
        return array::write(cells, array);
    }
    let request =
        &Request::new(board, true, rule.unwrap_or_else(|| Spread::one(Rule::LIFE)), generations, extras)?;
    let mask = request.mask()?;
    let batch = request.batch(convert::edges(edges)?, &mask, threads)?;
    let batch = batch.device(device.parse().or_raise()?);
    request.boards.check_holds(batch.states())?;
    request.boards.set(&advance(py, (request, batch), time_limit, progress)?)
}

/// As `step`, but leave the board alone and return the result, of the same type and memory order. One board may meet
/// many rules. With `out`, an array of the result's shape and of any type, write the result there, and return that.
///
/// With `every=k`, return the start, every k generations and the end, shaped (..., t, h, w).
///
/// A `Pattern` gives an array, under its own rule and edges unless others are given. One on the infinite plane
/// needs `edges`, which wall it in at its bounding box; `Pattern.evolved` lets it grow.
#[pyfunction]
#[pyo3(signature = (board, generations=Spread::one(1.into()), *, rule=None, edges=None, every=None, out=None, fixed=None, ndim=2, update_probability=Chance::none().update_probability, noise=Chance::none().noise, seed=None, device="cpu", threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule='B3/S23', edges='dead', every=None, out=None, fixed=None, ndim=2, update_probability=1.0, noise=0.0, seed=None, device='cpu', threads=None, time_limit=None, progress=None)"
)]
pub fn evolve<'py>(
    board: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    rule: Option<Bound<'py, PyAny>>,
    edges: Option<&str>,
    every: Option<Big>,
    out: Option<Bound<'py, PyAny>>,
    fixed: Option<Bound<'py, PyAny>>,
    ndim: i64,
    update_probability: Spread<Probability>,
    noise: Spread<Probability>,
    seed: Option<Seed>,
    device: &str,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, chance) = (board.py(), Chance { update_probability, noise, seed });
    let (extras, rule) = Extras::new((rule, ndim), chance, fixed)?;
    if matches!(
        (device, threads, time_limit, &progress, &every, &out),
        ("cpu", None | Some(1..), None, None, None, None)
    ) && let Some((array, cells)) =
        &brief::advance(board, &generations, rule.as_ref(), edges.unwrap_or("dead"), &extras)?
    {
        let new = memory::empty_like(array)?;
        return array::write(cells, &new).map(|()| new.into_any());
    }
    let device: Device = device.parse().or_raise()?;
    let (rule, edges) = match pattern_as_board::plan(board, rule, edges)? {
        pattern_as_board::Plan::AsAPattern(pattern)
            if generations.shape.is_empty() && extras.are_none() && pattern.topology().is_finite() =>
        {
            let (states, engine) =
                (pattern.rule().states(), if device == Device::Gpu { Engine::Gpu } else { Engine::Auto });
            let (generations, builder) =
                (generations.values[0].clone(), convert::builder(threads)?.engine(engine));
            let result =
                pattern_as_board::evolve(py, *pattern, generations, every, builder, time_limit, progress)?;
            let Some(out) = out else { return Ok(result) };
            let shape: Vec<usize> = result.getattr("shape")?.extract()?;
            return Array::for_result(&out, Some(&shape), states)?
                .array
                .set_item(PyEllipsis::get(py), result)
                .map(|()| out);
        }
        plan => plan.into_array_options()?,
    };
    let request = &Request::new(board, false, rule, generations, extras)?;
    let mask = request.mask()?;
    let batch = request.batch(edges, &mask, threads)?.device(device);
    // A mistake is found before the time is spent, except in the count of frames.
    match &out {
        Some(out) if every.is_none() => {
            _ = Array::for_result(out, Some(&request.shape_with(&[])), batch.states())?
        }
        Some(out) => _ = Array::for_result(out, None, batch.states())?,
        None => request.boards.check_holds(batch.states())?,
    }
    let (cells, shape) = match every {
        None => (advance(py, (request, batch), time_limit, progress)?, request.shape_with(&[])),
        Some(Big(every)) => {
            let (start, generations) = (request.view()?, request.generations_for_all()?);
            let (recording, frames) = watch(py, time_limit, progress, Int::ZERO, |control| {
                batch.record_view(&start, generations, every, control)
            })?;
            (recording, request.shape_with(&[frames]))
        }
    };
    match out {
        Some(out) => Array::for_result(&out, Some(&shape), batch.states())?.set(&cells).map(|()| out),
        None => request.boards.like(&cells, &shape, request.keeps_its_axes()),
    }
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
    array::of_values(
        py,
        array::detach_if_many(py, count.saturating_mul(width.saturating_mul(*height)), || {
            batch.soup(&densities)
        })
        .or_raise()?,
        &Axes::from_iter(leading.iter().chain([height, width]).copied()),
    )
}
