//! The step in place against the copy algorithm.

use super::strip::{BLOCK_WORDS, STRIP};
use super::*;
use crate::reference;
use crate::testing::Random;

#[test]
fn agrees_with_the_copy_algorithm_around_every_boundary() {
    let mut random = Random::new(1);
    let widths = [1, 2, 3, 4, 5, 15, 16, 17, 61, 62, 63, 64, 65, 126, 127, 128, 254, 255, 510, 511, 512, 513];
    let wide = [STRIP - 1, STRIP, STRIP + 1, STRIP + 2, 2 * STRIP, 2 * STRIP + 1];
    for width in widths.into_iter().chain(wide) {
        let batch = BLOCK_WORDS / (width + 2).div_ceil(64).next_multiple_of(8) - 2;
        for height in [1, 2, 3, batch - 1, batch, batch + 1, 2 * batch + 1, 300_000 / (width + 999)] {
            for edges in [Edges::Dead, Edges::Wrap] {
                let rule = if random.below(3) == 0 { Rule::LIFE } else { random.counts_rule(true) };
                let start = random.board(width, height);
                let mut expected = start.clone();
                reference::copy::step(&mut expected, &rule, edges).unwrap();
                for instructions in InstructionSet::available() {
                    let mut board = start.clone();
                    step(&mut Nested(&mut board), &rule, edges, instructions).unwrap();
                    assert!(board == expected, "{rule} {width}x{height} {edges:?} {instructions:?}");
                }
            }
        }
    }
}
