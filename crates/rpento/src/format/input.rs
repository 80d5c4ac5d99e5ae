//! Telling what a user has given: a file, a name, or the pattern itself.

use std::fmt;
use std::path::Path;

use super::{Writer, apgcode};
use crate::basics::excerpt;
use crate::pattern::Pattern;

/// Where a pattern comes from. [`Reader::read_input`](super::Reader::read_input) reads it.
///
/// ```
/// use rpento::format::Input;
///
/// assert_eq!(Input::from_string("glider"), Input::Builtin("glider"));
/// assert_eq!(Input::from_string("soup:64x48"), Input::Soup("64x48"));
/// assert_eq!(Input::from_string("bo$2bo$3o!"), Input::Contents(b"bo$2bo$3o!"));
/// assert_eq!(Input::from_string("missing.rle"), Input::File("missing.rle".as_ref()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input<'a> {
    /// All that is piped to the process.
    StandardInput,
    /// A file, which need not exist.
    File(&'a Path),
    /// The name of a [built-in pattern](Pattern::builtin).
    Builtin(&'a str),
    /// A random rectangle. This is what follows `soup:`, which is `WxH`.
    Soup(&'a str),
    /// A soup of a search. This is what follows `hashsoup:`, which is `[RULE:]SYMMETRY:TEXT`.
    Hashsoup(&'a str),
    /// What a file would hold, in any format.
    Contents(&'a [u8]),
}

impl<'a> Input<'a> {
    /// A name, or else the contents of a file. It is never a path, so the `bytes` may come from a stranger.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        let line = bytes.trim_ascii();
        let name = if line.contains(&b'\n') { None } else { str::from_utf8(line).ok() };
        name.and_then(Self::named).unwrap_or(Self::Contents(bytes))
    }

    /// A file if there is one of that name, and otherwise a name or the text of a pattern.
    pub fn from_string(source: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        let path = source.as_ref();
        let Some(text) = path.to_str() else { return Self::File(path) };
        if path.exists() && !path.is_dir() {
            Self::File(path)
        } else if let Some(named) = Self::named(text) {
            named
        } else if apgcode::is_apgcode(text) || is_a_pattern_itself(text) && !path.is_dir() {
            Self::Contents(text.as_bytes())
        } else {
            Self::File(path)
        }
    }

    /// As [`Self::from_string`], for the argument of a command. There `-`, or none at all, is standard input.
    pub fn from_argument(argument: Option<&'a Path>) -> Self {
        match argument {
            Some(path) if path != Path::new("-") => Self::from_string(path),
            _ => Self::StandardInput,
        }
    }

    fn named(text: &'a str) -> Option<Self> {
        if let Some(size) = text.strip_prefix("soup:") {
            Some(Self::Soup(size))
        } else if let Some(soup) = text.strip_prefix("hashsoup:") {
            Some(Self::Hashsoup(soup))
        } else {
            Pattern::builtin(text).map(|_| Self::Builtin(text))
        }
    }
}

/// What to call it in a message.
impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StandardInput => f.write_str("standard input"),
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Builtin(name) => f.write_str(name),
            Self::Soup(size) => write!(f, "soup:{size}"),
            Self::Hashsoup(soup) => write!(f, "hashsoup:{soup}"),
            Self::Contents(bytes) => f.write_str(&excerpt(&String::from_utf8_lossy(bytes))),
        }
    }
}

/// Whether `source`, which names no file, is the text of a pattern rather than a mistyped path.
fn is_a_pattern_itself(source: &str) -> bool {
    let has_extension = Writer::for_path(source).is_ok() || source.ends_with(".txt");
    source.contains('\n') || source.contains(['[', '{', '!', '$']) && !has_extension
}
