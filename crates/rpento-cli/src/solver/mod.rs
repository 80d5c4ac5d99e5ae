//! `rpento predecessor` and `rpento solve`. A build without the solver has their help, and says what is missing.

#[cfg_attr(not(feature = "solver"), allow(dead_code))]
pub mod arguments;
#[cfg(feature = "solver")]
mod predecessor;
#[cfg(feature = "solver")]
mod results;
#[cfg(feature = "solver")]
mod solve;

#[cfg(feature = "solver")]
pub use {predecessor::predecessor, solve::solve};
