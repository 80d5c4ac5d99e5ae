//! `run`, `convert`, `info` and `list`.

use serde_json::json;

use crate::Shell;

#[test]
fn several_boards_give_one_result_each() {
    let out = Shell::new().out(r"printf '[[1,1],[1,0]]\n[[1]]\n[[0]]\n' | rpento run");
    assert_eq!(out, "[[1,1],[1,1]]\n[[0]]\n[[0]]\n");
}

#[test]
fn every_engine_and_instruction_set_prints_the_same() {
    let (shell, job) = (Shell::new(), "rpento run soup:70x33 --seed 4 --edges dead -g 50 --to csv");
    let expected = shell.out(&format!("{job} --engine copy"));
    for engine in ["auto", "dense", "tiled", "hash", "sign", "plus-two", "set"] {
        assert_eq!(shell.out(&format!("{job} --engine {engine}")), expected);
    }
    for cap in ["portable", "neon", "avx2", "avx512"] {
        assert_eq!(shell.out(&format!("RPENTO_SIMD={cap} {job}")), expected);
    }
    assert!(!shell.out("RPENTO_SIMD=portable rpento --version").contains("avx"));
}

#[test]
fn a_rule_prints_the_same_compiled_and_interpreted() {
    let shell = Shell::new();
    for rule in ["HighLife", "tlife", "B2o/S2m34H", "345/2/4", "R2,C2,S6-11,B7-9,NM"] {
        let job = format!("rpento run soup:300x200 --edges wrap -r {rule} -g 300 --to rle -q");
        assert_eq!(shell.out(&format!("RPENTO_JIT=on {job}")), shell.out(&format!("RPENTO_JIT=off {job}")));
    }
    assert!(shell.out("RPENTO_JIT=no rpento run glider 2>&1 || true").contains("use on or off"));
}

#[test]
fn counts_have_many_spellings() {
    for count in ["1000000", "1_000_000", "1,000,000", "1e6", "10^6"] {
        assert_eq!(Shell::new().json(&format!("rpento run glider -g {count} --json"))["bbox"]["x"], 250_000);
    }
}

#[test]
fn a_file_can_be_advanced_in_place_and_carries_its_generation() {
    let shell = Shell::new();
    for name in ["a.rle", "a.mc.gz"] {
        shell.out(&format!("rpento run acorn -g 100 -o {name} && rpento run {name} -g 100 -o {name}"));
        assert_eq!(
            shell.out(&format!("rpento run {name} --until 500 --to rle")),
            shell.out("rpento run acorn -g 500")
        );
        shell.refuses(&format!("rpento run {name} --until 199"), 1, "200");
    }
}

#[test]
fn edges_and_grids() {
    let shell = Shell::new();
    let rule = |line: &str| shell.json(&format!("{line} --json -g 0"))["rule"].clone();
    assert_eq!(rule("echo 010 | rpento run"), "B3/S23:P3,1");
    assert_eq!(rule("echo 010 | rpento run --edges wrap -r B36/S23"), "B36/S23:T3,1");
    assert_eq!(rule("echo 010 | rpento run --edges none"), "B3/S23");
    assert_eq!(rule("echo 'x = 9, y = 7\n3o!' | rpento run --edges dead"), "B3/S23:P9,7");
    assert_eq!(
        shell.json("rpento run soup:5x4 -r B3/S23:T8,8 --json")["board"],
        json!({"x": 0, "y": 0, "width": 8, "height": 8})
    );
    shell.refuses("rpento run gosper-gun -r B3/S23:T8,8", 1, "--clip");
    assert_eq!(rule("rpento run gosper-gun -r B3/S23:T8,8 --clip"), "B3/S23:T8,8");
}

#[test]
fn every_shows_both_ends() {
    let shell = Shell::new();
    let out = shell.out("rpento run glider -g 10 --every 4 --json");
    let generations = out
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["generation"].clone());
    assert_eq!(Vec::from_iter(generations), [0, 4, 8, 10]);

    shell.out("echo '[[0,0,0],[1,1,1]]' | rpento run -g 2 --every 1 -o film.npy");
    let film = std::fs::read(shell.path("film.npy")).unwrap();
    assert!(String::from_utf8_lossy(&film).contains("(3, 2, 3)"));
    assert!(film.len() % 64 == 18 && film.ends_with(&[0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]));
}

#[test]
fn nothing_is_lost_in_silence() {
    let shell = Shell::new();
    shell.out("rpento run glider -r B36/S23:T9,9 -o torus.rle");
    let ended = shell.run("rpento convert torus.rle torus.csv");
    assert!(ended.status == 0 && ended.errors.contains("csv cannot hold the rule B36/S23 or the grid :T9,9"));
    shell.out("rpento convert torus.rle torus.csv --quiet && rpento run torus.csv -r B36/S23 -o torus.pbm");
    shell.refuses("rpento run torus.csv -r B03/S23 --to rle", 1, "B0");
}

#[test]
fn bad_usage_is_status_2_and_bad_input_is_status_1() {
    let shell = Shell::new();
    for (flags, status, cause) in [
        ("glider -g -1", 2, "negative"),
        ("glider -g 1.5", 2, "1.5"),
        ("glider --engine quick", 2, "dense"),
        ("glider --trace", 2, "--engine sign"),
        ("glider --edges wrap -r B3/S23:T9,9", 2, "one of them"),
        ("glider -o out.xyz", 2, "extension"),
        ("soup:9x9 --to csv", 2, "--edges"),
        ("soup:9", 1, "soup:640x480"),
        ("glidr", 1, "rpento list"),
        ("glider -g 1e30 --engine set -o no/such/folder.rle", 1, "no/such/folder.rle"),
        ("glider --engine sign", 1, "infinite"),
        ("glider -r B03/S23 --engine set", 1, "B0"),
    ] {
        shell.refuses(&format!("rpento run {flags}"), status, cause);
    }
    assert!(shell.files().is_empty());
}

#[test]
fn a_file_wins_over_a_name_and_its_text_cannot_drive_the_terminal() {
    let shell = Shell::new();
    shell.write("glider", "#N \x1b[2Jname\n#C \x07bell\nx = 1, y = 1\no!");
    assert_eq!(shell.json("rpento info glider --json")["population"], 1);
    assert!(!shell.out("rpento info glider; rpento run glider -g 0").contains(['\x1b', '\x07']));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    assert_eq!(
        Shell::new().out("rpento run blinker -g 1e15 --every 1 --json | head -n 1 | cut -c 1-16"),
        "{\"generation\":0,\n"
    );
}

#[test]
fn all_that_is_listed_can_be_used() {
    let shell = Shell::new();
    for line in shell.out("rpento list --json").lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        match entry["kind"].as_str() {
            Some("pattern") => assert_eq!(
                shell.json(&format!("rpento info {} --json", entry["name"]))["name"],
                entry["name"]
            ),
            _ => assert_eq!(
                shell.json(&format!("rpento run glider -r {} --json", entry["name"]))["rule"],
                entry["rule"]
            ),
        }
    }
    assert!(shell.out("rpento completions bash").contains("--time-limit"));
}

#[test]
fn several_boards_in_a_json_file_are_one_list() {
    let shell = Shell::new();
    shell.write("boards.json", "[[[1,1],[1,0]],[[1]]]");
    shell.out("rpento run boards.json -o boards.json");
    assert_eq!(shell.json("tr -d '\\n' < boards.json"), serde_json::json!([[[1, 1], [1, 1]], [[0]]]));
    assert_eq!(shell.out("rpento run boards.json --json | grep -c generation").trim(), "2");
}

#[test]
fn rows_that_are_joined_are_named() {
    let shell = Shell::new();
    for (rows, warning) in
        [("0,1\n0,1\n\n1,1\n", "line 3: the rows above and below"), ("a,b\n0,1\n\n1,1\n\n", "")]
    {
        shell.write("board.csv", rows);
        let ended = shell.run("rpento run board.csv");
        assert!(ended.status == 0 && ended.errors.contains(warning), "{rows:?}: {ended:?}");
        assert_eq!(ended.errors.is_empty(), warning.is_empty(), "{rows:?}");
    }
}

#[test]
fn a_plain_bitmap_is_read_however_it_was_saved() {
    let shell = Shell::new();
    for start in ["\u{feff}", "\n", "\r\n  "] {
        shell.write("board.pbm", format!("{start}P1\n2 2\n1 1\n1 0\n"));
        assert_eq!(shell.out("rpento run board.pbm --to json").trim(), "[[1,1],[1,1]]");
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    let shell = Shell::new();
    shell.out("ln -s real.rle link.rle && rpento run block -o link.rle && test -L link.rle");
    assert_eq!(shell.json("rpento info real.rle --json")["population"], 4);
}

#[test]
fn standard_output_by_any_name_is_written_to_and_never_replaced() {
    let shell = Shell::new();
    let block = shell.out("rpento run block");
    for name in ["/dev/stdout", "/dev/fd/1", "link"] {
        let line = format!("ln -sf /dev/stdout link; (echo a; rpento run block -o {name}; echo b) > log");
        assert_eq!(shell.out(&format!("{line}; cat log")), format!("a\n{block}b\n"));
    }
    assert_eq!(
        shell.out("echo a > log; rpento run block -o /dev/fd/3 3>> log; cat log"),
        format!("a\n{block}")
    );
    assert_eq!(shell.files(), ["link", "log"]);
}

#[test]
fn a_summary_with_cells_reads_back_whole() {
    let shell = Shell::new();
    shell.write(
        "Fade.rule",
        "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,1,2",
    );
    for start in [
        "glider -g 4e30",
        "diehard -g 130",
        "soup:9x7 -r 345/2/4:T9+1,7",
        "soup:9x7 -r B03/S23 --edges dead",
        "glider -r B03/S23 --edges dead",
        "glider -r Life:P0,9",
        "soup:8x8 -r 5,34,45,34,58 --edges wrap",
        "block -r Fade --rules .",
        "'[[],[]]'",
    ] {
        let summary = shell.out(&format!("rpento run {start} --json --cells | tee saved"));
        assert_eq!(shell.out("rpento run -g 0 --json --cells < saved"), summary, "{start}");
    }
    assert_eq!(
        shell.out(
            "rpento run soup:9x7 -r B03/S23 --edges dead -g 1 --json --cells | rpento run -g 2 --to csv -q"
        ),
        shell.out("rpento run soup:9x7 -r B03/S23 --edges dead -g 3 --to csv -q")
    );
    assert_eq!(
        shell.out("rpento info acorn --json --cells | rpento run -g 9"),
        shell.out("rpento run acorn -g 9")
    );
    assert_eq!(
        shell.out("rpento run blinker -g 2 --every 1 --json --cells | rpento info --json").lines().count(),
        3
    );
    assert_eq!(
        shell.out("rpento run block --json --cells | sed 's/.*/[&]/' | rpento identify"),
        shell.out("rpento identify block")
    );
    shell.refuses("rpento run glider --json | rpento run", 1, "--cells");
}

#[test]
fn what_a_file_that_is_written_will_lack_is_named() {
    let shell = Shell::new();
    shell.write(
        "Fade.rule",
        "@RULE Fade\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,0",
    );
    shell.write("sheet.csv", ",A,B\n1,0,1\n2,1,1\n");
    shell.out("rpento run sheet.csv -r Fade -o out.rle && rpento run sheet.csv -o plain.csv && rpento run plain.csv -o plain.csv");
    let ended = shell.run("rpento run sheet.csv -r Fade -o out.mc");
    assert!(ended.status == 0 && ended.errors.contains("needs Fade.rule beside it"), "{ended:?}");
}

#[test]
fn a_refusal_names_the_flag_that_goes_on() {
    let shell = Shell::new();
    for (input, flag, value, population) in [
        ("x = 3, y = 9\nbo$2bo$\n", "--force", "", 2),
        ("x = 9, y = 1, rule = Life:T4,4\n9o!", "--clip", "", 4),
        ("OXO\nOOX\nXXX\n", "--alive", "X", 5),
        ("5,7\n6,7\n", "--coordinates", "", 2),
    ] {
        shell.write("input", input);
        shell.refuses("rpento info input", 1, flag);
        assert_eq!(
            shell.json(&format!("rpento info input {flag} {value} --threads 1 --json -q"))["population"],
            population
        );
    }
    shell.refuses("rpento convert glider - -r B2/S34H --rotate 90", 1, "hexagons");
    shell.out("rpento convert glider - -r B2/S34H --rotate 90 --force");
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_with_no_gpu_says_how_to_get_one() {
    Shell::new().refuses("rpento run soup:9x9 --edges wrap --engine gpu", 1, "--features gpu");
}
