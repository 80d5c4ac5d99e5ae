//! Shrinking a circuit by *resubstitution*: a random walk among circuits that all give the same outputs.
//!
//! Each step picks a gate, and finds the cases in which its value reaches an output at all. Then it looks for another
//! gate, on any other wires, that is right in just those cases. The gates that only the old one read fall away. Most
//! steps leave the size as it was, and those matter too: they change the wires that later steps can choose from.

use super::gate::Basis;
use super::graph::{Circuit, Wire};
use super::search::{CandidateNode, CircuitSearch, Draft, Goal, truth_of};
use crate::rule::{Map, planes_for};

impl CircuitSearch {
    /// The part that `build` makes, rewired. Its inputs are the planes of a state and then so many `flags`, and its
    /// outputs are those planes as `build` leaves them. The states that a rule does not have are don't-cares.
    pub fn improve_for_states(
        &mut self,
        basis: Basis,
        states: usize,
        flags: usize,
        build: impl FnOnce(&mut Circuit, &mut [Wire], &[Wire]),
    ) -> Circuit {
        let planes = planes_for(states);
        let possible = Map::from_fn(|case| case % (1 << planes) < states && case >> (planes + flags) == 0);
        let mut draft = Draft::new(basis, &Vec::from_iter((0..planes + flags).map(Map::of_bit)), possible);
        let mut outputs = draft.inputs[..planes].to_vec();
        build(&mut draft.part, &mut outputs, &draft.inputs[planes..]);
        draft.part.outputs = outputs;
        draft.drop_unused_gates();
        self.rewire(draft, 20).part
    }

    /// Walks until the effort runs out, or until so many steps for each gate have gained nothing.
    pub fn rewire(&mut self, mut draft: Draft, patience: usize) -> Draft {
        let mut fruitless_steps = 0;
        while self.effort_left > 0 && fruitless_steps < patience * draft.part.cost() {
            let before = draft.part.cost();
            self.step(&mut draft);
            fruitless_steps = if draft.part.cost() < before { 0 } else { fruitless_steps + 1 };
        }
        draft
    }

    fn step(&mut self, draft: &mut Draft) {
        let mut nodes = draft.part.nodes().to_vec();
        let chosen = draft.first_gate() + self.random.below(nodes.len() - draft.first_gate());
        self.effort_left -= 400 + 20 * nodes.len() as i64;

        // Invert the gate, and see which others change. Those cannot be its operands, or there would be a loop.
        let (mut truths, mut is_affected) = (draft.truths.clone(), vec![false; nodes.len()]);
        (truths[chosen], is_affected[chosen]) = (!truths[chosen], true);
        for (index, node) in nodes.iter().enumerate().skip(chosen + 1) {
            if node.operands().iter().any(|operand| is_affected[operand.node()]) {
                (truths[index], is_affected[index]) = (truth_of(node, &truths), true);
            }
        }
        let outputs = draft.part.outputs.iter().map(|output| output.node());
        let noticed = outputs.fold(Map::NONE, |any, output| any | truths[output] ^ draft.truths[output]);
        let job = Goal::new(draft.truths[chosen], noticed & draft.possible);

        let keeps = gates_kept(draft, chosen);
        let unaffected = (1..nodes.len()).filter(|&node| !is_affected[node]);
        let mut candidates =
            Vec::from_iter(unaffected.map(|node| CandidateNode { node, keeps: keeps[node] }));
        let too_costly = keeps[chosen].count_ones() + 1;
        if let Some(gate) = self.find_gate(draft, &job, &mut candidates, too_costly) {
            self.effort_left -= 200 * (nodes.len() - draft.first_gate()) as i64;
            nodes[chosen] = gate;
            draft.rebuild(&nodes);
        }
    }
}

/// Gives a bit to each gate that would fall away with the `chosen` one, which is its *maximum fanout-free cone*.
/// Then gives for each node the set of those that it needs.
fn gates_kept(draft: &Draft, chosen: usize) -> Vec<u64> {
    let nodes = draft.part.nodes();
    let mut is_needed = vec![false; nodes.len()];
    draft.part.outputs.iter().for_each(|output| is_needed[output.node()] = true);
    is_needed[chosen] = false;
    for (index, node) in nodes.iter().enumerate().rev() {
        for operand in node.operands().iter().filter(|operand| operand.node() != chosen) {
            is_needed[operand.node()] |= is_needed[index];
        }
    }
    let (mut keeps, mut next_bit) = (vec![0; nodes.len()], 1u64);
    for index in (draft.first_gate()..=chosen).filter(|&index| !is_needed[index]) {
        keeps[index] =
            nodes[index].operands().iter().fold(next_bit, |all, operand| all | keeps[operand.node()]);
        next_bit = next_bit.rotate_left(1);
    }
    keeps
}
