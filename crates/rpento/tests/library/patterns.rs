//! `Pattern`: cells, transforms, set operations, soups and the built-in names.

use std::collections::BTreeSet;

use proptest::prelude::*;
use rpento::{Edges, Int, Pattern, Rect, Topology};

use crate::{after, cells, shape};

type Points = BTreeSet<(i64, i64)>;

fn points_of(pattern: &Pattern) -> Points {
    cells(pattern).into_iter().map(|(x, y, _)| (x, y)).collect()
}

fn points() -> impl Strategy<Value = Points> {
    let coordinate = || prop_oneof![4 => -6..6i64, 2 => -70..70i64, 1 => -(1i64 << 50)..1 << 50];
    prop::collection::btree_set((coordinate(), coordinate()), 0..60)
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn transforms_move_each_cell(start in points(), dx in -99..99i64, dy in -(1i64 << 40)..1 << 40) {
        let pattern = Pattern::from_cells(start.clone());
        let moved = |to: &dyn Fn(i64, i64) -> (i64, i64)| start.iter().map(|&(x, y)| to(x, y)).collect::<Points>();
        prop_assert_eq!(points_of(&pattern.shifted(dx, dy)), moved(&|x, y| (x + dx, y + dy)));
        prop_assert_eq!(points_of(&pattern.reflected_x()), moved(&|x, y| (-x, y)));
        prop_assert_eq!(points_of(&pattern.reflected_y()), moved(&|x, y| (x, -y)));
        prop_assert_eq!(points_of(&pattern.transposed()), moved(&|x, y| (y, x)));
        prop_assert_eq!(points_of(&pattern.rotated(1)), moved(&|x, y| (-y, x)));
        prop_assert_eq!(points_of(&pattern.rotated(-1)), moved(&|x, y| (y, -x)));
    }

    #[test]
    fn set_operations_are_those_of_sets(a in points(), b in points(), dx in -40..40i64) {
        // The second is shifted into place, so that the two trees do not line up.
        let (first, second) = (Pattern::from_cells(a.clone()), Pattern::from_cells(b.iter().map(|&(x, y)| (x - dx, y))).shifted(dx, 0));
        prop_assert_eq!(points_of(&first.union(&second)?), &a | &b);
        prop_assert_eq!(points_of(&first.intersection(&second)), &a & &b);
        prop_assert_eq!(points_of(&first.difference(&second)), &a - &b);
        prop_assert_eq!(first == second, a == b);
        prop_assert_eq!(second, Pattern::from_cells(b));
    }

    #[test]
    fn a_rectangle_is_listed_in_reading_order(start in points(), x in -70..9i64, y in -70..9i64, width in 0..99i64, height in 0..99i64) {
        for pattern in [Pattern::from_cells(start), Pattern::soup(70, 40, 1, 0.3)?] {
            let rect = Rect::new(x, y, width, height);
            let mut expected: Vec<_> = pattern.cells().filter(|(x, y, _)| rect.contains(x, y)).collect();
            expected.sort_by_key(|(x, y, _)| (y.clone(), x.clone()));
            prop_assert!(expected.iter().all(|(x, y, state)| pattern.get(x, y) == *state));
            prop_assert_eq!(pattern.cells_in(&rect).collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn cells_can_be_set_anywhere_on_the_grid_and_nowhere_else() {
    let (mut pattern, far) = (Pattern::new(), "1e40".parse::<Int>().unwrap());
    pattern.set(&far, -&far, 1).and_then(|()| pattern.set(0, 0, 1)).unwrap();
    assert_eq!(pattern.bounding_box(), Some(Rect::new(0, -&far, &far + 1, &far + 1)));
    assert!(pattern.set(0, 0, 2).is_err());

    let mut board = Pattern::from_rows(&[[0, 1], [0, 0]]).unwrap();
    let snapshot = board.clone();
    assert!(board.set(2, 0, 1).is_err() && board.set(1, 1, 1).is_ok());
    assert_eq!((cells(&board), cells(&snapshot)), (vec![(1, 0, 1), (1, 1, 1)], vec![(1, 0, 1)]));
    assert!(board.set_topology(Topology::bounded(1, 1, Edges::Wrap).unwrap()).is_err());
}

/// Users keep seeds, so these cells must never change.
#[test]
fn soups_are_the_same_for_ever() {
    let soup = |width, height, seed, density| Pattern::soup(width, height, seed, density).unwrap();
    let digest = |pattern: &Pattern| {
        cells(pattern).iter().fold(0i64, |sum, (x, y, _)| (sum * 31 + x * 7 + y) % 1_000_000_007)
    };
    assert_eq!(
        [soup(300, 200, 0, 0.5), soup(300, 200, u64::MAX, 0.3)].each_ref().map(digest),
        [281_013_469, 913_274_030]
    );
    assert_eq!(soup(300, 200, 5, 0.5).intersection(&soup(70, 9, 0, 1.0)), soup(70, 9, 5, 0.5));
    for density in [0.0, 0.01, 0.37, 1.0] {
        assert!((soup(1000, 1000, 1, density).population().to_f64() / 1e6 - density).abs() < 0.002);
    }
}

#[test]
fn the_built_in_patterns_behave_as_they_are_said_to() {
    let named = |name: &str| Pattern::builtin(name).unwrap();
    let periods = [
        ("block", 1),
        ("beehive", 1),
        ("loaf", 1),
        ("boat", 1),
        ("blinker", 2),
        ("toad", 2),
        ("beacon", 2),
        ("pulsar", 3),
    ];
    for (name, period) in periods.into_iter().chain([
        ("pentadecathlon", 15),
        ("glider", 4),
        ("lwss", 4),
        ("mwss", 4),
        ("hwss", 4),
    ]) {
        assert_eq!(
            (1..20).find(|&generations| shape(&after(&named(name), generations)) == shape(&named(name))),
            Some(period),
            "{name}"
        );
    }
    for (name, generations, population) in
        [("R_Pentomino", 1103, 116), ("acorn", 5206, 633), ("diehard", 130, 0), ("gosper-gun", 300, 86)]
    {
        assert_eq!(after(&named(name), generations).population(), population, "{name}");
    }
}

#[test]
fn a_turn_is_refused_exactly_where_it_changes_how_the_cells_evolve() {
    for rule in ["Life:T8+2,8", "B2/S34H", "Life:S8", "Life:K8*+1,8", "Life:K8*,8"] {
        let soup = rpento::format::Reader::new().rule(rule).load("soup:8x8").unwrap().remove(0).pattern;
        for (turns, is_mirrored) in (-1..4).flat_map(|turns| [(turns, false), (turns, true)]) {
            let turn =
                |pattern: &Pattern| pattern.turned(turns, is_mirrored, &rpento::Control::new()).unwrap();
            let place =
                |&(x, y, _): &(i64, i64, u8)| (0..turns.rem_euclid(4)).fold((x, y), |(x, y), _| (-y, x));
            let places = crate::cells(&soup)
                .iter()
                .map(place)
                .map(|(x, y)| (if is_mirrored { -x } else { x }, y))
                .collect::<Vec<_>>();
            assert_eq!(crate::cells(&turn(&soup)), crate::cells(&Pattern::from_cells(places)));
            let evolves_alike = crate::after(&turn(&soup), 3) == turn(&crate::after(&soup, 3));
            assert_eq!(
                soup.check_turn(turns, is_mirrored).is_ok(),
                evolves_alike,
                "{rule} {turns} {is_mirrored}"
            );
        }
    }
}
