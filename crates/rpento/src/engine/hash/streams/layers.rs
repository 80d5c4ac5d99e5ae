//! Splitting a two-way road into a layer for each way, and drawing layers as one square again.

use super::road::{Axis, Band};
use super::{LAYERED, Surveyor, WINDOW_LEVEL};
use crate::engine::hash::attempt::Interruptible;
use crate::engine::hash::memo::Memo;
use crate::engine::hash::overlay;
use crate::engine::hash::store::{EMPTY, FULL_MEMO, FULL_TAG, Id, NO_CHILD};
use crate::pattern::tree::LEAF_LEVEL;
use crate::sys::descend;

impl Surveyor<'_, '_> {
    /// The same cells as `node`, with no overlay in them.
    pub fn draw(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        // No split chooses every band, so this key is free.
        const DRAWN: u32 = u32::MAX;
        if node == EMPTY || level < overlay::SMALLEST || self.is_a_known_road(node) {
            return Ok(node);
        }
        let [drawn, _] = self.remembered(node, level, DRAWN, |surveyor| {
            let mut quarters = surveyor.builder.quarters(node, level)?;
            for quarter in &mut quarters {
                *quarter = descend(level, || surveyor.draw(*quarter, level - 1))?;
            }
            Ok([surveyor.builder.join(quarters)?, EMPTY])
        })?;
        Ok(drawn)
    }

    /// The cells that seem to go forward, and the rest. The `node` has been surveyed, and is a road or is layered.
    pub(super) fn split(&mut self, node: Id, level: u32) -> Interruptible<[Id; 2]> {
        if node == EMPTY {
            return Ok([EMPTY; 2]);
        } else if let Some(layers) = self.builder.layers(node) {
            return Ok(layers);
        }
        let note = self.survey(node, level)?;
        if note == LAYERED {
            return self
                .split_by_quarters(node, level, 0, |surveyor, child, _| surveyor.split(child, level - 1));
        }
        let road = self.road(note);
        match road.one_way() {
            Some((_, is_backward)) => Ok(if is_backward { [EMPTY, node] } else { [node, EMPTY] }),
            None => self.split_by_lanes(node, level, &road.oncoming(), (0, 0, 0)),
        }
    }

    /// Splits a part of a road into what is outside the `oncoming` bands and what is inside them. The part's `place` in
    /// the road is as for [`Band::placed`].
    fn split_by_lanes(
        &mut self,
        node: Id,
        level: u32,
        oncoming: &[Band],
        place: (u32, u32, u32),
    ) -> Interruptible<[Id; 2]> {
        if node == EMPTY {
            return Ok([EMPTY; 2]);
        }
        let (axis, (x, y, smaller_by), note) = (oncoming[0].axis, place, self.survey(node, level)?);
        // A bit for each of the part's own bands. They decide the answer, wherever the part may be.
        let (mut on_the_axis, mut chosen, mut lanes) = (0, 0, 0);
        for (index, band) in self.bands(note).enumerate().filter(|(_, band)| band.axis == axis) {
            on_the_axis |= 1 << index;
            if oncoming.iter().any(|oncoming| oncoming.touches(&band.placed(x, y, smaller_by))) {
                chosen |= 1 << index;
                lanes |= if level == WINDOW_LEVEL { band.lanes() } else { 0 };
            }
        }
        if chosen == 0 {
            Ok([node, EMPTY])
        } else if chosen == on_the_axis {
            Ok([EMPTY, node])
        } else if level == WINDOW_LEVEL {
            self.remembered(node, level, chosen, |surveyor| surveyor.split_window(node, axis, lanes))
        } else {
            let half = 1 << (level - 1);
            self.split_by_quarters(node, level, chosen, |surveyor, child, at| {
                let place = (x + at % 2 * half, y + at / 2 * half, smaller_by + half);
                surveyor.split_by_lanes(child, level - 1, oncoming, place)
            })
        }
    }

    fn split_window(&mut self, window: Id, axis: Axis, lanes: u128) -> Interruptible<[Id; 2]> {
        let (cells, mut layers) = (self.cells(window), [EMPTY; 2]);
        for (layer, lanes) in layers.iter_mut().zip([!lanes, lanes]) {
            *layer = self.builder.join_with(|builder, at| {
                let row = |y: usize| (cells[y] & axis.cells_in(lanes, y as u32)) >> (at % 2 * 32);
                builder.cut(&[std::array::from_fn(|y| row(at / 2 * 32 + y) as u32)], (0, 0), LEAF_LEVEL)
            })?;
        }
        Ok(layers)
    }

    /// Splits each child of `node`, and joins the like layers.
    fn split_by_quarters(
        &mut self,
        node: Id,
        level: u32,
        chosen: u32,
        mut split_child: impl FnMut(&mut Self, Id, u32) -> Interruptible<[Id; 2]>,
    ) -> Interruptible<[Id; 2]> {
        self.remembered(node, level, chosen, |surveyor| {
            let mut quarters = [[EMPTY; 4]; 2];
            for (at, child) in surveyor.builder.children(node).into_iter().enumerate() {
                [quarters[0][at], quarters[1][at]] = split_child(surveyor, child, at as u32)?;
            }
            Ok([surveyor.builder.join(quarters[0])?, surveyor.builder.join(quarters[1])?])
        })
    }

    /// Memoises a `split`, in a record that has the node and its `chosen` bands as its key.
    fn remembered(
        &mut self,
        node: Id,
        level: u32,
        chosen: u32,
        split: impl FnOnce(&mut Self) -> Interruptible<[Id; 2]>,
    ) -> Interruptible<[Id; 2]> {
        let question = self.builder.join([node, chosen, EMPTY, NO_CHILD])?;
        let memo = Memo { word: &self.builder.record(question)[FULL_MEMO], tag: FULL_TAG };
        if let Some(layers) = memo.recall().and_then(|pair| self.builder.layers(pair)) {
            return Ok(layers);
        }
        let layers = split(self)?;
        memo.publish(self.builder.pair(layers)?);
        self.pause_if_due(level)?;
        Ok(layers)
    }
}
