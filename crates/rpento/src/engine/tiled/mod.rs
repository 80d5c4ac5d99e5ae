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

mod estimate;
mod inspect;
mod shape;
mod tiles;
mod visit;

pub(crate) use estimate::{Activity, Cover, bytes_for_area, sample_activity};
pub(crate) use shape::LONGEST_RANGE;
use shape::{GROUP_ROWS, GROUPS, Sheet};
use tiles::{ChangedGroups, Tiles};
use visit::{ThreadShare, Visit, VisitAll, Visitor};

use super::{Setting, Stepper, Turn};
use crate::basics::{Area, Error, Int, Rect, Result, limits};
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::pattern::Cells;
use crate::pattern::tree::TreeBuilder;
use crate::sys::Buffer;

pub(crate) struct Tiled {
    tiles: Tiles,
    /// Where tile (0, 0) starts: the grid's corner, if it has one.
    x: Int,
    y: Int,
    /// Sleeping groups are only known to be left unchanged by a step of the same kind as the last one.
    last_step: Option<StepKind>,
    /// The next step's cells are written here, and then exchanged with the tiles' own. A group that has just
    /// changed is always awake, so the two agree wherever the step does not write.
    spare: Buffer<Sheet>,
    /// Those of the last step, in the order of their tiles.
    visits: Vec<Visit>,
    /// One for each thread that has been used. The first also counts the work that is not shared out.
    visitors: Vec<Visitor>,
    /// The groups that the last step computed.
    awake: usize,
    groups_per_job: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct StepKind {
    generations: usize,
    /// That of the generation from which it starts, if the rule depends on that.
    parity: usize,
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
        cells.try_for_each_piece((&rect.x, &rect.y), stop, |x, y, plane, rows| {
            tiles.paste(x, y, plane, rows)
        })?;
        let mut visitor = Visitor::new(&setting.plan)?;
        visitor.workspace.work = cells.work_to_read();
        Ok(Self {
            awake: tiles.len() * GROUPS,
            groups_per_job: estimate::groups_per_job(&setting.plan),
            tiles,
            x: rect.x,
            y: rect.y,
            last_step: None,
            spare: Buffer::zeroed(0)?,
            visits: Vec::new(),
            visitors: vec![visitor],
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

    /// The width and height of the bounding box, if there are so few tiles that it is quickly found.
    pub fn size_if_small(&self) -> Option<(f64, f64)> {
        let bounds = (self.tiles.len() <= 128).then(|| self.bounds_in_the_tiles())??;
        Some((bounds.width() as f64, bounds.height() as f64))
    }

    /// The bounding box, counted from the halo on the left of tile (0, 0).
    fn bounds_in_the_tiles(&self) -> Option<Area> {
        let areas =
            self.tiles.iter().flat_map(|(area, planes)| planes.iter().map(move |sheet| (area, sheet)));
        let live = areas.filter_map(|(area, sheet)| shape::bounds_of(sheet.as_flattened(), area));
        live.reduce(|all, one| all.hull(&one))
    }

    /// How many jobs it is worth making of the visits.
    fn jobs(&self, setting: &Setting) -> usize {
        if self.awake < 2 * self.groups_per_job {
            1
        } else {
            (self.awake / self.groups_per_job).min(setting.threads.count())
        }
    }

    /// Advances by up to `most` generations, and says by how many.
    pub fn step(&mut self, setting: &Setting, parity: usize, most: u64) -> Result<u64> {
        let Setting { plan, grid, .. } = setting;
        let longest = if grid.topology.is_twisted() { 1 } else { self.tiles.shape.generations };
        let generations = most.min(longest as u64) as usize;
        let kind = Some(StepKind { generations, parity: if plan.alternates() { parity } else { 0 } });
        if self.last_step != kind {
            self.tiles.wake_all();
            self.last_step = kind;
        }
        self.tiles.prepare()?;
        let grown_by =
            if self.spare.is_empty() { 0 } else { self.tiles.sheets.len().saturating_sub(self.spare.len()) };
        self.spare.resize(self.tiles.sheets.len())?;
        let jobs = self.jobs(setting);
        while self.visitors.len() < jobs {
            self.visitors.push(Visitor::new(plan)?);
        }
        self.visits.clear();
        self.awake = 0;
        self.tiles.take_awake(|tile, groups| {
            self.awake += groups.count_ones() as usize;
            self.visits.push(Visit { tile, groups, changes: ChangedGroups::default() });
        });
        let work = &mut self.visitors[0].workspace.work;
        work.add(Unit::TileStep, 1);
        work.add(Unit::NewSheet, grown_by);
        work.add(Unit::TileVisit, self.visits.len());
        work.add(Unit::Fork, usize::from(jobs > 1));
        if self.awake == 0 && (generations.is_multiple_of(2) || !plan.alternates()) {
            return Ok(most - most % generations as u64);
        }

        let Self { tiles, visits, visitors, spare, .. } = self;
        let visit_all = |share: &mut ThreadShare<'_>| {
            plan.instructions.run(VisitAll { tiles, plan, parity, generations, share });
        };
        if jobs == 1 {
            visit_all(&mut ThreadShare { visits, sheets: spare, first_tile: 0, visitor: &mut visitors[0] });
        } else {
            let mut shares = share_out(visits, spare, &mut visitors[..jobs], self.awake, plan.planes);
            setting.threads.for_each(&mut shares, visit_all);
        }
        std::mem::swap(&mut tiles.sheets, spare);
        for visit in visits {
            tiles.wake_around(visit.tile, visit.changes);
        }
        Ok(generations as u64)
    }
}

/// Gives each of the `visitors` about as many of the `awake` groups, and the sheets from its first tile up to the
/// next one's first.
fn share_out<'a>(
    mut visits: &'a mut [Visit],
    mut sheets: &'a mut [Sheet],
    visitors: &'a mut [Visitor],
    awake: usize,
    planes: usize,
) -> Vec<ThreadShare<'a>> {
    let groups_each = (awake / visitors.len()) as isize;
    let mut shares = Vec::with_capacity(visitors.len());
    for (index, visitor) in visitors.iter_mut().enumerate().rev() {
        // The shares are cut from the end, and the first visitor takes all that is left.
        let mut wanted = if index == 0 { isize::MAX } else { groups_each };
        let start = visits.iter().rposition(|visit| {
            wanted -= visit.groups.count_ones() as isize;
            wanted <= 0
        });
        let own_visits = visits.split_off_mut(start.unwrap_or(0)..).expect("the start is among the visits");
        let Some(first_tile) = own_visits.first().map(|visit| visit.tile) else { break };
        let own_sheets = sheets.split_off_mut(first_tile as usize * planes..).expect("tiles are in order");
        shares.push(ThreadShare { visits: own_visits, sheets: own_sheets, first_tile, visitor });
    }
    shares
}

impl Stepper for Tiled {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let is_busy = self.jobs(setting) > 1;
        setting
            .threads
            .enter(is_busy, || turn.repeat(self, |tiled, parity, most| tiled.step(setting, parity, most)))
    }

    fn cells(&mut self, _: &Setting) -> Result<Cells> {
        let mut builder = TreeBuilder::default();
        for (index, (area, planes)) in self.tiles.iter().enumerate() {
            Stop::default().check_now_and_then(index)?;
            for (plane, sheet) in planes.iter().enumerate() {
                builder.paste(
                    area.left - self.tiles.shape.halo as i64,
                    area.top,
                    plane,
                    sheet.as_flattened(),
                );
            }
        }
        let cells = Cells::Tree(builder.finish(&self.x, &self.y, Stop::default())?);
        *self.work() += cells.work_to_read();
        Ok(cells)
    }

    fn work(&mut self) -> &mut Work {
        &mut self.visitors[0].workspace.work
    }
}
