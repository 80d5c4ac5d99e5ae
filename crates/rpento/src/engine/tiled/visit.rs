//! Visiting a tile: gather its window, step it, and see what changed.

use super::tiles::{TileId, Tiles, seen_from};
use super::{HALO, SIDE, Visit, mask_of};
use crate::bits;
use crate::error::Result;
use crate::kernel::{Plan, Window, Workspace};
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

/// One thread's room to work in.
pub(super) struct Visitor {
    windows: Buffer<Window>,
    workspace: Workspace,
}

impl Visitor {
    pub fn new(plan: &Plan) -> Result<Self> {
        Ok(Self { windows: Buffer::zeroed(plan.planes + 1)?, workspace: Workspace::new(plan, 64, 64)? })
    }
}

pub(super) struct VisitAll<'a> {
    pub tiles: &'a Tiles,
    pub plan: &'a Plan,
    pub parity: usize,
    pub generations: usize,
    pub visits: &'a mut [Visit],
    pub visitor: &'a mut Visitor,
}

impl Task for VisitAll<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tiles, plan, parity, generations, visits, visitor: Visitor { windows, workspace } } = self;
        for visit in visits {
            let links = tiles.links(visit.tile);
            for (plane, window) in windows[..plan.planes].iter_mut().enumerate() {
                gather::<V>(tiles, &links.around, plane, window);
            }
            let (mut walls, mut on_grid) = (None, None);
            if links.on_border {
                let (area, grid) = (tiles.area(visit.tile), tiles.topology.area());
                if tiles.topology.has_dead_edges() {
                    walls = Some(mask_of::<64>(area.grown(HALO as i64), grid));
                } else {
                    gather_across_seams(tiles, visit.tile, windows);
                    on_grid = Some(mask_of::<SIDE>(area, grid));
                }
            }
            plan.step_window::<V>(parity, generations, windows, walls.as_ref(), workspace);

            let mut changed = [0; SIDE];
            for ((new, old), window) in visit.rows.iter_mut().zip(tiles.rows(visit.tile)).zip(windows.iter())
            {
                for y in (0..SIDE).step_by(V::LANES) {
                    let kept = match &on_grid {
                        Some(mask) => V::load(&mask[y..]),
                        None => V::splat(bits::low_mask(SIDE)),
                    };
                    let cells = V::load(&window[HALO + y..]).shift_down(HALO as u32) & kept;
                    cells.store(&mut new.0[y..]);
                    (V::load(&changed[y..]) | cells ^ V::load(&old.0[y..])).store(&mut changed[y..]);
                }
            }
            visit.changes = seen_from(&changed);
        }
    }
}

#[inline(always)]
fn gather<V: Vector>(tiles: &Tiles, around: &[TileId; 9], plane: usize, window: &mut Window) {
    // For the tiles above, beside and below: their first row in the window, where it goes, and how many follow.
    for (band, (from, to, count)) in
        [(SIDE - HALO, 0, HALO), (0, HALO, SIDE), (0, HALO + SIDE, HALO)].into_iter().enumerate()
    {
        let rows = |column: usize| &tiles.rows(around[3 * band + column])[plane].0[from..];
        let (west, middle, east) = (rows(0), rows(1), rows(2));
        for y in (0..count).step_by(V::LANES) {
            let west = V::load(&west[y..]).shift_down((SIDE - HALO) as u32);
            let east = V::load(&east[y..]).shift_up((SIDE + HALO) as u32);
            (west | V::load(&middle[y..]).shift_up(HALO as u32) | east).store(&mut window[to + y..]);
        }
    }
}

/// Fills the part of a window that lies beyond the grid's edge.
fn gather_across_seams(tiles: &Tiles, tile: TileId, windows: &mut [Window]) {
    let view = tiles.area(tile).grown(HALO as i64);
    tiles.topology.for_each_piece(view, |piece, (left, top)| {
        if (view.left + left, view.top + top) == (piece.left, piece.top) {
            return;
        }
        for (area, planes) in tiles.within(piece) {
            let Some(shared) = area.intersection(&piece) else { continue };
            let (from, to) =
                (shared.shifted(-area.left, -area.top), shared.shifted(left - piece.left, top - piece.top));
            for (window, rows) in windows.iter_mut().zip(planes) {
                for (target, row) in
                    window[to.top as usize..to.bottom as usize].iter_mut().zip(&rows.0[from.top as usize..])
                {
                    *target |= (row >> from.left & bits::low_mask(from.width() as usize)) << to.left;
                }
            }
        }
    });
}
