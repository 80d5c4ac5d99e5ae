//! Finding the neighbours of a vector of cells, in flat boards.
//!
//! The cell to the right is one bit further on, and the cell below is a row's width further on. So the neighbours of a
//! vector of cells are eight more vectors, read from other places in the same string. That is wrong only for the cells at
//! an edge. [Masks](Stripes) pick those out, and they get a dead neighbour, or the one from the opposite edge.

use super::MARGIN;
use super::stripes::{StripeWords, Stripes, onward, read_three};
use crate::simd::Vector;

/// Where the edges of the boards are.
#[derive(Clone, Copy)]
pub(super) struct Borders<'a> {
    width: usize,
    area: usize,
    /// The last column is just before the first, and the last row too.
    first_column: Stripes<'a>,
    first_row: Stripes<'a>,
    /// How far a place in a row, and one in a board, move from one vector to the next.
    steps: (usize, usize),
}

impl<'a> Borders<'a> {
    /// Those of boards with this `width` and `area`, for vectors of so many `bits`. The masks are kept in `words`.
    #[inline(always)]
    pub fn new(width: usize, area: usize, bits: usize, [columns, rows]: &'a mut [StripeWords; 2]) -> Self {
        let (first_column, first_row) = (Stripes::new(1, width, columns), Stripes::new(width, area, rows));
        Self { width, area, first_column, first_row, steps: (bits % width, bits % area) }
    }
}

/// The place of a vector that goes along the string.
pub(super) struct Cursor<'a, const WRAPS: bool> {
    /// With a copy of its own, the compiler can see that no store changes them.
    borders: Borders<'a>,
    /// In a plane with its margins.
    word: usize,
    /// Where its first cell is in its row and in its board.
    in_row: usize,
    in_board: usize,
}

impl<'a, const WRAPS: bool> Cursor<'a, WRAPS> {
    #[inline(always)]
    pub fn new(&borders: &Borders<'a>, word: usize) -> Self {
        // On a small board, to divide would take as long as the step.
        let (in_row, in_board) =
            if word == 0 { (0, 0) } else { (64 * word % borders.width, 64 * word % borders.area) };
        Self { borders, word: MARGIN + word, in_row, in_board }
    }

    #[inline(always)]
    pub fn move_on<V: Vector>(&mut self) {
        self.word += V::LANES;
        self.in_row = onward(self.in_row, self.borders.steps.0, self.borders.width);
        self.in_board = onward(self.in_board, self.borders.steps.1, self.borders.area);
    }

    /// Which cells are the first of their row, and which the last.
    #[inline(always)]
    pub fn sides<V: Vector>(&self) -> [V; 2] {
        let [is_first, is_last, _] = self.borders.first_column.at(self.in_row, 0);
        [is_first, is_last]
    }

    /// The 3×3 square around each cell, by rows.
    #[inline(always)]
    pub fn square<V: Vector>(&self, plane: &[u64]) -> [[V; 3]; 3] {
        let Borders { width, area, first_row, .. } = self.borders;
        let sides = self.sides();
        let (down, across_the_board) = (width as isize, (area - width) as isize);
        let (mut above, mut below) = (self.row(plane, -down, sides), self.row(plane, down, sides));
        // Most vectors of a large board have no cell of its first or last row.
        if self.in_board < width || self.in_board + 64 * V::LANES > area - width {
            let (top, bottom): (V, V) =
                (first_row.at(self.in_board, 0)[0], first_row.at(self.in_board, width)[0]);
            let (mut over_the_top, mut under_the_bottom) = ([V::splat(0); 3], [V::splat(0); 3]);
            if WRAPS {
                over_the_top = self.row(plane, across_the_board, sides);
                under_the_bottom = self.row(plane, -across_the_board, sides);
            }
            (above, below) = (select(top, over_the_top, above), select(bottom, under_the_bottom, below));
        }
        [above, self.row(plane, 0, sides), below]
    }

    /// The cells that are `offset` further on, with those to their left and right.
    #[inline(always)]
    pub fn row<V: Vector>(&self, plane: &[u64], offset: isize, [is_first, is_last]: [V; 2]) -> [V; 3] {
        // What is read from outside the plane is all masked out.
        let ([left, middle, right], width) =
            (read_three::<V>(plane, self.word, offset - 1), self.borders.width);
        if !WRAPS {
            return [left.and_not(is_first), middle, right.and_not(is_last)];
        } else if self.in_row > 0 && self.in_row + 64 * V::LANES < width {
            // The vector is in the middle of a long row.
            return [left, middle, right];
        }
        let across = width as isize - 1;
        [
            is_first.select(read_three(plane, self.word, offset + across)[0], left),
            middle,
            is_last.select(read_three(plane, self.word, offset - across)[0], right),
        ]
    }
}

#[inline(always)]
fn select<V: Vector>(mask: V, [a, b, c]: [V; 3], [x, y, z]: [V; 3]) -> [V; 3] {
    [mask.select(a, x), mask.select(b, y), mask.select(c, z)]
}
