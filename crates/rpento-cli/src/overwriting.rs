//! Refusing an output that would replace an input with less than it held.

use std::path::Path;

use rpento::format::{Document, Input, OutputFile, Writer};
use rpento::{Error, Loss};
use same_file::Handle;

use crate::arguments::Reading;
use crate::failure::{Failure, Outcome};

/// Fails if the `output` is the file of an `input` that it will not hold, such as the pattern of a picture.
pub fn check_other(output: &Path, input: Option<&Path>, flags: &Reading) -> Outcome {
    check(output, input, flags, Some("this is an input, and the result is something else".into()))
}

/// Fails if the `output` is the file of the `input`, and the `writer` would not put back all of its `document`.
pub fn check_input(
    output: &Path,
    input: Option<&Path>,
    flags: &Reading,
    document: &Document,
    writer: &Writer,
) -> Outcome {
    let (pattern, format) = (&document.pattern, writer.format());
    let cause = if document.has_surroundings {
        Some("the file has more in it than the pattern, and only that would be written back".into())
    } else if !writer.holds_comments() && (pattern.name().is_some() || !pattern.comments().is_empty()) {
        Some(format!("the file has comments, which {format} cannot hold"))
    } else if !writer.holds_generation() && *pattern.generation() != 0 {
        Some("the file states its generation, which would be lost".into())
    } else if document.format.holds_rule() {
        writer.omission(pattern)
    } else {
        None
    };
    check(output, input, flags, cause)
}

fn check(output: &Path, input: Option<&Path>, flags: &Reading, cause: Option<String>) -> Outcome {
    let Some(cause) = cause else { return Ok(()) };
    // Opening a pipe could wait for ever.
    let input = match Input::from_argument(input) {
        Input::File(path) if path.is_file() => Handle::from_path(path),
        Input::StandardInput => Handle::stdin(),
        _ => return Ok(()),
    };
    let is_replaced = output.is_file()
        && !OutputFile::is_stream(output)
        && input.is_ok_and(|input| Handle::from_path(output).is_ok_and(|output| output == input));
    if is_replaced && !flags.force {
        return Err(Failure::from(Error::refusing(Loss::Overwritten, cause)).about(output.display()));
    }
    Ok(())
}
