//! *Register allocation* for a loop with no branches.
//!
//! When the registers run out, the value that is next needed farthest ahead is *spilt* to the frame. That is Belady's
//! rule for caches, and it can be followed exactly here, as the whole future is known.
//!
//! A value that later turns need has a *home*. For a delay of a turn or two, the home is that many registers, and at the
//! end of each turn their values move up by one. A longer delay would take many moves, so its home is in the frame, and
//! the frame itself slides. What was saved in one slot is found a slot lower in each later turn:
//!
//! ```text
//! memory       a   b   c   d   e
//! turn 3     [ 0   1   2 ]              each turn saves its value in slot 2,
//! turn 4         [ 0   1   2 ]          and finds that of two turns ago in slot 0
//! turn 5             [ 0   1   2 ]
//! ```

use super::body::{LoopBody, LoopStep, Value};
use super::machine::{Instruction, Listing, Operation, Place, Register};
use crate::circuit::gate::{self, A_NOT_B, B_NOT_A, TruthTable};
use crate::simd::Target;

const LONGEST_DELAY_IN_REGISTERS: usize = 2;

/// Where the values that pass from turn to turn are kept. Both loops of a kernel have the same.
#[derive(Default)]
struct Homes {
    /// The values that a turn starts with.
    at_the_start: Vec<(Value, Place)>,
    /// The values that must be in registers when it ends. Each register is read before it is written.
    at_the_end: Vec<(Value, Register)>,
    /// The values that are saved as soon as they are computed.
    saved: Vec<(Value, usize)>,
    registers: usize,
    slots: usize,
}

impl Homes {
    fn new(body: &mut LoopBody, target: Target) -> Self {
        let mut longest_delays = vec![0; body.steps.len()];
        for (step, is_needed) in body.steps.iter().zip(body.needed_for(body.outputs.iter().copied())) {
            if let (&LoopStep::Earlier(value, turns), true) = (step, is_needed) {
                longest_delays[value] = turns.max(longest_delays[value]);
            }
        }
        let mut homes = Self::default();
        for (value, delay) in longest_delays.into_iter().enumerate().filter(|&(_, delay)| delay > 0) {
            if delay <= LONGEST_DELAY_IN_REGISTERS && homes.registers + delay <= target.registers() / 2 {
                for turns in (1..=delay).rev() {
                    let register = homes.registers as Register;
                    homes.at_the_start.push((body.earlier(value, turns), Place::Register(register)));
                    homes.at_the_end.push((body.earlier(value, turns - 1), register));
                    homes.registers += 1;
                }
            } else {
                let newest = homes.slots + delay;
                let earlier =
                    (1..=delay).map(|turns| (body.earlier(value, turns), Place::Slot(newest - turns)));
                homes.at_the_start.extend(earlier);
                homes.saved.push((value, newest));
                homes.slots = newest + 1;
            }
        }
        homes
    }
}

pub(super) fn allocate(mut body: LoopBody, target: Target) -> Listing {
    let homes = Homes::new(&mut body, target);
    let warm_up = (body.warm_up_turns > 0).then(|| Allocator::run(&body, &homes, &[], target));
    let (main, main_slots) = Allocator::run(&body, &homes, &body.outputs, target);
    let (warm_up, warm_up_slots) = warm_up.unwrap_or_default();
    let slots = main_slots.max(warm_up_slots);
    Listing { warm_up, warm_up_turns: body.warm_up_turns, main, slots, frame_slides: homes.slots > 0 }
}

/// Where a value is, which may be in both places or in neither, and when it is still to be read.
#[derive(Clone, Default)]
struct ValueState {
    register: Option<Register>,
    slot: Option<usize>,
    /// The steps that read it, with the next one last.
    readers: Vec<usize>,
}

struct Allocator<'a> {
    homes: &'a Homes,
    target: Target,
    values: Vec<ValueState>,
    /// What each register holds.
    holders: Vec<Option<Value>>,
    slots: usize,
    free_slots: Vec<usize>,
    instructions: Vec<Instruction>,
}

impl<'a> Allocator<'a> {
    /// One turn that stores these `outputs`, and the slots that it takes.
    fn run(
        body: &LoopBody,
        homes: &'a Homes,
        outputs: &[Value],
        target: Target,
    ) -> (Vec<Instruction>, usize) {
        let read_at_the_end =
            || outputs.iter().copied().chain(homes.at_the_end.iter().map(|&(value, _)| value));
        let is_needed = body.needed_for(read_at_the_end().chain(homes.saved.iter().map(|&(value, _)| value)));
        let computed = body.steps.iter().enumerate().filter_map(|(value, step)| match step {
            LoopStep::Compute(operation, operands) if is_needed[value] => Some((value, *operation, operands)),
            _ => None,
        });
        let mut values = vec![ValueState::default(); body.steps.len()];
        read_at_the_end().for_each(|value| values[value].readers.push(usize::MAX));
        for (reader, _, operands) in computed.clone().rev() {
            operands.iter().for_each(|&operand| values[operand].readers.push(reader));
        }
        let holders = vec![None; target.registers()];
        let (free_slots, instructions) = Default::default();
        let mut allocator =
            Self { homes, target, values, holders, slots: homes.slots, free_slots, instructions };

        for &(value, place) in &homes.at_the_start {
            match place {
                Place::Register(register) => allocator.assign(value, register),
                Place::Slot(slot) => allocator.values[value].slot = Some(slot),
            }
            allocator.release_if_unread(value);
        }
        let mut saved = homes.saved.iter().peekable();
        for (value, operation, operands) in computed {
            let register = allocator.compute(operation, operands.clone());
            allocator.assign(value, register);
            if let Some(&(_, slot)) = saved.next_if(|(saved, _)| *saved == value) {
                allocator.instructions.push(Instruction::Save { register, slot });
                allocator.values[value].slot = Some(slot);
            }
            allocator.release_if_unread(value);
        }
        // The stores come after all the loads, as they may be to the same place.
        for (plane, &value) in (0..).zip(outputs) {
            let register = allocator.fetch(value, &[]);
            allocator.instructions.push(Instruction::Store { register, plane });
            allocator.note_reading(value);
        }
        homes.at_the_end.iter().for_each(|&(value, register)| allocator.send_home(value, register));
        (allocator.instructions, allocator.slots)
    }

    fn assign(&mut self, value: Value, register: Register) {
        (self.values[value].register, self.holders[usize::from(register)]) = (Some(register), Some(value));
    }

    fn note_reading(&mut self, value: Value) {
        self.values[value].readers.pop();
        self.release_if_unread(value);
    }

    fn release_if_unread(&mut self, value: Value) {
        let ValueState { register, slot, readers } = &mut self.values[value];
        if readers.is_empty() {
            register.take().into_iter().for_each(|register| self.holders[usize::from(register)] = None);
            self.free_slots.extend(slot.take().filter(|&slot| slot >= self.homes.slots));
        }
    }

    fn place(&self, value: Value) -> Place {
        let ValueState { register, slot, .. } = self.values[value];
        register
            .map(Place::Register)
            .or(slot.map(Place::Slot))
            .expect("a value is kept until it has been read")
    }

    /// The highest, as the lowest are homes.
    fn unused_register(&self) -> Option<Register> {
        self.holders.iter().rposition(Option::is_none).map(|register| register as Register)
    }

    /// An unused register, if need be by spilling some value that is not among those to `keep`.
    fn free_register(&mut self, keep: &[Value]) -> Register {
        self.unused_register().unwrap_or_else(|| {
            let held = self.holders.iter().flatten().copied().filter(|value| !keep.contains(value));
            let farthest = held.max_by_key(|&value| self.values[value].readers.last());
            self.spill(farthest.expect("there are more registers than operands"))
        })
    }

    /// Takes a value out of its register, which it gives.
    fn spill(&mut self, value: Value) -> Register {
        let register = self.values[value].register.take().expect("it is in a register");
        self.holders[usize::from(register)] = None;
        if self.values[value].slot.is_none() {
            let slot = self.free_slots.pop().unwrap_or(self.slots);
            self.slots = self.slots.max(slot + 1);
            self.instructions.push(Instruction::Save { register, slot });
            self.values[value].slot = Some(slot);
        }
        register
    }

    fn copy(&mut self, result: Register, from: Place) {
        self.instructions.push(Instruction::Compute {
            operation: Operation::Copy,
            result,
            operands: vec![from],
        });
    }

    /// Makes sure that a value is in a register.
    fn fetch(&mut self, value: Value, keep: &[Value]) -> Register {
        self.values[value].register.unwrap_or_else(|| {
            let register = self.free_register(keep);
            self.copy(register, self.place(value));
            self.assign(value, register);
            register
        })
    }

    /// Adds the instruction for an operation, and gives the register of its result.
    fn compute(&mut self, mut operation: Operation, mut operands: Vec<Value>) -> Register {
        let mut in_memory = None;
        if let Operation::Gate(table) = &mut operation {
            in_memory = self.arrange(table, &mut operands);
        }
        let overwrites_the_first = operands.len() == 3;
        for (index, &operand) in operands.iter().enumerate() {
            // A first operand that is to be overwritten can come from the frame straight into the result's register.
            if Some(operand) != in_memory && !(overwrites_the_first && index == 0) {
                self.fetch(operand, &operands);
            }
        }
        let mut places = Vec::from_iter(operands.iter().map(|&operand| self.place(operand)));
        let is_last_reading = |operand: Value| self.values[operand].readers.len() == 1;
        let reusable = operands.iter().take(if overwrites_the_first { 1 } else { 2 });
        let reused = reusable
            .filter(|&&operand| is_last_reading(operand))
            .find_map(|&operand| self.values[operand].register);
        let result = reused.unwrap_or_else(|| self.free_register(&operands));
        if overwrites_the_first && reused.is_none() {
            self.copy(result, places[0]);
            places[0] = Place::Register(result);
        }
        operands.iter().for_each(|&operand| self.note_reading(operand));
        self.instructions.push(Instruction::Compute { operation, result, operands: places });
        result
    }

    /// Puts the operands of a gate in the order that saves most instructions. One that can be overwritten goes first.
    /// One that is best left in memory goes last, and is given back.
    fn arrange(&self, table: &mut TruthTable, operands: &mut Vec<Value>) -> Option<Value> {
        let last = operands.len() - 1;
        let is_last_reading = |value: Value| self.values[value].readers.len() == 1;
        let is_in_memory = |value: Value| self.values[value].register.is_none();
        let stays_in_memory = |value: Value| {
            self.target.has_memory_operands()
                && is_in_memory(value)
                && (is_last_reading(value) || self.unused_register().is_none())
        };
        let saving = |order: &[usize; 3]| {
            let (first, last) = (operands[order[0]], operands[order[last]]);
            let can_be_overwritten = if is_in_memory(first) {
                is_last_reading(first).into()
            } else {
                2 * u8::from(is_last_reading(first))
            };
            can_be_overwritten + 2 * u8::from(stays_in_memory(last))
        };
        // AND-NOT is always given with the inverted operand first, as x86 has it.
        let is_allowed =
            |order: &[usize; 3]| last == 2 || order[2] == 2 && gate::reordered(*table, *order) != A_NOT_B;
        let order =
            gate::ORDERS.into_iter().filter(is_allowed).max_by_key(saving).expect("some order is allowed");
        *table = gate::reordered(*table, order);
        *operands = Vec::from_iter(order[..=last].iter().map(|&index| operands[index]));
        debug_assert!(last == 2 || [gate::AND, gate::OR, gate::XOR, B_NOT_A].contains(table));
        Some(operands[last]).filter(|&operand| stays_in_memory(operand))
    }

    /// Puts a value in its `home` for the next turn. The homes before that one have been filled already.
    fn send_home(&mut self, value: Value, home: Register) {
        if let Some(other) = self.holders[usize::from(home)].filter(|&other| other != value) {
            match self.unused_register().filter(|&unused| unused > home) {
                Some(unused) => {
                    self.copy(unused, Place::Register(home));
                    self.holders[usize::from(home)] = None;
                    self.assign(other, unused);
                }
                None => _ = self.spill(other),
            }
        }
        if self.place(value) != Place::Register(home) {
            self.copy(home, self.place(value));
        }
        self.note_reading(value);
    }
}
