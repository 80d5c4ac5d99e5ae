//! Building a tree from loose pieces, in any order.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Node, Square, Tree, bytes_per_leaf};
use crate::basics::{Error, Int, Result};
use crate::driver::Limits;
use crate::sys::budget;

/// About what a node above the leaves takes.
const BYTES_PER_BRANCH: usize = 80;

/// Leaves by position, to be joined into a [`Tree`].
#[derive(Default)]
pub(crate) struct TreeBuilder {
    leaves: FxHashMap<(i64, i64), Vec<Square>>,
    planes: usize,
    /// The most bytes that the tree may take, if there is a limit besides the process's budget.
    memory: Option<usize>,
}

impl TreeBuilder {
    pub fn within(memory: usize) -> Self {
        Self { memory: Some(memory), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    /// About what the finished tree will take.
    pub fn bytes(&self) -> usize {
        self.leaves.len() * bytes_per_leaf(self.planes)
    }

    /// Adds the set bits of `rows` to one plane. Bit 0 of the first row is the cell `(x, y)`.
    pub fn paste(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) {
        let (shift, mut top, mut rows) = (x & 31, y, rows);
        while !rows.is_empty() {
            let first = (top & 31) as usize;
            let band;
            (band, rows) = rows.split_at(rows.len().min(32 - first));
            let any = u128::from(band.iter().fold(0, |any, row| any | row)) << shift;
            for column in (0..3).filter(|column| (any >> (32 * column)) as u32 != 0) {
                let planes = self.leaves.entry(((x >> 5) + column, top >> 5)).or_default();
                if planes.len() <= plane {
                    planes.reserve_exact(plane + 1 - planes.len());
                    planes.resize(plane + 1, [0; 32]);
                    self.planes = self.planes.max(plane + 1);
                }
                for (target, &row) in planes[plane][first..].iter_mut().zip(band) {
                    *target |= if column == 0 { row << shift } else { row >> (32 * column - shift) } as u32;
                }
            }
            top += band.len() as i64;
        }
    }

    /// The tree, moved so that the builder's (0, 0) is at `(x, y)`.
    pub fn finish<L: Limits>(self, x: &Int, y: &Int, limits: L) -> Result<Tree, L::Error> {
        // Leaves that lie far apart each need a long chain of nodes, which may take far more than they do.
        let mut bytes = self.leaves.len() * (BYTES_PER_BRANCH + self.planes * size_of::<Square>());
        limits
            .require(|| budget::check(self.leaves.len() * BYTES_PER_BRANCH, "the pattern, as a quadtree,"))?;
        let mut nodes: Vec<_> =
            self.leaves.into_iter().map(|(place, planes)| (place, Node::leaf(planes))).collect();
        let mut level = LEAF_LEVEL;
        // Halving the coordinates ends at the four nodes that meet at (0, 0).
        while nodes.iter().any(|((x, y), _)| !matches!((x, y), (-1..=0, -1..=0))) {
            let mut parents: FxHashMap<(i64, i64), [Node; 4]> = FxHashMap::default();
            for (index, ((x, y), node)) in nodes.into_iter().enumerate() {
                limits.poll(index)?;
                limits.require(|| budget::check_growth(&parents, "the pattern, as a quadtree,"))?;
                parents.entry((x >> 1, y >> 1)).or_default()[((y & 1) * 2 + (x & 1)) as usize] = node;
            }
            bytes += parents.len() * BYTES_PER_BRANCH;
            limits.require(|| match self.memory {
                Some(memory) if bytes > memory => Err(Error::over_memory("the pattern", memory)),
                _ => Ok(()),
            })?;
            nodes = parents.into_iter().map(|(place, children)| (place, Node::branch(children))).collect();
            level += 1;
        }
        let mut quarters = [Node::EMPTY; 4];
        for ((x, y), node) in nodes {
            quarters[((y + 1) * 2 + x + 1) as usize] = node;
        }
        let half = Int::power_of_two(level);
        Ok(Tree { root: Node::branch(quarters), level: level + 1, x: x - &half, y: y - &half })
    }
}
