//! Watching and stopping a long run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::int::Int;

/// Limits and callbacks for [`Universe::advance_with`](crate::Universe::advance_with).
///
/// A run that is stopped rests at a whole generation, and can be carried on from there.
///
/// ```
/// use std::time::Duration;
///
/// use rpento::{Control, ErrorKind, Pattern, Universe};
///
/// let mut endless = Pattern::soup(64, 64, 1, 0.5)?;
/// endless.set_rule("B34/S34".parse()?)?;
/// let mut universe = Universe::new(endless)?;
/// let mut control = Control::new()
///     .time_limit(Duration::from_millis(50))
///     .on_progress(|now| eprintln!("{} of {}", now.generation, now.target));
/// let stop = universe.advance_with(u64::MAX, &mut control).unwrap_err();
/// assert_eq!(stop.kind(), ErrorKind::TimeLimit);
/// universe.advance(1)?;
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Default)]
pub struct Control<'a> {
    stop: Stop<'a>,
    on_progress: Option<Box<ProgressCallback<'a>>>,
    on_decision: Option<Box<DecisionCallback<'a>>>,
}

type ProgressCallback<'a> = dyn FnMut(&Progress<'_>) + Send + 'a;
type DecisionCallback<'a> = dyn FnMut(&str) + Send + 'a;

/// How far a run has come. For a [search](crate::analysis::Search), both numbers count soups.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The generation reached.
    pub generation: &'a Int,
    /// The generation at which the run ends.
    pub target: &'a Int,
}

impl<'a> Control<'a> {
    /// No limits and no callbacks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops with [`ErrorKind::Cancelled`] soon after another thread, a signal handler or a callback sets `flag`.
    pub fn cancel_flag(mut self, flag: &'a AtomicBool) -> Self {
        self.stop.flag = Some(flag);
        self
    }

    /// Stops with [`ErrorKind::Cancelled`] once `is_cancelled` says so. It is asked often, and on any thread,
    /// but on the caller's own about 10 times a second or more.
    pub fn cancel_when(mut self, is_cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        self.stop.poll = Some(is_cancelled);
        self
    }

    /// Stops with [`ErrorKind::TimeLimit`] once `limit` has passed, counted from this call.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.stop.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Calls `callback` on the caller's thread, about 10 times a second or more.
    pub fn on_progress(mut self, callback: impl FnMut(&Progress<'_>) + Send + 'a) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// Calls `callback` with a sentence whenever an engine is chosen or a cycle is skipped. The wording may change.
    pub fn on_decision(mut self, callback: impl FnMut(&str) + Send + 'a) -> Self {
        self.on_decision = Some(Box::new(callback));
        self
    }

    pub(crate) fn stop(&self) -> Stop<'a> {
        self.stop
    }

    /// The same limits, with no callbacks.
    pub(crate) fn limits(&self) -> Self {
        Self { stop: self.stop, ..Self::default() }
    }

    pub(crate) fn report(&mut self, generation: &Int, target: &Int) {
        if let Some(callback) = &mut self.on_progress {
            callback(&Progress { generation, target });
        }
    }

    pub(crate) fn explain(&mut self, decision: &str) {
        if let Some(callback) = &mut self.on_decision {
            callback(decision);
        }
    }
}

impl std::fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Control").field("deadline", &self.stop.deadline).finish_non_exhaustive()
    }
}

/// The part of a [`Control`] that any thread may poll.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stop<'a> {
    poll: Option<&'a (dyn Fn() -> bool + Sync)>,
    flag: Option<&'a AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop<'_> {
    pub fn check(&self) -> Result<()> {
        if self.flag.is_some_and(|flag| flag.load(Ordering::Relaxed)) || self.poll.is_some_and(|poll| poll())
        {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::new(ErrorKind::TimeLimit, "the time limit was reached"))
        } else {
            Ok(())
        }
    }
}
