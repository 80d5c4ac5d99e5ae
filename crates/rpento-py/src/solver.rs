//! `predecessor` and `solve`.
#![expect(clippy::too_many_arguments, reason = "they are Python's keywords")]

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyEllipsis, PyList, PyString};
use rpento::array::ArrayView;
use rpento::solver::{Finding, PeriodicSearch, PredecessorSearch};
use rpento::{Batch, Int, Rule};

use crate::boards::{self, Boards};
use crate::convert::{self, Count, OrRaise, Seed};
use crate::pattern::Pattern;
use crate::rule::RuleArgument;
use crate::spread::Spread;
use crate::watch::watch;

/// Find what becomes `board` after so many `generations`, or `None` if it is proven that nothing does.
///
/// A list of lists or an array has `edges`, and gives one of its own kind. A `Pattern`, or a name or a file, gives a
/// `Pattern`. On the plane that may reach `margin` cells past the bounding box, which by default is `generations`.
///
/// A batch of the shape (..., h, w) gives a list, with a board or `None` for each. `generations` and `rule` may then be
/// arrays, as in `evolve`. An exception that stops it, such as `TimeoutError`, has that list as `results`, with `...`
/// for each board that is not settled.
///
/// `fewest` finds the one with the fewest live cells. At a limit it gives the best so far, with a warning.
#[pyfunction]
#[pyo3(signature = (board, generations=Spread::one(1.into()), *, rule=None, edges=None, margin=None, fewest=false, seed=None, threads=None, time_limit=None, progress=None))]
#[pyo3(
    text_signature = "(board, generations=1, *, rule=None, edges=None, margin=None, fewest=False, seed=None, threads=None, time_limit=None, progress=None)"
)]
pub fn predecessor<'py>(
    board: &Bound<'py, PyAny>,
    generations: Spread<Int>,
    rule: Option<Bound<'py, PyAny>>,
    edges: Option<&str>,
    margin: Option<Count>,
    fewest: bool,
    seed: Option<Seed>,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = board.py();
    let mut search = PredecessorSearch::new().fewest(fewest).seed(seed.map_or(0, |seed| seed.0));
    search = margin.map(|margin| margin.0).into_iter().fold(search, PredecessorSearch::margin);
    search = convert::thread_count(threads)?.into_iter().fold(search, PredecessorSearch::threads);

    let Targets { each, boards, leading } = Targets::new(board, generations, rule, edges)?;
    // The findings are kept even if an exception stops the search.
    let (mut findings, mut limit) = (Vec::new(), None);
    let outcome = watch(py, time_limit, progress, Int::ZERO, |control| {
        let all = search.find_each(&each, control)?;
        (findings, limit) = (all.each, all.stopped_by);
        limit.take_if(|_| findings.contains(&Finding::Unknown)).map_or(Ok(()), Err)
    });
    findings.resize(each.len(), Finding::Unknown);
    let answer = |finding: &Finding| match (finding.pattern(), &boards) {
        (Some(pattern), Some(boards)) => boards.like_one(pattern),
        (Some(pattern), None) => Ok(Bound::new(py, Pattern(pattern.clone()))?.into_any()),
        (None, _) if *finding == Finding::None => Ok(py.None().into_bound(py)),
        (None, _) => Ok(PyEllipsis::get(py).to_owned().into_any()),
    };
    let results = nested(py, &findings.iter().map(answer).collect::<PyResult<Vec<_>>>()?, &leading)?;
    if findings.iter().any(|finding| matches!(finding, Finding::BestSoFar(_))) {
        let cause = limit.map_or("the search was stopped".into(), |limit| limit.to_string());
        convert::warn(
            py,
            format_args!("{cause}; a result is only the best so far, and one with fewer cells may exist"),
        )?;
    }
    outcome.map_err(|error| with_results(error, &results)).map(|()| results)
}

/// What `predecessor` was given.
struct Targets<'py> {
    /// Each with its generations.
    each: Vec<(rpento::Pattern, u64)>,
    /// Their own form, unless that is a pattern.
    boards: Option<Boards<'py>>,
    leading: convert::Axes,
}

impl<'py> Targets<'py> {
    fn new(
        board: &Bound<'py, PyAny>,
        generations: Spread<Int>,
        rule: Option<Bound<'py, PyAny>>,
        edges: Option<&str>,
    ) -> PyResult<Self> {
        let is_a_source = board.is_instance_of::<PyString>()
            || board.is_instance_of::<PyBytes>()
            || board.hasattr("__fspath__")?;
        let (patterns, boards, leading) = if is_a_source
            || board.is_instance_of::<Pattern>()
            || board.is_instance_of::<crate::frozen::FrozenPattern>()
        {
            let rule: Option<RuleArgument> = rule.map(|rule| rule.extract()).transpose()?;
            let (pattern, leading) =
                (Pattern::of(Some(board), rule.as_ref(), edges)?.0, generations.shape.clone());
            (vec![pattern; generations.values.len()], None, leading)
        } else {
            let rules = rule.map_or(Ok(Spread::one(Rule::LIFE)), |rule| rule.extract())?;
            let (boards, edges) = (Boards::new(board, false)?, convert::edges(edges.unwrap_or("dead"))?);
            boards.check_axes(&rules)?;
            let leading = rules.broadcast_with(&generations.broadcast_with(&boards.shape().leading)?)?;
            let (rules, count) = (rules.for_each_board(&leading)?, leading.iter().product());
            let (width, height) = (boards.shape().width, boards.shape().height);
            let batch = Batch::new(count, width, height).rules(&rules);
            let states = boards::packed(batch, &boards.view(&leading, &rules)?)?.to_vec().or_raise()?;
            let pattern = |index: usize| {
                let own = ArrayView::of(&states[index * width * height..][..width * height]);
                let mut pattern =
                    rpento::Pattern::from_view(&own, width, height, &rules[index % rules.len()])?;
                pattern.bound(edges).map(|()| pattern)
            };
            ((0..count).map(pattern).collect::<Result<_, _>>().or_raise()?, Some(boards), leading)
        };
        let count = |count: Int| match count.to_u64() {
            None if count < 0 => Err(PyValueError::new_err(format!(
                "generations cannot be {count}; it counts backwards already"
            ))),
            small => Ok(small.unwrap_or(u64::MAX)),
        };
        let counts =
            generations.for_each_board(&leading)?.into_iter().map(count).collect::<PyResult<Vec<_>>>()?;
        Ok(Self { each: patterns.into_iter().zip(counts.into_iter().cycle()).collect(), boards, leading })
    }
}

/// The `items` in lists of this `shape`. With no axes it is the one item.
fn nested<'py>(py: Python<'py>, items: &[Bound<'py, PyAny>], shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    let Some((&length, inner)) = shape.split_first() else { return Ok(items[0].clone()) };
    let size: usize = inner.iter().product();
    let parts = (0..length).map(|index| nested(py, &items[index * size..][..size], inner));
    Ok(PyList::new(py, parts.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

/// An `error` that holds what was found before it.
fn with_results(error: PyErr, results: &Bound<'_, PyAny>) -> PyErr {
    error.value(results.py()).setattr("results", results).err().unwrap_or(error)
}

/// Find an oscillator or a ship of exactly this `period`, or `None` if it is proven that there is none.
///
/// It stays in a `box` of (width, height) from its first phase to the return of that phase, and a ship makes the `move`
/// (dx, dy) in that time. `symmetry` is "C2", "C4", "D2-", "D2|", "D2\\", "D2/", "D4+", "D4x" or "D8", or one of
/// Catagolue's, such as "D2_+1". With `all` it gives a list of each distinct one, and an exception that stops it has those
/// so far as `results`.
#[pyfunction]
#[pyo3(signature = (period, r#box, *, r#move=None, symmetry=None, all=false, rule=None, seed=None, threads=None, time_limit=None, progress=None))]
pub fn solve<'py>(
    py: Python<'py>,
    period: Count,
    r#box: [Count; 2],
    r#move: Option<[i64; 2]>,
    symmetry: Option<String>,
    all: bool,
    rule: Option<RuleArgument>,
    seed: Option<Seed>,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let ([Count(width), Count(height)], [dx, dy]) = (r#box, r#move.unwrap_or([0, 0]));
    let mut search =
        PeriodicSearch::new(period.0, width, height).moving(dx, dy).seed(seed.map_or(0, |seed| seed.0));
    search = symmetry.into_iter().fold(search, PeriodicSearch::symmetry);
    search = rule.map(|rule| rule.parse()).transpose()?.into_iter().fold(search, PeriodicSearch::rule);
    search = convert::thread_count(threads)?.into_iter().fold(search, PeriodicSearch::threads);
    if !all {
        let found = watch(py, time_limit, progress, Int::ZERO, |control| search.find(control))?;
        return found.map(Pattern).into_pyobject(py);
    }
    let mut found = Vec::new();
    let outcome = watch(py, time_limit, progress, Int::ZERO, |control| {
        search.for_each(control, |pattern| {
            found.push(Pattern(pattern));
            Ok(())
        })
    });
    let results = PyList::new(py, found)?.into_any();
    outcome.map_err(|error| with_results(error, &results)).map(|()| results)
}
