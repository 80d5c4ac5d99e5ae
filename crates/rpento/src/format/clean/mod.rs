//! The one lenient stage. It undoes what saving, sending and pasting do to a file, and knows nothing of any format.

mod blocks;
mod encoding;
mod gzip;
mod markup;
mod text;

pub(super) use blocks::Blocks;
pub(super) use encoding::{binary, damaged_lines, refuse_binary, refuse_noise, to_text};
#[cfg(not(target_family = "wasm"))]
pub(super) use encoding_rs_io::DecodeReaderBytes as Decoding;
pub(super) use gzip::{explain_gzip, gunzip, is_gzip, peek, read_to_the_checksum};
pub(super) use markup::{code_blocks, unindented, unquoted};
#[cfg(target_family = "wasm")]
pub(super) use std::io::BufReader as Decoding;
pub(super) use text::Text;
