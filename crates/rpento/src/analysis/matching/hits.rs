//! Where a needle has been found, as a quadtree whose nodes are shared as the pattern's are.
//!
//! So it holds 10^30 matches as easily as the pattern holds their cells, and counting them is a sum over its nodes.

use crate::sys::{budget, descend};
use crate::{Int, Result};

/// Places within a node of this level, or a lower one, are machine integers. No needle spans a node so large.
pub(super) const NEAR_LEVEL: u32 = 48;

/// The place of an anchor, counted from the corner of some node, and the number of its variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    pub y: i64,
    pub x: i64,
    pub variant: usize,
}

/// The number of a node. That of an empty one is 0.
pub(super) type HitId = usize;

enum HitNode {
    List(Box<[Hit]>),
    Quarters([HitId; 4]),
}

pub(super) struct Hits {
    /// Each with the number of its hits.
    nodes: Vec<(Int, HitNode)>,
    pub root: HitId,
    pub level: u32,
    /// The root's corner.
    pub x: Int,
    pub y: Int,
}

impl Hits {
    /// It has none until it is given a root.
    pub fn new(level: u32, x: Int, y: Int) -> Self {
        Self { nodes: vec![(Int::ZERO, HitNode::Quarters([0; 4]))], root: 0, level, x, y }
    }

    pub fn count(&self) -> &Int {
        &self.nodes[self.root].0
    }

    pub fn add_list(&mut self, hits: &[Hit]) -> Result<HitId> {
        self.add(hits.len().into(), HitNode::List(hits.into()))
    }

    pub fn add_quarters(&mut self, quarters: [HitId; 4]) -> Result<HitId> {
        self.add(quarters.iter().map(|&id| self.nodes[id].0.clone()).sum(), HitNode::Quarters(quarters))
    }

    fn add(&mut self, count: Int, body: HitNode) -> Result<HitId> {
        if count == 0 {
            return Ok(0);
        } else if self.nodes.len() == self.nodes.capacity() {
            budget::check(2 * size_of_val(&self.nodes[..]), "a tree of the matches")?;
        }
        self.nodes.push((count, body));
        Ok(self.nodes.len() - 1)
    }

    /// Those of a node that is above the level of the lists.
    pub fn quarters(&self, id: HitId) -> [HitId; 4] {
        match self.nodes[id].1 {
            HitNode::Quarters(quarters) => quarters,
            HitNode::List(_) => unreachable!("a list has no quarters"),
        }
    }

    /// Visits the hits of a node whose `level` is near, and whose corner is at `(x, y)`.
    pub fn for_each(
        &self,
        id: HitId,
        level: u32,
        (x, y): (i64, i64),
        visit: &mut impl FnMut(Hit) -> Result<()>,
    ) -> Result<()> {
        match &self.nodes[id].1 {
            _ if id == 0 => Ok(()),
            HitNode::List(hits) => {
                hits.iter().try_for_each(|hit| visit(Hit { x: x + hit.x, y: y + hit.y, ..*hit }))
            }
            HitNode::Quarters(quarters) => (0..).zip(quarters).try_for_each(|(at, &quarter): (i64, _)| {
                let corner = (x + ((at % 2) << (level - 1)), y + ((at / 2) << (level - 1)));
                self.for_each(quarter, level - 1, corner, visit)
            }),
        }
    }

    /// Each node of the near level that is not empty, as often as it occurs, with its corner.
    pub fn near_nodes(&self) -> Vec<(HitId, Int, Int)> {
        let mut nodes = Vec::new();
        self.gather(self.root, self.level, self.x.clone(), self.y.clone(), &mut nodes);
        nodes
    }

    fn gather(&self, id: HitId, level: u32, x: Int, y: Int, nodes: &mut Vec<(HitId, Int, Int)>) {
        if id == 0 || level == NEAR_LEVEL {
            return nodes.extend((id != 0).then_some((id, x, y)));
        }
        let half = Int::power_of_two(level - 1);
        for (at, quarter) in self.quarters(id).into_iter().enumerate() {
            descend(level, || {
                self.gather(quarter, level - 1, &x + &half * (at % 2), &y + &half * (at / 2), nodes)
            });
        }
    }
}
