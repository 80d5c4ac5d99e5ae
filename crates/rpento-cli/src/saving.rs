//! `--checkpoint`: saving a job in the pauses between its turns.

use std::path::Path;
use std::time::{Duration, Instant};

use rpento::checkpoint::Checkpoint;
use rpento::driver::{Driver, Event};
use rpento::large::Team;
use rpento::{Control, ErrorKind};

use crate::arguments::Saving;
use crate::failure::{Failure, Outcome, tell};
use crate::job::Saveable;
use crate::progress::ProgressLine;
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

    /// Drives `job` to its end, with a save when one is due, and a call of `show` at each frame before the end.
    /// If a signal or a limit stops it, it is saved then too, and the cause is given.
    pub fn drive<J: Saveable>(
        &mut self,
        job: &mut J,
        mut driver: Driver,
        control: &mut Control<'_>,
        progress: &ProgressLine,
        mut show: impl FnMut(&mut J) -> Outcome,
    ) -> Outcome<Option<rpento::Error>> {
        let (mut last_save, mut saved, mut time_to_save) = (Instant::now(), job.reached(), Duration::ZERO);
        loop {
            match driver.poll(job, control) {
                Ok(Event::Done) => return Ok(job.catch_up().map(|()| None)?),
                Ok(Event::Frame) => progress.aside(|| show(job))?,
                Ok(_) if self.arguments.checkpoint.is_none() => {}
                Ok(_) => {
                    let interval = Duration::from_secs(60).max(40 * time_to_save);
                    let is_time = last_save.elapsed() >= self.arguments.checkpoint_every.unwrap_or(interval);
                    let is_worth_saving = job.reached() > saved && job.reached() < *driver.end();
                    if self.most_of_any_rank((is_time && is_worth_saving).into())? > 0 {
                        let started = Instant::now();
                        self.save_on_the_way(job, progress)?;
                        (last_save, saved, time_to_save) = (Instant::now(), job.reached(), started.elapsed());
                    }
                }
                Err(cause) if is_a_stop(&cause) => {
                    // A signal to one rank counts as one to all.
                    signals::adopt(self.most_of_any_rank(signals::exit_status().into())? as u8);
                    job.catch_up()?;
                    let save = |checkpoint: &mut Checkpoint| {
                        job.save_in(checkpoint).and_then(|()| checkpoint.flush())
                    };
                    self.fault = self.checkpoint.iter_mut().try_for_each(save).err().map(Failure::from);
                    return Ok(Some(cause));
                }
                Err(error) if error.kind() == ErrorKind::DeviceLost && self.checkpoint.is_some() => {
                    let advice = format!("the same command will carry on from generation {saved}");
                    return Err(Failure::from(error).and(advice));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// A save that fails is only a warning: the last good one is still there, and the disk may clear.
    fn save_on_the_way(&mut self, job: &mut impl Saveable, progress: &ProgressLine) -> Outcome {
        job.catch_up()?;
        if let Some(Err(error)) = self.checkpoint.as_mut().map(|checkpoint| job.save_in(checkpoint)) {
            let (name, failure) = (self.name(), Failure::from(error));
            progress.aside(|| tell(format_args!("warning: {name} could not be saved: {failure}")));
        }
        Ok(())
    }

    /// If a search is being counted again from its seed, how many soups its checkpoint has, and otherwise 0.
    /// Every rank calls it.
    pub fn soups_to_recount(&self) -> Outcome<u64> {
        self.most_of_any_rank(self.checkpoint.as_ref().and_then(Checkpoint::soups_to_recount).unwrap_or(0))
    }

    /// As [`Self::keep`], unless the output was only closed, as by `head`. A board may take long to save.
    pub fn rescue(
        &mut self,
        failure: Failure,
        save: impl FnOnce(&mut Checkpoint) -> rpento::Result<()>,
    ) -> Failure {
        if failure.status == 0 { failure } else { self.keep(failure, save) }
    }

    /// Saves a result that could not be written, so that the time spent on it is not lost.
    pub fn keep(
        &mut self,
        failure: Failure,
        save: impl FnOnce(&mut Checkpoint) -> rpento::Result<()>,
    ) -> Failure {
        match self.checkpoint.as_mut().map(|checkpoint| save(checkpoint).and_then(|()| checkpoint.flush())) {
            Some(Ok(())) => failure.and(format_args!(
                "the result is kept in {}, for this command with another output",
                self.name()
            )),
            _ => failure,
        }
    }

    /// The highest `value` that any rank has.
    fn most_of_any_rank(&self, value: u64) -> Outcome<u64> {
        let Some(team) = self.team else { return Ok(value) };
        let values = team.gather(&value.to_le_bytes())?.concat();
        Ok(values.as_chunks().0.iter().copied().map(u64::from_le_bytes).max().unwrap_or(value))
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

/// Whether the job has been stopped at a whole generation, and has not failed.
pub fn is_a_stop(error: &rpento::Error) -> bool {
    matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimeLimit | ErrorKind::OutOfMemory)
}
