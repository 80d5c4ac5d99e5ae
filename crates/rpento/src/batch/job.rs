//! A batch on its way.

use super::groups::BoardGroups;
use super::shape::BatchShape;
use crate::array::PackedCells;
use crate::driver::{Job, TURN};
use crate::{Control, Int, Result};

pub(super) struct BatchJob<'a> {
    pub shape: BatchShape<'a>,
    pub cells: PackedCells,
    /// The generation that `cells` are at.
    generation: Int,
    /// The boards that have set out from there in groups.
    groups: Option<Box<BoardGroups<'a>>>,
    /// The generations for each board, if they differ.
    pub ends: Option<&'a [Int]>,
}

impl<'a> BatchJob<'a> {
    pub fn new(shape: BatchShape<'a>, cells: PackedCells) -> Self {
        Self { shape, cells, generation: Int::ZERO, groups: None, ends: None }
    }
}

impl Job for BatchJob<'_> {
    #[inline]
    fn reached(&self) -> Int {
        self.generation.clone()
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        let Self { shape, cells: PackedCells { boards, threads, .. }, groups, ends, .. } = self;
        let generations = until - &self.generation;
        if boards.len() == 0 {
            self.generation = until.clone();
            return Ok(());
        }
        // Boards that all go the same short way need no groups.
        if groups.is_none()
            && ends.is_none()
            && shape.noise.is_none()
            && let Some(rule) = shape.flat_rule_for_all(&generations)
        {
            let count = generations.clamp_to(1, (TURN / rule.seconds_for(boards)) as i64 + 1);
            boards.advance(&rule, count as usize, threads)?;
            self.generation += count;
            return Ok(());
        }
        let start = self.generation.to_u64().unwrap_or(0);
        let on_their_way = groups.get_or_insert_with(|| {
            BoardGroups::new(shape, start, ends.unwrap_or(&[generations]), None).into()
        });
        on_their_way.take_turn(shape, boards, threads, control.stop())?;
        if let Some(arrived) = groups.take_if(|groups| groups.have_arrived()) {
            arrived.write_to(boards);
            self.generation = until.clone();
        }
        Ok(())
    }

    fn progress(&self) -> Int {
        &self.generation + self.groups.as_ref().map_or(Int::ZERO, |groups| groups.mean_generation())
    }
}
