//! Reading and writing patterns.
//!
//! The format of an input is found from its content, never from its name. Text may be in any common encoding,
//! gzipped, or pasted from a forum with prose around it.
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

mod apgcode;
mod brackets;
mod builtin;
mod canvas;
mod delimited;
mod detect;
mod exact;
mod lif;
mod macrocell;
mod mcell;
mod npy;
mod output;
mod packer;
mod pbm;
mod picture;
mod raster;
mod reader;
mod rle;
mod runs;
mod writer;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub(crate) use apgcode::encode as encode_apgcode;
#[doc(hidden)]
pub use npy::Stack;
#[doc(hidden)]
pub use output::OutputFile;
pub(crate) use raster::{CHECKPOINT_TITLE, Raster, STRIP_CELLS, Unread};
pub use reader::Reader;
pub use writer::Writer;

use crate::error::{Error, Result, excerpt};
use crate::pattern::Pattern;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's extensions.
    Rle,
    /// A picture in `.` and `O`: plaintext and dblife.
    Cells,
    /// Life 1.05: blocks of pictures. It is read only.
    Life105,
    /// Life 1.06: a list of coordinates.
    Life106,
    /// Golly's macrocell: a quadtree, for patterns of any size.
    Macrocell,
    /// Mirek's Cellebration. It is read only.
    Mcell,
    /// A Catagolue code such as `xq4_153`. It is read only.
    Apgcode,
    /// A matrix in nested brackets: JSON, Python, Java, C or numpy's printout.
    Json,
    /// A matrix with a row on each line.
    Csv,
    /// A matrix as a portable bitmap.
    Pbm,
    /// A matrix as a numpy array.
    Npy,
}

/// Each format with its name, and then its other extensions.
const NAMES: [(Format, &[&str]); 11] = [
    (Format::Rle, &["rle"]),
    (Format::Cells, &["cells"]),
    (Format::Life105, &["life105"]),
    (Format::Life106, &["life106", "lif", "life"]),
    (Format::Macrocell, &["mc"]),
    (Format::Mcell, &["mcell"]),
    (Format::Apgcode, &["apgcode"]),
    (Format::Json, &["json"]),
    (Format::Csv, &["csv"]),
    (Format::Pbm, &["pbm"]),
    (Format::Npy, &["npy"]),
];

impl Format {
    /// Whether a [`Writer`] can write it.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Life105 | Self::Mcell | Self::Apgcode)
    }

    /// Whether a file in this format can state its rule.
    pub fn holds_rule(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell | Self::Mcell | Self::Life105)
    }

    /// Whether it holds a rectangle of values, margins and all, and no position.
    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Json | Self::Csv | Self::Pbm | Self::Npy)
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Takes a format's name or extension.
    fn from_str(text: &str) -> Result<Self> {
        let known = NAMES.iter().find(|(_, names)| names.iter().any(|name| text.eq_ignore_ascii_case(name)));
        known.map(|(format, _)| *format).ok_or_else(|| {
            Error::invalid(format!(
                "unknown format '{}'; use rle, cells, life106, mc, json, csv, pbm or npy",
                excerpt(text)
            ))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|(format, _)| format == self).map_or("", |(_, names)| names[0]))
    }
}

/// A pattern, and how it was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The pattern.
    pub pattern: Pattern,
    /// What it was read from. A built-in pattern or a soup counts as RLE.
    pub format: Format,
    /// Anything that was dropped or guessed, for the user to see.
    pub warnings: Vec<String>,
    style: Style,
}

impl Document {
    fn new(pattern: Pattern, format: Format) -> Self {
        Self { pattern, format, warnings: Vec::new(), style: Style::Standard }
    }

    /// The one document of an input that must not hold several.
    #[doc(hidden)]
    pub fn only(documents: Vec<Self>) -> Result<Self> {
        let [document] = documents.try_into().map_err(|all: Vec<_>| {
            Error::invalid(format!("the input has {} boards, where one is expected", all.len()))
        })?;
        Ok(document)
    }
}

/// How a matrix was spelt, so that it can be written back the same way.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Style {
    Standard,
    Brackets(brackets::BracketStyle),
    Delimiter(&'static str),
    PlainPbm,
    Npy(npy::Element),
    /// Bytes, with the comments in the header.
    CommentedNpy,
}

impl Pattern {
    /// Reads a file in any known format. It must hold one pattern. A [`Reader`] has more options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Document::only(Reader::new().open(path)?)?.pattern)
    }

    /// Writes a file in the format of its extension, gzipped if that is followed by `.gz`.
    /// A file that is there already is replaced only once the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let writer = Writer::for_path(&path)?;
        let mut file = OutputFile::create(path)?;
        writer.write(self, &mut file)?;
        file.commit()
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads text in any known format. It must hold one pattern.
    fn from_str(text: &str) -> Result<Self> {
        Ok(Document::only(Reader::new().read(text.as_bytes())?)?.pattern)
    }
}

/// Text, with the number of its first line in the whole input.
#[derive(Clone, Copy)]
struct Text<'a> {
    body: &'a str,
    first_line: usize,
}

impl<'a> Text<'a> {
    fn lines(self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        (self.first_line..).zip(self.body.lines())
    }

    /// The number of the line that holds byte `offset`. It takes a pass over the text, so it is for errors.
    fn line_of(self, offset: usize) -> usize {
        self.first_line + memchr::memchr_iter(b'\n', &self.body.as_bytes()[..offset]).count()
    }

    fn from(self, offset: usize) -> Self {
        Self { body: &self.body[offset..], first_line: self.line_of(offset) }
    }

    /// Where `part`, which is a slice of the text, starts.
    fn offset_of(self, part: &str) -> usize {
        part.as_ptr() as usize - self.body.as_ptr() as usize
    }
}

/// A comment or a name with nothing in it that a terminal would act on.
fn tidy(text: &str) -> String {
    text.trim_end()
        .chars()
        .map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

impl Pattern {
    /// Takes a comment line, without its mark. The first of the form `Name: ...` is the name.
    fn add_comment(&mut self, line: &str) {
        let line = line.strip_prefix(' ').unwrap_or(line);
        match line.strip_prefix("Name:") {
            Some(name) if self.name.is_none() => self.name = Some(tidy(name.trim())),
            _ => self.comments.push(tidy(line)),
        }
    }

    /// The comments as clean lines, after the name in the form that [`Self::add_comment`] reads if `with_name`.
    fn comment_lines(&self, with_name: bool) -> impl Iterator<Item = String> {
        let name = self.name.iter().filter(move |_| with_name).map(|name| format!("Name: {}", tidy(name)));
        name.chain(self.comments.iter().flat_map(|comment| comment.split('\n')).map(tidy))
    }
}
