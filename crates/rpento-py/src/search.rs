//! `search`. Its answer is the dataclass `Totals` of `rpento._results`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};
use rpento::analysis::{Search, Symmetry};
use rpento::format::Reader;
use rpento::{Int, Rule, Topology};

use crate::convert::{self, Count, OrRaise};
use crate::pattern::Pattern;
use crate::results::result;
use crate::rule::{self, RuleArgument};
use crate::source;
use crate::watch::watch;

/// Given soups are taken from their iterable this many at a time.
const BATCH: usize = 10_000;

/// Run soups to the end, and total what they leave.
///
/// `soups` is a number of random ones, or else an iterable of anything that `Pattern` takes, which is run on the
/// infinite plane. With no `rule`, random soups are under Life, and given ones must all be under the rule of the first.
/// The seed is random unless it is given. Each sample in the result can be passed to `Pattern`.
/// `progress` is called with the soups done since its last call.
#[pyfunction]
#[pyo3(signature = (soups, *, seed=None, symmetry="C1", density=None, rule=None, threads=None, time_limit=None, progress=None))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn search<'py>(
    soups: &Bound<'py, PyAny>,
    seed: Option<String>,
    symmetry: &str,
    density: Option<f64>,
    rule: Option<RuleArgument>,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, symmetry) = (soups.py(), symmetry.parse::<Symmetry>().or_raise()?);
    let symmetry = density.into_iter().try_fold(symmetry, Symmetry::with_density).or_raise()?;
    let on_the_plane = |soup: PyResult<Bound<'py, PyAny>>, reader: &Reader, rule: &Rule| {
        let soup = soup?;
        let mut pattern = match soup.extract::<Pattern>() {
            Ok(Pattern(pattern)) => source::converted(pattern, reader)?,
            Err(_) => source::read(&soup, reader, &|| Ok(rule.clone()))?,
        };
        pattern.set_topology(Topology::INFINITE).or_raise().map(|()| pattern)
    };
    if soups.is_instance_of::<PyString>() || soups.is_instance_of::<Pattern>() {
        return Err(PyTypeError::new_err("soups must be a number, or a list of patterns"));
    }
    let (mut given, reader) = (soups.try_iter().ok(), rule::reader(rule.as_ref(), None));
    let asked_for: Rule = rule.as_ref().map(RuleArgument::parse).transpose()?.unwrap_or_default();
    let first = given
        .as_mut()
        .and_then(Iterator::next)
        .map(|soup| on_the_plane(soup, &reader, &asked_for))
        .transpose()?;
    let rule = first.as_ref().map_or(asked_for, |first| first.rule().clone());
    let mut search = match given {
        Some(_) if seed.is_some() || symmetry != Symmetry::C1 => {
            return Err(PyValueError::new_err("a seed, a symmetry and a density are only for random soups"));
        }
        Some(_) => Search::for_patterns(&rule),
        None => Search::new(&rule, symmetry, &seed.unwrap_or_else(Search::random_seed)),
    }
    .or_raise()?;
    if let Some(count) = convert::thread_count(threads)? {
        search = search.threads(count);
    }
    let Some(given) = given else {
        let Count(soups) = soups.extract()?;
        watch(py, time_limit, progress, Int::ZERO, |control| search.run_with(soups, control))?;
        return totals(py, &search);
    };
    let started = std::time::Instant::now();
    let reader = reader.default_rule(rule.clone());
    let others = given.map(|soup| match on_the_plane(soup, &reader, &rule)? {
        soup if *soup.rule() == rule => Ok(soup),
        soup => Err(PyValueError::new_err(format!(
            "a soup is under {}, and the first is under {rule}; give a rule to run them all under",
            soup.rule()
        ))),
    });
    let mut patterns = first.map(Ok).into_iter().chain(others).fuse();
    loop {
        let batch = patterns.by_ref().take(BATCH).collect::<PyResult<Vec<_>>>()?;
        if batch.is_empty() {
            return totals(py, &search);
        }
        let (progress, done) =
            (progress.as_ref().map(|callback| callback.clone_ref(py)), search.totals().soups);
        let time_limit = time_limit.map(|seconds| seconds - started.elapsed().as_secs_f64());
        watch(py, time_limit, progress, done.into(), |control| search.run_on(&batch, control))?;
    }
}

fn totals<'py>(py: Python<'py>, search: &Search) -> PyResult<Bound<'py, PyAny>> {
    let finds = search.totals().census.iter().filter(|(code, _)| search.totals().is_rare(code));
    result!(py, "Totals", finds: finds.into_py_dict(py)?, haul: search.haul(), ..&search.findings(false))
}
