//! Many boards of one size, in the caller's own bytes.
//!
//! | File | Job |
//! |---|---|
//! | [`shape`] | choosing how to advance them: in place, perhaps in [`bands`], or in groups |
//! | [`groups`], [`runner`] | groups that are bit-sliced, are on a GPU, or have a universe each |
//! | [`measure`], [`settle`] | counting their cells, and finding their cycles |
//! | [`elementary`] | rows under the rules of one dimension |

mod bands;
mod bytes;
mod device;
mod elementary;
mod groups;
mod measure;
mod runner;
mod settle;
mod shape;
#[cfg(test)]
mod tests;

use bytes::Bytes;
pub use bytes::SharedBytes;
pub use device::Device;
pub use elementary::Elementary;
use groups::BoardGroups;
pub use settle::Repeat;
use shape::BatchShape;

use crate::driver::{self, Driver, Job};
use crate::kernel::noise::Noise;
use crate::pattern::{Board, Cells, soup};
use crate::sys::{Threads, budget};
use crate::{Control, Edges, Error, InstructionSet, Int, Rect, Result, Rule, reference};

/// A call with fewer cell updates than this stays on one thread. Finding how many cores there are would take longer.
const FEW_UPDATES: f64 = 2e6;

/// A copy of this many cells stays in the cache.
const CHECKED_AT_ONCE: usize = 1 << 17;

/// Advances boards of one size that lie one after another, row by row, with a byte for each cell's state.
/// Small boards share the vectors, so that thousands of them run as fast as one large one. That takes one rule of
/// range 1 for all of them, or a B/S rule for each.
///
/// ```
/// use rpento::{Batch, Control, Rule};
///
/// // Two boards, each of 3 columns and 2 rows.
/// let mut boards = [1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0];
/// let rules = [Rule::LIFE, "Seeds".parse()?];
/// Batch::new(2, 3, 2).rules(&rules).advance(&mut boards, 1, &mut Control::new())?;
/// assert_eq!(boards, [0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1]);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    count: usize,
    width: usize,
    height: usize,
    rules: &'a [Rule],
    edges: Edges,
    update_probability: f64,
    noise: f64,
    seed: u64,
    device: Device,
    threads: Option<usize>,
    instructions: InstructionSet,
}

/// A batch on its way. The caller's cells change only when all the boards have arrived where they were going.
struct BatchJob<'a> {
    shape: BatchShape<'a>,
    threads: Threads,
    cells: Bytes<'a>,
    /// The generation that `cells` are at.
    generation: Int,
    /// The boards that have set out from there.
    groups: Option<BoardGroups<'a>>,
    /// The generations for each board, if they differ.
    ends: Option<&'a [Int]>,
}

impl Job for BatchJob<'_> {
    fn reached(&self) -> Int {
        self.generation.clone()
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        let Self { shape, threads, cells, groups, ends, .. } = self;
        let generations = until - &self.generation;
        if groups.is_none() && ends.is_none() && shape.step_in_place_if_brief(cells, &generations, threads)? {
            self.generation = until.clone();
            return Ok(());
        }
        let start = self.generation.to_u64().unwrap_or(0);
        let on_their_way =
            groups.get_or_insert_with(|| BoardGroups::new(shape, start, ends.unwrap_or(&[generations])));
        on_their_way.take_turn(shape, cells, threads, control.stop())?;
        if let Some(arrived) = groups.take_if(|groups| groups.have_arrived()) {
            arrived.write_to(shape, cells, threads)?;
            self.generation = until.clone();
        }
        Ok(())
    }

    fn progress(&self) -> Int {
        &self.generation + self.groups.as_ref().map_or(Int::ZERO, BoardGroups::mean_generation)
    }
}

impl<'a> Batch<'a> {
    /// `count` boards under Life, with dead edges.
    pub fn new(count: usize, width: usize, height: usize) -> Self {
        static LIFE: [Rule; 1] = [Rule::LIFE];
        Self {
            count,
            width,
            height,
            rules: &LIFE,
            edges: Edges::Dead,
            update_probability: 1.0,
            noise: 0.0,
            seed: 0,
            device: Device::Cpu,
            threads: None,
            instructions: InstructionSet::detect(),
        }
    }

    /// One rule for all the boards, or one for each. A B0 rule is applied as it reads.
    pub fn rules(self, rules: &'a [Rule]) -> Self {
        Self { rules, ..self }
    }

    /// The default is [`Edges::Dead`].
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// In each generation a cell takes its next state only with this `probability`, and otherwise keeps the one that it has.
    /// The default is 1. Like that of [`Self::noise`], it is rounded to a multiple of 2^-32.
    pub fn update_probability(self, probability: f64) -> Self {
        Self { update_probability: probability, ..self }
    }

    /// After each generation a cell is flipped with this `probability`. The default is 0. It needs a rule of two states.
    pub fn noise(self, probability: f64) -> Self {
        Self { noise: probability, ..self }
    }

    /// The seed of all that is left to chance. The default is 0. Each call starts the same series of tosses, which is the
    /// same on every platform and in every release. What befalls a board does not depend on the boards after it.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Noise from the seed, with one of the `densities` for all the boards, or one for each. They are the rows of one tall
    /// [soup](crate::Pattern::soup), so no two seeds share a board.
    pub fn soup(&self, densities: &[f64]) -> Result<Vec<u8>> {
        let (Self { count, width, height, .. }, memory) = (*self, crate::sys::default_memory_limit());
        check_one_for_each(densities.len(), "densities", count, "boards")?;
        densities.iter().try_for_each(|&density| soup::check_density(density))?;
        if (Int::from(width) + 1) * count * height > memory {
            return Err(Error::over_memory(
                format_args!("a batch of {count} boards of {width} by {height} cells"),
                memory,
            ));
        }
        let rows = if densities.len() == 1 { count * height } else { height };
        let (mut cells, rect) = (vec![0; count * width * height], Rect::new(0, 0, width, rows));
        for (index, (states, &density)) in cells.chunks_mut((rows * width).max(1)).zip(densities).enumerate()
        {
            let mut board = Board::blank(&rect, 1, memory)?;
            soup::fill(&mut board.planes_mut()?[0], (0, (index * rows) as u64), self.seed, density);
            Cells::Board(board).write_states(&rect, states);
        }
        Ok(cells)
    }

    /// The default is [`Device::Cpu`]. [`Self::settle`] runs on no other.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    fn rule(&self, board: usize) -> &'a Rule {
        &self.rules[board % self.rules.len()]
    }

    /// Advances every board by `generations`. After any error, a stop included, the cells are as they were.
    /// Progress is the boards' mean generation.
    pub fn advance(
        &self,
        cells: &mut [u8],
        generations: impl Into<Int>,
        control: &mut Control<'_>,
    ) -> Result<()> {
        self.advance_bytes(Bytes::Borrowed(cells), generations.into(), control)
    }

    /// As [`Self::advance`], with one count of `generations` for all the boards, or one for each.
    pub fn advance_each(
        &self,
        cells: &mut [u8],
        generations: &[Int],
        control: &mut Control<'_>,
    ) -> Result<()> {
        check_one_for_each(generations.len(), "counts of generations", self.count, "boards")?;
        generations.iter().try_for_each(driver::check_forwards)?;
        let most = generations.iter().max().cloned().unwrap_or_default();
        if self.device == Device::Gpu && generations.iter().any(|own| *own != most) {
            return Err(Error::unsupported("a GPU takes one count of generations for all the boards"));
        }
        let ends = if generations.len() > 1 && !cells.is_empty() { Some(generations) } else { None };
        let mut run = BatchJob { ends, ..self.start(Bytes::Borrowed(cells), &most)? };
        Driver::new(&run, most)?.finish(&mut run, control)
    }

    /// As [`Self::advance`], for cells that cannot be borrowed.
    pub fn advance_shared(
        &self,
        cells: &dyn SharedBytes,
        generations: Int,
        control: &mut Control<'_>,
    ) -> Result<()> {
        self.advance_bytes(Bytes::Shared(cells), generations, control)
    }

    fn advance_bytes(&self, cells: Bytes<'_>, generations: Int, control: &mut Control<'_>) -> Result<()> {
        let mut run = self.start(cells, &generations)?;
        Driver::new(&run, generations)?.finish(&mut run, control)
    }

    /// Checks the `cells`, which are to be advanced by `generations` at a time.
    fn start<'b>(&'b self, cells: Bytes<'b>, generations: &Int) -> Result<BatchJob<'b>> {
        let Self { count, width, height, rules, edges, device, instructions, .. } = *self;
        let is_small = cells.len() as f64 * generations.to_f64() < FEW_UPDATES;
        let threads = Threads::new(if is_small { Some(1) } else { self.threads });
        self.check(&cells, generations, &threads)?;
        let noise = Noise::new(self.update_probability, self.noise, self.seed)?;
        if let Some(rule) =
            noise.filter(Noise::flips).and_then(|_| rules.iter().find(|rule| rule.states() > 2))
        {
            return Err(Error::invalid(format!(
                "noise flips a cell between two states, and {rule} has more"
            )));
        }
        let shape = BatchShape { count, width, height, rules, edges, noise, device, instructions };
        shape.check_device()?;
        Ok(BatchJob { shape, threads, cells, generation: Int::ZERO, groups: None, ends: None })
    }

    fn check(&self, cells: &Bytes<'_>, generations: &Int, threads: &Threads) -> Result<()> {
        let Self { count, width, height, .. } = *self;
        if count.checked_mul(width).and_then(|cells| cells.checked_mul(height)) != Some(cells.len()) {
            return Err(Error::invalid(format!(
                "{} bytes are not {count} boards of {width} by {height} cells",
                cells.len()
            )));
        }
        check_one_for_each(self.rules.len(), "rules", count, "boards")?;
        self.rules.iter().try_for_each(|rule| rule.check_height(height as u64))?;
        driver::check_forwards(generations)?;
        bytes::try_for_each(cells.pieces(CHECKED_AT_ONCE), threads, |range| {
            let piece = cells.read(range.clone());
            // 0 and 1 are states of every rule.
            let highest = piece.iter().fold(0, |highest, &cell| cell.max(highest));
            let boards = range.start / (width * height)..range.end.div_ceil(width * height);
            if highest <= 1
                || boards.into_iter().all(|board| usize::from(highest) < self.rule(board).states())
            {
                return Ok(());
            }
            let is_no_state = |&(index, &cell): &(usize, &u8)| {
                usize::from(cell) >= self.rule(index / (width * height)).states()
            };
            let first = range.clone().zip(piece.iter()).find(is_no_state);
            first.map_or(Ok(()), |(index, cell)| Err(self.bad_value(index, cell)))
        })
    }

    /// The error for a `value` that is no state, at this index among all the cells. It is for callers who convert
    /// their own values to bytes.
    pub fn bad_value(&self, index: usize, value: impl std::fmt::Display) -> Error {
        let (rows, column) = (index / self.width.max(1), index % self.width.max(1));
        let (board, row) = (rows / self.height.max(1), rows % self.height.max(1));
        let error = match self.rules.get(board).or(self.rules.first()).map_or(2, Rule::states) {
            2 => reference::not_a_cell(row, column, value),
            states => Error::invalid(format!(
                "row {row}, column {column} (counting from 0): {value} is not a state from 0 to {}",
                states - 1
            )),
        };
        if self.count > 1 { Error::invalid(format!("board {board}, {error}")) } else { error }
            .at_cell(row, column)
    }

    /// The boards at the start, after `every` generations and each multiple of that, and after `generations`.
    /// All the frames of the first board come first, and then all those of the next. Also gives how many each has.
    ///
    /// ```
    /// use rpento::{Batch, Control};
    ///
    /// let (recording, frames) = Batch::new(1, 3, 1).record(&[1, 1, 1], 2, 1, &mut Control::new())?;
    /// assert_eq!((recording, frames), (vec![1, 1, 1, 0, 1, 0, 0, 0, 0], 3));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn record(
        &self,
        cells: &[u8],
        generations: impl Into<Int>,
        every: impl Into<Int>,
        control: &mut Control<'_>,
    ) -> Result<(Vec<u8>, usize)> {
        let (generations, every) = (generations.into(), every.into());
        let mut now = cells.to_vec();
        let mut run = self.start(Bytes::Borrowed(&mut now), (&generations).min(&every).max(&Int::ZERO))?;
        let driver = Driver::new(&run, generations)?.every(every)?;
        let (frames, memory) = (driver.frame_count(), crate::sys::default_memory_limit());
        if &frames * cells.len().max(1) > memory.min(budget::room()) {
            return Err(Error::over_memory(format_args!("a recording of {frames} frames"), memory));
        }
        let (frames, size) = (frames.to_length().max(1), (self.width * self.height).max(1));
        let (mut recording, mut frame) = (vec![0; frames * cells.len()], 0);
        driver.for_each_frame(&mut run, control, |run| {
            let places = recording.chunks_mut(size).skip(frame).step_by(frames);
            places
                .zip(run.cells.pieces(size))
                .for_each(|(to, from)| to.copy_from_slice(&run.cells.read(from)));
            frame += 1;
            Ok(())
        })?;
        Ok((recording, frames))
    }
}

/// Fails unless so many of `what` are `given` that there is one for all of a `count` of `things`, or one for each.
fn check_one_for_each(given: usize, what: &str, count: usize, things: &str) -> Result<()> {
    if given != 1 && given != count {
        return Err(Error::invalid(format!(
            "there are {given} {what} for {count} {things}; give one, or one for each"
        )));
    }
    Ok(())
}
