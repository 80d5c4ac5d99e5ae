//! `rpento identify` and `rpento lifespan`.

use rpento::analysis::Analyser;
use rpento::report::Report;
use rpento::{Control, Int, Pattern};
use serde::Serialize;
use serde_json::json;

use crate::arguments::Analyse;
use crate::failure::Outcome;
use crate::print::{self, Joined};
use crate::progress::ProgressLine;
use crate::several::Inputs;

pub fn identify(arguments: &Analyse, quiet: bool) -> Outcome {
    for_each_pattern(arguments, quiet, Analyser::identify, |identity| {
        Report::of_identity(identity, &Int::ZERO)
    })
}

pub fn lifespan(arguments: &Analyse, quiet: bool) -> Outcome {
    for_each_pattern(arguments, quiet, Analyser::lifespan, |fate| Report::of_fate(fate, &Int::ZERO))
}

fn for_each_pattern<T: Serialize>(
    arguments: &Analyse,
    quiet: bool,
    ask: fn(&Analyser, &Pattern, &mut Control<'_>) -> rpento::Result<T>,
    in_words: fn(&T) -> Report<'_>,
) -> Outcome {
    let Analyse { inputs: paths, reading, resources, .. } = arguments;
    let mut analyser = Analyser::new().universe_options(resources.builder(reading));
    if let Some(generations) = arguments.max_generations {
        analyser = analyser.max_generations(generations);
    }
    Inputs { paths, reading, resources, is_json: arguments.json, quiet }.answer_each(
        |document, interrupted| {
            let progress = ProgressLine::new("generation", &Int::ZERO, !quiet);
            Ok(ask(&analyser, &document.pattern, &mut resources.control(interrupted, &progress))?)
        },
        |document, result, file| {
            if arguments.json {
                let more = json!({ "rule": document.pattern.rule_string() });
                Ok(print::json_for(file, Joined { result, more })?)
            } else {
                Ok(print::report_for(file, in_words(&result))?)
            }
        },
    )
}
