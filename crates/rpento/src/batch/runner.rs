//! Some boards that are being advanced together: flat, bit-sliced, on a GPU, or one in a [`Universe`].

use std::ops::Range;

use super::shape::BatchShape;
use crate::driver::costs::Unit;
use crate::driver::{Job, Stop, TURN};
use crate::engine::gpu::Gpu;
use crate::engine::{Setting, Stepper, Turn};
use crate::kernel::cell_counts::{self, CellCounts};
use crate::kernel::noise::Coin;
use crate::kernel::{FlatBoards, FlatRule, Planes, Sliced, Statistic};
use crate::pattern::{Board, Cells};
use crate::sys::{Stopwatch, Threads};
use crate::{Control, Engine, Error, Int, Result, Universe};

/// About the estimated seconds that it takes to get a universe's cells, whatever their number.
const SECONDS_TO_LOOK: f64 = 5e-6;

pub(super) enum Runner {
    Flat(Box<FlatBoards>, FlatRule),
    /// With the estimated seconds for a generation.
    Sliced(Box<Sliced>, f64),
    /// With its cells since the last [`Self::step`], which has those from before it too.
    Single(Box<Universe>, Option<Box<FlatBoards>>),
    /// Its seconds are measured, and not estimated.
    Gpu(Box<Gpu>, Box<Setting>),
}

/// What every runner of a batch needs.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub shape: &'a BatchShape<'a>,
    pub threads: &'a Threads,
    pub stop: Stop<'a>,
}

impl Runner {
    pub fn sliced(sliced: Sliced) -> Self {
        let seconds = sliced.seconds_per_generation();
        Self::Sliced(sliced.into(), seconds)
    }

    /// Some of the `boards`, which are to go so many `generations` at a time. Unless they can be flat, there is just one.
    pub fn flat_or_single(
        shape: &BatchShape<'_>,
        boards: &FlatBoards,
        numbers: Range<usize>,
        generations: &Int,
        threads: usize,
    ) -> Result<Self> {
        let first = numbers.start;
        let own = || boards.cut(numbers, shape.rule(first).planes()).map(Box::new);
        if let Some(rule) = shape.flat_rule(first..first + 1, generations) {
            return Ok(Self::Flat(own()?, rule));
        }
        // If the cells are replaced in each generation, no other engine could gain anything.
        let engine = if shape.noise.is_some() || shape.has_fixed { Engine::Dense } else { Engine::Auto };
        let builder = Universe::builder().engine(engine).threads(threads).instruction_set(shape.instructions);
        Ok(Self::Single(
            builder.build(shape.pattern(boards, first)?)?.into(),
            shape.has_fixed.then(own).transpose()?,
        ))
    }

    pub fn gpu(
        shape: &BatchShape<'_>,
        boards: &FlatBoards,
        numbers: Range<usize>,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let (count, setting) = (numbers.len(), shape.setting(shape.width, shape.height)?);
        let stacked = Cells::Board(Board::from_flat(boards, numbers, boards.planes)?);
        Ok(Self::Gpu(Gpu::new(&stacked, count, &setting, stop)?.into(), setting.into()))
    }

    /// Does one turn from the generation that is `done` towards `until`, and gives its estimated seconds.
    pub fn advance(&mut self, done: &mut Int, until: &Int, around: Surroundings<'_>) -> Result<f64> {
        let (left, stop) = (until - &*done, around.stop);
        let generations_at = |seconds_each: f64| left.clamp_to(1, (TURN / 2.0 / seconds_each) as i64 + 1);
        match self {
            Self::Flat(boards, rule) => {
                let count = generations_at(rule.seconds_for(boards));
                boards.advance(rule, count as usize, around.threads)?;
                *done += count;
                Ok(count as f64 * rule.seconds_for(boards))
            }
            Self::Sliced(sliced, seconds_each) => {
                let count = generations_at(*seconds_each);
                sliced.advance(count as usize)?;
                *done += count;
                Ok(count as f64 * *seconds_each)
            }
            Self::Single(..) if around.shape.has_fixed => {
                let seconds = self.step(None, 0..1, around)?;
                *done += 1;
                Ok(seconds)
            }
            Self::Single(universe, seen) => {
                let before = universe.work().clone();
                universe.take_turn(until, &mut Control::with_stop(stop))?;
                (*done, *seen) = (universe.reached(), None);
                Ok(universe.work().seconds_since(&before))
            }
            Self::Gpu(gpu, setting) => {
                let stopwatch = Stopwatch::start();
                // A batch takes B0 as it reads, so no rule alternates.
                *done += gpu.advance(setting, &Turn { parity: 0, most: &left, budget: TURN, stop })?;
                Ok(stopwatch.seconds())
            }
        }
    }

    /// Advances the boards that have these `numbers` by one generation, which any `coins` then disturb, and keeps the
    /// last. Gives the estimated seconds.
    pub fn step(
        &mut self,
        coins: Option<[Coin<'_>; 2]>,
        numbers: Range<usize>,
        around: Surroundings<'_>,
    ) -> Result<f64> {
        let Surroundings { shape, threads, stop } = around;
        let disturb = |board: &mut FlatBoards| {
            coins.iter().for_each(|coins| board.disturb(coins, numbers.start, threads, shape.instructions));
            if coins.is_some() { board.seconds_to_disturb() } else { 0.0 }
        };
        match self {
            Self::Flat(boards, rule) => {
                boards.advance(rule, 1, threads)?;
                Ok(rule.seconds_for(boards) + disturb(boards))
            }
            Self::Sliced(sliced, seconds) => {
                sliced.step_keeping_the_last()?;
                coins.iter().for_each(|coins| sliced.disturb(coins, numbers.start, numbers.len()));
                // Tossing the coins takes several times as long as a step.
                Ok(*seconds * if coins.is_some() { 20.0 } else { 1.0 })
            }
            Self::Single(universe, seen) => {
                let (work, board) = (universe.work().clone(), look_at(universe, seen, shape)?);
                universe.advance_with(1, &mut Control::with_stop(stop))?;
                let mut next = universe.snapshot()?;
                board.move_on_to(shape.flatten(&next)?, shape.instructions);
                let seconds = seconds_to_look_at(board) + disturb(board);
                if coins.is_some() || shape.has_fixed {
                    next.cells = Cells::Board(shape.turned(Board::from_flat(board, 0..1, board.planes)?)?);
                    universe.return_to(&next);
                }
                Ok(universe.work().seconds_since(&work) + seconds)
            }
            Self::Gpu(..) => {
                let (mut done, mut seconds) = (Int::ZERO, 0.0);
                while done == 0 {
                    stop.check()?;
                    seconds += self.advance(&mut done, &1.into(), around)?;
                }
                Ok(seconds)
            }
        }
    }

    /// Writes the `statistic` of each board to its place among the `counts`, and gives the estimated seconds of that.
    pub fn count<'a>(
        &mut self,
        statistic: Statistic,
        counts: impl Iterator<Item = &'a mut u64>,
        shape: &BatchShape<'_>,
    ) -> Result<f64> {
        match self {
            Self::Flat(boards, rule) => {
                boards.count(statistic, counts, shape.instructions);
                Ok(rule.seconds_for(boards))
            }
            Self::Sliced(sliced, seconds) => {
                counts.zip(sliced.count(statistic)).for_each(|(count, own)| *count = own.into());
                Ok(*seconds)
            }
            Self::Single(universe, seen) => {
                let board = look_at(universe, seen, shape)?;
                board.count(statistic, counts, shape.instructions);
                Ok(seconds_to_look_at(board))
            }
            Self::Gpu(gpu, _) => {
                let stopwatch = Stopwatch::start();
                counts.zip(gpu.count(statistic)?).for_each(|(count, own)| *count = *own);
                Ok(stopwatch.seconds())
            }
        }
    }

    /// Its cells, unless they are sliced or on a GPU.
    pub fn flat_cells(&mut self, shape: &BatchShape<'_>) -> Result<&FlatBoards> {
        match self {
            Self::Flat(boards, _) => Ok(boards),
            Self::Single(universe, seen) => Ok(look_at(universe, seen, shape)?),
            Self::Sliced(..) | Self::Gpu(..) => {
                Err(Error::unsupported("a GPU measures boards, and not each cell"))
            }
        }
    }

    /// Its cells now and before the last [`Self::step`], and how many words of each plane have any.
    pub fn generations(&mut self, shape: &BatchShape<'_>) -> Result<([Planes<'_>; 2], usize)> {
        if let Self::Sliced(sliced, _) = self {
            let both = sliced.generations();
            return Ok((both, both[0].stride));
        }
        self.flat_cells(shape).map(|boards| (boards.generations(), boards.words()))
    }

    /// Writes the `counts` of its cells to the `shares`, over the `whole`. Its own cells are lost.
    pub fn write_shares(
        &mut self,
        counts: &mut CellCounts,
        whole: u64,
        shares: &mut [f64],
        shape: &BatchShape<'_>,
    ) -> Result<()> {
        let (mut digits, unsliced) = (Vec::from_iter(counts.finish()), &mut Vec::new());
        if let Self::Sliced(sliced, _) = self {
            let boards = shares.len() / shape.cells_per_board();
            *unsliced = digits.iter().map(|digit| sliced.unslice(digit, boards)).collect::<Result<_>>()?;
            digits = unsliced.iter().map(|digit| digit.plane(0)).collect();
        }
        cell_counts::write_shares(&digits, whole, shares, shape.instructions);
        Ok(())
    }

    /// Its `count` boards as they are now.
    pub fn into_boards(self, count: usize, shape: &BatchShape<'_>) -> Result<FlatBoards> {
        match self {
            Self::Flat(boards, _) => Ok(*boards),
            Self::Sliced(sliced, _) => sliced.to_flat(count),
            Self::Single(universe, _) => shape.flatten(&universe.into_pattern()?),
            Self::Gpu(mut gpu, setting) => {
                let mut boards = FlatBoards::new(count, shape.width, shape.height, setting.plan.planes)?;
                gpu.cells(&setting)?.copy_to(&mut boards, (&Int::ZERO, &Int::ZERO));
                Ok(boards)
            }
        }
    }
}

/// The cells of a `universe`, which are copied out unless they have been `seen`.
fn look_at<'a>(
    universe: &mut Universe,
    seen: &'a mut Option<Box<FlatBoards>>,
    shape: &BatchShape<'_>,
) -> Result<&'a mut FlatBoards> {
    match seen {
        Some(board) => Ok(board),
        None => Ok(seen.insert(shape.flatten(&universe.snapshot()?)?.into())),
    }
}

fn seconds_to_look_at(board: &FlatBoards) -> f64 {
    SECONDS_TO_LOOK + Unit::BoardWord.seconds((board.words() * board.planes) as f64)
}
