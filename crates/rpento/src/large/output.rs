//! Going through a large board once: to count its cells, or to write them.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use super::LargeBoard;
use crate::basics::{Area, Error, Rect, Result};
use crate::format::{Format, OutputFile, Summary, Writer};
use crate::pattern::Board;

/// One member's place in a file that all of a team write at once.
#[derive(Clone, Copy)]
pub(crate) struct FileShare {
    pub offset: u64,
    /// That of the whole file.
    length: u64,
}

impl FileShare {
    /// The leader calls this on the new file at `path`, before any other member opens it.
    ///
    /// An NFS client that writes past what it takes for the end of a file fills the rest of the page with zeros, and
    /// those may replace a neighbour's bytes. So the server must have the final length first.
    pub fn prepare(&self, path: &Path) -> Result<()> {
        let file = File::options().write(true).open(path)?;
        file.set_len(self.length)?;
        Ok(file.sync_all()?)
    }
}

impl LargeBoard<'_> {
    /// Visits this member's rows in order. Each board is at its place, counted from the corner of the grid.
    fn for_each_strip(&self, mut visit: impl FnMut(&Board) -> Result<()>) -> Result<()> {
        for strip in self.own_area().strips(self.cells_in_a_window().clamp(64, 1 << 25)) {
            let mut board =
                self.source.window(strip, self.outline.pattern.topology(), self.setting.plan.planes)?;
            (board.x, board.y) = (strip.left.into(), strip.top.into());
            visit(&board)?;
        }
        Ok(())
    }

    /// Counts the cells. It reads the whole board.
    pub fn summary(&self) -> Result<Summary> {
        let (mut population, mut bounds) = (0, None::<Area>);
        self.for_each_strip(|board| {
            population += board.population();
            bounds = board
                .bounding_box()
                .and_then(|rect| self.area().clip(&rect))
                .into_iter()
                .chain(bounds)
                .reduce(|a, b| a.hull(&b));
            Ok(())
        })?;
        let Area { left, top, right, bottom } = bounds.unwrap_or(Area::new(0, 0, 0, 0));
        let bands =
            self.team().gather_numbers([population, left as u64, top as u64, right as u64, bottom as u64])?;
        let boxes = bands.iter().filter(|band| band[0] > 0).map(|&[_, left, top, right, bottom]| {
            Rect::between(left.into(), top.into(), right.into(), bottom.into())
        });
        let (x, y) = self.outline.pattern.grid_corner();
        let population: u64 = bands.iter().map(|band| band[0]).sum();
        let bounds = boxes.reduce(|all, one| all.hull(&one)).map(|rect| rect.shifted(x, y));
        Ok(Summary::with_counts(&self.outline.pattern, population.into(), bounds))
    }

    /// The [`Board::digest`] of the whole board.
    pub(crate) fn digest(&self) -> Result<u64> {
        let mut own = 0u64;
        self.for_each_strip(|board| {
            own = own.wrapping_add(board.digest());
            Ok(())
        })?;
        Ok(self.team().gather_numbers([own])?.iter().fold(0, |sum: u64, [band]| sum.wrapping_add(*band)))
    }

    /// Fails if the board could not be written to `path`, or with none, by [`Self::write`].
    /// It is quick, so it can be asked before a run.
    ///
    /// The format is PBM, `.npy` or CSV. The members of a team write at once, so they need a file that all can
    /// reach, and rows of a known length: binary PBM or `.npy`, without gzip.
    pub fn check_output(&self, writer: &Writer, path: Option<&Path>) -> Result<()> {
        writer.check(&self.outline.pattern)?;
        if self.team().size() > 1 && !(writer.is_binary() && path.is_some_and(OutputFile::can_be_shared)) {
            Err(Error::unsupported(
                "a board in several processes is written to a binary .pbm or a .npy file, without gzip",
            ))
        } else if !matches!(writer.format(), Format::Pbm | Format::Npy | Format::Csv) {
            Err(Error::unsupported(format!(
                "a board that is never whole in memory is written as pbm, npy or csv, not {}",
                writer.format()
            )))
        } else {
            Ok(())
        }
    }

    /// Writes the board, as [`Writer::write`] would write a pattern. It fails in a team.
    pub fn write(&self, writer: &Writer, mut out: impl Write) -> Result<()> {
        self.check_output(writer, None)?;
        self.write_own_part(writer, &self.head(writer)?, &mut out)
    }

    /// Writes a file. One that is there already is replaced only once the new one is whole, so it may be the input.
    pub fn save(&self, writer: &Writer, path: impl AsRef<Path>) -> Result<()> {
        let (team, path, head) = (self.team(), path.as_ref(), self.head(writer)?);
        self.check_output(writer, Some(path))?;
        let mut file = team.is_leader().then(|| OutputFile::create(path)).transpose()?;
        let (target, share) = (OutputFile::target(path), self.share(writer, &head));
        if let (Some(file), Some(share)) = (&file, share) {
            share.prepare(&target.with_file_name(file.temporary_name()))?;
        }
        let name = team.gather_text(file.as_ref().map_or("", OutputFile::temporary_name))?.swap_remove(0);
        team.agree(match &mut file {
            Some(file) => self.write_own_part(writer, &head, file),
            None => self.write_into(&target.with_file_name(name), writer, &head),
        })?;
        team.agree(file.map_or(Ok(()), OutputFile::commit))
    }

    fn head(&self, writer: &Writer) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        writer.write_head(&self.outline.pattern, &mut head)?;
        Ok(head)
    }

    fn write_into(&self, path: &Path, writer: &Writer, head: &[u8]) -> Result<()> {
        let mut file = File::options().write(true).open(path)?;
        file.seek(SeekFrom::Start(self.share(writer, head).map_or(0, |share| share.offset)))?;
        self.write_own_part(writer, head, &mut file)?;
        // A network's file system may hold the rows, or the news of a full disk, back until now.
        Ok(file.sync_all()?)
    }

    /// This member's place in a binary file. There is none if it has the file to itself.
    pub(crate) fn share(&self, writer: &Writer, head: &[u8]) -> Option<FileShare> {
        if self.team().size() == 1 {
            return None;
        }
        let start_of = |row: i64| head.len() as u64 + row as u64 * writer.row_bytes(&self.outline.pattern);
        let offset = if self.team().is_leader() { 0 } else { start_of(self.own_area().top) };
        Some(FileShare { offset, length: start_of(self.area().bottom) })
    }

    /// This member's rows, after the `head` if it is the leader.
    pub(crate) fn write_own_part(&self, writer: &Writer, head: &[u8], out: &mut dyn Write) -> Result<()> {
        let out = &mut BufWriter::with_capacity(64 << 10, out);
        out.write_all(if self.team().is_leader() { head } else { &[] })?;
        self.for_each_strip(|board| {
            writer.check_states(&crate::pattern::Cells::Board(board.clone()), &self.outline.pattern.rule)?;
            writer.write_strip(&self.outline.pattern, board, board.rect().right() == self.area().right, out)
        })?;
        Ok(out.flush()?)
    }
}
