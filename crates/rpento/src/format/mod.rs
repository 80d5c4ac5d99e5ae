//! Reading and writing patterns.
//!
//! The format of an input is found from its content, never from its name. It may be gzipped or zipped, or
//! pasted from a forum with prose around it. What cannot be read for sure is refused, and so is each
//! [`Loss`](crate::Loss) that the [`Reader`] has not been told to allow.
//!
//! ```
//! use rpento::format::{Format, Reader, Writer};
//!
//! let documents = Reader::new().rule("HighLife").read("0;1;0\r\n0;1;0\r\n".as_bytes())?;
//! let document = &documents[0];
//! assert_eq!(document.format, Format::Csv);
//! assert_eq!(document.pattern.rule_string(), "B36/S23:P3,2");
//! assert_eq!(Writer::like(document).to_text(&document.pattern)?, "0;1;0\n0;1;0\n");
//! assert_eq!(Writer::new(Format::Json).to_text(&document.pattern)?, "[[0,1,0],[0,1,0]]\n");
//! # Ok::<(), rpento::Error>(())
//! ```

// Reading goes down this list, and each part uses only those below it.
//
//   input                  whether it is a path, a name or bytes
//   reader                 any of those; then the rule and the grid that the caller asked for
//   archive                the pattern and the rules in a zip file
//   detect, raster         which parser is needed, for text and for PBM and .npy
//   rle, macrocell, ...    the strict parsers and writers. They use `common`, and never each other.
//   common                 documents, numbered text, and places to put cells
//   rule_files             finding a rule by its name
//   clean                  the one lenient stage: gzip, encodings, line ends and forum markup
//
// What rpento stored itself needs no cleaning, so `stored` goes straight to the parsers.

mod archive;
mod builtin;
mod detect;
mod input;
mod names;
mod output;
mod raster;
mod reader;
mod stored;
mod stream;
mod writer;

mod apgcode;
mod brackets;
mod hashsoup;
mod lif;
mod macrocell;
mod mcell;
mod npy;
mod pbm;
mod pgm;
mod plaintext;
mod png;
mod rle;
mod state_picture;
mod summary;
mod typed;

mod clean;
mod common;
mod rule_files;

use std::path::Path;
use std::str::FromStr;

pub use common::{Document, Format, StateSymbols};
pub use input::Input;
pub(crate) use macrocell::nodes_checksum;
pub(crate) use names::Named;
pub use npy::NpyStack;
pub use output::OutputFile;
#[cfg(feature = "render")]
pub(crate) use png::OWN_CHUNK;
pub(crate) use raster::{CHECKPOINT_TITLE, Raster, STRIP_CELLS, Unread};
pub use reader::Reader;
pub(crate) use rule_files::supplied_rule;
pub(crate) use stored::{read_checkpoint_cells, write_checkpoint_tree};
pub(crate) use stream::{PatternText, split_stream};
pub use summary::{CellList, GridBounds, Summary};
pub use writer::Writer;

use crate::basics::{Error, Result};
use crate::pattern::Pattern;

impl Pattern {
    /// Reads a file in any known format. It must hold one pattern. A [`Reader`] has more options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Document::only(Reader::new().open(path)?)?.pattern)
    }

    /// Writes a file in the format of its extension, gzipped if that is followed by `.gz`.
    /// A file that is there already is replaced only once the new one is whole.
    ///
    /// Only RLE holds everything: the rule, the grid, the generation, and [the rule's file](crate::Rule::own_file).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Writer::for_path(&path)?.save(self, path)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads text in any known format. It must hold one pattern.
    fn from_str(text: &str) -> Result<Self> {
        Ok(Document::only(Reader::new().read(text.as_bytes())?)?.pattern)
    }
}
