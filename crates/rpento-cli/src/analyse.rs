//! `rpento identify` and `rpento lifespan`.

use std::io::{self, Write};

use rpento::analysis::{Analyser, Census, Fate, Identity, Kind, common_name};
use rpento::{Control, Int, Pattern};

use crate::arguments::Analyse;
use crate::failure::Outcome;
use crate::json::{Fields, array, or_null, quoted};
use crate::progress::Progress;
use crate::table::{grouped, print_columns, print_each, print_facts};
use crate::{input, signals};

pub fn identify(arguments: &Analyse, quiet: bool) -> Outcome {
    for_each_pattern(arguments, quiet, Analyser::identify, |pattern, identity| {
        if arguments.json {
            identity_as_json(pattern, identity).print()
        } else {
            print_identity(&mut io::stdout().lock(), identity)
        }
    })
}

pub fn lifespan(arguments: &Analyse, quiet: bool) -> Outcome {
    for_each_pattern(arguments, quiet, Analyser::lifespan, |pattern, fate| {
        if arguments.json {
            fate_as_json(pattern, fate).print()
        } else {
            print_fate(&mut io::stdout().lock(), fate)
        }
    })
}

fn for_each_pattern<T>(
    arguments: &Analyse,
    quiet: bool,
    ask: fn(&Analyser, &Pattern, &mut Control<'_>) -> rpento::Result<T>,
    print: impl Fn(&Pattern, &T) -> io::Result<()>,
) -> Outcome {
    let documents = input::read(arguments.input.as_deref(), &arguments.reading, &arguments.resources, quiet)?;
    let mut analyser = Analyser::new().universe_options(arguments.resources.builder(&arguments.reading));
    if let Some(generations) = arguments.max_generations {
        analyser = analyser.max_generations(generations);
    }
    let interrupted = signals::catch()?;
    print_each(&documents, arguments.json, |document| {
        let progress = Progress::new("generation", &Int::ZERO, !quiet);
        let answer =
            ask(&analyser, &document.pattern, &mut arguments.resources.control(interrupted, &progress))?;
        drop(progress);
        Ok(print(&document.pattern, &answer)?)
    })
}

fn identity_as_json(pattern: &Pattern, identity: &Identity) -> Fields {
    let cycle = identity.cycle.as_ref();
    Fields::new()
        .with("kind", quoted(&identity.kind.to_string()))
        .with("period", or_null(cycle.map(|cycle| cycle.period)))
        .with("dx", or_null(cycle.map(|cycle| cycle.dx)))
        .with("dy", or_null(cycle.map(|cycle| cycle.dy)))
        .with("apgcode", or_null(cycle.and_then(|cycle| cycle.apgcode.as_deref()).map(quoted)))
        .with("name", or_null(cycle.and_then(|cycle| cycle.name()).map(quoted)))
        .with("speed", or_null(cycle.and_then(|cycle| cycle.speed()).as_deref().map(quoted)))
        .with("start", or_null(cycle.map(|cycle| cycle.start)))
        .with("min_population", or_null(cycle.map(|cycle| &cycle.min_population)))
        .with("max_population", or_null(cycle.map(|cycle| &cycle.max_population)))
        .with("heat", or_null(cycle.map(|cycle| cycle.heat)))
        .with("volatility", or_null(cycle.and_then(|cycle| cycle.volatility)))
        .with("generations", identity.generations)
        .with("rule", quoted(&pattern.rule_string()))
}

pub fn print_identity(out: &mut impl Write, identity: &Identity) -> io::Result<()> {
    let mut facts = vec![("kind", identity.kind.to_string().replace('-', " "))];
    match &identity.cycle {
        None => {
            facts[0].1 +=
                &format!(": it does not repeat within {} generations", grouped(identity.generations))
        }
        Some(cycle) if identity.kind == Kind::Empty => facts.push(("from generation", grouped(cycle.start))),
        Some(cycle) => {
            let (low, high) = (grouped(&cycle.min_population), grouped(&cycle.max_population));
            facts.extend(cycle.name().map(|name| ("name", name.into())));
            facts.extend(cycle.apgcode.clone().map(|code| ("apgcode", code)));
            facts.push(("period", grouped(cycle.period)));
            facts.extend(
                cycle
                    .speed()
                    .map(|speed| ("speed", format!("{speed}, by ({}, {}) in a period", cycle.dx, cycle.dy))),
            );
            facts.push(("from generation", grouped(cycle.start)));
            facts.push(("population", if low == high { low } else { format!("{low} to {high}") }));
            if identity.kind != Kind::StillLife {
                facts.push(("heat", format!("{:.2}", cycle.heat)));
                facts.extend(cycle.volatility.map(|volatility| ("volatility", format!("{volatility:.2}"))));
            }
        }
    }
    print_facts(out, &facts)
}

pub fn census_as_json(census: &Census) -> Fields {
    census.iter().fold(Fields::new(), |fields, (code, count)| fields.with(code, count))
}

fn fate_as_json(pattern: &Pattern, fate: &Fate) -> Fields {
    let settled = fate.settled.as_ref();
    Fields::new()
        .with("settled", settled.is_some())
        .with("lifespan", or_null(settled.map(|settled| settled.lifespan)))
        .with("population", or_null(settled.map(|settled| &settled.population)))
        .with("peak_population", or_null(settled.map(|settled| &settled.peak_population)))
        .with("peak_generation", or_null(settled.map(|settled| settled.peak_generation)))
        .with("census", or_null(settled.and_then(|settled| settled.census.as_ref()).map(census_as_json)))
        .with(
            "growth",
            or_null(
                settled.is_none().then(|| {
                    array(fate.growth.iter().map(|(age, population)| format!("[{age},{population}]")))
                }),
            ),
        )
        .with("rule", quoted(&pattern.rule_string()))
}

pub fn print_fate(out: &mut impl Write, fate: &Fate) -> io::Result<()> {
    let Some(settled) = &fate.settled else {
        let last = fate.growth.last().map_or(0, |(age, _)| *age);
        writeln!(out, "not shown to settle within {} generations", grouped(last))?;
        // A few points, each at about half the age of the next, show how fast it grows.
        let mut shown = Vec::new();
        for point in fate.growth.iter().rev() {
            if point.0 == 0
                || shown.len() < 4 && shown.last().is_none_or(|(later, _): &(u64, _)| point.0 <= later / 2)
            {
                shown.push(point.clone());
            }
        }
        let rows = shown.iter().rev().map(|(age, population)| [grouped(age), grouped(population)]);
        return print_columns(out, ["generation", "population"], rows);
    };
    let peak =
        format!("{} at generation {}", grouped(&settled.peak_population), grouped(settled.peak_generation));
    print_facts(
        out,
        &[
            ("lifespan", grouped(settled.lifespan)),
            ("population", grouped(&settled.population)),
            ("peak", peak),
        ],
    )?;
    match &settled.census {
        None => writeln!(
            out,
            "\nThere is no census: what is left depends on a grid's edges, or is too large to take apart."
        ),
        Some(_) if settled.population == 0 => Ok(()),
        Some(census) => {
            let rows = census
                .iter()
                .map(|(code, count)| [grouped(count), code.into(), common_name(code).unwrap_or("").into()]);
            print_columns(out, ["count", "apgcode", "name"], rows)
        }
    }
}
