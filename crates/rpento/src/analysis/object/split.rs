//! Splitting a cluster into the objects that a census counts: the most parts that would each go on as they do
//! if the others were taken away.
//!
//! A live cell belongs with the live cells that it came from. That makes *islands* in space and time. Islands can
//! affect each other in only one way: together they keep a cell dead that would be born beside some of them alone.
//! The two halves of an aircraft carrier do. The two blocks of a bi-block do not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::RuleFacts;
use super::phases::Object;
use crate::basics::Result;
use crate::driver::Stop;
use crate::shape::{Cell, UnionFind};
use crate::sys::budget;

/// The search for the best split stops improving on it after this many tries.
const MOST_TRIES: u32 = 2000;

/// A cell that stays dead, as the parity of the generation and the live cells that it sees.
type Site = (usize, Vec<Neighbour>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Neighbour {
    offset: (i32, i32),
    state: u8,
    /// At first the number of a cell, and then that of its island.
    owner: usize,
}

/// The parts, each where it is in the whole.
pub(super) fn split(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<Vec<Object>> {
    let (parts, had_a_choice) = split_as_it_lies(whole, facts, stop)?;
    if had_a_choice && parts.len() > 1 {
        // Two splits may be as good as each other, and which is found must not depend on how the cluster lies.
        let (start, orientation) = whole.standard_position(facts);
        let (parts, _) = split_as_it_lies(&whole.starting_at(start).oriented(orientation), facts, stop)?;
        return Ok(parts
            .iter()
            .map(|part| part.oriented(orientation.inverse()).starting_at(-start))
            .collect());
    }
    Ok(parts)
}

/// Also says whether there was any choice in how to split it.
fn split_as_it_lies(whole: &Object, facts: &RuleFacts, stop: Stop<'_>) -> Result<(Vec<Object>, bool)> {
    // The cells of all the phases are numbered in one series. These are the numbers at which the phases start.
    let firsts: Vec<usize> =
        whole.phases.iter().scan(0, |sum, cells| Some(std::mem::replace(sum, *sum + cells.len()))).collect();
    let period = whole.period();
    let (mut islands, mut sites) = (UnionFind::new(whole.size()), Vec::new());
    for (time, cells) in whole.phases.iter().enumerate() {
        // Each cell is in the list of each of its neighbours, and lists have up to twice the room that they use.
        let entries = cells.len() * facts.neighbourhood.len();
        budget::check(entries.saturating_mul(2 * size_of::<Neighbour>()), "a map of an object's cells")?;
        let mut seen: FxHashMap<(i64, i64), Vec<Neighbour>> = FxHashMap::default();
        for (owner, cell) in (firsts[time]..).zip(cells) {
            stop.check_now_and_then(owner)?;
            for &offset in &facts.neighbourhood {
                budget::check_growth(&seen, "a map of an object's cells")?;
                let viewer = (cell.x - i64::from(offset.0), cell.y - i64::from(offset.1));
                seen.entry(viewer).or_default().push(Neighbour { offset, state: cell.state, owner });
            }
        }
        for (child, cell) in (firsts[(time + 1) % period]..).zip(whole.at(time as i64 + 1)) {
            seen.remove(&(cell.x, cell.y))
                .into_iter()
                .flatten()
                .for_each(|parent| islands.join(child, parent.owner));
        }
        let is_shared = |around: &Vec<Neighbour>| {
            around.iter().any(|other| islands.find(other.owner) != islands.find(around[0].owner))
        };
        sites.extend(seen.into_values().filter(is_shared).map(|around| (time % facts.parity_period, around)));
    }

    let (island_of, count) = islands.numbered();
    sites
        .iter_mut()
        .flat_map(|(_, around)| around)
        .for_each(|neighbour| neighbour.owner = island_of[neighbour.owner] as usize);
    let mut sites = Vec::from_iter(FxHashSet::from_iter(sites));
    sites.sort_unstable();
    let mut splitter =
        Splitter { sites, facts, stop, part_of_island: vec![0; count], most_parts: 1, tries: 0 };
    splitter.improve(UnionFind::new(count), count)?;

    // Each part's phases, with the first again at the end.
    let mut parts = vec![vec![Vec::new(); period + 1]; splitter.most_parts];
    for time in 0..=period {
        for (number, cell) in (firsts[time % period]..).zip(whole.at(time as i64)) {
            parts[splitter.part_of_island[island_of[number] as usize] as usize][time].push(cell);
        }
    }
    let object =
        |phases: Vec<Vec<Cell>>| Object::among(&phases, facts).expect("a part repeats when the whole does");
    Ok((parts.into_iter().map(object).collect(), splitter.tries > 0))
}

/// A branch and bound search for the most parts.
struct Splitter<'a> {
    sites: Vec<Site>,
    facts: &'a RuleFacts,
    stop: Stop<'a>,
    /// The best split so far.
    part_of_island: Vec<u32>,
    most_parts: usize,
    tries: u32,
}

impl Splitter<'_> {
    /// Joins `parts`, of which there are `count`, in each way that could make them independent.
    fn improve(&mut self, mut parts: UnionFind, mut count: usize) -> Result<()> {
        while count > self.most_parts {
            self.stop.check()?;
            let Some((dependent, suppressors)) = self.most_constrained(&mut parts) else {
                (self.part_of_island, self.most_parts) = parts.numbered();
                return Ok(());
            };
            count -= 1;
            for &suppressor in &suppressors[1..] {
                self.tries += 1;
                if self.tries < MOST_TRIES {
                    let mut parts = parts.clone();
                    parts.join(dependent, suppressor);
                    crate::sys::descend(self.tries, || self.improve(parts, count))?;
                }
            }
            parts.join(dependent, suppressors[0]);
        }
        Ok(())
    }

    /// A part beside which, if it were alone, a cell would be born, and the other parts that see that cell.
    /// It has to be joined to one of them, so the fewer they are the better.
    fn most_constrained(&self, parts: &mut UnionFind) -> Option<(usize, Vec<usize>)> {
        let mut most_constrained: Option<(usize, Vec<usize>)> = None;
        for (parity, around) in &self.sites {
            let owners: Vec<usize> = around.iter().map(|neighbour| parts.find(neighbour.owner)).collect();
            let mut present = owners.clone();
            present.sort_unstable();
            present.dedup();
            if present.len() == 1
                || most_constrained.as_ref().is_some_and(|(_, suppressors)| suppressors.len() < present.len())
            {
                continue;
            }
            let gives_birth = |part: &usize| {
                let own = around.iter().zip(&owners).filter(|(_, owner)| *owner == part);
                let at = |dx, dy| {
                    own.clone().find(|(cell, _)| cell.offset == (dx, dy)).map_or(0, |(cell, _)| cell.state)
                };
                self.facts.rule.next_stored_state(*parity, at) != 0
            };
            if let Some(index) = present.iter().position(gives_birth) {
                most_constrained = Some((present.remove(index), present));
            }
        }
        most_constrained
    }
}
