//! Golly's `@TABLE`: a list of transitions, of which the first that matches wins.

mod parser;

use rustc_hash::FxHashMap;

use super::diagram::Diagram;
use crate::basics::{Error, Result, limits};

/// The transitions, with variables and symmetries expanded.
///
/// They are stored as a bitmap index, in groups of 64. ANDing one word for each input finds all the transitions of a
/// group that match, and the lowest set bit is the first of them.
#[derive(PartialEq, Eq)]
pub(crate) struct TransitionTable {
    pub states: usize,
    /// The `(dx, dy)` of each input. The centre is first, and the others go round it.
    pub order: &'static [(i32, i32)],
    symmetry: Arrangements,
    /// For each 64 transitions, and in that for each input and state, the transitions that accept it.
    accepts: Vec<u64>,
    /// The next state that each transition gives.
    outputs: Vec<u8>,
}

impl TransitionTable {
    pub fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        for group in 0..self.outputs.len().div_ceil(64) {
            let mut matches = u64::MAX;
            for (input, &(dx, dy)) in self.order.iter().enumerate() {
                matches &= self.accepting(group, input, at(dx, dy).into());
            }
            if matches != 0 {
                return self.outputs[64 * group + matches.trailing_zeros() as usize];
            }
        }
        // A cell that no transition matches stays as it is.
        at(0, 0)
    }

    /// The transitions of a `group` that accept this `state` as this `input`.
    fn accepting(&self, group: usize, input: usize, state: usize) -> u64 {
        self.accepts[(group * self.order.len() + input) * self.states + state]
    }

    /// The same rule as a decision diagram, unless that would take over about a quarter of a second to make.
    pub fn to_diagram(&self) -> Option<Diagram> {
        let mut builder = DiagramBuilder {
            table: self,
            entries: Vec::new(),
            by_progress: FxHashMap::default(),
            by_entries: FxHashMap::default(),
            effort_left: 30_000_000,
        };
        let candidates = (0..self.outputs.len().div_ceil(64)).map(|group| (group, u64::MAX)).collect();
        let root = builder.node(InputsSeen { input: 0, centre: 0, candidates })?;
        Some(Diagram { states: self.states, order: self.order.to_vec(), entries: builder.entries, root })
    }

    /// Whether the table's symmetry includes `moved`, which takes each neighbour to a neighbour.
    pub(super) fn is_declared_unchanged_by(&self, moved: impl Fn(i32, i32) -> (i32, i32)) -> bool {
        if self.symmetry == Arrangements::Permute {
            return true;
        }
        let place = |&(dx, dy): &(i32, i32)| self.order.iter().position(|&offset| offset == moved(dx, dy));
        let wanted: Vec<_> = self.order.iter().map(place).collect();
        let mut places: Vec<_> = (0..self.order.len()).map(Some).collect();
        let mut is_among_them = false;
        let Ok(()) = self.symmetry.for_each_image(&mut places, |image| {
            is_among_them |= image == wanted;
            Ok::<(), std::convert::Infallible>(())
        });
        is_among_them
    }

    /// Adds a transition, given the states that it accepts as each input.
    fn push(&mut self, inputs: &[&[u8]], output: u8) -> Result<()> {
        let (group, bit) = (self.outputs.len() / 64, self.outputs.len() % 64);
        let group_words = self.order.len() * self.states;
        let most = limits::TABLE_ENTRIES / group_words;
        if self.outputs.len() >= most {
            return Err(Error::too_large(format!("the table expands to over {most} transitions")));
        }
        self.accepts.resize((group + 1) * group_words, 0);
        for (input, states) in inputs.iter().enumerate() {
            for &state in *states {
                self.accepts[group * group_words + input * self.states + usize::from(state)] |= 1 << bit;
            }
        }
        self.outputs.push(output);
        Ok(())
    }
}

/// All that matters of the inputs seen so far, on the way down a diagram.
#[derive(PartialEq, Eq, Hash)]
struct InputsSeen {
    /// The input to be looked at next.
    input: usize,
    /// The state of the centre, which is the result if no transition matches.
    centre: usize,
    /// The transitions that may still match: the number of each group that has any, and the set of them.
    candidates: Vec<(usize, u64)>,
}

struct DiagramBuilder<'a> {
    table: &'a TransitionTable,
    entries: Vec<u32>,
    /// Memoises [`Self::node`].
    by_progress: FxHashMap<InputsSeen, u32>,
    /// Hash-conses the nodes by their input and their entries, so that equal ones are stored once.
    by_entries: FxHashMap<(usize, Vec<u32>), u32>,
    effort_left: usize,
}

impl DiagramBuilder<'_> {
    /// The node that looks at the remaining inputs, or the next state if none remain. `None` once the effort is spent.
    fn node(&mut self, progress: InputsSeen) -> Option<u32> {
        let table = self.table;
        let InputsSeen { input, centre, ref candidates } = progress;
        if input == table.order.len() {
            let first = candidates.first().map(|(group, set)| 64 * group + set.trailing_zeros() as usize);
            return Some(first.map_or(centre as u32, |first| table.outputs[first].into()));
        }
        if let Some(&node) = self.by_progress.get(&progress) {
            return Some(node);
        }
        self.effort_left = self.effort_left.checked_sub((candidates.len() + 8) * (table.states + 8))?;
        let mut entries = Vec::with_capacity(table.states);
        for state in 0..table.states {
            let narrowed =
                candidates.iter().map(|&(group, set)| (group, set & table.accepting(group, input, state)));
            entries.push(self.node(InputsSeen {
                input: input + 1,
                centre: if input == 0 { state } else { centre },
                candidates: narrowed.filter(|&(_, set)| set != 0).collect(),
            })?);
        }
        let node = *self.by_entries.entry((input, entries)).or_insert_with_key(|(_, entries)| {
            self.entries.extend(entries);
            (self.entries.len() - entries.len()) as u32
        });
        self.by_progress.insert(progress, node);
        Some(node)
    }
}

/// The arrangements of a transition's neighbours that it stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrangements {
    /// The neighbours are rotated to `turns` places evenly round the ring, and perhaps mirrored too.
    Ring {
        turns: usize,
        mirrored: bool,
    },
    Permute,
}

impl Arrangements {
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
