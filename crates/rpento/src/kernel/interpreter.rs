//! The interpreter: a circuit of range 1 as a list of selects, each run on a batch of vectors in memory.
//!
//! Every gate can be written as `if a { b } else { c }`, perhaps with `b` inverted, so there is nothing to decode.
//! It treats the block as one long string of bits, in which each neighbour lies a fixed number of bits further on.
//! That suits rows of any length and form. The price is that rows share nothing: a gate that is read with three
//! delays is run three times.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::block::Block;
use crate::circuit::{Circuit, CircuitNode, Wire, gate};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::simd::Vector;

/// The registers that hold the constants.
const ZEROS: u32 = 0;
const ONES: u32 = 1;

/// The words in a register. Several vectors share the cost of fetching a gate.
pub(super) const BATCH: usize = 32;

pub(super) struct Program {
    /// They go in the registers after the constants.
    inputs: Vec<InputPlane>,
    gates: Vec<Gate>,
    /// The register of each plane.
    outputs: Vec<u32>,
    registers: usize,
}

/// One plane of one cell of the square, counted from the square's top-left corner.
pub(super) struct InputPlane {
    pub plane: usize,
    pub column: usize,
    pub row: usize,
}

struct Gate {
    result: u32,
    /// The condition and the two choices.
    operands: [u32; 3],
    inverts_then: bool,
}

/// Lists a circuit's gates. Until the end, each value has a register of its own.
struct Lister<'a> {
    circuit: &'a Circuit,
    /// The register of each node at each delay.
    known: FxHashMap<(usize, usize), u32>,
    inputs: Vec<(InputPlane, u32)>,
    gates: Vec<Gate>,
    values: u32,
}

impl Lister<'_> {
    fn new_value(&mut self) -> u32 {
        self.values += 1;
        self.values - 1
    }

    fn push(&mut self, operands: [u32; 3], inverts_then: bool) -> u32 {
        let result = self.new_value();
        self.gates.push(Gate { result, operands, inverts_then });
        result
    }

    fn value_of(&mut self, wire: Wire) -> u32 {
        if wire.is_inverted {
            let plain = self.value_of(!wire);
            return self.push([plain, ZEROS, ONES], false);
        }
        if let Some(&value) = self.known.get(&(wire.node(), wire.delay())) {
            return value;
        }
        let value = match self.circuit.nodes()[wire.node()] {
            CircuitNode::False => ZEROS,
            CircuitNode::Input { plane, column } => {
                let (input, value) = (
                    InputPlane { plane: plane.into(), column: column.into(), row: 2 - wire.delay() },
                    self.new_value(),
                );
                self.inputs.push((input, value));
                value
            }
            CircuitNode::Gate(table, operands) => {
                let values = operands.map(|operand| self.value_of(operand.delayed(wire.delay())));
                let select = gate::as_select(table).expect("the circuit's basis has only selects");
                self.push(
                    [select.condition, select.then, select.otherwise].map(|role| values[role]),
                    select.inverts_then,
                )
            }
        };
        self.known.insert((wire.node(), wire.delay()), value);
        value
    }
}

/// The words that a program really goes through, when it is asked for so many.
#[inline(always)]
fn in_whole_batches(words: usize) -> usize {
    if words <= 8 { 8 } else { words.next_multiple_of(BATCH) }
}

impl Program {
    /// The `circuit` may have no gate of three inputs but the select.
    pub fn new(circuit: &Circuit) -> Self {
        let mut lister = Lister {
            circuit,
            known: FxHashMap::default(),
            inputs: Vec::new(),
            gates: Vec::new(),
            values: ONES + 1,
        };
        let mut outputs = Vec::from_iter(circuit.outputs.iter().map(|&output| lister.value_of(output)));
        let Lister { inputs, mut gates, values, .. } = lister;

        // Registers are used again as soon as they can be, so that they stay in the cache.
        let mut readers_left = vec![0; values as usize];
        let operands = gates.iter().flat_map(|gate| gate.operands);
        operands
            .chain(outputs.iter().copied())
            .chain([ZEROS, ONES])
            .for_each(|value| readers_left[value as usize] += 1);
        let mut register_of = vec![ZEROS; values as usize];
        let (mut registers, mut free) = (0, Vec::new());
        let mut new_register = || {
            registers += 1;
            registers - 1
        };
        for value in [ZEROS, ONES].into_iter().chain(inputs.iter().map(|(_, value)| *value)) {
            register_of[value as usize] = new_register();
        }
        for Gate { result, operands, .. } in &mut gates {
            for operand in operands {
                let value = *operand as usize;
                (*operand, readers_left[value]) = (register_of[value], readers_left[value] - 1);
                free.extend((readers_left[value] == 0).then_some(*operand));
            }
            register_of[*result as usize] = free.pop().unwrap_or_else(&mut new_register);
            *result = register_of[*result as usize];
        }
        outputs.iter_mut().for_each(|output| *output = register_of[*output as usize]);
        let inputs = Vec::from_iter(inputs.into_iter().map(|(input, _)| input));
        Self { inputs, gates, outputs, registers: registers as usize }
    }

    pub fn workspace_words(&self) -> usize {
        self.registers * BATCH
    }

    /// The estimated seconds for a generation of so many `words`.
    #[inline(always)]
    pub fn seconds(&self, words: usize, lanes: usize) -> f64 {
        Unit::GateVector.seconds((self.gates.len() * in_whole_batches(words) / lanes.min(4)) as f64)
    }

    /// Counts a generation of so many `words`.
    #[inline(always)]
    pub fn count_work(&self, work: &mut Work, words: usize, lanes: usize) {
        work.add_vectors(Unit::GateVector, self.gates.len() * in_whole_batches(words), lanes);
        work.add_vectors(Unit::InputVector, self.inputs.len() * in_whole_batches(words), lanes);
    }

    /// One generation of some `words` of a block, with the drift.
    #[inline(always)]
    pub fn run<V: Vector>(&self, block: &mut Block<'_>, words: Range<usize>, scratch: &mut [u64]) {
        if words.len() <= 8 {
            self.run_in_batches::<V, 8>(block, words, scratch);
        } else {
            self.run_in_batches::<V, BATCH>(block, words, scratch);
        }
    }

    #[inline(always)]
    fn run_in_batches<V: Vector, const WORDS: usize>(
        &self,
        block: &mut Block<'_>,
        words: Range<usize>,
        scratch: &mut [u64],
    ) {
        let registers: &mut [[u64; WORDS]] = scratch.as_chunks_mut().0;
        let cell_bits = block.form.spacing.bits(V::LANES);
        for first in words.clone().step_by(WORDS) {
            for (input, register) in self.inputs() {
                let register = &mut registers[register];
                let offset = input.row * block.row_bits + input.column * cell_bits;
                let source =
                    &block.words[input.plane * block.plane_words + first + offset / 64..][..WORDS + 1];
                let shift = offset as u32 % 64;
                if shift == 0 {
                    register.copy_from_slice(&source[..WORDS]);
                    continue;
                }
                for at in (0..WORDS).step_by(V::LANES) {
                    let spill = V::load(&source[at + 1..]).shift_up(64 - shift);
                    (V::load(&source[at..]).shift_down(shift) | spill).store(&mut register[at..]);
                }
            }
            self.run_gates::<V, WORDS>(registers);
            let count = WORDS.min(words.end - first);
            for (plane, &register) in self.outputs.iter().enumerate() {
                block.words[plane * block.plane_words + first..][..count]
                    .copy_from_slice(&registers[register as usize][..count]);
            }
        }
    }

    /// What it needs to be given, each with its register.
    #[inline(always)]
    pub fn inputs(&self) -> impl Iterator<Item = (&InputPlane, usize)> {
        self.inputs.iter().zip(ONES as usize + 1..)
    }

    /// Works the outputs out from the inputs.
    #[inline(always)]
    pub fn run_gates<V: Vector, const WORDS: usize>(&self, registers: &mut [[u64; WORDS]]) {
        (registers[ZEROS as usize], registers[ONES as usize]) = ([0; WORDS], [!0; WORDS]);
        for &Gate { result, operands: [condition, then, otherwise], inverts_then } in &self.gates {
            let inversion = V::splat(u64::from(inverts_then).wrapping_neg());
            for at in (0..WORDS).step_by(V::LANES) {
                let then = V::load(&registers[then as usize][at..]) ^ inversion;
                let otherwise = V::load(&registers[otherwise as usize][at..]);
                let chosen = V::load(&registers[condition as usize][at..]).select(then, otherwise);
                chosen.store(&mut registers[result as usize][at..]);
            }
        }
    }

    /// The register that has each plane of the next state.
    pub fn outputs(&self) -> &[u32] {
        &self.outputs
    }
}
