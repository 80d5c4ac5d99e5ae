//! A hash of a tree that users may store, so nothing here can ever change.
//!
//! The cells are put in the smallest square, of side 64 or a higher power of two, that starts at the corner of their
//! bounding box. That makes a *Merkle tree*, in which each node's hash is the SHA-256 of:
//!
//! ```text
//! a leaf     the byte 0, then each bit plane up to the last that has a cell: 32 rows of 4 bytes, low bit first
//! a branch   the byte 1, then the hashes of its NW, NE, SW and SE quarters
//! ```
//!
//! An empty node's hash is 32 zeros.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{LEAF_LEVEL, Node, Tree};
use crate::basics::Result;
use crate::driver::Stop;
use crate::sys::descend;

type NodeDigest = [u8; 32];

impl Tree {
    /// The same for the same cells, wherever they are.
    pub fn digest(&self, stop: Stop<'_>) -> Result<NodeDigest> {
        let Some(bounds) = self.bounding_box() else { return Ok([0; 32]) };
        let level = (bounds.width.max(bounds.height) - 1).bits().max(LEAF_LEVEL + 1);
        let square = self.reframed(bounds.x, bounds.y, level, stop)?;
        hash(&square.root, level, &mut FxHashMap::default(), stop)
    }
}

fn hash(
    node: &Node,
    level: u32,
    known: &mut FxHashMap<usize, NodeDigest>,
    stop: Stop<'_>,
) -> Result<NodeDigest> {
    if node.is_empty() {
        return Ok([0; 32]);
    } else if let Some(hash) = known.get(&node.identity()) {
        return Ok(*hash);
    }
    let mut hasher = Sha256::new_with_prefix([u8::from(level > LEAF_LEVEL)]);
    if level == LEAF_LEVEL {
        node.planes().iter().for_each(|rows| hasher.update(rows.map(u32::to_le_bytes).as_flattened()));
    } else {
        for child in node.children() {
            hasher.update(descend(level, || hash(child, level - 1, known, stop))?);
        }
    }
    stop.check_now_and_then(known.len())?;
    Ok(*known.entry(node.identity()).or_insert(hasher.finalize().into()))
}
