//! A cheap hint that something on the board is a ship: it makes the same change in other places, at even intervals.

use crate::engine::floating::Change;

/// A ship that takes longer than this to make the same change again is not noticed.
const LONGEST_INTERVAL: i64 = 64;

/// The bits of a change's shape that pick its slot.
const SLOT_BITS: u32 = 9;

/// When and where a change of some shape was last seen.
#[derive(Clone, Copy, Default)]
struct Sighting {
    time: i64,
    shape: u32,
    corner: (i16, i16),
    /// The generations since it was seen before that, somewhere else. It is 0 if it was not, or not lately.
    interval: u8,
    /// Whether the interval before that was the same.
    is_regular: bool,
}

/// A direct-mapped cache of sightings, by their shapes.
pub(super) struct Sightings {
    slots: Box<[Sighting; 1 << SLOT_BITS]>,
    /// The time of generation 0.
    epoch: i64,
}

impl Sightings {
    pub fn new() -> Self {
        Self { slots: Box::new([Sighting::default(); _]), epoch: 0 }
    }

    /// Moves the clock on by more than any soup lasts, which is quicker than emptying the slots.
    pub fn clear(&mut self) {
        self.epoch += 1 << 20;
    }

    /// Takes note of a `change` at this `generation`. Gives its interval, if it seems to be a ship's.
    #[inline]
    pub fn note(&mut self, Change { area, shape }: Change, generation: i64) -> Option<usize> {
        let slot = &mut self.slots[(shape >> (64 - SLOT_BITS)) as usize];
        let (time, shape, corner) =
            (self.epoch + generation, (shape >> 23) as u32, (area.left as i16, area.top as i16));
        let (is_the_same, elapsed) = (slot.shape == shape, time - slot.time);
        // Two ships that are alike share a slot, and the first speaks for both.
        if !is_the_same | (elapsed > 0) {
            let has_moved = is_the_same & (slot.corner != corner) & (elapsed <= LONGEST_INTERVAL);
            let interval = elapsed as u8 * u8::from(has_moved);
            *slot = Sighting {
                time,
                shape,
                corner,
                interval,
                is_regular: has_moved & (interval == slot.interval),
            };
        }
        slot.is_regular.then_some(slot.interval.into())
    }
}
