//! Answering for each of several inputs, where one that is bad does not stop the rest.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use rpento::format::{Document, Input};

use crate::arguments::{Reading, Resources};
use crate::failure::{Failure, Outcome};
use crate::{clock, input, signals};

/// One command's inputs, and the flags that they share.
pub struct Inputs<'a> {
    /// With none, standard input is read.
    pub paths: &'a [PathBuf],
    pub reading: &'a Reading,
    pub resources: &'a Resources,
    pub is_json: bool,
    pub quiet: bool,
}

impl Inputs<'_> {
    /// Prints the `answer` for each document of each input, with a blank line between two unless they are JSON.
    /// `print` is given the input's name if there are several. The status is the highest of any failure.
    pub fn answer_each<T>(
        &self,
        answer: impl Fn(&Document, &AtomicBool) -> Outcome<T>,
        print: impl Fn(&Document, T, Option<&str>) -> Outcome,
    ) -> Outcome {
        input::check(self.paths, self.reading, self.quiet)?;
        let interrupted = signals::catch()?;
        let mut is_first = true;
        let mut answer_one = |path: Option<&PathBuf>| -> Outcome {
            let name = if self.paths.len() > 1 { path.map(|path| path.to_string_lossy()) } else { None };
            let documents = signals::ending_the_program(|| {
                let _watchdog = self.resources.watch_reading();
                input::read_whole(Input::from_argument(path.map(PathBuf::as_path)), self.reading, self.quiet)
            })??;
            documents.iter().try_for_each(|document| {
                let outcome = answer(document, interrupted).and_then(|found| {
                    if !std::mem::take(&mut is_first) && !self.is_json {
                        writeln!(io::stdout())?;
                    }
                    signals::ending_the_program(|| print(document, found, name.as_deref()))?
                });
                outcome.map_err(|failure| match &name {
                    Some(name) => failure.about(name),
                    None => failure,
                })
            })
        };
        if self.paths.len() <= 1 {
            return answer_one(self.paths.first());
        }

        let mut status = 0;
        for path in self.paths {
            let outcome = answer_one(Some(path));
            // Each input has the whole of the time limit.
            clock::start();
            let Err(failure) = outcome else { continue };
            // A failure with no status is a closed output. That and a signal end the whole command.
            let is_the_end = failure.status == 0 || signals::exit_status() != 0;
            status = status.max(failure.report());
            if is_the_end {
                break;
            }
        }
        if status == 0 { Ok(()) } else { Err(Failure { status, message: None }) }
    }
}
