//! SVG: one path for each colour in each strip of rows. A sample is one unit wide.

use std::fmt::Write as _;
use std::io::Write;

use super::layout::{PictureLayout, RADIUS};
use super::strips::Strips;
use crate::basics::limits;
use crate::driver::Stop;
use crate::{Error, Pattern, Result};

/// The paths are written out once they have about this many bytes.
const PATH_BYTES: usize = 1 << 20;

pub(super) fn write(
    pattern: &Pattern,
    layout: &PictureLayout,
    out: &mut dyn Write,
    stop: Stop<'_>,
) -> Result<()> {
    let PictureLayout { viewport, width, height, palette, .. } = layout;
    let mut strips = Strips::new(pattern, viewport, stop);
    let has_outlines = layout.is_hexagonal && layout.grid.is_some();
    let mut shapes = if has_outlines { viewport.width * viewport.height } else { 0 };
    for y in 0..viewport.height {
        shapes += strips.rows(y..y + 1)?.iter().filter(|&&sample| sample != 0).count();
        if shapes > limits::SHAPES {
            return Err(Error::too_large(
                "there are too many cells for an SVG; use PNG, or a smaller scale or region",
            ));
        }
    }

    let colour = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
    let pixel = 1.0 / layout.scale as f64;
    let (across, down) = (*width as f64 * pixel, *height as f64 * pixel);
    let edges = if layout.is_hexagonal { "" } else { r#" shape-rendering="crispEdges""# };
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {across:.3} {down:.3}"{edges}>"#
    )?;
    if let Some(name) = pattern.name() {
        let is_allowed = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
        let text = String::from_iter(name.chars().filter(is_allowed));
        writeln!(
            out,
            "<title>{}</title>",
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )?;
    }
    writeln!(out, r#"<rect width="100%" height="100%" fill="{}"/>"#, colour(palette.colours[0]))?;

    let hexagon = |x: usize, y: usize| {
        let ((x, y), half) = (layout.centre(x as f64, y as f64), RADIUS / 2.0);
        format!("M{x} {:.3}l.5 {half:.3}v{RADIUS:.3}l-.5 {half:.3}l-.5-{half:.3}v-{RADIUS:.3}z", y - RADIUS)
    };
    let mut paths = vec![String::new(); palette.colours.len()];
    for y in 0..viewport.height {
        let mut x = 0;
        for run in strips.rows(y..y + 1)?.chunk_by(|a, b| a == b && !layout.is_hexagonal) {
            match run[0].into() {
                0 => {}
                colour if layout.is_hexagonal => paths[colour] += &hexagon(x, y),
                colour => _ = write!(paths[colour], "M{x} {y}h{0}v1h-{0}z", run.len()),
            }
            x += run.len();
        }
        if y + 1 == viewport.height || paths.iter().map(String::len).sum::<usize>() > PATH_BYTES {
            for (path, &fill) in paths.iter_mut().zip(&palette.colours).filter(|(path, _)| !path.is_empty()) {
                writeln!(out, r#"<path fill="{}" d="{}"/>"#, colour(fill), std::mem::take(path))?;
            }
        }
    }

    if layout.grid.is_some() {
        write!(out, r#"<path fill="none" stroke="{}" stroke-width="{pixel:.4}" d=""#, colour(palette.grid))?;
        if has_outlines {
            for y in 0..viewport.height {
                stop.check()?;
                (0..viewport.width).try_for_each(|x| out.write_all(hexagon(x, y).as_bytes()))?;
            }
        } else {
            (0..=viewport.width).try_for_each(|x| write!(out, "M{x} 0V{}", viewport.height))?;
            (0..=viewport.height).try_for_each(|y| write!(out, "M0 {y}H{}", viewport.width))?;
        }
        writeln!(out, r#""/>"#)?;
    }
    Ok(writeln!(out, "</svg>")?)
}
