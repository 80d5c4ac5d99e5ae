//! Counting work, so that nothing needs a clock to know how long it has been running.
//!
//! The kernels and the engines count what they do, in the [`Unit`]s below. The [table of costs](crate::driver::costs) turns
//! those counts into *estimated seconds*. Turns are cut, and engines are chosen, by that estimate alone. So on one
//! thread a run does just the same things each time, however busy the machine is, and a test can say what it will do.

use std::ops::AddAssign;

use crate::driver::costs::Unit;

/// How many of each unit of work, such as a vector stepped or a node looked up, have been done. Where threads share a job, it is the share of one of them.
#[derive(Clone, Debug)]
pub struct Work {
    counts: [u64; Unit::ALL.len()],
    /// The counts times their costs. It is kept up to date, because the engines ask for it after every step.
    picoseconds: u64,
}

impl Default for Work {
    fn default() -> Self {
        Self { counts: [0; _], picoseconds: 0 }
    }
}

impl Work {
    pub(crate) fn of(unit: Unit, count: usize) -> Self {
        let mut work = Self::default();
        work.add(unit, count);
        work
    }

    /// The sums wrap round after 200 days of work. Decisions rest only on the work of a turn, or on differences.
    #[inline(always)]
    pub(crate) fn add(&mut self, unit: Unit, count: usize) {
        let total = &mut self.counts[unit as usize];
        *total = total.wrapping_add(count as u64);
        self.picoseconds = self.picoseconds.wrapping_add(unit.picoseconds().wrapping_mul(count as u64));
    }

    /// Counts the vectors that hold so many `words`, on a processor whose vectors have so many `lanes`.
    #[inline(always)]
    pub(crate) fn add_vectors(&mut self, unit: Unit, words: usize, lanes: usize) {
        self.add(unit, words / lanes.min(4));
    }

    pub(crate) fn count(&self, unit: Unit) -> usize {
        self.counts[unit as usize] as usize
    }

    /// Gives the work so far, and starts again from none.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// One thread's part, if `threads` shared this work evenly.
    pub(crate) fn shared_by(&self, threads: usize) -> Self {
        let share = |total: u64| total / threads as u64;
        Self { counts: self.counts.map(share), picoseconds: share(self.picoseconds) }
    }

    /// About how long it takes on the machine that the costs were measured on.
    #[inline]
    pub fn seconds(&self) -> f64 {
        self.picoseconds as f64 * 1e-12
    }

    /// The seconds that have been added since this was `earlier`.
    pub(crate) fn seconds_since(&self, earlier: &Self) -> f64 {
        self.picoseconds.wrapping_sub(earlier.picoseconds) as f64 * 1e-12
    }

    /// The name of each unit, with its count.
    pub fn counts(&self) -> impl Iterator<Item = (String, u64)> {
        Unit::ALL.iter().map(|unit| format!("{unit:?}")).zip(self.counts)
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        for (total, count) in self.counts.iter_mut().zip(other.counts) {
            *total = total.wrapping_add(count);
        }
        self.picoseconds = self.picoseconds.wrapping_add(other.picoseconds);
    }
}
