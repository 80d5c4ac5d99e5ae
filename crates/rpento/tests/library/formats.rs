//! Reading what was written, and refusing what cannot be.

use proptest::prelude::*;
use rpento::format::{Format, Reader, Writer};
use rpento::{Edges, ErrorKind, Int, Pattern};

use crate::{after, cells, shape};

fn round_trip(pattern: &Pattern, format: Format) -> Pattern {
    let mut bytes = Vec::new();
    Writer::new(format).write(pattern, &mut bytes).unwrap();
    let reader =
        if format.holds_rule() { Reader::new() } else { Reader::new().rule(pattern.rule().to_string()) };
    let document = reader.read(&bytes[..]).unwrap().remove(0);
    assert_eq!(document.format, format);
    document.pattern
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn two_state_patterns_survive_every_format(
        width in prop_oneof![1..10u64, 60..70u64, 120..200u64], height in 1..40u64, seed: u64, density in 0.02..1.0, dx in -99..99, dy in -99..99,
    ) {
        let mut soup = Pattern::soup(width, height, seed, density)?;
        soup.set(0, 0, 1)?;
        for format in [Format::Rle, Format::Macrocell, Format::Life106] {
            prop_assert_eq!(round_trip(&soup.shifted(dx, dy), format), soup.shifted(dx, dy));
        }
        prop_assert_eq!(shape(&round_trip(&soup, Format::Cells)), shape(&soup));
        soup.bound(Edges::Dead)?;
        for format in [Format::Json, Format::Csv, Format::Pbm, Format::Npy] {
            prop_assert_eq!(&round_trip(&soup, format), &soup);
        }
    }

    #[test]
    fn runs_are_read_however_they_are_broken_into_lines(runs in prop::collection::vec(("([1-9]{0,1}|9|[1-9][0-9])", "\n?", "[bo]\n?|[bo]|[bo]|[bo]"), 1..400), is_tidy: bool) {
        let text: String = runs.iter().flat_map(|(count, gap, cell)| [&count[..if is_tidy { count.len().min(1) } else { count.len() }], if is_tidy { "" } else { gap }, cell]).collect();
        let length = |count: &str| count[..if is_tidy { count.len().min(1) } else { count.len() }].parse().unwrap_or(1);
        let row = runs.iter().flat_map(|(count, _, cell)| std::iter::repeat_n(cell.starts_with('o'), length(count)));
        let expected = Pattern::from_cells((0..).zip(row).filter(|(_, is_alive)| *is_alive).map(|(x, _)| (x, 0)));
        for width in [0, 40_000] {
            prop_assert_eq!(&format!("x = {width}, y = 1\n{text}!").parse::<Pattern>()?, &expected);
        }
    }

    #[test]
    fn states_survive_the_formats_that_have_them(states in prop::collection::vec((0..70, 0..40, 1..=255u8), 1..200)) {
        let mut pattern: Pattern = "x = 0, y = 0, rule = 23/3/256\n!".parse()?;
        states.into_iter().try_for_each(|(x, y, state)| pattern.set(x, y, state))?;
        for format in [Format::Rle, Format::Macrocell] {
            prop_assert_eq!(&round_trip(&pattern, format), &pattern);
        }
        for format in [Format::Json, Format::Csv, Format::Npy] {
            prop_assert_eq!(shape(&round_trip(&pattern, format)), shape(&pattern));
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused(format in 0..8usize, damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let format = ["rle", "cells", "life106", "mc", "json", "csv", "pbm", "npy"][format].parse()?;
        let mut bytes = Vec::new();
        Writer::new(format).write(&Pattern::builtin("gosper-gun").unwrap(), &mut bytes)?;
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        match Reader::new().memory_limit(1 << 20).read(&bytes[..]) {
            Ok(documents) => prop_assert_eq!(&cells(&round_trip(&documents[0].pattern, Format::Macrocell)).len(), &cells(&documents[0].pattern).len()),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}

#[test]
fn names_comments_and_generations_survive_a_run() {
    let start: Pattern =
        "#CXRLE Pos=5,-7 Gen=10\n#N Glider\n#O Richard Guy\n#C It moves. ½\nx = 3, y = 3\nbo$2bo$3o!"
            .parse()
            .unwrap();
    let far = after(&start, "1e30".parse::<Int>().unwrap());
    for format in [Format::Rle, Format::Macrocell] {
        let back = round_trip(&far, format);
        assert_eq!(
            (&back, back.name(), back.generation()),
            (&far, Some("Glider"), &("1e30".parse::<Int>().unwrap() + 10))
        );
        assert_eq!(back.comments(), ["Author: Richard Guy", "It moves. ½"]);
    }
}

#[test]
fn a_huge_pattern_is_written_as_a_tree_or_not_at_all() {
    let huge = after(&Pattern::builtin("gosper-gun").unwrap(), 6_000_000_000_000u64);
    assert_eq!(round_trip(&huge, Format::Macrocell), huge);
    for format in [Format::Rle, Format::Life106, Format::Cells, Format::Csv] {
        let error = Writer::new(format).to_text(&huge).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains(".mc"), "{error}");
    }
}

#[test]
fn a_matrix_comes_back_as_it_was_spelt() {
    for text in [
        "[[0,1],[1,1]]\n",
        "[[0, 1], [1, 1]]\n",
        "{{0,1},{1,1}}\n",
        "0;1\n1;1\n",
        "0\t1\n1\t1\n",
        "0 1\n1 1\n",
        "01\n11\n",
    ] {
        let document = Reader::new().read(text.as_bytes()).unwrap().remove(0);
        assert_eq!(cells(&document.pattern), [(1, 0, 1), (0, 1, 1), (1, 1, 1)]);
        assert_eq!(Writer::like(&document).to_text(&document.pattern).unwrap(), text);
    }
}

#[test]
fn a_slip_in_a_matrix_never_costs_a_row_or_a_column() {
    for (text, line) in [
        ("0,1\n#N/A,0\n1,1", 2),
        ("0,1,#NV\n0,0,#NV", 1),
        ("01O\n001\n111", 1),
        ("0,1,0,x\n0,0,1", 1),
        ("0,1 0\n0,0,1", 1),
        ("0 1O\n0 0 1", 1),
    ] {
        assert_eq!(text.parse::<Pattern>().unwrap_err().line(), Some(line), "{text}");
    }
    assert_eq!(
        "# saved 2001-01-01\nBoard number 1\n0,1 # one\n1,1\n".parse::<Pattern>().unwrap().to_rows().unwrap(),
        [[0, 1], [1, 1]]
    );
}

#[test]
fn the_rule_tables_of_mcell() {
    let read = |table: &str| {
        format!("#MCell 4.20\n#GAME Rules table\n#RULE {table}\n#L ABCDEFGHI\n").parse::<Pattern>().unwrap()
    };
    assert_eq!(read("1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1").rule_string(), "B3/S23");
    let history = read("1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2,");
    assert_eq!(history, "x = 9, y = 1, rule = LifeHistory\nABEDCFADA!".parse().unwrap());
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.cells");
    std::fs::write(&path, "precious").unwrap();
    assert!("x = 1, y = 1, rule = /2/3\nB!".parse::<Pattern>().unwrap().save(&path).is_err());
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
        ("precious", 1)
    );
}

#[test]
fn the_bytes_of_a_pattern_hold_all_of_it() {
    let stored = b"rpento pattern 1\nmatrix 5 -7 wrap 3 2\n\nB03/S23\n[M2]\n#R /2/2\n#G 9\n#C Name: x\n*$\n4 0 0 0 1\n\x0c\n";
    assert!(Pattern::from_bytes(stored).is_err(), "the cell is outside the grid");
    let stored = String::from_utf8_lossy(stored).replace("5 -7", "-1 0");
    let pattern = Pattern::from_bytes(stored.as_bytes()).unwrap();
    assert_eq!(
        (pattern.to_rows().unwrap(), pattern.rule_string(), pattern.name()),
        (vec![vec![0, 0, 0], vec![0, 1, 0]], "B03/S23:T3,2".into(), Some("x"))
    );
    let ruled = "x = 1, y = 1, rule = R:K5*,4\nB!\n@RULE R\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,2,0,1\n";
    for pattern in [
        pattern,
        ruled.parse().unwrap(),
        "[[],[]]".parse().unwrap(),
        Pattern::builtin("acorn").unwrap().shifted(u128::MAX, 3),
    ] {
        let again = Pattern::from_bytes(&pattern.to_bytes().unwrap()).unwrap();
        assert_eq!(
            (after(&again, 3), again.generation(), again.comments()),
            (after(&pattern, 3), pattern.generation(), pattern.comments())
        );
    }
}

#[test]
fn a_board_with_no_cells_is_not_written_as_an_infinite_one() {
    let nothing: Pattern = "[[],[]]".parse().unwrap();
    assert_eq!(Writer::new(Format::Json).to_text(&nothing).unwrap(), "[[],[]]\n");
    assert_eq!(Writer::new(Format::Rle).to_text(&nothing).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_lost_first_cell_is_not_the_corner_of_a_labelled_table() {
    assert_eq!(",1,0\n0,0,1\n1,1,1\n".parse::<Pattern>().unwrap_err().line(), Some(1));
    for labels in [",0,1", ",a,b", ",10,20"] {
        let table: Pattern = format!("{labels}\n0,0,1\n1,1,1\n").parse().unwrap();
        assert_eq!(table.to_rows().unwrap(), [[0, 1], [1, 1]]);
    }
}

/// The codes are those that lifelib 2.5.6 gives to a domino under these rules, some generations on.
#[test]
fn the_generations_codes_of_lifelib() {
    let read = |code: &str, rule: &str| Reader::new().rule(rule).load(code).map(|mut all| all.remove(0));
    for (code, generations) in [("55_22_22", 1), ("4hh4_0ee_0aa", 2), ("6090906_066966_060906", 3)] {
        let expected = after(&read("2o!", "g4b2s345").unwrap().pattern, generations);
        let found = read(&format!("xp2_{code}"), "g4b2s345").unwrap();
        assert!([shape(&expected), shape(&expected.transposed())].contains(&shape(&found.pattern)), "{code}");
        assert!(found.warnings.is_empty());
    }
    // Numbers that lifelib would not write are the states themselves.
    for (code, rule, states) in
        [("xq1_1_2", "/2/3", [1, 2]), ("xq1_1_2", "/2/4", [1, 3]), ("xq1_3_2", "/2/4", [1, 3])]
    {
        let found = read(code, rule).unwrap();
        assert_eq!(cells(&found.pattern), [(0, 0, states[0]), (0, 1, states[1])]);
        assert!(found.warnings.is_empty());
    }
    assert!(read("xq1_1_0_2", "/2/4").unwrap_err().to_string().contains("state 4"));
}
