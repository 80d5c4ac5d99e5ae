//! The settings of the GPU engine, which change its speed and never a cell.

use std::fmt;
use std::str::FromStr;

use crate::basics::{Error, Result, excerpt};

/// What is `None` is chosen to suit the rule, the board and the card. As text it is like `generations=8,words=2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GpuTuning {
    /// In a launch: a power of two, up to 16.
    pub generations: Option<usize>,
    /// Across a lane, up to 4.
    pub words: Option<usize>,
    /// In a band.
    pub rows: Option<usize>,
    /// The most inputs of a gate: 3, or 2 with a select.
    pub inputs: Option<usize>,
    /// 0 passes cells through a workgroup's memory, even if the card has subgroups.
    pub subgroups: Option<usize>,
    /// The most bytes in a buffer.
    pub buffer: Option<usize>,
}

impl GpuTuning {
    /// That of `RPENTO_GPU_TUNING`.
    pub fn from_environment() -> Result<Self> {
        const NAME: &str = "RPENTO_GPU_TUNING";
        std::env::var(NAME).unwrap_or_default().parse().map_err(|error: Error| error.about(NAME))
    }

    /// Each setting's name, its value, and its least and greatest.
    fn settings(&mut self) -> [(&'static str, &mut Option<usize>, usize, usize); 6] {
        [
            ("generations", &mut self.generations, 1, 16),
            ("words", &mut self.words, 1, 4),
            ("rows", &mut self.rows, 1, 4096),
            ("inputs", &mut self.inputs, 2, 3),
            ("subgroups", &mut self.subgroups, 0, 1),
            ("buffer", &mut self.buffer, if cfg!(test) { 4 } else { 1 << 20 }, 1 << 27),
        ]
    }
}

impl FromStr for GpuTuning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut tuning = Self::default();
        let names = tuning.settings().map(|(name, ..)| name).join(", ");
        for item in text.split(',').filter(|item| !item.trim().is_empty()) {
            let (given, number) = item.split_once('=').unwrap_or((item, ""));
            let setting = tuning.settings().into_iter().find(|(name, ..)| *name == given.trim());
            let (name, value, least, most) =
                setting.ok_or_else(|| Error::invalid(format!("'{}' is none of {names}", excerpt(given))))?;
            let number = number.trim().parse().ok().filter(|number| (least..=most).contains(number));
            *value = Some(number.ok_or_else(|| Error::invalid(format!("{name} is from {least} to {most}")))?);
        }
        if tuning.generations.is_some_and(|count| !count.is_power_of_two()) {
            return Err(Error::invalid("generations is 1, 2, 4, 8 or 16"));
        }
        Ok(tuning)
    }
}

impl fmt::Display for GpuTuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut copy = *self;
        let given =
            copy.settings().into_iter().filter_map(|(name, value, ..)| Some(format!("{name}={}", (*value)?)));
        f.write_str(&Vec::from_iter(given).join(","))
    }
}
