//! *Overlays*: two squares of one size, which stand for the cells of both.
//!
//! Two [streams](super::streams) that pass each other make a new picture in each generation, though neither changes. To
//! draw every such picture would be most of the work, so a large one is left as its two *layers*. It is *opened*, a
//! level at a time, only where the recursion has to look inside:
//!
//! ```text
//! a b   over   e f    opens to    a over e   b over f
//! c d          g h                c over g   d over h
//! ```
//!
//! An overlay is a record in the table of nodes, with its layers in the place of the first two children and
//! [`NO_CHILD`] for the others. Its memo holds its opened form.

use super::attempt::Interruptible;
use super::builder::NodeBuilder;
use super::memo::Memo;
use super::store::{EMPTY, FULL_MEMO, FULL_TAG, Id, NO_CHILD, layers_in};

/// The level of the smallest overlay. Smaller pictures recur so often that it is better to draw them.
pub(super) const SMALLEST: u32 = 8;

impl NodeBuilder<'_> {
    /// The record of two `layers`, either of which may be empty.
    pub fn pair(&mut self, [first, second]: [Id; 2]) -> Interruptible<Id> {
        self.join([first, second, NO_CHILD, NO_CHILD])
    }

    /// The layers of `node`, if it is an overlay.
    #[inline(always)]
    pub fn layers(&self, node: Id) -> Option<[Id; 2]> {
        layers_in(self.children(node))
    }

    /// A square that has the cells of both `layers`.
    pub fn overlay(&mut self, layers: [Id; 2], level: u32) -> Interruptible<Id> {
        match layers {
            [only, EMPTY] | [EMPTY, only] => Ok(only),
            _ if level >= SMALLEST => self.pair(layers),
            _ => self.pair(layers).and_then(|pair| self.open(pair, level)),
        }
    }

    /// A square that has the cells of `node`, and is not an overlay. Its children may be.
    pub fn open(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        let Some([first, second]) = self.layers(node) else { return Ok(node) };
        let memo = Memo { word: &self.record(node)[FULL_MEMO], tag: FULL_TAG };
        if let Some(opened) = memo.recall() {
            return Ok(opened);
        }
        let opened = if level == self.shape.level {
            let (first, second) = (self.words_of(first), self.words_of(second));
            self.leaf(&std::array::from_fn(|word| first[word] | second[word]))?
        } else {
            let (first, second) = (self.quarters(first, level)?, self.quarters(second, level)?);
            self.join_with(|builder, at| builder.overlay([first[at], second[at]], level - 1))?
        };
        memo.publish(opened);
        Ok(opened)
    }

    /// The children of a `node` that may be an overlay.
    pub fn quarters(&mut self, node: Id, level: u32) -> Interruptible<[Id; 4]> {
        self.open(node, level).map(|opened| self.children(opened))
    }

    /// The same cells as a `node` that is not an overlay, in a form whose grandchildren can be read.
    #[inline(always)]
    pub fn with_open_children(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        let children = self.children(node);
        if children.iter().all(|&child| self.layers(child).is_none()) {
            return Ok(node);
        }
        self.join_with(|builder, at| builder.open(children[at], level - 1))
    }
}
