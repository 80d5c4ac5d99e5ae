//! Putting a pattern on a grid, and taking it off.

use super::{Cells, Pattern, Placement};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::topology::{Edges, Topology};

/// A topology, placed.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Grid {
    pub topology: Topology,
    /// The top-left cell. Along an infinite side it is 0.
    pub x: Int,
    pub y: Int,
}

impl Default for Grid {
    fn default() -> Self {
        Self::centred(Topology::INFINITE)
    }
}

impl Grid {
    pub fn new(topology: Topology, x: Int, y: Int) -> Self {
        let along = |side: Option<u64>, at: Int| if side.is_some() { at } else { Int::ZERO };
        Self { topology, x: along(topology.width(), x), y: along(topology.height(), y) }
    }

    /// Where Golly puts it.
    pub fn centred(topology: Topology) -> Self {
        let (x, y) = topology.centred_corner();
        Self::new(topology, x.into(), y.into())
    }

    pub fn is_bounded(&self) -> bool {
        self.topology != Topology::INFINITE
    }

    /// The grid's rectangle, which along an infinite side is as long as `rect`.
    pub fn rect_around(&self, rect: &Rect) -> Rect {
        let (x, width) =
            self.topology.width().map_or((&rect.x, rect.width.clone()), |side| (&self.x, side.into()));
        let (y, height) =
            self.topology.height().map_or((&rect.y, rect.height.clone()), |side| (&self.y, side.into()));
        Rect::new(x, y, width, height)
    }

    pub fn encloses(&self, rect: &Rect) -> bool {
        self.rect_around(rect).encloses(rect)
    }

    pub fn holds(&self, cells: &Cells) -> bool {
        !self.is_bounded()
            || matches!(cells, Cells::Board(board) if self.encloses(&board.rect()))
            || cells.bounding_box().is_none_or(|rect| self.encloses(&rect))
    }

    /// Drops the cells that are outside, and says how many they were.
    pub fn clip(&self, cells: &mut Cells) -> Result<Int> {
        let Some(rect) = cells.bounding_box().filter(|_| !self.holds(cells)) else { return Ok(Int::ZERO) };
        let before = cells.population();
        *cells = cells.clipped(&self.rect_around(&rect))?;
        Ok(before - cells.population())
    }
}

impl Pattern {
    /// The shape of the grid.
    pub fn topology(&self) -> Topology {
        self.grid.topology
    }

    /// The `(x, y)` of the grid's top-left cell. Along an infinite side it is 0.
    pub fn grid_corner(&self) -> (&Int, &Int) {
        (&self.grid.x, &self.grid.y)
    }

    /// Puts the pattern on another grid. It fails, and changes nothing, if that would cut off a live cell.
    ///
    /// A matrix or a soup shares its top-left corner with the grid. For other patterns the grid is centred on
    /// (0, 0) as in Golly, and cells from a file that gave no position move to its middle if they would not fit.
    ///
    /// A B0 rule is literal on a bounded matrix, which the infinite plane cannot hold, so that change is refused.
    pub fn set_topology(&mut self, topology: Topology) -> Result<()> {
        let mut changed = self.clone();
        let lost = changed.clip_to_topology(topology)?;
        if lost > 0 {
            return Err(Error::invalid(format!(
                "the grid {topology} would cut off {lost} of the live cells"
            )));
        }
        *self = changed;
        Ok(())
    }

    /// As [`Self::set_topology`], but drops the cells that do not fit, and says how many they were.
    pub fn clip_to_topology(&mut self, topology: Topology) -> Result<Int> {
        if self.has_literal_b0() && !topology.is_finite() {
            return Err(Error::unsupported(format!(
                "{} is literal on a matrix, and would fill an infinite grid; keep the edges",
                self.rule
            )));
        }
        let grid = match self.placement {
            Placement::Matrix => {
                let (x, y) = self.stated_size.as_ref().map_or(self.grid_corner(), |rect| (&rect.x, &rect.y));
                Grid::new(topology, x.clone(), y.clone())
            }
            _ if (topology.width(), topology.height())
                == (self.topology().width(), self.topology().height()) =>
            {
                Grid { topology, ..self.grid.clone() }
            }
            _ => Grid::centred(topology),
        };
        let mut cells = self.cells.clone();
        if let (Placement::Loose, false, Some(rect)) =
            (self.placement, grid.holds(&cells), cells.bounding_box())
        {
            cells = cells.shifted(-(rect.x + rect.width / 2), -(rect.y + rect.height / 2));
        }
        let lost = grid.clip(&mut cells)?;
        (self.cells, self.grid) = (cells, grid);
        Ok(lost)
    }

    /// Bounds the pattern's own rectangle: its grid, or else the size that its file gave, or else its bounding box.
    /// A stated size that is too small is widened to hold every cell.
    ///
    /// ```
    /// use rpento::{Edges, Pattern};
    ///
    /// let mut glider: Pattern = "x = 8, y = 6\nbo$2bo$3o!".parse()?;
    /// glider.bound(Edges::Wrap)?;
    /// assert_eq!(glider.rule_string(), "B3/S23:T8,6");
    /// glider.set_topology(":K40*,30".parse()?)?;
    /// assert_eq!(glider.rule_string(), "B3/S23:K40*,30");
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn bound(&mut self, edges: Edges) -> Result<()> {
        let own = match (&self.stated_size, &self.cells) {
            (Some(stated), Cells::Board(board)) if stated.encloses(&board.rect()) => Some(stated.clone()),
            (stated, cells) => {
                stated.clone().into_iter().chain(cells.bounding_box()).reduce(|all, one| all.hull(&one))
            }
        };
        let own = own.or_else(|| self.topology().is_finite().then(|| Rect::new(0, 0, 0, 0)));
        let rect = self
            .grid
            .rect_around(&own.ok_or_else(|| Error::invalid("an empty pattern has no rectangle to bound"))?);
        let side = |side: &Int| side.to_u64().unwrap_or(u64::MAX);
        self.grid =
            Grid::new(Topology::bounded(side(&rect.width), side(&rect.height), edges)?, rect.x, rect.y);
        Ok(())
    }

    /// The pattern with its grid where Golly puts every grid.
    pub(crate) fn centred(&self) -> Self {
        let grid = Grid::centred(self.topology());
        self.shifted(grid.x - &self.grid.x, grid.y - &self.grid.y)
    }

    /// Whether the rule has B0 and the cells show its states as they are, as on a matrix or a bounded soup.
    /// Any other pattern follows Golly, and holds the cells that differ from the background. If that background
    /// flashes, what the cells mean depends on whether the generation is odd.
    pub fn has_literal_b0(&self) -> bool {
        self.placement == Placement::Matrix && self.grid.is_bounded() && self.rule.has_b0()
    }
}
