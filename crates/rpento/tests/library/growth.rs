//! Guns, rakes, puffers, and what grows in other ways.

use proptest::prelude::*;
use rpento::analysis::{Analyser, Growth, Kind, Search};
use rpento::{Control, Pattern};

use crate::analysis::{life, listed, under};
use crate::{after, seeded};

// These are apgsearch 5.43's.
pub const GOSPER: &str = "yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03";
pub const BLOCK_LAYING: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
pub const GLIDER_PRODUCING: &str = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326";

pub fn both(first: &Pattern, second: &Pattern) -> Pattern {
    first.union(second).unwrap()
}

fn growth(pattern: &Pattern) -> Growth {
    pattern.identify().unwrap().growth.unwrap()
}

/// The periods, the speeds and what is emitted are those of the Life Lexicon.
#[test]
fn the_famous_ones_are_proven() {
    const HALF: Option<&str> = Some("c/2 orthogonal");
    const TWELFTH: Option<&str> = Some("c/12 diagonal");
    for (name, kind, period, speed, emits) in [
        ("gosper-gun", Kind::Gun, 30, None, "1 xq4_153"),
        ("simkin-gun", Kind::Gun, 120, None, "1 xq4_153"),
        ("b-52-bomber", Kind::Gun, 104, None, "2 xq4_153"),
        ("space-rake", Kind::Rake, 20, HALF, "1 xq4_153"),
        ("backrake", Kind::Rake, 8, HALF, "1 xq4_153"),
        ("puffer-1", Kind::Puffer, 128, HALF, "4 xp2_7, 1 xs14_39e0e93"),
        // Its blinkers are so close that the trail is one cluster.
        ("blinker-puffer", Kind::Puffer, 8, HALF, "1 xp2_7"),
        ("blse", Kind::Puffer, 288, TWELFTH, "8 xs4_33"),
    ] {
        for pattern in [life(name), after(&life(name), 7).rotated(1).shifted(1u128 << 90, -5)] {
            let growth = growth(&pattern);
            assert_eq!(
                (
                    growth.kind,
                    growth.proven,
                    growth.period,
                    growth.speed().as_deref(),
                    listed(&growth.emits.unwrap())
                ),
                (kind, true, Some(period), speed, emits.into()),
                "{name}"
            );
        }
    }
    for (name, period, code) in
        [("gosper-gun", 30, GOSPER), ("blse", 288, BLOCK_LAYING), ("gpse", 384, GLIDER_PRODUCING)]
    {
        let growth = growth(&life(name));
        assert!(growth.name().is_some());
        assert_eq!((growth.period, growth.apgcode.as_str()), (Some(period), code));
    }
}

#[test]
fn the_start_moves_with_the_pattern() {
    let start = |pattern: &Pattern| growth(pattern).start.unwrap();
    assert_eq!(start(&life("gosper-gun")), 0);
    for pattern in [life("hashsoup:C1:rpento11921"), life("puffer-1")] {
        let first = start(&pattern);
        assert!(first > 10);
        for age in [1, first - 1, first, first + 301] {
            assert_eq!(start(&after(&pattern, age)), first.saturating_sub(age));
        }
    }
}

/// The snake catches one glider as a boat, and the next takes the boat away.
#[test]
fn a_part_that_comes_and_goes_counts_in_the_period() {
    let gun =
        life("2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo5$24bob2o$24b2obo!");
    assert_eq!((growth(&gun).period, listed(&growth(&gun).emits.unwrap())), (Some(240), "2 xq4_153".into()));
}

#[test]
fn other_rules_have_guns_and_puffers_too() {
    let marked = growth(&under("LifeHistory", "gosper-gun"));
    assert_eq!((marked.kind, marked.apgcode.as_str()), (Kind::Gun, GOSPER));
    // This rule is Life with its cells inverted.
    assert_eq!(growth(&under("B0123478/S01234678", "space-rake")).period, Some(20));
    assert_eq!(under("Life:T200,200", "gosper-gun").identify().unwrap().growth, None);
}

#[test]
fn other_growth_says_whether_it_is_proven() {
    let two_sources = both(&life("gosper-gun"), &life("space-rake").rotated(2).shifted(-100, -100));
    let replicator = under("HighLife", "2b3o$bo2bo$o3bo$o2bo$3o!");
    for (pattern, proven, code) in [
        (two_sources, true, "yl60_1_25_"),
        (replicator, false, "zz_REPLICATOR"),
        (life("spacefiller"), false, "zz_QUADRATIC"),
    ] {
        let growth = growth(&pattern);
        assert_eq!(
            (growth.kind, growth.proven, growth.period, growth.emits),
            (Kind::Growing, proven, None, None)
        );
        assert!(growth.apgcode.starts_with(code), "{}", growth.apgcode);
    }
}

#[test]
fn a_gun_has_a_box_and_streams() {
    let streams = |growth: Growth| {
        Vec::from_iter(growth.streams.unwrap().iter().map(|one| (one.dx, one.dy, one.period)))
    };
    // The block and the pulsar are no part of the gun.
    let among_others =
        both(&both(&life("gosper-gun"), &life("pulsar").shifted(0, -20)), &life("block").shifted(0, 12));
    for gun in [life("gosper-gun"), after(&life("gosper-gun"), 1007), among_others] {
        assert_eq!(growth(&gun).size, Some((36.into(), 9.into())));
        assert_eq!(streams(growth(&gun)), [(1, 1, 30)]);
    }
    assert_eq!(growth(&life("gosper-gun").rotated(1)).size, Some((9.into(), 36.into())));
    assert_eq!(streams(growth(&life("b-52-bomber"))), [(-1, -1, 104), (1, 1, 104)]);
    assert_eq!((growth(&life("space-rake")).size, streams(growth(&life("space-rake")))[0].2), (None, 20));
    assert_eq!(growth(&life("puffer-1")).streams, None);
}

#[test]
fn a_gun_is_found_in_any_phase() {
    for (name, period) in [("gosper-gun", 30), ("simkin-gun", 120), ("p60-gun", 60), ("ak-94", 94)] {
        for generation in (0..period + 20).step_by(if period > 30 { 7 } else { 1 }) {
            // The p60 gun takes a period to get under way.
            let later =
                after(&life(name), generation + if name == "p60-gun" { 60 } else { 0 }).rotated(generation);
            for needle in [life(name), after(&life(name), 3), after(&life(name), 100)] {
                assert_eq!(*needle.find(&needle).unwrap().count(), 1, "{name}");
                assert_eq!(*later.find(&needle).unwrap().count(), 1, "{name} {generation}");
            }
        }
    }
}

#[test]
fn the_start_is_the_same_whenever_the_proof_is_found() {
    // This is last disturbed for only a part of a period.
    let pattern = life(
        "3o6bo5bo6b3o$o2bo4b3o3b3o4bo2bo$o7bob2ob2obo7bo$o3bo15bo3bo$o3bo15bo3bo$o5bo2bo5bo2bo5bo$bobo3b2obo3bob2o3bobo$\
         8b2o5b2o10$3b3o6bo5bo6b3o$2bo2bo5b3o3b3o5bo2bo$5bo4b2obo3bob2o4bo$5bo19bo$5bo2bo13bo2bo$5bo2b2o11b2o2bo$\
         4bo3b2o11b2o3bo!",
    );
    let start = growth(&pattern).start.unwrap();
    assert!(start > 100);
    assert_eq!(pattern.lifespan().unwrap().grows_as.unwrap().start, Some(start));
    assert_eq!(growth(&after(&pattern, 30)).start, Some(start - 30));
}

/// The codes that a search counts for `pattern`.
fn searched(pattern: Pattern) -> String {
    let mut search = Search::for_patterns(pattern.rule()).unwrap();
    search.run_on(&[pattern], &mut Control::new()).unwrap();
    listed(&search.totals().census)
}

#[test]
fn parts_that_never_touch_keep_their_own_codes() {
    let gun = life("gosper-gun");
    for oscillator in ["twin-bees-shuttle", "queen-bee-shuttle", "koks-galaxy"] {
        let pair = both(&gun, &life(oscillator).shifted(0, -30));
        assert_eq!((growth(&pair).period, growth(&pair).apgcode.as_str()), (Some(30), GOSPER));
        let code = life(oscillator).identify().unwrap().cycle.unwrap().apgcode.unwrap();
        assert_eq!(searched(pair), format!("1 {code}, 1 {GOSPER}"));
    }
    for generation in [0, 100, 2000] {
        assert_eq!(searched(after(&life("blse"), generation)), format!("1 {BLOCK_LAYING}"));
    }
    for gap in [-20, -5000] {
        let two_guns = both(&gun, &gun.rotated(2).shifted(gap, gap));
        assert_eq!((growth(&two_guns).kind, growth(&two_guns).proven), (Kind::Growing, true));
        assert_eq!(searched(two_guns), format!("2 {GOSPER}"));
    }
}

/// The codes are those of Catagolue's whole fit, which `identify` makes.
#[test]
fn a_short_fit_tells_a_replicator_from_one_that_leaves_a_trail() {
    for (soup, code) in [(1588, "zz_REPLICATOR"), (3974, "zz_REPLICATOR"), (1840, "zz_LINEAR")] {
        assert!(searched(under("HighLife", &format!("hashsoup:C1:rpento{soup}"))).contains(code), "{soup}");
    }
}

#[test]
fn a_search_does_not_take_size_for_an_explosion() {
    let blinkers = (0..400).flat_map(|i| (0..3).map(move |x| (i % 20 * 200 + x, i / 20 * 200)));
    let mut search = Search::for_patterns(&rpento::Rule::LIFE).unwrap();
    search.run_on(&[Pattern::from_cells(blinkers)], &mut Control::new()).unwrap();
    assert_eq!((listed(&search.totals().census), search.soup_name(0)), ("400 xp2_7".into(), "soup 0".into()));
    // The stream will hit the block in the end, so this is only a fit.
    assert!(searched(both(&life("gosper-gun"), &life("block").shifted(100_014, 100_000))).contains(GOSPER));
}

/// Whether `lifespan` proves that `pattern` grows. If it does, each point of its growth is held to a real run.
pub fn is_proven_rightly(pattern: &Pattern) -> bool {
    let fate = Analyser::new().max_generations(3000).lifespan(pattern, &mut Control::new()).unwrap();
    if fate.grows_as.is_none() {
        return false;
    }
    let fate = Analyser::new().max_generations(200_000).lifespan(pattern, &mut Control::new()).unwrap();
    assert!(fate.settled.is_none() && fate.growth.last().unwrap().0 == 200_000);
    for (generation, population) in fate.growth.iter().step_by(9).chain(fate.growth.last()) {
        assert_eq!(after(pattern, *generation).population(), *population, "{generation} {pattern:?}");
    }
    true
}

#[test]
fn nothing_is_proven_while_a_meeting_is_to_come() {
    let far = 10_000;
    let is_proven = |source: &str, other: &Pattern, (x, y): (i64, i64)| {
        is_proven_rightly(&both(&life(source), &other.shifted(x, y)))
    };
    // A block in the stream, a block in the path, and a glider that comes head on.
    for (source, other, (x, y)) in [
        ("gosper-gun", life("block"), (far + 14, far)),
        ("space-rake", life("block"), (far, 10)),
        ("gosper-gun", life("glider").rotated(2), (far + 14, far)),
    ] {
        assert!(!is_proven(source, &other, (x, y)), "{source}");
        // A near miss need not be proven, but must not be proven wrongly.
        let proven = [-100, -30, -9, 9, 30, 100].map(|lane| is_proven(source, &other, (x, y + lane)));
        assert!(proven[0] || proven[5], "{source}");
    }
    // Another gun's stream crosses it.
    assert!(!is_proven("gosper-gun", &life("gosper-gun").reflected_x(), (far, 0)));
}

proptest! {
    #![proptest_config(seeded(if cfg!(debug_assertions) { 12 } else { 24 }))]

    #[test]
    fn a_proof_holds_whatever_is_around(
        source in prop::sample::select(&["gosper-gun", "space-rake", "blinker-puffer", "backrake", "puffer-1"]),
        others in prop::collection::vec(
            (prop::sample::select(&["glider", "lwss", "pulsar", "block", "backrake"]), 0..4, -400..400, -400..400),
            1..3,
        ),
    ) {
        let add = |all: Pattern, &(name, turns, x, y): &(&str, i32, i32, i32)| both(&all, &life(name).rotated(turns).shifted(x, y));
        is_proven_rightly(&others.iter().fold(life(source), add));
    }
}
