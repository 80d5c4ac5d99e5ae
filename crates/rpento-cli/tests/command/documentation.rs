//! Runs each `console` example in the README and under docs/. The examples of one page share a folder.

use std::path::Path;

use crate::Shell;

/// Where Debian's Golly keeps its patterns.
const GOLLY: &str = "/usr/share/golly/Patterns";

#[test]
fn the_examples_print_what_they_show() {
    assert!(run_examples(false) > 10);
}

mod golly {
    #[test]
    fn the_examples_on_its_patterns_print_what_they_show() {
        if std::path::Path::new(super::GOLLY).is_dir() || std::env::var_os("RPENTO_REQUIRE_GOLLY").is_some() {
            assert!(super::run_examples(true) > 0);
        }
    }
}

/// Runs the examples of those sections that use `$GOLLY`, or of all the others, and says how many they were.
fn run_examples(with_golly: bool) -> usize {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (mut examples, mut wrong) = (0, String::new());
    for page in pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .filter(|page| cfg!(feature = "gpu") || !page.ends_with("gpu.md"))
        .filter(|page| cfg!(feature = "solver") || !page.ends_with("backwards.md"))
    {
        let (text, shell) = (std::fs::read_to_string(&page).unwrap(), Shell::new());
        // A listing whose first line is a comment that names a file is that file.
        for listing in
            text.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1))
        {
            if let Some(("#" | "//", name)) = listing.lines().next().and_then(|line| line.split_once(' '))
                && name.starts_with("solution.")
            {
                shell.write(name, listing);
            }
        }
        let sections = text.split("\n##").filter(|section| section.contains("$GOLLY") == with_golly);
        for block in sections
            .flat_map(|section| section.split("```console").skip(1))
            .map(|rest| rest.split("```").next().unwrap())
        {
            for example in block.trim_end().split("\n$ ").skip(1) {
                let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
                let ended = shell.run(&format!(
                    "exec 2>&1; GOLLY={GOLLY}; {}",
                    line.replace("cargo run --release --", "rpento")
                ));
                if ended.out.trim_end() != expected.trim_end() {
                    wrong += &format!("\n{}:\n$ {line}\n{}", page.display(), ended.out);
                }
                examples += 1;
            }
        }
    }
    assert!(wrong.is_empty(), "these print something else:{wrong}");
    examples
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
