//! Leaves, and the base of the recursion: four leaves in, their centre some generations later out.
//!
//! The cheaper a rule is, the larger its leaves, since its kernel steps a square again sooner than memory can recall
//! the square's parts. A leaf has a side of 8, 16 or 32. In each plane its top and bottom halves are interleaved, so
//! that a mask and a shift join two leaves side by side:
//!
//! ```text
//! side 32, word i of 16    [ row i | row i + 16 ]
//! side 16, word i of 4     [ row 2i | row 2i + 8 | row 2i + 1 | row 2i + 9 ]
//! side 8, the only word    [ row 0 | row 4 | row 1 | row 5 | row 2 | row 6 | row 3 | row 7 ]
//! ```
//!
//! On a grid with dead edges a leaf has one more plane, which is set inside the grid. The walls are then part of
//! the pattern, and the recursion needs to know nothing about them.
#![allow(unsafe_code)]

use super::store::{Id, key_of};
use super::table::NodeTable;
use crate::basics::{Result, bits};
use crate::engine::Setting;
use crate::kernel::{Plan, Stack, Window, Workspace};
use crate::pattern::tree::Square;
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

/// The most nodes that the recursion takes at once. Nine times as many fit in the bits of a `u128`.
pub(super) const BATCH: usize = 14;

/// The most words in a leaf.
pub(super) const LONGEST: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct LeafShape {
    /// From 3 to 5.
    pub level: u32,
    /// With the plane for the walls, if there is one.
    pub planes: usize,
    pub walled: bool,
}

impl LeafShape {
    pub fn new(Setting { plan, grid, .. }: &Setting) -> Self {
        let walled = grid.is_bounded() && grid.topology.has_dead_edges();
        let planes = plan.planes + usize::from(walled);
        let level = match plan.planes {
            1 if plan.is_life_like() => 5,
            1 if plan.is_compiled() && plan.lookup().is_none() => 4,
            _ => 3,
        };
        let fits = |&level: &u32| planes << (2 * level - 6) <= LONGEST;
        Self {
            level: (3..=level).rfind(fits).expect("a small leaf has a word for each plane"),
            planes,
            walled,
        }
    }

    pub fn words(&self) -> usize {
        self.planes << (2 * self.level - 6)
    }

    /// The bit at which a `row` of a `plane` starts.
    fn start_of(&self, plane: usize, row: usize) -> usize {
        let side = 1 << self.level;
        side * (side * plane + 2 * (row % (side / 2)) + row / (side / 2))
    }

    /// The leaf whose top-left cell is `(x, y)` in `planes`.
    pub fn cut(&self, planes: &[Square], x: usize, y: usize) -> [u64; LONGEST] {
        let (mut words, side) = ([0; LONGEST], 1 << self.level);
        for (plane, rows) in planes.iter().enumerate() {
            for (row, &cells) in rows[y..y + side].iter().enumerate() {
                let start = self.start_of(plane, row);
                words[start / 64] |= (u64::from(cells >> x) & bits::low_mask(side)) << (start % 64);
            }
        }
        words
    }

    /// The reverse of [`Self::cut`], for as many planes as are given.
    pub fn paste(&self, words: &[u64], planes: &mut [Square], x: usize, y: usize) {
        let side = 1 << self.level;
        for (plane, rows) in planes.iter_mut().enumerate() {
            for (row, cells) in rows[y..y + side].iter_mut().enumerate() {
                let start = self.start_of(plane, row);
                *cells |= ((words[start / 64] >> (start % 64) & bits::low_mask(side)) << x) as u32;
            }
        }
    }
}

/// One thread's room for a batch of base cases.
pub(super) struct LeafScratch {
    pub results: Buffer<[u64; LONGEST]>,
    windows: Buffer<Window>,
    pub workspace: Workspace,
}

impl LeafScratch {
    pub fn new(plan: &Plan) -> Result<Self> {
        let (results, windows) = (Buffer::zeroed(BATCH)?, Buffer::zeroed(plan.planes + 2)?);
        // A survey for streams steps a window as a block, whose rows may be padded.
        Ok(Self { results, windows, workspace: plan.workspace(64 * plan.padded_row(1), 64)? })
    }
}

/// Writes to the scratch the centre of each four leaves after `generations`, which is at most half a leaf's side.
pub(super) struct BaseCases<'a> {
    pub plan: &'a Plan,
    pub shape: LeafShape,
    pub leaves: NodeTable<'a>,
    /// The children of nodes in the table.
    pub cases: &'a [[Id; 4]],
    pub parity: usize,
    pub generations: usize,
    pub scratch: &'a mut LeafScratch,
}

impl Task for BaseCases<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.shape.level {
            3 => self.with_side::<V, 8, 1>(),
            4 => self.with_side::<V, 16, 4>(),
            _ => self.with_side::<V, 32, 16>(),
        }
    }
}

#[inline(always)]
fn keys<'a>(leaves: &NodeTable<'a>, [nw, ne, sw, se]: [Id; 4], words: usize) -> [&'a [u64]; 4] {
    // SAFETY: these ids are the children of a node in the table, and a node is made only of published ids.
    unsafe {
        [
            key_of(leaves, nw, words),
            key_of(leaves, ne, words),
            key_of(leaves, sw, words),
            key_of(leaves, se, words),
        ]
    }
}

impl BaseCases<'_> {
    /// A plane of a leaf has so many `WORDS`. As many cases as fit are stacked in the windows, to fill the vectors.
    #[inline(always)]
    fn with_side<V: Vector, const SIDE: usize, const WORDS: usize>(self) {
        let Self { plan, shape, leaves, cases, parity, generations, scratch } = self;
        let (windows, walls) = scratch.windows.split_at_mut(plan.planes + 1);
        let per_window = 64 / (4 * WORDS);
        for (cases, results) in cases.chunks(per_window).zip(scratch.results.chunks_mut(per_window)) {
            for (index, &case) in cases.iter().enumerate() {
                let keys = keys(&leaves, case, shape.words());
                let targets = windows[..plan.planes].iter_mut().chain(&mut *walls);
                for (plane, window) in targets.take(shape.planes).enumerate() {
                    join::<SIDE, WORDS>(keys, plane, &mut window[4 * WORDS * index..]);
                }
            }
            let words = 4 * WORDS * cases.len();
            let inside = walls.first().filter(|walls| shape.walled && walls[..words] != [!0; 64][..words]);
            let stack = Stack { windows, side: 2 * SIDE, height: 2 * SIDE * cases.len(), inside };
            let drift = 2 * SIDE * plan.step_stack::<V>(parity, generations, stack, &mut scratch.workspace);
            if !drift.is_multiple_of(64) {
                for window in &mut windows[..plan.planes] {
                    let drifted = *window;
                    bits::copy(window, 0, &drifted, drift % 64, 64 * words - drift % 64);
                }
            }
            for (index, result) in results[..cases.len()].iter_mut().enumerate() {
                for (plane, leaf) in result.as_chunks_mut::<WORDS>().0[..shape.planes].iter_mut().enumerate()
                {
                    let window = if plane < plan.planes { &windows[plane][drift / 64..] } else { &walls[0] };
                    *leaf = centre::<SIDE, WORDS>(&window[4 * WORDS * index..]);
                }
            }
        }
    }
}

/// The bits of a leaf's word that are of its top half. In a word of a case, they are the left half.
const fn first_halves(side: usize) -> u64 {
    u64::MAX / ((1 << side) + 1)
}

/// Writes one `plane` of four leaves as a `square` of twice their side, row by row.
#[inline(always)]
fn join<const SIDE: usize, const WORDS: usize>(leaves: [&[u64]; 4], plane: usize, square: &mut [u64]) {
    let (first, quarters) = (first_halves(SIDE), square.as_chunks_mut::<WORDS>().0);
    for half in 0..2 {
        let west = leaves[2 * half].as_chunks::<WORDS>().0[plane];
        let east = leaves[2 * half + 1].as_chunks::<WORDS>().0[plane];
        let (mut upper, mut lower) = ([0; WORDS], [0; WORDS]);
        for word in 0..WORDS {
            upper[word] = west[word] & first | east[word] << SIDE & !first;
            lower[word] = west[word] >> SIDE & first | east[word] & !first;
        }
        (quarters[2 * half], quarters[2 * half + 1]) = (upper, lower);
    }
}

/// The middle of such a square, as a leaf.
#[inline(always)]
fn centre<const SIDE: usize, const WORDS: usize>(square: &[u64]) -> [u64; WORDS] {
    let (first, quarters, mut leaf) = (first_halves(SIDE), square.as_chunks::<WORDS>().0, [0; WORDS]);
    let (upper, lower) = (quarters[1], quarters[2]);
    for word in 0..WORDS {
        leaf[word] = upper[word] >> (SIDE / 2) & first | lower[word] << (SIDE / 2) & !first;
    }
    leaf
}
