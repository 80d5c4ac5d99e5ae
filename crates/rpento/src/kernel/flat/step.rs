//! One generation of flat boards.

use std::sync::Arc;

use super::cursor::{Borders, Cursor};
use super::{FlatBoards, MARGIN, solid};
use crate::basics::{Edges, Result};
use crate::circuit::View;
use crate::driver::costs::Unit;
use crate::kernel::counts::{CountsCircuit, Life, Polynomial, Trio};
use crate::kernel::elementary::ElementaryCircuit;
use crate::kernel::fixed::{hold, unless_fixed};
use crate::kernel::interpreter::{BATCH, Program};
use crate::kernel::lower::Kernel;
use crate::rule::{Counts, Rule, SolidRule};
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::{Buffer, Threads};

/// What it takes to fetch the neighbours in a plane, with dead edges and with wrapped ones, in generations of Life on
/// aligned rows. The first of each pair is for most vectors, and the second for one that has a board's first or last row.
const DEAD_NEIGHBOURS: [f64; 2] = [1.2, 3.0];
const WRAPPED_NEIGHBOURS: [f64; 2] = [2.0, 8.0];

/// The interpreter takes this many times as long for its gates and their inputs as for the gates alone.
const INTERPRETED_INPUTS: f64 = 2.0;

/// The gates of a solid take as long as so many generations of Life on aligned rows.
const SOLID_GATES: f64 = 12.0;

/// A rule of range 1 with its edges, ready to step flat boards.
pub(crate) struct FlatRule {
    logic: Logic,
    wraps: bool,
    instructions: InstructionSet,
    planes: usize,
}

enum Logic {
    Counts(Counts),
    /// One of Wolfram's rules, which looks only along the row.
    Elementary(u8),
    /// It has a program.
    Interpreted(Arc<Kernel>),
    /// Each board is a solid of so many layers.
    Solid(SolidRule, usize),
}

impl FlatRule {
    /// `None` if the `rule` has a longer range, or no circuit. B0 is applied as it reads.
    pub fn new(rule: &Rule, edges: Edges, transposed: bool, instructions: InstructionSet) -> Option<Self> {
        let logic = match rule.counts() {
            Some(counts) => Logic::Counts(counts),
            None if rule.range() > 1 => return None,
            None => {
                let kernel = Kernel::of(rule, View { transposed, ..View::default() }, instructions);
                kernel.counts.map_or(Logic::Interpreted(kernel), Logic::Counts)
            }
        };
        if let Logic::Interpreted(kernel) = &logic {
            kernel.program.as_ref()?;
        }
        Some(Self { logic, wraps: edges == Edges::Wrap, instructions, planes: rule.planes() })
    }

    /// The elementary rule that has this `number`.
    pub fn elementary(number: u8, edges: Edges, instructions: InstructionSet) -> Self {
        Self { logic: Logic::Elementary(number), wraps: edges == Edges::Wrap, instructions, planes: 1 }
    }

    /// A `rule` for boards whose rows are so many `layers`, one below the other.
    pub fn solid(rule: SolidRule, layers: usize, edges: Edges, instructions: InstructionSet) -> Self {
        Self { logic: Logic::Solid(rule, layers), wraps: edges == Edges::Wrap, instructions, planes: 1 }
    }

    /// The estimated seconds for one generation of `count` boards of this size.
    #[inline]
    pub fn seconds(&self, count: usize, width: usize, height: usize) -> f64 {
        let (lanes, words) = (self.instructions.bits() / 64, (count * width * height).div_ceil(512) * 8);
        let vectors = (words / lanes.min(4)) as f64;
        let [inside, at_an_end] = if self.wraps { WRAPPED_NEIGHBOURS } else { DEAD_NEIGHBOURS };
        let share_at_an_end = ((2 * width + 64 * lanes) as f64 / (width * height) as f64).min(1.0);
        let neighbours = (inside + share_at_an_end * (at_an_end - inside)) * self.planes as f64 * vectors;
        let gates = match &self.logic {
            Logic::Counts(Counts::LIFE) | Logic::Elementary(_) => Unit::RowVector.seconds(vectors),
            Logic::Counts(_) => Unit::RowVector.seconds(vectors) + Unit::PolynomialVector.seconds(vectors),
            Logic::Solid(..) => Unit::RowVector.seconds(SOLID_GATES * vectors),
            Logic::Interpreted(kernel) => {
                INTERPRETED_INPUTS * program_of(kernel).seconds(words.next_multiple_of(BATCH), lanes)
            }
        };
        Unit::KernelCall.seconds(2.0) + Unit::RowVector.seconds(neighbours) + gates
    }

    /// The same for some `boards`.
    #[inline]
    pub fn seconds_for(&self, boards: &FlatBoards) -> f64 {
        self.seconds(boards.count, boards.width, boards.height)
    }
}

#[inline(always)]
fn program_of(kernel: &Kernel) -> &Program {
    kernel.program.as_ref().expect("a rule with no program is not stepped flat")
}

impl FlatBoards {
    /// Advances by `generations`, and keeps the one before the last.
    pub fn advance(&mut self, rule: &FlatRule, generations: usize, threads: &Threads) -> Result<()> {
        if self.len() == 0 {
            return Ok(());
        }
        let mut last = self.last.take().map_or_else(|| Buffer::zeroed(self.cells.len()), Ok)?;
        let (instructions, stripes) = (rule.instructions, &mut [[0; _]; 2]);
        // A layer of a solid is a board, and the sums along its third axis are two more planes for the step to read.
        let (layers, mut sums) = match rule.logic {
            Logic::Solid(_, layers) => (layers, Some(Self::new(self.count, self.width, self.height, 2)?)),
            _ => (1, None),
        };
        let borders = &Borders::new(self.width, self.area() / layers, instructions.bits(), stripes);
        let (plane_words, fixed) = (self.words() + 2 * MARGIN, self.fixed.take());
        let seconds_per_word =
            if threads.count() > 1 { rule.seconds_for(self) / self.words() as f64 } else { 0.0 };
        for _ in 0..generations {
            std::mem::swap(&mut self.cells, &mut last);
            if let Some(sums) = &mut sums {
                solid::sum_the_layers(&last, sums, (layers, rule.wraps), threads, instructions);
            }
            let sums = sums.as_ref().map_or(&[][..], |sums| &sums.cells);
            self.for_all_parts(threads, seconds_per_word, |first, next| {
                let fixed = fixed.as_ref().map(|fixed| &fixed.plane(0)[first..]);
                instructions.run(StepPart {
                    rule,
                    borders,
                    last: &last,
                    sums,
                    fixed,
                    plane_words,
                    first,
                    next,
                });
                // A B/S rule holds them as it goes.
                if let (Some(fixed), false) = (fixed, matches!(rule.logic, Logic::Counts(_))) {
                    for (next, last) in next.iter_mut().zip(last.chunks(plane_words)) {
                        hold(next, &last[MARGIN + first..], fixed, instructions);
                    }
                }
                true
            });
        }
        (self.last, self.fixed) = (Some(last), fixed);
        Ok(())
    }
}

/// Works out the `next` words of each plane, from the word `first` on.
struct StepPart<'a, 'b> {
    rule: &'a FlatRule,
    borders: &'a Borders<'a>,
    last: &'a [u64],
    /// Only a solid has these.
    sums: &'a [u64],
    /// Any mask of fixed cells, from the word `first` on.
    fixed: Option<&'a [u64]>,
    plane_words: usize,
    first: usize,
    next: &'a mut [&'b mut [u64]],
}

impl Task for StepPart<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        if self.rule.wraps { self.step::<V, true>() } else { self.step::<V, false>() }
    }
}

impl StepPart<'_, '_> {
    #[inline(always)]
    fn step<V: Vector, const WRAPS: bool>(self) {
        assert!(self.plane_words >= 2 * MARGIN && self.last.len() >= 2 * MARGIN);
        let cursor = Cursor::<WRAPS>::new(self.borders, self.first);
        match &self.rule.logic {
            Logic::Counts(Counts::LIFE) => self.by_hand::<V, WRAPS>(cursor, Life),
            &Logic::Counts(counts) => self.by_hand::<V, WRAPS>(cursor, Polynomial::new(counts)),
            &Logic::Elementary(number) => {
                self.along_the_row::<V, WRAPS>(cursor, ElementaryCircuit::new(number))
            }
            Logic::Interpreted(kernel) => self.interpret::<V, WRAPS>(cursor, program_of(kernel)),
            &Logic::Solid(rule, _) => solid::step::<V, WRAPS>(
                rule,
                cursor,
                &self.last[MARGIN + self.first..],
                self.sums,
                self.next[0],
            ),
        }
    }

    #[inline(always)]
    fn by_hand<V: Vector, const WRAPS: bool>(
        self,
        mut cursor: Cursor<'_, WRAPS>,
        circuit: impl CountsCircuit<V>,
    ) {
        for (index, next) in self.next[0].chunks_exact_mut(V::LANES).enumerate() {
            let [[a, b, c], [d, centre, f], [g, h, i]] = cursor.square::<V>(self.last);
            let cells =
                circuit.next(centre, [Trio::new(a, b, c), Trio::new(d, centre, f), Trio::new(g, h, i)]);
            unless_fixed(cells, centre, self.fixed, index * V::LANES).store(next);
            cursor.move_on::<V>();
        }
    }

    #[inline(always)]
    fn along_the_row<V: Vector, const WRAPS: bool>(
        self,
        mut cursor: Cursor<'_, WRAPS>,
        circuit: ElementaryCircuit<V>,
    ) {
        for next in self.next[0].chunks_exact_mut(V::LANES) {
            circuit.next(cursor.row(self.last, 0, cursor.sides())).store(next);
            cursor.move_on::<V>();
        }
    }

    #[inline(always)]
    fn interpret<V: Vector, const WRAPS: bool>(self, mut cursor: Cursor<'_, WRAPS>, program: &Program) {
        // The registers start on a cache line, so that no vector lies across two. There is one to spare.
        let mut scratch = vec![0; program.workspace_words() + BATCH + 8];
        let aligned = scratch.as_ptr().align_offset(64).min(8);
        let registers: &mut [[u64; BATCH]] = scratch[aligned..].as_chunks_mut().0;
        // Each cell of each plane's square goes to a register. Those that the rule does not look at go to the spare one.
        let mut places = [[registers.len() - 1; 9]; 8];
        for (input, register) in program.inputs() {
            places[input.plane][3 * input.row + input.column] = register;
        }
        let words = self.next[0].len();
        for first in (0..words).step_by(BATCH) {
            let count = BATCH.min(words - first);
            for at in (0..count).step_by(V::LANES) {
                for (plane, places) in self.last.chunks_exact(self.plane_words).zip(&places) {
                    let square = cursor.square::<V>(plane);
                    for cell in 0..9 {
                        square[cell / 3][cell % 3].store(&mut registers[places[cell]][at..]);
                    }
                }
                cursor.move_on::<V>();
            }
            program.run_gates::<V, BATCH>(registers);
            for (next, &register) in self.next.iter_mut().zip(program.outputs()) {
                next[first..][..count].copy_from_slice(&registers[register as usize][..count]);
            }
        }
    }
}
