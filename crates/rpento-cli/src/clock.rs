//! The time since the command started, which is what `--time-limit` limits.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::failure::Failure;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// An input that is read within this long after the limit still gives its own generation as the partial result.
const GRACE: Duration = Duration::from_millis(500);

pub fn start() {
    LazyLock::force(&STARTED);
}

pub fn elapsed() -> Duration {
    STARTED.elapsed()
}

/// Ends the process if the time runs out before it is dropped.
///
/// It is for reading the input, which cannot poll a stop while it waits on a pipe. Nothing has been written by then,
/// so there is nothing to tidy up.
pub struct Watchdog {
    _disarm_on_drop: Sender<()>,
}

impl Watchdog {
    pub fn new(limit: Duration) -> Self {
        let (sender, receiver) = mpsc::channel();
        let patience = limit.saturating_sub(elapsed()).saturating_add(GRACE);
        // With no thread to spare, the limit still holds from the end of the reading.
        let _ = std::thread::Builder::new().spawn(move || {
            if receiver.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                std::process::exit(Failure::out_of_time().about("reading the input").report().into());
            }
        });
        Self { _disarm_on_drop: sender }
    }
}
