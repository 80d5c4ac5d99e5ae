//! The one way in, and the results as they are serialised.

use rpento::format::{CellList, Input, Reader, Summary};
use rpento::{Pattern, Rule, Universe};
use serde_json::{Value, json, to_string, to_value};

#[test]
fn bytes_may_be_a_name_but_never_a_path() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "3o!").unwrap();
    let read = |input| Reader::new().read_input(input).map(|mut documents| documents.remove(0).pattern);
    assert_eq!(read(Input::from_string(file.path())).unwrap().population(), 3);
    assert!(read(Input::from_bytes(file.path().as_os_str().as_encoded_bytes())).is_err());
    for name in ["glider", "soup:9x7", "hashsoup:C1:a0", "xq4_153", "bo$2bo$3o!"] {
        let line = format!(" {name}\n");
        let from_bytes = Reader::new().read_input(Input::from_bytes(line.as_bytes())).unwrap();
        assert_eq!(from_bytes[0].pattern, read(Input::from_argument(Some(name.as_ref()))).unwrap(), "{name}");
    }
    assert_eq!(Input::from_argument(Some("-".as_ref())), Input::StandardInput);
}

#[test]
fn every_kind_of_pattern_has_the_same_fields() {
    let names = |result: &Value| Vec::from_iter(result.as_object().unwrap().keys().cloned());
    let [ship, gun] = ["glider", "gosper-gun"].map(|name| Pattern::builtin(name).unwrap());
    let [ship_is, gun_is] = [&ship, &gun].map(|pattern| to_value(pattern.identify().unwrap()).unwrap());
    assert_eq!(names(&ship_is), names(&gun_is));
    assert_eq!(
        (&ship_is["heat"], &gun_is["heat"], &gun_is["period"]),
        (&json!(4.0), &Value::Null, &json!(30))
    );
    let [ship_ends, gun_ends] = [&ship, &gun].map(|pattern| to_value(pattern.lifespan().unwrap()).unwrap());
    assert_eq!(names(&ship_ends), names(&gun_ends));
    assert_eq!((&ship_ends["census"], &gun_ends["census"]), (&json!({ "xq4_153": 1 }), &Value::Null));
}

#[test]
fn an_integer_is_serialised_in_full() {
    let mut universe = Universe::new(Pattern::builtin("glider").unwrap()).unwrap();
    universe.advance("4e60".parse::<rpento::Int>().unwrap()).unwrap();
    universe.shrink().unwrap();
    let (pattern, far) = (universe.snapshot().unwrap(), format!("1{}", "0".repeat(60)));
    assert_eq!(universe.summary().unwrap(), Summary::of(&pattern));
    assert!(
        to_string(&Summary::of(&pattern)).unwrap().contains(&format!(r#""bbox":{{"x":{far},"y":{far},"#))
    );
    assert!(to_string(&CellList::of(&pattern).unwrap()).unwrap().contains(&format!(",{far}],")));
}

#[test]
fn the_entries_of_a_sparse_matrix_are_checked() {
    let make = |entry| Pattern::from_entries(&[entry], 3, 2, &Rule::LIFE);
    assert_eq!(make((2, 1, 1)).unwrap().to_rows().unwrap(), [[0, 0, 0], [0, 0, 1]]);
    assert!([(3, 0, 1), (0, 2, 1), (-1, 0, 1), (0, 0, 2)].into_iter().all(|entry| make(entry).is_err()));
}
