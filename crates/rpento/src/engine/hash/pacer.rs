//! Choosing the length of each step.
//!
//! One long step is the least work, but shows nothing until it is over, and cannot be saved or compared with another
//! engine. So the steps start short and grow. All the seconds here are [estimated](crate::driver::Work).

use crate::basics::Int;

/// A step that takes less than this is so cheap that the next may be far longer.
const CHEAP_STEP: f64 = 1e-3;

pub(super) const LONGEST_FIRST_STEP: u32 = 1024;

/// A collection that has to drop memos adds this much to the pressure, where one that keeps them adds 1.
const PRESSURE_OF_DROPPING_MEMOS: u32 = 16;

#[derive(Default)]
pub(super) struct Pacer {
    /// The generations done since the pattern was loaded, and the seconds that they took.
    generations: Int,
    seconds: f64,
    /// The longest that the next step may be. It is a power of two.
    pub longest_step: Int,
    /// The binary logarithm of the factor by which that grows after a step.
    step_growth_log2: u32,
    /// The seconds spent so far on the step in progress.
    pub seconds_in_step: f64,
    /// The generations a second of the last whole step.
    last_rate: Option<f64>,
    /// Whether memory was so short that the step in progress had to forget results.
    has_dropped_memos: bool,
    /// How much garbage collection the step in progress has needed.
    gc_pressure: u32,
}

impl Pacer {
    /// For a pattern that has just been loaded. If the engine has run before, it is most likely the same pattern, and
    /// the shortest steps need not be gone through again.
    pub fn restarted(&self, shortest_step: Int) -> Self {
        let earlier_step = (&self.longest_step / 4).min(LONGEST_FIRST_STEP.into());
        Self { longest_step: shortest_step.max(earlier_step), ..Self::default() }
    }

    /// Notes that a step of so many `generations` is done, and chooses the next.
    pub fn finish_step(&mut self, generations: &Int) {
        let seconds = std::mem::take(&mut self.seconds_in_step);
        self.last_rate = Some(generations.to_f64() / seconds.max(1e-7));
        self.generations += generations;
        self.seconds += seconds;
        self.gc_pressure = 0;
        if std::mem::take(&mut self.has_dropped_memos) || *generations < self.longest_step {
            return;
        }
        // Steps that cost next to nothing grow ever faster, so that 10^1000 generations take few of them.
        let is_cheap = seconds < CHEAP_STEP || seconds < self.seconds / 16.0;
        self.step_growth_log2 =
            if is_cheap { self.step_growth_log2 + 1 + self.step_growth_log2 / 8 } else { 2 };
        let growth_log2 = self.step_growth_log2.min(2 + self.generations.bits() / 16);
        self.longest_step = self.longest_step.clone() << growth_log2;
    }

    /// Notes a garbage collection during a `step`. Says whether there have been too many: a step that keeps
    /// forgetting its results may take exponential time.
    pub fn note_collection(&mut self, step: &Int, drops_memos: bool) -> bool {
        self.has_dropped_memos |= drops_memos;
        self.gc_pressure += if drops_memos { PRESSURE_OF_DROPPING_MEMOS } else { 1 };
        // A step of one generation has no shorter one to give way to.
        self.gc_pressure > if *step <= 1 { 1024 } else { 128 }
    }

    /// Gives up a `step` that does not fit in memory, for one that is about a quarter as long.
    pub fn shorten(&mut self, step: &Int) {
        self.longest_step = Int::power_of_two(step.bits().saturating_sub(3));
        self.has_dropped_memos = true;
        self.gc_pressure = 0;
    }

    /// The generations a second just now. The `step` in progress counts against it, if that is taking long.
    pub fn rate(&self, step: &Int) -> f64 {
        let at_best = step.to_f64() / self.seconds_in_step.max(1e-9);
        self.last_rate.map_or(at_best, |rate| rate.min(at_best))
    }
}
