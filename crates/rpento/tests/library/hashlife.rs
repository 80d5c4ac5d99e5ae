//! The tuned HashLife, held to the plain one at counts of generations that no other algorithm can reach.

use std::collections::HashSet;

use rpento::reference::hashlife;
use rpento::{Engine, Pattern, Universe};

use crate::cells;

/// Powers of two, their neighbours, and counts with many bits set.
const HUGE_COUNTS: [u64; 6] =
    [1 << 20, (1 << 31) - 1, (1 << 32) + 1, 1_000_000_000_000_007, 1 << 62, u64::MAX];

fn live_cells(pattern: &Pattern) -> HashSet<(i64, i64)> {
    cells(pattern).into_iter().map(|(x, y, _)| (x, y)).collect()
}

fn under(rule: &str, mut pattern: Pattern) -> Pattern {
    pattern.set_rule(rule.parse().unwrap()).unwrap();
    pattern
}

fn check(start: &Pattern, generations: u64) {
    let expected = hashlife::advance(&live_cells(start), start.rule(), generations).unwrap();
    assert!(!expected.is_empty(), "a pattern that dies shows little");
    for threads in [1, 2, 5] {
        let mut universe =
            Universe::builder().engine(Engine::Hash).threads(threads).build(start.clone()).unwrap();
        universe.advance(generations).unwrap();
        let actual = live_cells(&universe.into_pattern().unwrap());
        assert!(actual == expected, "{} for {generations} generations on {threads} threads", start.rule());
    }
}

#[test]
fn soups_that_settle() {
    let soups =
        [("Life", 3), ("HighLife", 5), ("Day and Night", 3), ("Morley", 5), ("B36/S125", 4), ("B4/S1234", 1)];
    for (rule, seed) in soups {
        let soup = under(rule, Pattern::soup(20, 20, seed, 0.5).unwrap());
        for generations in HUGE_COUNTS {
            check(&soup, generations);
        }
    }
}

#[test]
fn gliders_that_meet_after_a_long_flight() {
    let glider = Pattern::builtin("glider").unwrap();
    let distance = 1_i64 << 40;
    let oncoming = glider.rotated(2).shifted(distance + 5, distance);
    let pair = Pattern::from_cells(live_cells(&glider).union(&live_cells(&oncoming)).copied());
    for generations in [(1 << 41) - 100, 1 << 41, (1 << 41) + 1001] {
        check(&pair, generations);
    }
}

#[test]
fn patterns_that_grow_for_ever() {
    for generations in [1 << 14, 30_011] {
        check(&Pattern::builtin("gosper-gun").unwrap(), generations);
    }
    // Under this rule every pattern copies itself, and has few copies when the count has few bits set.
    for generations in [1 << 40, (1 << 50) + (1 << 20) + 1] {
        check(&under("Replicator", Pattern::builtin("glider").unwrap()), generations);
    }
}
