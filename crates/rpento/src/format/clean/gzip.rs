//! Gzip, which may wrap any format.

use std::io::{self, Read};

use crate::basics::{Error, Result, limits};

/// The first few bytes, and the whole input again.
pub fn peek(mut input: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut magic = Vec::new();
    input.by_ref().take(16).read_to_end(&mut magic)?;
    Ok((magic.clone(), io::Cursor::new(magic).chain(input)))
}

pub fn is_gzip(magic: &[u8]) -> bool {
    magic.starts_with(&[0x1f, 0x8b])
}

pub fn gunzip(input: impl Read) -> impl Read {
    flate2::read::MultiGzDecoder::new(input)
}

/// Reads a gzip stream to its end, which is where its checksum is verified. The parser of a binary format stops after
/// the last cell, so it would not notice corruption.
pub fn read_to_the_checksum(input: impl Read) -> Result<()> {
    io::copy(&mut input.take(limits::TEXT_BYTES as u64), &mut io::sink())?;
    Ok(())
}

/// Rewords an I/O error that the gzip decoder raised, so that it blames the data. Other errors are unchanged.
pub fn explain_gzip(error: Error) -> Error {
    match error.io_error().map(io::Error::kind) {
        Some(io::ErrorKind::UnexpectedEof) => Error::invalid("the gzip data ends early"),
        Some(io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData) => {
            Error::invalid(format!("bad gzip data: {error}"))
        }
        _ => error,
    }
}
