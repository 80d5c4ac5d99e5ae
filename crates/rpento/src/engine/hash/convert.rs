//! Between a pattern's [`Tree`](crate::pattern::tree::Tree) and the engine's tables, a distinct node at a time.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::leaf::{LONGEST, LeafShape};
use super::recursion::{Interrupt, WorkerState, intern_leaf};
use super::store::{self, EMPTY, Id, LEAF, Store};
use super::table::{self, NodeTable};
use crate::basics::Result;
use crate::driver::Stop;
use crate::driver::costs::Unit;
use crate::pattern::tree::{LEAF_LEVEL, Node, NodeCache, Square};
use crate::sys::descend;

/// Makes nodes one by one, outside the recursion.
pub(super) struct NodeBuilder<'a> {
    nodes: NodeTable<'a>,
    leaves: NodeTable<'a>,
    state: &'a mut WorkerState,
    shape: LeafShape,
}

impl<'a> NodeBuilder<'a> {
    pub fn new(store: &'a Store, state: &'a mut WorkerState, shape: LeafShape) -> Self {
        Self { nodes: store.nodes.table(), leaves: store.leaves.table(), state, shape }
    }

    pub fn join(&mut self, children: [Id; 4]) -> Result<Id, Interrupt> {
        self.state.work().add(Unit::HashRecord, 2);
        let key = store::node_key(children);
        if key == [0; 2] {
            return Ok(EMPTY);
        }
        self.nodes
            .intern(&key, self.nodes.start_probe(table::hash(&key)), &mut self.state.reserved_nodes)
            .ok_or(Interrupt::TableFull)
    }

    pub fn join_with(
        &mut self,
        mut child: impl FnMut(&mut Self, usize) -> Result<Id, Interrupt>,
    ) -> Result<Id, Interrupt> {
        let children = [child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?];
        self.join(children)
    }

    /// `known` lets the work carry on where it stopped, once the tables have grown.
    pub fn import(
        &mut self,
        node: &Node,
        level: u32,
        known: &mut FxHashMap<usize, Id>,
    ) -> Result<Id, Interrupt> {
        if node.is_empty() {
            return Ok(EMPTY);
        }
        if let Some(&id) = known.get(&node.identity()) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            self.import_square(node.planes(), 0, 0, level)?
        } else {
            descend(level, || {
                self.join_with(|builder, at| builder.import(&node.children()[at], level - 1, known))
            })?
        };
        known.insert(node.identity(), id);
        Ok(id)
    }

    fn import_square(&mut self, planes: &[Square], x: usize, y: usize, level: u32) -> Result<Id, Interrupt> {
        if level == self.shape.level {
            self.state.work().add(Unit::HashRecord, 2 + self.shape.words() / 4);
            let key = &self.shape.cut(planes, x, y)[..self.shape.words()];
            return intern_leaf(
                self.leaves,
                key,
                self.leaves.start_probe(table::hash(key)),
                &mut self.state.reserved_leaves,
            );
        }
        let half = 1 << (level - 1);
        self.join_with(|builder, at| {
            builder.import_square(planes, x + at % 2 * half, y + at / 2 * half, level - 1)
        })
    }
}

/// Leaves out the walls, if there are any.
pub(super) fn export(
    store: &Store,
    shape: LeafShape,
    id: Id,
    level: u32,
    known: &mut NodeCache<Id, Stop<'_>>,
) -> Result<Node> {
    if id == EMPTY {
        return Ok(Node::EMPTY);
    }
    known.get_or_make(id, |known| {
        if level == LEAF_LEVEL {
            let mut planes = vec![[0; 32]; shape.planes - usize::from(shape.walled)];
            export_square(store, shape, id, (0, 0), level, &mut planes);
            return Ok(Node::leaf(planes));
        }
        let children = store.children(id);
        Node::try_branch(level, |at| export(store, shape, children[at], level - 1, known))
    })
}

fn export_square(
    store: &Store,
    shape: LeafShape,
    id: Id,
    (x, y): (usize, usize),
    level: u32,
    planes: &mut [Square],
) {
    if level == shape.level {
        let mut words = [0; LONGEST];
        let record = &store.leaves.records[(id & !LEAF) as usize * shape.words()..][..shape.words()];
        words.iter_mut().zip(record).for_each(|(word, stored)| *word = stored.load(Relaxed));
        return shape.paste(&words, planes, x, y);
    }
    let half = 1 << (level - 1);
    for (at, child) in store.children(id).into_iter().enumerate().filter(|&(_, child)| child != EMPTY) {
        export_square(store, shape, child, (x + at % 2 * half, y + at / 2 * half), level - 1, planes);
    }
}
