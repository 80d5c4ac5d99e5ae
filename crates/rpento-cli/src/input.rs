//! Turning INPUT and the flags about it into documents.

use std::io::{self, IsTerminal};
use std::path::Path;

use rpento::format::{Document, Reader};
use rpento::{Edges, Pattern, Topology};

use crate::arguments::{EdgesChoice, Reading};
use crate::failure::{Failure, Outcome, tell};

pub fn is_soup(input: Option<&Path>) -> bool {
    input.is_some_and(|path| path.to_string_lossy().starts_with("soup:") && !path.exists())
}

/// A reader that leaves an input's rule as it is.
pub fn plain_reader(flags: &Reading) -> Reader {
    flags
        .memory
        .into_iter()
        .fold(flags.rules.iter().fold(Reader::new(), Reader::rules_folder), Reader::memory_limit)
}

fn reader(flags: &Reading) -> Reader {
    let reader =
        plain_reader(flags).clip(flags.clip).soup(flags.seed.unwrap_or(0), flags.density.unwrap_or(0.5));
    flags.rule.iter().fold(reader, Reader::rule)
}

pub fn read(input: Option<&Path>, flags: &Reading, quiet: bool) -> Outcome<Vec<Document>> {
    if flags.edges.is_some() && flags.rule.as_ref().is_some_and(|rule| rule.contains(':')) {
        return Err(Failure::usage(
            "--edges and a grid suffix in --rule both choose the grid; give one of them",
        ));
    }
    if input.is_none() && io::stdin().is_terminal() {
        return Err(Failure::usage("no input; give a file, a name from `rpento list`, or pipe a pattern in"));
    }
    if let Some(folder) = flags.rules.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::new("--rules needs a folder, and this is not one").about(folder.display()));
    }
    let reader = reader(flags);

    let path = input.filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), Path::to_string_lossy);
    let loaded = path.map_or_else(|| reader.read(io::stdin().lock()), |path| reader.load(path));
    let mut documents = loaded
        .map_err(|error| match error.io_error().map(io::Error::kind) {
            Some(io::ErrorKind::NotFound) => {
                Failure::new("no such file, and no built-in pattern of that name (see `rpento list`)")
            }
            _ => error.into(),
        })
        .map_err(|failure| failure.about(&name))?;

    if !quiet && !is_soup(input) && (flags.seed.is_some() || flags.density.is_some()) {
        tell("warning: --seed and --density apply only to soup:WxH");
    }
    for Document { pattern, warnings, .. } in &mut documents {
        warnings
            .iter()
            .filter(|_| !quiet)
            .for_each(|warning| tell(format_args!("warning: {name}: {warning}")));
        let placed = match flags.edges {
            Some(EdgesChoice::Dead) => pattern.bound(Edges::Dead),
            Some(EdgesChoice::Wrap) => pattern.bound(Edges::Wrap),
            Some(EdgesChoice::None) => pattern.set_topology(Topology::INFINITE),
            None => Ok(()),
        };
        placed.map_err(|error| Failure::from(error).about(&name))?;
    }
    Ok(documents)
}

/// For the commands that take one pattern.
pub fn read_one(input: Option<&Path>, flags: &Reading, quiet: bool) -> Outcome<Pattern> {
    match <[Document; 1]>::try_from(read(input, flags, quiet)?) {
        Ok([document]) => Ok(document.pattern),
        Err(documents) => {
            Err(Failure::new(format!("the input has {} boards, and this command takes one", documents.len())))
        }
    }
}
