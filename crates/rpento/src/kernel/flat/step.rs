//! One generation of flat boards.
//!
//! The cell to the right is one bit further on, and the cell below is a row's width further on. So the neighbours of a
//! vector of cells are eight more vectors, read from other places in the same string. That is wrong only for the cells at
//! an edge. [Masks](Stripes) pick those out, and they get a dead neighbour, or the one from the opposite edge.

use std::sync::Arc;

use super::stripes::{Stripes, onward, read_three};
use super::{FlatBoards, MARGIN};
use crate::basics::{Edges, Result};
use crate::circuit::View;
use crate::driver::costs::Unit;
use crate::kernel::counts::{CountsCircuit, Life, Polynomial, Trio};
use crate::kernel::elementary::ElementaryCircuit;
use crate::kernel::interpreter::{BATCH, Program};
use crate::kernel::lower::Kernel;
use crate::rule::{Counts, Rule};
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::{Buffer, Threads};

/// What it takes to fetch the neighbours in a plane, with dead edges and with wrapped ones, in generations of Life on
/// aligned rows. The first of each pair is for most vectors, and the second for one that has a board's first or last row.
const DEAD_NEIGHBOURS: [f64; 2] = [1.2, 3.0];
const WRAPPED_NEIGHBOURS: [f64; 2] = [2.0, 8.0];

/// The interpreter takes this many times as long for its gates and their inputs as for the gates alone.
const INTERPRETED_INPUTS: f64 = 2.0;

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
        let (width, area, bits, [columns, rows]) =
            (self.width, self.area(), rule.instructions.bits(), &mut [[0; _]; 2]);
        let (first_column, first_row) = (Stripes::new(1, width, columns), Stripes::new(width, area, rows));
        let borders = &Borders { width, area, first_column, first_row, steps: (bits % width, bits % area) };
        let plane_words = self.words() + 2 * MARGIN;
        let seconds_per_word =
            if threads.count() > 1 { rule.seconds_for(self) / self.words() as f64 } else { 0.0 };
        for _ in 0..generations {
            std::mem::swap(&mut self.cells, &mut last);
            self.for_all_parts(threads, seconds_per_word, |first, next| {
                rule.instructions.run(StepPart { rule, borders, last: &last, plane_words, first, next });
                true
            });
        }
        self.last = Some(last);
        Ok(())
    }
}

/// Where the edges of the boards are.
#[derive(Clone, Copy)]
struct Borders<'a> {
    width: usize,
    area: usize,
    /// The last column is just before the first, and the last row too.
    first_column: Stripes<'a>,
    first_row: Stripes<'a>,
    /// How far a place in a row, and one in a board, move from one vector to the next.
    steps: (usize, usize),
}

/// The place of a vector that goes along the string.
struct Cursor<'a, const WRAPS: bool> {
    /// With a copy of its own, the compiler can see that no store changes them.
    borders: Borders<'a>,
    /// In a plane with its margins.
    word: usize,
    /// Where its first cell is in its row and in its board.
    in_row: usize,
    in_board: usize,
}

impl<'a, const WRAPS: bool> Cursor<'a, WRAPS> {
    #[inline(always)]
    fn new(&borders: &Borders<'a>, word: usize) -> Self {
        // On a small board, to divide would take as long as the step.
        let (in_row, in_board) =
            if word == 0 { (0, 0) } else { (64 * word % borders.width, 64 * word % borders.area) };
        Self { borders, word: MARGIN + word, in_row, in_board }
    }

    #[inline(always)]
    fn move_on<V: Vector>(&mut self) {
        self.word += V::LANES;
        self.in_row = onward(self.in_row, self.borders.steps.0, self.borders.width);
        self.in_board = onward(self.in_board, self.borders.steps.1, self.borders.area);
    }

    /// Which cells are the first of their row, and which the last.
    #[inline(always)]
    fn sides<V: Vector>(&self) -> [V; 2] {
        let [is_first, is_last, _] = self.borders.first_column.at(self.in_row, 0);
        [is_first, is_last]
    }

    /// The 3×3 square around each cell, by rows.
    #[inline(always)]
    fn square<V: Vector>(&self, plane: &[u64]) -> [[V; 3]; 3] {
        let Borders { width, area, first_row, .. } = self.borders;
        let sides = self.sides();
        let (down, across_the_board) = (width as isize, (area - width) as isize);
        let (mut above, mut below) = (self.row(plane, -down, sides), self.row(plane, down, sides));
        // Most vectors of a large board have no cell of its first or last row.
        if self.in_board < width || self.in_board + 64 * V::LANES > area - width {
            let (top, bottom): (V, V) =
                (first_row.at(self.in_board, 0)[0], first_row.at(self.in_board, width)[0]);
            let (mut over_the_top, mut under_the_bottom) = ([V::splat(0); 3], [V::splat(0); 3]);
            if WRAPS {
                over_the_top = self.row(plane, across_the_board, sides);
                under_the_bottom = self.row(plane, -across_the_board, sides);
            }
            (above, below) = (select(top, over_the_top, above), select(bottom, under_the_bottom, below));
        }
        [above, self.row(plane, 0, sides), below]
    }

    /// The cells that are `offset` further on, with those to their left and right.
    #[inline(always)]
    fn row<V: Vector>(&self, plane: &[u64], offset: isize, [is_first, is_last]: [V; 2]) -> [V; 3] {
        // What is read from outside the plane is all masked out.
        let ([left, middle, right], width) =
            (read_three::<V>(plane, self.word, offset - 1), self.borders.width);
        if !WRAPS {
            return [left.and_not(is_first), middle, right.and_not(is_last)];
        } else if self.in_row > 0 && self.in_row + 64 * V::LANES < width {
            // The vector is in the middle of a long row.
            return [left, middle, right];
        }
        let across = width as isize - 1;
        [
            is_first.select(read_three(plane, self.word, offset + across)[0], left),
            middle,
            is_last.select(read_three(plane, self.word, offset - across)[0], right),
        ]
    }
}

#[inline(always)]
fn select<V: Vector>(mask: V, [a, b, c]: [V; 3], [x, y, z]: [V; 3]) -> [V; 3] {
    [mask.select(a, x), mask.select(b, y), mask.select(c, z)]
}

/// Works out the `next` words of each plane, from the word `first` on.
struct StepPart<'a, 'b> {
    rule: &'a FlatRule,
    borders: &'a Borders<'a>,
    last: &'a [u64],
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
        }
    }

    #[inline(always)]
    fn by_hand<V: Vector, const WRAPS: bool>(
        self,
        mut cursor: Cursor<'_, WRAPS>,
        circuit: impl CountsCircuit<V>,
    ) {
        for next in self.next[0].chunks_exact_mut(V::LANES) {
            let [[a, b, c], [d, centre, f], [g, h, i]] = cursor.square::<V>(self.last);
            circuit
                .next(centre, [Trio::new(a, b, c), Trio::new(d, centre, f), Trio::new(g, h, i)])
                .store(next);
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
