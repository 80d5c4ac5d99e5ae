//! Arrays of several boards, and images, as inputs.

use crate::Shell;

/// A `.npy` file of `cells` of the type `descr`.
pub fn npy(descr: &str, by_columns: bool, shape: &[usize], cells: &[u8]) -> Vec<u8> {
    let order = if by_columns { "True" } else { "False" };
    let shape = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), cells].concat()
}

/// The header and the values of a `.npy` file that the command has written.
fn written(shell: &Shell, name: &str) -> (String, Vec<u8>) {
    let bytes = std::fs::read(shell.path(name)).unwrap();
    (String::from_utf8_lossy(&bytes[..128]).into(), bytes[128..].into())
}

#[test]
fn a_batch_keeps_its_shape_and_order_in_either_memory_order() {
    let shell = Shell::new();
    // Each cell's state is its own place in the array.
    let by_rows = Vec::from_iter(0..120);
    let by_columns =
        Vec::from_iter((0..120).map(|at| at % 2 * 60 + at / 2 % 3 * 20 + at / 6 % 4 * 5 + at / 24));
    for (is_by_columns, cells) in [(false, &by_rows), (true, &by_columns)] {
        shell.write("in.npy", npy("|i1", is_by_columns, &[2, 3, 4, 5], cells));
        shell.out("rpento run in.npy -g 0 -r /2/120 -o out.npy");
        let (header, values) = written(&shell, "out.npy");
        assert!(header.contains("(2, 3, 4, 5)"), "{header}");
        assert_eq!(values, by_rows);
        shell.refuses("rpento run in.npy -r /2/47", 1, "board 3: value ");
    }
}

#[test]
fn each_board_gives_what_it_gives_alone() {
    let shell = Shell::new();
    shell.out("rpento run -q soup:9x7 --edges wrap -g 4 --every 1 -o frames.npy");
    let later = shell.out("rpento run -q frames.npy --edges wrap -g 2 --to json");
    let expected = shell.out("rpento run -q soup:9x7 --edges wrap -g 6 --every 1 --to json | tail -n 5");
    assert_eq!(later, expected);
    shell.out("rpento run -q frames.npy --edges wrap -g 2 --every 1 -o more.npy");
    assert!(written(&shell, "more.npy").0.contains("(5, 3, 7, 9)"));
    assert_eq!(shell.out("rpento run more.npy -g 0 --to json | sed -n '3~3p'"), expected);

    shell.write("one.npy", npy("|b1", false, &[1, 1, 3], &[1, 1, 1]));
    shell.out("rpento run one.npy -o one.npy");
    let (header, values) = written(&shell, "one.npy");
    assert!(header.contains("'|b1'") && header.contains("(1, 1, 3)"), "{header}");
    assert_eq!(values, [0, 1, 0]);
}

#[test]
fn boards_that_run_together_give_what_they_give_one_by_one() {
    let shell = Shell::new();
    shell.out("rpento run -q soup:9x7 --edges wrap -g 11 --every 1 -o in.npy");
    let boards = shell.out("rpento run -q in.npy -g 0 --to json");
    // The boards of a list need not be of one size.
    shell.write(
        "in.json",
        format!("[{},[[1,1,1]],{}]", boards.trim().replace('\n', ","), boards.lines().next().unwrap()),
    );
    for flags in [
        "in.npy -g 3 -r /2/3 --edges wrap -o out.npy && cat out.npy",
        "in.npy -g 5 --every 2 -r B01/S2 -o out.npy --json && cat out.npy",
        "in.npy -g 5 --every 2 --to rle",
        "in.npy -g 2 -r B36/S23:T12,8 -o out.json && cat out.json",
        "in.npy -g 2 --edges none --json --cells",
        "in.json -g 2 --edges wrap -o out.json && cat out.json",
        "in.json -g 4 --every 2 --to csv",
    ] {
        let digest = |engine: &str| {
            shell.out(&format!(
                "(rpento run -q --engine {engine} {flags}) > all && cksum < all && test -s all"
            ))
        };
        assert_eq!(digest("auto"), digest("dense"), "{flags}");
    }
}

#[test]
fn a_board_with_no_cells_stays_so_under_any_edges() {
    for edges in ["dead", "wrap"] {
        assert_eq!(Shell::new().out(&format!("echo '[]' | rpento run -g 1000 --edges {edges}")).trim(), "[]");
    }
}

#[test]
fn a_bad_batch_is_refused_at_once() {
    let shell = Shell::new();
    for (by_columns, shape, status, message) in [
        (false, &[0, 3, 3][..], 1, "no boards"),
        (false, &[3, 2, 2], 1, "board 3: the data ends early"),
        (true, &[3, 2, 2], 1, "the data ends before"),
        (false, &[1 << 40, 1 << 40, 0, 0], 3, "memory limit"),
        (false, &[9], 1, "two dimensions"),
    ] {
        shell.write("bad.npy", npy("|u1", by_columns, shape, &[0; 9]));
        shell.refuses("rpento run bad.npy", status, message);
    }
}

#[test]
fn an_image_is_never_overwritten_with_text() {
    let shell = Shell::new();
    shell.write("a.pgm", "P2 3 1 255 255 255 255");
    shell.refuses("rpento run a.pgm --alive white -o a.pgm", 2, "rpento render");
    assert_eq!(shell.out("rpento run a.pgm --alive white --to json"), "[[0,1,0]]\n");
}
