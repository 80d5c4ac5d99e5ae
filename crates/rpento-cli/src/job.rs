//! What the command needs of the jobs that it drives.

use std::io::Write;
use std::path::Path;

use rpento::checkpoint::Checkpoint;
use rpento::driver::Job;
use rpento::format::{Summary, Writer};
use rpento::large::LargeBoard;
use rpento::{Pattern, Result, Universe};

/// A job that `--checkpoint` can save.
pub trait Saveable: Job {
    /// Finishes any bookkeeping that is put off between turns. Every rank calls it, even one with no checkpoint.
    fn catch_up(&mut self) -> Result<()> {
        Ok(())
    }

    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()>;
}

/// A job whose result is cells, wherever those are kept.
pub trait Board: Saveable {
    fn summary(&mut self) -> Result<Summary>;

    /// `None` if the cells are never whole in memory.
    fn pattern(&mut self) -> Result<Option<Pattern>>;

    /// Frees all but the cells, to make room for writing them.
    fn shrink(&mut self) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, writer: &Writer, out: &mut dyn Write) -> Result<()>;

    /// Writes a file together with all the other ranks that have a part of the board.
    fn save_together(&mut self, writer: &Writer, path: &Path) -> Result<()>;
}

impl Saveable for Universe {
    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.save(&self.snapshot()?)
    }
}

impl Board for Universe {
    fn summary(&mut self) -> Result<Summary> {
        Universe::summary(self)
    }

    fn pattern(&mut self) -> Result<Option<Pattern>> {
        self.snapshot().map(Some)
    }

    fn shrink(&mut self) -> Result<()> {
        Universe::shrink(self)
    }

    fn write(&mut self, writer: &Writer, out: &mut dyn Write) -> Result<()> {
        writer.write(&self.snapshot()?, out)
    }

    fn save_together(&mut self, writer: &Writer, path: &Path) -> Result<()> {
        writer.save(&self.snapshot()?, path)
    }
}

impl Saveable for LargeBoard<'_> {
    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.save_large(self)
    }
}

impl Board for LargeBoard<'_> {
    fn summary(&mut self) -> Result<Summary> {
        LargeBoard::summary(self)
    }

    fn pattern(&mut self) -> Result<Option<Pattern>> {
        Ok(None)
    }

    fn write(&mut self, writer: &Writer, out: &mut dyn Write) -> Result<()> {
        LargeBoard::write(self, writer, out)
    }

    fn save_together(&mut self, writer: &Writer, path: &Path) -> Result<()> {
        self.save(writer, path)
    }
}
