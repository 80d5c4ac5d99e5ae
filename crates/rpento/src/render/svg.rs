//! SVG: one path for each colour. A sample is one unit wide.

use std::fmt::Write as _;
use std::io::Write;

use super::layout::{Layout, RADIUS};
use crate::{Error, Pattern, Result, limits};

pub(super) fn write(pattern: &Pattern, layout: &Layout, out: &mut impl Write) -> Result<()> {
    let Layout { viewport, width, height, palette, .. } = layout;
    let samples = pattern.sample(viewport)?;
    let outlines = if layout.is_hexagonal && layout.grid.is_some() { samples.len() } else { 0 };
    if samples.iter().filter(|&&sample| sample != 0).count() + outlines > limits::SHAPES {
        return Err(Error::too_large(
            "there are too many cells for an SVG; use PNG, or a smaller scale or region",
        ));
    }
    let hexagon = |x: usize, y: usize| {
        let ((x, y), half) = (layout.centre(x as f64, y as f64), RADIUS / 2.0);
        format!("M{x} {:.3}l.5 {half:.3}v{RADIUS:.3}l-.5 {half:.3}l-.5-{half:.3}v-{RADIUS:.3}z", y - RADIUS)
    };
    let (mut paths, mut lines) = (vec![String::new(); palette.colours.len()], String::new());
    for (y, row) in samples.chunks(viewport.width).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b && !layout.is_hexagonal) {
            match run[0].into() {
                0 => {}
                colour if layout.is_hexagonal => paths[colour] += &hexagon(x, y),
                colour => _ = write!(paths[colour], "M{x} {y}h{0}v1h-{0}z", run.len()),
            }
            lines.extend((outlines > 0).then(|| hexagon(x, y)));
            x += run.len();
        }
    }
    if layout.grid.is_some() && !layout.is_hexagonal {
        lines.extend((0..=viewport.width).map(|x| format!("M{x} 0V{}", viewport.height)));
        lines.extend((0..=viewport.height).map(|y| format!("M0 {y}H{}", viewport.width)));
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
    for (path, &fill) in paths.iter().zip(&palette.colours).filter(|(path, _)| !path.is_empty()) {
        writeln!(out, r#"<path fill="{}" d="{path}"/>"#, colour(fill))?;
    }
    if !lines.is_empty() {
        writeln!(
            out,
            r#"<path fill="none" stroke="{}" stroke-width="{pixel:.4}" d="{lines}"/>"#,
            colour(palette.grid)
        )?;
    }
    Ok(writeln!(out, "</svg>")?)
}
