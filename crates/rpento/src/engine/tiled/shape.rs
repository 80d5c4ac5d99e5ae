//! The sizes of a tile and of its parts.

use crate::basics::{Area, bits};
use crate::kernel::Plan;
use crate::pattern::tree;

pub(crate) const LONGEST_RANGE: usize = 8;
pub(super) const GROUP_ROWS: usize = 4;
pub(super) const GROUPS: usize = Groups::BITS as usize;
pub(super) const HEIGHT: usize = GROUPS * GROUP_ROWS;

pub(super) type Group = [u64; GROUP_ROWS];

/// One plane of a tile.
pub(super) type Sheet = [Group; GROUPS];

/// A bit for each group of a tile, the top one lowest.
pub(super) type Groups = u32;

/// How a rule's tiles are cut.
#[derive(Clone, Copy)]
pub(super) struct TileShape {
    pub halo: usize,
    /// In one step.
    pub generations: usize,
}

impl TileShape {
    /// Tiles never run a rule past the longest range, but may be asked what it would cost, and so it has a shape too.
    pub fn new(plan: &Plan) -> Self {
        let range = plan.range.min(LONGEST_RANGE);
        let halo = range.next_multiple_of(GROUP_ROWS);
        Self { halo, generations: halo / range }
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        64 - 2 * self.halo
    }

    /// The bits of a row that are the tile's own.
    #[inline(always)]
    pub fn own_bits(self) -> u64 {
        bits::low_mask(self.width()) << self.halo
    }

    /// The halo, in groups.
    #[inline(always)]
    pub fn halo_groups(self) -> usize {
        self.halo / GROUP_ROWS
    }

    pub fn cells_per_tile(self) -> usize {
        self.width() * HEIGHT
    }
}

/// The rectangle around the bits that are set in the `rows` of a tile that covers `area`, counting its halo as columns.
pub(super) fn bounds_of(rows: &[u64], area: Area) -> Option<Area> {
    let (top, bottom) = (rows.iter().position(|&row| row != 0)?, rows.iter().rposition(|&row| row != 0)? + 1);
    let columns = rows.iter().fold(0, |any, row| any | row);
    let (left, right) = (columns.trailing_zeros().into(), i64::from(columns.ilog2()) + 1);
    Some(Area { left, top: top as i64, right, bottom: bottom as i64 }.shifted(area.left, area.top))
}

/// A tile has its links and two copies of each plane, and must be able to become leaves of a tree.
pub(super) fn bytes_per_tile(plan: &Plan) -> usize {
    150 + 2 * plan.planes * size_of::<Sheet>() + 7 * tree::bytes_per_leaf(plan.planes)
}
