//! `rpento run`.

use std::sync::atomic::AtomicBool;

use rpento::{Engine, ErrorKind, Int, Pattern};

use crate::arguments::Run;
use crate::failure::{Failure, Outcome, tell};
use crate::output::Output;
use crate::progress::Progress;
use crate::{input, signals, trace};

pub fn run(arguments: &Run, quiet: bool) -> Outcome {
    if arguments.trace && !matches!(arguments.engine, Engine::Sign | Engine::PlusTwo) {
        return Err(Failure::usage(
            "--trace shows the marks of an in-place algorithm; add --engine sign or --engine plus-two",
        ));
    }
    let documents = input::read(arguments.input.as_deref(), &arguments.reading, quiet)?;
    let output = Output::new(arguments, &documents, quiet)?;
    let mut runner = Runner { arguments, output, interrupted: signals::catch()?, quiet };

    let count = documents.len();
    for (index, document) in documents.into_iter().enumerate() {
        if let Some((generation, cause)) = runner.run(index, document.pattern)? {
            let mut failure = Failure::from(cause).about(format_args!("stopped at generation {generation}"));
            if index + 1 < count {
                failure = failure.and(format_args!("the boards after number {} were not run", index + 1));
            }
            return Err(match runner.output.finish(false) {
                Ok(Some(path)) => failure.and(format_args!("that generation is in {}", path.display())),
                Ok(None) => failure,
                Err(unwritten) => failure.and(unwritten),
            });
        }
    }
    runner.output.finish(true).map(drop)
}

struct Runner<'a> {
    arguments: &'a Run,
    output: Output<'a>,

    interrupted: &'static AtomicBool,
    quiet: bool,
}

impl Runner<'_> {
    /// Runs one document. If it was stopped short, gives the generation reached and the cause.
    fn run(&mut self, index: usize, pattern: Pattern) -> Outcome<Option<(Int, rpento::Error)>> {
        let arguments = self.arguments;
        let start = pattern.generation().clone();
        let target = arguments
            .until
            .clone()
            .unwrap_or_else(|| &start + arguments.generations.clone().unwrap_or(1.into()));
        if target < start {
            return Err(Failure::new(format!(
                "--until {target} is before the input's own generation, {start}"
            )));
        }
        let mut universe =
            arguments.resources.builder(&arguments.reading).engine(arguments.engine).build(pattern)?;

        let progress = Progress::new("generation", &start, !self.quiet && !arguments.trace).up_to(&target);
        let mut control = arguments.resources.control(self.interrupted, &progress);
        if arguments.verbose {
            control = control.on_decision(|decision| {
                progress.aside(|| {
                    tell(format_args!("{:.3} s: {decision}", crate::STARTED.elapsed().as_secs_f64()))
                })
            });
        }

        let mut stop = None;
        while *universe.generation() < target && stop.is_none() {
            let done = universe.generation() - &start;
            if arguments.every.as_ref().is_some_and(|every| &done % every == 0) {
                let snapshot = universe.snapshot()?;
                progress.aside(|| self.output.show(index, &snapshot, true))?;
            }
            if arguments.trace {
                trace::show(&universe.snapshot()?, arguments.engine)?;
            }
            let left = &target - universe.generation();
            let leg = if arguments.trace {
                1.into()
            } else {
                arguments.every.iter().fold(left, |left, every| left.min(every.clone()))
            };
            stop = match universe.advance_with(leg, &mut control) {
                Err(error)
                    if !matches!(
                        error.kind(),
                        ErrorKind::Cancelled | ErrorKind::TimeLimit | ErrorKind::OutOfMemory
                    ) =>
                {
                    return Err(error.into());
                }
                outcome => outcome.err(),
            };
        }
        drop(control);
        drop(progress);

        let pattern = universe.into_pattern()?;
        let stop = stop.map(|cause| (pattern.generation().clone(), cause));
        match (self.output.show(index, &pattern, stop.is_none()), &stop) {
            // That the run was stopped matters more than that its state could not be shown.
            (Err(unwritten), Some(_)) => tell(unwritten),
            (shown, _) => shown?,
        }
        self.output.keep(pattern);
        Ok(stop)
    }
}
