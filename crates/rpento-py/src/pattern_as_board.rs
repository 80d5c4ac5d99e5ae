//! A `Pattern` in the place of a board. It has a rule and a grid of its own.

use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use rpento::driver::Driver;
use rpento::{Edges, Int, Pattern, Rule};

use crate::array;
use crate::convert::{self, Big, OrRaise};
use crate::spread::Spread;
use crate::watch::watch;

pub enum Plan {
    /// The pattern's array, under these, does what the pattern would.
    AsAnArray(Spread<Rule>, Edges),
    /// No array does: the grid is infinite, or has a shift or a twist, or B0 is read by Golly's convention.
    AsAPattern(Box<Pattern>),
}

impl Plan {
    pub fn into_array_options(self) -> PyResult<(Spread<Rule>, Edges)> {
        match self {
            Self::AsAnArray(rules, edges) => Ok((rules, edges)),
            Self::AsAPattern(pattern) if !pattern.topology().is_finite() => Err(PyValueError::new_err(
                "an array would wall this pattern in; use pattern.evolved, identify or lifespan to let it grow, or give \
                 edges",
            )),
            Self::AsAPattern(pattern) => Err(PyValueError::new_err(format!(
                "no array does what a pattern under {} does; give rule and edges, or use a Universe",
                pattern.rule_string()
            ))),
        }
    }
}

/// If `board` is a pattern, takes from it the `rule` and the `edges` that were left out.
pub fn plan(board: &Bound<'_, PyAny>, rule: Option<Spread<Rule>>, edges: Option<&str>) -> PyResult<Plan> {
    let edges = edges.map(convert::edges).transpose()?;
    let Ok(pattern) = board.cast::<crate::pattern::Pattern>() else {
        return Ok(Plan::AsAnArray(
            rule.unwrap_or_else(|| Spread::one(Rule::LIFE)),
            edges.unwrap_or_default(),
        ));
    };
    let mut pattern = pattern.borrow().0.clone();
    let edges = if pattern.topology().is_finite() { edges.or(pattern.topology().edges()) } else { edges };
    let is_literal_on_an_array = Pattern::from_states(&[], 0, 0, pattern.rule()).or_raise()?.has_literal_b0();
    match (rule, edges) {
        (Some(rules), Some(edges)) => return Ok(Plan::AsAnArray(rules, edges)),
        (None, Some(edges))
            if is_literal_on_an_array == pattern.has_literal_b0() || pattern.matrix_rect().width == 0 =>
        {
            return Ok(Plan::AsAnArray(Spread::one(pattern.rule().clone()), edges));
        }
        (None, Some(edges)) => {
            // Moving it drops the size that its file stated, which an array of it does not have.
            pattern = pattern.shifted(0, 0);
            pattern.bound(edges).or_raise()?;
        }
        (Some(Spread { values: rules, .. }), None) => {
            let refusal = |_| PyValueError::new_err("this pattern takes one rule; for more, give edges");
            let [rule] = rules.into_inner().map_err(refusal)?;
            pattern.set_rule(rule).or_raise()?;
        }
        (None, None) => {}
    }
    Ok(Plan::AsAPattern(Box::new(pattern)))
}

/// The array of a `pattern` on a finite grid after these `generations`, or its arrays on the way too.
pub fn evolve(
    py: Python<'_>,
    pattern: Pattern,
    generations: Int,
    every: Option<Big>,
    builder: rpento::UniverseBuilder,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'_, PyAny>> {
    let (rect, start) = (pattern.matrix_rect(), pattern.generation().clone());
    let mut shape = Vec::from([&rect.height, &rect.width].map(|side| side.to_f64() as usize));
    let mut universe = builder.build(pattern).or_raise()?;
    let (mut driver, mut states) = (Driver::new(&universe, generations).or_raise()?, Vec::new());
    if let Some(Big(every)) = every {
        driver = driver.every(every).or_raise()?;
        shape.insert(0, driver.frame_count().to_f64() as usize);
        let size = shape.iter().fold(1, |size: usize, &side| size.saturating_mul(side));
        states
            .try_reserve_exact(size)
            .map_err(|_| PyMemoryError::new_err("the frames do not fit in memory"))?;
    }
    watch(py, time_limit, progress, start, |control| {
        driver.for_each_frame(&mut universe, control, |universe| {
            universe.snapshot()?.states_in(&rect).map(|frame| states.extend(frame))
        })
    })?;
    array::of_values(py, states, &shape)
}

/// The population of a `pattern` at the start, `every` so many generations, and at the end.
pub fn populations(
    py: Python<'_>,
    pattern: Pattern,
    (generations, every): (Int, Int),
    builder: rpento::UniverseBuilder,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'_, PyAny>> {
    let (start, mut universe) = (pattern.generation().clone(), builder.build(pattern).or_raise()?);
    let (driver, mut counts) =
        (Driver::new(&universe, generations).and_then(|driver| driver.every(every)).or_raise()?, Vec::new());
    let frames = driver.frame_count().to_f64() as usize;
    counts
        .try_reserve_exact(frames)
        .map_err(|_| PyMemoryError::new_err("the counts do not fit in memory"))?;
    watch(py, time_limit, progress, start, |control| {
        driver.for_each_frame(&mut universe, control, |universe| {
            universe.population().map(|count| counts.push(count.to_i64()))
        })
    })?;
    let counts = counts.into_iter().collect::<Option<_>>();
    array::of_values(
        py,
        counts.ok_or_else(|| PyOverflowError::new_err("a population is over 2^63; use a Universe"))?,
        &[frames],
    )
}
