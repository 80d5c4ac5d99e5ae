//! Stepping a piece of the grid, given enough of its surroundings. All the engines share this code.
//!
//! A [`Rule`] is lowered once to a [`Plan`]. Cells are held as bit planes: plane `p` has binary digit `p` of
//! each cell's state, and in a row the cell in column `x` is bit `x % 64` of word `x / 64`. There are two
//! shapes of work: a [`Block`] of long rows in memory, and a 64×64 [`Window`] that can stay in registers.
//! Neither knows about edges. Each generation spoils a border as wide as the rule's range, and the engine
//! supplies a halo that it can afford to lose. A rule file can also [`Lookup`] one cell at a time.

mod block;
mod circuit;
mod gates;
mod lookup;
mod lower;
mod range;
mod sliced;
mod synthesis;
mod window;
pub(crate) mod woven;

pub(crate) use block::{Block, RowForm, Workspace, step_counts};
pub(crate) use lookup::Lookup;
pub(crate) use sliced::Sliced;
pub(crate) use window::Window;

use crate::rule::{Counts, Rule};
use crate::simd::InstructionSet;

/// A rule, ready to run on this CPU.
pub(crate) struct Plan {
    /// One kernel, or two that take turns, starting at even generations.
    phases: Vec<Kernel>,
    pub range: usize,
    pub planes: usize,
    /// Whether the kernels themselves bring empty space to life, which only the dense engine can bear.
    pub fills_space: bool,
    pub instructions: InstructionSet,
    rule: Rule,
}

enum Kernel {
    /// Adders, then a hand-made circuit for Life or a polynomial for the other B/S rules.
    Counts(Counts),
    /// Any other rule of range 1. A program is made unless it would be very long.
    General {
        program: Option<gates::Program>,
        lookup: Option<Lookup>,
    },
    Range(range::RangeKernel),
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

    /// Whether a generation costs only a few dozen instructions a vector, so that redoing one is cheaper than
    /// looking it up.
    pub fn is_cheap(&self) -> bool {
        self.phases.iter().all(|kernel| matches!(kernel, Kernel::Counts(_)))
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
    fn kernel(&self, generation: usize) -> &Kernel {
        &self.phases[generation & (self.phases.len() - 1)]
    }
}

/// How the stored cells relate to those that the rule speaks of.
#[derive(Clone, Copy)]
pub(crate) struct View {
    invert_input: bool,
    invert_output: bool,
    transposed: bool,
}

impl View {
    fn offset(self, dx: i32, dy: i32) -> (i32, i32) {
        if self.transposed { (dy, dx) } else { (dx, dy) }
    }
}
