//! From cells to a small array of bytes, at a cost that follows the bytes.

use rustc_hash::FxHashMap;

use crate::basics::{bits, limits};
use crate::driver::Stop;
use crate::pattern::tree::{self, LEAF_LEVEL, Node, Tree};
use crate::pattern::{Board, Cells};
use crate::sys::{budget, descend};
use crate::{Error, Int, Pattern, Rect, Result};

/// A tree with more leaves than this is not cut anew to line up with the samples.
const MOST_LEAVES_TO_ALIGN: u64 = 4096;

/// Nodes are drawn as patches of 2^this samples a side, and a node that occurs again is copied.
const PATCH_LEVEL: u32 = 5;
const PATCH: usize = 1 << PATCH_LEVEL;

type Patch = [[u8; PATCH]; PATCH];

/// The populations of nodes, by their identities.
type Populations = FxHashMap<usize, Int>;

/// A rectangle of *samples*, each of which stands for a square of 2^`level` cells a side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// The leftmost column of cells.
    pub x: Int,
    /// The top row of cells.
    pub y: Int,
    /// The samples in a row.
    pub width: usize,
    /// The rows of samples.
    pub height: usize,
    /// 0 for a sample to each cell.
    pub level: u32,
}

impl Viewport {
    /// The part of it that is these `rows`.
    pub(super) fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        Self { y: &self.y + (Int::from(rows.start) << self.level), height: rows.len(), ..self.clone() }
    }

    /// Whether a `usize` can count the cells along each side, with room to spare.
    fn is_short(&self) -> bool {
        let Rect { width, height, .. } = self.rect();
        self.level < 32 && width.max(height) < usize::MAX / 4
    }

    fn rect(&self) -> Rect {
        Rect::new(&self.x, &self.y, Int::from(self.width) << self.level, Int::from(self.height) << self.level)
    }
}

impl Pattern {
    /// A byte for each sample, by rows, to be coloured by a [`Palette`](super::Palette). At level 0 it is the
    /// cell's state. At other levels it is 0 for no live cells, and rises from 1 to 255 with their density.
    ///
    /// The time taken follows the samples, unless the pattern is a dense board. For that, the cells of a large
    /// pattern may be counted in a sample up to half a sample away from their own.
    pub fn sample(&self, viewport: &Viewport) -> Result<Vec<u8>> {
        self.sample_with(viewport, Stop::default())
    }

    pub(super) fn sample_with(&self, viewport: &Viewport, stop: Stop<'_>) -> Result<Vec<u8>> {
        let count = viewport.width.saturating_mul(viewport.height);
        if count > limits::PIXELS || viewport.level > 2 * limits::TREE_LEVELS {
            return Err(Error::too_large("the view is too large"));
        }
        budget::check(count, "the view")?;
        let mut samples = vec![0; count];
        match &self.cells {
            _ if count == 0 => {}
            Cells::Board(board) if viewport.is_short() => sample_board(board, viewport, &mut samples, stop)?,
            cells => sample_tree(cells.to_tree(stop)?, viewport, &mut samples, stop)?,
        }
        Ok(samples)
    }
}

/// The square root spreads out the low densities, which are the common ones.
fn shade(density: f32) -> u8 {
    (1.0 + 254.0 * density.sqrt()) as u8
}

fn shade_of(population: u64, level: u32) -> u8 {
    if population == 0 { 0 } else { shade(population as f32 * 0.25f32.powi(level as i32)) }
}

fn sample_board(board: &Board, viewport: &Viewport, samples: &mut [u8], stop: Stop<'_>) -> Result<()> {
    let Some(area) = board.overlap(&viewport.rect()) else { return Ok(()) };
    // Where the area starts, in cells from the viewport's corner.
    let [left, top] =
        [&board.x + area.left - &viewport.x, &board.y + area.top - &viewport.y].map(|at| at.to_length());
    let (level, width, height) = (viewport.level, area.width() as usize, area.height() as usize);
    let mut counts = vec![0u64; viewport.width];
    for y in 0..height {
        if y % 64 == 63 {
            stop.check()?;
        }
        let row = &mut samples[((top + y) >> level) * viewport.width..][..viewport.width];
        for x in (0..width).step_by(64) {
            let planes = &board.read(area.left as usize + x, area.top as usize + y)[..board.planes().len()];
            let mut cells = planes.iter().fold(0, |any, plane| any | plane) & bits::low_mask(width - x);
            while cells != 0 {
                let place = cells.trailing_zeros() as usize;
                let column = (left + x + place) >> level;
                let own = bits::low_mask(((column + 1) << level) - left - x);
                match level {
                    0 => row[column] = bits::state(planes, place),
                    _ => counts[column] += u64::from((cells & own).count_ones()),
                }
                cells &= !own;
            }
        }
        if level > 0 && ((top + y + 1).is_multiple_of(1 << level) || y + 1 == height) {
            row.iter_mut()
                .zip(&mut counts)
                .for_each(|(sample, count)| *sample = shade_of(std::mem::take(count), level));
        }
    }
    Ok(())
}

fn sample_tree(mut tree: Tree, viewport: &Viewport, samples: &mut [u8], stop: Stop<'_>) -> Result<()> {
    let (level, rect) = (viewport.level, viewport.rect());
    let least = (level + PATCH_LEVEL).max(LEAF_LEVEL + 1);
    if level > 0 && tree.root.leaves() <= MOST_LEAVES_TO_ALIGN {
        tree = tree.reframed(
            rect.x.clone(),
            rect.y.clone(),
            (&rect.width).max(&rect.height).bits().max(least),
            stop,
        )?;
    }
    while tree.level < least {
        (tree.root, tree.level) =
            (Node::branch([tree.root, Node::EMPTY, Node::EMPTY, Node::EMPTY]), tree.level + 1);
    }
    let half = Int::power_of_two(level) >> 1;
    let mut painter =
        Painter { viewport, samples, known: FxHashMap::default(), populations: FxHashMap::default() };
    painter.paint(
        &tree.root,
        tree.level,
        (&tree.x - &rect.x + &half) >> level,
        (&tree.y - &rect.y + half) >> level,
    );
    Ok(())
}

struct Painter<'a> {
    viewport: &'a Viewport,
    samples: &'a mut [u8],
    known: FxHashMap<usize, Box<Patch>>,
    /// Far out, one sample is a tree hundreds of levels deep, which shares most of its nodes with the next one.
    populations: Populations,
}

impl Painter<'_> {
    /// The node's corner is at sample `(x, y)`.
    fn paint(&mut self, node: &Node, level: u32, x: Int, y: Int) {
        let Viewport { width, height, level: sample_level, .. } = *self.viewport;
        let side = Int::power_of_two(level - sample_level);
        if node.is_empty() || x >= width || y >= height || &x + &side <= 0 || &y + &side <= 0 {
            return;
        }
        if level > sample_level + PATCH_LEVEL {
            let half = side >> 1;
            let quarters = (0..).zip(node.children());
            return descend(level, || {
                quarters.for_each(|(at, child)| {
                    self.paint(child, level - 1, &x + &half * (at % 2), &y + &half * (at / 2))
                })
            });
        }
        let patch = self.known.entry(node.identity()).or_insert_with(|| {
            let mut patch = Box::new([[0; PATCH]; PATCH]);
            fill(&mut patch, (0, 0), node, level, sample_level, &mut self.populations);
            patch
        });
        let [x, y] = [x, y].map(|at| at.clamp_to(-(PATCH as i64), i64::MAX));
        let columns = x.max(0) as usize..width.min((x + PATCH as i64) as usize);
        for (y, row) in (y..height as i64).zip(patch.iter()).filter(|(y, _)| *y >= 0) {
            self.samples[y as usize * width..][columns.clone()]
                .copy_from_slice(&row[(-x).max(0) as usize..][..columns.len()]);
        }
    }
}

/// Draws `node` with its corner at `(x, y)` in the patch.
fn fill(
    patch: &mut Patch,
    (x, y): (usize, usize),
    node: &Node,
    level: u32,
    sample_level: u32,
    populations: &mut Populations,
) {
    if node.is_empty() {
        return;
    }
    let side = 1 << (level - sample_level);
    if side == 1 {
        patch[y][x] = shade(node.density(level, populations) as f32);
    } else if level > LEAF_LEVEL {
        for (at, child) in node.children().iter().enumerate() {
            fill(
                patch,
                (x + at % 2 * side / 2, y + at / 2 * side / 2),
                child,
                level - 1,
                sample_level,
                populations,
            );
        }
    } else if sample_level == 0 {
        for (digit, rows) in node.planes().iter().enumerate() {
            for (samples, &row) in patch.iter_mut().zip(rows) {
                bits::ones(row.into()).for_each(|x| samples[x] |= 1 << digit);
            }
        }
    } else {
        for (samples, rows) in
            patch[y..].iter_mut().zip(tree::occupied(node.planes()).chunks(1 << sample_level))
        {
            let mut counts = [0; PATCH];
            rows.iter().flat_map(|&row| bits::ones(row.into())).for_each(|x| counts[x >> sample_level] += 1);
            samples[x..][..side]
                .iter_mut()
                .zip(counts)
                .for_each(|(sample, count)| *sample = shade_of(count, sample_level));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn boards_and_trees_give_the_counts_of_their_cells() {
        let random = &mut Random::new(1);
        for case in 0..200 {
            let mut pattern =
                Pattern::soup(150, 99, case, random.pick(&[0.01, 0.4])).unwrap().shifted(-40, 7);
            if case % 2 == 1 {
                pattern.set_rule("/2/9".parse().unwrap()).and_then(|()| pattern.set(3, 20, 6)).unwrap();
            }
            let (x, y, level) =
                (random.below(200) as i64 - 130, random.below(200) as i64 - 100, random.below(9) as u32);
            let viewport = Viewport {
                x: x.into(),
                y: y.into(),
                width: random.below(90),
                height: random.below(90),
                level,
            };
            let mut totals = vec![0; viewport.width * viewport.height];
            for (column, row, state) in pattern.cells_in(&viewport.rect()) {
                let place = ((row - y) >> level) * viewport.width + ((column - x) >> level);
                totals[place.to_u64().unwrap() as usize] += if level == 0 { state.into() } else { 1 };
            }
            let expected =
                totals.into_iter().map(|total| if level == 0 { total as u8 } else { shade_of(total, level) });
            assert!(pattern.sample(&viewport).unwrap().into_iter().eq(expected), "case {case}");
        }
    }
}
