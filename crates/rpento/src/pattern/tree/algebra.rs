//! New trees from old: moving the frame, mirroring, and set operations.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Node, Square, Tree, leaf_row, occupied, place_in_leaf, quarter};
use crate::bits;
use crate::geometry::Rect;
use crate::int::Int;
use crate::sys::descend;

/// How to combine two trees, cell by cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    /// The first's state, or the second's where the first is dead.
    Union,
    /// The first's state where the second is not dead.
    Intersection,
    /// The first's state where the second is dead.
    Difference,
    /// The exclusive or of the states, which is dead where they are equal.
    Xor,
    /// The first, with the second's cells as this extra plane.
    AddPlane(usize),
}

impl Tree {
    /// What lies in the square of side 2^`level` whose top-left cell is `(x, y)`.
    pub fn reframed(&self, x: Int, y: Int, level: u32) -> Self {
        // Cut the plane into squares of the new size that line up with this tree. Four of them cover the frame.
        let (mut root, mut root_level) = (self.root.clone(), self.level);
        while root_level < level {
            (root, root_level) =
                (Node::branch([root, Node::EMPTY, Node::EMPTY, Node::EMPTY]), root_level + 1);
        }
        let (dx, dy, side) = (&x - &self.x, &y - &self.y, Int::power_of_two(level));
        let nothing = Node::EMPTY;
        let covering = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(across, down)| {
            let (x, y) = (&dx + &side * across, &dy + &side * down);
            let inside = x >= 0 && y >= 0 && x.bits().max(y.bits()) <= root_level;
            if inside {
                (level..root_level).rfold(&root, |node, bit| &node.children()[quarter(&x, &y, bit)])
            } else {
                &nothing
            }
        });
        let (dx, dy) = (dx.rem_euclid(&side), dy.rem_euclid(&side));
        let aligned_below =
            [&dx, &dy].map(|offset| offset.trailing_zeros().unwrap_or(level)).into_iter().min().unwrap_or(0);
        let root = Cutter { dx, dy, aligned_below, known: FxHashMap::default() }.cut(covering, level);
        Self { root, level, x, y }
    }

    pub fn combine(&self, other: &Self, operation: Operation) -> Self {
        let mut first = self.clone();
        if !matches!(operation, Operation::Intersection | Operation::Difference) {
            other.bounding_box().inspect(|rect| first.grow_to(rect));
        }
        let second = other.reframed(first.x.clone(), first.y.clone(), first.level);
        Self {
            root: combine(&first.root, &second.root, first.level, operation, &mut FxHashMap::default()),
            ..first
        }
    }

    /// Combines the tree with `rect`, filled with `state`.
    pub fn combine_with_rect(&self, rect: &Rect, state: u8, operation: Operation) -> Self {
        let mut first = self.clone();
        if operation != Operation::Intersection {
            first.grow_to(rect);
        }
        let root =
            rectangle(&rect.shifted(-&first.x, -&first.y), state, first.level, &mut FxHashMap::default());
        Self { root: combine(&first.root, &root, first.level, operation, &mut FxHashMap::default()), ..first }
    }

    /// The cells inside `rect`.
    pub fn clipped(&self, rect: &Rect) -> Self {
        self.combine_with_rect(rect, 1, Operation::Intersection)
    }

    /// A tree of two states, whose rows `select` makes from those of each plane of this one. It must give 0 for 0s.
    pub fn selected(&self, select: impl Fn(&[u64]) -> u64) -> Self {
        let change = |planes: &[Square]| vec![std::array::from_fn(|y| select(&leaf_row(planes, y)) as u32)];
        let root = rearrange(&self.root, self.level, [0, 1, 2, 3], &change, &mut FxHashMap::default());
        Self { root, ..self.clone() }
    }

    /// Takes `(x, y)` to `(-x, y)`.
    pub fn mirrored(&self) -> Self {
        let root = rearrange(
            &self.root,
            self.level,
            [1, 0, 3, 2],
            &|planes| planes.iter().map(|square| square.map(u32::reverse_bits)).collect(),
            &mut FxHashMap::default(),
        );
        Self { root, x: -self.frame().right() + 1, ..self.clone() }
    }

    /// Takes `(x, y)` to `(y, x)`.
    pub fn transposed(&self) -> Self {
        let transpose = |square: &Square| {
            let mut rows = std::array::from_fn(|y| square.get(y).map_or(0, |&row| row.into()));
            bits::transpose(&mut rows);
            std::array::from_fn(|y| rows[y] as u32)
        };
        let change = |planes: &[Square]| planes.iter().map(transpose).collect();
        let root = rearrange(&self.root, self.level, [0, 2, 1, 3], &change, &mut FxHashMap::default());
        Self { root, level: self.level, x: self.y.clone(), y: self.x.clone() }
    }
}

/// Cuts a square out of four of its own size, at the offset `(dx, dy)` modulo that size.
struct Cutter {
    dx: Int,
    dy: Int,
    /// At this level and below, the offset is 0.
    aligned_below: u32,
    known: FxHashMap<[usize; 4], Node>,
}

impl Cutter {
    fn cut(&mut self, four: [&Node; 4], level: u32) -> Node {
        let key = four.map(Node::identity);
        if level <= self.aligned_below || key == [0; 4] {
            return four[0].clone();
        }
        if let Some(node) = self.known.get(&key) {
            return node.clone();
        }
        let node = if level == LEAF_LEVEL {
            let (dx, dy) = (place_in_leaf(&self.dx), place_in_leaf(&self.dy));
            let row = |leaf: usize, plane: usize, y: usize| {
                four[leaf].planes().get(plane).map_or(0, |rows| u64::from(rows[y % 32]))
            };
            let long_row = |plane, y: usize| row(y / 32 * 2, plane, y) | row(y / 32 * 2 + 1, plane, y) << 32;
            let planes = four.iter().map(|leaf| leaf.planes().len()).max().unwrap_or(0);
            Node::leaf(
                (0..planes)
                    .map(|plane| std::array::from_fn(|y| (long_row(plane, y + dy) >> dx) as u32))
                    .collect(),
            )
        } else {
            let sixteenth = |x: usize, y: usize| &four[y / 2 * 2 + x / 2].children()[y % 2 * 2 + x % 2];
            let (left, top) = (usize::from(self.dx.bit(level - 1)), usize::from(self.dy.bit(level - 1)));
            let around =
                |x, y| [sixteenth(x, y), sixteenth(x + 1, y), sixteenth(x, y + 1), sixteenth(x + 1, y + 1)];
            descend(level, || {
                Node::branch([0, 1, 2, 3].map(|at| self.cut(around(left + at % 2, top + at / 2), level - 1)))
            })
        };
        self.known.insert(key, node.clone());
        node
    }
}

fn combine(
    a: &Node,
    b: &Node,
    level: u32,
    operation: Operation,
    known: &mut FxHashMap<[usize; 2], Node>,
) -> Node {
    let key = [a.identity(), b.identity()];
    match (operation, key) {
        (Operation::Intersection, [0, _] | [_, 0]) | (Operation::Difference, [0, _]) => return Node::EMPTY,
        (Operation::Xor, _) if key[0] == key[1] => return Node::EMPTY,
        (_, [_, 0]) => return a.clone(),
        (Operation::Union | Operation::Xor, [0, _]) => return b.clone(),
        (Operation::Intersection, _) if b.is_full(level) => return a.clone(),
        _ => {}
    }
    if let Some(node) = known.get(&key) {
        return node.clone();
    }
    let node = if level == LEAF_LEVEL {
        let (in_a, in_b) = (occupied(a.planes()), occupied(b.planes()));
        let count = if let Operation::AddPlane(extra) = operation {
            extra + 1
        } else {
            a.planes().len().max(b.planes().len())
        };
        let row = |plane: usize, y: usize| {
            let [a, b] = [a, b].map(|leaf| leaf.planes().get(plane).map_or(0, |rows| rows[y]));
            match operation {
                Operation::Union => a | b & !in_a[y],
                Operation::Intersection => a & in_b[y],
                Operation::Difference => a & !in_b[y],
                Operation::Xor => a ^ b,
                Operation::AddPlane(extra) if plane == extra => in_b[y],
                Operation::AddPlane(_) => a,
            }
        };
        Node::leaf((0..count).map(|plane| std::array::from_fn(|y| row(plane, y))).collect())
    } else {
        descend(level, || {
            Node::branch(
                [0, 1, 2, 3]
                    .map(|at| combine(&a.children()[at], &b.children()[at], level - 1, operation, known)),
            )
        })
    };
    known.insert(key, node.clone());
    node
}

impl Node {
    fn is_full(&self, level: u32) -> bool {
        level < 32 && self.capped_population() == 1 << (2 * level)
    }
}

/// A node filled with `state` where it meets `rect`, which counts from the node's corner.
fn rectangle(rect: &Rect, state: u8, level: u32, known: &mut FxHashMap<(u32, Rect), Node>) -> Node {
    let side = Int::power_of_two(level);
    let Some(rect) = rect.intersection(&Rect::new(0, 0, &side, &side)) else { return Node::EMPTY };
    let key = (level, rect);
    if let Some(node) = known.get(&key) {
        return node.clone();
    }
    let rect = &key.1;
    let node = if level == LEAF_LEVEL {
        let [x, y, width, height] =
            [&rect.x, &rect.y, &rect.width, &rect.height].map(|value| value.clamp_to(0, 32) as usize);
        let mut square = [0; 32];
        square[y..y + height].fill((bits::low_mask(width) << x) as u32);
        Node::leaf((0..8).map(|digit| if state >> digit & 1 == 1 { square } else { [0; 32] }).collect())
    } else {
        let half = side >> 1;
        let part = |at: i32| rect.shifted(&half * -(at % 2), &half * -(at / 2));
        descend(level, || Node::branch([0, 1, 2, 3].map(|at| rectangle(&part(at), state, level - 1, known))))
    };
    known.insert(key, node.clone());
    node
}

/// Takes each node's quarters in another `order`, and passes the planes of each leaf through `change`.
fn rearrange(
    node: &Node,
    level: u32,
    order: [usize; 4],
    change: &impl Fn(&[Square]) -> Vec<Square>,
    known: &mut FxHashMap<usize, Node>,
) -> Node {
    if let Some(node) = known.get(&node.identity()) {
        return node.clone();
    }
    let result = if level == LEAF_LEVEL || node.is_empty() {
        Node::leaf(change(node.planes()))
    } else {
        descend(level, || {
            Node::branch(order.map(|at| rearrange(&node.children()[at], level - 1, order, change, known)))
        })
    };
    known.insert(node.identity(), result.clone());
    result
}
