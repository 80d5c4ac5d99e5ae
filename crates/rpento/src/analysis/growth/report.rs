//! Watching a whole pattern for growth, and saying what has been found.

use super::codes::{self, FIRST_SAMPLE, PATHOLOGICAL, SAMPLE_GAP, SAMPLES};
use super::run::GrowthRun;
use super::source::Source;
use super::{Finding, Forecast};
use crate::analysis::ash::{AshContext, AshProver, COMMON_PERIODS};
use crate::analysis::kind::{self, Kind};
use crate::analysis::object::RuleFacts;
use crate::analysis::replayer::Replayer;
use crate::analysis::{Census, common_name};
use crate::pattern::Cells;
use crate::{Engine, ErrorKind, Int, Pattern, Result};

/// The first generation at which a proof is tried. Each later try waits until twice the generation of the last.
const FIRST_LOOK: u64 = 256;

/// A pattern that has run for less than this, without exploding, is not said to grow just from a fit.
/// Many that settle in the end grow for tens of thousands of generations.
const SHORTEST_FIT: u64 = 60_000;

/// The estimated seconds of work after which a fit makes do with the samples that it has.
const FIT_SECONDS: f64 = 2.0;

/// How a pattern grows without end.
///
/// ```
/// use rpento::Pattern;
/// use rpento::analysis::Kind;
///
/// let gun = Pattern::builtin("gosper-gun").unwrap().identify()?.growth.unwrap();
/// assert_eq!((gun.kind, gun.period, gun.proven), (Kind::Gun, Some(30), true));
/// assert_eq!(gun.emits.unwrap().get("xq4_153"), 1);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Growth {
    /// [`Kind::Gun`], [`Kind::Rake`], [`Kind::Puffer`] or [`Kind::Growing`]. The last has nothing below but a code.
    pub kind: Kind,
    /// `false` if all that is known is a fit of the population.
    pub proven: bool,
    /// Catagolue's `yl` or `zz_` code.
    pub apgcode: String,
    /// The first generation from which all the working cells of the part that repeats are there.
    pub start: Option<u64>,
    /// The period of that part.
    pub period: Option<u64>,
    /// How far it moves to the right in a period.
    pub dx: Option<i64>,
    /// How far it moves down in a period.
    pub dy: Option<i64>,
    /// What it leaves in a period.
    pub emits: Option<Census>,
}

impl Growth {
    fn of_another_kind(apgcode: String, proven: bool) -> Self {
        Self {
            kind: Kind::Growing,
            proven,
            apgcode,
            start: None,
            period: None,
            dx: None,
            dy: None,
            emits: None,
        }
    }

    /// The speed of a rake or a puffer, such as `c/2 orthogonal`.
    pub fn speed(&self) -> Option<String> {
        kind::speed(self.period?, self.dx?, self.dy?)
    }

    /// The common name of what has this code, if there is one.
    pub fn name(&self) -> Option<&'static str> {
        common_name(&self.apgcode)
    }
}

/// A proof, and the generation that is its time 0.
pub(in crate::analysis) struct Proven {
    pub growth: Growth,
    forecast: Forecast,
    age: u64,
}

impl Proven {
    /// The population at an `age` that is no earlier than the proof's.
    pub fn population_at(&self, age: u64) -> Int {
        self.forecast.population_at((age - self.age) as i64).into()
    }
}

/// It is shown a pattern at later and later generations, and tries a proof now and then.
pub(in crate::analysis) struct Watch {
    /// There is none for a pattern on a grid, or under a rule that tiles cannot run.
    prover: Option<AshProver>,
    pub proven: Option<Proven>,
    next_look: u64,
    /// The age and the population at the start, and at each time that it has been shown the pattern.
    shown: Vec<(u64, f64)>,
    /// The code from the last look, if the population was linear there.
    linear_code: Option<String>,
    /// Whether the last look was at a pattern that had exploded.
    has_exploded: bool,
}

impl Watch {
    pub fn new(replayer: &Replayer<'_, '_>) -> Self {
        let start = &replayer.start;
        let is_compact = start.bounding_box().is_none_or(|rect| rect.width.max(rect.height) < 1u64 << 40);
        let is_possible =
            is_compact && !start.grid.is_bounded() && Engine::Tiled.can_run(replayer.universe.setting());
        let prover = is_possible.then(|| AshProver::new(RuleFacts::new(start.rule())));
        Self {
            prover,
            proven: None,
            next_look: FIRST_LOOK,
            shown: vec![(0, start.population().to_f64())],
            linear_code: None,
            has_exploded: false,
        }
    }

    /// Shows it the `state` of the replayer's pattern at some generation. Says whether that is proven to grow.
    pub fn look(&mut self, replayer: &Replayer<'_, '_>, state: &Pattern) -> Result<bool> {
        let age = (state.generation() - replayer.start.generation())
            .to_u64()
            .expect("runs are bounded, and go forwards");
        self.has_exploded = replayer.has_exploded(state);
        let is_last = age >= replayer.most || self.has_exploded;
        self.shown.push((age, state.population().to_f64()));
        let is_due = (is_last || age >= self.next_look) && age < 1 << 30 && may_be_linear(&self.shown);
        let (true, Some(prover)) = (is_due, &mut self.prover) else { return Ok(false) };
        self.next_look = 2 * age;
        let context =
            &mut AshContext { prover, setting: replayer.universe.setting(), stop: replayer.control.stop() };
        let outcome = examine(&replayer.start, state, age, is_last, context);
        let (proven, linear_code) = match outcome {
            // There may be another kind of answer, for which the memory is enough.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => (None, None),
            outcome => outcome?,
        };
        self.linear_code = linear_code;
        self.proven = proven.filter(|Proven { growth, .. }| {
            growth.start.unwrap_or(0) + growth.period.unwrap_or(0) <= replayer.most
        });
        Ok(self.proven.is_some())
    }

    /// What has been proven after the last look, or else what the population says.
    pub fn conclude(self, replayer: &mut Replayer<'_, '_>) -> Result<Option<Growth>> {
        if let Some(proven) = self.proven {
            return Ok(Some(proven.growth));
        } else if replayer.start.grid.is_bounded() || replayer.most < SHORTEST_FIT && !self.has_exploded {
            return Ok(None);
        }
        if let Some(code) = self.linear_code {
            return Ok(Some(Growth::of_another_kind(code, false)));
        }
        // A fit takes a long run, which would be wasted on what is no larger than it was, or looks like ash.
        let (start, mut late) = (replayer.start.clone(), Vec::new());
        if !self.has_exploded {
            for _ in 0..8 {
                late.push(replayer.advance(COMMON_PERIODS)?.population());
            }
            if late[0] <= start.population() || late.iter().all(|population| *population == late[0]) {
                return Ok(None);
            }
        }
        let (mut populations, work) =
            (vec![(0, start.population().to_f64())], replayer.universe.work().clone());
        replayer.universe.return_to(&start);
        let early = (1..FIRST_SAMPLE / 64).map(|sample| 64 * sample);
        for age in early.chain((0..SAMPLES as u64).map(|sample| FIRST_SAMPLE + SAMPLE_GAP * sample)) {
            if replayer.is_past_the_limit(age) || replayer.universe.work().seconds_since(&work) > FIT_SECONDS
            {
                break;
            }
            populations.push((age, replayer.advance(age - replayer.age())?.population().to_f64()));
        }
        let code = Some(codes::fitted_code(&populations)).filter(|&code| code != PATHOLOGICAL);
        Ok(code.map(|code| Growth::of_another_kind(code.into(), false)))
    }
}

/// Whether the last of some ages and `populations` is above an earlier one, and yet not so far as a breeder's would be.
fn may_be_linear(populations: &[(u64, f64)]) -> bool {
    // A young pattern is quickly looked at, and may still be putting out its first exhaust.
    const YOUNG: u64 = 4096;
    let (first, &(age, last)) = (populations[0].1, populations.last().expect("there is the start"));
    let &(earlier_age, earlier) =
        populations.iter().rfind(|(earlier, _)| 4 * earlier <= age).unwrap_or(&populations[0]);
    let is_too_fast = earlier_age >= YOUNG
        && earlier > 2.0 * first
        && last / earlier > (age as f64 / earlier_age as f64).powf(1.6);
    !is_too_fast && populations.iter().any(|&(_, population)| population < last)
}

/// Tries a proof on the `state` that `start` has at some `age`. Failing that, if this `is_last`, gives any `yl` code.
fn examine(
    start: &Pattern,
    state: &Pattern,
    age: u64,
    is_last: bool,
    context: &mut AshContext<'_>,
) -> Result<(Option<Proven>, Option<String>)> {
    let Some(corner) = start.bounding_box() else { return Ok((None, None)) };
    let run_from = |pattern: &Pattern, context: &AshContext<'_>| {
        (
            pattern.cells.shifted(&-corner.x.clone(), &-corner.y.clone()),
            i64::from(pattern.generation() % context.prover.facts.parity_period != 0),
        )
    };
    let ((mut cells, is_odd), mut age) = (run_from(state, context), age);
    if is_odd == 1 {
        let mut run = GrowthRun::new(&cells, 1, context)?;
        run.advance(1)?;
        (cells, age) = (crate::shape::to_cells(&run.cells()), age + 1);
    }
    let forecast = match super::examine(&cells, 2 * age.max(FIRST_LOOK) as usize, context)? {
        Finding::Proven(forecast) => forecast,
        Finding::Linear(period) if is_last => {
            return Ok((None, super::linear_code(&cells, period, context)?));
        }
        Finding::Linear(_) | Finding::Neither => return Ok((None, None)),
    };
    let growing = Vec::from_iter(forecast.sources.iter().filter(|source| !source.first_batch.is_empty()));
    let Some(apgcode) = forecast.code_of(&growing) else { return Ok((None, None)) };
    let mut growth = Growth::of_another_kind(apgcode, true);
    if let [source] = growing[..] {
        let velocity = source.track.velocity;
        let leaves_only_ships = source.first_batch.iter().all(|placed| placed.cluster.object.moves());
        growth = Growth {
            kind: match (velocity.moves(), leaves_only_ships) {
                (false, _) => Kind::Gun,
                (true, true) => Kind::Rake,
                (true, false) => Kind::Puffer,
            },
            start: Some(find_start(source, &run_from(start, context).0, age as i64, context)?),
            period: Some(velocity.period as u64),
            dx: Some(velocity.dx),
            dy: Some(velocity.dy),
            emits: Some(Census::of(&source.first_batch)),
            ..growth
        };
    }
    Ok((Some(Proven { growth, forecast, age }), None))
}

/// The generations after `start` from which the working cells of a `source` are always there. Its time 0 is at `age`.
fn find_start(source: &Source, start: &Cells, age: i64, context: &AshContext<'_>) -> Result<u64> {
    let period = source.period();
    let is_there = |real: &GrowthRun<'_>, cells: &[crate::shape::Cell]| {
        let (dx, dy) = source.shift(real.generation.div_euclid(period));
        real.has(cells.iter().map(|cell| cell.shifted(dx, dy)))
    };
    // First it is looked for once in each period, and then in each generation after the last miss.
    let (mut real, mut core) = (GrowthRun::new(start, -age, context)?, GrowthRun::of(&source.core, context)?);
    let (first_phase, mut last_miss) = (source.working_cells(&core), 0);
    for generation in (age % period..age).step_by(period as usize) {
        real.advance((generation - age - real.generation) as usize)?;
        if !is_there(&real, &first_phase) {
            last_miss = generation;
        }
    }
    real = GrowthRun::new(start, -age, context)?;
    real.advance(last_miss as usize)?;
    core.advance(real.generation.rem_euclid(period) as usize)?;
    let mut first = last_miss;
    while core.generation < period {
        if !is_there(&real, &source.working_cells(&core)) {
            first = age + real.generation + 1;
        }
        real.advance(1)?;
        core.advance(1)?;
    }
    Ok(first as u64)
}
