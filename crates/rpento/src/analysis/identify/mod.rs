//! What a pattern is, or becomes.
//!
//! | File | Job |
//! |---|---|
//! | [`identity`] | the answer, and how it is reached |
//! | [`infobox`] | measuring a cycle, with the help of all the rest |

mod cell_periods;
mod identity;
mod infobox;
mod parts;
mod phases;
mod rule_range;
mod symmetry;

pub(super) use identity::identify;
pub use identity::{Identity, Repeat};
pub use infobox::Cycle;
pub use rule_range::RuleRange;
