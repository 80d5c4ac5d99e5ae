//! Running soups to the end, one after another, on one thread.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ash::{Examiner, Specimen, Verdict};
use super::lifespan;
use super::object::Physics;
use super::totals::{SAMPLES, Totals};
use crate::control::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::pattern::Cells;
use crate::{InstructionSet, Pattern, Result, Rule};

/// A soup is given up after this many generations, or cell updates, or when this many cells are awake at once.
/// None of these depends on the machine, so neither do the totals.
const MOST_GENERATIONS: u64 = 60_000;
const MOST_WORK: f64 = 3e10;
const MOST_AWAKE: f64 = 1e6;

/// A soup that was proven to be `ash` at `age`, which its lifespan cannot be over.
pub(super) struct Contender {
    pub soup: u64,
    pub age: u64,
    rows: [u64; 32],
    ash: Vec<Specimen>,
}

/// One thread's place to grow soups in.
pub(super) struct Dish {
    setting: Setting,
    tiled: Tiled,
    examiner: Examiner,
}

impl Dish {
    pub fn new(rule: &Rule) -> Result<Self> {
        let setting = Setting::new(
            &Pattern { rule: rule.clone(), ..Pattern::new() },
            InstructionSet::detect(),
            Some(1),
            usize::MAX,
        );
        let tiled = Tiled::new(&Cells::default(), &setting, Stop::default())?;
        Ok(Self { setting, tiled, examiner: Examiner::new(Physics::new(rule)) })
    }

    /// `soups` come in order. Also gives those that may have lived for `record` generations.
    pub fn run(
        &mut self,
        soups: impl Iterator<Item = (u64, [u64; 32])>,
        record: u64,
        stop: Stop<'_>,
    ) -> Result<(Totals, Vec<Contender>)> {
        let mut contenders = Vec::new();
        let (mut totals, mut objects) =
            (Totals::default(), FxHashMap::<Arc<str>, (u64, Vec<u64>)>::default());
        for (soup, rows) in soups {
            totals.soups += 1;
            self.sow(&rows)?;
            let (ash, age) = self.settle(stop)?;
            for code in ash.iter().flat_map(|specimen| &specimen.species.parts) {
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
                Some(age) => contenders.extend((age >= record).then_some(Contender { soup, age, rows, ash })),
            }
        }
        for (code, (count, samples)) in objects {
            totals.census.add(&code, count);
            totals.samples.insert(code.to_string(), samples);
        }
        Ok((totals, contenders))
    }

    /// Goes a generation at a time only from a little before the end, or from farther back if that was too late.
    pub fn lifespan(&mut self, Contender { rows, ash, age, .. }: &Contender) -> Result<u64> {
        let mut stretch = 256;
        loop {
            self.sow(rows)?;
            let start = age.saturating_sub(stretch) / 4 * 4;
            (0..start / 4).try_for_each(|_| self.tiled.step(&self.setting, 0, 4).map(drop))?;
            let rest =
                lifespan::pinpoint(&mut self.tiled, &self.setting, 0, ash, age - start, Stop::default())?
                    .lifespan;
            if rest > 0 || start == 0 {
                return Ok(start + rest);
            }
            stretch *= 8;
        }
    }

    /// Replaces the cells with a soup, in the middle of a tile.
    fn sow(&mut self, rows: &[u64; 32]) -> Result<()> {
        self.tiled.restart(4, 40, rows)
    }

    /// What the soup leaves, and the generation at which that was proven to be all, if it was.
    ///
    /// Proving ash takes as long as hundreds of generations, so it waits for a hint from the soup's *heat*: the
    /// cells that change in a step, sampled every 12 generations. Ships and common oscillators keep it level.
    fn settle(&mut self, stop: Stop<'_>) -> Result<(Vec<Specimen>, Option<u64>)> {
        let Self { setting, tiled, examiner } = self;
        let (mut age, mut work, mut heats, mut next_look) = (0, 0.0, Vec::with_capacity(256), 0);
        loop {
            if work > MOST_WORK || tiled.awake_area() > MOST_AWAKE {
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

            let repeats = |lag: usize, samples: usize| {
                heats.len() > lag + samples
                    && heats.iter().rev().zip(heats.iter().rev().skip(lag)).take(samples).all(|(a, b)| a == b)
            };
            let is_last = age >= MOST_GENERATIONS;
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
            let (verdict, filmed) = examiner.examine(tiled, setting, horizon, stop)?;
            next_look = match verdict {
                Verdict::Ash(ash, later) => return Ok((ash, Some(age + later))),
                _ if is_last => {
                    return Ok((examiner.specimens(filmed as usize).flatten().collect(), None));
                }
                Verdict::Meeting(wait) => age.saturating_add(wait.max(age / 16)),
                Verdict::Unproven | Verdict::Starved => age + age / 4,
            };
            age += filmed;
            // Steps start at even generations, so that the next look can.
            if age % 2 == 1 {
                age += tiled.step(setting, 1, 1)?;
            }
        }
    }
}
