//! Saving a run or a search as it goes, so that it can carry on after a crash.
//!
//! ```
//! use rpento::checkpoint::Checkpoint;
//! use rpento::{Pattern, Universe};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("acorn.checkpoint");
//! let (start, end) = (Pattern::builtin("acorn").unwrap(), 5000.into());
//! let (mut checkpoint, pattern) = Checkpoint::for_run(&path, start.clone(), &end)?;
//! let mut universe = Universe::new(pattern)?;
//! universe.advance(1000)?;
//! checkpoint.save(&universe.snapshot()?)?;
//! drop(checkpoint);
//!
//! let (checkpoint, pattern) = Checkpoint::for_run(&path, start, &end)?;
//! assert_eq!(*pattern.generation(), 1000);
//! checkpoint.remove()?;
//! # Ok::<(), rpento::Error>(())
//! ```

mod run;
mod search;
mod store;
mod sum;

use std::io::Read;
use std::path::Path;

use store::CheckpointFile;
use sum::damaged;

use crate::format::CHECKPOINT_TITLE as TITLE;
use crate::sys::Team;
use crate::{Error, Result};

/// The latest format. The formats differ only in how a search counts, so a run is still saved in the first.
const LATEST_FORMAT: u32 = 3;
const FORMAT_OF_A_RUN: u32 = 1;

/// The one file in which a job is saved. Only one process can hold it.
///
/// A file that is damaged, from another job or from a later version is refused, and is never overwritten.
/// A save replaces the file only once the new one is whole and on the disk.
#[derive(Debug)]
pub struct Checkpoint {
    store: CheckpointFile,
    job: JobDescription,
    recount: Option<Box<Recount>>,
}

/// A search that is being counted again from its seed, because its saved totals are not what it would count now.
/// Their file is left as it is until the count has caught up.
#[derive(Debug)]
struct Recount {
    /// How many soups the saved totals have.
    soups: u64,
    /// Where the new count is saved meanwhile, so that it too can be stopped and carry on.
    checkpoint: Checkpoint,
}

/// Names and values that say which job a checkpoint is for.
type JobDescription = Vec<(&'static str, String)>;

/// The `name: value` lines at the start of a checkpoint.
struct CheckpointHeader(String);

impl CheckpointHeader {
    /// Each line is a comment of the file's own format, so it has a mark and a space before it.
    fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(|line| line.strip_prefix("#C ").or(line.strip_prefix("# ")))
    }

    fn format(&self) -> Option<u32> {
        self.lines().find_map(|line| line.strip_prefix(TITLE)?.parse().ok())
    }

    fn get(&self, name: &str) -> Result<&str> {
        self.lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
            .ok_or_else(|| damaged(format_args!("it has no {name}")))
    }
}

impl Checkpoint {
    /// Takes hold of `path`. If a checkpoint of this `job` is there, gives its header too.
    fn open(path: &Path, job: JobDescription, team: &dyn Team) -> Result<(Self, Option<CheckpointHeader>)> {
        let checkpoint =
            Self { store: team.agree(CheckpointFile::new(path, team.is_leader()))?, job, recount: None };
        if team.gather_numbers([path.try_exists()?.into()])?[0] == [0] {
            return Ok((checkpoint, None));
        }
        let mut file = checkpoint.store.read()?;
        let mut start = Vec::new();
        file.by_ref().take(sum::LONGEST_HEADER as u64).read_to_end(&mut start)?;
        let header = CheckpointHeader(String::from_utf8_lossy(&start).into_owned());
        match header.format() {
            None => {
                return Err(Error::invalid(
                    "this file is not a checkpoint, or is damaged; it is left as it is",
                ));
            }
            Some(version) if version > LATEST_FORMAT => {
                return Err(Error::unsupported(format!(
                    "the checkpoint has format {version}, from a later version of rpento"
                )));
            }
            Some(_) => sum::verify(start, file, team)?,
        }
        for (name, wanted) in &checkpoint.job {
            let found = header.get(name).unwrap_or("missing");
            if found != wanted && !(*name == "rule" && is_gollys_file_for(found, wanted)) {
                // A search that runs until it is stopped has the largest end that there is.
                let endless = u64::MAX.to_string();
                let [found, wanted] = [found, wanted].map(|value| match *name == "end" && value == endless {
                    true if header.get("kind").is_ok_and(|kind| kind == "search") => "open",
                    _ => value,
                });
                return Err(Error::invalid(format!(
                    "the checkpoint is from another job: its {name} is {found}, not {wanted}"
                )));
            }
        }
        Ok((checkpoint, Some(header)))
    }

    fn check_kind(&self, kind: &str) -> Result<()> {
        if self.job.contains(&("kind", kind.into())) {
            Ok(())
        } else {
            Err(Error::invalid(format!("this checkpoint was not opened for a {kind}")))
        }
    }

    /// The lines of a header, which ends with `state`.
    fn header(&self, format: u32, state: (&str, String)) -> Vec<String> {
        let fields = self.job.iter().chain([&state]).map(|(name, value)| format!("{name}: {value}"));
        [format!("{TITLE}{format}"), sum::BLANK_CHECKSUM.into()].into_iter().chain(fields).collect()
    }

    /// Waits until the last save is on the disk. A save returns before that, so that the job need not wait.
    pub fn flush(&mut self) -> Result<()> {
        if let Some(recount) = &mut self.recount {
            recount.checkpoint.flush()?;
        }
        self.store.flush()
    }

    /// Deletes the file, for a job whose result is safe.
    pub fn remove(self) -> Result<()> {
        if let Some(recount) = self.recount {
            recount.checkpoint.remove()?;
        }
        self.store.remove()
    }
}

/// A rule's spelling, which for a rule file is only its name, and so has a checksum of the file too.
fn describe(rule: &crate::Rule) -> String {
    let spelling = rule.to_string();
    match rule.file().or(Some(spelling.as_str()).filter(|spelling| spelling.len() > 1000)) {
        Some(text) => {
            format!("{} ({:08x})", crate::basics::excerpt(&spelling), crc32fast::hash(text.as_bytes()))
        }
        None => spelling,
    }
}

/// Whether a checkpoint describes the `built_in` rule by the file that Golly has for one of its names, as it may for
/// `StarWars`. The two give the same cells.
fn is_gollys_file_for(described: &str, built_in: &str) -> bool {
    let name = described.split(' ').next().unwrap_or("");
    crate::Rule::from_notation(name).is_ok_and(|rule| describe(&rule) == built_in)
        && crate::format::supplied_rule(name).is_some_and(|rule| describe(&rule) == described)
}
