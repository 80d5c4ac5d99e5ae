//! The numbers, names and comments that the text formats have in common.

use crate::error::{Error, Result, excerpt};
use crate::int::Int;
use crate::limits;
use crate::pattern::Pattern;

/// Reads a whole number of any size, as a file writes it.
pub fn integer(text: &str) -> Result<Int> {
    if let Ok(small) = text.parse::<i64>() {
        return Ok(small.into());
    }
    if !text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'-' | b'+')) {
        return Err(Error::invalid(format!("'{}' is not a whole number", excerpt(text))));
    }
    Int::parse_up_to(text, limits::DIGITS_IN_A_FILE)
}

/// A comment or a name with nothing in it that a terminal would act on.
pub fn tidy(text: &str) -> String {
    text.trim_end()
        .chars()
        .map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

impl Pattern {
    /// Takes a comment line, without its mark. The first of the form `Name: ...` is the name.
    pub(in crate::format) fn add_comment(&mut self, line: &str) {
        let line = line.strip_prefix(' ').unwrap_or(line);
        match line.strip_prefix("Name:") {
            Some(name) if self.name.is_none() => self.name = Some(tidy(name.trim())),
            _ => self.comments.push(tidy(line)),
        }
    }

    /// The comments as clean lines, after the name in the form that [`Self::add_comment`] reads if `with_name`.
    pub(in crate::format) fn comment_lines(&self, with_name: bool) -> impl Iterator<Item = String> {
        let name = self.name.iter().filter(move |_| with_name).map(|name| format!("Name: {}", tidy(name)));
        name.chain(self.comments.iter().flat_map(|comment| comment.split('\n')).map(tidy))
    }
}
