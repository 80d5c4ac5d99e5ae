//! `--mpi` under the real `mpirun`, against a single process.

use crate::Shell;

/// `-q` keeps Open MPI's own remarks on a failed job out of the way.
const MPIRUN: &str =
    "mpirun -q --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -np";

#[test]
fn any_number_of_ranks_gives_the_same_file() {
    let shell = Shell::new();
    shell
        .out("rpento convert soup:517x331 in.pbm --edges dead; rpento convert soup:70x7 in.npy --edges dead");
    let jobs = [
        ("soup:1001x703 --edges wrap -g 100 --every 60", "pbm"),
        ("in.pbm -g 77 -r B36/S23", "pbm"),
        ("in.npy --edges wrap -g 9 -r 345/2/4", "npy"),
        ("acorn -r B3/S23:T201,97 -g 500", "pbm"),
    ];
    for (job, extension) in jobs {
        let summary = shell.out(&format!("rpento run {job} -q --json -o one.{extension}"));
        for ranks in [1, 2, 3, 5] {
            let line = format!(
                "{MPIRUN} {ranks} rpento run {job} -q --json --mpi -o many.{extension} && cmp one.{extension} many.{extension}"
            );
            assert_eq!(shell.out(&line), summary, "{job} on {ranks}");
        }
    }
}

#[test]
fn a_checkpoint_carries_on_with_other_ranks_or_none() {
    let shell = Shell::new();
    for job in ["run soup:300x211 --edges wrap -g 400 -r HighLife", "search --soups 500 --seed ranks"] {
        let saving = format!("rpento {job} --json --checkpoint saved");
        for ranks in [3, 2] {
            let ended = shell.run(&format!("{MPIRUN} {ranks} {saving} --mpi --time-limit 0"));
            assert!(ended.status == 3 && ended.errors.contains("carry on from saved"), "{ended:?}");
        }
        let expected = shell.out(&format!("rpento {job} --json"));
        shell.out("cp saved kept");
        assert_eq!(shell.out(&format!("{MPIRUN} 5 {saving} --mpi -q --checkpoint-every 0")), expected);
        assert_eq!(shell.out(&format!("mv kept saved; {saving} -q")), expected);
        assert_eq!(shell.files(), [""; 0]);
    }
}

#[test]
fn an_error_on_any_rank_ends_all_with_one_message() {
    let shell = Shell::new();
    shell.out(
        "rpento convert soup:100x100 bad.npy --edges dead; truncate -s -1 bad.npy; printf '\\7' >> bad.npy",
    );
    let cases = [
        ("run bad.npy --json", 1, "rank 2: bad.npy: value 7 at row 100, column 100"),
        ("run missing.pbm --json", 1, "no such file"),
        ("run glider --json", 2, "--edges"),
        ("run glider --colour", 2, "unexpected argument"),
        ("run soup:9x9 --edges wrap -o out.rle", 2, ".pbm"),
        ("run soup:9000x9000 --edges wrap --json --memory 1M", 3, "a band of 9000 by 3000"),
    ];
    for (job, status, cause) in cases {
        let ended = shell.run(&format!("{MPIRUN} 3 rpento {job} --mpi"));
        assert!(ended.status == status && ended.errors.matches(cause).count() == 1, "{job}: {ended:?}");
    }
}
