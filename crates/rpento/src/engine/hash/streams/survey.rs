//! Finding out whether a node is a [road](super::road), and keeping the answer.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::road::{Band, PERIOD, Road};
use super::{LAYERED, NO_ROAD, NOT_SURVEYED, Surveyor, WINDOW_LEVEL};
use crate::basics::bits;
use crate::driver::costs::Unit;
use crate::engine::hash::attempt::Interruptible;
use crate::engine::hash::store::{EMPTY, Id};
use crate::kernel::{Block, RowForm, Window};
use crate::pattern::tree::LEAF_LEVEL;

impl Surveyor<'_, '_> {
    /// Whether a survey has shown `node` to be a road.
    pub(super) fn is_a_known_road(&self, node: Id) -> bool {
        (NOT_SURVEYED + 1..LAYERED).contains(&self.note(node))
    }

    fn note(&self, node: Id) -> Id {
        self.notes[node as usize].load(Acquire)
    }

    /// The note of a `node` that is not empty.
    pub(super) fn survey(&mut self, node: Id, level: u32) -> Interruptible<Id> {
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

    pub(super) fn bands(&self, mut note: Id) -> impl Iterator<Item = Band> {
        std::iter::from_fn(move || {
            if note >= LAYERED {
                return None;
            }
            let [rest, first, last, kind] = self.builder.children(note);
            note = rest;
            Some(Band::unpack([first, last, kind]))
        })
    }

    pub(super) fn road(&self, note: Id) -> Road {
        Road(self.bands(note).collect())
    }

    pub(super) fn cells(&self, window: Id) -> Window {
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
}
