//! The one error type.

use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A board, file, rule or number is malformed.
    Invalid,
    /// The request is well formed, but this engine, format or algorithm cannot serve it.
    Unsupported,
    /// The input or the result is past one of the documented limits.
    TooLarge,
    /// The work does not fit in the memory allowed.
    OutOfMemory,
    /// The run reached the time limit of its [`Control`](crate::Control).
    TimeLimit,
    /// The run was cancelled through its [`Control`](crate::Control).
    Cancelled,
    /// Reading or writing failed.
    Io,
    /// The GPU has stopped working, and the cells that were on it are gone. A new universe or batch opens it again.
    DeviceLost,
}

/// What would be lost if the work went on. Each is an error, unless the caller has set the option that allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// The input seems to have been cut short, so cells may be missing.
    CutShort,
    /// A part of the input would be passed over, and it may be cells or may change them.
    Skipped,
    /// The input can be read in two ways, which give different cells.
    Guess,
    /// Live cells lie outside the grid. The option `clip` allows this, and `force` allows each of the others.
    OutsideTheGrid,
    /// The cells would be kept but would no longer evolve as they did, as when a format cannot hold their rule.
    Meaning,
    /// A file would be replaced by one that holds less.
    Overwritten,
}

/// The option with which a caller can go on after an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// Its name, such as `force` or `alive`. It is the same in every language, but for the dashes of a flag.
    pub option: &'static str,
    /// What it does, as the rest of a sentence.
    pub effect: &'static str,
}

/// A failure, with a message that names the place and the cause.
///
/// The message is safe to print on a terminal: control characters from the input are escaped.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    line: Option<usize>,
    cell: Option<(usize, usize)>,
    io: Option<std::io::Error>,
    loss: Option<Loss>,
    remedy: Option<Remedy>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = printable(&message.to_string());
        Self(Box::new(Details { kind, message, line: None, cell: None, io: None, loss: None, remedy: None }))
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn too_large(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    /// `what` needs more than `limit` bytes.
    pub(crate) fn over_memory(what: impl fmt::Display, limit: usize) -> Self {
        let limit = if limit < 1 << 20 { format!("{limit} bytes") } else { format!("{} MiB", limit >> 20) };
        Self::new(ErrorKind::OutOfMemory, format_args!("{what} does not fit in the memory limit of {limit}"))
    }

    /// The refusal of a `loss`, which the `message` describes.
    pub fn refusing(loss: Loss, message: impl fmt::Display) -> Self {
        let (option, effect) = match loss {
            Loss::CutShort => ("force", "reads what there is"),
            Loss::Skipped => ("force", "reads the input without it"),
            Loss::Guess => ("force", "takes the first reading"),
            Loss::OutsideTheGrid => ("clip", "cuts them off"),
            Loss::Meaning => ("force", "goes on all the same"),
            Loss::Overwritten => ("force", "replaces it all the same"),
        };
        let mut error = Self::invalid(message).with_remedy(option, effect);
        error.0.loss = Some(loss);
        error
    }

    pub(crate) fn with_remedy(mut self, option: &'static str, effect: &'static str) -> Self {
        self.0.remedy = Some(Remedy { option, effect });
        self
    }

    /// Names the line, counted from 1, unless one is named already.
    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// For an input that is a part of a longer one, in which it follows so many `lines`.
    pub(crate) fn after_lines(mut self, lines: usize) -> Self {
        self.0.line = self.0.line.map(|line| lines + line);
        self
    }

    /// Says what the failure is about, such as a file.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = printable(&format!("{subject}: {}", self.cause()));
        self.0.line = None;
        self
    }

    /// Adds to the message.
    pub(crate) fn and(mut self, more: impl fmt::Display) -> Self {
        self.0.message = printable(&format!("{}; {more}", self.0.message));
        self
    }

    pub(crate) fn at_cell(mut self, row: usize, column: usize) -> Self {
        self.0.cell = Some((row, column));
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What would have been lost, if that is why the work was refused.
    pub fn loss(&self) -> Option<Loss> {
        self.0.loss
    }

    /// The option that lets the work go on, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// The message without its [remedy](Self::remedy).
    pub fn cause(&self) -> String {
        match self.0.line {
            Some(line) => format!("line {line}: {}", self.0.message),
            None => self.0.message.clone(),
        }
    }

    /// The whole message, with the option of its remedy as the caller would `spell` it.
    pub fn message_with(&self, spell: impl FnOnce(&str) -> String) -> String {
        match self.0.remedy {
            Some(Remedy { option, effect }) => format!("{}; {} {effect}", self.cause(), spell(option)),
            None => self.cause(),
        }
    }

    /// The line of the input that is at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The `(row, column)` of the matrix cell that is at fault, counted from 0.
    pub fn cell(&self) -> Option<(usize, usize)> {
        self.0.cell
    }

    /// The operating system's error behind an [`ErrorKind::Io`].
    pub fn io_error(&self) -> Option<&std::io::Error> {
        self.0.io.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_with(|option| format!("the option `{option}`")))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(io: std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, &io);
        error.0.io = Some(io);
        error
    }
}

fn printable(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            clean.extend(character.escape_default());
        } else {
            clean.push(character);
        }
    }
    clean
}

/// The start of a piece of input, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
