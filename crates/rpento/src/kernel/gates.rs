//! Gate programs: any rule of range 1 as a list of two-way switches, run on whole vectors of cells.
//!
//! There is one kind of gate, `if a { b } else { c }`, so the interpreter has nothing to decode. The one thing that
//! such gates do badly is to count, so a program may also stop once to count eight of its wires.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Block, circuit};
use crate::costs::Unit;
use crate::simd::Vector;
use crate::work::Work;

/// Boolean logic on some kind of signal: the wires of a circuit being built, or plain words.
pub(super) trait Logic {
    type Signal: Copy;
    const FALSE: Self::Signal;
    const TRUE: Self::Signal;

    fn select(
        &mut self,
        condition: Self::Signal,
        then: Self::Signal,
        otherwise: Self::Signal,
    ) -> Self::Signal;

    fn and(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.select(a, b, Self::FALSE)
    }

    fn or(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.select(a, Self::TRUE, b)
    }

    /// `a & !b`.
    fn and_not(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.select(b, Self::FALSE, a)
    }

    fn any(&mut self, signals: &[Self::Signal]) -> Self::Signal {
        signals.iter().fold(Self::FALSE, |any, &signal| self.or(signal, any))
    }

    /// Whether the binary digits in `planes` spell `state`.
    fn equals(&mut self, planes: &[Self::Signal], state: usize) -> Self::Signal {
        if state >> planes.len() != 0 {
            return Self::FALSE;
        }
        planes.iter().enumerate().fold(Self::TRUE, |so_far, (digit, &plane)| {
            if state >> digit & 1 == 1 { self.and(plane, so_far) } else { self.and_not(so_far, plane) }
        })
    }

    /// The ageing of Generations rules. A cell in state 0 or 1 that `lives` becomes 1, and any other that is
    /// not 0 counts up, modulo `states`.
    fn age(&mut self, planes: &mut [Self::Signal], lives: Self::Signal, states: usize) {
        if states == 2 {
            planes[0] = lives;
            return;
        }
        let dying = self.any(&planes[1..]);
        let (young, occupied) = (self.and_not(lives, dying), self.or(dying, planes[0]));
        let oldest = self.equals(planes, states - 1);
        let cleared = self.or(young, oldest);
        let mut carry = occupied;
        for plane in planes.iter_mut() {
            let inverse = self.and_not(Self::TRUE, *plane);
            let sum = self.select(carry, inverse, *plane);
            carry = self.and(carry, *plane);
            *plane = self.and_not(sum, cleared);
        }
        planes[0] = self.or(young, planes[0]);
    }
}

/// [`Logic`] on 64 cells at once.
pub(super) struct Words;

impl Logic for Words {
    type Signal = u64;
    const FALSE: u64 = 0;
    const TRUE: u64 = !0;

    #[inline(always)]
    fn select(&mut self, condition: u64, then: u64, otherwise: u64) -> u64 {
        condition & then | !condition & otherwise
    }
}

/// A wire: an index into [`Builder::sources`].
pub(super) type Wire = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Constant,
    Input(Input),
    Gate([Wire; 3]),
    /// A binary digit of the number of [`Builder::counted`] wires that are set.
    Digit(usize),
}

/// One plane of one cell of the square, counted from the square's top-left corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Input {
    plane: usize,
    column: usize,
    row: usize,
}

/// Builds a circuit in which no gate appears twice.
pub(super) struct Builder {
    sources: Vec<Source>,
    known: FxHashMap<Source, Wire>,
    counted: [Wire; 8],
}

impl Logic for Builder {
    type Signal = Wire;
    const FALSE: Wire = 0;
    const TRUE: Wire = 1;

    fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match (condition, then, otherwise) {
            (Self::FALSE, ..) => otherwise,
            (_, Self::TRUE, Self::FALSE) => condition,
            _ if condition == Self::TRUE || then == otherwise => then,
            _ => self.wire(Source::Gate([condition, then, otherwise])),
        }
    }
}

impl Builder {
    pub fn new() -> Self {
        Self { sources: vec![Source::Constant; 2], known: FxHashMap::default(), counted: [Self::FALSE; 8] }
    }

    pub fn len(&self) -> usize {
        self.sources.len()
    }

    fn wire(&mut self, source: Source) -> Wire {
        *self.known.entry(source).or_insert_with(|| {
            self.sources.push(source);
            self.sources.len() - 1
        })
    }

    /// The planes of the cell at `(dx, dy)`.
    pub fn cell(&mut self, (dx, dy): (i32, i32), planes: usize) -> Vec<Wire> {
        let input = |plane| Source::Input(Input { plane, column: (dx + 1) as usize, row: (dy + 1) as usize });
        (0..planes).map(|plane| self.wire(input(plane))).collect()
    }

    /// The binary digits of how many of `wires` are set, lowest first. A circuit can count only once.
    pub fn count(&mut self, wires: [Wire; 8]) -> [Wire; 4] {
        assert!(!self.known.contains_key(&Source::Digit(0)));
        self.counted = wires;
        [0, 1, 2, 3].map(|digit| self.wire(Source::Digit(digit)))
    }

    /// Drops what `outputs` do not need, and gives each wire a register, reusing them to stay in the cache.
    pub fn finish(self, outputs: &[Wire]) -> Program {
        let mut last_use = vec![None; self.sources.len()];
        for &wire in outputs.iter().chain(&[Self::FALSE, Self::TRUE]) {
            last_use[wire] = Some(usize::MAX);
        }
        for (wire, source) in self.sources.iter().enumerate().rev() {
            let operands = match source {
                _ if last_use[wire].is_none() => continue,
                Source::Gate(operands) => &operands[..],
                Source::Digit(_) => &self.counted,
                _ => continue,
            };
            operands.iter().for_each(|&operand| _ = last_use[operand].get_or_insert(wire));
        }
        let mut program = Program {
            inputs: Vec::new(),
            gates: Vec::new(),
            counter: None,
            outputs: Vec::new(),
            registers: 2,
        };
        let mut register_of: Vec<usize> = (0..self.sources.len()).collect();
        let mut free = Vec::new();
        for (wire, source) in self.sources.iter().enumerate().filter(|&(wire, _)| last_use[wire].is_some()) {
            if let Source::Input(input) = source {
                register_of[wire] = program.new_register();
                program.inputs.push((*input, register_of[wire]));
            }
        }
        for (wire, source) in self.sources.iter().enumerate() {
            if let (Source::Digit(digit), Some(_)) = (source, last_use[wire]) {
                if program.counter.is_none() {
                    let (after, counted) = (program.gates.len(), self.counted.map(|wire| register_of[wire]));
                    program.counter =
                        Some(Counter { after, counted, digits: [(); 4].map(|()| program.new_register()) });
                }
                register_of[wire] = program.counter.as_ref().expect("it was just made").digits[*digit];
            }
            let (Source::Gate(operands), Some(_)) = (source, last_use[wire]) else { continue };
            for &operand in operands {
                if last_use[operand].take_if(|user| *user == wire).is_some() {
                    free.push(register_of[operand]);
                }
            }
            register_of[wire] = free.pop().unwrap_or_else(|| program.new_register());
            let [condition, then, otherwise] = *operands;
            program.gates.push([wire, condition, then, otherwise].map(|wire| register_of[wire] as u32));
        }
        program.outputs = outputs.iter().map(|&wire| register_of[wire]).collect();
        program
    }
}

pub(super) struct Program {
    /// Each with its register. Registers 0 and 1 hold the constants.
    inputs: Vec<(Input, usize)>,
    /// The registers of the result, the condition, and the two choices.
    gates: Vec<[u32; 4]>,
    counter: Option<Counter>,
    /// The register of each plane.
    outputs: Vec<usize>,
    registers: usize,
}

/// Counts the set bits among eight registers into four, `after` so many gates.
struct Counter {
    after: usize,
    counted: [usize; 8],
    digits: [usize; 4],
}

/// The words in a register. Several vectors share the cost of fetching a gate.
const BATCH: usize = 32;

/// The words that a program really goes through, when it is asked for so many.
#[inline(always)]
fn in_whole_batches(words: usize) -> usize {
    if words <= 8 { 8 } else { words.next_multiple_of(BATCH) }
}

impl Program {
    /// Past this many gates, looking each cell up is faster however many cells there are.
    pub const LONGEST: usize = 2000;

    fn new_register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    /// In gates, or their worth.
    pub fn len(&self) -> usize {
        self.gates.len() + self.counter.as_ref().map_or(0, |_| 5)
    }

    pub fn workspace_words(&self) -> usize {
        self.registers * BATCH
    }

    /// About the cycles that it takes for so many words.
    pub fn cost(&self, words: usize, lanes: usize) -> usize {
        self.len() * in_whole_batches(words) * 3 / (2 * lanes)
    }

    /// Counts a generation of so many `words`.
    #[inline(always)]
    pub fn count_work(&self, work: &mut Work, words: usize, lanes: usize) {
        work.add_vectors(Unit::GateVector, self.len() * in_whole_batches(words), lanes);
        work.add_vectors(Unit::InputVector, self.inputs.len() * in_whole_batches(words), lanes);
    }

    #[inline(always)]
    pub fn run<V: Vector>(&self, block: &mut Block<'_>, words: Range<usize>, scratch: &mut [u64]) {
        if words.len() <= 8 {
            self.run_in_batches::<V, 8>(block, words, scratch);
        } else {
            self.run_in_batches::<V, BATCH>(block, words, scratch);
        }
    }

    /// Treats the block as one long string, in which each neighbour lies a fixed number of bits further on.
    #[inline(always)]
    fn run_in_batches<V: Vector, const WORDS: usize>(
        &self,
        block: &mut Block<'_>,
        words: Range<usize>,
        scratch: &mut [u64],
    ) {
        let registers: &mut [[u64; WORDS]] = scratch.as_chunks_mut().0;
        (registers[0], registers[1]) = ([0; WORDS], [!0; WORDS]);
        for first in words.clone().step_by(WORDS) {
            for &(input, register) in &self.inputs {
                let offset = input.row * block.row_bits + input.column;
                let source =
                    &block.words[input.plane * block.plane_words + first + offset / 64..][..WORDS + 1];
                let (register, shift) = (&mut registers[register], offset as u32 % 64);
                if shift == 0 {
                    register.copy_from_slice(&source[..WORDS]);
                    continue;
                }
                for at in (0..WORDS).step_by(V::LANES) {
                    let spill = V::load(&source[at + 1..]).shift_up(64 - shift);
                    (V::load(&source[at..]).shift_down(shift) | spill).store(&mut register[at..]);
                }
            }
            let (before, after) =
                self.gates.split_at(self.counter.as_ref().map_or(0, |counter| counter.after));
            switch::<V, WORDS>(before, registers);
            if let Some(counter) = &self.counter {
                counter.run::<V, WORDS>(registers);
            }
            switch::<V, WORDS>(after, registers);
            let count = WORDS.min(words.end - first);
            for (plane, &register) in self.outputs.iter().enumerate() {
                block.words[plane * block.plane_words + first..][..count]
                    .copy_from_slice(&registers[register][..count]);
            }
        }
    }
}

#[inline(always)]
fn switch<V: Vector, const WORDS: usize>(gates: &[[u32; 4]], registers: &mut [[u64; WORDS]]) {
    for gate in gates {
        let [result, condition, then, otherwise] = gate.map(|register| register as usize);
        for at in (0..WORDS).step_by(V::LANES) {
            let (then, otherwise) = (V::load(&registers[then][at..]), V::load(&registers[otherwise][at..]));
            V::load(&registers[condition][at..]).select(then, otherwise).store(&mut registers[result][at..]);
        }
    }
}

impl Counter {
    #[inline(always)]
    fn run<V: Vector, const WORDS: usize>(&self, registers: &mut [[u64; WORDS]]) {
        for at in (0..WORDS).step_by(V::LANES) {
            let mut cells = [V::splat(0); 8];
            for (cell, &register) in cells.iter_mut().zip(&self.counted) {
                *cell = V::load(&registers[register][at..]);
            }
            for (digit, &register) in circuit::count(cells).into_iter().zip(&self.digits) {
                digit.store(&mut registers[register][at..]);
            }
        }
    }
}
