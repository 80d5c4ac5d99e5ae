//! Running a user's solution on one board, for `rpento check`.
//!
//! Its three streams are temporary files and not pipes. So it cannot block us by not reading, nor can a child of its own
//! by holding a pipe open.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rpento::Control;
use rpento::exercise::Answer;

/// A board takes a few kilobytes, so a solution that prints more than this is stopped.
const MOST_OUTPUT: u64 = 1 << 20;

/// So much of the end of its standard error is quoted when it crashes.
const QUOTED_BYTES: u64 = 1000;

const POLLING_INTERVAL: Duration = Duration::from_micros(500);

pub struct Solution<'a> {
    pub command: &'a [OsString],
    pub timeout: Duration,
}

impl Solution<'_> {
    /// What it printed for this `input`, or else how it failed. It is an error if it cannot be started, or if the
    /// `limits` of the whole check are reached.
    pub fn run(&self, input: &[u8], limits: &Control<'_>) -> rpento::Result<Result<Vec<u8>, Answer>> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let (mut group, start) = (ProcessGroup::start(&mut command)?, Instant::now());
        let status = loop {
            let status = group.0.try_wait()?;
            limits.check()?;
            // What it prints for debugging may fill far more than its answer does.
            if stdout.metadata()?.len() > MOST_OUTPUT || stderr.metadata()?.len() > 64 * MOST_OUTPUT {
                return Ok(Err(Answer::Unreadable(
                    "it prints far more than a board, and may never stop".into(),
                )));
            } else if let Some(status) = status {
                break status;
            } else if start.elapsed() > self.timeout {
                let cause = format!("it had not finished after {} s", self.timeout.as_secs_f64());
                return Ok(Err(Answer::TooSlow(cause)));
            }
            std::thread::sleep(POLLING_INTERVAL);
        };
        drop(group);
        if status.success() {
            return Ok(Ok(last_bytes(stdout, MOST_OUTPUT)?));
        }
        let complaint = last_bytes(stderr, QUOTED_BYTES)?;
        Ok(Err(Answer::Crashed(
            format!("{status}\n{}", String::from_utf8_lossy(&complaint)).trim_end().into(),
        )))
    }
}

fn last_bytes(mut file: File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A process, and on Unix all those that it starts. They are ended when this is dropped.
struct ProcessGroup(Child);

impl ProcessGroup {
    fn start(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.spawn().map(Self)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Each of these fails only if there is nothing left to end.
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.0.id() as i32),
            nix::sys::signal::SIGKILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
