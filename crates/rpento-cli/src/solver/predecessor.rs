//! `rpento predecessor`.

use rpento::format::{Document, Input};
use rpento::solver::{Finding, PredecessorSearch};
use rpento::{Error, Int, Pattern};

use super::arguments::Predecessor;
use super::results::{universe, write_to};
use crate::arguments::Run;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::progress::ProgressLine;
use crate::{input, overwriting, signals};

pub fn predecessor(arguments: Predecessor, quiet: bool) -> Outcome {
    let Predecessor { input, generations, margin, fewest, results, resources, mut reading } = arguments;
    let mut search =
        PredecessorSearch::new().fewest(fewest).end_at_none(true).seed(reading.seed.unwrap_or(0));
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
    let mut failure = shortfall(&search, &targets, &findings.each, findings.stopped_by);
    for (index, &pattern) in patterns.iter().enumerate() {
        let is_complete = matches!(findings.each[index], Finding::Found(_));
        let is_whole = failure.is_none() || index + 1 < patterns.len();
        if let Some(path) = output.finish_board(&mut universe(pattern.clone())?, is_complete, is_whole)? {
            failure =
                failure.map(|failure| failure.and(format_args!("what was found is in {}", path.display())));
        }
    }
    failure.map_or(Ok(()), Err)
}

/// Why the output is not all that was asked for, if it is not.
fn shortfall(
    search: &PredecessorSearch,
    targets: &[(Pattern, u64)],
    findings: &[Finding],
    stop: Option<Error>,
) -> Option<Failure> {
    let subject =
        |index: usize| if targets.len() == 1 { "it".into() } else { format!("board {}", index + 1) };
    let shown = findings.iter().map_while(Finding::pattern).count();
    let mut remarks = Vec::new();
    if let Some(index) = findings[..shown].iter().position(|finding| matches!(finding, Finding::BestSoFar(_)))
    {
        let which = if targets.len() == 1 {
            "this".into()
        } else {
            format!("the result for {}, and perhaps for later ones,", subject(index))
        };
        remarks.push(format!("{which} is the best so far, and one with fewer cells may exist"));
    }
    match findings.get(shown) {
        Some(Finding::None) => {
            let (target, generations) = &targets[shown];
            let (unit, bounds) = (
                if *generations == 1 { "generation" } else { "generations" },
                search.bounds(target, *generations),
            );
            let none = format!("{} has no predecessor {generations} {unit} back {bounds}", subject(shown));
            if remarks.is_empty() {
                return Some(Failure::proven_none(none));
            }
            remarks.push(none);
        }
        Some(_) => remarks.push(format!("whether {} has a predecessor is not known", subject(shown))),
        None => {}
    }
    Some(remarks.into_iter().fold(Failure::from(stop?), Failure::and))
}
