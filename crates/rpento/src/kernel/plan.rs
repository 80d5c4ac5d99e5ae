//! A rule, ready to run.

use super::block::RowForm;
use super::lookup::Lookup;
use super::lower::{self, Kernel};
use super::view::View;
use crate::rule::Rule;
use crate::simd::InstructionSet;

/// A rule, ready to run on this CPU.
pub(crate) struct Plan {
    /// One kernel, or two that take turns, starting at even generations.
    pub(super) phases: Vec<Kernel>,
    pub range: usize,
    pub planes: usize,
    /// Whether the kernels themselves bring empty space to life, which only the dense engine can bear.
    pub fills_space: bool,
    pub instructions: InstructionSet,
    rule: Rule,
}

impl Plan {
    /// With `literal_b0`, a B0 rule is applied as it reads. Otherwise it is emulated as in Golly, by storing
    /// the dead cells whenever the background is alive.
    pub fn new(rule: &Rule, literal_b0: bool, instructions: InstructionSet) -> Self {
        Self::oriented(rule, literal_b0, instructions, false)
    }

    /// The plan for a board whose x and y are exchanged.
    pub fn transposed(&self) -> Self {
        Self::oriented(&self.rule, self.fills_space, self.instructions, true)
    }

    fn oriented(rule: &Rule, literal_b0: bool, instructions: InstructionSet, transposed: bool) -> Self {
        let has_b0 = rule.has_b0();
        let inversions: &[(bool, bool)] = match has_b0 && !literal_b0 {
            false => &[(false, false)],
            true if rule.has_smax() => &[(true, true)],
            true => &[(false, true), (true, false)],
        };
        let kernel = |&(invert_input, invert_output)| {
            lower::lower(rule, View { invert_input, invert_output, transposed })
        };
        Self {
            phases: inversions.iter().map(kernel).collect(),
            range: rule.range(),
            planes: rule.planes(),
            fills_space: has_b0 && literal_b0,
            instructions,
            rule: rule.clone(),
        }
    }

    /// Whether odd and even generations have different kernels.
    pub fn alternates(&self) -> bool {
        self.phases.len() == 2
    }

    /// Whether each generation is a B/S rule. Those have a compiled circuit that works in registers, and cost
    /// several times less than any other.
    pub fn is_life_like(&self) -> bool {
        self.phases.iter().all(|kernel| matches!(kernel, Kernel::Counts(_)))
    }

    /// The words that a [`Block`](super::Block)'s rows must be a multiple of.
    pub fn row_unit(&self) -> usize {
        if self.is_life_like() { self.instructions.bits() / 64 } else { 1 }
    }

    /// The best form for rows of so many `words` that are to be advanced by so many `generations`.
    /// `is_whole_torus` says that the rows go all round a torus, and fill their last word.
    pub fn row_form(&self, words: usize, generations: usize, is_whole_torus: bool) -> RowForm {
        if !self.is_life_like() {
            return RowForm::default();
        }
        // Weaving saves the shifts of each generation, and costs as much as a few generations itself.
        let has_costly_shifts = !self.instructions.has_funnel();
        RowForm {
            is_woven: cfg!(target_endian = "little") && has_costly_shifts && words >= 16 && generations >= 24,
            is_ring: is_whole_torus && words.is_multiple_of(self.row_unit()),
        }
    }

    /// The way to find one cell's next state, which only a rule file has.
    pub fn lookup(&self) -> Option<&Lookup> {
        match &self.phases[..] {
            [Kernel::General { lookup, .. }] => lookup.as_ref(),
            _ => None,
        }
    }

    /// `generation` need only have the right parity.
    #[inline(always)]
    pub(super) fn kernel(&self, generation: usize) -> &Kernel {
        &self.phases[generation & (self.phases.len() - 1)]
    }
}
