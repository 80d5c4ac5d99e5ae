//! The census of one pattern that repeats as a whole, in which a bi-block is two blocks.

use super::Census;
use super::ash::AshProver;
use super::object::{MOST_CELLS_IN_ALL_PHASES, Object, RuleFacts, check_room};
use crate::Result;
use crate::driver::Stop;
use crate::shape::{self, Cell};

// Splitting a cluster takes far longer than finding its code does, and the time grows with the square of its
// population. These keep it to a fraction of a second. They are for a neighbourhood of nine cells, and shrink for more.
const MOST_POPULATION: usize = 100_000;
const MOST_POPULATION_OF_A_CLUSTER: usize = 2_000;
const MOST_CELLS_TO_SPLIT: usize = 200_000;

/// The objects that make up `whole`, as the census of ash counts them. `None` if it is too large to take apart.
pub(super) fn parts(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<Option<Census>> {
    let scaled = |most: usize| most * 9 / facts.neighbourhood.len().max(9);
    let size = |object: &Object| object.phases.iter().map(Vec::len).sum::<usize>();
    if whole.phases[0].len() > scaled(MOST_POPULATION) || size(whole) > scaled(MOST_CELLS_IN_ALL_PHASES) {
        return Ok(None);
    }
    check_room(size(whole))?;
    let (mut prover, mut census) = (AshProver::new(RuleFacts::new(&facts.rule)), Census::default());
    let mut room = scaled(MOST_CELLS_TO_SPLIT);
    for object in clusters(whole, facts, stop)? {
        let cluster = match prover.known(&object.phases[0]) {
            Some(cluster) => cluster,
            None if size(&object) > room || object.phases[0].len() > scaled(MOST_POPULATION_OF_A_CLUSTER) => {
                return Ok(None);
            }
            None => {
                room -= size(&object);
                prover.learn(object, stop)?
            }
        };
        cluster.parts.iter().for_each(|code| census.add(code, 1));
    }
    Ok(Some(census))
}

/// Groups of cells that never have a neighbour in common, each with its own period and its first cell at (0, 0).
fn clusters(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<Vec<Object>> {
    // A ship's loose spark would seem to be a cluster of its own, and would not repeat.
    if whole.moves() {
        return Ok(vec![at_origin(Object { phases: whole.phases.clone(), ..*whole })]);
    }
    let mut places = Vec::from_iter(whole.phases.iter().flatten().map(|cell| (cell.y, cell.x)));
    places.sort_unstable();
    places.dedup();
    let (cluster_of, count) = shape::components(&places, facts.reach());
    // Each cluster's phases, with the first again at the end.
    let mut clusters = vec![Vec::new(); count];
    for time in 0..=whole.period() {
        stop.check()?;
        clusters.iter_mut().for_each(|phases| phases.push(Vec::new()));
        for cell in whole.at(time as i64) {
            let place = places.partition_point(|&place| place < (cell.y, cell.x));
            clusters[cluster_of[place] as usize][time].push(cell);
        }
    }
    let object = |phases: Vec<Vec<Cell>>| {
        Object::among(&phases, facts).expect("a cluster repeats when the whole does")
    };
    Ok(clusters.into_iter().map(object).map(at_origin).collect())
}

fn at_origin(mut object: Object) -> Object {
    let Cell { x, y, .. } = object.phases[0][0];
    object.phases.iter_mut().flatten().for_each(|cell| *cell = cell.shifted(-x, -y));
    object
}
