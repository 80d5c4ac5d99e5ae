//! Reading a `@TABLE` section: three settings, and then variables and transitions.

use std::collections::BTreeMap;

use super::{Arrangements, TransitionTable};
use crate::basics::{Error, Result, excerpt};
use crate::rule::line::{RuleLine, leading_number};

/// Each neighbourhood's name, and the `(dx, dy)` of its cells in the order that a transition lists them.
const NEIGHBOURHOODS: [(&str, &[(i32, i32)]); 4] = [
    ("Moore", &[(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]),
    ("vonNeumann", &[(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)]),
    ("hexagonal", &[(0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)]),
    ("oneDimensional", &[(0, 0), (-1, 0), (1, 0)]),
];

const SETTINGS: [&str; 3] = ["n_states", "neighborhood", "symmetries"];

impl TransitionTable {
    /// Reads the lines of a `@TABLE` section.
    pub(in crate::rule) fn parse(lines: &[RuleLine<'_>]) -> Result<Self> {
        let mut parser = Parser { table: without_transitions(lines)?, variables: BTreeMap::new() };
        for line in lines.iter().filter(|line| setting_in(line).is_none()) {
            let read = match line.text.split_once([' ', '\t']) {
                Some((word, definition)) if word.eq_ignore_ascii_case("var") => parser.variable(definition),
                _ => parser.transition(line.text),
            };
            read.map_err(|fault| fault.on_line(line.number))?;
        }
        Ok(parser.table)
    }
}

/// The name and the value of the setting on a line, if there is one.
fn setting_in<'a>(line: &RuleLine<'a>) -> Option<(&'static str, &'a str)> {
    let (key, value) = line.text.split_once(':')?;
    Some((SETTINGS.into_iter().find(|name| name.eq_ignore_ascii_case(key.trim()))?, value.trim()))
}

/// Reads the settings. As in Golly, the last line for each holds for the whole table, even for transitions above it.
fn without_transitions(lines: &[RuleLine<'_>]) -> Result<TransitionTable> {
    let last = |name: &str| {
        let mut settings = lines.iter().filter_map(|line| Some((line.number, setting_in(line)?)));
        let (number, (_, value)) = settings.rfind(|(_, (key, _))| *key == name).ok_or_else(|| {
            Error::invalid(format!(
                "a @TABLE starts with n_states, neighborhood and symmetries; there is no {name}"
            ))
        })?;
        let fault =
            move |cause: &str| Error::invalid(format!("{cause}, not '{}'", excerpt(value))).on_line(number);
        Ok::<_, Error>((value, fault))
    };
    let (value, fault) = last("n_states")?;
    let states = leading_number(value).filter(|states| (2..=256).contains(states));
    let states = states.ok_or_else(|| fault("n_states must be 2 to 256"))?;

    let (value, fault) = last("neighborhood")?;
    let known = NEIGHBOURHOODS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    let (_, order) = known
        .ok_or_else(|| fault("the neighborhood must be Moore, vonNeumann, hexagonal or oneDimensional"))?;

    let (value, fault) = last("symmetries")?;
    let symmetry = symmetry(&value.to_ascii_lowercase(), order.len() - 1);
    let symmetry =
        symmetry.ok_or_else(|| fault("the symmetries must be ones that this neighbourhood has"))?;
    Ok(TransitionTable { states, order, symmetry, accepts: Vec::new(), outputs: Vec::new() })
}

/// The symmetry of this `name`, for a `ring` of so many neighbours.
fn symmetry(name: &str, ring: usize) -> Option<Arrangements> {
    let (turns, mirrored) = match (name, ring) {
        ("permute", _) => return Some(Arrangements::Permute),
        ("none", _) => (1, false),
        ("reflect_horizontal", 4 | 8) => (1, true),
        ("reflect", 2) | ("rotate2", 6) => (2, false),
        ("rotate3", 6) => (3, false),
        ("rotate4" | "rotate4reflect", 4 | 8) => (4, name.ends_with("reflect")),
        ("rotate6" | "rotate6reflect", 6) | ("rotate8" | "rotate8reflect", 8) => {
            (ring, name.ends_with("reflect"))
        }
        _ => return None,
    };
    Some(Arrangements::Ring { turns, mirrored })
}

struct Parser<'a> {
    table: TransitionTable,
    variables: BTreeMap<&'a str, Vec<u8>>,
}

impl<'a> Parser<'a> {
    /// Reads a `definition` such as `a={0,1,b}`.
    fn variable(&mut self, definition: &'a str) -> Result<()> {
        let mut words = words(definition);
        let name = words.next().ok_or_else(|| Error::invalid("the variable has no name"))?;
        let states = self.union_of(words)?;
        self.variables.insert(name, states);
        Ok(())
    }

    fn union_of<'b>(&self, words: impl Iterator<Item = &'b str>) -> Result<Vec<u8>> {
        let mut states = Vec::new();
        for word in words {
            let fresh: Vec<u8> =
                self.states_of(word)?.into_iter().filter(|state| !states.contains(state)).collect();
            states.extend(fresh);
        }
        if states.is_empty() { Err(Error::invalid("the set has no states")) } else { Ok(states) }
    }

    /// The states that a term stands for: it is a variable, a state, or a set of those in braces.
    fn states_of(&self, term: &str) -> Result<Vec<u8>> {
        if term.starts_with('{') {
            return self.union_of(words(term));
        }
        if let Some(states) = self.variables.get(term) {
            return Ok(states.clone());
        }
        match leading_number(term) {
            Some(state) if state < self.table.states => Ok(vec![state as u8]),
            _ => Err(Error::invalid(format!(
                "'{}' is neither a variable nor a state below {}",
                excerpt(term),
                self.table.states
            ))),
        }
    }

    /// Reads a transition, and adds all those that it stands for. Whatever follows its last term is a remark.
    fn transition(&mut self, text: &str) -> Result<()> {
        let symmetry = self.table.symmetry;
        // The terms are the inputs and then the output.
        let length = self.table.order.len() + 1;
        // With at most ten states, a transition may be a string of digits with no commas.
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let terms: Vec<&str> = if digits >= length && self.table.states <= 10 {
            text[..length].split_inclusive(|_| true).collect()
        } else {
            terms(text).take(length).collect()
        };
        if terms.len() < length {
            return Err(Error::invalid(format!(
                "'{}' is not a transition, which has {length} terms",
                excerpt(text)
            )));
        }
        let mut sets = terms.iter().map(|term| self.states_of(term)).collect::<Result<Vec<_>>>()?;
        let uses = |name: &str| terms.iter().filter(|&&term| term == name).count();
        if sets[length - 1].len() > 1 && uses(terms[length - 1]) == 1 {
            return Err(Error::invalid("a variable in the output must be an input too"));
        }
        // A variable that is used twice is bound: it takes one value throughout. So each combination of values is
        // a transition of its own. They are numbered in a mixed radix, with a digit for each bound variable.
        let mut names = terms.clone();
        names.sort_unstable();
        names.dedup();
        let bound: Vec<_> = names
            .into_iter()
            .filter(|name| uses(name) > 1)
            .filter_map(|name| self.variables.get_key_value(name))
            .collect();
        let combinations =
            bound.iter().fold(1usize, |product, (_, states)| product.saturating_mul(states.len()));
        for mut combination in 0..combinations {
            for (name, states) in &bound {
                for (set, _) in sets.iter_mut().zip(&terms).filter(|(_, term)| term == name) {
                    *set = vec![states[combination % states.len()]];
                }
                combination /= states.len();
            }
            let mut inputs: Vec<&[u8]> = sets[..length - 1].iter().map(Vec::as_slice).collect();
            symmetry.for_each_image(&mut inputs, |image| self.table.push(image, sets[length - 1][0]))?;
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '\t', '=', '{', '}']).filter(|word| !word.is_empty())
}

/// The terms of a transition. A set in braces is one term.
fn terms(mut text: &str) -> impl Iterator<Item = &str> {
    const SEPARATORS: [char; 4] = [',', ' ', '\t', '='];
    std::iter::from_fn(move || {
        text = text.trim_start_matches(SEPARATORS);
        let end = if text.starts_with('{') { text.find('}').map(|at| at + 1) } else { text.find(SEPARATORS) };
        let term;
        (term, text) = text.split_at(end.unwrap_or(text.len()));
        Some(term).filter(|term| !term.is_empty())
    })
}
