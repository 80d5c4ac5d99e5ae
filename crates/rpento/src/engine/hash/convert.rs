//! Between a pattern's [`Tree`] and the engine's tables, a distinct node at a time.

use rustc_hash::FxHashMap;

use super::leaf::LeafShape;
use super::recursion::{Interrupt, Kit, intern_leaf};
use super::store::{self, EMPTY, Id, Store};
use super::table::{self, Table};
use crate::pattern::tree::{LEAF_LEVEL, Node, Square};
use crate::sys::descend;

/// Makes nodes one by one, outside the recursion.
pub(super) struct Maker<'a> {
    nodes: Table<'a>,
    leaves: Table<'a>,
    kit: &'a mut Kit,
    shape: LeafShape,
}

impl<'a> Maker<'a> {
    pub fn new(store: &'a Store, kit: &'a mut Kit, shape: LeafShape) -> Self {
        Self { nodes: store.nodes.table(), leaves: store.leaves.table(), kit, shape }
    }

    pub fn join(&mut self, children: [Id; 4]) -> Result<Id, Interrupt> {
        let key = store::node_key(children);
        if key == [0; 2] {
            return Ok(EMPTY);
        }
        self.nodes
            .intern(&key, self.nodes.start_probe(table::hash(&key)), &mut self.kit.node_stock)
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
                self.join_with(|maker, at| maker.import(&node.children()[at], level - 1, known))
            })?
        };
        known.insert(node.identity(), id);
        Ok(id)
    }

    fn import_square(&mut self, planes: &[Square], x: usize, y: usize, level: u32) -> Result<Id, Interrupt> {
        if level == self.shape.level {
            let key = &self.shape.cut(planes, x, y)[..self.shape.words()];
            return intern_leaf(
                self.leaves,
                key,
                self.leaves.start_probe(table::hash(key)),
                &mut self.kit.leaf_stock,
            );
        }
        let half = 1 << (level - 1);
        self.join_with(|maker, at| {
            maker.import_square(planes, x + at % 2 * half, y + at / 2 * half, level - 1)
        })
    }
}

/// Leaves out the walls, if there are any.
pub(super) fn export(
    store: &Store,
    shape: LeafShape,
    id: Id,
    level: u32,
    known: &mut FxHashMap<Id, Node>,
) -> Node {
    if id == EMPTY {
        return Node::EMPTY;
    }
    if let Some(node) = known.get(&id) {
        return node.clone();
    }
    let node = if level == LEAF_LEVEL {
        let mut planes = vec![[0; 32]; shape.planes - usize::from(shape.walled)];
        export_square(store, shape, id, (0, 0), level, &mut planes);
        Node::leaf(planes)
    } else {
        descend(level, || {
            Node::branch(store.children(id).map(|child| export(store, shape, child, level - 1, known)))
        })
    };
    known.insert(id, node.clone());
    node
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
        return shape.paste(store::key_of(&store.leaves.table(), id, shape.words()), planes, x, y);
    }
    let half = 1 << (level - 1);
    for (at, child) in store.children(id).into_iter().enumerate().filter(|&(_, child)| child != EMPTY) {
        export_square(store, shape, child, (x + at % 2 * half, y + at / 2 * half), level - 1, planes);
    }
}
