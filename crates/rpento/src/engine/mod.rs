//! The engines. Each holds the cells in its own structure, and all give the same result.

pub(crate) mod changes;
mod choice;
pub(crate) mod dense;
pub(crate) mod floating;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
mod gpu_tuning;
pub(crate) mod hash;
mod setting;
mod stepper;
pub(crate) mod textbook;
pub(crate) mod tiled;

pub use choice::{Engine, gpu_adapter};
pub use gpu_tuning::GpuTuning;
pub(crate) use setting::Setting;
pub(crate) use stepper::{Stepper, Turn};
