//! The two layouts that a caller's board may have, behind one trait.

use crate::array::sealed::{self, Private};
use crate::array::{Cell, is_zeros_and_ones};
use crate::basics::{Error, Result};
use crate::reference;
use crate::simd::Vector;

/// A row of a nested board: a `Vec`, array, boxed slice or `&mut` slice. It cannot be implemented elsewhere.
pub trait Row: AsMut<[Self::Cell]> + private::SealedRow {
    /// What the row is made of.
    type Cell: Cell;
}

mod private {
    pub trait SealedRow {}
}

macro_rules! rows {
    ($([$($generics:tt)*] $row:ty),*) => {$(
        impl<T: Cell, $($generics)*> private::SealedRow for $row {}

        impl<T: Cell, $($generics)*> Row for $row {
            type Cell = T;
        }
    )*};
}
rows!([] Vec<T>, [] Box<[T]>, [] &mut [T], [const N: usize] [T; N]);

/// A board in either layout.
pub(super) trait Rows {
    type Cell: Cell;
    fn height(&self) -> usize;
    fn row(&mut self, y: usize) -> &mut [Self::Cell];

    /// The row as unsigned integers.
    #[inline(always)]
    fn raw_row(&mut self, y: usize) -> &mut [<Self::Cell as sealed::Cell>::Raw] {
        sealed::Cell::raw(self.row(y), Private)
    }

    /// Fails unless the rows are all of this `width`, and hold only 0s and 1s.
    #[inline(always)]
    fn check<V: Vector>(&mut self, width: usize) -> Result<()> {
        for y in 0..self.height() {
            let row = self.raw_row(y);
            if row.len() != width || !is_zeros_and_ones::<V, _>(row) {
                return Err(self.fault(y, width));
            }
        }
        Ok(())
    }

    #[cold]
    fn fault(&mut self, y: usize, width: usize) -> Error {
        let row = self.raw_row(y);
        match row.iter().position(|&cell| cell.into() > 1) {
            Some(x) if row.len() == width => reference::not_a_cell(y, x, self.row(y)[x]),
            _ => reference::ragged(y, row.len(), width),
        }
    }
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
pub(super) struct Strided<'a, T> {
    pub cells: &'a mut [T],
    pub width: usize,
    pub height: usize,
    pub stride: usize,
}

impl<T: Cell> Rows for Strided<'_, T> {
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
