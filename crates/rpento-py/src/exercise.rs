//! `check`, `cases` and `trace`. Their answers are dataclasses of `rpento._results`.

use pyo3::exceptions::{PyKeyboardInterrupt, PyTypeError};
use pyo3::prelude::*;
use rpento::exercise::{Answer, Checker, Rows, Trace};
use rpento::{Control, Engine, Universe};

use crate::convert::{self, Count, OrRaise, Seed};
use crate::pattern::Pattern;
use crate::results::result;
use crate::rule::{RuleArgument, whole_number};

fn checker(rule: Option<RuleArgument>, edges: &str, cases: Count, seed: Seed) -> PyResult<Checker> {
    let rule = rule.as_ref().map(RuleArgument::parse).transpose()?.unwrap_or_default();
    let checker = Checker::new().edges(convert::edges(edges)?).seed(seed.0);
    checker.rule(rule).and_then(|checker| checker.count(cases.0)).or_raise()
}

/// Test a solution of the in-place exercise, and name its mistake.
///
/// `function` is given a list of lists of 0s and 1s. It changes that in place, or returns the next board. It is
/// interrupted if one board takes it over `timeout` seconds. The verdict is true if it passed, and prints as a report.
#[pyfunction]
#[pyo3(signature = (function, *, rule=None, edges="dead", cases=Count(Checker::DEFAULT_COUNT), seed=Seed(0), timeout=5.0))]
#[pyo3(text_signature = "(function, *, rule='B3/S23', edges='dead', cases=36, seed=0, timeout=5.0)")]
pub fn check<'py>(
    function: &Bound<'py, PyAny>,
    rule: Option<RuleArgument>,
    edges: &str,
    cases: Count,
    seed: Seed,
    timeout: f64,
) -> PyResult<Bound<'py, PyAny>> {
    if !function.is_callable() {
        return Err(PyTypeError::new_err(format!("a solution is a function, not {}", function.get_type())));
    }
    let (py, mut raised) = (function.py(), None);
    let timing = py.import("rpento._timeout")?;
    let (call_within, too_slow) = (timing.getattr("call_within")?, timing.getattr("TooSlow")?);
    let ask = |board: &[Vec<i64>]| -> PyResult<Answer> {
        let board = board.into_pyobject(py)?;
        match call_within.call1((timeout, function, &board)) {
            Ok(returned) => Ok(answer_in(if returned.is_none() { &board } else { &returned })),
            Err(error) if error.is_instance_of::<PyKeyboardInterrupt>(py) => Err(error),
            Err(error) if error.is_instance(py, &too_slow) => {
                Ok(Answer::TooSlow(format!("it had not finished after {timeout} s")))
            }
            Err(error) => Ok(Answer::Crashed(error.to_string())),
        }
    };
    // Any error ends the check, and the exception is then raised in its place.
    let solution = |board: &[Vec<i64>]| {
        ask(board).map_err(|error| {
            raised = Some(error);
            std::io::Error::from(std::io::ErrorKind::Interrupted).into()
        })
    };
    let verdict = checker(rule, edges, cases, seed)?.check(solution, &mut Control::new());
    let verdict = raised.map_or_else(|| verdict.or_raise(), Err)?;
    result!(py, "Verdict", report: verdict.to_string(), ..&verdict)
}

fn answer_in(board: &Bound<'_, PyAny>) -> Answer {
    let row_of = |row: &Vec<Bound<'_, PyAny>>| row.iter().map(whole_number).collect();
    let rows = board.extract::<Vec<Vec<Bound<'_, PyAny>>>>().ok();
    match rows.and_then(|rows| rows.iter().map(row_of).collect::<Option<Rows>>()) {
        Some(rows) => Answer::Board(rows),
        None => Answer::Unreadable(format!("it gives a {} that is not rows of integers", board.get_type())),
    }
}

/// The boards that `check` tries, each with its right answer.
#[pyfunction]
#[pyo3(signature = (*, rule=None, edges="dead", cases=Count(Checker::DEFAULT_COUNT), seed=Seed(0)))]
#[pyo3(text_signature = "(*, rule='B3/S23', edges='dead', cases=36, seed=0)")]
pub fn cases<'py>(
    py: Python<'py>,
    rule: Option<RuleArgument>,
    edges: &str,
    cases: Count,
    seed: Seed,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let described = |case| py.check_signals().and_then(|()| result!(py, "Case", ..&case));
    checker(rule, edges, cases, seed)?.cases().map(described).collect()
}

/// The working of a textbook algorithm, on the way from a board to its next generation. It prints as `--trace` does.
///
/// `source`, `rule` and `edges` are those of `Pattern`. `engine` is "sign", "plus-two", "copy" or "set".
#[pyfunction]
#[pyo3(signature = (source, engine="sign", *, rule=None, edges=None))]
pub fn trace<'py>(
    source: &Bound<'py, PyAny>,
    engine: &str,
    rule: Option<RuleArgument>,
    edges: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let (engine, pattern) =
        (engine.parse::<Engine>().or_raise()?, Pattern::of(Some(source), rule.as_ref(), edges)?.0);
    // A universe refuses what its engine cannot run.
    Universe::builder().engine(engine).build(pattern.clone()).or_raise()?;
    result!(source.py(), "Trace", ..&Trace::of(&pattern, engine).or_raise()?)
}
