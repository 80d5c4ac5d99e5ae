//! Golly's `@TABLE`: a list of transitions, of which the first that matches wins.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::diagram::Diagram;
use super::file::Line;
use crate::error::{Error, Result, excerpt};
use crate::limits;

/// The transitions, with variables and symmetries expanded, stored by column.
#[derive(PartialEq, Eq)]
pub(crate) struct Table {
    pub states: usize,
    /// The `(dx, dy)` of each input. The centre is first, and the others go round it.
    pub order: &'static [(i32, i32)],
    /// For each 64 transitions, and in that for each input and state, the transitions that accept it.
    accepts: Vec<u64>,
    outputs: Vec<u8>,
}

impl Table {
    pub fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        for group in 0..self.outputs.len().div_ceil(64) {
            let inputs = self.order.iter().enumerate();
            let matches = inputs
                .fold(!0, |set, (input, &(dx, dy))| set & self.accepting(group, input, at(dx, dy).into()));
            if matches != 0 {
                return self.outputs[64 * group + matches.trailing_zeros() as usize];
            }
        }
        at(0, 0)
    }

    fn accepting(&self, group: usize, input: usize, state: usize) -> u64 {
        self.accepts[(group * self.order.len() + input) * self.states + state]
    }

    /// The same rule as a diagram, unless that would take over about a quarter of a second to make.
    pub fn to_diagram(&self) -> Option<Diagram> {
        let mut builder = DiagramBuilder {
            table: self,
            entries: Vec::new(),
            by_candidates: FxHashMap::default(),
            by_entries: FxHashMap::default(),
            effort_left: 30_000_000,
        };
        let all: Vec<_> = (0..self.outputs.len().div_ceil(64)).map(|group| (group, !0)).collect();
        let root = builder.node(0, 0, all)?;
        Some(Diagram { states: self.states, order: self.order.to_vec(), entries: builder.entries, root })
    }

    /// Reads the lines of a `@TABLE` section.
    pub(super) fn parse(lines: &[Line<'_>]) -> Result<Self> {
        let mut parser = Parser {
            table: Self { states: 0, order: &[], accepts: Vec::new(), outputs: Vec::new() },
            symmetry: None,
            variables: BTreeMap::new(),
        };
        for line in lines {
            parser.line(line.text).map_err(|fault| fault.on_line(line.number))?;
        }
        parser.check_header()?;
        Ok(parser.table)
    }

    fn push(&mut self, inputs: &[&[u8]], output: u8) -> Result<()> {
        let (group, bit, size) =
            (self.outputs.len() / 64, self.outputs.len() % 64, self.order.len() * self.states);
        if self.outputs.len() >= limits::TABLE_ENTRIES / size {
            let most = limits::TABLE_ENTRIES / size;
            return Err(Error::too_large(format!("the table expands to over {most} transitions")));
        }
        self.accepts.resize((group + 1) * size, 0);
        for (input, states) in inputs.iter().enumerate() {
            for &state in *states {
                self.accepts[group * size + input * self.states + usize::from(state)] |= 1 << bit;
            }
        }
        self.outputs.push(output);
        Ok(())
    }
}

/// The transitions that may still match, as the non-empty groups of 64.
type Candidates = Vec<(usize, u64)>;

struct DiagramBuilder<'a> {
    table: &'a Table,
    entries: Vec<u32>,
    by_candidates: FxHashMap<(usize, usize, Candidates), u32>,
    by_entries: FxHashMap<(usize, Vec<u32>), u32>,
    effort_left: usize,
}

impl DiagramBuilder<'_> {
    fn node(&mut self, input: usize, centre: usize, candidates: Candidates) -> Option<u32> {
        let table = self.table;
        if input == table.order.len() {
            let first = candidates.first().map(|(group, set)| 64 * group + set.trailing_zeros() as usize);
            return Some(first.map_or(centre as u32, |first| table.outputs[first].into()));
        }
        let key = (input, centre, candidates);
        if let Some(&node) = self.by_candidates.get(&key) {
            return Some(node);
        }
        self.effort_left = self.effort_left.checked_sub((key.2.len() + 8) * (table.states + 8))?;
        let mut entries = Vec::with_capacity(table.states);
        for state in 0..table.states {
            let narrowed =
                key.2.iter().map(|&(group, set)| (group, set & table.accepting(group, input, state)));
            let narrowed = narrowed.filter(|&(_, set)| set != 0).collect();
            entries.push(self.node(input + 1, if input == 0 { state } else { centre }, narrowed)?);
        }
        let node = *self.by_entries.entry((input, entries)).or_insert_with_key(|(_, entries)| {
            self.entries.extend(entries);
            (self.entries.len() - entries.len()) as u32
        });
        self.by_candidates.insert(key, node);
        Some(node)
    }
}

#[derive(Clone, Copy)]
enum Symmetry {
    /// The neighbours are rotated to `turns` places evenly round the ring, and perhaps mirrored too.
    Ring {
        turns: usize,
        mirrored: bool,
    },
    Permute,
}

struct Parser<'a> {
    table: Table,
    symmetry: Option<&'a str>,
    variables: BTreeMap<&'a str, Vec<u8>>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, text: &'a str) -> Result<()> {
        if let Some(definition) = text.strip_prefix("var").filter(|rest| rest.starts_with([' ', '\t'])) {
            self.check_header()?;
            let mut words = words(definition);
            let name = words.next().ok_or_else(|| Error::invalid("the variable has no name"))?;
            let mut states = Vec::new();
            for word in words {
                let fresh: Vec<u8> =
                    self.states_of(word)?.into_iter().filter(|state| !states.contains(state)).collect();
                states.extend(fresh);
            }
            if states.is_empty() {
                return Err(Error::invalid("the variable has no states"));
            }
            self.variables.insert(name, states);
            return Ok(());
        }
        let Some((key, value)) = text.split_once(':') else { return self.transition(text) };
        let unused = self.table.outputs.is_empty() && self.variables.is_empty();
        match (key.trim(), value.trim(), value.trim().parse()) {
            ("n_states", _, Ok(states @ 2..=256)) if unused => self.table.states = states,
            ("neighborhood", "Moore", _) if unused => {
                self.table.order =
                    &[(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
            }
            ("neighborhood", "vonNeumann", _) if unused => {
                self.table.order = &[(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)]
            }
            ("neighborhood", "hexagonal", _) if unused => {
                self.table.order = &[(0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)];
            }
            ("neighborhood", "oneDimensional", _) if unused => self.table.order = &[(0, 0), (-1, 0), (1, 0)],
            ("symmetries", name, _) => self.symmetry = Some(name),
            _ => return Err(Error::invalid(format!("cannot use '{}' here", excerpt(text)))),
        }
        Ok(())
    }

    fn check_header(&self) -> Result<Symmetry> {
        let ring = self.table.order.len().saturating_sub(1);
        let Some(name) = self.symmetry.filter(|_| ring > 0 && self.table.states > 0) else {
            return Err(Error::invalid("a @TABLE starts with n_states, neighborhood and symmetries"));
        };
        let (turns, mirrored) = match (name, ring) {
            ("permute", _) => return Ok(Symmetry::Permute),
            ("none", _) => (1, false),
            ("reflect_horizontal", 4 | 8) => (1, true),
            ("reflect", 2) | ("rotate2", 6) => (2, false),
            ("rotate3", 6) => (3, false),
            ("rotate4" | "rotate4reflect", 4 | 8) => (4, name.ends_with("reflect")),
            ("rotate6" | "rotate6reflect", 6) | ("rotate8" | "rotate8reflect", 8) => {
                (ring, name.ends_with("reflect"))
            }
            _ => {
                return Err(Error::invalid(format!(
                    "this neighbourhood has no symmetry '{}'",
                    excerpt(name)
                )));
            }
        };
        Ok(Symmetry::Ring { turns, mirrored })
    }

    fn states_of(&self, word: &str) -> Result<Vec<u8>> {
        let state = || {
            word.parse().ok().filter(|&state| usize::from(state) < self.table.states).map(|state| vec![state])
        };
        self.variables.get(word).cloned().or_else(state).ok_or_else(|| {
            Error::invalid(format!(
                "'{}' is neither a variable nor a state below {}",
                excerpt(word),
                self.table.states
            ))
        })
    }

    fn transition(&mut self, text: &str) -> Result<()> {
        let symmetry = self.check_header()?;
        let length = self.table.order.len() + 1;
        let mut terms: Vec<&str> = words(text).collect();
        if terms.len() == 1 && self.table.states <= 10 {
            terms = terms[0].split_inclusive(|_| true).collect();
        }
        if terms.len() < length {
            return Err(Error::invalid(format!(
                "the transition has {} terms where {length} are expected",
                terms.len()
            )));
        }
        terms.truncate(length);
        let mut sets = terms.iter().map(|term| self.states_of(term)).collect::<Result<Vec<_>>>()?;
        let uses = |name: &str| terms.iter().filter(|&&term| term == name).count();
        if sets[length - 1].len() > 1 && uses(terms[length - 1]) == 1 {
            return Err(Error::invalid("a variable in the output must be an input too"));
        }
        // A variable used twice takes one value throughout. Count through the values like an odometer.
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

impl Symmetry {
    /// Visits each arrangement of `inputs[1..]`, the ring of neighbours.
    fn for_each_image(
        self,
        inputs: &mut [&[u8]],
        mut visit: impl FnMut(&[&[u8]]) -> Result<()>,
    ) -> Result<()> {
        let Self::Ring { turns, mirrored } = self else {
            inputs[1..].sort_unstable();
            visit(inputs)?;
            while next_permutation(&mut inputs[1..]) {
                visit(inputs)?;
            }
            return Ok(());
        };
        let step = (inputs.len() - 1) / turns;
        for _ in 0..=usize::from(mirrored) {
            for _ in 0..turns {
                visit(inputs)?;
                inputs[1..].rotate_left(step);
            }
            // The first neighbour is north, which lies on the mirror.
            inputs[2..].reverse();
        }
        Ok(())
    }
}

/// Steps to the next arrangement in lexical order, skipping those that only exchange equal items.
fn next_permutation<T: Ord>(items: &mut [T]) -> bool {
    let Some(pivot) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let successor =
        items.iter().rposition(|item| *item > items[pivot]).expect("the item after the pivot is greater");
    items.swap(pivot, successor);
    items[pivot + 1..].reverse();
    true
}
