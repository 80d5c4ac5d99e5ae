//! How `Engine::Auto` chooses. The policy sees only the engines' reports and an [`Outlook`], and never a clock.
//!
//! The dense, the tile and the changes engine are *direct*: they compute every generation, so their speed can be
//! predicted by counting cells. One takes over from another when it promises a clear gain that repays the move.
//!
//! HashLife cannot be predicted, so it is tried. Its *losses* are the time that it has taken beyond what the direct
//! engine would have, and its *budget* for them is a share of what the whole run is expected to take:
//!
//! - A trial starts when the budget is twice the losses. So each may be as long as all the earlier ones together.
//! - It ends when HashLife is clearly the slower, and its losses are over the budget.
//! - While HashLife is only a little ahead, the direct engine is measured again from time to time.
//!
//! The generations that a trial computes are never thrown away. The numbers were chosen on the runs of
//! `bench/survey.py` and `bench/scoreboard.py`, which are the way to judge a change.
//!
//! All the seconds are [estimated from counted work](crate::driver::Work). An *area* is a number of cells, live or dead,
//! a *rate* is in generations a second, and an *age* is the generations since the run began.

#[cfg(test)]
mod tests;
mod trend;

pub(super) use trend::EngineReport;
use trend::Trend;

use crate::engine::Engine;

/// A change of engine has to promise this gain, or two would trade the pattern back and forth.
const CLEAR_GAIN: f64 = 1.2;

/// A measured rate is trusted until the run has lasted this many times as long.
const SHELF_LIFE: f64 = 4.0;

/// HashLife's budget, as a share of the whole run.
const BUDGET_SHARE: f64 = 0.12;

/// A run may be for ever, so the budget is at most these seconds and [`SHELF_LIFE`] times the time so far.
const FIRST_BUDGET: f64 = 0.02;

/// In seconds. A trial that is any shorter shows nothing.
const SHORTEST_TRIAL: f64 = 5e-4;

/// An engine that could take the cells now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub engine: Engine,
    pub predicted_rate: Option<f64>,
    pub moving_seconds: f64,
}

/// What is known of the rest of the run.
#[derive(Clone, Debug)]
pub(super) struct Outlook {
    /// The generations that are expected to be still to do.
    pub left: f64,
    /// What HashLife could do at the very best.
    pub highest_hash_rate: f64,
    /// The engine that has the cells is not among them.
    pub candidates: Vec<Candidate>,
}

impl Outlook {
    fn candidate(&self, engine: Engine) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| candidate.engine == engine)
    }

    /// The direct engine that is predicted to finish first, with the seconds that it needs.
    fn quickest(&self) -> Option<(&Candidate, f64)> {
        let with_seconds = self.candidates.iter().filter_map(|candidate| {
            Some((candidate, candidate.moving_seconds + self.left / candidate.predicted_rate?))
        });
        with_seconds.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    RepeatedParts,
    OnlyOne,
    Predicted,
    Measured,
    Trial,
    BudgetSpent,
    Stale,
}

impl Reason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::RepeatedParts => "the pattern is made of repeated parts",
            Self::OnlyOne => "no other engine can run this",
            Self::Predicted => "a count of the cells says that it is the fastest",
            Self::Measured => "it was faster when it last ran",
            Self::Trial => "it may be far faster, and the run is long enough to try it",
            Self::BudgetSpent => "hash has been slower for too long",
            Self::Stale => "hash is not far ahead, and the pattern may have calmed down",
        }
    }
}

pub(super) type Choice = (Engine, Reason);

/// The engine for a pattern of this `area` that no engine has yet. `is_repetitive` takes a look at its cells.
pub(super) fn first_choice(outlook: &Outlook, area: f64, is_repetitive: impl FnOnce() -> bool) -> Choice {
    let may_hash = outlook.candidate(Engine::Hash).is_some();
    let Some((direct, seconds)) = outlook.quickest() else {
        return (if may_hash { Engine::Hash } else { Engine::Dense }, Reason::OnlyOne);
    };
    // A small pattern or a short run loses little by starting in a direct engine.
    let is_heavy = area > 1e8 || area > 1e6 && outlook.left > 32.0 && seconds > 0.02;
    if may_hash && is_heavy && is_repetitive() {
        (Engine::Hash, Reason::RepeatedParts)
    } else {
        (direct.engine, Reason::Predicted)
    }
}

#[derive(Default)]
pub(super) struct Policy {
    /// Those of the direct engines. They grow in number with the logarithm of the time.
    direct_reports: Vec<EngineReport>,
    last_report: Option<EngineReport>,
    /// HashLife's first report, for as long as it has the cells.
    trial: Option<EngineReport>,
    /// HashLife's losses, less what it has won back since.
    losses: f64,
}

impl Policy {
    /// The engine that is to take over from the one that has made this report, if any is.
    pub fn review(&mut self, now: EngineReport, outlook: &Outlook) -> Option<Choice> {
        let (time, age) = self.last_report.replace(now).map_or((0.0, 0.0), |last| (last.time, last.age));
        let moving_seconds = now.time - time - now.seconds;
        if now.engine == Engine::Hash {
            return self.review_hashlife(&now, moving_seconds, now.age > age, outlook);
        }
        if self.trial.take().is_some() {
            self.losses += moving_seconds;
        }
        self.direct_reports.push(now);
        self.faster_engine(&now, outlook).or_else(|| self.try_hashlife(&now, outlook))
    }

    fn try_hashlife(&self, now: &EngineReport, outlook: &Outlook) -> Option<Choice> {
        let (hash, trend) = (outlook.candidate(Engine::Hash)?, Trend::of(&self.direct_reports)?);
        // Besides doubling, a trial has to be worth the moves there and back. On a soup, its first step costs more again.
        let moves = if trend.is_calming { 6.0 } else { 3.0 };
        let least = self.losses.max(moves * hash.moving_seconds).max(SHORTEST_TRIAL);
        let can_afford = budget(now, &trend, trend.rate, outlook) > self.losses + least;
        let could_win = outlook.highest_hash_rate > 2.0 * trend.rate;
        (can_afford && could_win && self.direct_reports.len() > 1).then_some((Engine::Hash, Reason::Trial))
    }

    fn review_hashlife(
        &mut self,
        now: &EngineReport,
        moving_seconds: f64,
        has_ended_a_step: bool,
        outlook: &Outlook,
    ) -> Option<Choice> {
        let (first, last_direct) = (*self.trial.get_or_insert(*now), self.direct_reports.last());
        let quickest = outlook.quickest().map(|(candidate, _)| candidate);
        let rival = last_direct.and_then(|last| outlook.candidate(last.engine)).or(quickest)?;
        let trend = Trend::of(&self.direct_reports).or(rival.predicted_rate.map(Trend::flat))?;
        let rival_rate = trend.rate_after(&first, now);
        // While HashLife is the faster, it wins some back.
        self.losses = (self.losses + moving_seconds + now.seconds * (1.0 - now.rate / rival_rate)).max(0.0);
        if self.losses > budget(now, &trend, rival_rate, outlook)
            && is_worth_moving(now.rate, rival_rate, rival, outlook)
        {
            return Some((rival.engine, Reason::BudgetSpent));
        }

        // A pattern that has kept its size may have calmed down. The work on a step that is not ended would be lost.
        let has_kept_its_size = trend.rate < 1.5 * rival_rate;
        let is_close = (rival_rate / CLEAR_GAIN..2.0 * rival_rate).contains(&now.rate);
        let is_stale = now.time > SHELF_LIFE * last_direct.map_or(0.0, |last| last.time) + FIRST_BUDGET;
        let is_cheap = has_ended_a_step && 50.0 * rival.moving_seconds < now.time;
        let is_early = outlook.left / now.rate > now.time;
        (has_kept_its_size && is_close && is_stale && is_cheap && is_early)
            .then_some((rival.engine, Reason::Stale))
    }

    /// The fastest direct candidate that is worth the move.
    fn faster_engine(&self, now: &EngineReport, outlook: &Outlook) -> Option<Choice> {
        let direct = outlook.candidates.iter().filter(|candidate| candidate.engine != Engine::Hash);
        let worthwhile = direct.filter_map(|candidate| {
            let (rate, reason) = self.expected_rate(candidate, now)?;
            is_worth_moving(now.rate, rate, candidate, outlook).then_some((rate, (candidate.engine, reason)))
        });
        worthwhile.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
    }

    /// A fresh measurement outranks a higher prediction, so that one that is wrong is not acted on again and again.
    fn expected_rate(&self, candidate: &Candidate, now: &EngineReport) -> Option<(f64, Reason)> {
        let last = self.direct_reports.iter().rfind(|report| report.engine == candidate.engine);
        match (last, candidate.predicted_rate) {
            (Some(last), None) => Some((last.rate, Reason::Measured)),
            (Some(last), Some(rate)) if last.rate < rate && now.time < SHELF_LIFE * last.time => {
                Some((last.rate, Reason::Measured))
            }
            (_, predicted) => Some((predicted?, Reason::Predicted)),
        }
    }
}

/// The seconds that HashLife may have lost by `now`, against a direct engine of this `rate`.
fn budget(now: &EngineReport, trend: &Trend, rate: f64, outlook: &Outlook) -> f64 {
    let whole_run = now.time + trend.seconds_ahead(now.age, outlook.left, rate);
    (BUDGET_SHARE * whole_run).min(FIRST_BUDGET + SHELF_LIFE * now.time)
}

/// Whether a `candidate` of this `new_rate` is a clear gain, and repays the move twice over.
fn is_worth_moving(rate: f64, new_rate: f64, candidate: &Candidate, outlook: &Outlook) -> bool {
    let saving = outlook.left / rate - outlook.left / new_rate;
    new_rate > CLEAR_GAIN * rate && saving > 2.0 * candidate.moving_seconds
}
