//! The two layouts that a caller's board may have, behind one trait.

use super::cell::{Cell, Row};

/// A board in either layout.
pub(super) trait Rows {
    type Cell: Cell;
    fn height(&self) -> usize;
    fn row(&mut self, y: usize) -> &mut [Self::Cell];
}

/// A slice of rows.
pub(super) struct Nested<'a, R>(pub &'a mut [R]);

impl<R: Row> Rows for Nested<'_, R> {
    type Cell = R::Cell;

    #[inline(always)]
    fn height(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [R::Cell] {
        self.0[y].as_mut()
    }
}

/// One slice of cells, in which each row starts `stride` cells after the one above.
pub(super) struct Flat<'a, T> {
    pub cells: &'a mut [T],
    pub width: usize,
    pub height: usize,
    pub stride: usize,
}

impl<T: Cell> Rows for Flat<'_, T> {
    type Cell = T;

    #[inline(always)]
    fn height(&self) -> usize {
        self.height
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [T] {
        &mut self.cells[y * self.stride..][..self.width]
    }
}
