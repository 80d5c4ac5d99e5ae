//! The problem of one pattern's predecessor. Its quick search is [local](super::local_search).

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use rpento_sat::{Answer, Encoding, Formula, Literal};

use super::counted;
use super::lattice::{Lattice, Tables};
use super::local_search::LocalSearch;
use super::member::{Member, Resources, Search};
use super::portfolio::Problem;
use super::region::Region;
use crate::basics::{Error, Int, Result};
use crate::driver::{Control, Stop};
use crate::pattern::Pattern;
use crate::simd::InstructionSet;
use crate::universe::Universe;

/// The first turn of local search has so many moves for each cell in each generation. Most boards of one
/// generation need fewer, and then no clause is ever made.
const FIRST_MOVES_PER_CELL: u64 = 100;

/// A conflict takes about as long as so many moves.
const MOVES_PER_CONFLICT: u64 = 300;

/// In a search for the fewest cells, CDCL looks this often for a better bound from another member.
const CONFLICTS_BETWEEN_BOUNDS: u64 = 20_000;

const BYTES_PER_COUNTING_CLAUSE: f64 = 200.0;

/// From so many generations on, it is worth finding out whether the target is only ships and ash.
const LEAST_TO_REWIND: usize = 4;

pub(super) struct Reversal {
    target: Pattern,
    generations: usize,
    region: Region,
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
        (problem.encodings, problem.bytes) =
            resources.affordable(order, |encoding| problem.bytes_for(cells, encoding));
        Ok(problem)
    }

    pub fn best(&self) -> Option<Pattern> {
        self.best.lock().expect("no one panics while holding it").clone()
    }

    fn bytes_for(&self, cells: f64, encoding: Encoding) -> f64 {
        let bytes = self.tables.bytes_per_cell(encoding) + LocalSearch::BYTES_PER_CELL;
        cells.max(1.0) * self.generations.max(1) as f64 * bytes as f64
    }

    /// The moves in a turn of this `effort`.
    fn moves_in(&self, lattice: &Lattice, effort: u64) -> u64 {
        effort.saturating_mul(FIRST_MOVES_PER_CELL * (lattice.len() * self.generations).max(1) as u64)
    }

    /// It fails if the clauses would not fit.
    pub fn lattice(&self, stop: Stop<'_>) -> Result<Lattice> {
        let bytes_per_cell = self.bytes_for(1.0, Encoding::Counters);
        let check = |cells: f64| {
            let (generations, cells) = (counted(self.generations as u64, "generation"), cells.max(1.0));
            self.resources.check(
                cells * bytes_per_cell,
                format_args!("a search of {cells} cells or more over {generations}"),
            )
        };
        self.region.lattice(&self.target, self.generations, check, stop)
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
        lattice.encode(
            formula,
            (self.tables, encoding),
            &generations,
            &Vec::from_iter(0..lattice.len()),
            stop,
        )?;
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

    pub fn cdcl<'a>(&'a self, lattice: &'a Lattice, member: &'a Member<'_>) -> Result<Search<'a>> {
        let (mut solver, encoding) = member.solver(&self.encodings);
        let cells = self.encode(lattice, &mut solver.formula, encoding, member.stop)?;
        // How many of them are alive, in unary. It is made once there is a number to beat.
        let mut population = Vec::new();
        Ok(Box::new(move |effort| {
            let mut conflicts = self.moves_in(lattice, effort).div_ceil(MOVES_PER_CONFLICT);
            loop {
                if self.fewest
                    && let Some(best) = self.best()
                {
                    let Some(most) = best.population().to_length().checked_sub(1) else { return Ok(true) };
                    if population.is_empty() {
                        let bytes =
                            self.bytes as f64 + BYTES_PER_COUNTING_CLAUSE * cells.len() as f64 * most as f64;
                        if bytes > member.memory as f64 {
                            return Err(Error::over_memory("a count of the cells", self.resources.memory()));
                        }
                        population = rpento_sat::at_least(&mut solver.formula, &cells, most + 1, &|| {
                            member.stop.check()
                        })?;
                    }
                    solver.formula.add([!population[most]]);
                }
                if self.fewest {
                    conflicts = conflicts.min(CONFLICTS_BETWEEN_BOUNDS);
                }
                match solver.solve(conflicts) {
                    Answer::Unsatisfiable => return Ok(true),
                    Answer::Unknown => return member.stop.check().map(|()| false),
                    Answer::Satisfiable => {}
                }
                if self.offer(
                    lattice,
                    &Vec::from_iter(cells.iter().map(|&cell| solver.value(cell))),
                    member.stop,
                )? {
                    return Ok(true);
                }
            }
        }))
    }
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
        let mut quick: Option<Search<'_>> = None;
        if self.generations > 0 {
            let target = (&self.states_in(lattice)[..], self.generations);
            let mut search =
                LocalSearch::new(lattice, self.tables, target, member.seed, InstructionSet::detect(), stop)?;
            quick = Some(Box::new(move |effort| {
                self.search_locally(&mut search, lattice, self.moves_in(lattice, effort), member)
            }));
        }
        member.take_turns(quick, || self.cdcl(lattice, member))
    }
}
