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

use super::counts::{CountsCircuit, Life, Polynomial, Trio};
use crate::rule::Counts;
use crate::simd::{Column, Vector};

/// One plane of 64×64 cells, a row to a word.
pub(crate) type Window = [u64; 64];

/// Rows of cells, one after another, in each of the planes.
pub(crate) struct Block<'a> {
    /// All the planes, then [`Block::SLACK`] more words.
    pub words: &'a mut [u64],
    /// From one row to the next. It is a length that [`Plan::padded_row`](super::Plan::padded_row) gives, but
    /// a rule of range 1 that is not a B/S rule may have rows shorter than a word.
    pub row_bits: usize,
    /// From one plane to the next. If the rows are not whole vectors, [`Block::plane_words`] gives it.
    pub plane_words: usize,
    pub form: RowForm,
}

/// How a row holds its cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowForm {
    pub spacing: Spacing,
    /// The words of a *ring*, which is a whole row of a torus. The cells that drift off its start come back at its end,
    /// so it needs no halo. A spare word follows, and is given the first cells before each generation.
    pub ring_words: Option<usize>,
}

/// How far each cell is from the one to its right. Only a rule of range 1 takes any but the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// A bit.
    #[default]
    Packed,
    /// A byte. See [`woven`](super::woven).
    Woven,
    /// A vector. See [`sliced`](super::sliced).
    Sliced,
}

impl Spacing {
    #[inline(always)]
    pub(super) fn bits(self, lanes: usize) -> usize {
        match self {
            Self::Packed => 1,
            Self::Woven => 8,
            Self::Sliced => 64 * lanes,
        }
    }
}

impl Block<'_> {
    /// Kernels read whole vectors, and so a little past the last row that they need.
    pub const SLACK: usize = 64;

    /// The words of the longest vector.
    pub(super) const GAP: usize = 8;

    /// The words for a plane of so many `rows`. The last vector of a plane may run on past them, so there is a gap
    /// before the next.
    #[inline(always)]
    pub fn plane_words(stride: usize, rows: usize) -> usize {
        stride * rows + Self::GAP
    }

    /// The words of a row that have to be stepped. A ring's spare word need not be, nor the border of a sliced row.
    #[inline(always)]
    pub(super) fn stepped_words(&self, lanes: usize) -> usize {
        match self.form {
            RowForm { spacing: Spacing::Sliced, .. } => self.row_bits / 64 - 2 * lanes,
            RowForm { ring_words, .. } => ring_words.unwrap_or(self.row_bits.div_ceil(64)),
        }
    }

    /// The words that hold `rows`, in the first plane.
    #[inline(always)]
    pub(super) fn words_of(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.row_bits / 64..(rows.end * self.row_bits).div_ceil(64)
    }
}

/// One generation of a B/S rule, with the drift, on the first `width` words of the first `height` rows. The rows are
/// `stride` words apart.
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

/// The next state of a row of up to 62 cells under a B/S rule, from that row and those above and below it. It drifts
/// one place to the left.
#[inline(always)]
pub(crate) fn step_word<V: Vector>(counts: Counts, [above, row, below]: [u64; 3]) -> u64 {
    #[inline(always)]
    fn trio<V: Vector>(row: u64) -> Trio<V> {
        let left = V::splat(row);
        Trio::new(left, left.shift_down(1), left.shift_down(2))
    }
    let (rows, mut lanes) = ([trio::<V>(above), trio(row), trio(below)], [0; 8]);
    if counts == Counts::LIFE {
        Life.next(rows[1].middle, rows).store(&mut lanes);
    } else {
        Polynomial::new(counts).next(rows[1].middle, rows).store(&mut lanes);
    }
    lanes[0]
}

/// Walks down one column of vectors after another, so that the sums of the two rows above are still in registers.
#[inline(always)]
fn step_columns<V: Vector, const WOVEN: bool>(
    circuit: impl CountsCircuit<V>,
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
