//! `rpento solve`.

use std::path::Path;

use rpento::format::{Format, OutputFile, Reader, Writer};
use rpento::solver::PeriodicSearch;
use rpento::{Control, Edges, Int, Pattern, Rect};

use super::arguments::Solve;
use super::results::{universe, write_to};
use crate::arguments::{Reading, Run};
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::progress::ProgressLine;
use crate::{input, signals};

pub fn solve(arguments: Solve, quiet: bool) -> Outcome {
    let Solve {
        period,
        shift,
        size: (width, height),
        symmetry,
        all,
        rule,
        rules,
        seed,
        results,
        resources,
        memory,
    } = arguments;
    let reading = Reading { rule, rules, memory, ..Reading::default() };
    let (rule, (dx, dy)) = (input::rule_of_the_plane(&reading, "solve looks")?, shift.unwrap_or((0, 0)));
    let mut search = PeriodicSearch::new(period, width, height)
        .moving(dx, dy)
        .symmetry(&symmetry)
        .rule(rule.clone())
        .seed(seed);
    search = resources.threads.into_iter().map(usize::from).fold(search, PeriodicSearch::threads);
    search = memory.into_iter().fold(search, PeriodicSearch::memory_limit);

    let progress = ProgressLine::new("step", &Int::ZERO, !quiet).endless();
    let mut control = resources.control(signals::catch()?, &progress);
    if let Some(path) = &results.dimacs {
        return write_to(path, |out| search.write_dimacs(out, &control));
    }
    let mut empty = Pattern::new();
    empty.set_rule(rule.clone())?;
    let run = results.into_run();
    // A matrix has walls. They must be those of the box, or the object would run into them.
    let format = run.writing.to.or_else(|| Some(Writer::for_path(run.output_file()?).ok()?.format()));
    let walled = |mut pattern: Pattern| {
        if format.is_some_and(Format::is_matrix) {
            pattern = pattern.cropped(&Rect::new(0, 0, width, height))?;
            pattern.bound(Edges::Dead)?;
        }
        Ok::<_, rpento::Error>(pattern)
    };
    let mut output = Output::new(&run, &[Reader::new().convert(walled(empty)?)?], None, quiet)?;

    let is_found = if all {
        list(&search, &run, walled, &mut output, &mut control, &progress)?
    } else if let Some(pattern) = search.find(&mut control)? {
        progress.aside(|| output.finish(&mut universe(walled(pattern)?)?, true)).map(|_| true)?
    } else {
        false
    };
    if is_found {
        return Ok(());
    }
    let object =
        if (dx, dy) == (0, 0) { "oscillator".into() } else { format!("ship that moves by {dx},{dy}") };
    let symmetry = if symmetry == "C1" { String::new() } else { format!(" and the symmetry {symmetry}") };
    Err(Failure::proven_none(format_args!(
        "no {object} with period {period}{symmetry} stays in {width}x{height} under {rule}"
    )))
}

/// Gives out each distinct object, and says whether there was any.
fn list(
    search: &PeriodicSearch,
    run: &Run,
    walled: impl Fn(Pattern) -> rpento::Result<Pattern>,
    output: &mut Output<'_>,
    control: &mut Control<'_>,
    progress: &ProgressLine,
) -> Outcome<bool> {
    let writer = output.writer().cloned();
    if writer.as_ref().is_some_and(|writer| {
        writer.format() != Format::Rle && (run.output_file().is_some() || writer.is_binary())
    }) {
        return Err(Failure::usage(
            "--all gives several patterns; print them as text, or write them to an .rle file",
        ));
    }
    let (mut found, mut unshown) = (Vec::new(), None);
    let outcome = search.for_each(control, |pattern| {
        found.push(pattern.clone());
        progress.aside(|| output.show_frame(&mut universe(walled(pattern)?)?)).map_err(|failure| {
            unshown = Some(failure);
            std::io::Error::other("the output failed").into()
        })
    });
    let mut stop = unshown.or(outcome
        .err()
        .map(|error| Failure::from(error).about(format_args!("stopped with {} found", found.len()))));
    if let (Some(path), Some(writer), false) = (run.output_file(), writer, found.is_empty()) {
        let is_whole = stop.is_none() || OutputFile::is_stream(path);
        let path = if is_whole { path.into() } else { output.partials.free_name(path, false) };
        save_all(&found, &writer, &path)?;
        stop = stop.map(|stop| stop.and(format_args!("those are in {}", path.display())));
    }
    stop.map_or(Ok(!found.is_empty()), Err)
}

fn save_all(patterns: &[Pattern], writer: &Writer, path: &Path) -> Outcome {
    write_to(path, |out| patterns.iter().try_for_each(|pattern| writer.write(pattern, &mut *out)))
}
