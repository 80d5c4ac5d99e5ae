//! `rpento identify` and `rpento lifespan`.

use rpento::Int;
use rpento::analysis::Analyser;
use rpento::report::Report;
use serde_json::json;

use crate::arguments::{Analyse, Identify};
use crate::failure::{Failure, Outcome};
use crate::print::{self, Joined};
use crate::progress::ProgressLine;
use crate::several::Inputs;

pub fn identify(Identify { period, analyse }: &Identify, quiet: bool) -> Outcome {
    let analyser = period.iter().copied().fold(analyser(analyse), Analyser::period);
    inputs(analyse, quiet).answer_each(
        |document, interrupted| {
            let progress = ProgressLine::new("generation", &Int::ZERO, !quiet);
            let control = &mut analyse.resources.control(interrupted, &progress);
            let (identity, outcome) = analyser.identify_partly(&document.pattern, control);
            match outcome.map_err(Failure::from) {
                Err(failure) if failure.is_a_fault() => Err(failure),
                // After a stop, what is known is printed all the same.
                outcome => Ok((identity, outcome)),
            }
        },
        |document, (result, outcome), file| {
            if analyse.json {
                let more = json!({ "rule": document.pattern.rule_string(), "complete": outcome.is_ok() });
                print::json_for(file, Joined { result, more })?;
            } else {
                print::report_for(file, Report::of_identity(&result, &Int::ZERO))?;
            }
            outcome
        },
    )
}

pub fn lifespan(analyse: &Analyse, quiet: bool) -> Outcome {
    let analyser = analyser(analyse);
    inputs(analyse, quiet).answer_each(
        |document, interrupted| {
            let progress = ProgressLine::new("generation", &Int::ZERO, !quiet);
            Ok(analyser
                .lifespan(&document.pattern, &mut analyse.resources.control(interrupted, &progress))?)
        },
        |document, result, file| {
            if analyse.json {
                let more = json!({ "rule": document.pattern.rule_string() });
                Ok(print::json_for(file, Joined { result, more })?)
            } else {
                Ok(print::report_for(file, Report::of_fate(&result, &Int::ZERO))?)
            }
        },
    )
}

fn analyser(Analyse { max_generations, reading, resources, .. }: &Analyse) -> Analyser {
    let analyser = Analyser::new().universe_options(resources.builder(reading));
    max_generations.iter().copied().fold(analyser, Analyser::max_generations)
}

fn inputs(Analyse { inputs, reading, resources, json, .. }: &Analyse, quiet: bool) -> Inputs<'_> {
    Inputs { paths: inputs, reading, resources, is_json: *json, quiet }
}
