//! Where the readers of lists of coordinates put their cells.

use super::{Canvas, Context, Document, Format, Origin, integer, parse_value};
use crate::basics::{Error, Int, Result};
use crate::pattern::Pattern;

pub struct Points {
    canvas: Canvas,
    origin: Origin,
}

impl Points {
    pub fn new(context: &Context<'_>) -> Self {
        Self { canvas: Canvas::new(context.memory), origin: Origin::default() }
    }

    /// Adds a live cell. The numbers are x and y, unless their `names` say that y comes first.
    pub fn add(&mut self, numbers: &[&str], names: &[&str]) -> Result<()> {
        let is_y_first =
            names.first().is_some_and(|name| ["y", "row"].contains(&name.to_lowercase().as_str()));
        let (x, y) = match *numbers {
            [y, x] if is_y_first => (x, y),
            [x, y] => (x, y),
            _ => {
                return Err(Error::invalid(format!(
                    "a cell has an x and a y, not {} numbers",
                    numbers.len()
                )));
            }
        };
        let (x, y) = self.origin.locate(coordinate(x)?, coordinate(y)?);
        self.canvas.put(x, y, 1, 1)
    }

    pub fn into_document(self, context: &Context<'_>) -> Result<Document> {
        let pattern =
            Pattern { cells: self.origin.finish(self.canvas)?, rule: context.rule(), ..Pattern::new() };
        Ok(Document::new(pattern, Format::Coordinates))
    }
}

/// A whole number, which may be spelt as a float if that is exact.
fn coordinate(text: &str) -> Result<Int> {
    match parse_value(text) {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 => Ok((value as i64).into()),
        _ => integer(text),
    }
}

pub fn are_x_and_y(names: &[&str]) -> bool {
    names.len() == 2 && ["xy", "yx"].contains(&names.concat().to_lowercase().as_str())
}

/// Adds a way on to the `error` in a matrix of two columns.
pub fn suggest_coordinates(error: Error) -> Error {
    error.with_remedy("coordinates", "reads the two columns as the x and y of live cells")
}
