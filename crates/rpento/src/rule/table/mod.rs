//! Golly's `@TABLE`: a list of transitions, of which the first that matches wins.

mod parser;

use rustc_hash::FxHashMap;

use super::diagram::Diagram;
use crate::error::{Error, Result};
use crate::limits;

/// The transitions, with variables and symmetries expanded, stored by column.
#[derive(PartialEq, Eq)]
pub(crate) struct Table {
    pub states: usize,
    /// The `(dx, dy)` of each input. The centre is first, and the others go round it.
    pub order: &'static [(i32, i32)],
    symmetry: Symmetry,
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

    /// Whether the table's symmetry includes `moved`, which takes each neighbour to a neighbour.
    pub(super) fn is_declared_unchanged_by(&self, moved: impl Fn(i32, i32) -> (i32, i32)) -> bool {
        let place = |&(dx, dy): &(i32, i32)| self.order.iter().position(|&offset| offset == moved(dx, dy));
        let wanted: Vec<_> = self.order.iter().map(place).collect();
        let mut places: Vec<_> = (0..self.order.len()).map(Some).collect();
        let mut is_among_them = self.symmetry == Symmetry::Permute;
        if !is_among_them {
            let Ok(()) = self.symmetry.for_each_image(&mut places, |image| {
                is_among_them |= image == wanted;
                Ok::<(), std::convert::Infallible>(())
            });
        }
        is_among_them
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

/// The arrangements of a transition's neighbours that it stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symmetry {
    /// The neighbours are rotated to `turns` places evenly round the ring, and perhaps mirrored too.
    Ring {
        turns: usize,
        mirrored: bool,
    },
    Permute,
}

impl Symmetry {
    /// Visits each arrangement of `inputs[1..]`, the ring of neighbours.
    fn for_each_image<T: Ord, E>(
        self,
        inputs: &mut [T],
        mut visit: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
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
