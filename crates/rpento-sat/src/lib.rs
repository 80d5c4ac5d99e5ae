//! A cellular automaton as a problem of Boolean satisfiability (SAT).
//!
//! Each cell has a variable in each generation. A *clause* says that at least one of its literals is true, and the clauses
//! together say that each generation follows from the one before. A solver then fills in whatever is left open, so time
//! runs backwards as easily as forwards.
//!
//! | File | Job |
//! |---|---|
//! | `formula` | clauses, and the DIMACS file that any solver reads |
//! | `cover` | a truth table as a few clauses |
//! | `counter` | how many of some literals are true |
//! | `encoder` | a cell's next state as clauses, in two ways |
//! | `solver` | CaDiCaL, by Armin Biere and others |
//! | `backtracker` | a plain depth-first search, which is quicker in a small box |
//!
//! This crate knows nothing of grids or of rule strings: it is given a truth table, and the nine literals that each cell
//! sees. Programs use it through `rpento::solver`, and it has no stable API of its own.

mod backtracker;
mod counter;
mod cover;
mod encoder;
mod formula;
mod solver;
#[cfg(test)]
mod tests;

pub use backtracker::Backtracker;
pub use counter::at_least;
pub use cover::Table;
pub use encoder::{Encoder, Encoding};
pub use formula::{Formula, Literal};
pub use solver::{Answer, Solver, Watcher};
