//! Whether any two of many objects, each gliding at its own velocity, will ever come near each other.
//!
//! To ask of every pair would take quadratic time. So the objects that share a velocity are put in a *bounding volume
//! hierarchy*: a binary tree in which each node has a rectangle around all that is below it. That rectangle glides
//! along with them, and a ship that never comes near it need not look inside.

use std::collections::BTreeMap;

use crate::basics::{Area, Result, gcd};
use crate::driver::Stop;

/// A node with this many objects or fewer is not divided. The ash of most soups needs no tree at all.
const LEAF_SIZE: usize = 16;

/// How far something moves in its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Velocity {
    pub period: usize,
    pub dx: i64,
    pub dy: i64,
}

impl Velocity {
    pub const AT_REST: Self = Self { period: 1, dx: 0, dy: 0 };

    pub fn moves(self) -> bool {
        (self.dx, self.dy) != (0, 0)
    }

    /// How far it gains on `other` along each axis, in the product of their periods.
    pub fn relative_to(self, other: Self) -> [i128; 2] {
        [(self.dx, other.dx), (self.dy, other.dy)].map(|(own, others)| {
            i128::from(own) * other.period as i128 - i128::from(others) * self.period as i128
        })
    }

    /// It is equal for any two that keep pace.
    pub fn in_lowest_terms(self) -> Self {
        let factor = [self.dx, self.dy]
            .into_iter()
            .fold(self.period as u128, |so_far, one| gcd(so_far, one.unsigned_abs().into()));
        Self {
            period: self.period / factor as usize,
            dx: self.dx / factor as i64,
            dy: self.dy / factor as i64,
        }
    }

    /// The same motion over a whole number of `generations`, if that takes it a whole number of cells.
    pub fn over(self, generations: usize) -> Option<Self> {
        let [dx, dy] = [self.dx, self.dy]
            .map(|whole| i64::try_from(i128::from(whole) * generations as i128 / self.period as i128));
        Some(Self { period: generations, dx: dx.ok()?, dy: dy.ok()? })
            .filter(|other| other.keeps_pace_with(self))
    }

    pub fn keeps_pace_with(self, other: Self) -> bool {
        self.relative_to(other) == [0; 2]
    }
}

/// A rectangle that holds something for ever, if it glides at that thing's mean velocity.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub velocity: Velocity,
    pub bounds: Area,
}

impl Track {
    /// The track on which time runs backwards.
    pub fn reversed(self) -> Self {
        Self { velocity: Velocity { dx: -self.velocity.dx, dy: -self.velocity.dy, ..self.velocity }, ..self }
    }

    /// The track of the same thing so many `generations` later, or earlier.
    pub fn after(self, generations: i64) -> Self {
        let Velocity { period, dx, dy } = self.velocity;
        let [(left, right), (top, bottom)] = [dx, dy].map(|speed| {
            let distance = generations * speed;
            let whole_cells = distance.div_euclid(period as i64);
            (whole_cells, whole_cells + i64::from(distance % period as i64 != 0))
        });
        Self { bounds: self.bounds.shifted(left, top).hull(&self.bounds.shifted(right, bottom)), ..self }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Meeting {
    Never,
    /// Two things come near each other after about this many generations.
    After(u64),
    /// Two ships fly side by side, and have not been seen in all their arrangements.
    Undecided,
}

/// The first time that a ship comes within `reach` of anything. The objects that stay put are known to stay apart,
/// and all have been seen to be apart in so many `frames`.
pub(crate) fn first_meeting(tracks: &[Track], reach: i64, frames: usize, stop: Stop<'_>) -> Result<Meeting> {
    let mut groups: BTreeMap<_, Vec<Track>> = BTreeMap::new();
    for track in tracks {
        groups.entry(Some(track.velocity).filter(|velocity| velocity.moves())).or_default().push(*track);
    }
    let trees = Vec::from_iter(groups.values_mut().map(|group| TrackGroup::new(group)));

    // Each ship is tried against the groups before its own, of which the first is of what stays put, and its own.
    let mut search = MeetingSearch { reach, soonest: None };
    for (index, group) in trees.iter().enumerate().filter(|(_, group)| group.velocity().moves()) {
        for others in &trees[..=index] {
            let (a, b) = (group.velocity(), others.velocity());
            let is_abreast = a.keeps_pace_with(b);
            if is_abreast && (1..=frames).any(|time| time % a.period == 0 && time % b.period == 0) {
                continue;
            }
            for (count, ship) in group.tracks.iter().enumerate() {
                stop.check_now_and_then(count)?;
                if !is_abreast {
                    search.approach(ship, others);
                } else if search.is_beside(ship, others) {
                    return Ok(Meeting::Undecided);
                }
            }
            if trees.len() > LEAF_SIZE {
                stop.check()?;
            }
        }
    }
    Ok(search.soonest.map_or(Meeting::Never, Meeting::After))
}

struct TrackGroup<'a> {
    /// They all have one velocity.
    tracks: &'a [Track],
    bounds: Area,
    halves: Option<Box<[TrackGroup<'a>; 2]>>,
}

impl<'a> TrackGroup<'a> {
    /// Orders the `tracks`, of which there must be some, so that each node has a stretch of them.
    fn new(tracks: &'a mut [Track]) -> Self {
        Self::arrange(tracks);
        Self::over(tracks)
    }

    /// Puts those on one side of the median first, along the longer side, and so on within each half.
    fn arrange(tracks: &mut [Track]) {
        if tracks.len() > LEAF_SIZE {
            let (bounds, middle) = (hull(tracks), tracks.len() / 2);
            let is_wide = bounds.width() > bounds.height();
            tracks.select_nth_unstable_by_key(middle, |track| {
                if is_wide { track.bounds.left } else { track.bounds.top }
            });
            let (first, second) = tracks.split_at_mut(middle);
            Self::arrange(first);
            Self::arrange(second);
        }
    }

    fn over(tracks: &'a [Track]) -> Self {
        let (first, second) = tracks.split_at(tracks.len() / 2);
        let halves = (tracks.len() > LEAF_SIZE).then(|| Box::new([Self::over(first), Self::over(second)]));
        Self { tracks, bounds: hull(tracks), halves }
    }

    fn velocity(&self) -> Velocity {
        self.tracks[0].velocity
    }
}

fn hull(tracks: &[Track]) -> Area {
    tracks.iter().map(|track| track.bounds).reduce(|all, one| all.hull(&one)).expect("a node has objects")
}

struct MeetingSearch {
    reach: i64,
    soonest: Option<u64>,
}

impl MeetingSearch {
    /// Branch and bound: lowers `soonest` to when `ship` first comes near anything in `node`.
    fn approach(&mut self, ship: &Track, node: &TrackGroup<'_>) {
        let whole = Track { velocity: node.velocity(), bounds: node.bounds };
        let Some(earliest) = first_approach(ship, &whole, self.reach) else { return };
        // A time is rounded, and so may be one less for an object than for the rectangle around it.
        if self.soonest.is_some_and(|soonest| soonest < earliest.saturating_sub(1).max(1)) {
            return;
        }
        match &node.halves {
            Some(halves) => halves.iter().for_each(|half| self.approach(ship, half)),
            None => {
                let times = node.tracks.iter().filter_map(|other| first_approach(ship, other, self.reach));
                self.soonest = times.chain(self.soonest).min();
            }
        }
    }

    /// Whether `ship` is near any other in `node`, which has the same velocity.
    fn is_beside(&self, ship: &Track, node: &TrackGroup<'_>) -> bool {
        let is_near = |bounds: &Area| ship.bounds.grown(self.reach).intersection(bounds).is_some();
        is_near(&node.bounds)
            && match &node.halves {
                Some(halves) => halves.iter().any(|half| self.is_beside(ship, half)),
                None => node.tracks.iter().any(|other| !std::ptr::eq(ship, other) && is_near(&other.bounds)),
            }
    }
}

/// About the first time from now on at which the two rectangles are within `reach` of each other. `None` is exact.
///
/// This is the *slab method*: they overlap along each axis for an interval of time, and meet where those intersect.
pub(crate) fn first_approach(a: &Track, b: &Track, reach: i64) -> Option<u64> {
    let (near, far) = (a.bounds.grown(reach), b.bounds);
    let gaps =
        [(far.left - near.right, far.right - near.left), (far.top - near.bottom, far.bottom - near.top)];
    let (mut start, mut end) = (Time { distance: 0, speed: 1 }, Time { distance: 1, speed: 0 });
    for ((low, high), speed) in gaps.into_iter().zip(a.velocity.relative_to(b.velocity)) {
        // They overlap along this axis while `low < speed * time < high`.
        if speed == 0 {
            if low < 0 && 0 < high {
                continue;
            }
            return None;
        }
        let (low, high) = if speed < 0 { (-high, -low) } else { (low, high) };
        let [enter, leave] =
            [low, high].map(|distance| Time { distance: distance.into(), speed: speed.abs() });
        start = if start.is_before(enter) { enter } else { start };
        end = if leave.is_before(end) { leave } else { end };
    }
    let unit = a.velocity.period as f64 * b.velocity.period as f64;
    start.is_before(end).then(|| (start.distance as f64 / start.speed as f64 * unit) as u64)
}

/// An exact fraction, in units of the product of two periods. With a speed of 0 it is never.
#[derive(Clone, Copy)]
struct Time {
    distance: i128,
    speed: i128,
}

impl Time {
    fn is_before(self, other: Self) -> bool {
        self.distance * other.speed < other.distance * self.speed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    /// The same answer, from every pair.
    fn pair_by_pair(tracks: &[Track], frames: usize) -> Meeting {
        let mut soonest = None;
        for (index, a) in tracks.iter().enumerate() {
            for b in tracks[..index].iter().filter(|b| a.velocity.moves() || b.velocity.moves()) {
                let Some(time) = first_approach(a, b, 2) else { continue };
                if !a.velocity.keeps_pace_with(b.velocity) {
                    soonest = Some(time.min(soonest.unwrap_or(time)));
                } else if !(1..=frames)
                    .any(|time| time % a.velocity.period == 0 && time % b.velocity.period == 0)
                {
                    return Meeting::Undecided;
                }
            }
        }
        soonest.map_or(Meeting::Never, Meeting::After)
    }

    #[test]
    fn the_trees_give_the_answer_of_every_pair() {
        let kinds = [(1, 0, 0), (2, 0, 0), (4, 1, 1), (8, 2, 2), (4, -1, 1), (4, 2, 0), (6, 2, 1)];
        let velocities = kinds.map(|(period, dx, dy)| Velocity { period, dx, dy });
        let mut answers = [0; 3];
        for case in 0..600 {
            let random = &mut Random::new(case);
            let count = random.pick(&[2, LEAF_SIZE, LEAF_SIZE + 1, 2 * LEAF_SIZE + 1, 200]);
            let (side, first_kind, frames) =
                (random.pick(&[100, 3000, 300_000]), random.below(5), random.pick(&[3, 5, 9]));
            let track = |_| Track {
                velocity: velocities[first_kind + random.below(3)],
                bounds: Area::new(
                    random.below(side) as i64,
                    random.below(side) as i64,
                    3,
                    1 + random.below(9) as i64,
                ),
            };
            let tracks = Vec::from_iter((0..count).map(track));
            let answer = first_meeting(&tracks, 2, frames, Stop::default()).unwrap();
            assert_eq!(answer, pair_by_pair(&tracks, frames), "case {case}");
            answers[match answer {
                Meeting::Never => 0,
                Meeting::After(_) => 1,
                Meeting::Undecided => 2,
            }] += 1;
        }
        assert!(answers.iter().all(|&count| count > 30), "{answers:?}");
    }
}
