//! `rpento predecessor`.

use rpento::format::{Document, Input};
use rpento::solver::{Finding, PredecessorSearch};
use rpento::{Int, Universe};

use super::arguments::Predecessor;
use super::results::write_to;
use crate::arguments::Run;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::progress::ProgressLine;
use crate::{input, overwriting, signals};

pub fn predecessor(arguments: Predecessor, quiet: bool) -> Outcome {
    let Predecessor { input, generations, margin, fewest, results, resources, mut reading } = arguments;
    let mut search = PredecessorSearch::new().fewest(fewest).seed(reading.seed.unwrap_or(0));
    search = margin.into_iter().fold(search, PredecessorSearch::margin);
    search = resources.threads.into_iter().map(usize::from).fold(search, PredecessorSearch::threads);
    search = reading.memory.into_iter().fold(search, PredecessorSearch::memory_limit);
    // The reader would warn of a seed that no soup uses.
    if !matches!(Input::from_argument(input.as_deref()), Input::Soup(_)) {
        reading.seed = None;
    }
    for path in results.output.iter().chain(&results.dimacs) {
        overwriting::check_other(path, input.as_deref(), &reading)?;
    }
    let documents = input::read(input.as_deref(), &reading, &resources, quiet)?;

    let progress = match documents.len() {
        1 => ProgressLine::new("step", &Int::ZERO, !quiet).endless(),
        _ => ProgressLine::new("board", &Int::ZERO, !quiet),
    };
    let mut control = resources.control(signals::catch()?, &progress);
    if let Some(path) = &results.dimacs {
        let target = Document::only(documents)?.pattern;
        return write_to(path, |out| search.write_dimacs(&target, generations, out, &control));
    }
    let run = Run { input, reading, ..results.into_run() };
    let mut output = Output::new(&run, &documents, None, quiet)?;
    let targets = Vec::from_iter(documents.into_iter().map(|document| (document.pattern, generations)));
    let findings = search.find_each(&targets, &mut control)?;
    drop(control);
    drop(progress);

    // As with `run`, the output ends at the first board that has no result.
    let patterns = Vec::from_iter(findings.each.iter().map_while(Finding::pattern));
    let stop = findings.stopped_by.map(Failure::from);
    let mut failure = match findings.each.get(patterns.len()) {
        Some(Finding::None) => {
            let subject =
                if targets.len() == 1 { "it".into() } else { format!("board {}", patterns.len() + 1) };
            let bounds = search.bounds(&targets[patterns.len()].0, generations);
            let unit = if generations == 1 { "generation" } else { "generations" };
            Some(Failure::proven_none(format_args!(
                "{subject} has no predecessor {generations} {unit} back {bounds}"
            )))
        }
        Some(_) if targets.len() == 1 => {
            stop.map(|stop| stop.and("whether there is a predecessor is not known"))
        }
        Some(_) => stop.map(|stop| {
            stop.and(format_args!("whether board {} has a predecessor is not known", patterns.len() + 1))
        }),
        None => stop.map(|stop| stop.and("this is the best so far, and one with fewer cells may exist")),
    };
    for (index, &pattern) in patterns.iter().enumerate() {
        let is_complete = failure.is_none() || index + 1 < patterns.len();
        let path = output.finish(&mut Universe::builder().threads(1).build(pattern.clone())?, is_complete)?;
        if let Some(path) = path {
            failure =
                failure.map(|failure| failure.and(format_args!("what was found is in {}", path.display())));
        }
    }
    failure.map_or(Ok(()), Err)
}
