//! A rule, ready to run.

use std::ops::Range;
use std::sync::Arc;

use super::block::{Block, RowForm, Spacing};
use super::compiler::WIDEST_NARROW_ROW;
use super::lookup::Lookup;
use super::lower::Kernel;
use super::step::StepBlock;
use super::workspace::Workspace;
use crate::basics::Result;
use crate::circuit::View;
use crate::rule::Rule;
use crate::simd::InstructionSet;

/// A rule, ready to run on this CPU.
pub(crate) struct Plan {
    /// One kernel, or two that take turns, starting at even generations.
    pub(super) phases: Vec<Arc<Kernel>>,
    pub range: usize,
    pub planes: usize,
    /// Whether the kernels themselves bring empty space to life, which only the dense engine can bear.
    pub fills_space: bool,
    pub instructions: InstructionSet,
    /// The estimated seconds for one generation of a word of each plane, in a long block that is busy all over.
    pub seconds_per_word: f64,
    rule: Rule,
}

impl Plan {
    /// [`View::phases`] says what `literal_b0` does.
    pub fn new(rule: &Rule, literal_b0: bool, instructions: InstructionSet) -> Self {
        Self::oriented(rule, literal_b0, instructions, false)
    }

    /// The plan for a board whose x and y are exchanged.
    pub fn transposed(&self) -> Self {
        Self::oriented(&self.rule, self.fills_space, self.instructions, true)
    }

    /// As [`Self::new`], for a board that may be `transposed`.
    pub fn oriented(rule: &Rule, literal_b0: bool, instructions: InstructionSet, transposed: bool) -> Self {
        let views = View::phases(rule, literal_b0, transposed);
        let phases = Vec::from_iter(views.map(|view| Kernel::of(rule, view, instructions)));
        Self {
            seconds_per_word: phases[0].seconds_per_word(instructions.bits() / 64),
            phases,
            range: rule.range(),
            planes: rule.planes(),
            fills_space: rule.has_b0() && literal_b0,
            instructions,
            rule: rule.clone(),
        }
    }

    /// Whether odd and even generations have different kernels.
    pub fn alternates(&self) -> bool {
        self.phases.len() == 2
    }

    /// Whether each generation is a B/S rule.
    pub fn is_life_like(&self) -> bool {
        self.phases.iter().all(|kernel| kernel.counts.is_some())
    }

    /// Whether its gates run in registers, and so cost several times less than those of the interpreter.
    pub fn is_in_registers(&self) -> bool {
        self.phases.iter().all(|kernel| kernel.counts.is_some() || kernel.compiler.is_some())
    }

    pub fn is_compiled(&self) -> bool {
        self.phases.iter().all(|kernel| kernel.compiler.is_some())
    }

    /// Whether it can step rows of any [`Spacing`].
    pub fn takes_any_spacing(&self) -> bool {
        self.phases.iter().all(|kernel| kernel.program.is_some())
    }

    /// The words in a row of a [`Block`] that is to hold so many.
    pub fn padded_row(&self, words: usize) -> usize {
        let padded = words.next_multiple_of(self.instructions.bits() / 64);
        // A word of a narrow row takes about a third longer, as the rows above have to be lined up with it.
        let is_better_narrow = words <= WIDEST_NARROW_ROW && 4 * words < 3 * padded;
        let needs_vectors = |kernel: &Arc<Kernel>| match kernel.compiler {
            Some(_) => !is_better_narrow,
            None => kernel.counts.is_some(),
        };
        if self.phases.iter().any(needs_vectors) { padded } else { words }
    }

    /// The best form for rows of so many `words` that are to be advanced by so many `generations`.
    /// `is_whole_torus` says that the rows go all round a torus, and fill their last word.
    pub fn row_form(&self, words: usize, generations: usize, is_whole_torus: bool) -> RowForm {
        // Weaving saves the shifts of each generation, and costs as much as a few generations itself.
        let has_costly_shifts = !self.instructions.has_funnel() && self.is_in_registers();
        let can_weave = cfg!(target_endian = "little") && self.range == 1 && self.lookup().is_none();
        let is_woven = can_weave && has_costly_shifts && words >= 16 && generations >= 24;
        RowForm {
            spacing: if is_woven { Spacing::Woven } else { Spacing::Packed },
            // The cells that a ring's last ones see have to fit in its spare word.
            ring_words: (is_whole_torus && 2 * self.range <= 64).then_some(words),
        }
    }

    /// The way to find one cell's next state, which only a rule file has.
    pub fn lookup(&self) -> Option<&Lookup> {
        self.phases[0].lookup.as_ref()
    }

    /// What a thread needs to step up to `rows` rows of `row_bits` in one call.
    pub fn workspace(&self, row_bits: usize, rows: usize) -> Result<Workspace> {
        Workspace::for_kernels(self.phases.iter().map(|kernel| &**kernel), row_bits, rows)
    }

    /// Makes sure that a `workspace` is enough for such calls.
    #[inline]
    pub fn make_room(&self, workspace: &mut Workspace, row_bits: usize, rows: usize) -> Result<()> {
        let words =
            self.phases.iter().map(|kernel| kernel.workspace_words(row_bits, rows)).max().unwrap_or(0);
        if words > workspace.scratch.len() { workspace.scratch.resize(words) } else { Ok(()) }
    }

    /// Replaces `rows` with the next generation, drifted. It reads twice the range in rows beyond them.
    pub fn step_block(
        &self,
        generation: usize,
        block: &mut Block<'_>,
        rows: Range<usize>,
        workspace: &mut Workspace,
    ) {
        let (kernel, instructions) = (self.kernel(generation), self.instructions);
        instructions.run(StepBlock { kernel, instructions, block, rows, workspace });
    }

    /// `generation` need only have the right parity.
    #[inline(always)]
    pub(super) fn kernel(&self, generation: usize) -> &Kernel {
        &self.phases[generation & (self.phases.len() - 1)]
    }
}
