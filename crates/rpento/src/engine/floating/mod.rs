//! Stepping a soup with windows that float.
//!
//! Most of a soup is at rest for most of its life, and the rest is a few reactions of some 20 cells across. Tiles cut
//! through those, and pay for both halves. Here each window is put where it is needed. The board keeps a list of
//! rectangles around the cells that the last step changed, and the next step computes only what those can affect:
//!
//! ```text
//! <------------- 64 columns ------------->
//! +--------------------------------------+
//! |                 halo                 |   4 rows that are read, and spoilt
//! |   +------------------------------+   |
//! |   |      what may change now     |   |   4 rows
//! |   |         +---------+          |   |
//! |   |         | changes |          |   |
//! |   |         +---------+          |   |
//! |   +------------------------------+   |
//! +--------------------------------------+
//! ```
//!
//! As with [tiles](crate::engine::tiled), a step is 4 generations, so that all of period 1, 2 or 4 sleeps. The windows
//! are stacked into one [column](crate::kernel::Plan::step_column), and all are read before any is written back.

mod bitmap;
#[cfg(test)]
mod tests;

pub(crate) use bitmap::{CENTRE, SoupBitmap, USABLE};

use crate::basics::{Area, Result, bits};
use crate::kernel::{Plan, Workspace};
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

/// The most generations in a step, which is also how far a change can spread in one, and so the width of the halo.
pub(crate) const STEP: i64 = 4;

/// The widest rectangle of changes. It leaves a column to spare, so that every window can start at an odd one.
const WIDEST: i64 = 64 - 4 * STEP - 1;

/// Two rectangles are not merged into one that is wider than this, so that two ships side by side can still be looked at
/// in one word, with the space around them.
const WIDEST_MERGED: i64 = 44;

/// Two rectangles with more rows than this between them are cheaper apart, although each then needs its own margins.
const LONGEST_GAP: i64 = 4 * STEP;

/// The rows of a piece are a multiple of this, which is the lanes of the longest vector, and the rows of two halos.
const GRAIN: usize = 8;

/// A rectangle around some cells that the last step changed.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub area: Area,
    /// A hash of which of its rows and columns changed. It does not depend on where they are.
    pub shape: u64,
}

/// Some rows that are being stepped. With its halo, it starts at `(x, y)` on the board and at `first_row` in the column.
#[derive(Clone, Copy)]
struct Piece {
    x: i64,
    y: i64,
    first_row: usize,
    /// Without the halo. There are 64 at most.
    rows: usize,
}

/// The cells of a two-state rule of range 1.
pub(crate) struct SoupBoard {
    pub cells: SoupBitmap,
    /// A cell that is farther than a step from all of these would not be changed by a step like the last.
    pub changes: Vec<Change>,
    /// It holds all the cells that have been alive at the end of a step.
    pub used: Area,
    pieces: Vec<Piece>,
    column: Buffer<u64>,
    pub workspace: Workspace,
}

impl SoupBoard {
    pub fn new(plan: &Plan) -> Result<Self> {
        let (changes, pieces, column) = (Vec::new(), Vec::new(), Buffer::zeroed(1024)?);
        Ok(Self {
            cells: SoupBitmap::new()?,
            changes,
            used: USABLE,
            pieces,
            column,
            workspace: plan.workspace(64, 64)?,
        })
    }

    /// Clears the board, for cells that will be in `area`.
    pub fn restart(&mut self, area: Area) {
        self.cells.clear_around(self.used);
        self.used = area;
        self.changes.clear();
        self.wake(area);
    }

    /// Has the next step look at all of `area`.
    pub fn wake(&mut self, area: Area) {
        self.used = self.used.hull(&area);
        self.changes.extend(area.tiles(WIDEST, area.height()).map(|area| Change { area, shape: 0 }));
    }

    /// Whether the cells are far enough from the edges for another step.
    pub fn has_room(&self) -> bool {
        USABLE.hull(&self.used) == USABLE
    }

    /// Advances by a whole step, from an even generation.
    pub fn step(&mut self, plan: &Plan) -> Result<()> {
        plan.instructions.run(SoupStep::<{ STEP as usize }> { board: self, plan, parity: 0 })
    }

    /// Advances by one generation, from this one. The board must have been restarted since its last whole step.
    pub fn step_once(&mut self, plan: &Plan, generation: usize) -> Result<()> {
        // What one of two kernels leaves alone, the other may not.
        if plan.alternates() {
            self.changes.clear();
            self.wake(self.used);
        }
        plan.instructions.run(SoupStep::<1> { board: self, plan, parity: generation % 2 })
    }

    /// The `(x, y)` of the live cells, by rows.
    pub fn live_cells(&self) -> impl Iterator<Item = (i64, i64)> {
        self.used.tiles(64, 1).flat_map(|Area { left, top, .. }| {
            bits::ones(self.cells.row(left, top)).map(move |x| (left + x as i64, top))
        })
    }

    /// Copies the surroundings of each change into the column. Gives the rows that they take.
    #[inline(always)]
    fn gather<V: Vector>(&mut self) -> Result<usize> {
        self.pieces.clear();
        let mut first_row = 0;
        for Change { area, .. } in &self.changes {
            // An odd column is never the first of a strip, so neither of the two shifts below is by a whole word.
            let (x, y) = ((((area.left + area.right) >> 1) - 32) | 1, area.top - 2 * STEP);
            let rows = ((area.bottom - y) as usize).next_multiple_of(GRAIN);
            if self.column.len() < first_row + rows + GRAIN {
                self.column.resize(2 * (first_row + rows + GRAIN))?;
            }
            let [left, right] = self.cells.strips(x, y, rows + GRAIN);
            let (shift, sources) =
                (x as u32 % 64, left.chunks_exact(V::LANES).zip(right.chunks_exact(V::LANES)));
            for (words, (left, right)) in self.column[first_row..].chunks_exact_mut(V::LANES).zip(sources) {
                (V::load(left).shift_down(shift) | V::load(right).shift_up(64 - shift)).store(words);
            }
            for done in (0..rows).step_by(64) {
                self.pieces.push(Piece {
                    x,
                    y: y + done as i64,
                    first_row: first_row + done,
                    rows: (rows - done).min(64),
                });
            }
            first_row += rows + GRAIN;
        }
        Ok(first_row)
    }

    /// Writes back a `piece`, which has drifted down by so many rows, and notes what it changes. Where two pieces
    /// overlap, the second finds nothing left to change, so no change is noted twice.
    #[inline(always)]
    fn write_back<V: Vector>(&mut self, Piece { x, y, first_row, rows }: Piece, drift: usize) {
        let (shift, top) = (x as u32 % 64, y + STEP);
        let unspoilt = V::splat(bits::low_mask(64 - 2 * STEP as usize) << STEP);
        let window = &self.column[first_row + STEP as usize + drift..][..rows];
        let [left, right] = self.cells.strips(x, top, rows);
        let targets = left.chunks_exact_mut(V::LANES).zip(right.chunks_exact_mut(V::LANES));
        let (mut changed_rows, mut changed_columns) = (0, V::splat(0));
        for (index, (words, (left, right))) in window.chunks_exact(V::LANES).zip(targets).enumerate() {
            let (old_left, old_right) = (V::load(left), V::load(right));
            let changed =
                (V::load(words) ^ (old_left.shift_down(shift) | old_right.shift_up(64 - shift))) & unspoilt;
            (old_left ^ changed.shift_up(shift)).store(left);
            (old_right ^ changed.shift_down(64 - shift)).store(right);
            changed_rows |= changed.nonzero_lanes() << (index * V::LANES);
            changed_columns = changed_columns | changed;
        }
        let mut lanes = [0; GRAIN];
        changed_columns.store(&mut lanes);
        let changed_columns = lanes.into_iter().fold(0, |any, lane| any | lane);
        while changed_rows != 0 {
            let band = first_band(changed_rows, LONGEST_GAP as u32);
            changed_rows ^= band;
            let left_part = part_that_fits(changed_columns);
            self.note(x, top, left_part, band);
            if left_part != changed_columns {
                self.note(x, top, changed_columns ^ left_part, band);
            }
        }
    }

    /// Notes changes in some `columns` and `rows`, which are counted from `(x, y)`.
    #[inline(always)]
    fn note(&mut self, x: i64, y: i64, columns: u64, rows: u64) {
        let (left, top) = (columns.trailing_zeros(), rows.trailing_zeros());
        let area = Area {
            left: x + i64::from(left),
            top: y + i64::from(top),
            right: x + 64 - i64::from(columns.leading_zeros()),
            bottom: y + 64 - i64::from(rows.leading_zeros()),
        };
        let shape = mix(mix(0, columns >> left), rows >> top);
        self.used = self.used.hull(&area);
        for other in &mut self.changes {
            let both = other.area.hull(&area);
            if (both.width() <= WIDEST_MERGED)
                & (both.height() <= other.area.height() + LONGEST_GAP + area.height())
            {
                *other = Change { area: both, shape: other.shape.wrapping_add(shape) };
                return;
            }
        }
        self.changes.push(Change { area, shape });
    }
}

/// Adds a `word` to a `hash`, by Fibonacci hashing. The high bits of the result are the best.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The lowest bits of `bits` up to the first `gap` of zeros, which is a power of two long.
#[inline(always)]
fn first_band(bits: u64, gap: u32) -> u64 {
    let mut smeared = bits | bits << 1;
    for doubling in 1..gap.ilog2() {
        smeared |= smeared << (1 << doubling);
    }
    // Adding its lowest bit carries through the lowest run of ones, and clears just that.
    bits & !smeared.wrapping_add(bits & bits.wrapping_neg())
}

/// All the `columns` if they are few enough for one rectangle. Otherwise a first part that is, and leaves a rest that is.
#[inline(always)]
fn part_that_fits(columns: u64) -> u64 {
    let fits = |columns: u64| i64::from(columns.leading_zeros() + columns.trailing_zeros()) >= 64 - WIDEST;
    if fits(columns) {
        return columns;
    }
    // A cut at a gap keeps each reaction whole.
    let band = first_band(columns, 8);
    if fits(band) && fits(columns ^ band) { band } else { columns & bits::low_mask(32) }
}

struct SoupStep<'a, const GENERATIONS: usize> {
    board: &'a mut SoupBoard,
    plan: &'a Plan,
    parity: usize,
}

impl<const GENERATIONS: usize> Task for SoupStep<'_, GENERATIONS> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { board, plan, parity } = self;
        let rows = board.gather::<V>()?;
        if rows > 0 {
            plan.step_column::<V, GENERATIONS>(parity, &mut board.column[..rows], &mut board.workspace);
        }
        board.changes.clear();
        for piece in 0..board.pieces.len() {
            board.write_back::<V>(board.pieces[piece], GENERATIONS);
        }
        Ok(())
    }
}
