//! Proving that some sources and some objects, put together, each go on for ever as they would alone.
//!
//! Things that are never near each other cannot interact, and that is a matter of geometry. But the objects in a trail
//! may lie side by side, and each is born beside its source. So the proof has two halves, which meet at a *horizon*:
//!
//! - Geometry shows that two things are near only if they keep pace with each other, or if they are young: made
//!   less than a horizon apart, and less than a horizon ago.
//! - The real pattern is run, and held to the forecast in every cell of every generation. Two horizons let it make
//!   every group of young things, clear of all that was there at first. It then goes on until those have grown old,
//!   and have been through all their phases together.
//!
//! So whatever a cell sees later on, some cell has seen in that run.

use super::run::GrowthRun;
use super::source::Source;
use crate::analysis::ash::{AshContext, PlacedCluster};
use crate::analysis::meetings::{Meeting, Track, Velocity, first_meeting};
use crate::basics::{Area, Result, gcd};
use crate::shape::{Cell, Places};

/// The most cells, over all the generations, that are held to the forecast. It is some seconds of work.
const MOST_CHECKED: f64 = 2e9;

/// The horizon is doubled twice, or up to this many generations, whichever is farther.
const FARTHEST_HORIZON: i64 = 4096;

/// What a pattern is thought to be made of, from time 0 on.
pub(in crate::analysis) struct Forecast {
    pub(super) sources: Vec<Source>,
    /// All that is not in a core at time 0.
    pub(super) objects: Vec<PlacedCluster>,
}

impl Forecast {
    pub(super) fn first_batches(&self) -> impl Iterator<Item = &PlacedCluster> {
        self.sources.iter().flat_map(|source| &source.first_batch)
    }

    /// The least common multiple of the periods of the sources and of some `objects`, unless that is huge.
    pub(super) fn common_period<'a>(&self, objects: impl Iterator<Item = &'a PlacedCluster>) -> Option<i64> {
        let mut periods = objects
            .map(|placed| placed.cluster.object.period() as i64)
            .chain(self.sources.iter().map(Source::period));
        periods.try_fold(1, |all, one| {
            Some(all / gcd(all as u128, one as u128) as i64 * one).filter(|&all| all < 1 << 22)
        })
    }

    /// Whether it is true of the sorted `cells`, which are the whole pattern at time 0.
    pub(super) fn holds_for(&self, cells: &[Cell], context: &AshContext<'_>) -> Result<bool> {
        let periods = self
            .common_period(std::iter::empty())
            .zip(self.common_period(self.first_batches().chain(&self.objects)));
        let Some((mut horizon, common_period)) = periods else { return Ok(false) };
        let farthest = FARTHEST_HORIZON.max(4 * horizon);
        while !self.is_apart_beyond(horizon, common_period, context)? {
            horizon *= 2;
            if horizon > farthest {
                return Ok(false);
            }
        }
        let generations = 2 * horizon + horizon.max(common_period);
        let work = generations as f64 * self.population_at(generations) as f64;
        Ok(work <= MOST_CHECKED && self.comes_true(cells, generations, context)?)
    }

    pub fn population_at(&self, time: i64) -> u128 {
        let of_objects = self
            .objects
            .iter()
            .map(|placed| placed.at(time % placed.cluster.object.period() as i64).len() as u128);
        of_objects.chain(self.sources.iter().map(|source| source.population_at(time))).sum()
    }

    /// The geometric half. One batch stands for all the others of its source, which are the same but for a shift.
    fn is_apart_beyond(&self, horizon: i64, common_period: i64, context: &AshContext<'_>) -> Result<bool> {
        let reach = context.prover.facts.reach();
        let streams = self.sources.iter().enumerate();
        let streams = Vec::from_iter(streams.flat_map(|(index, source)| {
            source.first_batch.iter().map(move |object| (index, source, object))
        }));
        // The cores come first, in the order of their sources.
        let mut tracks = Vec::from_iter(self.sources.iter().map(|source| source.track));
        tracks.extend(self.objects.iter().map(|placed| placed.track_at(0)));
        tracks.extend(streams.iter().map(|(_, source, object)| source.copy(object, 0).track_at(0)));

        let later = Vec::from_iter(tracks.iter().map(|track| track.after(horizon)));
        if first_meeting(&later, reach, common_period as usize, context.stop)? != Meeting::Never {
            return Ok(false);
        }
        for &(index, source, object) in &streams {
            context.stop.check()?;
            let time = source.period() + horizon;
            let made_late = source.copy(object, horizon / source.period()).track_at(time);
            let grown_old = source.copy(object, 0).track_at(time);
            let is_met = |other: &Track| {
                // A later copy starts farther along the source's path, and an older one is farther along its own.
                let directions =
                    [source.track.velocity, made_late.velocity].map(|own| own.relative_to(other.velocity));
                let is_in_reach = |track: Track| {
                    cone_meets(track.bounds.grown(reach), &directions, other.after(time).bounds)
                };
                is_in_reach(made_late)
                    || !grown_old.velocity.keeps_pace_with(other.velocity) && is_in_reach(grown_old)
            };
            if tracks.iter().enumerate().any(|(other_index, other)| other_index != index && is_met(other)) {
                return Ok(false);
            }
            // All the copies lie in a fan, which starts from the one that would have been made at time 0.
            let apex = source.copy(object, -1).track_at(0);
            for &(_, other_source, other) in streams.iter().filter(|(other_index, ..)| *other_index < index) {
                let other_apex = other_source.copy(other, -1).track_at(0);
                let directions = [source.track, apex].map(|own| {
                    [other_source.track, other_apex].map(|others| own.velocity.relative_to(others.velocity))
                });
                if cone_meets(apex.bounds.grown(reach), directions.as_flattened(), other_apex.bounds) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The other half: whether the real `cells` are just as forecast in each of so many `generations`.
    fn comes_true(&self, cells: &[Cell], generations: i64, context: &AshContext<'_>) -> Result<bool> {
        let (mut real, mut new_objects) = (GrowthRun::of(cells, context)?, self.objects.clone());
        let mut cores = self
            .sources
            .iter()
            .map(|source| GrowthRun::of(&source.core, context))
            .collect::<Result<Vec<_>>>()?;
        // Most cells of a trail are in still lifes. Each is looked for once, and then it is enough that it never changes.
        let (mut still, mut still_population, mut changing) = (Places::default(), 0, Vec::new());
        let (mut expected, mut taken) = (Vec::new(), Places::default());
        for time in 0..=generations {
            expected.clear();
            for (source, core) in self.sources.iter().zip(&mut cores) {
                let periods = time / source.period();
                if core.generation == source.period() {
                    new_objects
                        .extend(source.first_batch.iter().map(|object| source.copy(object, periods - 1)));
                    *core = GrowthRun::of(&source.core, context)?;
                }
                let (dx, dy) = source.shift(periods);
                core.tiled.for_each_cell(|x, y, state| expected.push(Cell { x: x + dx, y: y + dy, state }));
                core.advance(1)?;
            }
            changing.iter().chain(&new_objects).for_each(|placed| expected.extend(placed.at(time)));
            taken.clear();
            let is_as_expected = real.tiled.population() == still_population + expected.len()
                && real.has(expected.iter().copied())
                && expected
                    .iter()
                    .all(|cell| !still.contains(cell.x, cell.y) && taken.insert(cell.x, cell.y));
            for placed in new_objects.drain(..) {
                if placed.cluster.object.velocity() == Velocity::AT_REST {
                    still_population += placed.at(0).filter(|cell| still.insert(cell.x, cell.y)).count();
                } else {
                    changing.push(placed);
                }
            }
            real.advance(1)?;
            let mut is_disturbed = false;
            real.tiled.for_each_change(|x, y, _| is_disturbed |= still.contains(x, y));
            if !is_as_expected || is_disturbed {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether `moving` can be made to overlap `fixed`, by moving it any distance forwards in each of the `directions`.
///
/// By the *separating axis theorem*, it cannot just if the two are apart along some axis on which no direction brings
/// them nearer. The only axes to try are those at right angles to a side or to a direction.
fn cone_meets(moving: Area, directions: &[[i128; 2]], fixed: Area) -> bool {
    let gaps = [
        [fixed.left - moving.right, fixed.right - moving.left],
        [fixed.top - moving.bottom, fixed.bottom - moving.top],
    ];
    let separates = |[x, y]: [i128; 2]| {
        let least =
            |along: i128, [low, high]: [i64; 2]| along * i128::from(if along > 0 { low } else { high });
        least(x, gaps[0]) + least(y, gaps[1]) >= 0 && directions.iter().all(|[dx, dy]| x * dx + y * dy <= 0)
    };
    let sides = [[1, 0], [0, 1]].iter().chain(directions).filter(|&&side| side != [0; 2]);
    !sides.flat_map(|&[x, y]| [[-y, x], [y, -x]]).any(separates)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_cone_meets_what_some_sum_of_its_directions_does() {
        let mut answers = [0; 2];
        for case in 0..2000 {
            let random = &mut Random::new(case);
            let mut number = |most: i64| random.below(2 * most as usize + 1) as i64 - most;
            let (moving, fixed) = (Area::new(0, 0, 3, 4), Area::new(number(12), number(12), 4, 3));
            let [a, b] = [(); 2].map(|()| [number(2), number(2)]);
            // Eighths of a direction are fine enough to find any overlap of rectangles with whole corners.
            let in_eighths =
                |area: Area| Area::new(8 * area.left, 8 * area.top, 8 * area.width(), 8 * area.height());
            let overlaps = |(i, j): (i64, i64)| {
                in_eighths(moving)
                    .shifted(i * a[0] + j * b[0], i * a[1] + j * b[1])
                    .intersection(&in_eighths(fixed))
                    .is_some()
            };
            let expected = (0..400).any(|i| (0..400).any(|j| overlaps((i, j))));
            assert_eq!(
                cone_meets(moving, &[a, b].map(|direction| direction.map(i128::from)), fixed),
                expected,
                "case {case}"
            );
            answers[usize::from(expected)] += 1;
        }
        assert!(answers.iter().all(|&count| count > 300), "{answers:?}");
    }
}
