//! A *cluster* is some cells that repeat together, and that a census may count as several objects.

use std::sync::{Arc, OnceLock};

use super::meetings::{Track, Velocity};
use super::phases::Object;
use crate::basics::Area;
use crate::shape::{self, Cell};

pub(crate) struct Cluster {
    pub object: Object,
    moving_bounds: Area,
    /// Those of each phase that has cells.
    bounds: Vec<Option<Area>>,
    /// Splitting is slow, so the [catalogue](super::catalogue) fills these in only when it is asked for them. There are
    /// no parts if it is one object.
    pub(super) parts: OnceLock<Vec<PlacedCluster>>,
    pub(super) codes: OnceLock<Vec<Arc<str>>>,
}

impl Cluster {
    pub fn new(object: Object) -> Arc<Self> {
        let bounds =
            object.phases.iter().map(|cells| (!cells.is_empty()).then(|| shape::bounds(cells))).collect();
        let (parts, codes) = Default::default();
        Arc::new(Self { moving_bounds: object.moving_bounds(), bounds, object, parts, codes })
    }
}

/// A cluster at a place and a time.
#[derive(Clone)]
pub(crate) struct PlacedCluster {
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

    pub fn velocity(&self) -> Velocity {
        self.cluster.object.velocity()
    }

    /// The same thing, moved by `(dx, dy)`, as it is so many `generations` later.
    pub fn moved(&self, (dx, dy): (i64, i64), generations: i64) -> Self {
        Self { cluster: self.cluster.clone(), x: self.x + dx, y: self.y + dy, age: self.age + generations }
    }

    /// Its cells `time` generations from now, which may be in the past, as if it had always been there.
    pub fn at(&self, time: i64) -> impl ExactSizeIterator<Item = Cell> + Clone {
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

/// The cells of some `objects` at `time`, which may be in the past, as if they had always been there.
pub(crate) fn cells_at(objects: &[PlacedCluster], time: i64) -> impl Iterator<Item = Cell> {
    objects.iter().flat_map(move |placed| placed.at(time))
}
