//! `check` and `cases`, with solutions that are real processes. The library's tests have each classic mistake.

use serde_json::{Value, json};

use crate::Shell;

fn failed(shell: &Shell, arguments: &str) -> Value {
    let ended = shell.run(&format!("rpento check --json {arguments}"));
    assert_eq!((ended.status, ended.errors.as_str()), (4, ""), "{arguments}");
    serde_json::from_str(&ended.out).unwrap()
}

#[test]
fn a_board_goes_out_and_comes_back_in_each_format() {
    let shell = Shell::new();
    for (to, back) in [("json", "csv"), ("csv", "json"), ("rle", "rle"), ("npy", "pbm"), ("pbm", "cells")] {
        let verdict =
            shell.json(&format!("rpento check --json --cases 18 --to {to} -- rpento run -q --to {back}"));
        assert_eq!((&verdict["passed"], &verdict["cases"]), (&json!(true), &json!(18)), "{to}");
    }
    let line = "rpento check --cases 18 -r HighLife --edges wrap --to rle -- rpento run";
    assert_eq!(shell.out(line), "passed: 18 of 18 right\n");
    let case = shell.json("rpento cases --cases 1 --to sized");
    assert_eq!(case["input"], "4 3\n0 1 0\n0 0 1\n1 1 1\n0 0 0\n");
    assert_eq!(failed(&shell, "--to sized -- cat")["rule"], "B/S012345678");
}

#[test]
fn a_solution_that_gives_no_board_has_a_verdict() {
    let shell = Shell::new();
    for (arguments, diagnosis, words) in [
        ("-- sh -c 'echo oops >&2; exit 3'", "crashes", "exit status: 3\noops"),
        ("-- sh -c 'kill -s SEGV $$'", "crashes", "SIGSEGV"),
        ("--timeout 0.2 -- sleep 50", "too-slow", "after 0.2 s"),
        ("-- yes 0", "unreadable", "far more than a board"),
        ("-- true", "unreadable", "printed nothing"),
        ("-- echo thinking hard", "unreadable", "not a board"),
    ] {
        let verdict = failed(&shell, arguments);
        assert_eq!(
            (&verdict["diagnosis"], &verdict["got"]),
            (&json!(diagnosis), &Value::Null),
            "{arguments}"
        );
        assert!(verdict["explanation"].as_str().unwrap().contains(words), "{verdict}");
    }
    let ended = shell.run(r"rpento check -- sh -c 'printf \\033c >&2; exit 1'");
    assert!(ended.status == 4 && !ended.out.contains('\x1b'), "{ended:?}");
    shell.refuses("rpento check -- ./missing", 1, "./missing: No such file");
    shell.refuses("rpento check -r BriansBrain -- cat", 2, "two states");
    shell.refuses("rpento check --to life106 -- cat", 2, "use a matrix");
    shell.refuses("rpento check --to rle -r B013/S23 -- cat", 2, "use a matrix");
    shell.refuses("rpento check --cases 0 -- cat", 2, "one case at least");
}

#[test]
fn no_process_is_left_behind() {
    // The child holds a pipe open, so `cat` ends only once the child has.
    for solution in ["sleep 500 >&3 & exec rpento run", "sleep 500 >&3 & wait"] {
        let line = format!("rpento check --cases 2 --timeout 1 -- sh -c '{solution}' 3>&1 | timeout 100 cat");
        let ended = Shell::new().run(&line);
        assert!(ended.status == 0 && !ended.out.is_empty(), "{solution}: {ended:?}");
    }
}
