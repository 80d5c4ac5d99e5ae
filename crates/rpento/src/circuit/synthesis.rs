//! Logic synthesis: from a truth table of the 512 squares to a first circuit.
//!
//! The circuit is a decision tree, built by *Shannon expansion*. It asks one yes-or-no question after another, and
//! each answer narrows the squares that are still possible. All the others are don't-cares, so a branch ends as soon
//! as some existing wire is right for the possible ones, or some one gate on those wires is. Asking first for the
//! number of live cells suits the rules that people study, which are mostly B/S rules with a few exceptions.

use super::graph::{CircuitNode, Wire};
use super::logic::Logic;
use super::search::{CandidateNode, CircuitSearch, Draft, Goal};

/// A gate that takes this many instructions saves nothing over one more question.
const TOO_COSTLY_FOR_A_LEAF: u32 = 4;

impl CircuitSearch {
    /// A wire of the `draft` that does the `job`, made by asking the `questions` in order.
    pub fn synthesise(&mut self, draft: &mut Draft, job: Goal, questions: &[Wire]) -> Wire {
        draft.simulate();
        let mut existing = draft.truths.iter().enumerate();
        if let Some((node, inversion)) =
            existing.find_map(|(node, truth)| Some((node, job.inversion_for(truth)?)))
        {
            return Wire::from_node(node).inverted_if(inversion);
        }
        if self.effort_left > 0 {
            let mut candidates =
                Vec::from_iter((1..draft.truths.len()).map(|node| CandidateNode { node, keeps: 0 }));
            if let Some(CircuitNode::Gate(table, operands)) =
                self.find_gate(draft, &job, &mut candidates, TOO_COSTLY_FOR_A_LEAF)
            {
                return draft.part.gate(table, operands);
            }
        }
        let is_open = |&question: &Wire| {
            Goal::new(job.cared(), job.cared()).inversion_for(&draft.truth(question)).is_none()
        };
        let asked = questions.iter().position(is_open).expect("the questions tell any two cases apart");
        let (question, yes, rest) =
            (questions[asked], draft.truth(questions[asked]), &questions[asked + 1..]);
        let otherwise = self.synthesise(draft, Goal::new(job.on, job.cared() & !yes), rest);
        draft.simulate();
        // If one branch happens to be right for the other's cases too, the question needs no gate.
        if job.inversion_for(&draft.truth(otherwise)) == Some(false) {
            return otherwise;
        }
        let then = self.synthesise(draft, Goal::new(job.on, job.cared() & yes), rest);
        draft.simulate();
        if job.inversion_for(&draft.truth(then)) == Some(false) {
            return then;
        }
        draft.part.select(question, then, otherwise)
    }
}
