//! Rules from functions and tables. Python's tests hold their cells to numpy.

use rpento::{Neighbourhood, Rule};

#[test]
fn a_rule_of_two_states_has_its_usual_spelling() {
    let by_counts =
        |kind| Rule::from_counts(2, kind, |centre, counts| counts[1] == 2 + centre).unwrap().to_string();
    let kinds = [Neighbourhood::Moore, Neighbourhood::VonNeumann, Neighbourhood::Hexagonal];
    assert_eq!(kinds.map(by_counts), ["B2/S3", "B2/S3V", "B2/S3H"]);
    let life = [[0, 0, 0, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0, 0, 0, 0]];
    assert_eq!(Rule::from_table(&life).unwrap(), Rule::LIFE);
    let one_side = |_, around: &[u8]| {
        around.iter().sum::<u8>() == 1 && [1, 3, 4, 6].iter().any(|&side| around[side] == 1)
    };
    assert_eq!(Rule::from_function(2, Neighbourhood::Moore, one_side).unwrap().to_string(), "B1e/S1e");
    let from_the_north = Rule::from_function(2, Neighbourhood::VonNeumann, |_, around| around[0]).unwrap();
    assert_eq!(
        from_the_north,
        Rule::from_map(&Vec::from_iter((0..512).map(|square| square >> 7 & 1))).unwrap()
    );
}

#[test]
fn a_saved_rule_does_the_same_under_the_name_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let own =
        Rule::from_counts(3, Neighbourhood::Hexagonal, |centre, counts| (centre + counts[2]) % 3).unwrap();
    for rule in [own, "B2-a/S12".parse().unwrap()] {
        let path = folder.path().join("Mine.rule");
        rule.save(&path).unwrap();
        let opened: Rule = path.to_str().unwrap().parse().unwrap();
        assert!(opened.acts_like(&rule) && !opened.acts_like(&Rule::LIFE));
        assert!(
            std::fs::read_to_string(path).unwrap().starts_with("@RULE Mine\n")
                && opened.to_string() == "Mine"
        );
    }
    for (rule, name) in
        [("B0/S8", "Dark.rule"), ("Life", "B3S23.rule"), ("Life", "two words.rule"), ("Life", "Mine.rle")]
    {
        assert!(rule.parse::<Rule>().unwrap().save(folder.path().join(name)).is_err(), "{name}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
