//! The class `Rule`, and what a `rule=` takes.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use rpento::Neighbourhood;
use rpento::format::Reader;

use crate::convert::OrRaise;

/// The rule of a cellular automaton. Every `rule=` takes one.
///
/// `source` is a spelling such as "B36/S23", a name, the path of a .rule file, or the text of one. Two rules are equal if
/// they are known to do the same, whatever they are called.
#[pyclass(module = "rpento", frozen)]
pub struct Rule(pub rpento::Rule);

/// A string, which may have a grid's suffix or name a file in some folder; or else a `Rule`, or the path of one.
#[derive(Clone)]
pub enum RuleArgument {
    Text(String),
    Parsed(rpento::Rule),
}

impl<'py> FromPyObject<'_, 'py> for RuleArgument {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return object.extract().map(Self::Text);
        }
        let refusal = || {
            PyTypeError::new_err(format!("a rule is a string, a Rule or a path, not {}", object.get_type()))
        };
        as_a_rule(&object)?.map(Self::Parsed).ok_or_else(refusal)
    }
}

impl RuleArgument {
    pub fn parse(&self) -> PyResult<rpento::Rule> {
        match self {
            Self::Text(text) => text.parse().or_raise(),
            Self::Parsed(rule) => Ok(rule.clone()),
        }
    }
}

/// `None` unless `object` is a `Rule` or a path.
pub fn as_a_rule(object: &Bound<'_, PyAny>) -> PyResult<Option<rpento::Rule>> {
    if let Ok(rule) = object.cast::<Rule>() {
        Ok(Some(rule.get().0.clone()))
    } else if object.get_type().hasattr(pyo3::intern!(object.py(), "__fspath__"))? {
        let path: PathBuf = object.extract()?;
        rpento::Rule::open(&path).or_raise_about(&path).map(Some)
    } else {
        Ok(None)
    }
}

/// A reader that gives its inputs this `rule`, and looks for the files of rules in that `folder`.
pub fn reader(rule: Option<&RuleArgument>, folder: Option<PathBuf>) -> Reader {
    let reader = folder.into_iter().fold(Reader::new(), Reader::rules_folder);
    match rule {
        None => reader,
        Some(RuleArgument::Text(text)) => reader.rule(text),
        Some(RuleArgument::Parsed(rule)) => reader.under(rule.clone()),
    }
}

/// An integer, or anything else that stands for one, such as `True`, `1.0` or one of numpy's numbers.
pub fn whole_number(object: &Bound<'_, PyAny>) -> Option<i64> {
    let whole =
        || object.extract::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i64);
    object.extract().ok().or_else(whole)
}

/// What the library calls for each case.
type Transition<'a> = &'a mut dyn FnMut(u8, &[u8]) -> i64;

/// Gives `make` the Python `function` as a closure. An exception from that ends the making, and is raised.
fn made_from(
    function: &Bound<'_, PyAny>,
    make: impl FnOnce(Transition<'_>) -> rpento::Result<rpento::Rule>,
) -> PyResult<Rule> {
    let (py, mut raised) = (function.py(), None);
    let call = |centre: u8, around: &[u8]| {
        py.check_signals()?;
        let around = PyTuple::new(py, around)?;
        let value = function.call1((centre, &around))?;
        whole_number(&value).ok_or_else(|| {
            PyTypeError::new_err(format!(
                "for ({centre}, {around}) the function gives {value:?}, which is not a state"
            ))
        })
    };
    // The library stops at the first value that is no state.
    let rule =
        make(&mut |centre, around| call(centre, around).map_err(|error| raised = Some(error)).unwrap_or(-1));
    raised.map_or_else(|| rule.or_raise().map(Rule), Err)
}

fn whole_numbers(row: &Bound<'_, PyAny>) -> PyResult<Vec<i64>> {
    let number = |value: Bound<'_, PyAny>| {
        whole_number(&value)
            .ok_or_else(|| PyTypeError::new_err(format!("the table has {value:?}, which is not a state")))
    };
    row.try_iter()?.map(|value| number(value?)).collect()
}

#[pymethods]
impl Rule {
    #[new]
    fn new(source: RuleArgument) -> PyResult<Self> {
        if let RuleArgument::Text(text) = &source
            && let Some(rule) = Reader::new().read_rule(text.as_bytes()).or_raise()?
        {
            return Ok(Self(rule));
        }
        source.parse().map(Self)
    }

    /// The rule under which a cell becomes `function(centre, neighbours)`. The neighbours are a tuple, in reading order.
    ///
    /// `neighbourhood` is "moore", "von-neumann" or "hexagonal". The function is called once for each case, and never
    /// again. With more than two `states`, a 0 among 0s must stay 0.
    #[staticmethod]
    #[pyo3(signature = (function, states=2, neighbourhood="moore"))]
    fn from_function(function: &Bound<'_, PyAny>, states: usize, neighbourhood: &str) -> PyResult<Self> {
        let neighbourhood: Neighbourhood = neighbourhood.parse().or_raise()?;
        made_from(function, |next| rpento::Rule::from_function(states, neighbourhood, next))
    }

    /// As `from_function`, from `function(centre, counts)`, where `counts[s]` is how many neighbours are in state s.
    #[staticmethod]
    #[pyo3(signature = (function, states=2, neighbourhood="moore"))]
    fn from_counts(function: &Bound<'_, PyAny>, states: usize, neighbourhood: &str) -> PyResult<Self> {
        let neighbourhood: Neighbourhood = neighbourhood.parse().or_raise()?;
        made_from(function, |next| rpento::Rule::from_counts(states, neighbourhood, next))
    }

    /// The rule under which a cell becomes `table[centre][n]`, where n of its neighbours are in state 1.
    ///
    /// Rows of 9, 7 or 5 entries are for eight, six or four neighbours. A flat table has the 512 entries of a MAP rule.
    #[staticmethod]
    fn from_table(table: &Bound<'_, PyAny>) -> PyResult<Self> {
        let items = table.try_iter()?.collect::<PyResult<Vec<_>>>()?;
        if items.first().is_some_and(|first| first.try_iter().is_err()) {
            return rpento::Rule::from_map(&whole_numbers(PyTuple::new(table.py(), items)?.as_any())?)
                .or_raise()
                .map(Self);
        }
        rpento::Rule::from_table(&items.iter().map(whole_numbers).collect::<PyResult<Vec<_>>>()?)
            .or_raise()
            .map(Self)
    }

    /// The number of states.
    #[getter]
    fn states(&self) -> usize {
        self.0.states()
    }

    /// Write a .rule file that Golly runs, under the name of the file.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).or_raise_about(&path)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.acts_like(&other.0)
    }

    fn __hash__(&self) -> usize {
        self.0.states()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<rpento.Rule {} of {} states>", self.0, self.0.states())
    }

    /// It travels as an empty pattern, whose bytes hold the whole rule and open in every later release.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let mut pattern = rpento::Pattern::new();
        pattern.set_rule(this.get().0.clone()).or_raise()?;
        Ok((this.get_type().getattr("_from_bytes")?, (pattern.to_bytes().or_raise()?,)))
    }

    /// Pickles call this by its name.
    #[classmethod]
    fn _from_bytes(_class: &Bound<'_, pyo3::types::PyType>, bytes: &[u8]) -> PyResult<Self> {
        let pattern = rpento::Pattern::from_bytes(bytes);
        Ok(Self(pattern.or_raise()?.rule().clone()))
    }
}
