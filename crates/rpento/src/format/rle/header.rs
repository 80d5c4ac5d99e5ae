//! The line that says `x = 3, y = 3, rule = B3/S23`.

use crate::format::common::settings::is_about_the_edges;

pub struct RleHeader<'a> {
    pub line: &'a str,
    /// Whether nothing but spaces come before it.
    pub starts_line: bool,
    pub width: u64,
    pub height: u64,
    pub rule: Option<&'a str>,
    /// The name of a field that is none of those. Other programs add their own.
    pub unknown_field: Option<&'a str>,
    /// Whether the line ends in a remark, as in `rule = B3/S23 (Life)`.
    pub has_a_remark: bool,
    /// The rest of the line.
    pub data: &'a str,
}

const SEPARATORS: [char; 3] = [',', ' ', '\t'];

/// Whether the `text` after a blank is a remark.
fn is_a_remark(text: &str) -> bool {
    text.starts_with(['(', '#', '[']) || text.starts_with("// ")
}

/// The name of the field that `text` starts with, and all that follows its `=`.
pub fn field(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(SEPARATORS);
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic() && c != '_')?);
    let value = rest.trim_start().strip_prefix('=')?.trim_start();
    if name.is_empty() { None } else { Some((name, value)) }
}

/// Splits `text` where the next field starts, or else at its end. The separators go with the second part.
pub fn split_at_next_field(text: &str) -> (&str, &str) {
    let starts_a_field = |&at: &usize| {
        text[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic()) && field(&text[at..]).is_some()
    };
    let mut separators = text.match_indices(SEPARATORS).map(|(at, _)| at);
    let end = if text.contains('=') { separators.find(starts_a_field) } else { None };
    text.split_at(text[..end.unwrap_or(text.len())].trim_end_matches(SEPARATORS).len())
}

/// The value of the field `wanted`, which `text` must start with, and the text after it. A negative size is 0.
fn size<'a>(text: &'a str, wanted: &str) -> Option<(u64, &'a str)> {
    let (_, value) = field(text).filter(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
    let digits = value.trim_start_matches('-');
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() == digits.len() {
        return None;
    }
    let number = &value[..value.len() - rest.len()];
    Some((number.parse().unwrap_or(0), rest))
}

/// The first header in `text` that starts a line. Failing that, it is the first that follows some prose.
pub fn find_header(text: &str) -> Option<RleHeader<'_>> {
    let mut headers = text.lines().filter_map(header_in);
    let first = headers.next()?;
    if first.starts_line { Some(first) } else { headers.find(|header| header.starts_line).or(Some(first)) }
}

/// The header on this line, if it has one.
pub fn header_in(line: &str) -> Option<RleHeader<'_>> {
    // This is asked of every line of a file in another format, so it has to say no quickly.
    memchr::memchr(b'=', line.as_bytes())?;
    // Prose may lead up to it, as in "Try this: x = 3, y = 3".
    let after_prose =
        || if !line.trim_start().starts_with(['#', '!']) { line.split_once(": ") } else { None };
    let starts_line = size(line, "x").is_some();
    let (width, rest) = size(if starts_line { line } else { after_prose()?.1 }, "x")?;
    let (height, mut rest) = size(rest, "y")?;
    let (mut rule, mut unknown_field) = (None, None);
    while let Some((name, after)) = field(rest) {
        let (mut value, later_fields) = split_at_next_field(after);
        let is_rule = name.eq_ignore_ascii_case("rule");
        // The last value ends at a blank, where the runs may start.
        if field(later_fields).is_none() {
            value = if is_rule { rule_in(value) } else { value.split([' ', '\t']).next().unwrap_or("") };
        }
        if is_rule {
            rule = Some(value.trim_end_matches(',').trim_matches('"'));
        } else if unknown_field.is_none() || is_about_the_edges(name) {
            unknown_field = Some(name);
        }
        rest = &after[value.len()..];
    }
    let data = rest.trim_start_matches(SEPARATORS);
    let has_a_remark = is_a_remark(data);
    let data = if has_a_remark { &data[data.len()..] } else { data };
    Some(RleHeader { line, starts_line, width, height, rule, unknown_field, has_a_remark, data })
}

/// The rule that `text` starts with. A name may have blanks, so it goes on until a remark or the runs start. A number
/// that stands alone, as in `Replicator 2`, is no run.
fn rule_in(text: &str) -> &str {
    let is_runs = |word: &str| {
        word.contains(['$', '!'])
            || word.contains(['b', 'o']) && word.chars().all(|c| "bo".contains(c) || c.is_ascii_digit())
    };
    let mut blanks = text.match_indices([' ', '\t']).map(|(at, _)| at);
    let ends_here = |&at: &usize| {
        is_a_remark(&text[at + 1..]) || is_runs(text[at + 1..].split([' ', '\t']).next().unwrap_or(""))
    };
    text[..blanks.find(ends_here).unwrap_or(text.len())].trim_end()
}
