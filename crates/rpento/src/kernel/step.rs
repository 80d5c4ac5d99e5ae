//! Giving a block to its rule's kernel, and counting the work that it does.

use std::ops::Range;

use super::block::{Block, RowForm, step_counts};
use super::lower::Kernel;
use super::plan::Plan;
use super::{lookup, woven};
use crate::costs::Unit;
use crate::error::Result;
use crate::rule::Counts;
use crate::simd::{Task, Vector};
use crate::sys::Buffer;
use crate::work::Work;

/// What one thread needs in order to run the kernels.
pub(crate) struct Workspace {
    /// Room for intermediate values.
    pub(super) scratch: Buffer<u64>,
    /// What the thread has done. The engines add their own units.
    pub work: Work,
}

impl Workspace {
    /// Enough for stepping up to `rows` rows of `row_bits` in one call.
    pub fn new(plan: &Plan, row_bits: usize, rows: usize) -> Result<Self> {
        let words = plan.phases.iter().map(|kernel| match kernel {
            Kernel::Counts(_) => 0,
            Kernel::General { program, lookup } => {
                let for_program = program.as_ref().map_or(0, |program| program.workspace_words());
                let for_lookup = lookup.as_ref().map_or(0, |_| lookup::workspace_words(row_bits, rows));
                for_program.max(for_lookup)
            }
            Kernel::Range(kernel) => kernel.workspace_words(row_bits),
        });
        Ok(Self { scratch: Buffer::zeroed(words.max().unwrap_or(0))?, work: Work::default() })
    }
}

impl Plan {
    /// Replaces `rows` with the next generation, drifted. It reads twice the range in rows beyond them.
    pub fn step_block(
        &self,
        generation: usize,
        block: &mut Block<'_>,
        rows: Range<usize>,
        workspace: &mut Workspace,
    ) {
        let kernel = self.kernel(generation);
        self.instructions.run(StepBlock { kernel, planes: self.planes, block, rows, workspace });
    }

    /// The estimated seconds for one generation of a word of each plane, in a long block that is busy all over.
    pub fn seconds_per_word(&self) -> f64 {
        const WORDS: usize = 1024;
        let (mut work, lanes) = (Work::default(), self.instructions.bits() / 64);
        match self.kernel(0) {
            Kernel::Counts(counts) => count_circuit(&mut work, Unit::RowVector, *counts, WORDS, lanes),
            Kernel::General { program: Some(program), .. } => program.count_work(&mut work, WORDS, lanes),
            Kernel::General { lookup, .. } => {
                work.add(Unit::UnpackedWord, WORDS * self.planes);
                lookup.iter().for_each(|lookup| lookup.count_words(&mut work, WORDS));
            }
            Kernel::Range(kernel) => kernel.count_work(&mut work, WORDS, WORDS, lanes),
        }
        work.seconds() / WORDS as f64
    }
}

/// Counts a generation of so many `words` under a B/S rule. `unit` says how the words are laid out.
#[inline(always)]
pub(super) fn count_circuit(work: &mut Work, unit: Unit, counts: Counts, words: usize, lanes: usize) {
    work.add_vectors(unit, words, lanes);
    if counts != Counts::LIFE {
        work.add_vectors(Unit::PolynomialVector, words, lanes);
    }
}

struct StepBlock<'a, 'b> {
    kernel: &'a Kernel,
    planes: usize,
    block: &'a mut Block<'b>,
    rows: Range<usize>,
    workspace: &'a mut Workspace,
}

impl Task for StepBlock<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { kernel, planes, block, rows, workspace: Workspace { scratch, work } } = self;
        let words = block.words_of(rows.clone());
        work.add(Unit::KernelCall, 1);
        match kernel {
            Kernel::Counts(counts) => {
                let stride = block.row_bits / 64;
                let words = &mut block.words[words.start..];
                let RowForm { is_woven, is_ring } = block.form;
                let width = if is_ring { stride - V::LANES } else { stride };
                let inputs = words[..(rows.len() + 2) * stride].chunks_exact_mut(stride);
                match (is_woven, is_ring) {
                    (true, true) => inputs.for_each(|row| woven::sew_ring(row, width)),
                    (true, false) => inputs.for_each(woven::sew),
                    (false, true) => inputs.for_each(|row| row[width] = row[0]),
                    (false, false) => {}
                }
                if is_woven {
                    step_counts::<V, true>(*counts, words, stride, width, rows.len());
                } else {
                    step_counts::<V, false>(*counts, words, stride, width, rows.len());
                }
                count_circuit(work, Unit::RowVector, *counts, width * rows.len(), V::LANES);
            }
            // A gate costs the same for few cells as for a vector of them, so on a small block a long program
            // loses to looking each cell up.
            Kernel::General { program: Some(program), lookup }
                if lookup
                    .as_ref()
                    .is_none_or(|lookup| program.cost(words.len(), V::LANES) < lookup.cost(words.len())) =>
            {
                program.count_work(work, words.len(), V::LANES);
                program.run::<V>(block, words, scratch);
            }
            Kernel::General { lookup, .. } => {
                let lookup = lookup.as_ref().expect("a kernel with no program has a lookup");
                lookup.run::<V>(block, planes, words, scratch, work);
            }
            Kernel::Range(kernel) => kernel.run::<V>(block, planes, rows, scratch, work),
        }
    }
}
