//! A circuit as text, for people.

use std::fmt;

use super::gate::{self, Basis};
use super::graph::{Circuit, CircuitNode, Wire};
use super::lower::CircuitSource;
use super::view::View;
use crate::rule::Rule;

/// The smallest circuit that about `seconds` of search finds for a `rule` in each basis, if it has one.
pub fn smallest_circuits(rule: &Rule, seconds: f64) -> impl Iterator<Item = String> {
    let source = CircuitSource::new(rule, View::default());
    Basis::ALL
        .into_iter()
        .filter_map(move |basis| Some(source.as_ref()?.circuit(basis, seconds)?.to_string()))
}

/// `g7` is a gate, and `g7@2` is its value two rows above.
impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}g{}", if self.is_inverted { "!" } else { "" }, self.node())?;
        if self.delay() > 0 { write!(f, "@{}", self.delay()) } else { Ok(()) }
    }
}

impl fmt::Display for Circuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}: {} gates", self.basis, self.cost())?;
        for (index, node) in self.nodes().iter().enumerate() {
            write!(f, "  g{index} = ")?;
            match *node {
                CircuitNode::False => writeln!(f, "0"),
                CircuitNode::Input { plane, column } => writeln!(f, "column {column} of plane {plane}"),
                CircuitNode::Gate(gate::AND, [a, b, _]) => writeln!(f, "{a} & {b}"),
                CircuitNode::Gate(gate::OR, [a, b, _]) => writeln!(f, "{a} | {b}"),
                CircuitNode::Gate(gate::XOR, [a, b, _]) => writeln!(f, "{a} ^ {b}"),
                CircuitNode::Gate(gate::A_NOT_B, [a, b, _]) | CircuitNode::Gate(gate::B_NOT_A, [b, a, _]) => {
                    writeln!(f, "{a} & !{b}")
                }
                CircuitNode::Gate(table, [a, b, c]) => writeln!(f, "table {table:#04x} of {a}, {b}, {c}"),
            }?;
        }
        self.outputs
            .iter()
            .enumerate()
            .try_for_each(|(plane, wire)| writeln!(f, "  next plane {plane} = {wire}"))
    }
}
