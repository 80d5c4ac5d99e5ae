//! The square that holds the whole pattern: where it is, how large it has to be, and what it looks like from afar.

use super::attempt::Interruptible;
use super::builder::NodeBuilder;
use super::store::{EMPTY, Id, Store};
use crate::basics::Int;
use crate::pattern::tree::LEAF_LEVEL;

/// Its top-left cell is `(x, y)`.
#[derive(Clone, Default)]
pub(super) struct Root {
    pub id: Id,
    pub level: u32,
    pub x: Int,
    pub y: Int,
}

impl Root {
    /// Resizes the root, about its centre, to the smallest that can take a `step` and lose nothing.
    pub fn fit(&mut self, step: &Int, builder: &mut NodeBuilder<'_>) -> Interruptible<()> {
        // The pattern must lie in the middle quarter of the side, and the step be at most an eighth of it.
        let lowest = ((step - 1).bits() + 3).max(LEAF_LEVEL + 3);
        while self.level > lowest && self.is_within(3, builder)? {
            let children = builder.quarters(self.id, self.level)?;
            let id = builder
                .join_with(|builder, at| Ok(builder.quarters(children[at], self.level - 1)?[3 - at]))?;
            *self = self.centre(id);
        }
        while self.level < lowest || !self.is_within(2, builder)? {
            let children = builder.quarters(self.id, self.level)?;
            let id = builder.join_with(|builder, at| {
                builder.join(std::array::from_fn(|part| if part == 3 - at { children[at] } else { EMPTY }))
            })?;
            let half = Int::power_of_two(self.level - 1);
            *self = Self { id, level: self.level + 1, x: &self.x - &half, y: &self.y - &half };
        }
        self.id = builder.open(self.id, self.level)?;
        Ok(())
    }

    /// Whether all the cells are in the four nodes, `depth` levels below the children, that meet at the centre.
    fn is_within(&self, depth: u32, builder: &mut NodeBuilder<'_>) -> Interruptible<bool> {
        for (at, mut node) in builder.quarters(self.id, self.level)?.into_iter().enumerate() {
            for level in (self.level - depth..self.level).rev() {
                let mut parts = builder.quarters(node, level)?;
                node = std::mem::take(&mut parts[3 - at]);
                if parts != [EMPTY; 4] {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// `id`, as the middle of this root.
    pub fn centre(&self, id: Id) -> Self {
        let quarter = Int::power_of_two(self.level - 2);
        Self { id, level: self.level - 1, x: &self.x + &quarter, y: &self.y + &quarter }
    }

    /// About the cells, live or dead, of the squares of 64×64 that have any live ones.
    ///
    /// There may be far too many to count. So it goes down the tree a level at a time, keeps an even sample of each
    /// level's nodes, and multiplies by how many times over it has thinned them out.
    pub fn occupied_area(&self, store: &Store) -> f64 {
        const SAMPLE: usize = 128;
        let (mut nodes, mut weight) = (vec![self.id], 1.0);
        for _ in 6..self.level {
            for node in std::mem::take(&mut nodes) {
                store.for_each_child(node, &mut |_, child| nodes.push(child));
            }
            if nodes.len() > SAMPLE {
                weight *= nodes.len() as f64 / SAMPLE as f64;
                nodes = (0..SAMPLE).map(|index| nodes[index * nodes.len() / SAMPLE]).collect();
            }
            if weight > 1e15 {
                // No other engine could hold so much, so the rest of a deep tree need not be looked at.
                break;
            }
        }
        weight * nodes.len() as f64 * 4096.0
    }

    /// The width and height of a box around the leaves, if they are few and close together.
    pub fn size_if_small(&self, store: &Store, leaf_level: u32) -> Option<(f64, f64)> {
        const MOST_NODES: usize = 256;
        // Each node of a level, with its column and row from the leftmost and the topmost.
        let mut nodes = vec![(self.id, 0, 0)];
        for _ in leaf_level..self.level {
            for (node, x, y) in std::mem::take(&mut nodes) {
                store.for_each_child(node, &mut |at, child| {
                    nodes.push((child, 2 * x + at % 2, 2 * y + at / 2))
                });
            }
            let (left, top) =
                (nodes.iter().map(|node| node.1).min()?, nodes.iter().map(|node| node.2).min()?);
            nodes.iter_mut().for_each(|(_, x, y)| (*x, *y) = (*x - left, *y - top));
            if nodes.len() > MOST_NODES || nodes.iter().any(|&(_, x, y)| x.max(y) > MOST_NODES) {
                return None;
            }
        }
        let side = |last: Option<usize>| Some(((last? + 1) << leaf_level) as f64);
        side(nodes.iter().map(|node| node.1).max()).zip(side(nodes.iter().map(|node| node.2).max()))
    }
}
