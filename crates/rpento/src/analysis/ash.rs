//! Proving that a pattern has become *ash*: periodic objects that will never meet.
//!
//! The pattern is recorded for some generations. Cells that at no time in the recording are near each other cannot have
//! affected each other, which cuts the pattern into clusters. If every cluster repeats, and no moving one can ever
//! come near another, then the future is known for ever.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Census;
use super::meetings::{Meeting, Track, first_meeting};
use super::object::{self, Object, RuleFacts};
use super::split::split;
use crate::basics::{Area, Result};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::shape::{self, Cell, Places};
use crate::sys::budget;

/// The populations of ash are the same this far apart, if it has only the common periods.
pub(super) const COMMON_PERIODS: u64 = 120;

/// Recordings of up to this many generations are judged from their first frame.
const SHORT_RECORDING: usize = 16;

/// A longer recording is judged from its middle. By then a spark that had already left its ship when the recording began
/// is gone, and the next one has been seen to leave.
fn first_judged(last_frame: usize) -> usize {
    if last_frame > SHORT_RECORDING { last_frame / 4 * 2 } else { 0 }
}

/// A cluster that repeats.
pub(super) struct Cluster {
    pub object: Object,
    moving_bounds: Area,
    /// Those of each phase that has cells.
    bounds: Vec<Option<Area>>,
    /// The apgcodes of its parts.
    pub parts: Vec<Arc<str>>,
}

impl Cluster {
    pub fn new(object: Object, parts: Vec<Arc<str>>) -> Arc<Self> {
        let bounds =
            object.phases.iter().map(|cells| (!cells.is_empty()).then(|| shape::bounds(cells))).collect();
        Arc::new(Self { moving_bounds: object.moving_bounds(), bounds, object, parts })
    }
}

/// A cluster at a place and a time.
#[derive(Clone)]
pub(super) struct PlacedCluster {
    pub cluster: Arc<Cluster>,
    /// Where its own (0, 0) was, in its first phase.
    pub x: i64,
    pub y: i64,
    /// How many generations ago that was.
    pub age: i64,
}

impl PlacedCluster {
    /// One that is in its first phase now.
    pub fn new(cluster: Arc<Cluster>, x: i64, y: i64) -> Self {
        Self { cluster, x, y, age: 0 }
    }

    /// Its cells `time` generations from now, which may be in the past, as if it had always been there.
    pub fn at(&self, time: i64) -> impl ExactSizeIterator<Item = Cell> {
        self.cluster.object.at(self.age + time).map(|cell| cell.shifted(self.x, self.y))
    }

    /// The rectangle around those cells, at an even generation if that matters.
    pub fn bounds_at(&self, time: i64) -> Area {
        let object = &self.cluster.object;
        let (time, period) = (self.age + time, object.period() as i64);
        let (laps, phase) = (time.div_euclid(period), time.rem_euclid(period));
        let bounds = self.cluster.bounds[phase as usize].expect("only an odd generation can be empty");
        bounds.shifted(self.x + laps * object.dx, self.y + laps * object.dy)
    }

    /// Its track from `time` generations from now.
    pub fn track_at(&self, time: i64) -> Track {
        let Cluster { object, moving_bounds, .. } = &*self.cluster;
        Track { velocity: object.velocity(), bounds: moving_bounds.shifted(self.x, self.y) }
            .after(self.age + time)
    }
}

/// What it takes to run a cluster and to take it apart.
pub(super) struct AshContext<'a> {
    pub prover: &'a mut AshProver,
    pub setting: &'a Setting,
    pub stop: Stop<'a>,
}

pub(super) enum Verdict {
    /// The objects as they are in this frame of the recording.
    Ash(Vec<PlacedCluster>, u64),
    /// Everything repeats, but two things may meet after about this many generations.
    Meeting(u64),
    /// Something did not repeat in the recording.
    Unproven,
    /// The recording would not fit in the memory allowed.
    OutOfMemory,
}

/// Examines patterns under one rule, and remembers the clusters that it has met.
pub(super) struct AshProver {
    pub facts: RuleFacts,
    /// How an object gets its code. The ways differ only for large objects.
    code_of: fn(&Object, &RuleFacts) -> String,
    known: FxHashMap<Vec<Cell>, Arc<Cluster>>,
    /// The apgcodes of the parts of clusters, by their first phases. Most new clusters are common parts in a new array.
    codes: FxHashMap<Vec<Cell>, Arc<str>>,
    /// The cells of frame 0, and then each change, with the frame in which it shows.
    recording: Vec<(Cell, u32)>,
}

impl AshProver {
    /// Common clusters are soon met again, so forgetting them all now and then costs little.
    const MOST_KNOWN: usize = 50_000;

    /// About what one entry of the recording takes while it is judged.
    const BYTES_PER_ENTRY: usize = 100;

    /// A recording may hold this many changes besides its first frame, and a cluster this many cells in all its frames.
    /// More than that is not worth waiting for, as it is almost always chaos.
    pub const MOST_CELLS: usize = 8_000_000;

    /// Whether a recording, or any other record, of so many `entries` would fit in memory.
    pub fn has_room(entries: usize, setting: &Setting) -> bool {
        entries <= setting.memory / Self::BYTES_PER_ENTRY
    }

    pub fn new(facts: RuleFacts) -> Self {
        let (known, codes) = Default::default();
        Self { facts, code_of: Object::apgcode, known, codes, recording: Vec::new() }
    }

    /// One whose codes keep to Catagolue's limits.
    pub fn for_a_search(facts: RuleFacts) -> Self {
        Self { code_of: Object::catagolues_code, ..Self::new(facts) }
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
        self.recording.clear();
        tiled.for_each_cell(|x, y, state| self.recording.push((Cell { x, y, state }, 0)));
        // Two frames are enough for most ash.
        let (mut frame, mut next_look, most) = (0, 1, self.recording.len() + Self::MOST_CELLS);
        let last = if horizon > SHORT_RECORDING { 2 * horizon } else { horizon };
        loop {
            stop.check()?;
            if self.recording.len() > most {
                return Ok((Verdict::Unproven, frame as u64));
            } else if !Self::has_room(self.recording.len(), setting) {
                return Ok((Verdict::OutOfMemory, frame as u64));
            }
            tiled.step(setting, frame % 2, 1)?;
            frame += 1;
            tiled.for_each_change(|x, y, state| self.recording.push((Cell { x, y, state }, frame as u32)));
            if frame == next_look {
                budget::check(
                    self.recording.len() * Self::BYTES_PER_ENTRY,
                    "a record of the pattern's changes",
                )?;
                match self.judge(frame, stop)? {
                    Verdict::Unproven if frame < last => next_look = (4 * frame).min(last),
                    verdict => return Ok((verdict, frame as u64)),
                }
            }
        }
    }

    fn judge(&mut self, last_frame: usize, stop: Stop<'_>) -> Result<Verdict> {
        let (mut objects, frames) = (Vec::new(), last_frame + 1 - first_judged(last_frame));
        for placed in self.placed_clusters(last_frame, stop) {
            let Some(placed) = placed? else { return Ok(Verdict::Unproven) };
            let cluster = &placed.cluster;
            // Objects that stay put are apart for ever if the recording has shown all their phases.
            if !cluster.object.moves() && cluster.object.period() > frames {
                return Ok(Verdict::Unproven);
            }
            objects.push(placed);
        }
        self.judge_the_ships(objects, first_judged(last_frame), frames, stop)
    }

    /// Whether the ships among `objects` will ever meet anything. The objects are as they were in the `first`
    /// of so many `frames` in which they were seen to be apart, and those that stay put are known to stay apart.
    pub fn judge_the_ships(
        &self,
        objects: Vec<PlacedCluster>,
        first: usize,
        frames: usize,
        stop: Stop<'_>,
    ) -> Result<Verdict> {
        let tracks = objects.iter().map(|placed| placed.track_at(0));
        Ok(match first_meeting(&Vec::from_iter(tracks), self.facts.reach(), frames, stop)? {
            Meeting::Never => Verdict::Ash(objects, first as u64),
            Meeting::After(generations) => Verdict::Meeting(generations),
            Meeting::Undecided => Verdict::Unproven,
        })
    }

    /// Each cluster of the recording so far, or `None` for one that does not repeat.
    pub fn placed_clusters(
        &mut self,
        last_frame: usize,
        stop: Stop<'_>,
    ) -> impl Iterator<Item = Result<Option<PlacedCluster>>> {
        let (recording, ends) = clusters(&mut self.recording, self.facts.reach());
        let (mut start, mut first, mut entries, skipped) =
            (0, Vec::new(), Vec::new(), first_judged(last_frame) as u32);
        ends.into_iter().filter_map(move |end| {
            // One cluster may be the whole pattern, and it is copied several times before the stop is next polled.
            if let Err(no_room) =
                budget::check((end - start) * Self::BYTES_PER_ENTRY, "a record of a cluster")
            {
                return Some(Err(no_room));
            }
            // The recording of one cluster, as if it had begun at the first frame that is judged.
            entries.clear();
            for changes in recording[std::mem::replace(&mut start, end)..end]
                .chunk_by(|a, b| (a.0.x, a.0.y) == (b.0.x, b.0.y))
            {
                let (before, after) =
                    changes.split_at(changes.partition_point(|(_, frame)| *frame <= skipped));
                entries.extend(before.last().filter(|(cell, _)| cell.state != 0).map(|&(cell, _)| (cell, 0)));
                entries.extend(after.iter().map(|&(cell, frame)| (cell, frame - skipped)));
            }
            let &(Cell { x, y, .. }, _) = entries.iter().find(|(_, frame)| *frame == 0)?;
            first.clear();
            first.extend(
                entries.iter().filter(|(_, frame)| *frame == 0).map(|(cell, _)| cell.shifted(-x, -y)),
            );
            let recording = entries.iter().map(|&(cell, frame)| (cell.shifted(-x, -y), frame));
            let cluster = self.recognise(&first, last_frame + 1 - skipped as usize, recording, stop);
            Some(cluster.map(|cluster| cluster.map(|cluster| PlacedCluster::new(cluster, x, y))))
        })
    }

    /// What the cluster whose first frame is `first` is, if it repeats. The answer does not depend on what is known.
    fn recognise(
        &mut self,
        first: &[Cell],
        frames: usize,
        recording: impl Iterator<Item = (Cell, u32)>,
        stop: Stop<'_>,
    ) -> Result<Option<Arc<Cluster>>> {
        // A small cluster is followed alone for a while, so that a short recording is enough for it.
        let followed = if first.len() <= 64 { frames.max(5) } else { frames };
        if let Some(cluster) = self.known.get(first) {
            return Ok((cluster.object.period() < followed).then(|| cluster.clone()));
        }
        stop.check()?;
        let (mut phases, mut recording, mut room) =
            (vec![Vec::new(); frames], recording.peekable(), Self::MOST_CELLS);
        let mut cells_seen = 0;
        while let Some((cell, frame)) = recording.next() {
            let next_change = recording.peek().filter(|(next, _)| (next.x, next.y) == (cell.x, cell.y));
            let until = next_change.map_or(frames, |(_, frame)| *frame as usize);
            if cell.state != 0 {
                let Some(rest) = room.checked_sub(until - frame as usize) else { return Ok(None) };
                room = rest;
                cells_seen += 1;
                stop.check_now_and_then(cells_seen)?;
                phases[frame as usize..until].iter_mut().for_each(|phase| phase.push(cell));
            }
        }
        while phases.len() < followed && Object::among(&phases, &self.facts).is_none() {
            phases.push(self.facts.step(&phases[phases.len() - 1], phases.len() - 1));
        }
        Object::among(&phases, &self.facts).map(|object| self.learn(object, stop)).transpose()
    }

    /// The cluster whose first frame is `first`, if it has been met.
    pub fn known(&self, first: &[Cell]) -> Option<Arc<Cluster>> {
        self.known.get(first).cloned()
    }

    /// Takes apart an `object` whose first cell is at (0, 0), and remembers it.
    pub fn learn(&mut self, object: Object, stop: Stop<'_>) -> Result<Arc<Cluster>> {
        let cluster = self.take_apart(object, stop)?;
        if self.known.len() > Self::MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(cluster.object.phases[0].clone(), cluster.clone());
        Ok(cluster)
    }

    pub fn take_apart(&mut self, object: Object, stop: Stop<'_>) -> Result<Arc<Cluster>> {
        object::check_room(object.phases.iter().map(Vec::len).sum())?;
        if self.codes.len() > Self::MOST_KNOWN {
            self.codes.clear();
        }
        let mut parts = Vec::new();
        for part in split(&object, &self.facts, stop)? {
            stop.check()?;
            let code = self.codes.entry(shape::at_origin(&part.phases[0]).0);
            parts.push(code.or_insert_with(|| (self.code_of)(&part, &self.facts).into()).clone());
        }
        Ok(Cluster::new(object, parts))
    }
}

/// The recording in clusters, so that any two cells within `reach` of each other, in any frames, are in the same one.
/// Each is in reading order, and then in order of time. Also gives where each cluster ends.
fn clusters(recording: &mut [(Cell, u32)], reach: i64) -> (Vec<(Cell, u32)>, Vec<usize>) {
    let place = |(cell, _): &(Cell, u32)| (cell.y, cell.x);
    recording.sort_by_key(place);
    let by_place = || recording.chunk_by(|a, b| place(a) == place(b));
    let places: Vec<(i64, i64)> = by_place().map(|cells| place(&cells[0])).collect();
    let (cluster_of, count) = shape::components(&places, reach);
    let mut ends = vec![0; count + 1];
    by_place().zip(&cluster_of).for_each(|(cells, &cluster)| ends[cluster as usize + 1] += cells.len());
    (0..count).for_each(|cluster| ends[cluster + 1] += ends[cluster]);
    // Each cluster's entry starts as where it begins, and moves on as it is filled.
    let mut sorted = recording.to_vec();
    for (cells, cluster) in by_place().zip(cluster_of) {
        for &cell in cells {
            sorted[ends[cluster as usize]] = cell;
            ends[cluster as usize] += 1;
        }
    }
    ends.pop();
    (sorted, ends)
}

/// The cells of `ash` at `time`, which may be in the past, as if its objects had always been there.
pub(super) fn cells_at(ash: &[PlacedCluster], time: i64) -> impl Iterator<Item = Cell> {
    ash.iter().flat_map(move |placed| placed.at(time))
}

/// Whether no two objects of `ash` share a cell at `time`.
pub(super) fn is_apart_at(ash: &[PlacedCluster], time: i64) -> bool {
    let mut taken = Places::default();
    cells_at(ash, time).all(|cell| taken.insert(cell.x, cell.y))
}

impl Census {
    pub(super) fn of(ash: &[PlacedCluster]) -> Self {
        let mut census = Self::default();
        ash.iter().flat_map(|placed| &placed.cluster.parts).for_each(|code| census.add(code, 1));
        census
    }
}
