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

use crate::array::{ArrayView, ArrayViewMut, Cell, PackedCells};
use crate::basics::bits;
use crate::driver::{self, Driver, Job};
use crate::kernel::{ElementaryCircuit, FlatBoards, FlatRule};
use crate::simd::{Task, Vector};
use crate::sys::Threads;
use crate::{Control, Edges, InstructionSet, Int, Result};

/// The ghosts at each end of a row, which is also the generations between two renewals.
const GHOSTS: usize = 32;

/// Rows are stepped together in blocks of about this many words, which stay in the cache with their rules.
const BLOCK_WORDS: usize = 256;

/// A run of no more generations than this would not repay laying the rows out with ghosts, so they are stepped flat.
const MOST_FLAT_GENERATIONS: u32 = 6;

/// A turn steps about this many words by one generation.
const WORDS_PER_TURN: usize = 1 << 25;

/// Advances rows of one length that lie one after another, with a `bool` or an integer for each cell, under the elementary rules.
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
    pub fn advance<T: Cell>(
        &self,
        cells: &mut [T],
        generations: &[Int],
        control: &mut Control<'_>,
    ) -> Result<()> {
        let mut view = ArrayViewMut::of(cells);
        self.advance_view(&view, generations, control)?.write_to(&mut view)
    }

    /// As [`Self::advance`], but it gives the result, to be written to the same array or to another.
    pub fn advance_view(
        &self,
        cells: &ArrayView<'_>,
        generations: &[Int],
        control: &mut Control<'_>,
    ) -> Result<PackedCells> {
        Ok(self.run(cells, generations, None, control)?.0)
    }

    /// The rows at the start, after `every` generations and each multiple of that, and after `generations`. All the frames
    /// of the first row come first, and then all those of the next. Also gives how many each has.
    pub fn record<T: Cell>(
        &self,
        cells: &[T],
        generations: impl Into<Int>,
        every: impl Into<Int>,
        control: &mut Control<'_>,
    ) -> Result<(Vec<u8>, usize)> {
        let (recording, frames) =
            self.record_view(&ArrayView::of(cells), generations.into(), every.into(), control)?;
        Ok((recording.to_vec()?, frames))
    }

    /// As [`Self::record`], from any array and to any.
    pub fn record_view(
        &self,
        cells: &ArrayView<'_>,
        generations: Int,
        every: Int,
        control: &mut Control<'_>,
    ) -> Result<(PackedCells, usize)> {
        self.run(cells, &[generations], Some(every), control)
    }

    fn run(
        &self,
        cells: &ArrayView<'_>,
        ends: &[Int],
        every: Option<Int>,
        control: &mut Control<'_>,
    ) -> Result<(PackedCells, usize)> {
        let Self { count, width, rules, instructions, .. } = *self;
        super::check_one_for_each(rules.len(), "rules", count, "rows")?;
        super::check_one_for_each(ends.len(), "counts of generations", count, "rows")?;
        ends.iter().try_for_each(driver::check_forwards)?;
        // The rows are read as those of one board, and from then on each is a board of its own.
        let threads = Threads::for_work(PackedCells::seconds_to_convert(cells), None);
        let mut cells = PackedCells::of(cells, [1, width, count], 2, |_| 2, threads, instructions)?;
        cells.turn_upright()?;
        (cells.boards.count, cells.boards.height) = (count, 1);

        if let (&[number], [end], None) = (rules, ends, &every)
            && *end <= MOST_FLAT_GENERATIONS
        {
            control.check()?;
            cells.boards.advance(
                &FlatRule::elementary(number, self.edges, instructions),
                end.to_length(),
                &cells.threads,
            )?;
            control.report(&count.into(), &count.into());
            return Ok((cells, 1));
        }
        let (rows, output) = (&cells.boards, FlatBoards::new(0, 0, 0, 1)?);
        let mut job =
            RowJob { options: self, rows, ends, every: None, frames: 1, output, first_row: 0, block: None };
        let mut frames = Int::from(1);
        if let Some(every) = every {
            frames = Driver::new(&job, &ends[0])?.every(&every)?.frame_count();
            job.every = Some(every.to_u64().unwrap_or(u64::MAX));
        }
        (job.output, job.frames) = super::blank_recording(rows, frames)?;
        Driver::new(&job, if width == 0 { 0 } else { count })?.finish(&mut job, control)?;
        let RowJob { output, frames, .. } = job;
        Ok((PackedCells { boards: output, ..cells }, frames))
    }
}

/// A job whose generations are rows.
struct RowJob<'a> {
    options: &'a Elementary<'a>,
    rows: &'a FlatBoards,
    ends: &'a [Int],
    every: Option<u64>,
    frames: usize,
    output: FlatBoards,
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
                self.unpack(&block, stride);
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
            bits::copy(words, GHOSTS, self.rows.plane(0), (first + row) * width, width);
        }
        block
    }

    #[inline(always)]
    fn unpack(&mut self, block: &RowBlock, stride: usize) {
        let width = self.options.width;
        for row in 0..block.rows {
            let start = ((self.first_row + row) * self.frames + block.frame) * width;
            bits::copy(self.output.plane_mut(0), start, &block.words[0][1 + row * stride..], GHOSTS, width);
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
        match &self.rules {
            &Rules::Shared(number) => {
                let circuit = ElementaryCircuit::<V>::new(number);
                for ((words, next), inside) in vectors {
                    (circuit.next(three_cells(words)) & V::load(inside)).store(next);
                }
            }
            Rules::OneForEach(all) => {
                let mut circuit = ElementaryCircuit::<V>::new(0);
                for (((words, next), inside), own) in vectors.zip(all.chunks_exact(8 * V::LANES)) {
                    for (bits, own) in circuit.0.iter_mut().zip(own.chunks_exact(V::LANES)) {
                        *bits = V::load(own);
                    }
                    (circuit.next(three_cells(words)) & V::load(inside)).store(next);
                }
            }
        }
        self.words.swap(0, 1);
    }
}

/// Each cell with the two beside it, from a vector of `words` that has one more at each end.
#[inline(always)]
fn three_cells<V: Vector>(words: &[u64]) -> [V; 3] {
    let centre = V::load(&words[1..]);
    [V::load(words).funnel::<63>(centre), centre, centre.funnel::<1>(V::load(&words[2..]))]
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
