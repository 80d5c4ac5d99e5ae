//! `Engine::Auto`: keeping the reports, asking the [policy](super::policy) from time to time, and doing as it says.

use super::outlook::{self, Survey};
use super::policy::{self, EngineReport, Outlook, Policy, Reason};
use super::running::{Running, SpareHash, TurnReport};
use crate::basics::{Error, ErrorKind, Result};
use crate::driver::Control;
use crate::engine::hash::Hash;
use crate::engine::{Engine, Setting};

/// Reviews are at least this many seconds apart, and otherwise at most a sixth of the time so far.
const SHORTEST_REVIEW: f64 = 3e-4;

/// All the seconds here are [estimated from counted work](crate::driver::Work).
#[derive(Default)]
pub(super) struct Auto {
    pub spare: SpareHash,
    policy: Policy,
    /// The seconds and the generations of the whole run.
    time: f64,
    age: f64,
    /// The generations that were done when the caller last asked for more.
    asked_before: f64,
    since_review: SinceReview,
    next_review: f64,
    switched_at: f64,
    /// The first step of tiles or of a list finds everything awake, and so is counted as a part of the move.
    is_first_step: bool,
    barred: Vec<Bar>,
}

#[derive(Default)]
struct SinceReview {
    generations: f64,
    stepping_seconds: f64,
    /// How often the caller has read the cells, and what it took to give them.
    readings: f64,
    reading_seconds: f64,
}

/// An engine that ran out of memory, and the time until which it is not tried again.
struct Bar {
    engine: Engine,
    until: f64,
}

impl Auto {
    /// The seconds that the next turn may take.
    pub fn budget(&self) -> f64 {
        if self.is_first_step { 0.0 } else { (self.next_review - self.time).max(SHORTEST_REVIEW / 3.0) }
    }

    /// Takes note of a turn. `has_arrived` says that it ended where the caller had asked.
    pub fn record(&mut self, TurnReport { generations, work }: &TurnReport, has_arrived: bool) {
        let (generations, seconds) = (generations.to_f64().min(1e300), work.seconds());
        self.time += seconds;
        self.age += generations;
        if std::mem::take(&mut self.is_first_step) {
            self.next_review += seconds;
        } else {
            self.since_review.generations += generations;
            self.since_review.stepping_seconds += seconds;
        }
        if has_arrived {
            self.asked_before = self.age;
        }
    }

    /// Takes note that the caller has read the cells, which in some engines costs more than many generations.
    pub fn record_reading(&mut self, seconds: f64) {
        self.time += seconds;
        self.since_review.readings += 1.0;
        self.since_review.reading_seconds += seconds;
    }

    /// Makes sure that some engine has the cells, and if it is time, considers another. `left` generations remain.
    pub fn choose(
        &mut self,
        running: &mut Running,
        setting: &Setting,
        left: f64,
        parity: usize,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let is_due = self.time >= self.next_review && self.since_review.stepping_seconds > 0.0;
        if running.engine().is_some() && !is_due {
            return Ok(());
        }
        let Survey { area, active_area, mut candidates } = outlook::survey(running, setting, parity)?;
        candidates.retain(|candidate| self.may_use(candidate.engine, setting));
        let readings = self.since_review.readings / self.since_review.generations.max(1.0);
        candidates.iter_mut().for_each(|candidate| outlook::allow_for_reading(candidate, readings));
        if running.engine().is_none() {
            self.asked_before = 0.0;
        }
        // A caller that has come back often is likely to come back for as much again.
        let left = (left + self.asked_before).min(1e300);
        let outlook = Outlook { left, highest_hash_rate: Hash::highest_rate(setting), candidates };
        let choice = match running {
            Running::Resting(cells) => {
                Some(policy::first_choice(&outlook, area, || outlook::is_repetitive(cells, setting)))
            }
            _ => self.policy.review(self.report(running, area, active_area), &outlook),
        };
        self.since_review = SinceReview::default();
        if choice.is_some() {
            self.switched_at = self.time;
        }
        // An engine that is new to the pattern is judged soon.
        let gap = ((self.time - self.switched_at) / 2.0).clamp(self.time / 32.0, self.time / 6.0);
        self.next_review = self.time + gap.max(SHORTEST_REVIEW);
        let Some((engine, reason)) = choice else { return Ok(()) };
        self.switch(engine, reason.in_words(), running, setting, control)?;
        if let (Running::Hash(hash), Reason::RepeatedParts) = (running, reason) {
            hash.skip_the_short_steps();
        }
        Ok(())
    }

    fn report(&self, running: &Running, area: f64, active_area: f64) -> EngineReport {
        let SinceReview { generations, stepping_seconds, reading_seconds, .. } = self.since_review;
        // A step of HashLife may span several reviews, so it keeps its own rate.
        let stepping_rate =
            if let Running::Hash(hash) = running { hash.rate() } else { generations / stepping_seconds };
        let seconds = stepping_seconds + reading_seconds;
        EngineReport {
            engine: kind_of(running).expect("only an engine is reported on"),
            time: self.time,
            age: self.age,
            seconds,
            rate: (stepping_rate * (stepping_seconds / seconds)).clamp(1e-9, 1e300),
            area,
            active_area,
        }
    }

    /// After an engine has failed, finds another if it was for lack of memory.
    pub fn recover(
        &mut self,
        error: Error,
        running: &mut Running,
        setting: &Setting,
        control: &mut Control<'_>,
    ) -> Result<()> {
        match kind_of(running) {
            Some(failed) if error.kind() == ErrorKind::OutOfMemory => {
                let next = self.bar(failed, setting).ok_or(error)?;
                self.since_review = SinceReview::default();
                self.switch(next, &format!("{failed} ran out of memory"), running, setting, control)
            }
            _ => Err(error),
        }
    }

    fn switch(
        &mut self,
        engine: Engine,
        why: &str,
        running: &mut Running,
        setting: &Setting,
        control: &mut Control<'_>,
    ) -> Result<()> {
        match running.switch(engine, Engine::Auto, setting, &mut self.spare, control.stop()) {
            Ok(work) => {
                control.explain(format_args!("{engine}, because {why}"));
                self.time += work.seconds();
                self.next_review += work.seconds();
                self.is_first_step = matches!(engine, Engine::Tiled | Engine::Changes);
                Ok(())
            }
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Unsupported) => {
                let next = self.bar(engine, setting).ok_or(error)?;
                self.switch(next, &format!("{engine} cannot hold the pattern"), running, setting, control)
            }
            Err(error) => Err(error),
        }
    }

    /// Rules `failed` out for a good while, and gives an engine that is not ruled out.
    fn bar(&mut self, failed: Engine, setting: &Setting) -> Option<Engine> {
        self.spare = None;
        self.barred.retain(|bar| bar.engine != failed);
        self.barred.push(Bar { engine: failed, until: 4.0 * self.time + 1.0 });
        [Engine::Tiled, Engine::Hash, Engine::Dense].into_iter().find(|&engine| self.may_use(engine, setting))
    }

    fn may_use(&self, engine: Engine, setting: &Setting) -> bool {
        engine.can_run(setting)
            && !self.barred.iter().any(|bar| bar.engine == engine && self.time < bar.until)
    }
}

/// To the policy, HashLife is one engine whether or not it uses streams.
fn kind_of(running: &Running) -> Option<Engine> {
    running.engine().map(|engine| if engine == Engine::Stream { Engine::Hash } else { engine })
}
