//! Between a pattern's [`Tree`](crate::pattern::tree::Tree) and the engine's tables, a distinct node at a time.

use rustc_hash::FxHashMap;

use super::attempt::Interruptible;
use super::builder::NodeBuilder;
use super::store::{EMPTY, Id};
use crate::basics::Result;
use crate::driver::Stop;
use crate::pattern::tree::{self, LEAF_LEVEL, Node, NodeCache, SetOperation};
use crate::sys::descend;

/// `known` lets the work carry on where it stopped, once the tables have grown.
pub(super) fn import(
    builder: &mut NodeBuilder<'_>,
    node: &Node,
    level: u32,
    known: &mut FxHashMap<usize, Id>,
) -> Interruptible<Id> {
    if node.is_empty() {
        return Ok(EMPTY);
    }
    if let Some(&id) = known.get(&node.identity()) {
        return Ok(id);
    }
    let id = if level == LEAF_LEVEL {
        builder.cut(node.planes(), (0, 0), level)?
    } else {
        descend(level, || {
            builder.join_with(|builder, at| import(builder, &node.children()[at], level - 1, known))
        })?
    };
    known.insert(node.identity(), id);
    Ok(id)
}

/// Leaves out the walls, if there are any. `unions` has the parts of overlays that have been drawn.
pub(super) fn export(
    builder: &NodeBuilder<'_>,
    id: Id,
    level: u32,
    known: &mut NodeCache<Id, Stop<'_>>,
    unions: &mut NodeCache<[usize; 2], Stop<'_>>,
) -> Result<Node> {
    if id == EMPTY {
        return Ok(Node::EMPTY);
    }
    known.get_or_make(id, |known| {
        if level == LEAF_LEVEL {
            let mut planes = vec![[0; 32]; builder.shape.planes - usize::from(builder.shape.walled)];
            builder.paste(id, &mut planes, (0, 0), level);
            return Ok(Node::leaf(planes));
        }
        if let Some([first, second]) = builder.layers(id) {
            let first = export(builder, first, level, known, unions)?;
            let second = export(builder, second, level, known, unions)?;
            return tree::combine(&first, &second, level, SetOperation::Union, unions);
        }
        let children = builder.children(id);
        Node::try_branch(level, |at| export(builder, children[at], level - 1, known, unions))
    })
}
