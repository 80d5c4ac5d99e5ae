//! Analysing a History or a Super pattern.
//!
//! A ship under these rules leaves a trail of marks, so the whole pattern never repeats, though its live cells do.
//! Unless there is a boundary the marks never change which cells live, so the live cells can be judged alone.

use super::{Fate, Identity, Kind};
use crate::driver::Stop;
use crate::pattern::Placement;
use crate::rule::BOUNDARY;
use crate::{Pattern, Result};

/// What an analysis says.
pub(super) trait Answer {
    /// Whether it has found an end. That a trail of marks grows is no news.
    fn has_an_end(&self) -> bool;

    /// Whether it has found something that moves.
    fn has_a_ship(&self) -> bool;
}

impl Answer for Identity {
    fn has_an_end(&self) -> bool {
        self.repeat.is_some() || self.kind == Kind::Settles
    }

    fn has_a_ship(&self) -> bool {
        !matches!(self.kind, Kind::Empty | Kind::StillLife | Kind::Oscillator | Kind::Unknown)
    }
}

impl Answer for Fate {
    fn has_an_end(&self) -> bool {
        self.settled.is_some()
    }

    fn has_a_ship(&self) -> bool {
        let census = self.settled.as_ref().and_then(|settled| settled.census.as_ref());
        self.grows_as.is_some()
            || census.is_some_and(|census| {
                census.iter().any(|(code, _)| code.starts_with("xq") || code.starts_with("ov_q"))
            })
    }
}

/// What `analyse` says of the whole pattern, or of its live cells if a ship's trail keeps the whole from an answer.
pub(super) fn answer<A: Answer>(
    pattern: &Pattern,
    stop: Stop<'_>,
    mut analyse: impl FnMut(&Pattern) -> Result<A>,
) -> Result<A> {
    // On a finite grid every trail comes to an end.
    let base = match pattern.rule().base() {
        Some(base) if !pattern.topology().is_finite() => base,
        _ => return analyse(pattern),
    };
    if pattern.boundary_cells(stop)? > 0 {
        return analyse(pattern);
    }
    // These rules read B0 by Golly's convention, even on a matrix.
    let of_live_cells =
        analyse(&Pattern { placement: Placement::Fixed, ..pattern.without_marks(base.clone(), stop)? })?;
    if !of_live_cells.has_a_ship() {
        return analyse(pattern);
    }
    // Only Super's higher states can die without a mark. Without those, it is no use waiting for a trail to end.
    let always_leaves_marks = pattern.cells.state_beyond(BOUNDARY.into()).is_none();
    if always_leaves_marks && !pattern.grid.is_bounded() {
        return Ok(of_live_cells);
    }
    Ok(Some(analyse(pattern)?).filter(A::has_an_end).unwrap_or(of_live_cells))
}
