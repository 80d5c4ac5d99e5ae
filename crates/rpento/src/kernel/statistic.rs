//! What can be counted on a board as it runs.

use std::ops::Range;

/// What is counted on a board. A cell is alive if its state is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Statistic {
    /// The live cells.
    Population,
    /// The cells that came to life in the generation just run.
    Births,
    /// The cells that died in the generation just run.
    Deaths,
    /// The cells in this state.
    State(u8),
}

/// What is counted for each cell, as a share of the generations run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CellStatistic {
    /// The generations after which its state was not 0.
    Mean,
    /// The generations in which its state changed.
    Activity,
}

/// The planes of one generation, which follow each other in memory.
#[derive(Clone, Copy)]
pub(crate) struct Planes<'a> {
    pub words: &'a [u64],
    pub count: usize,
    /// The words from the start of one to the start of the next.
    pub stride: usize,
}

impl Planes<'_> {
    #[inline(always)]
    pub(super) fn plane(&self, plane: usize, words: &Range<usize>) -> &[u64] {
        &self.words[plane * self.stride..][words.clone()]
    }
}

impl Statistic {
    /// Whether it needs the generation before.
    pub(crate) fn looks_back(self) -> bool {
        matches!(self, Self::Births | Self::Deaths)
    }

    /// The cells that count, among those that it [picks](Self::pick) `now` and those that it picked `before`.
    #[inline(always)]
    pub(crate) fn among(self, now: u64, before: u64) -> u64 {
        match self {
            Self::Population | Self::State(_) => now,
            Self::Births => now & !before,
            Self::Deaths => before & !now,
        }
    }

    /// Whether the cells that it picks are simply those of the only plane.
    pub(crate) fn picks_the_plane(self, planes: usize) -> bool {
        planes == 1 && matches!(self, Self::Population | Self::Births | Self::Deaths | Self::State(1))
    }

    /// Fills `picked` with the cells of some `words` that are in its state, or else with those that are alive.
    #[inline(always)]
    pub(crate) fn pick(self, planes: Planes<'_>, words: Range<usize>, picked: &mut Vec<u64>) {
        let state = if let Self::State(state) = self { usize::from(state) } else { 0 };
        // These are the cells that are not in the state. If it has more digits than there are planes, that is all of them.
        picked.clear();
        picked.resize(words.len(), if state >> planes.count > 0 { !0 } else { 0 });
        for plane in 0..planes.count {
            let digit = (state as u64 >> plane & 1).wrapping_neg();
            picked
                .iter_mut()
                .zip(planes.plane(plane, &words))
                .for_each(|(differs, word)| *differs |= word ^ digit);
        }
        if let Self::State(_) = self {
            picked.iter_mut().for_each(|word| *word = !*word);
        }
    }
}
