//! Collisions of gliders, and rewinding them.

use std::collections::{BTreeMap, BTreeSet};

use rpento::analysis::{Collider, Collision};
use rpento::{Control, Pattern};

use crate::analysis::{life, listed, under};
use crate::growth::both;
use crate::{after, cells};

type Cells = BTreeSet<(i64, i64)>;

fn list(collider: Collider) -> Vec<Collision> {
    collider.list(&mut Control::new()).unwrap()
}

fn set(pattern: &Pattern) -> Cells {
    cells(pattern).into_iter().map(|(x, y, _)| (x, y)).collect()
}

fn step(cells: &Cells) -> Cells {
    let mut counts = BTreeMap::<_, u8>::new();
    for (x, y) in cells {
        (0..9).for_each(|at| *counts.entry((x + at % 3 - 1, y + at / 3 - 1)).or_default() += 1);
    }
    counts
        .into_iter()
        .filter(|(place, count)| *count == 3 || *count == 4 && cells.contains(place))
        .map(|(place, _)| place)
        .collect()
}

/// The first time within a `limit` at which the `parts` interact, and each of them then.
fn first_interaction(mut parts: Vec<Cells>, limit: usize) -> Option<(usize, Vec<Cells>)> {
    (0..limit).find_map(|time| {
        let next = Vec::from_iter(parts.iter().map(step));
        let mut apart = Vec::from_iter(next.iter().flatten().copied());
        apart.sort_unstable();
        let has_interacted = !step(&parts.iter().flatten().copied().collect()).into_iter().eq(apart);
        let now = std::mem::replace(&mut parts, next);
        has_interacted.then_some((time, now))
    })
}

fn digest(parts: &[Cells]) -> String {
    Pattern::from_cells(parts.iter().flatten().copied()).digest().unwrap()
}

/// What each of the `collisions` is known by. They must all differ.
fn keys(collisions: &[Collision]) -> BTreeSet<String> {
    let key = |collision: &Collision| {
        let pattern = &collision.pattern.rewound(8).unwrap();
        let parts = pattern
            .objects()
            .unwrap()
            .objects
            .into_iter()
            .map(|object| set(&pattern.cropped(&object.bounds).unwrap()));
        digest(&first_interaction(parts.collect(), 99).unwrap().1)
    };
    let keys = BTreeSet::from_iter(collisions.iter().map(key));
    assert_eq!(keys.len(), collisions.len());
    keys
}

/// The counts are those of the Life Lexicon's entry "2-glider collision".
#[test]
fn two_gliders_collide_in_71_ways() {
    let all = list(Collider::new().threads(3));
    let count = |census: &str| all.iter().filter(|collision| listed(&collision.census) == census).count();
    assert_eq!(
        [all.len(), count(""), count("1 xs4_33"), count("4 xs6_696"), count("1 xs7_178c")],
        [71, 28, 6, 5, 1]
    );
    assert_eq!(all, list(Collider::new().threads(1)));
}

#[test]
fn each_leaves_what_its_pattern_does() {
    let target = life("toad").shifted(1u128 << 70, -9);
    let some = [
        Collider::new(),
        Collider::new().target(target.clone()),
        Collider::new().rule("HighLife".parse().unwrap()),
    ];
    let of_three = list(Collider::new().gliders(3).max_delay(0)).into_iter().step_by(20);
    for Collision { pattern, lifespan, census, .. } in some.into_iter().flat_map(list).chain(of_three) {
        let settled = pattern.lifespan().unwrap().settled.unwrap();
        assert_eq!((Some(settled.lifespan), settled.census), (lifespan, Some(census)));
        assert_eq!(after(&pattern.rewound(1001).unwrap(), 1001), pattern);
    }
    assert!(list(Collider::new().target(target.clone())).iter().all(|one| target.is_subset(&one.pattern)));
}

/// Gliders in each phase and direction, from each place near the `centre` that is so many `cells` back along their way.
fn gliders_from_afar(centre: (i64, i64), reach: i64, cells: i64) -> Vec<Cells> {
    let glider = life("glider");
    let kinds =
        (0..16).map(|kind| after(&glider, kind % 4).shifted(-1 - cells, -1 - cells).rotated(kind / 4));
    let places = Vec::from_iter(
        (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (centre.0 + x, centre.1 + y))),
    );
    kinds.flat_map(|kind| Vec::from_iter(places.iter().map(|&(x, y)| set(&kind.shifted(x, y))))).collect()
}

#[test]
fn a_target_is_hit_in_every_way_that_a_plain_search_finds() {
    for name in ["glider", "boat", "blinker"] {
        // Both start 40 generations before they would be in the same place.
        let target = set(&life(name).rewound(40).unwrap());
        let meetings = gliders_from_afar((1, 1), 6, 10)
            .into_iter()
            .filter_map(|glider| first_interaction(vec![target.clone(), glider], 70));
        // Those that start on top of each other have not come from afar.
        let expected =
            BTreeSet::from_iter(meetings.filter(|(time, _)| *time >= 4).map(|(_, parts)| digest(&parts)));
        assert_eq!(keys(&list(Collider::new().target(life(name)))), expected, "{name}");
    }
}

/// How late a third piece may come. The lists grow quickly with it, so only an optimised build goes far.
const DELAY: usize = if cfg!(debug_assertions) { 1 } else { 2 };

#[test]
fn a_third_piece_comes_in_every_way_that_a_plain_search_finds() {
    let listed = keys(&list(Collider::new().gliders(3).max_delay(DELAY as u64)));
    let (mut in_time, mut too_late) = (0, 0);
    for collision in list(Collider::new()).iter().step_by(35) {
        let pair =
            Vec::from_iter(collision.pattern.rewound(32).unwrap().components().unwrap().iter().map(set));
        let (first, _) = first_interaction(pair.clone(), 99).unwrap();
        let together = Cells::from_iter(pair.iter().flatten().copied());
        for third in gliders_from_afar((3, 3), 6, 8) {
            let Some((joins, _)) = first_interaction(vec![together.clone(), third.clone()], 50) else {
                continue;
            };
            if joins >= first {
                let (_, parts) = first_interaction([pair.clone(), vec![third]].concat(), 99).unwrap();
                assert_eq!(listed.contains(&digest(&parts)), joins <= first + DELAY);
                *if joins <= first + DELAY { &mut in_time } else { &mut too_late } += 1;
            }
        }
    }
    assert!(in_time > 100 && too_late > 100, "{in_time} {too_late}");
}

#[test]
fn three_gliders_collide_in_a_known_number_of_ways() {
    // A program that was written apart from this one, from the definition alone, counted these.
    let lists =
        Vec::from_iter((0..=DELAY as u64).map(|delay| list(Collider::new().gliders(3).max_delay(delay))));
    assert_eq!([lists[0].len(), lists[1].len()], [1476, 4712]);
    // A glider is a target like any other, whether it is hit first or last.
    let with_a_target = Collider::new().gliders(2).target(life("glider"));
    assert_eq!(keys(&list(with_a_target.max_delay(DELAY as u64))), keys(&lists[DELAY]));
}

#[test]
fn a_constellation_has_to_be_made_in_its_own_arrangement() {
    let censuses = |collider: Collider| Vec::from_iter(list(collider).iter().map(|way| listed(&way.census)));
    assert_eq!(censuses(Collider::new().makes("traffic light").clean(true)), ["4 xp2_7"; 3]);
    // A T-tetromino settles into one.
    let ways = censuses(Collider::new().makes_pattern(life("bo$3o!")));
    assert!(ways.contains(&"4 xp2_7, 1 xq4_153".into()) && ways.len() == 6, "{ways:?}");
    // The interchange is six blinkers, with no traffic light among them.
    assert!(
        censuses(Collider::new().makes("blinker")).contains(&"6 xp2_7".into())
            && !ways.contains(&"6 xp2_7".into())
    );
    assert_eq!(censuses(Collider::new().makes("3o2b3o2b3o2b3o!")), [""; 0]);
    assert!(censuses(Collider::new().makes("diehard").clean(true)).iter().all(String::is_empty));
}

#[test]
fn a_refused_rewind_says_what_would_meet_and_how_far_it_can_go() {
    for distance in [6, 1_000_000_000_000i64] {
        let pair = both(&life("glider"), &life("block").shifted(-distance, -distance));
        let message = pair.rewound(1u64 << 50).unwrap_err().to_string();
        let block = format!("the block at (-{distance}, -{distance})");
        assert!(message.contains(&block) && message.contains("the glider at (0, 0)"), "{message}");
        let farthest: i64 =
            message.strip_suffix(" at most").unwrap().rsplit(' ').next().unwrap().parse().unwrap();
        assert!(message.contains(&format!(", {} generations ago", farthest + 1)), "{message}");
        assert!(pair.rewound(farthest).is_ok() && pair.rewound(farthest + 1).is_err());
    }
    let message = under("Life:P20,20", "glider").rewound(100).unwrap_err().to_string();
    assert!(message.contains("and an edge would have met"), "{message}");
}

#[test]
fn what_cannot_collide_is_refused() {
    for (collider, cause) in [
        (Collider::new().gliders(4), "not 4"),
        (Collider::new().makes("xs7_nonsense!"), "xs7_nonsense!"),
        (Collider::new().clean(true), "is not given"),
        (Collider::new().gliders(3).target(life("block")), "not 3"),
        (Collider::new().target(life("r-pentomino")), "must repeat"),
        (Collider::new().target(Pattern::new()), "no live cells"),
        (Collider::new().target(under("Seeds", "block")), "does not fly"),
        (Collider::new().target(life("block")).rule("HighLife".parse().unwrap()), "under the rule B3/S23"),
    ] {
        assert!(collider.list(&mut Control::new()).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn only_what_has_never_met_is_rewound() {
    let salvo = both(&life("glider"), &life("lwss").shifted(0, 20));
    assert_eq!(after(&salvo.rewound(10u64.pow(15) + 1).unwrap(), 10u64.pow(15) + 1), salvo);
    let parting = both(&life("glider"), &life("glider").rotated(2).shifted(-100, -100));
    assert!(
        parting.rewound(150).is_ok()
            && parting.rewound(10u64.pow(12)).unwrap_err().to_string().contains("met")
    );
    assert!(life("r-pentomino").rewound(1).is_err() && life("glider").rewound(-1).is_err());
    assert_eq!(under("Life:T8,8", "glider").rewound(32).unwrap(), under("Life:T8,8", "glider"));
    assert!(under("Life:P8,8", "glider").rewound(32).is_err());
}
