//! The checkpoint of a run is a file in an ordinary format, with its header in the comments.
//! It supplies only the cells and the generation. All the rest comes from the job's own input.

use std::path::Path;

use super::{Checkpoint, CheckpointHeader, JobDescription, damaged, describe};
use crate::basics::limits;
use crate::format::{Writer, nodes_checksum, read_checkpoint_cells, write_checkpoint_tree};
use crate::large::LargeBoard;
use crate::pattern::{Board, Cells, Placement};
use crate::sys::Solo;
use crate::{Int, Pattern, Result, Rule, Topology};

impl Checkpoint {
    /// Takes hold of `path` for the run of `start` to the generation `end`. Gives the pattern to carry on from,
    /// which is `start` itself if nothing has been saved.
    pub fn for_run(path: impl AsRef<Path>, mut start: Pattern, end: &Int) -> Result<(Self, Pattern)> {
        let (checkpoint, header) = Self::open(path.as_ref(), job(&start, digest(&start)?, end), &Solo)?;
        if let Some(header) = header {
            // A large board is not to be in memory twice.
            start.cells = Cells::default();
            start.cells =
                checkpoint.read_cells(&start.rule, start.topology())?.shifted(&start.grid.x, &start.grid.y);
            let generation = header.generation()?;
            if generation != start.generation {
                start.clear_file_layout_hints();
            }
            start.generation = generation;
        }
        Ok((checkpoint, start))
    }

    /// As [`Self::for_run`], and moves `board` on to what was saved. It is the same file, so a run may carry on in
    /// memory, on the disk or in a team of any size, however it began. Every member of a team calls this.
    pub fn for_large_run(path: impl AsRef<Path>, board: &mut LargeBoard<'_>, end: &Int) -> Result<Self> {
        let input = match board.input() {
            Some(pattern) => digest(pattern)?,
            None => format!("{:016x}", board.digest()?),
        };
        let (checkpoint, header) =
            Self::open(path.as_ref(), job(&board.outline().pattern, input, end), board.team())?;
        if let Some(header) = header {
            let (rule, topology) = (board.outline().pattern.rule.clone(), board.outline().pattern.topology());
            board.return_to(header.generation()?, checkpoint.store.read()?, || {
                checkpoint.read_cells(&rule, topology)
            })?;
        }
        Ok(checkpoint)
    }

    /// Saves a state of the run that this checkpoint is for.
    pub fn save(&mut self, state: &Pattern) -> Result<()> {
        self.check_kind("run")?;
        let mut state = self.labelled(state);
        let rect = state.topology().is_finite().then(|| state.matrix_rect());
        let planes = state.rule.planes();
        // Rows are the quicker to write, if they take about as much room as the cells do already.
        match rect.filter(|rect| Board::bytes_for(rect, planes) <= state.cells.bytes().saturating_mul(2)) {
            Some(rect) if matches!(state.cells, Cells::Board(_)) || rect.area() <= limits::DRAWN_CELLS => {
                state.cells = Cells::Board(state.cells.to_board(&rect, planes, usize::MAX)?);
                state.rule = state.rule.stand_in();
                self.store.replace(&Solo, None, |out| Writer::for_raster(&state.rule).write(&state, out))
            }
            _ => self.store.replace(&Solo, None, |out| write_checkpoint_tree(&state, out)),
        }
    }

    /// As [`Self::save`]. Every member of a team calls this, and writes its own band.
    pub fn save_large(&mut self, board: &LargeBoard<'_>) -> Result<()> {
        let (outline, mut head) = (self.labelled(&board.outline().pattern), Vec::new());
        let writer = Writer::for_raster(&outline.rule);
        writer.write_head(&outline, &mut head)?;
        self.store.replace(board.team(), board.share(&writer, &head), |out| {
            board.write_own_part(&writer, &head, out)
        })
    }

    /// The state with the header as its comments.
    fn labelled(&self, state: &Pattern) -> Pattern {
        let comments = self.header(super::FORMAT_OF_A_RUN, ("generation", state.generation.to_string()));
        Pattern { name: None, comments, ..state.clone() }
    }

    /// Counted from the corner of the grid.
    fn read_cells(&self, rule: &Rule, topology: Topology) -> Result<Cells> {
        read_checkpoint_cells(self.store.read()?, rule, topology).map_err(damaged)
    }
}

impl CheckpointHeader {
    fn generation(&self) -> Result<Int> {
        Int::parse_up_to(self.get("generation")?, limits::DIGITS_IN_A_FILE).map_err(damaged)
    }
}

fn job(start: &Pattern, input: String, end: &Int) -> JobDescription {
    let reading = match (start.rule.has_b0(), start.has_literal_b0()) {
        (false, _) => "",
        (true, true) => ", literal",
        (true, false) => ", by Golly's convention",
    };
    vec![
        ("kind", "run".into()),
        ("rule", describe(&start.rule) + reading),
        ("grid", format!("{} from {},{}", start.topology(), start.grid.x, start.grid.y).trim().into()),
        ("input", input),
        ("start", start.generation.to_string()),
        ("end", end.to_string()),
    ]
}

/// Tells one input's cells from another's. Checkpoints store it, so it must never change.
fn digest(start: &Pattern) -> Result<String> {
    if let (Placement::Matrix, Cells::Board(board)) = (start.placement, &start.cells) {
        return Ok(format!("{:016x}", board.digest()));
    }
    Ok(format!("{:08x}", nodes_checksum(&start.cells, start.rule.states())?))
}
