//! Stochastic local search for a predecessor. It proves nothing, but where one exists it is usually far quicker than CDCL.
//!
//! It holds a *guess*, with every generation that follows from it. A cell of the last is *wrong* if it differs from the
//! target. A *move* takes a 3×3 block of the guess near a wrong cell, and runs all its 512 settings at once, one to each bit
//! of a vector. Only the block's light cone can change:
//!
//! ```text
//! the guess        . . # # # . .
//! one later        . # # # # # .
//! two later        # # # # # # #      compared with the target
//! ```
//!
//! Each setting costs the weights of the cells that it gets wrong, and a cheap one is drawn at random, as in *Gibbs
//! sampling*. A cell that stays wrong grows heavier, so in the end it is put right at its neighbours' expense. That is how
//! the search leaves a local minimum, as *clause weighting* does in SAT.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::lattice::{Lattice, Tables};
use crate::basics::Result;
use crate::basics::random::Random;
use crate::driver::Stop;
use crate::kernel::{SquareRule, States, full_adder};
use crate::rule::Map;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

/// Past this the cone is most of any board that could be solved, and a change in the guess says little about the cost.
pub(super) const MOST_GENERATIONS: usize = 6;

// These five gave the least mean time on random boards of 10×10 to 32×32, for one to three generations.
const LEAST_WEIGHT: u8 = 3;
const MOST_WEIGHT: u8 = 31;
/// A setting that costs 1 more is this much less likely to be drawn.
const BOLTZMANN_FACTOR: f64 = 0.38;
/// A move that leaves its cell wrong makes it heavier once in so many times.
const MOVES_PER_WEIGHT: usize = 100;
/// With more added weight than one for so many cells, some of it is taken off at random.
const CELLS_PER_WEIGHT: usize = 2;

/// The bits in a cost. They hold the most weight on the largest cone.
const COST_BITS: usize = 13;
const _: () = assert!((3 + 2 * MOST_GENERATIONS).pow(2) * (MOST_WEIGHT as usize) < 1 << COST_BITS);

/// The cells that a block can reach, nearest first, and how many of them it reaches in each generation.
struct Cone {
    cells: Box<[u32]>,
    ends: [u8; MOST_GENERATIONS + 1],
}

pub(super) struct LocalSearch {
    squares: Vec<[u32; 9]>,
    /// Only the first so many cells of the guess may be alive.
    free: usize,
    rules: [SquareRule; 2],
    /// The guess and what follows it, each with one more cell that is always dead. Between moves all the bits of a cell agree.
    generations: Vec<Buffer<u64>>,
    /// That of the block around each cell, once it has been needed.
    cones: Vec<Option<Cone>>,
    target: Vec<bool>,
    wrong: IndexSet<u32, FxBuildHasher>,
    weights: Vec<u8>,
    /// A cell is here once for each unit of weight that it has gained.
    heavy: Vec<u32>,
    random: Random,
    instructions: InstructionSet,
}

impl LocalSearch {
    /// The memory that it takes for each cell.
    pub fn bytes_per_cell(generations: usize) -> usize {
        200 + size_of::<States>() * (generations + 1) + 4 * (3 + 2 * generations).pow(2)
    }

    /// A search for states of the core of a `lattice` that become `target` after so many `generations`.
    pub fn new(
        lattice: &Lattice,
        tables: Tables,
        (target, generations): (&[bool], usize),
        seed: u64,
        instructions: InstructionSet,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let cells = lattice.len();
        let mut search = Self {
            squares: lattice.squares(stop)?,
            free: lattice.within(0),
            rules: tables.0.map(SquareRule::new),
            generations: (0..=generations).map(|_| Buffer::zeroed(8 * (cells + 1))).collect::<Result<_>>()?,
            cones: (0..cells).map(|_| None).collect(),
            target: target.to_vec(),
            wrong: IndexSet::default(),
            weights: vec![LEAST_WEIGHT; cells],
            heavy: Vec::new(),
            random: Random::new(seed),
            instructions,
        };
        // The first guess is the target itself, which is right wherever that is empty or still.
        for (states, &is_alive) in
            search.generations[0].as_chunks_mut().0.iter_mut().zip(&target[..search.free])
        {
            *states = on_every_board(is_alive);
        }
        let all = Vec::from_iter(0..cells as u32);
        for time in 0..generations {
            stop.check()?;
            search.step(time, &all);
        }
        search.note_wrong_cells(&all);
        Ok(search)
    }

    /// The states of the core.
    pub fn guess(&self) -> Vec<bool> {
        self.generations[0].as_chunks::<8>().0[..self.free].iter().map(|states| states[0] != 0).collect()
    }

    pub fn is_right(&self) -> bool {
        self.wrong.is_empty()
    }

    /// Makes a move near a wrong cell. There must be one.
    pub fn repair(&mut self) {
        let wrong = self.wrong[self.random.below(self.wrong.len())];
        let mut centre = wrong;
        for _ in 0..self.generations.len() {
            let next = self.squares[centre as usize][self.random.below(9)];
            centre = if (next as usize) < self.squares.len() { next } else { centre };
        }
        self.make_move(centre, |cost, _, random| draw(Map::ALL, cost, BOLTZMANN_FACTOR, random));

        let is_due = self.random.below(MOVES_PER_WEIGHT) == 0;
        if is_due && self.weights[wrong as usize] < MOST_WEIGHT && self.wrong.contains(&wrong) {
            self.weights[wrong as usize] += 1;
            self.heavy.push(wrong);
            if self.heavy.len() * CELLS_PER_WEIGHT > self.weights.len() {
                let lightened = self.heavy.swap_remove(self.random.below(self.heavy.len()));
                self.weights[lightened as usize] -= 1;
            }
        }
    }

    /// Makes a move around `centre` that leaves a right guess right, and favours fewer live cells. A setting with one more
    /// is less likely by the `factor`.
    pub fn thin(&mut self, centre: usize, factor: f64) {
        let guess = self.generations[0].as_chunks::<8>().0;
        if self.squares[centre].iter().all(|&cell| guess[cell as usize][0] == 0) {
            return;
        }
        self.make_move(centre as u32, |cost, block, random| {
            let right = !cost.iter().fold(Map::NONE, |any, &bit| any | bit);
            let mut population = [Map::NONE; 4];
            for mut carry in (0..block).map(Map::of_bit) {
                for bit in &mut population {
                    (*bit, carry) = (*bit ^ carry, *bit & carry);
                }
            }
            draw(right, &population, factor, random)
        });
    }

    /// Tries every setting of the block around `centre`, and keeps the one that `choose` gives. That is told the bits of
    /// their costs, and how many cells the block has.
    fn make_move(&mut self, centre: u32, choose: impl FnOnce(&[Map], usize, &mut Random) -> usize) {
        let cone = self.cones[centre as usize].take().unwrap_or_else(|| self.cone_around(centre));
        let reached = |time: usize| &cone.cells[..cone.ends[time].into()];
        let last = self.generations.len() - 1;

        for (bit, &cell) in reached(0).iter().enumerate() {
            self.generations[0].as_chunks_mut().0[cell as usize] = Map::of_bit(bit).0;
        }
        for time in 0..last {
            self.step(time, reached(time + 1));
        }
        let cost = self.instructions.run(Cost { search: self, cells: reached(last) });
        let setting = choose(&cost, reached(0).len(), &mut self.random);
        for (time, generation) in self.generations.iter_mut().enumerate() {
            self.instructions.run(Keep {
                generation: generation.as_chunks_mut().0,
                cells: reached(time),
                setting,
            });
        }
        self.note_wrong_cells(reached(last));
        self.cones[centre as usize] = Some(cone);
    }

    /// A breadth-first search from the free cells of the block.
    fn cone_around(&self, centre: u32) -> Cone {
        let square = |cell: u32, bound: usize| {
            self.squares[cell as usize].into_iter().filter(move |&other| (other as usize) < bound)
        };
        let mut cells = IndexSet::<u32, FxBuildHasher>::with_capacity_and_hasher(128, FxBuildHasher);
        cells.extend(square(centre, self.free));
        let (mut ends, mut done) = ([0; MOST_GENERATIONS + 1], 0);
        ends[0] = cells.len() as u8;
        for time in 1..self.generations.len() {
            for index in std::mem::replace(&mut done, cells.len())..done {
                cells.extend(square(cells[index], self.squares.len()));
            }
            ends[time] = cells.len() as u8;
        }
        Cone { cells: cells.into_iter().collect(), ends }
    }

    /// Works out these `cells` of the generation after `time`.
    fn step(&mut self, time: usize, cells: &[u32]) {
        let [now, next] =
            self.generations.get_disjoint_mut([time, time + 1]).expect("they are two generations");
        let (now, next) = (now.as_chunks().0, next.as_chunks_mut().0);
        self.instructions.run(Step {
            rule: &mut self.rules[time % 2],
            cells,
            squares: &self.squares,
            now,
            next,
        });
    }

    fn result(&self) -> &[States] {
        self.generations[self.generations.len() - 1].as_chunks().0
    }

    fn note_wrong_cells(&mut self, cells: &[u32]) {
        for &cell in cells {
            if (self.result()[cell as usize][0] != 0) == self.target[cell as usize] {
                self.wrong.swap_remove(&cell);
            } else {
                self.wrong.insert(cell);
            }
        }
    }
}

#[inline(always)]
fn on_every_board(is_alive: bool) -> States {
    [u64::from(is_alive).wrapping_neg(); 8]
}

/// Draws one of the `candidates`, with a chance in proportion to the `factor` raised to its cost. There must be one.
/// `cost` has the lowest bit first.
fn draw(mut candidates: Map, cost: &[Map], factor: f64, random: &mut Random) -> usize {
    /// The costlier settings are together too unlikely to be worth looking at.
    const NEGLIGIBLE: f64 = 0.02;

    let count = |settings: Map| settings.0.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    let (mut drawn, mut total, mut least) = (Map::NONE, 0.0, None);
    while !candidates.is_empty() {
        // The cheapest that are left are found digit by digit, from the highest.
        let (mut cheapest, mut their_cost) = (candidates, 0);
        for &bit in cost.iter().rev() {
            let without = cheapest & !bit;
            their_cost = 2 * their_cost + i32::from(without.is_empty());
            cheapest = if without.is_empty() { cheapest } else { without };
        }
        let chance = count(cheapest) as f64 * factor.powi(their_cost - *least.get_or_insert(their_cost));
        total += chance;
        // As in reservoir sampling, each group replaces the one before in proportion to its share so far.
        if random.word() as f64 / u64::MAX as f64 * total <= chance {
            drawn = cheapest;
        }
        if chance < NEGLIGIBLE * total {
            break;
        }
        candidates = candidates & !cheapest;
    }
    let mut rank = random.below(count(drawn));
    for (index, word) in drawn.0.into_iter().enumerate() {
        match rank.checked_sub(word.count_ones() as usize) {
            Some(rest) => rank = rest,
            None => return 64 * index + crate::basics::bits::ones(word).nth(rank).expect("it has that many"),
        }
    }
    unreachable!("the rank is below the count")
}

struct Step<'a> {
    rule: &'a mut SquareRule,
    cells: &'a [u32],
    squares: &'a [[u32; 9]],
    now: &'a [States],
    next: &'a mut [States],
}

impl Task for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.rule.step::<V>(self.cells, self.squares, self.now, self.next);
    }
}

/// Adds up the weights of those `cells` that are wrong, on each board.
struct Cost<'a> {
    search: &'a LocalSearch,
    cells: &'a [u32],
}

impl Task for Cost<'_> {
    type Output = [Map; COST_BITS];

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let (result, mut cost) = (self.search.result(), [Map::NONE; COST_BITS]);
        for word in (0..8).step_by(V::LANES) {
            let mut sum = [V::splat(0); COST_BITS];
            for &cell in self.cells {
                let wanted = V::splat(u64::from(self.search.target[cell as usize]).wrapping_neg());
                let is_wrong = V::load(&result[cell as usize][word..]) ^ wanted;
                let (weight, mut carry) =
                    (u64::from(self.search.weights[cell as usize] & MOST_WEIGHT), V::splat(0));
                for (place, bit) in sum.iter_mut().enumerate() {
                    (*bit, carry) =
                        full_adder(*bit, is_wrong & V::splat((weight >> place & 1).wrapping_neg()), carry);
                }
            }
            for (bit, map) in sum.iter().zip(&mut cost) {
                bit.store(&mut map.0[word..]);
            }
        }
        cost
    }
}

/// Gives all the boards the states that these `cells` have on one.
struct Keep<'a> {
    generation: &'a mut [States],
    cells: &'a [u32],
    setting: usize,
}

impl Task for Keep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for &cell in self.cells {
            let states = &mut self.generation[cell as usize];
            *states = on_every_board(Map(*states).get(self.setting));
        }
    }
}
