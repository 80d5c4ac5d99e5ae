//! Close work on small patterns, with no tree in between. The grid is the plane, and coordinates fit in an `i64`.

use super::tiles::columns_of;
use super::{GROUP_ROWS, GROUPS, Tiled};
use crate::bits;
use crate::error::Result;
use crate::geometry::Area;
use crate::int::Int;
use crate::simd::{InstructionSet, Task, Vector};

impl Tiled {
    /// Replaces the cells with `rows`, whose first bit is the cell `(x, y)`.
    pub fn restart(&mut self, x: i64, y: i64, rows: &[u64]) -> Result<()> {
        let used = self.tiles.clear().min(self.spare.len());
        self.spare[..used].fill([[0; GROUP_ROWS]; GROUPS]);
        (self.x, self.y, self.rhythm, self.awake) = (Int::ZERO, Int::ZERO, None, 0);
        self.visits.clear();
        self.tiles.paste(x, y, 0, rows)
    }

    fn origin(&self) -> (i64, i64) {
        self.x.to_i64().zip(self.y.to_i64()).expect("the coordinates fit")
    }

    pub fn get(&self, x: i64, y: i64) -> u8 {
        let (left, top) = self.origin();
        let cell = Area::new(x - left, y - top, 1, 1);
        self.tiles.within(cell).next().map_or(0, |(area, planes)| {
            let (column, row) =
                (self.tiles.shape.halo as i64 + cell.left - area.left, (cell.top - area.top) as usize);
            planes
                .iter()
                .rfold(0, |state, sheet| state << 1 | (sheet.as_flattened()[row] >> column & 1) as u8)
        })
    }

    /// Visits the `(x, y, state)` of each live cell, in no particular order.
    pub fn for_each_cell(&self, mut visit: impl FnMut(i64, i64, u8)) {
        let (left, top) = self.origin();
        for (area, planes) in self.tiles.iter() {
            let (left, top) = (left + area.left - self.tiles.shape.halo as i64, top + area.top);
            let used = |sheet: &[_; GROUPS]| {
                sheet.iter().rfold(0, |used, group| used << 1 | u64::from(columns_of(group) != 0))
            };
            let groups = bits::ones(planes.iter().fold(0, |any, sheet| any | used(sheet)));
            for y in groups.flat_map(|group| GROUP_ROWS * group..GROUP_ROWS * (group + 1)) {
                let rows = || planes.iter().map(|sheet| sheet.as_flattened()[y]);
                for x in bits::ones(rows().fold(0, |any, row| any | row)) {
                    visit(
                        left + x as i64,
                        top + y as i64,
                        rows().rfold(0, |state, row| state << 1 | (row >> x & 1) as u8),
                    );
                }
            }
        }
    }

    /// How many cells came to life in the last step, and how many died.
    pub fn turnover(&self) -> (usize, usize) {
        InstructionSet::detect().run(Turnover(self))
    }
}

struct Turnover<'a>(&'a Tiled);

impl Task for Turnover<'_> {
    type Output = (usize, usize);

    #[inline(always)]
    fn run<V: Vector>(self) -> (usize, usize) {
        let (Tiled { tiles, spare, visits, .. }, mut births, mut deaths) = (self.0, 0, 0);
        for visit in visits {
            let new = tiles.planes(visit.tile);
            let old = &spare[visit.tile as usize * new.len()..][..new.len()];
            for group in bits::ones(visit.changes.0[1].into()) {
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
