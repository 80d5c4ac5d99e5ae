//! Each limit of docs/limits.md, tried under a cap on memory and on CPU time.

use crate::Shell;

const CAPS: &str = "ulimit -v 1000000; ulimit -t 20; export RPENTO_THREADS=2;";

#[test]
fn input_past_a_limit_is_refused() {
    let deep_tree: String = (4..5000).map(|level| format!("{level} {} 0 0 0\n", level - 3)).collect();
    let variables: String = (0..9)
        .map(|name| {
            format!("var v{name}={{{}}}\n", Vec::from_iter((0..256).map(|state| state.to_string())).join(","))
        })
        .collect();
    let table = format!(
        "@RULE Big\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:none\n{variables}v0,v0,v1,v1,v2,v2,v3,v3,v4,1\n"
    );
    let npy = |shape: &str| {
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}, }}\n");
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[1; 9]].concat()
    };
    let cases: Vec<(Vec<u8>, &str)> = vec![
        ("[".repeat(1_000_000).into(), "nested"),
        (format!("[M2]\n*$\n{deep_tree}").into(), "4000"),
        (format!("#CXRLE Gen={}\nx = 1, y = 1\no!", "9".repeat(1_000_000)).into(), "digits"),
        ("x = 1, y = 1\n99999999999999999999o!".into(), "run count too large"),
        (format!("x = 1, y = 1, rule = Big\no!\n{table}").into(), "table"),
        ("P4\n2000000000 2000000000\n\x01".into(), "ends"),
        ("P1\n100000 100000\n1 0 1".into(), "ends"),
        (npy("(1000000, 1000000)"), "ends"),
        ("x = 1, y = 1, rule = T\no!\n@RULE T\n@TREE\nnum_states=2\nnum_neighbors=8\nnum_nodes=4000000000\n1 0 0\n".into(), "node"),
    ];
    let shell = Shell::new();
    for (input, cause) in cases {
        shell.write("input", input);
        shell.refuses(&format!("{CAPS} rpento run input"), 1, cause);
    }
    shell.refuses(&format!("{CAPS} rpento run glider -g 9^9^9^9"), 2, "9^9");
    shell.refuses(&format!("{CAPS} rpento run glider -g 1e99999999999"), 2, "digits");
}

#[test]
fn input_that_cannot_fit_in_memory_is_refused() {
    let shell = Shell::new();
    shell.out("head -c 100000000 /dev/zero | tr '\\0' b | gzip -1 > bomb.gz");
    shell.write("run.rle", format!("x = 1, y = 1\n{}!", "o99b".repeat(1_000_000)));
    for input in ["bomb.gz", "run.rle", "soup:1000000x1000000"] {
        shell.refuses(&format!("{CAPS} rpento run {input} --memory 16M"), 3, "memory limit of 16 MiB");
    }
    shell.refuses(&format!("{CAPS} rpento run soup:200000x200000 --memory 100G"), 3, "refused");
    shell.refuses(&format!("{CAPS} rpento run /dev/zero"), 1, "binary");
}

#[test]
fn a_header_costs_nothing() {
    let shell = Shell::new();
    shell.write("input", "x = 2000000000, y = 2000000000, rule = B3/S23:T2000000000,2000000000\n3o!");
    assert_eq!(shell.json(&format!("{CAPS} rpento run input -g 1001 --json"))["population"], 3);
}

#[test]
fn too_many_cells_to_list_suggests_macrocell() {
    for flags in ["", "--json --cells", "-o out.rle"] {
        Shell::new().refuses(&format!("{CAPS} rpento run gosper-gun -g 6e12 {flags}"), 1, ".mc");
    }
}
