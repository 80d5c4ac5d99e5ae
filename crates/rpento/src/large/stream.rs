//! A board on the disk. Each pass reads it a block at a time, advances the block by hundreds of generations, and
//! writes it to a new file.
//!
//! ```text
//! +--------------------+      Blocks are bands of whole rows, so that both files are gone through in order.
//! |  written           |      Only a board too wide for that is cut across too.
//! | . . . halo . . . . |
//! |####### block ######|      The halo is read again, and advanced again, with the next block.
//! | . . . halo . . . . |
//! |  still to be read  |
//! +--------------------+
//! ```

use super::source::BoardSource;
use super::{LargeBoard, window};
use crate::basics::{Area, Int, Result};
use crate::driver::Control;
use crate::format::{Raster, STRIP_CELLS};

/// With this many generations a pass, a disk that does 500 MB/s takes about a tenth of the time.
const DEEPEST_HALO: i64 = 512;

/// A window is this many halos across, or more, so that little of the work is done twice.
const HALOS_IN_A_WINDOW: i64 = 16;

#[derive(Debug)]
struct Pass {
    generations: i64,
    halo: i64,
    /// The size of a block. The width is that of the board, or a multiple of 64.
    width: i64,
    height: i64,
}

impl Pass {
    /// For windows of up to `cells`, or the fewest that can be worked with.
    fn new(board: Area, cells: i64, range: i64, most: i64) -> Self {
        let side = cells.isqrt().max(256).max(8 * range);
        let cells = side * side;
        let generations = (DEEPEST_HALO.min(side / HALOS_IN_A_WINDOW) / range).clamp(1, most);
        let halo = generations * range;
        let is_cut_across = cells / board.width() < board.height().min(HALOS_IN_A_WINDOW * halo);
        let rows = if is_cut_across { side } else { cells / board.width() };
        let height = if rows < board.height() { rows - 2 * halo } else { board.height() };
        let width = if is_cut_across {
            (cells / rows.min(board.height()) - 2 * halo) / 64 * 64
        } else {
            board.width()
        };
        Self { generations, halo, width, height }
    }

    /// There is no halo along a side that is not cut, nor beyond a dead edge: there the window's edge is the board's.
    fn window(&self, block: Area, board: Area, has_dead_edges: bool) -> Area {
        let mut view = block.grown(self.halo);
        if block.width() == board.width() {
            (view.left, view.right) = (board.left, board.right);
        }
        if block.height() == board.height() {
            (view.top, view.bottom) = (board.top, board.bottom);
        }
        if has_dead_edges { view.intersection(&board).unwrap_or(view) } else { view }
    }
}

impl LargeBoard<'_> {
    /// Makes one pass towards `target`. If it is stopped, the board is as it was.
    pub(super) fn stream(&mut self, target: &Int, control: &mut Control<'_>) -> Result<()> {
        let (pattern, plan) = (&self.outline.pattern, &self.setting.plan);
        let (topology, start, planes) = (pattern.topology(), &pattern.generation, plan.planes);
        let board = topology.area();
        let pass = Pass::new(
            board,
            self.cells_in_a_window(),
            plan.range as i64,
            (target - start).clamp_to(1, i64::MAX),
        );
        control.explain(format_args!(
            "a pass of {} generations over the disk, {} by {} cells at a time",
            pass.generations, pass.width, pass.height
        ));

        let mut result = Raster::scratch(board, &pattern.rule, &self.folder)?;
        for block in board.tiles(pass.width, pass.height) {
            let view = pass.window(block, board, topology.has_dead_edges());
            let before = self.source.window(view, topology, planes)?;
            let control = &mut control.for_a_part(target);
            let after = window::advance(before, start, pass.generations, &mut self.setting, control)?;
            for strip in block.strips(STRIP_CELLS) {
                result.write(&after.cut(strip.shifted(-view.left, -view.top))?, strip)?;
            }
        }
        self.source = BoardSource::File(result.into());
        self.outline.pattern.generation += pass.generations;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_of_any_board_fits_the_memory_and_is_mostly_its_block() {
        let sides = [1, 63, 1000, 46_341, 10_000_000, 1 << 40];
        for (width, height) in sides.into_iter().flat_map(|width| sides.map(|height| (width, height))) {
            for (cells, range) in [(1 << 16, 1), (1 << 29, 1), (1 << 29, 500), (1 << 40, 3)] {
                let board = Area::new(0, 0, width, height);
                let pass = Pass::new(board, cells, range, i64::MAX);
                let block = board.tiles(pass.width, pass.height).next().unwrap();
                let size = |area: Area| area.width() * area.height();
                let window = size(pass.window(block, board, false));
                assert!(window <= cells && window <= 2 * size(block), "{board:?} in {cells}: {pass:?}");
            }
        }
    }
}
