//! Wolfram's 256 rules of one dimension, on many rows at once.
//!
//! The rows are packed one after another, and stepped as if they were one long row. Each has *ghost cells* at both ends,
//! which hold its other end if it is a ring, and are dead if it is not. What leaks in from the next row spoils one ghost in
//! each generation, so they are renewed once they are all used up.
//!
//! ```text
//! | ghosts | row 0 | ghosts | padding | ghosts | row 1 | ghosts | padding |
//! ^ bit 0 of a word                   ^ bit 0 of a word
//! ```

use crate::basics::bits;
use crate::driver::{self, Driver, Job};
use crate::simd::{Task, Vector};
use crate::sys::{self, budget};
use crate::{Control, Edges, Error, InstructionSet, Int, Result, reference};

/// The ghosts at each end of a row, which is also the generations between two renewals.
const GHOSTS: usize = 32;

/// Rows are stepped together in blocks of about this many words, which stay in the cache with their rules.
const BLOCK_WORDS: usize = 256;

/// A turn steps about this many words by one generation.
const WORDS_PER_TURN: usize = 1 << 25;

/// Advances rows of one length that lie one after another, with a byte for each cell, under the elementary rules.
/// Bit `4 * left + 2 * centre + right` of a rule's number is a cell's next state.
///
/// ```
/// use rpento::{Control, Elementary};
///
/// let mut row = [0, 0, 0, 1, 0, 0, 0];
/// Elementary::new(1, 7, &[30]).advance(&mut row, &[2.into()], &mut Control::new())?;
/// assert_eq!(row, [0, 1, 1, 0, 0, 1, 0]);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Elementary<'a> {
    count: usize,
    width: usize,
    rules: &'a [u8],
    edges: Edges,
    pub(super) instructions: InstructionSet,
}

impl<'a> Elementary<'a> {
    /// `count` rings of `width` cells, with one of the `rules` for all, or one for each.
    pub fn new(count: usize, width: usize, rules: &'a [u8]) -> Self {
        Self { count, width, rules, edges: Edges::Wrap, instructions: InstructionSet::detect() }
    }

    /// The default is [`Edges::Wrap`]. Past a dead edge the cells stay dead, even under an odd rule.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Advances the rows by one count of `generations` for all, or one for each. After any error, a stop included, the
    /// cells are as they were. Progress is in rows.
    pub fn advance(&self, cells: &mut [u8], generations: &[Int], control: &mut Control<'_>) -> Result<()> {
        let (last, _) = self.run(cells, generations, None, control)?;
        cells.copy_from_slice(&last);
        Ok(())
    }

    /// The rows at the start, after `every` generations and each multiple of that, and after `generations`. All the frames
    /// of the first row come first, and then all those of the next. Also gives how many each has.
    pub fn record(
        &self,
        cells: &[u8],
        generations: impl Into<Int>,
        every: impl Into<Int>,
        control: &mut Control<'_>,
    ) -> Result<(Vec<u8>, usize)> {
        self.run(cells, &[generations.into()], Some(every.into()), control)
    }

    fn run(
        &self,
        cells: &[u8],
        ends: &[Int],
        every: Option<Int>,
        control: &mut Control<'_>,
    ) -> Result<(Vec<u8>, usize)> {
        let Self { count, width, rules, .. } = *self;
        if count.checked_mul(width) != Some(cells.len()) {
            return Err(Error::invalid(format!(
                "{} bytes are not {count} rows of {width} cells",
                cells.len()
            )));
        }
        super::check_one_for_each(rules.len(), "rules", count, "rows")?;
        super::check_one_for_each(ends.len(), "counts of generations", count, "rows")?;
        ends.iter().try_for_each(driver::check_forwards)?;
        if cells.iter().fold(0, |any, cell| any | cell) > 1 {
            let at = cells.iter().position(|&cell| cell > 1).expect("there is one");
            return Err(reference::not_a_cell(at / width, at % width, cells[at]));
        }
        let mut job = RowJob {
            options: self,
            cells,
            ends,
            every: None,
            frames: 1,
            output: Vec::new(),
            first_row: 0,
            block: None,
        };
        if let Some(every) = every {
            let (frames, memory) =
                (Driver::new(&job, &ends[0])?.every(&every)?.frame_count(), sys::default_memory_limit());
            if &frames * cells.len().max(1) > memory.min(budget::room()) {
                return Err(Error::over_memory(format_args!("a recording of {frames} frames"), memory));
            }
            (job.frames, job.every) = (frames.to_length().max(1), Some(every.to_u64().unwrap_or(u64::MAX)));
        }
        job.output = vec![0; job.frames * cells.len()];
        Driver::new(&job, if width == 0 { 0 } else { count })?.finish(&mut job, control)?;
        Ok((job.output, job.frames))
    }
}

/// A job whose generations are rows.
struct RowJob<'a> {
    options: &'a Elementary<'a>,
    cells: &'a [u8],
    ends: &'a [Int],
    every: Option<u64>,
    frames: usize,
    output: Vec<u8>,
    /// The rows before this are finished, and some from here on may be in the `block`.
    first_row: usize,
    block: Option<RowBlock>,
}

struct RowBlock {
    rows: usize,
    /// Its words, with a spare one at each end, and room for the next generation.
    words: [Vec<u64>; 2],
    /// The bits that may be alive, which are all of them but for the ghosts of dead edges.
    inside: Vec<u64>,
    rules: Rules,
    done: u64,
    frame: usize,
}

enum Rules {
    Shared(u8),
    /// For each vector, and each of the eight neighbourhoods, the bits at which that gives a live cell.
    OneForEach(Vec<u64>),
}

impl Job for RowJob<'_> {
    fn reached(&self) -> Int {
        self.first_row.into()
    }

    fn take_turn(&mut self, _: &Int, _: &mut Control<'_>) -> Result<()> {
        self.options.instructions.run(self);
        Ok(())
    }
}

impl Task for &mut RowJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Elementary { count, width, edges, .. } = *self.options;
        let (stride, mut work) = ((width + 2 * GHOSTS).div_ceil(64), 0);
        while self.first_row < count && work < WORDS_PER_TURN {
            let mut block = match self.block.take() {
                Some(block) => block,
                None => self.pack::<V>(stride),
            };
            // A count that needs more than 64 bits could never be reached.
            let end = self.ends[self.first_row % self.ends.len()].to_u64().unwrap_or(u64::MAX);
            let pause = self.every.map_or(end, |every| every.saturating_mul(block.frame as u64).min(end));
            let generations = (pause - block.done).min(GHOSTS as u64);
            if edges == Edges::Wrap {
                block.words[0][1..]
                    .chunks_exact_mut(stride)
                    .take(block.rows)
                    .for_each(|row| renew_the_ghosts(row, width));
            }
            for _ in 0..generations {
                block.step::<V>();
            }
            (block.done, work) =
                (block.done + generations, work + block.words[0].len() * (generations as usize + 16));
            if block.done == pause {
                self.unpack::<V>(&block, stride);
                block.frame += 1;
            }
            if block.frame == self.frames {
                self.first_row += block.rows;
            } else {
                self.block = Some(block);
            }
        }
    }
}

impl RowJob<'_> {
    /// The next rows that have the same count of generations.
    #[inline(always)]
    fn pack<V: Vector>(&self, stride: usize) -> RowBlock {
        let (Elementary { count, width, rules, edges, .. }, first) = (*self.options, self.first_row);
        let is_alike = |&row: &usize| self.ends.len() == 1 || self.ends[row] == self.ends[first];
        let rows = (first..count).take(BLOCK_WORDS.div_ceil(stride)).take_while(is_alike).count();
        let mut inside = vec![!0; stride];
        if edges == Edges::Dead {
            bits::clear(&mut inside, 0..GHOSTS);
            bits::clear(&mut inside, GHOSTS + width..64 * stride);
        }
        let (length, mut inside) = ((rows * stride).next_multiple_of(V::LANES), inside.repeat(rows));
        inside.resize(length, 0);
        let rules = match rules {
            [rule] => Rules::Shared(*rule),
            _ => {
                let mut lives = vec![0; 8 * length];
                for word in 0..rows * stride {
                    for neighbourhood in bits::ones(rules[first + word / stride].into()) {
                        lives[(word / V::LANES * 8 + neighbourhood) * V::LANES + word % V::LANES] = !0;
                    }
                }
                Rules::OneForEach(lives)
            }
        };
        let mut block =
            RowBlock { rows, words: [0; 2].map(|_| vec![0; length + 2]), inside, rules, done: 0, frame: 0 };
        for row in 0..rows {
            let words = &mut block.words[0][1 + row * stride..][..stride];
            for (index, cells) in self.cells[(first + row) * width..][..width].chunks(64).enumerate() {
                let mut padded = [0; 64];
                let bytes = cells.try_into().unwrap_or_else(|_| {
                    padded[..cells.len()].copy_from_slice(cells);
                    &padded
                });
                bits::write(words, GHOSTS + 64 * index, cells.len(), V::pack_bytes(bytes));
            }
        }
        block
    }

    #[inline(always)]
    fn unpack<V: Vector>(&mut self, block: &RowBlock, stride: usize) {
        let (width, mut bytes) = (self.options.width, [0; 64]);
        for row in 0..block.rows {
            let output =
                &mut self.output[((self.first_row + row) * self.frames + block.frame) * width..][..width];
            for (index, cells) in output.chunks_mut(64).enumerate() {
                let word = bits::read(&block.words[0][1 + row * stride..], GHOSTS + 64 * index);
                match <&mut [u8; 64]>::try_from(&mut *cells) {
                    Ok(whole) => V::unpack_bytes(word, whole),
                    Err(_) => {
                        V::unpack_bytes(word, &mut bytes);
                        cells.copy_from_slice(&bytes[..cells.len()]);
                    }
                }
            }
        }
    }
}

impl RowBlock {
    #[inline(always)]
    fn step<V: Vector>(&mut self) {
        let [now, next] = &mut self.words;
        let threes = now.windows(V::LANES + 2).step_by(V::LANES);
        let vectors =
            threes.zip(next[1..].chunks_exact_mut(V::LANES)).zip(self.inside.chunks_exact(V::LANES));
        let mut lives = [V::splat(0); 8];
        match &self.rules {
            Rules::Shared(rule) => {
                for (neighbourhood, bits) in lives.iter_mut().enumerate() {
                    *bits = V::splat(u64::from(rule >> neighbourhood & 1).wrapping_neg());
                }
                for ((words, next), inside) in vectors {
                    (next_states(words, &lives) & V::load(inside)).store(next);
                }
            }
            Rules::OneForEach(all) => {
                for (((words, next), inside), own) in vectors.zip(all.chunks_exact(8 * V::LANES)) {
                    for (bits, own) in lives.iter_mut().zip(own.chunks_exact(V::LANES)) {
                        *bits = V::load(own);
                    }
                    (next_states(words, &lives) & V::load(inside)).store(next);
                }
            }
        }
        self.words.swap(0, 1);
    }
}

/// Those of a vector of `words` that has one more at each end. The rule is a tree of choices: by the cell on the right,
/// then by the cell itself, and then by that on the left.
#[inline(always)]
fn next_states<V: Vector>(words: &[u64], lives: &[V; 8]) -> V {
    let centre = V::load(&words[1..]);
    let (left, right) = (V::load(words).funnel::<63>(centre), centre.funnel::<1>(V::load(&words[2..])));
    left.select(
        centre.select(right.select(lives[7], lives[6]), right.select(lives[5], lives[4])),
        centre.select(right.select(lives[3], lives[2]), right.select(lives[1], lives[0])),
    )
}

/// Gives a ring's ghosts the cells of its other end. A short ring goes into them several times over.
#[inline(always)]
fn renew_the_ghosts(row: &mut [u64], width: usize) {
    if width >= GHOSTS {
        // The same as below, with a count that is known when it is compiled.
        bits::write(row, 0, GHOSTS, bits::read(row, width));
        return bits::write(row, GHOSTS + width, GHOSTS, row[0] >> GHOSTS);
    }
    let mut done = 0;
    while done < GHOSTS {
        let count = width.min(GHOSTS - done);
        let (left, right) = (GHOSTS - done - count, GHOSTS + width + done);
        bits::write(row, left, count, bits::read(row, left + width));
        bits::write(row, right, count, bits::read(row, right - width));
        done += count;
    }
}
