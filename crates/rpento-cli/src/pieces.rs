//! `rpento objects`, `rpento find` and `rpento replace`.

use std::path::PathBuf;

use clap::Args;
use rpento::analysis::{Finder, Match};
use rpento::format::Document;
use rpento::report::Report;
use rpento::{Control, Int, Pattern};
use serde::Serialize;

use crate::arguments::{INPUT, Reading, Resources, Run, Writing, bounded_count, count};
use crate::failure::{Failure, Outcome, tell};
use crate::progress::ProgressLine;
use crate::{input, overwriting, print, run, signals};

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
        let progress = ProgressLine::new("generation", pattern.generation(), !quiet);
        let control = &mut self.resources.control(signals::catch()?, &progress);
        if self.generations > 0 {
            let mut universe = self.resources.builder(&self.reading).build(pattern)?;
            universe.advance_with(&self.generations, control)?;
            pattern = universe.into_pattern()?;
        }
        Ok(ask(&pattern, control)?)
    }
}

pub fn objects(ObjectsArguments { max_period, subject }: &ObjectsArguments, quiet: bool) -> Outcome {
    let found = subject
        .answer(subject.read(quiet)?, quiet, |pattern, control| pattern.objects_with(*max_period, control))?;
    Ok(if subject.json { print::json(&found) } else { print::report(Report::of_objects(&found)) }?)
}

#[derive(Serialize)]
struct MatchList<'a> {
    count: &'a Int,
    matches: Option<Vec<Match>>,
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
        tell(if subject.json || *matches.count() > MOST_IN_JSON {
            "the matches are too many to list; `convert --region` cuts out a part to look in"
        } else {
            "the matches are too many for a table; --json lists them"
        });
    }
    if subject.json {
        Ok(print::json(MatchList { count: matches.count(), matches: list })?)
    } else {
        Ok(print::report(Report::of_matches(matches.count(), &list.unwrap_or_default()))?)
    }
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

    let (interrupted, progress) = (signals::catch()?, ProgressLine::new("", &Int::ZERO, false));
    let control = resources.control(interrupted, &progress);
    let matches = finder.find_in(&document.pattern, &control)?;
    document.pattern = matches.replaced_by(&new, &control).map_err(Failure::from)?;
    if *matches.count() == 0 && !quiet {
        tell("warning: nothing was found to replace");
    }
    drop(matches);
    run::write(arguments, vec![document], interrupted, quiet)
}
