//! A *source*: some cells, its *core*, that turn into themselves and some objects more.
//!
//! The objects that it leaves in a period are its *batch*. One that feeds on the trail of another, as a fuse does, also
//! takes some objects in: its *intake*. Each period leaves and takes *copies* of the first one's, moved with the source.
//!
//! A source is followed among the objects that are really around it, beside a run of those objects alone. Its *track* holds
//! all the cells in which the two runs differ. What happens in there does not matter, so long as it repeats.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::analysis::object::{
    Catalogue, Envelope, Pieces, PlacedCluster, Run, Separator, Track, Velocity, cells_at, first_approach,
};
use crate::basics::Result;
use crate::driver::Stop;
use crate::shape::{self, Cell};

/// The two runs are compared about this many times in a period. In between, a difference spreads at the speed of light.
const COMPARISONS: usize = 512;

#[derive(Clone)]
pub(super) struct Source {
    /// Its sorted cells at time 0.
    pub core: Vec<Cell>,
    pub track: Track,
    /// In each generation of a period, how many cells there are more than the objects alone would have.
    populations: Vec<i64>,
    /// Those of the first period, as they would be at time 0.
    pub batch: Vec<PlacedCluster>,
    pub intake: Vec<PlacedCluster>,
    /// For each period that those have, the cells of the batch less those of the intake, at each time.
    gains: BTreeMap<i64, Vec<i64>>,
    /// The other objects that come near its track in the first period.
    surroundings: Vec<PlacedCluster>,
}

impl Source {
    /// The source whose core is the sorted `core`, among these `objects`, if it is there again at this `velocity`.
    /// Its period is the least that will do.
    pub fn find(
        core: &[Cell],
        velocity: Velocity,
        objects: &[PlacedCluster],
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Option<Self>> {
        let mut run = Run::of(core.iter().copied().chain(cells_at(objects, 0)), &catalogue.setting)?;
        let periods = (1..=velocity.period).filter(|&period| velocity.period.is_multiple_of(period));
        for velocity in periods.filter_map(|period| velocity.over(period)) {
            run.advance_to(velocity.period as i64, stop)?;
            if velocity.period.is_multiple_of(catalogue.facts.parity_period)
                && run.has(core.iter().map(|cell| cell.shifted(velocity.dx, velocity.dy)))
                && let Some((batch, intake)) = exchanges(&run, core, velocity, objects, catalogue, stop)?
            {
                let mut source = Self::new(core, velocity, batch, intake);
                return source.measure(objects, catalogue, stop).map(|()| Some(source));
            }
        }
        Ok(None)
    }

    fn new(core: &[Cell], velocity: Velocity, batch: Vec<PlacedCluster>, intake: Vec<PlacedCluster>) -> Self {
        let mut gains = BTreeMap::new();
        for (sign, objects) in [(1, &batch), (-1, &intake)] {
            for placed in objects {
                let period = placed.velocity().period;
                let at_each_time = gains.entry(period as i64).or_insert_with(|| vec![0; period]);
                (0..).zip(at_each_time).for_each(|(time, gain)| *gain += sign * placed.at(time).len() as i64);
            }
        }
        let track = Track { velocity, bounds: shape::bounds(core) };
        Self {
            core: core.into(),
            track,
            populations: Vec::new(),
            batch,
            intake,
            gains,
            surroundings: Vec::new(),
        }
    }

    /// Finds its track, its populations and its surroundings.
    fn measure(&mut self, objects: &[PlacedCluster], catalogue: &Catalogue, stop: Stop<'_>) -> Result<()> {
        let (setting, Track { velocity, mut bounds }) = (&catalogue.setting, self.track);
        let mut whole = Run::of(self.core.iter().copied().chain(cells_at(objects, 0)), setting)?;
        let mut others = Run::of(cells_at(objects, 0), setting)?;
        let (gap, mut population) = (velocity.period.div_ceil(COMPARISONS), self.core.len() as i64);
        for time in 1..=velocity.period {
            self.populations.push(population);
            population += whole.step(stop)? - others.step(stop)?;
            if (time.is_multiple_of(gap) || time == velocity.period)
                && let Some(now) = whole.tiled.bounds_of_differences(&others.tiled)
            {
                bounds = bounds.hull(&Track { velocity, bounds: now }.after(-(time as i64)).bounds);
            }
        }
        // The track may glide one way while a difference spreads the other.
        let reach = catalogue.facts.reach();
        self.track.bounds = bounds.grown((gap as i64 - 1) * reach);
        let is_near = |placed: &&PlacedCluster| {
            first_approach(&self.track, &placed.track_at(0), reach)
                .is_some_and(|time| time <= velocity.period as u64)
        };
        self.surroundings = objects.iter().filter(is_near).cloned().collect();
        Ok(())
    }

    pub fn period(&self) -> i64 {
        self.track.velocity.period as i64
    }

    /// How far it moves in so many `periods`.
    pub fn shift(&self, periods: i64) -> (i64, i64) {
        (periods * self.track.velocity.dx, periods * self.track.velocity.dy)
    }

    /// The copy of an `object` of the batch or the intake that is for so many `periods` later, or earlier.
    pub fn copy(&self, object: &PlacedCluster, periods: i64) -> PlacedCluster {
        object.moved(self.shift(periods), -periods * self.period())
    }

    /// The same source so many `periods` later, with that for its time 0.
    pub fn after(&self, periods: i64) -> Self {
        let (dx, dy) = self.shift(periods);
        let moved =
            |objects: &[PlacedCluster]| objects.iter().map(|placed| placed.moved((dx, dy), 0)).collect();
        Self {
            core: self.core.iter().map(|cell| cell.shifted(dx, dy)).collect(),
            track: Track { bounds: self.track.bounds.shifted(dx, dy), ..self.track },
            batch: moved(&self.batch),
            intake: moved(&self.intake),
            surroundings: moved(&self.surroundings),
            ..self.clone()
        }
    }

    /// The cells at `time` of the core and of all that it has left since time 0, less those that it has taken in.
    pub fn population_at(&self, time: i64) -> i128 {
        let (periods, mut population) =
            (time / self.period(), self.populations[(time % self.period()) as usize].into());
        for (&cycle, gains) in &self.gains {
            // Copies that are as many periods apart as their own cycle is long are in the same phase.
            for first in 0..cycle.min(periods) {
                let copies = (periods - first + cycle - 1) / cycle;
                population += i128::from(copies)
                    * i128::from(gains[(time - first * self.period()).rem_euclid(cycle) as usize]);
            }
        }
        population
    }

    /// A run of the core in its surroundings, which is good for the first period.
    pub fn run(&self, catalogue: &Catalogue) -> Result<Run> {
        Run::of(self.core.iter().copied().chain(cells_at(&self.surroundings, 0)), &catalogue.setting)
    }

    /// Its core, in groups of cells whose descendants never have a neighbour in common during a period.
    pub fn clusters(&self, catalogue: &Catalogue, stop: Stop<'_>) -> Result<Vec<Vec<Cell>>> {
        let mut run = self.run(catalogue)?;
        let mut envelope = Envelope::of(run.cells());
        while run.generation < self.period() {
            run.advance(1, stop)?;
            envelope.add_changes(&run);
        }
        Ok(envelope.clusters(catalogue.facts.reach()).share_out(self.core.iter().copied(), |&cell| cell))
    }

    /// The objects of its surroundings, and the copies that are yet to leave its track, whether or not they are made by now.
    pub fn objects_around(&self, now: i64) -> impl Iterator<Item = PlacedCluster> {
        let around = self.track.after(now).bounds;
        let copies = self.batch.iter().flat_map(move |object| {
            let copies = (0..).map(move |periods| self.copy(object, periods));
            copies.take_while(move |copy| copy.track_at(now).bounds.intersection(&around).is_some())
        });
        copies.chain(self.surroundings.iter().cloned())
    }

    /// The sorted cells of its [run](Self::run), but for the objects that are finished, and that `may_leave`.
    pub fn working_cells(&self, run: &Run, may_leave: impl Fn(&PlacedCluster) -> bool) -> Vec<Cell> {
        let finished =
            self.objects_around(run.generation).filter(|placed| run.has(placed.at(run.generation)));
        let finished =
            FxHashSet::from_iter(cells_at(&Vec::from_iter(finished.filter(may_leave)), run.generation));
        let mut cells = run.cells();
        cells.retain(|cell| !finished.contains(cell));
        cells
    }
}

/// The batch and the intake, given a `run` of the `core` and the `objects` at the end of a period of this `velocity`.
/// There are none unless all else that it has is objects that fall away from the core, and it has used up only still lifes.
fn exchanges(
    run: &Run,
    core: &[Cell],
    velocity: Velocity,
    objects: &[PlacedCluster],
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<(Vec<PlacedCluster>, Vec<PlacedCluster>)>> {
    let (mut left, mut intake) = (FxHashSet::from_iter(run.cells()), Vec::new());
    core.iter().for_each(|cell| _ = left.remove(&cell.shifted(velocity.dx, velocity.dy)));
    for placed in objects {
        if placed.at(run.generation).all(|cell| left.contains(&cell)) {
            placed.at(run.generation).for_each(|cell| _ = left.remove(&cell));
        } else if placed.velocity() == Velocity::AT_REST && velocity.moves() {
            intake.push(placed.clone());
        } else {
            return Ok(None);
        }
    }
    let mut left = Vec::from_iter(left);
    left.sort_unstable();
    // The blocks that come and go inside a large ship are gone by then.
    let Pieces { objects, rest } =
        Separator::lasting(&left, Separator::USUAL_LONGEST_PERIOD, catalogue, stop)?;
    let falls_away = objects.iter().all(|placed| !placed.velocity().keeps_pace_with(velocity));
    let batch = objects.iter().map(|placed| placed.moved((0, 0), -run.generation)).collect();
    Ok((rest.is_empty() && falls_away).then_some((batch, intake)))
}
