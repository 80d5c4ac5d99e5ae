//! `--trace`: the marked board between the two passes of an in-place algorithm.

use std::io::{self, BufWriter, Write};

use rpento::reference::{plus_two, sign};
use rpento::{Engine, Pattern};

use crate::failure::Outcome;

/// Shows the board as pass one leaves it, on the way from `pattern` to the next generation.
pub fn show(pattern: &Pattern, engine: Engine) -> Outcome {
    let mut board: Vec<Vec<i32>> =
        pattern.to_rows()?.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect();
    let edges = pattern.topology().edges().unwrap_or_default();
    let legend = if engine == Engine::Sign {
        sign::mark(&mut board, pattern.rule(), edges)?;
        "0 stays dead, 1 stays alive, 2 dies, -1 is born; a cell was alive if it is above 0"
    } else {
        plus_two::mark(&mut board, pattern.rule(), edges)?;
        "0 stays dead, 1 dies, 2 is born, 3 stays alive; a cell was alive if it is odd"
    };
    let out = &mut BufWriter::new(io::stderr().lock());
    writeln!(out, "generation {} to {}, after pass one:", pattern.generation(), pattern.generation() + 1)?;
    for row in board {
        row.iter().try_for_each(|cell| write!(out, "{cell:3}"))?;
        writeln!(out)?;
    }
    writeln!(out, "({legend})")?;
    Ok(out.flush()?)
}
