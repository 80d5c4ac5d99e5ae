//! What the two searches for small circuits share: a part whose truth tables are known, and a quick way to find one
//! gate that does a given job.
//!
//! A part has at most 512 *cases*, such as the 512 squares of 3×3. So all that a wire does is a set of cases, a
//! [`Map`]. A job is two such sets: the cases in which a wire must be `on`, and those in which it must be `off`. Any
//! other case is a *don't-care*, and small circuits come from making use of those.

use super::gate::{self, Basis, TruthTable};
use super::graph::{Circuit, CircuitNode, Wire};
use crate::basics::bits;
use crate::basics::random::Random;
use crate::rule::Map;

#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub on: Map,
    pub off: Map,
}

impl Goal {
    /// The job of being `wanted` in the cases that are `cared` about.
    pub fn new(wanted: Map, cared: Map) -> Self {
        Self { on: wanted & cared, off: !wanted & cared }
    }

    pub fn cared(&self) -> Map {
        self.on | self.off
    }

    /// Whether a wire with this `truth` table does the job, as it is (`false`) or inverted (`true`).
    pub fn inversion_for(&self, truth: &Map) -> Option<bool> {
        let (mut wrong, mut right) = (0, 0);
        for ((on, off), truth) in self.on.0.iter().zip(&self.off.0).zip(&truth.0) {
            wrong |= (on ^ truth) & (on | off);
            right |= (off ^ truth) & (on | off);
            if wrong != 0 && right != 0 {
                return None;
            }
        }
        Some(wrong != 0)
    }

    /// Which entries a gate's table must have set and must have clear, if any gate on these `operands` does the job.
    fn entries_for(&self, operands: [&Map; 3]) -> Option<(TruthTable, TruthTable)> {
        let (mut set, mut clear) = (0, 0);
        for word in (0..8).filter(|&word| self.on.0[word] | self.off.0[word] != 0) {
            let [a, b, c] = [operands[0].0[word], operands[1].0[word], operands[2].0[word]];
            let by_two = [!a & !b, a & !b, !a & b, a & b];
            for entry in 0..8 {
                let cases = by_two[entry % 4] & if entry < 4 { !c } else { c };
                set |= TruthTable::from(cases & self.on.0[word] != 0) << entry;
                clear |= TruthTable::from(cases & self.off.0[word] != 0) << entry;
            }
            if set & clear != 0 {
                return None;
            }
        }
        Some((set, clear))
    }
}

/// A part, with the truth table of each of its nodes.
#[derive(Clone)]
pub(super) struct Draft {
    pub part: Circuit,
    pub truths: Vec<Map>,
    pub inputs: Vec<Wire>,
    /// The cases that can occur.
    pub possible: Map,
}

impl Draft {
    /// With no gates yet. Each input is given by its truth table.
    pub fn new(basis: Basis, input_truths: &[Map], possible: Map) -> Self {
        let (part, inputs) = Circuit::part(basis, input_truths.len());
        Self { part, truths: [&[Map::NONE], input_truths].concat(), inputs, possible }
    }

    pub fn first_gate(&self) -> usize {
        self.inputs.len() + 1
    }

    /// Works out the truth tables of the gates that have been added since the last call.
    pub fn simulate(&mut self) {
        for node in &self.part.nodes()[self.truths.len()..] {
            self.truths.push(truth_of(node, &self.truths));
        }
    }

    pub fn truth(&self, wire: Wire) -> Map {
        if wire.is_inverted { !self.truths[wire.node()] } else { self.truths[wire.node()] }
    }

    pub fn drop_unused_gates(&mut self) {
        let nodes = self.part.nodes().to_vec();
        self.rebuild(&nodes);
    }

    /// Replaces all the gates with those of `nodes` that the outputs need.
    pub fn rebuild(&mut self, nodes: &[CircuitNode]) {
        let outputs = std::mem::take(&mut self.part.outputs);
        self.part.truncate(self.first_gate());
        self.truths.truncate(self.first_gate());
        self.part.outputs = self.part.copy(nodes, &self.inputs, &outputs);
        self.simulate();
    }
}

/// The truth table of a gate, given those of the nodes before it.
pub(super) fn truth_of(node: &CircuitNode, truths: &[Map]) -> Map {
    let CircuitNode::Gate(table, [a, b, c]) = node else { unreachable!("the inputs' tables are given") };
    let (a, b, c) = (&truths[a.node()].0, &truths[b.node()].0, &truths[c.node()].0);
    Map(std::array::from_fn(|word| gate::apply(*table, [a[word], b[word], c[word]])))
}

/// A node that a new gate may read.
#[derive(Clone, Copy)]
pub(super) struct CandidateNode {
    pub node: usize,
    /// A bit for each gate that could be dropped, unless this node is read.
    pub keeps: u64,
}

/// The state of a search: where its luck comes from, and how long it may go on.
pub(super) struct CircuitSearch {
    pub random: Random,
    /// In about nanoseconds. It is counted and not timed, so that a rule always gets the same circuit.
    pub effort_left: i64,
}

/// The most candidates that one search for a gate looks at. The threes among them grow as the cube of this.
const MOST_CANDIDATES: usize = 48;

impl CircuitSearch {
    /// One that goes on for about so many `seconds`.
    pub fn new(seconds: f64) -> Self {
        Self { random: Random::new(0), effort_left: (seconds * 1e9) as i64 }
    }

    /// Does some `work` with only a `share` of the effort that is left.
    pub fn with_share<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept_back = (self.effort_left.max(0) as f64 * (1.0 - share)) as i64;
        self.effort_left -= kept_back;
        let result = work(self);
        self.effort_left += kept_back;
        result
    }

    /// A gate on any three `candidates` that does the `job`, and costs less than `too_costly` with the gates that it
    /// keeps. It tries them in a random order, and gives the cheapest of the first few that it finds.
    pub fn find_gate(
        &mut self,
        draft: &Draft,
        job: &Goal,
        candidates: &mut [CandidateNode],
        mut too_costly: u32,
    ) -> Option<CircuitNode> {
        self.random.shuffle(candidates);
        // Two constants come first, so that the threes include each pair and each single node.
        let constant = CandidateNode { node: 0, keeps: 0 };
        let candidates = [&[constant; 2], &candidates[..candidates.len().min(MOST_CANDIDATES)]].concat();
        let told_apart = self.pairs_told_apart(draft, job, &candidates);
        let cheapest_of_three = if draft.part.basis == Basis::TwoInputs { 2 } else { 1 };
        let mut best = None;
        for first in 0..candidates.len() {
            if first == 2 && too_costly <= cheapest_of_three {
                break;
            }
            for second in (first + 1..candidates.len()).take(if first == 0 { 1 } else { usize::MAX }) {
                let keeps = candidates[first].keeps | candidates[second].keeps;
                let least_cost = if first < 2 { first as u32 } else { cheapest_of_three };
                if least_cost + keeps.count_ones() >= too_costly {
                    continue;
                }
                self.effort_left -= 5 + (candidates.len() - second) as i64;
                let left = !(told_apart[first] | told_apart[second]);
                for third in (second + 1..candidates.len()).filter(|&third| left & !told_apart[third] == 0) {
                    let kept = (keeps | candidates[third].keeps).count_ones();
                    if least_cost + kept >= too_costly {
                        continue;
                    }
                    self.effort_left -= 60;
                    let nodes = [first, second, third].map(|index| candidates[index].node);
                    let Some((set, clear)) = job.entries_for(nodes.map(|node| &draft.truths[node])) else {
                        continue;
                    };
                    let (table, cost) = self.cheapest_table(draft.part.basis, set, clear);
                    if cost + kept < too_costly {
                        too_costly = cost + kept;
                        best = Some(CircuitNode::Gate(table, nodes.map(Wire::from_node)));
                    }
                }
            }
        }
        best
    }

    /// A sieve for threes. It draws 64 pairs of cases, one `on` and one `off` in each, and gives for each candidate the
    /// pairs in which it differs. A gate can do the job only if, in every pair, one of its operands differs.
    fn pairs_told_apart(&mut self, draft: &Draft, job: &Goal, candidates: &[CandidateNode]) -> Vec<u64> {
        const DRAWN: usize = 16;
        self.effort_left -= 1000 + 50 * candidates.len() as i64;
        let [on, off] = [job.on, job.off].map(|cases| -> [usize; DRAWN] {
            let words = cases.0.into_iter().enumerate();
            let cases =
                Vec::from_iter(words.flat_map(|(word, set)| bits::ones(set).map(move |bit| 64 * word + bit)));
            // They are evenly spaced, so that if there are few, all are drawn.
            let start = self.random.below(cases.len().max(1));
            std::array::from_fn(|drawn| {
                cases.get((start + drawn * cases.len()) / DRAWN).copied().unwrap_or(0)
            })
        });
        let told_apart = |candidate: &CandidateNode| {
            let truth = &draft.truths[candidate.node];
            let values = |cases: &[usize; DRAWN]| {
                cases.iter().fold(0, |all, &case| all << 1 | u16::from(truth.get(case % 512)))
            };
            let (on, off) = (values(&on), values(&off));
            [0, 1, 5, 11]
                .iter()
                .fold(0, |pairs, &turn| pairs << DRAWN | u64::from(on ^ off.rotate_left(turn)))
        };
        let is_constant = job.on.is_empty() || job.off.is_empty();
        Vec::from_iter(
            candidates.iter().map(|candidate| if is_constant { !0 } else { told_apart(candidate) }),
        )
    }

    /// The cheapest table with these entries `set` and those `clear`, and its cost. Chance decides among equals.
    fn cheapest_table(&mut self, basis: Basis, set: TruthTable, clear: TruthTable) -> (TruthTable, u32) {
        let (recipes, free, luck) = (basis.recipes(), !(set | clear), self.random.word() as TruthTable);
        // Subtracting 1 and masking goes through all the subsets of a mask.
        let subsets =
            std::iter::successors(Some(free), |&subset| subset.checked_sub(1).map(|less| less & free));
        let tables = subsets.map(|subset| set | (subset ^ luck) & free);
        let costed = tables.map(|table| (table, recipes[usize::from(table)].cost.into()));
        costed.min_by_key(|&(_, cost)| cost).expect("the empty set is a subset")
    }
}
