//! The cells on the card: sending them, launching kernels on them, and fetching them.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::card::{self, Card};
use super::kernel::GpuKernel;
use super::layout::LaunchLayout;
use crate::basics::{Rect, Result};
use crate::driver::Stop;
use crate::pattern::Board;

/// Cells come and go in pieces of this many words, so that no second copy of a board is needed. Tests have small ones,
/// which end in the middle of a row.
const PIECE_WORDS: usize = if cfg!(test) { 1001 } else { 1 << 20 };

/// Each slab has two buffers, its *sides*. A *round* launches a kernel on every slab, to read one side and write the
/// other, and then the sides swap.
#[derive(Clone, Copy, Default)]
pub(super) struct GpuRound {
    /// The side that has the present generation.
    pub side: usize,
    next_slab: usize,
    generations: usize,
}

pub(super) struct Launch {
    slab: usize,
    side: usize,
}

impl GpuRound {
    /// The next launch of so many `generations`, on one of so many `slabs`. A round of another length is begun again.
    pub fn launch(&mut self, generations: usize, slabs: usize) -> Launch {
        let launch = Launch {
            slab: if generations == self.generations { self.next_slab } else { 0 },
            side: self.side,
        };
        (self.next_slab, self.generations) = ((launch.slab + 1) % slabs, generations);
        self.side ^= usize::from(self.is_whole());
        launch
    }

    pub fn is_whole(&self) -> bool {
        self.next_slab == 0
    }
}

pub(super) struct Slab {
    pub description: wgpu::Buffer,
    pub sides: [wgpu::Buffer; 2],
}

pub(super) struct GpuBoards {
    pub card: Arc<Card>,
    pub layout: LaunchLayout,
    pub slabs: Vec<Slab>,
    pub round: GpuRound,
    /// For each slab, and each side that is read.
    bindings: Vec<[wgpu::BindGroup; 2]>,
}

impl GpuBoards {
    /// The `board` is all of them, one below the other.
    pub fn upload(card: &Arc<Card>, layout: LaunchLayout, board: &Board, stop: Stop<'_>) -> Result<Self> {
        let make_slab = |(slab, rows): (usize, &Range<usize>)| {
            stop.check()?;
            let description = card.buffer(12, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
            card.write(&description, 0, &layout.description(slab))?;
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
            let side = || card.buffer(rows.len() * layout.row_words(), usage);
            Ok(Slab { description, sides: [side()?, side()?] })
        };
        let slabs = layout.slabs.iter().enumerate().map(make_slab).collect::<Result<Vec<_>>>()?;
        let bind = |slab: usize, side: usize| {
            let ([above, below], Slab { description, sides }) = (layout.neighbours(slab), &slabs[slab]);
            let (above, below) = (&slabs[above].sides[side], &slabs[below].sides[side]);
            card.bind(&card.step_bindings, &[description, above, &sides[side], below, &sides[1 - side]])
        };
        let bindings =
            (0..slabs.len()).map(|slab| Ok([bind(slab, 0)?, bind(slab, 1)?])).collect::<Result<_>>()?;

        for (slab, piece) in pieces(&layout) {
            stop.check()?;
            let mut words = vec![0; piece.len()];
            for WordSpan { plane, x, y, place } in runs(&layout, slab, piece.clone()) {
                for (pair, x) in words[place].chunks_mut(2).zip((x..).step_by(64)) {
                    let cells = board.planes()[plane].read(x, y);
                    pair.iter_mut().zip([cells, cells >> 32]).for_each(|(word, half)| *word = half as u32);
                }
            }
            card.write(&slabs[slab].sides[0], piece.start, &words)?;
        }
        Ok(Self { card: card.clone(), layout, slabs, round: GpuRound::default(), bindings })
    }

    /// All the boards, one below the other in `rect`, unless they take more than `memory` bytes.
    pub fn download(&self, rect: &Rect, memory: usize) -> Result<Board> {
        let (layout, mut board) = (&self.layout, Board::blank(rect, self.layout.planes, memory)?);
        let planes = board.planes_mut()?;
        for (slab, piece) in pieces(layout) {
            let words = self.card.read(&self.slabs[slab].sides[self.round.side], piece.start, piece.len())?;
            for WordSpan { plane, x, y, place } in runs(layout, slab, piece) {
                for (pair, x) in words[place].chunks(2).zip((x..).step_by(64)) {
                    let cells = pair.iter().rfold(0, |cells, &word| cells << 32 | u64::from(word));
                    planes[plane].write(x, y, 32 * pair.len(), cells);
                }
            }
        }
        Ok(board)
    }

    /// Does the `launches`, after which the `round` is as given.
    pub fn run(&mut self, launches: &[(Launch, Arc<GpuKernel>)], round: GpuRound) -> Result<()> {
        self.card.check_alive()?;
        let outcome = self.card.run(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (Launch { slab, side }, kernel) in launches {
                pass.set_pipeline(&kernel.pipeline);
                pass.set_bind_group(0, &self.bindings[*slab][*side], &[]);
                card::dispatch(&mut pass, self.layout.lanes(*slab).div_ceil(kernel.writers));
            }
        });
        // Nobody can say how many of them were done, so the cells cannot be trusted again.
        outcome.map_err(|error| self.card.lose(error))?;
        self.round = round;
        Ok(())
    }
}

/// Each piece's slab, and its words in that.
fn pieces(layout: &LaunchLayout) -> impl Iterator<Item = (usize, Range<usize>)> {
    layout.slabs.iter().enumerate().flat_map(|(slab, rows)| {
        let words = rows.len() * layout.row_words();
        (0..words).step_by(PIECE_WORDS).map(move |start| (slab, start..words.min(start + PIECE_WORDS)))
    })
}

/// Words that follow each other both on the card and in a board.
struct WordSpan {
    plane: usize,
    x: usize,
    y: usize,
    /// In their piece.
    place: Range<usize>,
}

/// A *line* is one plane of one row of one board. A `piece` has a run for each line that it touches.
fn runs(layout: &LaunchLayout, slab: usize, piece: Range<usize>) -> impl Iterator<Item = WordSpan> {
    let LaunchLayout { boards, height, planes, words, .. } = *layout;
    let top = layout.slabs[slab].start;
    (piece.start / words..piece.end.div_ceil(words)).map(move |line| {
        let (start, end) = (piece.start.max(line * words), piece.end.min((line + 1) * words));
        let (board, plane, row) = (line % boards, line / boards % planes, line / boards / planes);
        WordSpan {
            plane,
            x: 32 * (start - line * words),
            y: board * height + top + row,
            place: start - piece.start..end - piece.start,
        }
    })
}
