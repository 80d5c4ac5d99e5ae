//! The *envelope* of a run is the places that are alive at some time in it.
//!
//! Two cells can affect each other only if some cell sees both. So if the envelope falls into clusters that are farther
//! apart than that, each has gone on just as it would have alone.

use super::run::Run;
use crate::shape::{self, Cell, Places};

#[derive(Default)]
pub(crate) struct Envelope {
    seen: Places,
    /// Each `(y, x)` once.
    places: Vec<(i64, i64)>,
}

impl Envelope {
    pub fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut envelope = Self::default();
        cells.into_iter().for_each(|cell| envelope.add(cell.x, cell.y));
        envelope
    }

    fn add(&mut self, x: i64, y: i64) {
        if self.seen.insert(x, y) {
            self.places.push((y, x));
        }
    }

    /// Adds the cells that the last step of a `run` changed, and says how many they were.
    pub fn add_changes(&mut self, run: &Run) -> usize {
        let mut changes = 0;
        run.tiled.for_each_change(|x, y, _| {
            self.add(x, y);
            changes += 1;
        });
        changes
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Each place, as a live cell.
    pub fn cells(&self) -> Vec<Cell> {
        self.places.iter().map(|&(y, x)| Cell { x, y, state: 1 }).collect()
    }

    /// Puts any two places that are within `reach` of each other in one cluster.
    pub fn clusters(&mut self, reach: i64) -> Clusters<'_> {
        self.places.sort();
        let (numbers, count) = shape::components(&self.places, reach);
        Clusters { places: &self.places, numbers, count }
    }
}

pub(crate) struct Clusters<'a> {
    places: &'a [(i64, i64)],
    /// That of each place's cluster.
    numbers: Vec<u32>,
    pub count: usize,
}

impl Clusters<'_> {
    /// The number of the cluster that has `(x, y)`, if any has.
    pub fn at(&self, x: i64, y: i64) -> Option<usize> {
        self.places.binary_search(&(y, x)).ok().map(|index| self.numbers[index] as usize)
    }

    /// For each cluster, those `things` whose `place` is in it. They keep their order, and all must be in the envelope.
    pub fn share_out<T>(
        &self,
        things: impl IntoIterator<Item = T>,
        place: impl Fn(&T) -> Cell,
    ) -> Vec<Vec<T>> {
        let mut shares = Vec::from_iter((0..self.count).map(|_| Vec::new()));
        for thing in things {
            let Cell { x, y, .. } = place(&thing);
            shares[self.at(x, y).expect("it is in the envelope")].push(thing);
        }
        shares
    }
}
