//! A run that is stopped leaves a whole generation, and never passes for a finished one.

use std::io::{BufRead, BufReader};

use crate::{Ended, Shell, signal, wait_for};

/// This never settles, and grows without end.
const ENDLESS: &str = "rpento run soup:64x64 -r B34/S34 -g 1e18 -o out.rle --json";

fn check_stopped(shell: &Shell, ended: &Ended, status: i32) {
    assert_eq!((ended.status, shell.read("out.rle").as_str()), (status, "precious"), "{ended:?}");
    let summary: serde_json::Value = serde_json::from_str(&ended.out).unwrap();
    assert_eq!(summary["complete"], false);
    assert_eq!(shell.files(), ["out.partial.rle", "out.rle"]);
    let plain =
        shell.out(&format!("rpento run soup:64x64 -r B34/S34 -g {} --engine dense", summary["generation"]));
    assert!(shell.read("out.partial.rle") == plain);
}

fn shell_with_a_precious_file() -> Shell {
    let shell = Shell::new();
    shell.write("out.rle", "precious");
    shell
}

#[test]
fn at_a_limit() {
    for engine in ["auto", "dense", "tiled", "hash", "set"] {
        for limit in ["--time-limit 0.1", "--memory 200K"] {
            let shell = shell_with_a_precious_file();
            check_stopped(&shell, &shell.run(&format!("{ENDLESS} --engine {engine} {limit}")), 3);
        }
    }
}

#[test]
fn by_a_signal() {
    for (name, status, engine) in [("INT", 130, "auto"), ("TERM", 143, "hash")] {
        let shell = shell_with_a_precious_file();
        let mut child = shell.start(&format!("exec {ENDLESS} --engine {engine} --verbose"));
        // The first line of `--verbose` shows that the run has begun.
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        signal(&child, name);
        check_stopped(&shell, &wait_for(child), status);
    }
}

#[test]
fn by_a_full_disk() {
    let shell = shell_with_a_precious_file();
    shell.refuses("trap '' XFSZ; ulimit -f 8; rpento run soup:999x999 -o out.rle", 1, "out.rle");
    assert_eq!((shell.read("out.rle").as_str(), shell.files().len()), ("precious", 1));
}
