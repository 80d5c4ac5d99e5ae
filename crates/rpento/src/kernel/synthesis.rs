//! Logic synthesis: from a truth table of the 512 squares to a short circuit.
//!
//! The circuit is a binary decision diagram, built by Shannon expansion. It asks one yes-or-no question after another,
//! and each answer narrows the squares that are still possible. All the others are *don't-cares*, so a branch ends as
//! soon as some existing wire is right for the possible ones. Asking first for the number of live neighbours suits the
//! rules that people study, which are mostly B/S rules with a few exceptions.

use std::sync::LazyLock;

use super::gates::{Builder, Logic, Wire};
use crate::rule::{CENTRE_INDEX as CENTRE, Map};

/// The questions from this number on are the binary digits of the number of live neighbours. Those before it are
/// the cells of the square, row by row.
const FIRST_DIGIT: usize = 9;

/// The size of a circuit depends much on the order of its questions, so several are tried.
pub(super) fn orders() -> impl Iterator<Item = Vec<usize>> {
    // By rows; edges first; corners first; round the ring; and in opposite pairs, corners or edges first.
    let neighbours = [
        [0, 1, 2, 3, 5, 6, 7, 8],
        [1, 3, 5, 7, 0, 2, 6, 8],
        [0, 2, 6, 8, 1, 3, 5, 7],
        [0, 1, 2, 5, 8, 7, 6, 3],
        [0, 8, 2, 6, 1, 7, 3, 5],
        [1, 7, 3, 5, 0, 8, 2, 6],
    ];
    let count = [FIRST_DIGIT + 2, FIRST_DIGIT + 1, FIRST_DIGIT, FIRST_DIGIT + 3];
    neighbours.into_iter().flat_map(move |ring| {
        [
            [&ring[..], &[CENTRE]].concat(),
            [&[CENTRE], &ring[..]].concat(),
            [&count[..], &[CENTRE], &ring].concat(),
            [&[CENTRE], &count[..], &ring].concat(),
        ]
    })
}

/// A wire that has the value of `map`, given those that say which cells of the square are `alive`.
pub(super) fn synthesise(circuit: &mut Builder, map: &Map, alive: [Wire; 9], order: &[usize]) -> Wire {
    Synthesis::new(circuit, alive).separate(*map, !*map, order).wire
}

/// The squares in which the answer to each question is yes.
static QUESTIONS: LazyLock<[Map; FIRST_DIGIT + 4]> = LazyLock::new(|| {
    let bit_of = |cell: usize| 256 >> cell;
    std::array::from_fn(|question| match question.checked_sub(FIRST_DIGIT) {
        None => Map::from_fn(|square| square & bit_of(question) != 0),
        Some(digit) => Map::from_fn(|square| (square & !bit_of(CENTRE)).count_ones() >> digit & 1 == 1),
    })
});

/// A wire of the circuit, with the squares in which it is set.
#[derive(Clone, Copy)]
struct Function {
    wire: Wire,
    squares: Map,
}

struct Synthesis<'a> {
    circuit: &'a mut Builder,
    /// Every wire so far. The questions come first, in the order of their numbers.
    known: Vec<Function>,
}

impl<'a> Synthesis<'a> {
    fn new(circuit: &'a mut Builder, alive: [Wire; 9]) -> Self {
        let neighbours = std::array::from_fn(|index| alive[index + usize::from(index >= CENTRE)]);
        let digits = circuit.count(neighbours);
        let questions = alive.into_iter().chain(digits).zip(*QUESTIONS);
        let constants = [(Builder::FALSE, Map::NONE), (Builder::TRUE, !Map::NONE)];
        let known = questions.chain(constants).map(|(wire, squares)| Function { wire, squares }).collect();
        Self { circuit, known }
    }

    /// A wire that is set in the squares `on` and clear in those `off`, by asking the `questions` that are left.
    fn separate(&mut self, on: Map, off: Map, questions: &[usize]) -> Function {
        let fits =
            |function: &Function| on & !function.squares == Map::NONE && off & function.squares == Map::NONE;
        if let Some(found) = self.known.iter().copied().find(fits) {
            return found;
        }
        let (&question, rest) = questions.split_first().expect("nine cells tell any two squares apart");
        let Function { wire: condition, squares: yes } = self.known[question];
        let is_about_a_cell = question < FIRST_DIGIT;
        // No later question asks about this cell, so each branch must be right for both of its states.
        let widen =
            |squares: Map| if is_about_a_cell { squares | squares.toggled(question) } else { squares };
        let cell_does_not_matter = is_about_a_cell && widen(on) & widen(off) == Map::NONE;
        if cell_does_not_matter {
            return self.separate(widen(on), widen(off), rest);
        }
        // If one branch happens to be right for the other's squares too, the question needs no gate.
        let otherwise = self.separate(widen(on & !yes), widen(off & !yes), rest);
        if fits(&otherwise) {
            return otherwise;
        }
        let then = self.separate(widen(on & yes), widen(off & yes), rest);
        if fits(&then) {
            return then;
        }
        let made = Function {
            wire: self.circuit.select(condition, then.wire, otherwise.wire),
            squares: (yes & then.squares) | (!yes & otherwise.squares),
        };
        self.known.push(made);
        made
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::gates::Program;
    use crate::kernel::{Block, RowForm};
    use crate::rule::OFFSETS;
    use crate::simd::{InstructionSet, Task, Vector};
    use crate::testing::Random;
    use crate::{Rule, bits};

    /// Runs a program on a block of three rows that holds all 512 squares side by side, and gives its truth table.
    struct RunOnEverySquare<'a>(&'a Program);

    impl Task for RunOnEverySquare<'_> {
        type Output = Map;

        fn run<V: Vector>(self) -> Map {
            let row_bits = 3 * 512;
            let plane_words = 3 * row_bits / 64;
            let mut words = vec![0; plane_words + Block::SLACK];
            for square in 0..512 {
                for (dx, dy) in OFFSETS {
                    let place = (dy + 1) as usize * row_bits + 3 * square + (dx + 1) as usize;
                    bits::write(&mut words, place, 1, Map::cell(square, dx, dy).into());
                }
            }
            let mut block = Block { words: &mut words, row_bits, plane_words, form: RowForm::default() };
            self.0.run::<V>(&mut block, 0..row_bits / 64, &mut vec![0; self.0.workspace_words()]);
            // Each result is written over the top-left corner of its square.
            Map::from_fn(|square| bits::read(&words, 3 * square) & 1 == 1)
        }
    }

    #[test]
    fn the_program_for_every_order_computes_the_table_that_was_asked_for() {
        let random = &mut Random::new(8);
        // The constants and the bare centre need no gate at all.
        let mut maps = vec![Map::NONE, !Map::NONE, Map::from_fn(|square| Map::cell(square, 0, 0))];
        for case in 0..40 {
            let rule: Rule = random.rule_text(1 + case % 5).0.parse().unwrap();
            maps.push(Map::from_fn(|square| rule.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1));
        }
        for map in maps {
            for order in orders() {
                let mut circuit = Builder::new();
                let alive = OFFSETS.map(|offset| circuit.cell(offset, 1)[0]);
                let lives = synthesise(&mut circuit, &map, alive, &order);
                let program = circuit.finish(&[lives]);
                for instructions in InstructionSet::available() {
                    assert_eq!(
                        instructions.run(RunOnEverySquare(&program)),
                        map,
                        "{order:?} {instructions:?}"
                    );
                }
            }
        }
    }
}
