//! The library's only clock. It is read for deadlines, and to pace a GPU. All else is paced by [counting work](crate::driver::Work).

// This is the standard library's clock, except in a browser, where that has none.
use web_time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(Instant);

impl Deadline {
    /// `None` if it is too far off ever to come.
    pub fn after(limit: Duration) -> Option<Self> {
        Instant::now().checked_add(limit).map(Self)
    }

    pub fn has_passed(self) -> bool {
        Instant::now() >= self.0
    }
}

pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn seconds(&self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }
}
