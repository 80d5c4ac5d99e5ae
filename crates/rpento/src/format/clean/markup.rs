//! What people put around a pattern when they post it: tags, fences, quoting and indentation.
//!
//! Each function keeps every line where it was, so that an error can name a line of the input.

use super::Text;

const WRAPPERS: [(&str, &str); 6] = [
    ("[code", "[/code]"),
    ("[CODE", "[/CODE]"),
    ("```", "```"),
    ("~~~", "~~~"),
    ("<code", "</code>"),
    ("<pre", "</pre>"),
];

/// What is inside each pair of tags or fences.
pub fn code_blocks(mut text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let wrapper = WRAPPERS
        .into_iter()
        .find(|(open, _)| memchr::memmem::find(text.body.as_bytes(), open.as_bytes()).is_some());
    std::iter::from_fn(move || {
        let (open, close) = wrapper?;
        text = text.from(text.body.find(open)? + open.len());
        let inside = Text { body: text.body.split(close).next()?, ..text };
        text = text.from((inside.body.len() + close.len()).min(text.body.len()));
        // A tag goes on to its bracket. A fence names a language on its own line, unless it is all on one line.
        let end_of_opening = if open == close { '\n' } else { close.chars().last()? };
        Some(inside.from(inside.body.find(end_of_opening).map_or(0, |at| at + 1)))
    })
}

/// The lines that are quoted with `>`, without that, if there are any. The other lines become empty.
pub fn unquoted(text: &str) -> Option<String> {
    // Three of them are Python's prompt.
    let is_quoted = |line: &str| line.trim_start().starts_with('>') && !line.trim_start().starts_with(">>> ");
    let lines = text.lines().map(|line| match is_quoted(line) {
        true => line.trim_start().trim_start_matches("> >").trim_start_matches('>'),
        false => "",
    });
    (text.contains('>') && text.lines().any(is_quoted)).then(|| lines.flat_map(|line| [line, "\n"]).collect())
}

/// The text without the indentation that all its lines share, if they share any.
pub fn unindented(text: &str) -> Option<String> {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut indentations = text.lines().filter(|line| !line.trim().is_empty()).map(indentation);
    let shared = indentations.try_fold(usize::MAX, |least, own| (own > 0).then_some(least.min(own)))?;
    Some(text.lines().flat_map(|line| [&line[shared.min(indentation(line))..], "\n"]).collect())
}
