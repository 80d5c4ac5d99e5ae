//! Giving a block to the best of its rule's kernels, and counting the work that it does.

use std::ops::Range;

use super::block::{Block, Spacing, step_counts};
use super::compiler::CellLayout;
use super::lookup::Lookup;
use super::lower::Kernel;
use super::workspace::Workspace;
use super::woven;
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::rule::Counts;
use crate::simd::{InstructionSet, Task, Vector};

/// Counts a generation of so many `words` under a B/S rule. `unit` says how the words are laid out.
#[inline(always)]
pub(super) fn count_by_hand(work: &mut Work, unit: Unit, counts: Counts, words: usize, lanes: usize) {
    work.add_vectors(unit, words, lanes);
    if counts != Counts::LIFE {
        work.add_vectors(Unit::PolynomialVector, words, lanes);
    }
}

impl Kernel {
    /// Its lookup, if that is quicker than its circuit for so many `words`.
    #[inline(always)]
    fn quicker_lookup(&self, words: usize, lanes: usize) -> Option<&Lookup> {
        let lookup = self.lookup.as_ref()?;
        (lookup.seconds(words, self.planes) < self.seconds_by_circuit(words, lanes)).then_some(lookup)
    }

    /// The estimated seconds for a generation of so many `words`, which are infinite if it has no circuit.
    #[inline(always)]
    pub(super) fn seconds_by_circuit(&self, words: usize, lanes: usize) -> f64 {
        match (&self.compiler, &self.program) {
            (Some(_), _) => Unit::CompiledVector.seconds(self.compiled_vectors(words, lanes) as f64),
            (None, Some(program)) => program.seconds(words, lanes),
            (None, None) => f64::INFINITY,
        }
    }

    /// How many [`Unit::CompiledVector`]s a generation of so many `words` takes.
    #[inline(always)]
    fn compiled_vectors(&self, words: usize, lanes: usize) -> usize {
        self.compiled_length * words.next_multiple_of(lanes) / lanes.min(4)
    }

    /// Counts `generations` of so many `words` as compiled, whether or not there is code yet, and brings the code nearer.
    #[inline(always)]
    pub(super) fn count_compiled(
        &self,
        words: usize,
        generations: usize,
        lanes: usize,
        workspace: &mut Workspace,
    ) {
        let vectors = generations * self.compiled_vectors(words, lanes);
        workspace.work.add(Unit::CompiledVector, vectors);
        if let Some(compiler) = &self.compiler {
            compiler
                .note(vectors as u64 * Unit::CompiledVector.picoseconds() / 1000, &mut workspace.unreported);
        }
    }

    /// The estimated seconds for one generation of a word of each plane, in a long block that is busy all over.
    pub(super) fn seconds_per_word(&self, lanes: usize) -> f64 {
        const WORDS: usize = 1024;
        let mut work = Work::default();
        if let Some(lookup) = self.quicker_lookup(WORDS, lanes) {
            return lookup.seconds(1, self.planes);
        } else if self.compiler.is_some() {
            work.add(Unit::CompiledVector, self.compiled_vectors(WORDS, lanes));
        } else if let Some(counts) = self.counts {
            count_by_hand(&mut work, Unit::RowVector, counts, WORDS, lanes);
        } else if let Some(program) = &self.program {
            program.count_work(&mut work, WORDS, lanes);
        } else if let Some(table) = &self.table {
            table.count_work(&mut work, WORDS, WORDS, lanes);
        }
        work.seconds() / WORDS as f64
    }

    /// Steps `rows` with no compiled code, and adds to the `work`.
    pub(super) fn interpret(
        &self,
        block: &mut Block<'_>,
        rows: Range<usize>,
        scratch: &mut [u64],
        work: &mut Work,
        instructions: InstructionSet,
    ) {
        instructions.run(Interpret { kernel: self, block, rows, scratch, work });
    }
}

struct Interpret<'a, 'b> {
    kernel: &'a Kernel,
    block: &'a mut Block<'b>,
    rows: Range<usize>,
    scratch: &'a mut [u64],
    work: &'a mut Work,
}

impl Task for Interpret<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { kernel, block, rows, scratch, work } = self;
        let words = block.words_of(rows.clone());
        let layout = block.layout(V::LANES);
        if let (Some(counts), CellLayout::Columns(spacing @ (Spacing::Packed | Spacing::Woven))) =
            (kernel.counts, layout)
        {
            let (stride, width) = (block.row_bits / 64, block.stepped_words(V::LANES));
            if spacing == Spacing::Woven {
                step_counts::<V, true>(counts, &mut block.words[words.start..], stride, width, rows.len());
            } else {
                step_counts::<V, false>(counts, &mut block.words[words.start..], stride, width, rows.len());
            }
            count_by_hand(work, Unit::RowVector, counts, width * rows.len(), V::LANES);
        } else if let Some(program) = &kernel.program {
            program.count_work(work, words.len(), V::LANES);
            program.run::<V>(block, words, scratch);
        } else {
            let table = kernel.table.as_ref().expect("a kernel with nothing else has a table");
            table.run::<V>(block, kernel.planes, rows, scratch, work);
        }
    }
}

/// Replaces `rows` with the next generation, drifted. It reads twice the range in rows beyond them.
pub(super) struct StepBlock<'a, 'b> {
    pub kernel: &'a Kernel,
    pub instructions: InstructionSet,
    pub block: &'a mut Block<'b>,
    pub rows: Range<usize>,
    pub workspace: &'a mut Workspace,
}

impl Task for StepBlock<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { kernel, instructions, block, rows, workspace } = self;
        let words = block.words_of(rows.clone());
        workspace.work.add(Unit::KernelCall, 1);
        fill_in_row_ends(block, kernel.planes, rows.start..rows.end + 2 * kernel.range);
        if block.form.spacing == Spacing::Packed
            && let Some(lookup) = kernel.quicker_lookup(words.len(), V::LANES)
        {
            return lookup.run::<V>(block, kernel.planes, words, &mut workspace.scratch, &mut workspace.work);
        }
        if kernel.compiler.is_none() {
            return kernel.interpret(block, rows, &mut workspace.scratch, &mut workspace.work, instructions);
        }
        // The rows beyond are taken in too, though only by a part of the circuit.
        kernel.count_compiled(
            block.stepped_words(V::LANES) * (rows.len() + kernel.range),
            1,
            V::LANES,
            workspace,
        );
        match kernel.code(block.layout(V::LANES), instructions) {
            Some(code) => code.step_rows(block, kernel.planes, rows, &mut workspace.frame),
            None => kernel.interpret(block, rows, &mut workspace.scratch, &mut Work::default(), instructions),
        }
    }
}

/// Gives `rows` the cells that follow their ends, where their form calls for it.
#[inline(always)]
fn fill_in_row_ends(block: &mut Block<'_>, planes: usize, rows: Range<usize>) {
    if block.form.spacing != Spacing::Woven && block.form.ring_words.is_none() {
        return;
    }
    let (words, stride, form) = (block.words_of(rows), block.row_bits / 64, block.form);
    for plane in 0..planes {
        let rows = block.words[plane * block.plane_words..][words.clone()].chunks_exact_mut(stride);
        match (form.spacing, form.ring_words) {
            (Spacing::Woven, Some(width)) => rows.for_each(|row| woven::sew_ring(row, width)),
            (Spacing::Woven, None) => rows.for_each(woven::sew),
            (_, Some(width)) => rows.for_each(|row| row[width] = row[0]),
            (_, None) => {}
        }
    }
}
