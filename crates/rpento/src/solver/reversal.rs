//! The problem of one pattern's predecessor, and how each member of the portfolio goes at it.
//!
//! | Member | Does |
//! |---|---|
//! | alone | local search and CDCL by turns |
//! | 0, 2, 4 .. | a moment of local search, and then CDCL |
//! | 1, 3, 5 .. | local search |

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use rpento_sat::{Answer, Encoding, Formula, Literal, Solver};

use super::counted;
use super::lattice::{Lattice, Tables};
use super::local_search::{self, LocalSearch};
use super::portfolio::{Member, Phases, Problem, Resources, doubled};
use crate::basics::{Area, Error, Int, Result};
use crate::driver::{Control, Stop};
use crate::pattern::Pattern;
use crate::shape::Surface;
use crate::simd::InstructionSet;
use crate::universe::Universe;

/// The first turn of local search has so many moves for each cell, which take about as long as loading the clauses would.
const FIRST_MOVES_PER_CELL: u64 = 30;

/// A conflict takes about as long as so many moves.
const MOVES_PER_CONFLICT: u64 = 100;

/// From so many generations on, it is worth finding out whether the target is only ships and ash.
const LEAST_TO_REWIND: usize = 4;

/// Where the predecessor may have live cells.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// Within so many cells of a live cell of the target.
    Near(u64),
    /// Within so many cells of the target's bounding box.
    Box(u64),
    /// Anywhere along a bounded side, and within so many cells of the box along an infinite one.
    Grid(u64),
}

pub(super) struct Reversal {
    target: Pattern,
    generations: usize,
    pub region: Region,
    fewest: bool,
    /// The generation that a predecessor is at, and its rule from then on.
    start: Int,
    tables: Tables,
    resources: Resources,
    /// Those that fit in memory, and the most that one takes.
    encodings: Vec<Encoding>,
    bytes: usize,
    best: Mutex<Option<Pattern>>,
}

impl Reversal {
    /// Fails if the clauses would not fit.
    pub fn new(
        target: &Pattern,
        generations: u64,
        region: Region,
        fewest: bool,
        resources: Resources,
        stop: Stop<'_>,
    ) -> Result<Self> {
        // The number of the generation goes no lower than 0, but under some B0 rules it must keep its parity.
        let start = target.generation() - generations;
        let least = if target.rule().alternates() { start.parity() } else { 0 };
        let mut earlier = target.clone();
        earlier.set_generation(start.max(least.into()));

        let mut problem = Self {
            target: target.clone(),
            generations: generations.try_into().unwrap_or(usize::MAX),
            region,
            fewest,
            tables: Tables::of(&earlier),
            start: earlier.generation,
            resources,
            encodings: Vec::new(),
            bytes: 0,
            best: Mutex::new(None),
        };
        let cells = problem.lattice(stop)?.len() as f64;
        let order = if generations == 1 {
            [Encoding::Counters, Encoding::Direct]
        } else {
            [Encoding::Direct, Encoding::Counters]
        };
        for encoding in order {
            let bytes = problem.bytes_for(cells, encoding);
            if resources.check(2.0 * bytes, "").is_ok() || encoding == Encoding::Counters {
                problem.encodings.push(encoding);
                problem.bytes = problem.bytes.max(bytes as usize);
            }
        }
        Ok(problem)
    }

    pub fn best(&self) -> Option<Pattern> {
        self.best.lock().expect("no one panics while holding it").clone()
    }

    fn can_search_locally(&self) -> bool {
        (1..=local_search::MOST_GENERATIONS).contains(&self.generations)
    }

    fn bytes_for(&self, cells: f64, encoding: Encoding) -> f64 {
        let local = if self.can_search_locally() { LocalSearch::bytes_per_cell(self.generations) } else { 0 };
        cells.max(1.0)
            * (self.generations.max(1) as f64 * self.tables.bytes_per_cell(encoding) as f64 + local as f64)
    }

    /// The cells of the region as its core, and a ring for each generation.
    fn lattice(&self, stop: Stop<'_>) -> Result<Lattice> {
        let bytes_per_cell = self.bytes_for(1.0, Encoding::Counters);
        let check = |cells: f64| {
            let (generations, cells) = (counted(self.generations as u64, "generation"), cells.max(1.0));
            self.resources.check(
                cells * bytes_per_cell,
                format_args!("a search of {cells} cells or more over {generations}"),
            )
        };
        let surface = Surface::new(&self.target)?;
        let (grid, topology) = (surface.area, self.target.topology());
        let bounds =
            surface.pattern.bounding_box().and_then(|rect| grid.clip(&rect)).unwrap_or(Area::new(0, 0, 0, 0));
        let (core, margin) = match self.region {
            Region::Near(margin) => (None, margin),
            Region::Box(margin) => (Some(bounds), margin),
            Region::Grid(margin) => {
                let (left, right) =
                    if topology.width().is_some() { (0, grid.right) } else { (bounds.left, bounds.right) };
                let (top, bottom) =
                    if topology.height().is_some() { (0, grid.bottom) } else { (bounds.top, bounds.bottom) };
                (Some(Area { left, top, right, bottom }), margin)
            }
        };
        let mut lattice = match core {
            Some(area) => {
                check(area.width() as f64 * area.height() as f64).map(|()| Lattice::of_area(surface, area))?
            }
            None => check(self.target.population().to_f64())
                .and_then(|()| Lattice::of_live_cells(surface, stop))?,
        };
        let grow = |lattice: &mut Lattice, rings: u64| {
            for _ in 0..rings {
                if !lattice.grow(stop)? {
                    break;
                }
                check(lattice.len() as f64)?;
            }
            stop.check()
        };
        grow(&mut lattice, margin)?;
        lattice.join_the_rings();
        grow(&mut lattice, self.generations as u64)?;
        Ok(lattice)
    }

    /// Adds the clauses, and gives the literals of the predecessor's cells.
    fn encode(
        &self,
        lattice: &Lattice,
        formula: &mut Formula,
        encoding: Encoding,
        stop: Stop<'_>,
    ) -> Result<Vec<Literal>> {
        let mut generations: Vec<Vec<Literal>> = Vec::new();
        for time in 0..self.generations {
            generations.push((0..lattice.within(time)).map(|_| formula.variable()).collect());
        }
        generations
            .push(self.states_in(lattice).into_iter().map(|is_alive| Literal::TRUE.is(is_alive)).collect());
        lattice.encode(formula, (self.tables, encoding), &generations, 0..lattice.len(), stop)?;
        Ok(generations.swap_remove(0))
    }

    fn states_in(&self, lattice: &Lattice) -> Vec<bool> {
        lattice.states_of(&self.target).expect("every region holds the target")
    }

    pub fn write_dimacs(&self, out: &mut dyn Write, stop: Stop<'_>) -> Result<()> {
        let (lattice, mut formula, mut comments) = (self.lattice(stop)?, Formula::default(), String::new());
        lattice.describe(&self.encode(&lattice, &mut formula, self.encodings[0], stop)?, &mut comments);
        super::write_dimacs(&comments, &formula, out, stop)
    }

    /// Keeps the predecessor that has these `states` if it is the best so far, and says whether that settles the problem.
    fn offer(&self, lattice: &Lattice, states: &[bool], stop: Stop<'_>) -> Result<bool> {
        let population = states.iter().filter(|&&is_alive| is_alive).count();
        let is_better = |best: &Option<Pattern>| {
            best.as_ref().is_none_or(|best| self.fewest && best.population() > population)
        };
        if is_better(&self.best()) {
            let mut pattern = lattice.pattern_of(states);
            (pattern.generation, pattern.name, pattern.comments) = (self.start.clone(), None, Vec::new());

            let mut universe = Universe::builder().threads(1).build(pattern.clone())?;
            universe.advance_with(self.generations, &mut Control::with_stop(stop))?;
            if universe.into_pattern()? != self.target {
                return Err(super::failed_its_check());
            }
            let mut best = self.best.lock().expect("no one panics while holding it");
            if is_better(&best) {
                *best = Some(pattern);
            }
        }
        Ok(!self.fewest || population == 0)
    }

    /// Ships and ash are far quicker to move back than to search for.
    fn try_rewinding(&self, lattice: &Lattice, stop: Stop<'_>) -> Result<bool> {
        let rewound = self.target.rewound_with(self.generations, &mut Control::with_stop(stop));
        match rewound.ok().and_then(|pattern| lattice.states_of(&pattern)) {
            Some(states) if !states[lattice.within(0)..].contains(&true) => {
                self.offer(lattice, &states, stop)
            }
            _ => Ok(false),
        }
    }

    /// One turn of local search, of about so many `moves`. It says whether the problem is settled.
    fn search_locally(
        &self,
        search: &mut LocalSearch,
        lattice: &Lattice,
        moves: u64,
        member: &Member<'_>,
    ) -> Result<bool> {
        let poll = |done: u64| {
            if done % 256 != 255 {
                return Ok(());
            }
            member.steps.fetch_add(256, Relaxed);
            member.stop.check()
        };
        for done in 0..moves {
            if search.is_right() {
                break;
            }
            search.repair();
            poll(done)?;
        }
        if !search.is_right() {
            return Ok(false);
        }
        // Any answer is tidied of cells that do nothing. For the fewest it is annealed: shaken less and less.
        let cells = lattice.within(0) as u64;
        if self.fewest && self.offer(lattice, &search.guess(), member.stop)? {
            return Ok(true);
        }
        let sweeps = if self.fewest { moves / cells.max(1) } else { 0 };
        for sweep in 0..sweeps + 2 {
            let factor = if sweep < sweeps { 0.3 * (1.0 - sweep as f64 / sweeps as f64) } else { 0.0 };
            for cell in 0..cells {
                search.thin(cell as usize, factor);
                poll(sweep * cells + cell)?;
            }
        }
        self.offer(lattice, &search.guess(), member.stop)
    }

    /// One turn of CDCL. It says whether the problem is settled.
    fn solve(
        &self,
        clauses: &mut Clauses<'_>,
        lattice: &Lattice,
        conflicts: u64,
        member: &Member<'_>,
    ) -> Result<bool> {
        let Clauses { solver, cells, population } = clauses;
        loop {
            if let Some(best) = self.best().filter(|_| self.fewest) {
                let Some(most) = best.population().to_length().checked_sub(1) else { return Ok(true) };
                if population.is_empty() {
                    const BYTES_PER_CLAUSE: f64 = 200.0;
                    let bytes = self.bytes as f64 + BYTES_PER_CLAUSE * cells.len() as f64 * most as f64;
                    if bytes > member.memory as f64 {
                        return Err(Error::over_memory("a count of the cells", self.resources.memory()));
                    }
                    *population =
                        rpento_sat::at_least(&mut solver.formula, cells, most + 1, &|| member.stop.check())?;
                }
                solver.formula.add([!population[most]]);
            }
            match solver.solve(conflicts) {
                Answer::Unsatisfiable => return Ok(true),
                Answer::Unknown => return member.stop.check().map(|()| false),
                Answer::Satisfiable => {
                    let states = Vec::from_iter(cells.iter().map(|&cell| solver.value(cell)));
                    if self.offer(lattice, &states, member.stop)? {
                        return Ok(true);
                    }
                }
            }
        }
    }
}

/// A solver that has been given the problem.
struct Clauses<'a> {
    solver: Solver<Phases<'a>>,
    /// Those of the predecessor.
    cells: Vec<Literal>,
    /// How many of them are alive, in unary. It is empty until there is a number to beat.
    population: Vec<Literal>,
}

impl Problem for Reversal {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn attempt(&self, member: &Member<'_>) -> Result<bool> {
        let (stop, lattice) = (member.stop, &self.lattice(member.stop)?);
        if self.generations >= LEAST_TO_REWIND && self.try_rewinding(lattice, stop)? {
            return Ok(true);
        }
        let (mut search, mut clauses, mut variant) = (None, None, member.number);
        if self.can_search_locally() {
            let target = (&self.states_in(lattice)[..], self.generations);
            search = Some(LocalSearch::new(
                lattice,
                self.tables,
                target,
                member.seed,
                InstructionSet::detect(),
                stop,
            )?);
            variant /= 2;
        }
        let is_only_local = search.is_some() && member.number % 2 == 1;

        for turn in 0..member.turns {
            let moves = doubled(FIRST_MOVES_PER_CELL * lattice.len().max(1) as u64, turn);
            if let Some(search) = &mut search
                && self.search_locally(search, lattice, moves, member)?
            {
                return Ok(true);
            }
            if is_only_local {
                stop.check()?;
                continue;
            } else if !member.is_alone {
                search = None;
            }
            let clauses = match &mut clauses {
                Some(clauses) => clauses,
                None => {
                    let (mut solver, encoding) = member.solver(variant, &self.encodings);
                    let cells = self.encode(lattice, &mut solver.formula, encoding, stop)?;
                    clauses.insert(Clauses { solver, cells, population: Vec::new() })
                }
            };
            // With nothing else to do it need not pause, except to hear of a better bound.
            let conflicts = if search.is_none() && member.turns == u32::MAX && !self.fewest {
                u64::MAX
            } else {
                moves.div_ceil(MOVES_PER_CONFLICT)
            };
            if self.solve(clauses, lattice, conflicts, member)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
