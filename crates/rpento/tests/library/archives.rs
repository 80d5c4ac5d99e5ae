//! Zip files.

use std::io::{Cursor, Write};

use rpento::ErrorKind;
use rpento::format::Reader;

const CROSS: &str =
    "@RULE Cross\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_one_pattern_is_read_with_its_rule() {
    let pattern = ("a/p", "x = 1, y = 1, rule = Cross\no!");
    let others =
        [("README.txt", "0,1"), ("init.lua", "g.run()"), ("__MACOSX/._p", "?"), ("Cross.ruel", CROSS)];
    let bytes = zip(&[&others[..], &[("b/Cross.rule", CROSS), pattern]].concat());
    let document = Reader::new().read(&bytes[..]).unwrap().remove(0);
    assert_eq!(crate::after(&document.pattern, 1).population(), 5);
    assert!(document.has_surroundings && document.pattern.rule().own_file().is_some());
}

#[test]
fn any_other_gives_the_cause_and_lists_its_members() {
    let two = zip(&[("d/one.rle", "o!"), ("two.rle", "2o!")]);
    for (bytes, cause, member) in [
        (&two, "2 patterns", "d/one.rle, two.rle"),
        (&zip(&[("a.lua", "g.run()")]), "no pattern", "a.lua"),
        (&zip(&[("a.rle", "x = 1, y = 1, rule = JvN29\no!")]), "not supported", "a.rle"),
    ] {
        let error = Reader::new().read(&bytes[..]).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(&format!("members are {member}")), "{error}");
    }
    for (member, population) in [("one.rle", 1), ("d/one.rle", 1), ("two.rle", 2)] {
        assert_eq!(Reader::new().member(member).read(&two[..]).unwrap()[0].pattern.population(), population);
    }
    assert!(Reader::new().member("three.rle").read(&two[..]).is_err());
    assert!(Reader::new().read(&two[..two.len() - 30]).is_err());
}

#[test]
fn a_member_is_held_to_the_limit_on_text() {
    let bytes = zip(&[("a.rle", &format!("o!{}", "\n".repeat(24 << 20)))]);
    assert_eq!(
        Reader::new().memory_limit(1 << 20).read(&bytes[..]).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );
}

#[test]
fn a_text_file_of_rows_is_a_pattern_and_no_note() {
    let bytes = zip(&[("p.txt", ".O.\n..O\nOOO\n"), ("q.rle", "3o!")]);
    assert_eq!(Reader::new().read(&bytes[..]).unwrap_err().remedy().unwrap().option, "member");
}
