//! Circuits against the plain definition of their rules, in every basis and after any amount of search.

use rustc_hash::FxHashMap;

use super::{Basis, Circuit, CircuitNode, CircuitSource, View, Wire, gate};
use crate::Rule;
use crate::basics::bits;
use crate::testing::{FAMILIES, Random, bit_planes};

/// Works out a circuit for 64 neighbourhoods at once.
struct Simulator<'a> {
    circuit: &'a Circuit,
    /// The planes of each cell of the neighbourhoods, row by row.
    cells: Vec<Vec<u64>>,
    side: usize,
    known: FxHashMap<(usize, usize), u64>,
}

impl Simulator<'_> {
    fn value(&mut self, wire: Wire) -> u64 {
        let key = (wire.node(), wire.delay());
        let value =
            self.known.get(&key).copied().unwrap_or_else(|| match self.circuit.nodes()[wire.node()] {
                CircuitNode::False => 0,
                CircuitNode::Input { plane, column } => {
                    self.cells[(self.side - 1 - wire.delay()) * self.side + usize::from(column)]
                        [usize::from(plane)]
                }
                CircuitNode::Gate(table, operands) => {
                    gate::apply(table, operands.map(|operand| self.value(operand.delayed(wire.delay()))))
                }
            });
        self.known.insert(key, value);
        if wire.is_inverted { !value } else { value }
    }
}

/// Whether a `circuit` gives each of the `squares`, which are listed row by row, its next state under a `rule`.
fn is_right(circuit: &Circuit, rule: &Rule, view: View, squares: &[Vec<u8>]) -> bool {
    let (range, side) = (rule.range() as i32, 2 * rule.range() + 1);
    squares.chunks(64).all(|squares| {
        let planes_of = |cell: usize| {
            bit_planes(&Vec::from_iter(squares.iter().map(|square| square[cell])), rule.planes())
        };
        let cells = Vec::from_iter((0..side * side).map(planes_of));
        let mut simulator = Simulator { circuit, cells, side, known: FxHashMap::default() };
        let next = Vec::from_iter(circuit.outputs.iter().map(|&output| simulator.value(output)));
        squares.iter().enumerate().all(|(place, square)| {
            let at = |dx, dy| {
                let (dx, dy) = view.offset(dx, dy);
                square[(dy + range) as usize * side + (dx + range) as usize] ^ u8::from(view.invert_input)
            };
            bits::state(&next, place) == rule.next_state(at) ^ u8::from(view.invert_output)
        })
    })
}

fn all_512_squares() -> Vec<Vec<u8>> {
    Vec::from_iter((0..512).map(|square| Vec::from_iter((0..9).map(|cell| (square >> cell & 1) as u8))))
}

fn circuit_of(rule: &Rule, basis: Basis, effort: f64) -> Circuit {
    CircuitSource::new(rule, View::default()).unwrap().circuit(basis, effort).unwrap()
}

#[test]
fn every_family_in_every_basis_and_view() {
    let mut checked = 0;
    for case in 0..8 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let (rule, mut squares) = (random.rule(case), all_512_squares());
        let cells = (2 * rule.range() + 1).pow(2);
        squares.retain(|square| square.len() == cells);
        squares.extend(random.states(&rule, 1024 * cells).chunks(cells).map(<[u8]>::to_vec));
        let [invert_input, invert_output] = [(); 2].map(|()| rule.has_b0() && random.below(2) == 0);
        let view = View { invert_input, invert_output, transposed: random.below(2) == 0 };
        let Some(source) = CircuitSource::new(&rule, view) else { continue };
        for basis in Basis::ALL {
            let effort = random.pick(&[0.0, 0.0002, 0.0015]);
            let Some(circuit) = source.circuit(basis, effort) else { continue };
            assert!(is_right(&circuit, &rule, view, &squares), "{rule} in {basis:?} after {effort} s");
            checked += 1;
        }
    }
    assert!(checked > 21 * FAMILIES, "only {checked} rules have circuits");
}

#[test]
fn a_long_search_keeps_a_circuit_right_and_never_makes_it_larger() {
    let random = &mut Random::new(1);
    for (family, basis) in [1, 2, 3, 3, 5, 11].into_iter().zip(Basis::ALL.into_iter().cycle()) {
        let rule = random.rule(family);
        let [first, searched] = [0.0, 0.025].map(|effort| circuit_of(&rule, basis, effort));
        assert!(is_right(&searched, &rule, View::default(), &all_512_squares()), "{rule} in {basis:?}");
        assert!(searched.cost() <= first.cost(), "{rule} in {basis:?}");
    }
}

#[test]
fn the_search_finds_the_nine_gates_of_life() {
    assert_eq!(circuit_of(&Rule::LIFE, Basis::ThreeInputs, 0.025).cost(), 9);
}

#[test]
fn a_circuit_for_another_rule_is_noticed() {
    let circuit = circuit_of(&"B3/S234z".parse().unwrap(), Basis::TwoInputs, 0.0);
    assert!(!is_right(&circuit, &Rule::LIFE, View::default(), &all_512_squares()));
}
