//! `rpento info` and `rpento list`.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

use rpento::format::{CellList, Document, Summary};
use rpento::report::Report;
use rpento::{Int, Pattern, Rect, Rule};
use serde::Serialize;
use serde_json::json;

use crate::arguments::Info;
use crate::failure::Outcome;
use crate::print::{self, Joined};
use crate::progress::ProgressLine;
use crate::several::Inputs;

/// What is worked out only if it is asked for: the digest, and the rectangle and the population of each component.
type Extras = (Option<String>, Option<Vec<(Rect, Int)>>);

#[derive(Serialize)]
struct Description<'a> {
    #[serde(flatten)]
    summary: Summary,
    format: String,
    name: Option<&'a str>,
    comments: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    components: Option<Vec<Component>>,
    #[serde(flatten)]
    cells: Option<CellList<'a>>,
}

#[derive(Serialize)]
struct Component {
    #[serde(flatten)]
    bounds: Rect,
    population: Int,
}

pub fn info(arguments: &Info, quiet: bool) -> Outcome {
    let Info { inputs: paths, reading, resources, json: is_json, .. } = arguments;
    let extras = |Document { pattern, .. }: &Document, interrupted: &AtomicBool| {
        let progress = ProgressLine::new("", &Int::ZERO, false);
        let control = &resources.control(interrupted, &progress);
        let digest = arguments.digest.then(|| pattern.digest_with(control)).transpose()?;
        let components = arguments.components.then(|| pattern.components_with(control)).transpose()?;
        let measured = |component: Pattern| Some((component.bounding_box()?, component.population()));
        Ok((digest, components.map(|components| components.into_iter().filter_map(measured).collect())))
    };
    let show = |document: &Document, (digest, components): Extras, file: Option<&str>| {
        if !is_json {
            return Ok(print::report_for(
                file,
                Report::of_document(document, digest.as_deref(), components.as_deref()),
            )?);
        }
        let (pattern, component) =
            (&document.pattern, |(bounds, population)| Component { bounds, population });
        let description = Description {
            summary: Summary::of(pattern),
            format: document.format.to_string(),
            name: pattern.name(),
            comments: pattern.comments(),
            digest,
            components: components.map(|components| components.into_iter().map(component).collect()),
            cells: arguments.cells.then(|| CellList::of(pattern)).transpose()?,
        };
        Ok(print::json_for(file, description)?)
    };
    Inputs { paths, reading, resources, is_json: *is_json, quiet }.answer_each(extras, show)
}

pub fn list(json: bool) -> Outcome {
    let patterns = Pattern::builtin_names()
        .filter_map(|name| Some((name, Pattern::builtin(name)?.comments().join(" "))));
    let rules = Rule::named().map(|(name, rule)| (name, rule.to_string()));
    let sections = [
        ("Patterns", "pattern", "description", Vec::from_iter(patterns)),
        ("\nRules", "rule", "rule", Vec::from_iter(rules)),
    ];
    let mut out = io::stdout().lock();
    for (title, kind, field, entries) in sections {
        if !json {
            writeln!(out, "{title}")?;
        }
        let width = entries.iter().map(|(name, _)| name.len() + 2).fold(20, usize::max);
        for (name, value) in entries {
            if json {
                print::json(Joined {
                    result: json!({ "kind": kind, "name": name }),
                    more: json!({ field: value }),
                })?;
            } else {
                writeln!(out, "  {name:width$}{value}")?;
            }
        }
    }
    Ok(())
}
