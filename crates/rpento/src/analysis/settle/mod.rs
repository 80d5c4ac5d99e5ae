//! Running a pattern until it is proven to become ash, or to grow for ever.
//!
//! | File | Job |
//! |---|---|
//! | [`settler`] | the one loop, which tries the proofs of [`ash`] and of [growth](super::growth) |
//! | [`replayed`] | the course of one pattern under study, on any engine |
//! | [`soup`] | the course of a soup among many, on tiles |
//! | [`quick`], with [`ships`] and [`sightings`] | the fast path for a usual soup |
//! | [`lifespan`] | when it settled |
//! | [`unroll`] | the objects on a bounded grid |

mod ash;
mod lifespan;
mod quick;
mod replayed;
mod settler;
mod ships;
mod sightings;
mod soup;
mod unroll;

pub use lifespan::{Fate, Settled};
pub(crate) use lifespan::{find_lifespan, lifespan, when_settled};
pub(crate) use quick::Quick;
pub(crate) use replayed::{Replayed, Study};
pub(crate) use settler::{Ash, Proof, settle};
pub(crate) use soup::{GivenUp, Policy, SoupCourse};
