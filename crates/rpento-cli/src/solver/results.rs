//! Where the results of the two commands go.

use std::io::{self, Write};
use std::path::Path;

use rpento::{Int, Pattern, Universe};

use super::arguments::Results;
use crate::arguments::Run;
use crate::failure::Outcome;
use crate::output;

impl Results {
    /// The `run` of no generations that would give out a pattern in the same way.
    pub fn into_run(self) -> Run {
        let Self { output, json, cells, writing, .. } = self;
        Run { output, json, cells, writing, generations: Some(Int::ZERO), ..Run::default() }
    }
}

/// Puts what `write` writes at `path`, or for `-` on standard output.
pub fn write_to(path: &Path, write: impl FnOnce(&mut dyn Write) -> rpento::Result<()>) -> Outcome {
    if path == Path::new("-") {
        return Ok(write(&mut io::stdout().lock())?);
    }
    output::write_file(path, |file| Ok(write(file)?))
}

/// A `pattern` in the form that the output takes.
pub fn universe(pattern: Pattern) -> rpento::Result<Universe> {
    Universe::builder().threads(1).build(pattern)
}
