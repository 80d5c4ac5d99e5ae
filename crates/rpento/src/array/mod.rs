//! A caller's own array of cells, of any type and in any memory order.
//!
//! Every way in and out goes through here. An [`ArrayView`] says where the values are. They are checked and packed to bits
//! in one pass, the work is done on the bits, and the [`PackedCells`] that come of it are unpacked to an [`ArrayViewMut`].
//! That may be the same memory, since nothing is written until all has been read and the work has succeeded.
//!
//! ```
//! use rpento::array::{ArrayView, ArrayViewMut};
//! use rpento::{Batch, Control};
//!
//! let (row, mut next) = ([1i64, 1, 1], [true; 3]);
//! let cells = Batch::new(1, 3, 1).advance_view(&ArrayView::of(&row), &[1.into()], &mut Control::new())?;
//! cells.write_to(&mut ArrayViewMut::of(&mut next))?;
//! assert_eq!(next, [false, true, false]);
//! # Ok::<(), rpento::Error>(())
//! ```

mod cell;
mod element;
mod packed;
mod runs;
#[cfg(test)]
mod tests;
mod vectors;
mod view;

pub use cell::Cell;
pub(crate) use cell::sealed;
pub use element::Element;
pub use packed::PackedCells;
pub(crate) use runs::not_a_state;
pub(crate) use vectors::{is_zeros_and_ones, pack_bytes, pack_row, unpack_bytes, unpack_row};
pub use view::{ArrayView, ArrayViewMut};
