//! Finding the objects on a bounded grid.
//!
//! A grid has a census if all that happens on it is objects of the plane, each going on as it would there. The grid
//! cannot just be cut open, since any cut may pass through an object. Instead each object is *unrolled* on its own:
//! starting from any of its cells, it is followed across the seams onto the copies of the grid that cover the plane.
//!
//! ```text
//!  the torus       unrolled
//!  O . . . O       . . . . O | O . . . .
//!  O . . . O       . . . . O | O . . . .
//! ```
//!
//! A cell belongs with the live cells that it came from. So does a dead cell that would be born beside one part if
//! another were not there: it *binds* the two. Something that meets itself round the grid is no object of the plane.
//! None of this depends on where the seams are, so neither does the census.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::object::{Catalogue, MOST_CELLS, Object, PlacedCluster, RuleFacts};
use crate::analysis::replayer::Replayer;
use crate::basics::limits;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::shape::{self, Cell};
use crate::{Error, Pattern, Result, Topology};

/// The frames in the first recording, after its first. Each later recording is twice as long.
const FIRST_RECORDING: usize = 2;

/// About what a node takes, with its share of the parts.
const BYTES_PER_NODE: usize = 200;

/// A live cell of a frame, or a dead one that binds.
struct FrameCell {
    state: u8,
    /// Where on the plane it has been put.
    unrolled: Option<(i64, i64)>,
}

/// The nodes of one generation, by their `(x, y)` on the grid.
type FrameCells = FxHashMap<(i64, i64), FrameCell>;

/// The live cells of one part on the plane, in each frame that it has any in.
type UnrolledPart = FxHashMap<usize, Vec<Cell>>;

/// The objects that make up `first`, which is at an even generation if that matters, and repeats after `period`.
/// `None` if it depends on the edges of its grid, or is too large to take apart.
pub(super) fn objects(
    replayer: &mut Replayer<'_, '_>,
    catalogue: &mut Catalogue,
    first: &Pattern,
    period: u64,
) -> Result<Option<Vec<PlacedCluster>>> {
    // A recording costs each cell in each frame, so what never changes gets a short one to itself.
    let Some((busy, quiet)) = busy_and_quiet(replayer, first, period, catalogue.facts.reach())? else {
        return Ok(None);
    };
    let Some(mut objects) = objects_by_recording(replayer, catalogue, &busy, period)? else {
        return Ok(None);
    };
    let Some(still_lifes) = objects_by_recording(replayer, catalogue, &quiet, 1)? else { return Ok(None) };
    objects.extend(still_lifes);
    Ok(Some(objects))
}

/// Whether so many `nodes` are within the `most` that are ever taken apart. If they are, but there is no memory for them,
/// it fails, so that the answer never depends on the memory.
fn is_within(nodes: usize, most: usize, setting: &Setting) -> Result<bool> {
    if nodes <= most && nodes > setting.memory / BYTES_PER_NODE {
        return Err(Error::over_memory("the census of the grid", setting.memory));
    }
    Ok(nodes <= most)
}

/// Parts `first` in two: the clusters that come within `reach` of a change at some time in the `period`, and the rest.
/// Neither ever touches the other. `None` if they are too large.
fn busy_and_quiet(
    replayer: &Replayer<'_, '_>,
    first: &Pattern,
    period: u64,
    reach: i64,
) -> Result<Option<(Pattern, Pattern)>> {
    let (topology, setting, stop) = (first.topology(), replayer.universe.setting(), replayer.control.stop());
    // Along an infinite side the whole may move, and then nothing is quiet.
    if !topology.is_finite() {
        return Ok(Some((first.clone(), first.difference(first))));
    }
    if !is_within(first.population().to_length(), MOST_CELLS, setting)? {
        return Ok(None);
    }
    let corner = first.matrix_rect();
    let Some(cells) = shape::cells_from(first, &corner, limits::EXTENT + 1) else { return Ok(None) };
    let (mut tiled, mut changed) = (Tiled::new(&first.cells, setting, stop)?, FxHashSet::default());
    for generation in 0..period {
        stop.check()?;
        tiled.step(setting, (generation % 2) as usize, 1)?;
        tiled.for_each_change_on_the_grid(|x, y| _ = changed.insert((x, y)));
        if !is_within(changed.len(), MOST_CELLS, setting)? {
            return Ok(None);
        }
    }
    let mut unreached = FxHashSet::from_iter(cells.iter().map(|cell| (cell.x, cell.y)));
    let mut to_visit = Vec::from_iter(changed);
    for visits in 0.. {
        let Some((x, y)) = to_visit.pop() else { break };
        stop.check_now_and_then(visits)?;
        let around = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (x + dx, y + dy)));
        to_visit.extend(
            around.filter_map(|(x, y)| topology.locate(x, y)).filter(|place| unreached.remove(place)),
        );
    }
    let (quiet, busy): (Vec<Cell>, Vec<Cell>) =
        cells.into_iter().partition(|cell| unreached.contains(&(cell.x, cell.y)));
    let pattern = |cells: &[Cell]| Pattern {
        cells: shape::to_cells(cells).shifted(&corner.x, &corner.y),
        ..first.clone()
    };
    Ok(Some((pattern(&busy), pattern(&quiet))))
}

/// As [`objects`], from longer and longer recordings of all the cells.
fn objects_by_recording(
    replayer: &mut Replayer<'_, '_>,
    catalogue: &mut Catalogue,
    first: &Pattern,
    period: u64,
) -> Result<Option<Vec<PlacedCluster>>> {
    let (topology, corner) = (first.topology(), first.matrix_rect());
    if first.population() == 0 {
        return Ok(Some(Vec::new()));
    }
    let most_nodes = MOST_CELLS * 9 / catalogue.facts.neighbourhood.len().max(9);

    let (mut recording, mut nodes, mut length) = (Vec::<FrameCells>::new(), 0usize, FIRST_RECORDING);
    loop {
        let mut state = replayer.after(first, recording.len() as u64)?;
        while recording.len() <= length {
            nodes = nodes.saturating_add(state.population().to_length());
            if !is_within(nodes, most_nodes, replayer.universe.setting())? {
                return Ok(None);
            }
            let Some(cells) = shape::cells_from(&state, &corner, limits::EXTENT + 1) else { return Ok(None) };
            let node = |cell: Cell| ((cell.x, cell.y), FrameCell { state: cell.state, unrolled: None });
            recording.push(cells.into_iter().map(node).collect());
            state = replayer.advance(1)?;
        }
        // The objects are taken from an even frame in the middle, when each loose spark has been seen to leave.
        let middle = length / 4 * 2;
        let Some(parts) = parts(replayer, &mut recording, topology, &catalogue.facts)? else {
            return Ok(None);
        };
        if let Some(objects) = objects_from(&parts, middle, length, &catalogue.facts) {
            // A short recording may have missed a meeting, so the objects are held to the grid's whole cycle.
            let mut state = replayer.after(first, middle as u64)?;
            let mut time = 0;
            while time <= period
                && shape::cells_from(&state, &corner, limits::EXTENT + 1)
                    == rolled_up(&objects, time as i64, topology)
            {
                (state, time) = (replayer.advance(1)?, time + 1);
            }
            if time > period && keep_together(&objects, topology) {
                let placed = |(object, place)| catalogue.learn(object).moved(place, 0);
                return Ok(Some(objects.into_iter().map(placed).collect()));
            }
        }
        // An object may take twice as long to repeat as the grid does, if it changes places with its mirror image.
        if length as u64 >= 4 * period {
            return Ok(None);
        }
        length *= 2;
    }
}

/// The parts of a recording, each of which would go on just the same if it were alone on the plane.
fn parts(
    replayer: &Replayer<'_, '_>,
    recording: &mut [FrameCells],
    topology: Topology,
    facts: &RuleFacts,
) -> Result<Option<Vec<UnrolledPart>>> {
    // Most parts are the same few objects, so each distinct frame is stepped only once.
    let mut steps: FxHashMap<(usize, Vec<Cell>), Vec<Cell>> = FxHashMap::default();
    loop {
        recording.iter_mut().flat_map(FrameCells::values_mut).for_each(|node| node.unrolled = None);
        let (mut parts, mut binding, mut is_complete) = (Vec::new(), Vec::new(), true);
        // Every cell has parents, so every part has a cell in the first frame.
        for start in Vec::from_iter(recording[0].keys().copied()) {
            if recording[0][&start].unrolled.is_some() {
                continue;
            }
            replayer.control.stop().check()?;
            let Some(part) = unroll(recording, start, topology, facts) else { return Ok(None) };
            for (&time, cells) in part.iter().filter(|(time, _)| **time + 1 < recording.len()) {
                let (moved, (x, y)) = shape::at_origin(cells);
                let alone = steps
                    .entry((time % facts.parity_period, moved))
                    .or_insert_with_key(|(_, cells)| facts.step(cells, time));
                let together = part.get(&(time + 1)).map_or(&[][..], Vec::as_slice);
                let alone = alone.iter().map(|cell| cell.shifted(x, y));
                is_complete &= alone.clone().eq(together.iter().copied());
                let unborn = alone.filter(|cell| together.binary_search(cell).is_err());
                binding.extend(unborn.map(|cell| (time + 1, topology.locate(cell.x, cell.y))));
            }
            parts.push(part);
        }
        if is_complete {
            return Ok(Some(parts));
        }
        let mut has_bound_more = false;
        for (time, place) in binding {
            // It is a dead edge that keeps this cell from being born.
            let Some(place) = place else { return Ok(None) };
            if let Entry::Vacant(entry) = recording[time].entry(place) {
                entry.insert(FrameCell { state: 0, unrolled: None });
                has_bound_more = true;
            }
        }
        if !has_bound_more {
            return Ok(None);
        }
    }
}

/// The part that has the cell at `start` in the first frame, by a flood fill through space and time.
/// `None` if it meets itself round the grid.
fn unroll(
    recording: &mut [FrameCells],
    start: (i64, i64),
    topology: Topology,
    facts: &RuleFacts,
) -> Option<UnrolledPart> {
    let mut part = UnrolledPart::default();
    // Each has a frame, a place on the plane, and whether only a live cell counts there.
    let mut to_visit = vec![(0, start, true)];
    while let Some((time, (x, y), must_live)) = to_visit.pop() {
        let node = topology.locate(x, y).and_then(|place| recording[time].get_mut(&place));
        let Some(node) = node.filter(|node| node.state != 0 || !must_live) else { continue };
        match node.unrolled.replace((x, y)) {
            Some(before) if before == (x, y) => continue,
            Some(_) => return None,
            None => {}
        }
        let state = node.state;
        let offsets = || facts.neighbourhood.iter().map(|&(dx, dy)| (i64::from(dx), i64::from(dy)));
        if time > 0 {
            to_visit.extend(offsets().map(|(dx, dy)| (time - 1, (x + dx, y + dy), true)));
        }
        if state != 0 {
            part.entry(time).or_default().push(Cell { x, y, state });
            if time + 1 < recording.len() {
                to_visit.extend(offsets().map(|(dx, dy)| (time + 1, (x - dx, y - dy), false)));
            }
        }
    }
    part.values_mut().for_each(|cells| cells.sort_unstable());
    Some(part)
}

/// An object with its first cell at (0, 0), and where that is on the plane.
type UnrolledObject = (Object, (i64, i64));

/// Each part as an object, if all repeat between the frames `first` and `last`. A part that is gone by the first
/// was a spark that had left its object before the recording began.
fn objects_from(
    parts: &[UnrolledPart],
    first: usize,
    last: usize,
    facts: &RuleFacts,
) -> Option<Vec<UnrolledObject>> {
    let object = |part: &UnrolledPart| {
        let Cell { x, y, .. } = part[&first][0];
        let phase =
            |time| Vec::from_iter(part.get(&time).into_iter().flatten().map(|cell| cell.shifted(-x, -y)));
        Some((Object::among(&Vec::from_iter((first..=last).map(phase)), facts)?, (x, y)))
    };
    parts.iter().filter(|part| part.contains_key(&first)).map(object).collect()
}

/// The sorted cells that `objects` make on the grid at `time`. `None` if one has left the grid.
fn rolled_up(objects: &[UnrolledObject], time: i64, topology: Topology) -> Option<Vec<Cell>> {
    let cells = objects.iter().flat_map(|(object, (x, y))| object.at(time).map(|cell| cell.shifted(*x, *y)));
    let on_the_grid = |cell: Cell| topology.locate(cell.x, cell.y).map(|(x, y)| Cell { x, y, ..cell });
    let mut cells: Vec<Cell> = cells.map(on_the_grid).collect::<Option<_>>()?;
    cells.sort_unstable();
    Some(cells)
}

/// Whether the objects all have the same velocity along any infinite side, as they must if the whole is to repeat.
fn keep_together(objects: &[UnrolledObject], topology: Topology) -> bool {
    objects.windows(2).all(|pair| {
        let [across, down] = pair[0].0.velocity().relative_to(pair[1].0.velocity());
        (across == 0 || topology.width().is_some()) && (down == 0 || topology.height().is_some())
    })
}
