//! Rule files whose circuits would be too large: a byte for each cell, and a walk down a decision diagram.

use std::ops::Range;

use super::{Block, View};
use crate::rule::{Diagram, Rule};
use crate::simd::Vector;

pub(super) enum Lookup {
    /// Its `order` is already transposed if need be.
    Diagram(Diagram),
    /// A table too tangled for a diagram is searched.
    Search(Rule, View),
}

pub(super) fn workspace_words(row_bits: usize, rows: usize) -> usize {
    ((rows + 2) * row_bits + 4 * 64) / 8
}

impl Lookup {
    /// About the cycles that it takes for so many words.
    pub fn cost(&self, words: usize) -> usize {
        match self {
            Self::Diagram(diagram) => 64 * words * diagram.order.len(),
            Self::Search(..) => usize::MAX,
        }
    }

    #[inline(always)]
    pub fn run<V: Vector>(
        &self,
        block: &mut Block<'_>,
        planes: usize,
        words: Range<usize>,
        room: &mut [u64],
    ) {
        let row = block.row_bits;
        let read = words.len() + (2 * row + 2).div_ceil(64);
        let bytes: &mut [u8] = &mut bytemuck::cast_slice_mut(room)[..64 * read];
        for (index, states) in bytes.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            *states = [0; 64];
            for plane in (0..planes).rev() {
                let mut digits = [0; 64];
                V::unpack_bytes(block.words[plane * block.plane_words + words.start + index], &mut digits);
                for (state, digit) in states.iter_mut().zip(digits) {
                    *state = *state << 1 | digit;
                }
            }
        }
        for (index, word) in words.enumerate() {
            let cells = &bytes[64 * index..];
            let is_empty =
                (0..3).all(|dy| cells[dy * row..][..66].iter().fold(0, |any, state| any | state) == 0);
            let mut next = if is_empty { [0; 64] } else { self.next_states(cells, row) };
            for plane in 0..planes {
                block.words[plane * block.plane_words + word] = V::pack_bytes(&next);
                next.iter_mut().for_each(|state| *state >>= 1);
            }
        }
    }

    /// The results for the 64 squares whose top-left corners are the first of `cells`.
    fn next_states(&self, cells: &[u8], row: usize) -> [u8; 64] {
        let place = |(dx, dy): (i32, i32)| (dy + 1) as usize * row + (dx + 1) as usize;
        match self {
            // A level at a time for all the cells, so that the CPU need not wait for each load.
            Self::Diagram(diagram) => {
                let mut nodes = [diagram.root; 64];
                for &offset in &diagram.order {
                    for (node, &state) in nodes.iter_mut().zip(&cells[place(offset)..][..64]) {
                        // The rubbish beside the block may hold states that the rule does not have.
                        *node = diagram.entries[*node as usize + usize::from(state).min(diagram.states - 1)];
                    }
                }
                nodes.map(|state| state as u8)
            }
            Self::Search(rule, view) => {
                let highest = (rule.states() - 1) as u8;
                std::array::from_fn(|x| {
                    rule.next_state(|dx, dy| cells[x + place(view.offset(dx, dy))].min(highest))
                })
            }
        }
    }
}
