//! Several generations of a small square: the unit of work of the tile and hash engines.
//!
//! Compiled code streams through a window as [squares](super::compiler::CellLayout::Squares).
//!
//! For the hand-made circuits the 64 rows are dealt out to the vectors, so that the rows above and below any row are the
//! same lane of the vectors before and after. With AVX-512 the whole window then lives in eight registers:
//!
//! ```text
//!             lane 0  1   2       7
//! vector 0    row 0   8   16  ..  56
//! vector 1        1   9   17  ..  57
//!   ..
//! vector 7        7   15  23  ..  63
//! ```

use super::block::{Block, RowForm, Window};
use super::compiler::{CellLayout, Code};
use super::counts::{CountsCircuit, Life, Polynomial, Trio};
use super::lookup::Lookup;
use super::plan::Plan;
use super::quads::BlockSquare;
use super::step::count_by_hand;
use super::workspace::Workspace;
use crate::basics::bits;
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::rule::Counts;
use crate::simd::Vector;

/// Rows of cells in windows. They may be of several squares, one below another.
pub(crate) struct Stack<'a> {
    /// One for each plane, and then a spare one.
    pub windows: &'a mut [Window],
    /// The bits in a row: 64 under any rule. Under one of range 1 that is not B/S it may be 16, or 32 if that is not a
    /// rule file either.
    pub side: usize,
    /// The rows that are in use.
    pub height: usize,
    /// Cells that are not in this stay dead.
    pub inside: Option<&'a Window>,
}

impl Stack<'_> {
    #[inline(always)]
    fn words(&self) -> usize {
        self.side * self.height / 64
    }

    #[inline(always)]
    fn block(&mut self) -> Block<'_> {
        Block {
            words: self.windows.as_flattened_mut(),
            row_bits: self.side,
            plane_words: 64,
            form: RowForm::default(),
        }
    }
}

impl Plan {
    /// Advances a `stack` by `count` generations from `generation`. A border of `count` times the range is spoilt.
    /// Gives the rows by which the picture has drifted down, which is either none or as many as that border has.
    #[inline(always)]
    pub fn step_stack<V: Vector>(
        &self,
        generation: usize,
        count: usize,
        mut stack: Stack<'_>,
        workspace: &mut Workspace,
    ) -> usize {
        let (kernels, words) = ([self.kernel(generation), self.kernel(generation + 1)], stack.words());
        if let Some(lookup) = &kernels[0].lookup
            && Lookup::seconds_by_quads(words, self.planes) < kernels[0].seconds_by_circuit(words, V::LANES)
        {
            let (planes, inside, Workspace { quads, scratch, work, .. }) =
                (self.planes, stack.inside, workspace);
            for first in (0..words).step_by(stack.side * stack.side / 64) {
                let square =
                    BlockSquare { block: stack.block(), planes, first, inside, lookup, generations: count };
                square.advance::<V>(quads, scratch, work);
            }
            return 0;
        }
        let is_compiled = kernels.iter().all(|kernel| kernel.compiler.is_some());
        if is_compiled {
            workspace.work.add(Unit::CompiledCall, count);
            if self.alternates() {
                kernels[0].count_compiled(words, count.div_ceil(2), V::LANES, workspace);
                kernels[1].count_compiled(words, count / 2, V::LANES, workspace);
            } else {
                kernels[0].count_compiled(words, count, V::LANES, workspace);
            }
            let code = |phase: usize| kernels[phase].code(CellLayout::Squares(stack.side), self.instructions);
            let first = code(0);
            if let Some((first, second)) = first.zip(if self.alternates() { code(1) } else { first }) {
                self.step_compiled([first, second], count, &mut stack, workspace);
                return count * self.range;
            }
        }
        if let (Some(first), Some(second), 64) = (kernels[0].counts, kernels[1].counts, stack.side) {
            if !is_compiled {
                count_by_hand(&mut workspace.work, Unit::WindowVector, first, 64 * count, V::LANES);
            }
            let mut square = V::deal(&stack.windows[0]);
            if (first, second) == (Counts::LIFE, Counts::LIFE) {
                step_square::<V>([Life; 2], count, &mut square, stack.inside);
            } else {
                step_square::<V>(
                    [Polynomial::new(first), Polynomial::new(second)],
                    count,
                    &mut square,
                    stack.inside,
                );
            }
            V::collect(square, &mut stack.windows[0]);
        } else {
            self.step_as_a_block(generation, count, &mut stack, is_compiled, workspace);
        }
        0
    }

    #[inline(always)]
    fn step_compiled(
        &self,
        codes: [&Code; 2],
        count: usize,
        stack: &mut Stack<'_>,
        workspace: &mut Workspace,
    ) {
        let (words, row_of_drift) = (stack.words(), self.range * stack.side);
        for done in 0..count {
            // The rubbish gathers at the top, and whole vectors of it need not be stepped.
            let first = 2 * done * row_of_drift / 512 * 8;
            codes[done % 2].step_squares(
                stack.windows.as_flattened_mut(),
                first..words,
                &mut workspace.frame,
            );
            let Some(inside) = stack.inside else { continue };
            let (mut mask, drift) = ([0; 64], (done + 1) * row_of_drift);
            bits::copy(&mut mask, drift, inside, 0, 64 * 64 - drift);
            for window in &mut stack.windows[..self.planes] {
                window.iter_mut().zip(mask).for_each(|(word, mask)| *word &= mask);
            }
        }
    }

    /// With no code for squares. `is_counted` says that the work has been counted already.
    fn step_as_a_block(
        &self,
        generation: usize,
        count: usize,
        stack: &mut Stack<'_>,
        is_counted: bool,
        workspace: &mut Workspace,
    ) {
        let Stack { side, height, inside, .. } = *stack;
        // Seen as one string of bits, a drift up and to the left is a shift.
        let drift = |generations: usize| generations * self.range * (side + 1);
        for done in 1..=count {
            let (kernel, rows) = (self.kernel(generation + done - 1), 0..height - 2 * done * self.range);
            let work = if is_counted { &mut Work::default() } else { &mut workspace.work };
            kernel.interpret(&mut stack.block(), rows, &mut workspace.scratch, work, self.instructions);
            let Some(inside) = inside else { continue };
            for plane in &mut stack.windows[..self.planes] {
                for (index, word) in plane[..side * height / 64].iter_mut().enumerate() {
                    *word &= bits::read(inside, 64 * index + drift(done));
                }
            }
        }
        for plane in &mut stack.windows[..self.planes] {
            let drifted = *plane;
            bits::copy(plane, drift(count), &drifted, 0, side * height - drift(count));
        }
    }
}

/// The two `circuits` take turns.
#[inline(always)]
fn step_square<V: Vector>(
    circuits: [impl CountsCircuit<V>; 2],
    count: usize,
    square: &mut V::Square,
    inside: Option<&Window>,
) {
    let mut mask = None;
    if let Some(inside) = inside {
        mask = Some(V::deal(inside));
    }
    for done in 0..count {
        step_dealt(&circuits[done % 2], square.as_mut());
        if let Some(mask) = &mut mask {
            for (cells, mask) in square.as_mut().iter_mut().zip(mask.as_mut()) {
                *cells = *cells & *mask;
            }
        }
    }
}

#[inline(always)]
fn step_dealt<V: Vector>(circuit: &impl CountsCircuit<V>, square: &mut [V]) {
    let last = square.len() - 1;
    let (top, bottom) = (trio(square[0]), trio(square[last]));
    let (mut above, mut row) = (bottom.previous_lanes(), top);
    for index in (0..last - 1).step_by(2) {
        let below = [trio(square[index + 1]), trio(square[index + 2])];
        [square[index], square[index + 1]] = circuit.next_two([above, row, below[0], below[1]]);
        [above, row] = below;
    }
    [square[last - 1], square[last]] = circuit.next_two([above, row, bottom, top.next_lanes()]);
}

#[inline(always)]
fn trio<V: Vector>(cells: V) -> Trio<V> {
    Trio::new(cells.shift_up(1), cells, cells.shift_down(1))
}
