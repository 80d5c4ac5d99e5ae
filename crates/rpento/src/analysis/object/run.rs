//! A pattern on tiles, which counts its own generations.

use std::sync::Arc;

use crate::basics::Result;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::pattern::Cells;
use crate::shape::Cell;

/// Runs that start from lists of cells all have a tile with its corner here, so their tiles can be compared. A soup of
/// 32×32 around (0, 0) lies in the middle of that tile.
const CORNER: (i64, i64) = (-20, -56);

pub(crate) struct Run {
    pub tiled: Tiled,
    /// It starts from 0, unless it is set. Only its parity matters to the rule.
    pub generation: i64,
    pub setting: Arc<Setting>,
}

impl Run {
    pub fn new(cells: &Cells, setting: &Arc<Setting>, stop: Stop<'_>) -> Result<Self> {
        Ok(Self { tiled: Tiled::new(cells, setting, stop)?, generation: 0, setting: setting.clone() })
    }

    /// A run of these `cells` on the plane.
    pub fn of(cells: impl IntoIterator<Item = Cell>, setting: &Arc<Setting>) -> Result<Self> {
        let mut run = Self::new(&Cells::default(), setting, Stop::default())?;
        run.restart(cells).map(|()| run)
    }

    /// As [`Self::of`], in the memory that this run has.
    pub fn restart(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.generation = 0;
        self.tiled.restart(CORNER, cells.into_iter().map(|cell| (cell.x, cell.y, cell.state)))
    }

    pub fn advance(&mut self, generations: usize, stop: Stop<'_>) -> Result<()> {
        self.advance_to(self.generation + generations as i64, stop)
    }

    pub fn advance_to(&mut self, end: i64, stop: Stop<'_>) -> Result<()> {
        while self.generation < end {
            self.step_towards(end, stop)?;
        }
        Ok(())
    }

    fn step_towards(&mut self, end: i64, stop: Stop<'_>) -> Result<()> {
        // Reading the clock takes as long as a step of a few cells does.
        const SMALL_AREA: f64 = 1e5;
        if self.generation & 63 < 4 || self.tiled.awake_area() > SMALL_AREA {
            stop.check()?;
        }
        let (parity, left) = (self.generation.rem_euclid(2) as usize, (end - self.generation) as u64);
        self.generation += self.tiled.step(&self.setting, parity, left)? as i64;
        Ok(())
    }

    /// Advances by one generation, and gives the rise in the population. That is quicker than counting it again.
    pub fn step(&mut self, stop: Stop<'_>) -> Result<i64> {
        self.step_by(1, stop)
    }

    /// The same for a few `generations`.
    pub fn step_by(&mut self, generations: usize, stop: Stop<'_>) -> Result<i64> {
        let (end, mut rise) = (self.generation + generations as i64, 0);
        while self.generation < end {
            self.step_towards(end, stop)?;
            let (births, deaths) = self.tiled.turnover();
            rise += births as i64 - deaths as i64;
        }
        Ok(rise)
    }

    pub fn population(&self) -> i64 {
        self.tiled.population() as i64
    }

    /// They are sorted.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.tiled.for_each_cell(|x, y, state| cells.push(Cell { x, y, state }));
        cells.sort_unstable();
        cells
    }

    /// Whether each of the `cells` has the state given with it. On a grid they may lie across a seam.
    pub fn has(&self, cells: impl IntoIterator<Item = Cell>) -> bool {
        if !self.setting.grid.is_bounded() {
            return self.tiled.has(cells.into_iter().map(|cell| (cell.x, cell.y, cell.state)));
        }
        let mut is_cut_off = false;
        let on_the_grid = cells.into_iter().filter_map(|cell| {
            let place = self.setting.grid.topology.locate(cell.x, cell.y);
            is_cut_off |= place.is_none() && cell.state != 0;
            place.map(|(x, y)| (x, y, cell.state))
        });
        self.tiled.has(on_the_grid) && !is_cut_off
    }
}
