//! `Engine::Auto`: choosing the engine, and choosing again as the pattern changes.
//!
//! The dense and the tile engine run the same kernel, so the choice between them is a matter of counting: the
//! cells of a board against those of the tiles that are awake. HashLife cannot be predicted, so it is tried. It
//! has an allowance of time that it may lose against the other engine, and keeps the pattern for as long as it
//! is either winning or within that allowance. The generations that a trial computes are never thrown away.

use std::time::{Duration, Instant};

use super::running::{Running, Spare};
use crate::control::Control;
use crate::engine::dense::Dense;
use crate::engine::tiled::{self, SIDE};
use crate::engine::{Engine, Setting};
use crate::error::{Error, ErrorKind, Result};
use crate::int::Int;
use crate::pattern::{Board, Cells};

/// A tile costs as much as this many cells of a dense board, halo and bookkeeping included.
const TILE_COST: f64 = 2.2 * (SIDE * SIDE) as f64;
/// A change of engine has to promise this gain, or the two would trade the pattern back and forth.
const CLEAR_GAIN: f64 = 1.3;
/// About the seconds that it takes to move one tile's worth of cells to another engine.
const SECONDS_TO_MOVE_A_TILE: f64 = 0.6e-6;
/// About the seconds for one generation of one tile under a cheap rule, for use until a rate is measured.
const SECONDS_FOR_A_TILE: f64 = 20e-9;

/// HashLife may lose this share of the time spent so far ...
const SHARE_OF_THE_PAST: f64 = 0.05;
/// ... and this share of the time that the other engine would still need, unless the pattern is calming down.
const SHARE_OF_THE_FUTURE: f64 = 0.04;

#[derive(Default)]
pub(super) struct Pilot {
    pub spare: Spare,
    /// The seconds spent running, and when on that clock the choice is next reviewed.
    clock: f64,
    next_review: f64,
    /// The generations run.
    generations: f64,
    /// The generations a second of the last turn of the dense or the tile engine, and its size then in tiles.
    direct: Option<(f64, f64)>,
    /// At earlier reviews, the generations run and the tiles that were busy.
    history: Vec<(f64, f64)>,
    is_calming: bool,
    /// The seconds that HashLife has lost in all, and those it lost in the last trial.
    lost: f64,
    lost_before_trial: f64,
    last_trial: f64,
    /// When on the clock HashLife was last judged.
    judged: f64,
    /// The engines that ran out of memory, each with the time on the clock until which it is not tried.
    barred: Vec<(Engine, f64)>,
}

impl Pilot {
    /// How long the next turn should be.
    pub fn patience(&self) -> Duration {
        Duration::from_secs_f64((self.next_review - self.clock).clamp(1e-4, 1.0))
    }

    pub fn record(&mut self, done: &Int, took: Duration, running: &Running) {
        self.clock += took.as_secs_f64();
        self.generations += done.to_f64();
        let rate = done.to_f64() / took.as_secs_f64().max(1e-9);
        match running {
            Running::Dense(dense) => self.direct = Some((rate, dense.area() / TILE_COST)),
            Running::Tiled(tiled) => self.direct = Some((rate, tiled.len() as f64)),
            _ => {}
        }
    }

    /// Makes sure that some engine has the cells, and if it is time, considers another. `left` generations remain.
    pub fn steer(
        &mut self,
        running: &mut Running,
        setting: &Setting,
        left: &Int,
        parity: usize,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let left = left.to_f64().min(1e300);
        let choice = match running {
            Running::Resting(cells) => Some(self.first_choice(cells, setting, left)),
            _ if self.clock < self.next_review => return Ok(()),
            Running::Dense(dense) => self.review_dense(dense, setting, left, parity)?,
            Running::Tiled(tiled) => self.review_tiled(tiled, setting, left),
            Running::Hash(hash) => self.review_hash(hash.rate(), running, setting, left)?,
            Running::Textbook(..) => Some((Engine::Dense, "it replaces a textbook engine".into())),
        };
        self.next_review = self.clock + (self.clock / 6.0).max(3e-4);
        match choice {
            Some((engine, why)) => self.switch(engine, &why, running, setting, control),
            None => Ok(()),
        }
    }

    /// After an engine has failed, finds another if it was for lack of memory.
    pub fn recover(
        &mut self,
        error: Error,
        running: &mut Running,
        setting: &Setting,
        control: &mut Control<'_>,
    ) -> Result<()> {
        match running.engine() {
            Some(failed) if error.kind() == ErrorKind::OutOfMemory => {
                let next = self.bar(failed, setting).ok_or(error)?;
                self.switch(next, &format!("{failed} ran out of memory"), running, setting, control)
            }
            _ => Err(error),
        }
    }

    fn switch(
        &mut self,
        engine: Engine,
        why: &str,
        running: &mut Running,
        setting: &Setting,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let (started, was_hash) = (Instant::now(), running.engine() == Some(Engine::Hash));
        let is_trial = engine == Engine::Hash && running.engine().is_some();
        match running.switch(engine, setting, &mut self.spare, control.stop()) {
            Ok(()) => control.explain(&format!("{engine}, because {why}")),
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Unsupported) => {
                let next = self.bar(engine, setting).ok_or(error)?;
                return self.switch(
                    next,
                    &format!("{engine} cannot hold the pattern"),
                    running,
                    setting,
                    control,
                );
            }
            Err(error) => return Err(error),
        }
        if is_trial {
            self.lost_before_trial = self.lost;
        }
        if is_trial || was_hash {
            self.lost += started.elapsed().as_secs_f64();
            self.last_trial = self.lost - self.lost_before_trial;
        }
        self.judged = self.clock;
        Ok(())
    }

    /// Rules `failed` out for a good while, and gives an engine that is not ruled out.
    fn bar(&mut self, failed: Engine, setting: &Setting) -> Option<Engine> {
        self.spare = None;
        self.barred.retain(|&(engine, _)| engine != failed);
        self.barred.push((failed, 4.0 * self.clock + 1.0));
        [Engine::Tiled, Engine::Hash, Engine::Dense].into_iter().find(|&engine| self.may_use(engine, setting))
    }

    fn may_use(&self, engine: Engine, setting: &Setting) -> bool {
        engine.check(setting).is_ok()
            && !self.barred.iter().any(|&(barred, until)| barred == engine && self.clock < until)
    }

    fn first_choice(&self, cells: &Cells, setting: &Setting, left: f64) -> (Engine, String) {
        if !self.may_use(Engine::Tiled, setting) && !self.may_use(Engine::Hash, setting) {
            return (Engine::Dense, "no other engine can run this".into());
        }
        let tiles = tiles_for(cells);
        if let Cells::Tree(tree) = cells
            && tiles > 2000.0
            && self.may_use(Engine::Hash, setting)
            && tree.root.leaves() / 4 > tree.distinct_leaves().len() as u64
            && (left > 64.0 || tiles > 1e5)
        {
            return (Engine::Hash, "the pattern is made of repeated parts".into());
        }
        self.direct_choice(cells, tiles, setting)
    }

    /// The better of the dense and the tile engine, supposing that all the `tiles` are busy.
    fn direct_choice(&self, cells: &Cells, tiles: f64, setting: &Setting) -> (Engine, String) {
        let rect = Dense::rect_for(cells, setting);
        let fits = Board::bytes_for(&rect, setting.plan.planes) <= setting.memory
            && self.may_use(Engine::Dense, setting);
        if fits && (rect.area().to_f64() <= tiles * TILE_COST || !self.may_use(Engine::Tiled, setting)) {
            (Engine::Dense, format!("the cells fill much of a {} by {} board", rect.width, rect.height))
        } else {
            (Engine::Tiled, "the cells are sparse".into())
        }
    }

    fn review_dense(
        &mut self,
        dense: &Dense,
        setting: &Setting,
        left: f64,
        parity: usize,
    ) -> Result<Option<(Engine, String)>> {
        let tiles = dense.area() / (SIDE * SIDE) as f64;
        if !self.may_use(Engine::Tiled, setting)
            || self.seconds_left(left) < 2.0 * tiles * SECONDS_TO_MOVE_A_TILE
        {
            return Ok(None);
        }
        let share = dense.busy_share(setting, parity)?;
        self.note_activity(share * tiles);
        // A busy tile keeps some of its neighbours awake, and tiles on the border cost extra.
        let gain = dense.area() / (((2.0 * share).min(1.0) * tiles + 4.0) * TILE_COST);
        let has_room = tiles * tiled::bytes_per_tile(&setting.plan) as f64 * share.max(0.25)
            < setting.memory as f64 / 2.0;
        if gain > CLEAR_GAIN
            && has_room
            && self.seconds_left(left) * (1.0 - 1.0 / gain) > 2.0 * tiles * SECONDS_TO_MOVE_A_TILE
        {
            return Ok(Some((
                Engine::Tiled,
                format!("only {:.0}% of the board is still changing", 100.0 * share),
            )));
        }
        Ok(self.consider_hash(tiles, setting, left))
    }

    fn review_tiled(
        &mut self,
        tiled: &tiled::Tiled,
        setting: &Setting,
        left: f64,
    ) -> Option<(Engine, String)> {
        let (tiles, awake) = (tiled.len() as f64, tiled.awake() as f64);
        self.note_activity(awake);
        if awake * TILE_COST > CLEAR_GAIN * tiles * (SIDE * SIDE) as f64
            && self.may_use(Engine::Dense, setting)
        {
            let area = Dense::area_for(tiled.spread(), setting);
            let is_worth_it = self.seconds_left(left) > 8.0 * tiles * SECONDS_TO_MOVE_A_TILE;
            if awake * TILE_COST > CLEAR_GAIN * area && is_worth_it {
                return Some((
                    Engine::Dense,
                    format!("{awake} of {tiles} tiles are busy, and they lie close"),
                ));
            }
        }
        self.consider_hash(tiles, setting, left)
    }

    /// The time that the dense or the tile engine would still need at its last rate.
    fn seconds_left(&self, left: f64) -> f64 {
        self.direct.map_or(0.0, |(rate, _)| left / rate.max(1e-9))
    }

    /// A pattern that is calming down will cost less than it seems to, and HashLife will do better on it later.
    fn note_activity(&mut self, busy: f64) {
        let earlier = self
            .history
            .iter()
            .rfind(|(generations, _)| *generations <= self.generations / 2.0)
            .or(self.history.first());
        self.is_calming = busy > 64.0 && earlier.is_none_or(|&(_, before)| busy < 0.9 * before);
        self.history.push((self.generations, busy));
    }

    /// The seconds that HashLife may still lose.
    fn allowance(&self, seconds_left: f64) -> f64 {
        let future = if self.is_calming {
            0.0
        } else {
            (SHARE_OF_THE_FUTURE * seconds_left).min(0.25 + self.clock / 3.0)
        };
        SHARE_OF_THE_PAST * self.clock + future - self.lost
    }

    fn consider_hash(&self, tiles: f64, setting: &Setting, left: f64) -> Option<(Engine, String)> {
        // Each trial is to be longer than the last, and well above the cost of moving there and back.
        let worthwhile = (1.5 * self.last_trial).max(8.0 * tiles * SECONDS_TO_MOVE_A_TILE).max(1e-3);
        let seconds_left = self.seconds_left(left);
        let fits = tiles * tiled::bytes_per_tile(&setting.plan) as f64 <= setting.memory as f64 * 2.0;
        (self.may_use(Engine::Hash, setting)
            && fits
            && self.allowance(seconds_left) > worthwhile
            && seconds_left > 4.0 * worthwhile)
            .then(|| (Engine::Hash, format!("it may beat the {seconds_left:.1e} s that the rest would take")))
    }

    fn review_hash(
        &mut self,
        rate: f64,
        running: &mut Running,
        setting: &Setting,
        left: f64,
    ) -> Result<Option<(Engine, String)>> {
        let interval = self.clock - std::mem::replace(&mut self.judged, self.clock);
        let best_rival = self.direct.map_or(1.0 / (2000.0 * SECONDS_FOR_A_TILE), |(rate, _)| rate);
        if rate >= best_rival {
            return Ok(None);
        }
        self.lost += interval * (1.0 - rate / best_rival);
        if self.allowance(left / best_rival) > 0.0 {
            return Ok(None);
        }
        // The rival's rate is out of date if the pattern has grown, so look at it before giving up.
        let cells = running.cells(setting)?;
        let tiles = tiles_for(&cells);
        let rival = match self.direct {
            Some((rate, tiles_then)) => rate * (2.0 * tiles_then / tiles).min(1.0),
            None => {
                setting.threads.count() as f64
                    / (tiles * SECONDS_FOR_A_TILE * if setting.plan.is_cheap() { 1.0 } else { 20.0 })
            }
        };
        let (engine, _) = self.direct_choice(&cells, tiles, setting);
        let fits = engine == Engine::Dense
            || tiles * (tiled::bytes_per_tile(&setting.plan) as f64) < setting.memory as f64;
        let is_worth_it = left / rate.max(1e-9) > left / rival + 4.0 * tiles * SECONDS_TO_MOVE_A_TILE;
        if rival > CLEAR_GAIN * rate && fits && is_worth_it && self.may_use(engine, setting) {
            return Ok(Some((
                engine,
                format!("hash does {rate:.0} generations a second, against about {rival:.0}"),
            )));
        }
        self.lost -= interval * (1.0 - rate / best_rival);
        self.direct = Some((rival, tiles));
        Ok(None)
    }
}

/// About how many tiles the cells would take.
fn tiles_for(cells: &Cells) -> f64 {
    match cells {
        Cells::Board(board) => (board.rect().area().to_f64() / (SIDE * SIDE) as f64).ceil(),
        Cells::Tree(tree) => tree.root.leaves() as f64 * 0.6 + 1.0,
    }
}
