//! A pattern's cells as they would be seen from a plane that is covered with copies of its grid.
//!
//! Something that lies across a seam is whole there, and can be treated like anything else.
//!
//! ```text
//!  the torus       with a margin of 1
//!  O . . . O       O | O . . . O | O
//!  O . . . O       O | O . . . O | O
//! ```

use super::Cell;
use crate::basics::{Area, Error, Int, Rect, Result, bits, limits};
use crate::driver::Stop;
use crate::pattern::tree::{SetOperation, Tree};
use crate::pattern::{Cells, Pattern};
use crate::sys::budget;

/// The most cells from one side of a pattern to the other. It leaves room for margins, and for sums of coordinates.
const WIDEST: u64 = 1 << 58;

/// Its coordinates are machine integers, counted from the corner of its `area`.
pub(crate) struct Surface {
    /// The pattern, moved to those coordinates.
    pub pattern: Pattern,
    /// The grid. Along an infinite side it is the bounding box, with two dead cells more at each end.
    pub area: Area,
    /// Where that corner was.
    pub x: Int,
    pub y: Int,
}

impl Surface {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let bounds = pattern.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        let Rect { x, y, width, height } = pattern.grid.rect_around(&bounds.grown(2));
        if width > WIDEST || height > WIDEST {
            return Err(Error::too_large("the pattern is over 2^58 cells across, and cannot be taken apart"));
        }
        let area = Area::new(0, 0, width.clamp_to(0, i64::MAX), height.clamp_to(0, i64::MAX));
        Ok(Self { pattern: pattern.shifted(-&x, -&y), area, x, y })
    }

    /// The cell of the grid that is seen where `cell` is, unless that is past a dead edge.
    pub fn locate(&self, cell: Cell) -> Option<Cell> {
        self.pattern.topology().locate(cell.x, cell.y).map(|(x, y)| Cell { x, y, ..cell })
    }

    /// The sorted cells of the grid that are seen as `cells`, unless one is past a dead edge, or two are the same one.
    pub fn rolled_up(&self, cells: impl Iterator<Item = Cell>) -> Option<Vec<Cell>> {
        let mut cells: Vec<Cell> = cells.map(|cell| self.locate(cell)).collect::<Option<_>>()?;
        cells.sort_unstable();
        cells.windows(2).all(|pair| (pair[0].x, pair[0].y) != (pair[1].x, pair[1].y)).then_some(cells)
    }

    /// The place to report for what has its corner at `(x, y)`, in the pattern's own coordinates. It is on the grid,
    /// unless a twisted seam would make that the wrong corner.
    pub fn place(&self, x: i64, y: i64) -> (Int, Int) {
        let topology = self.pattern.topology();
        let (x, y) = if topology.is_twisted() { (x, y) } else { topology.locate(x, y).unwrap_or((x, y)) };
        (&self.x + x, &self.y + y)
    }

    /// Brings those `cells` that are off the grid back across its seams. They are at the pattern's own coordinates.
    /// It fails if one is past a dead edge.
    pub fn wrapped(&self, cells: &Tree, stop: Stop<'_>) -> Result<Tree> {
        let cells = cells.shifted(-&self.x, -&self.y);
        let Some(bounds) = cells.bounding_box() else { return Ok(cells) };
        let grid = self.pattern.grid.rect_around(&bounds);
        let outside = Cells::Tree(cells.combine_with_rect(&grid, 1, SetOperation::Difference, stop)?);
        let count = outside.population().to_length();
        budget::check(
            count.saturating_mul(2 * size_of::<Cell>()),
            "a list of the cells that cross the edges",
        )?;
        let locate = |(x, y, state): (Int, Int, u8)| {
            let near = |at: &Int| at.to_i64().filter(|at| at.unsigned_abs() <= 2 * WIDEST);
            near(&x).zip(near(&y)).and_then(|(x, y)| self.locate(Cell { x, y, state })).ok_or_else(|| {
                let (x, y, grid) = (x + &self.x, y + &self.y, self.pattern.topology());
                Error::invalid(format!("that would put a cell at ({x}, {y}), outside the grid {grid}"))
            })
        };
        let located =
            Pattern { cells: outside, ..Pattern::new() }.cells().map(locate).collect::<Result<_>>()?;
        let whole = cells.clipped(&grid, stop)?.combine(
            &super::overlaid(located, stop)?,
            SetOperation::Union,
            stop,
        )?;
        Ok(whole.shifted(&self.x, &self.y))
    }

    /// Fails unless the live cells are few enough to go through one by one, at so many `bytes` each.
    pub fn check_population(&self, bytes: usize) -> Result<usize> {
        let population = self.pattern.population();
        if population > limits::LISTED_CELLS {
            return Err(Error::too_large(format!(
                "{population} cells are too many to take apart one by one"
            )));
        }
        let population = population.to_length();
        budget::check(population.saturating_mul(bytes), "a list of the pattern's cells").map(|()| population)
    }

    /// Adds to `cells` those that are seen in `view`, in no particular order. It may span only a few copies of the grid.
    pub fn look(&self, view: Area, cells: &mut Vec<Cell>, stop: Stop<'_>) -> Result<()> {
        let topology = self.pattern.topology();
        let grid = topology.area();
        if grid.width() == 0 || grid.height() == 0 {
            return Ok(());
        }
        // A part of the view is cut at the first seam in it, or else in half, until it shows one rectangle of the grid.
        let cut = |start: i64, end: i64, side: Option<u64>| {
            let seam = side.map(|side| (start.div_euclid(side as i64) + 1) * side as i64);
            seam.filter(|&seam| seam < end)
        };
        let mut parts = Vec::from_iter(Some(view).filter(|view| view.width() > 0 && view.height() > 0));
        while let Some(part) = parts.pop() {
            let Area { left, top, right, bottom } = part;
            let (mut x, mut y) = (cut(left, right, topology.width()), cut(top, bottom, topology.height()));
            if (x, y) == (None, None) {
                let corners = [(left, top), (right - 1, top), (left, bottom - 1), (right - 1, bottom - 1)];
                let [Some(a), Some(b), Some(c), Some(d)] = corners.map(|(x, y)| topology.locate(x, y)) else {
                    continue;
                };
                let source =
                    Area::new(a.0.min(d.0), a.1.min(d.1), (a.0 - d.0).abs() + 1, (a.1 - d.1).abs() + 1);
                let is_as_long = |from: (i64, i64), to: (i64, i64), length: i64, side: Option<u64>| {
                    // What wraps round more than half of the grid could pass for a mirror image.
                    (to.0 - from.0).abs() + (to.1 - from.1).abs() + 1 == length
                        && (source == part || length <= side.map_or(length, |side| (side as i64 / 2).max(1)))
                };
                x = (!is_as_long(a, b, part.width(), topology.width())).then_some(left + part.width() / 2);
                y = (!is_as_long(a, c, part.height(), topology.height())).then_some(top + part.height() / 2);
                if (x, y) == (None, None) {
                    let [across, down] = [b, c].map(|to| ((to.0 - a.0).signum(), (to.1 - a.1).signum()));
                    self.for_each_cell(source, cells, stop, |cell| {
                        let along = |(x, y): (i64, i64)| (cell.x - a.0) * x + (cell.y - a.1) * y;
                        Cell { x: left + along(across), y: top + along(down), ..cell }
                    })?;
                    continue;
                }
            }
            parts.extend(match x {
                Some(x) => [Area { right: x, ..part }, Area { left: x, ..part }],
                None => {
                    y.map(|y| [Area { bottom: y, ..part }, Area { top: y, ..part }]).expect("there is a cut")
                }
            });
        }
        Ok(())
    }

    /// Adds to `cells` each of those in an `area` of the grid, as it is `seen`.
    fn for_each_cell(
        &self,
        area: Area,
        cells: &mut Vec<Cell>,
        stop: Stop<'_>,
        seen: impl Fn(Cell) -> Cell,
    ) -> Result<()> {
        for (count, word) in self.pattern.cells.words(area.into()).enumerate() {
            stop.check_now_and_then(count)?;
            if cells.len() + 64 > cells.capacity() {
                budget::check(2 * size_of_val(&cells[..]), "a list of the pattern's cells")?;
            }
            let [x, y] = [&word.x, &word.y].map(|at| at.clamp_to(i64::MIN, i64::MAX));
            let cell =
                |place: usize| Cell { x: x + place as i64, y, state: bits::state(&word.planes, place) };
            cells.extend(bits::ones(word.occupied()).map(cell).map(&seen));
        }
        Ok(())
    }
}

impl Pattern {
    /// As [`Self::shifted`], but a bounded grid stays where it is. The cells cross its seams, and must not pass a dead edge.
    pub fn shifted_on_its_grid(&self, dx: &Int, dy: &Int) -> Result<Self> {
        let moved = self.shifted(dx, dy);
        if !self.grid.is_bounded() {
            return Ok(moved);
        }
        let cells = Surface::new(self)?.wrapped(&moved.cells.to_tree(Stop::default())?, Stop::default())?;
        Ok(Self { cells: Cells::Tree(cells), grid: self.grid.clone(), ..moved })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{GRIDS, Random};

    #[test]
    fn each_place_shows_the_cell_that_the_topology_puts_there() {
        for case in 0..40 * GRIDS {
            let random = &mut Random::new(case as u64);
            let (width, height) = (1 + random.below(40), 1 + random.below(40));
            let grid = random.grid(case, width, height);
            let Some(pattern) = random.pattern(&("/2/5".into(), String::new()), &grid, 9, 7) else {
                continue;
            };
            let surface = Surface::new(&pattern).unwrap();
            let view = surface.area.grown(random.below(50) as i64);
            let mut seen = Vec::new();
            surface.look(view, &mut seen, Stop::default()).unwrap();
            seen.sort_unstable();
            let expected = view.tiles(1, 1).filter_map(|Area { left: x, top: y, .. }| {
                let there = surface.locate(Cell { x, y, state: 0 })?;
                Some(Cell { x, y, state: surface.pattern.get(there.x, there.y) })
                    .filter(|cell| cell.state != 0)
            });
            assert_eq!(seen, Vec::from_iter(expected), "case {case}: {grid}");
        }
    }
}
