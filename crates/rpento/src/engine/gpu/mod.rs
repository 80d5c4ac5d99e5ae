//! The GPU engine: a rule's circuit as a compute shader, run through `wgpu` on any vendor's card.
//!
//! The cells stay on the card, 32 to a word. A thread, or *lane*, owns a column of a few words, and walks down a *band*
//! of rows. Each row that it reads goes through a chain of *stages*, one for each generation of a launch. A stage is the
//! rule's [circuit](crate::circuit), whose delayed wires are the lane's registers. So a board is read and written once
//! for several generations, which is *temporal blocking*:
//!
//! ```text
//! generation        0             1             2             3
//!          read --> stage 0 ----> stage 1 ----> stage 2 ----> write
//! row      y        y - 1         y - 3         y - 5         y - 6
//! ```
//!
//! A stage needs one cell from each of the lanes beside it. A *team* of lanes passes those round: a subgroup by
//! shuffles, or else a workgroup through its shared memory. Nothing is passed between teams. Instead they overlap, and the
//! lane at each end is a *halo*, whose cells go wrong from the outside in, one for each generation, and are not written:
//!
//! ```text
//! lanes     .. 28 29 30 31 32 33 ..
//! team 0    .. w  w  h                w writes its words
//! team 1          h  w  w  w  w  ..   h is a halo
//! ```
//!
//! | File | Job |
//! |---|---|
//! | [`card`] | the adapter, and what can go wrong with it |
//! | [`layout`], [`boards`] | where the cells are on the card, and how they come and go |
//! | [`shader`], [`kernel`], [`program`] | from a circuit to WGSL, to a pipeline, and to one that has been checked |
//! | [`count`] | the population and the bounding box |

mod boards;
mod card;
mod count;
mod kernel;
mod layout;
mod program;
mod shader;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use boards::GpuBoards;
use card::Card;
use count::GpuCounts;
use layout::LaunchLayout;
use program::GpuProgram;

use super::{Setting, Stepper, Turn};
use crate::basics::{Error, Int, Rect, Result};
use crate::driver::{Stop, Work};
use crate::kernel::Statistic;
use crate::pattern::Cells;
use crate::sys::Stopwatch;

/// More launches than this in one submission would take long to record, and gain nothing.
const MOST_LAUNCHES: usize = 1024;

/// One board on the card, or many of one size.
pub(crate) struct Gpu {
    program: Arc<GpuProgram>,
    boards: GpuBoards,
    /// The boards, one below the other.
    rect: Rect,
    /// The generations that a turn may launch, summed over the slabs. Cards differ a thousandfold in speed, so no table
    /// of costs can give this. It is found by the clock, and changes no cell.
    allowance: usize,
    /// What is known of the present generation without asking the card again.
    cells: Option<Cells>,
    counts: Option<GpuCounts>,
    work: Work,
}

impl Gpu {
    /// The adapter that would be used.
    pub fn adapter() -> Result<String> {
        Ok(Card::shared()?.to_string())
    }

    /// Fails if there is no card, or the rule has no circuit.
    pub fn check(setting: &Setting) -> Result<()> {
        GpuProgram::of(&Card::shared()?, setting).map(drop)
    }

    /// The `cells` are `count` boards, one below the other, of which the first is on the `setting`'s grid.
    pub fn new(cells: &Cells, count: usize, setting: &Setting, stop: Stop<'_>) -> Result<Self> {
        Self::on(&Card::shared()?, cells, count, setting, stop)
    }

    fn on(card: &Arc<Card>, cells: &Cells, count: usize, setting: &Setting, stop: Stop<'_>) -> Result<Self> {
        let (program, one) =
            (GpuProgram::of(card, setting)?, setting.grid.rect_around(&Rect::new(0, 0, 0, 0)));
        let layout =
            LaunchLayout::new(setting.grid.topology, count, program.demands(), &program.tuning, card)?;
        // There are two generations on the card, and a third comes back.
        if card.shares_memory() && 3 * layout.bytes() > setting.memory as u128 {
            let what = format_args!(
                "a board of {} by {} cells, held three times over for {card},",
                one.width, one.height
            );
            return Err(Error::over_memory(what, setting.memory));
        }
        let rect = Rect { height: &one.height * count, ..one };
        let board = cells.to_board(&rect, layout.planes, setting.memory)?;
        let boards = GpuBoards::upload(card, layout, &board, stop)?;
        Ok(Self { program, boards, rect, allowance: 1, cells: None, counts: None, work: Work::default() })
    }

    /// Where and how it runs, for a user who has asked.
    pub fn describe(&self) -> String {
        format!("{}, with {}", self.boards.card, self.program.tuning_for(&self.boards.layout))
    }

    /// The `statistic` of each board. Births and deaths are right if the last turn was of one generation.
    pub fn count(&mut self, statistic: Statistic) -> Result<&[u64]> {
        self.counts()?.of(statistic)
    }

    /// That of the first board.
    pub fn bounding_box(&mut self) -> Result<Option<Rect>> {
        let bounds = self.counts()?.bounds;
        Ok(bounds.map(|area| Rect::from(area).shifted(&self.rect.x, &self.rect.y)))
    }

    fn counts(&mut self) -> Result<&GpuCounts> {
        let counts = self.counts.take().map_or_else(|| count::count(&self.boards), Ok)?;
        Ok(self.counts.insert(counts))
    }
}

impl Stepper for Gpu {
    fn advance(&mut self, _: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let layout = &self.boards.layout;
        if layout.slabs.is_empty() {
            return Ok(turn.most.clone());
        }
        // A turn may end between two slabs. The last generation is whole until all of them have the next.
        let most = turn.most.to_u64().unwrap_or(u64::MAX);
        let (mut round, mut launches) = (self.boards.round, Vec::new());
        let (mut done, mut spent) = (0, 0);
        while done < most && spent < self.allowance && launches.len() < MOST_LAUNCHES {
            let generations = layout.generations.min(1 << (most - done).min(64).ilog2());
            let parity = (turn.parity + done as usize) % 2;
            let kernel = self.program.kernel(generations, layout.lane_words, parity)?;
            launches.push((round.launch(generations, layout.slabs.len()), kernel));
            done += if round.is_whole() { generations as u64 } else { 0 };
            spent += generations;
        }

        (self.cells, self.counts) = (None, None);
        let stopwatch = Stopwatch::start();
        self.boards.run(&launches, round)?;
        if stopwatch.seconds() > 2.0 * turn.budget {
            self.allowance = spent.div_ceil(2);
        } else if stopwatch.seconds() < turn.budget / 2.0 {
            self.allowance = self.allowance.max(2 * spent);
        }
        Ok(done.into())
    }

    fn cells(&mut self, setting: &Setting) -> Result<Cells> {
        let download = || self.boards.download(&self.rect, setting.memory).map(Cells::Board);
        let cells = self.cells.take().map_or_else(download, Ok)?;
        Ok(self.cells.insert(cells).clone())
    }

    fn work(&mut self) -> &mut Work {
        &mut self.work
    }
}
