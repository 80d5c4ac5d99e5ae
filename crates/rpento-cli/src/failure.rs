//! How the program ends when it does not succeed.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use rpento::ErrorKind;

pub type Outcome<T = ()> = Result<T, Failure>;

/// An exit status, and what to say about it.
pub struct Failure {
    pub status: u8,
    pub message: Option<String>,
}

/// Set on every rank but the first, so that nothing is said twice.
pub static IS_MUTE: AtomicBool = AtomicBool::new(false);

const FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;
const STOPPED_AT_A_LIMIT: u8 = 3;
const ANSWER_IS_NO: u8 = 4;

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { status: FAILED, message: Some(message.to_string()) }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { status: BAD_USAGE, ..Self::new(message) }
    }

    /// The end that the user asked for, by Ctrl-C or a signal.
    pub fn interrupted() -> Self {
        Self {
            status: Some(crate::signals::exit_status()).filter(|&status| status != 0).unwrap_or(130),
            message: None,
        }
    }

    /// The command did its job, and has printed that the answer is no.
    pub fn answer_is_no() -> Self {
        Self { status: ANSWER_IS_NO, message: None }
    }

    /// It is proven that what was asked for does not exist, within the bounds that the `message` states.
    #[cfg(feature = "solver")]
    pub fn proven_none(message: impl Display) -> Self {
        Self { status: ANSWER_IS_NO, ..Self::new(message) }
    }

    pub fn out_of_time() -> Self {
        Self { status: STOPPED_AT_A_LIMIT, ..Self::new("the time limit was reached") }
    }

    /// Whether something went wrong, and it was not just stopped.
    pub fn is_a_fault(&self) -> bool {
        self.status == FAILED
    }

    pub fn is_at_a_limit(&self) -> bool {
        self.status == STOPPED_AT_A_LIMIT
    }

    /// Names the file that the failure is about.
    pub fn about(self, name: impl Display) -> Self {
        Self { message: self.message.map(|message| format!("{name}: {message}")), ..self }
    }

    /// Adds to the message.
    pub fn and(self, more: impl Display) -> Self {
        Self { message: self.message.map(|message| format!("{message}; {more}")), ..self }
    }

    pub fn report(self) -> u8 {
        self.message.iter().for_each(tell);
        self.status
    }
}

/// `text` without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Writes a line to standard error. If that is closed, there is nobody to complain to.
pub fn tell(message: impl Display) {
    let message = printable(&message.to_string());
    if !IS_MUTE.load(Ordering::Relaxed) {
        let _ = writeln!(io::stderr(), "rpento: {message}");
    }
}

impl From<rpento::Error> for Failure {
    fn from(error: rpento::Error) -> Self {
        let status = match error.kind() {
            _ if error.io_error().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) => {
                return Self { status: 0, message: None };
            }
            ErrorKind::OutOfMemory | ErrorKind::TimeLimit => STOPPED_AT_A_LIMIT,
            _ if crate::signals::exit_status() != 0 => crate::signals::exit_status(),
            _ => FAILED,
        };
        let message = error.message_with(|option| format!("--{option}"));
        let cause = message.split_once(" (os error").map_or(message.as_str(), |(cause, _)| cause);
        Self { status, ..Self::new(cause) }
    }
}

/// Help is such an error too, with the status 0.
impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        if !IS_MUTE.load(Ordering::Relaxed) {
            let _ = error.print();
        }
        Self { status: if error.use_stderr() { BAD_USAGE } else { 0 }, message: None }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        rpento::Error::from(error).into()
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.message.as_deref().unwrap_or("the output was closed"))
    }
}
