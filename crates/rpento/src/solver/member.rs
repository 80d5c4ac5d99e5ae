//! One thread's part in solving a problem.
//!
//! A problem has two searches. CDCL settles any problem in the end, and the *quick* one is far faster on many.
//!
//! | Member | Runs |
//! |---|---|
//! | the only one | the two by turns, each turn twice as long as the last |
//! | 0, 2, 4 .. | one turn of the quick search, and then CDCL, each with its own encoding and phases |
//! | 1, 3, 5 .. | the quick search, each with its own seed |
//!
//! Turns are counted in steps and not in seconds, so a member that is alone always does the same.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rpento_sat::{Encoding, Solver, Watcher};

use crate::basics::random::Random;
use crate::basics::{Error, Result};
use crate::driver::Stop;
use crate::sys;

/// Most cells of an answer are dead, so only this many in eight are tried alive first.
pub(super) const USUAL_PHASES: usize = 1;

/// What every search can be told.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Resources {
    pub threads: Option<usize>,
    pub memory: Option<usize>,
    pub seed: u64,
}

impl Resources {
    pub fn memory(&self) -> usize {
        self.memory.unwrap_or_else(sys::default_memory_limit)
    }

    /// Fails unless one member that needs so many `bytes` would fit.
    pub fn check(&self, bytes: f64, what: impl std::fmt::Display) -> Result<()> {
        /// A variable is a 32-bit number, and takes over 200 bytes.
        const MOST: f64 = 4e11;
        if bytes > self.memory() as f64 {
            return Err(Error::over_memory(what, self.memory()));
        } else if bytes > MOST {
            return Err(Error::too_large(format_args!("{what} has too many variables for the solver")));
        }
        Ok(())
    }

    /// Those of the `encodings` that are worth having, and the most bytes that one takes. The counters take the least, and
    /// the other is used only if it leaves room for a second member.
    pub fn affordable(
        &self,
        encodings: [Encoding; 2],
        bytes_for: impl Fn(Encoding) -> f64,
    ) -> (Vec<Encoding>, usize) {
        let fits = |&encoding: &Encoding| {
            encoding == Encoding::Counters || self.check(4.0 * bytes_for(encoding), "").is_ok()
        };
        let encodings = Vec::from_iter(encodings.into_iter().filter(fits));
        let bytes = encodings.iter().map(|&encoding| bytes_for(encoding) as usize).max();
        (encodings, bytes.unwrap_or(0))
    }
}

/// It works for so many times as long as its first turn, and says whether the problem is then settled.
pub(super) type Search<'a> = Box<dyn FnMut(u64) -> Result<bool> + 'a>;

pub(super) struct Member<'a> {
    /// From 0, in the order in which they joined.
    pub number: usize,
    /// Whether there may never be a second.
    pub is_alone: bool,
    /// After so many it gives up. With `None` it goes on to the end.
    pub turns: Option<u32>,
    pub seed: u64,
    /// Its share of the limit.
    pub memory: usize,
    pub stop: Stop<'a>,
    /// The moves, decisions and conflicts of all the members.
    pub steps: &'a AtomicU64,
}

impl Member<'_> {
    /// Runs the searches, and says whether the problem is settled. The clauses are made only once they are needed.
    pub fn take_turns<'s>(
        &self,
        mut quick: Option<Search<'s>>,
        cdcl: impl Fn() -> Result<Search<'s>>,
    ) -> Result<bool> {
        let (is_only_quick, mut solver) = (quick.is_some() && self.number % 2 == 1, None);
        for turn in 0..self.turns.unwrap_or(u32::MAX) {
            self.stop.check()?;
            let mut effort = 1 << turn.min(40);
            if let Some(search) = &mut quick
                && search(effort)?
            {
                return Ok(true);
            } else if is_only_quick {
                continue;
            }
            if !self.is_alone {
                quick = None;
            }
            if quick.is_none() && self.turns.is_none() {
                effort = u64::MAX;
            }
            let search = match &mut solver {
                Some(search) => search,
                None => solver.insert(cdcl()?),
            };
            if search(effort)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A solver, and which of the `encodings` to give it.
    pub fn solver(&self, encodings: &[Encoding]) -> (Solver<Phases<'_>>, Encoding) {
        let variant = self.number.div_ceil(2);
        let true_in_eight = [USUAL_PHASES, 8, 4][variant / encodings.len() % 3];
        (Solver::new(self.phases(true_in_eight)), encodings[variant % encodings.len()])
    }

    /// Values to try first, of which so many in eight are true.
    pub fn phases(&self, true_in_eight: usize) -> Phases<'_> {
        Phases { member: self, random: Random::new(self.seed), true_in_eight }
    }
}

pub(super) struct Phases<'a> {
    member: &'a Member<'a>,
    random: Random,
    true_in_eight: usize,
}

impl Watcher for Phases<'_> {
    fn should_stop(&self) -> bool {
        self.member.stop.check().is_err()
    }

    fn count_conflict(&self) {
        self.member.steps.fetch_add(1, Relaxed);
    }

    fn first_value(&mut self) -> bool {
        self.random.below(8) < self.true_in_eight
    }
}
