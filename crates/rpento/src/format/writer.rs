//! From a pattern to bytes.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::common::{BracketStyle, Document, Format, Spelling, StateSymbols, Style, matrix_of, write_rows};
use super::{OutputFile, brackets, lif, macrocell, npy, pbm, plaintext, rle, typed};
use crate::array::Element;
use crate::basics::{Error, Loss, Rect, Result, limits};
use crate::pattern::{Board, Cells, Pattern};
use crate::rule::{Family, Rule};

/// Writes patterns in one format.
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    style: Style,
    symbols: Option<[String; 2]>,
    has_cxrle: bool,
    force: bool,
}

impl Writer {
    /// The usual spelling of `format`: strict JSON, commas, binary PBM, an array of bytes.
    pub fn new(format: Format) -> Self {
        Self { format, style: Style::Standard, symbols: None, has_cxrle: true, force: false }
    }

    /// The format of the path's extension, or of the one before `.gz`.
    pub fn for_path(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension =
            name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').map_or("", |(_, extension)| extension);
        if extension == "tsv" {
            return Ok(Self { style: Style::Delimiter("\t"), ..Self::new(Format::Csv) });
        }
        let format = extension.parse().map_err(|_| {
            Error::unsupported(
                "the extension names no format; use .rle, .cells, .lif, .mc, .json, .csv, .pbm or .npy",
            )
        })?;
        Ok(Self::new(format))
    }

    /// The format that `document` came in, with its brackets, delimiter, symbols or type of array.
    /// For a format that cannot be written, it is RLE.
    pub fn like(document: &Document) -> Self {
        let format = if document.format.is_writable() { document.format } else { Format::Rle };
        Self { style: document.style.clone(), symbols: document.symbols.clone(), ..Self::new(format) }
    }

    /// A picture in these `symbols`, which may have several states. It has no comments.
    pub fn in_symbols(symbols: StateSymbols) -> Self {
        Self { style: Style::Symbols(symbols), ..Self::new(Format::Cells) }
    }

    /// Whether RLE starts with a `#CXRLE` line, which holds the position and the generation. By default it does.
    /// Without it, the cells still keep their places on a bounded grid.
    pub fn cxrle(mut self, has_cxrle: bool) -> Self {
        self.has_cxrle = has_cxrle;
        self
    }

    /// Lets it write cells whose meaning the format cannot hold, which is otherwise refused as a [`Loss`].
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// The format that is written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the name and the comments of a pattern are written.
    pub fn holds_comments(&self) -> bool {
        !matches!(self.format, Format::Json | Format::Csv | Format::Npy)
            && !matches!(self.style, Style::Symbols(_))
    }

    /// How many states it can write.
    pub fn most_states(&self) -> usize {
        match (&self.style, self.format) {
            (Style::Symbols(symbols), _) => symbols.0.len(),
            (_, Format::Cells | Format::Life106 | Format::Pbm) => 2,
            _ => 256,
        }
    }

    /// Whether the generation of a pattern is written.
    pub fn holds_generation(&self) -> bool {
        self.format == Format::Macrocell || self.format == Format::Rle && self.has_cxrle
    }

    /// A sentence on why Golly would not open the file, or would misread it, if it is in one of Golly's formats.
    pub fn trouble_in_golly(&self, pattern: &Pattern) -> Option<String> {
        let (rule, is_a_tree) = (&pattern.rule, self.format == Format::Macrocell);
        let is_far =
            |rect: Rect| [rect.right(), rect.bottom(), rect.x, rect.y].iter().any(|edge| edge.bits() > 31);
        let is_unusual =
            |[dead, alive]: &[String; 2]| dead != "." || !["O", "o", "*"].contains(&alive.as_str());
        let has_positions = self.format == Format::Life106 || self.format == Format::Rle && self.has_cxrle;
        if self.format.holds_rule() && rule.has_hexagonal_letters() {
            Some(format!("Golly will not open this, since it does not know the notation of {rule}"))
        } else if is_a_tree && (rule.alternates() || matches!(rule.family(), Some(Family::Range(_)))) {
            Some(format!("Golly will not open a macrocell file under {rule}; it opens rle"))
        } else if has_positions && pattern.centred().bounding_box().is_some_and(is_far) {
            Some("Golly will misread positions past 2^31 in this format; it reads them in mc".into())
        } else if self.format == Format::Cells && self.symbols.as_ref().is_some_and(is_unusual)
            || matches!(&self.style, Style::Symbols(symbols) if symbols.0 != ['.', 'O'])
        {
            Some("Golly will misread a picture in these symbols; it reads plaintext in . and O".into())
        } else {
            None
        }
    }

    /// A sentence on what would have to be given again to read the file back, if that is the rule or the grid.
    pub fn omission(&self, pattern: &Pattern) -> Option<String> {
        let topology = pattern.topology();
        if self.format.holds_rule() {
            let is_lost = self.format != Format::Rle && pattern.rule.own_file().is_some();
            return is_lost.then(|| {
                let (format, rule) = (self.format, &pattern.rule);
                format!("{format} cannot hold the definition of the rule {rule}, and needs {rule}.rule beside it; rle can")
            });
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

    /// Fails if no pattern with this rule, grid and generation can be written. It is quick, so it can be asked before a run.
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        let format = self.format;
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
        } else if format.holds_rule()
            && pattern.rule.fit_grid(pattern.topology()).ok() != Some(pattern.topology())
        {
            format!(
                "{format} cannot hold the grid {} under this rule: there Larger than Life takes only :P or :T, with \
                 sides of at least {}; use such a grid, or write a matrix",
                pattern.topology(),
                2 * pattern.rule.range()
            )
        } else {
            return if self.force { Ok(()) } else { self.check_meaning(pattern) };
        };
        Err(Error::unsupported(obstacle))
    }

    /// Fails if the cells of a B0 pattern would be read back as their opposites.
    fn check_meaning(&self, pattern: &Pattern) -> Result<()> {
        let (format, is_literal) = (self.format, pattern.has_literal_b0());
        let cause = if pattern.rule.has_b0() && is_literal != format.is_matrix() {
            let (here, there) = ("with its cells as they are", "by Golly's convention, which inverts cells");
            let (here, there) = if is_literal { (here, there) } else { (there, here) };
            format!(
                "this B0 pattern is meant {here}, and {format} would be read {there}, which gives other cells"
            )
        } else if !is_literal
            && pattern.rule.alternates()
            && pattern.generation.parity() == 1
            && !self.holds_generation()
        {
            "this B0 pattern holds its dead cells at an odd generation, and only mc or rle's #CXRLE line can say so".into()
        } else {
            return Ok(());
        };
        Err(Error::refusing(Loss::Meaning, cause))
    }

    /// Writes `pattern`. A refusal comes before any output.
    ///
    /// Golly centres its grids on (0, 0), so a bounded pattern is moved there in the formats that have coordinates.
    pub fn write(&self, pattern: &Pattern, mut out: impl Write) -> Result<()> {
        self.write_to(pattern, &mut out)
    }

    /// As [`Self::write`], to a file, which is gzipped if its name ends in `.gz`. A file that is there already is
    /// replaced only once the new one is whole.
    pub fn save(&self, pattern: &Pattern, path: impl AsRef<Path>) -> Result<()> {
        let mut file = OutputFile::create(path)?;
        self.write(pattern, &mut file)?;
        file.commit()
    }

    fn write_to(&self, pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
        self.check(pattern)?;
        self.check_states(&pattern.cells, &pattern.rule)?;
        if self.format != Format::Macrocell {
            pattern.check_listable()?;
        }
        let out = &mut BufWriter::with_capacity(64 << 10, out);
        match (self.format, &self.style) {
            (Format::Rle, _) => rle::write(&pattern.centred(), self.has_cxrle, out),
            (Format::Macrocell, _) => macrocell::write(&pattern.centred(), out),
            (Format::Life106, _) => lif::write(&pattern.centred(), out),
            (_, Style::Symbols(symbols)) => {
                let states = symbols.0.iter().map(|symbol| symbol.to_string().into()).collect();
                write_rows(
                    &matrix_of(pattern)?,
                    &Spelling { states, row_end: "\n", ..Spelling::default() },
                    out,
                )
            }
            (Format::Cells, _) => {
                plaintext::write(pattern, &matrix_of(pattern)?, self.spelling(pattern), out)
            }
            (Format::Json, Style::Brackets(style)) => {
                brackets::write(&matrix_of(pattern)?, *style, self.spelling(pattern), out)
            }
            (Format::Json, _) => {
                brackets::write(&matrix_of(pattern)?, BracketStyle::JSON, self.spelling(pattern), out)
            }
            _ => {
                let board = matrix_of(pattern)?;
                self.write_head(pattern, out).and_then(|()| self.write_strip(pattern, &board, true, out))
            }
        }?;
        Ok(out.flush()?)
    }

    /// How the cells of `pattern` are written as text: in the symbols that they came in, if those would read back.
    fn spelling(&self, pattern: &Pattern) -> Spelling<'_> {
        let is_a_picture = self.format == Format::Cells;
        let reads_back = |[dead, _]: &&[String; 2]| {
            let is_too_small = || pattern.matrix_rect().width < 2 || pattern.matrix_rect().height < 1;
            // Blanks show nothing without a live cell, and Golly takes only `O` under a comment.
            (pattern.rule.states() == 2 || is_a_picture)
                && !(dead == " " && pattern.population() == 0)
                && !(!is_a_picture && dead != "0" && is_too_small())
                && !(is_a_picture && pattern.comment_lines(true).next().is_some())
        };
        let dots = is_a_picture.then(|| [".".into(), "O".into()]);
        let separator = if let Style::Delimiter(delimiter) = self.style {
            delimiter
        } else if is_a_picture {
            ""
        } else {
            ","
        };
        Spelling {
            separator,
            ..Spelling::of(self.symbols.as_ref().filter(reads_back).or(dots.as_ref()), pattern.rule.states())
        }
    }

    pub(crate) fn check_states(&self, cells: &Cells, rule: &Rule) -> Result<()> {
        let most = self.most_states();
        match if rule.states() > most { cells.state_beyond(most) } else { None } {
            Some(state) if matches!(self.style, Style::Symbols(_)) => {
                Err(Error::unsupported(format!("there is no symbol for state {state}")))
            }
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
            Self { style: Style::CommentedNpy, ..Self::new(Format::Npy) }
        }
    }

    fn element(&self, rule: &Rule) -> Element {
        match self.style {
            Style::Npy(element) if rule.states() <= element.states() => element,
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
            _ => typed::write_head(&pattern.matrix_rect(), out),
        }
    }

    /// The next rows of `pattern`, which are in `strip`. Unless it `ends_rows` it is a multiple of 64 cells of one row.
    pub(crate) fn write_strip(
        &self,
        pattern: &Pattern,
        strip: &Board,
        ends_rows: bool,
        out: &mut dyn Write,
    ) -> Result<()> {
        match (self.format, &self.style) {
            (_, Style::PlainPbm) => pbm::write_digits(
                strip,
                pattern.topology().width().unwrap_or(strip.area().width() as u64),
                out,
            ),
            (Format::Pbm, _) => pbm::write_bits(strip, out),
            (Format::Npy, _) => npy::write_values(strip, self.element(&pattern.rule), out),
            _ => {
                let spelling = self.spelling(pattern);
                write_rows(
                    strip,
                    &Spelling { row_end: if ends_rows { "\n" } else { spelling.separator }, ..spelling },
                    out,
                )
            }
        }
    }

    /// The length of a row of `pattern` in a binary format.
    pub(crate) fn row_bytes(&self, pattern: &Pattern) -> u64 {
        let width = pattern.topology().width().unwrap_or(0);
        if self.format == Format::Pbm {
            width.div_ceil(8)
        } else {
            width * self.element(&pattern.rule).size() as u64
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
