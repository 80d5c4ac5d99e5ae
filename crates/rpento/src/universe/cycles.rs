//! Noticing that a pattern has come round again, so that whole cycles can be skipped.
//!
//! This is Brent's method: compare each look with one earlier look, which is renewed at ever longer intervals.
//! Only populations are compared until two agree. Then the cells are kept, and nothing is skipped until cells
//! match cells. HashLife does all this by itself on the open plane, but cannot on a torus, nor for a long range.

use std::time::{Duration, Instant};

use super::running::Running;
use crate::engine::{Engine, Setting};
use crate::error::Result;
use crate::int::Int;
use crate::pattern::Cells;
use crate::pattern::tree::{Operation, Tree};

/// Looks are a multiple of this apart, so that the commonest periods show at once. It is even, as B0 needs.
const BEAT: u64 = 240;

pub(super) struct CycleFinder {
    is_on: bool,
    /// A multiple of `BEAT` in which gliders and the like go a whole number of times round the grid.
    lap: Int,
    anchor: Option<Anchor>,
    /// The generations since the anchor, at which the next look is due, and at which the anchor is renewed.
    since: Int,
    due: Int,
    renew_at: Int,
    /// The generations run and the time taken since the last look.
    run: (f64, Duration),
}

struct Anchor {
    population: Int,
    cells: Option<Cells>,
}

impl CycleFinder {
    pub fn new(setting: &Setting, is_wanted: bool) -> Self {
        let topology = setting.grid.topology;
        let sides =
            topology.width().into_iter().chain(topology.height()).filter(|_| !topology.has_dead_edges());
        let lap =
            sides.fold(u128::from(BEAT), |lap, side| least_common_multiple(lap, 8 * u128::from(side.max(1))));
        Self {
            is_on: is_wanted && (setting.grid.is_bounded() || Engine::Hash.check(setting).is_err()),
            lap: lap.into(),
            anchor: None,
            since: Int::ZERO,
            due: BEAT.into(),
            renew_at: Int::ZERO,
            run: Default::default(),
        }
    }

    pub fn until_next_look(&self) -> Option<Int> {
        self.is_on.then(|| &self.due - &self.since)
    }

    /// Takes note of a turn. If it finds a cycle, it moves the cells on by as many whole cycles as fit in the
    /// `left` generations, and gives the cycle's length and the generations skipped.
    pub fn observe(
        &mut self,
        done: &Int,
        took: Duration,
        left: &Int,
        running: &mut Running,
        setting: &Setting,
    ) -> Result<Option<(Int, Int)>> {
        self.since += done;
        self.run = (self.run.0 + done.to_f64(), self.run.1 + took);
        if !self.is_on || self.since < self.due || *left < self.since {
            self.is_on &= self.since < self.due;
            return Ok(None);
        }
        let started = Instant::now();
        let cells = running.cells(setting)?;
        let population = cells.population();
        let is_suspect = self.anchor.as_ref().is_some_and(|anchor| anchor.population == population);
        let earlier = self.anchor.as_ref().and_then(|anchor| anchor.cells.as_ref()).filter(|_| is_suspect);
        if let Some((dx, dy)) = earlier.and_then(|earlier| displacement(earlier, &cells, setting)) {
            let (period, cycles) = (self.since.clone(), left / &self.since);
            (self.is_on, self.anchor) = (false, None);
            if (&dx, &dy) != (&Int::ZERO, &Int::ZERO) {
                *running = Running::Resting(carried(&cells.to_tree(), dx * &cycles, dy * &cycles, setting));
            }
            return Ok(Some((period.clone(), period * cycles)));
        }

        // Keeping a board that is being changed in place means copying it, so a large one waits for a hint.
        let keep =
            cells.bytes() <= if is_suspect { setting.memory / 4 } else { (setting.memory / 16).min(4 << 20) };
        if self.since >= self.renew_at || (is_suspect && keep && earlier.is_none()) {
            self.renew_at = (&self.renew_at).max(&self.since) * 2;
            (self.anchor, self.since) =
                (Some(Anchor { population, cells: keep.then_some(cells) }), Int::ZERO);
        }

        // Looking is to take a small share of the time.
        let (generations, took) = std::mem::take(&mut self.run);
        let gap =
            generations * (40.0 * started.elapsed().as_secs_f64() / took.as_secs_f64().max(1e-9)).min(16.0);
        let gap = Int::from((gap / BEAT as f64) as u128 + 1) * BEAT;
        let laps = (&gap / &self.lap).max(1.into());
        let next_lap = (&self.since / &self.lap + laps) * &self.lap;
        self.due = next_lap.min(&self.since + gap);
        Ok(None)
    }
}

fn least_common_multiple(a: u128, b: u128) -> u128 {
    (a / crate::int::gcd(a, b)).checked_mul(b).unwrap_or(a)
}

/// How far `earlier` must move to become `later`, if it can and if the grid is the same wherever one stands.
fn displacement(earlier: &Cells, later: &Cells, setting: &Setting) -> Option<(Int, Int)> {
    let topology = setting.grid.topology;
    let (dx, dy) = earlier.displacement(later)?;
    let wraps = topology.edges() == Some(crate::Edges::Wrap);
    let may_move = |shift: &Int, side: Option<u64>| *shift == 0 || side.is_none() || wraps;
    (may_move(&dx, topology.width()) && may_move(&dy, topology.height())).then_some((dx, dy))
}

/// The cells moved by `(dx, dy)`, round the torus if they are on one.
fn carried(tree: &Tree, dx: Int, dy: Int, setting: &Setting) -> Cells {
    let places = |shift: Int, side: Option<u64>| match side {
        Some(side) => vec![shift.rem_euclid(&side.into()), shift.rem_euclid(&side.into()) - side],
        None => vec![shift],
    };
    let (across, down) =
        (places(dx, setting.grid.topology.width()), places(dy, setting.grid.topology.height()));
    let copies = across.iter().flat_map(|dx| down.iter().map(move |dy| tree.shifted(dx, dy)));
    let on_grid = |copy: Tree| copy.clipped(&setting.grid.rect_around(&copy.frame()));
    Cells::Tree(
        copies.map(on_grid).reduce(|all, copy| all.combine(&copy, Operation::Union)).unwrap_or_default(),
    )
}
