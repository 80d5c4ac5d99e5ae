//! Proving that a forecast holds for ever.
//!
//! Each source has been [followed](super::source) through its first period. Its second goes in the same way if the same
//! objects lie around its track, and so on by induction. Picture each source's *ideal* trail, which has a copy of its batch
//! for every period of an endless past. Then it is enough that:
//!
//! 1. Whatever differs from the ideal keeps clear of the track, and of all the copies from the newest on. That is each
//!    *stranger* among the objects, each copy of the past that is missing, and all that belongs to other sources.
//! 2. No copy comes near an older one of another velocity.
//! 3. What a source is to take in is there already, or is what another source leaves.
//! 4. The objects at time 0 leave each other alone. By 1 and 2, any that lie side by side later on are arranged as some of
//!    these are.
//!
//! The first three are a matter of geometry, and the last needs a run.

use rustc_hash::FxHashSet;

use super::forecast::{Forecast, Kin, common_period};
use super::source::Source;
use crate::analysis::object::{
    Catalogue, Meeting, PlacedCluster, Run, Track, Velocity, cells_at, first_meeting,
};
use crate::basics::{Area, Result, gcd};
use crate::driver::Stop;

/// The most cells that are held to the forecast over all the phases of its objects, and the most pairs of things that are
/// kept apart. Each is some seconds of work.
const MOST_CHECKED: usize = 100_000_000;

/// Whether things that keep pace with a source have to keep clear of its track.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Companions {
    Unknown,
    /// They are already proven never to touch it.
    KnownToBeApart,
}

/// Where some things may be from time 0 on: in a rectangle that goes at any mixture of two velocities, or in its copies
/// along a line.
#[derive(Clone, Copy)]
struct Fan {
    bounds: Area,
    velocities: [Velocity; 2],
    /// The direction of that line, if it is not zero.
    line: [i128; 2],
}

impl Fan {
    fn of(Track { velocity, bounds }: Track) -> Self {
        Self { bounds, velocities: [velocity; 2], line: [0; 2] }
    }

    /// The copies of an `object` that a `source` leaves, from the one that it has just left.
    fn yet_to_leave(source: &Source, object: &PlacedCluster) -> Self {
        Self {
            velocities: [source.track.velocity, object.velocity()],
            ..Self::of(source.copy(object, -1).track_at(0))
        }
    }

    /// The copies of an `object` for so many `periods` later, and those for all the periods in this `direction` from then.
    fn series(source: &Source, object: &PlacedCluster, periods: i64, direction: i128) -> Self {
        let line = source.track.velocity.relative_to(object.velocity()).map(|along| along * direction);
        Self { line, ..Self::of(source.copy(object, periods).track_at(0)) }
    }

    fn keeps_pace_with(&self, other: &Self) -> bool {
        self.velocities.iter().chain(&other.velocities).all(|one| one.keeps_pace_with(self.velocities[0]))
    }

    fn meets(&self, other: &Self, reach: i64) -> bool {
        let [[a, b], [c, d]] =
            self.velocities.map(|own| other.velocities.map(|others| own.relative_to(others)));
        cone_meets(
            self.bounds.grown(reach),
            &[a, b, c, d, self.line, other.line.map(|along| -along)],
            other.bounds,
        )
    }
}

impl Forecast {
    /// Conditions 1 to 3, and the part of 4 that is about objects of different velocities.
    pub(super) fn is_apart(&self, companions: Companions, reach: i64, stop: Stop<'_>) -> Result<bool> {
        let kin = self.kin();
        let supplies = self.sources.iter().zip(&kin).map(|(source, kin)| self.supply(source, kin));
        let Some(supplies) = supplies.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let made: usize = self.sources.iter().map(|source| 1 + source.batch.len()).sum();

        // The track of one source and the copies that it leaves, as another source sees them. What that one feeds on is a
        // part of its ideal, from which only the copies that have yet to be made differ.
        let fans_of = |index: usize, seen_by: usize| {
            let source = &self.sources[index];
            let fan = |(number, object)| {
                if supplies[seen_by].contains(&(index, number)) {
                    Fan { velocities: [source.track.velocity; 2], ..Fan::series(source, object, -1, 1) }
                } else {
                    Fan::yet_to_leave(source, object)
                }
            };
            Vec::from_iter(
                [Fan::of(source.track)].into_iter().chain(source.batch.iter().enumerate().map(fan)),
            )
        };
        let are_apart = |own: &[Fan], others: &[Fan]| -> Result<bool> {
            for one in own {
                stop.check()?;
                let is_excused =
                    |other: &Fan| companions == Companions::KnownToBeApart && one.keeps_pace_with(other);
                if others.iter().any(|other| one.meets(other, reach) && !is_excused(other)) {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        for (index, (source, kin)) in self.sources.iter().zip(&kin).enumerate() {
            let strangers = self.objects.iter().enumerate().filter(|(index, _)| !kin.indices.contains(index));
            let strangers = Vec::from_iter(strangers.map(|(_, placed)| Fan::of(placed.track_at(0))));
            if made.saturating_mul(made + strangers.len()) > MOST_CHECKED
                || !are_apart(&fans_of(index, index), &strangers)?
                || !is_clear_of_its_own(source, kin, reach, stop)?
            {
                return Ok(false);
            }
            for other in 0..index {
                if !are_apart(&fans_of(index, other), &fans_of(other, index))? {
                    return Ok(false);
                }
            }
        }
        let Some(frames) = self.period_of_the_objects() else { return Ok(false) };
        let tracks = Vec::from_iter(self.objects.iter().map(|placed| placed.track_at(0)));
        Ok(first_meeting(&tracks, reach, frames as usize, stop)? == Meeting::Never)
    }

    /// What a `source` feeds on, as numbers of other sources and of objects in their batches. `None` unless their copies
    /// are exactly what it has yet to be given.
    fn supply(&self, source: &Source, kin: &Kin) -> Option<FxHashSet<(usize, usize)>> {
        if source.intake.is_empty() {
            return Some(FxHashSet::default());
        }
        let own = source.track.velocity;
        self.sources.iter().enumerate().filter(|(_, other)| other.intake.is_empty()).find_map(
            |(index, other)| {
                // Each series is its first few copies, over and over again at the distance that both sources have in common.
                let others = other.track.velocity;
                let [step, others_step] = [own, others].map(|velocity| velocity.dx.abs() + velocity.dy.abs());
                let common = gcd(step as u128, others_step as u128) as i64;
                let (periods, others_periods) = (others_step / common, step / common);
                let is_in_line = others.moves() && source.shift(periods) == other.shift(others_periods);
                if !is_in_line || periods as usize * source.intake.len() > MOST_CHECKED / 100 {
                    return None;
                }
                let copies = |source: &Source, object: &PlacedCluster, periods: std::ops::Range<i64>| {
                    Vec::from_iter(periods.map(|periods| Vec::from_iter(source.copy(object, periods).at(0))))
                };
                let intake = source.intake.iter().zip(&kin.lying_ahead);
                let mut wanted = FxHashSet::from_iter(
                    intake.flat_map(|(object, &there)| copies(source, object, there..there + periods)),
                );
                let mut supply = FxHashSet::default();
                for (number, object) in other.batch.iter().enumerate() {
                    let made = copies(other, object, 0..others_periods);
                    if object.velocity() == Velocity::AT_REST
                        && made.iter().all(|cells| wanted.contains(cells))
                    {
                        made.iter().for_each(|cells| _ = wanted.remove(cells));
                        supply.insert((index, number));
                    }
                }
                wanted.is_empty().then_some(supply)
            },
        )
    }

    /// In this many generations, the objects that keep pace with each other go through all their phases together.
    fn period_of_the_objects(&self) -> Option<i64> {
        let velocities = FxHashSet::from_iter(self.objects.iter().map(PlacedCluster::velocity));
        let together = |one: &Velocity| {
            common_period(velocities.iter().copied().filter(|other| other.keeps_pace_with(*one)))
        };
        velocities.iter().try_fold(1, |longest, one| Some(together(one)?.max(longest)))
    }

    /// The rest of condition 4.
    pub(super) fn objects_behave(&self, catalogue: &Catalogue, stop: Stop<'_>) -> Result<bool> {
        let mut run = Run::of(cells_at(&self.objects, 0), &catalogue.setting)?;
        let is_affordable = |period: &i64| period * run.population() <= MOST_CHECKED as i64;
        let Some(period) = self.period_of_the_objects().filter(is_affordable) else { return Ok(false) };
        while run.generation < period {
            run.advance(1, stop)?;
            let mut expected = Vec::from_iter(cells_at(&self.objects, run.generation));
            expected.sort_unstable();
            if expected != run.cells() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Condition 2, and the part of 1 that is about missing copies.
fn is_clear_of_its_own(source: &Source, kin: &Kin, reach: i64, stop: Stop<'_>) -> Result<bool> {
    let newest =
        Vec::from_iter(source.batch.iter().map(|object| Fan::of(source.copy(object, -1).track_at(0))));
    let meets_one_of_another_velocity =
        |series: Fan| newest.iter().any(|one| !one.keeps_pace_with(&series) && one.meets(&series, reach));
    for (object, &left_behind) in source.batch.iter().zip(&kin.left_behind) {
        stop.check()?;
        let missing = Fan::series(source, object, -1 - left_behind, -1);
        if missing.meets(&Fan::of(source.track), reach)
            || source.batch.iter().any(|other| {
                other.velocity().keeps_pace_with(object.velocity())
                    && missing.meets(&Fan::yet_to_leave(source, other), reach)
            })
            || meets_one_of_another_velocity(Fan::series(source, object, -1, -1))
        {
            return Ok(false);
        }
    }
    Ok(!source.intake.iter().any(|object| meets_one_of_another_velocity(Fan::series(source, object, 0, 1))))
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
