//! Where the values of an array are: its shape, and the *stride* of each axis, as in numpy.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Cell, Element};

/// The cells of a caller's array, to be read. They are taken in the order that has the last axis changing fastest.
#[derive(Debug)]
pub struct ArrayView<'a> {
    pub(super) start: *mut u8,
    pub(super) element: Element,
    /// The axes before the last two. Without any, a view needs no heap.
    pub(super) leading: Vec<Axis>,
    pub(super) rows: Axis,
    pub(super) columns: Axis,
    memory: PhantomData<&'a [u8]>,
}

/// The cells of a caller's array, to be read or written.
#[derive(Debug)]
pub struct ArrayViewMut<'a>(ArrayView<'a>);

// SAFETY: a view is a borrow of plain bytes. Threads that write through one are each given cells of their own.
unsafe impl Sync for ArrayView<'_> {}
// SAFETY: as above.
unsafe impl Send for ArrayView<'_> {}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub(super) length: usize,
    /// The bytes from one cell to the next.
    pub(super) stride: isize,
}

impl Axis {
    const NONE: Self = Self { length: 1, stride: 0 };
}

impl<'a> ArrayView<'a> {
    /// Cells that follow each other in a slice.
    pub fn of<T: Cell>(cells: &'a [T]) -> Self {
        Self::in_a_row(cells.as_ptr().cast_mut().cast(), T::ELEMENT, cells.len())
    }

    /// Cells that follow each other in some `bytes`. What is left over after the last whole one is ignored.
    pub fn of_bytes(bytes: &'a [u8], element: Element) -> Self {
        Self::in_a_row(bytes.as_ptr().cast_mut(), element, bytes.len() / element.size())
    }

    fn in_a_row(start: *mut u8, element: Element, length: usize) -> Self {
        let columns = Axis { length, stride: element.size() as isize };
        Self { start, element, leading: Vec::new(), rows: Axis::NONE, columns, memory: PhantomData }
    }

    /// An array of any `shape`, whose first cell is at `start`. The `strides` are in bytes, and may be negative. One of 0
    /// repeats the same cells, as in broadcasting.
    ///
    /// # Safety
    ///
    /// Each cell can be read for as long as the view lasts. It need not be aligned. If another thread writes to the cells
    /// meanwhile, each may be read as it was before or after.
    ///
    /// # Panics
    ///
    /// If there is not one stride for each axis.
    #[inline]
    pub unsafe fn from_raw_parts(
        start: *const u8,
        element: Element,
        shape: &[usize],
        strides: &[isize],
    ) -> Self {
        assert_eq!(shape.len(), strides.len(), "each axis has one stride");
        let mut axes = shape.iter().zip(strides).map(|(&length, &stride)| Axis { length, stride });
        let (columns, rows) =
            (axes.next_back().unwrap_or(Axis::NONE), axes.next_back().unwrap_or(Axis::NONE));
        Self {
            start: start.cast_mut(),
            element,
            leading: if shape.len() > 2 { axes.collect() } else { Vec::new() },
            rows,
            columns,
            memory: PhantomData,
        }
    }

    /// The type of the values.
    pub fn element(&self) -> Element {
        self.element
    }

    /// How many cells it has.
    #[inline]
    pub fn len(&self) -> usize {
        let axes = self.leading.iter().chain([&self.rows, &self.columns]);
        axes.fold(1, |cells, axis| axis.length.saturating_mul(cells))
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it is boards of this size that lie in memory column by column, as in Fortran's order.
    pub(super) fn is_sideways(&self, width: usize, height: usize) -> bool {
        (self.columns.length, self.rows.length) == (width, height)
            && width.min(height) > 1
            && self.rows.stride.unsigned_abs() < self.columns.stride.unsigned_abs()
    }
}

impl<'a> ArrayViewMut<'a> {
    /// As [`ArrayView::of`].
    pub fn of<T: Cell>(cells: &'a mut [T]) -> Self {
        Self(ArrayView::in_a_row(cells.as_mut_ptr().cast(), T::ELEMENT, cells.len()))
    }

    /// As [`ArrayView::of_bytes`].
    pub fn of_bytes(bytes: &'a mut [u8], element: Element) -> Self {
        Self(ArrayView::in_a_row(bytes.as_mut_ptr(), element, bytes.len() / element.size()))
    }

    /// As [`ArrayView::from_raw_parts`].
    ///
    /// # Safety
    ///
    /// Each cell can be read and written for as long as the view lasts, and no two are the same memory.
    #[inline]
    pub unsafe fn from_raw_parts(
        start: *mut u8,
        element: Element,
        shape: &[usize],
        strides: &[isize],
    ) -> Self {
        // SAFETY: the promise is a stronger one.
        Self(unsafe { ArrayView::from_raw_parts(start, element, shape, strides) })
    }
}

impl<'a> Deref for ArrayViewMut<'a> {
    type Target = ArrayView<'a>;

    fn deref(&self) -> &ArrayView<'a> {
        &self.0
    }
}
