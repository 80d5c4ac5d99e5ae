//! Boards as one *flat* string of bits: cell after cell, row after row, and board after board, with no gaps.
//!
//! ```text
//! two boards     a b c    g h i          the string     a b c d e f g h i j k l
//!                d e f    j k l
//! ```
//!
//! That is the order of the cells in an array, so an array of any shape is packed at the speed of memory. A vector is
//! always full, however narrow the rows or small the boards. In return a [generation](step) costs about three times what
//! it does on aligned rows. So boards are stepped flat for a short run, and pass through this form on their way to a long one.

mod cursor;
mod solid;
mod step;
mod stripes;

use std::ops::Range;

pub(crate) use step::FlatRule;

use super::fixed::hold;
use super::noise::Coin;
use super::{Planes, Statistic};
use crate::basics::{Result, bits};
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::{Buffer, Threads};

/// The words before and after the cells of each plane. A vector that has any of the cells can then be read whole.
const MARGIN: usize = 16;

/// The estimated seconds of work in a part that is given to a thread.
const SECONDS_PER_PART: f64 = 5e-5;

/// About what it takes to toss the coins of a word.
const SECONDS_TO_TOSS: f64 = 1e-8;

pub(crate) struct FlatBoards {
    pub count: usize,
    pub width: usize,
    pub height: usize,
    pub planes: usize,
    /// The planes, each with its margins. The bits that follow the last cell mean nothing.
    cells: Buffer<u64>,
    /// The generation before, once there has been one.
    last: Option<Buffer<u64>>,
    /// Boards of the same size, whose live cells mark those that keep their state.
    pub fixed: Option<Box<Self>>,
}

impl FlatBoards {
    /// Dead boards.
    #[inline(always)]
    pub fn new(count: usize, width: usize, height: usize, planes: usize) -> Result<Self> {
        let words = count.saturating_mul(width).saturating_mul(height).div_ceil(512) * 8;
        let cells = Buffer::zeroed(planes * (words + 2 * MARGIN))?;
        Ok(Self { count, width, height, planes, cells, last: None, fixed: None })
    }

    /// The cells of one board.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// The cells of all the boards.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count * self.area()
    }

    /// The words that have the cells of a plane, in whole vectors.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.len().div_ceil(512) * 8
    }

    /// Where those are, for one `plane`.
    #[inline(always)]
    fn words_of(&self, plane: usize) -> Range<usize> {
        let start = plane * (self.words() + 2 * MARGIN) + MARGIN;
        start..start + self.words()
    }

    #[inline(always)]
    pub fn plane(&self, plane: usize) -> &[u64] {
        &self.cells[self.words_of(plane)]
    }

    #[inline(always)]
    pub fn plane_mut(&mut self, plane: usize) -> &mut [u64] {
        let words = self.words_of(plane);
        &mut self.cells[words]
    }

    /// Shares the words among the `threads`, if they are enough at so many `seconds_per_word`. `work` is given the number
    /// of the first word of a part, and that part of each plane. Says whether it gave true for all.
    pub fn for_all_parts(
        &mut self,
        threads: &Threads,
        seconds_per_word: f64,
        work: impl Fn(usize, &mut [&mut [u64]]) -> bool + Sync,
    ) -> bool {
        let words = self.words();
        let mut whole: [&mut [u64]; 8] = Default::default();
        for (own, plane) in whole.iter_mut().zip(self.cells.chunks_mut(words + 2 * MARGIN)) {
            *own = &mut plane[MARGIN..][..words];
        }
        let whole = &mut whole[..self.planes];
        if threads.count() == 1 {
            return work(0, whole);
        }
        let size =
            ((SECONDS_PER_PART / seconds_per_word) as usize).clamp(1, words.max(1)).next_multiple_of(8);
        let mut parts = Vec::from_iter((0..words).step_by(size).map(|first| (first, Vec::new(), false)));
        for plane in whole {
            parts.iter_mut().zip(plane.chunks_mut(size)).for_each(|(part, words)| part.1.push(words));
        }
        threads.for_each(&mut parts, |(first, planes, outcome)| *outcome = work(*first, planes));
        parts.iter().all(|(.., outcome)| *outcome)
    }

    /// Overwrites the boards from the number `first` on, with those of `source` that have these `numbers`.
    pub fn paste(&mut self, first: usize, source: &Self, numbers: Range<usize>) {
        let area = self.area();
        for plane in 0..self.planes.min(source.planes) {
            let (to, from) = (self.plane_mut(plane), source.plane(plane));
            bits::copy(to, first * area, from, numbers.start * area, numbers.len() * area);
        }
    }

    /// A copy of the lowest `planes` of the boards that have these `numbers`.
    pub fn cut(&self, numbers: Range<usize>, planes: usize) -> Result<Self> {
        let mut copy = Self::new(numbers.len(), self.width, self.height, planes)?;
        copy.paste(0, self, numbers.clone());
        copy.fixed = self.fixed.as_ref().map(|mask| mask.cut(numbers, 1)).transpose()?.map(Box::new);
        Ok(copy)
    }

    /// A copy with x and y exchanged in each board.
    pub fn transposed(&self) -> Result<Self> {
        let Self { count, width, height, planes, .. } = *self;
        let mut turned = Self::new(count, height, width, planes)?;
        for plane in 0..planes {
            let (from, to) = (self.plane(plane), turned.plane_mut(plane));
            for start in (0..count).map(|board| board * width * height) {
                for top in (0..height).step_by(64) {
                    for left in (0..width).step_by(64) {
                        let mut square = [0; 64];
                        for (row, y) in square.iter_mut().zip(top..height) {
                            *row = bits::read(from, start + y * width + left);
                        }
                        bits::transpose(&mut square);
                        for (&column, x) in square.iter().zip(left..width) {
                            bits::write(to, start + x * height + top, 64.min(height - top), column);
                        }
                    }
                }
            }
        }
        turned.fixed = self.fixed.as_deref().map(Self::transposed).transpose()?.map(Box::new);
        Ok(turned)
    }

    /// Whether each cell of the boards that have these `numbers` is below the state `limit`.
    #[inline]
    pub fn are_below(&self, limit: usize, numbers: Range<usize>, instructions: InstructionSet) -> bool {
        let cells = numbers.start * self.area()..numbers.end * self.area();
        limit >> self.planes > 0 || instructions.run(AreBelow { boards: self, limit, cells })
    }

    /// Takes the cells of `next`, which is of the same size, and keeps its own as the generation before.
    pub fn move_on_to(&mut self, next: Self, instructions: InstructionSet) {
        self.last = Some(std::mem::replace(&mut self.cells, next.cells));
        self.hold_the_fixed(instructions);
    }

    /// Gives the fixed cells back the states that they had before the last step.
    fn hold_the_fixed(&mut self, instructions: InstructionSet) {
        for plane in 0..self.planes {
            let words = self.words_of(plane);
            if let (Some(fixed), Some(last)) = (&self.fixed, &self.last) {
                hold(&mut self.cells[words.clone()], &last[words], fixed.plane(0), instructions);
            }
        }
    }

    /// The cells now, and before the last step.
    pub fn generations(&self) -> [Planes<'_>; 2] {
        let (count, stride) = (self.planes, self.words() + 2 * MARGIN);
        [&self.cells, self.last.as_ref().unwrap_or(&self.cells)].map(|words| Planes {
            words: &words[MARGIN..],
            count,
            stride,
        })
    }

    /// Whether `other`, which is of the same size, has the same cells.
    pub fn has_the_cells_of(&self, other: &Self) -> bool {
        let (whole, rest) = (self.len() / 64, bits::low_mask(self.len() % 64));
        (0..self.planes).all(|plane| {
            let (own, other) = (self.plane(plane), other.plane(plane));
            own[..whole] == other[..whole] && (rest == 0 || (own[whole] ^ other[whole]) & rest == 0)
        })
    }

    /// Takes back the last step of one board where the first of the `coins` says so, and then flips cells by the second.
    /// The board has this `number` in its batch.
    pub fn disturb(
        &mut self,
        coins: &[Coin<'_>; 2],
        number: usize,
        threads: &Threads,
        instructions: InstructionSet,
    ) {
        let last = self.last.take().expect("the board has been stepped");
        let (first_toss, plane_words) =
            (number as u64 * self.area().div_ceil(64) as u64, self.words() + 2 * MARGIN);
        self.for_all_parts(threads, SECONDS_TO_TOSS, |first, planes| {
            let (last, first_toss) = (&last[MARGIN + first..], first_toss + first as u64);
            instructions.run(DisturbPart { planes, last, plane_words, coins, board: number, first_toss });
            true
        });
        self.last = Some(last);
        self.hold_the_fixed(instructions);
    }

    /// The estimated seconds of [`Self::disturb`].
    pub fn seconds_to_disturb(&self) -> f64 {
        self.words() as f64 * SECONDS_TO_TOSS
    }

    /// Writes the `statistic` of each board to its place among the `counts`. Births and deaths are those of the last step.
    pub fn count<'a>(
        &self,
        statistic: Statistic,
        counts: impl Iterator<Item = &'a mut u64>,
        instructions: InstructionSet,
    ) {
        instructions.run(FlatCount { boards: self, statistic, counts });
    }
}

struct AreBelow<'a> {
    boards: &'a FlatBoards,
    limit: usize,
    cells: Range<usize>,
}

impl Task for AreBelow<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Self { boards, limit, cells } = self;
        for first in (cells.start / 512 * 8..cells.end.div_ceil(64)).step_by(V::LANES) {
            // Two numbers are compared from their lowest digits up. Each digit in which they differ overrules those before.
            let mut is_too_high = V::splat(!0);
            for plane in 0..boards.planes {
                let digit = V::load(&boards.plane(plane)[first..]);
                is_too_high = if limit >> plane & 1 == 1 { is_too_high & digit } else { is_too_high | digit };
            }
            if is_too_high.nonzero_lanes() != 0 {
                let (mut words, start) = ([0; 8], 64 * first);
                is_too_high.store(&mut words);
                let inside = cells.start.saturating_sub(start)..(cells.end - start).min(64 * V::LANES);
                if bits::masks(inside).any(|(word, mask)| words[word] & mask != 0) {
                    return false;
                }
            }
        }
        true
    }
}

struct DisturbPart<'a, 'b> {
    planes: &'a mut [&'b mut [u64]],
    last: &'a [u64],
    plane_words: usize,
    coins: &'a [Coin<'a>; 2],
    board: usize,
    first_toss: u64,
}

impl Task for DisturbPart<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { planes, last, plane_words, coins, board, first_toss } = self;
        let chances = [[coins[0].chance(board); 8], [coins[1].chance(board); 8]];
        for first in (0..planes[0].len()).step_by(8) {
            let toss = first_toss + first as u64;
            let (keeps, flips) = (coins[0].toss(toss, 1, chances[0]), coins[1].toss(toss, 1, chances[1]));
            for (digit, plane) in planes.iter_mut().enumerate() {
                let (cells, last) = (&mut plane[first..][..8], &last[digit * plane_words + first..][..8]);
                for word in 0..8 {
                    cells[word] ^= ((cells[word] ^ last[word]) & keeps[word]) ^ flips[word];
                }
            }
        }
    }
}

struct FlatCount<'a, C> {
    boards: &'a FlatBoards,
    statistic: Statistic,
    counts: C,
}

impl<'a, C: Iterator<Item = &'a mut u64>> Task for FlatCount<'_, C> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { boards, statistic, counts } = self;
        let ([now, before], words) = (boards.generations(), 0..boards.words());
        let mut picked = [Vec::new(), Vec::new()];
        let [now, before] = if statistic.picks_the_plane(boards.planes) {
            [now.words, before.words]
        } else {
            statistic.pick(now, words.clone(), &mut picked[0]);
            if statistic.looks_back() {
                statistic.pick(before, words, &mut picked[1]);
            }
            [&picked[0][..], &picked[usize::from(statistic.looks_back())][..]]
        };
        for (board, count) in counts.enumerate() {
            // The whole words from that of the first cell to that of the last are counted, less what is outside the board.
            let (start, end) = (board * boards.area(), (board + 1) * boards.area() - 1);
            let (now, before) = (&now[start / 64..=end / 64], &before[start / 64..=end / 64]);
            let mut total = 0;
            for (&now, &before) in now.iter().zip(before) {
                total += u64::from(statistic.among(now, before).count_ones());
            }
            let earlier = statistic.among(now[0], before[0]) & bits::low_mask(start % 64);
            let later = statistic.among(now[now.len() - 1], before[now.len() - 1]) >> (end % 64) >> 1;
            *count = total - u64::from(earlier.count_ones() + later.count_ones());
        }
    }
}
