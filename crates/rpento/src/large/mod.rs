//! Bounded boards that outgrow a machine's memory: kept on the disk, or shared among a [`Team`] of processes.
//!
//! ```
//! use rpento::Edges;
//! use rpento::format::{Format, Input, Reader, Writer};
//! use rpento::large::LargeBoard;
//!
//! let reader = Reader::new().memory_limit(64 << 10);
//! let mut board = LargeBoard::builder().edges(Edges::Wrap).load(&reader, Input::Soup("1000x1000"))?.unwrap();
//! board.advance(100)?;
//! assert!(board.summary()?.population < 100_000);
//! board.write(&Writer::new(Format::Pbm), std::io::sink())?;
//! # Ok::<(), rpento::Error>(())
//! ```

mod bands;
mod output;
mod source;
mod stream;
#[cfg(test)]
mod tests;
mod window;

use std::fmt;
use std::fs::File;
use std::path::PathBuf;

pub(crate) use output::FileShare;
use source::BoardSource;

use crate::basics::Edges;
use crate::basics::{Area, Error, Int, Result};
use crate::driver::{Control, Driver, Job};
use crate::engine::Setting;
use crate::engine::dense::Dense;
use crate::engine::tiled::LONGEST_RANGE;
use crate::format::{Document, Input, Reader, Unread};
use crate::pattern::{Board, Cells, Pattern};
use crate::simd::InstructionSet;
pub use crate::sys::Team;
use crate::sys::{self, Solo, Threads};

/// A board with dead or wrapped edges that is never whole in one process. The results are those of a
/// [`Universe`](crate::Universe), but every cell of every generation is computed: nothing sleeps, and no cycle is skipped.
///
/// In a team, every member calls the same methods in the same order.
pub struct LargeBoard<'a> {
    /// All but the cells.
    outline: Document,
    /// What was read whole, if it was, until the board has moved on from it.
    input: Option<Pattern>,
    source: BoardSource,
    /// Its grid is that of the last window.
    setting: Setting,
    memory: usize,
    folder: PathBuf,
    team: Option<&'a dyn Team>,
}

/// Options for a [`LargeBoard`].
#[derive(Clone, Default)]
pub struct LargeBoardBuilder<'a> {
    edges: Option<Edges>,
    threads: Option<usize>,
    folder: Option<PathBuf>,
    team: Option<&'a dyn Team>,
}

impl<'a> LargeBoardBuilder<'a> {
    /// Bounds what [`Self::load`] reads, as [`Pattern::bound`](crate::Pattern::bound) does. A soup needs this.
    pub fn edges(mut self, edges: Edges) -> Self {
        self.edges = Some(edges);
        self
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else this process's share of the cores.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// Where the board is kept between passes, in up to two files that have no names. The default is the system's
    /// temporary folder.
    pub fn scratch_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Keeps the board in the memory of `team`, a band to each member, and not on the disk.
    pub fn team(mut self, team: &'a dyn Team) -> Self {
        self.team = Some(team);
        self
    }

    /// Takes a PBM, `.npy` or CSV file, or `soup:WxH`, with the rule and the memory limit of `reader`.
    ///
    /// It gives `None` for what is better left to [`Reader::read_input`]: any other input, a grid that is not the board's
    /// own rectangle with dead or wrapped edges, and a board that fits in memory. With a team the size does not
    /// matter, but the file must be binary and not gzipped.
    pub fn load(&self, reader: &Reader, input: Input<'_>) -> Result<Option<LargeBoard<'a>>> {
        let folder = self.team.is_none().then(|| self.folder());
        let Some((mut outline, file)) = reader.load_outline(input, folder.as_deref())? else {
            return Ok(None);
        };
        let pattern = &mut outline.pattern;
        self.edges.map(|edges| pattern.bound(edges)).transpose()?;
        let is_plain = pattern.topology().is_finite()
            && pattern.topology().edges().is_some()
            && pattern.stated_size == Some(pattern.matrix_rect());
        let is_wanted = match self.team {
            Some(_) => file.as_ref().is_none_or(Unread::is_seekable),
            None => {
                let rect = pattern.matrix_rect();
                let copies = if Dense::is_held_sideways(&rect) { 2 } else { 1 };
                let bytes = Board::bytes_with_padding(&rect, pattern.rule.planes());
                // The halos of a small board come out of the budget's allowance.
                let halos = (&bytes / 12 - (8 << 20)).max(Int::ZERO);
                bytes * copies + halos > reader.memory()
            }
        };
        if !(is_plain && is_wanted) {
            return Ok(None);
        }
        let source = match file {
            Some(file) => {
                let (mut raster, warning) = file.into_raster(&self.folder())?;
                // A team reads its bands before this returns.
                raster.name = self.team.is_none().then(|| input.to_string());
                outline.warnings.extend(warning);
                BoardSource::File(raster.into())
            }
            None => BoardSource::Soup { seed: reader.seed, density: reader.density },
        };
        self.assemble(outline, source, reader).map(Some)
    }

    /// Takes what `reader` has read whole, such as a small pattern on a large grid.
    pub fn build(&self, reader: &Reader, mut document: Document) -> Result<LargeBoard<'a>> {
        let pattern = &mut document.pattern;
        if !pattern.topology().is_finite() || pattern.topology().edges().is_none() {
            return Err(Error::unsupported(
                "only a finite board with dead or wrapped edges can be cut into bands",
            ));
        }
        let input = Some(pattern.clone());
        let cells = std::mem::take(&mut pattern.cells).shifted(-&pattern.grid.x, -&pattern.grid.y);
        Ok(LargeBoard { input, ..self.assemble(document, BoardSource::Cells(cells), reader)? })
    }

    fn folder(&self) -> PathBuf {
        self.folder.clone().unwrap_or_else(std::env::temp_dir)
    }

    fn assemble(&self, outline: Document, source: BoardSource, reader: &Reader) -> Result<LargeBoard<'a>> {
        let team = self.team.unwrap_or(&Solo);
        let (threads, on_this_host) = (Threads::count_in(team, self.threads)?, team.count_alike("")?);
        let mut board = LargeBoard {
            setting: Setting::new(&outline.pattern, InstructionSet::detect(), Some(threads), usize::MAX),
            memory: reader.memory.unwrap_or_else(|| sys::default_memory_limit() / on_this_host),
            folder: self.folder(),
            team: self.team,
            input: None,
            source: BoardSource::Cells(Cells::default()),
            outline,
        };
        board.take(source)?;
        Ok(board)
    }
}

impl<'a> LargeBoard<'a> {
    /// Options for a large board.
    pub fn builder() -> LargeBoardBuilder<'a> {
        LargeBoardBuilder::default()
    }

    /// The rule, the grid, the generation and the format, with none of the cells.
    pub fn outline(&self) -> &Document {
        &self.outline
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &Int {
        &self.outline.pattern.generation
    }

    /// Advances by exactly `generations`.
    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_with(generations, &mut Control::new())
    }

    /// As [`Self::advance`], unless `control` stops it, or that of another member does.
    /// The board is then at a whole generation, and can carry on.
    pub fn advance_with(&mut self, generations: impl Into<Int>, control: &mut Control<'_>) -> Result<()> {
        Driver::new(self, generations)?.finish(self, control)
    }

    /// Replaces the cells with those of a `file` of this board, and sets the `generation`. `read_whole` is for a
    /// format that cannot be read in parts, and gives the cells counted from the corner of the grid.
    pub(crate) fn return_to(
        &mut self,
        generation: Int,
        file: File,
        read_whole: impl FnOnce() -> Result<Cells>,
    ) -> Result<()> {
        (self.input, self.source) = (None, BoardSource::Cells(Cells::default()));
        self.outline.pattern.generation = generation;
        self.take(match Unread::open(file, || Ok(self.outline.pattern.rule.clone()))? {
            Some(file) => BoardSource::File(file.into_raster(&self.folder)?.0.into()),
            None => BoardSource::Cells(read_whole()?),
        })
    }

    fn take(&mut self, source: BoardSource) -> Result<()> {
        self.source = source;
        if self.team.is_some() { self.load_band() } else { Ok(()) }
    }

    pub(crate) fn input(&self) -> Option<&Pattern> {
        self.input.as_ref()
    }

    pub(crate) fn team(&self) -> &'a dyn Team {
        self.team.unwrap_or(&Solo)
    }

    fn area(&self) -> Area {
        self.outline.pattern.topology().area()
    }

    /// The dense engine needs a little for halos, and turns a narrow board on its side, which takes a copy.
    /// So does a long range, if it is to be stopped within a generation.
    fn cells_in_a_window(&self) -> i64 {
        let takes_a_copy = self.area().width() < 2048 || self.setting.plan.range > LONGEST_RANGE;
        let tenths = if takes_a_copy { 4 } else { 9 };
        ((self.memory as u64).min(1u64 << 50) as i64 * 8 / 10 * tenths) / self.setting.plan.planes as i64
    }
}

impl Job for LargeBoard<'_> {
    fn reached(&self) -> Int {
        self.generation().clone()
    }

    /// A turn is a round of a team, or a whole pass over the disk.
    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        if until <= self.generation() {
            return Ok(());
        }
        self.input = None;
        if self.area().width() == 0 || self.area().height() == 0 {
            self.outline.pattern.generation = until.clone();
            return Ok(());
        }
        if self.team.is_some() { self.round(until, control) } else { self.stream(until, control) }
    }

    /// A team agrees on a stop in the course of each round.
    fn check_stop(&self, control: &Control<'_>) -> Result<()> {
        if self.team.is_some() { Ok(()) } else { control.check() }
    }
}

impl fmt::Debug for LargeBoard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LargeBoard")
            .field("rule", &self.outline.pattern.rule_string())
            .field("generation", self.generation())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for LargeBoardBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LargeBoardBuilder")
            .field("edges", &self.edges)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
