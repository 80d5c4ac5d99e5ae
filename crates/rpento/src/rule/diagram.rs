//! Decision diagrams: Golly's `@TREE`, and the fast form of a `@TABLE`.

use super::line::{RuleLine, leading_number};
use crate::basics::{Error, Result, excerpt};

/// Golly looks at the corners first, so a tree for four neighbours uses the end of the same list.
pub(super) const GOLLYS_ORDER: [(i32, i32); 9] =
    [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

/// A multi-valued decision diagram. Each node looks at one cell, and the state that it sees chooses the node that
/// looks at the next. It is a decision tree in which equal subtrees are shared.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Diagram {
    pub states: usize,
    /// The `(dx, dy)` of the cells, in the order they are looked at.
    pub order: Vec<(i32, i32)>,
    /// A node is `states` entries in a row. An entry is where the next node starts, or for the last cell
    /// the resulting state.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl Diagram {
    #[inline(always)]
    pub fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        let mut entry = self.root;
        for &(dx, dy) in &self.order {
            entry = self.entries[entry as usize + usize::from(at(dx, dy))];
        }
        entry as u8
    }

    /// Reads the lines of a `@TREE` section.
    pub(super) fn parse(lines: &[RuleLine<'_>]) -> Result<Self> {
        let mut diagram = Self { states: 0, order: Vec::new(), entries: Vec::new(), root: 0 };
        let mut depths = Vec::new();
        for line in lines {
            let lower = line.text.to_ascii_lowercase();
            let read = match lower.split_once('=').map(|(key, value)| (key.trim(), leading_number(value))) {
                Some(("num_states", Some(states @ 2..=256))) if depths.is_empty() => {
                    diagram.states = states;
                    Ok(())
                }
                Some(("num_neighbors", Some(neighbours @ (4 | 8)))) => {
                    diagram.order = GOLLYS_ORDER[8 - neighbours..].to_vec();
                    Ok(())
                }
                Some(("num_nodes", Some(_))) => Ok(()),
                Some(_) => Err(format!("cannot use '{}'", excerpt(line.text))),
                None => diagram.push_node(line.text, &mut depths),
            };
            read.map_err(|cause| Error::invalid(cause).on_line(line.number))?;
        }
        if depths.last() != Some(&diagram.order.len()) {
            return Err(Error::invalid("the last node of the @TREE must have depth num_neighbors + 1"));
        }
        Ok(diagram)
    }

    /// Adds the node on one line, and makes it the root. `depths` has the depth of each node so far.
    fn push_node(&mut self, text: &str, depths: &mut Vec<usize>) -> Result<(), String> {
        let numbers: Option<Vec<usize>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some([depth @ 1..=9, entries @ ..]) = numbers.as_deref() else {
            return Err("a node is a depth from 1 to 9, then a number for each state".into());
        };
        if self.states == 0 || entries.len() != self.states {
            return Err(format!("the node has {} entries, but num_states is {}", entries.len(), self.states));
        }
        self.root = self.entries.len() as u32;
        for &entry in entries {
            self.entries.push(match depth {
                1 if entry < self.states => entry as u32,
                1 => return Err(format!("state {entry} in a rule with {} states", self.states)),
                _ if depths.get(entry) == Some(&(depth - 1)) => (entry * self.states) as u32,
                _ => return Err(format!("node {entry} is not an earlier node of depth {}", depth - 1)),
            });
        }
        depths.push(*depth);
        Ok(())
    }
}
