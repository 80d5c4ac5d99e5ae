//! `identify`, `lifespan` and `info` with several inputs, and inputs that are names.

use serde_json::{Value, json};

use crate::Shell;

const COMMANDS: [&str; 3] = ["identify", "lifespan", "info"];

#[test]
fn each_result_is_that_of_its_input_alone_with_a_file() {
    let shell = Shell::new();
    shell.write("two.json", "[[1,1],[1,1]]\n[[0,0,0],[1,1,1],[0,0,0]]\n");
    for command in COMMANDS {
        let mut expected = Vec::new();
        for (file, alone) in [("glider", "glider"), ("two.json", "two.json"), ("-", "'3o!'")] {
            for line in shell.out(&format!("rpento {command} --json {alone}")).lines() {
                assert!(!line.contains("\"file\""));
                expected.push(format!("{{\"file\":\"{file}\",{}\n", &line[1..]));
            }
        }
        assert_eq!(
            shell.out(&format!("echo '3o!' | rpento {command} --json glider two.json -")),
            expected.concat()
        );

        let table = shell.out(&format!("rpento {command} block pulsar"));
        let rows = table.lines().filter_map(|line| line.strip_prefix("file "));
        assert_eq!(Vec::from_iter(rows.map(str::trim)), ["block", "pulsar"]);
        assert!(table.starts_with("file ") && table.contains("\n\nfile "), "{table}");
    }
}

#[test]
fn summaries_with_a_file_read_back() {
    let out = Shell::new().out("rpento info block glider --json --cells | rpento identify");
    assert!(out.contains("xs4_33") && out.contains("xq4_153"), "{out}");
}

#[test]
fn a_bad_input_is_reported_and_the_rest_are_answered() {
    let shell = Shell::new();
    shell.write("bad.rle", "x = 1, y = 1, rule = B9/S\no!");
    let files = |out: &str| {
        Vec::from_iter(out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["file"].take()))
    };
    for command in COMMANDS {
        let ended = shell.run(&format!("rpento {command} --json missing.rle block bad.rle glider"));
        assert_eq!((ended.status, files(&ended.out)), (1, vec![json!("block"), json!("glider")]));
        let blamed = ended.errors.lines().map(|line| line.split(": ").nth(1).unwrap());
        assert_eq!(Vec::from_iter(blamed), ["missing.rle", "bad.rle"]);

        let ended =
            shell.run(&format!("rpento {command} --json --memory 16M soup:99999x99999 bad.rle block"));
        assert_eq!((ended.status, files(&ended.out)), (3, vec![json!("block")]));
        // A fault in the flags is no file's, and is told once.
        let ended = shell.run(&format!("rpento {command} block glider --edges wrap -r Life:T9,9"));
        assert_eq!((ended.status, ended.out.as_str(), ended.errors.lines().count()), (2, "", 1));
    }
}

#[test]
fn each_input_has_its_own_time_limit_and_says_how_far_it_got() {
    let line = "rpento identify -r B34/S34 --max-generations 1e18 --time-limit 0.5 --json soup:64x64 block";
    let ended = Shell::new().run(line);
    let results = Vec::from_iter(
        ended.out.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()),
    );
    let summary = |result: &serde_json::Value| format!("{} {}", result["kind"], result["complete"]);
    assert_eq!(Vec::from_iter(results.iter().map(summary)), ["\"unknown\" false", "\"still-life\" true"]);
    assert!(results[0]["generations"].as_u64() > Some(0));
    assert_eq!(
        (ended.status, ended.errors.as_str()),
        (3, "rpento: soup:64x64: the time limit was reached\n")
    );
}

#[test]
fn a_signal_ends_the_whole_command() {
    let shell = Shell::new();
    let endless = "-r B34/S34 --max-generations 1e18 soup:64x64 missing.rle";
    let stopped = "timeout --preserve-status -s TERM -k 30 0.3 rpento";
    // Nothing is ever written to this pipe.
    shell.out("mkfifo pipe");
    for (line, status) in [
        (format!("{stopped} identify {endless}"), 143),
        (format!("{stopped} identify block pipe missing.rle"), 143),
        (format!("{stopped} info block pipe missing.rle"), 143),
    ] {
        let ended = shell.run(&line);
        assert!(ended.status == status && !ended.errors.contains("missing"), "{line}: {ended:?}");
    }
}

#[test]
fn the_name_of_a_file_stays_text() {
    let shell = Shell::new();
    shell.write("a\u{1b}[2Jb.rle", "2o$2o!");
    for command in COMMANDS {
        let out = shell.out(&format!("rpento {command} a*.rle block; rpento {command} --json a*.rle block"));
        assert!(out.contains("[2Jb.rle") && !out.contains('\u{1b}'), "{out}");
    }
}

#[test]
fn a_file_wins_over_a_name_and_a_folder_does_not() {
    let shell = Shell::new();
    shell.out("mkdir loop; echo '3o!' > eater1");
    let names =
        ["eater1", "'eater 1'", "loop"].map(|input| shell.json(&format!("rpento identify --json {input}")));
    assert_eq!(names.map(|mut identity| identity["name"].take()), ["blinker", "eater 1", "loop"]);
}

#[test]
fn the_infobox_in_json() {
    let shell = Shell::new();
    let (blinker, unknown) = (
        shell.json("rpento identify blinker --json"),
        shell.json("rpento identify acorn --json --max-generations 9"),
    );
    let expected = json!({
        "mod": 1, "size": [3, 3], "symmetry": "D4_+1", "rotor": 4, "stator": 1, "strict_volatility": 0.8,
        "temperature": 0.8, "parts": {"xp2_7": 1},
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!((&blinker[field], unknown.get(field)), (value, Some(&Value::Null)), "{field}");
    }
    let range = shell.json("rpento identify glider --json")["rule_range"].take();
    assert_eq!(range["life_like"], json!(["B3/S23", "B3678/S0235678"]));
}
