//! Pictures and animations. This module needs the cargo feature `render`.
//!
//! ```
//! use rpento::Pattern;
//! use rpento::render::{ImageFormat, Renderer};
//!
//! let mut png = Vec::new();
//! Renderer::new().scale(8.0).picture(&Pattern::builtin("glider").unwrap(), ImageFormat::Png, &mut png)?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), rpento::Error>(())
//! ```

mod animation;
mod changes;
mod encode;
mod layout;
mod nearest;
mod palette;
mod sample;
mod strips;
mod svg;

use std::io::{BufWriter, Write};

pub use encode::ImageFormat;
use layout::{PictureLayout, PictureStyle};
pub use palette::Palette;
pub use palette::Theme;
pub use sample::Viewport;

use crate::{Control, Pattern, Rect, Result, UniverseBuilder};

/// Options for drawing. By default a picture fits the pattern, with no margin and one colour for each state.
#[derive(Clone, Debug, Default)]
pub struct Renderer {
    style: PictureStyle,
    region: Option<Rect>,
    margin: u64,
    follow: bool,
    frames_per_second: Option<f64>,
    builder: UniverseBuilder,
}

impl Renderer {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pixels across a cell: a whole number, or 1/2, 1/4 and so on, where each pixel is shaded by the density
    /// of its cells. By default the picture is up to 800 pixels across, or 2048 if it has that many cells.
    pub fn scale(mut self, pixels: f64) -> Self {
        self.style.scale = Some(pixels);
        self
    }

    /// The cells to show. The default is a bounded grid of up to 4096 a side, or else all the live cells.
    pub fn region(mut self, region: Rect) -> Self {
        self.region = Some(region);
        self
    }

    /// Shows so many more cells on every side.
    pub fn margin(mut self, cells: u64) -> Self {
        self.margin = cells;
        self
    }

    /// The default is [`Theme::Light`].
    pub fn theme(mut self, theme: Theme) -> Self {
        self.style.theme = theme;
        self
    }

    /// Draws lines between the cells, if they are 4 pixels or more across.
    pub fn grid_lines(mut self, grid_lines: bool) -> Self {
        self.style.grid_lines = grid_lines;
        self
    }

    /// Moves the view of an animation steadily from where the pattern starts to where it ends. Any grid lines
    /// scroll past.
    pub fn follow(mut self, follow: bool) -> Self {
        self.follow = follow;
        self
    }

    /// The speed of an animation, from 0.1 to 50. The default is 12.5.
    pub fn frames_per_second(mut self, rate: f64) -> Self {
        self.frames_per_second = Some(rate);
        self
    }

    /// The threads, memory and engine to run an animation with.
    pub fn universe_options(mut self, builder: UniverseBuilder) -> Self {
        self.builder = builder;
        self
    }

    /// Draws the pattern as it is. A refusal comes before any output.
    pub fn picture(&self, pattern: &Pattern, format: ImageFormat, out: impl Write) -> Result<()> {
        self.picture_with(pattern, format, out, &Control::new())
    }

    /// As [`Self::picture`], unless `control` stops it. The picture is written as it is drawn, a row at a time.
    pub fn picture_with(
        &self,
        pattern: &Pattern,
        format: ImageFormat,
        mut out: impl Write,
        control: &Control<'_>,
    ) -> Result<()> {
        self.write_picture(pattern, format, &mut out, control)
    }

    fn write_picture(
        &self,
        pattern: &Pattern,
        format: ImageFormat,
        out: &mut dyn Write,
        control: &Control<'_>,
    ) -> Result<()> {
        let region = self.region.clone().or_else(|| whole_grid(pattern)).or_else(|| pattern.bounding_box());
        let layout = self.layout(pattern, region)?;
        let (out, stop) = (&mut BufWriter::new(out), control.stop());
        if format == ImageFormat::Svg {
            svg::write(pattern, &layout, out, stop)?;
        } else {
            encode::encode(format, &layout, 1, 1, out, |add_frame| {
                add_frame(&mut |take_row| layout.draw(pattern, &layout.viewport, stop, take_row))
            })?;
        }
        Ok(out.flush()?)
    }

    /// Lays out the cells that are to be `shown`, with the margin.
    fn layout(&self, pattern: &Pattern, shown: Option<Rect>) -> Result<PictureLayout> {
        // A pattern with no cells is shown as one dead one.
        let shown = shown.unwrap_or_else(|| Rect::new(0, 0, 1, 1));
        let margin = if shown.width > 0 && shown.height > 0 { self.margin } else { 0 };
        PictureLayout::new(&self.style, pattern.rule(), &shown.grown(margin))
    }
}

fn whole_grid(pattern: &Pattern) -> Option<Rect> {
    let is_modest = |side: Option<u64>| side.is_some_and(|side| (1..=4096).contains(&side));
    (is_modest(pattern.topology().width()) && is_modest(pattern.topology().height()))
        .then(|| pattern.matrix_rect())
}
