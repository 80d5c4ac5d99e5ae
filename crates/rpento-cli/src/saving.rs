//! `--checkpoint`: working in legs, with a save after each.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rpento::checkpoint::Checkpoint;
use rpento::large::Team;
use rpento::{Control, ErrorKind, Int};

use crate::arguments::Saving;
use crate::failure::{Failure, Outcome, tell};
use crate::progress::Progress;
use crate::signals;

pub struct Saver<'a> {
    arguments: &'a Saving,
    team: Option<&'a dyn Team>,
    checkpoint: Option<Checkpoint>,
    /// Why the state at which the job was stopped could not be saved.
    fault: Option<Failure>,
}

impl<'a> Saver<'a> {
    pub fn new(arguments: &'a Saving, team: Option<&'a dyn Team>) -> Self {
        Self { arguments, team, checkpoint: None, fault: None }
    }

    /// Whether this is the one process that prints, and that holds the checkpoint's lock.
    pub fn is_leader(&self) -> bool {
        self.team.is_none_or(|team| team.rank() == 0)
    }

    fn name(&self) -> std::path::Display<'a> {
        self.arguments.checkpoint.as_deref().unwrap_or(Path::new("")).display()
    }

    /// Keeps the checkpoint that was `opened`, and gives the job to carry on with.
    pub fn hold<T>(&mut self, opened: rpento::Result<(Checkpoint, T)>) -> Outcome<T> {
        let (checkpoint, job) = opened.map_err(|error| Failure::from(error).about(self.name()))?;
        self.checkpoint = Some(checkpoint);
        Ok(job)
    }

    /// Calls `work`, and again after each time that it is stopped for a save. If a signal or a limit stops it, it is
    /// saved then too, and the cause is given. A save that fails on the way is only a warning: the last good one is
    /// still there, and the disk may clear.
    pub fn drive<'b, T>(
        &mut self,
        job: &mut T,
        control: impl Fn() -> Control<'b>,
        progress: &Progress,
        work: impl Fn(&mut T, &mut Control<'_>) -> rpento::Result<()>,
        save: impl Fn(&mut Checkpoint, &mut T) -> rpento::Result<()>,
    ) -> Outcome<Option<rpento::Error>> {
        let (mut last_save, mut reached) = (Duration::ZERO, Int::ZERO);
        loop {
            let wait = self.arguments.checkpoint_every.unwrap_or(Duration::from_secs(60).max(40 * last_save));
            let (begun, is_due, is_saving) =
                (Instant::now(), AtomicBool::new(false), self.checkpoint.is_some());
            let poll = || is_due.load(Ordering::Relaxed);
            // A save is due only just after the job has got somewhere, so no work is given up for it.
            let watch = |now: &rpento::Progress<'_>| {
                progress.update(now);
                let has_moved = std::mem::replace(&mut reached, now.generation.clone()) != *now.generation;
                is_due.fetch_or(is_saving && has_moved && begun.elapsed() >= wait, Ordering::Relaxed);
            };
            let cause = match work(job, &mut control().cancel_when(&poll).on_progress(watch)) {
                Ok(()) => return Ok(None),
                Err(cause)
                    if matches!(
                        cause.kind(),
                        ErrorKind::Cancelled | ErrorKind::TimeLimit | ErrorKind::OutOfMemory
                    ) =>
                {
                    cause
                }
                Err(error) => return Err(error.into()),
            };
            let is_final = self.is_any_rank_signalled()? || cause.kind() != ErrorKind::Cancelled;
            let started = Instant::now();
            let saved = self.checkpoint.iter_mut().try_for_each(|checkpoint| {
                save(checkpoint, job)?;
                if is_final { checkpoint.flush() } else { Ok(()) }
            });
            last_save = started.elapsed();
            if is_final {
                self.fault = saved.err().map(Failure::from);
                return Ok(Some(cause));
            }
            if let Err(error) = saved {
                progress.aside(|| {
                    tell(format_args!(
                        "warning: {} could not be saved: {}",
                        self.name(),
                        Failure::from(error)
                    ))
                });
            }
        }
    }

    /// Saves a result that could not be written, so that the time spent on it is not lost.
    pub fn rescue(
        &mut self,
        failure: Failure,
        save: impl FnOnce(&mut Checkpoint) -> rpento::Result<()>,
    ) -> Failure {
        let checkpoint = self.checkpoint.as_mut().filter(|_| failure.status != 0);
        match checkpoint.map(|checkpoint| save(checkpoint).and_then(|()| checkpoint.flush())) {
            Some(Ok(())) => failure.and(format_args!(
                "the result is kept in {}, for this command with another output",
                self.name()
            )),
            _ => failure,
        }
    }

    /// A signal to one rank counts as one to all.
    fn is_any_rank_signalled(&self) -> Outcome<bool> {
        if let Some(team) = self.team {
            signals::adopt(team.gather(&[signals::exit_status()])?.concat().into_iter().max().unwrap_or(0));
        }
        Ok(signals::exit_status() != 0)
    }

    /// Ends a job whose result is written. Unless there was a `stop`, it has no more use for its checkpoint.
    pub fn finish(self, stop: Option<Failure>) -> Outcome {
        let name = self.name();
        match (stop, self.checkpoint, self.fault) {
            (stop, None, _) => stop.map_or(Ok(()), Err),
            (None, Some(checkpoint), _) => {
                checkpoint.remove().map_err(|error| Failure::from(error).about(name))
            }
            (Some(stop), _, Some(fault)) => Err(stop.and(format_args!("{name} could not be saved: {fault}"))),
            (Some(stop), _, None) => {
                Err(stop.and(format_args!("the same command will carry on from {name}")))
            }
        }
    }
}
