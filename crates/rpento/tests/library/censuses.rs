//! Censuses on bounded grids and on hexagons, long periods, and patterns with marks.

use std::collections::{BTreeMap, BTreeSet};

use rpento::analysis::{Analyser, Kind, Search, Symmetry};
use rpento::format::Reader;
use rpento::{Control, Pattern, Rule, Universe};

use crate::analysis::{life, listed, settle, under};
use crate::{after, cells};

type Counts = BTreeMap<String, u64>;
type Place = (i64, i64);

fn census_of(pattern: &Pattern) -> Option<Counts> {
    Some(settle(pattern).census?.iter().map(|(code, count)| (code.to_owned(), count)).collect())
}

fn places(pattern: &Pattern) -> BTreeSet<Place> {
    cells(pattern).into_iter().map(|(x, y, _)| (x, y)).collect()
}

/// These places, wrapped onto a torus whose corner is (0, 0).
fn on_a_torus(places: impl IntoIterator<Item = Place>, (width, height): Place, rule: &Rule) -> Pattern {
    let mut states = vec![0; (width * height) as usize];
    places
        .into_iter()
        .for_each(|(x, y)| states[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] = 1);
    let mut torus = Pattern::from_states(&states, width as usize, height as usize, rule).unwrap();
    torus.bound(rpento::Edges::Wrap).unwrap();
    torus
}

/// The census of a `torus` that is in its cycle, by brute force. It is cut open at every place, and the cut is good if
/// the plane then does for a whole `period` what the torus does. `None` if there is no good cut.
fn census_by_cutting(torus: &Pattern, size @ (width, height): Place, period: u64) -> Option<Counts> {
    (0..width).flat_map(|x| (0..height).map(move |y| (x, y))).find_map(|(dx, dy)| {
        let mut torus =
            on_a_torus(places(torus).into_iter().map(|(x, y)| (x + dx, y + dy)), size, torus.rule());
        let mut plane = Pattern::from_cells(places(&torus));
        plane.set_rule(torus.rule().clone()).unwrap();
        let start = plane.clone();
        for _ in 0..period.max(4) {
            (torus, plane) = (after(&torus, 1), after(&plane, 1));
            if plane.population() != torus.population()
                || on_a_torus(places(&plane), size, torus.rule()) != torus
            {
                return None;
            }
        }
        census_of(&start).filter(|_| settle(&start).lifespan == 0)
    })
}

#[test]
fn a_torus_has_the_brute_force_census_under_every_shift() {
    let (mut by_cutting, mut without) = (0, 0);
    for (seed, (rule, size)) in (0..120).zip(
        [
            ("Life", (3, 4)),
            ("Life", (4, 4)),
            ("Life", (5, 6)),
            ("HighLife", (7, 6)),
            ("Life", (9, 8)),
            ("B2/S34H", (8, 7)),
            ("Life", (13, 12)),
        ]
        .into_iter()
        .cycle(),
    ) {
        let soup = Pattern::soup(size.0 as u64, size.1 as u64, seed, 0.4).unwrap();
        let start = on_a_torus(places(&soup), size, &rule.parse().unwrap());
        let cycle = start.identify().unwrap().cycle.unwrap();
        let ash = after(&start, cycle.start);
        let census = census_of(&start);
        for (dx, dy) in
            (0..size.0).flat_map(|x| (0..size.1).map(move |y| (x, y))).filter(|_| ash.population() > 0)
        {
            let shifted =
                on_a_torus(places(&ash).into_iter().map(|(x, y)| (x + dx, y + dy)), size, ash.rule());
            assert_eq!(census_of(&shifted), census, "{rule} {size:?} {seed}, by ({dx}, {dy})");
        }
        match (census_by_cutting(&ash, size, cycle.period), census) {
            (Some(expected), census) => {
                by_cutting += usize::from(!expected.is_empty());
                assert_eq!(census, Some(expected), "{rule} {size:?} {seed}");
            }
            // Every cut passes through some object, so all that can be checked is that no cell is lost.
            (None, Some(census)) => {
                let population =
                    |code: &str, phase| after(&under(rule, code), phase).population().to_u64().unwrap();
                let total = |pick: fn(u64, u64) -> u64| -> u64 {
                    census
                        .iter()
                        .map(|(code, count)| {
                            count * (0..30).map(|phase| population(code, phase)).reduce(pick).unwrap()
                        })
                        .sum()
                };
                assert!((total(u64::min)..=total(u64::max)).contains(&ash.population().to_u64().unwrap()));
            }
            (None, None) => without += 1,
        }
    }
    assert!(by_cutting > 30 && without > 3, "{by_cutting} and {without}");
}

#[test]
fn objects_are_followed_across_every_kind_of_seam() {
    let on = |grid: &str, runs: &str| {
        let pattern: Pattern = format!("x = 0, y = 0, rule = Life:{grid}\n{runs}").parse().unwrap();
        settle(&pattern).census.as_ref().map(listed)
    };
    for (grid, runs, expected) in [
        ("T16,16", "5bo$6bo$4b3o$o14bo$o14bo!", Some("1 xq4_153, 1 xs4_33")),
        ("T8,8", "o6bo7$o6bo!", Some("1 xs4_33")),
        ("T8+2,8", "3b2o7$b2o!", Some("1 xs4_33")),
        ("K8*,8", "b2o7$5b2o!", Some("1 xs4_33")),
        ("K12*,9", "bo$2bo$3o!", Some("1 xq4_153")),
        ("C9,9", "2b2o8$5b2o!", Some("1 xs4_33")),
        ("S9", "4b2o4$o$o!", Some("1 xs4_33")),
        ("T20,0", "bo2bo$o$o3bo$4o!", Some("1 xq4_6frc")),
        ("T0,9", "bo$2bo$3o!", Some("1 xq4_153")),
        // A ring of blocks is blocks, but each row of a ring of cells needs the ring.
        ("T9,8", "2ob2ob2o$2ob2ob2o!", Some("3 xs4_33")),
        ("T8,4", "8o2$8o!", None),
        ("T4,4", "3o!", Some("1 xp2_7")),
        // The halves of an aircraft carrier do not touch, but each needs the other.
        ("T8,8", "6b2o$bo4bo$2o!", Some("1 xs6_39c")),
        ("P2,2", "2o$2o!", Some("1 xs4_33")),
        // A table would have cells born above it on the plane.
        ("P4,4", "4o$o2bo!", None),
    ] {
        assert_eq!(on(grid, runs).as_deref(), expected, "{grid} {runs}");
    }
}

#[test]
fn a_hexagonal_object_has_one_code_in_all_twelve_orientations() {
    let rule: Rule = "B2/S34H".parse().unwrap();
    let mut search = Search::new(&rule, Symmetry::C1, "rpento").unwrap();
    search.run(400).unwrap();
    assert!(search.totals().census.iter().count() > 10);
    for (code, _) in search.totals().census.iter() {
        let mut turned = places(&under("B2/S34H", code));
        for turn in 0..12 {
            turned = turned.into_iter().map(|(x, y)| if turn == 6 { (y, x) } else { (x - y, x) }).collect();
            let mut object = Pattern::from_cells(turned.iter().copied());
            object.set_rule(rule.clone()).unwrap();
            assert_eq!(object.identify().unwrap().cycle.unwrap().apgcode.unwrap(), code);
        }
    }
}

const TWIN_BEES_SHUTTLE: &str = "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!";

#[test]
fn each_cluster_is_proven_by_its_own_period() {
    let shuttle = life(TWIN_BEES_SHUTTLE);
    let code = shuttle.identify().unwrap().cycle.unwrap().apgcode.unwrap();
    let with = |other: Pattern, generations| {
        let analyser = Analyser::new().max_generations(generations);
        analyser.lifespan(&shuttle.union(&other).unwrap(), &mut Control::new()).unwrap().settled
    };
    for phase in [0, 7, 23] {
        let settled = with(after(&life("glider"), phase).shifted(40, 40), 500).unwrap();
        let census = settled.census.unwrap();
        assert_eq!((settled.lifespan, census.get(&code), census.get("xq4_153")), (0, 1, 1));
    }
    // This glider is still on its way to the shuttle.
    assert_eq!(with(life("glider").shifted(-990, -1000), 2000), None);

    // These lie so close that they are one cluster, of period 690.
    let close = life("pentadecathlon").shifted(8, 18).union(&life("glider").shifted(60, 60)).unwrap();
    let census = with(close, 500).unwrap().census.unwrap();
    assert_eq!([census.get(&code), census.get("xp15_4r4z4r4")], [1, 1]);

    // A large population does not shorten the periods that can be found.
    let corners = (0..60).flat_map(|x| (0..60).map(move |y| (4 * x, 4 * y + 100)));
    let blocks =
        Pattern::from_cells(corners.flat_map(|(x, y)| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]));
    let census = with(blocks.union(&life("glider").shifted(400, 0)).unwrap(), 500).unwrap().census.unwrap();
    assert_eq!([census.get(&code), census.get("xs4_33")], [1, 3600]);
}

#[test]
fn a_trail_of_marks_does_not_hide_what_the_live_cells_do() {
    for rule in ["LifeHistory", "LifeSuper"] {
        assert_eq!(under(rule, "glider").identify().unwrap(), life("glider").identify().unwrap());
        assert_eq!(settle(&under(rule, "r-pentomino")), settle(&life("r-pentomino")));
    }
    assert_eq!(settle(&under("LifeSuper", ".I$2.I$3I!")).census.as_ref().map(listed).unwrap(), "1 xq4_153");

    // Where the whole pattern repeats, marks and all, that is the answer.
    let blinker = under("LifeHistory", "blinker").identify().unwrap().cycle.unwrap();
    assert_eq!((blinker.start, blinker.max_population, blinker.apgcode), (1, 5.into(), None));
    assert_eq!(under("LifeSuper", ".M$2.M$3M!").identify().unwrap().cycle.unwrap().apgcode, None);

    let on_a_torus = under("LifeHistory:T16,16", "glider");
    let at_most =
        |generations| Analyser::new().max_generations(generations).identify(&on_a_torus, &mut Control::new());
    assert_eq!(
        [70, 200].map(|generations| at_most(generations).unwrap().kind),
        [Kind::Unknown, Kind::Oscillator]
    );

    // A boundary may stop a ship, so the live cells alone prove nothing.
    let walled =
        Reader::new().read(&b"x = 0, y = 0, rule = LifeHistory\n.A$2.A$3A997$999.3F!"[..]).unwrap().remove(0);
    let soon = Analyser::new().max_generations(200);
    assert_eq!(soon.identify(&walled.pattern, &mut Control::new()).unwrap().kind, Kind::Unknown);
}

#[test]
fn still_lifes_do_not_count_against_the_film_of_an_oscillator() {
    let corners = (0..40).flat_map(|x| (0..40).map(move |y| (5 * x, 5 * y)));
    let blocks = corners.flat_map(|(x, y)| [(x - 1, y), (x, y), (x - 1, y + 1), (x, y + 1)]);
    let torus =
        on_a_torus(blocks.chain(places(&life("pentadecathlon").shifted(250, 250))), (300, 300), &Rule::LIFE);
    let small = Analyser::new().universe_options(Universe::builder().memory_limit(4 << 20));
    let census = small.lifespan(&torus, &mut Control::new()).unwrap().settled.unwrap().census;
    assert_eq!(listed(&census.unwrap()), "1600 xs4_33, 1 xp15_4r4z4r4");
}

#[test]
fn a_pattern_that_grew_for_long_is_still_proven_at_the_end() {
    let gun = life("gosper-gun");
    // The eater is wherever it lets the stream of gliders end.
    let mut eaters = (0..24).map(|at| life("2o$obo$2bo$2b2o!").shifted(618 + at, 610));
    let closed = eaters.find_map(|eater| {
        Some(gun.union(&eater).unwrap()).filter(|both| after(both, 3000) == after(both, 3030))
    });
    let all = closed.unwrap().union(&life(TWIN_BEES_SHUTTLE).shifted(-200, 200)).unwrap();
    let all = all.union(&life("glider").shifted(900, 0)).unwrap();
    for generations in [2700, 3000, 3300, 3600] {
        let fate = Analyser::new().max_generations(generations).lifespan(&all, &mut Control::new()).unwrap();
        assert!(fate.settled.is_some_and(|settled| settled.lifespan > 2000), "{generations}");
    }
}

#[test]
fn a_cluster_with_two_best_splits_has_one_census_in_every_orientation() {
    let cluster = under("B2-a/S12", "4bo$b2obo2$3ob2o$3bo!");
    let censuses = (0..8).map(|turns| {
        census_of(&if turns < 4 { cluster.clone() } else { cluster.transposed() }.rotated(turns))
    });
    let distinct = BTreeSet::from_iter(censuses);
    assert!(distinct.len() == 1 && distinct.first().unwrap().as_ref().unwrap().len() == 2, "{distinct:?}");
}

#[test]
fn a_census_is_never_left_out_for_want_of_memory() {
    let blocks = (0..400).flat_map(|at| places(&life("block").shifted(at % 20 * 5, at / 20 * 5)));
    let torus = on_a_torus(blocks, (100, 100), &Rule::LIFE);
    let outcomes = [16, 18, 19, 22].map(|power| {
        let analyser = Analyser::new().universe_options(Universe::builder().memory_limit(1 << power));
        let fate = analyser.lifespan(&torus, &mut Control::new()).map_err(|error| error.kind())?;
        Ok(listed(&fate.settled.unwrap().census.unwrap()))
    });
    let no_room = || Err(rpento::ErrorKind::OutOfMemory);
    assert_eq!(outcomes, [no_room(), no_room(), no_room(), Ok("400 xs4_33".into())]);
}
