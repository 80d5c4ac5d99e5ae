//! Folding gates into the gates that read them, where a processor has gates of three inputs.
//!
//! `(a & b) ^ c` is two gates as it is written, and one here. Chip designers call this *technology mapping*.

use super::gate::{self, Basis, OPERANDS, TruthTable};
use super::graph::{Circuit, CircuitNode, Wire, simplified};

impl Circuit {
    /// The circuit without the gates that no output needs, nor those that every reader can take over.
    pub(super) fn tidied(&self) -> Self {
        let needed = Self::of(self.basis, self.nodes(), &self.outputs);
        if self.basis != Basis::ThreeInputs {
            return needed;
        }
        let mut nodes = needed.nodes().to_vec();
        let mut readers = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            node.operands().iter().for_each(|operand| readers[operand.node()].push(index));
        }
        for index in 0..nodes.len() {
            let CircuitNode::Gate(table, operands) = nodes[index] else { continue };
            let merged = readers[index].iter().map(|&reader| merge(index, table, operands, &nodes[reader]));
            let Some(merged) = merged.collect::<Option<Vec<CircuitNode>>>() else { continue };
            if needed.outputs.iter().all(|output| output.node() != index) {
                readers[index].iter().zip(merged).for_each(|(&reader, node)| nodes[reader] = node);
            }
        }
        Self::of(self.basis, &nodes, &needed.outputs)
    }
}

/// The `reader` with gate number `index` folded into it, unless it would then have over three operands.
fn merge(index: usize, table: TruthTable, operands: [Wire; 3], reader: &CircuitNode) -> Option<CircuitNode> {
    let &CircuitNode::Gate(outer_table, outer_operands) = reader else { return None };
    let (mut leaves, mut count) = ([Wire::FALSE; 3], 0);
    let mut table_of = |wire: Wire| {
        if wire.is_constant() {
            return Some(0);
        }
        let place = leaves.iter().position(|&leaf| leaf == wire).unwrap_or(count);
        *leaves.get_mut(place)? = wire;
        count = count.max(place + 1);
        Some(OPERANDS[place])
    };
    let mut tables = [0; 3];
    for (result, outer) in tables.iter_mut().zip(outer_operands) {
        *result = if outer.node() == index {
            let [a, b, c] = operands.map(|operand| table_of(operand.delayed(outer.delay())));
            gate::compose(table, [a?, b?, c?])
        } else {
            table_of(outer)?
        };
    }
    let (table, operands) = simplified(gate::compose(outer_table, tables), leaves);
    Some(CircuitNode::Gate(table, operands))
}
