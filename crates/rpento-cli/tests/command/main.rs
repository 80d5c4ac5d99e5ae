//! The real binary, from end to end. The tests are shell lines, as a user would type them.
#![cfg(unix)]

mod batches;
mod check;
mod checkpoints;
mod documentation;
#[cfg(target_os = "linux")]
mod every_command;
#[cfg(feature = "gpu")]
mod gpu;
mod inputs;
mod keeping;
mod limits;
#[cfg(feature = "mpi")]
mod mpi;
mod own_rules;
mod pictures;
mod pieces;
mod play;
mod run;
mod search;
mod several;
#[cfg(feature = "solver")]
mod solver;
mod stopping;
mod streaming;
mod trace;
mod view;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_rpento");

/// An empty folder to work in, with `rpento` on the path.
struct Shell(TempDir);

#[derive(Debug)]
struct Ended {
    status: i32,
    out: String,
    errors: String,
}

impl Shell {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn start(&self, line: &str) -> Child {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.0.path()).env("PATH", path).env("HOME", self.0.path());
        // Without this, Mesa complains on standard error.
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, line: &str) -> Ended {
        wait_for(self.start(line))
    }

    /// The output of a line that succeeds and has nothing to warn of.
    #[track_caller]
    fn out(&self, line: &str) -> String {
        let ended = self.run(line);
        assert!(ended.status == 0 && ended.errors.is_empty(), "{line}: {ended:?}");
        ended.out
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.out(line)).unwrap()
    }

    /// Expects `status`, no output, and a message that has `cause` in it.
    #[track_caller]
    fn refuses(&self, line: &str, status: i32, cause: &str) {
        let ended = self.run(line);
        assert!(
            ended.status == status && ended.out.is_empty() && ended.errors.contains(cause),
            "{line}: {ended:?}"
        );
    }
}

fn wait_for(child: Child) -> Ended {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ended {
        status: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        errors: text(&output.stderr),
    }
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}
