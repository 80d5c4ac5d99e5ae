//! `rpento search`. [`haul`] writes what it finds to a file.

pub mod arguments;
mod haul;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use rpento::analysis::{Findings, Search, SearchJob, SoupStream, Symmetry, common_name};
use rpento::checkpoint::Checkpoint;
use rpento::driver::Job;
use rpento::format::{Input, Reader};
use rpento::large::Team;
use rpento::report::Report;
use rpento::{Control, Int, Rule, Topology};
use serde_json::json;

use crate::failure::{Failure, Outcome, tell};
use crate::job::Saveable;
use crate::print::{self, Joined};
use crate::progress::ProgressLine;
use crate::saving::{Saver, is_a_stop};
use crate::signals;

/// A program that pipes in soups is likely to make the same slip in each.
const MOST_WARNINGS: usize = 10;

pub fn search(arguments: &arguments::Search, team: Option<&dyn Team>, quiet: bool) -> Outcome {
    let mut saver = Saver::new(&arguments.saving, team);
    haul::check_name(arguments)?;

    let progress = ProgressLine::new("soup", &Int::ZERO, !quiet);
    let progress =
        if arguments.soups.is_none() || arguments.from.is_some() { progress.endless() } else { progress };
    let mut control = arguments.resources.control(signals::catch()?, &progress);
    let (search, stop) = match &arguments.from {
        Some(path) => from_a_stream(path, arguments, &mut control, &progress, quiet)?,
        None => from_a_seed(arguments, team, &mut saver, &mut control, &progress, quiet)?,
    };
    drop(control);
    drop(progress);

    let written = if saver.is_leader() { write(&search, arguments, stop.is_none()) } else { Ok(()) };
    let stop = stop.map(|cause| cause.about(format_args!("stopped after {} soups", search.totals().soups)));
    match (written, stop) {
        (Err(failure), None) => Err(saver.keep(failure, |checkpoint| checkpoint.save_search(&search))),
        (Err(failure), Some(stop)) => {
            // A search that was stopped has been saved already, and its status says that it is unfinished.
            failure.report();
            saver.finish(Some(stop))
        }
        (Ok(()), stop) => saver.finish(stop),
    }
}

/// Writes the haul and prints the totals. Each is tried even if the other fails.
fn write(search: &Search, arguments: &arguments::Search, has_ended: bool) -> Outcome {
    let haul = haul::write(search, arguments);
    let is_cut_short = arguments.soups.is_none() && search.is_explosive();
    let result = &search.findings(arguments.rare);
    let printed = if arguments.json {
        print::json(Joined { result, more: json!({ "complete": has_ended && !is_cut_short }) })
    } else {
        print::report(Report::of_search(result))
    };
    haul.and(printed.map_err(Failure::from))
}

/// The search, and why it stopped early if it did.
type Ended = (Search, Option<Failure>);

fn from_a_seed(
    arguments: &arguments::Search,
    team: Option<&dyn Team>,
    saver: &mut Saver<'_>,
    control: &mut Control<'_>,
    progress: &ProgressLine,
    quiet: bool,
) -> Outcome<Ended> {
    let (rule, seed) = (rule(arguments)?.unwrap_or(Rule::LIFE), arguments.seed.as_deref());
    let soups = arguments.soups.unwrap_or(u64::MAX);
    let symmetry = arguments.density.into_iter().try_fold(arguments.symmetry, Symmetry::with_density)?;
    let search = match &arguments.saving.checkpoint {
        Some(path) if saver.is_leader() => {
            saver.hold(Checkpoint::for_search(path, &rule, symmetry, seed, soups))?
        }
        _ => Search::new(&rule, symmetry, &seed.map_or_else(Search::random_seed, String::from))?,
    };
    let mut search = with_threads(search, arguments);
    if saver.is_leader() {
        haul::check(&search, arguments)?;
    }
    let soups_to_recount = saver.soups_to_recount()?;
    if soups_to_recount > 0 && !quiet {
        tell(format_args!(
            "the checkpoint is from a release that counted differently, so its {soups_to_recount} soups are counted again from \
             the seed; its file is kept until then"
        ));
    }
    if search.totals().soups > 0 && !quiet {
        tell(format_args!("carrying on after {} soups", search.totals().soups));
    }

    let job = &mut Announcer { job: SearchJob::new(&mut search, team)?, is_wanted: arguments.rare, progress };
    // A stop in the trial is met again by the driver, which knows how to save.
    job.job.try_the_rule(control).or_else(|error| if is_a_stop(&error) { Ok(()) } else { Err(error) })?;
    let mut end = soups;
    if job.job.search().is_explosive() {
        let plan = match arguments.soups {
            Some(_) => "each is given up early",
            None => "give --soups to search it anyway",
        };
        // Even so, the soups of an older checkpoint are not to be lost.
        end = arguments.soups.unwrap_or(soups_to_recount);
        if !quiet {
            progress
                .aside(|| tell(format_args!("most soups explode under {rule}, and never settle; {plan}")));
        }
    } else if arguments.soups.is_none() && arguments.resources.time_limit.is_none() && !quiet {
        tell(format_args!(
            "searching the seed {} until stopped; Ctrl-C gives the totals",
            job.job.search().seed()
        ));
    }
    let driver = job.job.driver(end.saturating_sub(job.job.search().totals().soups))?;
    let stop = saver.drive(job, driver, control, progress, |_| Ok(()))?;
    Ok((search, stop.map(Failure::from)))
}

fn from_a_stream(
    path: &Path,
    arguments: &arguments::Search,
    control: &mut Control<'_>,
    progress: &ProgressLine,
    quiet: bool,
) -> Outcome<Ended> {
    let name = Input::from_argument(Some(path));
    let is_a_pipe = name == Input::StandardInput;
    let about_the_input = |error: rpento::Error| {
        if is_a_stop(&error) { Failure::from(error) } else { Failure::from(error).about(name) }
    };
    let reader = arguments.rule.iter().fold(plain_reader(arguments), Reader::rule);
    if is_a_pipe && io::stdin().is_terminal() {
        return Err(Failure::usage("--from - needs soups to be piped in"));
    }
    let mut stream = if is_a_pipe {
        SoupStream::new(|| Ok(io::stdin()), reader)?
    } else {
        let path = path.to_owned();
        SoupStream::new(|| File::open(path), reader)?
    };
    let rule = match rule(arguments)? {
        Some(rule) => rule,
        None => stream.first_rule(control).map_err(about_the_input)?.unwrap_or(Rule::LIFE),
    };
    let mut search = with_threads(Search::for_patterns(&rule)?, arguments);
    haul::check(&search, arguments)?;

    let job = &mut Announcer { job: SearchJob::new(&mut search, None)?, is_wanted: arguments.rare, progress };
    let mut run_all = || -> rpento::Result<()> {
        let (mut left, mut warnings_left) =
            (arguments.soups.unwrap_or(u64::MAX), if quiet { 0 } else { MOST_WARNINGS });
        while left > 0 {
            control.check()?;
            let Some(count) = job.job.take_from(&mut stream, left)? else { break };
            for warning in stream.warnings.drain(..).take(warnings_left) {
                warnings_left -= 1;
                progress.aside(|| tell(format_args!("warning: {name}: {warning}")));
            }
            job.job.driver(count)?.finish(job, control)?;
            left -= count;
        }
        Ok(())
    };
    let stop = run_all().err().map(about_the_input);
    job.catch_up()?;
    // Totals are worth giving after a fault, which may come hours into a stream, unless there are none.
    match stop {
        Some(fault) if search.totals().soups == 0 && fault.is_a_fault() => Err(fault),
        stop => Ok((search, stop)),
    }
}

fn with_threads(search: Search, arguments: &arguments::Search) -> Search {
    match arguments.resources.threads {
        Some(count) => search.threads(count.into()),
        None => search,
    }
}

fn plain_reader(arguments: &arguments::Search) -> Reader {
    arguments.rules.iter().fold(Reader::new(), Reader::rules_folder).force(arguments.force)
}

fn rule(arguments: &arguments::Search) -> Outcome<Option<Rule>> {
    match arguments.rule.as_ref().map(|rule| plain_reader(arguments).parse_rule(rule)).transpose()? {
        None => Ok(None),
        Some((rule, None | Some(Topology::INFINITE))) => Ok(Some(rule)),
        _ => Err(Failure::usage("soups are searched on the infinite plane; leave the grid out of --rule")),
    }
}

/// Writes a line to standard error for each find in the soups from the `first` on, if it is among the first of its code.
fn announce_finds(search: &Search, first: u64) {
    let (totals, mut finds) = (search.totals(), Vec::new());
    // New still lifes and oscillators of period 2 never stop coming, so they wait for the totals.
    let is_fine = |code: &str| !code.starts_with("xs") && !code.starts_with("xp2_") && totals.is_rare(code);
    for (code, soups) in totals.samples.iter().chain(&totals.notable_samples) {
        let new_soups = soups.iter().take(Findings::SAMPLES).filter(|&&soup| soup >= first && is_fine(code));
        finds.extend(new_soups.map(|&soup| (soup, code)));
    }
    finds.sort_unstable();
    for (soup, code) in finds {
        let name = common_name(code).map_or(String::new(), |name| format!(" ({name})"));
        // Every rank tells of its own finds.
        _ = writeln!(io::stderr(), "found {code}{name} in {}", search.soup_name(soup));
    }
}

/// A search that tells of the finds of each turn.
struct Announcer<'a> {
    job: SearchJob<'a>,
    is_wanted: bool,
    progress: &'a ProgressLine,
}

impl Job for Announcer<'_> {
    fn reached(&self) -> Int {
        self.job.reached()
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> rpento::Result<()> {
        let first = self.reached().to_u64().unwrap_or(u64::MAX);
        self.job.take_turn(until, control)?;
        if self.is_wanted {
            self.progress.aside(|| announce_finds(self.job.search(), first));
        }
        Ok(())
    }

    fn check_stop(&self, control: &Control<'_>) -> rpento::Result<()> {
        self.job.check_stop(control)
    }
}

impl Saveable for Announcer<'_> {
    fn catch_up(&mut self) -> rpento::Result<()> {
        self.job.catch_up()
    }

    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> rpento::Result<()> {
        checkpoint.save_search(self.job.search())
    }
}
