//! A progress bar on standard error, for runs that take a while.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rpento::Int;

const DELAY: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

pub struct Progress {
    /// `None` if no bar is wanted.
    started: Option<Instant>,
    from: Int,
    to: Int,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(from: &Int, to: &Int, is_wanted: bool) -> Self {
        let started = (is_wanted && std::io::stderr().is_terminal()).then(Instant::now);
        Self { started, from: from.clone(), to: to.clone(), bar: OnceLock::new() }
    }

    pub fn update(&self, generation: &Int) {
        let Some(elapsed) = self.started.map(|started| started.elapsed()).filter(|elapsed| *elapsed >= DELAY)
        else {
            return;
        };
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {elapsed}  {wide_msg}")
                .expect("the template is valid");
            ProgressBar::new(STEPS)
                .with_style(style)
                .with_elapsed(elapsed)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_message(format!("generation {generation} of {}", self.to));
        bar.set_position(
            ((generation - &self.from) * STEPS / (&self.to - &self.from)).to_u64().unwrap_or(STEPS),
        );
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
