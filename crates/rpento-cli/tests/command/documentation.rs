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
