//! Picking out the objects in a pattern of which a part is still active.
//!
//! Cells that touch make a piece. A piece that repeats when it is alone is taken for an object. One that does not, such
//! as half of a beacon, is joined to what is near it, and tried again. This is only a good guess: nothing here shows
//! that the objects leave each other alone.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::ash::{AshContext, Cluster, PlacedCluster};
use crate::analysis::object::{self, Object};
use crate::basics::Result;
use crate::shape::{self, Cell, UnionFind};

/// How far a piece that does not repeat reaches for others in each round, in multiples of the rule's range.
const REACHES: [i64; 4] = [2, 4, 8, 16];

/// A piece with a longer period, or more cells, is left among the rest.
const LONGEST_PERIOD: usize = 256;
const LARGEST_PIECE: usize = 2000;

/// With more cells than this in the rest, they are not joined up and tried again.
pub(super) const LARGEST_REST: usize = 100_000;

pub(in crate::analysis) struct Pieces {
    pub objects: Vec<PlacedCluster>,
    /// The other cells, sorted.
    pub rest: Vec<Cell>,
}

/// Takes apart the sorted `cells`, which are at an even generation if that matters. An object counts only if it `lasts`.
pub(super) fn take_apart(
    cells: &[Cell],
    lasts: impl Fn(&PlacedCluster) -> bool,
    context: &mut AshContext<'_>,
) -> Result<Pieces> {
    let range = context.setting.rule.range() as i64;
    let (mut pieces, mut tried) = (UnionFind::new(cells.len()), FxHashMap::default());
    let (mut reaches, mut reach, mut loose) = (REACHES.into_iter(), 1, Vec::from_iter(0..cells.len()));
    loop {
        for (count, &index) in loose.iter().enumerate() {
            context.stop.check_now_and_then(count)?;
            shape::indices_in(cells, shape::bounds(&cells[index..=index]).grown(reach * range))
                .for_each(|other| pieces.join(index, other));
        }
        let (piece_of, count) = pieces.clone().numbered();
        let mut members = vec![Vec::new(); count];
        piece_of.iter().enumerate().for_each(|(index, &piece)| members[piece as usize].push(index));

        let mut objects = Vec::new();
        loose.clear();
        for members in members {
            let (first, (x, y)) =
                shape::at_origin(&Vec::from_iter(members.iter().map(|&index| cells[index])));
            if !tried.contains_key(&first) {
                tried.insert(first.clone(), follow(first.clone(), context)?);
            }
            match tried[&first].clone().map(|cluster| PlacedCluster::new(cluster, x, y)).filter(&lasts) {
                Some(object) => objects.push(object),
                None => loose.extend(members),
            }
        }
        match reaches.next() {
            Some(farther) if (1..=LARGEST_REST).contains(&loose.len()) => reach = farther,
            _ => {
                loose.sort_unstable();
                return Ok(Pieces { objects, rest: loose.into_iter().map(|index| cells[index]).collect() });
            }
        }
    }
}

/// The cluster that starts as `first`, if that repeats when it is alone.
fn follow(
    first: Vec<Cell>,
    AshContext { prover, setting, stop }: &mut AshContext<'_>,
) -> Result<Option<Arc<Cluster>>> {
    if first.len() > LARGEST_PIECE {
        return Ok(None);
    }
    if let Some(cluster) = prover.known(&first) {
        return Ok((cluster.object.period() <= LONGEST_PERIOD).then_some(cluster));
    }
    let period = object::period_alone(&first, LONGEST_PERIOD, |_, _| true, setting, *stop)?;
    period.map(|period| prover.learn(Object::record(first, period, setting, *stop)?, *stop)).transpose()
}
