//! `--checkpoint`, with the real binary killed at random moments.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use rpento::Rule;
use rpento::checkpoint::Checkpoint;

use crate::{Shell, signal, wait_for};

const SAVING: &str = "--checkpoint saved --checkpoint-every 0 -q";

#[test]
fn a_hundred_kills_change_no_output() {
    let jobs = [
        "run soup:1500x1500 --edges wrap -r B36/S23 -g 6000 --engine dense --to pbm",
        "run soup:700x500 --edges dead -r B0136/S0123 -g 20001 --to csv",
        "run soup:1000x1000 -g 30000 --engine tiled --to mc",
        "run soup:1000x1000 -g 1e12 --engine hash --to mc",
        "run soup:400x400 -r 345/2/4:T500,410 -g 9000",
        "run soup:64x64 -r B017/S01 -g 100001",
        "run soup:90x90 -g 900 --engine set",
        "run soup:900x900 --edges wrap -g 600 --memory 64K --to pbm",
        "search --soups 3000 --seed kills --json",
    ];
    let (shell, mut kills, mut resumed, mut random) = (Shell::new(), 0, 0, 1u64);
    let expected = jobs.map(|job| shell.out(&format!("rpento {job} -q | cksum")));
    for (job, expected) in jobs.iter().zip(&expected).cycle() {
        // Each job is killed up to 13 times, however fast the machine is, and is then left to finish.
        for _ in 0..13 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let mut child = shell.start(&format!("exec rpento {job} {SAVING} > /dev/null"));
            std::thread::sleep(Duration::from_micros((random >> 33) % 120_000));
            child.kill().unwrap();
            let ended = wait_for(child);
            assert!(ended.status <= 0, "{job}: {ended:?}");
            kills += usize::from(ended.status == -1);
            resumed += usize::from(shell.path("saved").exists());
        }
        assert_eq!(&shell.out(&format!("rpento {job} {SAVING} | cksum")), expected, "{job}");
        assert_eq!(shell.files(), [""; 0], "{job}");
        if kills >= 100 && job.starts_with("search") {
            break;
        }
    }
    assert!(resumed > 10);
}

#[test]
fn sigterm_saves_and_a_second_process_is_turned_away() {
    let (shell, job) = (Shell::new(), "rpento run soup:64x64 -r B34/S34 -g 1e18 --checkpoint saved --json");
    let mut child = shell.start(&format!("exec {job} --verbose"));
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    shell.refuses(job, 1, "another process");
    signal(&child, "TERM");
    let ended = wait_for(child);
    let (stopped, saved) = (
        serde_json::from_str::<serde_json::Value>(&ended.out).unwrap(),
        shell.json("rpento info saved --json"),
    );
    assert_eq!(
        (ended.status, &saved["generation"], &saved["population"]),
        (143, &stopped["generation"], &stopped["population"])
    );
}

#[test]
fn a_full_disk_leaves_the_last_good_one() {
    let (shell, job) =
        (Shell::new(), "rpento run soup:600x600 --edges wrap -r HighLife -g 3000 --engine dense --json");
    assert_eq!(shell.run(&format!("{job} {SAVING} --time-limit 0")).status, 3);
    let (good, full) = (std::fs::read(shell.path("saved")).unwrap(), "trap '' XFSZ; ulimit -f 8;");
    let ended = shell.run(&format!("{full} {job} {SAVING} --time-limit 0"));
    assert!(ended.status == 3 && ended.errors.contains("saved could not be saved"), "{ended:?}");
    assert!(shell.files() == ["saved"] && std::fs::read(shell.path("saved")).unwrap() == good);
    assert_eq!(shell.run(&format!("{full} {job} {SAVING}")).out, shell.out(job));
}

/// The job of each sample, whose name starts with its format. The samples must open in every later release.
const SAMPLES: [(&str, &str); 11] = [
    ("1-acorn.mc", "run acorn -g 3001"),
    ("1-run.npy", "run soup:30x20 -r 3458/37/4 --edges dead -g 3001 --json"),
    ("1-run.mc", "run soup:24x24 -r B017/S01 -g 3001"),
    ("1-run.pbm", "run soup:70x40 -r B0136/S0123 --edges wrap -g 3001 --to csv"),
    ("1-search.txt", "search --soups 1300 --seed sample --symmetry C2_4 --json"),
    ("1-hexagons.txt", "search --soups 3000 --seed sample -r B2/S34H --json"),
    ("1-switch-engine.txt", "search --soups 12000 --seed rpento --json"),
    ("2-search.txt", "search --soups 13000 --seed sample --symmetry C2_4 --json"),
    ("2-hexagons.txt", "search --soups 3000 --seed sample -r B2/S34H --json"),
    ("3-search.txt", "search --soups 1300 --seed sample --symmetry C2_4 --json"),
    ("3-hexagons.txt", "search --soups 3000 --seed sample -r B2/S34H --json"),
];

/// Those whose totals may not be what their soups give now.
const RECOUNTED: [&str; 4] = ["1-search.txt", "1-hexagons.txt", "1-switch-engine.txt", "2-hexagons.txt"];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/checkpoints/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_stored_sample_carries_on() {
    let shell = Shell::new();
    for (name, job) in SAMPLES {
        shell.write("saved", sample(name));
        let ended = shell.run(&format!("rpento {job} --checkpoint saved"));
        let notice = if RECOUNTED.contains(&name) { "counted again" } else { "carrying on" };
        assert!(
            ended.errors.contains(notice) && ended.out == shell.out(&format!("rpento {job} -q")),
            "{name}: {ended:?}"
        );
        assert_eq!(shell.files(), [""; 0], "{name}");
    }
    shell.write("saved", sample("1-search.txt"));
    assert_eq!(
        shell.json("rpento search --soups 1300 --symmetry C2_4 --json -q --checkpoint saved")["seed"],
        "sample"
    );
}

/// A new search cannot have a symmetry that its rule lacks, but one that was saved can be finished.
#[test]
fn an_older_search_keeps_its_symmetry() {
    let (shell, job) =
        (Shell::new(), "rpento search --soups 3000 --seed sample -r B2/S34H --symmetry C4_1 --json -q");
    shell.refuses(&format!("{job} --checkpoint saved"), 1, "no soups of the symmetry C4_1");
    shell.write("saved", sample("2-quarter-turns.txt"));
    let longest = &shell.json(&format!("{job} --checkpoint saved"))["longest_lived"][0];
    assert_eq!(
        shell.json(&format!("rpento lifespan {} --json", longest["soup"]))["lifespan"],
        longest["lifespan"]
    );
}

#[test]
fn an_older_file_is_kept_until_the_count_has_caught_up() {
    let (shell, old) = (Shell::new(), sample("1-search.txt"));
    shell.write("saved", &old);
    let open = || {
        Checkpoint::for_search(shell.path("saved"), &Rule::LIFE, "C2_4".parse().unwrap(), None, 1300).unwrap()
    };
    // The sample has 465 soups.
    for (start, end) in [(0, 0), (0, 200), (200, 464), (464, 465)] {
        let (mut checkpoint, mut search) = open();
        assert_eq!((checkpoint.soups_to_recount(), search.totals().soups), (Some(465), start));
        assert!(std::fs::read(shell.path("saved")).unwrap() == old);
        search.run(end - start).unwrap();
        checkpoint.save_search(&search).unwrap();
    }
    assert_eq!(shell.files(), ["saved"]);
    let (checkpoint, search) = open();
    assert_eq!((checkpoint.soups_to_recount(), search.totals().soups), (None, 465));
}

#[test]
#[cfg(target_os = "linux")]
fn totals_that_cannot_be_written_are_kept_in_the_checkpoint() {
    for output in ["> /dev/full", "--json > /dev/full", "--haul /dev/full > /dev/null"] {
        let (shell, job) = (Shell::new(), "rpento search --soups 300 --seed a");
        shell.refuses(&format!("{job} --checkpoint saved {output}"), 1, "the result is kept in saved");
        // With no time to run, the totals can only come from the file.
        assert_eq!(shell.out(&format!("{job} --checkpoint saved --time-limit 0 -q")), shell.out(job));
    }
}

#[test]
fn a_finished_job_removes_what_a_killed_one_left() {
    let shell = Shell::new();
    for job in ["search --soups 3", "run glider"] {
        shell.out("touch saved.rpento-tmp saved.rpento-lock saved.rpento-recount");
        shell.out(&format!("rpento {job} --checkpoint saved"));
        assert_eq!(shell.files(), [""; 0]);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_file_system_need_not_have_locks() {
    for errno in ["ENOSYS", "ENOLCK", "EOPNOTSUPP", "EIO"] {
        let shell = Shell::new();
        let preload = crate::limits::refusing(&shell, "int flock(int file, int operation)", "1", errno);
        let job = format!("{preload} rpento run acorn -g 5206 --checkpoint saved --json -q");
        if errno == "EIO" {
            shell.refuses(&job, 1, "saved");
            continue;
        }
        assert!(shell.run(&format!("{job} --time-limit 0")).status == 3 && shell.path("saved").exists());
        assert_eq!(shell.json(&job)["population"], 633);
        assert!(shell.path("refused").exists());
    }
}

#[test]
fn what_is_not_this_jobs_checkpoint_is_refused_and_kept() {
    let shell = Shell::new();
    let check = |content: &[u8], job: &str, cause: &str| {
        shell.write("saved", content);
        shell.refuses(&format!("rpento {job} {SAVING}"), 1, cause);
        assert!(shell.files() == ["saved"] && std::fs::read(shell.path("saved")).unwrap() == content);
    };
    for (name, job) in SAMPLES {
        let mut content = sample(name);
        check(&content, &job.replace("00", "01"), "its end is");
        check(
            &content,
            &job.replace("soup:", "--seed 1 soup:")
                .replace("sample", "other")
                .replace("rpento", "other")
                .replace("acorn", "diehard"),
            "another job",
        );
        check(&content[..content.len() - 1], job, "checksum");
        check(b"a precious file", job, "not a checkpoint");
        let version = content.windows(11).position(|text| text == b"checkpoint ").unwrap() + 11;
        content[version + 60] ^= 1;
        check(&content, job, "damaged");
        content[version] = b'4';
        check(&content, job, "later version");
    }
    shell.refuses("rpento run glider -o ./saved --checkpoint saved", 2, "not the output");
}

#[test]
fn a_result_that_cannot_be_written_is_kept_in_the_checkpoint() {
    let jobs = [
        ("gosper-gun -g 2^70", "-o far.rle"),
        ("gosper-gun -g 2^70", "--to rle"),
        ("soup:600x600 --edges wrap -r 345/2/4 -g 50 --memory 64K", "-o far.pbm -q"),
    ];
    for (job, output) in jobs {
        let shell = Shell::new();
        shell.refuses(
            &format!("rpento run {job} {output} --checkpoint saved"),
            1,
            "the result is kept in saved",
        );
        assert_eq!(shell.files(), ["saved"]);
        // With no time to run, the answer can only come from the file.
        let resumed = shell.json(&format!("rpento run {job} --checkpoint saved --time-limit 0 --json -q"));
        assert_eq!(resumed, shell.json(&format!("rpento run {job} --json")));
    }
}

#[test]
fn a_checkpoint_is_never_the_output_under_another_name() {
    let shell = Shell::new();
    shell.out("ln -s saved link.rle");
    for files in ["saved -o link.rle", "./out.mc -o out.mc", "out.partial.mc -o out.mc", "OUT.mc -o out.mc"] {
        shell.refuses(&format!("rpento run acorn --checkpoint {files}"), 2, "not the output");
    }
}

#[test]
fn a_bitmap_checkpoint_that_is_read_as_a_pattern_says_what_it_leaves_out() {
    let shell = Shell::new();
    shell.run("rpento run soup:300x300 -r HighLife --edges wrap --checkpoint saved --time-limit 0");
    assert!(shell.run("rpento info saved").errors.contains("this is a checkpoint"));
}

/// A rule line cannot describe these grids, since Golly would enlarge them.
#[test]
fn a_tree_on_a_grid_that_is_narrower_than_the_range_resumes_in_place() {
    let shell = Shell::new();
    for grid in [":P0,30", ":T4000,8"] {
        shell.out(&format!("rpento run soup:30x8 -r Life{grid} -g 0 -o start.rle"));
        let job = "rpento run start.rle -r 5,34,45,34,58 -g 9 --json --cells";
        assert_eq!(shell.run(&format!("{job} --checkpoint saved --time-limit 0")).status, 3);
        assert!(shell.read("saved").starts_with("[M2]"));
        assert_eq!(shell.out(&format!("{job} --checkpoint saved -q")), shell.out(job));
    }
}

mod golly {
    use crate::Shell;

    #[test]
    fn a_run_that_was_saved_under_its_file_for_a_name_carries_on() {
        let has_the_file = std::path::Path::new("/usr/share/golly/Rules/StarWars.rule").exists();
        if has_the_file || std::env::var_os("RPENTO_REQUIRE_GOLLY").is_some() {
            let (shell, job) = (Shell::new(), "rpento run '2o$o!' -r StarWars -g 40");
            shell.write("c", include_str!("../checkpoints/1-star-wars.mc"));
            assert_eq!(shell.out(&format!("{job} --checkpoint c")), shell.out(job));
        }
    }
}
