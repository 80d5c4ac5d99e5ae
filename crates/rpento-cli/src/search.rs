//! `rpento search`.

use std::io::{self, Write};

use rpento::analysis::{Search, SearchJob, common_name};
use rpento::checkpoint::Checkpoint;
use rpento::format::Reader;
use rpento::large::Team;
use rpento::{Int, Rule, Topology};

use crate::analyse::census_as_json;
use crate::failure::{Failure, Outcome, tell};
use crate::json::{Fields, array, quoted};
use crate::progress::Progress;
use crate::saving::Saver;
use crate::table::{grouped, print_columns, print_facts};
use crate::{arguments, signals};

pub fn search(arguments: &arguments::Search, team: Option<&dyn Team>, quiet: bool) -> Outcome {
    let (rule, seed, mut saver) =
        (rule(arguments)?, arguments.seed.as_deref(), Saver::new(&arguments.saving, team));
    let is_leader = saver.is_leader();
    let mut search = match arguments.saving.checkpoint.as_ref().filter(|_| is_leader) {
        Some(path) => {
            saver.hold(Checkpoint::for_search(path, &rule, arguments.symmetry, seed, arguments.soups))?
        }
        None => Search::new(&rule, arguments.symmetry, &seed.map_or_else(Search::random_seed, String::from))?,
    };
    if search.totals().soups > 0 && !quiet {
        tell(format_args!("carrying on after {} soups", search.totals().soups));
    }
    if let Some(count) = arguments.resources.threads {
        search = search.threads(count.into());
    }

    let progress = Progress::new("soup", &Int::ZERO, !quiet);
    let stop = {
        let control = &mut arguments.resources.control(signals::catch()?, &progress);
        let job = &mut SearchJob::new(&mut search, team)?;
        let driver = job.driver(arguments.soups.saturating_sub(job.search().totals().soups))?;
        saver.drive(job, driver, control, &progress, |_| Ok(()))?
    };
    drop(progress);
    match (is_leader, arguments.json) {
        (true, true) => as_json(&search, arguments, &rule).with("complete", stop.is_none()).print()?,
        (true, false) => print(&search, arguments, &rule)?,
        (false, _) => {}
    }
    saver.finish(stop.map(|cause| {
        Failure::from(cause).about(format_args!("stopped after {} soups", search.totals().soups))
    }))
}

fn rule(arguments: &arguments::Search) -> Outcome<Rule> {
    match arguments.rules.iter().fold(Reader::new(), Reader::rules_folder).parse_rule(&arguments.rule)? {
        (rule, None | Some(Topology::INFINITE)) => Ok(rule),
        _ => Err(Failure::usage("soups are searched on the infinite plane; leave the grid out of --rule")),
    }
}

fn as_json(search: &Search, arguments: &arguments::Search, rule: &Rule) -> Fields {
    let totals = search.totals();
    let names = |soups: &[u64]| array(soups.iter().map(|&soup| quoted(&search.soup_name(soup))));
    let lived = |&(soup, lifespan): &(u64, u64)| {
        Fields::new().with("soup", quoted(&search.soup_name(soup))).with("lifespan", lifespan)
    };
    Fields::new()
        .with("seed", quoted(search.seed()))
        .with("soups", totals.soups)
        .with("rule", quoted(&rule.to_string()))
        .with("symmetry", quoted(&arguments.symmetry.to_string()))
        .with("census", census_as_json(&totals.census))
        .with(
            "samples",
            totals
                .census
                .iter()
                .fold(Fields::new(), |fields, (code, _)| fields.with(code, names(&totals.samples[code]))),
        )
        .with("longest_lived", array(totals.longest_lived.iter().map(lived)))
        .with("unsettled", totals.unsettled)
        .with("unsettled_samples", names(&totals.unsettled_samples))
}

fn print(search: &Search, arguments: &arguments::Search, rule: &Rule) -> io::Result<()> {
    let (totals, out) = (search.totals(), &mut io::BufWriter::new(io::stdout().lock()));
    let mut facts = vec![
        ("seed", search.seed().to_owned()),
        ("rule", rule.to_string()),
        ("symmetry", arguments.symmetry.to_string()),
        ("soups", grouped(totals.soups)),
    ];
    facts.extend(totals.unsettled_samples.first().map(|&soup| {
        ("unsettled", format!("{}, such as {}", grouped(totals.unsettled), search.soup_name(soup)))
    }));
    print_facts(out, &facts)?;
    let objects = totals.census.iter().map(|(code, count)| {
        [
            grouped(count),
            code.into(),
            common_name(code).unwrap_or("").into(),
            search.soup_name(totals.samples[code][0]),
        ]
    });
    print_columns(out, ["count", "apgcode", "name", "first soup"], objects)?;
    let lived = totals
        .longest_lived
        .iter()
        .take(3)
        .map(|&(soup, lifespan)| [grouped(lifespan), search.soup_name(soup)]);
    print_columns(out, ["lifespan", "longest-lived"], lived)?;
    out.flush()
}
