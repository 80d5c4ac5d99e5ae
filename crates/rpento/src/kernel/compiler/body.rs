//! The body of a kernel's loop, as operations on values that are each assigned once (*SSA form*).
//!
//! A circuit speaks of columns and of delays in rows. Here those become loads, shifts, and values from earlier turns
//! of the loop, in the way that the [`CellLayout`] calls for.

use rustc_hash::FxHashMap;

use super::layout::CellLayout;
use super::machine::Operation;
use crate::circuit::gate::{self, OR, SELECT, XOR};
use crate::circuit::{Circuit, CircuitNode, Wire};
use crate::kernel::block::Spacing;
use crate::simd::Target;

/// An index into [`LoopBody::steps`].
pub(super) type Value = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum LoopStep {
    Compute(Operation, Vec<Value>),
    /// What a computed value was, so many turns ago.
    Earlier(Value, usize),
}

pub(super) struct LoopBody {
    /// Each comes after its operands.
    pub steps: Vec<LoopStep>,
    /// One for each plane.
    pub outputs: Vec<Value>,
    /// The turns that pass before the outputs are of any use.
    pub warm_up_turns: usize,
    known: FxHashMap<LoopStep, Value>,
    layout: CellLayout,
    target: Target,
}

impl LoopBody {
    pub fn new(circuit: &Circuit, range: usize, layout: CellLayout, target: Target) -> Self {
        let (row_bytes, vector_bytes) = (layout.row_bytes(target.vector_bytes()), target.vector_bytes());
        // In a block, a result goes where the oldest row of its neighbourhood was. If that is not a whole number of
        // vectors back, the outputs wait a little longer.
        let look_ahead = if matches!(layout, CellLayout::Squares(_)) { 0 } else { 2 * range * row_bytes };
        let warm_up_turns = look_ahead.div_ceil(vector_bytes);
        let wait = warm_up_turns * vector_bytes - look_ahead;

        let (steps, outputs, known) = Default::default();
        let mut body = Self { steps, outputs, warm_up_turns, known, layout, target };
        let mut values = Vec::new();
        for node in circuit.nodes() {
            let operands =
                Vec::from_iter(node.operands().iter().map(|&wire| body.value_of(wire, &values, 0)));
            values.push(match *node {
                CircuitNode::False => body.compute(Operation::Constant(false), &[]),
                CircuitNode::Input { plane, column } => body.input(plane, column, range as u8),
                CircuitNode::Gate(table, _) => body.gate(table, &operands),
            });
        }
        body.outputs = Vec::from_iter(circuit.outputs.iter().map(|&wire| body.value_of(wire, &values, wait)));
        body
    }

    fn intern(&mut self, step: LoopStep) -> Value {
        *self.known.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            self.steps.len() - 1
        })
    }

    fn compute(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.intern(LoopStep::Compute(operation, operands.to_vec()))
    }

    pub fn earlier(&mut self, value: Value, turns: usize) -> Value {
        if turns == 0 { value } else { self.intern(LoopStep::Earlier(value, turns)) }
    }

    fn inverse(&mut self, value: Value) -> Value {
        let ones = self.compute(Operation::Constant(true), &[]);
        self.compute(Operation::Gate(XOR), &[value, ones])
    }

    fn gate(&mut self, table: gate::TruthTable, operands: &[Value]) -> Value {
        match gate::as_select(table) {
            Some(select) if select.inverts_then && operands.len() == 3 && self.target == Target::Neon => {
                let then = self.inverse(operands[select.then]);
                self.compute(
                    Operation::Gate(SELECT),
                    &[operands[select.condition], then, operands[select.otherwise]],
                )
            }
            _ => self.compute(Operation::Gate(table), operands),
        }
    }

    /// The cells of a `column` of the neighbourhood, in the newest row.
    fn input(&mut self, plane: u8, column: u8, range: u8) -> Value {
        let load = |body: &mut Self, byte: u8| body.compute(Operation::Load { plane, byte }, &[]);
        let here = load(self, 0);
        match self.layout {
            CellLayout::Squares(_) if column == range => here,
            CellLayout::Squares(_) if column < range => {
                self.compute(Operation::ShiftUp(range - column), &[here])
            }
            CellLayout::Squares(_) => self.compute(Operation::ShiftDown(column - range), &[here]),
            _ if column == 0 => here,
            CellLayout::Columns(Spacing::Woven) => load(self, column),
            CellLayout::Columns(Spacing::Sliced) => load(self, column * self.target.vector_bytes() as u8),
            CellLayout::Columns(Spacing::Packed) | CellLayout::Narrow(_) => {
                let next_words = load(self, 8);
                if self.target == (Target::Avx512 { funnel: true }) {
                    return self.compute(Operation::Funnel(column), &[here, next_words]);
                }
                let low = self.compute(Operation::ShiftDown(column), &[here]);
                let high = self.compute(Operation::ShiftUp(64 - column), &[next_words]);
                self.compute(Operation::Gate(OR), &[low, high])
            }
        }
    }

    /// A wire, given the `values` of the nodes, and delayed by so many `more_bytes`.
    fn value_of(&mut self, wire: Wire, values: &[Value], more_bytes: usize) -> Value {
        let vector_bytes = self.target.vector_bytes();
        let bytes = wire.delay() * self.layout.row_bytes(vector_bytes) + more_bytes;
        let mut value = self.earlier(values[wire.node()], bytes / vector_bytes);
        if !bytes.is_multiple_of(vector_bytes) {
            let older = self.earlier(values[wire.node()], bytes / vector_bytes + 1);
            value = self.aligned([older, value], vector_bytes - bytes % vector_bytes);
        }
        if wire.is_inverted { self.inverse(value) } else { value }
    }

    /// The vector that starts at byte `start` of a `pair` that is laid end to end.
    fn aligned(&mut self, pair: [Value; 2], start: usize) -> Value {
        // AVX-512 can start at any word. AVX2 can start only in the middle, and NEON's vectors have no middle.
        let unit = if matches!(self.target, Target::Avx512 { .. }) { 8 } else { 16 };
        if start.is_multiple_of(self.target.vector_bytes()) {
            pair[start / self.target.vector_bytes()]
        } else if start.is_multiple_of(unit) {
            self.compute(Operation::AlignWords(start as u8 / 8), &pair)
        } else {
            let before = start / 16 * 16;
            let around = [self.aligned(pair, before), self.aligned(pair, before + 16)];
            self.compute(Operation::AlignBytes((start - before) as u8), &around)
        }
    }

    /// Which steps it takes to have these values in every turn.
    pub fn needed_for(&self, values: impl Iterator<Item = Value>) -> Vec<bool> {
        let mut is_needed = vec![false; self.steps.len()];
        values.for_each(|value| is_needed[value] = true);
        for (value, step) in self.steps.iter().enumerate().rev() {
            match step {
                _ if !is_needed[value] => {}
                LoopStep::Compute(_, operands) => {
                    operands.iter().for_each(|&operand| is_needed[operand] = true)
                }
                LoopStep::Earlier(source, _) => is_needed[*source] = true,
            }
        }
        is_needed
    }
}
