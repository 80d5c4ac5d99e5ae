//! The numbers, names and comments that the text formats have in common.

use crate::basics::{Error, Int, Result, excerpt, limits};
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

/// Whether a line looks like the last line of some RLE runs. It is asked of the text around a pattern, so that cells
/// are never left out in silence.
pub fn looks_like_runs(line: &str) -> bool {
    let runs = line.trim().strip_suffix('!').unwrap_or("");
    is_made_of(runs, "bo$0123456789") && runs.contains(['b', 'o']) && !is_made_of(runs, "bo")
}

/// Whether a line looks like runs, or a row of a picture or of a matrix, rather than prose.
pub fn looks_like_cells(line: &str) -> bool {
    let line = line.trim();
    let is_picture =
        is_made_of(line, ".O*") && line.len() > 1 && !is_made_of(line, ".") && !is_made_of(line, "*");
    let is_matrix = is_made_of(line, "01,;[] \t") && line.matches(['0', '1']).nth(1).is_some();
    looks_like_runs(line) || is_picture || is_matrix
}

fn is_made_of(text: &str, characters: &str) -> bool {
    text.chars().all(|character| characters.contains(character))
}

/// A comment or a name with its control characters replaced, so that it is safe to print on a terminal.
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

    /// The comments, as lines that are safe to print. If `with_name`, a `Name: ...` line comes first.
    pub(in crate::format) fn comment_lines(&self, with_name: bool) -> impl Iterator<Item = String> {
        let name = self.name.iter().filter(move |_| with_name).map(|name| format!("Name: {}", tidy(name)));
        name.chain(self.comments.iter().flat_map(|comment| comment.split('\n')).map(tidy))
    }
}
