//! Taking a pattern apart, against plain loops over cells.

use std::collections::BTreeSet;

use super::objects::take_apart;
use crate::Pattern;
use crate::analysis::object::{Catalogue, Standard};
use crate::driver::Stop;
use crate::shape::{self, Cell, Surface};
use crate::testing::{GRIDS, Random, World, plainly, world};

/// Whether the sorted `cells` are an object of the `surface` with this `period`, by the definition.
fn is_an_object(cells: &[Cell], period: usize, surface: &Surface, futures: &[World]) -> bool {
    let rule = surface.pattern.rule();
    let alone = Pattern { cells: shape::to_cells(cells), rule: rule.clone(), ..Pattern::new() };
    let phases = Vec::from_iter((0..=period).map(|time| plainly(&alone, time)));
    let is_undisturbed = |time: usize| {
        let viewers = phases[time].keys().flat_map(|&(y, x)| {
            rule.neighbourhood().into_iter().map(move |(dx, dy)| (y - i64::from(dy), x - i64::from(dx)))
        });
        viewers.into_iter().all(|(y, x)| {
            let real = surface
                .locate(Cell { x, y, state: 0 })
                .and_then(|cell| futures[time + 1].get(&(cell.y, cell.x)));
            real == phases[time + 1].get(&(y, x))
        })
    };
    let last = Vec::from_iter(phases[period].iter().map(|(&(y, x), &state)| Cell { x, y, state }));
    shape::displacement(cells, &last).is_some() && (0..period).all(is_undisturbed)
}

/// The groups of cells that touch, by a flood fill across the seams.
fn touching_groups(surface: &Surface) -> Vec<Vec<Cell>> {
    let (mut left, mut groups) = (world(&surface.pattern), Vec::new());
    while let Some((&(y, x), _)) = left.first_key_value() {
        let (mut group, mut to_visit) = (Vec::new(), vec![Cell { x, y, state: 0 }]);
        while let Some(cell) = to_visit.pop() {
            if let Some(state) = surface.locate(cell).and_then(|there| left.remove(&(there.y, there.x))) {
                group.push(Cell { state, ..cell });
                to_visit.extend((0..9).map(|at| cell.shifted(at % 3 - 1, at / 3 - 1)));
            }
        }
        group.sort_unstable();
        groups.push(group);
    }
    groups
}

#[test]
fn all_that_is_found_is_an_object_and_no_plain_one_is_missed() {
    const LONGEST: usize = 4;
    let rules = ["Life", "HighLife", "B3/S2-i34q", "B2/S34H", "Life", "23/3/3", "B0123478/S01234678"];
    let (mut objects_seen, mut rest_seen) = (0, 0);
    for case in 0..rules.len() * GRIDS * 2 {
        let random = &mut Random::new(case as u64);
        let (width, height) = (20 + random.below(30), 20 + random.below(30));
        let (rule, grid) = (rules[case / GRIDS % rules.len()], random.grid(case, width, height));
        let Some(soup) = random.pattern(&(rule.into(), String::new()), &grid, 30, 30) else { continue };
        let mut universe = crate::Universe::new(soup).unwrap();
        universe.advance(random.pick(&[10, 60, 150])).unwrap();
        let surface = Surface::new(&universe.into_pattern().unwrap()).unwrap();
        let futures = Vec::from_iter((0..=LONGEST).map(|time| plainly(&surface.pattern, time)));

        let (objects, rest) = take_apart(
            &surface,
            LONGEST as u64,
            Standard::Undisturbed,
            &mut Catalogue::under(surface.pattern.rule()),
            Stop::default(),
        )
        .unwrap();
        let mut taken = BTreeSet::new();
        for placed in &objects {
            let cells = Vec::from_iter(placed.at(0));
            assert!(is_an_object(&cells, placed.velocity().period, &surface, &futures), "case {case}");
            for cell in surface.rolled_up(cells.into_iter()).unwrap() {
                assert!(futures[0][&(cell.y, cell.x)] == cell.state && taken.insert(cell), "case {case}");
            }
        }
        assert_eq!(rest, futures[0].len() - taken.len(), "case {case}");
        for group in touching_groups(&surface).into_iter().filter(|group| group.len() < 40) {
            if (1..=LONGEST).any(|period| is_an_object(&group, period, &surface, &futures)) {
                assert!(
                    group.iter().all(|&cell| taken.contains(&surface.locate(cell).unwrap())),
                    "case {case}"
                );
            }
        }
        (objects_seen, rest_seen) =
            (objects_seen + objects.len(), rest_seen + futures[0].len() - taken.len());
    }
    assert!(objects_seen > 300 && rest_seen > 1000, "{objects_seen} {rest_seen}");
}
