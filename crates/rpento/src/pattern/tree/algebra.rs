//! New trees from old: moving the frame, mirroring, and set operations.

use super::cache::NodeCache;
use super::{LEAF_LEVEL, Node, Square, Tree, inner_block, leaf_row, occupied, place_in_leaf, quarter};
use crate::basics::{Int, Rect, Result, bits};
use crate::driver::Limits;

/// How to combine two trees, cell by cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SetOperation {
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
    pub fn reframed<L: Limits>(&self, x: Int, y: Int, level: u32, limits: L) -> Result<Self, L::Error> {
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
        let root = Cutter { dx, dy, aligned_below }.cut(covering, level, &mut NodeCache::new(limits))?;
        Ok(Self { root, level, x, y })
    }

    pub fn combine<L: Limits>(
        &self,
        other: &Self,
        operation: SetOperation,
        limits: L,
    ) -> Result<Self, L::Error> {
        let mut first = self.clone();
        if !matches!(operation, SetOperation::Intersection | SetOperation::Difference) {
            other.bounding_box().inspect(|rect| first.grow_to(rect));
        }
        let second = other.reframed(first.x.clone(), first.y.clone(), first.level, limits)?;
        let root = combine(&first.root, &second.root, first.level, operation, &mut NodeCache::new(limits))?;
        Ok(Self { root, ..first })
    }

    /// Combines the tree with `rect`, filled with `state`.
    pub fn combine_with_rect<L: Limits>(
        &self,
        rect: &Rect,
        state: u8,
        operation: SetOperation,
        limits: L,
    ) -> Result<Self, L::Error> {
        let mut first = self.clone();
        if operation != SetOperation::Intersection {
            first.grow_to(rect);
        }
        let rect = rect.shifted(-&first.x, -&first.y);
        let second = rectangle(&rect, state, first.level, &mut NodeCache::new(limits))?;
        let root = combine(&first.root, &second, first.level, operation, &mut NodeCache::new(limits))?;
        Ok(Self { root, ..first })
    }

    /// The cells inside `rect`.
    pub fn clipped<L: Limits>(&self, rect: &Rect, limits: L) -> Result<Self, L::Error> {
        self.combine_with_rect(rect, 1, SetOperation::Intersection, limits)
    }

    /// A tree of two states, whose rows `select` makes from those of each plane of this one. It must give 0 for 0s.
    pub fn selected<L: Limits>(&self, select: impl Fn(&[u64]) -> u64, limits: L) -> Result<Self, L::Error> {
        let change = |planes: &[Square]| vec![std::array::from_fn(|y| select(&leaf_row(planes, y)) as u32)];
        let root = rearrange(&self.root, self.level, [0, 1, 2, 3], &change, &mut NodeCache::new(limits))?;
        Ok(Self { root, ..self.clone() })
    }

    /// Takes `(x, y)` to `(-x, y)`.
    pub fn mirrored<L: Limits>(&self, limits: L) -> Result<Self, L::Error> {
        let change = |planes: &[Square]| planes.iter().map(|square| square.map(u32::reverse_bits)).collect();
        let root = rearrange(&self.root, self.level, [1, 0, 3, 2], &change, &mut NodeCache::new(limits))?;
        Ok(Self { root, x: -self.frame().right() + 1, ..self.clone() })
    }

    /// Takes `(x, y)` to `(y, x)`.
    pub fn transposed<L: Limits>(&self, limits: L) -> Result<Self, L::Error> {
        let transpose = |square: &Square| {
            let mut rows = std::array::from_fn(|y| square.get(y).map_or(0, |&row| row.into()));
            bits::transpose(&mut rows);
            std::array::from_fn(|y| rows[y] as u32)
        };
        let change = |planes: &[Square]| planes.iter().map(transpose).collect();
        let root = rearrange(&self.root, self.level, [0, 2, 1, 3], &change, &mut NodeCache::new(limits))?;
        Ok(Self { root, level: self.level, x: self.y.clone(), y: self.x.clone() })
    }
}

/// Cuts a square out of four of its own size, at the offset `(dx, dy)` modulo that size.
struct Cutter {
    dx: Int,
    dy: Int,
    /// At this level and below, the offset is 0.
    aligned_below: u32,
}

impl Cutter {
    fn cut<L: Limits>(
        &self,
        four: [&Node; 4],
        level: u32,
        known: &mut NodeCache<[usize; 4], L>,
    ) -> Result<Node, L::Error> {
        let key = four.map(Node::identity);
        if level <= self.aligned_below || key == [0; 4] {
            return Ok(four[0].clone());
        }
        known.get_or_make(key, |known| {
            if level == LEAF_LEVEL {
                return Ok(self.cut_leaf(four));
            }
            let (left, top) = (usize::from(self.dx.bit(level - 1)), usize::from(self.dy.bit(level - 1)));
            let around = |x, y| inner_block(x, y, |node, quarter| &four[node].children()[quarter]);
            Node::try_branch(level, |at| self.cut(around(left + at % 2, top + at / 2), level - 1, known))
        })
    }

    fn cut_leaf(&self, four: [&Node; 4]) -> Node {
        let (dx, dy) = (place_in_leaf(&self.dx), place_in_leaf(&self.dy));
        let row = |leaf: usize, plane: usize, y: usize| {
            four[leaf].planes().get(plane).map_or(0, |rows| u64::from(rows[y % 32]))
        };
        let long_row = |plane, y: usize| row(y / 32 * 2, plane, y) | row(y / 32 * 2 + 1, plane, y) << 32;
        let planes = four.iter().map(|leaf| leaf.planes().len()).max().unwrap_or(0);
        let cut_plane = |plane| std::array::from_fn(|y| (long_row(plane, y + dy) >> dx) as u32);
        Node::leaf((0..planes).map(cut_plane).collect())
    }
}

/// Combines two nodes of one `level`.
pub(crate) fn combine<L: Limits>(
    a: &Node,
    b: &Node,
    level: u32,
    operation: SetOperation,
    known: &mut NodeCache<[usize; 2], L>,
) -> Result<Node, L::Error> {
    // An empty node's identity is 0.
    let key = [a.identity(), b.identity()];
    match (operation, key) {
        (SetOperation::Intersection, [0, _] | [_, 0]) | (SetOperation::Difference, [0, _]) => Ok(Node::EMPTY),
        (SetOperation::Xor, _) if key[0] == key[1] => Ok(Node::EMPTY),
        (_, [_, 0]) => Ok(a.clone()),
        (SetOperation::Union | SetOperation::Xor, [0, _]) => Ok(b.clone()),
        (SetOperation::Intersection, _) if b.is_full(level) => Ok(a.clone()),
        _ => known.get_or_make(key, |known| {
            if level == LEAF_LEVEL {
                return Ok(combine_leaves(a, b, operation));
            }
            Node::try_branch(level, |at| {
                combine(&a.children()[at], &b.children()[at], level - 1, operation, known)
            })
        }),
    }
}

fn combine_leaves(a: &Node, b: &Node, operation: SetOperation) -> Node {
    let (in_a, in_b) = (occupied(a.planes()), occupied(b.planes()));
    let count = match operation {
        SetOperation::AddPlane(extra) => extra + 1,
        _ => a.planes().len().max(b.planes().len()),
    };
    let row = |plane: usize, y: usize| {
        let [a, b] = [a, b].map(|leaf| leaf.planes().get(plane).map_or(0, |rows| rows[y]));
        match operation {
            SetOperation::Union => a | b & !in_a[y],
            SetOperation::Intersection => a & in_b[y],
            SetOperation::Difference => a & !in_b[y],
            SetOperation::Xor => a ^ b,
            SetOperation::AddPlane(extra) if plane == extra => in_b[y],
            SetOperation::AddPlane(_) => a,
        }
    };
    Node::leaf((0..count).map(|plane| std::array::from_fn(|y| row(plane, y))).collect())
}

impl Node {
    fn is_full(&self, level: u32) -> bool {
        level < 32 && self.capped_population() == 1 << (2 * level)
    }
}

/// A node filled with `state` where it meets `rect`, which counts from the node's corner.
fn rectangle<L: Limits>(
    rect: &Rect,
    state: u8,
    level: u32,
    known: &mut NodeCache<(u32, Rect), L>,
) -> Result<Node, L::Error> {
    let side = Int::power_of_two(level);
    let Some(rect) = rect.intersection(&Rect::new(0, 0, &side, &side)) else { return Ok(Node::EMPTY) };
    known.get_or_make((level, rect.clone()), |known| {
        if level == LEAF_LEVEL {
            let [x, y, width, height] =
                [&rect.x, &rect.y, &rect.width, &rect.height].map(|value| value.clamp_to(0, 32) as usize);
            let mut square = [0; 32];
            square[y..y + height].fill((bits::low_mask(width) << x) as u32);
            let plane = |digit: u8| if state >> digit & 1 == 1 { square } else { [0; 32] };
            return Ok(Node::leaf((0..8).map(plane).collect()));
        }
        let half = side >> 1;
        let part = |at: usize| rect.shifted(-(&half * (at % 2)), -(&half * (at / 2)));
        Node::try_branch(level, |at| rectangle(&part(at), state, level - 1, known))
    })
}

/// Takes each node's quarters in another `order`, and passes the planes of each leaf through `change`.
fn rearrange<L: Limits>(
    node: &Node,
    level: u32,
    order: [usize; 4],
    change: &dyn Fn(&[Square]) -> Vec<Square>,
    known: &mut NodeCache<usize, L>,
) -> Result<Node, L::Error> {
    known.get_or_make(node.identity(), |known| {
        if level == LEAF_LEVEL || node.is_empty() {
            return Ok(Node::leaf(change(node.planes())));
        }
        Node::try_branch(level, |at| rearrange(&node.children()[order[at]], level - 1, order, change, known))
    })
}
