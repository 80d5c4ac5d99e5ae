//! All that is known of a batch but its cells, and which of the ways to advance it suits it.

use std::ops::Range;
use std::sync::Arc;

use super::device::Device;
use crate::engine::Setting;
use crate::engine::dense::Dense;
use crate::kernel::noise::Noise;
use crate::kernel::{FlatBoards, FlatRule, Plan, Sliced, SlicedRules};
use crate::pattern::{Board, Cells, Grid};
use crate::{
    Edges, Engine, Error, InstructionSet, Int, Pattern, Rect, Result, Rule, SolidRule, Topology, sys,
};

/// Boards are sliced only up to this many cells, so that they stay in the cache.
const MOST_SLICED_CELLS: usize = 160 * 160;

/// For more generations than these, each board has a [`Universe`](crate::Universe), which can skip cycles. Sliced boards
/// cost so little that they can afford more.
const MOST_FLAT_GENERATIONS: u64 = 4000;
const MOST_SLICED_GENERATIONS: u64 = 100_000;

/// The estimated seconds to set up a universe or a sliced group, and to move a word of flat cells there and back. They
/// were set so that the time shows no great step where the choice changes, on boards from 20×20 to 3000×3000.
const SECONDS_TO_SET_UP: f64 = 1.4e-5;
const SECONDS_TO_A_UNIVERSE: f64 = 7e-9;
const SECONDS_TO_A_TURNED_UNIVERSE: f64 = 3.4e-8;
const SECONDS_TO_SLICE: f64 = 1.2e-8;

/// What each row adds to a generation of a universe, for its walls or its halo.
const SECONDS_PER_ROW: f64 = 3e-9;

/// The boards on a GPU go in groups of about this many cells, which are enough to keep it busy.
const CELLS_ON_A_GPU: usize = 1 << 26;

pub(super) struct BatchShape<'a> {
    pub count: usize,
    pub width: usize,
    pub height: usize,
    /// Whether the flat boards have x and y exchanged.
    pub is_sideways: bool,
    /// One for all the boards, or one for each.
    pub rules: &'a [Rule],
    pub edges: Edges,
    pub noise: Option<Noise>,
    /// Whether some cells keep their state. The flat boards say which.
    pub has_fixed: bool,
    /// In three dimensions, the rule and the layers of a board.
    pub solid: Option<(SolidRule, usize)>,
    pub device: Device,
    pub instructions: InstructionSet,
    pub may_step_flat: bool,
}

/// How the boards of a batch are sliced.
pub(super) enum Slicing {
    /// They have one rule, with a circuit.
    Shared(Arc<Plan>),
    /// Each has a B/S rule.
    ByCounts,
}

impl BatchShape<'_> {
    pub fn rule(&self, board: usize) -> &Rule {
        &self.rules[if self.rules.len() == 1 { 0 } else { board % self.rules.len() }]
    }

    pub fn cells_per_board(&self) -> usize {
        self.width * self.height
    }

    /// About how many times as long a cell takes as one of Life, at the least.
    pub fn effort(&self) -> f64 {
        if self.noise.is_some()
            || self.solid.is_some()
            || self.rules.first().is_some_and(|rule| rule.counts().is_none())
        {
            8.0
        } else {
            1.0
        }
    }

    /// Fails, with the reason, if its device cannot run it.
    pub fn check_device(&self) -> Result<()> {
        if self.device == Device::Cpu || self.rules.is_empty() {
            Ok(())
        } else if !self.has_one_rule() {
            Err(Error::unsupported("a GPU takes one rule for all the boards"))
        } else if self.noise.is_some() {
            Err(Error::unsupported(
                "a GPU leaves nothing to chance, so it takes no noise or update probability",
            ))
        } else if self.has_fixed || self.solid.is_some() {
            Err(Error::unsupported("a GPU takes neither fixed cells nor three dimensions"))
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

    fn has_one_rule(&self) -> bool {
        self.rules.iter().skip(1).all(|rule| *rule == self.rules[0])
    }

    fn suits_slicing(&self, generations: &Int) -> bool {
        // Sliced, a generation costs a vector for each cell. Alone, it costs each board a few vectors a row.
        let is_cheaper = self.count.div_ceil(self.instructions.bits()) * self.width < 4 * self.count;
        self.device == Device::Cpu
            && self.solid.is_none()
            && self.count > 1
            && is_cheaper
            && self.cells_per_board() <= MOST_SLICED_CELLS
            && (*generations <= MOST_SLICED_GENERATIONS || self.noise.is_some())
    }

    fn plan(&self, board: usize) -> Plan {
        Plan::oriented(self.rule(board), true, self.instructions, self.is_sideways)
    }

    /// The rule with which to step all the boards flat, if they have the same one and no other way is quicker for so many
    /// `generations`.
    pub fn flat_rule_for_all(&self, generations: &Int) -> Option<FlatRule> {
        if self.has_one_rule() { self.flat_rule(0..self.count, generations) } else { None }
    }

    /// The same for some `boards` that have one rule.
    pub fn flat_rule(&self, boards: Range<usize>, generations: &Int) -> Option<FlatRule> {
        let Self { width, height, instructions, .. } = *self;
        if let Some((rule, layers)) = self.solid {
            return Some(FlatRule::solid(rule, layers, self.edges, instructions));
        } else if !self.may_step_flat || self.device != Device::Cpu {
            return None;
        }
        let rule = FlatRule::new(self.rule(boards.start), self.edges, self.is_sideways, instructions)?;
        let flat = generations.to_f64() * rule.seconds(boards.len(), width, height);
        // With noise the cells are replaced in each generation, so no engine could gain anything.
        if flat <= SECONDS_TO_SET_UP || self.noise.is_some() {
            return Some(rule);
        }

        let plan = self.plan(boards.start);
        let (groups, per_word, per_generation) = if boards.len() > 1 && self.suits_slicing(generations) {
            let words = (width + 2) * (height + 2) * instructions.bits() / 64;
            (
                boards.len().div_ceil(instructions.bits()),
                SECONDS_TO_SLICE,
                words as f64 * plan.seconds_per_word,
            )
        } else if self.has_fixed {
            return Some(rule);
        } else if *generations <= MOST_FLAT_GENERATIONS {
            let (per_word, length, rows) = if Dense::is_held_sideways(&Rect::new(0, 0, width, height)) {
                (SECONDS_TO_A_TURNED_UNIVERSE, height, width)
            } else {
                (SECONDS_TO_A_UNIVERSE, width, height)
            };
            let per_row =
                SECONDS_PER_ROW + plan.padded_row(length.div_ceil(64) + 1) as f64 * plan.seconds_per_word;
            (boards.len(), per_word, rows as f64 * per_row)
        } else {
            return None;
        };
        let words = (boards.len() * width * height * plan.planes).div_ceil(64);
        let other = groups as f64 * (SECONDS_TO_SET_UP + generations.to_f64() * per_generation)
            + words as f64 * per_word;
        (flat <= other).then_some(rule)
    }

    /// `None` unless the boards can be sliced for so many `generations`.
    pub fn slicing(&self, generations: &Int) -> Option<Slicing> {
        if !self.suits_slicing(generations) {
            return None;
        }
        match self.has_one_rule().then(|| self.plan(0)) {
            Some(plan) if plan.takes_any_spacing() => Some(Slicing::Shared(plan.into())),
            _ => self.rules.iter().all(|rule| rule.counts().is_some()).then_some(Slicing::ByCounts),
        }
    }

    /// Slices those of the `boards` that have these `numbers`. The other slots are left empty.
    pub fn slice(&self, boards: &FlatBoards, numbers: Range<usize>, slicing: &Slicing) -> Result<Sliced> {
        let slots = (numbers.start..).take(self.instructions.bits());
        let rules = match slicing {
            Slicing::Shared(plan) => SlicedRules::Shared(plan.clone()),
            Slicing::ByCounts => {
                SlicedRules::OneForEach(slots.filter_map(|board| self.rule(board).counts()).collect())
            }
        };
        Sliced::new(boards, numbers, rules, self.edges == Edges::Wrap, self.instructions)
    }

    /// The one of the `boards` that has this `number`, upright and on its grid.
    pub fn pattern(&self, boards: &FlatBoards, number: usize) -> Result<Pattern> {
        let rule = self.rule(number).clone();
        let board = Board::from_flat(boards, number..number + 1, rule.planes())?;
        let mut pattern = Pattern { rule, ..Pattern::from_matrix(self.turned(board)?)? };
        pattern.bound(self.edges).map(|()| pattern)
    }

    /// The reverse of [`Self::pattern`].
    pub fn flatten(&self, pattern: &Pattern) -> Result<FlatBoards> {
        let planes = pattern.rule().planes();
        let board = self.turned(pattern.cells.to_board(&pattern.matrix_rect(), planes, usize::MAX)?)?;
        let mut flat =
            FlatBoards::new(1, board.area().width() as usize, board.area().height() as usize, planes)?;
        Cells::Board(board).copy_to(&mut flat, (&Int::ZERO, &Int::ZERO));
        Ok(flat)
    }

    pub fn turned(&self, board: Board) -> Result<Board> {
        if self.is_sideways { board.transposed() } else { Ok(board) }
    }
}
