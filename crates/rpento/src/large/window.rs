//! Advancing a part of a board as if it were the whole.
//!
//! That is wrong at the cuts, but the fault spreads by only the rule's range in a generation. So a window with a
//! halo of `range × generations` cells around the part that is wanted gives that part exactly.

use crate::basics::{Int, Result};
use crate::driver::{Control, Driver, Job, TURN};
use crate::engine::dense::Dense;
use crate::engine::{Setting, Stepper, Turn};
use crate::pattern::{Board, Cells, Grid};

/// Advances `window`, which is at the generation `start`, with the kind of edges that `setting` has.
/// If `control` stops it, the work is lost.
pub(super) fn advance(
    window: Board,
    start: &Int,
    generations: i64,
    setting: &mut Setting,
    control: &mut Control<'_>,
) -> Result<Board> {
    let (area, rect) = (window.area(), window.rect());
    let topology = setting.grid.topology.resized(Some(area.width()), Some(area.height()));
    setting.grid = Grid::new(topology, window.x.clone(), window.y.clone());
    let dense = Dense::new(&mut Cells::Board(window), setting)?;
    let mut job = BandWindow { dense, setting, start, generation: start.clone() };
    Driver::new(&job, generations)?.finish(&mut job, control)?;
    job.dense.cells(setting)?.to_board(&rect, setting.plan.planes, usize::MAX)
}

struct BandWindow<'a> {
    dense: Dense,
    setting: &'a Setting,
    start: &'a Int,
    generation: Int,
}

impl Job for BandWindow<'_> {
    fn reached(&self) -> Int {
        self.generation.clone()
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        let (parity, most) = (self.generation.parity(), &(until - &self.generation));
        self.dense.work().take();
        self.generation +=
            self.dense.advance(self.setting, &Turn { parity, most, budget: TURN, stop: control.stop() })?;
        Ok(())
    }

    /// The board as a whole has not moved until its last window has.
    fn progress(&self) -> Int {
        self.start.clone()
    }
}
