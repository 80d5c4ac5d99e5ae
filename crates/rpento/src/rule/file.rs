//! Finding and reading Golly's `.rule` files.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Definition, Diagram, Family, Kind, Rule, Table};
use crate::error::{Error, Result};
use crate::{limits, text};

/// Where a rule may be found by its name. An installed Golly's folders come after these.
#[derive(Default)]
pub(crate) struct RuleFiles<'a> {
    /// The text after a pattern, from its first `@RULE` on.
    pub embedded: Option<&'a str>,
    pub folders: &'a [PathBuf],
}

/// A line with something on it, without its comment.
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

fn golly_folders() -> impl Iterator<Item = PathBuf> {
    let personal = [".golly/Rules", "Library/Application Support/Golly/Rules", "AppData/Roaming/Golly/Rules"];
    let personal = personal.into_iter().filter_map(|folder| Some(std::env::home_dir()?.join(folder)));
    personal.chain(
        ["/usr/share/golly/Rules", "/usr/local/share/golly/Rules", "/Applications/Golly/Rules"]
            .map(PathBuf::from),
    )
}

impl RuleFiles<'_> {
    /// `None` if there is no such file.
    pub(super) fn load(&self, name: &str) -> Result<Option<Rule>> {
        // The name comes from a pattern file, so it must not be able to point outside the folders.
        let is_plain = |c: char| c.is_alphanumeric() || "-_+.,()=".contains(c);
        if name.is_empty() || name.starts_with('.') || !name.chars().all(is_plain) {
            return Ok(None);
        }

        let mut embedded = self.embedded.into_iter().flat_map(|text| text.split("@RULE").skip(1));
        if let Some(rest) = embedded.find(|rest| rest.split_whitespace().next() == Some(name)) {
            let rule = parse(name, &format!("@RULE{rest}"), true);
            return rule.map(Some).map_err(|fault| fault.about(format_args!("the embedded rule {name}")));
        }
        let mut paths = self
            .folders
            .iter()
            .cloned()
            .chain(golly_folders())
            .map(|folder| folder.join(format!("{name}.rule")));
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(&path)?.take(limits::RULE_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            parse(name, &text::decode(bytes)?, false)
        };
        read().map(Some).map_err(|fault| fault.about(path.display()))
    }
}

fn parse(name: &str, text: &str, is_embedded: bool) -> Result<Rule> {
    if text.len() > limits::RULE_FILE_BYTES {
        return Err(Error::too_large(format!(
            "a rule file can be at most {} MiB",
            limits::RULE_FILE_BYTES >> 20
        )));
    }
    // Writers keep control characters out of their output, which must not change what an embedded rule means.
    let text = &text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")[..];
    let mut sections: Vec<(&str, Vec<Line<'_>>)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let text = line.split('#').next().unwrap_or("").trim();
        match sections.last_mut() {
            _ if text.starts_with('@') => {
                sections.push((text.split_whitespace().next().unwrap_or(""), Vec::new()))
            }
            Some((_, lines)) if !text.is_empty() => lines.push(Line { number, text }),
            _ => {}
        }
    }
    let (states, family) = match sections.iter().find(|(title, _)| ["@TABLE", "@TREE"].contains(title)) {
        Some(("@TABLE", lines)) => Table::parse(lines).map(|table| (table.states, Family::Table(table)))?,
        Some((_, lines)) => Diagram::parse(lines).map(|tree| (tree.states, Family::Tree(tree)))?,
        None => return Err(Error::invalid("there is no @TABLE or @TREE section")),
    };
    let colour_lines = sections.iter().filter(|(title, _)| *title == "@COLORS").flat_map(|(_, lines)| lines);
    let colours = colour_lines.flat_map(|line| colours(line.text, states)).collect();
    // The title is written anew, since a file that was found by its name may lack it, or have another.
    let body = text
        .trim()
        .strip_prefix("@RULE")
        .map_or(text, |rest| rest.split_once('\n').map_or("", |(_, body)| body));
    let file = Some(format!("@RULE {name}\n{}", body.trim_end()));
    let rule = Rule(Kind::Other(Arc::new(Definition {
        name: name.to_owned(),
        states,
        family,
        colours,
        file,
        is_embedded,
    })));
    if rule.has_b0() {
        return Err(Error::unsupported(
            "empty space comes alive under this rule, which a rule file may not ask for",
        ));
    }
    Ok(rule)
}

/// Reads `state r g b`, or six numbers that shade the live states from one colour to another.
fn colours(line: &str, states: usize) -> Vec<(u8, [u8; 3])> {
    let numbers: Vec<u8> = line.split_whitespace().map_while(|word| word.parse().ok()).collect();
    match numbers[..] {
        [_, _, _, _, _, _, ..] => {
            let steps = (states - 2).max(1);
            let mix = |step: usize, channel: usize| {
                ((usize::from(numbers[channel]) * (steps - step) + usize::from(numbers[channel + 3]) * step)
                    / steps) as u8
            };
            (1..states).map(|state| (state as u8, [0, 1, 2].map(|channel| mix(state - 1, channel)))).collect()
        }
        [state, red, green, blue, ..] if usize::from(state) < states => vec![(state, [red, green, blue])],
        _ => Vec::new(),
    }
}
