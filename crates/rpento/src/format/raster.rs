//! What PBM and `.npy` files share: a head, and then lines of one length. Any part of one can be read alone.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::clean::{self, explain_gzip};
use super::common::{Context, Document, Encoding, Format, Head, Packer, Style};
use super::{detect, npy, pbm};
use crate::array::Element;
use crate::basics::{Area, Error, Loss, Result, limits};
use crate::pattern::{Board, Cells, Pattern};
use crate::rule::Rule;

/// How the first comment of a checkpoint starts.
pub(crate) const CHECKPOINT_TITLE: &str = "rpento checkpoint ";

/// The cells that are read or written at a time. They stay in the cache.
pub(crate) const STRIP_CELLS: i64 = 1 << 19;

/// Gzip cannot make a file more than this many times smaller.
const MOST_INFLATION: u64 = 1032;

impl Head {
    /// `None` if the `magic` at the start of `input` is of another format.
    fn read(magic: &[u8], input: &mut impl BufRead) -> Result<Option<Self>> {
        let head = match magic {
            _ if magic.starts_with(npy::MAGIC) => npy::read_head(input)?,
            _ if pbm::is_pbm(magic) => pbm::read_head(input)?,
            _ => return Ok(None),
        };
        // Lines of no cells take no room in the file, but would take time in everything that follows.
        let (length, count) = (head.lines.width(), head.lines.height());
        if length.min(count) == 0 && length.max(count) > limits::EMPTY_ROWS as i64 {
            return Err(Error::too_large(format!(
                "the matrix has no cells, yet a side of {}",
                length.max(count)
            )));
        }
        Ok(Some(head))
    }

    /// Reads `part` of the lines, and nothing else, from `input`. The `packer` gets a row for each line.
    fn read_lines(&self, input: &mut impl BufRead, part: Area, mut packer: Packer) -> Result<Packer> {
        packer.is_transposed = self.by_columns;
        packer.origin = (part.left as usize, part.top as usize);
        let mut buffer = Vec::new();
        for line in part.top..part.bottom {
            let read = match self.encoding {
                Encoding::Digits => pbm::read_digits(input, part.width() as usize, &mut packer),
                Encoding::Bits => pbm::read_bits(input, part.width() as usize, &mut buffer, &mut packer),
                Encoding::Values(element) => {
                    npy::read_values(input, element, part.width() as usize, &mut buffer, &mut packer)
                }
            };
            read.map_err(|error| match error.io_error().map(io::Error::kind) {
                Some(io::ErrorKind::UnexpectedEof) => self.ends_early(line as u64),
                _ => error,
            })?;
            packer.end_row()?;
        }
        Ok(packer)
    }

    /// The same, for one of many parts.
    fn read_part(&self, input: &mut impl BufRead, part: Area, rule: &Rule) -> Result<Board> {
        self.read_lines(input, part, Packer::new(rule.clone(), Some(part.width() as usize), usize::MAX)?)?
            .into_board()
    }

    /// The bytes of a line before its cell `x`, in a binary encoding.
    fn offset(&self, x: i64) -> u64 {
        match self.encoding {
            Encoding::Values(element) => x as u64 * element.size() as u64,
            _ => (x as u64).div_ceil(8),
        }
    }

    /// Notes in `document` if there is anything in the `rest` of the file, after the cells.
    fn check_the_end(&self, rest: &mut impl BufRead, document: &mut Document) -> Result<()> {
        let has_more = match self.encoding {
            Encoding::Values(_) => !rest.fill_buf()?.trim_ascii().is_empty(),
            _ => pbm::has_more(rest)?,
        };
        if has_more {
            let (width, height) = (self.area().width(), self.area().height());
            document.lose(
                Loss::Skipped,
                None,
                format_args!("there is more data than {width} by {height} cells"),
            );
        }
        Ok(())
    }

    /// A document that has the size, the format and the comments of the file, but none of its cells.
    fn outline(&self, rule: Rule) -> Result<Document> {
        let (format, style) = match self.encoding {
            Encoding::Digits => (Format::Pbm, Style::PlainPbm),
            Encoding::Bits => (Format::Pbm, Style::Standard),
            Encoding::Values(element) => (Format::Npy, Style::Npy(element)),
        };
        let Pattern { name, comments, .. } = self.notes.clone();
        let mut pattern = Pattern { rule, name, comments, ..Pattern::blank_matrix(self.area().into()) };
        pattern.bound(crate::Edges::Dead)?;
        Ok(Document { style, batch: self.batch.as_slice().into(), ..Document::new(pattern, format) })
    }
}

/// Whether the `magic` at the start of a file is that of PBM or `.npy`.
pub(super) fn is_raster(magic: &[u8]) -> bool {
    magic.starts_with(npy::MAGIC) || pbm::is_pbm(magic)
}

/// Reads the whole of `input`. It gives nothing if its `magic` is of another format.
pub(super) fn read(magic: &[u8], input: &mut impl BufRead, context: &Context<'_>) -> Result<Vec<Document>> {
    let Some(head) = Head::read(magic, input)? else { return Ok(Vec::new()) };
    let mut outline = head.outline(context.rule())?;
    let mut documents = match head.encoding {
        Encoding::Values(element) if !head.batch.is_empty() => {
            npy::read_batch(&head, element, input, context, outline)?
        }
        _ => {
            let packer = head.read_lines(
                input,
                head.lines,
                Packer::for_input(context, Some(head.lines.width() as usize))?,
            )?;
            if let Style::Npy(element) = &mut outline.style {
                *element = element.with_255(packer.has_255);
            }
            let board = packer.into_board()?;
            outline.pattern.cells = Cells::Board(if head.by_columns { board.transposed()? } else { board });
            vec![outline]
        }
    };
    head.check_the_end(input, &mut documents[0])?;
    Ok(documents)
}

/// A file of which only the head has been read.
pub(crate) struct Unread {
    pub outline: Document,
    head: Head,
    rest: Rest,
    /// Whether the reader allows a loss.
    pub(super) is_forced: bool,
}

/// What follows the head.
enum Rest {
    /// A binary file, positioned at its first cell.
    Seekable(BufReader<File>),
    /// Gzip, or digits with any spacing. A cell's offset cannot be worked out, so these must be read from the start.
    InOrder(Box<dyn BufRead>),
    /// A table, which has been copied to a scratch file.
    Copied(Box<Raster>),
}

impl Unread {
    /// `None` if the `file`, which is at its start, is in another format.
    pub fn open(mut file: File, rule: impl FnOnce() -> Result<Rule>) -> Result<Option<Self>> {
        let magic = clean::peek(&mut file)?.0;
        file.rewind()?;
        let (head, rest) = if clean::is_gzip(&magic) {
            let (magic, input) = clean::peek(clean::gunzip(file)).map_err(explain_gzip)?;
            let mut input = BufReader::new(input);
            (Head::read(&magic, &mut input).map_err(explain_gzip)?, Rest::InOrder(Box::new(input)))
        } else {
            let mut input = BufReader::new(file);
            let head = Head::read(&magic, &mut input)?;
            let is_text = head.as_ref().is_some_and(|head| head.encoding == Encoding::Digits);
            (head, if is_text { Rest::InOrder(Box::new(input)) } else { Rest::Seekable(input) })
        };
        let one_board = head.filter(|head| head.batch.is_empty());
        one_board
            .map(|head| Ok(Self { outline: head.outline(rule()?)?, head, rest, is_forced: false }))
            .transpose()
    }

    /// Copies the table in `file` to a scratch file in `folder`, holding at most `most_text` bytes of it at a time.
    /// `None` if it is not a table, or is sure to fit in memory.
    pub(super) fn copy_table(
        mut file: File,
        context: &Context<'_>,
        most_text: usize,
        folder: &Path,
    ) -> Result<Option<Self>> {
        let (rule, memory) = (context.rule(), context.memory);
        let is_gzip = clean::is_gzip(&clean::peek(&mut file)?.0);
        file.rewind()?;
        // A cell takes a byte of text at least. A run may need room for three times the board.
        let most_cells = file.metadata()?.len().saturating_mul(if is_gzip { MOST_INFLATION } else { 1 });
        let bytes_of = |cells: u64| (cells / 8).saturating_mul(rule.planes() as u64);
        if bytes_of(most_cells) < memory as u64 / 3 {
            return Ok(None);
        }
        let input: Box<dyn Read> = if is_gzip { Box::new(clean::gunzip(file)) } else { Box::new(file) };
        let Ok(Some(mut table)) = detect::open_table(input, most_text, context) else { return Ok(None) };
        let rows = |top: usize, bottom: usize, width: usize| {
            Area::new(0, top as i64, width as i64, (bottom - top) as i64)
        };
        let (width, mut has_more) = (table.width(), true);
        let mut copy = Raster::scratch(rows(0, 0, width), &rule, folder)?;
        while has_more {
            let (top, mut packer) = (table.height(), Packer::new(rule.clone(), Some(width), usize::MAX)?);
            packer.origin = (0, top);
            has_more = match table.read_block(&mut packer) {
                // The reader of whole texts is more lenient, and it will get at least this far.
                Err(_) if bytes_of((width * table.height()) as u64) < memory as u64 / 3 => return Ok(None),
                outcome => outcome.map_err(explain_gzip)?,
            };
            if table.height() > top {
                copy.write(&packer.into_board()?, rows(top, table.height(), width))?;
            }
        }
        copy.head.lines = rows(0, table.height(), width);
        let outline = table.finish(copy.head.outline(rule)?.pattern)?;
        Ok(Some(Self { outline, head: copy.head.clone(), rest: Rest::Copied(copy.into()), is_forced: false }))
    }

    pub fn is_seekable(&self) -> bool {
        matches!(self.rest, Rest::Seekable(_))
    }

    /// Makes any part of the board readable. A file that can be read only in order is first copied to a scratch file
    /// in `folder`. Also gives a warning if the file has more data than cells, and that is allowed.
    pub fn into_raster(self, folder: &Path) -> Result<(Raster, Option<String>)> {
        let Self { head, rest, mut outline, is_forced } = self;
        let rule = outline.pattern.rule.clone();
        let raster = match rest {
            Rest::Copied(copy) => return Ok((*copy, None)),
            Rest::Seekable(mut input) => {
                let start = input.stream_position()?;
                let line_bytes = head.offset(head.lines.right);
                let whole_lines =
                    input.get_ref().metadata()?.len().saturating_sub(start).checked_div(line_bytes);
                if let Some(whole_lines) = whole_lines.filter(|&lines| lines < head.lines.height() as u64) {
                    return Err(head.ends_early(whole_lines));
                }
                input.seek(SeekFrom::Start(start + line_bytes * head.lines.height() as u64))?;
                head.check_the_end(&mut input, &mut outline)?;
                Raster { file: input.into_inner(), start, head, rule, name: None }
            }
            Rest::InOrder(mut input) => {
                let mut copy = Raster::scratch(head.lines, &rule, folder)?;
                for strip in head.lines.strips(STRIP_CELLS) {
                    copy.write(&head.read_part(&mut input, strip, &rule).map_err(explain_gzip)?, strip)?;
                }
                copy.head.by_columns = head.by_columns;
                head.check_the_end(&mut input, &mut outline).map_err(explain_gzip)?;
                clean::read_to_the_checksum(input).map_err(explain_gzip)?;
                copy
            }
        };
        outline.settle_losses(is_forced)?;
        Ok((raster, outline.warnings.pop()))
    }
}

/// A board in a binary file. An area that is read or written starts on a multiple of 8 cells in its lines.
pub(crate) struct Raster {
    file: File,
    /// Where the first line starts.
    start: u64,
    head: Head,
    rule: Rule,
    /// It is read long after it was opened, so its errors have to say which file it is.
    pub name: Option<String>,
}

impl Raster {
    /// A file in `folder` that has no name, and so is gone however the program ends.
    pub fn scratch(area: Area, rule: &Rule, folder: &Path) -> Result<Self> {
        let encoding = if rule.states() == 2 { Encoding::Bits } else { Encoding::Values(Element::BYTE) };
        let head =
            Head { encoding, lines: area, by_columns: false, batch: Vec::new(), notes: Pattern::new() };
        Ok(Self {
            file: tempfile::tempfile_in(folder).map_err(|error| about_scratch(error.into()))?,
            start: 0,
            head,
            rule: rule.clone(),
            name: None,
        })
    }

    pub fn is_by_columns(&self) -> bool {
        self.head.by_columns
    }

    /// An extent is a contiguous range of the file. `part` is one extent if it has whole lines, and otherwise one for
    /// each line. For each, this seeks to its start and calls `visit` with the file and that extent's share of `bytes`.
    fn for_each_extent(
        &self,
        part: Area,
        bytes: &mut [u8],
        mut visit: impl FnMut(&File, &mut [u8]) -> io::Result<()>,
    ) -> Result<()> {
        let line_bytes = self.head.offset(self.head.lines.right);
        let extent = if part.width() == self.head.lines.width() {
            bytes.len()
        } else {
            self.head.offset(part.width()) as usize
        };
        for (line, bytes) in (part.top as u64..).zip(bytes.chunks_mut(extent)) {
            (&self.file)
                .seek(SeekFrom::Start(self.start + line * line_bytes + self.head.offset(part.left)))?;
            visit(&self.file, bytes)?;
        }
        Ok(())
    }

    pub fn read(&self, area: Area) -> Result<Board> {
        let part = if self.head.by_columns { area.transposed() } else { area };
        let mut bytes = vec![0; self.head.offset(part.width()) as usize * part.height() as usize];
        let board = self
            .for_each_extent(part, &mut bytes, |mut file, bytes| file.read_exact(bytes))
            .and_then(|()| self.head.read_part(&mut &bytes[..], part, &self.rule))
            .map_err(|error| match &self.name {
                Some(name) => error.about(format_args!("reading {name}")),
                None => error,
            })?;
        if self.head.by_columns { board.transposed() } else { Ok(board) }
    }

    /// Puts the whole of `board` at `place` in a scratch file.
    pub fn write(&mut self, board: &Board, place: Area) -> Result<()> {
        let mut bytes = Vec::new();
        match self.head.encoding {
            Encoding::Values(element) => npy::write_values(board, element, &mut bytes)?,
            _ => pbm::write_bits(board, &mut bytes)?,
        }
        self.for_each_extent(place, &mut bytes, |mut file, bytes| file.write_all(bytes))
            .map_err(about_scratch)
    }
}

fn about_scratch(error: Error) -> Error {
    error.about("the scratch file for a board larger than memory")
}
