//! Where the cells lie on the card, and how the work on them is shared out.
//!
//! The boards of a batch lie side by side, so that lanes which are neighbours read words which are neighbours. The rows
//! are cut into *slabs*. A slab is one buffer and one launch, so its size bounds both. Bit 0 of a word is its leftmost
//! cell, and the bits past a board's right edge are 0.
//!
//! ```text
//!                       board 0    board 1    board 2
//! slab 0  row 0 plane 0 [w0 w1 w2] [w0 w1 w2] [w0 w1 w2]
//!               plane 1 [w0 w1 w2] [w0 w1 w2] [w0 w1 w2]
//!         row 1 plane 0 ...
//! ```
//!
//! The lanes cover each board with a *margin* of a word or more on each side, which is not stored. It is filled with what
//! lies beyond the edge, and is a halo for up to 32 generations. So all the lanes of a slab can stand in one line, board
//! after board and band after band: what one board does to the next reaches only its margin.
//!
//! ```text
//! lanes of 2 words   |  0  |  1  |  2  |  3  |  4  |  5  | ...
//! words               m  w0 w1 w2 m  m  m  w0 w1 w2 m  m
//! ```

use std::ops::Range;

use super::card::Card;
use crate::basics::{Error, Result, Topology};
use crate::engine::GpuTuning;

/// Every card can bind a buffer of this many bytes. A count of its cells fits in 32 bits.
const LARGEST_SLAB: usize = 1 << 27;

/// The instructions in a launch. It assumes 10^11 a second on a small card, and a watchdog that waits for two.
const LONGEST_LAUNCH: u64 = 1 << 33;
const LONGEST_LAUNCH_IN_SOFTWARE: u64 = 1 << 27;

/// What a lane's stages may carry from row to row. With more, a card would run too few lanes at once, or spill.
const MOST_REGISTERS: usize = 112;
/// The instructions in a lane's loop. A longer one takes long to compile. Tuning may ask for twice this.
const LONGEST_LOOP: usize = 1024;
/// With 128 lanes, this many words each fill the 16 KiB of workgroup memory that every card has.
const MOST_SHARED_WORDS: usize = 32;
/// Mesa's software driver ends a lane's loops, without a word, once they have made 65,535 passes in all.
const MOST_PASSES: usize = 60_000;
/// For each piece of a word that is not read directly.
const INSTRUCTIONS_TO_GATHER: usize = 10;
/// About the lanes that keep the largest cards busy.
const LANES_WANTED: usize = 1 << 17;

/// What a generation of a word takes, under some rule.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    pub planes: usize,
    pub instructions: usize,
    pub registers: usize,
}

pub(super) struct LaunchLayout {
    pub boards: usize,
    pub width: usize,
    pub height: usize,
    pub wraps: bool,
    pub planes: usize,
    /// In one plane of one row of one board.
    pub words: usize,
    pub lane_words: usize,
    /// The most in a launch: a power of two.
    pub generations: usize,
    pub band_rows: usize,
    /// The rows of each. If there are several, none has fewer than a launch has generations.
    pub slabs: Vec<Range<usize>>,
}

impl LaunchLayout {
    /// For so many `boards` of a finite `topology`.
    pub fn new(
        topology: Topology,
        boards: usize,
        demands: Demands,
        tuning: &GpuTuning,
        card: &Card,
    ) -> Result<Self> {
        let [width, height] = [topology.area().width(), topology.area().height()].map(|side| side as usize);
        let (words, planes) = (width.div_ceil(32), demands.planes);
        let row_bytes = words.saturating_mul(4 * planes).saturating_mul(boards);
        let buffer = (tuning.buffer.unwrap_or(LARGEST_SLAB) as u64).min(card.largest_buffer()) as usize;
        // On a torus, a word that crosses the seam is gathered from so many pieces.
        let wraps = !topology.has_dead_edges();
        let pieces = if wraps { 32 / width.max(1) + 3 } else { 1 };
        let first_stage = demands.instructions + planes * pieces * INSTRUCTIONS_TO_GATHER;
        let row_instructions = (boards * (words + 2)) as u64 * first_stage as u64;
        if row_bytes > buffer || row_instructions > 4 * LONGEST_LAUNCH {
            return Err(Error::too_large(format!(
                "a row of {width} cells is too long for one launch on a GPU"
            )));
        }

        let (lane_words, generations) = lane_shape(words, height, demands, tuning);
        let longest = if card.is_software() { LONGEST_LAUNCH_IN_SOFTWARE } else { LONGEST_LAUNCH };
        let later_stages = (boards * (words + 2)) as u64 * ((generations - 1) * demands.instructions) as u64;
        let most_rows =
            (buffer / row_bytes.max(1)).min((longest / (row_instructions + later_stages)) as usize).max(1);
        let count = if words == 0 { 0 } else { height.div_ceil(most_rows) };
        if count > 1 << 20 {
            return Err(Error::too_large(format!(
                "a board of {width} by {height} cells is too large for {card}"
            )));
        }
        let edge = |slab: usize| (slab as u128 * height as u128 / count as u128) as usize;
        let slabs = Vec::from_iter((0..count).map(|slab| edge(slab)..edge(slab + 1)));

        // A launch looks no farther than the next slab.
        let generations =
            if count > 1 { generations.min(1 << (height / count).ilog2()) } else { generations };
        let (rows, row_lanes) =
            (height.div_ceil(count.max(1)).max(1), boards * (words + 2).div_ceil(lane_words));
        let band_rows = tuning.rows.unwrap_or_else(|| {
            let most = rows.div_ceil(LANES_WANTED.div_ceil(row_lanes)).clamp(8 * generations, 1024);
            rows.div_ceil(rows.div_ceil(most))
        });
        let passes_for_a_row = 2 + planes * lane_words * (pieces + 1);
        let band_rows = band_rows.min(rows).min(MOST_PASSES / passes_for_a_row - 3 * generations);
        Ok(Self { boards, width, height, wraps, planes, words, lane_words, generations, band_rows, slabs })
    }

    /// In all the planes of all the boards.
    pub fn row_words(&self) -> usize {
        self.planes * self.boards * self.words
    }

    /// Of one generation.
    pub fn bytes(&self) -> u128 {
        4 * self.row_words() as u128 * self.height as u128
    }

    fn board_lanes(&self) -> usize {
        (self.words + 2).div_ceil(self.lane_words)
    }

    /// The lanes that write to a `slab`, or would but for the margins.
    pub fn lanes(&self, slab: usize) -> usize {
        self.slabs[slab].len().div_ceil(self.band_rows) * self.boards * self.board_lanes()
    }

    /// The slabs above and below this one, as on a torus.
    pub fn neighbours(&self, slab: usize) -> [usize; 2] {
        [slab + self.slabs.len() - 1, slab + 1].map(|other| other % self.slabs.len())
    }

    /// The fields of `Slab`, in `slab.wgsl`.
    pub fn description(&self, slab: usize) -> [u32; 12] {
        let [above, below] = self.neighbours(slab).map(|other| self.slabs[other].len());
        let rows = &self.slabs[slab];
        let above = if self.wraps || rows.start > 0 { above } else { 0 };
        let below = if self.wraps || rows.end < self.height { below } else { 0 };
        let Self { boards, width, planes, words, band_rows, .. } = *self;
        let (board_lanes, lanes) = (self.board_lanes(), self.lanes(slab));
        [boards, width, planes, words, rows.len(), above, below, band_rows, board_lanes, lanes, 0, 0]
            .map(|field| field as u32)
    }
}

/// The words across a lane and the generations in a launch, for a board of so many `words` by `height` rows.
fn lane_shape(words: usize, height: usize, demands: Demands, tuning: &GpuTuning) -> (usize, usize) {
    // These two count words times generations.
    let suitable = (MOST_REGISTERS / demands.registers).min(LONGEST_LOOP / demands.instructions).max(1);
    let allowed = (2 * LONGEST_LOOP / demands.instructions).max(1);
    // A board of a word or two is best left to one lane, with its margins.
    let lane_words =
        tuning.words.unwrap_or(if words <= 2 { words + 2 } else { 2 }.min(suitable)).min(allowed);
    // A band is three rows longer for each generation, which a low board cannot repay.
    let wanted = tuning.generations.unwrap_or((suitable / lane_words).min(height / 8).clamp(1, 8));
    (lane_words, 1 << wanted.min(allowed / lane_words).min(MOST_SHARED_WORDS / demands.planes).ilog2())
}
