//! How `Engine::Auto` chooses: pure functions from the [`EngineReport`]s of the past and an [`Outlook`] to the next engine.
//!
//! The dense, the tile and the changes engine are *direct*: they compute every generation, so their speed can be
//! predicted by counting cells. One takes over from another when it promises a clear gain that repays the move.
//!
//! HashLife cannot be predicted, so it is tried. This is the *ski rental problem*: it has an allowance of time that it
//! may lose against the direct engine, and keeps the pattern for as long as it is either winning or within that
//! allowance. The generations that a trial computes are never thrown away.
//!
//! All the seconds here are [estimated from counted work](crate::driver::Work). An *area* is a number of cells, live or dead,
//! and a *rate* is in generations a second.

#[cfg(test)]
mod tests;

use crate::engine::Engine;

/// A change of engine has to promise this gain, or two would trade the pattern back and forth.
const CLEAR_GAIN: f64 = 1.2;

/// A measured rate is trusted until the run has lasted this many times as long.
const SHELF_LIFE: f64 = 4.0;

/// HashLife may lose this share of the time spent so far ...
const SHARE_OF_THE_PAST: f64 = 0.05;
/// ... and this share of the time that the direct engine would still need.
const SHARE_OF_THE_FUTURE: f64 = 0.04;
/// A short run can spare more. So besides that it may lose this share of the time that is still needed ...
const GRACE_SHARE: f64 = 0.1;
/// ... up to this many seconds.
const GRACE: f64 = 0.03;

/// While each step of HashLife is this much faster than the last ...
const FAST_SPEEDUP: f64 = 1.4;
/// ... its allowance is this many times as large.
const LEEWAY: f64 = 4.0;
/// However promising it looks, it may not lose more than this share of the whole run.
const MOST_SHARE: f64 = 0.16;

/// In seconds. A trial that is any shorter shows nothing.
const SHORTEST_TRIAL: f64 = 5e-4;
/// A *probe* is a trial of at most this many seconds, to see whether a pattern that beat HashLife has become regular.
const LONGEST_PROBE: f64 = 2e-3;

/// Two squares of 64×64.
const SMALL_AREA: f64 = 8192.0;

/// A short run is watched for this many reviews before HashLife is tried, to see whether the pattern is growing.
const REVIEWS_TO_SEE_A_TREND: usize = 3;

/// What one engine did between two reviews.
#[derive(Clone, Copy, Debug)]
pub(super) struct EngineReport {
    pub engine: Engine,
    /// The seconds and the generations of the whole run, up to the review.
    pub time: f64,
    pub age: f64,
    /// The seconds that the engine ran for, and those that it took to bring it the cells just before that.
    pub seconds: f64,
    pub moving_seconds: f64,
    /// Its rate at the end. For HashLife, `speedup` is how many times faster that is than in the step before.
    pub rate: f64,
    pub speedup: f64,
    /// The generations of the step that HashLife is in the middle of.
    pub step: f64,
    /// What a dense board on the plane would have done just then. That prediction needs no guess at the activity.
    pub small_board_rate: Option<f64>,
    /// The area that the pattern took up then, and the part of it that was changing.
    pub area: f64,
    pub active_area: f64,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    RepeatedParts,
    OnlyOne,
    Predicted,
    Measured,
    Trial,
    Doubt,
    AllowanceSpent,
}

impl Reason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::RepeatedParts => "the pattern is made of repeated parts",
            Self::OnlyOne => "no other engine can run this",
            Self::Predicted => "a count of the cells says that it is the fastest",
            Self::Measured => "it was faster when it last ran",
            Self::Trial => "it may be far faster, and the run is long enough to try it",
            Self::Doubt => "hash is not far ahead, and the pattern may have calmed down",
            Self::AllowanceSpent => "hash has been slower for too long",
        }
    }
}

pub(super) type Choice = (Engine, Reason);

/// The engine for a pattern of this `area` that no engine has yet. `is_repetitive` takes a look at its cells.
pub(super) fn first_choice(outlook: &Outlook, area: f64, is_repetitive: impl FnOnce() -> bool) -> Choice {
    let may_hash = outlook.candidate(Engine::Hash).is_some();
    let seconds =
        |candidate: &Candidate| Some(candidate.moving_seconds + outlook.left / candidate.predicted_rate?);
    let direct =
        outlook.candidates.iter().filter_map(|candidate| Some((candidate.engine, seconds(candidate)?)));
    let Some((engine, seconds)) = direct.min_by(|a, b| a.1.total_cmp(&b.1)) else {
        return (if may_hash { Engine::Hash } else { Engine::Dense }, Reason::OnlyOne);
    };
    // A small pattern or a short run loses little by starting in a direct engine.
    let is_heavy = area > 1e8 || area > 1e6 && outlook.left > 32.0 && seconds > 0.02;
    if may_hash && is_heavy && is_repetitive() {
        (Engine::Hash, Reason::RepeatedParts)
    } else {
        (engine, Reason::Predicted)
    }
}

/// The engine that is to take over from the one in the last of the `reports`, if any is.
pub(super) fn review(reports: &[EngineReport], outlook: &Outlook) -> Option<Choice> {
    let now = reports.last()?;
    let review = Review { reports, now, outlook };
    if now.engine == Engine::Hash {
        review.leave_hashlife()
    } else {
        review.faster_engine().or_else(|| review.return_to_hashlife()).or_else(|| review.try_hashlife())
    }
}

impl Outlook {
    pub fn candidate(&self, engine: Engine) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| candidate.engine == engine)
    }
}

/// How the pattern has been changing under the direct engines.
struct Trend {
    /// A pattern that is calming down will cost less than it seems to, and HashLife will do better on it later.
    is_calming: bool,
    /// The cost of a generation has been growing as this power of the pattern's age.
    growth: f64,
}

/// The seconds that HashLife has lost against the direct engines, moving included.
#[derive(Default)]
struct Losses {
    /// What it has not won back since.
    debt: f64,
    in_last_trial: f64,
}

struct Review<'a> {
    reports: &'a [EngineReport],
    now: &'a EngineReport,
    outlook: &'a Outlook,
}

impl Review<'_> {
    /// The fastest candidate, if its gain is clear and repays the move twice over.
    fn faster_engine(&self) -> Option<Choice> {
        // Tiles that have taken over a calming soup will only get faster, so they do not readily give it back.
        let was_dense = self.reports.iter().any(|report| report.engine == Engine::Dense);
        let will_improve = self.now.engine == Engine::Tiled && was_dense && self.trend().is_calming;
        let least_gain = if will_improve { 2.0 } else { CLEAR_GAIN };
        let worthwhile = self.outlook.candidates.iter().filter_map(|candidate| {
            let (rate, reason) = self.expected_rate(candidate)?;
            let saving = self.outlook.left / self.now.rate - self.outlook.left / rate;
            (rate > least_gain * self.now.rate && saving > 2.0 * candidate.moving_seconds)
                .then_some((rate, (candidate.engine, reason)))
        });
        worthwhile.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
    }

    /// A fresh measurement outranks a higher prediction, so that one that is wrong is not acted on again and again.
    fn expected_rate(&self, candidate: &Candidate) -> Option<(f64, Reason)> {
        let last = self.reports.iter().rfind(|report| report.engine == candidate.engine);
        match (last, candidate.predicted_rate) {
            (Some(last), predicted)
                if self.is_fresh(last) && predicted.is_none_or(|rate| last.rate < rate) =>
            {
                Some((last.rate, Reason::Measured))
            }
            (_, Some(rate)) => Some((rate, Reason::Predicted)),
            (Some(last), None) if last.engine != Engine::Hash => Some((last.rate, Reason::Measured)),
            _ => None,
        }
    }

    fn is_fresh(&self, report: &EngineReport) -> bool {
        self.now.time < SHELF_LIFE * report.time
    }

    /// An engine that has just taken over from HashLife, and only ties with it, gives way. HashLife may yet speed up.
    fn return_to_hashlife(&self) -> Option<Choice> {
        let last = self.reports.iter().nth_back(1).filter(|last| last.engine == Engine::Hash)?;
        let hash = self.outlook.candidate(Engine::Hash)?;
        let is_a_tie = self.now.rate < CLEAR_GAIN.sqrt() * last.rate;
        let has_long_to_go =
            self.outlook.left / self.now.rate > self.now.time / 2.0 + 4.0 * hash.moving_seconds;
        (is_a_tie && has_long_to_go).then_some((Engine::Hash, Reason::Measured))
    }

    fn try_hashlife(&self) -> Option<Choice> {
        let (hash, rate) = (self.outlook.candidate(Engine::Hash)?, steady_rate(self.reports));
        if self.reports.len() < REVIEWS_TO_SEE_A_TREND && self.seconds_left(rate) < 1.0 {
            return None;
        }
        // A trial is to be well above the cost of moving there and back. Unless it is a probe, it is also to be longer
        // than the last.
        let (losses, shortest) = (self.losses(), (3.0 * hash.moving_seconds).max(SHORTEST_TRIAL));
        let longer = shortest.max(1.5 * losses.in_last_trial);
        let can_afford = self.allowance(rate) + self.grace(rate) - losses.debt > longer
            && self.seconds_left(rate) > 4.0 * longer;
        let is_time_to_probe = self
            .last_trial()
            .is_some_and(|last| self.now.age > 4.0 * last.age && self.now.time > 2.0 * last.time)
            && self.probe_seconds() > shortest
            && self.seconds_left(rate) > self.now.time / 2.0;
        let could_win = self.outlook.highest_hash_rate > 2.0 * rate;
        (could_win && (can_afford || is_time_to_probe)).then_some((Engine::Hash, Reason::Trial))
    }

    fn leave_hashlife(&self) -> Option<Choice> {
        let rival_rate = self.rival_rate(self.reports)?;
        let is_dense_best = self.now.small_board_rate == Some(rival_rate);
        let engine =
            if is_dense_best { Some(Engine::Dense) } else { self.last_direct().map(|last| last.engine) };
        let rival = engine.and_then(|engine| self.outlook.candidate(engine)).or(self.best_predicted())?;
        if self.is_in_doubt(rival, rival_rate) {
            Some((rival.engine, Reason::Doubt))
        } else {
            self.has_lost(rival, rival_rate).then_some((rival.engine, Reason::AllowanceSpent))
        }
    }

    /// A direct engine gets faster as a pattern calms down, and need not get slower as it grows. So one that was not
    /// far behind is measured again.
    fn is_in_doubt(&self, rival: &Candidate, rival_rate: f64) -> bool {
        let EngineReport { rate, time, age, speedup, .. } = *self.now;
        let (measured_at, measured_rate) =
            self.last_direct().map_or((0.0, rival_rate), |last| (last.time, last.rate));
        // Once the pattern has grown by much, the rival's rate is no more than a guess.
        let is_a_guess = 1.5 * rival_rate < measured_rate;
        let patience = 0.01 + if is_a_guess { 0.0 } else { self.grace(rival_rate) };
        let is_stale = time > SHELF_LIFE * measured_at + patience;
        let is_close = CLEAR_GAIN * rate > rival_rate && rate < 4.0 * rival_rate && speedup < FAST_SPEEDUP;
        // The work on a step is lost if the cells are taken away in the middle of it.
        let has_ended_a_step = self.reports.iter().nth_back(1).is_none_or(|last| last.age < age);
        // A large pattern that has grown is seldom worth moving.
        let most_seconds = time / if is_a_guess { 100.0 } else { 16.0 };
        let is_cheap_to_ask = has_ended_a_step
            && rival.moving_seconds + 16.0 / rival_rate < most_seconds
            && self.outlook.left / rate > time / 2.0;
        is_stale && is_close && is_cheap_to_ask
    }

    fn has_lost(&self, rival: &Candidate, rival_rate: f64) -> bool {
        let EngineReport { rate, time, .. } = *self.now;
        // A step that is given up is wasted, so one that is likely to be is given up at once.
        let (losses, to_come) = (self.losses(), self.loss_to_come(rival_rate));
        let has_overspent = losses.debt + to_come > self.most_debt(rival_rate)
            && losses.in_last_trial > self.probe_seconds().max(SHORTEST_TRIAL);
        let saving = self.outlook.left / rate - self.outlook.left / rival_rate;
        let is_worth_moving = time > rival.moving_seconds && saving > 4.0 * rival.moving_seconds;
        rival_rate > CLEAR_GAIN.sqrt() * rate && has_overspent && is_worth_moving
    }

    /// What HashLife will lose in the rest of its step, even if that goes well.
    fn loss_to_come(&self, rival_rate: f64) -> f64 {
        let EngineReport { rate, time, age, speedup, step, .. } = *self.now;
        let hoped_rate = rate * speedup.clamp(FAST_SPEEDUP, 2.5);
        let step_began =
            self.reports.iter().find(|report| report.age == age).map_or(time, |report| report.time);
        (step / hoped_rate - (time - step_began)).max(0.0) * (1.0 - hoped_rate / rival_rate).max(0.0)
    }

    /// The seconds that HashLife may lose in all, which depend on how promising it looks.
    fn most_debt(&self, rival_rate: f64) -> f64 {
        let EngineReport { rate, time, speedup, .. } = *self.now;
        let at_most = MOST_SHARE * (time + self.seconds_left(rival_rate)) + SHORTEST_TRIAL;
        // Longer steps suit HashLife, and growth slows its rival.
        let has_rival_slowed = self.last_direct().is_some_and(|last| 1.1 * rival_rate < last.rate);
        let is_catching_up = (speedup > CLEAR_GAIN || has_rival_slowed) && 1.7 * rate > rival_rate;
        if is_catching_up {
            return at_most;
        }
        let leeway = if speedup > FAST_SPEEDUP { LEEWAY } else { 1.0 };
        at_most.min(leeway * self.allowance(rival_rate) + self.grace(rival_rate))
    }

    fn probe_seconds(&self) -> f64 {
        LONGEST_PROBE.min(SHARE_OF_THE_PAST * self.now.time)
    }

    fn last_trial(&self) -> Option<&EngineReport> {
        self.reports.iter().rfind(|report| report.engine == Engine::Hash)
    }

    fn last_direct(&self) -> Option<&EngineReport> {
        self.direct_reports().next_back()
    }

    fn direct_reports(&self) -> impl DoubleEndedIterator<Item = &EngineReport> {
        self.reports.iter().filter(|report| report.engine != Engine::Hash)
    }

    fn best_predicted(&self) -> Option<&Candidate> {
        let rate = |candidate: &Candidate| candidate.predicted_rate.unwrap_or(0.0);
        self.outlook.candidates.iter().max_by(|a, b| rate(a).total_cmp(&rate(b)))
    }

    /// The rate that HashLife has to beat at the last of these `reports`, which is its own. It is that of the last
    /// direct engine, less as the pattern has grown since, or that of a small board if it is higher.
    fn rival_rate(&self, reports: &[EngineReport]) -> Option<f64> {
        let Some(last_direct) = reports.iter().rposition(|report| report.engine != Engine::Hash) else {
            return self.best_predicted()?.predicted_rate;
        };
        let (before, during) = reports.split_at(last_direct + 1);
        // Areas are counted in whole squares, so a tiny one may double with no growth at all.
        let by_area = (during.last()?.area + SMALL_AREA) / (during.first()?.area + SMALL_AREA);
        // A ship or a turmite costs no more for the trail that it leaves, which the trend will have shown.
        let older = during.last()?.age.max(1.0) / before.last()?.age.max(1.0);
        let by_age = older.powf(self.trend().growth + 0.2);
        let rate = steady_rate(before) / by_area.min(by_age).max(1.0);
        Some(rate.max(during.last()?.small_board_rate.unwrap_or(0.0)))
    }

    fn losses(&self) -> Losses {
        let (mut losses, mut was_hash) = (Losses::default(), false);
        for (index, report) in self.reports.iter().enumerate() {
            let is_hash = report.engine == Engine::Hash;
            // Whichever engine came first, the cells had to be brought to it.
            let mut loss = if (is_hash || was_hash) && index > 0 { report.moving_seconds } else { 0.0 };
            if is_hash {
                // While HashLife is the faster, this is negative.
                let rival_rate = self.rival_rate(&self.reports[..=index]).unwrap_or(report.rate);
                loss += report.seconds * (1.0 - report.rate / rival_rate);
            }
            let before = if is_hash && !was_hash { 0.0 } else { losses.in_last_trial };
            losses = Losses { debt: (losses.debt + loss).max(0.0), in_last_trial: (before + loss).max(0.0) };
            was_hash = is_hash;
        }
        losses
    }

    /// The seconds that HashLife may lose in all, against a direct engine of this `rate`.
    fn allowance(&self, rate: f64) -> f64 {
        let mut future = SHARE_OF_THE_FUTURE * self.seconds_left(rate);
        if self.trend().is_calming {
            // Even a pattern that calms down a hundredfold may have a long way to go.
            future /= 100.0;
        }
        if self.last_direct().is_some_and(|last| last.engine == Engine::Changes) {
            // The list of changes shortens the run, but not the time that HashLife needs to learn the pattern.
            future *= LEEWAY;
        }
        // However long the run, a trial has to show some promise within a fraction of a second.
        SHARE_OF_THE_PAST * self.now.time + future.min(0.25 + self.now.time / 3.0)
    }

    /// What HashLife may lose besides its allowance, against a direct engine of this `rate`.
    fn grace(&self, rate: f64) -> f64 {
        let is_hopeless =
            self.last_trial().is_some_and(|last| 4.0 * last.rate < rate && last.speedup < FAST_SPEEDUP);
        if is_hopeless || self.trend().is_calming {
            return 0.0;
        }
        GRACE.min(GRACE_SHARE * self.seconds_left(rate) + SHORTEST_TRIAL)
    }

    /// The time for the rest of the run from this `rate`, if the pattern grows as it has been for a while longer.
    fn seconds_left(&self, rate: f64) -> f64 {
        let older_at_halfway = 1.0 + self.outlook.left / 2.0 / self.now.age.max(1.0);
        // Less is assumed under HashLife, whose rival is slowed by growth as that happens.
        let most_growth = if self.now.engine == Engine::Hash { 2.0 } else { 4.0 };
        self.outlook.left / rate * older_at_halfway.powf(self.trend().growth).min(most_growth)
    }

    /// Compares the last direct report with the one at half that age.
    fn trend(&self) -> Trend {
        let Some(last) = self.last_direct() else {
            return Trend { is_calming: false, growth: 0.0 };
        };
        let earlier_ones = || self.direct_reports().filter(|report| report.age < last.age);
        let earlier = earlier_ones().rfind(|report| report.age <= last.age / 2.0).or(earlier_ones().next());
        let has_shrunk = earlier.is_none_or(|earlier| last.active_area < 0.9 * earlier.active_area);
        // A board that is busy all over is most likely a young soup, which has yet to show that it is calming down.
        let is_young_soup = last.active_area > last.area / 2.0 && last.age < 2000.0 && last.time < 1.0;
        let growth = earlier
            .filter(|earlier| last.age > 1.5 * earlier.age.max(1.0))
            .map_or(0.0, |earlier| (earlier.rate / last.rate).log(last.age / earlier.age.max(1.0)));
        Trend {
            is_calming: last.active_area > 2e5 && (has_shrunk || is_young_soup),
            growth: growth.clamp(0.0, 2.0),
        }
    }
}

/// The rate in the last of some `reports`, which is direct, unless that was a slow spell among the last few.
fn steady_rate(reports: &[EngineReport]) -> f64 {
    let recent = || reports.iter().rev().filter(|report| report.engine != Engine::Hash).take(3);
    let generations: f64 = recent().map(|report| report.rate * report.seconds).sum();
    let mean = generations / recent().map(|report| report.seconds).sum::<f64>();
    reports.last().map_or(mean, |last| last.rate.max(mean))
}
