//! No command costs a user what they had.

use crate::Shell;

#[test]
fn an_input_is_replaced_with_less_only_by_force() {
    let glider = "x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n";
    for (name, content, line) in [
        ("p.rle", "3o!\n2o$2o!\n", "run p.rle -o p.rle"),
        ("p.rle", "3o!\n2o$2o!\n", "run -o ./p.rle < p.rle"),
        ("p.rle", "3o!\n2o$2o!\n", "convert p.rle p.rle --rotate 90"),
        ("p.rle", glider, "run p.rle -o p.rle --to cells"),
        ("p.rle", "#C mine\n3o!\n", "run p.rle -o p.rle --to csv"),
        ("p.rle", "#CXRLE Gen=7\n3o!\n", "run p.rle -o p.rle --no-cxrle"),
        ("p.rle", "2o$2o!\n", "replace p.rle beehive block -o p.rle"),
        ("p.rle", "2o$2o!\n", "convert glider p.rle --paste p.rle@9,9"),
        ("p.json", "import os\nboard = [[1, 1], [1, 0]]\n", "run p.json -o p.json"),
        ("p.csv", "My glider,,\n,A,B\n1,0,1\n2,0,0\n", "run p.csv -o p.csv"),
        ("p.csv", "0,1 # one\n1,1\n", "run p.csv -o p.csv"),
        ("p.csv", "x,y\n5,5\n", "run p.csv -o p.csv"),
        ("p.csv", "0,1\n1,1\n", "plot p.csv -g 4 -o p.csv"),
        ("p.png", glider, "render p.png -o p.png"),
        ("p.txt", "3 1\n###\n", "run p.txt -o p.txt"),
    ] {
        let shell = Shell::new();
        shell.write(name, content);
        shell.refuses(&format!("rpento {line}"), 1, "--force replaces it");
        assert_eq!(shell.read(name), content);
        shell.out(&format!("rpento {line} --force -q"));
        assert_ne!(std::fs::read(shell.path(name)).unwrap(), content.as_bytes(), "{line}");
    }
}

#[test]
fn cells_that_would_read_back_inverted_are_written_only_by_force() {
    let shell = Shell::new();
    for output in ["-o p.cells", "--to life106", "--no-cxrle"] {
        shell.refuses(&format!("rpento run glider -r B01/S2 -g 1 {output}"), 1, "B0");
        shell.out(&format!("rpento run glider -r B01/S2 -g 2 {output} -q"));
        shell.out(&format!("rpento run glider -r B01/S2 -g 1 {output} -q --force"));
    }
    shell.out("rpento run glider -r B01/S2 -g 1 | rpento run -o p.cells -q");
}

#[test]
fn what_golly_will_not_open_is_named() {
    let shell = Shell::new();
    for job in [
        "-g 4e10 -o p.rle",
        "-g 4e10 -o p.lif",
        "-r B2o/S2m34H -o p.rle",
        "-r Bosco -o p.mc",
        "-r B01/S2 -o p.mc",
    ] {
        assert!(shell.run(&format!("rpento run glider {job}")).errors.contains("Golly will"), "{job}");
    }
    shell.out("rpento run glider -g 4e10 -o p.mc");
    // Golly's algorithm for Generations has no leaves of 8×8 cells.
    assert!(!shell.out("rpento run glider -r 23/3/2 --to mc").contains('*'));
}

/// No two of its generations are alike.
const ENDLESS: &str = "rpento run soup:64x64 -r B2/S --edges wrap -q";

#[test]
fn a_partial_result_goes_only_once_the_run_has_passed_it() {
    for extension in ["rle", "mc", "rle.gz"] {
        let (shell, name) = (Shell::new(), |part: &str| format!("p.{part}{extension}"));
        shell.out(&format!("{ENDLESS} -g 50 -o {}", name("partial.")));
        let earlier = std::fs::read(shell.path(&name("partial."))).unwrap();
        // One run stops short of it, another ends short of it, and a third is another job.
        assert_eq!(shell.run(&format!("{ENDLESS} -g 99 --time-limit 0 -o {}", name(""))).status, 3);
        assert_eq!(shell.files(), [name("partial.2."), name("partial.")]);
        shell.out(&format!("{ENDLESS} -g 49 -o {0} && {ENDLESS} -g 99 --seed 1 -o {0}", name("")));
        assert_eq!(std::fs::read(shell.path(&name("partial."))).unwrap(), earlier);
        assert_eq!(shell.files().len(), 2);

        shell.out(&format!("{ENDLESS} -g 99 -o {}", name("")));
        assert_eq!(shell.files(), [name("")]);
        assert_eq!(
            shell.out(&format!("rpento run {} -g 0 --to rle", name(""))),
            shell.out(&format!("{ENDLESS} -g 99"))
        );
    }
}

#[test]
fn a_run_that_carries_on_from_its_checkpoint_removes_its_partial_result() {
    let shell = Shell::new();
    let job = format!("{ENDLESS} -g 99 -o p.pbm --checkpoint c");
    assert_eq!(shell.run(&format!("{job} --time-limit 0; {job} --time-limit 0")).status, 3);
    assert_eq!(shell.files(), ["c", "p.partial.pbm"]);
    shell.out(&job);
    assert_eq!(shell.files(), ["p.pbm"]);
}

#[test]
fn the_temporary_file_of_a_killed_run_goes_but_not_that_of_a_live_one() {
    let shell = Shell::new();
    for name in [".p.rle.rpento-tmp", ".p.partial.rle.rpento-tmp"] {
        shell.write(name, "half a file");
    }
    let in_use = std::fs::File::open(shell.path(".p.rle.rpento-tmp")).unwrap();
    in_use.lock().unwrap();
    shell.out("rpento run glider -o p.rle");
    assert_eq!(shell.files(), [".p.rle.rpento-tmp", "p.rle"]);
    in_use.unlock().unwrap();
    shell.out("rpento run glider -o p.rle");
    assert_eq!(shell.files(), ["p.rle"]);
}

#[test]
fn a_piece_that_never_comes_is_held_to_the_time_limit() {
    let shell = Shell::new();
    shell.out("mkfifo never");
    for line in ["find never glider", "replace block never glider", "collide --target never"] {
        shell.refuses(&format!("rpento {line} --time-limit 0"), 3, "time limit");
    }
}

#[test]
fn an_edit_that_does_not_fit_in_memory_stops_with_status_3() {
    let shell = Shell::new();
    for edit in ["--rotate 180", "--flip y", "--paste glider@0,0"] {
        shell.refuses(&format!("rpento convert soup:9000x9000 p.mc {edit} --memory 12M"), 3, "memory");
    }
}

#[test]
fn a_closed_pipe_of_summaries_does_not_cost_the_file() {
    let shell = Shell::new();
    // These summaries are far more than a pipe holds.
    shell.out("rpento run blinker -g 9000 --every 1 --json -o out.rle | head -n 1");
    assert!(shell.out("cat out.rle").contains("Gen=9000"));
}
