//! What a parser gives: a pattern, and how it was written.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::state_symbols::StateSymbols;
use crate::array::Element;
use crate::basics::{Error, Loss, Rect, Result, excerpt};
use crate::pattern::Pattern;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's extensions.
    Rle,
    /// A picture in `.` and `O`, or in two other symbols; plaintext and dblife too.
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
    /// What the command prints with `--json --cells`: a rule, a grid, a generation and a list of cells.
    /// It is read only.
    Summary,
    /// A matrix as a PNG or PGM image. It is read only.
    Image,
    /// The x and y of each live cell, in two columns or as a set of pairs. It is read only.
    Coordinates,
}

/// Each format with its name, and then its other extensions.
const NAMES: [(Format, &[&str]); 14] = [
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
    (Format::Summary, &["summary"]),
    (Format::Image, &["image"]),
    (Format::Coordinates, &["coordinates"]),
];

impl Format {
    /// Whether a [`Writer`](crate::format::Writer) can write it.
    pub fn is_writable(self) -> bool {
        !matches!(
            self,
            Self::Life105 | Self::Mcell | Self::Apgcode | Self::Summary | Self::Image | Self::Coordinates
        )
    }

    /// Whether a file in this format can state its rule.
    pub fn holds_rule(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell | Self::Mcell | Self::Life105 | Self::Summary)
    }

    /// Whether it holds a rectangle of values, margins and all, and no position.
    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Json | Self::Csv | Self::Pbm | Self::Npy | Self::Image)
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
    /// For the user to see: what was passed over but cannot change a cell, and each [`Loss`] that was allowed.
    pub warnings: Vec<String>,
    /// Whether the input has something that no writer puts back, such as prose, a second pattern, or the titles and
    /// labels of a table. To replace the input would lose that.
    pub has_surroundings: bool,
    /// Whether the input names a rule, rather than leave that to the reader.
    pub has_own_rule: bool,
    /// Each has its message. The reader refuses them or makes warnings of them, so a caller never sees one here.
    pub(in crate::format) losses: Vec<(Loss, Option<usize>, String)>,
    pub(in crate::format) style: Style,
    /// How a dead and a live cell were written, if not in the usual way of the format.
    pub(in crate::format) symbols: Option<[String; 2]>,
    /// The leading axes of the array that this board is one of.
    pub(in crate::format) batch: Box<[usize]>,
    /// All the boards of that array, one below the other, if it has been kept whole.
    pub(in crate::format) array: Option<Box<Pattern>>,
}

impl Document {
    pub(in crate::format) fn new(pattern: Pattern, format: Format) -> Self {
        Self {
            pattern,
            format,
            warnings: Vec::new(),
            has_surroundings: false,
            has_own_rule: format == Format::Summary,
            losses: Vec::new(),
            style: Style::Standard,
            symbols: None,
            batch: [].into(),
            array: None,
        }
    }

    pub(in crate::format) fn warn(&mut self, line: usize, warning: impl fmt::Display) {
        // A warning may quote the input. Passing it through `Error` escapes any control characters.
        self.warnings.push(Error::invalid(warning).on_line(line).to_string());
    }

    /// Notes a `loss` that comes of reading the input this way.
    pub(in crate::format) fn lose(
        &mut self,
        loss: Loss,
        line: impl Into<Option<usize>>,
        cause: impl fmt::Display,
    ) {
        self.losses.push((loss, line.into(), cause.to_string()));
        self.has_surroundings = true;
    }

    pub(in crate::format) fn skip_second_pattern(&mut self, line: usize) {
        self.lose(Loss::Skipped, line, "a second pattern starts here, and an input is one pattern");
    }

    pub(in crate::format) fn skip_other_cells(&mut self, line: usize) {
        self.lose(Loss::Skipped, line, "this looks like cells, but is outside the pattern");
    }

    /// Fails at the first loss, unless the reading `is_forced`. Then each becomes a warning.
    pub(in crate::format) fn settle_losses(&mut self, is_forced: bool) -> Result<()> {
        for (loss, line, cause) in std::mem::take(&mut self.losses) {
            let refusal = line.into_iter().fold(Error::refusing(loss, cause), Error::on_line);
            if !is_forced {
                return Err(refusal);
            }
            self.warnings.push(refusal.cause());
        }
        Ok(())
    }

    /// How many boards it stands for. That is 1, except for an [array that is kept whole](crate::format::Reader::whole_arrays).
    pub fn board_count(&self) -> usize {
        if self.array.is_some() { self.batch.iter().product() } else { 1 }
    }

    /// The board that has this `number`, counting from 0. It has the rule and the grid of [`Self::pattern`].
    pub fn board(&self, number: usize) -> Result<Pattern> {
        let Some(array) = &self.array else { return Ok(self.pattern.clone()) };
        let rect = self.rows_of(number..number + 1);
        let cells = array.cells.clipped(&rect)?.shifted(0, -rect.y);
        Ok(Pattern { cells, ..self.pattern.clone() })
    }

    /// The states of the boards that have these `numbers`, row by row and board by board.
    pub fn states(&self, numbers: Range<usize>) -> Result<Vec<u8>> {
        self.array.as_deref().unwrap_or(&self.pattern).states_in(&self.rows_of(numbers))
    }

    /// Where those are, among all the boards.
    fn rows_of(&self, numbers: Range<usize>) -> Rect {
        let all = self.array.as_deref().unwrap_or(&self.pattern).matrix_rect();
        let height = all.height / self.board_count();
        Rect::new(all.x, all.y + &height * numbers.start, all.width, height * numbers.len())
    }

    /// The one document of an input that must not hold several.
    pub fn only(documents: Vec<Self>) -> Result<Self> {
        let [document] = documents.try_into().map_err(|all: Vec<_>| {
            Error::invalid(format!("the input has {} boards, where one is expected", all.len()))
        })?;
        Ok(document)
    }
}

/// How a matrix was spelt, so that it can be written back the same way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::format) enum Style {
    /// The format's usual spelling.
    Standard,
    Brackets(BracketStyle),
    Delimiter(&'static str),
    PlainPbm,
    Npy(Element),
    /// An array of bytes, with the pattern's comments in the header.
    CommentedNpy,
    /// A picture that may have several states.
    Symbols(StateSymbols),
}

/// The punctuation of a matrix in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) struct BracketStyle {
    /// The opening bracket around the whole.
    pub outer: u8,
    pub rows: RowStyle,
    /// What comes between two values, or two rows.
    pub separator: &'static str,
    pub row_per_line: bool,
}

/// What marks off a row, inside the brackets around a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) enum RowStyle {
    /// Brackets that open with this one, as in `[[0, 1], [1, 0]]`.
    Nested(u8),
    /// Quotes, as in `["01", "10"]`.
    Strings,
    /// MATLAB's `[0 1; 1 0]`.
    Semicolons,
    /// Nothing, since there is just one row, as in `[0, 1]`.
    Flat,
}

impl BracketStyle {
    pub const JSON: Self =
        Self { outer: b'[', rows: RowStyle::Nested(b'['), separator: ",", row_per_line: false };
}
