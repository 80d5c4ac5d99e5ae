//! `rpento run`.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use rpento::checkpoint::Checkpoint;
use rpento::driver::Driver;
use rpento::format::Document;
use rpento::large::{LargeBoard, Team};
use rpento::{Int, Pattern, Universe};

use crate::arguments::Run;
use crate::failure::{Failure, Outcome, tell};
use crate::input::{self, Input};
use crate::job::Saveable;
use crate::output::{self, Output};
use crate::progress::Progress;
use crate::saving::Saver;
use crate::{clock, signals, summary, trace};

pub fn run(arguments: &Run, team: Option<&dyn Team>, quiet: bool) -> Outcome {
    if arguments.trace && !trace::can_show(arguments.engine) {
        return Err(Failure::usage(
            "--trace shows the working of a textbook algorithm; add --engine sign, plus-two, copy or set",
        ));
    }
    let both_files = arguments.output_file().zip(arguments.saving.checkpoint.as_deref());
    if both_files.is_some_and(|(output, checkpoint)| output::could_replace(output, checkpoint)) {
        return Err(Failure::usage("--checkpoint needs a file that is not the output"));
    }
    // One rank that ended on its own would leave the others waiting.
    let watchdog = team.is_none().then(|| arguments.resources.watch_reading());
    let input = input::read_for_run(arguments, team, quiet)?;
    drop(watchdog);

    let mut runner = Runner {
        arguments,
        saver: Saver::new(&arguments.saving, team),
        interrupted: signals::catch()?,
        quiet,
    };
    let stop = match input {
        Input::Whole(documents) => runner.run_all(documents)?,
        Input::Large(mut board) => runner.run_large(&mut board)?,
    };
    if let Some((output, _)) = both_files.filter(|_| stop.is_none() && runner.saver.is_leader()) {
        output::sync(output).map_err(|error| Failure::from(error).about(output.display()))?;
    }
    runner.saver.finish(stop)
}

/// Gives out `documents` that another command has made, as [`run`] would after no generations.
pub fn write(
    arguments: &Run,
    documents: Vec<Document>,
    interrupted: &'static AtomicBool,
    quiet: bool,
) -> Outcome {
    let mut runner = Runner { arguments, saver: Saver::new(&arguments.saving, None), interrupted, quiet };
    let stop = runner.run_all(documents)?;
    runner.saver.finish(stop)
}

/// Why a run was stopped short, if it was.
type Stop = Option<Failure>;

struct Runner<'a> {
    arguments: &'a Run,
    saver: Saver<'a>,
    interrupted: &'static AtomicBool,
    quiet: bool,
}

impl Runner<'_> {
    fn run_all(&mut self, documents: Vec<Document>) -> Outcome<Stop> {
        let count = documents.len();
        if count > 1 && self.arguments.saving.checkpoint.is_some() {
            return Err(Failure::usage(format!("the input has {count} boards, and --checkpoint takes one")));
        }
        let mut output = Output::new(self.arguments, &documents, self.quiet)?;
        for (number, document) in (1..).zip(documents) {
            if let Some(mut stop) = self.run_one(document.pattern, number - 1, &mut output)? {
                if number < count {
                    stop = stop.and(format_args!("the boards after number {number} were not run"));
                }
                return conclude(Some(stop), output.finish(false));
            }
        }
        let last = output.last_result().cloned();
        let written = output.finish(true).map_err(|failure| match &last {
            Some(pattern) => self.saver.rescue(failure, |checkpoint| checkpoint.save(pattern)),
            None => failure,
        });
        conclude(None, written)
    }

    fn run_one(&mut self, mut pattern: Pattern, index: usize, output: &mut Output<'_>) -> Outcome<Stop> {
        let (arguments, start) = (self.arguments, pattern.generation().clone());
        let target = arguments.target(&start)?;
        if let Some(path) = &arguments.saving.checkpoint {
            pattern = self.saver.hold(Checkpoint::for_run(path, pattern, &target))?;
        }
        output.look_for_partials(&pattern);
        let mut universe =
            arguments.resources.builder(&arguments.reading).engine(arguments.engine).build(pattern)?;
        self.announce(&universe, &start);
        let mut stop = None;
        // The run pauses wherever an earlier one was stopped, to see whether that was on the same way.
        for generation in output.partials.generations() {
            let is_ahead = generation > *universe.generation() && generation <= target;
            if is_ahead && stop.is_none() && arguments.every.is_none() && !arguments.trace {
                stop = self.advance(&mut universe, &start, &generation, |_, _| Ok(()))?;
                universe.snapshot().iter().for_each(|pattern| output.look_for_partials(pattern));
            }
        }
        if stop.is_none() {
            stop = self.advance(&mut universe, &start, &target, |universe: &mut Universe, is_due| {
                if is_due && !output.show_counts(universe, false)? {
                    output.show(index, &universe.snapshot()?, true)?;
                }
                if arguments.trace { trace::show(&universe.snapshot()?, arguments.engine) } else { Ok(()) }
            })?;
        }
        // With a checkpoint, a summary that cannot be printed has the cells saved.
        if stop.is_none()
            && arguments.saving.checkpoint.is_none()
            && output.show_counts(&mut universe, true)?
        {
            return Ok(None);
        }
        let pattern = universe.into_pattern()?;
        match (output.show(index, &pattern, stop.is_none()), &stop) {
            // That the run was stopped matters more than that its state could not be shown.
            (Err(unwritten), Some(_)) => tell(unwritten),
            (shown, _) => {
                shown.map_err(|failure| self.saver.rescue(failure, |checkpoint| checkpoint.save(&pattern)))?
            }
        }
        output.keep(pattern);
        Ok(stop)
    }

    fn run_large(&mut self, board: &mut LargeBoard<'_>) -> Outcome<Stop> {
        let (arguments, is_leader, start) =
            (self.arguments, self.saver.is_leader(), board.generation().clone());
        let (mut output, target) =
            (Output::for_large(arguments, board, self.quiet)?, arguments.target(&start)?);
        if let Some(path) = &arguments.saving.checkpoint {
            self.saver
                .hold(Checkpoint::for_large_run(path, board, &target).map(|checkpoint| (checkpoint, ())))?;
        }
        self.announce(board, &start);
        output.look_for_large_partials(board);
        let show = |board: &LargeBoard<'_>, is_complete: bool| -> Outcome {
            if let Some(tally) = arguments.json.then(|| board.tally()).transpose()?.filter(|_| is_leader) {
                summary::of_counted(
                    &board.outline().pattern,
                    tally.population,
                    tally.bounding_box,
                    is_complete,
                )
                .print()?;
            }
            Ok(())
        };
        let stop = self.advance(board, &start, &target, |board, _| show(board, true))?;
        show(board, stop.is_none())?;
        let mut written = output.finish_large(board, stop.is_none());
        // A rank that has failed may make no more calls to the others.
        if stop.is_none() && !arguments.mpi {
            written = written
                .map_err(|failure| self.saver.rescue(failure, |checkpoint| checkpoint.save_large(board)));
        }
        conclude(stop, written)
    }

    fn announce(&self, job: &impl Saveable, start: &Int) {
        if job.reached() > *start && !self.quiet {
            tell(format_args!("carrying on from generation {}", job.reached()));
        }
    }

    /// With `--every` or `--trace`, calls `look(job, whether --every is due)` at each frame before the end.
    fn advance<J: Saveable>(
        &mut self,
        job: &mut J,
        start: &Int,
        target: &Int,
        mut look: impl FnMut(&mut J, bool) -> Outcome,
    ) -> Outcome<Stop> {
        let arguments = self.arguments;
        let mut driver = Driver::new(job, target - job.reached())?;
        if let Some(gap) = arguments.trace.then(|| Int::from(1)).or(arguments.every.clone()) {
            driver = driver.every(gap)?;
        }

        let progress = Progress::new("generation", start, !self.quiet && !arguments.trace).up_to(target);
        let mut control = arguments.resources.control(self.interrupted, &progress);
        if arguments.verbose {
            control = control.on_decision(|decision| {
                progress.aside(|| tell(format_args!("{:.3} s: {decision}", clock::elapsed().as_secs_f64())))
            });
        }
        let show = |job: &mut J| {
            let is_due = arguments.every.as_ref().is_some_and(|every| (job.reached() - start) % every == 0);
            look(job, is_due)
        };
        let cause = self.saver.drive(job, driver, &mut control, &progress, show)?;
        Ok(cause
            .map(|cause| Failure::from(cause).about(format_args!("stopped at generation {}", job.reached()))))
    }
}

/// Adds to a `stop` where its generation was `written`, or why it was not.
fn conclude(stop: Stop, written: Outcome<Option<PathBuf>>) -> Outcome<Stop> {
    Ok(match (stop, written) {
        (None, written) => written.map(|_| None)?,
        (Some(stop), Ok(Some(path))) => {
            Some(stop.and(format_args!("that generation is in {}", path.display())))
        }
        (Some(stop), Err(unwritten)) => Some(stop.and(unwritten)),
        (stop, Ok(None)) => stop,
    })
}
