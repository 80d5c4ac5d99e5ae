//! Proving that a pattern has become *ash*: periodic objects that will never meet.
//!
//! The pattern is filmed for some generations. Cells that at no time in the film are near each other cannot have
//! affected each other, which cuts the pattern into clusters. If every cluster repeats, and no moving one can ever
//! come near another, then the future is known for ever.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::object::{Object, Physics};
use super::split::split;
use crate::control::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::error::Result;
use crate::geometry::Area;
use crate::shape::{self, Cell};

/// Films of up to this many generations are judged from their first frame.
const SHORT_FILM: usize = 16;

/// A longer film is judged from its middle. By then a spark that had already left its ship when the film began
/// is gone, and the next one has been seen to leave.
fn first_judged(last_frame: usize) -> usize {
    if last_frame > SHORT_FILM { last_frame / 4 * 2 } else { 0 }
}

/// A cluster that repeats.
pub(super) struct Species {
    /// Its first cell is at (0, 0).
    pub object: Object,
    lane: Area,
    /// The apgcodes of its parts.
    pub parts: Vec<Arc<str>>,
}

/// A cluster, and where its first cell is.
pub(super) struct Specimen {
    pub species: Arc<Species>,
    pub x: i64,
    pub y: i64,
}

pub(super) enum Verdict {
    /// The objects as they are in this frame of the film.
    Ash(Vec<Specimen>, u64),
    /// Everything repeats, but two things may meet after about this many generations.
    Meeting(u64),
    /// Something did not repeat in the film.
    Unproven,
    /// The film would not fit in the memory allowed.
    Starved,
}

/// Examines patterns under one rule, and remembers the clusters that it has met.
pub(super) struct Examiner {
    pub physics: Physics,
    known: FxHashMap<Vec<Cell>, Arc<Species>>,
    /// The cells of frame 0, and then each change, with the frame in which it shows.
    film: Vec<(Cell, u32)>,
}

impl Examiner {
    /// Common clusters are soon met again, so forgetting them all now and then costs little.
    const MOST_KNOWN: usize = 50_000;

    /// About what one entry of the film takes while it is judged.
    pub const BYTES_PER_ENTRY: usize = 100;

    /// A film may hold this many changes besides its first frame, and a cluster this many cells in all its frames.
    /// More than that is not worth waiting for, as it is almost always chaos.
    pub const MOST_CELLS: usize = 8_000_000;

    pub fn new(physics: Physics) -> Self {
        Self { physics, known: FxHashMap::default(), film: Vec::new() }
    }

    /// Judges the cells that `tiled` has now, at an even generation if that matters. It can find periods up to
    /// `horizon`. Also gives the generations by which it has advanced `tiled`.
    pub fn examine(
        &mut self,
        tiled: &mut Tiled,
        setting: &Setting,
        horizon: usize,
        stop: Stop<'_>,
    ) -> Result<(Verdict, u64)> {
        if self.known.len() > Self::MOST_KNOWN {
            self.known.clear();
        }
        self.film.clear();
        tiled.for_each_cell(|x, y, state| self.film.push((Cell { x, y, state }, 0)));
        // Two frames are enough for most ash.
        let (mut frame, mut next_look, most) = (0, 1, self.film.len() + Self::MOST_CELLS);
        let last = if horizon > SHORT_FILM { 2 * horizon } else { horizon };
        loop {
            stop.check()?;
            if self.film.len() > most {
                return Ok((Verdict::Unproven, frame as u64));
            } else if self.film.len() > setting.memory / Self::BYTES_PER_ENTRY {
                return Ok((Verdict::Starved, frame as u64));
            }
            tiled.step(setting, frame % 2, 1)?;
            frame += 1;
            tiled.for_each_change(|x, y, state| self.film.push((Cell { x, y, state }, frame as u32)));
            if frame == next_look {
                match self.judge(frame) {
                    Verdict::Unproven if frame < last => next_look = (4 * frame).min(last),
                    verdict => return Ok((verdict, frame as u64)),
                }
            }
        }
    }

    fn judge(&mut self, last_frame: usize) -> Verdict {
        let (mut specimens, frames) = (Vec::new(), last_frame + 1 - first_judged(last_frame));
        for specimen in self.specimens(last_frame) {
            let Some(specimen) = specimen else { return Verdict::Unproven };
            let species = &specimen.species;
            // Objects that stay put are apart for ever if the film has shown all their phases.
            if !species.object.moves() && species.object.period() > frames {
                return Verdict::Unproven;
            }
            specimens.push(specimen);
        }
        self.judge_the_ships(specimens, first_judged(last_frame), frames)
    }

    /// Whether the ships among `specimens` will ever meet anything. The specimens are as they were in the `first`
    /// of so many `frames` in which they were seen to be apart, and those that stay put are known to stay apart.
    pub fn judge_the_ships(&self, specimens: Vec<Specimen>, first: usize, frames: usize) -> Verdict {
        let (ships, still): (Vec<_>, Vec<_>) =
            specimens.iter().partition(|specimen| specimen.species.object.moves());
        let mut soonest = None;
        for (index, ship) in ships.iter().enumerate() {
            for other in still.iter().chain(&ships[..index]) {
                let (a, b) = (&ship.species.object, &other.species.object);
                match first_approach(ship, other, self.physics.reach()) {
                    None => {}
                    // Ships that fly side by side are apart for ever if the film has shown them in every arrangement.
                    Some(_)
                        if relative_velocity(a, b) == [0; 2]
                            && (1..=frames).any(|time| time % a.period() == 0 && time % b.period() == 0) => {}
                    Some(_) if relative_velocity(a, b) == [0; 2] => return Verdict::Unproven,
                    Some(time) => soonest = Some(time.min(soonest.unwrap_or(time))),
                }
            }
        }
        soonest.map_or(Verdict::Ash(specimens, first as u64), Verdict::Meeting)
    }

    /// Each cluster of the film so far, if it repeats.
    pub fn specimens(&mut self, last_frame: usize) -> impl Iterator<Item = Option<Specimen>> {
        let (film, ends) = clusters(&mut self.film, self.physics.reach());
        let (mut start, mut first, mut cluster, skipped) =
            (0, Vec::new(), Vec::new(), first_judged(last_frame) as u32);
        ends.into_iter().filter_map(move |end| {
            // The film of one cluster, as if it had begun at the first frame that is judged.
            cluster.clear();
            for changes in film[std::mem::replace(&mut start, end)..end]
                .chunk_by(|a, b| (a.0.x, a.0.y) == (b.0.x, b.0.y))
            {
                let (before, after) =
                    changes.split_at(changes.partition_point(|(_, frame)| *frame <= skipped));
                cluster.extend(before.last().filter(|(cell, _)| cell.state != 0).map(|&(cell, _)| (cell, 0)));
                cluster.extend(after.iter().map(|&(cell, frame)| (cell, frame - skipped)));
            }
            let &(Cell { x, y, .. }, _) = cluster.iter().find(|(_, frame)| *frame == 0)?;
            first.clear();
            first.extend(
                cluster.iter().filter(|(_, frame)| *frame == 0).map(|(cell, _)| cell.shifted(-x, -y)),
            );
            let film = cluster.iter().map(|&(cell, frame)| (cell.shifted(-x, -y), frame));
            Some(self.species(&first, last_frame + 1 - skipped as usize, film).map(|species| Specimen {
                species,
                x,
                y,
            }))
        })
    }

    /// What the cluster whose first frame is `first` is, if it repeats. The answer does not depend on what is known.
    fn species(
        &mut self,
        first: &[Cell],
        frames: usize,
        film: impl Iterator<Item = (Cell, u32)>,
    ) -> Option<Arc<Species>> {
        // A small cluster is followed alone for a while, so that a short film is enough for it.
        let followed = if first.len() <= 64 { frames.max(5) } else { frames };
        if let Some(species) = self.known.get(first) {
            return (species.object.period() < followed).then(|| species.clone());
        }
        let (mut phases, mut film, mut room) = (vec![Vec::new(); frames], film.peekable(), Self::MOST_CELLS);
        while let Some((cell, frame)) = film.next() {
            let next_change = film.peek().filter(|(next, _)| (next.x, next.y) == (cell.x, cell.y));
            let until = next_change.map_or(frames, |(_, frame)| *frame as usize);
            if cell.state != 0 {
                room = room.checked_sub(until - frame as usize)?;
                phases[frame as usize..until].iter_mut().for_each(|phase| phase.push(cell));
            }
        }
        while phases.len() < followed && Object::among(&phases, &self.physics).is_none() {
            phases.push(self.physics.step(&phases[phases.len() - 1], phases.len() - 1));
        }
        Object::among(&phases, &self.physics).map(|object| self.learn(object))
    }

    /// The species whose first frame is `first`, if it has been met.
    pub fn known(&self, first: &[Cell]) -> Option<Arc<Species>> {
        self.known.get(first).cloned()
    }

    /// Takes apart an `object` whose first cell is at (0, 0), and remembers it.
    pub fn learn(&mut self, object: Object) -> Arc<Species> {
        let parts =
            split(&object, &self.physics).iter().map(|part| part.apgcode(&self.physics).into()).collect();
        let species = Arc::new(Species { lane: object.lane(), object, parts });
        self.known.insert(species.object.phases[0].clone(), species.clone());
        species
    }
}

/// The film in clusters, so that any two cells within `reach` of each other, in any frames, are in the same one.
/// Each is in reading order, and then in order of time. Also gives where each cluster ends.
fn clusters(film: &mut [(Cell, u32)], reach: i64) -> (Vec<(Cell, u32)>, Vec<usize>) {
    let place = |(cell, _): &(Cell, u32)| (cell.y, cell.x);
    film.sort_by_key(place);
    let by_place = || film.chunk_by(|a, b| place(a) == place(b));
    let places: Vec<(i64, i64)> = by_place().map(|cells| place(&cells[0])).collect();
    let (cluster_of, count) = shape::components(&places, reach);
    let mut ends = vec![0; count + 1];
    by_place().zip(&cluster_of).for_each(|(cells, &cluster)| ends[cluster as usize + 1] += cells.len());
    (0..count).for_each(|cluster| ends[cluster + 1] += ends[cluster]);
    // Each cluster's entry starts as where it begins, and moves on as it is filled.
    let mut sorted = film.to_vec();
    for (cells, cluster) in by_place().zip(cluster_of) {
        for &cell in cells {
            sorted[ends[cluster as usize]] = cell;
            ends[cluster as usize] += 1;
        }
    }
    ends.pop();
    (sorted, ends)
}

/// How far `a` gains on `b` along each axis, in the product of their periods.
pub(super) fn relative_velocity(a: &Object, b: &Object) -> [i128; 2] {
    [(a.dx, b.dx), (a.dy, b.dy)]
        .map(|(da, db)| i128::from(da) * b.period() as i128 - i128::from(db) * a.period() as i128)
}

/// About the first time from now on at which the two lanes are within `reach` of each other. `None` is exact.
fn first_approach(a: &Specimen, b: &Specimen, reach: i64) -> Option<u64> {
    let (near, far) = (a.species.lane.shifted(a.x, a.y).grown(reach), b.species.lane.shifted(b.x, b.y));
    let gaps =
        [(far.left - near.right, far.right - near.left), (far.top - near.bottom, far.bottom - near.top)];
    // Times are fractions, in units of the product of the periods. The end starts at infinity.
    let (mut start, mut end) = ((0, 1), (1, 0));
    let is_before = |a: (i128, i128), b: (i128, i128)| a.0 * b.1 < b.0 * a.1;
    for ((low, high), speed) in gaps.into_iter().zip(relative_velocity(&a.species.object, &b.species.object))
    {
        // They overlap along this axis while `low < speed * time < high`.
        let (low, high) = if speed < 0 { (-high, -low) } else { (low, high) };
        let (enter, leave) = ((low.into(), speed.abs()), (high.into(), speed.abs()));
        if speed == 0 && !(low < 0 && 0 < high) {
            return None;
        }
        start = if speed != 0 && is_before(start, enter) { enter } else { start };
        end = if speed != 0 && is_before(leave, end) { leave } else { end };
    }
    let unit = a.species.object.period() as f64 * b.species.object.period() as f64;
    is_before(start, end).then(|| (start.0 as f64 / start.1 as f64 * unit) as u64)
}

/// The cells of `ash` at `time`, which may be in the past, as if its objects had always been there.
pub(super) fn cells_at(ash: &[Specimen], time: i64) -> impl Iterator<Item = Cell> {
    ash.iter().flat_map(move |specimen| {
        specimen.species.object.at(time).map(|cell| cell.shifted(specimen.x, specimen.y))
    })
}

/// Whether no two objects of `ash` share a cell at `time`.
pub(super) fn is_apart_at(ash: &[Specimen], time: i64) -> bool {
    let mut cells = Vec::from_iter(cells_at(ash, time).map(|cell| (cell.y, cell.x)));
    cells.sort_unstable();
    cells.windows(2).all(|pair| pair[0] != pair[1])
}
