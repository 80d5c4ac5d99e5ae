//! What a textbook algorithm holds halfway through a generation.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use serde::Serialize;

use super::Rows;
use super::task::Task;
use crate::reference::{self, plus_two, set, sign};
use crate::{Engine, Error, Int, Pattern, Rect, Result};

/// The counts of `set` are drawn as a grid if the live cells fit in a square of this side, and otherwise listed.
const LARGEST_DRAWING: i64 = 38;

/// The counts of a larger population are not shown.
const MOST_LIVE_CELLS: i64 = 100_000;

/// The working of a [textbook algorithm](crate::reference), on the way from a pattern to its next generation.
///
/// ```
/// use rpento::exercise::Trace;
/// use rpento::{Engine, Pattern};
///
/// let trace = Trace::of(&Pattern::from_rows(&[[1, 1, 1]])?, Engine::Sign)?;
/// assert_eq!((trace.counts, trace.marks), (Some(vec![vec![1, 2, 1]]), Some(vec![vec![2, 1, 2]])));
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The live neighbours of each cell. Under `set` they are of the bounding box and one cell more all round, if that
    /// is small enough to draw.
    pub counts: Option<Rows>,
    /// The board after pass one, or the copy that `copy` reads. `set` has none.
    pub marks: Option<Rows>,
    /// All of that, with headings and legends.
    pub text: String,
}

impl Trace {
    /// Whether the `engine` is one that has a trace.
    pub fn can_show(engine: Engine) -> bool {
        matches!(engine, Engine::Copy | Engine::Sign | Engine::PlusTwo | Engine::Set)
    }

    /// It fails unless the `engine` is `copy`, `sign`, `plus-two` or `set`, and can run the `pattern`.
    pub fn of(pattern: &Pattern, engine: Engine) -> Result<Self> {
        if !Self::can_show(engine) {
            return Err(Error::unsupported("only copy, sign, plus-two and set have a trace"));
        }
        reference::counts(pattern.rule())?;
        let mut trace = Self::default();
        trace.add_heading(pattern, "the neighbour counts");
        if engine == Engine::Set { trace.add_set(pattern) } else { trace.add_board(pattern, engine) }?;
        Ok(trace)
    }

    fn add_line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn add_heading(&mut self, pattern: &Pattern, subject: &str) {
        self.add_line(format_args!(
            "generation {} to {}, {subject}:",
            pattern.generation(),
            pattern.generation() + 1
        ));
    }

    fn add_rows(&mut self, rows: &Rows) {
        rows.iter()
            .for_each(|row| self.add_line(String::from_iter(row.iter().map(|cell| format!("{cell:3}")))));
    }

    fn add_board(&mut self, pattern: &Pattern, engine: Engine) -> Result<()> {
        let topology = pattern.topology();
        let Some(edges) = topology.edges().filter(|_| topology.is_finite()) else {
            return Err(Error::unsupported(format!(
                "{engine} needs a finite board, with dead or wrapped edges"
            )));
        };
        let states = pattern.to_rows()?;
        let (board, mut marked) = (converted::<_, i64>(&states), converted::<_, i32>(&states));
        let (subject, legend) = match engine {
            Engine::Sign => {
                sign::mark(&mut marked, pattern.rule(), edges)?;
                (
                    "after pass one",
                    "0 stays dead, 1 stays alive, 2 dies, -1 is born; a cell was alive if it is above 0",
                )
            }
            Engine::PlusTwo => {
                plus_two::mark(&mut marked, pattern.rule(), edges)?;
                (
                    "after pass one",
                    "0 stays dead, 1 dies, 2 is born, 3 stays alive; a cell was alive if it is odd",
                )
            }
            _ => (
                "the copy",
                "neighbours are counted in this copy, while the new cells are written to the board",
            ),
        };
        let task = Task { rule: pattern.rule().clone(), edges };
        let count_row = |(row, y): (&Vec<i64>, i32)| {
            Vec::from_iter((0..row.len() as i32).map(|x| task.live_neighbours(&board, x, y).into()))
        };
        let (counts, marks) = (board.iter().zip(0..).map(count_row).collect(), converted(&marked));
        self.add_rows(&counts);
        self.add_heading(pattern, subject);
        self.add_rows(&marks);
        self.add_line(format_args!("({legend})"));
        (self.counts, self.marks) = (Some(counts), Some(marks));
        Ok(())
    }

    fn add_set(&mut self, pattern: &Pattern) -> Result<()> {
        let Some(bounds) = pattern.bounding_box() else {
            self.add_line("(there are none, since no cell is alive)");
            return Ok(());
        };
        if pattern.population() > MOST_LIVE_CELLS {
            self.add_line(format_args!("(they are not shown for over {MOST_LIVE_CELLS} live cells)"));
            return Ok(());
        }
        let Some(live) = offsets_in(&bounds, pattern) else {
            self.add_line("(they are not shown for cells so far apart)");
            return Ok(());
        };
        // The keys are `(y, x)`, so that they sort into reading order.
        let counts = BTreeMap::from_iter(
            set::neighbour_counts(&live)?.into_iter().map(|((x, y), count)| ((y, x), count)),
        );
        let entry = |x, y| match counts.get(&(y, x)) {
            Some(count) => format!("{count}{}", if live.contains(&(x, y)) { "*" } else { "" }),
            None => ".".into(),
        };

        let legend = if bounds.width <= LARGEST_DRAWING && bounds.height <= LARGEST_DRAWING {
            // The counts reach one cell beyond the live cells on every side.
            let [columns, rows] = [&bounds.width, &bounds.height].map(|side| -1..=side.to_length() as i64);
            for y in rows {
                let row = String::from_iter(columns.clone().map(|x| format!(" {:2}", entry(x, y))));
                self.add_line(format_args!(" {}", row.trim_end()));
                let count = |x| counts.get(&(y, x)).map_or(0, |&count| count.into());
                self.counts.get_or_insert_default().push(columns.clone().map(count).collect());
            }
            format!(
                "* is alive, . is not in the map; the top left is x = {}, y = {}",
                bounds.x - 1,
                bounds.y - 1
            )
        } else {
            for &(y, x) in counts.keys() {
                self.add_line(format_args!("  ({}, {}) {}", &bounds.x + x, &bounds.y + y, entry(x, y)));
            }
            "x, y and the count of each cell in the map; * is alive".to_owned()
        };
        let edge_note = if pattern.grid.is_bounded() { "; a cell outside the grid stays dead" } else { "" };
        self.add_line(format_args!("({legend}{edge_note})"));
        Ok(())
    }
}

fn converted<T: Copy, U: From<T>>(rows: &[Vec<T>]) -> Vec<Vec<U>> {
    rows.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect()
}

/// The live cells, counted from the corner of their `bounds`, unless one is too far from it.
fn offsets_in(bounds: &Rect, pattern: &Pattern) -> Option<HashSet<(i64, i64)>> {
    let narrow = |offset: Int| offset.to_i64().filter(|&offset| offset < i64::MAX);
    pattern.cells().map(|(x, y, _)| Some((narrow(x - &bounds.x)?, narrow(y - &bounds.y)?))).collect()
}
