//! Finding the variants of a needle in a quadtree, with the work on each shared part done once.
//!
//! A match may lie across the border of two nodes. So the recursion is on *blocks* of 2×2 nodes, which overlap, and its
//! results are memoised by the four nodes. A block answers for the anchors in one square of a node's size:
//!
//! ```text
//! +--------+--------+
//! |        |        |      The square is 16 cells in from the block's corner. So a block of leaves has
//! |    +--------+   |      all the cells that are within 16 of its anchors, in 64 rows of one word.
//! +----|anchors |---+
//! |    +--------+   |      The square of a larger block is made of those of four blocks of half its size.
//! |        |        |
//! +--------+--------+
//! ```
//!
//! The rest of a larger needle is checked at the first level whose blocks can hold all of it. There the square is half a
//! node farther in, and it stays as far in at every level above.

use rustc_hash::FxHashMap;

use super::hits::{Hit, HitId, Hits, NEAR_LEVEL};
use super::needle::{NEAR, Variant};
use crate::basics::bits;
use crate::driver::Stop;
use crate::pattern::tree::{self, LEAF_LEVEL, Node, Tree};
use crate::sys::{budget, descend};
use crate::{Int, Result, Rule};

/// The stop is polled after about this many comparisons of a cell or of a variant. A needle may have a million cells,
/// or thousands of variants, so to count the places that are tried would not be enough.
const COMPARISONS_BETWEEN_POLLS: usize = 1 << 16;

pub(super) fn scan(tree: &Tree, variants: &[Variant], rule: &Rule, stop: Stop<'_>) -> Result<Hits> {
    let far_cells = variants.iter().flat_map(|variant| &variant.far);
    let reach = far_cells.map(|cell| cell.x.abs().max(cell.y.abs())).max();
    let checking_level = reach.map(|reach| (reach + NEAR).ilog2() + 2);

    // The root is given room above it and to its left, so that all of it is in the square of one block.
    let (mut root, level) = (tree.root.clone(), tree.level.max(NEAR_LEVEL));
    (tree.level..level)
        .for_each(|_| root = Node::branch([root.clone(), Node::EMPTY, Node::EMPTY, Node::EMPTY]));
    let root = Node::branch([Node::EMPTY, Node::EMPTY, Node::EMPTY, root]);
    let offset = Int::from(inset(checking_level)) - Int::power_of_two(level);

    let mut scanner = NeedleScanner {
        variants,
        planes: rule.planes(),
        touches_north_east: if rule.is_hexagonal() { 0 } else { !0 },
        checking_level,
        hits: Hits::new(level + 1, &tree.x + &offset, &tree.y + offset),
        known: FxHashMap::default(),
        poll: Poll { stop, comparisons: 0 },
    };
    scanner.hits.root = scanner.search([&root, &Node::EMPTY, &Node::EMPTY, &Node::EMPTY], level + 1)?;
    Ok(scanner.hits)
}

/// How far in the square of a block is, from the level on at which the far cells are checked, if there are any.
fn inset(checking_level: Option<u32>) -> i64 {
    NEAR + checking_level.map_or(0, |level| 1 << (level - 1))
}

struct NeedleScanner<'a> {
    variants: &'a [Variant],
    planes: usize,
    /// All ones, or zero on hexagons.
    touches_north_east: u64,
    checking_level: Option<u32>,
    hits: Hits,
    known: FxHashMap<[usize; 4], HitId>,
    poll: Poll<'a>,
}

struct Poll<'a> {
    stop: Stop<'a>,
    /// Those since the stop was last polled.
    comparisons: usize,
}

impl Poll<'_> {
    fn after(&mut self, comparisons: usize) -> Result<()> {
        self.comparisons += comparisons;
        if self.comparisons < COMPARISONS_BETWEEN_POLLS {
            return Ok(());
        }
        self.comparisons = 0;
        self.stop.check()
    }
}

impl NeedleScanner<'_> {
    /// The hits in the square of a `block` of nodes of this `level`.
    fn search(&mut self, block: [&Node; 4], level: u32) -> Result<HitId> {
        let key = block.map(Node::identity);
        if key == [0; 4] {
            return Ok(0);
        } else if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            self.search_leaves(block)?
        } else {
            self.search_quarters(block, level)?
        };
        self.poll.stop.check_now_and_then(self.known.len())?;
        budget::check_growth(&self.known, "a table of the parts that have been searched")?;
        self.known.insert(key, id);
        Ok(id)
    }

    fn search_quarters(&mut self, block: [&Node; 4], level: u32) -> Result<HitId> {
        let (is_checked, mut quarters) = (Some(level) == self.checking_level, [0; 4]);
        for (at, quarter) in quarters.iter_mut().enumerate() {
            let [x, y] = [at % 2, at / 2].map(|place| place + usize::from(is_checked));
            let inner = tree::inner_block(x, y, |node, quarter| &block[node].children()[quarter]);
            *quarter = descend(level, || self.search(inner, level - 1))?;
        }
        let id = self.hits.add_quarters(quarters)?;
        if !is_checked {
            return Ok(id);
        }
        let (inset, mut whole) = (inset(self.checking_level), Vec::new());
        self.hits.for_each(id, level, (0, 0), &mut |hit| {
            let far = &self.variants[hit.variant].far;
            let state_at = |x, y| state_in(block, level, inset + hit.x + x, inset + hit.y + y);
            let matching = far.iter().take_while(|cell| state_at(cell.x, cell.y) == cell.state).count();
            whole.extend((matching == far.len()).then_some(hit));
            self.poll.after(1 + matching)
        })?;
        self.hits.add_list(&whole)
    }

    /// Compares the near cells of each variant, at each cell that could be an anchor.
    fn search_leaves(&mut self, block: [&Node; 4]) -> Result<HitId> {
        let mut window = [[0; 64]; 8];
        for (at, leaf) in block.into_iter().enumerate() {
            for (rows, plane) in window.iter_mut().zip(leaf.planes()) {
                let rows = rows[at / 2 * 32..].iter_mut().zip(plane);
                rows.for_each(|(row, &half)| *row |= u64::from(half) << (at % 2 * 32));
            }
        }
        let (window, near, mut found) = (&window[..self.planes], NEAR as usize, Vec::new());
        let occupied = |y: usize| window.iter().fold(0, |any, rows| any | rows[y]);
        for y in 0..32 {
            // The cells that touch an anchor and come before it are in the halo, and that rules out most.
            let (row, above) = (occupied(near + y), occupied(near + y - 1));
            let anchors = row & !(row << 1 | above << 1 | above | above >> 1 & self.touches_north_east);
            for x in bits::ones(anchors >> near & bits::low_mask(32)) {
                self.poll.after(self.variants.len())?;
                for (variant, Variant { near: rows, .. }) in self.variants.iter().enumerate() {
                    let is_there = rows.iter().all(|row| {
                        let y = (NEAR + y as i64 + row.dy) as usize;
                        window.iter().zip(row.planes).all(|(rows, wanted)| rows[y] >> x & row.mask == wanted)
                    });
                    found.extend(is_there.then_some(Hit { x: x as i64, y: y as i64, variant }));
                }
            }
        }
        self.hits.add_list(&found)
    }
}

/// The state at `(x, y)` from the corner of a `block` of nodes of this `level`.
fn state_in(block: [&Node; 4], level: u32, x: i64, y: i64) -> u8 {
    let quarter = |bit: u32| ((x >> bit & 1) + 2 * (y >> bit & 1)) as usize;
    let leaf = (LEAF_LEVEL..level).rfold(block[quarter(level)], |node, bit| &node.children()[quarter(bit)]);
    bits::state(&tree::leaf_row(leaf.planes(), (y & 31) as usize), (x & 31) as usize)
}
