//! The tile engine: a sparse set of tiles, of which only those near a change are awake.
//!
//! A tile is 48×48 cells. With a halo of 8 from its neighbours it fills one 64×64 window, which the kernel can
//! advance by 8 generations before the rubbish from the window's edge reaches the tile:
//!
//! ```text
//! +--+----------+--+
//! |NW|    N     |NE|   8
//! +--+----------+--+
//! |W |   tile   |E |  48
//! +--+----------+--+
//! |SW|    S     |SE|   8
//! +--+----------+--+
//! ```
//!
//! If nothing in a window changed over the last visit, then the next visit would compute the same again, and is
//! skipped. Since a visit is 8 generations, that lets everything of period 1, 2, 4 or 8 sleep, with no need
//! to keep its phases.

mod tiles;
mod visit;

use tiles::{Rows, TileId, Tiles};
use visit::{VisitAll, Visitor};

use super::{Setting, Stepper, Turn};
use crate::control::Stop;
use crate::error::{Error, Result};
use crate::geometry::{Area, Rect};
use crate::int::Int;
use crate::kernel::Plan;
use crate::pattern::Cells;
use crate::pattern::tree::{self, Sketch};
use crate::{bits, limits};

pub(crate) const HALO: usize = 8;
pub(crate) const SIDE: usize = 64 - 2 * HALO;

pub(crate) fn generations_per_visit(plan: &Plan) -> usize {
    // An even number, if it can be, so that blinking things sleep.
    match HALO / plan.range {
        0 | 1 => 1,
        most => most / 2 * 2,
    }
}

/// A tile has its links, perhaps a visit's copy of its rows, and must be able to become leaves of a tree.
pub(crate) fn bytes_per_tile(plan: &Plan) -> usize {
    150 + 2 * (plan.planes * size_of::<Rows>() + 64)
        + tree::bytes_per_leaf(plan.planes) * SIDE * SIDE / (32 * 32)
}

pub(crate) struct Tiled {
    tiles: Tiles,
    /// Where tile (0, 0) starts: the grid's corner, if it has one.
    x: Int,
    y: Int,
    /// The length and the parity of the last visit. Sleeping tiles are only known to survive another like it.
    rhythm: Option<(usize, usize)>,
    visits: Vec<Visit>,
    visitors: Vec<Visitor>,
    /// How many tiles the last step visited.
    awake: usize,
}

/// The work on one tile in one step. Tiles are only read until all the visits are done.
struct Visit {
    tile: TileId,
    /// The new cells, if they differ. They are then exchanged with the old, which become the next step's room.
    rows: Box<[Rows]>,
    /// Which of the nine tiles around can see a change, as in [`Tiles::wake_around`].
    changes: u16,
}

impl Tiled {
    pub fn new(cells: &Cells, setting: &Setting, stop: Stop<'_>) -> Result<Self> {
        let rect = setting.grid.rect_around(&cells.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0)));
        if rect.width > limits::EXTENT || rect.height > limits::EXTENT {
            return Err(Error::unsupported("the tiled engine cannot run cells that are over 2^60 apart"));
        }
        let mut tiles = Tiles::new(setting);
        if let Cells::Tree(tree) = cells {
            // Nine leaves at most can meet a tile.
            tiles.check_room(tree.root.leaves().saturating_div(9) as usize)?;
        }
        let mut pieces = 0u32;
        cells.try_for_each_piece((&rect.x, &rect.y), |x, y, plane, rows| {
            pieces = pieces.wrapping_add(1);
            if pieces.is_multiple_of(1024) {
                stop.check()?;
            }
            tiles.paste(x, y, plane, rows)
        })?;
        Ok(Self {
            awake: tiles.len(),
            tiles,
            x: rect.x,
            y: rect.y,
            rhythm: None,
            visits: Vec::new(),
            visitors: Vec::new(),
        })
    }

    /// How many tiles the last step visited.
    pub fn awake(&self) -> usize {
        self.awake
    }

    /// How many tiles there are.
    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    pub fn bytes(&self) -> usize {
        (self.len() + self.visits.len()) * size_of_val(self.tiles.rows(0))
    }

    /// The width and height of a rectangle around all the tiles.
    pub fn spread(&self) -> (f64, f64) {
        self.tiles.spread()
    }

    /// How many jobs it is worth making of the visits.
    fn jobs(&self, setting: &Setting) -> usize {
        (self.awake / if setting.plan.is_cheap() { 48 } else { 4 }).clamp(1, setting.threads.count())
    }

    fn step(&mut self, setting: &Setting, parity: usize, most: u64) -> Result<u64> {
        let Setting { plan, grid, .. } = setting;
        let longest = if grid.topology.is_twisted() { 1 } else { generations_per_visit(plan) };
        let generations = most.min(longest as u64) as usize;
        let rhythm = Some((generations, if plan.alternates() { parity } else { 0 }));
        if self.rhythm != rhythm {
            self.tiles.wake_all();
            self.rhythm = rhythm;
        }
        self.awake = self.tiles.prepare()?;
        if self.awake == 0 && (generations % 2 == 0 || !plan.alternates()) {
            return Ok(most - most % generations as u64);
        }
        let jobs = self.jobs(setting);
        while self.visitors.len() < jobs {
            self.visitors.push(Visitor::new(plan)?);
        }
        if self.visits.len() < self.awake || self.visits.len() > 2 * self.awake + 64 {
            self.visits.resize_with(self.awake, || Visit { tile: 0, rows: self.tiles.blank(), changes: 0 });
        }
        let visits = &mut self.visits[..self.awake];
        let mut unfilled = visits.iter_mut();
        self.tiles.take_awake(|tile| unfilled.next().expect("the awake tiles were counted").tile = tile);

        let mut shares: Vec<_> =
            visits.chunks_mut(self.awake.div_ceil(jobs).max(1)).zip(&mut self.visitors).collect();
        setting.threads.for_each(&mut shares, |(visits, visitor)| {
            plan.instructions.run(VisitAll {
                tiles: &self.tiles,
                plan,
                parity,
                generations,
                visits,
                visitor,
            });
        });
        for visit in visits.iter_mut().filter(|visit| visit.changes != 0) {
            self.tiles.exchange_rows(visit.tile, &mut visit.rows);
            self.tiles.wake_around(visit.tile, visit.changes);
        }
        Ok(generations as u64)
    }
}

impl Stepper for Tiled {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let is_busy = self.jobs(setting) > 1;
        setting.threads.enter(is_busy, || turn.repeat(|parity, most| self.step(setting, parity, most)))
    }

    fn cells(&mut self, _: &Setting) -> Result<Cells> {
        let mut sketch = Sketch::default();
        for (area, planes) in self.tiles.iter() {
            for (plane, rows) in planes.iter().enumerate() {
                sketch.paste(area.left, area.top, plane, &rows.0);
            }
        }
        Ok(Cells::Tree(sketch.finish(&self.x, &self.y)))
    }
}

/// The rows of a window, or of a tile, with a bit set for each cell that is in `inner`. Both count from the
/// same corner.
fn mask_of<const ROWS: usize>(outer: Area, inner: Area) -> [u64; ROWS] {
    let mut rows = [0; ROWS];
    if let Some(shared) = outer.intersection(&inner) {
        let shared = shared.shifted(-outer.left, -outer.top);
        rows[shared.top as usize..shared.bottom as usize]
            .fill(bits::low_mask(shared.width() as usize) << shared.left);
    }
    rows
}
