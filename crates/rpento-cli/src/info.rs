//! `rpento info` and `rpento list`.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

use rpento::format::Document;
use rpento::{Int, Pattern, Rect, Rule};

use crate::arguments::Info;
use crate::failure::Outcome;
use crate::json::{array, or_null, quoted};
use crate::progress::Progress;
use crate::several::Inputs;
use crate::summary;
use crate::table::{file_row, print_columns, print_facts};

/// What is worked out only if it is asked for: the digest, and the rectangle and the population of each component.
type Extras = (Option<String>, Option<Vec<(Rect, Int)>>);

pub fn info(arguments: &Info, quiet: bool) -> Outcome {
    let Info { inputs: paths, reading, resources, json: is_json, .. } = arguments;
    let inputs = Inputs { paths, reading, resources, is_json: *is_json, quiet };
    let print = |document: &Document, (digest, components): Extras, file: Option<&str>| {
        let pattern = &document.pattern;
        if arguments.json {
            let mut fields = summary::of(pattern, true)
                .for_file(file)
                .with("format", quoted(&document.format.to_string()))
                .with("name", or_null(pattern.name().map(quoted)))
                .with("comments", serde_json::Value::from(pattern.comments()));
            if let Some(digest) = digest {
                fields = fields.with("digest", quoted(&digest));
            }
            if let Some(components) = components {
                let described = |(Rect { x, y, width, height }, population)| {
                    summary::rectangle([x, y, width, height]).with("population", population)
                };
                fields = fields.with("components", array(components.into_iter().map(described)));
            }
            return summary::print(&fields, pattern, arguments.cells);
        }
        let bounds = pattern
            .bounding_box()
            .map(|rect| format!("{} x {} from ({}, {})", rect.width, rect.height, rect.x, rect.y));
        let mut rows = file_row(file);
        rows.extend(pattern.name().map(|name| ("name", name.to_owned())));
        rows.extend([
            ("format", document.format.to_string()),
            ("rule", pattern.rule_string()),
            ("generation", pattern.generation().to_string()),
            ("population", pattern.population().to_string()),
            ("bounding box", bounds.unwrap_or_else(|| "none".into())),
        ]);
        rows.extend(digest.map(|digest| ("digest", digest)));
        rows.extend(components.as_ref().map(|components| ("components", components.len().to_string())));
        rows.extend(
            pattern
                .comments()
                .iter()
                .enumerate()
                .map(|(line, text)| (if line == 0 { "comments" } else { "" }, text.clone())),
        );
        let out = &mut io::BufWriter::new(io::stdout().lock());
        print_facts(out, &rows)?;
        if let Some(components) = components.filter(|components| !components.is_empty()) {
            let rows = components.iter().map(|(Rect { x, y, width, height }, population)| {
                [x.to_string(), y.to_string(), format!("{width} x {height}"), population.to_string()]
            });
            print_columns(out, ["x", "y", "size", "population"], rows)?;
        }
        Ok(out.flush()?)
    };
    let extras = |Document { pattern, .. }: &Document, interrupted: &AtomicBool| {
        let progress = Progress::new("", &Int::ZERO, false);
        let control = &resources.control(interrupted, &progress);
        let digest = arguments.digest.then(|| pattern.digest_with(control)).transpose()?;
        let components = arguments.components.then(|| pattern.components_with(control)).transpose()?;
        let measured = |component: Pattern| Some((component.bounding_box()?, component.population()));
        Ok((digest, components.map(|components| components.into_iter().filter_map(measured).collect())))
    };
    inputs.answer_each(extras, print)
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
                writeln!(out, r#"{{"kind":"{kind}","name":{},"{field}":{}}}"#, quoted(name), quoted(&value))?;
            } else {
                writeln!(out, "  {name:width$}{value}")?;
            }
        }
    }
    Ok(())
}
