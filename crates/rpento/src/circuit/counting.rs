//! The circuit for a rule file in which only the count of neighbours in each state matters, as in WireWorld.
//!
//! Its [diagram](super::diagram) has a node for each way in which the counts can stand, and adders take far fewer gates.

use std::collections::BTreeMap;

use super::adders::Number;
use super::graph::{Circuit, Wire};
use super::logic::Logic;
use crate::rule::{Diagram, planes_for};

/// With more states, the cases are too many to go through each time that a rule is made ready.
const MOST_STATES: usize = 6;

/// A *case* is a number in base 16. Digit s, from 1 up, is the count of neighbours in state s. The digit above the last of
/// those is the state of the centre.
const DIGIT_BITS: usize = 4;

impl Circuit {
    /// `None` unless the rule is of that kind.
    pub(super) fn counting_rule(&mut self, diagram: &Diagram) -> Option<Vec<Wire>> {
        let (states, planes) = (diagram.states, planes_for(diagram.states));
        let (neighbours, cases) = cases_of(diagram)?;
        // There is a wire for each binary digit of a case.
        let mut wires = vec![Wire::FALSE; DIGIT_BITS];
        for state in 1..states {
            // Each row is summed on its own, since the same sum serves again for the row below.
            let mut rows = BTreeMap::<i32, Vec<Number>>::new();
            for &(dx, dy) in &neighbours {
                let cell = self.cell((dx, dy), 1, planes);
                rows.entry(dy).or_default().push(Number::of_one_digit(self.equals(&cell, state, states)));
            }
            let sums = Vec::from_iter(rows.values().map(|row| self.sum(row)));
            wires.extend(self.sum(&sums).digits);
            wires.resize(DIGIT_BITS * (state + 1), Wire::FALSE);
        }
        wires.extend(self.cell((0, 0), 1, planes));
        let digit = |plane: usize| cases.iter().map(|(&case, next)| (case, next >> plane & 1 == 1)).collect();
        Some((0..planes).map(|plane| self.decide(&wires, digit(plane))).collect())
    }

    /// A tree of selects that gives the answer to each of the `cases`. Any other case is a *don't-care*.
    fn decide(&mut self, wires: &[Wire], cases: BTreeMap<u32, bool>) -> Wire {
        let is_ever = |answer: bool| cases.values().any(|&own| own == answer);
        if !is_ever(true) || !is_ever(false) {
            return Wire::constant(is_ever(true));
        }
        let (&highest, rest) = wires.split_last().expect("two cases that differ do so in some digit");
        let (mut clear, bit) = (cases, 1 << rest.len());
        let set =
            BTreeMap::from_iter(clear.split_off(&bit).into_iter().map(|(case, answer)| (case - bit, answer)));
        if set.iter().all(|(case, answer)| clear.get(case).is_none_or(|own| own == answer)) {
            // The two halves never disagree, so this digit need not be looked at.
            clear.extend(set);
            return self.decide(rest, clear);
        }
        let (then, otherwise) = (self.decide(rest, set), self.decide(rest, clear));
        self.select(highest, then, otherwise)
    }
}

/// The neighbours that are counted, and the next state in each case.
type Cases = (Vec<(i32, i32)>, BTreeMap<u32, u32>);

/// Goes down the diagram a cell at a time. Only the counts matter if all the ways to the same counts lead to one node.
fn cases_of(diagram: &Diagram) -> Option<Cases> {
    if diagram.states > MOST_STATES {
        return None;
    }
    let (mut neighbours, mut nodes) = (Vec::new(), BTreeMap::from([(0, diagram.root)]));
    for &offset in &diagram.order {
        let entries = |node: u32| &diagram.entries[node as usize..][..diagram.states];
        let is_counted = offset != (0, 0)
            && nodes.values().any(|&node| entries(node).iter().any(|&entry| entry != entries(node)[0]));
        neighbours.extend(is_counted.then_some(offset));
        let mut below = BTreeMap::new();
        for (&case, &node) in &nodes {
            for (state, &entry) in entries(node).iter().enumerate() {
                let addend = match offset {
                    (0, 0) => state << (DIGIT_BITS * diagram.states),
                    _ if is_counted && state > 0 => 1 << (DIGIT_BITS * state),
                    _ => 0,
                };
                if *below.entry(case + addend as u32).or_insert(entry) != entry {
                    return None;
                }
            }
        }
        nodes = below;
    }
    Some((neighbours, nodes))
}
