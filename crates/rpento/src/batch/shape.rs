//! All that is known of a batch but its cells, and which of the ways to advance it suits it.

use std::sync::Arc;

use super::bands;
use super::bytes::Bytes;
use super::device::Device;
use crate::engine::Setting;
use crate::kernel::noise::Noise;
use crate::kernel::{Plan, Sliced, SlicedRules};
use crate::pattern::Grid;
use crate::sys::{self, Threads};
use crate::{Edges, Engine, Error, InstructionSet, Int, Pattern, Result, Rule, Topology, matrix};

/// Boards are sliced only up to this many cells, so that they stay in the cache, and generations, since a
/// [`Universe`](crate::Universe) can skip cycles.
const MOST_SLICED_CELLS: usize = 160 * 160;
const MOST_SLICED_GENERATIONS: u64 = 100_000;

/// The boards on a GPU go in groups of about this many cells, which are enough to keep it busy.
const CELLS_ON_A_GPU: usize = 1 << 26;

pub(super) struct BatchShape<'a> {
    pub count: usize,
    pub width: usize,
    pub height: usize,
    /// One for all the boards, or one for each.
    pub rules: &'a [Rule],
    pub edges: Edges,
    pub noise: Option<Noise>,
    pub device: Device,
    pub instructions: InstructionSet,
}

impl BatchShape<'_> {
    pub fn rule(&self, board: usize) -> &Rule {
        &self.rules[board % self.rules.len()]
    }

    pub fn cells_per_board(&self) -> usize {
        self.width * self.height
    }

    /// Fails, with the reason, if its device cannot run it.
    pub fn check_device(&self) -> Result<()> {
        if self.device == Device::Cpu || self.rules.is_empty() {
            Ok(())
        } else if self.rules.iter().any(|rule| *rule != self.rules[0]) {
            Err(Error::unsupported("a GPU takes one rule for all the boards"))
        } else if self.noise.is_some() {
            Err(Error::unsupported(
                "a GPU leaves nothing to chance, so it takes no noise or update probability",
            ))
        } else {
            Engine::Gpu.check(&self.setting(1, 1)?)
        }
    }

    /// That of a board of this size under the first rule.
    pub fn setting(&self, width: usize, height: usize) -> Result<Setting> {
        let mut empty = Pattern::from_states(&[], 0, 0, self.rule(0))?;
        empty.grid =
            Grid::new(Topology::bounded(width as u64, height as u64, self.edges)?, Int::ZERO, Int::ZERO);
        Ok(Setting::new(&empty, self.instructions, Some(1), sys::default_memory_limit()))
    }

    /// The boards in a group, if they are for a GPU.
    pub fn boards_on_a_gpu(&self) -> Option<usize> {
        // A row takes a word at least.
        let cells = self.width.max(32) * self.height.max(1);
        (self.device == Device::Gpu).then(|| (CELLS_ON_A_GPU / cells).max(1))
    }

    fn is_life_like(&self) -> bool {
        self.rules.iter().all(|rule| rule.counts().is_some())
    }

    fn suits_slicing(&self, generations: &Int) -> bool {
        // Sliced, a generation costs a vector for each cell. Alone, it costs each board a few vectors a row.
        let is_cheaper = self.count.div_ceil(self.instructions.bits()) * self.width < 4 * self.count;
        self.device == Device::Cpu
            && self.count > 1
            && is_cheaper
            && self.cells_per_board() <= MOST_SLICED_CELLS
            && (*generations <= MOST_SLICED_GENERATIONS || self.noise.is_some())
    }

    /// The plan with which sliced boards run, if they all have the same rule and it has a circuit.
    fn shared_plan(&self) -> Option<Arc<Plan>> {
        let rule = self.rules.first().filter(|&first| self.rules.iter().all(|rule| rule == first))?;
        Some(Plan::new(rule, true, self.instructions)).filter(Plan::takes_any_spacing).map(Arc::new)
    }

    /// Whether the boards are to be sliced for so many `generations`, and the plan that they then share, unless each has
    /// a B/S rule.
    pub fn slicing(&self, generations: &Int) -> (bool, Option<Arc<Plan>>) {
        let suits_slicing = self.suits_slicing(generations);
        let plan = suits_slicing.then(|| self.shared_plan()).flatten();
        (plan.is_some() || suits_slicing && self.is_life_like(), plan)
    }

    /// Slices the `cells` of the boards from `first_board` on. The other slots are left empty.
    pub fn slice(&self, cells: &[u8], first_board: usize, plan: &Option<Arc<Plan>>) -> Result<Sliced> {
        let boards = (first_board..).take(self.instructions.bits());
        let rules = match plan {
            Some(plan) => SlicedRules::Shared(plan.clone()),
            None => SlicedRules::OneForEach(boards.filter_map(|board| self.rule(board).counts()).collect()),
        };
        Sliced::new(cells, self.width, self.height, rules, self.edges == Edges::Wrap, self.instructions)
    }

    /// The one `board` that has these `cells`, on its grid.
    pub fn pattern(&self, cells: &[u8], board: usize) -> Result<Pattern> {
        let mut pattern = Pattern::from_states(cells, self.width, self.height, self.rule(board))?;
        pattern.bound(self.edges).map(|()| pattern)
    }

    /// Advances the caller's own bytes, if the work is too little to repay packing them. Says whether it did.
    pub fn step_in_place_if_brief(
        &self,
        cells: &mut Bytes<'_>,
        generations: &Int,
        threads: &Threads,
    ) -> Result<bool> {
        let Self { width, height, edges, .. } = *self;
        if cells.len() == 0 {
            return Ok(true);
        }
        let is_brief =
            self.device == Device::Cpu && (*generations == 1 || *generations <= 32 && cells.len() <= 1 << 14);
        if !is_brief || self.noise.is_some() || !self.is_life_like() || self.suits_slicing(generations) {
            return Ok(false);
        }
        if self.count == 1 && self.cells_per_board() >= 1 << 20 && height >= 64 {
            bands::step(cells, width, self.rule(0), edges, threads)?;
        } else {
            cells.change_pieces(self.cells_per_board(), threads, &|board, cells| {
                (0..generations.clamp_to(1, 32))
                    .try_for_each(|_| matrix::step_flat(cells, width, height, width, self.rule(board), edges))
            })?;
        }
        Ok(true)
    }
}
