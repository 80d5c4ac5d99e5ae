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

/// Builds a library in which the C function with this `signature` fails with `errno` when a `condition` holds, and makes
/// the file `refused`. Gives the words that put it before the system's own.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn refusing(shell: &Shell, signature: &str, condition: &str, errno: &str) -> String {
    let (name, parameters) =
        signature.trim_start_matches("int ").trim_end_matches(')').split_once('(').unwrap();
    let arguments =
        Vec::from_iter(parameters.split(", ").filter_map(|parameter| parameter.rsplit(' ').next()))
            .join(", ");
    let source = format!(
        r#"#include <errno.h>
        #include <fcntl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        {signature} {{
            if (!({condition})) return syscall(SYS_{name}, {arguments});
            close(creat("refused", 0600));
            errno = {errno};
            return -1;
        }}"#
    );
    shell.write("refusing.c", source);
    shell.out("cc -w -shared -fPIC refusing.c -o refusing.so");
    "LD_PRELOAD=./refusing.so".into()
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_system_need_not_allow_executable_memory() {
    let (shell, job) =
        (Shell::new(), "rpento run soup:500x500 -r B3/S2-i34q --edges wrap -g 500 --engine dense --json");
    // 4 is PROT_EXEC.
    let preload =
        refusing(&shell, "int mprotect(void* start, size_t length, int access)", "access & 4", "EACCES");
    assert_eq!(shell.out(&format!("{preload} {job}")), shell.out(job));
    #[cfg(target_arch = "x86_64")]
    assert!(shell.path("refused").exists() || !is_x86_feature_detected!("avx2"));
}

#[test]
fn a_stream_of_large_soups_is_never_all_in_memory() {
    let shell = Shell::new();
    shell.out("rpento convert soup:400x400 one.rle -r B3/S");
    shell.write("all.rle", shell.read("one.rle").repeat(300));
    assert_eq!(shell.json(&format!("{CAPS} rpento search --from all.rle --memory 8M --json"))["soups"], 300);
}

#[test]
fn a_wide_target_takes_little_memory() {
    let line = "rpento collide --target '2o$2o2990$2990b2o$2990b2o!' --memory 1M --threads 4 --json";
    assert!(Shell::new().out(line).contains(r#""census":{"xs4_33":1}"#));
}
