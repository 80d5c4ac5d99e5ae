//! Taking the marks off a History or a Super pattern, to leave the cells that are alive.

use super::{Cells, Pattern};
use crate::basics::{Int, Result};
use crate::driver::Stop;
use crate::rule::{BOUNDARY, Rule};

impl Pattern {
    /// The cells in odd states, which are the live ones, under a `rule` of two states.
    pub(crate) fn without_marks(&self, rule: Rule, stop: Stop<'_>) -> Result<Self> {
        let cells = Cells::Tree(self.cells.to_tree(stop)?.selected(|planes| planes[0], stop)?);
        Ok(Self { cells, rule, ..self.clone() })
    }

    /// How many cells are a boundary. Those are the only marks that change which cells live.
    pub(crate) fn boundary_cells(&self, stop: Stop<'_>) -> Result<Int> {
        let is_boundary = |planes: &[u64]| {
            let agreeing =
                (0..).zip(planes).map(|(digit, &row)| if BOUNDARY >> digit & 1 == 1 { row } else { !row });
            agreeing.fold(!0, |all, row| all & row)
        };
        Ok(self.cells.to_tree(stop)?.selected(is_boundary, stop)?.population())
    }
}
