//! What a pattern is, what is in it, and what becomes of it.
//!
//! ```
//! use rpento::Pattern;
//! use rpento::analysis::Kind;
//!
//! let glider = Pattern::builtin("glider").unwrap().identify()?;
//! assert_eq!(glider.kind, Kind::Spaceship);
//! assert_eq!(glider.cycle.unwrap().speed().unwrap(), "c/4 diagonal");
//!
//! let fate = Pattern::builtin("r-pentomino").unwrap().lifespan()?.settled.unwrap();
//! assert_eq!((fate.lifespan, fate.census.unwrap().get("xq4_153")), (1103, 6));
//! # Ok::<(), rpento::Error>(())
//! ```

mod analyser;
mod ash;
mod cell_periods;
mod census;
mod collisions;
mod growth;
mod identify;
mod kind;
mod lifespan;
mod long_periods;
mod marked;
mod matching;
mod meetings;
mod object;
mod objects;
mod parts;
mod phases;
mod replayer;
mod rewind;
mod rule_range;
mod search;
mod split;
mod symmetry;
mod unroll;

pub use analyser::Analyser;
pub use census::{Census, common_name};
pub use collisions::{Collider, Collision};
pub use growth::Growth;
pub(crate) use identify::start_and_period;
pub use identify::{Cycle, Identity};
pub use kind::Kind;
pub use lifespan::{Fate, Settled};
pub use matching::{Finder, Match, Matches};
pub use objects::{Objects, PlacedObject};
pub use rule_range::RuleRange;
pub use search::{Findings, Search, SearchJob, SoupStream, Totals};

pub use crate::pattern::Symmetry;
