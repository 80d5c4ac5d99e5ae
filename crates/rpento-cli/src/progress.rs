//! A progress bar on standard error, for runs that take a while.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rpento::Int;

const DELAY: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

pub struct ProgressLine {
    /// `None` if no bar is wanted.
    started: Option<Instant>,
    unit: &'static str,
    from: Int,
    /// The end, if the work is done in several legs.
    to: Option<Int>,
    is_endless: bool,
    bar: OnceLock<ProgressBar>,
}

impl ProgressLine {
    pub fn new(unit: &'static str, from: &Int, is_wanted: bool) -> Self {
        let started = (is_wanted && std::io::stderr().is_terminal()).then(Instant::now);
        Self { started, unit, from: from.clone(), to: None, is_endless: false, bar: OnceLock::new() }
    }

    pub fn up_to(self, end: &Int) -> Self {
        Self { to: Some(end.clone()), ..self }
    }

    /// For work whose end is not known, which shows only how far it has come.
    pub fn endless(self) -> Self {
        Self { is_endless: true, ..self }
    }

    pub fn update(&self, now: &rpento::Progress<'_>) {
        let Some(elapsed) = self.started.map(|started| started.elapsed()).filter(|elapsed| *elapsed >= DELAY)
        else {
            return;
        };
        let bar = self.bar.get_or_init(|| {
            let start = if self.is_endless { "" } else { "{bar:30} {percent:>3}%  " };
            let style = ProgressStyle::with_template(&format!("{start}{{elapsed}}  {{wide_msg}}"))
                .expect("the template is valid");
            ProgressBar::new(STEPS)
                .with_style(style)
                .with_elapsed(elapsed)
                .with_finish(ProgressFinish::AndClear)
        });
        let (reached, end) = (now.generation, self.to.as_ref().unwrap_or(now.target));
        if self.is_endless {
            return bar.set_message(format!("{} {reached}", self.unit));
        }
        bar.set_message(format!("{} {reached} of {end}", self.unit));
        bar.set_position(
            ((reached - &self.from) * STEPS / (end - &self.from).max(1.into())).to_u64().unwrap_or(STEPS),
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
