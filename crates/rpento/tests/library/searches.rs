//! Searches of soups.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use rpento::analysis::{Search, Settled, Symmetry};
use rpento::format::Reader;
use rpento::{Control, ErrorKind, Pattern, Rule};

use crate::analysis::{life, listed, settle, under};
use crate::growth::{BLOCK_LAYING, GLIDER_PRODUCING, GOSPER, both};
use crate::{after, cells, shape};

fn search(rule: &str, symmetry: &str, soups: u64, threads: usize) -> Search {
    let mut search =
        Search::new(&rule.parse().unwrap(), symmetry.parse().unwrap(), "rpento").unwrap().threads(threads);
    search.run(soups).unwrap();
    search
}

#[test]
fn a_search_is_the_sum_of_its_soups_on_any_number_of_threads() {
    for (rule, symmetry) in [
        ("Life", "C1"),
        ("Life", "D4_x4"),
        ("Life", "iC1_30pct"),
        ("B3678/S34678", "C2_2"),
        ("B017/S01", "C1"),
        ("B3/S23/C4", "D2_+1"),
        ("R2,C0,M1,S6..10,B7..8,NM", "C1"),
        ("R3,C3,M0,S9..14,B13..16,NM", "C2_4"),
        ("R5,C0,M1,S60..121,B60..121,NM", "iC1"),
    ] {
        let search = search(rule, symmetry, 40, 3);
        let fates = Vec::from_iter((0..40).map(|soup| settle(&under(rule, &search.soup_name(soup)))));
        let count = |code: &str, fate: &Settled| fate.census.as_ref().unwrap().get(code);
        for (code, total) in search.totals().census.iter() {
            assert_eq!(fates.iter().map(|fate| count(code, fate)).sum::<u64>(), total, "{rule} {code}");
            let soups = (0..40).filter(|&soup| count(code, &fates[soup as usize]) > 0).take(10);
            assert_eq!(search.totals().samples[code], Vec::from_iter(soups));
        }
        let mut lived = Vec::from_iter((0..).zip(fates.iter().map(|fate| fate.lifespan)));
        lived.sort_by_key(|&(_, lifespan)| std::cmp::Reverse(lifespan));
        assert_eq!(search.totals().longest_lived, lived[..5]);
    }
    assert_eq!(search("Life", "C2_4", 600, 1).totals(), search("Life", "C2_4", 600, 4).totals());
}

#[test]
fn each_object_found_has_its_code_in_any_phase_and_orientation() {
    for search in [search("Life", "C1", 3000, 2), search("Life", "D8_1", 300, 2)] {
        for (turns, (code, _)) in (0..).zip(search.totals().census.iter()) {
            let moved = after(&life(code), turns % 7).rotated(turns);
            let moved = if turns % 3 == 0 { moved.reflected_x() } else { moved };
            assert_eq!(moved.identify().unwrap().cycle.unwrap().apgcode.unwrap(), code);
        }
    }
}

#[test]
fn soups_that_never_settle_are_counted_as_such() {
    let explosive = search("Seeds", "C1", 4, 2);
    let totals = explosive.totals();
    assert_eq!(
        (explosive.is_explosive(), totals.unsettled, &totals.unsettled_samples, listed(&totals.census)),
        (true, 4, &vec![0, 1, 2, 3], "4 zz_EXPLOSIVE".into())
    );
    assert!(!search("HighLife", "C1", 1, 2).is_explosive());
    for rule in ["R9,C0,M1,S6..10,B7..8,NM", "LifeHistory"] {
        assert_eq!(
            Search::new(&rule.parse().unwrap(), Symmetry::C1, "").unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
}

#[test]
fn a_stopped_search_has_the_totals_of_a_shorter_one() {
    let (mut stopped, cancel) =
        (Search::new(&Rule::LIFE, Symmetry::C1, "rpento").unwrap(), AtomicBool::new(false));
    let control =
        &mut Control::new().cancel_flag(&cancel).on_progress(|_| cancel.store(true, Ordering::Relaxed));
    assert_eq!(stopped.run_with(u64::MAX, control).unwrap_err().kind(), ErrorKind::Cancelled);
    stopped.run(7).unwrap();
    assert_eq!(stopped.totals(), search("Life", "C1", stopped.totals().soups, 1).totals());
}

/// The populations are those of lifelib 2.5.6's `hashsoup` of the same text, at the start and 100 generations on.
#[test]
fn soups_are_those_of_catagolue() {
    let populations = Symmetry::all().map(|symmetry| {
        let soup = Pattern::hashsoup(symmetry, "rpento0");
        [&soup, &after(&soup, 100)].map(|pattern| shape(pattern).len())
    });
    assert_eq!(
        Vec::from_iter(populations),
        [
            [117, 27],
            [234, 122],
            [234, 60],
            [234, 256],
            [460, 48],
            [468, 92],
            [232, 78],
            [234, 78],
            [113, 56],
            [446, 100],
            [464, 0],
            [468, 68],
            [460, 64],
            [468, 80],
            [444, 32],
            [452, 64]
        ]
    );
    let seed = |text| Search::new(&Rule::LIFE, Symmetry::C1, text).unwrap().soup_name(11);
    assert_eq!([seed("1"), seed("a")], ["hashsoup:C1:1_11", "hashsoup:C1:a11"]);
}

/// The 256 bits of the square soup, in longer rows.
#[test]
fn an_oblong_soup_has_the_bits_of_the_square_one() {
    let indices = |symmetry: &str, width: i64| {
        let soup = Pattern::hashsoup(symmetry.parse().unwrap(), "rpento0");
        assert!(cells(&soup).iter().all(|&(x, ..)| (0..width).contains(&x)));
        Vec::from_iter(cells(&soup).into_iter().map(|(x, y, _)| y * width + x))
    };
    for (symmetry, width) in [("8x32", 32), ("4x64", 64), ("2x128", 128), ("1x256", 256)] {
        assert_eq!(indices(symmetry, width), indices("C1", 16));
    }
}

fn of_patterns(rule: &str, patterns: &[Pattern]) -> Search {
    let mut search = Search::for_patterns(&rule.parse().unwrap()).unwrap();
    search.run_on(patterns, &mut Control::new()).unwrap();
    search
}

#[test]
fn what_grows_gets_a_code_and_its_trail_is_not_counted() {
    let census = |pattern: Pattern| {
        let search = of_patterns("Life", &[pattern]);
        assert_eq!(search.totals().unsettled, 1);
        search.totals().census.clone()
    };
    let beside_a_pulsar = |name: &str| both(&life(name), &life("pulsar").shifted(-300, 200));
    let pulsar = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
    assert_eq!(listed(&census(beside_a_pulsar("gosper-gun"))), format!("1 {pulsar}, 1 {GOSPER}"));
    // These leave a little debris before they get into their stride, and thousands of cells after.
    for (pattern, code, engines) in [
        (life("hashsoup:C1:rpento11921"), BLOCK_LAYING, 1),
        (life("gpse"), GLIDER_PRODUCING, 1),
        (both(&life("blse"), &life("blse").rotated(2).shifted(200, 200)), BLOCK_LAYING, 2),
    ] {
        let census = census(pattern);
        assert!(census.get(code) == engines && census.get("xs4_33") < 30, "{census:?}");
    }
    let replicator = of_patterns("HighLife", &[under("HighLife", "2b3o$bo2bo$o3bo$o2bo$3o!")]);
    assert_eq!(listed(&replicator.totals().census), "1 zz_REPLICATOR");
}

/// The lifespans and the last populations are those of the Life Lexicon.
#[test]
fn notable_soups_are_counted_apart() {
    // In one of these lanes, the glider and the block destroy each other.
    let dies_late = (0..8).map(|lane| both(&life("glider"), &life("block").shifted(150 + lane, 150)));
    let dies_late = dies_late.into_iter().find(|pattern| settle(pattern).population == 0).unwrap();
    let hundreds = settle(&dies_late).lifespan / 100;
    let search = of_patterns("Life", &[life("diehard"), life("justyna"), dies_late, life("acorn")]);
    let totals = search.totals();
    assert_eq!(listed(&totals.notable), format!("1 megasized_35h, 1 messless_{hundreds}h, 1 methuselah_26k"));
    assert_eq!(
        (&totals.notable_samples["methuselah_26k"], totals.census.get("methuselah_26k")),
        (&vec![1], 0)
    );
    assert!(search.haul().contains("\nmethuselah_26k 1\n"));
}

#[test]
fn given_soups_have_the_totals_of_the_same_soups_from_a_seed() {
    let seeded = search("Life", "C2_4", 300, 2);
    let mut given = Search::for_patterns(&Rule::LIFE).unwrap();
    for numbers in [0..1, 1..200, 200..300] {
        given
            .run_on(&Vec::from_iter(numbers.map(|number| seeded.soup(number))), &mut Control::new())
            .unwrap();
    }
    assert_eq!(given.totals(), seeded.totals());
    for &number in given.totals().samples.values().flatten() {
        assert_eq!(shape(&life(&given.soup_name(number))), shape(&seeded.soup(number)));
    }
    for pattern in [under("HighLife", "glider"), under("Life:T8,8", "glider")] {
        assert_eq!(given.run_on(&[pattern], &mut Control::new()).unwrap_err().kind(), ErrorKind::Invalid);
    }
    assert!(
        given.run(1).is_err()
            && search("Life", "C1", 0, 1).run_on(&[life("glider")], &mut Control::new()).is_err()
    );
    assert_eq!(given.totals().soups, 300);
}

/// The digest, the count of objects and the first line of each table are those of apgsearch 5.43 for these soups.
#[test]
fn a_haul_is_that_of_apgsearch() {
    let haul = search("Life", "C1", 38, 2).haul();
    let head = "@MD5 334f845518ab0f4a0ce4164183483ce5\n@ROOT rpento\n@RULE b3s23\n@SYMMETRY C1\n@NUM_SOUPS 38\n\
                @NUM_OBJECTS 871\n\n@CENSUS TABLE\nxp2_7 265\n";
    assert!(haul.starts_with("@VERSION rpento-") && haul.contains(head), "{haul}");
    assert!(haul.contains("\n\n@SAMPLE_SOUPIDS\nxp2_7 0 2 3 4 5 7 8 9 10 12\n"), "{haul}");
    assert!(search("B3/S2-i34q", "8x32", 1, 1).haul().contains("@RULE b3s2-i34q\n@SYMMETRY 8x32\n"));
}

#[test]
fn what_is_rare_depends_on_the_search() {
    let pulsar = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
    let search = search("Life", "C1", 4000, 2);
    let rare = ["xs4_33", pulsar, "xq4_27deee6"]
        .map(|code| (search.totals().census.get(code) > 0, search.totals().is_rare(code)));
    assert_eq!(rare, [(true, false), (true, false), (true, true)]);
    let given = of_patterns("Life", &[life("pulsar"), life("pulsar"), life("block")]);
    assert_eq!([pulsar, "xs4_33"].map(|code| given.totals().is_rare(code)), [false, true]);
}

#[test]
fn a_soup_may_be_inflated_or_have_another_density() {
    let soup = |symmetry: &str, number: u32| {
        cells(&Pattern::hashsoup(symmetry.parse().unwrap(), &format!("a{number}")))
    };
    for (inflated, plain, times) in
        [("iC1", "C1", 2), ("iiD8_1", "D8_1", 4), ("iC2_4_30pct", "C2_4_30pct", 2)]
    {
        let shrunk = soup(inflated, 0)
            .into_iter()
            .map(|(x, y, state)| (x.div_euclid(times), y.div_euclid(times), state));
        assert_eq!(BTreeSet::from_iter(shrunk), BTreeSet::from_iter(soup(plain, 0)));
        assert_eq!(soup(inflated, 0).len() as i64, times * times * soup(plain, 0).len() as i64);
        assert_eq!(inflated.parse::<Symmetry>().unwrap().to_string(), inflated);
    }
    for (symmetry, expected) in [("C1_0pct", 0..1), ("C1_12.5pct", 3000..3400), ("C1_100pct", 25_600..25_601)]
    {
        assert!(
            expected.contains(&(0..100).map(|number| soup(symmetry, number).len()).sum::<usize>()),
            "{symmetry}"
        );
    }
    assert_eq!(Symmetry::C1.with_density(0.5).unwrap(), Symmetry::C1);
    assert!(
        ["iiiiC1", "C1_101pct", "C1_NaNpct", "C1_pct"].iter().all(|name| name.parse::<Symmetry>().is_err())
    );
}

/// The codes are lifelib 2.5.6's.
#[test]
fn a_code_under_generations_is_lifelibs_and_reads_back() {
    for code in ["xq6_4bmsz011_ak8z2_a", "xs4_33"] {
        let identity = after(&under("B3/S23/C4", code), 5).rotated(1).identify().unwrap();
        assert_eq!(identity.cycle.unwrap().apgcode.unwrap(), code);
    }
    let given = of_patterns("B2/S/C9", &[under("B2/S/C9", "2A$2C$2H!")]);
    assert_eq!(load(&given.soup_name(0)), given.soup(0));
}

fn load(name: &str) -> Pattern {
    Reader::new().load(name).unwrap().remove(0).pattern
}

/// The numbers are from lifelib 2.5.6's `hashsoup` of the same text. Each is the sum of x·y² over the cells, counted from
/// the corner of their box, which no turn or reflection keeps.
#[test]
fn soups_lie_as_lifelibs_do_where_the_rule_could_tell() {
    let moment = |soup: &Pattern| -> i64 {
        let corner = soup.bounding_box().unwrap();
        cells(&soup.shifted(-corner.x, -corner.y)).iter().map(|&(x, y, _)| x * y * y).sum()
    };
    for (rule, symmetry, text, expected) in [
        ("B2/S34H", "C1", "k_abc1", 101_534),
        ("B2/S34H", "C2_4", "k_abc1", 870_821),
        ("B2/S34H", "D4_x1", "k_abc1", 2_531_685),
        ("B2/S34H", "4x64", "k_abc1", 17_372),
        ("W30", "C1", "k_abc1", 101_534),
        ("R1,C2,S1,B2,NW100000001", "C2_2", "k_abc1", 731_255),
        ("R1,C2,S1,B2,NW100000001", "C2_2", "l_abc1", 725_279),
    ] {
        let name = format!("hashsoup:{symmetry}:{text}");
        assert_eq!(moment(&under(rule, &name)), expected, "{rule} {name}");
        let search =
            Search::new(&rule.parse().unwrap(), symmetry.parse().unwrap(), &text[..text.len() - 1]).unwrap();
        assert_eq!(moment(&search.soup(1)), expected, "{rule} {name}");
    }
    let populations = ["C1", "D2_x"].map(|symmetry| {
        after(&under("B2o/S2m34H", &format!("hashsoup:{symmetry}:k_abc1")), 1000).population()
    });
    assert_eq!(populations, [3, 30]);
}

#[test]
fn a_soup_has_only_symmetries_that_its_rule_has() {
    for (rule, allowed) in [("B2/S34H", "C1 C2_1 C2_4 D2_x D4_x1 D4_x4"), ("W30", "C1")] {
        let is_allowed = |symmetry: &Symmetry| {
            let is_searched = Search::new(&rule.parse().unwrap(), *symmetry, "a").is_ok();
            assert_eq!(is_searched, Reader::new().rule(rule).load(format!("hashsoup:{symmetry}:a")).is_ok());
            is_searched
        };
        assert_eq!(
            Vec::from_iter(Symmetry::all().filter(is_allowed).map(|one| one.to_string())).join(" "),
            allowed
        );
    }
}

#[test]
fn a_soups_name_carries_its_rule() {
    for rule in ["Life", "HighLife", "B2-p/S3-m4H", "B3/S2-i34q", "MAPARYBFg", "R1,C2,S2-3,B3,NN"] {
        let seeded = Search::new(&rule.parse().unwrap(), Symmetry::C1, "with:colons").unwrap();
        assert_eq!(load(&seeded.soup_name(7)), seeded.soup(7), "{rule}");
        let given = of_patterns(rule, &[under(rule, "block")]);
        assert_eq!(load(&given.soup_name(0)), given.soup(0), "{rule}");
    }
    // Another rule changes how a named soup evolves, but not its cells.
    let (name, own) = ("hashsoup:B2/S34H:C1:a", load("hashsoup:B2/S34H:C1:a"));
    assert_eq!((cells(&life(name)), life(name).rule()), (cells(&own), &Rule::LIFE));
}

#[test]
fn a_haul_has_lifelibs_name_for_the_rule() {
    let table = "x = 0, y = 0, rule = MyRule\no!\n@RULE MyRule\n@TABLE\nn_states:2\nneighborhood:vonNeumann\n\
                 symmetries:none\n0,1,0,0,0,1\n";
    let spellings = [
        ("B2om/S3op4H", "b2-ps3-m4h"),
        ("B2o/S2m34mpH", "b2os2m34-oh"),
        ("B15/S06H", "b15s06h"),
        ("B017/S01", "b017s01"),
        ("23/3/2", "b3s23"),
        ("R1,C2,S2-3,B3,NM", "b3s23"),
        ("B4/SV", "b4e5c6cn7c8s"),
        ("W30", "W30"),
        ("345/2/4", "g4b2s345"),
        ("R2,C0,S6-9,B7-8", "r2b7t8s7t10"),
        ("R2,C3,S0,6-9,B7,9", "g3r2b000140s0001e0z"),
    ];
    let rules = spellings.map(|(rule, name)| (rule.parse().unwrap(), name));
    for (rule, name) in
        rules.into_iter().chain([(table.parse::<Pattern>().unwrap().rule().clone(), "x2xmyrule")])
    {
        let haul = Search::new(&rule, Symmetry::C1, "a").unwrap().haul();
        assert!(haul.contains(&format!("@RULE {name}\n")), "{haul}");
    }
}

/// Under this rule a line of any length is one still life.
#[test]
fn what_is_too_large_for_catagolue_has_an_ov_code() {
    let diagonal = |length: i64| Pattern::from_cells((0..length).map(|at| (at, at)));
    // Upright, a row takes two characters for each five cells.
    let row = |length: i64| Pattern::from_cells((0..length).map(|x| (x, 0)));
    for (mut pattern, prefix) in [
        (diagonal(198), "xs198_"),
        (diagonal(199), "ov_s199"),
        (row(3200), "xs3200_"),
        (row(3201), "ov_s3201"),
    ] {
        pattern.set_rule("B/S12".parse().unwrap()).unwrap();
        let census = listed(&of_patterns("B/S12", &[pattern]).totals().census);
        assert!(census.starts_with(&format!("1 {prefix}")), "{census}");
    }
}

#[test]
fn what_lifespan_can_settle_is_not_pathological() {
    // A glider takes 80,000 generations to reach the block.
    let late = both(&life("glider"), &life("block").shifted(20_000, 20_000));
    for (rule, soup) in [("tlife", under("tlife", "xp160_ooc2lp2z127563zy8sai")), ("Life", late)] {
        let (settled, search) = (settle(&soup), of_patterns(rule, &[soup]));
        let totals = search.totals();
        assert_eq!(
            (Some(&totals.census), totals.unsettled, &totals.longest_lived[..]),
            (settled.census.as_ref(), 0, &[(0, settled.lifespan)][..])
        );
    }
    let too_late = both(&life("glider"), &life("block").shifted(30_000, 30_000));
    assert_eq!(of_patterns("Life", &[too_late]).totals().census.get("PATHOLOGICAL"), 1);
}
