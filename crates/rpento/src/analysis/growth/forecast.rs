//! What a pattern is thought to be made of, and so what it will be.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::codes;
use super::source::Source;
use crate::analysis::object::{Catalogue, PlacedCluster, Velocity, cells_at};
use crate::basics::{Result, lcm};
use crate::driver::Stop;
use crate::shape::Cell;

/// The sources and the objects of a forecast have to repeat together within this many generations.
const LONGEST_COMMON_PERIOD: u64 = 1 << 22;

pub(crate) struct Forecast {
    pub(super) sources: Vec<Source>,
    /// All that is not in a core at time 0.
    pub(super) objects: Vec<PlacedCluster>,
    /// The generations from the cells that were examined to time 0.
    pub delay: i64,
}

/// How the objects at time 0 belong to one source.
pub(super) struct Kin {
    /// For each object of the batch, how many copies there are in an unbroken series before it.
    pub left_behind: Vec<i64>,
    /// For each of the intake, how many there are in an unbroken series from it on.
    pub lying_ahead: Vec<i64>,
    /// The indices of all of those copies among the objects.
    pub indices: FxHashSet<usize>,
}

/// The least common multiple of some `periods`, unless that is huge.
pub(super) fn common_period(periods: impl IntoIterator<Item = Velocity>) -> Option<i64> {
    let common = periods.into_iter().try_fold(1, |all, one| lcm(all, one.period as u64))?;
    (common <= LONGEST_COMMON_PERIOD).then_some(common as i64)
}

impl Forecast {
    /// Makes a source of each of the `cores` among the `objects`, if that can be done.
    pub(super) fn new(
        cores: &[(Vec<Cell>, Velocity)],
        objects: Vec<PlacedCluster>,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Option<Self>> {
        let sources =
            cores.iter().map(|(core, velocity)| Source::find(core, *velocity, &objects, catalogue, stop));
        Ok(sources.collect::<Result<Option<_>>>()?.map(|sources| Self { sources, objects, delay: 0 }))
    }

    /// The sorted cells at time 0.
    pub(super) fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::from_iter(cells_at(&self.objects, 0));
        self.sources.iter().for_each(|source| cells.extend(&source.core));
        cells.sort_unstable();
        cells
    }

    /// The same forecast from a later `time`, which is a whole number of periods of every source.
    pub(super) fn after(&self, time: i64) -> Self {
        let (mut objects, mut taken_in) = (self.objects.clone(), FxHashSet::default());
        for source in &self.sources {
            for periods in 0..time / source.period() {
                objects.extend(source.batch.iter().map(|object| source.copy(object, periods)));
            }
        }
        // Each copy is taken in once, though the same source may have left another in its place.
        for source in &self.sources {
            for periods in 0..time / source.period() {
                taken_in.extend(
                    source.intake.iter().map(|object| Vec::from_iter(source.copy(object, periods).at(0))),
                );
            }
        }
        objects.retain(|placed| taken_in.is_empty() || !taken_in.remove(&Vec::from_iter(placed.at(0))));
        Self {
            sources: self.sources.iter().map(|source| source.after(time / source.period())).collect(),
            objects: objects.iter().map(|placed| placed.moved((0, 0), time)).collect(),
            delay: self.delay + time,
        }
    }

    /// For each source, the objects that it has left or will take in.
    pub(super) fn kin(&self) -> Vec<Kin> {
        let index_of =
            FxHashMap::from_iter(self.objects.iter().map(|placed| Vec::from_iter(placed.at(0))).zip(0..));
        let kin_of = |source: &Source| {
            let mut indices = FxHashSet::default();
            let mut series = |object: &PlacedCluster, first: i64, step: i64| {
                let copies =
                    (0..).map(|count| Vec::from_iter(source.copy(object, first + count * step).at(0)));
                copies.map_while(|cells| index_of.get(&cells)).map(|&index| indices.insert(index)).count()
                    as i64
            };
            let left_behind = source.batch.iter().map(|object| series(object, -1, -1)).collect();
            let lying_ahead = source.intake.iter().map(|object| series(object, 0, 1)).collect();
            Kin { left_behind, lying_ahead, indices }
        };
        self.sources.iter().map(kin_of).collect()
    }

    pub fn grows(&self) -> bool {
        self.sources.iter().any(|source| !source.batch.is_empty())
    }

    pub fn population_at(&self, time: i64) -> i128 {
        let of_objects =
            self.objects.iter().map(|placed| placed.at(time % placed.velocity().period as i64).len() as i128);
        of_objects.chain(self.sources.iter().map(|source| source.population_at(time))).sum()
    }

    /// The `yl` code of some `sources`, with nothing else there.
    pub(super) fn code_of(sources: &[&Source]) -> Option<String> {
        let batches = sources.iter().flat_map(|source| &source.batch).map(PlacedCluster::velocity);
        let period = common_period(batches.chain(sources.iter().map(|source| source.track.velocity)))?;
        let population = |time| sources.iter().map(|source| source.population_at(time) as i64).sum();
        codes::linear_code(&Vec::from_iter((0..=3 * period).map(population)))
    }

    /// A code for each source, and for each object that is not in the trail of one.
    pub fn codes(&self, catalogue: &mut Catalogue, stop: Stop<'_>) -> Result<Vec<Arc<str>>> {
        let trails = FxHashSet::from_iter(self.kin().into_iter().flat_map(|kin| kin.indices));
        let others = self.objects.iter().enumerate().filter(|(index, _)| !trails.contains(index));
        let (mut codes, mut objects) = (Vec::new(), Vec::from_iter(others.map(|(_, placed)| placed.clone())));
        for source in &self.sources {
            match Self::code_of(&[source]) {
                Some(code) => codes.push(code.into()),
                // It leaves nothing, and so is an object that was too large, too slow or too near to be picked out.
                None => objects.extend(catalogue.recognise(&source.core, source.period() as usize, stop)?),
            }
        }
        for placed in objects {
            codes.extend_from_slice(catalogue.codes(&placed.cluster, stop)?);
        }
        Ok(codes)
    }
}
