//! Stepping a piece of the grid, given enough of its surroundings. All the engines share this code.
//!
//! A [`Rule`](crate::Rule) is lowered once to a [`Plan`]. Cells are held as bit planes: plane `p` has binary digit `p`
//! of each cell's state, and in a row the cell in column `x` is bit `x % 64` of word `x / 64`. There are two
//! shapes of work: a [`Block`] of long rows in memory, and a 64×64 [`Window`].
//! Neither knows about edges. Each generation spoils a border as wide as the rule's range, and the engine
//! supplies a halo that it can afford to lose. Whole boards, with their edges, are stepped [`flat`] or [`sliced`].
//!
//! | A rule is run by | When |
//! |---|---|
//! | [`counts`], by hand | it is Life; or another B/S rule that has not been compiled |
//! | its [circuit](crate::circuit), through the [`compiler`] | it has one, and has run for long enough |
//! | its circuit, through the [`interpreter`] | its range is 1, and it has not been compiled |
//! | a summed-area table, in [`range`] | its range is longer, and it has not been compiled |
//! | a [`Lookup`] of each cell, or in a window a cache of [`quads`] | it is a rule file whose circuit is too large |

mod block;
pub(crate) mod cell_counts;
mod column;
mod compiled;
mod compiler;
mod counts;
mod elementary;
mod fixed;
mod flat;
mod interpreter;
mod lookup;
mod lower;
pub(crate) mod noise;
mod plan;
mod quads;
mod range;
mod sliced;
#[cfg(feature = "solver")]
mod squares;
mod statistic;
mod step;
mod window;
mod workspace;
pub(crate) mod woven;

pub(crate) use block::{Block, RowForm, Spacing, Window, step_counts, step_word};
pub(crate) use elementary::ElementaryCircuit;
pub(crate) use flat::{FlatBoards, FlatRule};
pub(crate) use lookup::Lookup;
pub(crate) use plan::Plan;
pub(crate) use sliced::{Sliced, SlicedRules, Slots};
pub(crate) use statistic::Planes;
pub use statistic::{CellStatistic, Statistic};
pub(crate) use window::Stack;
pub(crate) use workspace::Workspace;
#[cfg(feature = "solver")]
pub(crate) use {
    counts::add as full_adder,
    squares::{SquareRule, States},
};
