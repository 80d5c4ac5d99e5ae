//! Some boards that are being advanced together: many that are bit-sliced or on a GPU, or one in a [`Universe`].

use std::sync::Arc;

use super::shape::BatchShape;
use crate::basics::{Area, bits};
use crate::driver::costs::Unit;
use crate::driver::{Job, Stop, TURN};
use crate::engine::gpu::Gpu;
use crate::engine::{Setting, Stepper, Turn};
use crate::kernel::noise::Coin;
use crate::kernel::{Plan, Sliced, Statistic};
use crate::pattern::{Board, Cells};
use crate::sys::Stopwatch;
use crate::{Control, Engine, Int, Pattern, Result, Universe};

/// About the estimated seconds that it takes to get a universe's cells, whatever their number.
const SECONDS_TO_LOOK: f64 = 5e-6;

pub(super) enum Runner {
    /// With the estimated seconds for a generation.
    Sliced(Box<Sliced>, f64),
    /// With the board before the last [`Self::step`].
    Single(Box<Universe>, Option<Board>),
    /// Its seconds are measured, and not estimated.
    Gpu(Box<Gpu>, Box<Setting>),
}

impl Runner {
    /// For the `cells` of the boards from `first_board` on. They share a `plan` if there is one.
    pub fn sliced(
        shape: &BatchShape<'_>,
        cells: &[u8],
        first_board: usize,
        plan: &Option<Arc<Plan>>,
    ) -> Result<Self> {
        let sliced = shape.slice(cells, first_board, plan)?;
        let seconds = sliced.seconds_per_generation();
        Ok(Self::Sliced(sliced.into(), seconds))
    }

    pub fn single(shape: &BatchShape<'_>, cells: &[u8], board: usize, threads: usize) -> Result<Self> {
        // With noise the cells are replaced in each generation, so no other engine could gain anything.
        let engine = if shape.noise.is_some() { Engine::Dense } else { Engine::Auto };
        let builder = Universe::builder().engine(engine).threads(threads).instruction_set(shape.instructions);
        Ok(Self::Single(builder.build(shape.pattern(cells, board)?)?.into(), None))
    }

    pub fn gpu(shape: &BatchShape<'_>, cells: &[u8], stop: Stop<'_>) -> Result<Self> {
        let (rows, setting) = (cells.len() / shape.width, shape.setting(shape.width, shape.height)?);
        let stacked = Pattern::from_states(cells, shape.width, rows, shape.rule(0))?;
        Ok(Self::Gpu(Gpu::new(&stacked.cells, rows / shape.height, &setting, stop)?.into(), setting.into()))
    }

    /// Does one turn from the generation that is `done` towards `until`, and gives its estimated seconds.
    pub fn advance(&mut self, done: &mut Int, until: &Int, stop: Stop<'_>) -> Result<f64> {
        match self {
            Self::Sliced(sliced, seconds_each) => {
                let count = (until - &*done).clamp_to(1, (TURN / 2.0 / *seconds_each) as i64 + 1);
                sliced.advance(count as usize)?;
                *done += count;
                Ok(count as f64 * *seconds_each)
            }
            Self::Single(universe, _) => {
                let before = universe.work().clone();
                universe.take_turn(until, &mut Control::with_stop(stop))?;
                *done = universe.reached();
                Ok(universe.work().seconds_since(&before))
            }
            Self::Gpu(gpu, setting) => {
                let (stopwatch, most) = (Stopwatch::start(), &(until - &*done));
                // A batch takes B0 as it reads, so no rule alternates.
                *done += gpu.advance(setting, &Turn { parity: 0, most, budget: TURN, stop })?;
                Ok(stopwatch.seconds())
            }
        }
    }

    /// Advances by one generation, which any `coins` then disturb, and keeps the last. Gives the estimated seconds.
    pub fn step(
        &mut self,
        coins: Option<[Coin; 2]>,
        first_board: usize,
        boards: usize,
        stop: Stop<'_>,
    ) -> Result<f64> {
        match self {
            Self::Sliced(sliced, seconds) => {
                sliced.step_keeping_the_last()?;
                coins.iter().for_each(|coins| sliced.disturb(coins, first_board, boards));
                // Tossing the coins takes several times as long as a step.
                Ok(*seconds * if coins.is_some() { 20.0 } else { 1.0 })
            }
            Self::Single(universe, last) => {
                let (work, before) = (universe.work().clone(), board_of(&universe.snapshot()?)?);
                universe.advance_with(1, &mut Control::with_stop(stop))?;
                if let Some(coins) = coins {
                    let next = universe.snapshot()?;
                    let cells = Cells::Board(disturbed(board_of(&next)?, &before, &coins, first_board)?);
                    universe.return_to(&Pattern { cells, ..next });
                }
                let seconds = seconds_to_look_at(&before);
                *last = Some(before);
                Ok(universe.work().seconds_since(&work) + seconds)
            }
            Self::Gpu(..) => {
                let (mut done, mut seconds) = (Int::ZERO, 0.0);
                while done == 0 {
                    stop.check()?;
                    seconds += self.advance(&mut done, &1.into(), stop)?;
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
    ) -> Result<f64> {
        match self {
            Self::Sliced(sliced, seconds) => {
                counts.zip(sliced.count(statistic)).for_each(|(count, own)| *count = own.into());
                Ok(*seconds)
            }
            Self::Single(universe, last) => {
                let now = board_of(&universe.snapshot()?)?;
                let count = match last.as_ref() {
                    Some(last) if statistic != Statistic::Population => turnover(statistic, &now, last),
                    _ => now.population(),
                };
                counts.for_each(|place| *place = count);
                Ok(seconds_to_look_at(&now))
            }
            Self::Gpu(gpu, _) => {
                let stopwatch = Stopwatch::start();
                counts.zip(gpu.count(statistic)?).for_each(|(count, own)| *count = *own);
                Ok(stopwatch.seconds())
            }
        }
    }
}

fn seconds_to_look_at(board: &Board) -> f64 {
    SECONDS_TO_LOOK + Unit::BoardWord.seconds(board.bytes() as f64)
}

fn board_of(pattern: &Pattern) -> Result<Board> {
    pattern.cells.to_board(&pattern.matrix_rect(), pattern.rule().planes(), usize::MAX)
}

/// The `(x, y)` of each word of a board, and how many cells it has.
fn words_of(board: Area) -> impl Iterator<Item = (usize, usize, usize)> {
    board.tiles(64, 1).map(|word| (word.left as usize, word.top as usize, word.width() as usize))
}

fn turnover(statistic: Statistic, now: &Board, before: &Board) -> u64 {
    let live = |board: &Board, x, y| board.planes().iter().fold(0, |any, plane| any | plane.read(x, y));
    let counted =
        |(x, y, count)| statistic.among(live(now, x, y), live(before, x, y)) & bits::low_mask(count);
    words_of(now.area()).map(|word| u64::from(counted(word).count_ones())).sum()
}

/// As [`Sliced::disturb`], for the one board that has this `number`.
fn disturbed(mut next: Board, before: &Board, coins: &[Coin; 2], number: usize) -> Result<Board> {
    let width = next.area().width() as usize;
    let words = (width * next.area().height() as usize).div_ceil(64);
    // A row starts anywhere in a word, and so may be read from one word more.
    let [keeps, flips] = coins.each_ref().map(|coin| {
        Vec::from_iter(
            (0..words + 1).step_by(8).flat_map(|word| coin.toss((number * words + word) as u64, 1)),
        )
    });
    for (plane, before) in next.planes_mut()?.iter_mut().zip(before.planes()) {
        for (x, y, count) in words_of(before.area()) {
            let (cells, at) = (plane.read(x, y), y * width + x);
            let changes = ((cells ^ before.read(x, y)) & bits::read(&keeps, at)) ^ bits::read(&flips, at);
            plane.write(x, y, count, cells ^ changes);
        }
    }
    Ok(next)
}
