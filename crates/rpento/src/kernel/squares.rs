//! One generation of 512 boards at once, on cells that are listed one by one with their neighbours.
//!
//! As in [`sliced`](super::sliced), each bit of a vector is a board. But the cells need not make a rectangle, and no row
//! shares its sum with another.

use super::counts::{CountsCircuit, Life, Polynomial, Trio};
use super::interpreter::Program;
use crate::circuit::{Basis, CircuitSource};
use crate::rule::{Counts, Map};
use crate::simd::Vector;

/// A cell's state on each of the boards.
pub(crate) type States = [u64; 8];

/// A two-state rule of range 1.
pub(crate) struct SquareRule(Logic);

enum Logic {
    Counts(Counts),
    /// With its registers.
    Program(Program, Vec<States>),
}

impl SquareRule {
    pub fn new(map: Map) -> Self {
        Self(map.as_counts().map(Logic::Counts).unwrap_or_else(|| {
            let circuit = CircuitSource::Map(map, 2).circuit(Basis::WithSelect, 0.0);
            let program = Program::new(&circuit.expect("every table has a circuit"));
            let registers = vec![[0; 8]; program.workspace_words() / super::interpreter::BATCH];
            Logic::Program(program, registers)
        }))
    }

    /// Works out these `cells` of `next`. Each sees the nine cells of `now` that `squares` lists for it, by rows.
    #[inline(always)]
    pub fn step<V: Vector>(
        &mut self,
        cells: &[u32],
        squares: &[[u32; 9]],
        now: &[States],
        next: &mut [States],
    ) {
        match &mut self.0 {
            Logic::Counts(Counts::LIFE) => step_by_counting::<V>(Life, cells, squares, now, next),
            Logic::Counts(counts) => {
                step_by_counting(Polynomial::<V>::new(*counts), cells, squares, now, next)
            }
            Logic::Program(program, registers) => {
                for &cell in cells {
                    for (input, register) in program.inputs() {
                        registers[register] =
                            now[squares[cell as usize][3 * input.row + input.column] as usize];
                    }
                    program.run_gates::<V, 8>(registers);
                    next[cell as usize] = registers[program.outputs()[0] as usize];
                }
            }
        }
    }
}

#[inline(always)]
fn step_by_counting<V: Vector>(
    circuit: impl CountsCircuit<V>,
    cells: &[u32],
    squares: &[[u32; 9]],
    now: &[States],
    next: &mut [States],
) {
    for &cell in cells {
        for word in (0..8).step_by(V::LANES) {
            let mut seen = [V::splat(0); 9];
            for (vector, &other) in seen.iter_mut().zip(&squares[cell as usize]) {
                *vector = V::load(&now[other as usize][word..]);
            }
            let [nw, n, ne, w, centre, e, sw, s, se] = seen;
            let rows = [Trio::new(nw, n, ne), Trio::new(w, centre, e), Trio::new(sw, s, se)];
            circuit.next(centre, rows).store(&mut next[cell as usize][word..]);
        }
    }
}
