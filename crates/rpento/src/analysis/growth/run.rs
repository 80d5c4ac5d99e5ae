//! A pattern on tiles, which counts its own generations.

use crate::analysis::ash::AshContext;
use crate::analysis::object::sorted_cells;
use crate::basics::Result;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::pattern::Cells;
use crate::shape::{self, Cell};

pub(super) struct GrowthRun<'a> {
    pub tiled: Tiled,
    /// Only its parity matters to the rule.
    pub generation: i64,
    setting: &'a Setting,
    stop: Stop<'a>,
}

impl<'a> GrowthRun<'a> {
    pub fn new(cells: &Cells, generation: i64, context: &AshContext<'a>) -> Result<Self> {
        let AshContext { setting, stop, .. } = *context;
        Ok(Self { tiled: Tiled::new(cells, setting, stop)?, generation, setting, stop })
    }

    /// From generation 0.
    pub fn of(cells: &[Cell], context: &AshContext<'a>) -> Result<Self> {
        Self::new(&shape::to_cells(cells), 0, context)
    }

    pub fn advance(&mut self, generations: usize) -> Result<()> {
        let end = self.generation + generations as i64;
        while self.generation < end {
            self.stop.check()?;
            let (parity, left) = (self.generation.rem_euclid(2) as usize, (end - self.generation) as u64);
            self.generation += self.tiled.step(self.setting, parity, left)? as i64;
        }
        Ok(())
    }

    pub fn cells(&self) -> Vec<Cell> {
        sorted_cells(&self.tiled)
    }

    pub fn has(&self, cells: impl Iterator<Item = Cell>) -> bool {
        self.tiled.has(cells.map(|cell| (cell.x, cell.y, cell.state)))
    }

    /// The population now, and after each of so many `steps` of a `stride`. It stops early when it has made
    /// `most_updates` of a cell.
    pub fn populations(&mut self, steps: usize, stride: usize, most_updates: f64) -> Result<Vec<i64>> {
        let (mut populations, mut updates) = (vec![self.tiled.population() as i64], 0.0);
        while populations.len() <= steps && updates <= most_updates {
            self.advance(stride)?;
            // Counting a cell costs about as much as a tenth of an update.
            updates += self.tiled.awake_area() * stride as f64 + self.tiled.area() / 10.0;
            populations.push(self.tiled.population() as i64);
        }
        Ok(populations)
    }
}
