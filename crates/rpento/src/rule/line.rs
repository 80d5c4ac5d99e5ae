//! The lines of a rule file, as the parsers of `@TABLE` and `@TREE` see them.

/// A line with something on it, without its comment.
pub(super) struct RuleLine<'a> {
    pub number: usize,
    pub text: &'a str,
}

/// The number that `text` starts with. Golly passes over whatever follows a number, so rule files have remarks there.
pub(super) fn leading_number(text: &str) -> Option<usize> {
    let text = text.trim_start().trim_start_matches('+');
    let end = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    text[..end].parse().ok()
}
