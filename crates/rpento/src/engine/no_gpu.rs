//! What stands in for the GPU engine in a build without the `gpu` feature, so that no other file has to ask.

use super::{Setting, Stepper, Turn};
use crate::basics::{Error, Int, Rect, Result};
use crate::driver::{Stop, Work};
use crate::kernel::Statistic;
use crate::pattern::Cells;

/// It has no values, so the methods that take one are never called.
pub(crate) enum Gpu {}

fn absent<T>() -> Result<T> {
    Err(Error::unsupported(
        "this rpento has no GPU engine; build it with `cargo install --path crates/rpento-cli --features gpu`, or \
         `pip install . --config-settings=build-args=--features=gpu`",
    ))
}

impl Gpu {
    pub fn adapter() -> Result<String> {
        absent()
    }

    pub fn check(_: &Setting) -> Result<()> {
        absent()
    }

    pub fn new(_: &Cells, _count: usize, _: &Setting, _: Stop<'_>) -> Result<Self> {
        absent()
    }

    pub fn describe(&self) -> String {
        match *self {}
    }

    pub fn count(&mut self, _: Statistic) -> Result<&[u64]> {
        match *self {}
    }

    pub fn bounding_box(&mut self) -> Result<Option<Rect>> {
        match *self {}
    }
}

impl Stepper for Gpu {
    fn advance(&mut self, _: &Setting, _: &Turn<'_>) -> Result<Int> {
        match *self {}
    }

    fn cells(&mut self, _: &Setting) -> Result<Cells> {
        match *self {}
    }

    fn work(&mut self) -> &mut Work {
        match *self {}
    }
}
