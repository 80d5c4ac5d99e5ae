//! Finding the faster of two kernels that give the same cells, by timing them on the first work that comes.
//!
//! No flag of a processor says what its gates cost. The winner changes neither a cell nor the work that is counted, so
//! a run makes the same choices whichever it is.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use crate::sys::Stopwatch;

/// The two take turns for this many laps in all, and each is judged by its best.
const LAPS: u32 = 64;

/// Fewer words than this take too short a time to measure.
const SHORTEST_LAP: usize = 1024;

/// The challenger has to be faster by this much, which is more than the noise in a best lap.
const MARGIN: f32 = 1.04;

const UNDECIDED: u8 = 0;
const HOLDER: u8 = 1;
const CHALLENGER: u8 = 2;

/// Between a *holder*, which runs until it is beaten, and a *challenger*.
pub(super) struct Race {
    winner: AtomicU8,
    started: AtomicU32,
    /// The bits of each one's fewest seconds for a word. Positive floats are in the same order as their bits.
    best: [AtomicU32; 2],
}

/// One call of a kernel.
pub(super) struct Lap<'a> {
    pub runs_the_challenger: bool,
    /// If it counts: the race, its number in that, its words and its time.
    timing: Option<(&'a Race, u32, usize, Stopwatch)>,
}

impl Race {
    pub const fn new() -> Self {
        let best = [const { AtomicU32::new(f32::INFINITY.to_bits()) }; 2];
        Self { winner: AtomicU8::new(UNDECIDED), started: AtomicU32::new(0), best }
    }

    /// Says which kernel is to step so many `words`.
    #[inline(always)]
    pub fn start(&self, words: usize) -> Lap<'_> {
        let winner = self.winner.load(Relaxed);
        if winner != UNDECIDED || words < SHORTEST_LAP {
            return Lap { runs_the_challenger: winner == CHALLENGER, timing: None };
        }
        let number = self.started.fetch_add(1, Relaxed);
        Lap { runs_the_challenger: number % 2 == 1, timing: Some((self, number, words, Stopwatch::start())) }
    }

    #[cold]
    fn record(&self, number: u32, seconds_for_a_word: f32) {
        self.best[number as usize % 2].fetch_min(seconds_for_a_word.to_bits(), Relaxed);
        if number + 1 >= LAPS {
            let [holder, challenger] = self.best.each_ref().map(|best| f32::from_bits(best.load(Relaxed)));
            self.winner.store(if MARGIN * challenger < holder { CHALLENGER } else { HOLDER }, Relaxed);
        }
    }
}

impl Lap<'_> {
    #[inline(always)]
    pub fn finish(self) {
        if let Some((race, number, words, stopwatch)) = self.timing {
            race.record(number, stopwatch.seconds() as f32 / words as f32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_challenger_wins_only_by_a_clearly_better_best_lap() {
        for (challengers_best, wins) in [(0.8, true), (0.99, false), (1.2, false)] {
            let race = Race::new();
            assert!(race.start(SHORTEST_LAP - 1).timing.is_none());
            for number in 0..LAPS {
                let lap = race.start(SHORTEST_LAP);
                let best = if lap.runs_the_challenger { challengers_best } else { 1.0 };
                // Most laps are disturbed by something.
                race.record(number, if number % 10 < 2 { best } else { 3.0 });
            }
            for words in [1, SHORTEST_LAP] {
                let lap = race.start(words);
                assert!(lap.runs_the_challenger == wins && lap.timing.is_none());
            }
        }
    }
}
