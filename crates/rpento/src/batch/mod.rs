//! Many boards of one size, in the caller's own bytes.

mod bands;

use std::time::Instant;

use crate::kernel::Sliced;
use crate::sys::Threads;
use crate::universe::TURN;
use crate::{
    Control, Edges, Error, ErrorKind, InstructionSet, Int, Pattern, Rect, Result, Rule, Universe, matrix,
    reference,
};

/// Boards are sliced only up to this many cells, so that they stay in the cache, and generations, since a
/// [`Universe`] can skip cycles.
const MOST_SLICED_CELLS: usize = 160 * 160;
const MOST_SLICED_GENERATIONS: u64 = 100_000;

/// Advances boards of one size that lie one after another, row by row, with a byte for each cell's state.
/// Small boards under B/S rules share the vectors, so that thousands of them run as fast as one large one.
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
    threads: Option<usize>,
    instructions: InstructionSet,
}

/// Some boards, and the generations that they have done.
struct Job {
    first: usize,
    count: usize,
    done: Int,
    state: State,
    outcome: Result<()>,
}

enum State {
    Waiting,
    Sliced(Sliced),
    Running(Box<Universe>),
    Finished(Box<Pattern>),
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
        let (Self { count, width, height, .. }, generations) = (*self, generations.into());
        // Finding how many cores there are takes longer than a small job does.
        let threads = Threads::new(if cells.len() as f64 * generations.to_f64() < 2e6 {
            Some(1)
        } else {
            self.threads
        });
        self.check(cells, &generations, &threads)?;
        if cells.is_empty() || generations == 0 {
            return Ok(());
        }
        let are_counts = self.rules.iter().all(|rule| rule.counts().is_some());
        // Sliced, a generation costs a vector for each cell. Alone, it costs each board a few vectors a row.
        let bits = self.instructions.bits();
        let is_sliced = are_counts
            && generations <= MOST_SLICED_GENERATIONS
            && width * height <= MOST_SLICED_CELLS
            && count > 1
            && count.div_ceil(bits) * width < 4 * count;
        let is_brief = generations == 1 || generations <= 32 && cells.len() <= 1 << 14;
        if are_counts && is_brief && !is_sliced {
            for (board, cells) in cells.chunks_mut(width * height).enumerate() {
                for _ in 0..generations.clamp_to(1, 32) {
                    match threads.count() > 1 && cells.len() >= 1 << 20 && height >= 64 {
                        true => bands::step(cells, width, self.rule(board), self.edges, &threads)?,
                        false => {
                            matrix::step_flat(cells, width, height, width, self.rule(board), self.edges)?
                        }
                    }
                }
            }
            control.report(&generations, &generations);
            return Ok(());
        }

        let size = if is_sliced { bits } else { 1 };
        let job = |first: usize| Job {
            first,
            count: size.min(count - first),
            done: Int::ZERO,
            state: State::Waiting,
            outcome: Ok(()),
        };
        let mut jobs = Vec::from_iter((0..count).step_by(size).map(job));
        let threads_each = (threads.count() / jobs.len()).max(1);
        loop {
            control.stop().check()?;
            let (pause, mut busy) =
                (Instant::now() + TURN, Vec::from_iter(jobs.iter_mut().filter(|job| job.done < generations)));
            if busy.is_empty() {
                break;
            }
            threads.for_each(&mut busy, |job| {
                job.outcome = self.work(job, cells, &generations, is_sliced, threads_each, pause)
            });
            busy.into_iter().try_for_each(|job| std::mem::replace(&mut job.outcome, Ok(())))?;
            control
                .report(&(jobs.iter().map(|job| &job.done * job.count).sum::<Int>() / count), &generations);
        }

        let mut results = Vec::from_iter(
            jobs.into_iter().map(|job| job.state).zip(cells.chunks_mut(size * width * height)),
        );
        threads.for_each(&mut results, |(state, cells)| match std::mem::replace(state, State::Waiting) {
            State::Sliced(sliced) => sliced.write_to(cells),
            State::Finished(pattern) => pattern.cells.write_states(&Rect::new(0, 0, width, height), cells),
            _ => unreachable!("every job is finished"),
        });
        Ok(())
    }

    fn check(&self, cells: &[u8], generations: &Int, threads: &Threads) -> Result<()> {
        let Self { count, width, height, .. } = *self;
        if count.checked_mul(width).and_then(|cells| cells.checked_mul(height)) != Some(cells.len()) {
            return Err(Error::invalid(format!(
                "{} bytes are not {count} boards of {width} by {height} cells",
                cells.len()
            )));
        }
        if self.rules.len() != 1 && self.rules.len() != count {
            return Err(Error::invalid(format!(
                "there are {} rules for {count} boards; give one, or one for each",
                self.rules.len()
            )));
        }
        Universe::check_forwards(generations)?;
        if threads.count() > 1 {
            let mut pieces = Vec::from_iter(cells.chunks(1 << 20).map(|piece| (piece, 0)));
            threads.for_each(&mut pieces, |(piece, any)| *any = piece.iter().fold(0, |any, cell| any | cell));
            // 0 and 1 are states of every rule.
            if pieces.iter().all(|(_, any)| *any <= 1) {
                return Ok(());
            }
        }
        for (board, cells) in cells.chunks((width * height).max(1)).enumerate() {
            let highest = (self.rule(board).states() - 1) as u8;
            if cells.iter().fold(0, |most, &cell| cell.max(most)) > highest {
                let at = cells.iter().position(|&cell| cell > highest).unwrap_or(0);
                return Err(self.bad_value(board * width * height + at, cells[at]));
            }
        }
        Ok(())
    }

    /// The error for a `value` that is no state, at this index among all the cells. It is for callers who convert
    /// their own values to bytes.
    #[doc(hidden)]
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

    fn work(
        &self,
        job: &mut Job,
        cells: &[u8],
        generations: &Int,
        is_sliced: bool,
        threads: usize,
        pause: Instant,
    ) -> Result<()> {
        let Self { width, height, instructions, .. } = *self;
        let cells = &cells[job.first * width * height..][..job.count * width * height];
        while job.done < *generations && Instant::now() < pause {
            let left = generations - &job.done;
            match &mut job.state {
                State::Waiting if is_sliced => {
                    let rules =
                        (job.first..).take(job.count).filter_map(|board| self.rule(board).counts()).collect();
                    job.state = State::Sliced(Sliced::new(
                        cells,
                        width,
                        height,
                        rules,
                        self.edges == Edges::Wrap,
                        instructions,
                    )?);
                }
                State::Waiting => {
                    let mut pattern = Pattern::from_states(cells, width, height, self.rule(job.first))?;
                    pattern.bound(self.edges)?;
                    job.state = State::Running(
                        Universe::builder()
                            .threads(threads)
                            .instruction_set(instructions)
                            .build(pattern)?
                            .into(),
                    );
                }
                State::Sliced(sliced) => {
                    let leg = left.clamp_to(1, (4_000_000 / (width * height)) as i64);
                    sliced.advance(leg as usize)?;
                    job.done += leg;
                }
                State::Running(universe) => {
                    match universe.advance_with(left, &mut Control::new().time_limit(TURN)) {
                        Err(error) if error.kind() == ErrorKind::TimeLimit => {}
                        outcome => outcome?,
                    }
                    job.done = universe.generation().clone();
                    if job.done == *generations {
                        job.state = State::Finished(universe.snapshot()?.into());
                    }
                }
                State::Finished(_) => unreachable!("it has done all its generations"),
            }
        }
        Ok(())
    }

    /// The boards at the start, after `every` generations and each multiple of that, and after `generations`.
    /// All the frames of the first board come first, and then all those of the next. Also gives how many each has.
    ///
    /// ```
    /// use rpento::{Batch, Control};
    ///
    /// let (film, frames) = Batch::new(1, 3, 1).record(&[1, 1, 1], 2, 1, &mut Control::new())?;
    /// assert_eq!((film, frames), (vec![1, 1, 1, 0, 1, 0, 0, 0, 0], 3));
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
        self.check(cells, &generations, &Threads::new(Some(1)))?;
        let frames = crate::universe::frame_count(&generations, &every)?;
        let memory = crate::sys::default_memory_limit();
        if &frames * cells.len().max(1) > memory {
            return Err(Error::over_memory(format_args!("a film of {frames} frames"), memory));
        }
        let (frames, size) = (frames.clamp_to(1, i64::MAX) as usize, (self.width * self.height).max(1));
        let (mut now, mut film, mut done) = (cells.to_vec(), vec![0; frames * cells.len()], Int::ZERO);
        for frame in 0..frames {
            let leg = (&every * frame).min(generations.clone()) - &done;
            control.stop().check()?;
            self.advance(&mut now, &leg, &mut control.limits())?;
            done += leg;
            control.report(&done, &generations);
            film.chunks_mut(size)
                .skip(frame)
                .step_by(frames)
                .zip(now.chunks(size))
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok((film, frames))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn each_board_follows_the_copy_algorithm_around_every_boundary() {
        let random = &mut Random::new(5);
        for (case, count) in [1, 2, 7, 8, 9, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513]
            .into_iter()
            .cycle()
            .take(68)
            .enumerate()
        {
            let (width, height) = if count < 9 {
                (random.pick(&[1, 7, 70, 170]), random.pick(&[3, 170]))
            } else {
                (1 + random.below(7), 1 + random.below(7))
            };
            let (edges, generations) = (random.pick(&[Edges::Dead, Edges::Wrap]), random.pick(&[1, 2, 5]));
            let rules = if case % 3 == 0 {
                vec![Rule::LIFE]
            } else {
                Vec::from_iter((0..count).map(|_| random.counts_rule(true)))
            };
            let mut boards = Vec::from_iter((0..count).map(|_| random.board(width, height)));
            let bytes = |boards: &[Vec<Vec<i32>>]| {
                Vec::from_iter(boards.iter().flatten().flatten().map(|&cell| cell as u8))
            };
            let start = bytes(&boards);
            for (board, rule) in boards.iter_mut().zip(rules.iter().cycle()) {
                (0..generations).for_each(|_| reference::copy::step(board, rule, edges).unwrap());
            }
            for instructions in InstructionSet::available() {
                let (batch, mut cells) = (
                    Batch { instructions, ..Batch::new(count, width, height).rules(&rules).edges(edges) },
                    start.clone(),
                );
                batch.advance(&mut cells, generations, &mut Control::new()).unwrap();
                assert!(cells == bytes(&boards), "case {case} with {instructions:?}");
            }
        }
    }
}
