//! The problem of an oscillator or a ship in one placement. Its quick search is backtracking.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexSet;
use rpento_sat::{Answer, Backtracker, Encoding, Formula, Literal, Watcher};
use rustc_hash::FxBuildHasher;

use super::counted;
use super::lattice::{Lattice, Tables};
use super::member::{Member, Resources, Search, USUAL_PHASES};
use super::order::Order;
use super::placement::Placement;
use super::portfolio::Problem;
use crate::basics::{Area, Result};
use crate::driver::Stop;
use crate::pattern::Pattern;
use crate::shape::Surface;

/// The first turn of backtracking has so many decisions for each cell in each generation, which take about as long as
/// loading the clauses would.
const FIRST_DECISIONS_PER_CELL: u64 = 200;

/// A conflict takes about as long as so many decisions.
const DECISIONS_PER_CONFLICT: u64 = 400;

/// The literals of the box in each generation, from the first phase to its return.
type History = Vec<Vec<Literal>>;

pub(super) struct Cycle {
    order: Arc<Order>,
    placement: Placement,
    /// The box is the core, and has one ring around it, where nothing may be born.
    lattice: Lattice,
    tables: Tables,
    encodings: Vec<Encoding>,
    bytes: usize,
    /// The states of the box in each phase of each solution so far.
    known: Mutex<IndexSet<Vec<bool>, FxBuildHasher>>,
}

impl Cycle {
    /// The first phase is at the generation `start`. It fails if the clauses would not fit.
    pub fn new(
        order: Arc<Order>,
        placement: Placement,
        start: usize,
        resources: Resources,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let empty = Pattern { rule: order.rule.clone(), generation: start.into(), ..Pattern::new() };
        let (Placement { width, height, .. }, tables) = (placement, Tables::of(&empty));
        let cells = (width as f64 + 2.0) * (height as f64 + 2.0) * order.period as f64;
        let bytes_for =
            |encoding| cells * (tables.bytes_per_cell(encoding) + Backtracker::BYTES_PER_CELL) as f64;
        let generations = counted(order.period as u64, "generation");
        resources.check(
            bytes_for(Encoding::Counters),
            format_args!("a search of {width}x{height} cells over {generations}"),
        )?;
        let (encodings, bytes) = resources.affordable([Encoding::Counters, Encoding::Direct], bytes_for);

        let surface = Surface { x: 0.into(), y: 0.into(), ..Surface::new(&empty)? };
        let mut lattice = Lattice::of_area(surface, Area::new(0, 0, width, height));
        lattice.grow(stop)?;
        Ok(Self { order, placement, lattice, tables, encodings, bytes, known: Mutex::default() })
    }

    /// Adds the clauses for a DIMACS file, and its `comments`.
    pub fn describe(&self, formula: &mut Formula, comments: &mut String, stop: Stop<'_>) -> Result<()> {
        self.lattice.describe(&self.encode(formula, Encoding::Counters, stop)?[0], comments);
        Ok(())
    }

    fn places(&self) -> impl Iterator<Item = (i64, i64)> {
        (0..self.lattice.within(0)).map(|cell| self.lattice.place(cell))
    }

    /// The literal at a `place`, in a generation of the box.
    fn at(&self, generation: &[Literal], place: (i64, i64)) -> Literal {
        self.lattice.cell_at(place).and_then(|cell| generation.get(cell)).copied().unwrap_or(Literal::FALSE)
    }

    fn moved(&self, generation: &[Literal], (dx, dy): (i64, i64)) -> Vec<Literal> {
        self.places().map(|(x, y)| self.at(generation, (x - dx, y - dy))).collect()
    }

    /// Makes the variables. Cells that are images of each other share one, and the last generation has those of the first.
    fn history(&self, formula: &mut Formula, stop: Stop<'_>) -> Result<History> {
        let (dx, dy) = self.order.shift;
        let (the_box, mut history) =
            (Area::new(0, 0, self.placement.width, self.placement.height), Vec::new());
        for time in 0..self.order.period {
            stop.check()?;
            let mut generation = Vec::new();
            for (x, y) in self.places() {
                generation.push(match self.placement.first_image((x, y)) {
                    _ if time == 0 && !the_box.contains(x + dx, y + dy) => Literal::FALSE,
                    image if image == (x, y) => formula.variable(),
                    image => self.at(&generation, image),
                });
            }
            history.push(generation);
        }
        history.push(self.moved(&history[0], (dx, dy)));
        Ok(history)
    }

    /// The cells that the rule must be stated for. It holds at their images too.
    fn distinct_cells(&self) -> Vec<usize> {
        let is_first =
            |&cell: &usize| self.placement.first_image(self.lattice.place(cell)) == self.lattice.place(cell);
        (0..self.lattice.len()).filter(is_first).collect()
    }

    /// A place as (how far along the box, how far across it). Backtracking starts at one end, and works along the box.
    fn lengthwise(&self, (x, y): (i64, i64)) -> (i64, i64) {
        if self.placement.width >= self.placement.height { (x, y) } else { (y, x) }
    }

    /// Sets of cells that must each have a live one. Where the symmetry lets an object slide, they push it against the top
    /// and the left side, so that it is not found, or refuted, once in each position.
    fn anchors(&self, history: &History) -> Vec<Vec<Literal>> {
        let cells_where = |generations: &[Vec<Literal>], is_wanted: &dyn Fn((i64, i64)) -> bool| {
            let cells = generations.iter().flat_map(|generation| generation.iter().zip(self.places()));
            Vec::from_iter(cells.filter(|&(_, place)| is_wanted(place)).map(|(&cell, _)| cell))
        };
        let mut anchors = vec![history[0].clone()];
        if self.placement.allows(self.lengthwise((1, 0))) {
            // An oscillator can start at any phase, and so at one that touches.
            let phases = if self.order.shift == (0, 0) { &history[..self.order.beat()] } else { history };
            anchors.push(cells_where(phases, &|place| self.lengthwise(place).0 == 0));
        }
        if self.placement.allows(self.lengthwise((0, 1))) {
            anchors.push(cells_where(history, &|place| self.lengthwise(place).1 == 0));
        }
        anchors
    }

    /// Pairs of generations that must differ, or the period would be shorter.
    fn unlike(&self, history: &History) -> Vec<[Vec<Literal>; 2]> {
        self.order
            .early_returns()
            .map(|(time, shift)| [self.moved(&history[0], shift), history[time].clone()])
            .collect()
    }

    fn encode(&self, formula: &mut Formula, encoding: Encoding, stop: Stop<'_>) -> Result<History> {
        let history = self.history(formula, stop)?;
        self.lattice.encode(formula, (self.tables, encoding), &history, &self.distinct_cells(), stop)?;
        self.anchors(&history).into_iter().for_each(|cells| formula.add(cells));
        for [first, second] in self.unlike(&history) {
            let mut differences = Vec::new();
            for (a, b) in first.into_iter().zip(second) {
                let differs = formula.variable();
                formula.add([!differs, a, b]);
                formula.add([!differs, !a, !b]);
                differences.push(differs);
            }
            formula.add(differences);
        }
        Ok(history)
    }

    /// Hands over a solution, and says whether that settles the problem.
    fn accept(&self, history: &History, value: impl Fn(Literal) -> bool, stop: Stop<'_>) -> Result<bool> {
        let states = |generation: &Vec<Literal>| Vec::from_iter(generation.iter().map(|&cell| value(cell)));
        let first = states(&history[0]);
        if self.known().contains(&first) {
            return Ok(false);
        }
        self.order.deliver(self.lattice.pattern_of(&first), stop)?;
        self.known().extend(history[..self.order.period].iter().step_by(self.order.beat()).map(states));
        Ok(!self.order.wants_all)
    }

    fn known(&self) -> MutexGuard<'_, IndexSet<Vec<bool>, FxBuildHasher>> {
        self.known.lock().expect("no one panics while holding it")
    }

    pub fn backtracking<'a>(&'a self, member: &'a Member<'_>) -> Result<Search<'a>> {
        let history = self.history(&mut Formula::default(), member.stop)?;
        let mut cells = Vec::new();
        for (time, generation) in history[..self.order.period].iter().enumerate() {
            let places = self.places().map(|place| self.lengthwise(place));
            cells.extend(
                places
                    .zip(generation)
                    .filter(|(_, cell)| **cell != Literal::FALSE)
                    .map(|(place, &cell)| (place, time, cell)),
            );
        }
        cells.sort_unstable();
        let mut phases = member.phases(USUAL_PHASES);
        let mut backtracker = Backtracker::new(
            &self.tables.arrays(),
            cells.iter().map(|&(.., cell)| (cell, phases.first_value())),
        );
        self.lattice.for_each_square(
            &history,
            &self.distinct_cells(),
            member.stop,
            |time, _, square, next| {
                backtracker.step(time % 2, square, next);
            },
        )?;
        self.anchors(&history).iter().for_each(|cells| backtracker.require_any(cells));

        let (unlike, first_turn) = (self.unlike(&history), self.first_decisions());
        Ok(Box::new(move |effort| {
            const DECISIONS_PER_POLL: u64 = 4096;
            for _ in 0..first_turn.saturating_mul(effort).div_ceil(DECISIONS_PER_POLL) {
                let mut budget = DECISIONS_PER_POLL;
                loop {
                    match backtracker.solve(&mut budget) {
                        Answer::Unsatisfiable => return Ok(true),
                        Answer::Unknown => break,
                        Answer::Satisfiable => {}
                    }
                    let value = |cell| backtracker.value(cell);
                    let differ = |[first, second]: &[Vec<Literal>; 2]| {
                        first.iter().zip(second).any(|(&a, &b)| value(a) != value(b))
                    };
                    if unlike.iter().all(differ) && self.accept(&history, value, member.stop)? {
                        return Ok(true);
                    }
                }
                member.steps.fetch_add(DECISIONS_PER_POLL, Relaxed);
                member.stop.check()?;
            }
            Ok(false)
        }))
    }

    fn first_decisions(&self) -> u64 {
        FIRST_DECISIONS_PER_CELL * (self.lattice.within(0) * self.order.period) as u64
    }

    pub fn cdcl<'a>(&'a self, member: &'a Member<'_>) -> Result<Search<'a>> {
        let (mut solver, encoding) = member.solver(&self.encodings);
        let (history, mut blocked) = (self.encode(&mut solver.formula, encoding, member.stop)?, 0);
        let first_turn = self.first_decisions().div_ceil(DECISIONS_PER_CONFLICT);
        Ok(Box::new(move |effort| {
            loop {
                // A *blocking clause* rules out one solution, whoever found it.
                for states in &self.known().as_slice()[blocked..] {
                    solver.formula.add(history[0].iter().zip(states).map(|(cell, &state)| cell.is(!state)));
                    blocked += 1;
                }
                match solver.solve(first_turn.saturating_mul(effort)) {
                    Answer::Unsatisfiable => return Ok(true),
                    Answer::Unknown => return member.stop.check().map(|()| false),
                    Answer::Satisfiable
                        if self.accept(&history, |cell| solver.value(cell), member.stop)? =>
                    {
                        return Ok(true);
                    }
                    // Backtracking lists objects far faster, so it gets its turn.
                    Answer::Satisfiable if effort < u64::MAX => return Ok(false),
                    Answer::Satisfiable => {}
                }
            }
        }))
    }
}

impl Problem for Cycle {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn attempt(&self, member: &Member<'_>) -> Result<bool> {
        member.take_turns(Some(self.backtracking(member)?), || self.cdcl(member))
    }
}
