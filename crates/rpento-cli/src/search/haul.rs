//! `--haul`: writing the file without the loss of an earlier one.

use std::io::Write;
use std::path::{Path, PathBuf};

use rpento::analysis::Search;
use rpento::format::OutputFile;

use super::arguments;
use crate::arguments::Reading;
use crate::failure::{Failure, Outcome};
use crate::{output, overwriting};

/// Finds any reason why the haul of `search` could not be written, before the time is spent on it.
pub fn check(search: &Search, arguments: &arguments::Search) -> Outcome {
    let Some(path) = &arguments.haul else { return Ok(()) };
    // To open a named pipe would be to wait for its reader, and to close it again would send that away.
    if !OutputFile::is_stream(path) || path.is_dir() {
        OutputFile::create(path).map_err(|error| Failure::from(error).about(path.display()))?;
    }
    check_nothing_is_lost(search, path, arguments.soups.unwrap_or(u64::MAX), arguments)
}

/// Refuses a `--haul` that is the name of something else.
pub fn check_name(arguments: &arguments::Search) -> Outcome {
    let Some(path) = &arguments.haul else { return Ok(()) };
    let others = [&arguments.saving.checkpoint, &arguments.from];
    if others.into_iter().flatten().any(|other| output::could_replace(path, other)) {
        return Err(Failure::usage("--haul needs a file that is neither the checkpoint nor the soups"));
    }
    if let Some(soups) = &arguments.from {
        overwriting::check_other(
            path,
            Some(soups),
            &Reading { force: arguments.force, ..Reading::default() },
        )?;
    }
    if path == Path::new("-") {
        return Err(Failure::usage("--haul needs a file, since the totals go to standard output"));
    }
    Ok(())
}

/// Writes the haul. If it turns out to have less than the one that is there, it is written beside that instead.
pub fn write(search: &Search, arguments: &arguments::Search) -> Outcome {
    let Some(path) = &arguments.haul else { return Ok(()) };
    let write_to = |path: &Path| {
        output::write_file(path, |file| Ok(file.write_all(search.haul().as_bytes())?))?;
        // The checkpoint is about to be removed, and the haul must not be lost with it in a power cut.
        output::sync(path).map_err(|error| Failure::from(error).about(path.display()))
    };
    match check_nothing_is_lost(search, path, search.totals().soups, arguments) {
        Ok(()) => write_to(path),
        Err(refusal) if search.totals().soups == 0 => Err(refusal),
        Err(refusal) => {
            let beside = unused_name(path);
            write_to(&beside)?;
            Err(refusal.and(format_args!("the new haul is in {}", beside.display())))
        }
    }
}

fn check_nothing_is_lost(search: &Search, path: &Path, soups: u64, arguments: &arguments::Search) -> Outcome {
    if arguments.force {
        return Ok(());
    }
    search.check_can_replace_haul(path, soups).map_err(|error| Failure::from(error).about(path.display()))
}

/// For `haul.txt`, the first of `haul.2.txt`, `haul.3.txt` and so on that is not taken.
fn unused_name(path: &Path) -> PathBuf {
    let extension = path.extension().map_or(String::new(), |extension| format!(".{}", extension.display()));
    let mut names = (2u64..).map(|number| path.with_extension(format!("{number}{extension}")));
    names.find(|name| !name.exists()).expect("a folder has only so many files")
}
