//! Visiting tiles: pack their awake groups into windows, step those, and see what changed.

use super::shape::{GROUP_ROWS, GROUPS, Group, Groups, Sheet, TileShape};
use super::tiles::{ChangedGroups, TileId, Tiles, columns_of};
use crate::basics::{Area, Result, bits};
use crate::driver::costs::Unit;
use crate::kernel::{Plan, Stack, Window, Workspace};
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

pub(super) const WINDOW_GROUPS: usize = 64 / GROUP_ROWS;

/// The work on one tile in one step.
pub(super) struct Visit {
    pub tile: TileId,
    pub groups: Groups,
    pub changes: ChangedGroups,
}

/// One thread's room to work in.
pub(super) struct Visitor {
    windows: Buffer<Window>,
    pub workspace: Workspace,
}

impl Visitor {
    pub fn new(plan: &Plan) -> Result<Self> {
        Ok(Self { windows: Buffer::zeroed(plan.planes + 1)?, workspace: plan.workspace(64, 64)? })
    }
}

/// `count` groups of one visit's tile, from `first` on. With their halo they start at group `at` of the window.
#[derive(Clone, Copy, Default)]
struct GroupSpan {
    visit: usize,
    first: usize,
    count: usize,
    at: usize,
}

/// One thread's part of a step.
pub(super) struct ThreadShare<'a> {
    pub visits: &'a mut [Visit],
    /// Where the new cells go. The first sheet belongs to `first_tile`.
    pub sheets: &'a mut [Sheet],
    pub first_tile: TileId,
    pub visitor: &'a mut Visitor,
}

pub(super) struct VisitAll<'a, 'b> {
    pub tiles: &'a Tiles,
    pub plan: &'a Plan,
    pub parity: usize,
    pub generations: usize,
    pub share: &'a mut ThreadShare<'b>,
}

impl Task for VisitAll<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        // The commonest case is spelt out, so that its loops over planes vanish and its shifts are constants.
        if (self.plan.planes, self.plan.range) == (1, 1) {
            self.visit::<V>(1, TileShape { halo: GROUP_ROWS, generations: GROUP_ROWS });
        } else {
            let (planes, shape) = (self.plan.planes, self.tiles.shape);
            self.visit::<V>(planes, shape);
        }
    }
}

impl VisitAll<'_, '_> {
    #[inline(always)]
    fn visit<V: Vector>(self, planes: usize, shape: TileShape) {
        let Self { tiles, plan, parity, generations, share } = self;
        let (visits, sheets, first_tile) = (&mut *share.visits, &mut *share.sheets, share.first_tile);
        let Visitor { windows, workspace } = share.visitor;
        let halos = 2 * shape.halo_groups();
        // `left` has the groups of the current visit that are not in a window yet.
        let (mut visit, mut left) = (0, visits.first().map_or(0, |visit| without_gaps(visit.groups)));
        while left != 0 {
            let (mut runs, mut run_count, mut at) = ([GroupSpan::default(); WINDOW_GROUPS / 3], 0, 0);
            // Which cells of the window are on the grid, unless they all are.
            let mut inside = None;
            while left != 0 && at + halos < WINDOW_GROUPS {
                let first = left.trailing_zeros() as usize;
                let count = ((left >> first).trailing_ones() as usize).min(WINDOW_GROUPS - halos - at);
                let (run, tile) = (GroupSpan { visit, first, count, at }, visits[visit].tile);
                for (plane, window) in windows[..planes].iter_mut().enumerate() {
                    gather(&tiles.sheets[plane..], planes, &tiles.links(tile).around, run, shape, window);
                }
                if tiles.links(tile).on_border {
                    gather_border(tiles, tile, run, windows, inside.get_or_insert([!0; 64]));
                    workspace.work.add(Unit::BorderRun, planes);
                }
                (runs[run_count], run_count, at) = (run, run_count + 1, at + count + halos);
                left &= !((bits::low_mask(count) << first) as Groups);
                if left == 0 {
                    visit += 1;
                    left = visits.get(visit).map_or(0, |visit| without_gaps(visit.groups));
                }
            }

            workspace.work.add(Unit::TileGroup, at * planes);
            let walls = if tiles.topology.has_dead_edges() { inside.as_ref() } else { None };
            let stack = Stack { windows, side: 64, height: at * GROUP_ROWS, inside: walls };
            let drift = plan.step_stack::<V>(parity, generations, stack, workspace);

            for (plane, window) in windows[..planes].iter_mut().enumerate() {
                let window = &mut window[drift..];
                if let Some(inside) = &inside {
                    window.iter_mut().zip(inside).for_each(|(row, mask)| *row &= mask);
                }
                for run in &runs[..run_count] {
                    let Visit { tile, changes, .. } = &mut visits[run.visit];
                    let old = &tiles.sheets[*tile as usize * planes + plane];
                    let new = &mut sheets[(*tile - first_tile) as usize * planes + plane];
                    *changes = scatter(window, *run, shape, old, new, *changes);
                }
            }
        }
    }
}

/// Computing one group between two runs is cheaper than giving each run a halo there.
#[inline(always)]
fn without_gaps(groups: Groups) -> Groups {
    groups | groups << 1 & groups >> 1
}

/// Copies a run and its halo into the window. The sheet of tile `t` is `sheets[t * planes]`.
#[inline(always)]
fn gather(
    sheets: &[Sheet],
    planes: usize,
    around: &[TileId; 9],
    run: GroupSpan,
    shape: TileShape,
    window: &mut Window,
) {
    let (targets, halo_groups) = (window.as_chunks_mut::<GROUP_ROWS>().0, shape.halo_groups());
    // This counts from the top of the tiles above, so that it also says which three tiles to read.
    let top = GROUPS + run.first - halo_groups;
    for offset in 0..halo_groups {
        for offset in [offset, halo_groups + run.count + offset] {
            let three = side_by_side(sheets, planes, &around[(top + offset) / GROUPS * 3..]);
            targets[(run.at + offset) % WINDOW_GROUPS] = with_halo(three, top + offset, shape);
        }
    }
    let three = side_by_side(sheets, planes, &around[3..]);
    for offset in halo_groups..halo_groups + run.count {
        targets[(run.at + offset) % WINDOW_GROUPS] = with_halo(three, top + offset, shape);
    }
}

#[inline(always)]
fn side_by_side<'a>(sheets: &'a [Sheet], planes: usize, tiles: &[TileId]) -> [&'a Sheet; 3] {
    [
        &sheets[tiles[0] as usize * planes],
        &sheets[tiles[1] as usize * planes],
        &sheets[tiles[2] as usize * planes],
    ]
}

#[inline(always)]
fn with_halo([west, middle, east]: [&Sheet; 3], group: usize, shape: TileShape) -> Group {
    let (west, mut rows, east) = (west[group % GROUPS], middle[group % GROUPS], east[group % GROUPS]);
    for y in 0..GROUP_ROWS {
        rows[y] |= west[y] >> shape.width() | east[y] << shape.width();
    }
    rows
}

/// Copies a run out of the window, and adds to `changes`.
#[inline(always)]
fn scatter(
    window: &[u64],
    run: GroupSpan,
    shape: TileShape,
    old: &Sheet,
    new: &mut Sheet,
    mut changes: ChangedGroups,
) -> ChangedGroups {
    let groups = &window.as_chunks::<GROUP_ROWS>().0[run.at + shape.halo_groups()..][..run.count];
    for (offset, &rows) in groups.iter().enumerate() {
        let group = (run.first + offset) % GROUPS;
        let (mut rows, mut changed): (Group, Group) = (rows, old[group]);
        for y in 0..GROUP_ROWS {
            rows[y] &= shape.own_bits();
            changed[y] ^= rows[y];
        }
        new[group] = rows;
        changes.add(group, columns_of(&changed), shape);
    }
    changes
}

/// Marks which cells of a run's part of the window are `inside` the grid, and fills those that lie across a seam.
#[inline(never)]
fn gather_border(tiles: &Tiles, tile: TileId, run: GroupSpan, windows: &mut [Window], inside: &mut Window) {
    let (area, halo, first_row) = (tiles.area(tile), tiles.shape.halo, run.at * GROUP_ROWS);
    let rows = Area::new(
        area.left,
        area.top + (run.first * GROUP_ROWS) as i64,
        area.width(),
        (run.count * GROUP_ROWS) as i64,
    );
    let view = rows.grown(halo as i64);
    let inside = &mut inside[first_row..][..view.height() as usize];
    inside.fill(0);
    tiles.topology.for_each_piece(view, |piece, (left, top)| {
        if (view.left + left, view.top + top) == (piece.left, piece.top) {
            return inside[top as usize..][..piece.height() as usize]
                .fill(bits::low_mask(piece.width() as usize) << left);
        }
        for (area, planes) in tiles.within(piece) {
            let Some(shared) = area.intersection(&piece) else { continue };
            let (from, to) = (
                shared.shifted(halo as i64 - area.left, -area.top),
                shared.shifted(left - piece.left, top - piece.top),
            );
            for (window, sheet) in windows.iter_mut().zip(planes) {
                let targets = &mut window[first_row + to.top as usize..][..to.height() as usize];
                for (target, row) in targets.iter_mut().zip(&sheet.as_flattened()[from.top as usize..]) {
                    *target |= (row >> from.left & bits::low_mask(from.width() as usize)) << to.left;
                }
            }
        }
    });
}
