//! Writing a macrocell file.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::position::corner;
use crate::basics::{Error, Int, Rect, Result, limits};
use crate::driver::Stop;
use crate::format::common::tidy;
use crate::pattern::tree::{LEAF_LEVEL, Node, Square};
use crate::pattern::{Board, Cells, Pattern};
use crate::rule::Family;
use crate::sys::{budget, descend};

/// The pattern's grid must be centred.
pub fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let level = root_level(&pattern.cells)?;
    writeln!(out, "[M2] (rpento)\n#R {}", pattern.rule_string())?;
    if pattern.generation != 0 {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    pattern.name.iter().try_for_each(|name| writeln!(out, "#N {}", tidy(name)))?;
    pattern.comment_lines(false).try_for_each(|line| writeln!(out, "#C {line}"))?;
    // Golly's algorithms for rule files and for Generations take only the 2×2 form, even with two states.
    let as_bits = pattern.rule.states() == 2
        && !pattern.rule.is_generations()
        && !matches!(pattern.rule.family(), Some(Family::Table(_) | Family::Tree(_)));
    Lines::new(out, as_bits, true).cells(&pattern.cells, level)
}

/// The CRC-32 of the lines of nodes for `cells` of so many `states`, with no node written twice.
///
/// A checkpoint of format 1 knows its input by this. So it must never change, whatever becomes of [`write`], and a test
/// holds it to known values.
pub fn nodes_checksum(cells: &Cells, states: usize) -> Result<u32> {
    let mut sum = flate2::CrcWriter::new(io::sink());
    let mut out = io::BufWriter::new(&mut sum);
    Lines::new(&mut out, states == 2, false).cells(cells, root_level(cells)?)?;
    out.flush()?;
    drop(out);
    Ok(sum.crc().sum())
}

/// The level of the smallest root that holds the `cells`.
fn root_level(cells: &Cells) -> Result<u32> {
    let bounds = cells.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
    let distances = [-&bounds.x, bounds.right(), -&bounds.y + 1, bounds.bottom() - 1];
    let level = ((distances.into_iter().fold(Int::from(1), Int::max) - 1).bits() + 1).max(LEAF_LEVEL + 1);
    if level > limits::TREE_LEVELS {
        return Err(Error::too_large(format!(
            "the cells are over 2^{} from the origin",
            limits::TREE_LEVELS - 1
        )));
    }
    Ok(level)
}

/// Writes nodes, children first, and gives each its number. An empty node is not written, and has the number 0.
struct Lines<'a> {
    out: &'a mut dyn Write,
    /// Whether the smallest nodes are 8×8 bits, and not 2×2 states.
    as_bits: bool,
    /// Whether `by_content` may be cleared when memory is short. Some nodes are then written twice, which makes the
    /// file longer but no less right.
    may_forget: bool,
    count: u32,
    by_node: FxHashMap<usize, u32>,
    /// By level and children. Level 0 stands for 8×8 bits.
    by_content: FxHashMap<(u32, [u32; 4]), u32>,
}

impl<'a> Lines<'a> {
    fn new(out: &'a mut dyn Write, as_bits: bool, may_forget: bool) -> Self {
        Self {
            out,
            as_bits,
            may_forget,
            count: 0,
            by_node: FxHashMap::default(),
            by_content: FxHashMap::default(),
        }
    }

    fn cells(&mut self, cells: &Cells, level: u32) -> Result<()> {
        let (x, y) = corner(level);
        match cells {
            Cells::Tree(tree) => self.node(&tree.reframed(x, y, level, Stop::default())?.root, level),
            Cells::Board(board) => self.part_of_board(board, x - &board.x, y - &board.y, level),
        }
        .map(drop)
    }

    /// The square of this `level` whose corner is at `(x, y)` from the board's. A board is written where it lies,
    /// since a tree of it would take twice as much memory again.
    fn part_of_board(&mut self, board: &Board, x: Int, y: Int, level: u32) -> Result<u32> {
        let side = Int::power_of_two(level);
        let Some(part) = board.area().clip(&Rect::new(&x, &y, &side, &side)) else { return Ok(0) };
        if level > LEAF_LEVEL {
            let half = side >> 1;
            return self.branch(level, |lines, at| {
                lines.part_of_board(board, &x + &half * (at % 2), &y + &half * (at / 2), level - 1)
            });
        }
        let [left, top] = [-x + part.left, -y + part.top].map(|at| at.clamp_to(0, 31) as usize);
        let mut planes = [[0; 32]; 8];
        for (square, bitmap) in planes.iter_mut().zip(board.planes()) {
            for (row, y) in square[top..].iter_mut().zip(part.top..part.bottom) {
                *row = (bitmap.read(part.left as usize, y as usize) << left) as u32;
            }
        }
        let planes = &planes[..board.planes().len()];
        if planes.iter().all(|square| *square == [0; 32]) { Ok(0) } else { self.square(planes, 0, 0, level) }
    }

    fn node(&mut self, node: &Node, level: u32) -> Result<u32> {
        if node.is_empty() {
            return Ok(0);
        }
        if let Some(&number) = self.by_node.get(&node.identity()) {
            return Ok(number);
        }
        let number = match level {
            LEAF_LEVEL => self.square(node.planes(), 0, 0, level)?,
            _ => self.branch(level, |lines, at| lines.node(&node.children()[at], level - 1))?,
        };
        budget::check_growth(&self.by_node, "a table of the file's nodes")?;
        self.by_node.insert(node.identity(), number);
        Ok(number)
    }

    fn branch(&mut self, level: u32, mut child: impl FnMut(&mut Self, usize) -> Result<u32>) -> Result<u32> {
        let children @ [nw, ne, sw, se] = descend(level, || {
            Ok::<_, Error>([child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?])
        })?;
        self.line(level, children, |out| writeln!(out, "{level} {nw} {ne} {sw} {se}"))
    }

    /// The part of a leaf, of this `level`, whose corner is at `(x, y)`. At level 0 its number is a state.
    fn square(&mut self, planes: &[Square], x: usize, y: usize, level: u32) -> Result<u32> {
        if level == 0 {
            return Ok(planes.iter().rfold(0, |state, plane| state << 1 | plane[y] >> x & 1));
        }
        if level > 3 || !self.as_bits {
            let half = 1 << (level - 1);
            return self.branch(level, |lines, at| {
                lines.square(planes, x + at % 2 * half, y + at / 2 * half, level - 1)
            });
        }
        let rows: [u8; 8] = std::array::from_fn(|row| (planes[0][y + row] >> x) as u8);
        let word = u64::from_le_bytes(rows);
        self.line(0, [word as u32, (word >> 32) as u32, 0, 0], |out| {
            let mut text = Vec::with_capacity(80);
            for row in &rows[..8 - word.leading_zeros() as usize / 8] {
                text.extend(
                    (0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]).chain([b'$']),
                );
            }
            text.push(b'\n');
            out.write_all(&text)
        })
    }

    fn line(
        &mut self,
        level: u32,
        content: [u32; 4],
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<u32> {
        if content == [0; 4] {
            return Ok(0);
        }
        if let Some(&number) = self.by_content.get(&(level, content)) {
            return Ok(number);
        }
        let is_full = self.by_content.len() == self.by_content.capacity();
        if self.may_forget && is_full && budget::bytes_to_grow(&self.by_content) > budget::room() / 2 {
            self.by_content.clear();
        }
        budget::check_growth(&self.by_content, "a table of the file's nodes")?;
        self.count = self
            .count
            .checked_add(1)
            .ok_or_else(|| Error::too_large("the file would have over 2^32 nodes"))?;
        self.by_content.insert((level, content), self.count);
        write(self.out)?;
        Ok(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checkpoints hold these values.
    #[test]
    fn the_checksum_of_nodes_never_changes() {
        let checksum = |pattern: Pattern| nodes_checksum(&pattern.cells, pattern.rule.states()).unwrap();
        assert_eq!(checksum(Pattern::builtin("gosper-gun").unwrap()), 0xd914_b2be);
        for (rule, expected) in [("B34/S34", 0xe1c3_efcd), ("34/34/5", 0x4a58_1ae1)] {
            let text = format!("#CXRLE Pos=-300,77\nx = 1, y = 1, rule = {rule}\n2A.A$4A$A2.A70$100.3A!");
            assert_eq!(checksum(text.parse().unwrap()), expected);
        }
    }
}
