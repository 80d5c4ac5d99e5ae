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

/// Each has one step that takes many minutes. The system ends a process that stays in it.
#[test]
fn within_a_long_step() {
    let shell = Shell::new();
    shell.write("needle.rle", format!("{0}${0}!", "2o3b".repeat(50_000)));
    shell.write("blocks.rle", format!("{0}${0}!", "2o3b".repeat(200_000)));
    shell.out("mkfifo endless");
    for job in [
        "run soup:8000x8000 --edges wrap -r R500,C2,S1,B1,NB --json",
        "run soup:8000x100 --edges wrap -r R500,C2,S1,B1,NB --json",
        "find needle.rle blocks.rle --count",
        "search --from endless",
        "search --from endless -r Life",
    ] {
        let ended = shell
            .run(&format!("ulimit -t 10; RPENTO_THREADS=2 timeout -s KILL 100 rpento {job} --time-limit 1"));
        assert!(ended.status == 3 && ended.errors.contains("time limit"), "{job}: {ended:?}");
    }
}

#[test]
fn within_a_generation_the_cells_are_as_they_were() {
    let (shell, job) =
        (Shell::new(), "rpento run soup:3000x3000 --edges wrap -r R500,C2,S1,B1,NB --threads 2");
    let stopped = shell.run(&format!("{job} --time-limit 0.5 -o out.rle"));
    assert!(stopped.errors.contains("generation 0"), "{stopped:?}");
    shell.out(&format!("{job} -g 0 | cmp - out.partial.rle"));
}
