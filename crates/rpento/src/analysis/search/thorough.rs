//! The thorough way to run a soup: on tiles, which have no edge, until it is proven to settle or to grow, or a limit
//! is reached. No limit depends on the machine, so neither does the ending.

use std::sync::Arc;

use super::ending::{Ash, Ending, Policy};
use crate::analysis::ash::{AshContext, PlacedCluster, Verdict};
use crate::analysis::growth::codes::{self, EXPLOSIVE, LINEAR, PATHOLOGICAL};
use crate::analysis::growth::{self, Finding};
use crate::analysis::{Settled, lifespan};
use crate::basics::Result;
use crate::driver::{Stop, Work};
use crate::engine::tiled::Tiled;
use crate::engine::{Setting, Stepper};
use crate::pattern::Cells;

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

/// The longest period that is looked for at the end. An object in an unsettled soup has to last as long to be counted.
const LAST_HORIZON: usize = 120;

/// The last look for ash is skipped in a growing soup of more cells than this, in which it is slow and hopeless.
const MOST_CELLS_AT_THE_LAST_LOOK: usize = 10_000;

pub(super) struct Thorough {
    tiled: Tiled,
    age: u64,
    /// The cells that changed in a step, every so often. Ships and common oscillators keep this *heat* level.
    heats: Vec<usize>,
    /// Generations, with the population at each.
    populations: Vec<(u64, f64)>,
}

impl Thorough {
    pub fn new(setting: &Setting) -> Result<Self> {
        let tiled = Tiled::new(&Cells::default(), setting, Stop::default())?;
        Ok(Self { tiled, age: 0, heats: Vec::new(), populations: Vec::new() })
    }

    pub fn work(&mut self) -> &mut Work {
        self.tiled.work()
    }

    /// Replaces the cells with a `soup`. One of 32×32 lies in the middle of a tile.
    fn load(&mut self, soup: &[(i64, i64)]) -> Result<()> {
        self.tiled.restart((-20, -56), soup)?;
        (self.age, self.heats, self.populations) = (0, Vec::new(), vec![(0, self.tiled.population() as f64)]);
        Ok(())
    }

    /// Runs a `soup` to its ending.
    pub fn run(
        &mut self,
        soup: &[(i64, i64)],
        policy: Policy,
        context: &mut AshContext<'_>,
    ) -> Result<Ending> {
        self.load(soup)?;
        let (most_updates, most_awake) = policy.limits();
        let radius = soup.iter().map(|(x, y)| x.abs().max(y.abs())).max().unwrap_or(0);
        // A large soup is allowed its own area besides, which is awake at first without any explosion.
        let own_area = if radius > LARGEST_RADIUS_OF_A_SMALL_SOUP { self.tiled.area() } else { 0.0 };
        let (most_updates, most_awake) =
            (most_updates + own_area * MOST_GENERATIONS as f64, most_awake + 2.0 * own_area);
        let (mut updates, mut next_look, mut next_look_for_growth) = (0.0, 0, FIRST_LOOK_FOR_GROWTH);
        loop {
            if updates > most_updates || self.tiled.awake_area() > most_awake {
                let code = codes::fitted_code(&self.populations);
                // A long stream of ships keeps as many cells awake as an explosion does, and has a better code.
                if code == LINEAR
                    && let Some(codes) = self.look_for_growth(radius, true, context)?
                {
                    return Ok(Ending::Unsettled(codes));
                }
                return Ok(Ending::Exploded(code));
            }
            self.advance(context)?;
            updates += HEAT_GAP as f64 * self.tiled.awake_area();
            let is_last = self.age >= MOST_GENERATIONS;
            if self.age >= next_look_for_growth || is_last {
                next_look_for_growth *= 2;
                if let Some(codes) = self.look_for_growth(radius, is_last, context)? {
                    return Ok(Ending::Unsettled(codes));
                }
            }

            // Proving ash takes as long as hundreds of generations, so it waits for a hint.
            let hint = || (self.age >= next_look).then(|| self.likely_horizon()).flatten();
            let Some(horizon) = is_last.then_some(LAST_HORIZON).or_else(hint) else { continue };
            let AshContext { prover, setting, stop } = context;
            let (verdict, recorded) = prover.examine(&mut self.tiled, setting, horizon, *stop)?;
            next_look = match verdict {
                Verdict::Ash(objects, later) => {
                    return Ok(Ending::Settled(Ash {
                        objects,
                        generation: self.age + later,
                        is_quick: false,
                    }));
                }
                _ if is_last => {
                    let mut codes = vec![codes::fitted_code(&self.populations).into()];
                    for placed in
                        prover.placed_clusters(recorded as usize, *stop).filter_map(Result::transpose)
                    {
                        codes.extend(placed?.cluster.parts.clone());
                    }
                    return Ok(Ending::Unsettled(codes));
                }
                Verdict::Meeting(wait) => self.age.saturating_add(wait.max(self.age / 16)),
                Verdict::Unproven | Verdict::OutOfMemory => self.age + self.age / 4,
            };
            self.age += recorded;
            // Steps start at even generations, so that the next look can.
            if self.age % 2 == 1 {
                self.age += self.tiled.step(setting, 1, 1)?;
            }
        }
    }

    /// Goes on to the next sample of the heat.
    fn advance(&mut self, context: &AshContext<'_>) -> Result<()> {
        for _ in 0..HEAT_GAP / 4 {
            self.age += self.tiled.step(context.setting, 0, 4)?;
        }
        let (births, deaths) = self.tiled.turnover();
        self.heats.push(births + deaths);
        // An explosion may be over in a few hundred generations, so the first populations are close together.
        if self.heats.len() < 64 || self.heats.len().is_multiple_of(8) {
            context.stop.check()?;
            self.populations.push((self.age, self.tiled.population() as f64));
        }
        Ok(())
    }

    /// The longest period to look for, if the heat suggests that the soup has settled.
    fn likely_horizon(&self) -> Option<usize> {
        let heats = &self.heats;
        // Whether the last so many samples are the same as those `lag` samples before them.
        let repeats = |lag: usize, samples: usize| {
            heats.len() > lag + samples
                && heats.iter().rev().zip(heats.iter().rev().skip(lag)).take(samples).all(|(a, b)| a == b)
        };
        if heats.len().is_multiple_of(64) && heats.len() > 64 {
            (1..heats.len() / 3)
                .find(|&lag| repeats(lag, lag.max(32)))
                .map(|lag| HEAT_GAP * (2 * lag).max(10))
        } else {
            (heats.last() == Some(&0) || repeats(1, 6)).then_some(16)
        }
    }

    /// The codes of a soup that is now known to grow, or is given up as growing. It began within a `radius` of (0, 0).
    fn look_for_growth(
        &mut self,
        radius: i64,
        is_last: bool,
        context: &mut AshContext<'_>,
    ) -> Result<Option<Vec<Arc<str>>>> {
        let cells = self.tiled.cells(context.setting)?;
        let finding = if self.has_fallen_far() {
            Finding::Neither
        } else {
            growth::examine(&cells, self.age as usize / 2, context)?
        };
        let linear_period = match finding {
            Finding::Proven(forecast) => return forecast.codes(context).map(Some),
            Finding::Linear(period) => Some(period),
            Finding::Neither => None,
        };
        let fitted_code = codes::fitted_code(&self.populations);
        // Growth that has only just begun fits too high a power, so that is given more time.
        let is_unclear = fitted_code == PATHOLOGICAL || fitted_code == EXPLOSIVE && !is_last;
        if self.age < FIRST_LOOK_FOR_A_RUNAWAY || linear_period.is_none() && is_unclear {
            return Ok(None);
        }
        let pieces = growth::lasting_objects(&cells, LAST_HORIZON, context)?;
        let far = radius + (self.age / GENERATIONS_PER_CELL) as i64;
        let has_a_runaway = pieces.rest.iter().any(|cell| cell.x.abs().max(cell.y.abs()) > far);
        let is_hopeless = linear_period.is_some() || self.tiled.population() > MOST_CELLS_AT_THE_LAST_LOOK;
        if !(has_a_runaway || is_last && is_hopeless) {
            return Ok(None);
        }
        let linear_code =
            linear_period.map(|period| growth::linear_code(&cells, period, context)).transpose()?.flatten();
        let objects = pieces.objects.iter().flat_map(|placed| placed.cluster.parts.clone());
        Ok(Some(objects.chain([linear_code.as_deref().unwrap_or(fitted_code).into()]).collect()))
    }

    /// Whether the population has lately fallen by far more than it does in a puffer's period, as a replicator's does.
    /// The search for such a period, which takes as long as the run so far, would then be in vain.
    fn has_fallen_far(&self) -> bool {
        let mut peak = 0f64;
        self.populations.iter().filter(|(age, _)| 4 * age >= 3 * self.age).any(|&(_, population)| {
            peak = peak.max(population);
            peak - population > 300.0 + peak / 20.0
        })
    }

    /// The live cells of a `soup` at a `generation`, which is a multiple of 4.
    pub fn replay(
        &mut self,
        soup: &[(i64, i64)],
        generation: u64,
        setting: &Setting,
    ) -> Result<Vec<(i64, i64)>> {
        self.load(soup)?;
        (0..generation / 4).try_for_each(|_| self.tiled.step(setting, 0, 4).map(drop))?;
        let mut cells = Vec::new();
        self.tiled.for_each_cell(|x, y, _| cells.push((x, y)));
        Ok(cells)
    }

    /// When the live `cells` settle, given that they are these `objects` after so many `generations`.
    pub fn find_lifespan(
        &mut self,
        cells: &[(i64, i64)],
        objects: &[PlacedCluster],
        generations: u64,
        setting: &Setting,
    ) -> Result<Settled> {
        self.load(cells)?;
        lifespan::find_lifespan(&mut self.tiled, setting, 0, objects, generations, Stop::default())
    }
}
