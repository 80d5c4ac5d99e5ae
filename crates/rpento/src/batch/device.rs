//! Where a batch runs.

use std::str::FromStr;

use crate::basics::{Error, Result, excerpt};

/// Where a [`Batch`](crate::Batch) runs. The choice changes the speed, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The processor's own cores.
    #[default]
    Cpu,
    /// A graphics card, with the `gpu` feature. The boards have one rule of range 1 and one count of generations, and
    /// nothing is left to chance.
    Gpu,
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            _ if text.eq_ignore_ascii_case("cpu") => Ok(Self::Cpu),
            _ if text.eq_ignore_ascii_case("gpu") => Ok(Self::Gpu),
            _ => Err(Error::invalid(format!("unknown device '{}'; use cpu or gpu", excerpt(text)))),
        }
    }
}
