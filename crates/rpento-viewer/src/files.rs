//! Bytes for the page: frames to draw, and files to take away.

use std::io::{self, Write};

use rpento::format::Writer;
use rpento::render::{Palette, Viewport};
use rpento::{Pattern, Rule, budget};
use serde_json::{Value, json};

use crate::protocol::{Outcome, parse};

const LONGEST_EXPORT: usize = 256 << 20;
const LARGEST_FRAME: u32 = 1 << 25;

/// The grid's colour, 256 more colours, and then the samples.
pub fn frame(pattern: &Pattern, body: &[u8]) -> Outcome<Vec<u8>> {
    let (x, y, width, height, level, theme): (&str, &str, u16, u16, u32, &str) = parse(body)?;
    if u32::from(width) * u32::from(height) > LARGEST_FRAME {
        return Err("the view is too large".into());
    }
    let viewport =
        Viewport { x: x.parse()?, y: y.parse()?, width: width.into(), height: height.into(), level };
    let mut palette = Palette::new(pattern.rule(), theme.parse()?, level);
    palette.colours.resize(256, palette.grid);
    Ok([&palette.grid[..], palette.colours.as_flattened(), &pattern.sample(&viewport)?].concat())
}

/// The name and the colour of each state of a `rule`.
pub fn states(rule: &Rule, theme: &str) -> Outcome<Value> {
    Ok(json!(Vec::from_iter(
        rule.state_names().into_iter().zip(Palette::new(rule, theme.parse()?, 0).colours)
    )))
}

/// The pattern as a file. It fails if that would not fit in memory.
pub fn written(pattern: &Pattern, writer: &Writer) -> Outcome<Vec<u8>> {
    let mut file = Export(Vec::new());
    writer.write(pattern, &mut file)?;
    Ok(file.0)
}

/// A file for the page, which has to be whole in memory.
struct Export(Vec<u8>);

impl Write for Export {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LONGEST_EXPORT {
            return Err(io::Error::other(format!(
                "that would be over {} MiB; choose macrocell",
                LONGEST_EXPORT >> 20
            )));
        }
        budget::check(bytes.len(), "the file").map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
