//! Stepping a piece of the grid, given enough of its surroundings. All the engines share this code.
//!
//! A [`Rule`] is lowered once to a [`Plan`]. Cells are held as bit planes: plane `p` has binary digit `p` of
//! each cell's state, and in a row the cell in column `x` is bit `x % 64` of word `x / 64`. There are two
//! shapes of work: a [`Block`] of long rows in memory, and a 64×64 [`Window`] that can stay in registers.
//! Neither knows about edges. Each generation spoils a border as wide as the rule's range, and the engine
//! supplies a halo that it can afford to lose. A rule file can also [`Lookup`] one cell at a time.

mod block;
mod circuit;
mod gates;
mod lookup;
mod lower;
mod plan;
mod range;
mod sliced;
mod step;
mod synthesis;
mod view;
mod window;
pub(crate) mod woven;

pub(crate) use block::{Block, RowForm, Window, step_counts};
pub(crate) use lookup::Lookup;
pub(crate) use plan::Plan;
pub(crate) use sliced::Sliced;
pub(crate) use step::Workspace;
use view::View;
