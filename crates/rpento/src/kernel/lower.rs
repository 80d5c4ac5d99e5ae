//! From each family of rules to the fastest kernel that can run it.

use rustc_hash::FxHashMap;

use super::gates::{Builder, Logic, Program, Wire};
use super::lookup::{Lookup, ShortcutDiagram};
use super::range::RangeKernel;
use super::{View, synthesis};
use crate::rule::history::{
    ALIVE, BOUNDARY, CYCLING_LABELS, DEAD, FADING_LABEL, FIRST_COLOUR, FRAGILE_LABEL, MARKED_ALIVE,
    MARKED_DEAD, NO_TRAIL, SECOND_MARK_ALIVE, SECOND_MARK_DEAD, WAITING_LABEL, after_death,
};
use crate::rule::{CENTRE_INDEX, Counts, Diagram, Family, Map, OFFSETS, Rule};

/// One generation of a rule, in the form that runs it fastest.
pub(super) enum Kernel {
    /// Adders, then a hand-made circuit for Life or a polynomial for the other B/S rules.
    Counts(Counts),
    /// Any other rule of range 1. A program is made unless it would be very long.
    General {
        program: Option<Program>,
        lookup: Option<Lookup>,
    },
    Range(RangeKernel),
}

pub(super) fn lower(rule: &Rule, view: View) -> Kernel {
    if let Some(family) = rule.family() {
        return lower_family(rule, family, view);
    }
    let counts = rule.counts().expect("a rule with no family is a B/S rule");
    if view.invert_input || view.invert_output {
        lower_family(rule, &Family::Map(counts.into()), view)
    } else {
        Kernel::Counts(counts)
    }
}

fn lower_family(rule: &Rule, family: &Family, view: View) -> Kernel {
    // The table as it applies to the stored cells, which may be inverted or transposed.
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
            let program = marked(&viewed(&family.map), &neighbours, rule);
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

/// The adders if the table depends only on the count, and otherwise the shortest program that any order gives.
fn from_map(map: &Map, rule: &Rule) -> Kernel {
    if let (2, Some(counts)) = (rule.states(), map.as_counts()) {
        return Kernel::Counts(counts);
    }
    let programs = synthesis::orders().map(|order| {
        let mut circuit = Builder::new();
        let mut cells = OFFSETS.map(|offset| circuit.cell(offset, rule.planes()));
        let alive = cells.each_ref().map(|cell| circuit.equals(cell, 1));
        let lives = synthesis::synthesise(&mut circuit, map, alive, &order);
        circuit.age(&mut cells[CENTRE_INDEX], lives, rule.states());
        circuit.finish(&cells[CENTRE_INDEX])
    });
    Kernel::General { program: programs.min_by_key(Program::len), lookup: None }
}

fn constant(value: bool) -> Wire {
    if value { Builder::TRUE } else { Builder::FALSE }
}

/// The order of questions that gives the shortest program for a two-state table.
fn best_order(map: &Map) -> Vec<usize> {
    let length = |order: &Vec<usize>| {
        let mut circuit = Builder::new();
        let alive = OFFSETS.map(|offset| circuit.cell(offset, 1)[0]);
        let lives = synthesis::synthesise(&mut circuit, map, alive, order);
        circuit.finish(&[lives]).len()
    };
    synthesis::orders().min_by_key(length).expect("there are orders")
}

/// History and Super. The cases are those of the plain definition in `rule/history.rs`, in the same order.
///
/// The wires for states that History lacks are constants, so the builder drops the gates that only Super needs.
fn marked(map: &Map, neighbours: &[(i32, i32)], rule: &Rule) -> Program {
    let mut circuit = Builder::new();
    let square = OFFSETS.map(|offset| circuit.cell(offset, rule.planes()));
    let centre = &square[CENTRE_INDEX];
    // The odd states are alive, so plane 0 is all that the base rule sees.
    let alive = square.each_ref().map(|cell| cell[0]);
    let lives = synthesis::synthesise(&mut circuit, map, alive, &best_order(map));

    // For each state, a wire for whether the centre is in it, and one for whether any neighbour is.
    let centre_is = Vec::from_iter((0..rule.states()).map(|state| circuit.equals(centre, state)));
    let neighbours = Vec::from_iter(neighbours.iter().map(|&offset| circuit.cell(offset, rule.planes())));
    let a_neighbour_is = Vec::from_iter((0..rule.states()).map(|state| {
        let matches = Vec::from_iter(neighbours.iter().map(|neighbour| circuit.equals(neighbour, state)));
        circuit.any(&matches)
    }));
    let is = |state: u8| centre_is.get(usize::from(state)).copied().unwrap_or(Builder::FALSE);
    let beside = |state: u8| a_neighbour_is.get(usize::from(state)).copied().unwrap_or(Builder::FALSE);
    let live_states = || (ALIVE..rule.states() as u8).step_by(2);
    let has_parent = |circuit: &mut Builder, is_wanted: &dyn Fn(u8) -> bool| {
        circuit.any(&Vec::from_iter(live_states().filter(|&state| is_wanted(state)).map(beside)))
    };

    // Each case is a condition and the next state. The first whose condition holds wins.
    let mut cases: Vec<(Wire, u8)> = vec![(is(BOUNDARY), BOUNDARY)];
    let leaves_no_trail = circuit.any(&Vec::from_iter((NO_TRAIL..rule.states() as u8).map(is)));
    let is_erasable = circuit.any(&[is(SECOND_MARK_ALIVE), is(SECOND_MARK_DEAD), leaves_no_trail]);
    cases.push((circuit.and(is_erasable, beside(BOUNDARY)), DEAD));

    // A live cell survives or dies.
    let survives = circuit.and_not(lives, beside(BOUNDARY));
    for state in live_states() {
        cases.push((circuit.and(is(state), survives), state));
        cases.push((is(state), after_death(state)));
    }

    // A dead cell is born. It keeps its own mark, or else inherits a colour that no other parent disputes.
    cases.push((circuit.and(is(MARKED_DEAD), lives), MARKED_ALIVE));
    cases.push((circuit.and(is(SECOND_MARK_DEAD), lives), SECOND_MARK_ALIVE));
    for colour in live_states().filter(|&state| state >= FIRST_COLOUR) {
        let overruled_mark = if colour < NO_TRAIL { SECOND_MARK_ALIVE } else { MARKED_ALIVE };
        let is_disputed = has_parent(&mut circuit, &|other| other != colour && other != overruled_mark);
        let is_inherited = circuit.and_not(beside(colour), is_disputed);
        cases.push((circuit.and(is_inherited, lives), colour));
    }
    let has_any_parent = has_parent(&mut circuit, &|_| true);
    if rule.states() > usize::from(NO_TRAIL) {
        let inherits_a_trail =
            has_parent(&mut circuit, &|state| state < NO_TRAIL && state != SECOND_MARK_ALIVE);
        let inherits_no_trail = circuit.and_not(has_any_parent, inherits_a_trail);
        cases.push((circuit.and(inherits_no_trail, lives), NO_TRAIL));
    }
    cases.push((lives, ALIVE));

    // A dead cell stays dead, and only a label can change.
    cases.push((is(FADING_LABEL), DEAD));
    let [first, second, third] = CYCLING_LABELS;
    let is_disturbed = circuit.or(has_any_parent, beside(FADING_LABEL));
    let joins_the_cycle = circuit.or(is_disturbed, beside(first));
    for (label, cause, next) in [
        (FRAGILE_LABEL, is_disturbed, FADING_LABEL),
        (WAITING_LABEL, joins_the_cycle, first),
        (first, beside(second), second),
        (third, beside(first), first),
        (second, beside(third), third),
    ] {
        cases.push((circuit.and(is(label), cause), next));
    }

    // Each plane is a chain of multiplexers, built from the last case back. If no case applies, the cell is unchanged.
    let mut outputs = centre.clone();
    for (plane, output) in outputs.iter_mut().enumerate() {
        for &(applies, state) in cases.iter().rev() {
            *output = circuit.select(applies, constant(state >> plane & 1 == 1), *output);
        }
    }
    circuit.finish(&outputs)
}

/// A decision diagram can be walked a cell at a time. It also becomes a circuit, unless that would be too large.
fn from_diagram(mut diagram: Diagram, planes: usize, view: View) -> Kernel {
    diagram.order = diagram.order.iter().map(|&(dx, dy)| view.offset(dx, dy)).collect();
    let mut circuit = Builder::new();
    let cells: Vec<_> = diagram.order.iter().map(|&offset| circuit.cell(offset, planes)).collect();
    let outputs = (0..planes).map(|plane| {
        let mut known = FxHashMap::default();
        diagram_digit(&mut circuit, &diagram, &cells, diagram.root, plane, &mut known)
    });
    let outputs: Option<Vec<Wire>> = outputs.collect();
    Kernel::General {
        program: outputs.map(|outputs| circuit.finish(&outputs)),
        lookup: Some(Lookup::Diagram(ShortcutDiagram::new(diagram, planes).into())),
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
        // No cell is left to look at, so `node` is the next state itself.
        return Some(constant(node >> plane & 1 == 1));
    };
    if let Some(&wire) = known.get(&node) {
        return Some(wire);
    }
    let entries = diagram.entries[node as usize..][..diagram.states].iter();
    let mut choices = entries
        .map(|&next| diagram_digit(circuit, diagram, rest, next, plane, known))
        .collect::<Option<Vec<_>>>()?;
    // A tree of multiplexers picks the choice for the cell's state, and each binary digit halves the choices.
    // If one has no partner, the missing state never occurs, so the same choice serves for both.
    for &digit in cell {
        choices =
            choices.chunks(2).map(|pair| circuit.select(digit, pair[pair.len() - 1], pair[0])).collect();
    }
    known.insert(node, choices[0]);
    (circuit.len() <= Program::LONGEST).then_some(choices[0])
}
