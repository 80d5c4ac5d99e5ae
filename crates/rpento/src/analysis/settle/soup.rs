//! The course of a soup: on tiles, which have no edge, until it is proven to settle or to grow, or a limit is reached.
//! No limit depends on the machine, so neither does the ending.

use std::sync::Arc;

use super::ash::{COMMON_PERIODS, Doubt, Effort};
use super::settler::{Course, Failure, Look};
use crate::analysis::growth::codes::{self, EXPLOSIVE, LINEAR, PATHOLOGICAL};
use crate::analysis::growth::{self, Hunt, Trend};
use crate::analysis::object::{Catalogue, Pieces, Run, Separator};
use crate::basics::Result;
use crate::driver::Stop;
use crate::shape::Cell;

const MOST_GENERATIONS: u64 = 60_000;

/// Every soup that is made from a seed lies this near to (0, 0).
const LARGEST_RADIUS_OF_A_SMALL_SOUP: i64 = 256;

/// The generations between two samples of the heat.
const HEAT_GAP: usize = 12;

/// A proof of growth is tried at this generation, and again at each doubling.
const FIRST_LOOK_FOR_GROWTH: u64 = 4096;

/// From this generation on, a soup that is growing is given up if a reaction in it has run away at over c/8, as a
/// replicator does. Chaos spreads far more slowly than that, and ships are not reactions.
const FIRST_LOOK_FOR_A_RUNAWAY: u64 = 16_384;
const GENERATIONS_PER_CELL: u64 = 8;

/// The most cell updates that go into looking for the period of a soup's population.
const MOST_UPDATES_IN_A_HUNT: f64 = 2e10;

/// The last look for ash is skipped in a soup of more cells than this, in which it is slow and hopeless.
const MOST_CELLS_AT_THE_LAST_LOOK: usize = 10_000;

/// When a soup is given up, and what is then counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    Usual,
    /// For a rule in which most soups explode. It gives up sooner.
    Explosive,
}

impl Policy {
    /// The cell updates in all, and the cells awake at once, past which a soup has exploded.
    fn limits(self) -> (f64, f64) {
        if self == Self::Explosive { (1e9, 1e5) } else { (3e10, 1e6) }
    }
}

/// What is counted for a soup that has been proven neither to settle nor to grow.
pub(crate) enum GivenUp {
    /// The codes of its growth, and of the objects that it has.
    Unsettled(Vec<Arc<str>>),
    Exploded(&'static str),
}

pub(crate) struct SoupCourse<'a> {
    run: &'a mut Run,
    stop: Stop<'a>,
    /// The soup began within this distance of (0, 0).
    radius: i64,
    updates_left: f64,
    most_awake: f64,
    /// The cells that changed in a step, every so often. Ships and common oscillators keep this *heat* level.
    heats: Vec<usize>,
    /// Generations, with the population at each.
    populations: Vec<(u64, f64)>,
    next_look_for_ash: u64,
    next_look_for_growth: u64,
    pub given_up: Option<GivenUp>,
}

impl<'a> SoupCourse<'a> {
    /// It replaces the cells of the `run` with the `soup`.
    pub fn new(soup: &[Cell], policy: Policy, run: &'a mut Run, stop: Stop<'a>) -> Result<Self> {
        run.restart(soup.iter().copied())?;
        let (most_updates, most_awake) = policy.limits();
        let radius = soup.iter().map(|cell| cell.x.abs().max(cell.y.abs())).max().unwrap_or(0);
        // A large soup is allowed its own area besides, which is awake at first without any explosion.
        let own_area = if radius > LARGEST_RADIUS_OF_A_SMALL_SOUP { run.tiled.area() } else { 0.0 };
        Ok(Self {
            populations: vec![(0, run.population() as f64)],
            run,
            stop,
            radius,
            updates_left: most_updates + own_area * MOST_GENERATIONS as f64,
            most_awake: most_awake + 2.0 * own_area,
            heats: Vec::new(),
            next_look_for_ash: 0,
            next_look_for_growth: FIRST_LOOK_FOR_GROWTH,
            given_up: None,
        })
    }

    fn age(&self) -> u64 {
        self.run.generation as u64
    }

    fn has_exploded(&self) -> bool {
        self.updates_left < 0.0 || self.run.tiled.awake_area() > self.most_awake
    }

    /// Goes on to the next sample of the heat.
    fn advance(&mut self) -> Result<()> {
        self.run.advance(HEAT_GAP, self.stop)?;
        self.updates_left -= HEAT_GAP as f64 * self.run.tiled.awake_area();
        let (births, deaths) = self.run.tiled.turnover();
        self.heats.push(births + deaths);
        // An explosion may be over in a few hundred generations, so the first populations are close together.
        if self.heats.len() < 64 || self.heats.len().is_multiple_of(8) {
            self.populations.push((self.age(), self.run.population() as f64));
        }
        Ok(())
    }

    /// How hard to look for ash, if the heat suggests that the soup has settled.
    fn hint(&self) -> Option<Effort> {
        let heats = &self.heats;
        // Whether the last so many samples are the same as those `lag` samples before them.
        let repeats = |lag: usize, samples: usize| {
            heats.len() > lag + samples
                && heats.iter().rev().zip(heats.iter().rev().skip(lag)).take(samples).all(|(a, b)| a == b)
        };
        if heats.len().is_multiple_of(32) {
            let lag = (1..heats.len() / 3).find(|&lag| repeats(lag, lag.max(16)))?;
            Some(Effort::of((8 * HEAT_GAP * lag).max(Effort::COMMON.generations)))
        } else {
            (heats.last() == Some(&0) || repeats(1, 6)).then_some(Effort::of(16))
        }
    }

    /// Whether the population has lately fallen by far more than it does in a puffer's period, as a replicator's does.
    /// The search for such a period, which takes as long as the run so far, would then be in vain.
    fn has_fallen_far(&self) -> bool {
        let mut peak = 0f64;
        self.populations.iter().filter(|(age, _)| 4 * age >= 3 * self.age()).any(|&(_, population)| {
            peak = peak.max(population);
            peak - population > 300.0 + peak / 20.0
        })
    }

    /// What to count for the soup, if it is to be given up after this `failure`.
    fn give_up(&self, failure: &Failure, catalogue: &mut Catalogue) -> Result<Option<GivenUp>> {
        let look = &failure.look;
        let linear_period = if let Some(Trend::Linear(period)) = failure.trend { Some(period) } else { None };
        let is_last = look.age >= MOST_GENERATIONS;
        if look.for_ash.is_some() && !is_last {
            return Ok(None);
        }
        let fitted_code = codes::fitted_code(&self.populations);
        // Growth that has only just begun fits too high a power, so that is given more time.
        let is_unclear = linear_period.is_none() && [PATHOLOGICAL, EXPLOSIVE].contains(&fitted_code);
        let exploded = self.has_exploded().then_some(GivenUp::Exploded(fitted_code));
        if !is_last && (is_unclear || look.age < FIRST_LOOK_FOR_A_RUNAWAY) {
            return Ok(exploded);
        }
        let mut pieces = Pieces::default();
        if growth::is_small_enough(look.cells.len(), &catalogue.setting) {
            pieces = Separator::lasting(&look.cells, COMMON_PERIODS as usize, catalogue, self.stop)?;
        }
        let far = self.radius + (look.age / GENERATIONS_PER_CELL) as i64;
        if !is_last
            && exploded.is_none()
            && pieces.rest.iter().all(|cell| cell.x.abs().max(cell.y.abs()) <= far)
        {
            return Ok(None);
        }
        let linear_code =
            linear_period.map(|period| growth::linear_code(&look.cells, period, catalogue, self.stop));
        let mut codes = vec![linear_code.transpose()?.flatten().as_deref().unwrap_or(fitted_code).into()];
        for placed in &pieces.objects {
            codes.extend_from_slice(catalogue.codes(&placed.cluster, self.stop)?);
        }
        Ok(Some(GivenUp::Unsettled(codes)))
    }
}

impl Course for SoupCourse<'_> {
    fn next_look(&mut self, last: Option<Failure>, catalogue: &mut Catalogue) -> Result<Option<Look>> {
        if let Some(failure) = last {
            let age = failure.look.age;
            match failure.doubt {
                Some(Doubt::Meeting(wait)) => self.next_look_for_ash = age.saturating_add(wait.max(age / 16)),
                Some(_) => self.next_look_for_ash = age + age / 4,
                None => {}
            }
            self.given_up = self.give_up(&failure, catalogue)?;
        }
        while self.given_up.is_none() {
            self.advance()?;
            let (age, has_exploded) = (self.age(), self.has_exploded());
            // A long stream of ships keeps as many cells awake as an explosion does, and has a better code.
            if has_exploded && codes::fitted_code(&self.populations) != LINEAR {
                self.given_up = Some(GivenUp::Exploded(codes::fitted_code(&self.populations)));
                break;
            }
            let is_last = age >= MOST_GENERATIONS;
            let is_due = is_last || has_exploded || age >= self.next_look_for_growth;
            let for_ash = if is_last {
                (self.run.population() as usize <= MOST_CELLS_AT_THE_LAST_LOOK).then_some(Effort::COMMON)
            } else {
                (!is_due && age >= self.next_look_for_ash).then(|| self.hint()).flatten()
            };
            if is_due || for_ash.is_some() {
                self.next_look_for_growth *= if is_due { 2 } else { 1 };
                let hunt = Hunt::Within { window: age as usize / 2, updates: MOST_UPDATES_IN_A_HUNT };
                let for_growth = (is_due && !self.has_fallen_far()).then_some(hunt);
                return Ok(Some(Look { cells: self.run.cells(), age, for_growth, for_ash }));
            }
        }
        Ok(None)
    }
}
