//! Going through the samples of a picture by rows, with only a strip of them in memory.

use std::ops::Range;

use super::sample::Viewport;
use crate::driver::Stop;
use crate::{Pattern, Result};

/// About how many samples are in a strip.
const STRIP_SAMPLES: usize = 1 << 20;

pub(super) struct Strips<'a> {
    pattern: &'a Pattern,
    viewport: &'a Viewport,
    stop: Stop<'a>,
    /// The rows that are in `samples`.
    held: Range<usize>,
    samples: Vec<u8>,
}

impl<'a> Strips<'a> {
    pub fn new(pattern: &'a Pattern, viewport: &'a Viewport, stop: Stop<'a>) -> Self {
        Self { pattern, viewport, stop, held: 0..0, samples: Vec::new() }
    }

    /// The rows in a strip. A tree is drawn in patches of 32 rows, so fewer would save little.
    pub fn height(&self) -> usize {
        (STRIP_SAMPLES / self.viewport.width).max(32)
    }

    /// The samples of a few `rows`, one row after another. It is quick if the rows are asked for in order.
    pub fn rows(&mut self, rows: Range<usize>) -> Result<&[u8]> {
        self.stop.check()?;
        if rows.start < self.held.start || rows.end > self.held.end {
            let wanted = rows.start..self.viewport.height.min(rows.start + self.height());
            self.samples = self.pattern.sample_with(&self.viewport.rows(wanted.clone()), self.stop)?;
            self.held = wanted;
        }
        Ok(&self.samples[(rows.start - self.held.start) * self.viewport.width..]
            [..rows.len() * self.viewport.width])
    }
}
