//! One board or many of one size, in the caller's own [array](crate::array).
//!
//! They are packed to [flat](FlatBoards) bits, advanced, and unpacked.
//!
//! | File | Job |
//! |---|---|
//! | [`shape`] | choosing how to advance them: as they are, or in groups |
//! | [`groups`], [`runner`] | groups that are flat, are bit-sliced, are on a GPU, or have a universe each |
//! | [`job`] | taking them there, a turn at a time |
//! | [`measure`], [`settle`], [`settle_alone`] | counting their cells, and finding their cycles |
//! | [`elementary`] | rows under the rules of one dimension |

mod device;
mod elementary;
mod groups;
mod job;
mod measure;
mod runner;
mod settle;
mod settle_alone;
mod shape;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_options;

pub use device::Device;
pub use elementary::Elementary;
use job::BatchJob;
pub use settle::Repeat;
use shape::BatchShape;

use crate::array::{self, ArrayView, ArrayViewMut, Cell, PackedCells};
use crate::driver::{self, Driver, Job};
use crate::kernel::FlatBoards;
use crate::kernel::noise::Noise;
use crate::pattern::{Bitmap, soup};
use crate::sys::{self, Threads, budget};
use crate::{Control, Edges, Error, InstructionSet, Int, Result, Rule, SolidRule};

/// About the least that a cell's generation takes. It only says how many threads could be of use.
const SECONDS_PER_UPDATE: f64 = 6e-12;

/// Advances boards of one size that lie one after another, row by row, with each cell's state in a `bool` or an
/// integer. The calls that end in `_view` take [any array](crate::array). Small boards share the vectors, so that thousands of them run as fast as one large one. That takes one rule of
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
    update_probabilities: ForBoards<'a>,
    noises: ForBoards<'a>,
    fixed: Option<&'a ArrayView<'a>>,
    solid: Option<(SolidRule, usize)>,
    seed: u64,
    device: Device,
    threads: Option<usize>,
    instructions: InstructionSet,
    /// Only tests turn this off, to reach with a short run the ways that are meant for long ones.
    may_step_flat: bool,
}

/// One probability for all the boards, or one for each.
#[derive(Clone, Copy, Debug)]
enum ForBoards<'a> {
    All(f64),
    Each(&'a [f64]),
}

impl ForBoards<'_> {
    fn values(&self) -> &[f64] {
        match self {
            Self::All(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }
}

impl<'a> Batch<'a> {
    /// `count` boards under Life, with dead edges.
    #[inline]
    pub fn new(count: usize, width: usize, height: usize) -> Self {
        static LIFE: [Rule; 1] = [Rule::LIFE];
        Self {
            count,
            width,
            height,
            rules: &LIFE,
            edges: Edges::Dead,
            update_probabilities: ForBoards::All(1.0),
            noises: ForBoards::All(0.0),
            fixed: None,
            solid: None,
            seed: 0,
            device: Device::Cpu,
            threads: None,
            instructions: InstructionSet::detect(),
            may_step_flat: true,
        }
    }

    /// One rule for all the boards, or one for each. A B0 rule is applied as it reads.
    #[inline]
    pub fn rules(self, rules: &'a [Rule]) -> Self {
        if self.solid.is_some() { self } else { Self { rules, ..self } }
    }

    /// The default is [`Edges::Dead`].
    #[inline]
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// In each generation a cell takes its next state only with this `probability`, and otherwise keeps the one that it has.
    /// The default is 1. Like that of [`Self::noise`], it is rounded to a multiple of 2^-32.
    pub fn update_probability(self, probability: f64) -> Self {
        Self { update_probabilities: ForBoards::All(probability), ..self }
    }

    /// As [`Self::update_probability`], with one for all the boards, or one for each.
    pub fn update_probabilities(self, probabilities: &'a [f64]) -> Self {
        Self { update_probabilities: ForBoards::Each(probabilities), ..self }
    }

    /// After each generation a cell is flipped with this `probability`. The default is 0. It needs a rule of two states.
    pub fn noise(self, probability: f64) -> Self {
        Self { noises: ForBoards::All(probability), ..self }
    }

    /// As [`Self::noise`], with one for all the boards, or one for each.
    pub fn noises(self, probabilities: &'a [f64]) -> Self {
        Self { noises: ForBoards::Each(probabilities), ..self }
    }

    /// The cells that are 1 in the `mask` keep their state, even under noise, and their neighbours see them as usual.
    /// It has the cells of one board, which serve for each, or those of all the boards.
    ///
    /// ```
    /// use rpento::array::ArrayView;
    /// use rpento::{Batch, Control};
    ///
    /// let (mut row, mask) = ([1, 1, 1], ArrayView::of(&[true, false, false]));
    /// Batch::new(1, 3, 1).fixed(&mask).advance(&mut row, 1, &mut Control::new())?;
    /// assert_eq!(row, [1, 1, 0]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn fixed(self, mask: &'a ArrayView<'a>) -> Self {
        Self { fixed: Some(mask), ..self }
    }

    /// `count` boards in three dimensions, under one `rule`, with dead edges. Each lies layer by layer, and each layer row
    /// by row. [`Self::rules`] makes no difference to them.
    ///
    /// ```
    /// use rpento::{Batch, Control};
    ///
    /// // A column of three cells, one in each layer.
    /// let mut column = [1, 1, 1];
    /// Batch::solid(1, [1, 1, 3], "B/S2".parse()?).advance(&mut column, 1, &mut Control::new())?;
    /// assert_eq!(column, [0, 1, 0]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn solid(count: usize, [width, height, depth]: [usize; 3], rule: SolidRule) -> Self {
        Self { solid: Some((rule, depth)), ..Self::new(count, width, height.saturating_mul(depth)) }
    }

    /// The seed of all that is left to chance. The default is 0. Each call starts the same series of tosses, which is the
    /// same on every platform and in every release. What befalls a board does not depend on the boards after it.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Noise from the seed, with one of the `densities` for all the boards, or one for each. They are the rows of one tall
    /// [soup](crate::Pattern::soup), so no two seeds share a board.
    pub fn soup(&self, densities: &[f64]) -> Result<Vec<u8>> {
        let Self { count, width, height, .. } = *self;
        check_one_for_each(densities.len(), "densities", count, "boards")?;
        densities.iter().try_for_each(|&density| soup::check_density(density))?;
        let mut boards = PackedCells::blank_boards([count, width, height], 2)?;
        check_room(boards.len().into(), format_args!("an array of {count} by {height} by {width} cells"))?;
        if boards.len() > 0 {
            let rows = if densities.len() == 1 { count * height } else { height };
            let mut bitmap = Bitmap::new(width, rows)?;
            for (index, &density) in densities.iter().enumerate() {
                soup::fill(&mut bitmap, (0, (index * rows) as u64), self.seed, density);
                bitmap.copy_to(bitmap.area(), boards.plane_mut(0), index * rows * width, width);
            }
        }
        PackedCells::new(boards, 2, self.threads).to_vec()
    }

    /// The default is [`Device::Cpu`]. [`Self::settle`] runs on no other.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Advances every board by `generations`. After any error, a stop included, the cells are as they were.
    /// Progress is the boards' mean generation.
    pub fn advance<T: Cell>(
        &self,
        cells: &mut [T],
        generations: impl Into<Int>,
        control: &mut Control<'_>,
    ) -> Result<()> {
        self.advance_each(cells, &[generations.into()], control)
    }

    /// As [`Self::advance`], with one count of `generations` for all the boards, or one for each.
    pub fn advance_each<T: Cell>(
        &self,
        cells: &mut [T],
        generations: &[Int],
        control: &mut Control<'_>,
    ) -> Result<()> {
        let mut view = ArrayViewMut::of(cells);
        view.element().check_holds(self.states())?;
        self.advance_view(&view, generations, control)?.write_to(&mut view)
    }

    /// As [`Self::advance_each`], but it gives the result, to be written to the same array or to another.
    pub fn advance_view(
        &self,
        cells: &ArrayView<'_>,
        generations: &[Int],
        control: &mut Control<'_>,
    ) -> Result<PackedCells> {
        check_one_for_each(generations.len(), "counts of generations", self.count, "boards")?;
        generations.iter().try_for_each(driver::check_forwards)?;
        let most = generations.iter().max().cloned().unwrap_or_default();
        let do_ends_differ = generations.iter().any(|own| *own != most);
        if self.device == Device::Gpu && do_ends_differ {
            return Err(Error::unsupported("a GPU takes one count of generations for all the boards"));
        }
        let mut job = self.start(cells, &most)?;
        job.ends = do_ends_differ.then_some(generations);
        // A short run is over in its first turn, which takes less time than it does to set a driver up.
        if most > 0 && !control.wants_progress() {
            control.check().and_then(|()| job.take_turn(&most, control))?;
        }
        if job.reached() < most {
            Driver::new(&job, most - job.reached())?.finish(&mut job, control)?;
        }
        Ok(job.cells)
    }

    /// The most states that any of the rules has.
    pub fn states(&self) -> usize {
        self.rules.iter().map(Rule::states).max().unwrap_or(2)
    }

    /// Checks and packs the `cells`, which are to be advanced by `generations` in all.
    #[inline(always)]
    fn start(&self, cells: &ArrayView<'_>, generations: &Int) -> Result<BatchJob<'a>> {
        let Self { count, width, height, rules, edges, device, instructions, may_step_flat, .. } = *self;
        check_one_for_each(rules.len(), "rules", count, "boards")?;
        rules.iter().try_for_each(|rule| rule.check_height(height as u64))?;
        driver::check_forwards(generations)?;
        let (updates, noises) = (self.update_probabilities.values(), self.noises.values());
        check_one_for_each(updates.len(), "update probabilities", count, "boards")?;
        check_one_for_each(noises.len(), "probabilities of noise", count, "boards")?;
        let noise = Noise::new(updates, noises, self.seed)?;
        if noise.as_ref().is_some_and(Noise::flips)
            && let Some(rule) = rules.iter().find(|rule| rule.states() > 2)
        {
            return Err(Error::invalid(format!(
                "noise flips a cell between two states, and {rule} has more"
            )));
        }
        let mut shape = BatchShape {
            count,
            width,
            height,
            is_sideways: false,
            rules,
            edges,
            noise,
            has_fixed: self.fixed.is_some(),
            solid: self.solid,
            device,
            instructions,
            may_step_flat,
        };
        shape.check_device()?;

        let updates = cells.len() as f64 * generations.to_f64() * shape.effort();
        let seconds = PackedCells::seconds_to_convert(cells) + updates * SECONDS_PER_UPDATE;
        let (threads, states_of) =
            (Threads::for_work(seconds, self.threads), |board| shape.rule(board).states());
        let mut packed = self.pack(cells, count, (self.states(), states_of), threads)?;
        let lacks_a_state =
            |board: usize| !packed.boards.are_below(states_of(board), board..board + 1, instructions);
        if rules.len() > 1 && (0..count).any(lacks_a_state) {
            return Err(cells.fault([count, width, height], states_of));
        }
        // A toss belongs to a cell by its place in reading order, and a GPU has no transposed rules.
        if shape.noise.is_some() || device == Device::Gpu {
            packed.turn_upright()?;
        }
        shape.is_sideways = packed.is_sideways;
        if let Some(mask) = self.fixed {
            packed.boards.fixed =
                Some(self.pack_the_mask(mask, &packed).map_err(|error| error.about("fixed"))?.into());
        }
        Ok(BatchJob::new(shape, packed))
    }

    /// Packs `count` boards, as [`PackedCells::of`] does.
    #[inline(always)]
    fn pack(
        &self,
        cells: &ArrayView<'_>,
        count: usize,
        (states, states_of): (usize, impl Fn(usize) -> usize),
        threads: Threads,
    ) -> Result<PackedCells> {
        let Self { width, height, instructions, .. } = *self;
        let Some((_, depth @ 1..)) = self.solid else {
            return PackedCells::of(cells, [count, width, height], states, states_of, threads, instructions);
        };
        // Each layer is packed as a board, so that a message can say which has a bad value.
        let layers = [count.saturating_mul(depth), width, height / depth];
        let mut packed = PackedCells::of(cells, layers, 2, |_| 2, threads, instructions)?;
        packed.turn_upright()?;
        (packed.boards.count, packed.boards.height) = (count, height);
        Ok(packed)
    }

    /// The `mask` of the fixed cells, laid out as the `cells` are.
    fn pack_the_mask(&self, mask: &ArrayView<'_>, cells: &PackedCells) -> Result<FlatBoards> {
        let count = if mask.len() == cells.boards.area() { 1 } else { self.count };
        let packed = self.pack(
            mask,
            count,
            (2, |_| 2),
            Threads::for_work(PackedCells::seconds_to_convert(mask), self.threads),
        )?;
        let own = if packed.is_sideways == cells.is_sideways {
            packed.boards
        } else {
            packed.boards.transposed()?
        };
        if count == self.count {
            return Ok(own);
        }
        let mut all = FlatBoards::new(self.count, own.width, own.height, 1)?;
        (0..if own.len() > 0 { self.count } else { 0 }).for_each(|board| all.paste(board, &own, 0..1));
        Ok(all)
    }

    /// The error for a `value` that is no state, at this index among all the cells. It is for callers who convert
    /// their own values to bytes.
    pub fn bad_value(&self, index: usize, value: impl std::fmt::Display) -> Error {
        let board = index / (self.width.saturating_mul(self.height)).max(1);
        let states = self.rules.get(board).or(self.rules.first()).map_or(2, Rule::states);
        array::not_a_state([self.count, self.width, self.height], index, value, states)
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
        let mut job = self.start(cells, &generations)?;
        let driver = Driver::new(&job, generations)?.every(every)?;
        let (mut recording, frames) = blank_recording(&job.cells.boards, driver.frame_count())?;
        let mut frame = 0;
        driver.for_each_frame(&mut job, control, |job| {
            for board in 0..if recording.len() > 0 { self.count } else { 0 } {
                recording.paste(board * frames + frame, &job.cells.boards, board..board + 1);
            }
            frame += 1;
            Ok(())
        })?;
        Ok((PackedCells { boards: recording, ..job.cells }, frames))
    }
}

/// Room for so many `frames` of each of the `boards`, unless those would not fit in memory as bytes. Also gives the count.
fn blank_recording(boards: &FlatBoards, frames: Int) -> Result<(FlatBoards, usize)> {
    check_room(&frames * boards.len().max(1), format_args!("a recording of {frames} frames"))?;
    let (FlatBoards { count, width, height, planes, .. }, frames) = (boards, frames.to_length());
    Ok((FlatBoards::new(count.saturating_mul(frames), *width, *height, *planes)?, frames))
}

/// Fails unless there is room for a result of so many `bytes`. `what` says what it is.
fn check_room(bytes: Int, what: std::fmt::Arguments<'_>) -> Result<()> {
    let memory = sys::default_memory_limit();
    if bytes > memory.min(budget::room()) { Err(Error::over_memory(what, memory)) } else { Ok(()) }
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
