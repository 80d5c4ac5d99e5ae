//! Golly's macrocell files: a quadtree, a node on each line, children before parents.
//!
//! The root's top-left cell is at (-2^(k-1), 1 - 2^(k-1)) for a root of level k. The 1 is not a slip.

mod position;
mod read;
mod write;

pub(super) use read::{TITLE, read, read_into};
pub(crate) use write::nodes_checksum;
pub(super) use write::write;
