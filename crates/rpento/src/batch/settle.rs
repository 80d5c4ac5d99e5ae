//! When each board of a batch starts to repeat, and its period.
//!
//! This is *Brent's cycle detection*, on many boards at once. They are bit-sliced twice over, as a *hare* and a *tortoise*,
//! and the two are compared cell for cell in each generation. A board that is done gives up its slot to the next.
//!
//! | Pass | The tortoise | When the two are equal |
//! |---|---|---|
//! | 1 | stands still, and jumps to the hare after ever longer waits | the time since its jump is the period |
//! | 2 | sets out one period after the hare, and keeps pace | it is at the start of the cycle |

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::runner::Surroundings;
use super::shape::{BatchShape, Slicing};
use super::{Batch, Device, check_room, groups, settle_alone};
use crate::array::{ArrayView, Cell, PackedCells};
use crate::driver::{Driver, Job};
use crate::kernel::{FlatBoards, Sliced, Slots};
use crate::sys::Threads;
use crate::{Control, Error, Int, Result, Universe, analysis};

/// Slots are filled, and the tortoise jumps, only this often.
const LAP: u64 = 16;

/// A thread's share of the boards fills its slots at most this many times over.
const MOST_REFILLS: usize = 16;

/// How a board of a [`Batch`] repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Repeat {
    /// The first generation of its cycle.
    pub start: u64,
    /// The length of the cycle.
    pub period: u64,
}

impl Batch<'_> {
    /// How each board repeats, if its first cycle is over within `max_generations`. These are the start and the period of
    /// [`Pattern::identify`](crate::Pattern::identify). A board that is empty by then need not be seen to repeat.
    /// Progress is in boards.
    ///
    /// ```
    /// use rpento::{Batch, Control};
    ///
    /// let boards = [0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 0, 0];
    /// let repeats = Batch::new(2, 3, 3).settle(&boards, 100, &mut Control::new())?;
    /// assert_eq!(Vec::from_iter(repeats.iter().flatten().map(|one| (one.start, one.period))), [(0, 2), (1, 1)]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn settle<T: Cell>(
        &self,
        cells: &[T],
        max_generations: u64,
        control: &mut Control<'_>,
    ) -> Result<Vec<Option<Repeat>>> {
        self.settle_view(&ArrayView::of(cells), max_generations, control)
    }

    /// As [`Self::settle`], for any array.
    pub fn settle_view(
        &self,
        cells: &ArrayView<'_>,
        max_generations: u64,
        control: &mut Control<'_>,
    ) -> Result<Vec<Option<Repeat>>> {
        if self.device != Device::Cpu {
            return Err(Error::unsupported("boards settle only on the CPU"));
        }
        let most = max_generations.min(1 << 56);
        let super::BatchJob { shape, cells: PackedCells { boards, threads, .. }, .. } =
            self.start(cells, &most.into())?;
        if shape.noise.is_some() {
            return Err(Error::invalid("a board that is left to chance has no cycle to settle into"));
        }
        let bytes = Int::from(self.count) * size_of::<Option<Repeat>>();
        check_room(bytes, format_args!("an answer for each of {} boards", self.count))?;
        if cells.is_empty() {
            return Ok(vec![Some(Repeat { start: 0, period: 1 }); self.count]);
        }
        let (mut answers, slicing) = (vec![None; self.count], shape.slicing(&Int::ZERO));
        let slots = shape.instructions.bits();
        let size = if slicing.is_some() {
            self.count.div_ceil(threads.count()).clamp(slots, MOST_REFILLS * slots)
        } else {
            1
        };
        let share = |(answers, first_board)| RaceShare { first_board, answers, race: None, finished: 0 };
        let shares = answers.chunks_mut(size).zip((0..).step_by(size)).map(share).collect();
        let job = &mut Settling {
            boards: SettlingBoards { shape, cells: boards, slicing, most },
            threads,
            shares,
            first_unfinished: 0,
        };
        Driver::new(job, self.count)?.finish(job, control)?;
        Ok(answers)
    }
}

/// What every share needs to know.
struct SettlingBoards<'a> {
    shape: BatchShape<'a>,
    cells: FlatBoards,
    slicing: Option<Slicing>,
    /// The most generations to the end of a first cycle.
    most: u64,
}

impl SettlingBoards<'_> {
    fn load(&self, board: usize, sliced: &mut Sliced, slot: usize) {
        sliced.load(slot, &self.cells, board, self.shape.rule(board).counts());
    }
}

/// A job whose generations are boards.
struct Settling<'a> {
    boards: SettlingBoards<'a>,
    threads: Threads,
    shares: Vec<RaceShare<'a>>,
    first_unfinished: usize,
}

impl Job for Settling<'_> {
    fn reached(&self) -> Int {
        self.shares
            .get(self.first_unfinished)
            .map_or(self.boards.shape.count, |share| share.first_board)
            .into()
    }

    fn take_turn(&mut self, _: &Int, control: &mut Control<'_>) -> Result<()> {
        let (boards, shares) = (&self.boards, &mut self.shares[self.first_unfinished..]);
        if boards.slicing.is_some() {
            groups::take_turn(shares, &self.threads, |share| share.run_a_lap(boards))?;
        } else {
            let RaceShare { first_board, answers, finished, .. } = &mut shares[0];
            let (shape, threads) = (&boards.shape, &self.threads);
            let cycle = if shape.has_fixed || shape.solid.is_some() {
                let around = Surroundings { shape, threads, stop: control.stop() };
                settle_alone::start_and_period(&boards.cells, *first_board, boards.most, around)?
            } else {
                let builder =
                    Universe::builder().threads(threads.count()).instruction_set(shape.instructions);
                let pattern = shape.pattern(&boards.cells, *first_board)?;
                analysis::start_and_period(&pattern, &builder, boards.most, &mut control.limits())?
            };
            (answers[0], *finished) = (cycle.map(|(start, period)| Repeat { start, period }), 1);
        }
        self.first_unfinished +=
            shares.iter().take_while(|share| share.finished == share.answers.len()).count();
        Ok(())
    }
}

/// Some boards that take turns in the slots of one race.
struct RaceShare<'a> {
    first_board: usize,
    /// After the first pass they have their periods.
    answers: &'a mut [Option<Repeat>],
    race: Option<Box<Race>>,
    /// It is 0 until all of them are.
    finished: usize,
}

struct Race {
    hare: Sliced,
    tortoise: Sliced,
    is_second_pass: bool,
    time: u64,
    entrants: Vec<Option<Entrant>>,
    /// The slots whose hare and tortoise are both under way.
    compared: Slots,
    /// In the second pass, when the tortoise of each other slot is to set out.
    departures: BinaryHeap<Reverse<(u64, usize)>>,
    /// The first board of the share that has not been in this pass.
    next: usize,
}

#[derive(Clone, Copy)]
struct Entrant {
    /// Its place in the share.
    index: usize,
    /// The times at which its hare set out, and its tortoise last jumped or set out.
    began: u64,
    tortoise_time: u64,
}

impl RaceShare<'_> {
    /// Gives the estimated seconds of that, unless there was nothing left to do.
    fn run_a_lap(&mut self, boards: &SettlingBoards<'_>) -> Result<Option<f64>> {
        if self.finished > 0 {
            return Ok(None);
        }
        let mut race =
            self.race.take().map_or_else(|| Race::new(boards, self.first_board).map(Box::new), Ok)?;
        self.fill_the_slots(&mut race, boards);
        if race.entrants.iter().all(Option::is_none) {
            if race.is_second_pass {
                self.finished = self.answers.len();
                return Ok(None);
            }
            (race.is_second_pass, race.next) = (true, 0);
            self.fill_the_slots(&mut race, boards);
        }
        for _ in 0..LAP {
            race.hare.advance(1)?;
            race.time += 1;
            if race.is_second_pass {
                race.tortoise.advance(1)?;
            }
            while let Some(&Reverse((_, slot))) =
                race.departures.peek().filter(|Reverse((time, _))| *time == race.time)
            {
                let index = race.entrants[slot].expect("a slot with a departure is taken").index;
                boards.load(self.first_board + index, &mut race.tortoise, slot);
                race.compared.set(slot, true);
                race.departures.pop();
            }
            for slot in race.hare.equal_among(&race.tortoise, race.compared).iter() {
                self.finish(&mut race, slot, boards.most);
            }
        }
        let seconds = 3.0 * LAP as f64 * race.hare.seconds_per_generation();
        self.race = Some(race);
        Ok(Some(seconds))
    }

    /// Takes the answer from a `slot` whose hare and tortoise are equal, and frees it.
    fn finish(&mut self, race: &mut Race, slot: usize, most: u64) {
        let Entrant { index, tortoise_time, .. } =
            race.entrants[slot].take().expect("a slot that is compared is taken");
        let (answer, elapsed) = (&mut self.answers[index], race.time - tortoise_time);
        race.compared.set(slot, false);
        *answer = match *answer {
            None => Some(Repeat { start: 0, period: elapsed }),
            // That nothing is left is plain with no need to see it repeat.
            Some(Repeat { period, .. }) => {
                let is_in_time =
                    elapsed + period <= most || elapsed <= most && period <= 2 && race.hare.is_empty(slot);
                is_in_time.then_some(Repeat { start: elapsed, period })
            }
        };
    }

    /// Gives each free slot its next board. In the first pass it also has tortoises jump, and gives up hopeless boards.
    fn fill_the_slots(&mut self, race: &mut Race, boards: &SettlingBoards<'_>) {
        let Race { hare, tortoise, is_second_pass, time, entrants, compared, departures, next } = race;
        let mut jumps = Slots::default();
        for (slot, place) in entrants.iter_mut().enumerate() {
            if !*is_second_pass && let Some(Entrant { began, tortoise_time, .. }) = place.as_mut() {
                let (tortoise_age, wait) = (*tortoise_time - *began, *time - *tortoise_time);
                if tortoise_age < boards.most && (wait >= tortoise_age || *time - *began >= boards.most) {
                    *tortoise_time = *time;
                    jumps.set(slot, true);
                } else if tortoise_age >= boards.most && wait >= boards.most {
                    *place = None;
                    compared.set(slot, false);
                }
            }
            let mut waiting = (*next..self.answers.len())
                .filter(|&index| !*is_second_pass || self.answers[index].is_some());
            if place.is_none() {
                let Some(index) = waiting.next() else {
                    *next = self.answers.len();
                    continue;
                };
                let tortoise_time = *time + self.answers[index].map_or(0, |repeat| repeat.period);
                (*place, *next) = (Some(Entrant { index, began: *time, tortoise_time }), index + 1);
                boards.load(self.first_board + index, hare, slot);
                if *is_second_pass {
                    departures.push(Reverse((tortoise_time, slot)));
                } else {
                    jumps.set(slot, true);
                    compared.set(slot, true);
                }
            }
        }
        if jumps != Slots::default() {
            tortoise.copy_from(hare, jumps);
        }
    }
}

impl Race {
    fn new(
        SettlingBoards { shape, cells, slicing, .. }: &SettlingBoards<'_>,
        first_board: usize,
    ) -> Result<Self> {
        let empty = || {
            shape.slice(cells, first_board..first_board, slicing.as_ref().expect("only sliced boards race"))
        };
        Ok(Self {
            hare: empty()?,
            tortoise: empty()?,
            is_second_pass: false,
            time: 0,
            entrants: vec![None; shape.instructions.bits()],
            compared: Slots::default(),
            departures: BinaryHeap::new(),
            next: 0,
        })
    }
}
