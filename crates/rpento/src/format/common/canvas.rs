//! Where the readers of sparse formats put their cells.

use crate::basics::{Area, Error, Int, Rect, Result, bits, limits};
use crate::driver::Stop;
use crate::pattern::tree::{Node, SetOperation, Tree, TreeBuilder};
use crate::pattern::{Bitmap, Board, Cells};
use crate::sys::budget;

/// A run this long is drawn as a rectangle of shared nodes, so that a few bytes cannot ask for gigabytes.
const LONG_RUN: i64 = 1024;
const BYTES_PER_LONG_RUN: usize = 4096;

pub struct Canvas {
    /// Covers the size that the file states, if the file is long enough to make that likely. Else it is empty.
    planes: Vec<Bitmap>,
    board: Area,
    /// Whatever falls outside the board.
    builder: TreeBuilder,
    long_runs: Vec<(Area, u8)>,
    memory: usize,
}

impl Canvas {
    pub fn new(memory: usize) -> Self {
        Self {
            planes: Vec::new(),
            board: Area::new(0, 0, 0, 0),
            builder: TreeBuilder::within(memory),
            long_runs: Vec::new(),
            memory,
        }
    }

    /// For a file of `bytes` that says that its cells start at (0, 0) and are `width` by `height`.
    pub fn expecting(width: u64, height: u64, planes: usize, bytes: usize, memory: usize) -> Result<Self> {
        let cells = width.saturating_mul(height);
        let mut canvas = Self::new(memory);
        if cells > 0 && cells / 64 <= bytes as u64 && cells / 8 <= (memory / planes) as u64 {
            canvas.planes =
                (0..planes).map(|_| Bitmap::new(width as usize, height as usize)).collect::<Result<_>>()?;
            canvas.board = canvas.planes[0].area();
        }
        Ok(canvas)
    }

    /// Gives `state` to the cells from `(x, y)` whose bits are set in `cells`.
    #[inline(always)]
    pub fn put(&mut self, x: i64, y: i64, cells: u64, state: u8) -> Result<()> {
        if cells == 0 {
            return Ok(());
        }
        if x >= 0 && self.board.contains(x + i64::from(cells.ilog2()), y) {
            bits::ones(state.into()).for_each(|plane| self.planes[plane].add(x as usize, y as usize, cells));
            return Ok(());
        }
        self.put_outside(x, y, cells, state)
    }

    fn put_outside(&mut self, x: i64, y: i64, cells: u64, state: u8) -> Result<()> {
        bits::ones(state.into()).for_each(|plane| self.builder.paste(x, y, plane, &[cells]));
        self.check(x, y)
    }

    fn check(&self, x: i64, y: i64) -> Result<()> {
        if x.abs().max(y.abs()) > limits::EXTENT {
            return Err(Error::too_large(
                "the cells are over 2^60 apart; only a macrocell file can hold such a pattern",
            ));
        }
        if self.builder.bytes() + self.long_runs.len() * BYTES_PER_LONG_RUN > self.memory {
            return Err(Error::over_memory("the pattern", self.memory));
        }
        budget::check(0, "the pattern")
    }

    /// Gives `state` to `length` cells from `(x, y)`.
    #[inline(always)]
    pub fn run(&mut self, x: i64, y: i64, length: i64, state: u8) -> Result<()> {
        if length >= LONG_RUN && !self.board.contains(x + length - 1, y) {
            let run = Area::new(x, y, length, 1);
            match self.long_runs.last_mut() {
                Some((above, its_state))
                    if (above.left, above.right, above.bottom, *its_state) == (x, run.right, y, state) =>
                {
                    above.bottom += 1
                }
                _ => self.long_runs.push((run, state)),
            }
            return self.check(run.right, y);
        }
        (0..length)
            .step_by(64)
            .try_for_each(|done| self.put(x + done, y, bits::low_mask((length - done) as usize), state))
    }

    /// The cells, moved so that the canvas's (0, 0) is at `(x, y)`.
    pub fn finish(self, x: &Int, y: &Int) -> Result<Cells> {
        let stop = Stop::default();
        let board = (!self.planes.is_empty()).then(|| Cells::Board(Board::new(self.planes)));
        if let (Some(board), true) = (&board, self.builder.is_empty() && self.long_runs.is_empty()) {
            return Ok(board.shifted(x, y));
        }
        let mut tree = self.builder.finish(&Int::ZERO, &Int::ZERO, stop)?;
        if let Some(board) = board {
            tree = tree.combine(&board.to_tree(stop)?, SetOperation::Union, stop)?;
        }
        if !self.long_runs.is_empty() {
            // Among themselves the runs share their nodes. Added to the other cells, each would visit its whole length.
            let mut runs = Tree { root: Node::EMPTY, ..tree.clone() };
            for (run, state) in self.long_runs {
                stop.check()?;
                runs = runs.combine_with_rect(&Rect::from(run), state, SetOperation::Union, stop)?;
            }
            tree = tree.combine(&runs, SetOperation::Union, stop)?;
        }
        Ok(Cells::Tree(tree.shifted(x, y)))
    }
}

/// The first position in a list of cells. The others are kept relative to it, so that all of them may be huge.
#[derive(Default)]
pub struct Origin(Option<(Int, Int)>);

impl Origin {
    /// Where `(x, y)` is on a canvas.
    pub fn locate(&mut self, x: Int, y: Int) -> (i64, i64) {
        let origin = self.0.get_or_insert_with(|| (x.clone(), y.clone()));
        // The canvas refuses what is clamped here.
        let near = |offset: Int| offset.clamp_to(-2 * limits::EXTENT, 2 * limits::EXTENT);
        (near(x - &origin.0), near(y - &origin.1))
    }

    /// The cells of the canvas, at their own positions.
    pub fn finish(self, canvas: Canvas) -> Result<Cells> {
        let (x, y) = self.0.unwrap_or_default();
        canvas.finish(&x, &y)
    }
}
