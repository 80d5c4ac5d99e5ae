//! Printing what a search has found.

use std::io::{self, Write};

use rpento::analysis::{Search, Totals, common_name};

use super::arguments;
use crate::analyse::census_as_json;
use crate::json::{Fields, array, or_null, quoted};
use crate::table::{grouped, print_columns, print_facts};

pub fn print(search: &Search, arguments: &arguments::Search, is_complete: bool) -> io::Result<()> {
    let is_listed = |&(code, _): &(&str, u64)| !arguments.rare || Totals::is_a_find(code);
    let census = Vec::from_iter(search.totals().census.iter().filter(is_listed));
    if arguments.json {
        as_json(search, arguments, &census).with("complete", is_complete).print()
    } else {
        print_tables(search, arguments, &census)
    }
}

/// Writes a line to standard error for each find in the soups from the `first` on, if it is among the first of its code.
pub fn announce_finds(search: &Search, first: u64) {
    let totals = search.totals();
    let samples = totals.samples.iter().chain(&totals.notable_samples);
    let finds = samples.flat_map(|(code, soups)| soups.iter().map(move |&soup| (soup, code)));
    let mut finds = Vec::from_iter(finds.filter(|&(soup, code)| soup >= first && Totals::is_a_find(code)));
    finds.sort_unstable();
    for (soup, code) in finds {
        let name = common_name(code).map_or(String::new(), |name| format!(" ({name})"));
        // Every rank tells of its own finds.
        _ = writeln!(io::stderr(), "found {code}{name} in {}", search.soup_name(soup));
    }
}

fn as_json(search: &Search, arguments: &arguments::Search, census: &[(&str, u64)]) -> Fields {
    let (totals, is_seeded) = (search.totals(), arguments.from.is_none());
    let names = |soups: &[u64]| array(soups.iter().map(|&soup| quoted(&search.soup_name(soup))));
    let lived = |&(soup, lifespan): &(u64, u64)| {
        Fields::new().with("soup", quoted(&search.soup_name(soup))).with("lifespan", lifespan)
    };
    let samples = census
        .iter()
        .fold(Fields::new(), |fields, (code, _)| fields.with(code, names(&totals.samples[*code])));
    let notable_samples = totals
        .notable_samples
        .iter()
        .fold(Fields::new(), |fields, (code, soups)| fields.with(code, names(soups)));
    Fields::new()
        .with("seed", or_null(is_seeded.then(|| quoted(search.seed()))))
        .with("soups", totals.soups)
        .with("rule", quoted(&search.rule().to_string()))
        .with("symmetry", or_null(is_seeded.then(|| quoted(&arguments.symmetry.to_string()))))
        .with("census", census.iter().fold(Fields::new(), |fields, (code, count)| fields.with(code, count)))
        .with("samples", samples)
        .with("longest_lived", array(totals.longest_lived.iter().map(lived)))
        .with("unsettled", totals.unsettled)
        .with("unsettled_samples", names(&totals.unsettled_samples))
        .with("notable", census_as_json(&totals.notable))
        .with("notable_samples", notable_samples)
        .with("explosive", search.is_explosive())
}

fn print_tables(search: &Search, arguments: &arguments::Search, census: &[(&str, u64)]) -> io::Result<()> {
    let (totals, out) = (search.totals(), &mut io::BufWriter::new(io::stdout().lock()));
    let is_seeded = arguments.from.is_none();
    let mut facts = Vec::from_iter(is_seeded.then(|| ("seed", search.seed().to_owned())));
    facts.push(("rule", search.rule().to_string()));
    facts.extend(is_seeded.then(|| ("symmetry", arguments.symmetry.to_string())));
    facts.push(("soups", grouped(totals.soups)));
    facts.extend(totals.unsettled_samples.first().map(|&soup| {
        ("unsettled", format!("{}, such as {}", grouped(totals.unsettled), search.soup_name(soup)))
    }));
    facts.extend(
        search.is_explosive().then(|| ("verdict", "explosive: most soups explode, and never settle".into())),
    );
    facts.extend(
        (arguments.rare && census.is_empty() && totals.notable_samples.is_empty())
            .then(|| ("finds", "none".into())),
    );
    print_facts(out, &facts)?;

    if !census.is_empty() {
        let objects = census.iter().map(|&(code, count)| {
            [
                grouped(count),
                code.into(),
                common_name(code).unwrap_or("").into(),
                search.soup_name(totals.samples[code][0]),
            ]
        });
        print_columns(out, ["count", "apgcode", "name", "first soup"], objects)?;
    }
    if !totals.notable_samples.is_empty() {
        let notable = Vec::from_iter(totals.notable.iter()).into_iter();
        let rows = notable.map(|(code, count)| {
            [grouped(count), code.into(), search.soup_name(totals.notable_samples[code][0])]
        });
        print_columns(out, ["count", "notable", "first soup"], rows)?;
    }
    if !totals.longest_lived.is_empty() && !arguments.rare {
        let lived = totals
            .longest_lived
            .iter()
            .take(3)
            .map(|&(soup, lifespan)| [grouped(lifespan), search.soup_name(soup)]);
        print_columns(out, ["lifespan", "longest-lived"], lived)?;
    }
    out.flush()
}
