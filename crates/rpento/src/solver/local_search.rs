//! Stochastic local search for a predecessor. It proves nothing, but where one exists it is usually far quicker than CDCL.
//!
//! It holds a *guess* at every generation before the target. A cell has a *fault* if it is not what the rule makes of the
//! generation before, and a guess with no faults is right. A *move* takes a 3×3 block near a fault, and runs all its 512
//! settings at once, one to each bit of a vector:
//!
//! ```text
//! the block        . . # # # . .      may gain or lose faults, unless it is in the first generation
//! one later        . # # # # # .      follows the block, and keeps the faults that it had
//! two later        # # # # # # #      keeps its states, and may gain or lose faults
//! ```
//!
//! Each setting costs the weights of its faults, and a cheap one is drawn at random, as in *Gibbs sampling*. A cell whose
//! fault lasts grows heavier, so in the end it is put right at its neighbours' expense. That is how the search leaves a local
//! minimum, as *clause weighting* does in SAT. Faults weigh most in the target, so they drift back in time until they vanish.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::lattice::{Lattice, Tables};
use super::sampling;
use crate::basics::Result;
use crate::basics::random::Random;
use crate::driver::Stop;
use crate::kernel::{SquareRule, States, full_adder};
use crate::rule::Map;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

// These were tuned on random boards of 10×10 to 32×32, for one to four generations.
/// The most generations that a move spans. A mix of 1 and 2 is two or three times as quick as either alone.
const DEPTH: usize = 2;
const WEIGHT_IN_THE_TARGET: u8 = 8;
const WEIGHT_ON_THE_WAY: u8 = 6;
const MOST_WEIGHT: u8 = 63;
/// A setting that costs 1 more is this much less likely to be drawn.
const BOLTZMANN_FACTOR: f64 = 0.52;
/// A move that leaves its fault there makes the cell heavier once in so many times.
const MOVES_PER_WEIGHT: usize = 10;

/// A move is near one of so many of the newest faults. So a large board is mended a part at a time, which stays in the cache.
const NEWEST_FAULTS: usize = 64;

/// The bits in a cost. They hold the most weight on a block and on all that it reaches.
const COST_BITS: usize = 12;
const _: () = assert!((9 + (3 + 2 * DEPTH).pow(2)) * (MOST_WEIGHT as usize) < 1 << COST_BITS);

/// A block's light cone: the cells that it can reach, nearest first, and how many it reaches in each generation.
struct Cone {
    cells: Box<[u32]>,
    ends: [u8; DEPTH + 1],
}

impl Cone {
    fn after(&self, generations: usize) -> &[u32] {
        &self.cells[..self.ends[generations].into()]
    }
}

/// A cell in one generation has the *index* `generation * stride + cell`.
pub(super) struct LocalSearch {
    squares: Vec<[u32; 9]>,
    /// The cells, and one more that is always dead.
    stride: usize,
    /// Only the first so many cells of generation 0 may be alive.
    free: usize,
    /// The generation of the target.
    last: usize,
    rules: [SquareRule; 2],
    /// By index, on each of the 512 boards. Between moves all the boards agree.
    states: Buffer<States>,
    faults: Buffer<States>,
    /// That of the block around each cell, once it has been needed.
    cones: Vec<Option<Cone>>,
    /// The indices that have a fault, and for each index whether it is among them.
    faulty: IndexSet<usize, FxBuildHasher>,
    is_listed: Vec<bool>,
    weights: Vec<u8>,
    /// An index is here once for each unit of weight that it has gained.
    heavy: Vec<usize>,
    random: Random,
    instructions: InstructionSet,
}

impl LocalSearch {
    /// The memory that it takes for each cell in each generation.
    pub const BYTES_PER_CELL: usize = 600;

    /// A search for states of the core of a `lattice` that become `target` after so many `generations`, which are 1 or more.
    pub fn new(
        lattice: &Lattice,
        tables: Tables,
        (target, generations): (&[bool], usize),
        seed: u64,
        instructions: InstructionSet,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let (stride, free) = (lattice.len() + 1, lattice.within(0));
        let mut search = Self {
            squares: lattice.squares(stop)?,
            stride,
            free,
            last: generations,
            rules: tables.0.map(SquareRule::new),
            states: Buffer::zeroed((generations + 1) * stride)?,
            faults: Buffer::zeroed((generations + 1) * stride)?,
            cones: (0..lattice.len()).map(|_| None).collect(),
            faulty: IndexSet::default(),
            is_listed: vec![false; (generations + 1) * stride],
            weights: [vec![WEIGHT_ON_THE_WAY; generations * stride], vec![WEIGHT_IN_THE_TARGET; stride]]
                .concat(),
            heavy: Vec::new(),
            random: Random::new(seed),
            instructions,
        };
        // The first guess is the target itself and what follows it, which is right wherever that is empty or still.
        for (cell, &is_alive) in target.iter().enumerate() {
            search.states[cell] = on_every_board(is_alive && cell < free);
            search.states[generations * stride + cell] = on_every_board(is_alive);
        }
        let cells = Vec::from_iter(0..lattice.len() as u32);
        for time in 1..=generations {
            stop.check()?;
            instructions.run(Start { search: &mut search, time, cells: &cells });
        }
        Ok(search)
    }

    /// The states of the core in generation 0.
    pub fn guess(&self) -> Vec<bool> {
        self.states[..self.free].iter().map(|states| states[0] != 0).collect()
    }

    pub fn is_right(&self) -> bool {
        self.faulty.is_empty()
    }

    /// Makes a move near a fault. There must be one.
    pub fn repair(&mut self) {
        let fault =
            self.faulty[self.faulty.len() - 1 - self.random.below(self.faulty.len().min(NEWEST_FAULTS))];
        let (time, mut centre) = (fault / self.stride, fault % self.stride);
        // Either the cell is changed, or what led to it.
        let changes_the_cell = time < self.last && self.random.below(2) == 0;
        let depth = 1 + self.random.below(DEPTH);
        let (from, to) = if changes_the_cell {
            (time, self.last.min(time + depth))
        } else {
            (time.saturating_sub(depth), time)
        };
        // A short random walk from the fault mostly ends at a block that can reach it.
        for _ in 0..time - from + 2 {
            let next = self.squares[centre][self.random.below(9)] as usize;
            centre = if next < self.squares.len() { next } else { centre };
        }
        self.instructions.run(Move { search: self, centre, from, to, thinning: None });

        let is_due = self.random.below(MOVES_PER_WEIGHT) == 0;
        if is_due && self.faults[fault][0] != 0 {
            self.add_weight(fault);
        }
    }

    /// Old weight is forgotten at random, so that there is never more than one unit of it for each cell.
    fn add_weight(&mut self, index: usize) {
        let is_full = self.weights[index] == MOST_WEIGHT;
        if !is_full {
            self.weights[index] += 1;
            self.heavy.push(index);
        }
        if is_full || self.heavy.len() > self.stride {
            let lightened = self.heavy.swap_remove(self.random.below(self.heavy.len()));
            self.weights[lightened] -= 1;
        }
    }

    /// Makes a move around `centre` that leaves a right guess right, and favours fewer live cells. A setting with one more
    /// is less likely by the `factor`.
    pub fn thin(&mut self, centre: usize, factor: f64) {
        if self.squares[centre].iter().any(|&cell| self.states[cell as usize][0] != 0) {
            let to = self.last.min(DEPTH);
            self.instructions.run(Move { search: self, centre, from: 0, to, thinning: Some(factor) });
        }
    }

    /// A breadth-first search from the block.
    fn cone_around(&self, centre: usize) -> Cone {
        let square = |cell: usize| {
            self.squares[cell].into_iter().filter(|&other| (other as usize) < self.squares.len())
        };
        let mut cells = IndexSet::<u32, FxBuildHasher>::with_capacity_and_hasher(64, FxBuildHasher);
        cells.extend(square(centre));
        // Only free cells can be set in generation 0, and those have the lowest numbers.
        cells.sort_unstable();
        let (mut ends, mut done) = ([cells.len() as u8; DEPTH + 1], 0);
        for end in &mut ends[1..=DEPTH.min(self.last)] {
            let known = cells.len();
            for index in done..known {
                cells.extend(square(cells[index] as usize));
            }
            (done, *end) = (known, cells.len() as u8);
        }
        Cone { cells: cells.into_iter().collect(), ends }
    }

    /// Makes these `cells` at a `time` follow from the generation before, but for their faults.
    #[inline(always)]
    fn find_states<V: Vector>(&mut self, time: usize, cells: &[u32]) {
        let (before, states) = self.states[(time - 1) * self.stride..].split_at_mut(self.stride);
        self.rules[(time - 1) % 2].step::<V>(cells, &self.squares, before, states);
        xor_into(states, &self.faults[time * self.stride..], cells);
    }

    /// Finds which of these `cells` at a `time` do not follow from the generation before.
    #[inline(always)]
    fn find_faults<V: Vector>(&mut self, time: usize, cells: &[u32]) {
        let (before, states) = self.states[(time - 1) * self.stride..].split_at(self.stride);
        let faults = &mut self.faults[time * self.stride..];
        self.rules[(time - 1) % 2].step::<V>(cells, &self.squares, before, faults);
        xor_into(faults, states, cells);
    }

    /// Adds the weights of the faults in these `cells` to the `cost` of each board.
    #[inline(always)]
    fn add_cost<V: Vector>(&self, time: usize, cells: &[u32], cost: &mut [Map; COST_BITS]) {
        let (faults, weights) = (&self.faults[time * self.stride..], &self.weights[time * self.stride..]);
        for word in (0..8).step_by(V::LANES) {
            let mut sum = [V::splat(0); COST_BITS];
            for (bit, map) in sum.iter_mut().zip(&*cost) {
                *bit = V::load(&map.0[word..]);
            }
            for &cell in cells {
                let (fault, mut carry) = (V::load(&faults[cell as usize][word..]), V::splat(0));
                // The mask tells the compiler that the high bits need only a half adder.
                let weight = u64::from(weights[cell as usize] & MOST_WEIGHT);
                for (place, bit) in sum.iter_mut().enumerate() {
                    (*bit, carry) =
                        full_adder(*bit, fault & V::splat((weight >> place & 1).wrapping_neg()), carry);
                }
            }
            for (bit, map) in sum.iter().zip(&mut *cost) {
                bit.store(&mut map.0[word..]);
            }
        }
    }

    /// Gives all the boards the faults that these `cells` have on one, and lists them.
    #[inline(always)]
    fn keep_faults(&mut self, time: usize, cells: &[u32], board: usize) {
        for index in cells.iter().map(|&cell| time * self.stride + cell as usize) {
            let is_faulty = Map(self.faults[index]).get(board);
            self.faults[index] = on_every_board(is_faulty);
            if is_faulty != self.is_listed[index] {
                self.is_listed[index] = is_faulty;
                _ = if is_faulty { self.faulty.insert(index) } else { self.faulty.swap_remove(&index) };
            }
        }
    }
}

#[inline(always)]
fn on_every_board(is_alive: bool) -> States {
    [u64::from(is_alive).wrapping_neg(); 8]
}

#[inline(always)]
fn xor_into(these: &mut [States], those: &[States], cells: &[u32]) {
    for &cell in cells {
        these[cell as usize] = (Map(these[cell as usize]) ^ Map(those[cell as usize])).0;
    }
}

/// Works out one generation of the first guess, or the faults of the target.
struct Start<'a> {
    search: &'a mut LocalSearch,
    time: usize,
    cells: &'a [u32],
}

impl Task for Start<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { search, time, cells } = self;
        if time < search.last {
            search.find_states::<V>(time, cells);
        } else {
            search.find_faults::<V>(time, cells);
            search.keep_faults(time, cells, 0);
        }
    }
}

/// Tries every setting of the block around `centre` in the generation `from`, as far as the generation `to`, and keeps one.
struct Move<'a> {
    search: &'a mut LocalSearch,
    centre: usize,
    from: usize,
    to: usize,
    /// The factor of [`LocalSearch::thin`], if it is such a move.
    thinning: Option<f64>,
}

impl Task for Move<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { search, centre, from, to, thinning } = self;
        let cone = search.cones[centre].take().unwrap_or_else(|| search.cone_around(centre));
        let settable = cone.after(0).partition_point(|&cell| from > 0 || (cell as usize) < search.free);
        let (block, mut cost) = (&cone.cells[..settable], [Map::NONE; COST_BITS]);

        for (bit, &cell) in block.iter().enumerate() {
            search.states[from * search.stride + cell as usize] = Map::of_bit(bit).0;
        }
        if from > 0 {
            search.find_faults::<V>(from, block);
            search.add_cost::<V>(from, block, &mut cost);
        }
        for time in from + 1..to {
            search.find_states::<V>(time, cone.after(time - from));
        }
        search.find_faults::<V>(to, cone.after(to - from));
        search.add_cost::<V>(to, cone.after(to - from), &mut cost);

        let board = match thinning {
            None => sampling::draw(Map::ALL, &cost, BOLTZMANN_FACTOR, &mut search.random),
            Some(factor) => {
                let right = !cost.iter().fold(Map::NONE, |any, &bit| any | bit);
                sampling::draw(right, &sampling::populations(block.len()), factor, &mut search.random)
            }
        };

        for time in from..to {
            for &cell in cone.after(time - from) {
                let states = &mut search.states[time * search.stride + cell as usize];
                *states = on_every_board(Map(*states).get(board));
            }
        }
        if from > 0 {
            search.keep_faults(from, block, board);
        }
        search.keep_faults(to, cone.after(to - from), board);
        search.cones[centre] = Some(cone);
    }
}
