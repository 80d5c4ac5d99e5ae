//! From bytes, however they were saved, to text with `\n` line ends.

use crate::error::{Error, Result};

/// Decodes UTF-16 by its byte order mark, else UTF-8, else Windows-1252 (which includes Latin-1).
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    let mut text = match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) => encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|fault| {
            encoding_rs::WINDOWS_1252.decode_without_bom_handling(fault.as_bytes()).0.into_owned()
        }),
    };
    // DOS editors end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(binary());
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        // A file that was converted to Windows line ends twice has two returns on each line.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        // Web pages and word processors leave these in what is copied from them.
        text = text.replace(['\u{a0}', '\u{202f}', '\u{2009}'], " ").replace(['\u{feff}', '\u{200b}'], "");
    }
    Ok(text)
}

pub(crate) fn binary() -> Error {
    Error::invalid("this is binary data, not a known format")
}
