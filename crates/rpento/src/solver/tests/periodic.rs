use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

use crate::driver::Stop;
use crate::shape::{self, Cell, Orientation};
use crate::solver::PeriodicSearch;
use crate::solver::lattice::Tables;
use crate::{Control, ErrorKind, Pattern, Rule};

/// An object: its period, its move, its code, and the names of the symmetries that all its phases have.
type Object = (u64, (i64, i64), String, BTreeSet<&'static str>);

/// Rows of bits, with a dead border of two cells around the box.
type Rows = [usize; 10];

fn cells_of(rows: &Rows) -> Vec<Cell> {
    let row = |y: usize| {
        crate::basics::bits::ones(rows[y] as u64).map(move |x| Cell { x: x as i64, y: y as i64, state: 1 })
    };
    (0..rows.len()).flat_map(row).collect()
}

fn code_of(phases: &[Vec<Cell>], rule: &Rule) -> String {
    shape::canonical_code(phases.iter().map(Vec::as_slice), &Orientation::all_under(rule), rule)
}

const SYMMETRIES: [&str; 9] = ["C1", "C2", "C4", "D2|", "D2-", "D2\\", "D2/", "D4+", "D8"];

fn has_symmetry(cells: &[Cell], name: &str) -> bool {
    let is_unchanged_by = |motion: fn(i64, i64) -> (i64, i64)| {
        let mut image = Vec::from_iter(cells.iter().map(|cell| motion(cell.x, cell.y)).map(|(x, y)| Cell {
            x,
            y,
            state: 1,
        }));
        image.sort_unstable();
        shape::displacement(cells, &image).is_some()
    };
    match name {
        "C1" => true,
        "C2" => is_unchanged_by(|x, y| (-x, -y)),
        "C4" => is_unchanged_by(|x, y| (-y, x)),
        "D2|" => is_unchanged_by(|x, y| (-x, y)),
        "D2-" => is_unchanged_by(|x, y| (x, -y)),
        "D2\\" => is_unchanged_by(|x, y| (y, x)),
        "D2/" => is_unchanged_by(|x, y| (-y, -x)),
        "D4+" => has_symmetry(cells, "D2|") && has_symmetry(cells, "D2-"),
        _ => has_symmetry(cells, "D4+") && has_symmetry(cells, "C4"),
    }
}

/// Runs every pattern of a box for up to six generations, and lists those that return without leaving it.
fn by_brute_force(rule: &Rule, width: usize, height: usize) -> BTreeSet<Object> {
    let Tables(tables) = Tables::of(&Pattern { rule: rule.clone(), ..Pattern::new() });
    let step = |rows: &Rows, time: usize| {
        let mut next = Rows::default();
        for (y, x) in (1..height + 3).flat_map(|y| (1..width + 3).map(move |x| (y, x))) {
            let three = |row: usize| (row >> (x - 1)).reverse_bits() >> (usize::BITS - 3);
            next[y] |= usize::from(
                tables[time % 2].get(three(rows[y - 1]) << 6 | three(rows[y]) << 3 | three(rows[y + 1])),
            ) << x;
        }
        next
    };
    let in_the_box = |y: usize| if (2..height + 2).contains(&y) { ((1 << width) - 1) << 2 } else { 0 };
    let mut objects = BTreeSet::new();
    let beat = if rule.alternates() { 2 } else { 1 };
    for (start, bits) in
        (0..beat).flat_map(|start| (1..1usize << (width * height)).map(move |bits| (start, bits)))
    {
        let mut rows: Rows =
            std::array::from_fn(|y| (bits << (2 * width + 2) >> (y * width)) & in_the_box(y));
        let mut phases = vec![cells_of(&rows)];
        for time in 1..=6 {
            rows = step(&rows, start + time - 1);
            if rows == Rows::default() || (0..rows.len()).any(|y| rows[y] & !in_the_box(y) != 0) {
                break;
            } else if time % beat == 0
                && let Some(shift) = shape::displacement(&phases[0], &cells_of(&rows))
            {
                let symmetries =
                    SYMMETRIES.into_iter().filter(|name| has_symmetry(&phases[0], name)).collect();
                let even = Vec::from_iter(phases.into_iter().skip(start).step_by(beat));
                objects.insert((time as u64, shift, code_of(&even, rule), symmetries));
                break;
            }
            phases.push(cells_of(&rows));
        }
    }
    objects
}

fn code_of_found(pattern: &Pattern, period: u64) -> String {
    let beat = if pattern.rule().alternates() { 2 } else { 1 };
    let phase = |time| {
        Vec::from_iter(crate::testing::plainly(pattern, time).into_keys().map(|(y, x)| Cell {
            x,
            y,
            state: 1,
        }))
    };
    code_of(
        &Vec::from_iter((pattern.generation().parity()..period as usize).step_by(beat).map(phase)),
        pattern.rule(),
    )
}

#[test]
fn each_search_lists_just_what_brute_force_does() {
    let (mut listed, mut kinds) = (0, BTreeSet::new());
    for (rule, width, height) in [
        ("B3/S23", 4, 4),
        ("B2/S", 3, 5),
        ("B2-a/S12", 4, 4),
        ("B026/S1", 4, 3),
        ("B012347/S056", 4, 3),
        ("B2/S34H", 4, 4),
        ("B2ce3i/S1e23", 4, 3),
    ] {
        let rule: Rule = rule.parse().unwrap();
        let objects = by_brute_force(&rule, width, height);
        let mut orders = BTreeSet::from_iter(objects.iter().map(|&(period, shift, ..)| (period, shift)));
        orders.extend([(2, (0, 0)), (3, (0, 0)), (4, (0, 0)), (2, (0, 2)), (4, (-1, 1))]);
        orders.remove(&(1, (0, 0)));
        for ((period, (dx, dy)), symmetry) in
            orders.into_iter().flat_map(|order| SYMMETRIES.map(|name| (order, name)))
        {
            let search = PeriodicSearch::new(period, width as u64, height as u64)
                .moving(dx, dy)
                .rule(rule.clone())
                .symmetry(symmetry);
            if search.problems(&search.order(true), Stop::default()).is_err() {
                assert!(rule.is_hexagonal());
                continue;
            }
            let is_wanted =
                |object: &&Object| (object.0, object.1) == (period, (dx, dy)) && object.3.contains(symmetry);
            let expected = Vec::from_iter(BTreeSet::from_iter(
                objects.iter().filter(is_wanted).map(|object| object.2.clone()),
            ));
            // Backtracking, each of the two encodings, and then the portfolio.
            for way in 0..4 {
                let (order, steps, mut found) = (search.order(true), AtomicU64::new(0), Vec::new());
                for problem in search.problems(&order, Stop::default()).unwrap().iter().filter(|_| way < 3) {
                    let member = super::member(2 * way, &steps);
                    let mut run =
                        if way == 0 { problem.backtracking(&member) } else { problem.cdcl(&member) }.unwrap();
                    assert!(run(u64::MAX).unwrap());
                    found.extend(order.take());
                }
                if way == 3 {
                    search
                        .for_each(&mut Control::new(), |pattern| {
                            found.push(pattern);
                            Ok(())
                        })
                        .unwrap();
                }
                let mut codes = Vec::from_iter(found.iter().map(|pattern| code_of_found(pattern, period)));
                codes.sort();
                assert_eq!(codes, expected, "{search:?}, way {way}");
            }
            listed += expected.len();
            kinds.insert(((dx, dy) == (0, 0), symmetry == "C1", expected.is_empty()));
        }
    }
    assert!(listed > 50 && kinds.len() == 8, "{listed} {kinds:?}");
}

#[test]
fn catagolue_s_names_fix_the_centre() {
    let codes = |symmetry: &str| {
        let mut codes = Vec::new();
        let note = |pattern| {
            codes.push(code_of_found(&pattern, 2));
            Ok(())
        };
        PeriodicSearch::new(2, 5, 4).symmetry(symmetry).for_each(&mut Control::new(), note).unwrap();
        codes.sort();
        codes
    };
    let [blinker, beacon, toad, clock] = ["7", "318c", "7e", "2a54"];
    assert_eq!(codes("C2_1"), [blinker]);
    assert_eq!(codes("C2_4"), [clock, beacon, toad]);
    assert_eq!(codes("d4_x4"), [beacon]);
    assert_eq!(codes("D2"), [beacon, blinker]);
    assert!(codes("C2_2").is_empty() && codes("D2_+2").is_empty());
}

#[test]
fn what_cannot_be_asked_is_refused() {
    let kind = |search: PeriodicSearch| search.find(&mut Control::new()).unwrap_err().kind();
    assert_eq!(kind(PeriodicSearch::new(1, 4, 4)), ErrorKind::Invalid);
    assert_eq!(kind(PeriodicSearch::new(2, 0, 4)), ErrorKind::Invalid);
    assert_eq!(kind(PeriodicSearch::new(2, 4, 4).symmetry("D3")), ErrorKind::Invalid);
    assert_eq!(kind(PeriodicSearch::new(2, 4, 4).rule("B2/S/C3".parse().unwrap())), ErrorKind::Unsupported);
    assert_eq!(kind(PeriodicSearch::new(u64::MAX, u64::MAX, u64::MAX)), ErrorKind::OutOfMemory);
    assert_eq!(PeriodicSearch::new(4, 4, 4).moving(i64::MIN, 0).find(&mut Control::new()).unwrap(), None);
}
