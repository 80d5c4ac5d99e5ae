//! What can be counted on a board as it runs.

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
}

impl Statistic {
    /// The cells that count, among those that are alive `now` and those that were `before`.
    #[inline(always)]
    pub(crate) fn among(self, now: u64, before: u64) -> u64 {
        match self {
            Self::Population => now,
            Self::Births => now & !before,
            Self::Deaths => before & !now,
        }
    }
}
