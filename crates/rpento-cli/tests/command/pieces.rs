//! `objects`, `find`, `replace`, `collide`, and the edits of `convert`.

use serde_json::json;

use crate::Shell;

#[test]
fn objects_and_matches_have_their_fields() {
    let shell = Shell::new();
    let glider = json!({
        "apgcode": "xq4_153", "name": "glider", "x": 1, "y": 1, "width": 3, "height": 3, "period": 4, "dx": 1, "dy": 1
    });
    assert_eq!(
        shell.json("rpento objects glider -g 4 --json"),
        json!({"census": {"xq4_153": 1}, "objects": [glider], "unidentified": 0})
    );
    assert_eq!(
        shell.json("rpento convert eater1 - --flip x --rotate 90 --shift 9,-2 | rpento find eater1 --json"),
        json!({"count": 1, "matches": [{"x": 9, "y": -2, "orientation": 7, "phase": 0}]})
    );
    assert_eq!(
        shell.json("rpento find glider glider -g 1 --exact --count --json"),
        json!({"count": 0, "matches": null})
    );
    assert_eq!(shell.json("rpento replace block tub gosper-gun --json")["population"], 36);
}

#[test]
fn a_needle_has_the_rule_of_the_input_unless_it_states_one() {
    let shell = Shell::new();
    shell.write("high.rle", "x = 2, y = 2, rule = HighLife\n2o$2o!");
    for needle in ["block", "xs4_33", "'2o$2o!'", "[[1,1],[1,1]]", "block -r HighLife:T9,9"] {
        assert_eq!(shell.json(&format!("rpento find {needle} high.rle --json"))["count"], 1, "{needle}");
    }
    shell.write("life.rle", "x = 2, y = 2, rule = B3/S23\n2o$2o!");
    shell.refuses(
        "rpento find life.rle high.rle",
        1,
        "the needle is under the rule B3/S23, and the pattern is under B36/S23",
    );
    shell.refuses(
        "rpento replace xs4_33 life.rle high.rle -o high.rle",
        1,
        "the replacement is under the rule",
    );
    shell.refuses("rpento find [[0]] high.rle", 1, "the needle has no live cells");
    assert!(shell.read("high.rle").ends_with("2o$2o!"));
}

#[test]
fn a_region_has_walls_only_in_a_matrix() {
    let shell = Shell::new();
    shell.write("board.csv", "0,1,1,0,1\n1,1,0,0,0\n0,1,0,0,1\n");
    assert_eq!(
        shell.out("rpento convert board.csv - --region 0,0,4,3 --rotate 90"),
        "0,1,0\n1,1,1\n0,0,1\n0,0,0\n"
    );
    for (flags, rule) in [("", "B3/S23"), ("--edges wrap", "B3/S23:T4,3")] {
        assert_eq!(
            shell.json(&format!("rpento convert board.csv out.rle --region 0,0,4,3 --json {flags}"))["rule"],
            rule
        );
    }
    assert_eq!(
        shell.out("rpento convert board.csv - --clear 0,0,3,3 --paste block@1,1"),
        "0,0,0,0,1\n0,1,1,0,0\n0,1,1,0,1\n"
    );
    // A board stays where it is, and its cells move on it.
    assert_eq!(
        shell.out("rpento convert [[1,1,0]] - --rotate 90 --shift 0,1 --paste 'o!@0,0'"),
        "[[1],[1],[1]]\n"
    );
    assert_eq!(shell.out("rpento convert [[1,1,0]] - --edges wrap --shift 5,0"), "[[1,0,1]]\n");
    shell.refuses("rpento convert board.csv - --shift 1,0", 1, "(5, 0), outside the grid");
    assert!(shell.run("rpento convert glider - -r Life:S9 --flip x").errors.contains("seams of :S9"));
    shell.refuses("rpento convert board.csv board.csv --paste block@4,0", 1, "outside the grid");
    shell.refuses("rpento convert board.csv - --paste block@4", 2, "two integers");
    shell.refuses("rpento convert board.csv - --rotate 45", 2, "90, 180 or 270");
}

#[test]
fn a_collision_can_be_run_as_it_is_printed() {
    let shell = Shell::new();
    let collision = shell.json("rpento collide --makes xs7_178c --json");
    shell.write("way.rle", collision["rle"].as_str().unwrap());
    let fate = shell.json("rpento lifespan way.rle --json");
    assert_eq!((&fate["lifespan"], &fate["census"]), (&collision["lifespan"], &json!({"xs7_178c": 1})));
    shell.write("pair.rle", "2ob2o$2ob2o!");
    assert_eq!(shell.json("rpento collide --makes pair.rle --clean --json")["census"], json!({"xs4_33": 2}));
    shell.refuses("rpento collide --clean", 2, "--makes");
    shell.refuses("rpento collide -r Life:T9,9", 2, "infinite plane");
}
