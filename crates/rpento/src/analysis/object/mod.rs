//! Things that repeat, and the tools that every analysis uses on them.
//!
//! | File | Job |
//! |---|---|
//! | [`facts`] | what has to be known of the rule |
//! | [`run`] | stepping some cells, and looking at them |
//! | [`phases`] | an [`Object`], which is the phases of something that repeats, and its code |
//! | [`cluster`] | an object at a place and a time |
//! | [`meetings`] | whether objects that move will ever come near each other |
//! | [`envelope`] | which cells can have had to do with each other |
//! | [`split`] | the objects that a census counts in a cluster |
//! | [`catalogue`] | recognising a cluster, and remembering it |
//! | [`separator`] | picking out the objects in a pattern that is still active |

mod catalogue;
mod cluster;
mod envelope;
mod facts;
mod meetings;
mod phases;
mod run;
mod separator;
mod split;

pub(crate) use catalogue::{Catalogue, MOST_CELLS};
pub(crate) use cluster::{Cluster, PlacedCluster, cells_at};
pub(crate) use envelope::{Clusters, Envelope};
pub(crate) use facts::{RuleFacts, odd_generation};
pub(crate) use meetings::{Meeting, Track, Velocity, first_approach, first_meeting};
pub(crate) use phases::{MOST_CELLS_IN_ALL_PHASES, Object, check_room, is_large, kind_in_a_code};
pub(crate) use run::Run;
pub(crate) use separator::{Pieces, Separator, Standard};
