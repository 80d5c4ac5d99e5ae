//! The textbook algorithms, behind the interface of an engine.

use std::collections::HashSet;

use super::{Engine, Setting, Stepper, Turn};
use crate::basics::{Error, Int, Rect, Result, limits};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::pattern::{Cells, Pattern};
use crate::reference::{copy, plus_two, set, sign};

pub(crate) struct Textbook {
    form: Form,
    /// Where the form's (0, 0) is.
    x: Int,
    y: Int,
    work: Work,
}

enum Form {
    Matrix(Engine, Vec<Vec<i32>>),
    Set(HashSet<(i64, i64)>),
}

/// A live cell takes its place in two sets, and up to nine in the map of counts, each with room to grow.
const BYTES_PER_LIVE_CELL: usize = 400;

impl Textbook {
    pub fn new(engine: Engine, cells: &Cells, setting: &Setting) -> Result<Self> {
        let rect = setting.grid.rect_around(&cells.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0)));
        let bytes = match engine {
            Engine::Set => cells.population() * BYTES_PER_LIVE_CELL,
            _ => {
                (&rect.width * size_of::<i32>() + 40)
                    * &rect.height
                    * if engine == Engine::Copy { 2 } else { 1 }
            }
        };
        if bytes > setting.memory {
            return Err(Error::over_memory(
                format_args!("the pattern, as the {engine} engine holds it,"),
                setting.memory,
            ));
        }
        if rect.width > limits::EXTENT || rect.height > limits::EXTENT {
            return Err(Error::unsupported(format!(
                "the {engine} engine cannot run cells that are over 2^60 apart"
            )));
        }
        let near = |offset: &Int| offset.clamp_to(0, limits::EXTENT);
        let pattern = Pattern { cells: cells.shifted(-&rect.x, -&rect.y), ..Pattern::new() };
        let live = pattern.cells().map(|(x, y, _)| (near(&x), near(&y)));
        let form = if engine == Engine::Set {
            Form::Set(live.collect())
        } else {
            let mut rows = vec![vec![0; near(&rect.width) as usize]; near(&rect.height) as usize];
            live.for_each(|(x, y)| rows[y as usize][x as usize] = 1);
            Form::Matrix(engine, rows)
        };
        Ok(Self { form, x: rect.x, y: rect.y, work: Work::default() })
    }
}

impl Stepper for Textbook {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let (rule, topology) = (&setting.rule, setting.grid.topology);
        let edges = topology.edges().unwrap_or_default();
        turn.repeat(self, |engine, _, _| {
            let cells = match &engine.form {
                Form::Matrix(_, board) => board.len() * board.first().map_or(0, Vec::len),
                // Each live cell is looked up in a map once for each cell of its square.
                Form::Set(live) => 9 * live.len(),
            };
            engine.work.add(Unit::TextbookCell, cells + 1);
            match &mut engine.form {
                Form::Matrix(Engine::Sign, board) => sign::step(board, rule, edges)?,
                Form::Matrix(Engine::PlusTwo, board) => plus_two::step(board, rule, edges)?,
                Form::Matrix(_, board) => copy::step(board, rule, edges)?,
                Form::Set(live) if live.len() > setting.memory / BYTES_PER_LIVE_CELL => {
                    return Err(Error::over_memory("the set of live cells", setting.memory));
                }
                Form::Set(live) => {
                    *live = set::step(live, rule)?;
                    live.retain(|&(x, y)| topology.area().contains(x, y));
                }
            }
            Ok(1)
        })
    }

    fn cells(&mut self, _: &Setting) -> Result<Cells> {
        let pattern = match &self.form {
            Form::Matrix(_, board) => Pattern::from_rows(board)?,
            Form::Set(live) => Pattern::from_cells(live.iter().copied()),
        };
        Ok(pattern.cells.shifted(&self.x, &self.y))
    }

    fn work(&mut self) -> &mut Work {
        &mut self.work
    }
}
