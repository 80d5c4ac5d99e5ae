//! The census of one pattern that repeats as a whole, in which a bi-block is two blocks.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Result;
use crate::analysis::Census;
use crate::analysis::object::{Catalogue, Envelope, MOST_CELLS_IN_ALL_PHASES, Object, RuleFacts, check_room};
use crate::driver::Stop;

// Splitting a cluster takes far longer than finding its code does, and the time grows with the square of its
// population. These keep it to a fraction of a second. They are for a neighbourhood of nine cells, and shrink for more.
const MOST_POPULATION: usize = 100_000;
pub(super) const MOST_POPULATION_OF_A_CLUSTER: usize = 2_000;
const MOST_CELLS_TO_SPLIT: usize = 200_000;

/// The objects that make up `whole`, as the census of ash counts them. `None` if it is too large to take apart.
pub(super) fn parts(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<Option<Census>> {
    let scaled = |most: usize| most * 9 / facts.neighbourhood.len().max(9);
    if whole.phases[0].len() > scaled(MOST_POPULATION) || whole.size() > scaled(MOST_CELLS_IN_ALL_PHASES) {
        return Ok(None);
    }
    check_room(whole.size())?;
    let (mut catalogue, mut room, mut objects) =
        (Catalogue::under(&facts.rule), scaled(MOST_CELLS_TO_SPLIT), Vec::new());
    let mut distinct = FxHashSet::default();
    for object in clusters(whole, facts, stop)? {
        let (size, population) = (object.size(), object.phases[0].len());
        let placed = catalogue.learn(object);
        if distinct.insert(Arc::as_ptr(&placed.cluster)) {
            if size > room || population > scaled(MOST_POPULATION_OF_A_CLUSTER) {
                return Ok(None);
            }
            room -= size;
        }
        objects.push(placed);
    }
    catalogue.census(&objects, stop).map(Some)
}

/// Groups of cells that never have a neighbour in common, each with its own period.
fn clusters(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<Vec<Object>> {
    // A ship's loose spark would seem to be a cluster of its own, and would not repeat.
    if whole.moves() {
        return Ok(vec![Object { phases: whole.phases.clone(), ..*whole }]);
    }
    let mut envelope = Envelope::of(whole.phases.iter().flatten().copied());
    let clusters = envelope.clusters(facts.reach());
    // Each cluster's phases, with the first again at the end.
    let mut histories = vec![Vec::new(); clusters.count];
    for time in 0..=whole.period() {
        stop.check()?;
        let shares = clusters.share_out(whole.at(time as i64), |&cell| cell);
        histories.iter_mut().zip(shares).for_each(|(phases, cells)| phases.push(cells));
    }
    let object =
        |phases: &Vec<_>| Object::among(phases, facts).expect("a cluster repeats when the whole does");
    Ok(histories.iter().map(object).collect())
}
