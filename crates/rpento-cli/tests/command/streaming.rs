//! Boards that do not fit `--memory`, against the same command with memory to spare.

use crate::Shell;

/// A header for `cells` of the type `descr`.
fn npy(descr: &str, by_columns: bool, (height, width): (usize, usize), cells: &[u8]) -> Vec<u8> {
    let order = if by_columns { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({height}, {width}), }}\n");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), cells].concat()
}

#[test]
fn every_kind_of_file_gives_the_same_output() {
    let shell = Shell::new();
    shell.out("for to in a.pbm a.pbm.gz a.npy a.npy.gz a.csv; do rpento convert soup:1001x603 $to --edges dead; done");
    shell.out("(printf 'P1\\n# a note\\n1001 603\\n'; tr , ' ' < a.csv) > digits.pbm");
    let cells =
        Vec::from_iter(shell.read("a.csv").bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0'));
    shell.write("columns.npy", npy("|b1", true, (1001, 603), &cells));
    shell.write(
        "floats.npy",
        npy(
            ">f4",
            false,
            (603, 1001),
            &Vec::from_iter(cells.iter().flat_map(|&cell| f32::from(cell).to_be_bytes())),
        ),
    );
    shell.out("gzip -k columns.npy");
    for input in [
        "a.pbm",
        "a.pbm.gz",
        "a.npy",
        "a.npy.gz",
        "digits.pbm",
        "columns.npy",
        "columns.npy.gz",
        "floats.npy",
    ] {
        for flags in ["-g 0", "-g 50 --edges wrap", "-g 33 -r 345/2/4 --to npy", "-g 40 --every 15 --json"] {
            let [whole, streamed] = ["", "--memory 16K"].map(|memory| {
                shell.out(&format!("rpento run {input} {flags} {memory} > out && cksum < out"))
            });
            assert_eq!(whole, streamed, "{input} {flags}");
        }
        assert!(
            shell.run(&format!("rpento run {input} --memory 16K --json -v")).errors.contains("over the disk")
        );
    }
}

#[test]
fn the_input_is_untouched_until_the_result_is_complete() {
    let shell = Shell::new();
    shell.out("rpento convert soup:1000x1000 a.pbm --edges dead; rpento run a.pbm -g 100 -o expected.pbm; cp a.pbm start.pbm");
    let job = "rpento run a.pbm -g 100 --memory 32K -o a.pbm";
    shell.refuses(&format!("trap '' XFSZ; ulimit -f 100; {job}"), 1, "scratch file");
    shell.refuses(&format!("{job} --time-limit 0"), 3, "a.partial.pbm");
    shell.out(&format!(
        "cmp a.pbm start.pbm && cmp a.partial.pbm start.pbm && {job} && cmp a.pbm expected.pbm"
    ));
    assert_eq!(shell.files(), ["a.partial.pbm", "a.pbm", "expected.pbm", "start.pbm"]);
}

#[test]
fn what_cannot_be_streamed_is_refused_with_the_reason() {
    let (shell, mut cells) = (Shell::new(), vec![0; 600 * 500]);
    cells[500 * 500 + 321] = 7;
    shell.write("bad.npy", npy("|u1", false, (600, 500), &cells));
    shell.write("short.npy", npy("|u1", false, (600, 500), &cells[..5000]));
    shell.refuses("rpento run bad.npy --memory 8K", 1, "bad.npy: value 7 at row 501, column 322");
    shell.refuses("rpento run short.npy --memory 8K", 1, "ends early, in row 11");
    shell.refuses("rpento run bad.npy --memory 8K -o out.rle", 2, "pbm, npy or csv");
    shell.refuses("rpento run bad.npy --memory 8K -r B3/S23:K500*,600", 3, "memory limit");
}

#[test]
fn a_fault_in_a_streamed_input_names_that_file() {
    let shell = Shell::new();
    shell.out("rpento convert soup:1000x700 bad.npy --edges dead");
    let mut bytes = std::fs::read(shell.path("bad.npy")).unwrap();
    bytes[128 + 600 * 1000] = 7;
    shell.write("bad.npy", bytes);
    for flags in ["-g 0 -o out.pbm", "-g 0 --json", "-g 5 --json", "--json --checkpoint saved"] {
        shell.refuses(&format!("rpento run bad.npy --memory 64K {flags}"), 1, "bad.npy: value 7 at row 601");
    }
}
