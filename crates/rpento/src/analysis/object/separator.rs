//! Sharing out a pattern's cells among objects, while a part of it may still be active.
//!
//! Cells that touch make a group, and most objects are one such group. The groups that are left over, such as the halves
//! of a beacon, are joined to each other from farther and farther away, and tried again. Each is also tried with the
//! objects near it, since a queen bee needs its blocks. A group that repeats when it is alone is split as a census would
//! split it, and each part is then held to the run of the whole pattern.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::Catalogue;
use super::cluster::PlacedCluster;
use super::meetings::Velocity;
use super::run::Run;
use crate::basics::Result;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::pattern::Cells;
use crate::shape::{self, Cell};

/// How far a group reaches for others in each round, in multiples of the rule's range.
const REACHES: [i64; 8] = [1, 2, 3, 4, 6, 8, 12, 16];

/// A few cells that are still left over get these rounds too, for the sake of a ship with much space in it.
const LONG_REACHES: [i64; 2] = [32, 64];

/// A group of more cells is not tried. Splitting one takes quadratic time.
const LARGEST_GROUP: usize = 2000;

/// What is asked of some cells that repeat when they are alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standard {
    /// Nothing more, so they may be about to meet something.
    Any,
    /// In their next period, each cell that sees them goes on just as it would if they were alone.
    Undisturbed,
    /// They are still there after so many generations.
    Lasting(usize),
}

#[derive(Default)]
pub(crate) struct Pieces {
    /// A census would split none of them.
    pub objects: Vec<PlacedCluster>,
    /// The other cells, sorted.
    pub rest: Vec<Cell>,
}

pub(crate) struct Separator<'a> {
    catalogue: &'a mut Catalogue,
    longest_period: usize,
    standard: Standard,
    stop: Stop<'a>,
    /// They are sorted.
    cells: &'a [Cell],
    futures: Futures,
    /// For each cell, the number of its object.
    owners: Vec<Option<u32>>,
    /// One that has become a part of a larger one is taken out.
    objects: Vec<Option<PlacedCluster>>,
    /// The groups that have been tried since the first round, by their first loose cell, their size, and the velocity of the objects added to them.
    tried: FxHashSet<(usize, usize, Option<Velocity>)>,
    /// The indices of the cells of each part that has fallen short of the standard.
    rejected: FxHashSet<Vec<usize>>,
}

/// The whole pattern, and what it is at some later generations.
struct Futures {
    start: Cells,
    setting: Arc<Setting>,
    runs: FxHashMap<i64, Run>,
}

impl Futures {
    fn at(&mut self, generation: i64, stop: Stop<'_>) -> Result<&Run> {
        if !self.runs.contains_key(&generation) {
            let mut run = Run::new(&self.start, &self.setting, stop)?;
            run.advance_to(generation, stop)?;
            self.runs.insert(generation, run);
        }
        Ok(&self.runs[&generation])
    }
}

impl<'a> Separator<'a> {
    pub const USUAL_LONGEST_PERIOD: usize = 256;

    /// For the sorted `cells` that are seen of the whole `start` of a run whose `setting` may have a grid. It is at an even
    /// generation if that matters.
    pub fn new(
        cells: &'a [Cell],
        (start, setting): (Cells, Arc<Setting>),
        longest_period: usize,
        standard: Standard,
        catalogue: &'a mut Catalogue,
        stop: Stop<'a>,
    ) -> Self {
        let (futures, owners) =
            (Futures { start, setting, runs: FxHashMap::default() }, vec![None; cells.len()]);
        let (objects, tried, rejected) = Default::default();
        Self { catalogue, longest_period, standard, stop, cells, futures, owners, objects, tried, rejected }
    }

    /// Takes apart the sorted `cells` of a pattern on the plane. An object has to last for so many `generations`.
    pub fn lasting(
        cells: &[Cell],
        generations: usize,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Pieces> {
        let whole = (shape::to_cells(cells), catalogue.setting.clone());
        Separator::new(
            cells,
            whole,
            Self::USUAL_LONGEST_PERIOD,
            Standard::Lasting(generations),
            catalogue,
            stop,
        )
        .separate()
    }

    pub fn separate(mut self) -> Result<Pieces> {
        let (mut loose, range) =
            (Vec::from_iter(0..self.cells.len()), self.catalogue.facts.rule.range() as i64);
        for reach in REACHES.into_iter().chain(LONG_REACHES) {
            if reach < LONG_REACHES[0] || loose.len() <= LARGEST_GROUP {
                self.round(&mut loose, reach * range, reach > 1)?;
            }
        }
        let rest = self.cells.iter().zip(&self.owners).filter(|(_, owner)| owner.is_none());
        let rest = rest.map(|(cell, _)| *cell).collect();
        Ok(Pieces { objects: self.objects.into_iter().flatten().collect(), rest })
    }

    /// Groups the `loose` cells that are within `reach` of each other, and leaves those that are still worth trying.
    fn round(&mut self, loose: &mut Vec<usize>, reach: i64, may_add_objects: bool) -> Result<()> {
        let places = Vec::from_iter(loose.iter().map(|&index| (self.cells[index].y, self.cells[index].x)));
        let (group_of, _) = shape::components(&places, reach);
        let mut by_group = Vec::from_iter(group_of.into_iter().zip(loose.drain(..)));
        by_group.sort_unstable();

        // Each candidate has a stretch of the indices, which are those of its cells.
        let (mut candidates, mut indices, mut group) = (Vec::new(), Vec::new(), Vec::new());
        for (count, members) in by_group.chunk_by(|a, b| a.0 == b.0).enumerate() {
            self.stop.check_now_and_then(count)?;
            if members.len() > LARGEST_GROUP {
                continue;
            }
            group.clear();
            group.extend(members.iter().map(|&(_, index)| index));
            loose.extend(&group);
            let neighbours = if may_add_objects { self.objects_near(&group, reach) } else { BTreeMap::new() };
            let additions = neighbours.into_iter().map(|(velocity, cells)| (Some(velocity), cells));
            for (velocity, mut whole) in [(None, Vec::new())].into_iter().chain(additions) {
                whole.extend(&group);
                whole.sort_unstable();
                if whole.len() > LARGEST_GROUP
                    || may_add_objects && !self.tried.insert((group[0], whole.len(), velocity))
                {
                    continue;
                }
                let cells = Vec::from_iter(whole.iter().map(|&index| self.cells[index]));
                for placed in self.parts(&cells)? {
                    let start = indices.len();
                    indices
                        .extend(placed.at(0).map(|cell| whole[cells.partition_point(|other| *other < cell)]));
                    // An object that was added, and has stayed as it was, needs no second look.
                    let own = &indices[start..];
                    if own.iter().any(|&index| self.owners[index].is_none()) && !self.rejected.contains(own) {
                        candidates.push((Some(placed), start..indices.len()));
                    } else {
                        indices.truncate(start);
                    }
                }
            }
        }
        self.hold_to_the_standard(Vec::from_iter(candidates.iter_mut().map(|(placed, _)| placed)))?;

        let first_new = self.objects.len() as u32;
        for (placed, own) in candidates {
            let own = &indices[own];
            match placed {
                Some(placed) if own.iter().all(|&index| self.owners[index] < Some(first_new)) => {
                    self.accept(placed, own)
                }
                // It shares an object with another of this round.
                Some(_) => {}
                None => _ = self.rejected.insert(own.to_vec()),
            }
        }
        loose.retain(|&index| self.owners[index].is_none());
        loose.sort_unstable();
        Ok(())
    }

    /// The parts of the sorted `cells`, if those repeat when they are alone.
    ///
    /// Most groups in chaos are soon disturbed. Looking for that after 1, 4, 16 and so on generations saves following
    /// them for the longest period.
    fn parts(&mut self, cells: &[Cell]) -> Result<Vec<PlacedCluster>> {
        let Self { catalogue, futures, standard, stop, .. } = self;
        let is_due = |time: i64| *standard != Standard::Any && time == 1 << (time.ilog2() & !1);
        let is_hopeful = |alone: &Run| {
            Ok(!is_due(alone.generation) || futures.at(alone.generation, *stop)?.has(alone.cells()))
        };
        let Some(placed) = catalogue.recognise_while(cells, self.longest_period, is_hopeful, *stop)? else {
            return Ok(Vec::new());
        };
        for time in (1..=placed.velocity().period as i64).filter(|&time| is_due(time)) {
            if !futures.at(time, *stop)?.has(placed.at(time)) {
                return Ok(Vec::new());
            }
        }
        catalogue.parts(&placed, *stop)
    }

    /// Takes out those `candidates` that fall short of it.
    fn hold_to_the_standard(&mut self, mut candidates: Vec<&mut Option<PlacedCluster>>) -> Result<()> {
        if candidates.is_empty() || self.standard == Standard::Any {
            return Ok(());
        } else if let Standard::Lasting(generations) = self.standard {
            let real = self.futures.at(generations as i64, self.stop)?;
            for candidate in candidates {
                candidate.take_if(|placed| !real.has(placed.at(real.generation)));
            }
            return Ok(());
        }
        let mut real = Run::new(&self.futures.start, &self.futures.setting, self.stop)?;
        while !candidates.is_empty() {
            let time = real.generation;
            real.advance(1, self.stop)?;
            // For each object and age, the next states of all the cells that see it.
            let mut next_states = FxHashMap::default();
            for (count, candidate) in candidates.iter_mut().enumerate() {
                self.stop.check_now_and_then(count)?;
                candidate.take_if(|PlacedCluster { cluster, x, y, age }| {
                    let (_, states) = next_states.entry((Arc::as_ptr(cluster), *age)).or_insert_with(|| {
                        let [now, next] =
                            [0, 1].map(|later| Vec::from_iter(cluster.object.at(*age + time + later)));
                        let with_its_state = |(y, x)| Cell { x, y, state: shape::state_at(&next, x, y) };
                        let states = self.catalogue.facts.viewers(&now).into_iter().map(with_its_state);
                        // The cluster is held, so that no other can take its address.
                        (cluster.clone(), Vec::from_iter(states))
                    });
                    !real.has(states.iter().map(|cell| cell.shifted(*x, *y)))
                });
            }
            candidates.retain(|candidate| {
                candidate.as_ref().is_some_and(|placed| placed.velocity().period as i64 > real.generation)
            });
        }
        Ok(())
    }

    /// The cells of the objects that come within `reach` of the rectangle around a `group`, by their velocities.
    fn objects_near(&self, group: &[usize], reach: i64) -> BTreeMap<Velocity, Vec<usize>> {
        let bounds = shape::bounds(&Vec::from_iter(group.iter().map(|&index| self.cells[index])));
        let near = shape::indices_in(self.cells, bounds.grown(reach));
        let mut owners = Vec::from_iter(near.filter_map(|index| self.owners[index]));
        owners.sort_unstable();
        owners.dedup();
        let mut by_velocity = BTreeMap::<_, Vec<_>>::new();
        for placed in owners.into_iter().filter_map(|owner| self.objects[owner as usize].as_ref()) {
            let velocity = placed.velocity().in_lowest_terms();
            by_velocity.entry(velocity).or_default().extend(placed.at(0).map(|cell| self.index_of(cell)));
        }
        by_velocity
    }

    fn index_of(&self, cell: Cell) -> usize {
        self.cells.partition_point(|other| *other < cell)
    }

    /// Gives the cells at these `indices` to a new object, and drops any older one that had some of them.
    fn accept(&mut self, placed: PlacedCluster, indices: &[usize]) {
        for &index in indices {
            if let Some(older) = self.owners[index].and_then(|owner| self.objects[owner as usize].take()) {
                for cell in older.at(0) {
                    let index = self.index_of(cell);
                    self.owners[index] = None;
                }
            }
            self.owners[index] = Some(self.objects.len() as u32);
        }
        self.objects.push(Some(placed));
    }
}
