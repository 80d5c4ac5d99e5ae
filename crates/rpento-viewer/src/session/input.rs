//! Patterns that come into a session.

use rpento::format::{Document, Input};
use rpento::{Pattern, Rule, Topology};

use super::Session;
use crate::editor::Selection;
use crate::grid::regridded;
use crate::protocol::{Action, Outcome, Place, read_place};
use crate::timeline::Change;

impl Session {
    pub(super) fn under_rule(&mut self, pattern: Pattern, rule: String) -> Outcome<Pattern> {
        let converted = self.reader.clone().rule(rule).convert(pattern)?;
        Ok(self.first_of(vec![converted]))
    }

    /// The first pattern that was read. Its warnings go to the page.
    fn first_of(&mut self, mut documents: Vec<Document>) -> Pattern {
        let (count, first) = (documents.len(), documents.swap_remove(0));
        self.warnings.extend(first.warnings);
        self.warnings.extend((count > 1).then(|| format!("there are {count} boards, and this is the first")));
        first.pattern
    }

    /// What names no rule follows the one in hand.
    fn read(&self, input: Input<'_>) -> Outcome<Vec<Document>> {
        Ok(self.reader.clone().default_rule(self.shown.rule().clone()).read_input(input)?)
    }

    /// The `file` is a pattern, the name of one, or a rule for the pattern in hand.
    pub(super) fn load(&mut self, file: &[u8]) -> Outcome {
        if let Some(rule) = self.reader.read_rule(file)? {
            self.reader.remember(&rule);
            return self.perform(Action::Rule { rule: rule.to_string() });
        }
        let input = Input::from_bytes(file);
        // A built-in pattern does what it is known for only under its own rule.
        let documents =
            if let Input::Builtin(_) = input { self.reader.read_input(input)? } else { self.read(input)? };
        let is_bare = matches!(input, Input::Contents(_)) && !documents[0].has_own_rule;
        let mut pattern = self.first_of(documents);
        if is_bare && pattern.topology() == Topology::INFINITE && self.shown.topology() != Topology::INFINITE
        {
            pattern = regridded(&pattern, self.shown.topology()).unwrap_or(pattern);
        }

        // Life on the plane is what a user starts with, and any other setting may have been chosen with care.
        let (old, new) = (setting_of(&self.shown), setting_of(&pattern));
        let was_chosen = *self.shown.rule() != Rule::LIFE || self.shown.topology() != Topology::INFINITE;
        if was_chosen && old != new {
            self.warnings.push(format!("the rule is now {new}, and was {old}"));
        } else if was_chosen && is_bare {
            self.warnings.push(format!("that names no rule, so it follows {new}"));
        }
        self.replace(pattern, Change::NewPattern)
    }

    /// For an element, which owes nothing to what it showed before. A `rule` replaces that of the `text`.
    pub(super) fn load_afresh(&mut self, (text, rule): (String, Option<String>)) -> Outcome {
        let reader = rule.into_iter().fold(self.reader.clone(), |reader, rule| reader.rule(rule));
        let pattern = self.first_of(reader.read_input(Input::from_bytes(text.as_bytes()))?);
        self.replace(pattern, Change::NewPattern)
    }

    /// The `text` is a pattern or the name of one.
    pub(super) fn paste(&mut self, (text, place): (String, Place)) -> Outcome {
        let rule = self.shown.rule().clone();
        let mut piece = self.first_of(self.read(Input::from_bytes(text.as_bytes()))?);
        if *piece.rule() != rule {
            self.warnings.push(format!("those cells were made for {}, and now follow {rule}", piece.rule()));
            piece = self.under_rule(piece, rule.to_string())?;
        }
        self.put_down(Selection::hold(&self.shown, &piece, read_place(&place)?)?, false)
    }
}

fn setting_of(pattern: &Pattern) -> String {
    let grid = if pattern.topology() == Topology::INFINITE { " on the infinite plane" } else { "" };
    pattern.rule_string() + grid
}
