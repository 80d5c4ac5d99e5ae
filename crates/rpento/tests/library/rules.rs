//! Rule strings, grid suffixes and rule files.

use rpento::format::{Format, Reader, Writer};
use rpento::{Edges, ErrorKind, Pattern, Rule, Topology};

use crate::{after, cells, shape};

#[test]
fn every_spelling_has_one_canonical_form() {
    let spellings: &[(&str, &[&str])] = &[
        ("B3/S23", &["b3/s23", "B3S23", "S23/B3", "23/3", "B3 / S32", "life", "B3aceijknqry/S23"]),
        ("B3/S23", &["B3/S2,3", "B3,S2,3", "2,3/3", "B3/S2-3", "Conway's Life"]),
        ("B3/S12345", &["B3/S1-5", "B3/S1..5", "B3/S1,2-4,5"]),
        ("B3/S238", &["EightLife"]),
        ("B2/S", &["B2", "Seeds", "/2"]),
        ("B2345678/S2345678", &["simplified"]),
        ("B3678/S34678", &["day and night"]),
        ("B2/S34H", &["b2/s34h"]),
        ("B13/S012V", &["012/13V"]),
        ("B2-a/S12", &["B2ceikn_S12", "b2-a/s21"]),
        ("B3/S2-i34q", &["B3/S4q32-i"]),
        ("345/2/4", &["B2/S345/4", "B2/S345/C4", "g4b2s345"]),
        ("LifeHistory", &["B3/S23History"]),
        ("B36/S23Super", &["23/36Super"]),
        ("W30", &["w30", "Rule30", "rule 30"]),
        ("B3/S", &["SB3"]),
        ("B2-ac/S", &["B2-a2-c/S", "B2-c22-a/S"]),
        ("B2ac3/S", &["B2a32c/S", "B22ac3-/S"]),
        ("B37/S23", &["drylife"]),
        ("B38/S23", &["Pedestrian Life", "pedestrianlife"]),
        ("B3/S2-i34q", &["tlife", "TLife"]),
        ("/2/3", &["Brian's Brain", "Brian’s brain", "BriansBrain"]),
        ("345/2/4", &["Star Wars", "StarWars"]),
        ("B3/S12345", &["Maze"]),
        ("B36/S125", &["2x2"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["Bosco"]),
        ("B2o/S2m34H", &["b2os2m34h", "B2-mp/S432mH", "2m34/2oH", "B2o/S2m3omp4H"]),
        ("B2/S34H", &["B2omp/S34H"]),
        ("LifeInvestigator", &["B3/S23Investigator"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["r5b34t45s34t58"]),
        ("R2,C4,M1,S6..10,B7..8,NM", &["g4r2b7t8s6t10"]),
        ("R2,C0,S0,6-12,B6-7", &["r2b000060s000fe0z"]),
        ("R2,C3,S6-12,B", &["g3r2b000000s000fe0"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["5,34,45,34,58", "R5,C2,M1,S34..58,B34..45,NM"]),
        ("R2,C0,S6-9,12,B7-8,NN", &["R2,C2,S6-7,8,9,12,B7,8,NN"]),
    ];
    for (canonical, others) in spellings {
        for text in others.iter().chain([canonical]) {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), *canonical, "{text}");
        }
    }
    for (text, canonical) in [
        (":t20", ":T20,20"),
        (":T0,0", ""),
        (":K8,6", ":K8,6*"),
        (":K8*+3,6", ":K8*+1,6"),
        (":S9", ":S9"),
        (":T10+13,5", ":T10+3,5"),
    ] {
        assert_eq!(text.parse::<Topology>().unwrap().to_string(), canonical);
    }
}

#[test]
fn bad_rules_are_refused_with_the_cause() {
    let cases = [
        ("B39/S23", "9"),
        ("B7/S23H", "7"),
        ("B3/S10,12", "neither one count nor a range"),
        ("B3/S5-1", "neither one count nor a range"),
        ("B3/S10-12", "neither one count nor a range"),
        ("B1a/S", "a"),
        ("B2a2-c/S", "both with and without"),
        ("23/3/1", "state"),
        ("B03/S23/4", "B0"),
        ("W31", "even"),
        ("MAPabc", "MAP"),
        ("R501,C0,M1,S1..2,B1..2,NM", "500"),
        ("NoSuchRule", "unknown rule NoSuchRule"),
        ("HihgLife", "HighLife"),
        ("Pedestrain Life", "mean Pedestrian Life"),
        ("Life without Deth", "mean Life without Death"),
        ("B3/S23Histroy", "mean History"),
        ("BoscoHistory", "cannot be added"),
        ("R1,C3,S2,B8,NW111101111,120", "empty space"),
        ("B2a/S2H", "a"),
        ("R1,C2,S3,B4,NW1111", "9 or 18"),
        ("R1,C3,S3,B4,NW111101111,01", "3 hexadecimal digits"),
        ("B3/S23:Q9", "Q"),
        ("B3/S23:T3000000000,5", "2000000000"),
    ];
    for (rule, cause) in cases {
        let error = format!("x = 1, y = 1, rule = {rule}\no!").parse::<Pattern>().unwrap_err();
        assert!(
            error.to_string().replace(',', "").contains(cause) && error.line() == Some(1),
            "{rule}: {error}"
        );
    }
    for rule in ["JvN29", "Nobili32", "B3/S23L", "R2,C2,S3,B4,NL", "R1,C2,S3,B0,NW91110111f"] {
        assert_eq!(rule.parse::<Rule>().unwrap_err().kind(), ErrorKind::Unsupported, "{rule}");
    }
}

#[test]
fn the_runs_may_follow_a_name_of_several_words_on_its_line() {
    let names =
        ["Life", "Life without Death", "Day and Night", "Just Friends:T20,20", "Pedestrian Life History"];
    for (name, runs) in names.into_iter().flat_map(|name| ["bo$2bo$3o!", "b o o!"].map(|runs| (name, runs))) {
        let read = |gap: char| format!("x = 3, y = 3, rule = {name}{gap}{runs}").parse::<Pattern>().unwrap();
        assert_eq!(read(' '), read('\n'), "{name}");
    }
}

/// A cell copies its western neighbour.
const DRIFT: &str = "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n\
    var a={0,1,2}\nvar b={a}\nvar c={a}\na,b,c,b\n@COLORS\n2 10 20 30 a comment\n";

#[test]
fn a_rule_file_is_found_in_each_of_its_places() {
    let (home, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (text, path) = ("x = 2, y = 1, rule = Drift\nAB!\n", home.path().join("drift.rle"));
    std::fs::write(&path, text).unwrap();
    assert!(Pattern::open(&path).unwrap_err().to_string().contains("unknown rule Drift"));

    std::fs::write(elsewhere.path().join("Drift.rule"), DRIFT.replace('\n', "\r\n")).unwrap();
    let by_folder = Reader::new().rules_folder(elsewhere.path()).open(&path).unwrap().remove(0).pattern;
    std::fs::write(home.path().join("Drift.rule"), DRIFT).unwrap();
    for pattern in [by_folder, Pattern::open(&path).unwrap(), format!("{text}{DRIFT}").parse().unwrap()] {
        assert_eq!(cells(&after(&pattern, 1000)), [(1000, 0, 1), (1001, 0, 2)]);
        assert_eq!(pattern.rule().colour(2), Some([10, 20, 30]));
    }
}

#[test]
fn an_embedded_rule_travels_with_its_pattern() {
    let (pattern, folder) =
        (format!("x = 1, y = 1, rule = Drift\nB!\n{DRIFT}").parse().unwrap(), tempfile::tempdir().unwrap());
    after(&pattern, 3).save(folder.path().join("out.rle")).unwrap();
    assert_eq!(cells(&after(&Pattern::open(folder.path().join("out.rle")).unwrap(), 4)), [(7, 0, 2)]);
}

#[test]
fn an_embedded_rule_with_control_characters_reads_back() {
    for stray in ['\x0b', '\x0c', '\u{85}', '\x1b'] {
        let rule = DRIFT.replace(':', &format!(":{stray}"));
        let pattern: Pattern = format!("x = 1, y = 1, rule = Drift\nB!\n{rule}").parse().unwrap();
        let written = Writer::new(Format::Rle).to_text(&pattern).unwrap();
        assert!(!written.contains(stray));
        assert_eq!(cells(&after(&written.parse().unwrap(), 4)), [(4, 0, 2)]);
    }
}

#[test]
fn a_rule_name_is_never_a_path() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    std::fs::write(folder.path().join("Drift.rule"), DRIFT).unwrap();
    for name in
        ["../Drift".to_owned(), "..\\Drift".to_owned(), folder.path().join("Drift").display().to_string()]
    {
        assert!(Reader::new().rules_folder(folder.path().join("inner")).rule(name).load("glider").is_err());
    }
}

/// Each line has a random pattern, and the runs that Golly 5.1 wrote for it some generations later.
#[test]
fn the_families_that_only_golly_5_has() {
    let mut compared = 0;
    for line in include_str!("../data/golly5.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let start: Pattern = case["input"].as_str().unwrap().parse().unwrap();
        let result = format!("x = 0, y = 0, rule = {}\n{}", start.rule(), case["result"].as_str().unwrap());
        let ours = after(&start, case["generations"].as_u64().unwrap());
        assert_eq!(shape(&ours), shape(&result.parse().unwrap()), "{line}");
        compared += 1;
    }
    assert_eq!(compared, 285);
}

/// The results are those of lifelib 2.5.6. Between them the rules have each letter of each count.
#[test]
fn isotropic_hexagonal_rules_agree_with_lifelib() {
    let soup = "b2o$ob5obo$o2b4obo$b2o2bo2bo$3bo2b4o$o3b3obo$2o2bo2b2o$ob5obo!";
    for (rule, result) in [
        ("B2o/S2m34H", "4bobo$4bobo$2bobo2bo$2bo$3bo$4bo3b4o$o4bo2bobo$2b2ob2ob4o$2bo3b3o3bo$4b4o$6b3o!"),
        ("B2m3p4o/S2p3o4mH", "4o4$4bo!"),
        ("B2p3m4p/S2o3m4oH", "bo$3bo2b2o$2bo2bobo$4bo2bo$8bo$o$2o2bo3bo$4b4o!"),
        ("B2o3o4m/S2m3p4pH", "5b2o2$2bo3b2o$bobo6bo$3bo8bo$3bo$o4b2o2b3o$2b5o2b2obo$4bo2bo4bo$4b2o$6b3o!"),
    ] {
        let read = |runs: &str| format!("x = 0, y = 0, rule = {rule}\n{runs}").parse::<Pattern>().unwrap();
        assert_eq!(shape(&after(&read(soup), 2)), shape(&read(result)), "{rule}");
    }
}

/// A two-state table on the four nearest neighbours, with these lines after its settings.
fn table(name: &str, lines: &str) -> String {
    format!("@RULE {name}\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n{lines}\n")
}

const SPREAD: &str = "0,1,0,0,0,1";

/// Golly 3.3 agrees on each of these that it reads. It does not read values in another case, sets in a transition,
/// or sections that are indented.
#[test]
fn tables_are_read_as_in_golly() {
    for (file, population) in [
        (table("T", "0,1,0,0,0,1;"), 5),
        (table("T", "0,1,0,0,0,1 // note: a birth, {here}"), 5),
        (table("T", "010001 a birth"), 5),
        (table("T", "010001\n  @COLORS\n1 0 0 0"), 5),
        (table("T", "VAR a={1}\n0,a,0,0,0,1\nn_states:2"), 5),
        (table("T", "0,{1},0,0,{0, 1},1"), 5),
        (
            table("T", SPREAD)
                .replace("n_states:2", "N_States: 2 in all")
                .replace("vonNeumann", "VONNEUMANN"),
            5,
        ),
        (table("T", "0,1,0,0,0,1\nsymmetries:none"), 2),
        (table("T", "# see @RULE T above!  @RULE U\n0,1,0,0,0,1"), 5),
        (table("T", SPREAD).replace("@TABLE", "There is no\n @TREE and no\n @RULE T\nin here.\n@TABLE"), 5),
        (table("T", SPREAD).replace("@TABLE", "Try\nx = 1, y = 1\no!\n@TABLE"), 5),
        (table("T", SPREAD).replace('\n', "\n  "), 5),
        (table("T", "0,1,0,0,0,0").replace("@TABLE", "@OTHER") + &table("T", SPREAD), 5),
    ] {
        let document =
            Reader::new().read(format!("x = 1, y = 1, rule = T\no!\n{file}").as_bytes()).unwrap().remove(0);
        assert!(
            after(&document.pattern, 1).population() == population && document.warnings.is_empty(),
            "{file}"
        );
        let written = Writer::new(Format::Rle).to_text(&document.pattern).unwrap();
        assert_eq!(written.parse::<Pattern>().unwrap(), document.pattern);
    }
}

#[test]
fn a_users_own_file_beats_a_nickname_but_never_a_notation() {
    let folder = tempfile::tempdir().unwrap();
    let rule_of = |name: &str, file: &str| {
        std::fs::write(folder.path().join(format!("{name}.rule")), file).unwrap();
        let found = Reader::new().rules_folder(folder.path()).parse_rule(name).unwrap().0;
        let pattern = format!("x = 1, y = 1, rule = {name}\no!");
        for text in [format!("{pattern}\n{file}"), format!("[code]{file}[/code]\n[code]{pattern}[/code]")] {
            let embedded: Pattern = text.parse().unwrap();
            assert_eq!(embedded.rule(), &found);
            assert_eq!(Pattern::from_bytes(&embedded.to_bytes().unwrap()).unwrap(), embedded);
        }
        (found.to_string(), found.own_file().is_some())
    };
    for name in ["Fredkin", "seeds", "Life", "HighLifeHistory", "StarWars", "tlife"] {
        assert_eq!(rule_of(name, &table(name, SPREAD)), (name.into(), true));
    }
    for (name, built_in) in [("LifeHistory", "LifeHistory"), ("B3S23", "B3/S23")] {
        assert_eq!(rule_of(name, &table(name, SPREAD)), (built_in.into(), false));
    }
    assert_eq!(rule_of("Seeds", "@RULE Seeds\n@COLORS\n1 9 9 9\n"), ("B2/S".into(), false));
    // Golly's Life.rule is like this: it only spells Life out.
    let life = table(
        "Life",
        "0,1,1,1,0,0,0,0,0,1\n1,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,{0,1},{0,1},{0,1},{0,1},{0,1},{0,1},{0,1},{0,1},0",
    );
    assert_eq!(
        rule_of("Life", &life.replace("vonNeumann", "Moore").replace("rotate4", "permute")),
        ("B3/S23".into(), false)
    );
}

#[test]
fn a_file_of_colours_alone_recolours_the_table_found_after_it() {
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(first.path().join("Drift.rule"), "@RULE Drift\n@COLORS\n2 1 2 3\n").unwrap();
    let reader = Reader::new().rules_folder(first.path()).rules_folder(second.path()).rule("Drift");
    assert!(reader.load("block").unwrap_err().to_string().contains("no @TABLE or @TREE"));
    std::fs::write(second.path().join("Drift.rule"), DRIFT).unwrap();
    let block = reader.load("block").unwrap().remove(0).pattern;
    assert_eq!((after(&block, 5), block.rule().colour(2)), (block.shifted(5, 0), Some([1, 2, 3])));
}

#[test]
fn a_rule_from_a_folder_travels_in_rle() {
    let folder = tempfile::tempdir().unwrap();
    for file in
        [DRIFT, &DRIFT.replace("@RULE Drift", ""), &DRIFT.replace("@RULE Drift", "# Renamed\n@RULE Old")]
    {
        std::fs::write(folder.path().join("Drift.rule"), file).unwrap();
        let block =
            Reader::new().rules_folder(folder.path()).rule("Drift").load("block").unwrap().remove(0).pattern;
        assert_eq!(Writer::new(Format::Rle).to_text(&block).unwrap().parse::<Pattern>().unwrap(), block);
    }
}

#[test]
fn a_grid_is_saved_as_it_is_or_not_at_all() {
    let mut saved = 0;
    for grid in [":T8,8", ":P9,20", ":T10,10", ":P30,12", ":T0,20", ":K20*,20", ":T20+1,20", ":S20", ""] {
        for (rule, format) in
            [("Life", Format::Rle), ("5,34,45,34,58", Format::Rle), ("5,34,45,34,58", Format::Macrocell)]
        {
            let mut pattern = Pattern::builtin("glider").unwrap();
            pattern
                .set_topology(grid.parse().unwrap())
                .and_then(|()| pattern.set_rule(rule.parse()?))
                .unwrap();
            match Writer::new(format).to_text(&pattern) {
                Ok(text) => {
                    assert_eq!(text.parse::<Pattern>().unwrap(), pattern);
                    saved += 1;
                }
                Err(error) => assert!(rule != "Life" && error.to_string().contains(grid), "{error}"),
            }
            assert_eq!(Pattern::from_bytes(&pattern.to_bytes().unwrap()).unwrap(), pattern);
        }
    }
    assert_eq!(saved, 9 + 2 * 3);
}

#[test]
fn a_mirrored_torus_has_the_opposite_shift() {
    for grid in ["Life:T9+2,8", "Life:T9,8-3"] {
        let soup = Reader::new().rule(grid).load("soup:9x8").unwrap().remove(0).pattern;
        assert_eq!(after(&soup.reflected_x(), 9), after(&soup, 9).reflected_x());
        assert_eq!(after(&soup.rotated(1), 9), after(&soup, 9).rotated(1));
    }
}

#[test]
fn patterns_that_are_equal_evolve_alike() {
    for rule in ["B03/S23", "B03/S238", "B3/S23"] {
        let mut literal: Pattern = "[[0,1,0],[0,0,1],[1,1,1]]".parse().unwrap();
        let mut golly = Pattern::builtin("glider").unwrap();
        golly.bound(Edges::Dead).unwrap();
        [&mut literal, &mut golly]
            .into_iter()
            .for_each(|pattern| pattern.set_rule(rule.parse().unwrap()).unwrap());
        let later = |pattern: &Pattern, generation: u64| {
            let mut later = pattern.clone();
            later.set_generation(generation);
            later
        };
        let all = [later(&literal, 1), later(&golly, 1), later(&golly, 2), literal, golly];
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            assert_eq!(a == b, cells(&after(a, 1)) == cells(&after(b, 1)), "{a:?} and {b:?}");
        }
    }
}

#[test]
fn history_and_super_convert_to_two_states_by_their_live_cells() {
    for (rule, runs, has_boundary) in
        [("LifeHistory", "ABCDEB", false), ("LifeHistory", "ABCFE", true), ("LifeSuper", "GNpA", false)]
    {
        let marked: Pattern = format!("x = 0, y = 0, rule = {rule}:T20,20\n{runs}!").parse().unwrap();
        let live = Vec::from_iter(
            cells(&marked).into_iter().filter(|cell| cell.2 % 2 == 1).map(|(x, y, _)| (x, y, 1)),
        );
        let reader = Reader::new().rule("Life");
        assert_eq!(reader.convert(marked.clone()).is_err(), has_boundary);
        let reader = reader.force(true);
        let written =
            [Format::Rle, Format::Macrocell].map(|format| Writer::new(format).to_text(&marked).unwrap());
        let read = written.map(|text| reader.read(text.as_bytes()).unwrap().remove(0));
        for document in read.into_iter().chain([reader.convert(marked).unwrap()]) {
            assert_eq!(
                (cells(&document.pattern), document.pattern.rule_string()),
                (live.clone(), "B3/S23:T20,20".into())
            );
            assert_eq!(document.warnings.iter().any(|warning| warning.contains("boundary")), has_boundary);
        }
    }
}

#[test]
fn a_grid_that_golly_would_enlarge_is_refused_as_an_option() {
    let error = Reader::new().rule("Bosco:T6,6").load("glider").unwrap_err();
    assert!(error.to_string().contains(":T6,6 for :T10,10"), "{error}");
}

#[test]
fn a_rule_of_wolfram_needs_rows_to_draw_in() {
    let (rules, row) =
        (["W30".parse().unwrap()], Reader::new().rule("W30").load("[[0,1,0]]").unwrap().remove(0));
    let in_a_batch =
        rpento::Batch::new(1, 3, 1).rules(&rules).advance(&mut [0, 1, 0], 1, &mut rpento::Control::new());
    for error in [in_a_batch.unwrap_err(), rpento::Universe::new(row.pattern).unwrap_err()] {
        assert!(error.to_string().contains("only one row"), "{error}");
    }
}
