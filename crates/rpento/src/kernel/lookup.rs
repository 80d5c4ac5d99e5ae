//! Rule files whose circuits would be too large: a byte for each cell, and a walk down a decision diagram.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::block::Block;
use crate::circuit::View;
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::rule::{Diagram, OFFSETS, Rule};
use crate::simd::Vector;

pub(crate) enum Lookup {
    Diagram(Box<ShortcutDiagram>),
    /// A table too tangled for a diagram is searched.
    Search(Rule, View),
}

/// A diagram whose first levels are replaced by one table. Its `order` is already transposed if need be.
pub(crate) struct ShortcutDiagram {
    diagram: Arc<Diagram>,
    planes: usize,
    /// How many cells the table looks at. Their states, side by side, are its index.
    skipped_levels: usize,
    /// Made on first use, since a program often does the work.
    shortcut: OnceLock<Box<[u32; 1 << INDEX_BITS]>>,
}

/// Searching a table takes about as long as a walk down a diagram this deep.
const LEVELS_OF_A_SEARCH: usize = 100;

/// A guess, out of the 16 that there are. Those of a square's spoilt border are never looked at.
const AWAKE_QUADS_IN_A_WORD: f64 = 3.0;

const INDEX_BITS: usize = 15;

pub(super) fn workspace_words(row_bits: usize, rows: usize) -> usize {
    ((rows + 2) * row_bits + 4 * 64) / 8
}

impl Lookup {
    /// The `(dx, dy)` of the cells that a cell's next state may depend on. It is one of them.
    pub fn offsets(&self) -> &[(i32, i32)] {
        match self {
            Self::Diagram(walk) => &walk.diagram.order,
            Self::Search(..) => &OFFSETS,
        }
    }

    /// The estimated seconds for all the cells of so many `words`.
    #[inline(always)]
    pub fn seconds(&self, words: usize, planes: usize) -> f64 {
        let for_a_word = match self {
            Self::Diagram(walk) => Unit::WordLookup.seconds(walk.levels() as f64),
            Self::Search(..) => Unit::CellLookup.seconds(64.0 * LEVELS_OF_A_SEARCH as f64),
        };
        (for_a_word + Unit::UnpackedWord.seconds(planes as f64)) * words as f64
    }

    /// The same, for a generation by [quads](super::quads) in which some of the cells are changing.
    #[inline(always)]
    pub fn seconds_by_quads(words: usize, planes: usize) -> f64 {
        // A square is unpacked once for four generations.
        (Unit::Quad.seconds(AWAKE_QUADS_IN_A_WORD)
            + Unit::QuadRow.seconds(1.0)
            + Unit::UnpackedWord.seconds(planes as f64 / 4.0))
            * words as f64
    }

    /// Counts the looking up of so many `cells`, one by one.
    #[inline(always)]
    pub fn count_cells(&self, work: &mut Work, cells: usize) {
        let levels =
            if let Self::Diagram(walk) = self { walk.diagram.order.len() } else { LEVELS_OF_A_SEARCH };
        work.add(Unit::CellLookup, cells * levels);
    }

    /// Counts the looking up of all the cells of so many `words`.
    #[inline(always)]
    fn count_words(&self, work: &mut Work, words: usize) {
        match self {
            Self::Diagram(walk) => work.add(Unit::WordLookup, words * walk.levels()),
            Self::Search(..) => self.count_cells(work, 64 * words),
        }
    }

    /// One generation of some `words` of a block, with the drift.
    #[inline(always)]
    pub fn run<V: Vector>(
        &self,
        block: &mut Block<'_>,
        planes: usize,
        words: Range<usize>,
        scratch: &mut [u64],
        work: &mut Work,
    ) {
        let row = block.row_bits;
        work.add(Unit::UnpackedWord, words.len() * planes);
        let read = words.len() + (2 * row + 2).div_ceil(64);
        let bytes: &mut [u8] = &mut bytemuck::cast_slice_mut(scratch)[..64 * read];
        self.unpack::<V>(block, planes, words.start, bytes);
        for (index, word) in words.enumerate() {
            let cells = &bytes[64 * index..];
            let is_empty =
                (0..3).all(|dy| cells[dy * row..][..66].iter().fold(0, |any, state| any | state) == 0);
            self.count_words(work, usize::from(!is_empty));
            pack::<V>(if is_empty { [0; 64] } else { self.next_states(cells, row) }, block, planes, word);
        }
    }

    /// Fills `bytes` with the states of the cells from the word `first` on.
    #[inline(always)]
    pub(super) fn unpack<V: Vector>(&self, block: &Block<'_>, planes: usize, first: usize, bytes: &mut [u8]) {
        let highest = match self {
            Self::Diagram(walk) => walk.diagram.states - 1,
            Self::Search(rule, _) => rule.states() - 1,
        } as u8;
        for (word, target) in (first..).zip(bytes.as_chunks_mut::<64>().0) {
            let mut states = [0u8; 64];
            for plane in (0..planes).rev() {
                let mut digits = [0; 64];
                V::unpack_bytes(block.words[plane * block.plane_words + word], &mut digits);
                for (state, digit) in states.iter_mut().zip(digits) {
                    *state = *state << 1 | digit;
                }
            }
            // The rubbish beside the block may hold states that the rule does not have.
            for (target, state) in target.iter_mut().zip(states) {
                *target = highest.min(state);
            }
        }
    }

    /// The result for the square whose top-left corner is the first of `cells`.
    #[inline(always)]
    pub fn next_state(&self, cells: &[u8], row: usize) -> u8 {
        match self {
            Self::Diagram(walk) => walk.diagram.next_state(|dx, dy| cells[place((dx, dy), row)]),
            Self::Search(rule, view) => rule.next_state(|dx, dy| cells[place(view.offset(dx, dy), row)]),
        }
    }

    /// As [`Self::next_state`], for 64 squares in a row.
    #[inline(always)]
    fn next_states(&self, cells: &[u8], row: usize) -> [u8; 64] {
        match self {
            Self::Diagram(walk) => walk.next_states(cells, row),
            Self::Search(..) => std::array::from_fn(|x| self.next_state(&cells[x..], row)),
        }
    }
}

impl ShortcutDiagram {
    pub fn new(diagram: Arc<Diagram>, planes: usize) -> Self {
        Self {
            skipped_levels: diagram.order.len().min(INDEX_BITS / planes),
            diagram,
            planes,
            shortcut: OnceLock::new(),
        }
    }

    /// The loads that a cell takes.
    #[inline(always)]
    fn levels(&self) -> usize {
        1 + self.diagram.order.len() - self.skipped_levels
    }

    fn make_shortcut(&self) -> Box<[u32; 1 << INDEX_BITS]> {
        let Diagram { entries, states, root, .. } = &*self.diagram;
        let after = |node: u32| {
            (0..1 << self.planes).map(move |state| entries[node as usize + state.min(states - 1)])
        };
        let mut nodes = (0..self.skipped_levels)
            .fold(vec![*root], |nodes, _| nodes.into_iter().flat_map(after).collect());
        nodes.resize(1 << INDEX_BITS, 0);
        nodes.try_into().expect("it has just that length")
    }

    /// A level at a time for all the cells, so that the CPU need not wait for each load.
    #[inline(always)]
    fn next_states(&self, cells: &[u8], row: usize) -> [u8; 64] {
        let (first, rest) = self.diagram.order.split_at(self.skipped_levels);
        let mut indices = [0u16; 64];
        for &offset in first {
            for (index, &state) in indices.iter_mut().zip(&cells[place(offset, row)..][..64]) {
                *index = *index << self.planes | u16::from(state);
            }
        }
        let (shortcut, mut nodes) = (self.shortcut.get_or_init(|| self.make_shortcut()), [0; 64]);
        for (node, &index) in nodes.iter_mut().zip(&indices) {
            *node = shortcut[usize::from(index) % shortcut.len()];
        }
        for &offset in rest {
            for (node, &state) in nodes.iter_mut().zip(&cells[place(offset, row)..][..64]) {
                *node = self.diagram.entries[*node as usize + usize::from(state)];
            }
        }
        let mut states = [0; 64];
        states.iter_mut().zip(&nodes).for_each(|(state, &node)| *state = node as u8);
        states
    }
}

/// Where the cell at `(dx, dy)` is, from the top-left corner of its square.
#[inline(always)]
fn place((dx, dy): (i32, i32), row: usize) -> usize {
    (dy + 1) as usize * row + (dx + 1) as usize
}

#[inline(always)]
pub(super) fn pack<V: Vector>(mut states: [u8; 64], block: &mut Block<'_>, planes: usize, word: usize) {
    for plane in 0..planes {
        block.words[plane * block.plane_words + word] = V::pack_bytes(&states);
        states.iter_mut().for_each(|state| *state >>= 1);
    }
}
