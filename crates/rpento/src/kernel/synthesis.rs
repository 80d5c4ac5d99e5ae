//! From a table of the 512 squares to a short circuit.
//!
//! The circuit asks one question after another, and each answer narrows the squares that are still possible. It
//! ends as soon as some wire that it has already is right for all of those. Asking first for the number of live
//! neighbours suits the rules that people study, which are mostly B/S rules with a few exceptions.

use super::gates::{Builder, Logic, Wire};
use crate::rule::Map;

const CENTRE: usize = 4;

/// The questions from this number on are the binary digits of the number of live neighbours. Those before it are
/// the cells of the square, row by row.
const DIGITS: usize = 9;

/// The size of a circuit depends much on the order of its questions, so several are tried.
pub(super) fn orders() -> impl Iterator<Item = Vec<usize>> {
    let neighbours = [
        [0, 1, 2, 3, 5, 6, 7, 8],
        [1, 3, 5, 7, 0, 2, 6, 8],
        [0, 2, 6, 8, 1, 3, 5, 7],
        [0, 1, 2, 5, 8, 7, 6, 3],
        [0, 8, 2, 6, 1, 7, 3, 5],
        [1, 7, 3, 5, 0, 8, 2, 6],
    ];
    let count = [DIGITS + 2, DIGITS + 1, DIGITS, DIGITS + 3];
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
    Synthesis::new(circuit, alive).separate(*map, !*map, order).0
}

/// The squares in which the answer to each question is yes.
static QUESTIONS: std::sync::LazyLock<[Map; DIGITS + 4]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|question| match question.checked_sub(DIGITS) {
        None => Map::from_fn(|square| square & 256 >> question != 0),
        Some(digit) => Map::from_fn(|square| (square & !(256 >> CENTRE)).count_ones() >> digit & 1 == 1),
    })
});

struct Synthesis<'a> {
    circuit: &'a mut Builder,
    /// Each wire, with the squares in which it is set. The questions come first.
    known: Vec<(Wire, Map)>,
}

impl<'a> Synthesis<'a> {
    fn new(circuit: &'a mut Builder, alive: [Wire; 9]) -> Self {
        let digits = circuit.count(std::array::from_fn(|index| alive[index + usize::from(index >= CENTRE)]));
        let mut known = Vec::from_iter(alive.into_iter().chain(digits).zip(*QUESTIONS));
        known.extend([(Builder::FALSE, Map::NONE), (Builder::TRUE, !Map::NONE)]);
        Self { circuit, known }
    }
    /// A wire that is set in the squares `on` and clear in those `off`, by asking the `questions` that are left.
    fn separate(&mut self, on: Map, off: Map, questions: &[usize]) -> (Wire, Map) {
        let fits = |&(_, set): &(Wire, Map)| on & !set == Map::NONE && off & set == Map::NONE;
        if let Some(found) = self.known.iter().copied().find(fits) {
            return found;
        }
        let (&question, rest) = questions.split_first().expect("nine cells tell any two squares apart");
        let (condition, yes) = self.known[question];
        // Once a cell is asked about or found not to matter, what follows must hold whatever its state.
        let widen =
            |squares: Map| if question < DIGITS { squares | squares.toggled(question) } else { squares };
        if question < DIGITS && widen(on) & widen(off) == Map::NONE {
            return self.separate(widen(on), widen(off), rest);
        }
        let otherwise = self.separate(widen(on & !yes), widen(off & !yes), rest);
        if fits(&otherwise) {
            return otherwise;
        }
        let then = self.separate(widen(on & yes), widen(off & yes), rest);
        if fits(&then) {
            return then;
        }
        let made = (self.circuit.select(condition, then.0, otherwise.0), yes & then.1 | !yes & otherwise.1);
        self.known.push(made);
        made
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::OFFSETS;
    use crate::testing::Random;

    #[test]
    fn every_order_gives_the_table_that_was_asked_for() {
        let random = &mut Random::new(8);
        for case in 0..40 {
            let rule: crate::Rule = random.rule_text(3 + case % 3).0.parse().unwrap();
            let map = Map::from_fn(|square| rule.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1);
            for order in orders() {
                let circuit = &mut Builder::new();
                let alive = OFFSETS.map(|offset| circuit.cell(offset, 1)[0]);
                assert_eq!(
                    Synthesis::new(circuit, alive).separate(map, !map, &order).1,
                    map,
                    "{rule} {order:?}"
                );
            }
        }
    }
}
