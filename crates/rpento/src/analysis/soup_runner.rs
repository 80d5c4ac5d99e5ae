//! Running soups to the end, one after another, on one thread.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ash::{AshProver, PlacedCluster, Verdict};
use super::lifespan;
use super::object::RuleFacts;
use super::totals::{SAMPLES, Totals};
use crate::control::Stop;
use crate::engine::tiled::Tiled;
use crate::engine::{Setting, Stepper};
use crate::pattern::Cells;
use crate::{InstructionSet, Pattern, Result, Rule};

/// A soup is given up after this many generations, or cell updates, or when this many cells are awake at once.
/// None of these depends on the machine, so neither do the totals.
const MOST_GENERATIONS: u64 = 60_000;
const MOST_CELL_UPDATES: f64 = 3e10;
const MOST_AWAKE: f64 = 1e6;

/// A soup that was proven to be `ash` at `age`, which its lifespan cannot be over.
pub(super) struct LongLived {
    pub number: u64,
    pub age: u64,
    rows: [u64; 32],
    ash: Vec<PlacedCluster>,
}

/// What one turn of one thread has found.
#[derive(Default)]
pub(super) struct Results {
    pub totals: Totals,
    pub long_lived: Vec<LongLived>,
    /// The estimated seconds that it took.
    pub seconds: f64,
}

/// Making a soup and proving its ash are not counted as they are done, and take about this long.
const SECONDS_BESIDES_STEPPING: f64 = 2e-5;

/// What one thread keeps from one soup to the next.
pub(super) struct SoupRunner {
    setting: Setting,
    tiled: Tiled,
    prover: AshProver,
}

impl SoupRunner {
    pub fn new(rule: &Rule) -> Result<Self> {
        let setting = Setting::new(
            &Pattern { rule: rule.clone(), ..Pattern::new() },
            InstructionSet::detect(),
            Some(1),
            usize::MAX,
        );
        let tiled = Tiled::new(&Cells::default(), &setting, Stop::default())?;
        Ok(Self { setting, tiled, prover: AshProver::new(RuleFacts::new(rule)) })
    }

    /// Takes `soups`, which come in order, until it has done a `budget` of estimated seconds. It keeps those that may
    /// have lived for `record` generations.
    pub fn run(
        &mut self,
        mut soups: impl Iterator<Item = (u64, [u64; 32])>,
        record: u64,
        budget: f64,
        stop: Stop<'_>,
    ) -> Result<Results> {
        let Results { mut totals, mut long_lived, mut seconds } = Results::default();
        // For each apgcode, how many there are, and the first soups that left one.
        let mut objects = FxHashMap::<Arc<str>, (u64, Vec<u64>)>::default();
        self.tiled.work().take();
        while seconds < budget {
            let Some((soup, rows)) = soups.next() else { break };
            totals.soups += 1;
            self.load(&rows)?;
            let (ash, age) = self.settle(stop)?;
            seconds += self.tiled.work().take().seconds() + SECONDS_BESIDES_STEPPING;
            for code in ash.iter().flat_map(|placed| &placed.cluster.parts) {
                let (count, samples) = objects.entry(code.clone()).or_default();
                *count += 1;
                if samples.len() < SAMPLES && samples.last() != Some(&soup) {
                    samples.push(soup);
                }
            }
            match age {
                None => {
                    totals.merge(Totals { unsettled: 1, unsettled_samples: vec![soup], ..Totals::default() })
                }
                Some(age) => {
                    long_lived.extend((age >= record).then_some(LongLived { number: soup, age, rows, ash }))
                }
            }
        }
        for (code, (count, samples)) in objects {
            totals.census.add(&code, count);
            totals.samples.insert(code.to_string(), samples);
        }
        Ok(Results { totals, long_lived, seconds })
    }

    /// Finds the exact lifespan. Replays to 256 generations before the proof, then single-steps. If the soup had
    /// already settled there, retries from 8 times as far back.
    pub fn lifespan(&mut self, LongLived { rows, ash, age, .. }: &LongLived) -> Result<u64> {
        let mut look_back = 256;
        loop {
            self.load(rows)?;
            let start = age.saturating_sub(look_back) / 4 * 4;
            (0..start / 4).try_for_each(|_| self.tiled.step(&self.setting, 0, 4).map(drop))?;
            let rest = lifespan::find_lifespan(
                &mut self.tiled,
                &self.setting,
                0,
                ash,
                age - start,
                Stop::default(),
            )?
            .lifespan;
            if rest > 0 || start == 0 {
                return Ok(start + rest);
            }
            look_back *= 8;
        }
    }

    /// Replaces the cells with a soup, in the middle of a tile.
    fn load(&mut self, rows: &[u64; 32]) -> Result<()> {
        self.tiled.restart(4, 40, rows)
    }

    /// What the soup leaves, and the generation at which that was proven to be all, if it was.
    ///
    /// Proving ash takes as long as hundreds of generations, so it waits for a hint from the soup's *heat*: the
    /// cells that change in a step, sampled every 12 generations. Ships and common oscillators keep it level.
    fn settle(&mut self, stop: Stop<'_>) -> Result<(Vec<PlacedCluster>, Option<u64>)> {
        let Self { setting, tiled, prover } = self;
        let (mut age, mut work, mut heats, mut next_look) = (0, 0.0, Vec::with_capacity(256), 0);
        loop {
            if work > MOST_CELL_UPDATES || tiled.awake_area() > MOST_AWAKE {
                return Ok((Vec::new(), None));
            }
            for _ in 0..3 {
                age += tiled.step(setting, 0, 4)?;
            }
            work += 12.0 * tiled.awake_area();
            let (births, deaths) = tiled.turnover();
            heats.push(births + deaths);
            if heats.len().is_multiple_of(32) {
                stop.check()?;
            }

            // Whether the last so many samples of the heat are the same as those `lag` samples before them.
            let repeats = |lag: usize, samples: usize| {
                heats.len() > lag + samples
                    && heats.iter().rev().zip(heats.iter().rev().skip(lag)).take(samples).all(|(a, b)| a == b)
            };
            let is_last = age >= MOST_GENERATIONS;
            // The longest period to look for, if it is time to try a proof.
            let horizon = if is_last {
                Some(120)
            } else if age < next_look {
                None
            } else if heats.len().is_multiple_of(64) && heats.len() > 64 {
                (1..heats.len() / 3).find(|&lag| repeats(lag, lag.max(32))).map(|lag| 12 * (2 * lag).max(10))
            } else {
                (births + deaths == 0 || repeats(1, 6)).then_some(16)
            };
            let Some(horizon) = horizon else { continue };
            let (verdict, recorded) = prover.examine(tiled, setting, horizon, stop)?;
            next_look = match verdict {
                Verdict::Ash(ash, later) => return Ok((ash, Some(age + later))),
                _ if is_last => {
                    let repeating =
                        prover.placed_clusters(recorded as usize, stop).filter_map(Result::transpose);
                    return Ok((repeating.collect::<Result<_>>()?, None));
                }
                Verdict::Meeting(wait) => age.saturating_add(wait.max(age / 16)),
                Verdict::Unproven | Verdict::OutOfMemory => age + age / 4,
            };
            age += recorded;
            // Steps start at even generations, so that the next look can.
            if age % 2 == 1 {
                age += tiled.step(setting, 1, 1)?;
            }
        }
    }
}
