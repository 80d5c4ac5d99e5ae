//! `--trace` where the cells are far apart, many or gone. The usual cases are examples in docs/algorithms.md.

use crate::Shell;

fn trace_of_set(shell: &Shell, arguments: &str) -> String {
    let ended = shell.run(&format!("rpento run {arguments} --engine set --trace -q"));
    assert_eq!(ended.status, 0, "{ended:?}");
    ended.errors
}

#[test]
fn the_counts_of_distant_cells_are_listed() {
    let shell = Shell::new();
    shell.write("far.lif", "#Life 1.06\n-5 0\n1000000000000 7000000000\n");
    let trace = trace_of_set(&shell, "far.lif -g 2 --to rle");
    let lines: Vec<&str> = trace.lines().collect();
    assert_eq!(lines.len(), 22, "{trace}");
    assert_eq!(lines[1], "  (-6, -1) 1");
    assert_eq!(lines[14], "  (1000000000000, 7000000000) 0*");
    assert_eq!(lines[21], "(there are none, since no cell is alive)");
}

#[test]
fn the_counts_of_a_crowd_are_left_out() {
    let trace = trace_of_set(&Shell::new(), "soup:460x460 -o out.rle");
    assert!(trace.ends_with("(they are not shown for over 100000 live cells)\n"), "{trace}");
}

#[test]
fn the_legend_mentions_a_dead_edge() {
    let trace = trace_of_set(&Shell::new(), "soup:4x4 --edges dead");
    assert!(trace.contains("a cell outside the grid stays dead"), "{trace}");
}
