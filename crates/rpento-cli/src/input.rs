//! Turning INPUT and the flags about it into documents.

use std::io::{self, IsTerminal};
use std::path::Path;

use rpento::format::{Document, Input, Reader};
use rpento::large::{LargeBoard, Team};
use rpento::{Engine, ErrorKind, Pattern, Rule, Topology};

use crate::arguments::{EdgesChoice, Reading, Resources, Run};
use crate::failure::{Failure, Outcome, tell};

/// A reader that leaves an input's rule as it is.
pub fn plain_reader(flags: &Reading) -> Reader {
    let reader =
        flags.rules.iter().fold(Reader::new(), Reader::rules_folder).clip(flags.clip).force(flags.force);
    match flags.memory {
        Some(bytes) => reader.memory_limit(bytes),
        None => reader,
    }
}

fn reader(flags: &Reading) -> Reader {
    let mut reader = plain_reader(flags).soup(flags.seed.unwrap_or(0), flags.density.unwrap_or(0.5));
    reader = flags.rule.iter().fold(reader, Reader::rule);
    reader = flags.alive.iter().fold(reader, Reader::alive);
    reader = flags.symbols.iter().cloned().fold(reader, Reader::symbols);
    flags.member.iter().fold(reader, Reader::member).coordinates(flags.coordinates)
}

/// The rule of a command that has no input, and whose `work` is done on the infinite plane.
pub fn rule_of_the_plane(flags: &Reading, work: &str) -> Outcome<Rule> {
    match flags.rule.as_ref().map(|rule| plain_reader(flags).parse_rule(rule)).transpose()? {
        Some((_, Some(_))) => {
            Err(Failure::usage(format!("{work} on the infinite plane; leave the grid out of --rule")))
        }
        Some((rule, None)) => Ok(rule),
        None => Ok(Rule::LIFE),
    }
}

/// What `rpento run` works on.
pub enum Boards<'a> {
    Whole(Vec<Document>),
    Large(Box<LargeBoard<'a>>),
}

/// Checks the `flags` against each other and against the `inputs`. With none, standard input is to be read.
pub fn check(inputs: &[impl AsRef<Path>], flags: &Reading, quiet: bool) -> Outcome {
    if flags.edges.is_some() && flags.rule.as_ref().is_some_and(|rule| rule.contains(':')) {
        return Err(Failure::usage(
            "--edges and a grid suffix in --rule both choose the grid; give one of them",
        ));
    }
    if inputs.is_empty() && io::stdin().is_terminal() {
        return Err(Failure::usage("no input; give a file, a name from `rpento list`, or pipe a pattern in"));
    }
    if let Some(folder) = flags.rules.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::new("--rules needs a folder, and this is not one").about(folder.display()));
    }
    let has_a_soup = inputs.iter().any(|input| matches!(Input::from_string(input), Input::Soup(_)));
    if !quiet && !has_a_soup && (flags.seed.is_some() || flags.density.is_some()) {
        tell("warning: --seed and --density apply only to soup:WxH");
    }
    Ok(())
}

fn warn(warnings: &[String], input: Input<'_>, quiet: bool) {
    if !quiet {
        warnings.iter().for_each(|warning| tell(format_args!("warning: {input}: {warning}")));
    }
}

/// Gives a large board in a `team`, and for a bounded board that does not fit in memory.
pub fn read_for_run<'a>(arguments: &Run, team: Option<&'a dyn Team>, quiet: bool) -> Outcome<Boards<'a>> {
    let (input, flags) = (arguments.input(), &arguments.reading);
    check(arguments.input.as_slice(), flags, quiet)?;
    let is_dense = matches!(arguments.engine, Engine::Auto | Engine::Dense);
    if team.is_some() && (!is_dense || input == Input::StandardInput) {
        return Err(Failure::usage(
            "--mpi runs the dense engine, on a file or a soup that every rank can read",
        ));
    }
    let mut builder = LargeBoard::builder();
    if let Some(team) = team {
        builder = builder.team(team);
    }
    if let Some(count) = arguments.resources.threads {
        builder = builder.threads(count.into());
    }
    if let Some(folder) = arguments.output_folder() {
        builder = builder.scratch_folder(folder);
    }
    if let Some(edges) = flags.edges.and_then(EdgesChoice::bounded) {
        builder = builder.edges(edges);
    }

    let is_unbounded = matches!(flags.edges, Some(EdgesChoice::None));
    if is_dense
        && !is_unbounded
        && !arguments.cells
        && let Some(board) =
            builder.load(&reader(flags), input).map_err(|error| Failure::from(error).about(input))?
    {
        warn(&board.outline().warnings, input, quiet);
        return Ok(Boards::Large(board.into()));
    }
    let advice = "one bounded board in a file, such as a .pbm, or a soup with --edges, can be run from the disk by the dense engine";
    let documents = load(input, &reader(flags).whole_arrays(team.is_none()), flags.edges, quiet)
        .map_err(|failure| if failure.is_at_a_limit() { failure.and(advice) } else { failure })?;
    if team.is_none() {
        return Ok(Boards::Whole(documents));
    }
    let board =
        builder.build(&reader(flags), Document::only(documents)?).map_err(|error| match error.kind() {
            ErrorKind::Unsupported => Failure::usage(error).about("--mpi").and("add --edges dead or wrap"),
            _ => error.into(),
        });
    Ok(Boards::Large(board?.into()))
}

pub fn read(
    input: Option<&Path>,
    flags: &Reading,
    resources: &Resources,
    quiet: bool,
) -> Outcome<Vec<Document>> {
    let _watchdog = resources.watch_reading();
    check(input.as_slice(), flags, quiet).and_then(|()| read_whole(Input::from_argument(input), flags, quiet))
}

pub fn read_whole(input: Input<'_>, flags: &Reading, quiet: bool) -> Outcome<Vec<Document>> {
    load(input, &reader(flags), flags.edges, quiet)
}

/// Reads a second pattern, such as a needle, that goes with one under `rule`. It has that rule too unless it states its
/// own, and the flags that choose a grid leave it alone.
pub fn read_piece(
    input: &Path,
    flags: &Reading,
    resources: &Resources,
    rule: &Rule,
    quiet: bool,
) -> Outcome<Pattern> {
    let _watchdog = resources.watch_reading();
    let mut reader = plain_reader(flags).default_rule(rule.clone());
    if let Some(text) = &flags.rule {
        reader = reader.rule(text.split_once(':').map_or(text.as_str(), |(name, _)| name));
    }
    let input = Input::from_argument(Some(input));
    let documents = load(input, &reader, None, quiet)?;
    Ok(Document::only(documents).map_err(|error| Failure::from(error).about(input))?.pattern)
}

fn load(
    input: Input<'_>,
    reader: &Reader,
    edges: Option<EdgesChoice>,
    quiet: bool,
) -> Outcome<Vec<Document>> {
    let mut documents = reader
        .read_input(input)
        .map_err(|error| match error.io_error().map(io::Error::kind) {
            // What is missing may be the file of the rule instead.
            Some(io::ErrorKind::NotFound) if matches!(input, Input::File(path) if !path.exists()) => {
                let nearest = Pattern::nearest_builtin_name(&input.to_string());
                let advice = nearest.map_or(String::new(), |name| format!("; did you mean {name}?"));
                Failure::new(format!(
                    "no such file, and no built-in pattern of that name (see `rpento list`){advice}"
                ))
            }
            _ => error.into(),
        })
        .map_err(|failure| failure.about(input))?;

    for Document { pattern, warnings, .. } in &mut documents {
        warn(warnings, input, quiet);
        let placed = match edges.map(EdgesChoice::bounded) {
            Some(Some(edges)) => pattern.bound(edges),
            Some(None) => pattern.set_topology(Topology::INFINITE),
            None => Ok(()),
        };
        placed.map_err(|error| Failure::from(error).about(input))?;
    }
    Ok(documents)
}

/// For the commands that take one pattern.
pub fn read_one(
    input: Option<&Path>,
    flags: &Reading,
    resources: &Resources,
    quiet: bool,
) -> Outcome<Pattern> {
    Ok(Document::only(read(input, flags, resources, quiet)?)?.pattern)
}
