//! Rule strings, grid suffixes and rule files.

use rpento::format::Reader;
use rpento::{ErrorKind, Pattern, Rule, Topology};

use crate::{after, cells};

#[test]
fn every_spelling_has_one_canonical_form() {
    let spellings: &[(&str, &[&str])] = &[
        ("B3/S23", &["b3/s23", "B3S23", "S23/B3", "23/3", "B3 / S32", "life", "B3aceijknqry/S23"]),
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
        ("W30", &["w30"]),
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
        ("B1a/S", "a"),
        ("23/3/1", "state"),
        ("B03/S23/4", "B0"),
        ("W31", "even"),
        ("MAPabc", "MAP"),
        ("R501,C0,M1,S1..2,B1..2,NM", "500"),
        ("NoSuchRule", "unknown rule NoSuchRule"),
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
    for rule in ["LifeInvestigator", "JvN29", "Nobili32", "R2,C2,S3,B4,NL", "R1,C2,S3,B4,NW111101111"] {
        assert_eq!(rule.parse::<Rule>().unwrap_err().kind(), ErrorKind::Unsupported, "{rule}");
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
        let written = rpento::format::Writer::new(rpento::format::Format::Rle).to_text(&pattern).unwrap();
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
