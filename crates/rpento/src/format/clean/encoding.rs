//! From bytes to text with `\n` line ends.

use std::borrow::Cow;

use super::Text;
use crate::basics::{Error, Result};

/// What web pages and word processors leave in text that is copied from them, and what it stands for.
const ODD_SPACES: [(&str, &str); 6] = [
    ("\u{a0}", " "),
    ("\u{202f}", " "),
    ("\u{2009}", " "),
    ("\u{feff}", ""),
    ("\u{200b}", ""),
    ("\u{fe0f}", ""),
];

/// Decodes UTF-8, or what a byte order mark says, and then makes line ends and spaces plain. It also says whether
/// some bytes could not be decoded. Each of those has become U+FFFD.
pub fn to_text(bytes: Vec<u8>) -> Result<(String, bool)> {
    let (text, is_damaged) = decode(&bytes);
    let mut text = match text {
        // Most files need no change, and reusing the bytes avoids a second copy of a large one.
        Cow::Borrowed(same) if same.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(Error::invalid)?
        }
        text => text.into_owned(),
    };
    // DOS editors end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    if memchr::memchr2(0, b'\r', text.as_bytes()).is_some() {
        if text.contains('\0') {
            return Err(binary(&[]));
        }
        text = with_plain_line_ends(&text);
    }
    if !text.is_ascii() {
        for (odd, plain) in ODD_SPACES {
            if text.contains(odd) {
                text = text.replace(odd, plain);
            }
        }
    }
    Ok((text, is_damaged))
}

#[cfg(not(target_family = "wasm"))]
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, is_damaged)
}

/// `encoding_rs` would bring the tables of every encoding, which add a sixth to the size of the download.
#[cfg(target_family = "wasm")]
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let utf16 = |pairs: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(pairs.as_chunks().0.iter().copied().map(unit))).into()
    };
    let text: Cow<'_, str> = match bytes {
        [0xff, 0xfe, pairs @ ..] => utf16(pairs, u16::from_le_bytes),
        [0xfe, 0xff, pairs @ ..] => utf16(pairs, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    };
    let is_damaged = matches!(text, Cow::Owned(_)) && text.contains(char::REPLACEMENT_CHARACTER);
    (text, is_damaged)
}

/// The numbered lines of `text` in which some bytes could not be decoded.
pub fn damaged_lines(text: Text<'_>) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.lines().filter(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER))
}

fn with_plain_line_ends(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut start = 0;
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        plain += &text[start..at];
        start = at + 1;
        // A file that was converted to Windows line ends twice has two returns on each line.
        if !text[start..].starts_with('\n') && !text[start..].starts_with("\r\n") {
            plain.push('\n');
        }
    }
    plain + &text[start..]
}

/// Fails if the `start` of an input cannot be text, so that the rest need not be read.
pub fn refuse_binary(start: &[u8]) -> Result<()> {
    // UTF-16 has zeros too, and starts with a byte order mark.
    if start.contains(&0) && !matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        Err(binary(start))
    } else {
        Ok(())
    }
}

/// The error for an input that is not text, and has this `start`.
pub fn binary(start: &[u8]) -> Error {
    Error::invalid(match infer::get(start).map(|kind| kind.extension()) {
        Some(kind @ ("zip" | "7z" | "rar" | "tar" | "xz" | "bz2" | "zst")) => {
            format!("this is a {kind} archive; unpack it, and give a file from inside")
        }
        Some(kind @ ("xlsx" | "xls" | "ods")) => {
            format!("this is a workbook ({kind}); save the sheet as CSV")
        }
        Some(kind) => format!("this is binary data ({kind}), not a known format"),
        None => "this is binary data, not a known format; if it is text in UTF-16, save it as UTF-8".into(),
    })
}

/// Fails if a `text` in which no pattern was found has so many control characters that it is no text at all.
pub fn refuse_noise(text: &str) -> Result<()> {
    let sample = || text.chars().take(1000);
    let control_characters = sample().filter(|c| c.is_control() && !c.is_whitespace()).count();
    if control_characters > sample().count() / 20 + 1 { Err(binary(text.as_bytes())) } else { Ok(()) }
}
