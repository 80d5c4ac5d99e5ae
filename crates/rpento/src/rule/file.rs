//! The text of a Golly `.rule` file: a title, and then sections that each start with `@` and a name.

use super::line::RuleLine;
use super::{Definition, Diagram, Family, Rule, TransitionTable};
use crate::basics::{Error, Result, limits};

/// The sections that say what a rule does. The first of them in a file is used.
pub(crate) const DEFINING_SECTIONS: [&str; 2] = ["@TABLE", "@TREE"];

/// A heading such as `@TABLE`, and the lines under it.
struct Section<'a> {
    name: &'a str,
    lines: Vec<RuleLine<'a>>,
}

impl Section<'_> {
    fn is_a_definition(&self) -> bool {
        DEFINING_SECTIONS.contains(&self.name)
    }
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
        // The writers replace control characters. Reading them as spaces from the start means that a rule which
        // is written into a pattern file reads back the same.
        Ok(Self(text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")))
    }

    /// The sections, in order.
    ///
    /// An `@` starts a section only at the left margin, so that a description can mention one in an indented line.
    /// The whole file may be indented, so the margin is that of the `@TABLE` or the `@TREE`. Those two sections
    /// have no prose, so inside them an `@` starts a new section however far it is indented.
    fn sections(&self) -> Vec<Section<'_>> {
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let defining = self.0.lines().filter(|line| DEFINING_SECTIONS.contains(&first_word(line)));
        let margin = defining.map(indentation).min().unwrap_or(usize::MAX);
        let mut sections: Vec<Section<'_>> = Vec::new();
        for (number, line) in (1..).zip(self.0.lines()) {
            let text = without_comment(line);
            let is_in_a_definition = sections.last().is_some_and(Section::is_a_definition);
            match sections.last_mut() {
                _ if text.starts_with('@') && (indentation(line) <= margin || is_in_a_definition) => {
                    sections.push(Section { name: first_word(text), lines: Vec::new() })
                }
                Some(section) if !text.is_empty() => section.lines.push(RuleLine { number, text }),
                _ => {}
            }
        }
        sections
    }

    /// Each state that its `@NAMES` section lists, with the name.
    pub fn state_names(&self) -> Vec<(usize, &str)> {
        let sections = self.sections().into_iter().filter(|section| section.name == "@NAMES");
        let pairs =
            sections.flat_map(|section| section.lines).filter_map(|line| line.text.split_once([' ', '\t']));
        pairs.filter_map(|(state, name)| Some((state.parse().ok()?, name.trim()))).collect()
    }

    /// Whether it says what the rule does. A file may give only colours, for a rule that is defined elsewhere.
    pub fn has_definition(&self) -> bool {
        self.0.lines().any(|line| DEFINING_SECTIONS.contains(&first_word(line)))
    }

    /// Adds the colours of `other`, which then win over this file's own.
    pub fn add_colours_of(&mut self, other: &Self) {
        for section in other.sections().iter().filter(|section| section.name == "@COLORS") {
            self.0 += "\n@COLORS\n";
            self.0.extend(section.lines.iter().flat_map(|line| [line.text, "\n"]));
        }
    }

    /// The rule that the file defines, under this `name`. It `is_supplied` if the file is one of Golly's own.
    pub fn to_rule(&self, name: &str, is_supplied: bool) -> Result<Rule> {
        let sections = self.sections();
        let (states, family) = match sections.iter().find(|section| section.is_a_definition()) {
            Some(Section { name: "@TABLE", lines }) => {
                TransitionTable::parse(lines).map(|table| (table.states, Family::Table(table)))?
            }
            Some(Section { lines, .. }) => {
                Diagram::parse(lines).map(|tree| (tree.states, Family::Tree(tree)))?
            }
            None => return Err(Error::invalid("there is no @TABLE or @TREE section")),
        };
        let colour_lines =
            sections.iter().filter(|section| section.name == "@COLORS").flat_map(|section| &section.lines);
        // The title is written anew, since a file that was found by its name may lack it, or have another.
        // Checkpoints store a checksum of the result, so it must not change.
        let body = match self.0.trim().strip_prefix("@RULE") {
            Some(rest) => rest.split_once('\n').map_or("", |(_, body)| body),
            None => &self.0,
        };
        let rule = Rule::from_definition(Definition {
            colours: colour_lines.flat_map(|line| colours(line.text, states)).collect(),
            file: Some(format!("@RULE {name}\n{}", body.trim_end())),
            is_supplied,
            ..Definition::new(name.to_owned(), states, family)
        });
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

/// Reads `state r g b`, or six numbers that shade the live states from one colour to another.
fn colours(line: &str, states: usize) -> Vec<(u8, [u8; 3])> {
    let numbers: Vec<u8> = line.split_whitespace().map_while(|word| word.parse().ok()).collect();
    match numbers[..] {
        [red, green, blue, last_red, last_green, last_blue, ..] => {
            let steps = (states - 2).max(1);
            let shade = |state: usize| {
                let step = state - 1;
                let mix = |first: u8, last: u8| {
                    ((usize::from(first) * (steps - step) + usize::from(last) * step) / steps) as u8
                };
                [mix(red, last_red), mix(green, last_green), mix(blue, last_blue)]
            };
            (1..states).map(|state| (state as u8, shade(state))).collect()
        }
        [state, red, green, blue, ..] if usize::from(state) < states => vec![(state, [red, green, blue])],
        _ => Vec::new(),
    }
}
