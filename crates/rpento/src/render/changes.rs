//! Storing only what changes from one frame of an animation to the next.
//!
//! Both GIF and APNG let a frame be a rectangle that is laid over the one before. In it, the pixels that stay the same
//! can be transparent. Those make long runs, which take almost no room once they are compressed.

use std::ops::Range;

use crate::Result;
use crate::sys::budget;

/// Gives each row of a picture to the function that it is called with.
pub(super) type DrawFrame<'a> = dyn FnMut(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> + 'a;

/// Where much changes, a transparent colour may cost more than it saves. One frame in so many is compressed both ways.
const FRAMES_PER_TRIAL: usize = 10;

/// A part of a frame.
pub(super) struct Patch {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub compressed: Vec<u8>,
}

pub(super) struct Changes {
    width: usize,
    height: usize,
    /// The number of a colour that no frame uses, if the palette has room for one.
    transparent: Option<u8>,
    /// Whether there is memory for the pixels of two frames. If not, each is stored whole, a row at a time.
    can_compare: bool,
    /// Whether it was smaller to do without transparency in the last trial, and the frames that are left until the next.
    prefers_opaque: bool,
    until_the_trial: usize,
    last: Vec<u8>,
    now: Vec<u8>,
}

impl Changes {
    pub fn new(width: usize, height: usize, transparent: Option<u8>, frames: u32) -> Self {
        let can_compare = frames > 1 && width * height <= budget::room().min(1 << 30) / 8;
        Self {
            width,
            height,
            transparent,
            can_compare,
            prefers_opaque: false,
            until_the_trial: 0,
            last: Vec::new(),
            now: Vec::new(),
        }
    }

    /// What to lay over the last frame to get the one that `draw` gives.
    pub fn patch(
        &mut self,
        draw: &mut DrawFrame<'_>,
        compress: &dyn Fn(&mut DrawFrame<'_>) -> Result<Vec<u8>>,
    ) -> Result<Patch> {
        let Self { width, height, .. } = *self;
        if !self.can_compare {
            return Ok(Patch { columns: 0..width, rows: 0..height, compressed: compress(draw)? });
        }
        std::mem::swap(&mut self.last, &mut self.now);
        self.now.clear();
        self.now.reserve_exact(width * height);
        draw(&mut |row| {
            self.now.extend_from_slice(row);
            Ok(())
        })?;

        let (columns, rows) = self.compare();
        let spans = || rows.clone().map(|y| y * width + columns.start..y * width + columns.end);
        let opaque = || compress(&mut |take_row| spans().try_for_each(|span| take_row(&self.now[span])));
        let Some(transparent) = self.transparent.filter(|_| !self.last.is_empty()) else {
            return Ok(Patch { compressed: opaque()?, columns, rows });
        };
        let see_through = || {
            compress(&mut |take_row| {
                let mut row = vec![0; columns.len()];
                spans().try_for_each(|span| {
                    for (pixel, (&old, &new)) in
                        row.iter_mut().zip(self.last[span.clone()].iter().zip(&self.now[span]))
                    {
                        *pixel = if old == new { transparent } else { new };
                    }
                    take_row(&row)
                })
            })
        };
        let compressed = if self.until_the_trial == 0 {
            let (opaque, see_through) = (opaque()?, see_through()?);
            (self.prefers_opaque, self.until_the_trial) =
                (opaque.len() < see_through.len(), FRAMES_PER_TRIAL);
            if self.prefers_opaque { opaque } else { see_through }
        } else if self.prefers_opaque {
            opaque()?
        } else {
            see_through()?
        };
        self.until_the_trial -= 1;
        Ok(Patch { columns, rows, compressed })
    }

    /// The columns and the rows around the pixels that have changed. They are never empty, since neither format has such
    /// a frame.
    fn compare(&self) -> (Range<usize>, Range<usize>) {
        let Self { width, height, .. } = *self;
        if self.last.is_empty() {
            return (0..width, 0..height);
        }
        let (mut left, mut right, mut top, mut bottom) = (width, 0, height, 0);
        let rows = self.last.chunks(width).zip(self.now.chunks(width)).enumerate();
        for (y, (old, new)) in rows.filter(|(_, (old, new))| old != new) {
            let differences = || old.iter().zip(new).map(|(old, new)| old != new);
            left = differences().take(left).position(|differs| differs).unwrap_or(left);
            right += differences().skip(right).rposition(|differs| differs).map_or(0, |x| x + 1);
            (top, bottom) = (top.min(y), y + 1);
        }
        if bottom == 0 { (0..1, 0..1) } else { (left..right, top..bottom) }
    }
}
