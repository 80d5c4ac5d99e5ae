//! The tile engine: a sparse set of tall tiles, in which only the rows near a change are awake.
//!
//! A tile is 128 rows of one word each. The word holds 56 cells in its middle, and leaves room at each end for a
//! halo of 4 from the tiles beside it. The rows wake and sleep in *groups* of 4, so one 32-bit mask says which
//! are awake. A step packs the runs of awake groups, from any tiles and each with a group above and below, into
//! windows of 64 rows. The kernel advances a window by 4 generations, which spoils just those halos:
//!
//! ```text
//!   tile A      tile B           window
//! |........|  |........|     +-+--------+-+
//! |aaaaaaaa|  |........|     | |  halo  | |
//! |aaaaaaaa|  |........|     |h|aaaaaaaa|h|
//! |........|  |bbbbbbbb|     |a|aaaaaaaa|a|
//! |........|  |........|     |l|  halo  |l|
//! |........|  |........|     |o|  halo  |o|
//!                            | |bbbbbbbb| |
//!                            | |  halo  | |
//! ```
//!
//! If nothing that a group can see changed in the last step, the next would compute the same again, and the group
//! sleeps. Since a step is 4 generations, so does everything of period 1, 2 or 4, with no need to keep its phases.
//! A rule whose range is over 4 gets a halo of 8, and tiles of 48 columns.

mod inspect;
mod tiles;
mod visit;

use tiles::{Changes, Groups, Sheet, TileId, Tiles};
use visit::{VisitAll, Visitor};

use super::{Setting, Stepper, Turn};
use crate::control::Stop;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::kernel::Plan;
use crate::pattern::Cells;
use crate::pattern::tree::{self, Sketch};
use crate::sys::Buffer;
use crate::{bits, limits};

pub(crate) const LONGEST_RANGE: usize = 8;
pub(crate) const GROUP_ROWS: usize = 4;
const GROUPS: usize = Groups::BITS as usize;
const HEIGHT: usize = GROUPS * GROUP_ROWS;

/// How a rule's tiles are cut.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub halo: usize,
    /// In one step.
    pub generations: usize,
}

impl Shape {
    pub fn new(plan: &Plan) -> Self {
        let halo = plan.range.next_multiple_of(GROUP_ROWS);
        Self { halo, generations: halo / plan.range }
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        64 - 2 * self.halo
    }

    /// The bits of a row that are the tile's own.
    #[inline(always)]
    pub fn own_bits(self) -> u64 {
        bits::low_mask(self.width()) << self.halo
    }

    /// The halo, in groups.
    #[inline(always)]
    fn reach(self) -> usize {
        self.halo / GROUP_ROWS
    }

    pub fn cells_per_tile(self) -> usize {
        self.width() * HEIGHT
    }
}

/// A tile has its links and two sheets for each plane, and must be able to become leaves of a tree.
pub(crate) fn bytes_per_tile(plan: &Plan) -> usize {
    150 + 2 * plan.planes * size_of::<Sheet>() + 7 * tree::bytes_per_leaf(plan.planes)
}

pub(crate) struct Tiled {
    tiles: Tiles,
    /// Where tile (0, 0) starts: the grid's corner, if it has one.
    x: Int,
    y: Int,
    /// The length and the parity of the last step. Sleeping groups are only known to survive another like it.
    rhythm: Option<(usize, usize)>,
    /// The next step's cells are written here, and then exchanged with the tiles' own. A group that has just
    /// changed is always awake, so the two agree wherever the step does not write.
    spare: Buffer<Sheet>,
    /// Those of the last step, in the order of their tiles.
    visits: Vec<Visit>,
    visitors: Vec<Visitor>,
    /// The groups that the last step computed.
    awake: usize,
}

/// The work on one tile in one step.
struct Visit {
    tile: TileId,
    groups: Groups,
    changes: Changes,
}

impl Tiled {
    pub fn new(cells: &Cells, setting: &Setting, stop: Stop<'_>) -> Result<Self> {
        let rect = setting.grid.rect_around(&cells.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0)));
        if rect.width > limits::EXTENT || rect.height > limits::EXTENT {
            return Err(Error::unsupported("the tiled engine cannot run cells that are over 2^60 apart"));
        }
        let mut tiles = Tiles::new(setting)?;
        if let Cells::Tree(tree) = cells {
            // Fifteen leaves at most can meet a tile.
            tiles.check_room(tree.root.leaves().saturating_div(15) as usize)?;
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
            awake: tiles.len() * GROUPS,
            tiles,
            x: rect.x,
            y: rect.y,
            rhythm: None,
            spare: Buffer::zeroed(0)?,
            visits: Vec::new(),
            visitors: Vec::new(),
        })
    }

    /// How many cells, live or dead, the last step computed.
    pub fn awake_area(&self) -> f64 {
        (self.awake * GROUP_ROWS * self.tiles.shape.width()) as f64
    }

    /// How many cells, live or dead, the tiles hold.
    pub fn area(&self) -> f64 {
        (self.tiles.len() * self.tiles.shape.cells_per_tile()) as f64
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.spare[..])
    }

    /// The width and height of a rectangle around all the tiles.
    pub fn spread(&self) -> (f64, f64) {
        self.tiles.spread()
    }

    /// How many jobs it is worth making of the visits.
    fn jobs(&self, setting: &Setting) -> usize {
        (self.awake / if setting.plan.is_cheap() { 600 } else { 60 }).clamp(1, setting.threads.count())
    }

    /// Advances by up to `most` generations, and says by how many.
    pub fn step(&mut self, setting: &Setting, parity: usize, most: u64) -> Result<u64> {
        let Setting { plan, grid, .. } = setting;
        let longest = if grid.topology.is_twisted() { 1 } else { self.tiles.shape.generations };
        let generations = most.min(longest as u64) as usize;
        let rhythm = Some((generations, if plan.alternates() { parity } else { 0 }));
        if self.rhythm != rhythm {
            self.tiles.wake_all();
            self.rhythm = rhythm;
        }
        self.tiles.prepare()?;
        self.spare.resize(self.tiles.sheets.len())?;
        let jobs = self.jobs(setting);
        while self.visitors.len() < jobs {
            self.visitors.push(Visitor::new(plan)?);
        }
        self.visits.clear();
        self.awake = 0;
        self.tiles.take_awake(|tile, groups| {
            self.awake += groups.count_ones() as usize;
            self.visits.push(Visit { tile, groups, changes: Changes::default() });
        });
        if self.awake == 0 && (generations.is_multiple_of(2) || !plan.alternates()) {
            return Ok(most - most % generations as u64);
        }

        let Self { tiles, visits, visitors, spare, .. } = self;
        let work = |(visits, sheets, first_tile, visitor): &mut (
            &mut [Visit],
            &mut [Sheet],
            TileId,
            &mut Visitor,
        )| {
            let first_tile = *first_tile;
            plan.instructions.run(VisitAll {
                tiles,
                plan,
                parity,
                generations,
                visits,
                sheets,
                first_tile,
                visitor,
            });
        };
        if jobs == 1 {
            work(&mut (visits, spare, 0, &mut visitors[0]));
        } else {
            // Each job gets about as many groups, and the sheets from its first tile up to the next job's.
            let (mut visits, mut sheets, mut shares) =
                (&mut visits[..], &mut spare[..], Vec::with_capacity(jobs));
            for (job, visitor) in visitors[..jobs].iter_mut().enumerate().rev() {
                let mut wanted = if job == 0 { isize::MAX } else { (self.awake / jobs) as isize };
                let start = visits.iter().rposition(|visit| {
                    wanted -= visit.groups.count_ones() as isize;
                    wanted <= 0
                });
                let own = visits.split_off_mut(start.unwrap_or(0)..).expect("the start is among the visits");
                let Some(first_tile) = own.first().map(|visit| visit.tile) else { break };
                let own_sheets =
                    sheets.split_off_mut(first_tile as usize * plan.planes..).expect("tiles are in order");
                shares.push((own, own_sheets, first_tile, visitor));
            }
            setting.threads.for_each(&mut shares, work);
        }
        std::mem::swap(&mut tiles.sheets, spare);
        for visit in visits {
            tiles.wake_around(visit.tile, visit.changes);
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
            for (plane, sheet) in planes.iter().enumerate() {
                sketch.paste(area.left - self.tiles.shape.halo as i64, area.top, plane, sheet.as_flattened());
            }
        }
        Ok(Cells::Tree(sketch.finish(&self.x, &self.y)))
    }
}
