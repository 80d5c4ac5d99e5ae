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
        // Skip the rest of the opening. For a tag that is up to its closing bracket, as in `<pre class=x>`. For a fence
        // it is the rest of the line, which may name a language, unless the whole block is on that line.
        let end_of_opening = if open == close { '\n' } else { close.chars().last()? };
        Some(inside.from(inside.body.find(end_of_opening).map_or(0, |at| at + 1)))
    })
}

/// The lines that are quoted with `>`, with those marks removed. The other lines become empty.
/// It is `None` if no line is quoted.
pub fn unquoted(text: &str) -> Option<String> {
    // `>>> ` is Python's prompt, and not a quotation.
    let is_quoted = |line: &str| line.trim_start().starts_with('>') && !line.trim_start().starts_with(">>> ");
    let is_drawn_with_the_mark = || text.chars().all(|c| ">.-_ \n".contains(c));
    if !text.contains('>') || !text.lines().any(is_quoted) || is_drawn_with_the_mark() {
        return None;
    }
    let mut quoted = String::new();
    for line in text.lines() {
        if is_quoted(line) {
            quoted += line.trim_start().trim_start_matches("> >").trim_start_matches('>');
        }
        quoted.push('\n');
    }
    Some(quoted)
}

/// The text without the indentation that all its lines share, if they share any.
pub fn unindented(text: &str) -> Option<String> {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut indentations = text.lines().filter(|line| !line.trim().is_empty()).map(indentation);
    // This stops at the first line that is not indented, which in most files is the first of all.
    let shared = indentations.try_fold(usize::MAX, |least, own| (own > 0).then_some(least.min(own)))?;
    Some(text.lines().flat_map(|line| [&line[shared.min(indentation(line))..], "\n"]).collect())
}
