//! The boards of a batch, in groups that advance independently, and pause wherever something is to be noted.

use std::sync::{Arc, Mutex};

use super::bytes::Bytes;
use super::device::Device;
use super::runner::Runner;
use super::shape::BatchShape;
use crate::driver::costs::Unit;
use crate::driver::{Stop, TURN};
use crate::engine::Stepper;
use crate::kernel::{Plan, Sliced, Slots, Statistic};
use crate::pattern::Cells;
use crate::sys::Threads;
use crate::{Int, Rect, Result};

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
    /// A sliced group has a board for each bit of a vector, and one on a GPU has far more. Any other has one.
    boards_per_group: usize,
    /// What the sliced groups run, unless that is a B/S rule for each board.
    plan: Option<Arc<Plan>>,
    /// The generation from which they set out, on which any noise depends.
    start: u64,
    /// The groups before this one have all arrived.
    first_unfinished: usize,
}

struct BoardGroup<'a> {
    first_board: usize,
    boards: usize,
    done: Int,
    end: Int,
    state: GroupState,
    /// If its boards have different ends: those that are still to come with their slots, the latest first.
    ends: Vec<(Int, usize)>,
    /// The boards that have reached theirs.
    arrived: Option<Box<Sliced>>,
    tally: Option<Tally<'a>>,
}

enum GroupState {
    Waiting,
    Running(Runner),
    Sliced(Box<Sliced>),
    /// Its boards, one below the other.
    Stacked(Cells),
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

impl<'a> BoardGroups<'a> {
    /// There are `generations` for all the boards, or for each.
    pub fn new(shape: &BatchShape<'_>, start: u64, generations: &[Int]) -> Self {
        let (is_sliced, plan) = shape.slicing(generations.iter().max().unwrap_or(&Int::ZERO));
        let boards_per_group =
            shape.boards_on_a_gpu().unwrap_or(if is_sliced { shape.instructions.bits() } else { 1 });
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
                first_board,
                boards,
                done: Int::ZERO,
                end,
                state: GroupState::Waiting,
                ends,
                arrived: None,
                tally: None,
            }
        };
        let groups = (0..shape.count).step_by(boards_per_group).map(group).collect();
        Self { groups, boards_per_group, plan, start, first_unfinished: 0 }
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

    pub fn have_arrived(&self) -> bool {
        self.first_unfinished == self.groups.len()
    }

    pub fn mean_generation(&self) -> Int {
        let boards: usize = self.groups.iter().map(|group| group.boards).sum();
        self.groups.iter().map(|group| &group.done * group.boards).sum::<Int>() / boards.max(1)
    }

    pub fn take_turn(
        &mut self,
        shape: &BatchShape<'_>,
        cells: &Bytes<'_>,
        threads: &Threads,
        stop: Stop<'_>,
    ) -> Result<()> {
        let (plan, start, is_sliced) = (&self.plan, self.start, self.boards_per_group > 1);
        let threads_each = (threads.count() / self.groups.len().max(1)).max(1);
        take_turn(&mut self.groups[self.first_unfinished..], threads, |group| match group.state {
            GroupState::Waiting => {
                let (size, first_board) = (shape.cells_per_board(), group.first_board);
                let cells = cells.read(first_board * size..(first_board + group.boards) * size);
                group.state = GroupState::Running(match is_sliced {
                    _ if shape.device == Device::Gpu => Runner::gpu(shape, &cells, stop)?,
                    true => Runner::sliced(shape, &cells, first_board, plan)?,
                    false => Runner::single(shape, &cells, first_board, threads_each)?,
                });
                if !group.ends.is_empty() {
                    group.arrived = Some(shape.slice(&[], first_board, plan)?.into());
                }
                Ok(Some(
                    SECONDS_TO_BUILD + Unit::BoardWord.seconds(cells.len() as f64 / 8.0) + group.pause()?,
                ))
            }
            GroupState::Running(_) => group.advance(shape, start, stop).map(Some),
            _ => Ok(None),
        })?;
        let has_arrived =
            |group: &&BoardGroup<'_>| !matches!(group.state, GroupState::Waiting | GroupState::Running(_));
        self.first_unfinished += self.groups[self.first_unfinished..].iter().take_while(has_arrived).count();
        Ok(())
    }

    /// They must have arrived.
    pub fn write_to(
        mut self,
        shape: &BatchShape<'_>,
        cells: &mut Bytes<'_>,
        threads: &Threads,
    ) -> Result<()> {
        let states = Vec::from_iter(self.groups.iter_mut().map(|group| Mutex::new(&mut group.state)));
        cells.change_pieces(self.boards_per_group * shape.cells_per_board(), threads, &|group, cells| {
            match std::mem::replace(
                *states[group].lock().expect("only one thread takes it"),
                GroupState::Waiting,
            ) {
                GroupState::Sliced(sliced) => sliced.write_to(cells),
                GroupState::Stacked(boards) => {
                    boards.write_states(&Rect::new(0, 0, shape.width, cells.len() / shape.width), cells)
                }
                _ => unreachable!("every group has arrived, with its cells"),
            }
            Ok(())
        })
    }
}

impl BoardGroup<'_> {
    /// Goes some way towards its next pause. Gives the estimated seconds of that.
    fn advance(&mut self, shape: &BatchShape<'_>, start: u64, stop: Stop<'_>) -> Result<f64> {
        let GroupState::Running(runner) = &mut self.state else {
            unreachable!("only a group on its way is advanced")
        };
        let pause = match (&self.tally, self.ends.last()) {
            (Some(tally), _) => (&tally.every * tally.frame).min(self.end.clone()),
            (None, Some((end, _))) => end.clone(),
            (None, None) => self.end.clone(),
        };
        // Births and deaths need the generation before the pause too.
        let looks_back =
            self.tally.iter().flat_map(|tally| &tally.series).any(|(one, _)| *one != Statistic::Population);
        let until = &pause - u32::from(looks_back);
        let mut seconds = if shape.noise.is_none() && self.done < until {
            runner.advance(&mut self.done, &until, stop)?
        } else {
            let generation = start.wrapping_add(self.done.to_u64().unwrap_or(0));
            let seconds = runner.step(
                shape.noise.map(|noise| noise.coins(generation)),
                self.first_board,
                self.boards,
                stop,
            )?;
            self.done += 1;
            seconds
        };
        if self.done == pause {
            seconds += self.pause()?;
        }
        Ok(seconds)
    }

    /// Takes note of the generation that it is at. Gives the estimated seconds of that.
    fn pause(&mut self) -> Result<f64> {
        let (GroupState::Running(runner), mut seconds) = (&mut self.state, 0.0) else { return Ok(0.0) };
        if let Some(Tally { series, frame, .. }) = &mut self.tally {
            for (statistic, counts) in
                series.iter_mut().filter(|(one, _)| *frame > 0 || *one == Statistic::Population)
            {
                let frames = counts.len() / self.boards;
                seconds += runner.count(*statistic, counts[*frame..].iter_mut().step_by(frames))?;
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
        if self.done == self.end {
            self.state = match std::mem::replace(&mut self.state, GroupState::Measured) {
                GroupState::Running(Runner::Sliced(mut sliced, _)) if self.tally.is_none() => {
                    sliced.drop_the_last()?;
                    GroupState::Sliced(self.arrived.take().unwrap_or(sliced))
                }
                GroupState::Running(Runner::Single(universe, _)) if self.tally.is_none() => {
                    GroupState::Stacked(universe.into_pattern()?.cells)
                }
                GroupState::Running(Runner::Gpu(mut gpu, setting)) if self.tally.is_none() => {
                    GroupState::Stacked(gpu.cells(&setting)?)
                }
                _ => GroupState::Measured,
            };
        }
        Ok(seconds)
    }
}
