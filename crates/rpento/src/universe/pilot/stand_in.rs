//! An engine that is tried in the place of another, where counting cannot tell which is faster.
//!
//! The list of changes stands in for tiles, and tiles for a small dense board, which is mostly halo. A stand-in stays
//! for as long as it is clearly faster than the other was, and meanwhile is the one that HashLife has to beat.

use super::{CLEAR_GAIN, Pilot};
use crate::engine::changes::Changes;
use crate::engine::tiled::Tiled;
use crate::engine::{Engine, Setting};
use crate::pattern::Cells;
use crate::universe::estimates::{bytes_as_tiles, seconds_to_list, seconds_to_read_list};

/// The most cells, live or dead, in the rectangle of a list of changes.
const LARGEST_LISTED: f64 = 3e7;

/// The most cells in a board on which tiles are tried however busy it is.
const SMALL_BOARD: f64 = 1e5;

#[derive(Clone, Copy)]
pub(super) struct StandIn {
    pub engine: Engine,
    /// The engine that it has replaced, and the rate below which it gives way to that again.
    replaced: Engine,
    least_rate: f64,
    /// Whether it passed its last review. If so it may fail one, since the machine may have been busy.
    has_credit: bool,
}

impl Pilot {
    pub(super) fn is_worth_listing(&self, tiled: &Tiled, setting: &Setting, left: f64) -> bool {
        self.may_take_stand_in() && self.may_use(Engine::Changes, setting) && {
            let ((width, height), seconds_left) = (tiled.spread(), self.seconds_left(left));
            // The margins about double the rectangle.
            let rectangle = 2.0 * width * height;
            rectangle < LARGEST_LISTED
                && seconds_to_list(rectangle, tiled.area()) < self.allowance(seconds_left)
                && 8.0 * seconds_to_read_list(rectangle) < seconds_left
        }
    }

    pub(super) fn is_worth_tiling(&self, area: f64, setting: &Setting) -> bool {
        let has_room = 4.0 * bytes_as_tiles(SMALL_BOARD, setting) < setting.memory as f64;
        let is_small = setting.grid.topology.is_finite() && area < SMALL_BOARD;
        is_small && has_room && self.clock > 2e-3 && self.may_take_stand_in()
    }

    /// Whether the rectangle outweighs the work that is `left`. A short run is mostly followed by a look at the cells,
    /// which the pilot does not time.
    pub(super) fn is_a_burden(&self, changes: &Changes, left: f64) -> bool {
        let area = changes.area();
        area > LARGEST_LISTED
            || self.stand_in.is_none_or(|stand_in| left / stand_in.least_rate < seconds_to_read_list(area))
    }

    /// The stand-in that can take `cells` back from HashLife, if there is one.
    pub(super) fn stand_in_for(&self, cells: &Cells, setting: &Setting) -> Option<Engine> {
        let engine = self.stand_in?.engine;
        let fits = engine != Engine::Changes || Changes::rect_for(cells).area().to_f64() < LARGEST_LISTED;
        (fits && self.may_use(engine, setting)).then_some(engine)
    }

    fn may_take_stand_in(&self) -> bool {
        self.clock > 8.0 * self.stand_in_changed && self.to_beat.is_none()
    }

    pub(super) fn take_stand_in(
        &mut self,
        engine: Engine,
        replaced: Engine,
        why: &str,
    ) -> Option<(Engine, String)> {
        let (rate, _) = self.direct?;
        // A small gain by the list is worth less than the allowance that it takes from HashLife.
        let least_rate = rate * if engine == Engine::Changes { 3.0 } else { CLEAR_GAIN };
        (self.stand_in, self.stand_in_changed) =
            (Some(StandIn { engine, replaced, least_rate, has_credit: false }), self.clock);
        self.growth = 0.0;
        Some((engine, why.into()))
    }

    pub(super) fn let_stand_in_go(&mut self) {
        (self.stand_in, self.stand_in_changed) = (None, self.clock);
    }

    pub(super) fn review_stand_in(
        &mut self,
        area: f64,
        setting: &Setting,
        left: f64,
    ) -> Option<(Engine, String)> {
        let (stand_in, (rate, _)) = self.stand_in.as_mut().zip(self.direct)?;
        let StandIn { engine, replaced, least_rate, has_credit } = *stand_in;
        stand_in.has_credit = rate >= least_rate;
        if rate < least_rate && !has_credit && self.may_use(replaced, setting) {
            self.let_stand_in_go();
            return Some((replaced, format!("{engine} does only {rate:.0} generations a second")));
        }
        self.consider_hash(area, setting, left)
    }
}
