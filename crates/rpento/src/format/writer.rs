//! From a pattern to bytes.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::brackets::{self, BracketStyle};
use super::npy::{self, Element};
use super::{Document, Format, Style, lif, macrocell, pbm, picture, rle};
use crate::error::{Error, Result};
use crate::pattern::{Board, Cells, Grid, Pattern};
use crate::rule::Rule;
use crate::simd::{InstructionSet, Task, Vector};
use crate::{limits, sys};

/// Writes patterns in one format.
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    style: Style,
}

impl Writer {
    /// The usual spelling of `format`: strict JSON, commas, binary PBM, an array of bytes.
    pub fn new(format: Format) -> Self {
        Self { format, style: Style::Standard }
    }

    /// The format of the path's extension, or of the one before `.gz`.
    pub fn for_path(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension =
            name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').map_or("", |(_, extension)| extension);
        if extension == "tsv" {
            return Ok(Self { format: Format::Csv, style: Style::Delimiter("\t") });
        }
        let format = extension.parse().map_err(|_| {
            Error::unsupported(
                "the extension names no format; use .rle, .cells, .lif, .mc, .json, .csv, .pbm or .npy",
            )
        })?;
        Ok(Self::new(format))
    }

    /// The format that `document` came in, with its brackets, delimiter or type of array.
    /// For a format that cannot be written, it is RLE.
    pub fn like(document: &Document) -> Self {
        Self {
            format: if document.format.is_writable() { document.format } else { Format::Rle },
            style: document.style.clone(),
        }
    }

    /// The format that is written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// A sentence on what reading the file back would not restore, if that is the rule or the grid.
    #[doc(hidden)]
    pub fn loss(&self, pattern: &Pattern) -> Option<String> {
        let topology = pattern.topology();
        if self.format.holds_rule() {
            let is_lost = self.format != Format::Rle && pattern.rule.embedded_file().is_some();
            return is_lost
                .then(|| format!("{} cannot hold the definition of the rule {}", self.format, pattern.rule));
        }
        let keeps_grid = if self.format.is_matrix() {
            topology.is_finite() && topology.has_dead_edges()
        } else {
            !pattern.grid.is_bounded()
        };
        let rule = (pattern.rule != Rule::LIFE).then(|| format!("the rule {}", pattern.rule));
        let grid = (!keeps_grid).then(|| {
            if pattern.grid.is_bounded() {
                format!("the grid {topology}")
            } else {
                "the infinite plane".into()
            }
        });
        let lost: Vec<_> = rule.into_iter().chain(grid).collect();
        (!lost.is_empty())
            .then(|| format!("{} cannot hold {}; rle and mc can", self.format, lost.join(" or ")))
    }

    /// Fails if no pattern with this rule and grid can be written. It is quick, so it can be asked before a run.
    #[doc(hidden)]
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        let format = self.format;
        let is_literal = pattern.has_literal_b0();
        let obstacle = if !format.is_writable() {
            format!("{format} can be read but not written")
        } else if format.holds_rule()
            && [pattern.topology().width(), pattern.topology().height()].contains(&Some(0))
        {
            format!(
                "{format} cannot hold a board with no rows or no columns, since there a side of 0 is infinite"
            )
        } else if format.holds_rule()
            && pattern.topology().width().max(pattern.topology().height()) > Some(limits::GRID_SIDE as u64)
        {
            format!("{format} cannot hold a grid with a side of over {} cells", limits::GRID_SIDE)
        } else if pattern.rule.has_b0() && is_literal != format.is_matrix() {
            let (here, there) = ("literally", "by Golly's convention");
            let (here, there) = if is_literal { (here, there) } else { (there, here) };
            format!(
                "this B0 pattern is meant {here}, and {format} would be read {there}, which gives other cells"
            )
        } else {
            return Ok(());
        };
        Err(Error::unsupported(obstacle))
    }

    /// Writes `pattern`. A refusal comes before any output.
    ///
    /// Golly centres its grids on (0, 0), so a bounded pattern is moved there in the formats that have coordinates.
    pub fn write(&self, pattern: &Pattern, out: impl Write) -> Result<()> {
        self.check(pattern)?;
        self.check_states(&pattern.cells, &pattern.rule)?;
        if self.format != Format::Macrocell {
            pattern.check_listable()?;
        }
        let centred = || {
            let grid = Grid::centred(pattern.topology());
            pattern.shifted(grid.x - &pattern.grid.x, grid.y - &pattern.grid.y)
        };
        let out = &mut BufWriter::with_capacity(64 << 10, out);
        match (self.format, &self.style) {
            (Format::Rle, _) => rle::write(&centred(), out),
            (Format::Macrocell, _) => macrocell::write(&centred(), out),
            (Format::Life106, _) => lif::write(&centred(), out),
            (Format::Cells, _) => picture::write(pattern, &matrix_of(pattern)?, out),
            (Format::Json, Style::Brackets(style)) => brackets::write(&matrix_of(pattern)?, *style, out),
            (Format::Json, _) => brackets::write(&matrix_of(pattern)?, BracketStyle::JSON, out),
            _ => {
                let board = matrix_of(pattern)?;
                self.write_head(pattern, out).and_then(|()| self.write_strip(pattern, &board, true, out))
            }
        }?;
        Ok(out.flush()?)
    }

    pub(crate) fn check_states(&self, cells: &Cells, rule: &Rule) -> Result<()> {
        let has_two_states = matches!(self.format, Format::Cells | Format::Life106 | Format::Pbm);
        match (has_two_states && rule.states() > 2).then(|| cells.state_beyond(2)).flatten() {
            Some(state) => {
                Err(Error::unsupported(format!("{} cannot hold state {state}; use rle or mc", self.format)))
            }
            None => Ok(()),
        }
    }

    /// The smallest binary format that holds every state of `rule`, and comments.
    pub(crate) fn for_raster(rule: &Rule) -> Self {
        if rule.states() == 2 {
            Self::new(Format::Pbm)
        } else {
            Self { format: Format::Npy, style: Style::CommentedNpy }
        }
    }

    fn element(&self, rule: &Rule) -> Element {
        match self.style {
            Style::Npy(element) if element.holds(rule.states()) => element,
            _ => Element::BYTE,
        }
    }

    /// What comes before the rows of PBM, `.npy` or CSV.
    pub(crate) fn write_head(&self, pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
        match self.format {
            Format::Pbm => pbm::write_head(pattern, self.style == Style::PlainPbm, out),
            Format::Npy => {
                let rect = pattern.matrix_rect();
                let comments = if self.style == Style::CommentedNpy { &pattern.comments[..] } else { &[] };
                npy::write_head(
                    self.element(&pattern.rule),
                    &format!("{}, {}", rect.height, rect.width),
                    comments,
                    out,
                )
            }
            _ => Ok(()),
        }
    }

    /// The next rows of `pattern`, which are in `strip`. Unless it `ends_rows` it is a multiple of 8 cells of one row.
    pub(crate) fn write_strip(
        &self,
        pattern: &Pattern,
        strip: &Board,
        ends_rows: bool,
        out: &mut dyn Write,
    ) -> Result<()> {
        let separator = match (self.format, &self.style) {
            (_, Style::PlainPbm) => " ",
            (Format::Pbm, _) => return pbm::write_bits(strip, out),
            (Format::Npy, _) => return npy::write_values(strip, self.element(&pattern.rule), out),
            (_, Style::Delimiter(separator)) => separator,
            _ => ",",
        };
        write_rows(
            strip,
            &Spelling { separator, row_end: if ends_rows { "\n" } else { separator }, ..Spelling::decimal() },
            out,
        )
    }

    /// The length of a row of `pattern` in a binary format.
    pub(crate) fn row_bytes(&self, pattern: &Pattern) -> u64 {
        let width = pattern.topology().width().unwrap_or(0);
        if self.format == Format::Pbm {
            width.div_ceil(8)
        } else {
            width * self.element(&pattern.rule).size as u64
        }
    }

    /// As [`Self::write`], to a string. It fails for the binary formats.
    pub fn to_text(&self, pattern: &Pattern) -> Result<String> {
        if self.is_binary() {
            return Err(Error::unsupported(format!("{} is not text", self.format)));
        }
        let mut bytes = Vec::new();
        self.write(pattern, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Whether the output is not text.
    pub fn is_binary(&self) -> bool {
        self.format == Format::Npy || self.format == Format::Pbm && self.style != Style::PlainPbm
    }
}

/// The board that a matrix or a picture shows.
pub(super) fn matrix_of(pattern: &Pattern) -> Result<Board> {
    let rect = pattern.matrix_rect();
    if !matches!(&pattern.cells, Cells::Board(board) if board.rect().encloses(&rect))
        && rect.area() > limits::DRAWN_CELLS
    {
        let (width, height) = (rect.width, rect.height);
        return Err(Error::too_large(format!(
            "{width} by {height} cells are too many to draw; write RLE or a macrocell (.mc) file instead"
        )));
    }
    pattern.cells.to_board(&rect, pattern.rule.planes(), sys::default_memory_limit().saturating_mul(2))
}

/// How the rows of a board are written out.
#[derive(Default)]
pub(super) struct Spelling<'a> {
    /// The bytes for each state that occurs.
    pub states: Vec<Vec<u8>>,
    pub separator: &'a str,
    pub row_start: &'a str,
    pub row_end: &'a str,
    pub between_rows: &'a str,
}

impl Spelling<'_> {
    pub fn decimal() -> Self {
        Self { states: (0..256).map(|state: u32| state.to_string().into()).collect(), ..Self::default() }
    }
}

pub(super) fn write_rows(board: &Board, spelling: &Spelling<'_>, out: &mut dyn Write) -> Result<()> {
    InstructionSet::detect().run(WriteRows { board, spelling, out })
}

struct WriteRows<'a> {
    board: &'a Board,
    spelling: &'a Spelling<'a>,
    out: &'a mut dyn Write,
}

impl Task for WriteRows<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { board, spelling, out } = self;
        // Each state with the separator before it, padded so that it can be copied in one move.
        let pad = |state: &Vec<u8>| {
            let (text, mut padded) = ([spelling.separator.as_bytes(), state].concat(), [0; 8]);
            padded[..text.len()].copy_from_slice(&text);
            (padded, text.len())
        };
        let texts: Vec<_> = spelling.states.iter().take(1 << board.planes().len()).map(pad).collect();
        let (width, height) = (board.planes()[0].width(), board.planes()[0].height());
        let mut bytes = [0; 65 * 8];
        for y in 0..height {
            out.write_all(if y > 0 { spelling.between_rows.as_bytes() } else { b"" })?;
            out.write_all(spelling.row_start.as_bytes())?;
            for x in (0..width).step_by(64) {
                let (mut states, mut digits) = ([0u8; 64], [0; 64]);
                for plane in board.planes().iter().rev() {
                    V::unpack_bytes(plane.read(x, y), &mut digits);
                    states.iter_mut().zip(digits).for_each(|(state, digit)| *state = *state << 1 | digit);
                }
                let mut len = 0;
                for &state in &states[..(width - x).min(64)] {
                    let (text, text_len) = &texts[usize::from(state)];
                    bytes[len..][..8].copy_from_slice(text);
                    len += text_len;
                }
                out.write_all(&bytes[if x == 0 { spelling.separator.len() } else { 0 }..len])?;
            }
            out.write_all(spelling.row_end.as_bytes())?;
        }
        Ok(())
    }
}
