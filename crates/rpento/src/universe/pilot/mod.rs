//! `Engine::Auto`: choosing the engine, and choosing again as the pattern changes.
//!
//! The dense and the tile engine run the same kernel, so the choice between them is a matter of counting: the
//! cells of a board against those of the tiles that are awake. HashLife cannot be predicted, so it is tried. It
//! has an allowance of time that it may lose against the other engine, and keeps the pattern for as long as it
//! is either winning or within that allowance. The generations that a trial computes are never thrown away.
//!
//! Two more choices are made by trying a [stand-in](stand_in).

mod stand_in;

use std::time::{Duration, Instant};

use stand_in::StandIn;

use super::estimates::{area_of, bytes_as_tiles, guessed_rate, is_repetitive, seconds_to_move, tiled_cost};
use super::running::{Running, Spare};
use crate::control::Control;
use crate::engine::dense::Dense;
use crate::engine::tiled;
use crate::engine::{Engine, Setting};
use crate::error::{Error, ErrorKind, Result};
use crate::int::Int;
use crate::pattern::{Board, Cells};

/// A change of engine has to promise this gain, or the two would trade the pattern back and forth.
const CLEAR_GAIN: f64 = 1.3;

/// HashLife may lose this share of the time spent so far ...
const SHARE_OF_THE_PAST: f64 = 0.05;
/// ... and this share of the time that the other engine would still need, unless the pattern is calming down.
const SHARE_OF_THE_FUTURE: f64 = 0.04;
/// While each step of HashLife is much faster than the last, it may lose this many times as much.
const LEEWAY: f64 = 4.0;

/// On the plane, under a B/S rule, HashLife is about half as fast as tiles on a small patch of chaos, and far faster
/// on the gliders and the ash that it leaves. So a run of this many generations or more ...
const LONG_RUN: f64 = 15_000.0;
/// ... lets it lose this many seconds besides.
const GRACE: f64 = 0.03;

/// The other engine is timed again from time to time, unless HashLife seems this many times as fast.
const DOUBT: f64 = 4.0;

/// An *area* here is a number of cells, live or dead, and a *rate* is in generations a second.
#[derive(Default)]
pub(super) struct Pilot {
    pub spare: Spare,
    /// The seconds spent running, and when on that clock the choice is next reviewed.
    clock: f64,
    next_review: f64,
    /// The generations run.
    generations: f64,
    /// The latest rate of any engine but HashLife, and the area that it held then.
    direct: Option<(f64, f64)>,
    /// The generations and the seconds since the last review. One turn alone may be too short to judge by.
    stint: (f64, f64),
    /// At earlier reviews, the generations run and the area that was busy.
    history: Vec<(f64, f64)>,
    is_calming: bool,
    /// The busy area has been growing as this power of the generations.
    growth: f64,

    /// When on the clock any engine but HashLife last ran.
    direct_seen: f64,
    /// While HashLife is set aside to have the other engine timed: its rate, and when on the clock to compare them.
    to_beat: Option<(f64, f64)>,
    /// The seconds that HashLife has lost in all, before the last trial, and in that trial.
    lost: f64,
    lost_before_trial: f64,
    last_trial: f64,
    /// When on the clock HashLife was last judged.
    judged: f64,
    stand_in: Option<StandIn>,
    /// When on the clock a stand-in was last taken on, or let go.
    stand_in_changed: f64,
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
        self.stint = (self.stint.0 + done.to_f64(), self.stint.1 + took.as_secs_f64());
        let rate = self.stint.0 / self.stint.1.max(1e-9);
        match running {
            Running::Dense(dense) => self.direct = Some((rate, dense.area())),
            Running::Tiled(tiled) => self.direct = Some((rate, tiled.area())),
            Running::Changes(changes) => self.direct = Some((rate, changes.area())),
            _ => return,
        }
        self.direct_seen = self.clock;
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
            Running::Resting(cells) => {
                self.stand_in = None;
                Some(self.first_choice(cells, setting, left))
            }
            Running::Changes(changes)
                if self.is_a_burden(changes, left) && self.may_use(Engine::Tiled, setting) =>
            {
                self.let_stand_in_go();
                Some((Engine::Tiled, "the rectangle of changes is too large to be worth keeping".into()))
            }
            _ if self.clock < self.next_review => return Ok(()),
            _ if self.has_lost_the_race() => Some((Engine::Hash, "it was faster after all".into())),
            Running::Dense(dense) => self.review_dense(dense, setting, left, parity)?,
            Running::Tiled(tiled) => self.review_tiled(tiled, setting, left),
            Running::Hash(hash) => {
                self.review_hash(hash.rate(), hash.is_speeding_up(), running, setting, left)?
            }
            Running::Changes(changes) => self.review_stand_in(changes.area(), setting, left),
            Running::Textbook(..) => Some((Engine::Dense, "it replaces a textbook engine".into())),
        };
        self.stint = (0.0, 0.0);
        let is_a_race = self.to_beat.is_some() || self.stand_in.is_some() && choice.is_some();
        self.next_review = self.clock + (self.clock / if is_a_race { 48.0 } else { 6.0 }).max(3e-4);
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
        (self.judged, self.stint) = (self.clock, (0.0, 0.0));
        Ok(())
    }

    /// Rules `failed` out for a good while, and gives an engine that is not ruled out.
    fn bar(&mut self, failed: Engine, setting: &Setting) -> Option<Engine> {
        (self.spare, self.stand_in) = (None, None);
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
        let area = area_of(cells);
        // A small pattern can be tried out instead.
        let is_long = area > 1e6 && left > 32.0 && left / guessed_rate(area, setting) > 0.02;
        if (is_long || area > 1e8) && self.may_use(Engine::Hash, setting) && is_repetitive(cells, setting) {
            return (Engine::Hash, "the pattern is made of repeated parts".into());
        }
        self.direct_choice(cells, area, setting)
    }

    /// The better of the dense and the tile engine, supposing that all of the `area` is busy.
    fn direct_choice(&self, cells: &Cells, area: f64, setting: &Setting) -> (Engine, String) {
        if let Some(engine) = self.stand_in_for(cells, setting) {
            return (engine, "it ran these cells before".into());
        }
        let rect = Dense::rect_for(cells, setting);
        let fits = Board::bytes_for(&rect, setting.plan.planes) <= setting.memory
            && self.may_use(Engine::Dense, setting);
        if fits
            && (rect.area().to_f64() <= area * tiled_cost(setting) || !self.may_use(Engine::Tiled, setting))
        {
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
        let (area, seconds_left) = (dense.area(), self.seconds_left(left));
        if !self.may_use(Engine::Tiled, setting) || seconds_left < 2.0 * seconds_to_move(area, setting) {
            return Ok(None);
        }
        if self.is_worth_tiling(area, setting) {
            return Ok(self.take_stand_in(Engine::Tiled, Engine::Dense, "the board is small"));
        }
        let share = dense.busy_share(setting, parity)?;
        self.note_activity(share * area);
        // Tiles on the border cost extra, which on a small board is most of their cost.
        let gain = area / ((share * area + 10_000.0) * tiled_cost(setting));
        let has_room =
            bytes_as_tiles(area, setting) * (4.0 * share).clamp(0.25, 1.0) < setting.memory as f64 / 2.0;
        if gain > CLEAR_GAIN
            && has_room
            && seconds_left * (1.0 - 1.0 / gain) > 2.0 * seconds_to_move(area, setting)
        {
            return Ok(Some((
                Engine::Tiled,
                format!("only {:.0}% of the board is still changing", 100.0 * share),
            )));
        }
        // A board that is busy all over is most likely a young soup, which has yet to show that it is calming down.
        let is_young = share > 0.5 && self.generations < 2000.0 && self.clock < 1.0;
        Ok(self.consider_hash(area, setting, left).filter(|_| !is_young))
    }

    fn review_tiled(
        &mut self,
        tiled: &tiled::Tiled,
        setting: &Setting,
        left: f64,
    ) -> Option<(Engine, String)> {
        let (area, awake) = (tiled.area(), tiled.awake_area());
        self.note_activity(awake);
        if self.stand_in.is_some_and(|stand_in| stand_in.engine == Engine::Tiled) {
            return self.review_stand_in(area, setting, left);
        }
        if self.is_worth_listing(tiled, setting, left) {
            return self.take_stand_in(Engine::Changes, Engine::Tiled, "it may be that few cells change");
        }
        if awake * tiled_cost(setting) > CLEAR_GAIN * area
            && self.may_use(Engine::Dense, setting)
            && self.seconds_left(left) > 8.0 * seconds_to_move(area, setting)
            && awake * tiled_cost(setting) > CLEAR_GAIN * Dense::area_for(tiled.spread(), setting)
        {
            return Some((
                Engine::Dense,
                format!("{:.0}% of the tiles' rows are busy, and they lie close", 100.0 * awake / area),
            ));
        }
        self.consider_hash(area, setting, left)
    }

    /// Whether the engine that is being timed against HashLife has had its chance, and was the slower.
    fn has_lost_the_race(&mut self) -> bool {
        let race = self.to_beat.take_if(|(_, end)| self.clock >= *end);
        race.zip(self.direct).is_some_and(|((hash, _), (direct, _))| hash > direct)
    }

    /// The time that HashLife's rival would still need.
    fn seconds_left(&self, left: f64) -> f64 {
        self.direct.map_or(0.0, |(rate, _)| self.seconds_for(left, rate))
    }

    /// The time for `left` generations from this `rate`, if the pattern grows as it has been for a while longer.
    fn seconds_for(&self, left: f64, rate: f64) -> f64 {
        let halfway = (1.0 + left / 2.0 / self.generations.max(1.0)).min(8.0);
        left / rate.max(1e-9) * halfway.powf(self.growth)
    }

    /// A pattern that is calming down will cost less than it seems to, and HashLife will do better on it later.
    fn note_activity(&mut self, busy: f64) {
        let earlier = self
            .history
            .iter()
            .rfind(|(generations, _)| *generations <= self.generations / 2.0)
            .or(self.history.first());
        self.is_calming = busy > 2e5 && earlier.is_none_or(|&(_, before)| busy < 0.9 * before);

        self.growth = match earlier {
            Some(&(then, before)) if before > 0.0 && self.generations > 1.5 * then.max(1.0) => {
                (busy / before).log(self.generations / then.max(1.0)).clamp(0.0, 2.0)
            }
            _ => 0.0,
        };
        self.history.push((self.generations, busy));
    }

    /// The seconds that HashLife may lose in all.
    fn allowance(&self, seconds_left: f64) -> f64 {
        // Even a pattern that calms down a hundredfold may have a long way to go.
        let future = SHARE_OF_THE_FUTURE * seconds_left / if self.is_calming { 100.0 } else { 1.0 };
        // The list of changes shortens the run, but not the time that HashLife needs to learn the pattern.
        let is_listed = self.stand_in.is_some_and(|stand_in| stand_in.engine == Engine::Changes);
        let future = future * if is_listed { LEEWAY } else { 1.0 };
        SHARE_OF_THE_PAST * self.clock + future.min(0.25 + self.clock / 3.0)
    }

    /// The seconds that HashLife may lose besides its allowance.
    fn grace(&self, setting: &Setting, left: f64) -> f64 {
        let is_likely_to_win = setting.plan.is_cheap() && !setting.grid.is_bounded() && !self.is_calming;
        if is_likely_to_win && self.generations + left >= LONG_RUN { GRACE } else { 0.0 }
    }

    fn consider_hash(&self, area: f64, setting: &Setting, left: f64) -> Option<(Engine, String)> {
        // Each trial is to be longer than the last, and well above the cost of moving there and back.
        let worthwhile = (1.5 * self.last_trial).max(3.0 * seconds_to_move(area, setting)).max(5e-4);
        // The first turn pays for memory and tables, and so is no guide unless it was long.
        let (seconds_left, is_warm) =
            (self.seconds_left(left), self.history.len() > 1 || self.stand_in.is_some() || self.clock > 5e-3);
        (self.may_use(Engine::Hash, setting)
            && self.to_beat.is_none()
            && is_warm
            && bytes_as_tiles(area, setting) <= setting.memory as f64 * 2.0
            && self.allowance(seconds_left) + self.grace(setting, left) - self.lost > worthwhile
            && seconds_left > 4.0 * worthwhile)
            .then(|| (Engine::Hash, format!("it may beat the {seconds_left:.1e} s that the rest would take")))
    }

    fn review_hash(
        &mut self,
        rate: f64,
        is_speeding_up: bool,
        running: &mut Running,
        setting: &Setting,
        left: f64,
    ) -> Result<Option<(Engine, String)>> {
        let interval = self.clock - std::mem::replace(&mut self.judged, self.clock);
        let last_rival = self.direct.map_or(guessed_rate(4e6, setting), |(rate, _)| rate);
        // A rate that was taken long ago, while the engine was still warming up, may be far too low.
        let is_stale =
            self.clock > 4.0 * self.direct_seen + 0.01 + self.grace(setting, left) && !is_speeding_up;
        if is_stale
            && (1.0 / CLEAR_GAIN..DOUBT).contains(&(rate / last_rival))
            && left / rate > self.clock / 2.0
        {
            let cells = running.cells(setting)?;
            let (area, brief) = (area_of(&cells), self.clock / 16.0);
            self.direct_seen = self.clock;
            let (engine, _) = self.direct_choice(&cells, area, setting);
            if seconds_to_move(area, setting) + 4.0 / guessed_rate(area, setting) < brief
                && bytes_as_tiles(area, setting) < setting.memory as f64 / 2.0
                && self.may_use(engine, setting)
            {
                self.to_beat = Some((rate, self.clock + brief));
                return Ok(Some((engine, format!("it may beat hash's {rate:.0} generations a second"))));
            }
        }
        if rate >= last_rival {
            return Ok(None);
        }
        let loss = interval * (1.0 - rate / last_rival);
        self.lost += loss;
        let leeway = if is_speeding_up { LEEWAY } else { 1.0 };
        if self.lost < self.allowance(self.seconds_for(left, last_rival)) * leeway + self.grace(setting, left)
        {
            return Ok(None);
        }
        // The rival's rate is out of date if the pattern has grown, so look at it before giving up.
        let cells = running.cells(setting)?;
        let area = area_of(&cells);
        let rival = self.direct.map_or(guessed_rate(area, setting), |(rate, area_then)| {
            rate * (2.0 * area_then / area).min(1.0)
        });
        let (engine, _) = self.direct_choice(&cells, area, setting);
        let fits = engine == Engine::Dense || bytes_as_tiles(area, setting) < setting.memory as f64;
        let moving = seconds_to_move(area, setting);
        let is_worth_it = self.clock > moving && left / rate.max(1e-9) > left / rival + 4.0 * moving;
        if rival > CLEAR_GAIN * rate && fits && is_worth_it && self.may_use(engine, setting) {
            // That is a guess, which the rival has to make good.
            self.to_beat = Some((rate, self.clock + self.clock / 4.0));
            return Ok(Some((
                engine,
                format!("hash does {rate:.0} generations a second, against about {rival:.0}"),
            )));
        }
        self.lost -= loss;
        self.direct = Some((rival, area));
        Ok(None)
    }
}
