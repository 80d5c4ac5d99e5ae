//! A few generations of a *column*: any number of rows of one word each, under a two-state rule of range 1.
//!
//! The rows stream through the kernel in order, so no work is spent on filling up a window. As with
//! [squares](super::compiler::CellLayout::Squares), each result replaces the newest row of its neighbourhood, and the
//! picture drifts down by a row in each generation.
//!
//! Life's generations are *software pipelined*. Each vector goes through all of them in registers, one in each turn
//! of the loop. The gates of a turn then belong to different vectors, and need not wait for each other:
//!
//! ```text
//! turn            0  1  2  3  4  5  6  7
//! generation 1    a  b  c  d  e               the letters are the vectors of a column
//! generation 2       a  b  c  d  e
//! generation 3          a  b  c  d  e
//! generation 4             a  b  c  d  e
//! ```

use std::ops::Range;

use super::compiler::CellLayout;
use super::counts::{CountsCircuit, Life, Trio};
use super::plan::Plan;
use super::step::count_by_hand;
use super::window::Stack;
use super::workspace::Workspace;
use crate::driver::costs::Unit;
use crate::rule::Counts;
use crate::simd::Vector;

impl Plan {
    /// Advances a `column`, whose rows are a multiple of 8 and at least `8 * (COUNT - 1)`, by `COUNT` generations from
    /// `generation`. The picture drifts down by as many rows, and a border as wide is spoilt, so twice as many rows at
    /// the top are rubbish.
    #[inline(always)]
    pub fn step_column<V: Vector, const COUNT: usize>(
        &self,
        generation: usize,
        column: &mut [u64],
        workspace: &mut Workspace,
    ) {
        let kernel = self.kernel(generation);
        if kernel.counts == Some(Counts::LIFE) && !self.alternates() {
            count_by_hand(
                &mut workspace.work,
                Unit::WindowVector,
                Counts::LIFE,
                COUNT * column.len(),
                V::LANES,
            );
            return step_life::<V, COUNT>(column);
        }
        let code =
            |done: usize| self.kernel(generation + done).code(CellLayout::Squares(64), self.instructions);
        let Some((first, second)) = code(0).zip(code(1)) else {
            return self.step_in_windows::<V>(generation, COUNT, column, workspace);
        };
        kernel.count_compiled(column.len(), COUNT, V::LANES, workspace);
        for code in [first, second].into_iter().cycle().take(COUNT) {
            code.step_squares(column, 0..column.len(), &mut workspace.frame);
        }
    }

    /// The same with no compiled code. The windows overlap by their spoilt borders, and are taken from the bottom up,
    /// so that each result replaces rows that no later window needs.
    #[inline(always)]
    fn step_in_windows<V: Vector>(
        &self,
        generation: usize,
        count: usize,
        column: &mut [u64],
        workspace: &mut Workspace,
    ) {
        let mut bottom = column.len();
        while bottom > 2 * count {
            let (top, mut windows) = (bottom.saturating_sub(64), [[0; 64]; 2]);
            windows[0][..bottom - top].copy_from_slice(&column[top..bottom]);
            let stack = Stack { windows: &mut windows, side: 64, height: 64, inside: None };
            let drift = self.step_stack::<V>(generation, count, stack, workspace);
            let unspoilt = &mut column[top + 2 * count..bottom];
            unspoilt.copy_from_slice(&windows[0][count + drift..][..unspoilt.len()]);
            bottom = top + 2 * count;
        }
    }
}

#[inline(always)]
fn step_life<V: Vector, const COUNT: usize>(column: &mut [u64]) {
    let (mut pipeline, vectors) =
        (Pipeline { results: [V::splat(0); COUNT], earlier: [V::splat(0); COUNT] }, column.len() / V::LANES);
    for turn in 0..COUNT - 1 {
        pipeline.turn(0..turn + 1, V::load(&column[turn * V::LANES..]));
    }
    for turn in COUNT - 1..vectors {
        pipeline.turn(0..COUNT, V::load(&column[turn * V::LANES..]));
        pipeline.results[COUNT - 1].store(&mut column[(turn + 1 - COUNT) * V::LANES..]);
    }
    for first_stage in 1..COUNT {
        pipeline.turn(first_stage..COUNT, V::splat(0));
        pipeline.results[COUNT - 1].store(&mut column[(vectors + first_stage - COUNT) * V::LANES..]);
    }
}

/// It has a stage for each generation.
struct Pipeline<V, const COUNT: usize> {
    /// What each stage gave out in the last turn.
    results: [V; COUNT],
    /// What each took in, which has the rows above those that it takes in next.
    earlier: [V; COUNT],
}

impl<V: Vector, const COUNT: usize> Pipeline<V, COUNT> {
    /// Moves the vectors on through some `stages`. The first stage takes the `new` one.
    #[inline(always)]
    fn turn(&mut self, stages: Range<usize>, new: V) {
        for stage in (0..COUNT).rev() {
            if stages.contains(&stage) {
                let rows = if stage == 0 { new } else { self.results[stage - 1] };
                // Summing down the columns first leaves the moves between lanes, which are the costly ones, at two.
                let [middle, top] = rows.delayed(std::mem::replace(&mut self.earlier[stage], rows));
                let trio = Trio::new(top, middle, rows);
                let [left, right] = trio.beside();
                self.results[stage] = Life.next(middle, [left, right, trio]);
            }
        }
    }
}
