//! One rectangle of the board, advanced by a whole sweep. The technique is called *temporal blocking*.
//!
//! Its rows, with their halo, stream through a scratch block. Each chunk of new rows lets every generation
//! advance by as many rows, and the generations trail one another by the rows that a cell looks ahead:
//!
//! ```text
//! finished, and written back  |###
//! generation 3                |   ###
//! generation 2                |     ###
//! generation 1                |       ###
//! just read from the board    |         ###
//!                             +--------------> rows
//! ```
//!
//! The kernel works in place, so all of these are the same few rows of cache. Its drift, up and to the left,
//! adds up over the sweep to exactly the halo, and so the part ends at the scratch block's corner.
//! A [ring](crate::kernel::RowForm) drifts round in a circle instead, and is turned back as it is written.

use std::ops::Range;

use super::layout::SweepLayout;
use crate::basics::{Area, Result, Topology, bits};
use crate::driver::Stop;
use crate::kernel::{Block, Plan, Spacing, Workspace, woven};
use crate::pattern::Bitmap;
use crate::simd::{Task, Vector, prefetch};
use crate::sys::Buffer;

pub(super) struct SweepPart {
    area: Area,
    /// The halo above and below, corners included, then to the left and to the right.
    halo: [SideCells; 4],
}

/// Cells beside a part, as they were before the sweep.
struct SideCells {
    area: Area,
    /// None are kept if there is nothing to save.
    planes: Vec<Bitmap>,
}

pub(super) struct Scratch {
    words: Buffer<u64>,
    rows: usize,
    /// A row on its way to or from being woven.
    plain: Buffer<u64>,
    pub workspace: Workspace,
}

impl Scratch {
    pub fn new(layout: &SweepLayout, plan: &Plan) -> Result<Self> {
        let stride = layout.stride;
        // With room for several chunks, the rows in flight are seldom moved back to the top.
        let rows = 2 * layout.halo
            + (4 * layout.halo)
                .next_multiple_of(layout.chunk_rows)
                .min(layout.band_rows.max(layout.chunk_rows));
        let words = Buffer::zeroed(plan.planes * Block::plane_words(stride, rows) + Block::SLACK)?;
        Ok(Self {
            words,
            rows,
            plain: Buffer::zeroed(stride)?,
            workspace: plan.workspace(64 * stride, layout.chunk_rows)?,
        })
    }
}

impl SweepPart {
    pub fn new(area: Area, layout: &SweepLayout, planes: usize) -> Result<Self> {
        let (beside, board) =
            (layout.halo_beside() as i64, Area::new(0, 0, layout.width as i64, layout.height as i64));
        let outer =
            Area { left: area.left - beside, right: area.right + beside, ..area.grown(layout.halo as i64) };
        let side = |area: Area, is_needed: bool| -> Result<SideCells> {
            let count =
                if is_needed && (layout.joined || area.intersection(&board).is_some()) { planes } else { 0 };
            let planes = (0..count).map(|_| Bitmap::new(area.width() as usize, area.height() as usize));
            Ok(SideCells { area, planes: planes.collect::<Result<_>>()? })
        };
        let halo = [
            side(Area { bottom: area.top, ..outer }, !layout.wraps_on_itself)?,
            side(Area { top: area.bottom, ..outer }, !layout.wraps_on_itself)?,
            side(Area { left: outer.left, right: area.left, ..area }, beside > 0)?,
            side(Area { left: area.right, right: outer.right, ..area }, beside > 0)?,
        ];
        Ok(Self { area, halo })
    }

    pub fn height(&self) -> usize {
        self.area.height() as usize
    }

    pub fn save_halo(&mut self, board: &[Bitmap], topology: Topology) {
        for side in self.halo.iter_mut().filter(|side| !side.planes.is_empty()) {
            topology.for_each_piece(side.area, |piece, place| {
                side.planes.iter_mut().zip(board).for_each(|(saved, plane)| saved.paste(plane, piece, place));
            });
        }
    }

    /// `rows` are the part's own rows of the board, one plane after another. If there is a `stop` and it fails, they
    /// are left half done.
    pub fn advance(
        &self,
        rows: &mut [&mut [u64]],
        layout: &SweepLayout,
        plan: &Plan,
        parity: usize,
        scratch: &mut Scratch,
        stop: Option<Stop<'_>>,
    ) -> Result<()> {
        plan.instructions.run(Advance { part: self, rows, layout, plan, parity, scratch, stop })
    }
}

impl SideCells {
    #[inline(always)]
    fn copy_row(&self, plane: usize, y: usize, words: &mut [u64], start: usize) {
        match self.planes.get(plane) {
            Some(saved) => saved.copy_row_to(y, words, start),
            None => bits::clear(words, start..start + self.area.width() as usize),
        }
    }
}

struct Advance<'a, 'b> {
    part: &'a SweepPart,
    rows: &'a mut [&'b mut [u64]],
    layout: &'a SweepLayout,
    plan: &'a Plan,
    parity: usize,
    scratch: &'a mut Scratch,
    stop: Option<Stop<'a>>,
}

impl Task for Advance<'_, '_> {
    type Output = Result<()>;

    /// Rows are numbered from the top of the halo. Row `base` is the first in the scratch block.
    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { part, rows, layout, plan, parity, scratch, stop } = self;
        let (width, height, halo) = (part.area.width() as usize, part.height(), layout.halo);
        let stride = layout.stride_for(width, plan);
        let mut block = Block {
            words: &mut scratch.words,
            row_bits: 64 * stride,
            plane_words: Block::plane_words(stride, scratch.rows),
            form: layout.form,
        };
        let (is_woven, is_ring) = (layout.form.spacing == Spacing::Woven, layout.form.ring_words.is_some());
        let row_words = if is_ring { width / 64 + 1 } else { stride };
        let plain = &mut scratch.plain[..row_words];
        let mut base = 0;
        for first in (0..height + 2 * halo).step_by(layout.chunk_rows) {
            if let Some(stop) = &stop {
                stop.check()?;
            }
            let end = (first + layout.chunk_rows).min(height + 2 * halo);
            // The rows of this chunk that a generation can reach when it has drifted so far.
            let reached = |drift: usize| first.saturating_sub(2 * drift)..end.saturating_sub(2 * drift);
            if end - base > scratch.rows {
                let oldest = reached(halo).start;
                for plane in block.words.chunks_mut(block.plane_words).take(plan.planes) {
                    plane.copy_within((oldest - base) * stride..(first - base) * stride, 0);
                }
                base = oldest;
            }

            for (plane, own) in rows.chunks(height).enumerate() {
                for row in first..end {
                    let words =
                        &mut block.words[plane * block.plane_words + (row - base) * stride..][..row_words];
                    if is_woven {
                        load(part, layout, own, plane, row, plain);
                        woven::weave::<V>(plain, words);
                    } else {
                        load(part, layout, own, plane, row, words);
                    }
                }
            }
            let mut next_chunk = rows[..height].iter().skip(end.saturating_sub(halo)).take(layout.chunk_rows);
            for generation in 0..layout.depth {
                // A row a generation comes from memory unnoticed, where a whole chunk would be waited for.
                next_chunk.next().into_iter().flat_map(|row| row.iter().step_by(8)).for_each(prefetch);
                let drift = (generation + 1) * plan.range;
                if reached(drift).is_empty() {
                    break;
                }
                let rows = reached(drift).start - base..reached(drift).end - base;
                if layout.walled {
                    // Where the board lies in the scratch block just now.
                    let (x, y) = (
                        halo as i64 - drift as i64 - part.area.left,
                        halo as i64 - (drift + base) as i64 - part.area.top,
                    );
                    let board = Area::new(x, y, layout.width as i64, layout.height as i64);
                    step_within_walls(
                        plan,
                        parity + generation,
                        &mut block,
                        rows,
                        board,
                        &mut scratch.workspace,
                    );
                } else {
                    plan.step_block(parity + generation, &mut block, rows, &mut scratch.workspace);
                }
            }
            for (plane, own) in rows.chunks_mut(height).enumerate() {
                for row in reached(halo) {
                    let mut words =
                        &block.words[plane * block.plane_words + (row - base) * stride..][..row_words];
                    if is_woven {
                        woven::unweave::<V>(words, plain);
                        words = plain;
                    }
                    // A ring has no halo to drift across, and so has turned.
                    let turned = if is_ring { halo } else { 0 };
                    bits::copy(own[row], turned, words, 0, width - turned);
                    bits::copy(own[row], 0, words, width - turned, turned);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn load(
    part: &SweepPart,
    layout: &SweepLayout,
    own: &[&mut [u64]],
    plane: usize,
    row: usize,
    words: &mut [u64],
) {
    let ([above, below, left, right], halo, height) = (&part.halo, layout.halo, own.len());
    let y = match row.checked_sub(halo) {
        Some(y) if y < height => y,
        _ if layout.wraps_on_itself => (row + halo * (height - 1)) % height,
        Some(y) => return below.copy_row(plane, y - height, words, 0),
        None => return above.copy_row(plane, row, words, 0),
    };
    let (width, beside) = (part.area.width() as usize, layout.halo_beside());
    left.copy_row(plane, y, words, 0);
    bits::copy(words, beside, own[y], 0, width);
    right.copy_row(plane, y, words, beside + width);
}

/// Steps those of `rows` that are on the `board`, and clears a wall around it as thick as the rule's range.
/// What happens beyond that wall cannot matter.
#[inline(always)]
fn step_within_walls(
    plan: &Plan,
    generation: usize,
    block: &mut Block<'_>,
    rows: Range<usize>,
    board: Area,
    workspace: &mut Workspace,
) {
    let (outer, stride) = (board.grown(plan.range as i64), block.row_bits / 64);
    let among_rows = |y: i64| y.clamp(rows.start as i64, rows.end as i64) as usize;
    let among_columns = |x: i64| x.clamp(0, 64 * stride as i64) as usize;
    let inside = among_rows(board.top)..among_rows(board.bottom);
    if !inside.is_empty() {
        plan.step_block(generation, block, inside.clone(), workspace);
    }
    for plane in block.words.chunks_mut(block.plane_words).take(plan.planes) {
        for (top, bottom) in [(outer.top, board.top), (board.bottom, outer.bottom)] {
            plane[among_rows(top) * stride..among_rows(bottom) * stride].fill(0);
        }
        for (left, right) in [(outer.left, board.left), (board.right, outer.right)] {
            let columns = among_columns(left)..among_columns(right);
            let clear = |(word, mask): (usize, u64)| {
                inside.clone().for_each(|row| plane[row * stride + word] &= !mask);
            };
            if block.form.spacing == Spacing::Woven {
                columns.filter_map(|x| woven::locate(x, stride)).for_each(clear);
            } else {
                bits::masks(columns).for_each(clear);
            }
        }
    }
}
