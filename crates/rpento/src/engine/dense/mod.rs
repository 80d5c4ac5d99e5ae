//! The dense engine: one bit a cell, updated in place.
//!
//! A sweep advances the whole board by many generations while reading and writing it once. The board is cut
//! into [parts](part), each part first saves the halo of cells around it, and then the parts run independently
//! on all the threads. On an infinite grid the board is the pattern's bounding box with a margin, and is
//! made anew before anything can reach its edge. A [small](small) pattern on the plane needs none of that.

mod layout;
mod part;
mod small;
mod sweep;

use layout::SweepLayout;
use small::{Round, SmallBoard};
use sweep::Sweeper;

use super::tiled::{self, Activity};
use super::{Setting, Stepper, Turn};
use crate::basics::{Error, Int, Rect, Result, Topology};
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::kernel::Plan;
use crate::pattern::{Bitmap, Board, Cells};
use crate::sys::budget;

/// The estimated seconds from which a sweep under a long range can be stopped before its end.
const LONG_SWEEP: f64 = 0.1;

pub(crate) struct Dense {
    /// Its rows start on words.
    board: Board,
    /// A tall, narrow board is held on its side, so that its rows fill the vectors. This is the plan for it.
    sideways: Option<Plan>,
    /// On an infinite grid, the generations for which the margin is sure to last.
    safe_for: u64,
    sweeper: Option<Sweeper>,
    /// While the pattern is small, this has the cells, and the board is out of date.
    small: Option<SmallBoard>,
    work: Work,
}

impl Dense {
    /// Takes `cells`, and leaves them where they were on failure. A board that covers the grid is not copied.
    pub fn new(cells: &mut Cells, setting: &Setting) -> Result<Self> {
        let rect = Self::rect_for(cells, setting);
        let bounds = if setting.grid.is_bounded() { None } else { cells.bounding_box() };
        if Board::bytes_for(&rect, setting.plan.planes) > setting.memory {
            return Err(Error::over_memory(
                format_args!("a board of {} by {} cells", rect.width, rect.height),
                setting.memory,
            ));
        }
        let was_a_tree = matches!(cells, Cells::Tree(_));
        let mut work = if was_a_tree { cells.work_to_read() } else { Work::default() };
        *cells = Cells::Board(cells.to_board(&rect, setting.plan.planes, setting.memory)?);
        let Cells::Board(board) = cells else { unreachable!("it was just made a board") };

        let is_tall = setting.grid.topology.is_finite() && Self::is_held_sideways(&rect);
        if is_tall {
            // Either every plane is turned or none is.
            match &mut board.planes_mut()?[..] {
                [only] => only.transpose()?,
                planes => {
                    let mut turned = planes
                        .iter()
                        .map(|plane| aligned(&plane.transposed()?))
                        .collect::<Result<Vec<_>>>()?;
                    planes.swap_with_slice(&mut turned);
                }
            }
        } else if !board.planes()[0].is_aligned() {
            *board.planes_mut()? = board.planes().iter().map(aligned).collect::<Result<_>>()?;
        }
        let board = board.clone();
        let mut small = bounds.map(|bounds| SmallBoard::new(&board, &bounds, setting)).transpose()?.flatten();
        small.iter_mut().for_each(|small| small.workspace.work += work.take());
        *cells = Cells::default();
        let sideways = is_tall.then(|| setting.plan.transposed());
        Ok(Self { board, sideways, safe_for: 0, sweeper: None, small, work })
    }

    /// Whether a finite board is held on its side. Turning it back takes a second copy.
    pub fn is_held_sideways(board: &Rect) -> bool {
        board.width < 2048 && board.height > &board.width * 4
    }

    /// The board that [`Self::new`] would make.
    pub fn rect_for(cells: &Cells, setting: &Setting) -> Rect {
        let bounds = if setting.grid.topology.is_finite() { None } else { cells.bounding_box() };
        let bounds = bounds.unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        let mut rect = bounds.grown(margin((&bounds.width + &bounds.height).to_f64(), &setting.plan));
        rect.width += (-&rect.width).rem_euclid(&64.into());
        setting.grid.rect_around(&rect)
    }

    /// The width and the height of the board for a pattern of this size.
    pub fn size_for((width, height): (f64, f64), setting: &Setting) -> (f64, f64) {
        let margin = margin(width + height, &setting.plan) as f64;
        let side =
            |bounded: Option<u64>, cells: f64| bounded.map_or(cells + 2.0 * margin, |side| side as f64);
        (side(setting.grid.topology.width(), width), side(setting.grid.topology.height(), height))
    }

    /// The estimated seconds for a generation of a board of this size, which fits in memory.
    pub fn seconds_per_generation((width, height): (f64, f64), setting: &Setting) -> f64 {
        let (mut width, mut height) = (width.max(1.0) as i64, height.max(1.0) as i64);
        if setting.grid.topology.is_finite() && Self::is_held_sideways(&Rect::new(0, 0, width, height)) {
            (width, height) = (height, width);
        }
        let (plan, topology) = (&setting.plan, setting.grid.topology.resized(Some(width), Some(height)));
        let layout = layout_for(plan, topology, layout::depth(plan, topology, u64::MAX), setting);
        let sweep = layout.overhead(plan.planes).seconds() + layout.stepped_words() * plan.seconds_per_word;
        sweep / layout.depth as f64 / layout.part_count().min(setting.threads.count()) as f64
    }

    /// The same for a pattern of this size, if it would be run as a small one.
    pub fn seconds_per_generation_if_small(size: (f64, f64), setting: &Setting) -> Option<f64> {
        Some(Round::to_start_with(size, setting)?.seconds_per_generation(&setting.plan))
    }

    /// The width and the height of the board, as it is held.
    pub fn size(&self) -> (f64, f64) {
        let area = self.small.as_ref().map_or(self.board.area(), SmallBoard::area);
        (area.width() as f64, area.height() as f64)
    }

    /// The cells of the board, live or dead.
    pub fn area(&self) -> f64 {
        let (width, height) = self.size();
        width * height
    }

    /// Makes sure that the margin of an infinite grid will last for a sweep.
    fn renew_margin(&mut self, setting: &Setting, sweep: u64) -> Result<()> {
        while self.safe_for < sweep && self.small.is_none() {
            let (Some(bounds), rect) = (self.board.bounding_box(), self.board.rect()) else {
                self.safe_for = u64::MAX;
                break;
            };
            let topology = setting.grid.topology;
            let beside =
                topology.width().is_none().then(|| (&bounds.x - &rect.x).min(rect.right() - bounds.right()));
            let above = topology
                .height()
                .is_none()
                .then(|| (&bounds.y - &rect.y).min(rect.bottom() - bounds.bottom()));
            let clearance = beside.into_iter().chain(above).min().and_then(|cells| cells.to_u64());
            self.safe_for = clearance.map_or(u64::MAX, |cells| cells / setting.plan.range as u64);
            if self.safe_for < sweep {
                let mut cells = Cells::Board(self.board.clone());
                // The old board and the new one exist side by side for a moment.
                if Board::bytes_for(&Self::rect_for(&cells, setting), setting.plan.planes)
                    + self.board.bytes()
                    > setting.memory
                {
                    return Err(Error::over_memory("the pattern's bounding box", setting.memory));
                }
                self.sweeper = None;
                let mut larger = Self::new(&mut cells, setting)?;
                self.work.add(Unit::BoardWord, larger.board.bytes() / 8);
                *larger.work() += self.work.take();
                *self = larger;
            }
        }
        Ok(())
    }

    fn sweep(&mut self, setting: &Setting, parity: usize, most: u64, stop: Stop<'_>) -> Result<u64> {
        if let Some(small) = &mut self.small {
            let done = small.step(&setting.plan, parity, most)?;
            if done > 0 {
                return Ok(done);
            }
            self.board = small.to_board(setting)?;
            self.work += small.workspace.work.take();
            self.small = None;
        }
        if !setting.grid.topology.is_finite() {
            self.renew_margin(setting, layout::deepest(&setting.plan) as u64)?;
            if self.small.is_some() {
                return self.sweep(setting, parity, most, stop);
            }
        }
        let area = self.board.area();
        if area.width() == 0 || area.height() == 0 {
            return Ok(most);
        }
        let (plan, topology) = match &self.sideways {
            Some(plan) => (plan, setting.grid.topology.transposed()),
            None => (&setting.plan, setting.grid.topology),
        };
        let topology = topology.resized(Some(area.width()), Some(area.height()));
        let depth = layout::depth(plan, topology, most);
        let sweeper = match &mut self.sweeper {
            Some(sweeper) if sweeper.layout.depth == depth => sweeper,
            stale => stale.insert(Sweeper::new(layout_for(plan, topology, depth, setting), plan, setting)?),
        };
        // One generation of a long range can take minutes. A sweep is in place, so it can be given up only if it works
        // on a copy, which costs little time beside such a rule.
        let is_long = plan.range > tiled::LONGEST_RANGE
            && sweeper.layout.stepped_words() * plan.seconds_per_word > LONG_SWEEP;
        let bytes = self.board.bytes();
        if is_long && bytes <= setting.memory / 2 && bytes <= budget::room() {
            let mut copy = self.board.clone();
            self.work += sweeper.sweep(copy.planes_mut()?, plan, topology, parity, setting, Some(stop))?;
            self.board = copy;
        } else {
            self.work += sweeper.sweep(self.board.planes_mut()?, plan, topology, parity, setting, None)?;
        }
        self.safe_for = self.safe_for.saturating_sub(depth as u64);
        Ok(depth as u64)
    }

    /// What the tile engine would make of this board, judged from a sample.
    pub fn activity(&self, setting: &Setting, parity: usize) -> Result<Activity> {
        let board = self.small.as_ref().map_or(Ok(self.board.clone()), |small| small.to_board(setting))?;
        tiled::sample_activity(&board, self.sideways.as_ref().unwrap_or(&setting.plan), parity)
    }
}

/// `topology` has the size of the board.
fn layout_for(plan: &Plan, topology: Topology, depth: usize, setting: &Setting) -> SweepLayout {
    let walled = topology.has_dead_edges() && setting.grid.is_bounded();
    SweepLayout::new(plan, topology, walled, depth, setting.threads.count())
}

/// A wider margin is more to step, and a narrower one is more often renewed.
fn margin(width_plus_height: f64, plan: &Plan) -> usize {
    (width_plus_height / 64.0).min(256.0) as usize + layout::deepest(plan) * plan.range + 16
}

fn aligned(bitmap: &Bitmap) -> Result<Bitmap> {
    let mut copy = Bitmap::aligned(bitmap.width(), bitmap.height())?;
    copy.paste(bitmap, bitmap.area(), (0, 0));
    Ok(copy)
}

impl Stepper for Dense {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let is_busy = self.small.is_none()
            && layout::is_worth_sharing(&setting.plan, self.area() * turn.most.to_f64().min(32.0));
        setting.threads.enter(is_busy, || {
            turn.repeat(self, |dense, parity, most| dense.sweep(setting, parity, most, turn.stop))
        })
    }

    fn cells(&mut self, setting: &Setting) -> Result<Cells> {
        if let Some(small) = &self.small {
            return small.to_board(setting).map(Cells::Board);
        }
        let mut board = self.board.clone();
        if self.sideways.is_some() {
            board = board.transposed()?;
            (board.x, board.y) = (self.board.x.clone(), self.board.y.clone());
        }
        Ok(Cells::Board(board))
    }

    fn work(&mut self) -> &mut Work {
        self.small.as_mut().map_or(&mut self.work, |small| &mut small.workspace.work)
    }
}
