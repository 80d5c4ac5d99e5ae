//! What all the engines have in common: they advance within a budget, and count the work that they do.

use super::setting::Setting;
use crate::basics::{Int, Result};
use crate::driver::{Stop, Work};
use crate::pattern::Cells;

pub(crate) trait Stepper: Send {
    /// Gives the number of generations done, which may be 0. After an error the cells are as they were.
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int>;

    /// The cells now. The engine can carry on afterwards.
    fn cells(&mut self, setting: &Setting) -> Result<Cells>;

    /// All that it has done since this was last [taken](Work::take): loading, advancing, and giving its cells.
    fn work(&mut self) -> &mut Work;
}

/// One turn of work for an engine.
pub(crate) struct Turn<'a> {
    /// The parity of the current generation, which some B0 rules depend on.
    pub parity: usize,
    /// Advance by no more than this, which is positive.
    pub most: &'a Int,
    /// Return once [`Stepper::work`] comes to this many estimated seconds, having done something.
    pub budget: f64,
    /// For long jobs that cannot pause, but can be given up.
    pub stop: Stop<'a>,
}

impl Turn<'_> {
    /// Calls `step(engine, parity, most)` until the turn is over, and adds up the generations that it reports.
    /// A failure after some progress is held back. It will happen again at the start of the next turn.
    pub(super) fn repeat<E: Stepper>(
        &self,
        engine: &mut E,
        mut step: impl FnMut(&mut E, usize, u64) -> Result<u64>,
    ) -> Result<Int> {
        let most = self.most.to_u64().unwrap_or(u64::MAX);
        let mut done = 0;
        while done < most && (done == 0 || engine.work().seconds() < self.budget) {
            let parity = (self.parity + (done % 2) as usize) % 2;
            match step(engine, parity, most - done) {
                Ok(generations) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(done.into())
    }
}
