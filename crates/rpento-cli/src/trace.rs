//! `--trace`: what a textbook algorithm holds halfway through each generation.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufWriter, Write};

use rpento::reference::{plus_two, set, sign};
use rpento::{Engine, Int, Pattern, Rect};

use crate::failure::Outcome;

/// The counts of `set` are drawn as a grid if the live cells fit in a square of this side, and otherwise listed.
const LARGEST_DRAWING: i64 = 38;

/// The counts of a larger population are not shown.
const MOST_LIVE_CELLS: i64 = 100_000;

/// Whether [`show`] has anything to show for this engine.
pub fn can_show(engine: Engine) -> bool {
    matches!(engine, Engine::Copy | Engine::Sign | Engine::PlusTwo | Engine::Set)
}

/// Shows the working of `engine`, on the way from `pattern` to the next generation.
pub fn show(pattern: &Pattern, engine: Engine) -> Outcome {
    let out = &mut BufWriter::new(io::stderr().lock());
    if engine == Engine::Set {
        show_counts(out, pattern)?;
    } else {
        show_board(out, pattern, engine)?;
    }
    Ok(out.flush()?)
}

fn write_heading(out: &mut impl Write, pattern: &Pattern, subject: &str) -> io::Result<()> {
    writeln!(out, "generation {} to {}, {subject}:", pattern.generation(), pattern.generation() + 1)
}

fn show_board(out: &mut impl Write, pattern: &Pattern, engine: Engine) -> Outcome {
    let mut board: Vec<Vec<i32>> =
        pattern.to_rows()?.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect();
    let edges = pattern.topology().edges().unwrap_or_default();
    let legend = match engine {
        Engine::Sign => {
            sign::mark(&mut board, pattern.rule(), edges)?;
            "0 stays dead, 1 stays alive, 2 dies, -1 is born; a cell was alive if it is above 0"
        }
        Engine::PlusTwo => {
            plus_two::mark(&mut board, pattern.rule(), edges)?;
            "0 stays dead, 1 dies, 2 is born, 3 stays alive; a cell was alive if it is odd"
        }
        _ => "neighbours are counted in this copy, while the new cells are written to the board",
    };
    write_heading(out, pattern, if engine == Engine::Copy { "the copy" } else { "after pass one" })?;
    for row in board {
        row.iter().try_for_each(|cell| write!(out, "{cell:3}"))?;
        writeln!(out)?;
    }
    Ok(writeln!(out, "({legend})")?)
}

fn show_counts(out: &mut impl Write, pattern: &Pattern) -> Outcome {
    write_heading(out, pattern, "the neighbour counts")?;
    let Some(bounds) = pattern.bounding_box() else {
        return Ok(writeln!(out, "(there are none, since no cell is alive)")?);
    };
    if pattern.population() > MOST_LIVE_CELLS {
        return Ok(writeln!(out, "(they are not shown for over {MOST_LIVE_CELLS} live cells)")?);
    }
    let Some(live) = offsets_in(&bounds, pattern) else {
        return Ok(writeln!(out, "(they are not shown for cells so far apart)")?);
    };
    // The keys are `(y, x)`, so that they sort into reading order.
    let mut entries = BTreeMap::new();
    for ((x, y), count) in set::neighbour_counts(&live)? {
        entries.insert((y, x), format!("{count}{}", if live.contains(&(x, y)) { "*" } else { "" }));
    }

    let legend = if bounds.width <= LARGEST_DRAWING && bounds.height <= LARGEST_DRAWING {
        // The counts reach one cell beyond the live cells on every side.
        let (width, height) = (bounds.width.to_i64().unwrap_or(0), bounds.height.to_i64().unwrap_or(0));
        for y in -1..=height {
            let entry = |x| entries.get(&(y, x)).map_or(".", String::as_str);
            let row: String = (-1..=width).map(|x| format!(" {:2}", entry(x))).collect();
            writeln!(out, " {}", row.trim_end())?;
        }
        format!("* is alive, . is not in the map; the top left is x = {}, y = {}", bounds.x - 1, bounds.y - 1)
    } else {
        for ((y, x), entry) in entries {
            writeln!(out, "  ({}, {}) {entry}", &bounds.x + x, &bounds.y + y)?;
        }
        "x, y and the count of each cell in the map; * is alive".to_owned()
    };
    let is_bounded = pattern.topology().width().is_some() || pattern.topology().height().is_some();
    let edge_note = if is_bounded { "; a cell outside the grid stays dead" } else { "" };
    Ok(writeln!(out, "({legend}{edge_note})")?)
}

/// The live cells, counted from the corner of their `bounds`, unless one is too far from it.
fn offsets_in(bounds: &Rect, pattern: &Pattern) -> Option<HashSet<(i64, i64)>> {
    let narrow = |offset: Int| offset.to_i64().filter(|&offset| offset < i64::MAX);
    pattern.cells().map(|(x, y, _)| Some((narrow(x - &bounds.x)?, narrow(y - &bounds.y)?))).collect()
}
