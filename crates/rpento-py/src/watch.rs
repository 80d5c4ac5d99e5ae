//! Long calls: they run without the GIL, and take it now and then for Ctrl-C and for progress.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rpento::array::ArrayView;
use rpento::{Control, Int};

use crate::convert::{Big, OrRaise};

const INTERVAL: Duration = Duration::from_millis(25);

/// So many cell updates take a few microseconds under Life.
const FEW_UPDATES: f64 = 2e5;

/// `progress` is given what has been done since it was last called, as `tqdm.update` expects. The count starts at
/// `start`. An exception from it, or from a signal's handler, stops the work and is raised. The `time_limit`
/// is in seconds.
pub fn watch<T: Send>(
    py: Python<'_>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
    start: Int,
    work: impl FnOnce(&mut Control<'_>) -> rpento::Result<T> + Send,
) -> PyResult<T> {
    progress.iter().try_for_each(|callback| check_progress(callback.bind(py)))?;
    let (caller, raised) = (std::thread::current().id(), OnceLock::new());
    let (last_look, reached, reported) =
        (Mutex::new(Instant::now()), Mutex::new(start.clone()), Mutex::new(start));
    let report = |py: Python<'_>| -> PyResult<()> {
        let now = reached.lock().expect("no one panics while holding it").clone();
        let before = std::mem::replace(&mut *reported.lock().expect("as above"), now.clone());
        progress
            .iter()
            .filter(|_| now > before)
            .try_for_each(|callback| callback.call1(py, (Big(&now - &before),)).map(drop))
    };
    let is_cancelled = || {
        if std::thread::current().id() == caller && raised.get().is_none() {
            let mut last_look = last_look.lock().expect("as above");
            if last_look.elapsed() > INTERVAL {
                Python::attach(|py| py.check_signals().and_then(|()| report(py)))
                    .unwrap_or_else(|error| _ = raised.set(error));
                *last_look = Instant::now();
            }
        }
        raised.get().is_some()
    };
    let outcome = py.detach(|| {
        // An analysis may go back over its ground, which is not progress.
        let note = |now: &rpento::Progress<'_>| {
            let mut reached = reached.lock().expect("as above");
            *reached = now.generation.max(&reached).clone();
        };
        let control = Control::new().cancel_when(&is_cancelled).on_progress(note);
        match time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok()) {
            Some(limit) => work(&mut control.time_limit(limit)),
            None => work(&mut { control }),
        }
    });
    if let Some(error) = raised.get() {
        return Err(error.clone_ref(py));
    }
    report(py)?;
    outcome.or_raise()
}

/// Whether advancing some `cells` by `generations` would be over before it was worth letting the GIL go.
pub fn is_brief(cells: &ArrayView<'_>, generations: &[Int]) -> bool {
    (cells.len() as f64 + 100.0) * generations.iter().map(Int::to_f64).fold(1.0, f64::max) < FEW_UPDATES
}

/// As [`watch`], for advancing some `cells` by `generations`.
pub fn watch_unless_brief<T: Send>(
    py: Python<'_>,
    (cells, generations): (&ArrayView<'_>, &[Int]),
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&mut Control<'_>) -> rpento::Result<T> + Send,
) -> PyResult<T> {
    if is_brief(cells, generations) && progress.is_none() && time_limit.is_none() {
        return work(&mut Control::new()).or_raise();
    }
    watch(py, time_limit, progress, Int::ZERO, work)
}

pub fn check_progress(callback: &Bound<'_, PyAny>) -> PyResult<()> {
    if !callback.is_callable() {
        return Err(PyTypeError::new_err("progress must be a function, such as a tqdm bar's update"));
    }
    Ok(())
}
