//! `rpento info` and `rpento list`.

use std::io::{self, Write};

use rpento::{Pattern, Rule};

use crate::arguments::Info;
use crate::failure::Outcome;
use crate::input;
use crate::summary::{self, or_null, quoted};

pub fn info(arguments: &Info, quiet: bool) -> Outcome {
    for (index, document) in
        input::read(arguments.input.as_deref(), &arguments.reading, quiet)?.iter().enumerate()
    {
        let pattern = &document.pattern;
        if arguments.json {
            let (name, comments) =
                (or_null(pattern.name().map(quoted)), serde_json::Value::from(pattern.comments()));
            let more = format!(r#","format":"{}","name":{name},"comments":{comments}"#, document.format);
            summary::print(pattern, true, &more, arguments.cells)?;
            continue;
        }
        let bounds = pattern
            .bounding_box()
            .map(|rect| format!("{} x {} from ({}, {})", rect.width, rect.height, rect.x, rect.y));
        let mut rows = Vec::from_iter(pattern.name().map(|name| ("name", name.to_owned())));
        rows.extend([
            ("format", document.format.to_string()),
            ("rule", pattern.rule_string()),
            ("generation", pattern.generation().to_string()),
            ("population", pattern.population().to_string()),
            ("bounding box", bounds.unwrap_or_else(|| "none".into())),
        ]);
        rows.extend(
            pattern
                .comments()
                .iter()
                .enumerate()
                .map(|(line, text)| (if line == 0 { "comments" } else { "" }, text.clone())),
        );
        let mut out = io::stdout().lock();
        if index > 0 {
            writeln!(out)?;
        }
        rows.iter()
            .try_for_each(|(label, value)| writeln!(out, "{}", format!("{label:14}{value}").trim_end()))?;
    }
    Ok(())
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
        for (name, value) in entries {
            if json {
                writeln!(out, r#"{{"kind":"{kind}","name":{},"{field}":{}}}"#, quoted(name), quoted(&value))?;
            } else {
                writeln!(out, "  {name:20}{value}")?;
            }
        }
    }
    Ok(())
}
