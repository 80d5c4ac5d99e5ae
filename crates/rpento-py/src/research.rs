//! `measure`, `settle` and `elementary`.
#![expect(clippy::too_many_arguments, reason = "they are Python's keywords")]

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyString, PyTuple};
use rpento::{CellStatistic, Elementary, Int, Repeat, Statistic};

use crate::array::{self, Array};
use crate::convert::{self, Big, Count, OrRaise, Seed};
use crate::pattern_as_board::{self, Plan};
use crate::request::{self, Chance, Extras, Request};
use crate::spread::{Probability, Spread};
use crate::watch::{watch, watch_unless_brief};

/// The names of the statistics that are wanted. One alone need not be in a tuple.
pub struct Statistics(Vec<String>);

impl<'py> FromPyObject<'_, 'py> for Statistics {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return Ok(Self(vec![object.extract()?]));
        }
        object.try_iter()?.map(|name| name?.extract()).collect::<PyResult<_>>().map(Self)
    }
}

/// What is asked of the library for one name.
enum Wanted {
    Count(Statistic),
    States,
    Share(CellStatistic),
}

fn wanted(name: &str) -> PyResult<Wanted> {
    Ok(match name {
        "population" => Wanted::Count(Statistic::Population),
        "births" => Wanted::Count(Statistic::Births),
        "deaths" => Wanted::Count(Statistic::Deaths),
        "states" => Wanted::States,
        "mean" => Wanted::Share(CellStatistic::Mean),
        "activity" => Wanted::Share(CellStatistic::Activity),
        _ => {
            return Err(PyValueError::new_err(format!(
                "the stats are 'population', 'births', 'deaths', 'states', 'mean' and 'activity', not {name:?}"
            )));
        }
    })
}

/// Count the cells of each board as it goes, and leave the boards alone.
///
/// It gives a dict from each of the `stats` to an array. "population", "births" and "deaths" are (..., t) of int64: the
/// start, `every` so many generations, and the end. Births and deaths are those of the generation just run, and 0 at the
/// start. "states" is (..., t, states), with the count of each. "mean" and "activity" are (..., h, w) of float64: the share
/// of all the generations after which a cell was alive, and in which it changed.
///
/// No frame is held. The other arguments are those of `evolve`. A `Pattern` on the plane stays there, and gives only its
/// population.
#[pyfunction]
#[pyo3(signature = (boards, generations, *, every=Big::one(), stats=Statistics(vec!["population".into()]), rule=None, edges=None, fixed=None, ndim=2, update_probability=Chance::none().update_probability, noise=Chance::none().noise, seed=None, device="cpu", threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(boards, generations, *, every=1, stats='population', rule='B3/S23', edges='dead', fixed=None, ndim=2, update_probability=1.0, noise=0.0, seed=None, device='cpu', threads=None, time_limit=None, progress=None)"
)]
pub fn measure<'py>(
    boards: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    every: Big,
    stats: Statistics,
    rule: Option<Bound<'py, PyAny>>,
    edges: Option<&str>,
    fixed: Option<Bound<'py, PyAny>>,
    ndim: i64,
    update_probability: Spread<Probability>,
    noise: Spread<Probability>,
    seed: Option<Seed>,
    device: &str,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, chance) = (boards.py(), Chance { update_probability, noise, seed });
    let (extras, rule) = Extras::new((rule, ndim), chance, fixed)?;
    let is_plain =
        generations.shape.is_empty() && extras.are_none() && stats.0 == ["population"] && device == "cpu";
    let (rule, edges) = match pattern_as_board::plan(boards, rule, edges)? {
        Plan::AsAPattern(pattern) if is_plain => {
            let (frames, builder) = ((generations.values[0].clone(), every.0), convert::builder(threads)?);
            let counts = pattern_as_board::populations(py, *pattern, frames, builder, time_limit, progress)?;
            return [("population", counts)].into_py_dict(py);
        }
        plan => plan.into_array_options()?,
    };
    let request = Request::new(boards, false, rule, generations, extras)?;
    let mask = request.mask()?;
    let batch = request.batch(edges, &mask, threads)?.device(device.parse().or_raise()?);
    let wanted = stats.0.iter().map(|name| wanted(name)).collect::<PyResult<Vec<_>>>()?;
    let (mut of_boards, mut of_cells) = (Vec::new(), Vec::new());
    for one in &wanted {
        match *one {
            Wanted::Count(statistic) => of_boards.push(statistic),
            Wanted::States => {
                of_boards.extend((0..batch.states()).map(|state| Statistic::State(state as u8)))
            }
            Wanted::Share(statistic) => of_cells.push(statistic),
        }
    }
    let (generations, cells) = (request.generations_for_all()?, request.view()?);
    // The two kinds take a run each. Both have the same seed, and so the same cells.
    let ((series, frames), shares) = watch(py, time_limit, progress, Int::ZERO, |control| {
        let (mut series, mut shares) = Default::default();
        if !of_cells.is_empty() {
            shares = batch.measure_cells(&cells, generations.clone(), &of_cells, control)?;
        }
        if !of_boards.is_empty() || of_cells.is_empty() {
            series = batch.measure_view(&cells, generations, every.0, &of_boards, control)?;
        }
        Ok((series, shares))
    })?;

    let (by_name, shape) = (PyDict::new(py), [&request.leading[..], &[frames]].concat());
    let (mut series, mut shares) = (series.into_iter(), shares.into_iter());
    // A difference of signed counts is never a surprise.
    let mut next_series = || {
        array::of_values(
            py,
            series.next().unwrap_or_default().into_iter().map(u64::cast_signed).collect(),
            &shape,
        )
    };
    for (name, one) in stats.0.iter().zip(wanted) {
        let values = match one {
            Wanted::Count(_) => next_series()?,
            Wanted::States => {
                let each = (0..batch.states()).map(|_| next_series()).collect::<PyResult<Vec<_>>>()?;
                py.import("numpy")?.call_method1("stack", (each, -1))?
            }
            Wanted::Share(_) => {
                array::of_values(py, shares.next().unwrap_or_default(), &request.shape_with(&[]))?
            }
        };
        by_name.set_item(name, values)?;
    }
    Ok(by_name)
}

/// Find when each board starts to repeat, and its period.
///
/// It gives the arrays (start, period), as `Pattern.identify` would give them. Both are -1 for a board whose first cycle is
/// not over within `max_generations`, unless it has died by then. `progress` is called with the boards done since its last call.
#[pyfunction]
#[pyo3(signature = (boards, max_generations, *, rule=None, edges=None, fixed=None, ndim=2, threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(boards, max_generations, *, rule='B3/S23', edges='dead', fixed=None, ndim=2, threads=None, time_limit=None, progress=None)"
)]
pub fn settle<'py>(
    boards: &Bound<'py, PyAny>,
    max_generations: Count,
    rule: Option<Bound<'py, PyAny>>,
    edges: Option<&str>,
    fixed: Option<Bound<'py, PyAny>>,
    ndim: i64,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let (extras, rule) = Extras::new((rule, ndim), Chance::none(), fixed)?;
    let (py, (rule, edges)) =
        (boards.py(), pattern_as_board::plan(boards, rule, edges)?.into_array_options()?);
    let request = Request::new(boards, false, rule, Spread::one(Int::ZERO), extras)?;
    let mask = request.mask()?;
    let (batch, cells) = (request.batch(edges, &mask, threads)?, request.view()?);
    let repeats = watch(py, time_limit, progress, Int::ZERO, |control| {
        batch.settle_view(&cells, max_generations.0, control)
    })?;
    let array_of = |field: fn(&Repeat) -> u64| {
        let values = repeats.iter().map(|repeat| repeat.as_ref().map_or(-1, |repeat| field(repeat) as i64));
        array::of_values(py, values.collect(), &request.leading)
    };
    Ok((array_of(|repeat| repeat.start)?, array_of(|repeat| repeat.period)?))
}

/// Advance rows of the shape (..., w) under Wolfram's elementary rules, from 0 to 255, and return the result.
///
/// `rule` and `generations` may be arrays, which broadcast against the leading axes. `edges` is "wrap" or "dead".
/// With `every=k`, return the start, every k generations and the end, shaped (..., t, w).
#[pyfunction]
#[pyo3(signature = (rows, generations=Spread::one(1.into()), *, rule=Spread::one(30), edges="wrap", every=None, time_limit=None))]
#[pyo3(text_signature = "(rows, generations=1, *, rule=30, edges='wrap', every=None, time_limit=None)")]
pub fn elementary<'py>(
    rows: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    rule: Spread<u8>,
    edges: &str,
    every: Option<Big>,
    time_limit: Option<f64>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, given) =
        (rows.py(), if array::is_plain(rows) { rows.clone() } else { array::from_anything(rows)? });
    if given.cast::<PyUntypedArray>()?.ndim() == 0 {
        return Err(PyValueError::new_err(format!(
            "rows have the shape (..., w), which a {} does not",
            rows.get_type()
        )));
    }
    let array = Array::of_rows(&given)?;
    let (own, width) = (&array.shape.leading, array.shape.width);
    let mut shape = generations.broadcast_with(&rule.broadcast_with(own)?)?;
    if every.is_some() && !generations.shape.is_empty() {
        return Err(request::no_frames_for_each());
    }
    let larger = (shape != *own).then(|| [&shape[..], &[width]].concat());
    let (cells, count) =
        (array.view(larger.as_deref())?, shape.iter().fold(1, |count, &side| side.saturating_mul(count)));
    let (rules, generations) = (rule.for_each_board(&shape)?, generations.for_each_board(&shape)?);
    let elementary = Elementary::new(count, width, &rules).edges(convert::edges(edges)?);
    let result = watch_unless_brief(py, (&cells, &generations), time_limit, None, |control| match every {
        None => elementary.advance_view(&cells, &generations, control),
        Some(Big(every)) => {
            let (recording, frames) =
                elementary.record_view(&cells, generations[0].clone(), every, control)?;
            shape.push(frames);
            Ok(recording)
        }
    })?;
    shape.push(width);
    let result = array::like(&array.array, &result, &shape)?;
    let is_a_list = rows.is_instance_of::<PyList>() || rows.is_instance_of::<PyTuple>();
    if is_a_list { result.call_method0("tolist") } else { Ok(result) }
}
