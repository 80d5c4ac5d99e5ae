//! The text of a Golly `.rule` file: a title, and then sections that each start with `@` and a name.

use std::sync::Arc;

use super::{Definition, Diagram, Family, Kind, Rule, Table};
use crate::error::{Error, Result};
use crate::limits;

/// The sections that say what a rule does. The first of them in a file is used.
pub(crate) const DEFINING_SECTIONS: [&str; 2] = ["@TABLE", "@TREE"];

/// A line with something on it, without its comment.
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

/// A rule file that has not been parsed yet.
pub(crate) struct RuleFile(String);

impl RuleFile {
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > limits::RULE_FILE_BYTES {
            return Err(Error::too_large(format!(
                "a rule file can be at most {} MiB",
                limits::RULE_FILE_BYTES >> 20
            )));
        }
        // Writers keep control characters out of their output, which must not change what an embedded rule means.
        Ok(Self(text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")))
    }

    /// Each section's name and lines.
    ///
    /// A section starts only at the start of a line, so that a description may speak of one. In a file that was
    /// indented as a whole, lines start where the `@TABLE` or the `@TREE` does. Inside one of those, an `@` can
    /// mean nothing else, however far in it is.
    fn sections(&self) -> Vec<(&str, Vec<Line<'_>>)> {
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let defining = self.0.lines().filter(|line| DEFINING_SECTIONS.contains(&first_word(line)));
        let margin = defining.map(indentation).min().unwrap_or(usize::MAX);
        let mut sections: Vec<(&str, Vec<Line<'_>>)> = Vec::new();
        for (number, line) in (1..).zip(self.0.lines()) {
            let text = without_comment(line);
            let is_in_a_definition =
                sections.last().is_some_and(|(name, _)| DEFINING_SECTIONS.contains(name));
            match sections.last_mut() {
                _ if text.starts_with('@') && (indentation(line) <= margin || is_in_a_definition) => {
                    sections.push((first_word(text), Vec::new()))
                }
                Some((_, lines)) if !text.is_empty() => lines.push(Line { number, text }),
                _ => {}
            }
        }
        sections
    }

    /// Whether it says what the rule does. A file may give only colours, for a rule that is defined elsewhere.
    pub fn has_definition(&self) -> bool {
        self.0.lines().any(|line| DEFINING_SECTIONS.contains(&first_word(line)))
    }

    /// Adds the colours of `other`, which then win over this file's own.
    pub fn add_colours_of(&mut self, other: &Self) {
        for (_, lines) in other.sections().iter().filter(|(name, _)| *name == "@COLORS") {
            self.0 += "\n@COLORS\n";
            self.0.extend(lines.iter().flat_map(|line| [line.text, "\n"]));
        }
    }

    /// The rule that the file defines, under this `name`. It `is_supplied` if the file is one of Golly's own.
    pub fn to_rule(&self, name: &str, is_supplied: bool) -> Result<Rule> {
        let sections = self.sections();
        let (states, family) = match sections.iter().find(|(name, _)| DEFINING_SECTIONS.contains(name)) {
            Some(("@TABLE", lines)) => {
                Table::parse(lines).map(|table| (table.states, Family::Table(table)))?
            }
            Some((_, lines)) => Diagram::parse(lines).map(|tree| (tree.states, Family::Tree(tree)))?,
            None => return Err(Error::invalid("there is no @TABLE or @TREE section")),
        };
        let colour_lines =
            sections.iter().filter(|(name, _)| *name == "@COLORS").flat_map(|(_, lines)| lines);
        // The title is written anew, since a file that was found by its name may lack it, or have another.
        // Checkpoints store a checksum of the result, so it must not change.
        let body = match self.0.trim().strip_prefix("@RULE") {
            Some(rest) => rest.split_once('\n').map_or("", |(_, body)| body),
            None => &self.0,
        };
        let rule = Rule(Kind::Other(Arc::new(Definition {
            colours: colour_lines.flat_map(|line| colours(line.text, states)).collect(),
            file: Some(format!("@RULE {name}\n{}", body.trim_end())),
            is_supplied,
            ..Definition::new(name.to_owned(), states, family)
        })));
        if rule.has_b0() {
            return Err(Error::unsupported(
                "empty space comes alive under this rule, which a rule file may not ask for",
            ));
        }
        Ok(rule)
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or("").trim()
}

fn first_word(line: &str) -> &str {
    without_comment(line).split_whitespace().next().unwrap_or("")
}

/// The number that `text` starts with. Golly passes over whatever follows a number, so rule files have remarks there.
pub(super) fn leading_number(text: &str) -> Option<usize> {
    let text = text.trim_start().trim_start_matches('+');
    text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())].parse().ok()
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
