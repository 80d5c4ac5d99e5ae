//! `rpento objects`, `rpento find` and `rpento replace`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use rpento::analysis::{Finder, Match, Objects, PlacedObject};
use rpento::format::Document;
use rpento::{Control, Int, Pattern, Rect};

use crate::analyse::{census_as_json, print_census};
use crate::arguments::{INPUT, Reading, Resources, Run, Writing, bounded_count, count};
use crate::failure::{Failure, Outcome, tell};
use crate::json::{or_null, quoted};
use crate::progress::Progress;
use crate::signals::Interruptible;
use crate::table::{grouped, print_columns, print_facts};
use crate::{input, overwriting, run, signals};

/// More matches than this are only counted, in a table and in JSON.
const MOST_IN_A_TABLE: u64 = 10_000;
const MOST_IN_JSON: u64 = 1_000_000;

#[derive(Args)]
pub struct ObjectsArguments {
    /// Look for periods of up to N
    #[arg(long, value_name = "N", default_value = "256", value_parser = period)]
    max_period: u64,
    #[command(flatten)]
    pub subject: Subject,
}

#[derive(Args)]
pub struct FindArguments {
    /// What to look for, given as INPUT is
    needle: PathBuf,
    /// Take the needle only as it is given, and in no other phase or orientation
    #[arg(long)]
    exact: bool,
    /// Count the matches, and do not list them
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    pub subject: Subject,
}

// The pattern that is looked at.
#[derive(Args)]
pub struct Subject {
    #[arg(help = INPUT)]
    input: Option<PathBuf>,
    /// Advance the input by N generations first
    #[arg(short, long, value_name = "N", value_parser = count, default_value = "0", allow_negative_numbers = true)]
    generations: Int,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct ReplaceArguments {
    /// What to look for, given as INPUT is
    old: PathBuf,
    /// What to put in its place; the two line up by their own coordinates
    new: PathBuf,
    #[arg(help = INPUT)]
    input: Option<PathBuf>,
    /// Take OLD only as it is given, and in no other phase or orientation
    #[arg(long)]
    exact: bool,
    /// Write the result there, in the format of its extension (.gz on top of any)
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Print a summary, as one JSON object a line, instead of the pattern
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Add the live cells to the summary
    #[arg(long, requires = "json", help_heading = "Output")]
    cells: bool,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

fn period(text: &str) -> Result<u64, String> {
    let period = bounded_count(text)?;
    if (1..=1 << 20).contains(&period) { Ok(period) } else { Err("a period is from 1 to 2^20".into()) }
}

impl Subject {
    fn read(&self, quiet: bool) -> Outcome<Pattern> {
        input::read_one(self.input.as_deref(), &self.reading, &self.resources, quiet)
    }

    /// What `ask` says of the `pattern`, once that has been advanced.
    fn answer<T>(
        &self,
        mut pattern: Pattern,
        quiet: bool,
        ask: impl FnOnce(&Pattern, &Control<'_>) -> rpento::Result<T>,
    ) -> Outcome<T> {
        let progress = Progress::new("generation", pattern.generation(), !quiet);
        let control = &mut self.resources.control(signals::catch()?, &progress);
        if self.generations > 0 {
            let mut universe = self.resources.builder(&self.reading).build(pattern)?;
            universe.advance_with(&self.generations, control)?;
            pattern = universe.into_pattern()?;
        }
        Ok(ask(&pattern, control)?)
    }
}

fn standard_output() -> impl Write {
    BufWriter::with_capacity(64 << 10, Interruptible::new(io::stdout().lock()))
}

/// Writes a JSON list without holding all its text.
fn write_list<T>(
    out: &mut dyn Write,
    items: &[T],
    write_item: impl Fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write_item(out, item)?;
    }
    out.write_all(b"]")
}

pub fn objects(ObjectsArguments { max_period, subject }: &ObjectsArguments, quiet: bool) -> Outcome {
    let Objects { census, objects, unidentified, .. } =
        subject.answer(subject.read(quiet)?, quiet, |pattern, control| {
            pattern.objects_with(*max_period, control)
        })?;
    let out = &mut standard_output();
    if subject.json {
        write!(out, r#"{{"census":{},"objects":"#, census_as_json(&census))?;
        write_list(out, &objects, |out, object| {
            let PlacedObject { apgcode, bounds: Rect { x, y, width, height }, period, dx, dy, .. } = object;
            write!(out, r#"{{"apgcode":"{apgcode}","name":{},"#, or_null(object.name().map(quoted)))?;
            write!(
                out,
                r#""x":{x},"y":{y},"width":{width},"height":{height},"period":{period},"dx":{dx},"dy":{dy}}}"#
            )
        })?;
        writeln!(out, r#","unidentified":{unidentified}}}"#)?;
        return Ok(out.flush()?);
    }
    print_facts(out, &[("objects", grouped(objects.len())), ("other cells", grouped(unidentified))])?;
    if !objects.is_empty() {
        print_census(out, &census)?;
        let rows = objects.iter().map(|object| {
            let PlacedObject { apgcode, bounds: Rect { x, y, width, height }, period, dx, dy, .. } = object;
            let moves = if (*dx, *dy) == (0, 0) { String::new() } else { format!("({dx}, {dy})") };
            let name = object.name().unwrap_or(apgcode).into();
            [x.to_string(), y.to_string(), format!("{width} x {height}"), period.to_string(), moves, name]
        });
        print_columns(out, ["x", "y", "size", "period", "moves", "object"], rows)?;
    }
    Ok(out.flush()?)
}

pub fn find(
    FindArguments { needle, exact, count: only_counts, subject }: &FindArguments,
    quiet: bool,
) -> Outcome {
    let pattern = subject.read(quiet)?;
    let finder =
        Finder::new(&input::read_piece(needle, &subject.reading, &subject.resources, pattern.rule(), quiet)?)
            .exact(*exact);
    let matches = subject.answer(pattern, quiet, |pattern, control| finder.find_in(pattern, control))?;
    let most = if subject.json { MOST_IN_JSON } else { MOST_IN_A_TABLE };
    // The count is worth having even if there is no room for the list.
    let list = (!only_counts && *matches.count() <= most).then(|| matches.list().ok()).flatten();
    if list.is_none() && !only_counts && !quiet {
        tell(match subject.json || *matches.count() > MOST_IN_JSON {
            true => "the matches are too many to list; `convert --region` cuts out a part to look in",
            false => "the matches are too many for a table; --json lists them",
        });
    }

    let out = &mut standard_output();
    if subject.json {
        write!(out, r#"{{"count":{},"matches":"#, matches.count())?;
        match &list {
            Some(list) => write_list(out, list, |out, Match { x, y, orientation, phase, .. }| {
                write!(out, r#"{{"x":{x},"y":{y},"orientation":{orientation},"phase":{phase}}}"#)
            }),
            None => write!(out, "null"),
        }?;
        writeln!(out, "}}")?;
    } else {
        print_facts(out, &[("count", grouped(matches.count()))])?;
        if let Some(list) = list.filter(|list| !list.is_empty()) {
            let rows = list.iter().map(|Match { x, y, orientation, phase, .. }| {
                [x.to_string(), y.to_string(), orientation.to_string(), phase.to_string()]
            });
            print_columns(out, ["x", "y", "orientation", "phase"], rows)?;
        }
    }
    Ok(out.flush()?)
}

pub fn replace(arguments: ReplaceArguments, quiet: bool) -> Outcome {
    let ReplaceArguments { old, new, input, exact, output, json, cells, writing, resources, reading } =
        arguments;
    let generations = Some(Int::ZERO);
    let arguments =
        &Run { input, output, json, cells, writing, resources, reading, generations, ..Run::default() };
    let Run { reading, resources, .. } = arguments;
    if let Some(output) = arguments.output_file() {
        [&old, &new].iter().try_for_each(|piece| overwriting::check_other(output, Some(piece), reading))?;
    }
    let mut document = Document::only(input::read(arguments.input.as_deref(), reading, resources, quiet)?)?;
    let [old, new] =
        [old, new].map(|piece| input::read_piece(&piece, reading, resources, document.pattern.rule(), quiet));
    let (finder, new) = (Finder::new(&old?).exact(exact), new?);

    let (interrupted, progress) = (signals::catch()?, Progress::new("", &Int::ZERO, false));
    let control = resources.control(interrupted, &progress);
    let matches = finder.find_in(&document.pattern, &control)?;
    document.pattern = matches.replaced_by(&new, &control).map_err(Failure::from)?;
    if *matches.count() == 0 && !quiet {
        tell("warning: nothing was found to replace");
    }
    drop(matches);
    run::write(arguments, vec![document], interrupted, quiet)
}
