//! Files as people save and paste them. The expected results are model-written and cross-checked with Golly.

use serde_json::{Map, Value, json};

use crate::Shell;

#[test]
fn each_file_reads_to_the_right_cells_or_is_refused() {
    let (shell, expected) = (Shell::new(), include_str!("../inputs.json"));
    for (name, mut wanted) in serde_json::from_str::<Map<String, Value>>(expected).unwrap() {
        let line =
            format!("rpento run '{}/tests/inputs/{name}' -g 0 --json --cells -q", env!("CARGO_MANIFEST_DIR"));
        if let Some(cause) = wanted["error"].as_str() {
            shell.refuses(&line, 1, cause);
            continue;
        }
        let mut found = shell.json(&line);
        let number = |value: &Value| value.as_i64().unwrap_or(0);
        let (mut left, mut top) = (number(&found["bbox"]["x"]), number(&found["bbox"]["y"]));
        for cell in found["cells"].as_array_mut().unwrap() {
            (cell[0], cell[1]) = (json!(number(&cell[0]) - left), json!(number(&cell[1]) - top));
        }
        if let Some([width, height]) = wanted["size"].as_array().map(Vec::as_slice) {
            wanted["rule"] = json!(format!("{}:P{width},{height}", wanted["rule"].as_str().unwrap()));
            found["size"] = json!([found["board"]["width"], found["board"]["height"]]);
            (left, top) = (left - number(&found["board"]["x"]), top - number(&found["board"]["y"]));
        }
        found["origin"] = json!([left, top]);
        for (field, value) in wanted.as_object().unwrap() {
            assert_eq!(&found[field], value, "{field} of {name}");
        }
    }
}
