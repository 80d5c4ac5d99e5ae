//! A pattern on the plane that is small enough to stay in the cache, such as a ship.
//!
//! It needs no parts and no halos, only a block that follows it about. The kernel's drift carries the cells up and to
//! the left, and its rubbish comes in from the right. So a *round* of a few generations starts with the pattern in
//! the middle of the block's bottom edge, and ends by finding its bounding box and putting it there again:
//!
//! ```text
//! +-----------------+
//! | room to drift   |
//! |     +-----+     |
//! |     |cells|room for rubbish
//! +-----+-----+-----+
//! ```

use crate::basics::{Area, Int, Rect, Result, bits};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::engine::Setting;
use crate::kernel::{Block, Plan, RowForm, Workspace};
use crate::pattern::Board;
use crate::sys::Buffer;

/// The most words in the block, in all its planes.
const MOST_WORDS: usize = 4096;

/// A round is at least and at most so many generations of range 1, and fewer of a longer range.
const SHORTEST_ROUND: usize = 4;
const LONGEST_ROUND: usize = 12;

/// The dead cells around the pattern in the board that it is given back as.
const MARGIN: i64 = 8;

/// The size of the block for one round.
#[derive(Clone, Copy)]
pub(super) struct Round {
    generations: usize,
    /// The cells above the pattern, to its left, and at the least to its right.
    margin: usize,
    /// In words.
    stride: usize,
    rows: usize,
}

impl Round {
    /// The round for a pattern of this size, unless it is too large.
    pub fn new((width, height): (usize, usize), plan: &Plan, most: u64) -> Option<Self> {
        // A generation moves the picture by the range, and the pattern may grow by as much again.
        let creep = 2 * plan.range;
        let stride = plan.padded_row((width + 2 * creep * (SHORTEST_ROUND / plan.range).max(1)).div_ceil(64));
        let longest = ((64 * stride - width) / (2 * creep)).min(LONGEST_ROUND / plan.range).max(1);
        let generations = most.min(longest as u64) as usize;
        let (margin, rows) = (creep * generations, creep * (longest + 1) + height);
        (Block::plane_words(stride, rows) * plan.planes <= MOST_WORDS).then_some(Self {
            generations,
            margin,
            stride,
            rows: margin + height + creep,
        })
    }

    /// The round for a pattern of this size, if it is on the plane and has room to grow before it is too large.
    pub fn to_start_with((width, height): (f64, f64), setting: &Setting) -> Option<Self> {
        if setting.grid.is_bounded() || width.max(height) > (64 * MOST_WORDS) as f64 {
            return None;
        }
        let round = Self::new((width as usize, height as usize), &setting.plan, u64::MAX)?;
        (2 * round.plane_words() * setting.plan.planes <= MOST_WORDS).then_some(round)
    }

    fn plane_words(&self) -> usize {
        Block::plane_words(self.stride, self.rows)
    }

    /// Its work, apart from the kernel's.
    fn count_overhead(&self, planes: usize, work: &mut Work) {
        work.add(Unit::SmallRound, planes);
        work.add(Unit::SmallWord, self.plane_words() * planes);
    }

    pub fn seconds_per_generation(&self, plan: &Plan) -> f64 {
        let mut overhead = Work::default();
        self.count_overhead(plan.planes, &mut overhead);
        let stepped_words = self.stride * (self.rows - self.margin / 2);
        overhead.seconds() / self.generations as f64
            + Unit::KernelCall.seconds(1.0)
            + stepped_words as f64 * plan.seconds_per_word
    }
}

pub(super) struct SmallBoard {
    /// The block, and the one that the next round will use.
    words: Buffer<u64>,
    spare: Buffer<u64>,
    stride: usize,
    plane_words: usize,
    /// The bounding box in the block, which is empty if the pattern has died.
    live: Area,
    /// Where the block's corner is on the plane: a fixed point, and how far it has gone from there.
    origin: (Int, Int),
    moved: (i64, i64),
    pub workspace: Workspace,
}

impl SmallBoard {
    /// The cells of a `board` whose bounding box is `bounds`, if they are few enough.
    pub fn new(board: &Board, bounds: &Rect, setting: &Setting) -> Result<Option<Self>> {
        let size = (bounds.width.to_f64(), bounds.height.to_f64());
        let (Some(round), Some(area)) = (Round::to_start_with(size, setting), board.overlap(bounds)) else {
            return Ok(None);
        };
        let (stride, plane_words) = (round.stride, round.plane_words());
        let mut words = Buffer::zeroed(MOST_WORDS + Block::SLACK)?;
        for (plane, bitmap) in words.chunks_mut(plane_words).zip(board.cut(area)?.planes()) {
            plane
                .chunks_mut(stride)
                .zip(0..bitmap.height())
                .for_each(|(row, y)| bitmap.copy_row_to(y, row, 0));
        }
        Ok(Some(Self {
            spare: Buffer::zeroed(words.len())?,
            words,
            stride,
            plane_words,
            live: Area::new(0, 0, area.width(), area.height()),
            origin: (bounds.x.clone(), bounds.y.clone()),
            moved: (0, 0),
            workspace: setting.plan.workspace(64 * stride, round.rows)?,
        }))
    }

    /// The part of the block that it is given back as.
    pub fn area(&self) -> Area {
        self.live.grown(MARGIN)
    }

    pub fn to_board(&self, setting: &Setting) -> Result<Board> {
        let area = self.area();
        let (x, y) = (&self.origin.0 + self.moved.0 + area.left, &self.origin.1 + self.moved.1 + area.top);
        let mut board =
            Board::blank(&Rect::new(x, y, area.width(), area.height()), setting.plan.planes, usize::MAX)?;
        for (bitmap, plane) in board.planes_mut()?.iter_mut().zip(self.words.chunks(self.plane_words)) {
            for (y, row) in (MARGIN as usize..).zip(self.live.top as usize..self.live.bottom as usize) {
                let start = 64 * self.stride * row + self.live.left as usize;
                for x in (0..self.live.width() as usize).step_by(64) {
                    let count = 64.min(self.live.width() as usize - x);
                    bitmap.write(MARGIN as usize + x, y, count, bits::read(plane, start + x));
                }
            }
        }
        Ok(board)
    }

    /// Advances by up to `most` generations, and says by how many. That is none if the pattern has grown too large.
    pub fn step(&mut self, plan: &Plan, parity: usize, most: u64) -> Result<u64> {
        if self.live.width() == 0 {
            return Ok(most);
        }
        let Some(round) = Round::new((self.live.width() as usize, self.live.height() as usize), plan, most)
        else {
            return Ok(0);
        };
        plan.make_room(&mut self.workspace, 64 * round.stride, round.rows)?;
        self.move_to(round, plan.planes);
        let (words, plane_words) = (&mut self.words[..], self.plane_words);
        let mut block = Block { words, row_bits: 64 * round.stride, plane_words, form: RowForm::default() };
        for done in 0..round.generations {
            let top = round.margin - 2 * plan.range * (done + 1);
            plan.step_block(parity + done, &mut block, top..self.live.bottom as usize, &mut self.workspace);
        }
        let drift = (round.generations * plan.range) as i64;
        self.moved = (self.moved.0 + drift, self.moved.1 + drift);
        self.find_the_cells(plan.planes);
        round.count_overhead(plan.planes, &mut self.workspace.work);
        Ok(round.generations as u64)
    }

    /// Puts the cells where a `round` starts with them.
    fn move_to(&mut self, round: Round, planes: usize) {
        let (width, height) = (self.live.width() as usize, self.live.height() as usize);
        let (old_row, new_row) = (64 * self.stride, 64 * round.stride);
        let (from, to) =
            (self.live.top as usize * old_row + self.live.left as usize, round.margin * (new_row + 1));
        self.spare[..planes * round.plane_words()].fill(0);
        let pairs = self.spare.chunks_mut(round.plane_words()).zip(self.words.chunks(self.plane_words));
        for (new, old) in pairs.take(planes) {
            if old_row == new_row {
                bits::copy(new, to, old, from, (height - 1) * old_row + width);
            } else {
                (0..height).for_each(|y| bits::copy(new, to + y * new_row, old, from + y * old_row, width));
            }
        }
        std::mem::swap(&mut self.words, &mut self.spare);
        let margin = round.margin as i64;
        self.moved = (self.moved.0 + self.live.left - margin, self.moved.1 + self.live.top - margin);
        self.live = Area::new(margin, margin, width as i64, height as i64);
        (self.stride, self.plane_words) = (round.stride, round.plane_words());
    }

    /// Clears the rubbish, and finds the bounding box. The drift keeps the cells from going right of the old one, or
    /// below it.
    fn find_the_cells(&mut self, planes: usize) {
        let (stride, old) = (self.stride, self.live);
        let mut live = Area { left: i64::MAX, top: i64::MAX, right: 0, bottom: 0 };
        for plane in self.words.chunks_mut(self.plane_words).take(planes) {
            let rows = &mut plane[..old.bottom as usize * stride];
            for word in 0..stride {
                let kept = bits::low_mask((old.right as usize).saturating_sub(64 * word));
                let mut columns = 0;
                for cells in rows[word..].iter_mut().step_by(stride) {
                    *cells &= kept;
                    columns |= *cells;
                }
                if columns != 0 {
                    live.left = live.left.min(64 * word as i64 + i64::from(columns.trailing_zeros()));
                    live.right = live.right.max(64 * word as i64 + i64::from(columns.ilog2()) + 1);
                }
            }
            let is_live = |&word: &u64| word != 0;
            if let Some((first, last)) = rows.iter().position(is_live).zip(rows.iter().rposition(is_live)) {
                (live.top, live.bottom) =
                    (live.top.min((first / stride) as i64), live.bottom.max((last / stride) as i64 + 1));
            }
        }
        self.live = if live.right == 0 { Area::new(0, 0, 0, 0) } else { live };
    }
}
