//! `rpento search`: its ways of getting soups, and of telling what it finds.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::{BINARY, Shell, signal, wait_for};

const SOUPS: &str = "#N R-pentomino\n#C Look out!\nx = 3, y = 3, rule = B3/S23\nb2o$2o$\nbo!\nFound by Conway, wow!\n\n\
                     xq4_153\n3o! 2o$2o! a blinker and a block\nx = 3, y = 1\n3o\nx = 2, y = 2\n2o$2o\n";

#[test]
fn a_stream_is_read_however_it_was_saved() {
    let shell = Shell::new();
    let utf16: Vec<u8> = format!("\u{feff}{SOUPS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    shell.write("plain", SOUPS);
    let expected = shell.json("rpento search --from plain --json");
    assert_eq!((&expected["soups"], &expected["seed"]), (&json!(6), &json!(null)));
    assert_eq!(["xs4_33", "xp2_7", "xq4_153"].map(|code| expected["census"][code].clone()), [10, 6, 7]);
    assert_eq!(
        shell.json(&format!("rpento lifespan {} --json", expected["longest_lived"][0]["soup"]))["lifespan"],
        1103
    );

    let line_ends = ["\r\n", "\r"].map(|end| SOUPS.replace('\n', end).into_bytes());
    for saved in line_ends.into_iter().chain([utf16, format!("\u{feff}{SOUPS}").into_bytes()]) {
        shell.write("saved", saved);
        assert_eq!(shell.json("rpento search --from saved --json"), expected);
    }
    assert_eq!(shell.json("gzip < plain | rpento search --from - --threads 3 --json"), expected);
    assert_eq!(
        shell.json("yes xq4_153 | rpento search --from - --soups 5000 --json")["census"],
        json!({"xq4_153": 5000})
    );
}

#[test]
fn a_bad_soup_is_named_by_its_line_after_the_totals_before_it() {
    let shell = Shell::new();
    for (soup, cause) in [
        ("x = 3, y = 1\n99999999999999999999999o!", "line 4"),
        (
            "x = 3, y = 1, rule = B36/S23\n3o!",
            "line 3: its rule is B36/S23, and the search's is B3/S23; --rule",
        ),
        ("x = 3, y = 1, rule = B3/S23:T9,9\n3o!", "line 3: it has a bounded grid"),
    ] {
        shell.write("soups", format!("2o$2o!\nxp2_7\n{soup}\n3o!\n"));
        let ended = shell.run("rpento search --from soups --json");
        assert!(ended.status == 1 && ended.errors.contains(cause), "{ended:?}");
        assert!(ended.out.contains(r#""soups":2,"#) && ended.out.contains(r#""complete":false"#));
    }
    shell.write("soups", "x = 3, y = 1, rule = HighLife\n3o!\nxs4_33\n3o!");
    assert_eq!(shell.json("rpento search --from soups --json")["rule"], "B36/S23");
    assert_eq!(shell.json("rpento run acorn --to cells | rpento search --from - --json")["soups"], 1);
    shell.write("soups", "3o!\nx = 3, y = 1, rule = B3/S23:T9,9\n3o!");
    assert_eq!(shell.json("rpento search --from soups -r Life:P0,0 --json")["soups"], 2);
    shell.write("soups", "3o!\nx = 3, y = 1\n3o?!");
    assert_eq!(shell.run("rpento search --from soups").status, 1);
    assert!(
        shell
            .run("rpento search --from soups --force")
            .errors
            .contains("warning: soups: in the soup at line 2")
    );
    shell.write("soups", "xp2_7 and some more\nxs4_33");
    shell.refuses("rpento search --from soups", 1, "line 1");
    shell.refuses("rpento search --from missing", 1, "missing");
    shell.refuses("rpento search --from soups --seed mine", 2, "--seed");
    shell.refuses("rpento search --from soups --haul ./soups", 2, "--haul");
    shell.refuses("rpento search --haul -", 2, "--haul");
    shell.refuses("rpento search --haul no/such/folder", 1, "no/such/folder");
}

#[test]
fn a_find_is_told_while_the_pipe_is_still_open() {
    let mut command = Command::new(BINARY);
    command.args(["search", "--from", "-", "--rare", "--json"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, mut line) = (child.stdin.take().unwrap(), String::new());
    pipe.write_all(b"xs4_33\nxs4_33\nxp8_gk2gb3z11\n").unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with("found xp8_gk2gb3z11 (figure eight) in xs0_"), "{line}");
    signal(&child, "INT");
    let ended = wait_for(child);
    assert!(ended.status == 130 && ended.out.contains(r#""census":{"xp8_gk2gb3z11":1}"#), "{ended:?}");
}

#[test]
fn a_search_with_no_end_is_stopped_and_carries_on() {
    let shell = Shell::new();
    let search_for = |seconds: f64| {
        shell.run(&format!(
            "rpento search --seed mine --json -q --checkpoint saved --haul haul --time-limit {seconds}"
        ))
    };
    // A slow machine may need longer to get through any soups.
    let soups_in = |seconds| {
        serde_json::from_str::<serde_json::Value>(&search_for(seconds).out).unwrap()["soups"].as_u64()
    };
    let soups =
        (0..).filter_map(|doublings| soups_in(0.2 * 2f64.powi(doublings))).find(|&soups| soups > 0).unwrap();
    let ended = search_for(0.2);
    let totals: serde_json::Value = serde_json::from_str(&ended.out).unwrap();
    assert!(ended.status == 3 && totals["soups"].as_u64().unwrap() >= soups);
    shell.out(&format!("rpento search --seed mine --soups {} --haul whole", totals["soups"]));
    assert_eq!(shell.read("haul"), shell.read("whole"));
}

#[test]
fn an_explosive_rule_gets_a_verdict() {
    let shell = Shell::new();
    for (flags, soups, is_complete) in [("", 0, false), ("--soups 20", 20, true)] {
        let ended = shell.run(&format!("rpento search -r B2/S --json {flags}"));
        assert!(ended.status == 0 && ended.errors.contains("most soups explode under B2/S"), "{ended:?}");
        let totals: serde_json::Value = serde_json::from_str(&ended.out).unwrap();
        assert_eq!(
            ["explosive", "unsettled", "complete"].map(|field| totals[field].clone()),
            [json!(true), json!(soups), json!(is_complete)]
        );
    }
}

#[test]
fn a_haul_is_replaced_only_by_one_that_has_all_that_it_had() {
    for haul in ["haul.txt", "haul.gz"] {
        let shell = Shell::new();
        let search = |flags: &str| format!("rpento search --haul {haul} -q {flags}");
        let content = || std::fs::read(shell.path(haul)).unwrap();
        shell.out(&search("--seed a --soups 40"));
        shell.out(&search("--seed a --soups 50"));
        let earlier = content();
        // These are refused before any soup is run, or the last four would never end.
        for flags in
            ["--seed a --soups 49", "--seed b", "", "--seed a -r HighLife", "--seed a --symmetry C2_4"]
        {
            shell.refuses(&search(flags), 1, "--force");
        }
        shell.refuses(&format!("echo xs4_33 | {}", search("--from -")), 1, "--force");
        let stopped = shell.run(&search("--seed a --time-limit 0"));
        assert!(stopped.status == 3 && stopped.errors.contains("has 50 soups"), "{stopped:?}");
        assert!(content() == earlier && shell.files() == [haul]);
        shell.out(&search("--seed b --soups 1 --force"));
        assert!(content() != earlier);
    }
}

#[test]
fn the_haul_of_other_given_soups_is_written_beside_the_earlier_one() {
    let shell = Shell::new();
    let search =
        |soups: &str| shell.run(&format!("printf '{soups}' | rpento search --from - --haul haul.txt"));
    assert_eq!([search("3o!").status, search("3o! 2o$2o!").status], [0, 0]);
    let earlier = shell.read("haul.txt");
    assert!(earlier.ends_with("@SAMPLE_SOUPIDS\nxp2_7 -3o!\nxs4_33 -2o$2o!\n"), "{earlier}");
    for (soups, name, count) in [("3o!", "haul.2.txt", 1), ("3o! 3o! 3o!", "haul.3.txt", 3)] {
        let ended = search(soups);
        assert!(ended.status == 1 && ended.errors.contains(name) && ended.out.contains("xp2_7"), "{ended:?}");
        assert!(
            shell.read("haul.txt") == earlier && shell.read(name).contains(&format!("@NUM_SOUPS {count}\n"))
        );
    }
}

#[test]
fn a_haul_can_go_down_a_named_pipe() {
    let line =
        "mkfifo pipe; cat pipe & timeout -s KILL 100 rpento search --soups 3 --haul pipe > /dev/null; wait";
    assert!(Shell::new().out(line).contains("@NUM_SOUPS 3\n"));
}
