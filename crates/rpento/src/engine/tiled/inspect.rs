//! Reading and writing the cells of tiles directly, as the analysis does at every generation. Unless a function says otherwise, the grid
//! is the plane, and coordinates fit in an `i64`.

use super::Tiled;
use super::estimate::StepWindow;
use super::shape::{GROUP_ROWS, GROUPS, HEIGHT, Sheet};
use super::tiles::{TileId, columns_of};
use super::visit::Visit;
use crate::basics::{Area, Result, bits};

use crate::kernel::Plan;
use crate::simd::{InstructionSet, Task, Vector};

impl Tiled {
    /// About how many cells change in one generation, under a rule of range 1.
    pub fn changes_per_generation(&self, plan: &Plan) -> Result<f64> {
        const SAMPLES: usize = 8;
        // Cells of period 2 or 4 sleep through the steps, so some tiles are given a single generation.
        let (workspace, mut changed, mut sampled) = (&mut plan.workspace(64, 64)?, 0, 0);
        let inner_bits = self.tiles.shape.own_bits() << 1 & self.tiles.shape.own_bits() >> 1;
        for (_, sheets) in self.tiles.iter().step_by(self.tiles.len() / SAMPLES + 1) {
            let half = |sheet: &Sheet| sheet.as_flattened().as_chunks::<64>().0[sampled % 2];
            let mut windows = Vec::from_iter(sheets.iter().map(half).chain([[0; 64]]));
            let step = StepWindow { plan, parity: 0, generations: 1, windows: &mut windows, workspace };
            let drift = plan.instructions.run(step);
            for y in 1..63 {
                let planes = sheets.iter().zip(&windows).map(|(old, new)| half(old)[y] ^ new[y + drift]);
                changed += (planes.fold(0, |any, plane| any | plane) & inner_bits).count_ones();
            }
            sampled += 1;
        }
        let by_the_sample = f64::from(changed) * 2.0 * self.tiles.len() as f64 / sampled.max(1) as f64;
        // A step is four generations, in which a cell may change more than once.
        Ok(by_the_sample.max(self.changed_cells() as f64 / 2.0))
    }

    /// Replaces the cells with these `(x, y, state)`, on tiles of which one has its corner at `(left, top)`.
    pub fn restart(
        &mut self,
        (left, top): (i64, i64),
        cells: impl Iterator<Item = (i64, i64, u8)>,
    ) -> Result<()> {
        let used = self.tiles.clear().min(self.spare.len());
        self.spare[..used].fill([[0; GROUP_ROWS]; GROUPS]);
        (self.x, self.y, self.last_step, self.awake) = (left.into(), top.into(), None, 0);
        self.visits.clear();
        for (x, y, state) in cells {
            bits::ones(state.into())
                .try_for_each(|plane| self.tiles.paste(x - left, y - top, plane, &[1]))?;
        }
        Ok(())
    }

    pub fn population(&self) -> usize {
        InstructionSet::detect().run(Population(self))
    }

    /// The rectangle around the cells in which `other` differs, if any do. Both must have been restarted at one corner.
    pub fn bounds_of_differences(&self, other: &Self) -> Option<Area> {
        let mut bounds = None::<Area>;
        for (one, another) in [(self, other), (other, self)] {
            for (area, planes) in one.tiles.iter() {
                let others =
                    another.tiles.within(area).next().map_or(one.tiles.planes(0), |(_, planes)| planes);
                for (own, others) in planes.iter().zip(others).filter(|(own, others)| own != others) {
                    let differences: [u64; HEIGHT] =
                        std::array::from_fn(|y| own.as_flattened()[y] ^ others.as_flattened()[y]);
                    let found = super::shape::bounds_of(&differences, area);
                    bounds = found.into_iter().chain(bounds).reduce(|a, b| a.hull(&b));
                }
            }
        }
        let (left, top) = self.origin();
        Some(bounds?.shifted(left - self.tiles.shape.halo as i64, top))
    }

    fn origin(&self) -> (i64, i64) {
        self.x.to_i64().zip(self.y.to_i64()).expect("the coordinates fit")
    }

    /// Whether each `(x, y)` has the state given with it. It is quickest if they come in clumps.
    pub fn has(&self, mut cells: impl Iterator<Item = (i64, i64, u8)>) -> bool {
        let ((left, top), halo) = (self.origin(), self.tiles.shape.halo as i64);
        let mut last = (Area::new(0, 0, 0, 0), &[][..]);
        cells.all(|(x, y, state)| {
            let (x, y) = (x - left, y - top);
            if !last.0.contains(x, y) {
                let cell = Area::new(x, y, 1, 1);
                last = self.tiles.within(cell).next().unwrap_or((cell, &[]));
            }
            state == state_in(last.1, (halo + x - last.0.left) as usize, (y - last.0.top) as usize)
        })
    }

    /// Visits the `(x, y, state)` of each live cell, in no particular order.
    pub fn for_each_cell(&self, visit: impl FnMut(i64, i64, u8)) {
        self.for_each_cell_beyond(Area::new(0, 0, 0, 0), visit);
    }

    /// The same, but for the tiles that lie wholly in an area that is to be `skipped`.
    pub fn for_each_cell_beyond(&self, skipped: Area, mut visit: impl FnMut(i64, i64, u8)) {
        let (left, top) = self.origin();
        for (area, planes) in
            self.tiles.iter().filter(|(area, _)| skipped.hull(&area.shifted(left, top)) != skipped)
        {
            let used = |sheet: &Sheet| {
                sheet.iter().rfold(0, |used, group| used << 1 | u64::from(columns_of(group) != 0))
            };
            let groups = planes.iter().fold(0, |any, sheet| any | used(sheet));
            self.compare(area.shifted(left, top), groups, planes, self.tiles.planes(0), &mut visit);
        }
    }

    /// Visits the `(x, y, state)` of each cell that the last step changed.
    pub fn for_each_change(&self, visit: impl FnMut(i64, i64, u8)) {
        self.for_each_change_from(self.origin(), visit);
    }

    /// On a finite grid, visits the `(x, y)` of each such cell, counted from the grid's corner.
    pub fn for_each_change_on_the_grid(&self, mut visit: impl FnMut(i64, i64)) {
        self.for_each_change_from((0, 0), |x, y, _| visit(x, y));
    }

    #[inline(always)]
    fn for_each_change_from(&self, (left, top): (i64, i64), mut visit: impl FnMut(i64, i64, u8)) {
        for Visit { tile, changes, .. } in &self.visits {
            self.compare(
                self.tiles.area(*tile).shifted(left, top),
                changes.anywhere().into(),
                self.tiles.planes(*tile),
                self.old_planes(*tile),
                &mut visit,
            );
        }
    }

    /// Visits the cells of `new` that differ from `old`, in some `groups` of a tile that covers `area`.
    #[inline(always)]
    fn compare(
        &self,
        area: Area,
        groups: u64,
        new: &[Sheet],
        old: &[Sheet],
        visit: &mut impl FnMut(i64, i64, u8),
    ) {
        let (left, top) = (area.left - self.tiles.shape.halo as i64, area.top);
        for y in bits::ones(groups).flat_map(|group| GROUP_ROWS * group..GROUP_ROWS * (group + 1)) {
            let differences = new
                .iter()
                .zip(old)
                .fold(0, |any, (new, old)| any | new.as_flattened()[y] ^ old.as_flattened()[y]);
            bits::ones(differences).for_each(|x| visit(left + x as i64, top + y as i64, state_in(new, x, y)));
        }
    }

    /// A tile as it was before the last step.
    #[inline(always)]
    fn old_planes(&self, tile: TileId) -> &[Sheet] {
        let planes = self.tiles.planes(0).len();
        &self.spare[tile as usize * planes..][..planes]
    }

    /// How many cells the last step changed, on any grid.
    pub fn changed_cells(&self) -> usize {
        let mut count = 0;
        self.for_each_change_on_the_grid(|_, _| count += 1);
        count
    }

    /// How many cells came to life in the last step, and how many died.
    pub fn turnover(&self) -> (usize, usize) {
        InstructionSet::detect().run(Turnover(self))
    }
}

#[inline(always)]
fn state_in(planes: &[Sheet], bit: usize, row: usize) -> u8 {
    planes.iter().rfold(0, |state, sheet| state << 1 | (sheet.as_flattened()[row] >> bit & 1) as u8)
}

/// This and the next are tasks so that they can use the processor's own instruction for counting bits.
struct Population<'a>(&'a Tiled);

impl Task for Population<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let mut population = 0;
        for (_, planes) in self.0.tiles.iter() {
            let mut live = planes[0];
            for plane in &planes[1..] {
                live.as_flattened_mut()
                    .iter_mut()
                    .zip(plane.as_flattened())
                    .for_each(|(live, row)| *live |= row);
            }
            for row in live.as_flattened() {
                population += row.count_ones() as usize;
            }
        }
        population
    }
}

struct Turnover<'a>(&'a Tiled);

impl Task for Turnover<'_> {
    type Output = (usize, usize);

    #[inline(always)]
    fn run<V: Vector>(self) -> (usize, usize) {
        let (mut births, mut deaths) = (0, 0);
        for visit in &self.0.visits {
            let (new, old) = (self.0.tiles.planes(visit.tile), self.0.old_planes(visit.tile));
            for group in bits::ones(visit.changes.anywhere().into()) {
                let (mut is, mut was) = ([0; GROUP_ROWS], [0; GROUP_ROWS]);
                for (new, old) in new.iter().zip(old) {
                    for y in 0..GROUP_ROWS {
                        (is[y], was[y]) = (is[y] | new[group % GROUPS][y], was[y] | old[group % GROUPS][y]);
                    }
                }
                for y in 0..GROUP_ROWS {
                    births += (is[y] & !was[y]).count_ones() as usize;
                    deaths += (was[y] & !is[y]).count_ones() as usize;
                }
            }
        }
        (births, deaths)
    }
}
