//! Noticing that a pattern has come round again, so that whole cycles can be skipped.
//!
//! This is Brent's cycle detection: compare each look at the cells with one earlier look, the *anchor*, which is
//! renewed at ever longer intervals. Only populations are compared until two agree. Then the cells are kept, and
//! nothing is skipped until cells match cells. HashLife does all this by itself on the open plane, but cannot on a
//! torus, nor for a long range.

use super::running::{Running, TurnReport};
use crate::basics::{Edges, Int, Result};
use crate::driver::Stop;
use crate::driver::costs::Unit;
use crate::engine::{Engine, Setting};
use crate::pattern::Cells;
use crate::pattern::tree::{SetOperation, Tree};

/// Looks are a multiple of this many generations apart. The commonest periods all divide it, and so show at once.
/// It is even, as the B0 rules that alternate need.
const LOOK_UNIT: u64 = 240;

/// Looks are spaced so that they take about this share of the time.
const SHARE_OF_THE_TIME: f64 = 0.025;

/// From some generation on, the pattern is the same after each `period`, but moved by `(dx, dy)`.
pub(super) struct KnownCycle {
    pub period: Int,
    dx: Int,
    dy: Int,
}

/// It lasts for as long as the cells are left alone, so a run may be cut into any number of calls.
pub(super) struct CycleFinder {
    is_looking: bool,
    pub found: Option<KnownCycle>,
    /// A multiple of `LOOK_UNIT` in which gliders and the like go a whole number of times round the grid.
    lap: Int,
    anchor: Option<Anchor>,
    /// The generations since the anchor: now, at the next look, and when the anchor is to be renewed.
    since: Int,
    next_look: Int,
    renew_at: Int,
    /// The generations run since the last look, and their estimated seconds.
    generations: f64,
    seconds: f64,
}

struct Anchor {
    population: Int,
    cells: Option<Cells>,
}

impl CycleFinder {
    /// An engine that was asked for by name computes every generation, so only `Auto` looks for cycles.
    pub fn new(setting: &Setting, engine: Engine) -> Self {
        let topology = setting.grid.topology;
        let sides =
            topology.width().into_iter().chain(topology.height()).filter(|_| !topology.has_dead_edges());
        let lap = sides
            .fold(u128::from(LOOK_UNIT), |lap, side| least_common_multiple(lap, 8 * u128::from(side.max(1))));
        Self {
            is_looking: engine == Engine::Auto
                && (setting.grid.is_bounded() || !Engine::Hash.can_run(setting)),
            found: None,
            lap: lap.into(),
            anchor: None,
            since: Int::ZERO,
            next_look: LOOK_UNIT.into(),
            renew_at: Int::ZERO,
            generations: 0.0,
            seconds: 0.0,
        }
    }

    /// The generations after which a turn must end, so that the cells can be looked at.
    pub fn until_next_look(&self) -> Option<Int> {
        self.is_looking.then(|| &self.next_look - &self.since)
    }

    /// Takes note of a turn, after which so many generations are `left`, and looks at the cells if it is time.
    pub fn observe(
        &mut self,
        turn: &TurnReport,
        left: &Int,
        running: &mut Running,
        setting: &Setting,
    ) -> Result<()> {
        if !self.is_looking {
            return Ok(());
        }
        self.since += &turn.generations;
        self.generations += turn.generations.to_f64();
        self.seconds += turn.work.seconds();
        if self.since < self.next_look {
            return Ok(());
        }
        // If the look is not made, or fails, the next is as far off again.
        self.next_look = &self.since * 2;
        // A cycle that is longer than the rest of the run would be of no use.
        if *left >= self.since { self.look(running, setting) } else { Ok(()) }
    }

    fn look(&mut self, running: &mut Running, setting: &Setting) -> Result<()> {
        let (cells, mut work) = running.cells(setting)?;
        let population = cells.population();
        let is_suspect = self.anchor.as_ref().is_some_and(|anchor| anchor.population == population);
        let earlier =
            if is_suspect { self.anchor.as_ref().and_then(|anchor| anchor.cells.as_ref()) } else { None };
        if let Some(earlier) = earlier {
            if let Some((dx, dy)) = displacement(earlier, &cells, setting)? {
                self.found = Some(KnownCycle { period: self.since.clone(), dx, dy });
                self.is_looking = false;
                self.anchor = None;
                return Ok(());
            }
            work.add(
                Unit::TreeLeaf,
                if let Cells::Tree(_) = cells { 2 * work.count(Unit::TreeLeaf) } else { 0 },
            );
        }
        if let Cells::Board(board) = &cells {
            work.add(Unit::BoardWord, 100 + board.bytes() / 8);
        }

        // Keeping a board that is being changed in place means copying it, so a large one waits for a hint.
        let room = if is_suspect { setting.memory / 4 } else { (setting.memory / 16).min(4 << 20) };
        let may_keep = cells.bytes() <= room.min(crate::sys::budget::room());
        if self.since >= self.renew_at || (is_suspect && may_keep && earlier.is_none()) {
            self.renew_at = (&self.renew_at).max(&self.since) * 2;
            self.anchor = Some(Anchor { population, cells: may_keep.then_some(cells) });
            self.since = Int::ZERO;
        }
        self.plan_next_look(work.seconds());
        Ok(())
    }

    fn plan_next_look(&mut self, seconds_of_a_look: f64) {
        let (generations, seconds) =
            (std::mem::take(&mut self.generations), std::mem::take(&mut self.seconds));
        let gap = generations * (seconds_of_a_look / SHARE_OF_THE_TIME / seconds.max(1e-9)).min(16.0);
        let gap = Int::from((gap / LOOK_UNIT as f64) as u128 + 1) * LOOK_UNIT;
        // Ships are back where they were only after whole laps, so no look at such a time is passed over.
        let laps = (&gap / &self.lap).max(1.into());
        let next_lap = (&self.since / &self.lap + laps) * &self.lap;
        self.next_look = next_lap.min(&self.since + gap);
    }
}

impl KnownCycle {
    /// Moves the cells on by as many whole cycles as fit in the `left` generations, and gives the generations skipped.
    pub fn skip(&self, left: &Int, running: &mut Running, setting: &Setting) -> Result<Int> {
        let cycles = left / &self.period;
        if cycles > 0 && (self.dx != 0 || self.dy != 0) {
            let tree = running.cells(setting)?.0.to_tree(Stop::default())?;
            *running = Running::Resting(shifted_on_the_grid(
                &tree,
                &self.dx * &cycles,
                &self.dy * &cycles,
                setting,
            )?);
        }
        Ok(cycles * &self.period)
    }
}

fn least_common_multiple(a: u128, b: u128) -> u128 {
    (a / crate::basics::gcd(a, b)).checked_mul(b).unwrap_or(a)
}

/// How far `earlier` must move to become `later`, if it can and if the grid is the same wherever one stands.
fn displacement(earlier: &Cells, later: &Cells, setting: &Setting) -> Result<Option<(Int, Int)>> {
    let topology = setting.grid.topology;
    let wraps = topology.edges() == Some(Edges::Wrap);
    let may_move = |shift: &Int, side: Option<u64>| *shift == 0 || side.is_none() || wraps;
    let shift = earlier.displacement(later, Stop::default())?;
    Ok(shift.filter(|(dx, dy)| may_move(dx, topology.width()) && may_move(dy, topology.height())))
}

/// The cells moved by `(dx, dy)`, round the torus if they are on one.
fn shifted_on_the_grid(tree: &Tree, dx: Int, dy: Int, setting: &Setting) -> Result<Cells> {
    // What goes off one side of a torus comes back on the other, so each way there are two copies to cut from.
    let shifts = |shift: Int, side: Option<u64>| match side {
        Some(side) => vec![shift.rem_euclid(&side.into()), shift.rem_euclid(&side.into()) - side],
        None => vec![shift],
    };
    let (across, down) =
        (shifts(dx, setting.grid.topology.width()), shifts(dy, setting.grid.topology.height()));
    let (mut whole, stop) = (None::<Tree>, Stop::default());
    for copy in across.iter().flat_map(|dx| down.iter().map(move |dy| tree.shifted(dx, dy))) {
        let part = copy.clipped(&setting.grid.rect_around(&copy.frame()), stop)?;
        whole = Some(match whole {
            Some(whole) => whole.combine(&part, SetOperation::Union, stop)?,
            None => part,
        });
    }
    Ok(Cells::Tree(whole.unwrap_or_default()))
}
