//! The dense engine: one bit a cell, updated in place.
//!
//! A sweep advances the whole board by many generations while reading and writing it once. The board is cut
//! into [parts](part), each part first saves the halo of cells around it, and then the parts run independently
//! on all the threads. On an infinite grid the board is the pattern's bounding box with a margin, and is
//! made anew before anything can reach its edge.

mod layout;
mod part;

use std::sync::Mutex;

use layout::Layout;
use part::{Part, Scratch};

use super::tiled::{GROUP_ROWS, Shape};
use super::{Setting, Stepper, Turn};
use crate::bits;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::kernel::{Plan, Workspace};
use crate::pattern::{Bitmap, Board, Cells};
use crate::simd::{Task, Vector};
use crate::topology::Topology;

pub(crate) struct Dense {
    /// Its rows start on words.
    board: Board,
    /// A tall, narrow board is held on its side, so that its rows fill the vectors. This is the plan for it.
    sideways: Option<Plan>,
    /// On an infinite grid, the generations for which the margin is sure to last.
    safe_for: u64,
    sweeper: Option<Sweeper>,
}

impl Dense {
    /// Takes `cells`, and leaves them where they were on failure. A board that covers the grid is not copied.
    pub fn new(cells: &mut Cells, setting: &Setting) -> Result<Self> {
        let rect = Self::rect_for(cells, setting);
        if Board::bytes_for(&rect, setting.plan.planes) > setting.memory {
            return Err(Error::over_memory(
                format_args!("a board of {} by {} cells", rect.width, rect.height),
                setting.memory,
            ));
        }
        *cells = Cells::Board(cells.to_board(&rect, setting.plan.planes, setting.memory)?);
        let Cells::Board(board) = cells else { unreachable!("it was just made a board") };

        let is_tall = setting.grid.topology.is_finite() && Self::turns(&rect);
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
        *cells = Cells::default();
        Ok(Self { board, sideways: is_tall.then(|| setting.plan.transposed()), safe_for: 0, sweeper: None })
    }

    /// Whether a finite board is held on its side. Turning it back takes a second copy.
    pub fn turns(board: &Rect) -> bool {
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

    /// About how many cells' worth of work the board for a pattern of this size would be.
    pub fn area_for((width, height): (f64, f64), setting: &Setting) -> f64 {
        let (margin, topology) = (margin(width + height, &setting.plan) as f64, setting.grid.topology);
        let side = |side: Option<u64>, cells: f64| side.map_or(cells + 2.0 * margin, |side| side as f64);
        (side(topology.width(), width) + 256.0) * side(topology.height(), height)
    }

    /// The cells of the board, live or dead.
    pub fn area(&self) -> f64 {
        self.board.area().width() as f64 * self.board.area().height() as f64
    }

    /// Makes sure that the margin of an infinite grid will last for a sweep.
    fn renew_margin(&mut self, setting: &Setting, sweep: u64) -> Result<()> {
        while self.safe_for < sweep {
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
                *self = Self::new(&mut cells, setting)?;
            }
        }
        Ok(())
    }

    fn sweep(&mut self, setting: &Setting, parity: usize, most: u64) -> Result<u64> {
        if !setting.grid.topology.is_finite() {
            self.renew_margin(setting, layout::deepest(&setting.plan) as u64)?;
        }
        let area = self.board.area();
        if area.width() == 0 || area.height() == 0 {
            return Ok(most);
        }
        let (plan, topology) = match &self.sideways {
            Some(plan) => (plan, setting.grid.topology.transposed()),
            None => (&setting.plan, setting.grid.topology),
        };
        let walled = topology.has_dead_edges() && setting.grid.is_bounded();
        let topology = topology.resized(Some(area.width()), Some(area.height()));
        let depth = layout::depth(plan, topology, most);
        let sweeper = match &mut self.sweeper {
            Some(sweeper) if sweeper.layout.depth == depth => sweeper,
            stale => stale.insert(Sweeper::new(
                Layout::new(plan, topology, walled, depth, setting.threads.count()),
                plan,
                setting,
            )?),
        };
        sweeper.sweep(self.board.planes_mut()?, plan, topology, parity, setting);
        self.safe_for = self.safe_for.saturating_sub(depth as u64);
        Ok(depth as u64)
    }

    /// Estimates, from a sample, the share of the board that the tile engine would have to keep awake.
    pub fn busy_share(&self, setting: &Setting, parity: usize) -> Result<f64> {
        let plan = self.sideways.as_ref().unwrap_or(&setting.plan);
        let workspace = &mut Workspace::new(plan, 64, 64)?;
        Ok(plan.instructions.run(Sample { board: &self.board, plan, parity, workspace }))
    }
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
        let is_busy = layout::is_worth_sharing(&setting.plan, self.area() * turn.most.to_f64().min(32.0));
        setting.threads.enter(is_busy, || turn.repeat(|parity, most| self.sweep(setting, parity, most)))
    }

    fn cells(&mut self, _: &Setting) -> Result<Cells> {
        let mut board = self.board.clone();
        if self.sideways.is_some() {
            board = board.transposed()?;
            (board.x, board.y) = (self.board.x.clone(), self.board.y.clone());
        }
        Ok(Cells::Board(board))
    }
}

/// What is kept from one sweep to the next while their depth is the same.
struct Sweeper {
    layout: Layout,
    parts: Vec<Part>,
    /// One for each thread that can be at work.
    scratch: Mutex<Vec<Scratch>>,
}

impl Sweeper {
    fn new(layout: Layout, plan: &Plan, setting: &Setting) -> Result<Self> {
        let parts =
            layout.areas().map(|area| Part::new(area, &layout, plan.planes)).collect::<Result<Vec<_>>>()?;
        let scratch = (0..parts.len().min(setting.threads.count()))
            .map(|_| Scratch::new(&layout, plan))
            .collect::<Result<_>>()?;
        Ok(Self { layout, parts, scratch: Mutex::new(scratch) })
    }

    fn sweep(
        &mut self,
        planes: &mut [Bitmap],
        plan: &Plan,
        topology: Topology,
        parity: usize,
        setting: &Setting,
    ) {
        let Self { layout, parts, scratch } = self;
        let scratch = &*scratch;
        setting.threads.for_each(parts, |part| part.save_halo(planes, topology));

        // Each part gets its own piece of each row, plane after plane, and so can touch nothing else.
        let mut jobs: Vec<_> =
            parts.iter().map(|part| (part, Vec::with_capacity(part.height() * planes.len()))).collect();
        for plane in planes {
            let mut rows = plane.rows_mut();
            for band in jobs.chunks_mut(layout.panels) {
                for row in rows.by_ref().take(layout.band_rows) {
                    band.iter_mut()
                        .zip(row.chunks_mut(layout.panel_words))
                        .for_each(|(job, piece)| job.1.push(piece));
                }
            }
        }
        let shelf = || scratch.lock().expect("nothing panics while it holds the lock");
        setting.threads.for_each(&mut jobs, |(part, rows)| {
            let mut scratch = shelf().pop().expect("there is one for each thread");
            part.advance(rows, layout, plan, parity, &mut scratch);
            shelf().push(scratch);
        });
    }
}

struct Sample<'a> {
    board: &'a Board,
    plan: &'a Plan,
    parity: usize,
    workspace: &'a mut Workspace,
}

impl Task for Sample<'_> {
    type Output = f64;

    /// Steps windows at scattered places, as the tile engine would, and counts the groups that it would wake.
    #[inline(always)]
    fn run<V: Vector>(self) -> f64 {
        let Self { board, plan, parity, workspace } = self;
        let shape = Shape::new(plan);
        let groups = shape.width() / GROUP_ROWS;
        let (width, height) = (board.area().width() as u64, board.area().height() as u64);
        let samples = (width * height / (16 << 10)).clamp(8, 256);
        let mut before = vec![[0; 64]; plan.planes + 1];
        let mut busy = 0;
        for sample in 0..samples {
            let place = |key: u64, side: u64| {
                (crate::pattern::soup::random(key, sample) % side.saturating_sub(63).max(1)) as usize
            };
            let (x, top) = (place(1, width), place(2, height));
            for (window, plane) in before.iter_mut().zip(board.planes()) {
                (top..plane.height()).zip(window).for_each(|(y, row)| *row = plane.read(x, y));
            }
            let mut after = before.clone();
            plan.step_window::<V>(parity, shape.generations, &mut after, None, workspace);
            let mut changed = 0u64;
            for (before, after) in before.iter().zip(&after).take(plan.planes) {
                for (y, (old, new)) in
                    before.iter().zip(after).skip(shape.halo).take(shape.width()).enumerate()
                {
                    changed |= u64::from((old ^ new) & shape.own_bits() != 0) << (y / GROUP_ROWS);
                }
            }
            busy += ((changed | changed << 1 | changed >> 1) & bits::low_mask(groups)).count_ones();
        }
        f64::from(busy) / (samples as usize * groups) as f64
    }
}
