//! Boards that do not fit `--memory`, against the same command with memory to spare.

use crate::Shell;
use crate::batches::npy;

#[test]
fn every_kind_of_file_gives_the_same_output() {
    let shell = Shell::new();
    shell.out("for to in a.pbm a.pbm.gz a.npy a.npy.gz a.csv; do rpento convert soup:1001x603 $to --edges dead; done");
    shell.out("(printf 'P1\\n# a note\\n1001 603\\n'; tr , ' ' < a.csv) > digits.pbm");
    let cells =
        Vec::from_iter(shell.read("a.csv").bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0'));
    shell.write("columns.npy", npy("|b1", true, &[1001, 603], &cells));
    shell.write(
        "floats.npy",
        npy(
            ">f4",
            false,
            &[603, 1001],
            &Vec::from_iter(cells.iter().flat_map(|&cell| f32::from(cell).to_be_bytes())),
        ),
    );
    shell.out("gzip -k columns.npy a.csv; tr -d , < a.csv > digits.txt; tr , ' ' < a.csv | tr '\\n' '\\r' > mac.txt");
    shell.out("(echo 603 1001; cat digits.txt; echo) | sed 's/$/\\r/' | iconv -t utf-16 > contest.txt");
    shell.out("(echo ,$(seq -s, 0 1000); seq 0 602 | paste -d, - a.csv) > pandas.csv");
    for input in [
        "a.pbm",
        "a.pbm.gz",
        "a.npy",
        "a.npy.gz",
        "digits.pbm",
        "columns.npy",
        "columns.npy.gz",
        "floats.npy",
        "a.csv",
        "a.csv.gz",
        "digits.txt",
        "mac.txt",
        "contest.txt",
        "pandas.csv",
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
    assert_eq!(shell.files(), ["a.pbm", "expected.pbm", "start.pbm"]);
}

#[test]
fn what_cannot_be_streamed_is_refused_with_the_reason() {
    let (shell, mut cells) = (Shell::new(), vec![0; 600 * 500]);
    cells[500 * 500 + 321] = 7;
    shell.write("bad.npy", npy("|u1", false, &[600, 500], &cells));
    shell.write("short.npy", npy("|u1", false, &[600, 500], &cells[..5000]));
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

#[test]
fn a_streamed_table_has_the_faults_and_warnings_of_a_whole_one() {
    let shell = Shell::new();
    shell.out("rpento convert soup:1000x700 a.csv --edges dead");
    for (edit, message) in [
        ("650s/^./7/", "line 650: value 7 at row 650, column 1"),
        ("650s/^..//", "line 650: row 650 has 999 values"),
        ("650s/$/,1/", "line 650: row 650 has 1001 values"),
        ("650s/^.//", "line 650: there is no value at row 650, column 1"),
        ("650s/$/\\n/", "line 651: the rows above and below"),
        ("350s/$/\\n/", "line 351: this may be a gap in one board"),
        ("650s/$/\\nThe end/", "line 651: 'The end' at row 651"),
        ("1s/^/1000,701\\n/", "line 1: '1000 701' is neither a row"),
    ] {
        let [whole, streamed] = ["", "--memory 16K"].map(|memory| {
            shell.run(&format!("sed '{edit}' a.csv > b.csv; rpento run b.csv --json {memory}")).errors
        });
        assert!(whole.contains(message), "{edit}: {whole}");
        assert_eq!(whole, streamed);
    }
    shell.out("(echo ,$(seq -s, 0 999); (seq 0 698; echo Total) | paste -d, - a.csv) > total.csv");
    shell.refuses("rpento run total.csv --memory 16K", 1, "line 701: the labels stop counting");
}

#[test]
fn a_table_too_long_to_hold_is_read_if_its_cells_fit() {
    let shell = Shell::new();
    shell.out("rpento convert soup:1000x1000 a.csv --edges dead; sed 's/[01]/&.000000000000000000e+00/g' a.csv > long.csv");
    let expected = shell.out("rpento run a.csv --json");
    assert_eq!(shell.out("rpento run long.csv --json --memory 1M"), expected);
    assert_eq!(shell.out("cat long.csv | rpento run --json --memory 1M"), expected);
    shell.refuses("sed '2s/^./7/' long.csv | rpento run --memory 1M", 1, "value 7 at row 2");
    shell.refuses("sed '1s/^/[[/; s/$/],[/' long.csv | rpento run --memory 1M", 3, "memory limit");
}
