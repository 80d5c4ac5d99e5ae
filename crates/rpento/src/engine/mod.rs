//! The engines. Each holds the cells in its own structure, and all give the same result.

pub(crate) mod changes;
mod choice;
pub(crate) mod dense;
pub(crate) mod hash;
mod setting;
mod stepper;
pub(crate) mod textbook;
pub(crate) mod tiled;

pub use choice::Engine;
pub(crate) use setting::Setting;
pub(crate) use stepper::{Stepper, Turn};
