//! The problem of an oscillator or a ship in one placement, and its clauses.

use std::sync::Mutex;

use rpento_sat::{Answer, Encoding, Formula, Literal};

use super::counted;
use super::lattice::{Lattice, Tables};
use super::placement::Placement;
use super::portfolio::{Member, Problem, Resources, doubled};
use crate::basics::{Area, Result};
use crate::driver::Stop;
use crate::pattern::Pattern;
use crate::shape::Surface;

/// The conflicts in the first turn.
const FIRST_CONFLICTS: u64 = 200;

/// What is asked for.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub period: usize,
    pub shift: (i64, i64),
    /// A period is a multiple of this, which is 2 under a rule whose background flashes.
    pub beat: usize,
}

pub(super) struct Cycle<'a> {
    motion: Motion,
    placement: Placement,
    /// The box is the core, and has one ring around it, where nothing may be born.
    lattice: Lattice,
    tables: Tables,
    encodings: Vec<Encoding>,
    bytes: usize,
    wants_all: bool,
    /// The states of the box in each phase that has been found.
    known: Mutex<Vec<Vec<bool>>>,
    /// The first phase of each solution, for the caller to take.
    news: &'a Mutex<Vec<Pattern>>,
}

impl<'a> Cycle<'a> {
    /// `empty` has the rule. It fails if the clauses would not fit.
    pub fn new(
        empty: &Pattern,
        (motion, placement): (Motion, Placement),
        wants_all: bool,
        news: &'a Mutex<Vec<Pattern>>,
        resources: Resources,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let (Placement { width, height, .. }, tables) = (placement, Tables::of(empty));
        let bytes = |encoding| {
            (width as f64 + 2.0)
                * (height as f64 + 2.0)
                * motion.period as f64
                * tables.bytes_per_cell(encoding) as f64
        };
        let generations = counted(motion.period as u64, "generation");
        resources.check(
            bytes(Encoding::Counters),
            format_args!("a search of {width}x{height} cells over {generations}"),
        )?;
        let mut encodings = vec![Encoding::Counters];
        if resources.check(2.0 * bytes(Encoding::Direct), "").is_ok() {
            encodings.push(Encoding::Direct);
        }
        let bytes = encodings.iter().map(|&encoding| bytes(encoding) as usize).max().unwrap_or(0);

        let surface = Surface { x: 0.into(), y: 0.into(), ..Surface::new(empty)? };
        let mut lattice = Lattice::of_area(surface, Area::new(0, 0, width, height));
        lattice.grow(stop)?;
        Ok(Self {
            motion,
            placement,
            lattice,
            tables,
            encodings,
            bytes,
            wants_all,
            known: Mutex::default(),
            news,
        })
    }

    /// The literal at a `place`, in a generation of the box.
    fn at(&self, generation: &[Literal], place: (i64, i64)) -> Literal {
        self.lattice.cell_at(place).and_then(|cell| generation.get(cell)).copied().unwrap_or(Literal::FALSE)
    }

    fn places(&self) -> impl Iterator<Item = (i64, i64)> {
        (0..self.lattice.within(0)).map(|cell| self.lattice.place(cell))
    }

    fn moved(&self, generation: &[Literal], (dx, dy): (i64, i64)) -> Vec<Literal> {
        self.places().map(|(x, y)| self.at(generation, (x - dx, y - dy))).collect()
    }

    /// Adds the clauses, and gives the literals of the box in each generation, from the first to its return.
    fn encode(&self, formula: &mut Formula, encoding: Encoding, stop: Stop<'_>) -> Result<Vec<Vec<Literal>>> {
        let (Motion { period, shift: (dx, dy), beat }, placement) = (self.motion, self.placement);
        let the_box = Area::new(0, 0, placement.width, placement.height);

        // Cells that are images of each other share a variable, and so only the first of them needs clauses.
        let mut generations = Vec::new();
        for time in 0..period {
            stop.check()?;
            let mut generation = Vec::new();
            for (x, y) in self.places() {
                generation.push(match placement.first_image((x, y)) {
                    _ if time == 0 && !the_box.contains(x + dx, y + dy) => Literal::FALSE,
                    image if image == (x, y) => formula.variable(),
                    image => self.at(&generation, image),
                });
            }
            generations.push(generation);
        }
        generations.push(self.moved(&generations[0], (dx, dy)));
        let is_first =
            |&cell: &usize| placement.first_image(self.lattice.place(cell)) == self.lattice.place(cell);
        self.lattice.encode(
            formula,
            (self.tables, encoding),
            &generations,
            (0..self.lattice.len()).filter(is_first),
            stop,
        )?;

        // A shorter period would divide this one, with the same share of the move. So it would show after a prime's share.
        let is_prime = |number: &usize| (2..*number).all(|divisor| !number.is_multiple_of(divisor));
        for parts in
            (2..=period / beat).filter(|parts| (period / beat).is_multiple_of(*parts)).filter(is_prime)
        {
            if dx % parts as i64 == 0 && dy % parts as i64 == 0 {
                let early = self.moved(&generations[0], (dx / parts as i64, dy / parts as i64));
                differ(formula, &early, &generations[period / parts]);
            }
        }

        // Something is alive. Where the symmetry lets an object slide, it is pushed against the top and the left side, so
        // that it is not found, or refuted, once in each position.
        formula.add(generations[0].iter().copied());
        let touch =
            |formula: &mut Formula, generations: &[Vec<Literal>], is_on_the_side: fn((i64, i64)) -> bool| {
                let cells = generations.iter().flat_map(|generation| generation.iter().zip(self.places()));
                formula.add(cells.filter(|&(_, place)| is_on_the_side(place)).map(|(&literal, _)| literal));
            };
        if placement.allows((1, 0)) {
            touch(formula, &generations, |(x, _)| x == 0);
        }
        if placement.allows((0, 1)) {
            // An oscillator can start at any phase, and so at one that touches.
            let phases = if (dx, dy) == (0, 0) { beat } else { period + 1 };
            touch(formula, &generations[..phases], |(_, y)| y == 0);
        }
        Ok(generations)
    }

    /// Adds the clauses for a DIMACS file, and its `comments`.
    pub fn describe(&self, formula: &mut Formula, comments: &mut String, stop: Stop<'_>) -> Result<()> {
        self.lattice.describe(&self.encode(formula, Encoding::Counters, stop)?[0], comments);
        Ok(())
    }
}

/// Requires that two generations differ in some cell.
fn differ(formula: &mut Formula, first: &[Literal], second: &[Literal]) {
    let mut differences = Vec::new();
    for (&a, &b) in first.iter().zip(second) {
        let differs = formula.variable();
        formula.add([!differs, a, b]);
        formula.add([!differs, !a, !b]);
        differences.push(differs);
    }
    formula.add(differences);
}

impl Problem for Cycle<'_> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn attempt(&self, member: &Member<'_>) -> Result<bool> {
        let (mut solver, encoding) = member.solver(member.number, &self.encodings);
        let generations = self.encode(&mut solver.formula, encoding, member.stop)?;
        let conflicts =
            if member.turns == u32::MAX { u64::MAX } else { doubled(FIRST_CONFLICTS, member.turns) };
        let mut blocked = 0;
        loop {
            // A *blocking clause* rules out one solution, whichever member found it.
            for states in &self.known.lock().expect("no one panics while holding it")[blocked..] {
                solver.formula.add(generations[0].iter().zip(states).map(|(cell, &state)| cell.is(!state)));
                blocked += 1;
            }
            match solver.solve(conflicts) {
                Answer::Unsatisfiable => return Ok(true),
                Answer::Unknown => return member.stop.check().map(|()| false),
                Answer::Satisfiable => {}
            }
            let states =
                |generation: &Vec<Literal>| Vec::from_iter(generation.iter().map(|&cell| solver.value(cell)));
            let phases = Vec::from_iter(
                generations[..self.motion.period].iter().step_by(self.motion.beat).map(states),
            );
            self.news.lock().expect("as above").push(self.lattice.pattern_of(&phases[0]));
            self.known.lock().expect("as above").extend(phases);
            if !self.wants_all {
                return Ok(true);
            }
        }
    }
}
