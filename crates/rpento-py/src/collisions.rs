//! `collisions`. Its answers are the dataclass `Collision` of `rpento._results`.

use pyo3::prelude::*;
use rpento::Int;
use rpento::analysis::{Collider, Collision};
use rpento::format::Input;

use crate::convert;
use crate::pattern::Pattern;
use crate::results::result;
use crate::rule::RuleArgument;
use crate::watch::watch;

/// List the distinct collisions of gliders that could come from afar, each with what it leaves.
///
/// There are 2 or 3 `gliders`, or with a `target` 1 or 2, and by default the fewer. A third piece comes within
/// `max_delay` generations of the first interaction. `makes` keeps only those that leave what it settles into, such as
/// an object or a constellation. It is anything that `Pattern` takes. With `clean` they must leave nothing else.
#[pyfunction]
#[pyo3(signature = (gliders=None, target=None, *, max_delay=4, makes=None, clean=false, rule=None, threads=None, time_limit=None, progress=None))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn collisions<'py>(
    py: Python<'py>,
    gliders: Option<usize>,
    target: Option<&Bound<'py, PyAny>>,
    max_delay: u64,
    makes: Option<&Bound<'py, PyAny>>,
    clean: bool,
    rule: Option<RuleArgument>,
    threads: Option<i64>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (mut collider, rule) = (Collider::new().max_delay(max_delay).clean(clean), rule.as_ref());
    if let Some(count) = gliders {
        collider = collider.gliders(count);
    }
    if let Some(target) = target {
        collider = collider.target(Pattern::of(Some(target), rule, None)?.0);
    }
    if let Some(rule) = rule {
        collider = collider.rule(rule.parse()?);
    }
    if let Some(object) = makes {
        collider = match object.extract::<&str>().map(Input::from_string) {
            // The library knows which codes hold no cells.
            Ok(Input::Contents(_)) => collider.makes(object.extract::<String>()?),
            _ => collider.makes_pattern(Pattern::of(Some(object), rule, None)?.0),
        };
    }
    if let Some(count) = convert::thread_count(threads)? {
        collider = collider.threads(count);
    }
    let described =
        |collision: Collision| result!(py, "Collision", pattern: Pattern(collision.pattern), ..&collision);
    watch(py, time_limit, progress, Int::ZERO, |control| collider.list(control))?
        .into_iter()
        .map(described)
        .collect()
}
