//! Moving, turning and combining patterns. None of it lists the cells one by one.

use super::tree::Operation;
use super::{Cells, Grid, Pattern, check_states};
use crate::control::unstoppable;
use crate::error::{Error, Result};
use crate::int::Int;

/// A bounded grid moves and turns with its cells. The rule is left as it is.
impl Pattern {
    /// Takes `(x, y)` to `(x + dx, y + dy)`.
    pub fn shifted(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Self {
        let (dx, dy) = (dx.into(), dy.into());
        let grid = Grid::new(self.grid.topology, &self.grid.x + &dx, &self.grid.y + &dy);
        self.moved(self.cells.shifted(dx, dy), grid)
    }

    /// Reflects left to right: takes `(x, y)` to `(-x, y)`.
    pub fn reflected_x(&self) -> Self {
        let x = -&self.grid.x - self.grid.topology.width().unwrap_or(0) + 1;
        self.moved(
            Cells::Tree(unstoppable(|stop| self.cells.to_tree(stop)?.mirrored(stop))),
            Grid::new(self.grid.topology.mirrored(), x, self.grid.y.clone()),
        )
    }

    /// Reflects top to bottom: takes `(x, y)` to `(x, -y)`.
    pub fn reflected_y(&self) -> Self {
        self.transposed().reflected_x().transposed()
    }

    /// Reflects in the diagonal: takes `(x, y)` to `(y, x)`.
    pub fn transposed(&self) -> Self {
        let grid = Grid::new(self.grid.topology.transposed(), self.grid.y.clone(), self.grid.x.clone());
        self.moved(Cells::Tree(unstoppable(|stop| self.cells.to_tree(stop)?.transposed(stop))), grid)
    }

    /// Turns clockwise about the cell (0, 0): each quarter turn takes `(x, y)` to `(-y, x)`.
    pub fn rotated(&self, quarter_turns: i32) -> Self {
        (0..quarter_turns.rem_euclid(4)).fold(self.clone(), |pattern, _| pattern.transposed().reflected_x())
    }

    /// The cells of both. Where both have one, this pattern's state wins, as do its rule, grid and comments.
    /// It fails if `other` has a cell outside that grid, or in a state that the rule lacks.
    pub fn union(&self, other: &Self) -> Result<Self> {
        if !self.grid.holds(&other.cells) {
            return Err(Error::invalid(format!(
                "the other pattern has cells outside the grid {}",
                self.grid.topology
            )));
        }
        if other.rule.states() > self.rule.states() {
            check_states(&other.cells, &self.rule)?;
        }
        Ok(self.combined(other, Operation::Union))
    }

    /// The cells of this pattern where `other` has one too.
    pub fn intersection(&self, other: &Self) -> Self {
        self.combined(other, Operation::Intersection)
    }

    /// The cells of this pattern where `other` has none.
    pub fn difference(&self, other: &Self) -> Self {
        self.combined(other, Operation::Difference)
    }

    fn combined(&self, other: &Self, operation: Operation) -> Self {
        let combine = |stop| self.cells.to_tree(stop)?.combine(&other.cells.to_tree(stop)?, operation, stop);
        self.moved(Cells::Tree(unstoppable(combine)), self.grid.clone())
    }

    fn moved(&self, cells: Cells, grid: Grid) -> Self {
        let mut moved = Self { cells, grid, ..self.clone() };
        moved.clear_file_layout_hints();
        moved
    }

    /// Forgets the size and the freedom of position that the input gave. They lapse once the cells have changed.
    pub(crate) fn clear_file_layout_hints(&mut self) {
        self.stated_size = None;
        if self.placement == super::Placement::Loose {
            self.placement = super::Placement::Fixed;
        }
    }
}
