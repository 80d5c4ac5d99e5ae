//! The bounds of a search for a predecessor.

use super::lattice::Lattice;
use crate::basics::{Area, Result};
use crate::driver::Stop;
use crate::pattern::Pattern;
use crate::shape::Surface;

/// Where the predecessor may have live cells.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// Within so many cells of a live cell of the target.
    Near(u64),
    /// Within so many cells of the target's bounding box.
    Box(u64),
    /// Anywhere along a bounded side, and within so many cells of the box along an infinite one.
    Grid(u64),
}

impl Region {
    /// A lattice with the region as its core, and a ring for each of the `generations`. It calls `check` with the number of
    /// cells as that grows, so that one that is too large is never made.
    pub fn lattice(
        self,
        target: &Pattern,
        generations: usize,
        check: impl Fn(f64) -> Result<()>,
        stop: Stop<'_>,
    ) -> Result<Lattice> {
        let surface = Surface::new(target)?;
        let (grid, topology) = (surface.area, target.topology());
        let bounds =
            surface.pattern.bounding_box().and_then(|rect| grid.clip(&rect)).unwrap_or(Area::new(0, 0, 0, 0));
        let (core, margin) = match self {
            Self::Near(margin) => (None, margin),
            Self::Box(margin) => (Some(bounds), margin),
            Self::Grid(margin) => {
                let (left, right) =
                    if topology.width().is_some() { (0, grid.right) } else { (bounds.left, bounds.right) };
                let (top, bottom) =
                    if topology.height().is_some() { (0, grid.bottom) } else { (bounds.top, bounds.bottom) };
                (Some(Area { left, top, right, bottom }), margin)
            }
        };
        let mut lattice =
            match core {
                Some(area) => check(area.width() as f64 * area.height() as f64)
                    .map(|()| Lattice::of_area(surface, area))?,
                None => check(target.population().to_f64())
                    .and_then(|()| Lattice::of_live_cells(surface, stop))?,
            };
        let grow = |lattice: &mut Lattice, rings: u64| {
            for _ in 0..rings {
                if !lattice.grow(stop)? {
                    break;
                }
                check(lattice.len() as f64)?;
            }
            stop.check()
        };
        grow(&mut lattice, margin)?;
        lattice.join_the_rings();
        grow(&mut lattice, generations as u64)?;
        Ok(lattice)
    }
}
