//! Running compiled code on a block, and checking it before its first use.

use std::ops::Range;

use super::block::{Block, RowForm, Spacing};
use super::compiler::{Call, CellLayout, Code, Frame};
use super::lower::Kernel;
use super::workspace::Workspace;
use crate::basics::bits;
use crate::basics::random::Random;
use crate::simd::InstructionSet;

/// About how many cells new code is tried on.
const CHECKED_CELLS: usize = 8192;

impl Block<'_> {
    /// Which kernel steps it, on a processor with so many `lanes`.
    #[inline(always)]
    pub(super) fn layout(&self, lanes: usize) -> CellLayout {
        let words = self.row_bits / 64;
        if self.row_bits.is_multiple_of(64 * lanes) {
            CellLayout::Columns(self.form.spacing)
        } else {
            CellLayout::Narrow(words)
        }
    }
}

impl Code {
    /// One generation of some `rows` of a block, with the drift. The rows after them are left as they were.
    #[inline(always)]
    pub(super) fn step_rows(
        &self,
        block: &mut Block<'_>,
        planes: usize,
        rows: Range<usize>,
        frame: &mut Frame,
    ) {
        let (lanes, stride, plane_words) = (self.lanes(), block.row_bits / 64, block.plane_words);
        if stride.is_multiple_of(lanes) {
            for left in (0..block.stepped_words(lanes)).step_by(lanes) {
                let call =
                    Call { start: rows.start * stride + left, step: stride, plane_words, turns: rows.len() };
                self.run(call, block.words, frame);
            }
            return;
        }
        // The last vector may run on into the next row, which is put back afterwards.
        let (words, mut kept) = (block.words_of(rows), [[0; Block::GAP]; 8]);
        assert!(words.end + Block::GAP <= plane_words);
        for (plane, kept) in kept[..planes].iter_mut().enumerate() {
            kept.copy_from_slice(&block.words[plane * plane_words + words.end..][..Block::GAP]);
        }
        let turns = words.len().div_ceil(lanes);
        self.run(Call { start: words.start, step: lanes, plane_words, turns }, block.words, frame);
        for (plane, kept) in kept[..planes].iter().enumerate() {
            block.words[plane * plane_words + words.end..][..Block::GAP].copy_from_slice(kept);
        }
    }

    /// One generation of some `words` of squares, whose planes are windows. They drift down by the rule's range.
    #[inline(always)]
    pub(super) fn step_squares(&self, planes: &mut [u64], words: Range<usize>, frame: &mut Frame) {
        let turns = words.len().div_ceil(self.lanes());
        self.run(Call { start: words.start, step: self.lanes(), plane_words: 64, turns }, planes, frame);
    }
}

impl Kernel {
    /// The best code for a `layout` that there is yet, if there is any.
    #[inline(always)]
    pub(super) fn code(&self, layout: CellLayout, instructions: InstructionSet) -> Option<&Code> {
        self.compiler.as_ref()?.code(layout, &|code| {
            let is_right = self.agrees_with(code, layout, instructions);
            debug_assert!(is_right != Some(false), "the code for {layout:?} on {instructions} is wrong");
            is_right == Some(true)
        })
    }

    /// Steps the same noise with some `code` and with the interpreter, which has a circuit of its own. So this checks
    /// the search for a small circuit as well as the compiler. There is no answer if memory is short.
    #[cold]
    fn agrees_with(&self, code: &Code, layout: CellLayout, instructions: InstructionSet) -> Option<bool> {
        let (range, planes, lanes) = (self.range, self.planes, code.lanes());
        let (spacing, row_bits) = match layout {
            CellLayout::Columns(spacing) => (spacing, 4 * 64 * lanes),
            CellLayout::Narrow(words) => (Spacing::Packed, 64 * words),
            CellLayout::Squares(side) => (Spacing::Packed, side),
        };
        let (height, plane_words) = match layout {
            CellLayout::Squares(side) => (64 * 64 / side, 64),
            _ => {
                let height = 2 * range + CHECKED_CELLS.div_ceil(row_bits);
                (height, Block::plane_words(row_bits / 64, height))
            }
        };
        let mut workspace = Workspace::for_kernels([self].into_iter(), row_bits, height).ok()?;

        let mut expected = noise(planes, plane_words, self.states);
        let mut found = expected.clone();
        let (rows, form) = (0..height - 2 * range, RowForm { spacing, ring_words: None });
        let mut block = Block { words: &mut expected, row_bits, plane_words, form };
        self.interpret(&mut block, rows.clone(), &mut workspace.scratch, &mut workspace.work, instructions);
        // Where the code leaves a cell, from where the interpreter does.
        let mut offset = 0;
        if let CellLayout::Squares(side) = layout {
            code.step_squares(&mut found, 0..64, &mut workspace.frame);
            offset = 2 * range * side + range;
        } else {
            let mut block = Block { words: &mut found, row_bits, plane_words, form };
            code.step_rows(&mut block, planes, rows.clone(), &mut workspace.frame);
        }
        let unspoilt = row_bits - 2 * range * spacing.bits(lanes);
        let mut starts =
            (0..planes).flat_map(|plane| rows.clone().map(move |y| 64 * plane * plane_words + y * row_bits));
        Some(starts.all(|start| {
            bits::masks(start..start + unspoilt)
                .all(|(word, mask)| (expected[word] ^ bits::read(&found, 64 * word + offset)) & mask == 0)
        }))
    }
}

/// Planes of cells in states that the rule has. The density varies, so that every count of neighbours occurs.
fn noise(planes: usize, plane_words: usize, states: usize) -> Vec<u64> {
    let (mut words, mut random) = (vec![0; planes * plane_words + Block::SLACK], Random::new(0));
    for word in 0..plane_words {
        let (is_rare, mut is_too_high) = (random.word() & random.word(), !0);
        for plane in 0..planes {
            let [a, b] = [random.word(), random.word()];
            let digit = if plane > 0 { a & is_rare } else { [a & b, a, a | b][(word / 3 + word / 29) % 3] };
            is_too_high = if states >> plane & 1 == 1 { is_too_high & digit } else { is_too_high | digit };
            words[plane * plane_words + word] = digit;
        }
        if !states.is_power_of_two() {
            words[(planes - 1) * plane_words + word] &= !is_too_high;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::View;

    /// The two rules of each pair differ in one shape or one count.
    #[test]
    fn the_check_refuses_the_code_for_a_rule_that_is_nearly_the_same() {
        let pairs = [
            ["B3/S2-i34q", "B3/S2-i34qz"],
            ["B36/S23", "B36/S238"],
            ["B2/S34H", "B2/S34-pH"],
            ["345/2/4", "3456/2/4"],
            ["R3,C0,M1,S10..20,B12..15,NM", "R3,C0,M1,S10..21,B12..15,NM"],
        ];
        let layouts = [CellLayout::Columns(Spacing::Packed), CellLayout::Narrow(3), CellLayout::Squares(64)];
        for instructions in InstructionSet::available().into_iter().filter(|set| set.compiles_at_once()) {
            for (pair, layout) in pairs.into_iter().flat_map(|pair| layouts.map(|layout| (pair, layout))) {
                let [own, other] =
                    pair.map(|rule| Kernel::of(&rule.parse().unwrap(), View::default(), instructions));
                let code = own.code(layout, instructions).unwrap();
                assert_eq!(
                    other.agrees_with(code, layout, instructions),
                    Some(false),
                    "{pair:?} as {layout:?}"
                );
            }
        }
    }
}
