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
mod census;
mod collisions;
mod cycle;
mod growth;
mod identify;
mod kind;
mod marked;
mod matching;
mod object;
mod pieces;
mod replayer;
mod search;
mod settle;

pub use analyser::Analyser;
pub use census::{Census, common_name};
pub use collisions::{Collider, Collision};
pub(crate) use cycle::start_and_period;
pub use growth::{Growth, Stream};
pub use identify::{Cycle, Identity, Repeat, RuleRange};
pub use kind::Kind;
pub use matching::{Finder, Match, Matches};
pub use pieces::{Objects, PlacedObject};
pub use search::{Findings, Search, SearchJob, SoupStream, Totals};
pub use settle::{Fate, Settled};

pub use crate::pattern::Symmetry;
