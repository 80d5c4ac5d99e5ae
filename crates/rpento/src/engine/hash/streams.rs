//! Shortcuts through streams of ships. The idea of advancing two streams apart is Adam P. Goucher's, from *StreamLife*.
//!
//! A self-constructing machine sends its recipe as a stream of gliders, which passes itself going the other way. To
//! HashLife each pairing of the two is a new square, so its work is quadratic in the length of the recipe. But the
//! future of a [road](super::road) is known:
//!
//! - If all its ships go one way, its result is just a part of itself, a little off the centre.
//! - If they go both ways, it is split into two layers, which are advanced apart and then [overlaid](super::overlay).
//!
//! Either is only another way to find a node's result, so the rest of HashLife works as it always does. Which cells go
//! in which layer is a guess, and a bad one costs only time: the layers are advanced apart once they are proven to pass.
//!
//! [`reference::streams`](crate::reference::streams) has the same idea with no quadtree. Read that first.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::attempt::{Attempt, Interrupt, Interruptible, Sampling};
use super::builder::NodeBuilder;
use super::memo::Memo;
use super::overlay;
use super::road::{Axis, Band, PERIOD, Road, Velocity};
use super::store::{EMPTY, FULL_MEMO, FULL_TAG, Id, NO_CHILD, Store};
use crate::basics::bits;
use crate::driver::costs::Unit;
use crate::kernel::{Block, RowForm, Window};
use crate::pattern::tree::{LEAF_LEVEL, inner_block};
use crate::sys::descend;

/// The nodes that are looked at. In a smaller one a glider moves by less than a leaf, and the lanes of a larger one do
/// not fit in an [`Id`].
pub(super) const LEVELS: RangeInclusive<u32> = 9..=30;

/// The estimated seconds between two samples, and the share of all the time that they may take.
const SAMPLING_GAP: f64 = 2e-5;
const SAMPLING_SHARE: f64 = 0.01;

/// Surveys can double the time of a pattern that has no use for them. They are used once the first share of the squares
/// that are worked out are two-way roads and one is half as wide as the step is long, or else once the second share are.
/// The rakes of a growing pattern make many short roads, which save less than they cost.
const SHARES_OF_ROADS: [f64; 2] = [0.25, 0.8];

/// In either case there has to be a two-way road of this level.
const LONG_ROAD: u32 = 13;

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

    /// Surveys a `node` that is about to be worked out, if a sample is due. Interrupts the attempt once streams would pay.
    #[inline(always)]
    pub fn sample(&mut self, node: Id, level: u32) -> Interruptible<()> {
        let state = &mut *self.builder.state;
        let (now, Sampling { due_at: [any_due_at, long_due_at], share }) =
            (state.work().seconds(), state.sampling);
        if now >= any_due_at {
            let is_two_way = self.is_two_way(node, level, 0)?;
            // A running mean, over about the last dozen samples.
            self.builder.state.sampling.share += (f64::from(u8::from(is_two_way)) - share) / 12.0;
        } else if share >= SHARES_OF_ROADS[0] && level >= LONG_ROAD && now >= long_due_at {
            let is_worth_it = share >= SHARES_OF_ROADS[1] || level + 2 >= self.job.step.generations.bits();
            if is_worth_it && self.is_two_way(node, level, 1)? {
                return Err(Interrupt::FoundStreams);
            }
        }
        Ok(())
    }

    /// Takes a sample, and puts off the next of its `kind` by as long as it takes to earn the time that this one cost.
    #[cold]
    fn is_two_way(&mut self, node: Id, level: u32, kind: usize) -> Interruptible<bool> {
        let before = self.builder.state.work().seconds();
        let note = self.survey(node, level);
        let cost = self.builder.state.work().seconds() - before;
        self.builder.state.sampling.due_at[kind] = before + SAMPLING_GAP.max(cost / SAMPLING_SHARE);
        let road = self.road(note?);
        Ok(!road.0.is_empty() && road.one_way().is_none())
    }

    /// The same cells as `node`, with no overlay in them.
    pub fn draw(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        // No split chooses every band, so this key is free.
        const DRAWN: u32 = u32::MAX;
        let is_a_road = |note: Id| note != NOT_SURVEYED && note < LAYERED;
        if node == EMPTY || level < overlay::SMALLEST || is_a_road(self.note(node)) {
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

    fn note(&self, node: Id) -> Id {
        self.notes[node as usize].load(Acquire)
    }

    /// The note of a `node` that is not empty.
    fn survey(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        let mut note = self.note(node);
        if note != NOT_SURVEYED {
            return Ok(note);
        }
        note = if self.builder.layers(node).is_some() {
            LAYERED
        } else if level == WINDOW_LEVEL {
            let road = Road::of_window(&self.phases(node));
            self.note_of(&road)?
        } else {
            self.survey_parts(node, level)?
        };
        self.notes[node as usize].store(note, Release);
        self.builder.state.work().add(Unit::HashSurvey, 1);
        self.pause_if_due(level)?;
        Ok(note)
    }

    /// A square is a road if the nine squares that overlap in it are, and their bands agree.
    fn survey_parts(&mut self, node: Id, level: u32) -> Interruptible<Id> {
        let mut children = self.builder.children(node);
        // Most squares are no road, which one of their children will have shown already.
        if children.iter().any(|&child| self.note(child) == NO_ROAD) {
            return Ok(NO_ROAD);
        }
        // Threads that start in different places share the work of a long stream.
        if (self.builder.state.number & level as usize).count_ones() % 2 == 1 {
            children.reverse();
        }
        let mut is_layered = false;
        for child in children.into_iter().filter(|&child| child != EMPTY) {
            match self.survey(child, level - 1)? {
                NO_ROAD => return Ok(NO_ROAD),
                note => is_layered |= note == LAYERED,
            }
        }
        if is_layered {
            return Ok(LAYERED);
        }

        let (mut nine, mut bands, quarter) = ([EMPTY; 9], Vec::with_capacity(32), 1 << (level - 2));
        self.builder.overlapping_nines(&[node], &mut nine)?;
        self.builder.state.work().add(Unit::HashNode, 1);
        let mut axes = u8::MAX;
        for (at, part) in (0..).zip(nine).filter(|&(_, part)| part != EMPTY) {
            let (note, mut its_axes) = (self.survey(part, level - 1)?, 0);
            for band in self.bands(note) {
                bands.push(band.placed(at % 3 * quarter, at / 3 * quarter, 2 * quarter));
                its_axes |= 1 << band.axis as u8;
            }
            axes &= its_axes;
            if axes == 0 {
                return Ok(NO_ROAD);
            }
        }
        bands.retain(|band| axes >> band.axis as u8 & 1 == 1);
        self.note_of(&Road::merged(bands))
    }

    fn note_of(&mut self, road: &Road) -> Interruptible<Id> {
        road.0.iter().try_rfold(NO_ROAD, |rest, band| {
            let [first, last, kind] = band.pack();
            self.builder.join([rest, first, last, kind])
        })
    }

    fn bands(&self, mut note: Id) -> impl Iterator<Item = Band> {
        std::iter::from_fn(move || {
            if note >= LAYERED {
                return None;
            }
            let [rest, first, last, kind] = self.builder.children(note);
            note = rest;
            Some(Band::unpack([first, last, kind]))
        })
    }

    fn road(&self, note: Id) -> Road {
        Road(self.bands(note).collect())
    }

    fn cells(&self, window: Id) -> Window {
        let mut quarters = [[[0; 32]]; 4];
        for (child, planes) in self.builder.children(window).into_iter().zip(&mut quarters) {
            self.builder.paste(child, planes, (0, 0), LEAF_LEVEL);
        }
        let half_row = |quarter: usize, y: usize| u64::from(quarters[y / 32 * 2 + quarter][0][y % 32]);
        std::array::from_fn(|y| half_row(0, y) | half_row(1, y) << 32)
    }

    /// A `window` in each generation of a period, without the border that is spoilt.
    fn phases(&mut self, window: Id) -> [Window; PERIOD + 1] {
        let (plan, mut phases) = (self.job.plan, [[0; 64]; PERIOD + 1]);
        phases[0] = self.cells(window);
        let stride = plan.padded_row(1);
        let plane_words = Block::plane_words(stride, 64);
        let mut words = vec![0; plane_words + Block::SLACK];
        words.iter_mut().step_by(stride).zip(phases[0]).for_each(|(word, row)| *word = row);
        for (age, phase) in phases.iter_mut().enumerate().skip(1) {
            let block = &mut Block {
                words: &mut words,
                row_bits: 64 * stride,
                plane_words,
                form: RowForm::default(),
            };
            let unspoilt = 64 - 2 * age;
            plan.step_block(0, block, 0..unspoilt, &mut self.builder.state.scratch.workspace);
            // The picture has drifted up and to the left.
            for (row, word) in phase[age..][..unspoilt].iter_mut().zip(words.iter().step_by(stride)) {
                *row = (word & bits::low_mask(unspoilt)) << age;
            }
        }
        self.builder.state.work().add(Unit::HashWindow, 1);
        phases
    }

    /// The cells that seem to go forward, and the rest. The `node` has been surveyed, and is a road or is layered.
    fn split(&mut self, node: Id, level: u32) -> Interruptible<[Id; 2]> {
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
