//! Every command under a cap on memory, and under a stop. A new command fails here until it is given its jobs.

use crate::{Ended, Shell};

/// The system ends a process that spins.
const TIME_CAP: &str = "ulimit -t 60; export RPENTO_THREADS=2;";

/// It holds the process to 16 MiB, the 32 that the docs allow, and what threads reserve.
const MEMORY_CAP: &str = "ulimit -d 64000;";

/// For each command that has an input: jobs that take far more than 16 MiB if nothing holds them to it, and one that
/// never ends. `TERMINAL` stands for a redirection to one.
const JOBS: [(&str, &[&str], &str); 18] = [
    (
        "run",
        &[
            "soup:6000x6000 --edges wrap -o out.mc",
            "soup:6000x6000 -g 100 --engine hash --json",
            "soup:6000x6000 -g 100 --checkpoint saved --checkpoint-every 0 --json",
            "scattered.lif -g 100 --json --cells",
        ],
        "soup:64x64 -r B34/S34 -g 1e18",
    ),
    (
        "convert",
        &["soup:6000x6000 out.mc", "scattered.lif out.mc", "soup:6000x6000 out.mc --rotate 90 --canonical"],
        "endless out.rle",
    ),
    (
        "info",
        &[
            "scattered.lif",
            "soup:9000x9000",
            "soup:6000x6000 --digest",
            "soup:900x900 --density 0.1 --components",
        ],
        "endless",
    ),
    (
        "identify",
        &[
            "soup:6000x6000 -r B/S012345678 --edges wrap",
            "soup:1000x1000 --density 0.09 -r B/S012345678",
            "soup:1000x1000 -r 012345678//3",
            "scattered.lif",
        ],
        "soup:64x64 -r B34/S34 --max-generations 1e18",
    ),
    (
        "lifespan",
        &["soup:4000x4000 -r B/S012345678", "soup:4000x4000 -r B/S012345678 --edges dead", "cluster.rle"],
        "soup:64x64 -r B34/S34 --max-generations 1e18",
    ),
    ("search", &["--soups 4 --seed a -r B34/S34", "--from cluster.rle"], "--soups 1e18"),
    (
        "objects",
        &["soup:4000x4000", "soup:1000x1000 --density 0.2", "gosper-gun -g 1e8"],
        "soup:64x64 -r B34/S34 -g 1e18",
    ),
    (
        "find",
        &["'o!' soup:5000x5000 --density 0.1", "'o!' soup:2000x2000 --density 0.1", "soup:900x900 block"],
        "block endless",
    ),
    (
        "replace",
        &[
            "'o!' pulsar soup:5000x5000 --density 0.1 -o out.mc",
            "'o!' soup:300x300 soup:300x300 --density 0.1",
        ],
        "block tub endless",
    ),
    (
        "collide",
        &["--target soup:20000x20000", "--gliders 2 --target pulsar --max-delay 0 --makes tub"],
        "--gliders 3 --max-delay 10000",
    ),
    (
        "predecessor",
        &[
            "soup:2000x2000",
            "glider -g 100",
            "soup:100x100 --dimacs out.cnf",
            "soup:30x30 -r B/S012345678 --fewest",
        ],
        "soup:20x20 --edges wrap -g 5",
    ),
    ("solve", &["--period 5 --box 200x200", "--period 3 --box 9x7"], "--period 19 --box 12x12"),
    ("check", &["--cases 3 -- rpento run"], "--timeout 50 -- sleep 50"),
    ("cases", &["--cases 1000 > /dev/null"], "--cases 1e18 > /dev/null"),
    (
        "render",
        &[
            "soup:8000x8000 --density 0.01 --scale 1 -o out.png",
            "soup:800x800 -g 1 --scale 8 -o out.gif",
            "soup:800x800 -g 1 --scale 8 -o out.apng",
        ],
        "soup:64x64 -r B34/S34 -g 1e18 -o out.png",
    ),
    (
        "plot",
        &["blinker -g 900000 --every 1 -o out.svg", "blinker -g 1000 -o out.png"],
        "soup:64x64 -r B34/S34 -g 1e18 -o out.svg",
    ),
    ("play", &["soup:20000x20000 TERMINAL"], "glider --paused TERMINAL"),
    ("view", &["soup:20000x20000 --no-open"], "glider --no-open"),
];

/// These print a little fixed text.
const WITHOUT_INPUT: [&str; 4] = ["list", "completions", "man", "help"];

/// Those of the commands that this build can run.
fn jobs() -> impl Iterator<Item = (&'static str, &'static [&'static str], &'static str)> {
    JOBS.into_iter()
        .filter(|(command, ..)| cfg!(feature = "solver") || !["predecessor", "solve"].contains(command))
}

fn run(shell: &Shell, line: &str) -> Ended {
    let pty = nix::pty::openpty(None, None).unwrap();
    let terminal = nix::unistd::ttyname(&pty.slave).unwrap();
    shell.run(&format!("{TIME_CAP} {}", line.replace("TERMINAL", &format!("<>{} >&0", terminal.display()))))
}

#[test]
fn no_command_is_left_out() {
    let help = Shell::new().out("rpento --help");
    let lines =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands =
        lines.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    assert_eq!(Vec::from_iter(commands), [&JOBS.map(|(command, ..)| command)[..], &WITHOUT_INPUT].concat());
}

#[test]
fn each_command_keeps_to_the_cap_or_says_that_it_cannot() {
    let shell = Shell::new();
    let cell = |index: u64| format!("{} {}\n", index.pow(2) % 999_999_937, index.pow(3) % 999_999_929);
    shell.write("scattered.lif", String::from("#Life 1.06\n") + &String::from_iter((1..50_000).map(cell)));
    shell.write("cluster.rle", format!("{0}${0}!", "2ob".repeat(40_000)));
    for (command, jobs, _) in jobs() {
        for job in jobs {
            let Ended { status, errors, .. } =
                run(&shell, &format!("{MEMORY_CAP} rpento {command} --memory 16M {job}"));
            let is_refused = status == 3 && errors.contains("memory limit of 16 MiB");
            assert!(status == 0 || is_refused, "{command} {job}: {status} {errors}");
        }
    }
}

#[test]
fn each_command_stops_at_a_signal_and_at_its_time_limit() {
    for (command, _, job) in jobs() {
        let shell = Shell::new();
        // Nothing is ever written to this pipe.
        shell.out("mkfifo endless");
        let line = format!("timeout --preserve-status -s TERM -k 30 0.3 rpento {command} {job}");
        let ended = run(&shell, &line);
        assert_eq!(ended.status, 143, "{command}: {}", ended.errors);
        if shell.out(&format!("rpento {command} --help")).contains("--time-limit") {
            let ended = run(&shell, &format!("rpento {command} --time-limit 0.1 {job}"));
            assert_eq!(ended.status, 3, "{command}: {}", ended.errors);
        }
        assert_eq!(shell.files(), ["endless"], "{command}");
    }
}
