//! Memoising a recursion that makes a tree.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Node;
use crate::basics::Result;
use crate::driver::Limits;
use crate::sys::budget;

/// The node that a recursion has made for each of its arguments, so that what is shared is worked on only once.
///
/// All such recursions go through one of these, so this is also where they poll their limits.
pub(crate) struct NodeCache<K, L> {
    nodes: FxHashMap<K, Node>,
    limits: L,
}

impl<K: Hash + Eq, L: Limits> NodeCache<K, L> {
    pub fn new(limits: L) -> Self {
        Self { nodes: FxHashMap::default(), limits }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn get_or_make(
        &mut self,
        key: K,
        make: impl FnOnce(&mut Self) -> Result<Node, L::Error>,
    ) -> Result<Node, L::Error> {
        if let Some(node) = self.nodes.get(&key) {
            return Ok(node.clone());
        }
        let node = make(self)?;
        self.limits.poll(self.nodes.len())?;
        self.limits.require(|| budget::check_growth(&self.nodes, "a quadtree"))?;
        self.nodes.insert(key, node.clone());
        Ok(node)
    }
}
