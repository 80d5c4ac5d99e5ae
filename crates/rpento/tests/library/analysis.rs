//! `identify`, `lifespan` and the census.

use std::collections::HashMap;

use rpento::analysis::{Analyser, Census, Kind, Settled};
use rpento::format::Reader;
use rpento::{Control, ErrorKind, Pattern, Universe};

use crate::{after, cells};

pub fn under(rule: &str, source: &str) -> Pattern {
    let reader = Reader::new().rule(rule);
    if source.ends_with('!') {
        reader.read(format!("x = 0, y = 0\n{source}").as_bytes())
    } else {
        reader.load(source)
    }
    .unwrap()
    .remove(0)
    .pattern
}

pub fn life(source: &str) -> Pattern {
    under("Life", source)
}

pub fn settle(pattern: &Pattern) -> Settled {
    pattern.lifespan().unwrap().settled.unwrap()
}

pub fn listed(census: &Census) -> String {
    Vec::from_iter(census.iter().map(|(code, count)| format!("{count} {code}"))).join(", ")
}

#[test]
fn objects_are_identified() {
    for (pattern, kind, start, period, moved, code) in [
        (life("block"), Kind::StillLife, 0, 1, (0, 0), Some("xs4_33")),
        (life("2o$o!"), Kind::StillLife, 1, 1, (0, 0), Some("xs4_33")),
        (life("diehard"), Kind::Empty, 130, 1, (0, 0), Some("xs0_0")),
        (life("10o!"), Kind::Oscillator, 2, 15, (0, 0), Some("xp15_4r4z4r4")),
        (life("lwss").rotated(1).shifted(1u128 << 100, 5), Kind::Spaceship, 0, 4, (0, -2), Some("xq4_6frc")),
        (life("2o50b2o$2o50b2o!"), Kind::StillLife, 0, 1, (0, 0), Some("xs8_33yzy733")),
        (life("3o5000b3o!"), Kind::Oscillator, 0, 2, (0, 0), Some("ov_p2")),
        (under("/2/3", "2B$2A!"), Kind::Spaceship, 0, 1, (0, 1), Some("xq1_03_3")),
        (under("Life:T8,6", "glider"), Kind::Oscillator, 0, 96, (0, 0), None),
        (under("Life:T8,0", "lwss"), Kind::Oscillator, 0, 16, (0, 0), None),
        (under("Life:P3,3", "blinker"), Kind::Oscillator, 0, 2, (0, 0), Some("xp2_7")),
        (under("B017/S01", "xq8_145"), Kind::Spaceship, 0, 8, (0, 4), Some("xq8_145")),
    ] {
        let identity = pattern.identify().unwrap();
        let cycle = identity.cycle.unwrap();
        assert_eq!(
            (identity.kind, cycle.start, cycle.period, (cycle.dx, cycle.dy), cycle.apgcode.as_deref()),
            (kind, start, period, moved, code),
            "{pattern:?}"
        );
    }
    let pulsar = life("pulsar").identify().unwrap().cycle.unwrap();
    assert_eq!(
        (pulsar.name(), pulsar.heat, pulsar.volatility),
        (Some("pulsar"), 128.0 / 3.0, Some(64.0 / 88.0))
    );
    assert!(pulsar.min_population == 48 && pulsar.max_population == 72);
}

#[test]
fn speeds_are_in_lowest_terms() {
    let mut cycle = life("glider").identify().unwrap().cycle.unwrap();
    for (dx, dy, period, speed) in [
        (-2, 0, 4, "c/2 orthogonal"),
        (0, 2, 5, "2c/5 orthogonal"),
        (1, -2, 6, "(2,1)c/6"),
        (3, 3, 3, "c diagonal"),
    ] {
        (cycle.dx, cycle.dy, cycle.period) = (dx, dy, period);
        assert_eq!(cycle.speed().unwrap(), speed);
    }
}

#[test]
fn a_board_repeats_when_a_list_of_all_its_states_says_so() {
    for (case, rule) in
        ["Life:P9,7", "Life:T8,8", "Life:K8*,9", "B36/S23:T12,10", "B0136/S0123:P5,4", "345/2/4:T7,7"]
            .iter()
            .cycle()
            .take(36)
            .enumerate()
    {
        let start = Reader::new()
            .rule(*rule)
            .clip(true)
            .soup(case as u64, 0.4)
            .load("soup:12x12")
            .unwrap()
            .remove(0)
            .pattern;
        let (mut seen, mut universe) = (HashMap::new(), Universe::new(start.clone()).unwrap());
        let expected = (0..).find_map(|now| {
            let earlier = seen.insert(cells(&universe.snapshot().unwrap()), now);
            universe.advance(1).unwrap();
            earlier.map(|earlier| (earlier, now - earlier))
        });
        let cycle = start.identify().unwrap().cycle.unwrap();
        assert_eq!(
            (Some((cycle.start, cycle.period)), settle(&start).lifespan),
            (expected, cycle.start),
            "{case}"
        );
    }
}

#[test]
fn a_limit_gives_no_guess() {
    let within = |generations| Analyser::new().max_generations(generations);
    let kind =
        |name, generations| within(generations).identify(&life(name), &mut Control::new()).unwrap().kind;
    assert_eq!(
        [kind("diehard", 129), kind("diehard", 130), kind("r-pentomino", 1102), kind("r-pentomino", 1103)],
        [Kind::Unknown, Kind::Empty, Kind::Unknown, Kind::Settles]
    );
    for (name, generations) in [("gosper-gun", 6000), ("r-pentomino", 1102), ("acorn", 0)] {
        let fate = within(generations).lifespan(&life(name), &mut Control::new()).unwrap();
        assert_eq!(
            (fate.settled, fate.growth.last()),
            (None, Some(&(generations, after(&life(name), generations).population())))
        );
    }
}

#[test]
fn what_settles_says_so() {
    for name in ["r-pentomino", "acorn", "b-heptomino"] {
        let (identity, settled) = (life(name).identify().unwrap(), settle(&life(name)));
        assert_eq!((identity.kind, identity.is_proven(), identity.repeat), (Kind::Settles, Some(true), None));
        assert_eq!((identity.parts(), identity.generations), (settled.census.as_ref(), settled.lifespan));
    }
}

#[test]
fn separate_oscillators_have_their_combined_period() {
    let side_by_side = |names: &[&str]| {
        let placed = (0..).zip(names).map(|(index, name)| life(name).shifted(60 * index, 0));
        let all = placed.reduce(|all, one| all.union(&one).unwrap()).unwrap();
        Analyser::new().max_generations(200).identify(&all, &mut Control::new()).unwrap()
    };
    // The first of these becomes a pentadecathlon after 2 generations.
    let identity = side_by_side(&["10o!", "tumbler", "figure eight"]);
    let cycle = identity.cycle.unwrap();
    assert_eq!((identity.kind, cycle.start, cycle.period), (Kind::Oscillator, 2, 840));
    let ships = side_by_side(&["lwss", "mwss"]).repeat.unwrap();
    assert_eq!((ships.period, ships.dx.abs()), (4, 2));
}

#[test]
fn a_period_that_is_asked_for_is_checked_with_its_divisors() {
    let period = |source: &Pattern, asked| {
        let identity = Analyser::new().period(asked).identify(source, &mut Control::new()).unwrap();
        identity.repeat.map(|repeat| repeat.period).or(identity.growth.and_then(|growth| growth.period))
    };
    let (late, torus) = (life("10o!"), under("Life:T8,6", "glider"));
    assert_eq!([15, 60, 14, 5].map(|asked| period(&late, asked)), [Some(15), Some(15), None, None]);
    assert_eq!([96, 96_000_000, 48].map(|asked| period(&torus, asked)), [Some(96), Some(96), None]);
    assert_eq!([4, 2].map(|asked| period(&life("lwss"), asked)), [Some(4), None]);
    assert_eq!([90, 20].map(|asked| period(&life("gosper-gun"), asked)), [Some(30), None]);
    assert!(Analyser::new().period(0).identify(&late, &mut Control::new()).is_err());
}

/// The stop comes at each poll in turn, until there is a whole answer.
#[test]
fn a_stop_leaves_what_was_proven_by_then() {
    let (pulsar, mut partly_known) = (life("pulsar"), 0);
    for polls in 0.. {
        let count = std::sync::atomic::AtomicU32::new(0);
        let is_cancelled = || count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= polls;
        let (identity, outcome) =
            Analyser::new().identify_partly(&pulsar, &mut Control::new().cancel_when(&is_cancelled));
        if outcome.is_ok() {
            break;
        }
        let known = (identity.kind, identity.repeat.map(|repeat| repeat.period));
        assert!(
            identity.cycle.is_none() && [(Kind::Unknown, None), (Kind::Oscillator, Some(3))].contains(&known)
        );
        partly_known += usize::from(identity.repeat.is_some());
    }
    assert!(partly_known > 0);
}

#[test]
fn published_lifespans() {
    let r = settle(&life("r-pentomino"));
    assert_eq!((r.peak_population.to_u64(), r.peak_generation), (Some(319), 821));
    assert_eq!(
        listed(&r.census.unwrap()),
        "8 xs4_33, 6 xq4_153, 4 xp2_7, 4 xs6_696, 1 xs5_253, 1 xs6_356, 1 xs7_2596"
    );
    let (b_heptomino, pi, thunderbird) = ("ob2o$3o$bo!", "3o$obo$obo!", "3o2$bo$bo$bo!");
    for (source, lifespan, population) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("diehard", 130, 0),
        (b_heptomino, 148, 28),
        (pi, 173, 55),
        (thunderbird, 243, 46),
        ("glider", 0, 5),
    ] {
        let settled = settle(&life(source));
        assert_eq!((settled.lifespan, settled.population), (lifespan, population.into()), "{source}");
    }
}

/// The population is level for 20,000 generations, and then the two meet, or just miss.
#[test]
fn a_ship_that_is_on_its_way_to_something_has_not_settled() {
    let lifespans = (-9..9).map(|lane| {
        let fate_at = |distance: i64| {
            settle(&life("glider").union(&life("block").shifted(distance + lane, distance)).unwrap())
        };
        let (near, far) = (fate_at(20), fate_at(5020));
        assert_eq!(
            (far.lifespan, far.census),
            (if near.lifespan == 0 { 0 } else { near.lifespan + 20_000 }, near.census)
        );
        far.lifespan
    });
    let hits = lifespans.filter(|&lifespan| lifespan > 0).count();
    assert_eq!(hits, 12);
}

#[test]
fn a_ship_with_a_loose_spark_is_one_object_in_every_phase() {
    let start = under("B3678/S34678", "hashsoup:D2_+1:rv205");
    let census = settle(&start).census.unwrap();
    let (code, _) = census.iter().find(|(code, _)| code.starts_with("xq40_")).unwrap();
    for phase in 0..40 {
        let pair =
            after(&under("B3678/S34678", code), phase).union(&life("block").shifted(900, 900)).unwrap();
        assert_eq!((settle(&pair).lifespan, settle(&pair).census.unwrap().get(code)), (0, 1), "{phase}");
    }
}

#[test]
fn lack_of_memory_or_of_room_is_an_error_and_no_answer() {
    let tight =
        Analyser::new().max_generations(3000).universe_options(Universe::builder().memory_limit(16 << 10));
    assert_eq!(
        tight.lifespan(&life("r-pentomino"), &mut Control::new()).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );
    assert_eq!(after(&life("r-pentomino"), 1u128 << 70).lifespan().unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn the_census_splits_what_merely_lies_close() {
    let queen_bee_shuttle = "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!";
    for (source, expected) in [
        ("2ob2o$2ob2o!", "2 xs4_33"),
        ("bo$3o!", "4 xp2_7"),
        ("2o$o2bo$2b2o!", "1 xs6_39c"),
        ("beacon", "1 xp2_318c"),
        ("2o$2o2$4o$o2bo!", "1 xs10_32qr"),
        ("pulsar", "1 xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
        ("pentadecathlon", "1 xp15_4r4z4r4"),
        (queen_bee_shuttle, "1 xp30_w33z8kqrqk8zzzw33"),
        ("bo5bo$2bo5bo$3o3b3o!", "2 xq4_153"),
    ] {
        assert_eq!(listed(&settle(&life(source)).census.unwrap()), expected, "{source}");
    }
}

#[test]
fn lifespans_under_other_rules_end_where_the_past_stops_fitting() {
    for rule in [
        "B36/S23",
        "B3/S2-i34q",
        "B2/S34H",
        "B017/S01",
        "23/3/3",
        "LifeHistory:P30,30",
        "R2,C0,M1,S6..10,B7..8,NM",
    ] {
        let start = Reader::new().rule(rule).soup(3, 0.5).load("soup:14x14").unwrap().remove(0).pattern;
        let settled = settle(&start);
        assert_eq!(after(&start, settled.lifespan).population(), settled.population, "{rule}");
        assert_eq!(
            [0, 1].map(|early| settle(&after(&start, settled.lifespan - early)).lifespan),
            [0, 1],
            "{rule}"
        );
    }
}

#[test]
fn a_limit_of_generations_is_an_answer_however_much_has_grown() {
    let analyser =
        Analyser::new().max_generations(30_000).universe_options(Universe::builder().memory_limit(64 << 20));
    let fate = analyser.lifespan(&life("spacefiller"), &mut Control::new()).unwrap();
    assert!(fate.settled.is_none() && fate.growth.last().unwrap().0 == 30_000);
}
