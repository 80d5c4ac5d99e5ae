//! Putting a pattern on a grid, and taking it off.

use super::{Cells, Grid, Pattern, Placement};
use crate::basics::{Edges, Error, Int, Rect, Result, Topology};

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
    /// On a matrix, a B0 rule gives birth to every empty cell. The infinite plane cannot hold that, so it is refused.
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
                "on a matrix {} gives birth in empty space, so it would fill an infinite grid; keep the edges",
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
