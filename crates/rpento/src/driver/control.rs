//! Watching and stopping a long run.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::basics::{Error, ErrorKind, Int, Result};
use crate::sys::{Deadline, budget};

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
        self.stop.deadline = Deadline::after(limit);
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

    /// Fails if the work is to stop now. It lets a long loop of the caller's own keep to the same limits.
    pub fn check(&self) -> Result<()> {
        self.stop.check()
    }

    pub(crate) fn stop(&self) -> Stop<'a> {
        self.stop
    }

    /// The same limits, with no callbacks.
    pub(crate) fn limits(&self) -> Self {
        Self::with_stop(self.stop)
    }

    pub(crate) fn with_stop(stop: Stop<'a>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// The same limits, for one part of a job that is going to `target`. Progress is reported towards that.
    pub(crate) fn for_a_part<'b>(&'b mut self, target: &'b Int) -> Control<'b> {
        Control::with_stop(self.stop).on_progress(|now| self.report(now.generation, target))
    }

    pub(crate) fn wants_progress(&self) -> bool {
        self.on_progress.is_some()
    }

    pub(crate) fn report(&mut self, generation: &Int, target: &Int) {
        if let Some(callback) = &mut self.on_progress {
            callback(&Progress { generation, target });
        }
    }

    pub(crate) fn explain(&mut self, decision: std::fmt::Arguments<'_>) {
        if let Some(callback) = &mut self.on_decision {
            callback(&decision.to_string());
        }
    }
}

impl std::fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Control").field("deadline", &self.stop.deadline).finish_non_exhaustive()
    }
}

/// What every long loop polls, on any thread: the limits of a [`Control`], and the process's [`budget`] of memory.
/// The default has only the budget.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stop<'a> {
    poll: Option<&'a (dyn Fn() -> bool + Sync)>,
    flag: Option<&'a AtomicBool>,
    deadline: Option<Deadline>,
}

impl Stop<'_> {
    pub fn check(&self) -> Result<()> {
        let is_cancelled = self.flag.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.poll.is_some_and(|poll| poll());
        if is_cancelled {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else if self.deadline.is_some_and(Deadline::has_passed) {
            Err(Error::new(ErrorKind::TimeLimit, "the time limit was reached"))
        } else {
            budget::check(0, "the work")
        }
    }

    /// As [`Self::check`], for a loop whose passes are too short to check each. `passes` counts them one by one.
    #[inline]
    pub fn check_now_and_then(&self, passes: usize) -> Result<()> {
        if passes % 1024 == 1023 { self.check() } else { Ok(()) }
    }
}

/// What work on a quadtree answers to: a [`Stop`], or nothing at all. The type of the error says which, so work that
/// promises a result has no way to fail.
pub(crate) trait Limits: Copy {
    type Error;

    /// Fails if the work is to end. `passes` counts the calls, since only some of them look.
    fn poll(self, passes: usize) -> Result<(), Self::Error>;

    /// Fails if the `check` of the memory does.
    fn require(self, check: impl FnOnce() -> Result<()>) -> Result<(), Self::Error>;
}

impl Limits for Stop<'_> {
    type Error = Error;

    #[inline]
    fn poll(self, passes: usize) -> Result<()> {
        self.check_now_and_then(passes)
    }

    #[inline]
    fn require(self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        check()
    }
}

/// For calls that give no [`Result`], and for work that is known to be small.
#[derive(Clone, Copy)]
pub(crate) struct Unlimited;

impl Limits for Unlimited {
    type Error = Infallible;

    fn poll(self, _passes: usize) -> Result<(), Infallible> {
        Ok(())
    }

    fn require(self, _check: impl FnOnce() -> Result<()>) -> Result<(), Infallible> {
        Ok(())
    }
}
