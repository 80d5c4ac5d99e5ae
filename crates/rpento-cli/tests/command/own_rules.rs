//! A rule's file by its path, and pictures of several states.

use crate::Shell;

/// A 1 becomes a 2, and a 2 becomes a 0.
const FADE: &str = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n\
                    var a={0,1,2}\nvar b={0,1,2}\n1,a,b,2\n2,a,b,0\n";

#[test]
fn a_path_is_followed_only_if_the_user_gives_it() {
    let shell = Shell::new();
    shell.out("mkdir rules");
    shell.write("rules/Fade.rule", FADE);
    assert_eq!(shell.out("rpento run [[1,2,0]] -r rules/Fade.rule"), "[[2,0,0]]\n");
    assert_eq!(
        shell.json("rpento run 'x = 2, y = 1\nAB!' -r rules/Fade.rule:T4,4 --json")["rule"],
        "Fade:T4,4"
    );
    // The result carries the rule with it.
    shell.out("rpento run 'x = 2, y = 1\nAB!' -g 0 -r rules/Fade.rule -o out.rle");
    assert_eq!(shell.json("rpento run out.rle --json")["population"], 1);
    shell.write("names.rle", "x = 1, y = 1, rule = rules/Fade.rule\nA!");
    shell.refuses("rpento run names.rle", 1, "unknown rule");
    shell.refuses("rpento run glider -r gone.rule", 1, "gone.rule: No such file");
}

#[test]
fn symbols_are_read_and_written() {
    let shell = Shell::new();
    shell.write("Fade.rule", FADE);
    let run = |picture: &str, flags: &str| {
        shell.write("in.txt", picture);
        format!("rpento run in.txt -r Fade.rule --edges dead -q {flags}")
    };
    for picture in ["L#.\n.LL\n", "\u{feff}L#.\r\n.LL", "\n!A comment\nL # . \n. L L\n\n"] {
        assert_eq!(shell.out(&run(picture, "--symbols .L#")), "#..\n.##\n", "{picture:?}");
    }
    assert_eq!(shell.out(&run("#L\n", "--symbols '#L.' --to json")), "[[0,2]]\n");
    assert_eq!(shell.out(&run("é█\n\né", "--symbols ' é█'")), "█ \n  \n█ \n");
    assert_eq!(shell.out(&run("[[1,0]]", "--symbols .L#")), "#.\n");
    shell.out(&run("L.\n", "--symbols .L# -o in.txt"));
    assert_eq!(shell.read("in.txt"), "#.\n");

    shell.refuses(&run("L#.\n.XL\n", "--symbols .L#"), 1, "line 2: 'X' is not one of the symbols");
    shell.refuses(&run("L#.\n.L\n", "--symbols .L#"), 1, "line 2: the row has 2 cells");
    shell.refuses(&run("L#x\n", "--symbols .L#x"), 1, "'x' is state 3");
    shell.refuses(&run("L.\n", "--symbols .L"), 1, "no symbol for state 2");
    shell.refuses(&run("L.\n", "--symbols .LL"), 2, "different characters");
}
