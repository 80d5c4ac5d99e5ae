//! Recognising a cluster in any of its phases, and remembering what has been learnt of it.
//!
//! It is only a cache: what it says of a cluster never depends on what it has met before. So the totals of a search do
//! not depend on which thread runs which soup.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cluster::{Cluster, PlacedCluster};
use super::facts::RuleFacts;
use super::phases::{Object, check_room};
use super::run::Run;
use super::split::split;
use crate::analysis::Census;
use crate::basics::{Area, Result};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::rule::Rule;
use crate::shape::{self, Cell};
use crate::simd::InstructionSet;

/// A cluster may have this many cells in all its phases. More is not worth waiting for, as it is almost always chaos.
pub(crate) const MOST_CELLS: usize = 8_000_000;

/// Common clusters are soon met again, so forgetting them all when they have this many cells costs little.
const MOST_CELLS_HELD: usize = 1_000_000;

enum Entry {
    /// The cluster, as it is if the corner of its bounding box is at (0, 0).
    Repeats(PlacedCluster),
    NoRepeatWithin(usize),
}

pub(crate) struct Catalogue {
    pub facts: RuleFacts,
    /// That of the infinite plane.
    pub setting: Arc<Setting>,
    /// How an object gets its code. The ways differ only for large objects.
    code_of: fn(&Object, &RuleFacts) -> String,
    /// By their [keys](key_of).
    entries: FxHashMap<Box<[u64]>, Entry>,
    cells_held: usize,
    /// A run whose memory can be used again.
    spare: Option<Run>,
}

impl Catalogue {
    pub fn new(setting: Arc<Setting>) -> Self {
        let (facts, entries) = (RuleFacts::new(&setting.rule), FxHashMap::default());
        Self { facts, setting, code_of: Object::apgcode, entries, cells_held: 0, spare: None }
    }

    /// One that runs its clusters on one thread.
    pub fn under(rule: &Rule) -> Self {
        Self::new(Setting::on_the_plane(rule, InstructionSet::detect()).into())
    }

    /// Makes its codes keep to Catagolue's limits.
    pub fn for_a_search(self) -> Self {
        Self { code_of: Object::catagolues_code, ..self }
    }

    /// Does some `work` on a pattern of this `population`. If that is large, the threads stay ready between its steps.
    pub fn with_threads<T: Send>(
        &mut self,
        population: usize,
        work: impl FnOnce(&mut Self) -> T + Send,
    ) -> T {
        const LARGE: usize = 2000;
        self.setting.clone().threads.enter(population > LARGE, || work(self))
    }

    /// A run of these `cells`, which is quicker to make if the last one has been [handed back](Self::hand_back).
    pub fn run(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<Run> {
        let Some(mut run) = self.spare.take() else { return Run::of(cells, &self.setting) };
        run.restart(cells).map(|()| run)
    }

    pub fn hand_back(&mut self, run: Run) {
        // Clearing a large one would take longer than making a new one.
        self.spare = (run.tiled.bytes() < 1 << 20).then_some(run);
    }

    /// The cluster that starts as the sorted `cells`, if they repeat within `longest` generations when they are alone.
    /// There must be some, and they are at an even generation if that matters.
    pub fn recognise(
        &mut self,
        cells: &[Cell],
        longest: usize,
        stop: Stop<'_>,
    ) -> Result<Option<PlacedCluster>> {
        self.recognise_while(cells, longest, |_| Ok(true), stop)
    }

    /// The same, but cells that are new to it are given up as soon as they are not hopeful. `is_hopeful` is shown each of
    /// their generations. To get an answer that does not depend on what is new, the caller makes the same test of it.
    pub fn recognise_while(
        &mut self,
        cells: &[Cell],
        longest: usize,
        mut is_hopeful: impl FnMut(&Run) -> Result<bool>,
        stop: Stop<'_>,
    ) -> Result<Option<PlacedCluster>> {
        // It has a key, and its phases are listed to be compared and again to be kept.
        check_room(3 * cells.len())?;
        let (key, bounds) = key_of(cells);
        if let Some(answer) = self.look_up(&key, (bounds.left, bounds.top), longest) {
            return Ok(answer);
        }
        let mut run = self.run(cells.iter().copied())?;
        let (mut population, mut size) = (cells.len() as i64, cells.len());
        while (run.generation as usize) < longest && size <= MOST_CELLS {
            population += run.step(stop)?;
            if !is_hopeful(&run)? {
                self.hand_back(run);
                return Ok(None);
            }
            let period = run.generation as usize;
            let is_comparable = period.is_multiple_of(self.facts.parity_period);
            if is_comparable
                && population == cells.len() as i64
                && let Some((dx, dy)) = shape::displacement(cells, &run.cells())
            {
                check_room(size)?;
                run.restart(cells.iter().copied())?;
                let mut phases = vec![cells.to_vec()];
                while phases.len() < period {
                    run.advance(1, stop)?;
                    phases.push(run.cells());
                }
                self.hand_back(run);
                return Ok(Some(self.learn(Object { phases, dx, dy })));
            }
            if is_comparable
                && (population == 0 || run.tiled.awake_area() == 0.0 && self.facts.parity_period == 1)
            {
                break;
            }
            size += population as usize;
        }
        self.hand_back(run);
        self.make_room(cells.len());
        self.entries.insert(key, Entry::NoRepeatWithin(longest));
        Ok(None)
    }

    /// As [`Self::recognise`], for live cells that are given as `rows` of bits, of which the first is at `(x, y)`.
    /// The rows are left in disorder.
    pub fn recognise_rows(
        &mut self,
        rows: &mut [u64],
        (x, y): (i64, i64),
        longest: usize,
        stop: Stop<'_>,
    ) -> Result<Option<PlacedCluster>> {
        let Some(top) = rows.iter().position(|&row| row != 0) else { return Ok(None) };
        let bottom = rows.iter().rposition(|&row| row != 0).unwrap_or(top);
        let rows = &mut rows[top..=bottom];
        let left = rows.iter().fold(0, |any, row| any | row).trailing_zeros();
        rows.iter_mut().for_each(|row| *row >>= left);
        let (x, y) = (x + i64::from(left), y + top as i64);
        if let Some(answer) = self.look_up(rows, (x, y), longest) {
            return Ok(answer);
        }
        let cells = (y..).zip(rows).flat_map(|(y, row)| {
            crate::basics::bits::ones(*row).map(move |column| Cell { x: x + column as i64, y, state: 1 })
        });
        self.recognise(&Vec::from_iter(cells), longest, stop)
    }

    /// The answer for the cells with this `key` and `corner`, if it is known.
    #[inline]
    fn look_up(&self, key: &[u64], corner: (i64, i64), longest: usize) -> Option<Option<PlacedCluster>> {
        match self.entries.get(key)? {
            Entry::Repeats(placed) => {
                Some((placed.velocity().period <= longest).then(|| placed.moved(corner, 0)))
            }
            Entry::NoRepeatWithin(tried) => (*tried >= longest).then_some(None),
        }
    }

    /// The cluster that goes through the phases of `object`, in its place.
    pub fn learn(&mut self, object: Object) -> PlacedCluster {
        let (key, bounds) = key_of(&object.phases[0]);
        if let Some(Some(placed)) = self.look_up(&key, (bounds.left, bounds.top), usize::MAX) {
            return placed;
        }
        self.make_room(object.size());
        let cluster = Cluster::new(object);
        // A large cluster is seldom met again in another phase, and its keys are long.
        let count = if is_rows(&key) { cluster.object.period() } else { 1 };
        for (age, cells) in (0..).zip(&cluster.object.phases[..count]).step_by(self.facts.parity_period) {
            let (key, Area { left, top, .. }) = key_of(cells);
            let placed = PlacedCluster { cluster: cluster.clone(), x: -left, y: -top, age };
            self.entries.insert(key, Entry::Repeats(placed));
        }
        PlacedCluster::new(cluster, 0, 0)
    }

    fn make_room(&mut self, cells: usize) {
        if self.cells_held > MOST_CELLS_HELD {
            (self.entries, self.cells_held) = Default::default();
        }
        self.cells_held += cells;
    }

    /// The objects that a census counts in a cluster, each in its place.
    pub fn parts(&mut self, placed: &PlacedCluster, stop: Stop<'_>) -> Result<Vec<PlacedCluster>> {
        Ok(match self.split(&placed.cluster, stop)? {
            [] => vec![placed.clone()],
            parts => parts.iter().map(|part| part.moved((placed.x, placed.y), placed.age)).collect(),
        })
    }

    fn split<'c>(&mut self, cluster: &'c Cluster, stop: Stop<'_>) -> Result<&'c [PlacedCluster]> {
        if let Some(parts) = cluster.parts.get() {
            return Ok(parts);
        }
        check_room(cluster.object.size())?;
        let mut parts = split(&cluster.object, &self.facts, stop)?;
        if parts.len() == 1 {
            parts.clear();
        }
        Ok(cluster.parts.get_or_init(|| parts.into_iter().map(|part| self.learn(part)).collect()))
    }

    /// The apgcodes of those objects.
    #[inline]
    pub fn codes<'c>(&mut self, cluster: &'c Cluster, stop: Stop<'_>) -> Result<&'c [Arc<str>]> {
        if let Some(codes) = cluster.codes.get() {
            return Ok(codes);
        }
        let codes = self.find_codes(cluster, stop)?;
        Ok(cluster.codes.get_or_init(|| codes))
    }

    #[cold]
    fn find_codes(&mut self, cluster: &Cluster, stop: Stop<'_>) -> Result<Vec<Arc<str>>> {
        check_room(cluster.object.size())?;
        // It may have been met in another orientation, which saves splitting it.
        for orientation in &self.facts.orientations {
            stop.check()?;
            let (key, _) = key_of(&orientation.apply_to_all(&cluster.object.phases[0]));
            if let Some(Entry::Repeats(turned)) = self.entries.get(&key)
                && let Some(codes) = turned.cluster.codes.get()
            {
                return Ok(codes.clone());
            }
        }
        let mut codes = Vec::new();
        for part in self.split(cluster, stop)? {
            codes.extend_from_slice(self.codes(&part.cluster, stop)?);
        }
        if codes.is_empty() {
            codes.push((self.code_of)(&cluster.object, &self.facts).into());
        }
        Ok(codes)
    }

    pub fn census(&mut self, objects: &[PlacedCluster], stop: Stop<'_>) -> Result<Census> {
        let mut census = Census::default();
        for placed in objects {
            self.codes(&placed.cluster, stop)?.iter().for_each(|code| census.add(code, 1));
        }
        Ok(census)
    }
}

/// What the sorted `cells` are known by, wherever they are, and their bounding box.
///
/// Live cells that fit in 64×64 are known by their rows of bits. Any others are known by a 0, with which no rows start,
/// and then the place and the state of each.
fn key_of(cells: &[Cell]) -> (Box<[u64]>, Area) {
    let bounds = shape::bounds(cells);
    let from_the_corner = cells.iter().map(|cell| cell.shifted(-bounds.left, -bounds.top));
    if bounds.width().max(bounds.height()) > 64 || cells.iter().any(|cell| cell.state > 1) {
        let numbers = from_the_corner.flat_map(|cell| [cell.x as u64, cell.y as u64, cell.state.into()]);
        return ([0].into_iter().chain(numbers).collect(), bounds);
    }
    let mut rows = vec![0; bounds.height() as usize];
    from_the_corner.for_each(|cell| rows[cell.y as usize] |= 1 << cell.x);
    (rows.into(), bounds)
}

fn is_rows(key: &[u64]) -> bool {
    key[0] != 0
}
