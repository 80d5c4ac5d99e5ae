//! The boards of a batch, in groups that advance independently, and pause wherever something is to be noted.

use std::ops::Range;
use std::sync::Mutex;

use super::device::Device;
use super::runner::{Runner, Surroundings};
use super::shape::{BatchShape, Slicing};
use crate::driver::costs::Unit;
use crate::driver::{Stop, TURN};
use crate::kernel::cell_counts::CellCounts;
use crate::kernel::{CellStatistic, FlatBoards, Sliced, Slots, Statistic};
use crate::sys::Threads;
use crate::{Int, Result};

/// A group of flat boards has about this many cells, which stay in the cache.
const FLAT_GROUP_CELLS: usize = 1 << 19;

/// About the estimated seconds that it takes to build a [`Runner`], whose rule may need a circuit made for it.
const SECONDS_TO_BUILD: f64 = 1e-4;

/// Has each thread work for a turn on the first of the `jobs` that are unfinished, so that few are under way at any time.
/// `work` does a little of one and gives its estimated seconds, or `None` if that is finished.
pub(super) fn take_turn<T: Send>(
    jobs: &mut [T],
    threads: &Threads,
    work: impl Fn(&mut T) -> Result<Option<f64>> + Sync,
) -> Result<()> {
    let mut outcomes = Vec::from_iter((0..threads.count().min(jobs.len())).map(|_| Ok(())));
    let queue = Mutex::new(jobs.iter_mut());
    let work_for_a_turn = || {
        let mut seconds = 0.0;
        while seconds < TURN {
            let Some(job) = queue.lock().expect("nothing panics while it holds the lock").next() else {
                break;
            };
            while seconds < TURN
                && let Some(more) = work(job)?
            {
                seconds += more;
            }
        }
        Ok(())
    };
    threads.for_each(&mut outcomes, |outcome| *outcome = work_for_a_turn());
    outcomes.into_iter().collect()
}

pub(super) struct BoardGroups<'a> {
    groups: Vec<BoardGroup<'a>>,
    /// A sliced group has a board for each bit of a vector, and one on a GPU has far more. A universe has one.
    boards_per_group: usize,
    slicing: Option<Slicing>,
    /// The generations by which a board chooses between being flat and having a universe. They are 0 if all are flat.
    leg: Int,
    /// The generation from which they set out, on which any noise depends.
    start: u64,
    /// The groups before this one have all arrived.
    first_unfinished: usize,
}

struct BoardGroup<'a> {
    /// The numbers of its boards.
    boards: Range<usize>,
    done: Int,
    end: Int,
    state: GroupState,
    /// If its boards have different ends: those that are still to come with their slots, the latest first.
    ends: Vec<(Int, usize)>,
    /// The boards that have reached theirs.
    arrived: Option<Box<Sliced>>,
    tally: Option<Tally<'a>>,
    cell_tallies: Vec<CellTally<'a>>,
}

enum GroupState {
    Waiting,
    Running(Runner),
    Arrived(Box<FlatBoards>),
    /// Only its counts were wanted.
    Measured,
}

/// Where the counts of a group go.
struct Tally<'a> {
    /// Each has all the frames of the first board, and then those of the next.
    series: Vec<(Statistic, &'a mut [u64])>,
    every: Int,
    /// The number of the next frame.
    frame: usize,
}

/// Where the share of each cell of a group goes.
struct CellTally<'a> {
    statistic: CellStatistic,
    /// They are made after the first step, and freed at the end.
    counts: Option<CellCounts>,
    shares: &'a mut [f64],
}

impl<'a> BoardGroups<'a> {
    /// There are `generations` for all the boards, or for each. They may be looked at `every` so often on the way.
    pub fn new(shape: &BatchShape<'_>, start: u64, generations: &[Int], every: Option<&Int>) -> Self {
        let most = &generations.iter().max().cloned().unwrap_or_default();
        let mut leg = every.map_or(most, |every| every.min(most)).clone();
        // Sliced boards are counted where they are, so only a universe loses by a look.
        let mut slicing = shape.slicing(most);
        let go_together = generations.len() == 1 && shape.noise.is_none();
        let boards_per_group = if go_together
            && shape.flat_rule_for_all(if slicing.is_some() { most } else { &leg }).is_some()
        {
            (slicing, leg) = (None, Int::ZERO);
            (FLAT_GROUP_CELLS / shape.cells_per_board()).max(1)
        } else {
            shape.boards_on_a_gpu().unwrap_or(if slicing.is_some() { shape.instructions.bits() } else { 1 })
        };
        let group = |first_board: usize| {
            let boards = boards_per_group.min(shape.count - first_board);
            let own =
                if generations.len() == 1 { generations } else { &generations[first_board..][..boards] };
            let mut ends = Vec::from_iter(own.iter().cloned().zip(0..));
            ends.sort_unstable_by(|a, b| b.cmp(a));
            let end = ends[0].0.clone();
            if ends[ends.len() - 1].0 == end {
                ends = Vec::new();
            }
            BoardGroup {
                boards: first_board..first_board + boards,
                done: Int::ZERO,
                end,
                state: GroupState::Waiting,
                ends,
                arrived: None,
                tally: None,
                cell_tallies: Vec::new(),
            }
        };
        let groups = (0..shape.count).step_by(boards_per_group).map(group).collect();
        Self { groups, boards_per_group, slicing, leg, start, first_unfinished: 0 }
    }

    /// Has them count at the start, `every` so often and at the end, and keep no cells. Each of the `series` has room for
    /// so many `frames` of each board.
    pub fn measure(
        &mut self,
        series: impl Iterator<Item = (Statistic, &'a mut [u64])>,
        every: &Int,
        frames: usize,
    ) {
        for (statistic, counts) in series {
            for (group, counts) in
                self.groups.iter_mut().zip(counts.chunks_mut(self.boards_per_group * frames))
            {
                let blank = || Tally { series: Vec::new(), every: every.clone(), frame: 0 };
                group.tally.get_or_insert_with(blank).series.push((statistic, counts));
            }
        }
    }

    /// Has them count for each cell in each generation, and keep no cells. The `shares` have room for all the boards.
    pub fn measure_cells(&mut self, statistic: CellStatistic, shares: &'a mut [f64], cells_per_board: usize) {
        for (group, shares) in
            self.groups.iter_mut().zip(shares.chunks_mut(self.boards_per_group * cells_per_board))
        {
            group.cell_tallies.push(CellTally { statistic, counts: None, shares });
        }
    }

    pub fn have_arrived(&self) -> bool {
        self.first_unfinished == self.groups.len()
    }

    pub fn mean_generation(&self) -> Int {
        let boards: usize = self.groups.iter().map(|group| group.boards.len()).sum();
        self.groups.iter().map(|group| &group.done * group.boards.len()).sum::<Int>() / boards.max(1)
    }

    pub fn take_turn(
        &mut self,
        shape: &BatchShape<'_>,
        boards: &FlatBoards,
        threads: &Threads,
        stop: Stop<'_>,
    ) -> Result<()> {
        let (slicing, leg, start) = (&self.slicing, &self.leg, self.start);
        let around = Surroundings { shape, threads, stop };
        let threads_each = (threads.count() / self.groups.len().max(1)).max(1);
        let set_out = |group: &mut BoardGroup<'_>| -> Result<Runner> {
            let numbers = group.boards.clone();
            Ok(if let Some(slicing) = slicing {
                if !group.ends.is_empty() {
                    group.arrived = Some(shape.slice(boards, numbers.start..numbers.start, slicing)?.into());
                }
                Runner::sliced(shape.slice(boards, numbers, slicing)?)
            } else if shape.device == Device::Gpu {
                Runner::gpu(shape, boards, numbers, stop)?
            } else {
                Runner::flat_or_single(shape, boards, numbers, leg.min(&group.end), threads_each)?
            })
        };
        take_turn(&mut self.groups[self.first_unfinished..], threads, |group| match group.state {
            GroupState::Waiting => {
                group.state = GroupState::Running(set_out(group)?);
                let words = (group.boards.len() * shape.cells_per_board()).div_ceil(64);
                Ok(Some(SECONDS_TO_BUILD + Unit::BoardWord.seconds(words as f64) + group.pause(shape)?))
            }
            GroupState::Running(_) => group.advance(start, around).map(Some),
            _ => Ok(None),
        })?;
        let has_arrived =
            |group: &&BoardGroup<'_>| !matches!(group.state, GroupState::Waiting | GroupState::Running(_));
        self.first_unfinished += self.groups[self.first_unfinished..].iter().take_while(has_arrived).count();
        Ok(())
    }

    /// They must have arrived.
    pub fn write_to(self, boards: &mut FlatBoards) {
        for group in self.groups {
            let GroupState::Arrived(own) = group.state else {
                unreachable!("every group has arrived, with its cells")
            };
            boards.paste(group.boards.start, &own, 0..own.count);
        }
    }
}

impl BoardGroup<'_> {
    /// Goes some way towards its next pause. Gives the estimated seconds of that.
    fn advance(&mut self, start: u64, around: Surroundings<'_>) -> Result<f64> {
        let GroupState::Running(runner) = &mut self.state else {
            unreachable!("only a group on its way is advanced")
        };
        let pause = match (&self.tally, self.ends.last()) {
            (Some(tally), _) => (&tally.every * tally.frame).min(self.end.clone()),
            (None, Some((end, _))) => end.clone(),
            (None, None) => self.end.clone(),
        };
        // Births and deaths need the generation before the pause too.
        let looks_back = self.tally.iter().flat_map(|tally| &tally.series).any(|(one, _)| one.looks_back());
        let shape = around.shape;
        let until = &pause - u32::from(looks_back);
        let mut seconds = if shape.noise.is_none() && self.cell_tallies.is_empty() && self.done < until {
            runner.advance(&mut self.done, &until, around)?
        } else {
            let generation = start.wrapping_add(self.done.to_u64().unwrap_or(0));
            let seconds = runner.step(
                shape.noise.as_ref().map(|noise| noise.coins(generation)),
                self.boards.clone(),
                around,
            )?;
            self.done += 1;
            for CellTally { statistic, counts, .. } in &mut self.cell_tallies {
                let ([now, before], words) = runner.generations(shape)?;
                let blank = || {
                    CellCounts::new(
                        *statistic,
                        words,
                        self.end.to_u64().unwrap_or(u64::MAX),
                        shape.instructions,
                    )
                };
                match counts {
                    Some(counts) => counts,
                    None => counts.insert(blank()?),
                }
                .add(now, before);
            }
            seconds * (1 + self.cell_tallies.len()) as f64
        };
        if self.done == pause {
            seconds += self.pause(shape)?;
        }
        Ok(seconds)
    }

    /// Takes note of the generation that it is at. Gives the estimated seconds of that.
    fn pause(&mut self, shape: &BatchShape<'_>) -> Result<f64> {
        let (GroupState::Running(runner), mut seconds) = (&mut self.state, 0.0) else { return Ok(0.0) };
        if let Some(Tally { series, frame, .. }) = &mut self.tally {
            for (statistic, counts) in series.iter_mut().filter(|(one, _)| *frame > 0 || !one.looks_back()) {
                let frames = counts.len() / self.boards.len();
                seconds += runner.count(*statistic, counts[*frame..].iter_mut().step_by(frames), shape)?;
            }
            *frame += 1;
        }
        if let (Some(arrived), Runner::Sliced(sliced, seconds_each)) = (&mut self.arrived, &*runner) {
            let mut slots = Slots::default();
            while let Some((_, slot)) = self.ends.pop_if(|(end, _)| *end == self.done) {
                slots.set(slot, true);
            }
            arrived.copy_from(sliced, slots);
            seconds += seconds_each;
        }
        let is_measured = self.tally.is_some() || !self.cell_tallies.is_empty();
        for CellTally { counts, shares, .. } in self.cell_tallies.iter_mut().filter(|_| self.done == self.end)
        {
            if let Some(mut counts) = counts.take() {
                runner.write_shares(&mut counts, self.end.to_u64().unwrap_or(u64::MAX), shares, shape)?;
                seconds += Unit::BoardWord.seconds(shares.len() as f64);
            }
        }
        if self.done == self.end
            && let GroupState::Running(runner) = std::mem::replace(&mut self.state, GroupState::Measured)
            && !is_measured
        {
            let runner = self.arrived.take().map_or(runner, |arrived| Runner::sliced(*arrived));
            self.state = GroupState::Arrived(runner.into_boards(self.boards.len(), shape)?.into());
        }
        Ok(seconds)
    }
}
