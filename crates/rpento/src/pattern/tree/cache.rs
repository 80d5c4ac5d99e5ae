//! Memoising a recursion that makes a tree.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Node;
use crate::budget;
use crate::control::Stop;
use crate::error::Result;

/// The node that a recursion has made for each of its arguments, so that what is shared is worked on only once.
///
/// All such recursions go through one of these, so this is also where they poll the stop.
pub(crate) struct NodeCache<'a, K> {
    nodes: FxHashMap<K, Node>,
    stop: Stop<'a>,
}

impl<'a, K: Hash + Eq> NodeCache<'a, K> {
    pub fn new(stop: Stop<'a>) -> Self {
        Self { nodes: FxHashMap::default(), stop }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn get_or_make(&mut self, key: K, make: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        if let Some(node) = self.nodes.get(&key) {
            return Ok(node.clone());
        }
        let node = make(self)?;
        self.stop.check_now_and_then(self.nodes.len())?;
        budget::check_growth(&self.nodes, "a quadtree")?;
        self.nodes.insert(key, node.clone());
        Ok(node)
    }
}
