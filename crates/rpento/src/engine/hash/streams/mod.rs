//! Shortcuts through streams of ships. The idea of advancing two streams apart is Adam P. Goucher's, from *StreamLife*.
//!
//! A self-constructing machine sends its recipe as a stream of gliders, which passes itself going the other way. To
//! HashLife each pairing of the two is a new square, so its work is quadratic in the length of the recipe. But the
//! future of a [road] is known:
//!
//! - If all its ships go one way, its result is just a part of itself, a little off the centre.
//! - If they go both ways, it is split into two layers, which are advanced apart and then [overlaid](super::overlay).
//!
//! Either is only another way to find a node's result, so the rest of HashLife works as it always does. Which cells go
//! in which layer is a guess, and a bad one costs only time: the layers are advanced apart once they are proven to pass.
//!
//! A [survey] finds the roads, [layers] splits them, and [sampling] tells whether all this is worth its cost.
//! [`reference::streams`](crate::reference::streams) has the same idea with no quadtree. Read that first.

mod layers;
mod road;
mod sampling;
mod survey;

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU32;

use road::Velocity;

use super::attempt::{Attempt, Interruptible};
use super::builder::NodeBuilder;
use super::store::{EMPTY, Id, Store};
use crate::pattern::tree::inner_block;

/// The nodes that are looked at. In a smaller one a glider moves by less than a leaf, and the lanes of a larger one do
/// not fit in an [`Id`].
pub(super) const LEVELS: RangeInclusive<u32> = 9..=30;

const WINDOW_LEVEL: u32 = 6;

/// A node's *note* says what a survey has found. It is one of these three, or else the first record of a linked list of
/// its road's bands. The lists are hash-consed in the table of nodes, so there are few.
const NOT_SURVEYED: Id = 0;
const NO_ROAD: Id = Id::MAX;
/// It has overlays in it, and nothing but roads beside them. Only its layers can be surveyed.
const LAYERED: Id = Id::MAX - 1;

pub(super) enum Shortcut {
    OneWay(Velocity),
    /// These two layers have all of the node's cells between them, and never touch.
    TwoWays([Id; 2]),
}

pub(super) struct Surveyor<'a, 'b> {
    builder: &'b mut NodeBuilder<'a>,
    notes: &'a [AtomicU32],
    job: &'a Attempt<'a>,
}

impl<'a, 'b> Surveyor<'a, 'b> {
    pub fn new(builder: &'b mut NodeBuilder<'a>, store: &'a Store, job: &'a Attempt<'a>) -> Self {
        Self { builder, notes: &store.nodes.notes, job }
    }

    /// The shortcut that is proven for a `node`, which is neither empty nor an overlay.
    #[inline]
    pub fn shortcut(&mut self, node: Id, level: u32) -> Interruptible<Option<Shortcut>> {
        let note = self.survey(node, level)?;
        if note == NO_ROAD {
            return Ok(None);
        } else if let Some((velocity, _)) = self.road(note).one_way() {
            return Ok(Some(Shortcut::OneWay(velocity)));
        }
        let layers = self.split(node, level)?;
        if layers.contains(&EMPTY) {
            return Ok(None);
        }
        let notes = [self.survey(layers[0], level)?, self.survey(layers[1], level)?];
        Ok(self.road(notes[0]).passes(&self.road(notes[1])).then_some(Shortcut::TwoWays(layers)))
    }

    /// A survey or a split may be long, and can be taken up again from what it has remembered. It pauses only when it
    /// has just finished a node, so that every attempt gets somewhere.
    fn pause_if_due(&mut self, level: u32) -> Interruptible<()> {
        if level > *LEVELS.start() { self.job.check(self.builder.state.work()) } else { Ok(()) }
    }
}

/// The full-speed result of a `node` in which all the cells have one `velocity`.
///
/// That many generations are half of a child's side, so a stride of one cell in a period adds up to an eighth of it.
pub(super) fn moved_centre(builder: &mut NodeBuilder<'_>, node: Id, (dx, dy): Velocity) -> Interruptible<Id> {
    let children = builder.children(node);
    cut_out(builder, children, ((4 - dx) as usize, (4 - dy) as usize), 8)
}

/// The square that starts at `(x, y)` in the first of `four` squares of its own size, whose side is so many `units`.
fn cut_out(
    builder: &mut NodeBuilder<'_>,
    four: [Id; 4],
    (x, y): (usize, usize),
    units: usize,
) -> Interruptible<Id> {
    if (x, y) == (0, 0) || four == [EMPTY; 4] {
        return Ok(four[0]);
    }
    let (sixteen, half) = (four.map(|node| builder.children(node)), units / 2);
    builder.join_with(|builder, at| {
        let around =
            inner_block(x / half + at % 2, y / half + at / 2, |node, quarter| sixteen[node][quarter]);
        cut_out(builder, around, (x % half, y % half), half)
    })
}
