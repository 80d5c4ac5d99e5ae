//! Cells as an immutable quadtree whose nodes may be shared, within a tree and between trees.
//!
//! A node of level `k` is a square of side 2^k. Its children are its quarters, in the order NW, NE, SW, SE.
//! A leaf has level 5, and an empty node of any level is no allocation at all. Everything here takes time in
//! proportion to the distinct nodes, which may be a few thousand where the cells number 10^12.

mod algebra;
mod builder;
mod cache;
mod digest;
mod walk;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use algebra::{SetOperation, combine};
pub(crate) use builder::TreeBuilder;
pub(crate) use cache::NodeCache;

use crate::basics::{Int, Rect, Result};
use crate::sys::descend;

pub(crate) const LEAF_LEVEL: u32 = 5;

/// One plane of a leaf: a row to a word, with column 0 in bit 0.
pub(crate) type Square = [u32; 32];

/// About what a leaf costs in memory, with its share of the nodes above it.
pub(crate) fn bytes_per_leaf(planes: usize) -> usize {
    170 + planes * size_of::<Square>()
}

#[derive(Clone, Default)]
pub(crate) struct Node(Option<Arc<Inner>>);

struct Inner {
    /// Both stop at `u64::MAX`. A leaf is counted each time it occurs.
    population: u64,
    leaves: u64,
    body: NodeBody,
}

enum NodeBody {
    /// The last plane is not empty.
    Leaf(Box<[Square]>),
    Branch([Node; 4]),
}

static NO_CHILDREN: [Node; 4] = [Node::EMPTY; 4];

impl Node {
    pub const EMPTY: Self = Self(None);

    pub fn leaf(mut planes: Vec<Square>) -> Self {
        while planes.pop_if(|plane| *plane == [0; 32]).is_some() {}
        let population = occupied(&planes).iter().map(|row| u64::from(row.count_ones())).sum();
        Self(
            (population > 0)
                .then(|| Arc::new(Inner { population, leaves: 1, body: NodeBody::Leaf(planes.into()) })),
        )
    }

    pub fn branch(children: [Self; 4]) -> Self {
        let total = |count: fn(&Self) -> u64| children.iter().map(count).fold(0, u64::saturating_add);
        let (population, leaves) = (total(Self::capped_population), total(Self::leaves));
        Self(
            (population > 0)
                .then(|| Arc::new(Inner { population, leaves, body: NodeBody::Branch(children) })),
        )
    }

    /// The node of this `level` whose quarters are made by `quarter`, from their numbers, unless that fails.
    pub fn try_branch<E>(level: u32, mut quarter: impl FnMut(usize) -> Result<Self, E>) -> Result<Self, E> {
        descend(level, || Ok(Self::branch([quarter(0)?, quarter(1)?, quarter(2)?, quarter(3)?])))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Equal for two nodes that are one allocation. It stays unique for as long as the node lives.
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |inner| Arc::as_ptr(inner) as usize)
    }

    /// Empty for a leaf.
    pub fn children(&self) -> &[Self; 4] {
        match self.0.as_deref() {
            Some(Inner { body: NodeBody::Branch(children), .. }) => children,
            _ => &NO_CHILDREN,
        }
    }

    /// Empty unless this is a leaf.
    pub fn planes(&self) -> &[Square] {
        match self.0.as_deref() {
            Some(Inner { body: NodeBody::Leaf(planes), .. }) => planes,
            _ => &[],
        }
    }

    /// How many leaves are not empty, up to `u64::MAX`.
    pub fn leaves(&self) -> u64 {
        self.0.as_ref().map_or(0, |inner| inner.leaves)
    }

    /// The share of the cells that are not dead. Populations too large for a node to hold are remembered in `known`.
    #[cfg(feature = "render")]
    pub fn density(&self, level: u32, known: &mut FxHashMap<usize, Int>) -> f64 {
        let population = match self.capped_population() {
            u64::MAX => {
                return (self.population(level, known) >> (2 * level - 64)).to_f64() / 2f64.powi(64);
            }
            exact => exact,
        };
        population as f64 * 0.25f64.powi(level as i32)
    }

    fn capped_population(&self) -> u64 {
        self.0.as_ref().map_or(0, |inner| inner.population)
    }

    fn population(&self, level: u32, known: &mut FxHashMap<usize, Int>) -> Int {
        if self.capped_population() < u64::MAX {
            return self.capped_population().into();
        }
        if let Some(population) = known.get(&self.identity()) {
            return population.clone();
        }
        let population: Int =
            descend(level, || self.children().iter().map(|child| child.population(level - 1, known)).sum());
        known.insert(self.identity(), population.clone());
        population
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // A tree may be thousands of levels deep, and freeing it must not run out of stack.
        if let NodeBody::Branch(children) = &mut self.body {
            crate::sys::with_stack(32 << 10, 1 << 20, || *children = [Node::EMPTY; 4]);
        }
    }
}

/// The cells of a leaf whose state is not 0.
pub(crate) fn occupied(planes: &[Square]) -> Square {
    std::array::from_fn(|y| planes.iter().fold(0, |any, plane| any | plane[y]))
}

/// A root, and the place of its top-left cell. The root is never a leaf.
#[derive(Clone)]
pub(crate) struct Tree {
    pub root: Node,
    pub level: u32,
    pub x: Int,
    pub y: Int,
}

impl Default for Tree {
    fn default() -> Self {
        Self { root: Node::EMPTY, level: LEAF_LEVEL + 1, x: (-32).into(), y: (-32).into() }
    }
}

impl Tree {
    /// The square that the root covers.
    pub fn frame(&self) -> Rect {
        let side = Int::power_of_two(self.level);
        Rect::new(&self.x, &self.y, &side, &side)
    }

    pub fn shifted(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Self {
        Self { x: &self.x + dx, y: &self.y + dy, ..self.clone() }
    }

    pub fn population(&self) -> Int {
        self.root.population(self.level, &mut FxHashMap::default())
    }

    /// Each leaf once, however often it occurs.
    pub fn distinct_leaves(&self) -> Vec<&Node> {
        let mut nodes = vec![&self.root];
        for _ in LEAF_LEVEL..self.level {
            nodes = distinct(nodes.into_iter().flat_map(Node::children));
        }
        nodes
    }

    pub fn bounding_box(&self) -> Option<Rect> {
        if self.root.is_empty() {
            return None;
        }
        let columns = |leaf: &Square| leaf.iter().fold(0, |any, row| any | row);
        let rows = |leaf: &Square| leaf.iter().rfold(0u32, |any, &row| any << 1 | u32::from(row != 0));
        let frame = self.frame();
        Some(Rect::between(
            &self.x + self.margin([0, 2], |leaf| columns(leaf).trailing_zeros()),
            &self.y + self.margin([0, 1], |leaf| rows(leaf).trailing_zeros()),
            frame.right() - self.margin([1, 3], |leaf| columns(leaf).leading_zeros()),
            frame.bottom() - self.margin([2, 3], |leaf| rows(leaf).leading_zeros()),
        ))
    }

    /// The empty space inside one side of the frame. `near` are the quarters on that side.
    fn margin(&self, near: [usize; 2], margin_in_leaf: impl Fn(&Square) -> u32) -> Int {
        let (mut margin, mut nearest) = (Int::ZERO, vec![&self.root]);
        for level in (LEAF_LEVEL..self.level).rev() {
            let quarters = |places: [usize; 2]| {
                distinct(nearest.iter().flat_map(|node| places.map(|at| &node.children()[at])))
            };
            let mut next = quarters(near);
            if next.is_empty() {
                margin += Int::power_of_two(level);
                next = quarters(near.map(|place| 3 - place));
            }
            nearest = next;
        }
        margin + nearest.iter().map(|leaf| margin_in_leaf(&occupied(leaf.planes()))).min().unwrap_or(0)
    }

    pub fn get(&self, x: &Int, y: &Int) -> u8 {
        if !self.frame().contains(x, y) {
            return 0;
        }
        let (x, y) = (x - &self.x, y - &self.y);
        let leaf =
            (LEAF_LEVEL..self.level).rfold(&self.root, |node, bit| &node.children()[quarter(&x, &y, bit)]);
        let (column, row) = (place_in_leaf(&x), place_in_leaf(&y));
        leaf.planes().iter().rfold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as u8)
    }

    pub fn set(&mut self, x: &Int, y: &Int, state: u8) {
        self.grow_to(&Rect::new(x, y, 1, 1));
        let (x, y) = (x - &self.x, y - &self.y);
        let mut path = vec![&self.root];
        for bit in (LEAF_LEVEL..self.level).rev() {
            path.push(&path[path.len() - 1].children()[quarter(&x, &y, bit)]);
        }
        let mut planes = path.pop().map_or(Vec::new(), |leaf| leaf.planes().to_vec());
        planes.resize(8, [0; 32]);
        let (column, row) = (place_in_leaf(&x), place_in_leaf(&y));
        for (digit, plane) in planes.iter_mut().enumerate() {
            plane[row] = plane[row] & !(1 << column) | u32::from(state >> digit & 1) << column;
        }
        self.root = path.iter().rev().zip(LEAF_LEVEL..).fold(Node::leaf(planes), |changed, (parent, bit)| {
            let mut children = parent.children().clone();
            children[quarter(&x, &y, bit)] = changed;
            Node::branch(children)
        });
    }

    /// Doubles the frame about its centre until it encloses `rect`.
    pub fn grow_to(&mut self, rect: &Rect) {
        while !self.frame().encloses(rect) {
            let quarters = std::array::from_fn(|place| {
                let mut around = [Node::EMPTY; 4];
                around[3 - place] = self.root.children()[place].clone();
                Node::branch(around)
            });
            let half = Int::power_of_two(self.level - 1);
            *self = Self {
                root: Node::branch(quarters),
                level: self.level + 1,
                x: &self.x - &half,
                y: &self.y - &half,
            };
        }
    }
}

/// The nodes that are not empty, without repeats.
fn distinct<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    let mut seen = FxHashSet::default();
    nodes.filter(|node| !node.is_empty() && seen.insert(node.identity())).collect()
}

/// The 2×2 children that start `(x, y)` children from the corner of a block of 2×2 nodes. `child` gives one from the
/// number of its node, and of its quarter in that.
#[inline]
pub(crate) fn inner_block<T>(x: usize, y: usize, child: impl Fn(usize, usize) -> T) -> [T; 4] {
    [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| child(y / 2 * 2 + x / 2, y % 2 * 2 + x % 2))
}

/// Which quarter of a node of level `bit + 1` holds the cell that is `(x, y)` from the root's corner.
fn quarter(x: &Int, y: &Int, bit: u32) -> usize {
    usize::from(x.bit(bit)) + 2 * usize::from(y.bit(bit))
}

fn place_in_leaf(offset: &Int) -> usize {
    (0..LEAF_LEVEL).map(|bit| usize::from(offset.bit(bit)) << bit).sum()
}

/// Row `y` of each plane of a leaf.
pub(crate) fn leaf_row(planes: &[Square], y: usize) -> [u64; 8] {
    std::array::from_fn(|plane| planes.get(plane).map_or(0, |rows| rows[y].into()))
}
