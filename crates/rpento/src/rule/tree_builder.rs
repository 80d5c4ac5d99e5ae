//! Turning a function into the text of a `@TREE`, by asking it about each case.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::diagram::GOLLYS_ORDER;
use crate::basics::Result;

/// What a function can tell of the neighbours. Cases that it cannot tell apart are asked about only once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    /// The state of each.
    Arrangement,
    /// How many are in each state.
    Counts,
    /// How many are in state 1.
    LiveCount,
}

/// A cell's next state, from its own and from those of its neighbours in reading order.
pub(super) type Transition<'a> = dyn FnMut(u8, &[u8]) -> Result<u8> + 'a;

struct TreeBuilder<'a, 'b> {
    states: usize,
    /// The `(dx, dy)` of the neighbours, in reading order.
    neighbours: &'a [(i32, i32)],
    sight: Sight,
    transition: &'a mut Transition<'b>,
    /// The states that have been chosen on the way down. Those still to be chosen are 0.
    chosen: Vec<u8>,
    /// The node for a depth and the sorted states, where their order does not matter.
    by_counts: FxHashMap<(usize, Vec<u8>), usize>,
    /// Hash-conses the nodes by their depth and their entries.
    numbers: FxHashMap<(usize, Vec<usize>), usize>,
    lines: String,
}

/// The lines of the section, without its heading.
pub(super) fn tree_of(
    states: usize,
    neighbours: &[(i32, i32)],
    sight: Sight,
    transition: &mut Transition<'_>,
) -> Result<String> {
    let (by_counts, numbers, lines) = Default::default();
    let chosen = vec![0; neighbours.len()];
    let mut builder =
        TreeBuilder { states, neighbours, sight, transition, chosen, by_counts, numbers, lines };
    // Golly has no tree for six neighbours, so that for hexagons looks at eight and ignores two.
    let looked_at = if neighbours.len() == 4 { 4 } else { 8 };
    builder.node(looked_at + 1)?;
    let nodes = builder.numbers.len();
    Ok(format!("num_states={states}\nnum_neighbors={looked_at}\nnum_nodes={nodes}\n{}", builder.lines))
}

impl TreeBuilder<'_, '_> {
    /// The number of the node that looks at the last `depth` cells in Golly's order, of which the very last is the centre.
    fn node(&mut self, depth: usize) -> Result<usize> {
        if self.sight == Sight::Arrangement {
            return self.new_node(depth);
        }
        let mut sorted = self.chosen.clone();
        sorted.sort_unstable();
        let key = (depth, sorted);
        if let Some(&node) = self.by_counts.get(&key) {
            return Ok(node);
        }
        let node = self.new_node(depth)?;
        self.by_counts.insert(key, node);
        Ok(node)
    }

    fn new_node(&mut self, depth: usize) -> Result<usize> {
        let (offset, mut entries) =
            (GOLLYS_ORDER[GOLLYS_ORDER.len() - depth], Vec::with_capacity(self.states));
        if depth == 1 {
            for centre in 0..self.states {
                entries.push((self.transition)(centre as u8, &self.chosen)?.into());
            }
        } else if let Some(place) = self.neighbours.iter().position(|&neighbour| neighbour == offset) {
            for state in 0..self.states {
                self.chosen[place] =
                    if self.sight == Sight::LiveCount { (state == 1).into() } else { state as u8 };
                entries.push(self.node(depth - 1)?);
            }
            self.chosen[place] = 0;
        } else {
            entries.resize(self.states, self.node(depth - 1)?);
        }

        let next_number = self.numbers.len();
        Ok(*self.numbers.entry((depth, entries)).or_insert_with_key(|(_, entries)| {
            let entries = String::from_iter(entries.iter().map(|entry| format!(" {entry}")));
            writeln!(self.lines, "{depth}{entries}").expect("a string takes any text");
            next_number
        }))
    }
}
