//! Drawing some cells at every hit, with the work on each shared part done once.
//!
//! This is a [scan](super::scan) the other way round. A stamp may reach out of the node that has its anchor, so a block of
//! 2×2 nodes of hits decides all the cells of one square inside it. At the lowest level that square is in the middle.

use super::hits::{HitId, Hits};
use crate::basics::Area;
use crate::driver::Stop;
use crate::pattern::tree::{self, LEAF_LEVEL, Node, NodeCache, Tree};
use crate::shape::{self, Cell};
use crate::sys::budget;
use crate::{Int, Result};

/// Draws one of the `stamps` at each of the `hits`. There is one for each variant, counted from its anchor. `reach` is
/// the farthest that any of them or of the variants goes from there.
pub(super) fn stamp(hits: &Hits, stamps: &[Vec<Cell>], reach: i64, stop: Stop<'_>) -> Result<Tree> {
    // The lists of hits are at this level or below it.
    let lowest_level = ((reach + 32).ilog2() + 2).max(LEAF_LEVEL + 1);
    let (stamper, known) = (Stamper { hits, stamps, lowest_level, stop }, &mut NodeCache::new(stop));
    let root = Node::try_branch(hits.level + 1, |at| {
        let mut block = [0; 4];
        block[3 - at] = hits.root;
        stamper.draw(block, hits.level, known)
    })?;
    let offset = Int::power_of_two(lowest_level - 1) - Int::power_of_two(hits.level);
    Ok(Tree { root, level: hits.level + 1, x: &hits.x + &offset, y: &hits.y + offset })
}

struct Stamper<'a> {
    hits: &'a Hits,
    stamps: &'a [Vec<Cell>],
    lowest_level: u32,
    stop: Stop<'a>,
}

impl Stamper<'_> {
    fn draw(
        &self,
        block: [HitId; 4],
        level: u32,
        known: &mut NodeCache<[HitId; 4], Stop<'_>>,
    ) -> Result<Node> {
        if block == [0; 4] {
            return Ok(Node::EMPTY);
        }
        known.get_or_make(block, |known| {
            if level == self.lowest_level {
                return self.draw_each(block, level);
            }
            Node::try_branch(level, |at| {
                let inner = tree::inner_block(at % 2, at / 2, |node, quarter| {
                    self.hits.quarters(block[node])[quarter]
                });
                self.draw(inner, level - 1, known)
            })
        })
    }

    fn draw_each(&self, block: [HitId; 4], level: u32) -> Result<Node> {
        let (side, mut cells, mut work) = (1 << level, Vec::new(), 0);
        let square = Area::new(0, 0, side, side);
        for (at, id) in (0..).zip(block) {
            self.hits.for_each(
                id,
                level,
                (at % 2 * side - side / 2, at / 2 * side - side / 2),
                &mut |hit| {
                    let stamp = self.stamps[hit.variant].iter().map(|cell| cell.shifted(hit.x, hit.y));
                    cells.extend(stamp.filter(|cell| square.contains(cell.x, cell.y)));
                    work += 1 + self.stamps[hit.variant].len();
                    if work > 1 << 12 {
                        work = 0;
                        self.stop.check()?;
                        budget::check(2 * size_of_val(&cells[..]), "a list of the cells to paste")?;
                    }
                    Ok(())
                },
            )?;
        }
        Ok(shape::overlaid(cells, self.stop)?.reframed(Int::ZERO, Int::ZERO, level, self.stop)?.root)
    }
}
