//! `--checkpoint`: working in legs, with a save after each.

use std::path::{Path, PathBuf};

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rpento::checkpoint::Checkpoint;
use rpento::large::Team;
use rpento::{Control, ErrorKind, Int};

use crate::arguments::seconds;
use crate::failure::{Failure, Outcome, tell};
use crate::progress::Progress;
use crate::signals;

#[derive(clap::Args, Default)]
#[group(id = "saving")]
#[command(next_help_heading = "Checkpoints")]
pub struct Arguments {
    /// Save there as it goes; the same command again carries on from it, and it is removed at the end
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often to save [default: 60, or less often if saving would take over 2.5% of the time]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "checkpoint")]
    checkpoint_every: Option<Duration>,
}

pub struct Saver<'a> {
    arguments: &'a Arguments,
    team: Option<&'a dyn Team>,
    checkpoint: Option<Checkpoint>,
    /// Why the state at which the job was stopped could not be saved.
    fault: Option<Failure>,
}

impl<'a> Saver<'a> {
    pub fn new(arguments: &'a Arguments, team: Option<&'a dyn Team>) -> Self {
        Self { arguments, team, checkpoint: None, fault: None }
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
