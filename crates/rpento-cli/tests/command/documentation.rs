//! Runs each `console` example in the README and under docs/. The examples of one page share a folder.

use std::path::Path;

use crate::Shell;

#[test]
fn the_examples_print_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (mut examples, mut wrong) = (0, String::new());
    for page in pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
    {
        let (text, shell) = (std::fs::read_to_string(&page).unwrap(), Shell::new());
        for block in text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for example in block.trim_end().split("\n$ ").skip(1) {
                let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
                let ended =
                    shell.run(&format!("exec 2>&1; {}", line.replace("cargo run --release --", "rpento")));
                if ended.out.trim_end() != expected.trim_end() {
                    wrong += &format!("\n{}:\n$ {line}\n{}", page.display(), ended.out);
                }
                examples += 1;
            }
        }
    }
    assert!(wrong.is_empty(), "these print something else:{wrong}");
    assert!(examples > 10);
}

#[test]
fn every_command_has_an_example_and_a_section_of_the_manual() {
    let shell = Shell::new();
    let (help, manual) = (shell.out("rpento --help"), shell.out("rpento man"));
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = Vec::from_iter(
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()),
    );
    assert!(commands.len() > 12);
    for command in commands.into_iter().filter(|&command| command != "help") {
        let own = shell.out(&format!("rpento {command} --help"));
        assert!(help.contains(&own[..20]), "{own}");
        assert!(own.split_once("Example").unwrap().1.contains(&format!("rpento {command}")), "{command}");
        assert!(manual.contains(&format!(".SH \"rpento {command}\"")), "{command}");
    }
    assert!(manual.contains(r"\-\-checkpoint\-every"));
    assert!(shell.out("rpento completions bash").contains("--checkpoint-every"));
}
