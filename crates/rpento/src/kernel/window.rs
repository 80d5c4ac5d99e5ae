//! Several generations of a small square: the unit of work of the tile and hash engines.
//!
//! For a B/S rule the 64 rows are dealt out to the vectors, so that the rows above and below any row are the
//! same lane of the vectors before and after. With AVX-512 the whole window then lives in eight registers:
//!
//! ```text
//!             lane 0  1   2       7
//! vector 0    row 0   8   16  ..  56
//! vector 1        1   9   17  ..  57
//!   ..
//! vector 7        7   15  23  ..  63
//! ```

use super::circuit::{Circuit, Life, Polynomial, Trio};
use super::lower::Kernel;
use super::step::count_circuit;
use super::{Block, Plan, RowForm, Window, Workspace};
use crate::bits;
use crate::costs::Unit;
use crate::rule::Counts;
use crate::simd::Vector;

impl Plan {
    /// Advances `windows`, one for each plane and then a spare one, by `count` generations from `generation`.
    /// Cells that are not `inside` stay dead. A border of `count` times the range is spoilt.
    #[inline(always)]
    pub fn step_window<V: Vector>(
        &self,
        generation: usize,
        count: usize,
        windows: &mut [Window],
        inside: Option<&Window>,
        workspace: &mut Workspace,
    ) {
        let (&Kernel::Counts(first), &Kernel::Counts(second)) =
            (self.kernel(generation), self.kernel(generation + 1))
        else {
            let mut block = Block {
                words: windows.as_flattened_mut(),
                row_bits: 64,
                plane_words: 64,
                form: RowForm::default(),
            };
            return self.step_squares::<V>(generation, count, &mut block, 64, inside, workspace);
        };
        count_circuit(&mut workspace.work, Unit::WindowVector, first, 64 * count, V::LANES);
        let mut square = V::deal(&windows[0]);
        if (first, second) == (Counts::LIFE, Counts::LIFE) {
            step_square::<V>([Life; 2], count, &mut square, inside);
        } else {
            step_square::<V>([Polynomial::new(first), Polynomial::new(second)], count, &mut square, inside);
        }
        V::collect(square, &mut windows[0]);
    }

    /// As [`Self::step_window`], for a rule that is not a B/S rule, and the first `height` rows of a `block` whose
    /// planes are windows. The rows may be shorter than a word, and hold squares, one below another.
    #[inline(always)]
    pub fn step_squares<V: Vector>(
        &self,
        generation: usize,
        count: usize,
        block: &mut Block<'_>,
        height: usize,
        inside: Option<&Window>,
        workspace: &mut Workspace,
    ) {
        let (side, words) = (block.row_bits, block.row_bits * height / 64);
        match self.kernel(generation) {
            Kernel::General { program, lookup: Some(lookup) }
                if program
                    .as_ref()
                    .is_none_or(|program| lookup.cost(words) / 2 < program.cost(words, V::LANES)) =>
            {
                let Workspace { scratch, work } = workspace;
                for first in (0..words).step_by(side * side / 64) {
                    lookup.step_square::<V>(block, self.planes, first, count, inside, scratch, work);
                }
            }
            _ => self.step_with_drift(generation, count, block, height, inside, workspace),
        }
    }

    fn step_with_drift(
        &self,
        generation: usize,
        count: usize,
        block: &mut Block<'_>,
        height: usize,
        inside: Option<&Window>,
        workspace: &mut Workspace,
    ) {
        let width = block.row_bits;
        // Seen as one string of bits, a drift up and to the left is a shift.
        let drift = |generations: usize| generations * self.range * (width + 1);
        for done in 1..=count {
            self.step_block(generation + done - 1, block, 0..height - 2 * done * self.range, workspace);
            let Some(inside) = inside else { continue };
            for plane in block.words.as_chunks_mut::<64>().0.iter_mut().take(self.planes) {
                for (index, word) in plane[..width * height / 64].iter_mut().enumerate() {
                    *word &= bits::read(inside, 64 * index + drift(done));
                }
            }
        }
        for plane in block.words.as_chunks_mut::<64>().0.iter_mut().take(self.planes) {
            let drifted = *plane;
            bits::copy(plane, drift(count), &drifted, 0, width * height - drift(count));
        }
    }
}

/// The two `circuits` take turns.
#[inline(always)]
fn step_square<V: Vector>(
    circuits: [impl Circuit<V>; 2],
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
fn step_dealt<V: Vector>(circuit: &impl Circuit<V>, square: &mut [V]) {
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
