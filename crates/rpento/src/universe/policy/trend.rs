//! What the reports of the direct engines say about the rest of a run.

use crate::engine::Engine;

/// A single report may be of a slow spell, so a rate is the mean of this many.
const REPORTS_IN_A_MEAN: usize = 3;

/// Growth may not last, so a gun's is expected to make the rest of a run no more than this many times as slow, and a
/// breeder's the square of that.
const MOST_SLOWING: f64 = 4.0;

/// Growth often shows only after a trial has begun, so this is added to its power while HashLife has the cells.
const UNSEEN_GROWTH: f64 = 0.2;

/// Two squares of 64×64. Areas are counted in whole squares, so one this small may double with no growth at all.
const SMALL_AREA: f64 = 8192.0;

/// A pattern is taken for a young soup if this area of it is changing, and this share, before this age.
const SOUP_AREA: f64 = 2e5;
const SOUP_SHARE: f64 = 0.3;
const SOUP_AGE: f64 = 2000.0;

/// What one engine did between two reviews.
#[derive(Clone, Copy, Debug)]
pub(in crate::universe) struct EngineReport {
    pub engine: Engine,
    /// The seconds and the generations of the whole run, up to the review.
    pub time: f64,
    pub age: f64,
    /// The seconds that the engine ran for, and its rate at the end.
    pub seconds: f64,
    pub rate: f64,
    /// The area that the pattern took up then, and the part of it that was changing, which HashLife cannot tell.
    pub area: f64,
    pub active_area: f64,
}

/// How the pattern was going when a direct engine last had it.
pub(super) struct Trend {
    age: f64,
    pub rate: f64,
    /// The cost of a generation has been growing as this power of the age. It is 1 for a gun and 2 for a breeder.
    growth: f64,
    /// Whether it is a large soup, which will cost far less than it seems to, and suit HashLife better later.
    pub is_calming: bool,
}

impl Trend {
    /// For a pattern of which nothing is known but a predicted `rate`.
    pub fn flat(rate: f64) -> Self {
        Self { age: 1.0, rate, growth: 0.0, is_calming: false }
    }

    /// Compares the last of the `reports` with one at about half that age.
    pub fn of(reports: &[EngineReport]) -> Option<Self> {
        let last = reports.last()?;
        let own = Vec::from_iter(reports.iter().filter(|report| report.engine == last.engine));
        let (age, rate) = (last.age.max(1.0), steady_rate(&own));
        let (mut growth, mut may_have_shrunk) = (0.0, true);
        let is_half_as_old = |report: &EngineReport| 1.9 * report.age.max(1.0) <= age;
        let power =
            |slowing: f64, earlier: &EngineReport| slowing.log(age / earlier.age.max(1.0)).clamp(0.0, 2.0);
        if let Some(index) = own.iter().rposition(|report| is_half_as_old(report)) {
            growth = power(steady_rate(&own[..=index]) / rate, own[index]);
            may_have_shrunk = last.active_area < 0.9 * own[index].active_area;
        } else if let Some(earlier) = reports.iter().rfind(|report| is_half_as_old(report)) {
            // Another engine's rate says nothing of this one's, but the work goes with the area that is changing.
            growth = power((last.active_area + SMALL_AREA) / (earlier.active_area + SMALL_AREA), earlier);
        }
        let is_young_soup = last.active_area > SOUP_SHARE * last.area && age < SOUP_AGE;
        let is_calming = last.active_area > SOUP_AREA && growth < 0.5 && (is_young_soup || may_have_shrunk);
        Some(Self { age, rate, growth, is_calming })
    }

    /// What the direct engine would do `now`, if HashLife has had the cells since its `first` report.
    pub fn rate_after(&self, first: &EngineReport, now: &EngineReport) -> f64 {
        let by_area = (now.area + SMALL_AREA) / (first.area + SMALL_AREA);
        // A ship or a turmite costs no more for the trail that it leaves, which the growth will have shown.
        let by_age = (now.age / self.age).powf(self.growth + UNSEEN_GROWTH);
        self.rate / by_area.min(by_age).max(1.0)
    }

    /// The seconds that the `left` generations can be counted on to take, from this `age` and `rate`.
    pub fn seconds_ahead(&self, age: f64, left: f64, rate: f64) -> f64 {
        if self.is_calming {
            return 0.0;
        }
        let older_at_halfway = 1.0 + left / 2.0 / age.max(1.0);
        left / rate * older_at_halfway.powf(self.growth).min(MOST_SLOWING.powf(self.growth.max(1.0)))
    }
}

/// The rate in the last of the `reports`, unless that was a slow spell among the last few.
fn steady_rate(reports: &[&EngineReport]) -> f64 {
    let recent = &reports[reports.len().saturating_sub(REPORTS_IN_A_MEAN)..];
    let generations: f64 = recent.iter().map(|report| report.rate * report.seconds).sum();
    let seconds: f64 = recent.iter().map(|report| report.seconds).sum();
    recent.last().map_or(0.0, |last| last.rate.max(generations / seconds))
}
