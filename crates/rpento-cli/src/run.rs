//! `rpento run`.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

use rpento::Int;
use rpento::checkpoint::Checkpoint;
use rpento::driver::Driver;
use rpento::exercise::Trace;
use rpento::format::Document;
use rpento::large::{LargeBoard, Team};

use crate::arguments::Run;
use crate::batches::InputBoards;
use crate::failure::{Failure, Outcome, tell};
use crate::input::{self, Boards};
use crate::job::{Board, Saveable};
use crate::output::{self, Output};
use crate::progress::ProgressLine;
use crate::saving::Saver;
use crate::{clock, signals};

pub fn run(arguments: &Run, team: Option<&dyn Team>, quiet: bool) -> Outcome {
    if arguments.trace && !Trace::can_show(arguments.engine) {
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
        Boards::Whole(documents) => runner.run_all(documents)?,
        Boards::Large(mut board) => runner.run_large(&mut board)?,
    };
    if let Some((output, _)) = both_files
        && stop.is_none()
        && runner.saver.is_leader()
    {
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
type Stopped = Option<Failure>;

struct Runner<'a> {
    arguments: &'a Run,
    saver: Saver<'a>,
    interrupted: &'static AtomicBool,
    quiet: bool,
}

impl Runner<'_> {
    fn run_all(&mut self, documents: Vec<Document>) -> Outcome<Stopped> {
        let mut boards = InputBoards(documents);
        let count = boards.count();
        if count > 1 && self.arguments.saving.checkpoint.is_some() {
            return Err(Failure::usage(format!("the input has {count} boards, and --checkpoint takes one")));
        }
        let arguments = self.arguments;
        let mut output = Output::new(arguments, &boards.0, None, self.quiet)?;
        let mut may_go_together = true;
        loop {
            let number = output.finished;
            // The last board is always run on its own, since the output ends with it.
            if may_go_together && number + 1 < count {
                let no_progress = ProgressLine::new("board", &Int::ZERO, false);
                let control = &mut arguments.resources.control(self.interrupted, &no_progress);
                match boards.run_together(number..count - 1, arguments, control) {
                    Ok(Some(results)) => {
                        output.take_all(&results)?;
                        continue;
                    }
                    Ok(None) => {}
                    // The next board meets the same stop, and reports it. Or else it needs less memory on its own.
                    Err(_) => may_go_together = false,
                }
            }
            let mut pattern = boards.take(number)?;
            let start = pattern.generation().clone();
            if let Some(path) = &arguments.saving.checkpoint {
                pattern = self.saver.hold(Checkpoint::for_run(path, pattern, &arguments.target(&start)?))?;
            }
            let mut universe =
                arguments.resources.builder(&arguments.reading).engine(arguments.engine).build(pattern)?;
            let stop = self.run_board(&mut universe, &start, &mut output)?;
            if stop.is_some() || number + 1 == count {
                return Ok(stop);
            }
        }
    }

    fn run_large(&mut self, board: &mut LargeBoard<'_>) -> Outcome<Stopped> {
        let (arguments, start) = (self.arguments, board.generation().clone());
        let mut output =
            Output::new(arguments, std::slice::from_ref(board.outline()), Some(board), self.quiet)?;
        output.is_leader = self.saver.is_leader();
        if let Some(path) = &arguments.saving.checkpoint {
            let checkpoint = Checkpoint::for_large_run(path, board, &arguments.target(&start)?);
            self.saver.hold(checkpoint.map(|checkpoint| (checkpoint, ())))?;
        }
        self.run_board(board, &start, &mut output)
    }

    /// Takes a `board` to the end of the run that began at `start`, and gives it to the `output`.
    fn run_board<B: Board>(
        &mut self,
        board: &mut B,
        start: &Int,
        output: &mut Output<'_>,
    ) -> Outcome<Stopped> {
        let (arguments, target) = (self.arguments, self.arguments.target(start)?);
        if board.reached() > *start && !self.quiet {
            tell(format_args!("carrying on from generation {}", board.reached()));
        }
        output.look_for_partials(board);
        let mut stop = None;
        // The run pauses wherever an earlier one was stopped, to see whether that was on the same way.
        for generation in output.partials.generations() {
            let is_ahead = generation > board.reached() && generation <= target;
            if is_ahead && stop.is_none() && arguments.every.is_none() && !arguments.trace {
                stop = self.advance(board, start, &generation, |_, _| Ok(()))?;
                output.look_for_partials(board);
            }
        }
        if stop.is_none() {
            stop = self.advance(board, start, &target, |board, is_due| {
                if is_due {
                    output.show_frame(board)?;
                }
                if arguments.trace
                    && let Some(pattern) = board.pattern()?
                {
                    io::stderr().write_all(Trace::of(&pattern, arguments.engine)?.text.as_bytes())?;
                }
                Ok(())
            })?;
        }

        let Some(mut stop) = stop else {
            return match output.finish(board, true) {
                Ok(_) => Ok(None),
                // A rank that has failed may make no more calls to the others.
                Err(failure) if arguments.mpi => Err(failure),
                Err(failure) => Err(self.saver.rescue(failure, |checkpoint| board.save_in(checkpoint))),
            };
        };
        if !output.is_at_the_last_board() {
            stop = stop.and(format_args!("the boards after number {} were not run", output.finished + 1));
        }
        Ok(Some(match output.finish(board, false) {
            Ok(Some(path)) => stop.and(format_args!("that generation is in {}", path.display())),
            Ok(None) => stop,
            Err(unwritten) => stop.and(unwritten),
        }))
    }

    /// With `--every` or `--trace`, calls `look(job, whether --every is due)` at each frame before the end.
    fn advance<J: Saveable>(
        &mut self,
        job: &mut J,
        start: &Int,
        target: &Int,
        mut look: impl FnMut(&mut J, bool) -> Outcome,
    ) -> Outcome<Stopped> {
        let arguments = self.arguments;
        let mut driver = Driver::new(job, target - job.reached())?;
        if let Some(gap) = arguments.trace.then(|| Int::from(1)).or(arguments.every.clone()) {
            driver = driver.every(gap)?;
        }

        let progress = ProgressLine::new("generation", start, !self.quiet && !arguments.trace).up_to(target);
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
