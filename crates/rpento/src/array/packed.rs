//! The cells of an array, between being packed and being unpacked.
#![allow(unsafe_code)]

use std::fmt;

use super::{ArrayView, ArrayViewMut, Element};
use crate::basics::{Error, Result};
use crate::kernel::FlatBoards;
use crate::rule::planes_for;
use crate::simd::InstructionSet;
use crate::sys::{self, Threads, budget};

/// About what it takes to pack or unpack a byte that is not in the nearest caches.
const SECONDS_PER_BYTE: f64 = 2.5e-11;

/// Boards of one size with a bit for each cell, or a few, on their way to an array.
pub struct PackedCells {
    pub(crate) boards: FlatBoards,
    /// Whether the boards have x and y exchanged, as they had in the memory that they came from. To step them so, under
    /// the transposed rule, saves moving any cell.
    pub(crate) is_sideways: bool,
    /// No cell is in this state or above.
    pub(crate) states: usize,
    pub(crate) threads: Threads,
    pub(crate) instructions: InstructionSet,
}

impl PackedCells {
    /// Upright `boards`, which are to be unpacked to bytes on at most so many `threads`.
    pub(crate) fn new(boards: FlatBoards, states: usize, threads: Option<usize>) -> Self {
        let threads = Threads::for_work(boards.len() as f64 * SECONDS_PER_BYTE, threads);
        Self { boards, is_sideways: false, states, threads, instructions: InstructionSet::detect() }
    }

    /// Dead boards, unless they would not fit in memory with a second generation.
    #[inline(always)]
    pub(crate) fn blank_boards([count, width, height]: [usize; 3], states: usize) -> Result<FlatBoards> {
        let (cells, memory) =
            (count.saturating_mul(width).saturating_mul(height), sys::default_memory_limit());
        if cells == usize::MAX || (cells / 4).saturating_mul(planes_for(states)) > memory {
            let what = format_args!("an array of {count} by {height} by {width} cells");
            return Err(Error::over_memory(what, memory));
        }
        FlatBoards::new(count, width, height, planes_for(states))
    }

    /// The estimated seconds to pack a `view`, and to unpack to one like it.
    pub(crate) fn seconds_to_convert(view: &ArrayView<'_>) -> f64 {
        2.0 * view.len() as f64 * view.element().size() as f64 * SECONDS_PER_BYTE
    }

    /// Packs a `view` as boards of this `shape`, which is their count, width and height. No cell may be in the state
    /// `states` or above. `states_of` a board is for the message about one that is.
    #[inline(always)]
    pub(crate) fn of(
        view: &ArrayView<'_>,
        shape @ [count, width, height]: [usize; 3],
        states: usize,
        states_of: impl Fn(usize) -> usize,
        threads: Threads,
        instructions: InstructionSet,
    ) -> Result<Self> {
        if count.saturating_mul(width).saturating_mul(height) != view.len() {
            let len = view.len();
            return Err(Error::invalid(format!("{len} cells are not {count} boards of {width} by {height}")));
        }
        let is_sideways = view.is_sideways(width, height);
        let mut boards =
            Self::blank_boards(if is_sideways { [count, height, width] } else { shape }, states)?;
        let runs = view.runs(is_sideways);
        let (len, seconds_per_word) = (boards.len(), 64.0 * view.element().size() as f64 * SECONDS_PER_BYTE);
        let fit_the_planes = boards.for_all_parts(&threads, seconds_per_word, |first, planes| {
            runs.pack(64 * first..len.min(64 * (first + planes[0].len())), planes, instructions)
        });
        if !(fit_the_planes && boards.are_below(states, 0..count, instructions)) {
            return Err(view.fault(shape, states_of));
        }
        Ok(Self { boards, is_sideways, states, threads, instructions })
    }

    /// Makes sure that the boards are not sideways.
    pub(crate) fn turn_upright(&mut self) -> Result<()> {
        if self.is_sideways {
            (self.boards, self.is_sideways) = (self.boards.transposed()?, false);
        }
        Ok(())
    }

    /// Writes the state of each cell to `array`. It fails, with nothing written, unless that has as many cells, of a type
    /// that can hold every state of the rule.
    pub fn write_to(&self, array: &mut ArrayViewMut<'_>) -> Result<()> {
        let (len, element) = (self.boards.len(), array.element());
        if array.len() != len {
            return Err(Error::invalid(format!("an array of {} cells cannot take {len}", array.len())));
        }
        element.check_holds(self.states)?;
        let FlatBoards { width, height, .. } = self.boards;
        let is_sideways = if self.is_sideways {
            array.is_sideways(height, width)
        } else {
            array.is_sideways(width, height)
        };
        let turned;
        let boards = if is_sideways == self.is_sideways {
            &self.boards
        } else {
            turned = self.boards.transposed()?;
            &turned
        };

        let mut planes: [&[u64]; 8] = Default::default();
        (0..boards.planes).for_each(|plane| planes[plane] = boards.plane(plane));
        let (planes, runs, instructions) =
            (&planes[..boards.planes], array.runs(is_sideways), self.instructions);
        // SAFETY: the array can be written, and each call is given cells of its own.
        let unpack = |cells| unsafe { runs.unpack(cells, planes, instructions) };
        if self.threads.count() == 1 {
            unpack(0..len);
        } else {
            // Each part has whole huge pages of a new array, so that two threads seldom wait for the same one.
            let size = (2 << 20) / element.size();
            let mut starts = Vec::from_iter((0..len).step_by(size));
            self.threads.for_each(&mut starts, |&mut start| unpack(start..len.min(start + size)));
        }
        Ok(())
    }

    /// The state of each cell, row by row and board by board.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let (len, memory) = (self.boards.len(), sys::default_memory_limit());
        if len > memory.min(budget::room()) {
            return Err(Error::over_memory(format_args!("an array of {len} cells"), memory));
        }
        let mut states = Vec::with_capacity(len);
        sys::prefer_huge_pages(states.spare_capacity_mut());
        // SAFETY: the vector has room for the cells, which are all written, and never read, before its length is set.
        unsafe {
            self.write_to(&mut ArrayViewMut::from_raw_parts(
                states.as_mut_ptr(),
                Element::BYTE,
                &[len],
                &[1],
            ))?;
            states.set_len(len);
        }
        Ok(states)
    }
}

impl fmt::Debug for PackedCells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedCells").field("cells", &self.boards.len()).finish_non_exhaustive()
    }
}
