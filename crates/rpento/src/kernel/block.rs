//! One generation of a block of rows, in place.
//!
//! The trick that makes it in place is to let the picture drift. The next state of a cell is written not over
//! the cell, but over the top-left corner of its neighbourhood, which no later cell needs:
//!
//! ```text
//! a b c          E . .
//! d e f    ->    . . .        E is the next state of e
//! g h i          . . .
//! ```
//!
//! So each generation moves the picture up and to the left by the rule's range, and the rubbish that comes
//! from the block's edges all gathers on the right and at the bottom.

use std::ops::Range;

use super::circuit::{Circuit, Life, Polynomial, Trio};
use super::{Kernel, Plan, woven};
use crate::error::Result;
use crate::rule::Counts;
use crate::simd::{Column, Task, Vector};
use crate::sys::Buffer;

/// Rows of cells, one after another, in each of the planes.
pub(crate) struct Block<'a> {
    /// All the planes, then [`Block::SLACK`] more words.
    pub words: &'a mut [u64],
    /// From one row to the next. It is a multiple of [`Plan::row_unit`] words, but a rule of range 1 that is not cheap
    /// may have rows shorter than a word.
    pub row_bits: usize,
    /// From one plane to the next.
    pub plane_words: usize,
    pub form: RowForm,
}

/// How a row holds its cells. Only a cheap rule takes any form but the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowForm {
    /// See [`woven`].
    pub is_woven: bool,
    /// Whether it is a whole row of a torus. The cells that drift off its start come back at its end, so it needs no
    /// halo. A spare vector follows, which is not stepped, and is given the first cells before each generation.
    pub is_ring: bool,
}

impl Block<'_> {
    /// Kernels read whole vectors, and so a little past the last row that they need.
    pub const SLACK: usize = 64;

    /// The words that hold `rows`, in the first plane.
    pub(super) fn words_of(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.row_bits / 64..(rows.end * self.row_bits).div_ceil(64)
    }
}

/// One thread's room for the intermediate values of the kernels that need any.
pub(crate) struct Workspace(pub(super) Buffer<u64>);

impl Workspace {
    /// Enough for stepping up to `rows` rows of `row_bits` in one call.
    pub fn new(plan: &Plan, row_bits: usize, rows: usize) -> Result<Self> {
        let words = plan.phases.iter().map(|kernel| match kernel {
            Kernel::Counts(_) => 0,
            Kernel::General { program, lookup } => {
                let for_lookup =
                    lookup.as_ref().map_or(0, |_| super::lookup::workspace_words(row_bits, rows));
                program.as_ref().map_or(0, |program| program.workspace_words()).max(for_lookup)
            }
            Kernel::Range(kernel) => kernel.workspace_words(row_bits),
        });
        Buffer::zeroed(words.max().unwrap_or(0)).map(Self)
    }
}

impl Plan {
    /// The words that a [`Block`]'s rows must be a multiple of.
    pub fn row_unit(&self) -> usize {
        if self.is_cheap() { self.instructions.bits() / 64 } else { 1 }
    }

    /// Replaces `rows` with the next generation, drifted. It reads twice the range in rows beyond them.
    pub fn step_block(
        &self,
        generation: usize,
        block: &mut Block<'_>,
        rows: Range<usize>,
        workspace: &mut Workspace,
    ) {
        let (kernel, room) = (self.kernel(generation), &mut workspace.0[..]);
        self.instructions.run(StepBlock { kernel, planes: self.planes, block, rows, room });
    }
}

struct StepBlock<'a, 'b> {
    kernel: &'a Kernel,
    planes: usize,
    block: &'a mut Block<'b>,
    rows: Range<usize>,
    room: &'a mut [u64],
}

impl Task for StepBlock<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { kernel, planes, block, rows, room } = self;
        let words = block.words_of(rows.clone());
        match kernel {
            Kernel::Counts(counts) => {
                let (stride, words) = (block.row_bits / 64, &mut block.words[words.start..]);
                let RowForm { is_woven, is_ring } = block.form;
                let width = if is_ring { stride - V::LANES } else { stride };
                let inputs = words[..(rows.len() + 2) * stride].chunks_exact_mut(stride);
                match (is_woven, is_ring) {
                    (true, true) => inputs.for_each(|row| woven::sew_ring(row, width)),
                    (true, false) => inputs.for_each(woven::sew),
                    (false, true) => inputs.for_each(|row| row[width] = row[0]),
                    (false, false) => {}
                }
                if is_woven {
                    step_counts::<V, true>(*counts, words, stride, width, rows.len());
                } else {
                    step_counts::<V, false>(*counts, words, stride, width, rows.len());
                }
            }
            // A gate costs the same for few cells as for a vector of them, so on a small block a long program
            // loses to looking each cell up.
            Kernel::General { program: Some(program), lookup }
                if lookup
                    .as_ref()
                    .is_none_or(|lookup| program.cost(words.len(), V::LANES) < lookup.cost(words.len())) =>
            {
                program.run::<V>(block, words, room);
            }
            Kernel::General { lookup, .. } => {
                lookup
                    .as_ref()
                    .expect("a kernel with no program has a lookup")
                    .run::<V>(block, planes, words, room);
            }
            Kernel::Range(kernel) => kernel.run::<V>(block, planes, rows, room),
        }
    }
}

/// [`Plan::step_block`] for a B/S rule, which needs no workspace: the first `width` words of the first `height`
/// rows, which are `stride` words apart.
#[inline(always)]
pub(crate) fn step_counts<V: Vector, const WOVEN: bool>(
    counts: Counts,
    words: &mut [u64],
    stride: usize,
    width: usize,
    height: usize,
) {
    if counts == Counts::LIFE {
        step_columns::<V, WOVEN>(Life, words, stride, width, height);
    } else {
        step_columns::<V, WOVEN>(Polynomial::new(counts), words, stride, width, height);
    }
}

/// Walks down one column of vectors after another, so that the sums of the two rows above are still in registers.
#[inline(always)]
fn step_columns<V: Vector, const WOVEN: bool>(
    circuit: impl Circuit<V>,
    words: &mut [u64],
    stride: usize,
    width: usize,
    height: usize,
) {
    for left in (0..width).step_by(V::LANES) {
        let mut column = Column::<V>::new(&mut words[left..], stride, height + 2);
        let (mut first, mut second) = (trio::<V, WOVEN>(&mut column, 0), trio::<V, WOVEN>(&mut column, 1));
        // Four rows a turn, so that the sums change roles without changing registers.
        for y in (0..height / 4).map(|turn| 4 * turn) {
            let (third, fourth) =
                (trio::<V, WOVEN>(&mut column, y + 2), trio::<V, WOVEN>(&mut column, y + 3));
            column.set_two(y, circuit.next_two([first, second, third, fourth]));
            (first, second) = (trio::<V, WOVEN>(&mut column, y + 4), trio::<V, WOVEN>(&mut column, y + 5));
            column.set_two(y + 2, circuit.next_two([third, fourth, first, second]));
        }
        for y in height / 4 * 4..height {
            let third = trio::<V, WOVEN>(&mut column, y + 2);
            column.set(y, circuit.next(second.middle, [first, second, third]));
            (first, second) = (second, third);
        }
    }
}

/// Each cell with the two to its right.
#[inline(always)]
fn trio<V: Vector, const WOVEN: bool>(column: &mut Column<'_, V>, row: usize) -> Trio<V> {
    if WOVEN {
        let [left, middle, right] = column.three(row);
        return Trio::new(left, middle, right);
    }
    let (here, next_word) = column.pair(row);
    Trio::new(here, here.funnel::<1>(next_word), here.funnel::<2>(next_word))
}
