//! Each way of stating a rule has exactly the solutions that its table does.

use std::collections::BTreeSet;
use std::convert::Infallible;

use crate::cover::cover;
use crate::{Answer, Backtracker, Encoder, Encoding, Formula, Literal, Solver, Table, Watcher, at_least};

/// Its phases take turns.
struct Patient(bool);

impl Watcher for Patient {
    fn should_stop(&self) -> bool {
        false
    }

    fn count_conflict(&self) {}

    fn first_value(&mut self) -> bool {
        self.0 = !self.0;
        self.0
    }
}

fn noise(seed: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as usize
}

/// Bit `n` is birth on `n` neighbours, and bit `9 + n` is survival.
fn counting(rule: usize) -> Table {
    std::array::from_fn(|square| {
        rule >> (9 * (square >> 4 & 1) + (square & !16).count_ones() as usize) & 1 == 1
    })
}

const LIFE: usize = 1 << 3 | 1 << 11 | 1 << 12;

/// Tables, each with the cells of a square that may be alive.
fn cases() -> impl Iterator<Item = (Table, usize)> {
    let of_counts =
        [LIFE, 0, (1 << 18) - 1, 511 << 9, 1 << 8].into_iter().chain((0..12).map(noise)).map(counting);
    let of_squares =
        (1..4).map(|seed| std::array::from_fn(|square| noise(seed * 512 + square).is_multiple_of(seed + 1)));
    of_counts
        .chain(of_squares)
        .enumerate()
        .flat_map(|(index, table)| [511, noise(index) % 512, 0].map(|possible| (table, possible)))
}

fn square(formula: &mut Formula, possible: usize) -> [Literal; 9] {
    std::array::from_fn(
        |place| if possible >> (8 - place) & 1 == 1 { formula.variable() } else { Literal::FALSE },
    )
}

fn number(cells: &[Literal], value: impl Fn(Literal) -> bool) -> usize {
    cells.iter().fold(0, |number, &cell| number << 1 | usize::from(value(cell)))
}

/// Each square, followed by its next state as one more bit.
fn by_the_table(table: &Table, possible: usize) -> Vec<usize> {
    (0..512)
        .filter(|square| square & !possible == 0)
        .map(|square| square << 1 | usize::from(table[square]))
        .collect()
}

fn all_solutions(solver: &mut Solver<Patient>, cells: &[Literal]) -> Vec<usize> {
    let mut solutions = BTreeSet::new();
    while solver.solve(u64::MAX) == Answer::Satisfiable {
        assert!(solutions.insert(number(cells, |cell| solver.value(cell))));
        let blocking = Vec::from_iter(cells.iter().map(|&cell| cell.is(!solver.value(cell))));
        solver.formula.add(blocking);
    }
    Vec::from_iter(solutions)
}

#[test]
fn both_encodings_say_what_the_table_does() {
    for (case, (table, possible)) in cases().enumerate() {
        for encoding in [Encoding::Direct, Encoding::Counters] {
            let mut solver = Solver::new(Patient(false));
            let (square, next) = (square(&mut solver.formula, possible), solver.formula.variable());
            Encoder::new(&table, encoding).step(&mut solver.formula, square, case as i64 / 3, next);
            let solutions = all_solutions(&mut solver, &[&square[..], &[next]].concat());
            assert_eq!(solutions, by_the_table(&table, possible), "case {case}, {encoding:?}");
        }
    }
    assert_eq!(cover(&counting(LIFE), 511).len(), 190);
}

#[test]
fn backtracking_gives_each_solution_once_however_often_it_pauses() {
    for (case, (table, possible)) in cases().enumerate() {
        let formula = &mut Formula::default();
        let (square, next) = (square(formula, possible), formula.variable());
        let cells = [&square[..], &[next]].concat();
        let order =
            cells.iter().rev().filter(|&&cell| cell != Literal::FALSE).map(|&cell| (cell, case % 2 == 0));
        let mut backtracker = Backtracker::new(&[[false; 512], table], order);
        backtracker.step(1, square, next);
        backtracker.require_any(&square[..3]);
        let mut solutions = Vec::new();
        loop {
            match backtracker.solve(&mut 3) {
                Answer::Satisfiable => solutions.push(number(&cells, |cell| backtracker.value(cell))),
                Answer::Unknown => {}
                Answer::Unsatisfiable => break,
            }
        }
        solutions.sort_unstable();
        let mut expected = by_the_table(&table, possible);
        expected.retain(|solution| solution >> 7 != 0);
        assert_eq!(solutions, expected, "case {case}");
    }
}

#[test]
fn a_count_bounds_how_many_are_true() {
    for (length, most) in (1..8).flat_map(|length| (0..length).map(move |most| (length, most))) {
        let mut solver = Solver::new(Patient(false));
        let cells = Vec::from_iter((0..length).map(|_| solver.formula.variable()));
        let Ok(count) = at_least(&mut solver.formula, &cells, most + 1, &|| Ok::<(), Infallible>(()));
        solver.formula.add([!count[most]]);
        let expected =
            Vec::from_iter((0..1usize << length).filter(|bits| bits.count_ones() as usize <= most));
        assert_eq!(all_solutions(&mut solver, &cells), expected);
    }
}
