//! The ways in which one more piece can come from afar, and run into some others.
//!
//! Time 0 is the last generation before any two pieces interact. A piece can first interact only at a time when some cell
//! sees both it and the rest, so those are the only places to try. Each is kept if the past is clear too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::object::{PlacedCluster, cells_at, first_approach};
use crate::driver::Stop;
use crate::shape::Cell;
use crate::{Result, Rule};

/// Two cells that are this near, along both axes, have a neighbour in common.
const REACH: i64 = 2;

/// For each `(x, y)` that has a live cell around it, those nine cells as a number:
///
/// ```text
/// bit 0  1  2
///     3  4  5
///     6  7  8
/// ```
type Neighbourhoods = FxHashMap<(i64, i64), usize>;

fn neighbourhoods(cells: impl Iterator<Item = Cell>) -> Neighbourhoods {
    let mut all = Neighbourhoods::default();
    for cell in cells {
        (0..9).for_each(|bit| {
            *all.entry((cell.x + 1 - bit % 3, cell.y + 1 - bit / 3)).or_default() |= 1 << bit
        });
    }
    all
}

/// Whether any cell sees both of two pieces at this `time`.
pub(super) fn are_near(a: &PlacedCluster, b: &PlacedCluster, time: i64) -> bool {
    a.at(time).any(|a| b.at(time).any(|b| (a.x - b.x).abs().max((a.y - b.y).abs()) <= REACH))
}

/// A two-state rule of range 1, as whether each neighbourhood lives.
pub(super) struct RuleLookup([bool; 512]);

impl RuleLookup {
    pub fn new(rule: &Rule) -> Self {
        Self(std::array::from_fn(|cells| {
            rule.next_state(|dx, dy| (cells >> (3 * dy + dx + 4) & 1) as u8) == 1
        }))
    }

    /// Whether a cell that sees both of two neighbourhoods does anything but what they would each make it do.
    fn interact(&self, one: usize, other: usize) -> bool {
        let lives = |cells: usize| u8::from(self.0[cells]);
        one & other != 0 || lives(one | other) != lives(one) + lives(other)
    }
}

/// Some pieces that have never interacted before time 0, and all that becomes of them.
pub(super) struct Scene<'a> {
    pieces: &'a [PlacedCluster],
    table: &'a RuleLookup,
    /// At the times -1, 0, 1 and so on, as far as they have been needed.
    frames: Vec<Neighbourhoods>,
    /// Those of each piece alone, by its index and its phase. The past is made up of these, since it may be far too
    /// long to keep: a glider takes 40,000 generations to cross the widest target.
    phases: FxHashMap<(usize, i64), Neighbourhoods>,
}

impl<'a> Scene<'a> {
    pub fn new(pieces: &'a [PlacedCluster], table: &'a RuleLookup) -> Self {
        let frames = [-1, 0].map(|time| neighbourhoods(cells_at(pieces, time))).into();
        Self { pieces, table, frames, phases: FxHashMap::default() }
    }

    /// The `time` is -1 or later.
    fn at(&mut self, time: i64) -> &Neighbourhoods {
        let index = (time + 1) as usize;
        while index >= self.frames.len() {
            let living = self.frames[self.frames.len() - 1].iter().filter(|(_, cells)| self.table.0[**cells]);
            self.frames.push(neighbourhoods(living.map(|(&(x, y), _)| Cell { x, y, state: 1 })));
        }
        &self.frames[index]
    }

    /// The neighbourhood of `(x, y)` at a `time` that is not after 0.
    fn in_the_past(&mut self, (x, y): (i64, i64), time: i64) -> usize {
        let mut cells = 0;
        for (index, piece) in self.pieces.iter().enumerate() {
            let (object, age) = (&piece.cluster.object, piece.age + time);
            let (laps, phase) =
                (age.div_euclid(object.period() as i64), age.rem_euclid(object.period() as i64));
            let own = self.phases.entry((index, phase)).or_insert_with(|| neighbourhoods(object.at(phase)));
            cells |= own.get(&(x - piece.x - laps * object.dx, y - piece.y - laps * object.dy)).unwrap_or(&0);
        }
        cells
    }

    /// Each place for `piece` at which some cell sees both it and the scene at this `time`, sorted.
    fn places_near(&mut self, piece: &PlacedCluster, time: i64) -> Vec<(i64, i64)> {
        let (own, mut places) = (neighbourhoods(piece.at(time)), FxHashSet::default());
        for (x, y) in self.at(time).keys() {
            places.extend(own.keys().map(|(own_x, own_y)| (x - own_x, y - own_y)));
        }
        let mut places = Vec::from_iter(places);
        places.sort_unstable();
        places
    }

    /// Whether the next generation after this `time` is not simply that of the scene and that of a piece, side by side.
    /// The piece has its `own` neighbourhoods then, moved by `(dx, dy)`.
    fn interacts(&mut self, own: &Neighbourhoods, (dx, dy): (i64, i64), time: i64) -> bool {
        let table = self.table;
        let scene = self.at(time);
        own.iter().any(|(&(x, y), &own)| {
            scene.get(&(x + dx, y + dy)).is_some_and(|&others| table.interact(own, others))
        })
    }

    pub fn interacts_now(&mut self, piece: &PlacedCluster) -> bool {
        self.interacts(&neighbourhoods(piece.at(0)), (0, 0), 0)
    }

    /// Whether `piece` has never interacted with the scene before time 0.
    fn has_a_clear_past(&mut self, piece: &PlacedCluster, stop: Stop<'_>) -> Result<bool> {
        for time in (i64::MIN..0).rev() {
            stop.check_now_and_then(-time as usize)?;
            let own = piece.track_at(time);
            let may_have_met = |other: &PlacedCluster| {
                let other = other.track_at(time);
                // Two that keep pace have been through all their arrangements by then.
                let is_all_seen = own.velocity.keeps_pace_with(other.velocity)
                    && -time > (own.velocity.period * other.velocity.period) as i64;
                !is_all_seen && first_approach(&own.reversed(), &other.reversed(), REACH).is_some()
            };
            if !self.pieces.iter().any(may_have_met) {
                break;
            }
            let is_near = self.pieces.iter().any(|other| {
                piece.bounds_at(time).grown(REACH).intersection(&other.bounds_at(time)).is_some()
            });
            let table = self.table;
            let interacts = |(place, own)| table.interact(own, self.in_the_past(place, time));
            if is_near && neighbourhoods(piece.at(time)).into_iter().any(interacts) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Each copy of one of the `kinds` that is near the scene at time 0, and has not interacted with it before. Also says
    /// whether it does now.
    pub fn neighbours(
        &mut self,
        kinds: &[PlacedCluster],
        stop: Stop<'_>,
    ) -> Result<Vec<(PlacedCluster, bool)>> {
        let mut found = Vec::new();
        for kind in kinds {
            stop.check()?;
            let own = neighbourhoods(kind.at(0));
            for place in self.places_near(kind, 0) {
                let piece = kind.moved(place, 0);
                stop.check()?;
                if self.has_a_clear_past(&piece, stop)? {
                    found.push((piece, self.interacts(&own, place, 0)));
                }
            }
        }
        Ok(found)
    }

    /// Each copy of one of the `kinds` that first interacts with the scene at a time from 0 to `delay`.
    pub fn arrivals(
        &mut self,
        kinds: &[PlacedCluster],
        delay: i64,
        stop: Stop<'_>,
    ) -> Result<Vec<PlacedCluster>> {
        let mut found = Vec::new();
        for kind in kinds {
            // Most that interact at time 0 did so just before, and that is far quicker to see than their whole past.
            let mut have_interacted = FxHashSet::default();
            for time in -1..=delay {
                stop.check()?;
                let own = neighbourhoods(kind.at(time));
                for place in self.places_near(kind, time) {
                    if !have_interacted.contains(&place) && self.interacts(&own, place, time) {
                        have_interacted.insert(place);
                        let piece = kind.moved(place, 0);
                        stop.check()?;
                        found.extend((time >= 0 && self.has_a_clear_past(&piece, stop)?).then_some(piece));
                    }
                }
            }
        }
        Ok(found)
    }
}
