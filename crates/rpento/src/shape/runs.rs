//! A whole pattern's connected components, by *run-based labelling*.
//!
//! A *run* is some live cells side by side. Union-find joins each to those that it touches in the row above, so the work
//! follows the runs and not the cells.

use super::{Cell, Surface, UnionFind};
use crate::basics::{Area, Result, bits};
use crate::driver::{Control, Stop};
use crate::pattern::tree::TreeBuilder;
use crate::pattern::{Bitmap, Board, Cells, Pattern};
use crate::sys::budget;

/// About what a pattern of a few cells takes.
const BYTES_PER_SMALL_PATTERN: usize = 800;

/// A component whose rectangle has more cells than this for each of its runs is kept as a tree.
const MOST_AREA_PER_RUN: i64 = 512;

/// It is cut at the end of a word, and so has 64 cells at most.
#[derive(Clone, Copy)]
struct LiveRun {
    y: i64,
    left: i64,
    right: i64,
}

/// The runs of a surface in reading order.
struct LiveRuns {
    runs: Vec<LiveRun>,
    planes: usize,
    /// Under a rule of more than two states, a word for each plane of each run.
    digits: Vec<u64>,
}

/// The cells of a component, as they are gathered.
enum Gathered {
    Compact(Vec<Bitmap>),
    Scattered(Box<TreeBuilder>),
}

impl Pattern {
    /// The groups of cells that touch, diagonally too, in the order of their first cells. On hexagons each cell touches
    /// six. A group may lie across a seam. Each keeps its coordinates, and the rule and the grid.
    ///
    /// ```
    /// let pulsar = rpento::Pattern::builtin("pulsar").unwrap();
    /// assert_eq!(pulsar.components()?.len(), 12);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn components(&self) -> Result<Vec<Self>> {
        self.components_with(&Control::new())
    }

    /// As [`Self::components`], unless `control` stops it.
    pub fn components_with(&self, control: &Control<'_>) -> Result<Vec<Self>> {
        let (surface, stop) = (Surface::new(self)?, control.stop());
        surface.check_population(0)?;
        let found = LiveRuns::of(&surface, stop)?;
        let mut sets = UnionFind::new(found.runs.len());
        found.join_neighbours(self.rule.is_hexagonal(), &mut sets, stop)?;
        if !self.topology().has_dead_edges() {
            found.join_across_seams(&surface, &mut sets, stop)?;
        }
        let (group_of, count) = sets.numbered();
        budget::check(count * BYTES_PER_SMALL_PATTERN, "a list of the components")?;

        let blank = Self { name: None, comments: Vec::new(), stated_size: None, ..self.clone() };
        let mut components = Vec::with_capacity(count);
        for (number, (area, cells)) in found.gather(&group_of, count, stop)?.into_iter().enumerate() {
            stop.check_now_and_then(number)?;
            let (x, y) = (&surface.x + area.left, &surface.y + area.top);
            let cells = match cells {
                Gathered::Compact(planes) => Cells::Board(Board::new(planes).at(x, y)),
                Gathered::Scattered(builder) => Cells::Tree(builder.finish(&x, &y, stop)?),
            };
            components.push(Self { cells, ..blank.clone() });
        }
        Ok(components)
    }
}

impl LiveRuns {
    fn of(surface: &Surface, stop: Stop<'_>) -> Result<Self> {
        let (mut runs, mut digits, planes) = (Vec::new(), Vec::new(), surface.pattern.rule.planes());
        for (count, word) in surface.pattern.cells.words(surface.area.into()).enumerate() {
            stop.check_now_and_then(count)?;
            if runs.len() + 32 > runs.capacity() {
                budget::check(
                    2 * (size_of_val(&runs[..]) + size_of_val(&digits[..])),
                    "a list of the pattern's cells",
                )?;
            }
            let ([x, y], live) =
                ([&word.x, &word.y].map(|at| at.clamp_to(i64::MIN, i64::MAX)), word.occupied());
            // A run starts at a live cell with a dead one to its left, and ends at one with a dead one to its right.
            for (first, last) in bits::ones(live & !(live << 1)).zip(bits::ones(live & !(live >> 1))) {
                runs.push(LiveRun { y, left: x + first as i64, right: x + last as i64 + 1 });
                if planes > 1 {
                    digits.extend(word.planes[..planes].iter().map(|plane| plane >> first));
                }
            }
        }
        Ok(Self { runs, planes, digits })
    }

    fn join_neighbours(&self, is_hexagonal: bool, sets: &mut UnionFind, stop: Stop<'_>) -> Result<()> {
        // The runs above that a run touches are consecutive, and the first of them only ever moves forward.
        let (runs, mut above) = (&self.runs[..], 0);
        for (index, run) in runs.iter().enumerate() {
            stop.check_now_and_then(index)?;
            if index > 0 && (runs[index - 1].y, runs[index - 1].right) == (run.y, run.left) {
                sets.join(index - 1, index);
            }
            while (runs[above].y, runs[above].right) < (run.y - 1, run.left) {
                above += 1;
            }
            // A hexagon does not touch the cell to its north-east.
            let (mut other, reach) = (above, run.right - i64::from(is_hexagonal));
            while runs[other].y < run.y && runs[other].left <= reach {
                sets.join(other, index);
                other += 1;
            }
        }
        Ok(())
    }

    /// Joins each cell on the rim of the grid to those that it touches on the other side of a seam.
    fn join_across_seams(&self, surface: &Surface, sets: &mut UnionFind, stop: Stop<'_>) -> Result<()> {
        let (inner, touching) = (surface.area.grown(-1), super::touching(&surface.pattern.rule));
        for (index, &LiveRun { y, left, right }) in self.runs.iter().enumerate() {
            stop.check_now_and_then(index)?;
            if inner.contains(left, y) && inner.contains(right - 1, y) {
                continue;
            }
            let around = (left..right).flat_map(|x| touching.iter().map(move |(dx, dy)| (x + dx, y + dy)));
            for (x, y) in around.filter(|&(x, y)| !surface.area.contains(x, y)) {
                let Some(Cell { x, y, .. }) = surface.locate(Cell { x, y, state: 0 }) else { continue };
                let other = self.runs.partition_point(|run| (run.y, run.right) <= (y, x));
                if self.runs.get(other).is_some_and(|run| run.y == y && run.left <= x) {
                    sets.join(other, index);
                }
            }
        }
        Ok(())
    }

    /// The rectangle of each of `count` groups, and its cells counted from the corner of that.
    fn gather(&self, group_of: &[u32], count: usize, stop: Stop<'_>) -> Result<Vec<(Area, Gathered)>> {
        let nowhere = Area { left: i64::MAX, top: i64::MAX, right: i64::MIN, bottom: i64::MIN };
        let mut extents = vec![(nowhere, 0); count];
        for (&LiveRun { y, left, right }, &group) in self.runs.iter().zip(group_of) {
            let (area, runs) = &mut extents[group as usize];
            (*area, *runs) = (area.hull(&Area { left, top: y, right, bottom: y + 1 }), *runs + 1);
        }
        let mut groups = Vec::with_capacity(count);
        for (area, runs) in extents {
            let cells = if area.width().saturating_mul(area.height()) > runs * MOST_AREA_PER_RUN {
                Gathered::Scattered(Box::default())
            } else {
                let mut planes = Vec::with_capacity(self.planes);
                for _ in 0..self.planes {
                    planes.push(Bitmap::new(area.width() as usize, area.height() as usize)?);
                }
                Gathered::Compact(planes)
            };
            groups.push((area, cells));
        }
        for (index, (run, &group)) in self.runs.iter().zip(group_of).enumerate() {
            stop.check_now_and_then(index)?;
            let (area, cells) = &mut groups[group as usize];
            let (x, y, all) =
                (run.left - area.left, run.y - area.top, bits::low_mask((run.right - run.left) as usize));
            for plane in 0..self.planes {
                let word =
                    if self.planes == 1 { all } else { self.digits[index * self.planes + plane] & all };
                match cells {
                    Gathered::Compact(planes) => planes[plane].add(x as usize, y as usize, word),
                    Gathered::Scattered(builder) => builder.paste(x, y, plane, &[word]),
                }
            }
        }
        Ok(groups)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::testing::{GRIDS, Random};

    #[test]
    fn the_components_are_those_that_a_flood_fill_finds() {
        for case in 0..20 * GRIDS {
            let random = &mut Random::new(case as u64);
            let (width, height) = (random.pick(&[1, 2, 5, 63, 64, 65, 130]), random.pick(&[1, 2, 7, 40]));
            let (rule, grid) =
                (random.pick(&["B3/S23", "B2/S34H", "/2/5"]), random.grid(case, width, height));
            let Some(pattern) = random.pattern(&(rule.into(), String::new()), &grid, width, height) else {
                continue;
            };
            // Across a twisted seam a hexagonal cell touches one that does not touch it, and a fill would depend on its start.
            if rule.ends_with('H') && grid.contains(['K', 'C', 'S']) {
                continue;
            }
            let surface = Surface::new(&pattern).unwrap();
            let place = |(x, y, state): (crate::Int, crate::Int, u8)| {
                (((y - &surface.y).to_i64().unwrap(), (x - &surface.x).to_i64().unwrap()), state)
            };
            let (mut left, mut expected) = (BTreeMap::from_iter(pattern.cells().map(place)), Vec::new());
            while let Some(first) = left.pop_first() {
                let (mut group, mut pending) = (BTreeMap::from([first]), vec![first.0]);
                while let Some((y, x)) = pending.pop() {
                    for (dx, dy) in crate::shape::touching(pattern.rule()) {
                        let other = surface.locate(Cell { x: x + dx, y: y + dy, state: 0 });
                        if let Some((place, state)) =
                            other.and_then(|other| left.remove_entry(&(other.y, other.x)))
                        {
                            group.insert(place, state);
                            pending.push(place);
                        }
                    }
                }
                expected.push(group);
            }
            let found = pattern.components().unwrap();
            let found = Vec::from_iter(found.iter().map(|one| BTreeMap::from_iter(one.cells().map(place))));
            assert_eq!(found, expected, "case {case}: {rule}{grid}");
        }
    }

    #[test]
    fn a_long_diagonal_takes_no_room_for_its_rectangle() {
        let line = Pattern::from_cells((0..100_000).map(|at| (at, at)));
        let [only] = &line.components().unwrap()[..] else { panic!("a line is connected") };
        assert!(*only == line && matches!(only.cells, Cells::Tree(_)));
    }
}
