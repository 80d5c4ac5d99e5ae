//! Running backwards: a pattern's predecessors, and oscillators and ships to order.
//!
//! It needs the feature `solver`, which builds the SAT solver CaDiCaL and so needs a C++ compiler. The rule may be any of two
//! states and range 1. Every answer is run forwards by the engines before it is given, and "none" is always proven.
//!
//! | To find | Use |
//! |---|---|
//! | what becomes a pattern | [`Pattern::predecessor`](crate::Pattern::predecessor), or a [`PredecessorSearch`] |
//! | an oscillator or a ship | a [`PeriodicSearch`] |

// The crate `rpento-sat` writes a rule as clauses, and solves them. These files say which cells the clauses are about.
//
// | File | Job |
// |---|---|
// | `predecessor`, `periodic` | the two searches, as users see them |
// | `target`, `reversal`, `cycle` | the problems that they pose |
// | `order` | checking the objects that are found, and telling them apart |
// | `portfolio`, `member` | threads and limits, and what each thread does |
// | `lattice` | numbered cells of any grid |
// | `region`, `placement` | where a predecessor may be, and how a symmetric object may lie |
// | `local_search`, `sampling` | repairing a guess at a predecessor |

mod cycle;
mod lattice;
mod local_search;
mod member;
mod order;
mod periodic;
mod placement;
mod portfolio;
mod predecessor;
mod region;
mod reversal;
mod sampling;
mod target;
#[cfg(test)]
mod tests;

use std::io::{BufWriter, Write};

pub use periodic::PeriodicSearch;
pub use predecessor::{Finding, Findings, PredecessorSearch};

use crate::basics::{Error, Result};
use crate::driver::Stop;

fn failed_its_check() -> Error {
    Error::unsupported("the solver's answer was wrong when it was run forwards, which is a fault in rpento")
}

fn write_dimacs(
    comments: &str,
    formula: &rpento_sat::Formula,
    out: &mut dyn Write,
    stop: Stop<'_>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    out.write_all(comments.as_bytes())?;
    formula.write_dimacs(&mut out, || stop.check())?;
    Ok(out.flush()?)
}

/// Such as "1 cell" or "2 cells".
fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
