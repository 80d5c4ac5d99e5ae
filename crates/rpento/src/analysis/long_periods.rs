//! Proving [ash](super::ash) whose periods are too long to record.
//!
//! A recording keeps every change. This keeps only the *envelope*, which is the places that have ever been alive, and so
//! it can watch for far longer. The envelope falls into clusters, and each cluster is then run alone until it repeats.
//! One that does so without leaving its own part of the envelope can never touch another. So each is proven by its
//! own period, however long the whole pattern would take to repeat.

use rustc_hash::FxHashMap;

use super::ash::{AshProver, PlacedCluster, Verdict};
use super::object::{self, Object, sorted_cells};
use crate::basics::Result;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::pattern::Cells;
use crate::shape::{self, Cell};

/// The generations in the first watch. Each later one goes on to twice as many.
const FIRST_WATCH: usize = 64;

/// Two oscillators that lie close make one cluster, whose period is a multiple of both of theirs. So a cluster
/// is followed for this many times as long as the watch.
const WATCHES_TO_FOLLOW: usize = 16;

/// The most effort that a proof may take.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub generations: usize,
    /// Changes of a cell, over all those generations.
    pub changes: usize,
}

/// For each `(y, x)` that has been alive, the number of its cluster.
type Envelope = FxHashMap<(i64, i64), u32>;

/// Judges `cells`, which are at an even generation if that matters.
pub(super) fn examine(
    prover: &mut AshProver,
    cells: &Cells,
    setting: &Setting,
    budget: Budget,
    stop: Stop<'_>,
) -> Result<Verdict> {
    if !AshProver::has_room(cells.population().to_length(), setting) {
        return Ok(Verdict::OutOfMemory);
    }
    let (mut tiled, mut envelope) = (Tiled::new(cells, setting, stop)?, Envelope::default());
    tiled.for_each_cell(|x, y, _| _ = envelope.insert((y, x), 0));
    let (mut length, mut generation, mut changes) = (FIRST_WATCH, 0, 0);
    loop {
        // As with a recording, the cells are taken from the middle, when each loose spark has been seen to leave its ship.
        let mut middle = Vec::new();
        while generation < length {
            if generation == length / 2 {
                middle = sorted_cells(&tiled);
            }
            stop.check()?;
            tiled.step(setting, generation % 2, 1)?;
            tiled.for_each_change(|x, y, _| {
                envelope.insert((y, x), 0);
                changes += 1;
            });
            generation += 1;
            if !AshProver::has_room(envelope.len(), setting) {
                return Ok(Verdict::OutOfMemory);
            } else if changes > budget.changes {
                return Ok(Verdict::Unproven);
            }
        }
        match judge(prover, &mut envelope, &middle, length, setting, stop)? {
            Verdict::Unproven if 2 * length <= budget.generations && 2 * changes <= budget.changes => {
                length *= 2
            }
            verdict => return Ok(verdict),
        }
    }
}

/// Judges the cells from the `middle` of a watch of this `length`.
fn judge(
    prover: &mut AshProver,
    envelope: &mut Envelope,
    middle: &[Cell],
    length: usize,
    setting: &Setting,
    stop: Stop<'_>,
) -> Result<Verdict> {
    object::check_room(envelope.len())?;
    let mut places = Vec::from_iter(envelope.keys().copied());
    places.sort_unstable();
    let (cluster_of, count) = shape::components(&places, prover.facts.reach());
    envelope.extend(places.into_iter().zip(cluster_of));
    let mut clusters = vec![Vec::new(); count];
    middle.iter().for_each(|cell| clusters[envelope[&(cell.y, cell.x)] as usize].push(*cell));
    clusters.retain(|cells| !cells.is_empty());

    // Taking a cluster apart is slow, so that waits until all are known to repeat.
    let mut periods = Vec::new();
    for cells in &clusters {
        let known = prover.known(&shape::at_origin(cells).0).map(|cluster| cluster.object.period());
        let longest = (WATCHES_TO_FOLLOW * length).min(AshProver::MOST_CELLS / cells.len());
        let own = envelope.get(&(cells[0].y, cells[0].x));
        let is_own = |_, tiled: &Tiled| {
            let mut is_inside = true;
            tiled.for_each_change(|x, y, _| is_inside = is_inside && envelope.get(&(y, x)) == own);
            is_inside
        };
        periods.push(match known.filter(|&period| period <= length / 2) {
            Some(period) => period,
            None => match object::period_alone(cells, longest, is_own, setting, stop)? {
                Some(period) if !AshProver::has_room(period * cells.len(), setting) => {
                    return Ok(Verdict::OutOfMemory);
                }
                Some(period) => period,
                None => return Ok(Verdict::Unproven),
            },
        });
    }
    let mut objects = Vec::new();
    for (cells, period) in clusters.iter().zip(periods) {
        let (first, (x, y)) = shape::at_origin(cells);
        let cluster = match prover.known(&first) {
            Some(cluster) => cluster,
            None => prover.learn(Object::record(first, period, setting, stop)?, stop)?,
        };
        objects.push(PlacedCluster::new(cluster, x, y));
    }
    prover.judge_the_ships(objects, length / 2, length / 2 + 1, stop)
}
