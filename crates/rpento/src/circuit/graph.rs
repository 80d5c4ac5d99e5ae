//! The graph of gates. It simplifies each gate as it is added, and never has the same one twice.

use std::ops::Not;

use rustc_hash::FxHashMap;

use super::gate::{self, A, Basis, OPERANDS, TruthTable};
use super::logic::Logic;

/// The value of a node, perhaps inverted, and perhaps as it was some rows earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire {
    node: u32,
    delay: u8,
    pub is_inverted: bool,
}

impl Wire {
    pub const FALSE: Self = Self::from_node(0);

    pub const fn from_node(node: usize) -> Self {
        Self { node: node as u32, delay: 0, is_inverted: false }
    }

    pub fn constant(value: bool) -> Self {
        Self::FALSE.inverted_if(value)
    }

    /// An index into [`Circuit::nodes`].
    pub fn node(self) -> usize {
        self.node as usize
    }

    /// In rows.
    pub fn delay(self) -> usize {
        self.delay.into()
    }

    pub fn is_constant(self) -> bool {
        self.node == 0
    }

    /// The same wire, so many more `rows` above.
    pub fn delayed(self, rows: usize) -> Self {
        self.with_delay(self.delay() + rows)
    }

    fn with_delay(self, rows: usize) -> Self {
        Self { delay: if self.is_constant() { 0 } else { rows as u8 }, ..self }
    }

    pub fn inverted_if(self, condition: bool) -> Self {
        Self { is_inverted: self.is_inverted != condition, ..self }
    }
}

impl Not for Wire {
    type Output = Self;
    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CircuitNode {
    /// Node 0 of every circuit.
    False,
    /// One plane of a cell in the newest row. Columns count from the left edge of the neighbourhood.
    Input { plane: u8, column: u8 },
    /// Its table is even, and its operands are not inverted. If it has only two, the third is [`Wire::FALSE`].
    Gate(TruthTable, [Wire; 3]),
}

impl CircuitNode {
    pub fn operands(&self) -> &[Wire] {
        match self {
            Self::Gate(_, operands) => &operands[..if operands[2].is_constant() { 2 } else { 3 }],
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub(crate) struct Circuit {
    pub basis: Basis,
    /// Each comes after its operands.
    nodes: Vec<CircuitNode>,
    /// For *hash-consing*: where each node is.
    known: FxHashMap<CircuitNode, u32>,
    pub outputs: Vec<Wire>,
}

impl Circuit {
    pub(super) fn new(basis: Basis) -> Self {
        Self { basis, nodes: vec![CircuitNode::False], known: FxHashMap::default(), outputs: Vec::new() }
    }

    /// A *part*, which is worked on by itself and then [included](Self::include) in a circuit. Its inputs are its
    /// nodes from 1 on, and stand for any wires at all.
    pub(super) fn part(basis: Basis, inputs: usize) -> (Self, Vec<Wire>) {
        let mut part = Self::new(basis);
        let inputs = Vec::from_iter((0..inputs).map(|index| part.input(index, 0)));
        (part, inputs)
    }

    pub fn nodes(&self) -> &[CircuitNode] {
        &self.nodes
    }

    /// The instructions that its gates take.
    pub fn cost(&self) -> usize {
        let recipes = self.basis.recipes();
        let cost = |node: &CircuitNode| {
            if let CircuitNode::Gate(table, _) = node { recipes[usize::from(*table)].cost } else { 0 }
        };
        self.nodes.iter().map(|node| usize::from(cost(node))).sum()
    }

    /// The planes of the cell at `(dx, dy)`, in a neighbourhood of this `range`.
    pub(super) fn cell(&mut self, (dx, dy): (i32, i32), range: usize, planes: usize) -> Vec<Wire> {
        let (column, rows_above) = ((range as i32 + dx) as usize, (range as i32 - dy) as usize);
        Vec::from_iter((0..planes).map(|plane| self.input(plane, column).delayed(rows_above)))
    }

    fn input(&mut self, plane: usize, column: usize) -> Wire {
        self.intern(CircuitNode::Input { plane: plane as u8, column: column as u8 })
    }

    /// Removes the nodes from number `first` on.
    pub(super) fn truncate(&mut self, first: usize) {
        self.nodes.truncate(first);
        self.known.retain(|_, index| (*index as usize) < first);
    }

    fn intern(&mut self, node: CircuitNode) -> Wire {
        let index = self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        Wire::from_node(*index as usize)
    }

    /// Adds the gates of a `part` with its inputs joined to these wires, and gives its outputs.
    pub(super) fn include(&mut self, part: &Self, inputs: &[Wire]) -> Vec<Wire> {
        self.copy(&part.nodes, inputs, &part.outputs)
    }

    /// Adds those of the `nodes` that the `outputs` need, in whatever order they come, and gives the new outputs.
    /// The first nodes after node 0 are replaced by the `inputs`.
    pub(super) fn copy(&mut self, nodes: &[CircuitNode], inputs: &[Wire], outputs: &[Wire]) -> Vec<Wire> {
        let mut copies = Vec::from_iter([Wire::FALSE].iter().chain(inputs).copied().map(Some));
        copies.resize(nodes.len(), None);
        Vec::from_iter(outputs.iter().map(|&output| self.copy_wire(nodes, output, &mut copies)))
    }

    /// Depth first, so that a value tends to be made just before it is used, and few are needed at any time.
    fn copy_wire(&mut self, nodes: &[CircuitNode], wire: Wire, copies: &mut [Option<Wire>]) -> Wire {
        let copy = match (copies[wire.node()], nodes[wire.node()]) {
            (Some(copy), _) => copy,
            (None, CircuitNode::Gate(table, [a, b, c])) => {
                let mut copy = |operand| self.copy_wire(nodes, operand, copies);
                let operands = [copy(a), copy(b), copy(c)];
                self.gate(table, operands)
            }
            (None, input) => self.intern(input),
        };
        copies[wire.node()] = Some(copy);
        copy.delayed(wire.delay()).inverted_if(wire.is_inverted)
    }

    /// The circuit that these `outputs` need of the `nodes`.
    pub(super) fn of(basis: Basis, nodes: &[CircuitNode], outputs: &[Wire]) -> Self {
        let mut circuit = Self::new(basis);
        circuit.outputs = circuit.copy(nodes, &[], outputs);
        circuit
    }

    /// *Retiming*: each gate waits for the last row that it can, so that its result is not carried from row to row
    /// unless several rows use it. Nothing can be added to the circuit afterwards.
    pub(super) fn retimed(mut self) -> Self {
        let mut waits = vec![usize::MAX; self.nodes.len()];
        for output in &self.outputs {
            waits[output.node()] = waits[output.node()].min(output.delay());
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if waits[index] == usize::MAX || node.operands().is_empty() {
                waits[index] = 0;
            }
            for operand in node.operands() {
                waits[operand.node()] = waits[operand.node()].min(waits[index] + operand.delay());
            }
        }
        let retime =
            |wire: &mut Wire, wait: usize| *wire = wire.with_delay(wait + wire.delay() - waits[wire.node()]);
        for (node, &wait) in self.nodes.iter_mut().zip(&waits) {
            if let CircuitNode::Gate(_, operands) = node {
                operands.iter_mut().for_each(|operand| retime(operand, wait));
            }
        }
        self.outputs.iter_mut().for_each(|output| retime(output, 0));
        Self { known: FxHashMap::default(), ..self }
    }
}

impl Logic for Circuit {
    type Signal = Wire;
    const FALSE: Wire = Wire::FALSE;

    fn gate(&mut self, table: TruthTable, operands: [Wire; 3]) -> Wire {
        let (table, operands) = simplified(table, operands);
        // An odd table is stored as its inverse, so that a gate and its inverse are one node.
        let is_odd = table % 2 == 1;
        let table = if is_odd { !table } else { table };
        let wire = if table == 0 || table == A {
            operands[0]
        } else if let Some((top, [left, right])) = self.basis.recipes()[usize::from(table)].parts {
            let parts = [self.gate(left, operands), self.gate(right, operands), Wire::FALSE];
            self.gate(top, parts)
        } else {
            // The delay that all the operands have is moved after the gate. So the same gate on another row is the
            // same node, and this is how a row's sum comes to be shared.
            let delays =
                operands.iter().filter(|operand| !operand.is_constant()).map(|operand| operand.delay());
            let shared = delays.min().unwrap_or(0);
            let undelayed =
                operands.map(|operand| operand.with_delay(operand.delay().saturating_sub(shared)));
            self.intern(CircuitNode::Gate(table, undelayed)).delayed(shared)
        };
        wire.inverted_if(is_odd)
    }
}

/// The same gate on operands that all matter, are all different, are not inverted, and are in order. Any that are
/// left over are [`Wire::FALSE`].
pub(super) fn simplified(mut table: TruthTable, mut operands: [Wire; 3]) -> (TruthTable, [Wire; 3]) {
    loop {
        let (mut distinct, mut count) = ([Wire::FALSE; 3], 0);
        for (index, operand) in operands.into_iter().enumerate() {
            let plain = Wire { is_inverted: false, ..operand };
            if gate::depends_on(table, index) && !distinct.contains(&plain) && !plain.is_constant() {
                distinct[count] = plain;
                count += 1;
            }
        }
        distinct[..count].sort_unstable();
        let table_of = |operand: Wire| {
            let place = distinct[..count].iter().position(|&wire| wire == operand || wire == !operand);
            let table = place.map_or(0, |place| OPERANDS[place]);
            if operand.is_inverted { !table } else { table }
        };
        table = gate::compose(table, [table_of(operands[0]), table_of(operands[1]), table_of(operands[2])]);
        operands = distinct;
        // With a constant filled in, or two operands found equal, another may no longer matter.
        if (0..count).all(|operand| gate::depends_on(table, operand)) {
            return (table, operands);
        }
    }
}
