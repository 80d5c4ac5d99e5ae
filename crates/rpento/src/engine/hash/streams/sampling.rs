//! Telling from a few surveys whether streams are most of the work.

use super::Surveyor;
use crate::engine::hash::attempt::{Interrupt, Interruptible};
use crate::engine::hash::store::Id;

/// The estimated seconds between two samples, and the share of all the time that they may take.
const SAMPLING_GAP: f64 = 2e-5;
const SAMPLING_SHARE: f64 = 0.01;

/// Surveys can double the time of a pattern that has no use for them. They are used once the first share of the squares
/// that are worked out are two-way roads and one is half as wide as the step is long, or else once the second share are.
/// The rakes of a growing pattern make many short roads, which save less than they cost.
const SHARES_OF_ROADS: [f64; 2] = [0.25, 0.8];

/// In either case there has to be a two-way road of this level.
const LONG_ROAD: u32 = 13;

/// The share of roads is a running mean over about this many samples.
const RECENT_SAMPLES: f64 = 12.0;

impl Surveyor<'_, '_> {
    /// Surveys a `node` that is about to be worked out, if a sample is due. Interrupts the attempt once streams would pay.
    #[inline(always)]
    pub fn sample(&mut self, node: Id, level: u32) -> Interruptible<()> {
        let (now, sampling) = (self.builder.state.work().seconds(), self.builder.state.sampling);
        let share = sampling.share;
        if now >= sampling.any_due_at {
            let (is_two_way, next_due_at) = self.is_two_way(node, level);
            self.builder.state.sampling.any_due_at = next_due_at;
            self.builder.state.sampling.share += (f64::from(u8::from(is_two_way?)) - share) / RECENT_SAMPLES;
        } else if share >= SHARES_OF_ROADS[0]
            && level >= LONG_ROAD
            && now >= sampling.long_due_at
            && (share >= SHARES_OF_ROADS[1] || level + 2 >= self.job.step.generations.bits())
        {
            let (is_two_way, next_due_at) = self.is_two_way(node, level);
            self.builder.state.sampling.long_due_at = next_due_at;
            if is_two_way? {
                return Err(Interrupt::FoundStreams);
            }
        }
        Ok(())
    }

    /// Takes a sample. Also gives when the next is due, which is once the time that this one cost has been earned.
    #[cold]
    fn is_two_way(&mut self, node: Id, level: u32) -> (Interruptible<bool>, f64) {
        let before = self.builder.state.work().seconds();
        let road = self.survey(node, level).map(|note| self.road(note));
        let cost = self.builder.state.work().seconds() - before;
        let is_two_way = road.map(|road| !road.0.is_empty() && road.one_way().is_none());
        (is_two_way, before + SAMPLING_GAP.max(cost / SAMPLING_SHARE))
    }
}
