//! The JSON summary of a pattern. Integers are written in full, however long.

use std::fmt::Display;
use std::io::{BufWriter, Write};

use rpento::Pattern;

use crate::failure::Outcome;
use crate::signals::Interruptible;

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn or_null(value: Option<impl Display>) -> String {
    value.map_or_else(|| "null".into(), |value| value.to_string())
}

fn rectangle([x, y, width, height]: [String; 4]) -> String {
    format!(r#"{{"x":{x},"y":{y},"width":{width},"height":{height}}}"#)
}

/// Prints one line. `more` is further fields, each with a comma before it.
pub fn print(pattern: &Pattern, is_complete: bool, more: &str, with_cells: bool) -> Outcome {
    if with_cells {
        pattern.check_listable()?;
    }
    let bbox = pattern
        .bounding_box()
        .map(|rect| rectangle([rect.x, rect.y, rect.width, rect.height].map(|value| value.to_string())));
    let ((x, y), width, height) =
        (pattern.grid_corner(), pattern.topology().width(), pattern.topology().height());
    let board = width.or(height).map(|_| {
        rectangle([
            or_null(width.and(Some(x))),
            or_null(height.and(Some(y))),
            or_null(width),
            or_null(height),
        ])
    });

    let out = &mut BufWriter::new(Interruptible::new(std::io::stdout().lock()));
    write!(out, r#"{{"generation":{},"population":{}"#, pattern.generation(), pattern.population())?;
    write!(
        out,
        r#","rule":{},"bbox":{},"board":{}"#,
        quoted(&pattern.rule_string()),
        or_null(bbox),
        or_null(board)
    )?;
    write!(out, r#","complete":{is_complete}{more}"#)?;
    if with_cells {
        write!(out, r#","cells":["#)?;
        for (index, (x, y, state)) in pattern.cells().enumerate() {
            write!(out, "{}[{x},{y}", if index == 0 { "" } else { "," })?;
            if pattern.rule().states() > 2 {
                write!(out, ",{state}")?;
            }
            write!(out, "]")?;
        }
        write!(out, "]")?;
    }
    writeln!(out, "}}")?;
    Ok(out.flush()?)
}
