//! A *source*: some cells that, on their own, turn into themselves and some objects more.

use rustc_hash::FxHashSet;

use super::pieces::{self, Pieces};
use super::run::GrowthRun;
use crate::analysis::ash::{AshContext, PlacedCluster};
use crate::analysis::meetings::{Track, Velocity};
use crate::basics::Result;
use crate::shape::{self, Cell, Places};

/// The period of the cells may be this many times that of the population, as when it turns a little in each.
const MOST_MULTIPLES: usize = 6;

pub(super) struct Source {
    /// Its sorted cells at time 0.
    pub core: Vec<Cell>,
    /// It holds the core, with all that comes of it, through each period.
    pub track: Track,
    /// The population of that in each generation of a period.
    pub populations: Vec<usize>,
    /// What the first period leaves, as it is at the end of that period.
    pub first_batch: Vec<PlacedCluster>,
}

impl Source {
    /// The source whose core is the sorted `core`, if its period divides a small multiple of `population_period`.
    pub fn find(
        core: Vec<Cell>,
        population_period: usize,
        context: &mut AshContext<'_>,
    ) -> Result<Option<Self>> {
        let (mut run, range) = (GrowthRun::of(&core, context)?, context.setting.rule.range());
        for period in (1..=MOST_MULTIPLES).map(|multiple| multiple * population_period) {
            run.advance(population_period)?;
            let shifts = run.cells().into_iter().map(|cell| (cell.x - core[0].x, cell.y - core[0].y));
            let mut shifts = shifts.filter(|(dx, dy)| dx.abs().max(dy.abs()) <= (range * period) as i64);
            if let Some((dx, dy)) =
                shifts.find(|&(dx, dy)| run.has(core.iter().map(|cell| cell.shifted(dx, dy))))
                && let Some(source) = Self::measure(&core, Velocity { period, dx, dy }, context)?
            {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    /// Follows a `core` that is known to be there again at this `velocity`, until the first time that it is there and
    /// has left nothing but objects that fall away from it.
    fn measure(core: &[Cell], velocity: Velocity, context: &mut AshContext<'_>) -> Result<Option<Self>> {
        let (mut run, mut bounds, mut populations) =
            (GrowthRun::of(core, context)?, shape::bounds(core), Vec::new());
        let falls_away = |placed: &PlacedCluster| !placed.cluster.object.velocity().keeps_pace_with(velocity);
        for period in 1..=velocity.period {
            populations.push(run.tiled.population());
            run.advance(1)?;
            if let Some(now) = run.tiled.bounds() {
                bounds = bounds.hull(&Track { velocity, bounds: now }.after(-run.generation).bounds);
            }
            let [dx, dy] =
                [velocity.dx, velocity.dy].map(|whole| whole * period as i64 / velocity.period as i64);
            let track = Track { velocity: Velocity { period, dx, dy }, bounds };
            if velocity.period.is_multiple_of(period)
                && period.is_multiple_of(context.prover.facts.parity_period)
                && track.velocity.keeps_pace_with(velocity)
                && run.has(core.iter().map(|cell| cell.shifted(dx, dy)))
            {
                let mut left = run.cells();
                left.retain(|cell| core.binary_search(&cell.shifted(-dx, -dy)).is_err());
                let Pieces { objects, rest } = pieces::take_apart(&left, falls_away, context)?;
                if rest.is_empty() {
                    return Ok(Some(Self { core: core.into(), track, populations, first_batch: objects }));
                }
            }
        }
        Ok(None)
    }

    /// Its core, in groups of cells whose descendants never have a neighbour in common during a period.
    pub fn clusters(&self, context: &AshContext<'_>) -> Result<Vec<Vec<Cell>>> {
        let (mut run, mut seen, mut places) =
            (GrowthRun::of(&self.core, context)?, Places::default(), Vec::new());
        let mut note = |x, y, _| places.extend(seen.insert(x, y).then_some((y, x)));
        run.tiled.for_each_cell(&mut note);
        while run.generation < self.period() {
            run.advance(1)?;
            run.tiled.for_each_change(&mut note);
        }
        places.sort_unstable();
        let (cluster_of, count) = shape::components(&places, context.prover.facts.reach());
        let mut clusters = vec![Vec::new(); count];
        for &cell in &self.core {
            clusters[cluster_of[places.partition_point(|&place| place < (cell.y, cell.x))] as usize]
                .push(cell);
        }
        Ok(clusters)
    }

    pub fn period(&self) -> i64 {
        self.track.velocity.period as i64
    }

    /// How far it moves in so many `periods`.
    pub fn shift(&self, periods: i64) -> (i64, i64) {
        (periods * self.track.velocity.dx, periods * self.track.velocity.dy)
    }

    /// The copy of an `object` of the first batch that is made so many `periods` later, or earlier. It is given as it
    /// would be at time 0.
    pub fn copy(&self, object: &PlacedCluster, periods: i64) -> PlacedCluster {
        let ((dx, dy), age) = (self.shift(periods), object.age - (periods + 1) * self.period());
        PlacedCluster { cluster: object.cluster.clone(), x: object.x + dx, y: object.y + dy, age }
    }

    /// The population at `time` of the core, and of all that it has left since time 0.
    pub fn population_at(&self, time: i64) -> u128 {
        let batches = time / self.period();
        let of_all_copies = |object: &PlacedCluster| {
            // Copies that are as many batches apart as the object's period are in the same phase.
            let cycle = object.cluster.object.period() as i64;
            (0..cycle.min(batches))
                .map(|batch| {
                    let copies = (batches - batch + cycle - 1) / cycle;
                    copies as u128 * self.copy(object, batch).at(time % cycle).len() as u128
                })
                .sum::<u128>()
        };
        self.populations[(time % self.period()) as usize] as u128
            + self.first_batch.iter().map(of_all_copies).sum::<u128>()
    }

    /// Those of the `cells` at time 0 that it had left before then, in an unbroken series of batches.
    pub fn trail_among(&self, cells: &FxHashSet<Cell>) -> Vec<Cell> {
        let series = self.first_batch.iter().flat_map(|object| {
            let copies = (1..).map(|periods| self.copy(object, -periods));
            copies.take_while(|copy| copy.at(0).all(|cell| cells.contains(&cell)))
        });
        series.flat_map(|copy| Vec::from_iter(copy.at(0))).collect()
    }

    /// The cells of a `run` of the core, within its first period, but for the objects that are finished and leaving.
    pub fn working_cells(&self, run: &GrowthRun<'_>) -> Vec<Cell> {
        let (now, mut finished) = (run.generation, FxHashSet::default());
        let around = self.track.after(now).bounds;
        for object in &self.first_batch {
            let copies = (0..).map(|periods| self.copy(object, periods));
            for copy in copies.take_while(|copy| copy.track_at(now).bounds.intersection(&around).is_some()) {
                if run.has(copy.at(now)) {
                    finished.extend(copy.at(now));
                }
            }
        }
        let mut cells = run.cells();
        cells.retain(|cell| !finished.contains(cell));
        cells
    }
}
