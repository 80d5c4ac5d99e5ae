//! A rule as a graph of logic gates, which knows nothing of any processor but its [`Basis`].
//!
//! A circuit is *bit-sliced*: a wire stands for a whole row of cells, a bit for each, and a gate is one instruction
//! for all of them. The rows of a board are fed in one after another, from the top. So the inputs are the cells of the
//! *newest* row of a neighbourhood, and a row above it is the same wire with a *delay*:
//!
//! ```text
//!              column 0  1  2
//! delay 2            NW  N  NE ---(+)---.
//! delay 1             W  C  E  ---(+)---+--(+)-- total --( rule )-- next state of C
//! newest             SW  S  SE ---(+)---'
//! ```
//!
//! The three adders on the left are one node, read with three delays. That is how a row's sum is shared between the
//! three squares that contain it. No family of rules has to ask for this: [`graph`] finds it in any circuit.
//!
//! | File | Job |
//! |---|---|
//! | [`gate`], [`graph`], [`logic`], [`adders`] | building circuits |
//! | [`map`], [`marked`], [`range`], [`diagram`] | the circuit for each family of rules |
//! | [`synthesis`], [`rewire`], [`search`], [`merge`] | making them small |

mod adders;
mod counting;
mod diagram;
pub(crate) mod gate;
mod graph;
mod logic;
mod lower;
mod map;
mod marked;
mod merge;
mod range;
mod rewire;
mod search;
mod synthesis;
#[cfg(test)]
mod tests;
mod text;
mod totals;
mod view;

pub(crate) use gate::Basis;
pub(crate) use graph::{Circuit, CircuitNode, Wire};
pub(crate) use logic::{Logic, Words};
pub(crate) use lower::CircuitSource;
pub use text::smallest_circuits;
pub(crate) use totals::RangeTotals;
pub(crate) use view::View;
