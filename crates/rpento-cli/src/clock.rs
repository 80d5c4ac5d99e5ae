//! The time since the command started, or since it turned to its next input. That is what `--time-limit` limits.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::failure::Failure;

static STARTED: Mutex<Option<Instant>> = Mutex::new(None);

/// An input that is read within this long after the limit still gives its own generation as the partial result.
const GRACE: Duration = Duration::from_millis(500);

pub fn start() {
    *STARTED.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
}

pub fn elapsed() -> Duration {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner).map_or(Duration::ZERO, |start| start.elapsed())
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
