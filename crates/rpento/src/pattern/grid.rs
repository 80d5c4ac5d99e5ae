//! The grid that a pattern lies on.

use super::Cells;
use crate::basics::{Int, Rect, Result, Topology};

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
        if self.holds(cells) {
            return Ok(Int::ZERO);
        }
        let Some(rect) = cells.bounding_box() else { return Ok(Int::ZERO) };
        let before = cells.population();
        *cells = cells.clipped(&self.rect_around(&rect))?;
        Ok(before - cells.population())
    }
}
