//! Leaves, and the base of the recursion: four leaves in, their centre some generations later out.
//!
//! A cheap rule has large leaves, since the vector kernel redoes a 64×64 square sooner than memory can recall
//! its parts. Other rules have small ones, and so remember more. In each plane:
//!
//! ```text
//! 32×32: word i of 16 is [ row i | row i + 16 ]        8×8: one word, [ row 0 | row 1 | .. | row 7 ]
//! ```
//!
//! On a grid with dead edges a leaf has one more plane, which is set inside the grid. The walls are then part of
//! the pattern, and the recursion needs to know nothing about them.

use crate::error::Result;
use crate::kernel::{Block, Plan, Window, Workspace};
use crate::pattern::tree::Square;
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

const LOW_HALF: u64 = u32::MAX as u64;

/// The most words in a leaf.
pub(super) const LONGEST: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct LeafShape {
    /// 5 or 3.
    pub level: u32,
    /// With the plane for the walls, if there is one.
    pub planes: usize,
    pub walled: bool,
}

impl LeafShape {
    pub fn new(plan: &Plan, walled: bool) -> Self {
        Self { level: if plan.is_cheap() { 5 } else { 3 }, planes: plan.planes + usize::from(walled), walled }
    }

    pub fn words(&self) -> usize {
        self.planes << (2 * self.level - 6)
    }

    /// The leaf whose top-left cell is `(x, y)` in `planes`.
    pub fn cut(&self, planes: &[Square], x: usize, y: usize) -> [u64; LONGEST] {
        let mut words = [0; LONGEST];
        for (plane, rows) in planes.iter().enumerate() {
            if self.level == 5 {
                (0..16).for_each(|row| {
                    words[16 * plane + row] = u64::from(rows[row]) | u64::from(rows[row + 16]) << 32
                });
            } else {
                words[plane] = u64::from_le_bytes(std::array::from_fn(|row| (rows[y + row] >> x) as u8));
            }
        }
        words
    }

    /// The reverse of [`Self::cut`], for as many planes as are given.
    pub fn paste(&self, words: &[u64], planes: &mut [Square], x: usize, y: usize) {
        for (plane, rows) in planes.iter_mut().enumerate() {
            if self.level == 5 {
                *rows = std::array::from_fn(|row| (words[16 * plane + row % 16] >> (row / 16 * 32)) as u32);
            } else {
                rows[y..]
                    .iter_mut()
                    .zip(words[plane].to_le_bytes())
                    .for_each(|(row, byte)| *row |= u32::from(byte) << x);
            }
        }
    }
}

/// One thread's room for the base cases of one node.
pub(super) struct Bench {
    pub room: Room,
    pub results: Buffer<[u64; LONGEST]>,
}

pub(super) struct Room {
    windows: Buffer<Window>,
    workspace: Workspace,
}

impl Bench {
    pub fn new(plan: &Plan) -> Result<Self> {
        let room = Room { windows: Buffer::zeroed(2)?, workspace: Workspace::new(plan, 16, 16)? };
        Ok(Self { room, results: Buffer::zeroed(9)? })
    }
}

/// Writes to `result` the centre of `leaves` after `generations`, which is at most half a leaf's side.
pub(super) struct BaseCase<'a> {
    pub plan: &'a Plan,
    pub shape: LeafShape,
    pub leaves: [&'a [u64]; 4],
    pub parity: usize,
    pub generations: usize,
    pub room: &'a mut Room,
    pub result: &'a mut [u64; LONGEST],
}

impl Task for BaseCase<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        if self.shape.level == 5 { self.large::<V>() } else { self.small() }
    }
}

impl BaseCase<'_> {
    #[inline(always)]
    fn large<V: Vector>(self) {
        let Self { plan, shape, leaves, parity, generations, room, result } = self;
        let (cells, walls) = room.windows.split_at_mut(1);
        join_large::<V>(leaves, 0, &mut cells[0]);
        if shape.walled {
            join_large::<V>(leaves, 16, &mut walls[0]);
            centre_large::<V>(&walls[0], &mut result[16..]);
        }
        let inside = walls.first().filter(|walls| shape.walled && **walls != [!0; 64]);
        plan.step_window::<V>(parity, generations, cells, inside, &mut room.workspace);
        centre_large::<V>(&cells[0], result);
    }

    /// The window is 16×16, in four words a plane.
    #[inline(always)]
    fn small(self) {
        let Self { plan, shape, leaves: [nw, ne, sw, se], parity, generations, room, result } = self;
        let join = |plane: usize| {
            let rows = |west: u64, east: u64| spread(west) | spread(east) << 8;
            let (nw, ne, sw, se) = (nw[plane], ne[plane], sw[plane], se[plane]);
            [rows(nw, ne), rows(nw >> 32, ne >> 32), rows(sw, se), rows(sw >> 32, se >> 32)]
        };
        let centre = |window: &[u64]| squeeze(window[1] >> 4) | squeeze(window[2] >> 4) << 32;
        let words = room.windows.as_flattened_mut();
        (0..plan.planes).for_each(|plane| words[4 * plane..][..4].copy_from_slice(&join(plane)));
        let walls = shape.walled.then(|| join(plan.planes));
        let mut block = Block { words, row_bits: 16, plane_words: 4 };
        plan.step_square(
            parity,
            generations,
            &mut block,
            walls.as_ref().map(|walls| &walls[..]),
            &mut room.workspace,
        );
        (0..plan.planes).for_each(|plane| result[plane] = centre(&block.words[4 * plane..]));
        result[plan.planes] = walls.map_or(0, |walls| centre(&walls));
    }
}

#[inline(always)]
fn join_large<V: Vector>(leaves: [&[u64]; 4], first: usize, window: &mut Window) {
    let low = V::splat(LOW_HALF);
    for half in 0..2 {
        let (west, east) = (&leaves[2 * half][first..first + 16], &leaves[2 * half + 1][first..first + 16]);
        for row in (0..16).step_by(V::LANES) {
            let (west, east) = (V::load(&west[row..]), V::load(&east[row..]));
            (west & low | east.shift_up(32)).store(&mut window[32 * half + row..]);
            (west.shift_down(32) | east.and_not(low)).store(&mut window[32 * half + 16 + row..]);
        }
    }
}

#[inline(always)]
fn centre_large<V: Vector>(window: &Window, leaf: &mut [u64]) {
    for row in (0..16).step_by(V::LANES) {
        let (upper, lower) = (V::load(&window[16 + row..]), V::load(&window[32 + row..]));
        V::splat(LOW_HALF).select(upper.shift_down(16), lower.shift_up(16)).store(&mut leaf[row..]);
    }
}

/// Moves the four low bytes to every other byte.
#[inline(always)]
fn spread(rows: u64) -> u64 {
    let pairs = (rows & LOW_HALF | rows << 16 & 0x0000_ffff_0000_0000) & 0x0000_ffff_0000_ffff;
    (pairs | pairs << 8) & 0x00ff_00ff_00ff_00ff
}

/// The reverse of [`spread`].
#[inline(always)]
fn squeeze(rows: u64) -> u64 {
    let bytes = rows & 0x00ff_00ff_00ff_00ff;
    let pairs = (bytes | bytes >> 8) & 0x0000_ffff_0000_ffff;
    (pairs | pairs >> 16) & LOW_HALF
}
