//! From a rule of any family to its circuit.

use std::sync::Arc;

use super::gate::Basis;
use super::graph::{Circuit, Wire};
use super::search::CircuitSearch;
use super::totals::RangeTotals;
use super::view::View;
use crate::rule::{Diagram, Family, Map, MarkedRule, Rule};

/// One generation of a rule, as it applies to the stored cells. It is all that a circuit is made from.
#[derive(Clone)]
pub(crate) enum CircuitSource {
    /// Births and survivals on the square, and the number of states that a cell ages through.
    Map(Map, usize),
    /// History or Super, with its number of states.
    Marked(MarkedRule, usize),
    Investigator(MarkedRule),
    Range(Arc<RangeTotals>),
    Diagram(Arc<Diagram>),
}

impl CircuitSource {
    /// There is none for a table that is too tangled to become a diagram.
    pub fn new(rule: &Rule, view: View) -> Option<Self> {
        let from_map = |map: &Map| Self::Map(view.map(map), rule.states());
        // Each of the three neighbourhoods is its own transpose.
        let viewed = |rule: &MarkedRule| MarkedRule { map: view.map(&rule.map), ..*rule };
        let from_diagram = |mut diagram: Diagram| {
            diagram.order.iter_mut().for_each(|(dx, dy)| (*dx, *dy) = view.offset(*dx, *dy));
            Self::Diagram(diagram.into())
        };
        Some(match rule.family() {
            None => from_map(&rule.counts()?.into()),
            Some(Family::Map(map)) => from_map(map),
            Some(Family::Marked(marked)) => Self::Marked(viewed(marked), rule.states()),
            Some(Family::Investigator(marked)) => Self::Investigator(viewed(marked)),
            Some(Family::Range(range)) if range.range == 1 && range.state_weights().is_none() => {
                from_map(&Map::from_fn(|square| range.lives(|dx, dy| Map::cell(square, dx, dy).into())))
            }
            Some(Family::Range(range)) => Self::Range(RangeTotals::new(range, rule.states(), view).into()),
            Some(Family::Tree(diagram)) => from_diagram(diagram.clone()),
            Some(Family::Table(table)) => from_diagram(table.to_diagram()?),
        })
    }

    /// Whether any effort can make its circuit smaller.
    pub fn is_searched(&self) -> bool {
        !matches!(self, Self::Range(_) | Self::Diagram(_))
    }

    /// Its circuit, with an output for each plane, unless that would be too large to be of use. The search for a small
    /// one goes on for about `effort` seconds, and always has the same result.
    pub fn circuit(&self, basis: Basis, effort: f64) -> Option<Circuit> {
        let (mut circuit, search) = (Circuit::new(basis), &mut CircuitSearch::new(effort));
        circuit.outputs = match self {
            Self::Map(map, states) => circuit.map_rule(map, *states, search),
            Self::Marked(rule, states) => circuit.marked_rule(rule, *states, search),
            Self::Investigator(rule) => circuit.investigator_rule(rule, search),
            Self::Range(totals) => circuit.range_rule(totals)?,
            Self::Diagram(diagram) => {
                let made_by = |make: fn(&mut Circuit, &Diagram) -> Option<Vec<Wire>>| {
                    let mut circuit = Circuit::new(basis);
                    circuit.outputs = make(&mut circuit, diagram)?;
                    Some(circuit.tidied().retimed())
                };
                let both = [Circuit::diagram_rule, Circuit::counting_rule];
                return both.into_iter().filter_map(made_by).min_by_key(Circuit::cost);
            }
        };
        Some(circuit.tidied().retimed())
    }
}
