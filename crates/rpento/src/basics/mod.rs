//! The vocabulary that every other module shares: errors, exact integers, rectangles and grids.

pub(crate) mod bits;
mod error;
mod geometry;
mod int;
pub(crate) mod limits;
pub(crate) mod random;
mod topology;

pub(crate) use error::excerpt;
pub use error::{Error, ErrorKind, Loss, Remedy, Result};
pub(crate) use geometry::Area;
pub use geometry::Rect;
pub use int::Int;
pub(crate) use int::{gcd, lcm};
pub use topology::{Edges, Topology};
