//! The fast path, held to the general course of a soup.

use super::ending::Ending;
use super::runner::{Soup, SoupRunner};
use crate::analysis::object::cells_at;
use crate::analysis::settle::Policy;
use crate::analysis::{Census, Search, Symmetry, Totals};
use crate::driver::Stop;
use crate::shape::Cell;
use crate::testing::world;
use crate::{InstructionSet, Pattern, Rule};

/// If the `soup` settles, the census and the cells at a late generation. Also says whether the fast path was enough.
fn outcome(runner: &mut SoupRunner, soup: &Soup) -> (Option<(Census, Soup)>, bool) {
    let ending = runner.try_out(soup, Policy::Usual, Stop::default()).unwrap();
    let Ending::Settled(ash, is_quick) = &ending else { return (None, false) };
    let mut cells = Vec::from_iter(cells_at(&ash.objects, 100_000 - ash.age as i64));
    cells.sort_unstable();
    (Some((runner.census(&ending, Stop::default()).unwrap(), cells)), *is_quick)
}

/// Gives how many of the `soups` the fast path settled.
fn compare(rule: &Rule, instructions: InstructionSet, soups: impl Iterator<Item = Vec<(i64, i64)>>) -> usize {
    let [mut with, mut without] = [(); 2].map(|()| SoupRunner::new(rule, instructions).unwrap());
    without.quick = None;
    let is_quick = |places: &Vec<(i64, i64)>| {
        let soup = places.iter().map(|&(x, y)| Cell { x, y, state: 1 }).collect();
        let (first, is_quick) = outcome(&mut with, &soup);
        assert!(first == outcome(&mut without, &soup).0, "{rule} {places:?}");
        is_quick
    };
    soups.filter(is_quick).count()
}

#[test]
fn both_ways_leave_the_same_ash() {
    let soups = |symmetry: &str, count: usize| {
        let symmetry: Symmetry = symmetry.parse().unwrap();
        (0..count).map(move |number| symmetry.soup(&format!("both{number}")))
    };
    for (rule, symmetry, count) in [
        ("Life", "C1", 600),
        ("Life", "D8_1", 100),
        ("Life", "1x256", 50),
        ("B3/S2-i34q", "C1", 150),
        ("B2/S34H", "C1", 100),
        ("B017/S01", "C1", 20),
    ] {
        let quick = compare(&rule.parse().unwrap(), InstructionSet::detect(), soups(symmetry, count));
        assert!(100 * quick >= 90 * count, "{rule} {symmetry}: {quick}");
    }
    for instructions in InstructionSet::available() {
        for rule in ["Life", "B3678/S34678"] {
            assert_eq!(compare(&rule.parse().unwrap(), instructions, soups("C1", 12)), 12);
        }
    }
}

/// Each ship is far enough from its target to be taken off the board, and then hits it, grazes it or misses it.
#[test]
fn a_ship_is_put_back_for_whatever_it_meets() {
    let cells = |name: &str, turns: i32, (x, y): (i64, i64)| {
        let pattern = Pattern::builtin(name).unwrap().rotated(turns).shifted(x, y);
        Vec::from_iter(world(&pattern).into_keys().map(|(y, x)| (x, y)))
    };
    for (ship, place) in [("glider", (-90, -90)), ("lwss", (150, 0))] {
        for (target, turns) in
            [("block", 0), ("blinker", 0), ("pentadecathlon", 1), ("r-pentomino", 0), ("glider", 2)]
        {
            let soups =
                (-16..=16).map(|lane| [cells(ship, 0, place), cells(target, turns, (0, lane))].concat());
            assert!(compare(&Rule::LIFE, InstructionSet::detect(), soups) > 28, "{ship} at {target}");
        }
    }
}

#[test]
fn totals_of_format_2_are_kept_unless_a_code_may_have_changed() {
    let search = Search::new(&Rule::LIFE, Symmetry::C1, "a").unwrap();
    let (long, wide) =
        (format!("xs1281_{}", "1".repeat(1281)), format!("xs2_1{}{}1", "z".repeat(40), "yz".repeat(6)));
    for (code, is_kept) in [
        ("xs4_33", true),
        ("yl30_1_5_a", true),
        ("zz_LINEAR", false),
        ("PATHOLOGICAL", false),
        ("ov_p30", false),
        (&long, false),
        (&wide, false),
    ] {
        let totals = Totals::from_text(&format!("soups 1\nobject {code} 1 0\n")).unwrap();
        assert_eq!(
            [1, 2, 3].map(|format| search.agrees_with(&totals, format)),
            [false, is_kept, true],
            "{code}"
        );
    }
}
