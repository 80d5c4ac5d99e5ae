//! `find` and `replace` against plain loops over cells, for every family of rules and every kind of grid.

use std::collections::BTreeMap;

use super::*;
use crate::basics::Area;
use crate::shape;
use crate::testing::{FAMILIES, GRIDS, Random, World, world};

/// A pattern's cells, seen through its topology.
struct Plain {
    pattern: Pattern,
    cells: World,
}

/// The `(phase, orientation, dx, dy)` that takes the needle to a match.
type Placing = (usize, Orientation, i64, i64);

impl Plain {
    fn locate(&self, cell: Cell) -> Option<Cell> {
        let [left, top] = [&self.pattern.grid.x, &self.pattern.grid.y].map(|at| at.to_i64().unwrap());
        let (x, y) = self.pattern.topology().locate(cell.x - left, cell.y - top)?;
        Some(Cell { x: left + x, y: top + y, ..cell })
    }

    fn state(&self, cell: Cell) -> u8 {
        self.locate(cell).and_then(|cell| self.cells.get(&(cell.y, cell.x))).map_or(0, |state| *state)
    }

    /// Tries each cell of each variant on each live cell, and keeps the first way in which each set of cells matches.
    fn find(&self, phases: &[Vec<Cell>], orientations: &[Orientation]) -> BTreeMap<Vec<Cell>, Placing> {
        let (rule, topology, mut found) = (self.pattern.rule(), self.pattern.topology(), BTreeMap::new());
        let touching = shape::touching(rule);
        for (phase, cells) in phases.iter().enumerate().step_by(1 + usize::from(rule.alternates())) {
            for &orientation in orientations {
                let turned = orientation.apply_to_all(cells);
                let fits = |length: i64, side: Option<u64>| side.is_none_or(|side| length as u64 <= side);
                let bounds = shape::bounds(&turned);
                if !fits(bounds.width(), topology.width()) || !fits(bounds.height(), topology.height()) {
                    continue;
                }
                for (&(y, x), own) in
                    self.cells.keys().flat_map(|place| turned.iter().map(move |own| (place, own)))
                {
                    let (dx, dy) = (x - own.x, y - own.y);
                    let is_right = |cell: &Cell| {
                        self.state(cell.shifted(dx, dy)) == shape::state_at(&turned, cell.x, cell.y)
                    };
                    let mut halo =
                        turned.iter().flat_map(|cell| touching.iter().map(|&(x, y)| cell.shifted(x, y)));
                    if turned.iter().all(is_right) && halo.all(|cell| is_right(&cell)) {
                        let mut set = Vec::from_iter(
                            turned.iter().filter_map(|cell| self.locate(cell.shifted(dx, dy))),
                        );
                        set.sort_unstable();
                        set.dedup();
                        if set.len() == turned.len() {
                            found.entry(set).or_insert((phase, orientation, dx, dy));
                        }
                    }
                }
            }
        }
        found
    }
}

/// Some cells, of which one is at (0, 0) and none is above it or to its left. They may be far apart.
fn piece(random: &mut Random, rule: &Rule) -> Vec<Cell> {
    let side = random.pick(&[2, 3, 3, 4, 16, 17, 18, 33, 50, 120]);
    let mut cells = BTreeMap::from([((0, 0), 1)]);
    for _ in 0..random.below(6) {
        let state = if rule.base().is_some() { 3 } else { 1 + random.below(rule.states() - 1) as u8 };
        cells.insert((random.below(side) as i64, random.below(side) as i64), state);
    }
    // With no mark, it would stand for any live cells.
    cells.insert((0, 0), if rule.base().is_some() { 3 } else { 1 });
    cells.into_iter().map(|((y, x), state)| Cell { x, y, state }).collect()
}

fn phases_of(cells: &[Cell], rule: &Rule) -> Vec<Vec<Cell>> {
    as_an_object(cells, rule, Stop::default()).unwrap().map_or(vec![cells.to_vec()], |object| object.phases)
}

#[test]
fn find_and_replace_agree_with_plain_loops() {
    let (mut matches_seen, mut replaced, mut refused) = (0, 0, 0);
    for case in 0..6 * FAMILIES * GRIDS {
        let random = &mut Random::new(case as u64);
        // Life has many more needles with phases.
        let rule = random.rule_text(if case % 3 == 0 { 0 } else { case / GRIDS });
        let [width, height] = [(); 2].map(|()| random.pick(&[4, 7, 31, 64, 65, 150]));
        let grid = random.grid(case + case / GRIDS, width, height);
        let Some(mut blank) = random.pattern(&rule, &grid, 1, 1) else { continue };
        blank.set_generation(0);
        let rule = blank.rule().clone();
        let under_the_rule =
            |cells: &[Cell]| Pattern { cells: shape::to_cells(cells), rule: rule.clone(), ..Pattern::new() };
        let glider = shape::cells_of(&Pattern::builtin("glider").unwrap()).unwrap();
        let [old, new] = [(); 2].map(|()| {
            if rule == Rule::LIFE && random.below(2) == 0 { glider.clone() } else { piece(random, &rule) }
        });

        let is_exact = random.below(5) == 0;
        let (mut phases, mut orientations) = (vec![old.clone()], vec![Orientation::IDENTITY]);
        if !is_exact {
            (phases, orientations) = (phases_of(&old, &rule), Orientation::numbered_under(&rule));
        }
        let mut plain = Plain { pattern: blank, cells: World::new() };
        for _ in 0..(width * height / 60).clamp(1, 30) {
            let phase = if random.below(4) == 0 { &new } else { &phases[random.below(phases.len())] };
            let (orientation, [x, y]) = (
                random.pick(&orientations),
                [width, height].map(|side| random.below(side) as i64 - side as i64 / 2),
            );
            for cell in phase.iter().map(|&cell| orientation.apply(cell).shifted(x, y)) {
                let located = plain.locate(cell);
                plain.cells.extend(located.map(|cell| ((cell.y, cell.x), cell.state)));
            }
        }
        let cells = Vec::from_iter(plain.cells.iter().map(|(&(y, x), &state)| Cell { x, y, state }));
        plain.pattern.cells = shape::to_cells(&cells);

        let (expected, control) = (plain.find(&phases, &orientations), &Control::new());
        let found =
            Finder::new(&under_the_rule(&old)).exact(is_exact).find_in(&plain.pattern, control).unwrap();
        assert_eq!(*found.count(), expected.len(), "case {case}: {rule} {grid}");
        matches_seen += expected.len();
        // Across a twisted seam, or round a tiny grid, there is more than one true way to describe a match.
        let needle_side =
            phases.iter().map(|cells| shape::bounds(cells)).map(|one| one.width() + one.height()).max();
        if plain.pattern.topology().is_twisted()
            || !grid.is_empty() && 2 * needle_side.unwrap() > width.min(height) as i64
        {
            continue;
        }
        let described = |&(phase, orientation, dx, dy): &Placing| {
            let Area { left, top, .. } = shape::bounds(&orientation.apply_to_all(&phases[phase]));
            let corner = plain.locate(Cell { x: left + dx, y: top + dy, state: 0 }).unwrap();
            Match {
                x: corner.x.into(),
                y: corner.y.into(),
                phase: phase as u64,
                orientation: orientation.number(),
            }
        };
        let mut list = Vec::from_iter(expected.values().map(described));
        list.sort();
        assert_eq!(found.list().unwrap(), list, "case {case}: {rule} {grid}");

        let new_object = as_an_object(&new, &rule, Stop::default()).unwrap();
        let pasted = expected.values().flat_map(|&(phase, orientation, dx, dy)| {
            let cells = new_object.as_ref().map_or(new.clone(), |object| object.at(phase as i64).collect());
            Vec::from_iter(
                cells.into_iter().map(|cell| plain.locate(orientation.apply(cell).shifted(dx, dy))),
            )
        });
        let outcome = found.replaced_by(&under_the_rule(&new), control);
        let Some(mut pasted) = pasted.collect::<Option<Vec<_>>>() else {
            assert!(outcome.unwrap_err().to_string().contains("outside the grid"), "case {case}");
            refused += 1;
            continue;
        };
        let mut after = plain.cells.clone();
        expected.keys().flatten().for_each(|cell| _ = after.remove(&(cell.y, cell.x)));
        pasted.sort_unstable();
        after.extend(pasted.iter().map(|cell| ((cell.y, cell.x), cell.state)));
        assert_eq!(world(&outcome.unwrap()), after, "case {case}: {rule} {grid}");
        replaced += expected.len();
    }
    assert!(matches_seen > 2000 && replaced > 500 && refused > 3, "{matches_seen} {replaced} {refused}");
}
