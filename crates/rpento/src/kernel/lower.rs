//! From each family of rules to the fastest kernel that can run it.

use rustc_hash::FxHashMap;

use super::gates::{Builder, Logic, Program, Wire};
use super::lookup::{Lookup, Walk};
use super::range::RangeKernel;
use super::{Kernel, View, synthesis};
use crate::rule::{BOUNDARY, Diagram, Family, Map, OFFSETS, Rule};

pub(super) fn lower(rule: &Rule, view: View) -> Kernel {
    let counts = || Family::Map(rule.counts().expect("a rule with no family is a B/S rule").into());
    match rule.family() {
        Some(family) => lower_family(rule, family, view),
        None if !view.invert_input && !view.invert_output => Kernel::Counts(rule.counts().expect("as above")),
        None => lower_family(rule, &counts(), view),
    }
}

fn lower_family(rule: &Rule, family: &Family, view: View) -> Kernel {
    let viewed = |map: &Map| {
        let map = map.inverted(view.invert_input, view.invert_output);
        Map::from_fn(|square| {
            map.get(Map::square(|dx, dy| {
                let (dx, dy) = view.offset(dx, dy);
                Map::cell(square, dx, dy)
            }))
        })
    };
    match family {
        Family::Map(map) => from_map(&viewed(map), rule),
        Family::Marked(family) => {
            let neighbours = Vec::from_iter(family.neighbour_offsets().map(|(dx, dy)| view.offset(dx, dy)));
            let program = marked(&viewed(&family.map), &neighbours, rule.planes());
            Kernel::General { program: Some(program), lookup: None }
        }
        Family::Range(range) if range.range == 1 => {
            from_map(&viewed(&Map::from_fn(|square| range.lives(|dx, dy| Map::cell(square, dx, dy)))), rule)
        }
        Family::Range(range) => Kernel::Range(RangeKernel::new(range, rule.states(), view)),
        Family::Tree(diagram) => from_diagram(diagram.clone(), rule.planes(), view),
        Family::Table(table) => match table.to_diagram() {
            Some(diagram) => from_diagram(diagram, rule.planes(), view),
            None => Kernel::General { program: None, lookup: Some(Lookup::Search(rule.clone(), view)) },
        },
    }
}

fn from_map(map: &Map, rule: &Rule) -> Kernel {
    if let (2, Some(counts)) = (rule.states(), map.as_counts()) {
        return Kernel::Counts(counts);
    }
    let programs = synthesis::orders().map(|order| {
        let mut circuit = Builder::new();
        let mut cells = OFFSETS.map(|offset| circuit.cell(offset, rule.planes()));
        let alive = cells.each_ref().map(|cell| circuit.equals(cell, 1));
        let lives = synthesis::synthesise(&mut circuit, map, alive, &order);
        circuit.age(&mut cells[4], lives, rule.states());
        circuit.finish(&cells[4])
    });
    Kernel::General { program: programs.min_by_key(Program::len), lookup: None }
}

/// History and Super. The cases are those of the plain definition, in the same order.
fn marked(map: &Map, neighbours: &[(i32, i32)], planes: usize) -> Program {
    let boundary = usize::from(BOUNDARY);
    let c = &mut Builder::new();
    let cells = OFFSETS.map(|offset| c.cell(offset, planes));
    let order = synthesis::orders().min_by_key(|order| {
        let mut trial = Builder::new();
        let alive = OFFSETS.map(|offset| trial.cell(offset, 1)[0]);
        let lives = synthesis::synthesise(&mut trial, map, alive, order);
        trial.finish(&[lives]).len()
    });
    let lives = synthesis::synthesise(
        c,
        map,
        cells.each_ref().map(|cell| cell[0]),
        &order.expect("there are orders"),
    );
    let cell = &cells[4];
    let is: Vec<Wire> = (0..26)
        .map(|state| if state == 7 && planes == 3 { Builder::FALSE } else { c.equals(cell, state) })
        .collect();
    let neighbours = Vec::from_iter(neighbours.iter().map(|&offset| c.cell(offset, planes)));
    let beside = (0..26).map(|state| {
        let neighbours = neighbours.iter().filter(|_| state < 7 || planes > 3);
        let matches: Vec<Wire> = neighbours.map(|neighbour| c.equals(neighbour, state)).collect();
        c.any(&matches)
    });
    let beside: Vec<Wire> = beside.collect();
    let parents = |c: &mut Builder, wanted: &dyn Fn(usize) -> bool| {
        c.any(&Vec::from_iter((1..26).step_by(2).filter(|&state| wanted(state)).map(|state| beside[state])))
    };

    let mut cases: Vec<(Wire, usize)> = vec![(is[boundary], boundary)];
    let from_thirteen = c.any(&is[13..]);
    let fragile = c.any(&[is[7], is[8], from_thirteen]);
    cases.push((c.and(fragile, beside[boundary]), 0));
    let survives = c.and_not(lives, beside[boundary]);
    for state in (1..26).step_by(2) {
        cases.push((c.and(is[state], survives), state));
        cases.push((is[state], [2, 4, 4, 8, 10, 12].get(state / 2).copied().unwrap_or(0)));
    }
    cases.extend([4, 8].map(|state| (c.and(is[state], lives), state - 1)));
    for state in (9..26).step_by(2) {
        let rivals = parents(c, &|other| other != state && other != if state < 13 { 7 } else { 3 });
        let unrivalled = c.and_not(beside[state], rivals);
        cases.push((c.and(unrivalled, lives), state));
    }
    let (any_parent, low_parent) = (parents(c, &|_| true), parents(c, &|state| state < 13 && state != 7));
    // History has no state 7 and none from 13, so there all parents are low.
    let gives_thirteen = if planes > 3 { c.and_not(any_parent, low_parent) } else { Builder::FALSE };
    cases.extend([(c.and(gives_thirteen, lives), 13), (lives, 1), (is[14], 0)]);
    let stirred = c.or(any_parent, beside[14]);
    let shaken = c.or(stirred, beside[18]);
    for (state, cause, next) in [
        (16, stirred, 14),
        (24, shaken, 18),
        (18, beside[22], 22),
        (20, beside[18], 18),
        (22, beside[20], 20),
    ] {
        cases.push((c.and(is[state], cause), next));
    }

    let outputs = (0..planes).map(|plane| {
        cases.iter().rfold(cell[plane], |later, &(applies, state)| {
            c.select(applies, if state >> plane & 1 == 1 { Builder::TRUE } else { Builder::FALSE }, later)
        })
    });
    let outputs: Vec<Wire> = outputs.collect();
    std::mem::replace(c, Builder::new()).finish(&outputs)
}

fn from_diagram(mut diagram: Diagram, planes: usize, view: View) -> Kernel {
    diagram.order.iter_mut().for_each(|offset| *offset = view.offset(offset.0, offset.1));
    let mut circuit = Builder::new();
    let cells: Vec<_> = diagram.order.iter().map(|&offset| circuit.cell(offset, planes)).collect();
    let outputs = (0..planes).map(|plane| {
        let mut known = FxHashMap::default();
        diagram_digit(&mut circuit, &diagram, &cells, diagram.root, plane, &mut known)
    });
    let outputs: Option<Vec<Wire>> = outputs.collect();
    Kernel::General {
        program: outputs.map(|outputs| circuit.finish(&outputs)),
        lookup: Some(Lookup::Diagram(Walk::new(diagram, planes).into())),
    }
}

/// One binary digit of the state that `node` leads to, given the `cells` that are still to be looked at.
/// `None` once the circuit has grown too large.
fn diagram_digit(
    circuit: &mut Builder,
    diagram: &Diagram,
    cells: &[Vec<Wire>],
    node: u32,
    plane: usize,
    known: &mut FxHashMap<u32, Wire>,
) -> Option<Wire> {
    let Some((cell, rest)) = cells.split_first() else {
        return Some(if node >> plane & 1 == 1 { Builder::TRUE } else { Builder::FALSE });
    };
    if let Some(&wire) = known.get(&node) {
        return Some(wire);
    }
    let entries = diagram.entries[node as usize..][..diagram.states].iter();
    let mut choices = entries
        .map(|&next| diagram_digit(circuit, diagram, rest, next, plane, known))
        .collect::<Option<Vec<_>>>()?;
    // Each plane of the cell halves the choices. One with no partner stands for a state that never occurs too.
    for &digit in cell {
        choices =
            choices.chunks(2).map(|pair| circuit.select(digit, pair[pair.len() - 1], pair[0])).collect();
    }
    known.insert(node, choices[0]);
    (circuit.len() <= Program::LONGEST).then_some(choices[0])
}
