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

mod encode;
mod layout;
mod palette;
mod sample;
mod strips;
mod svg;

use std::io::{BufWriter, Write};

pub use encode::ImageFormat;
use layout::{Layout, Style};
#[doc(hidden)]
pub use palette::Palette;
pub use palette::Theme;
#[doc(hidden)]
pub use sample::Viewport;

use crate::driver::Driver;
use crate::{Control, Error, Int, Pattern, Rect, Result, Universe, UniverseBuilder, limits};

/// Options for drawing. By default a picture fits the pattern, with no margin and one colour for each state.
#[derive(Clone, Debug, Default)]
pub struct Renderer {
    style: Style,
    region: Option<Rect>,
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

    /// Moves the view of an animation steadily from where the pattern starts to where it ends.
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
        let layout = Layout::new(&self.style, pattern.rule(), &region.unwrap_or_else(nowhere))?;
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

    /// Draws the pattern as it is, after `every` generations and each multiple of that, and after `generations`.
    /// Each frame is written as soon as it is drawn. Unless there is a region, the pattern is first run once to
    /// see where it goes.
    ///
    /// ```
    /// use rpento::render::{ImageFormat, Renderer};
    /// use rpento::{Control, Pattern};
    ///
    /// let (glider, mut gif) = (Pattern::builtin("glider").unwrap(), Vec::new());
    /// Renderer::new().follow(true).animation(&glider, 8, 1, ImageFormat::Gif, &mut gif, &mut Control::new())?;
    /// assert!(gif.starts_with(b"GIF89a"));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn animation(
        &self,
        pattern: &Pattern,
        generations: impl Into<Int>,
        every: impl Into<Int>,
        format: ImageFormat,
        mut out: impl Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let universe = self.builder.build(pattern.clone())?;
        let driver = Driver::new(&universe, generations)?.every(every)?.counting_from_the_start();
        self.write_animation(Recording { universe, start: pattern, driver }, format, &mut out, control)
    }

    fn write_animation(
        &self,
        mut recording: Recording<'_>,
        format: ImageFormat,
        out: &mut dyn Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let (pattern, rate) = (recording.start, self.frames_per_second.unwrap_or(12.5));
        if !format.is_animated() || !(0.1..=50.0).contains(&rate) {
            return Err(Error::invalid("an animation is a GIF or an APNG, at 0.1 to 50 frames a second"));
        }
        let count = recording.driver.frame_count();
        let Some(frames) = count.to_u64().filter(|&frames| frames <= limits::FRAMES) else {
            return Err(Error::too_large(format!(
                "{count} frames are over the limit of {}; show every Kth generation",
                limits::FRAMES
            )));
        };

        // How far the view has moved at each frame.
        let mut pans = vec![(Int::ZERO, Int::ZERO); frames as usize];
        let mut region = self.region.clone().or_else(|| whole_grid(pattern).filter(|_| !self.follow));
        if region.is_none() || self.follow {
            let (mut boxes, mut times) = (Vec::new(), Vec::new());
            recording.play(control, &mut |frame| {
                boxes.push(frame.bounding_box());
                times.push(frame.generation() - pattern.generation());
                Ok(())
            })?;
            if self.follow {
                pans = steady_pans(&boxes, &times);
            }
            let seen =
                boxes.iter().zip(&pans).filter_map(|(rect, (dx, dy))| Some(rect.as_ref()?.shifted(-dx, -dy)));
            region = region.or(seen.reduce(|all, one| all.hull(&one)));
        }

        let layout = Layout::new(&self.style, pattern.rule(), &region.unwrap_or_else(nowhere))?;
        let (out, stop, mut pans) = (&mut BufWriter::new(out), control.stop(), pans.into_iter());
        encode::encode(format, &layout, frames as u32, (100.0 / rate).round() as u16, out, |add_frame| {
            recording.play(control, &mut |frame| {
                let (dx, dy) = pans.next().expect("there is one for each frame");
                let viewport =
                    Viewport { x: &layout.viewport.x + dx, y: &layout.viewport.y + dy, ..layout.viewport };
                add_frame(&mut |take_row| layout.draw(frame, &viewport, stop, take_row))
            })
        })?;
        Ok(out.flush()?)
    }
}

/// What is shown of a pattern with no cells.
fn nowhere() -> Rect {
    Rect::new(0, 0, 1, 1)
}

fn whole_grid(pattern: &Pattern) -> Option<Rect> {
    let is_modest = |side: Option<u64>| side.is_some_and(|side| (1..=4096).contains(&side));
    (is_modest(pattern.topology().width()) && is_modest(pattern.topology().height()))
        .then(|| pattern.matrix_rect())
}

/// How far the view has moved at each time, to go from the middle of the first box to that of the last.
fn steady_pans(boxes: &[Option<Rect>], times: &[Int]) -> Vec<(Int, Int)> {
    let mut seen = boxes.iter().zip(times).filter_map(|(rect, time)| Some((rect.as_ref()?, time)));
    let Some(((first, _), (last, end))) = seen.next().zip(seen.next_back()) else {
        return vec![Default::default(); times.len()];
    };
    let (dx, dy) = (
        &last.x + last.right() - &first.x - first.right(),
        &last.y + last.bottom() - &first.y - first.bottom(),
    );
    times.iter().map(|time| (&dx * time.min(end) / (end * 2), &dy * time.min(end) / (end * 2))).collect()
}

/// A run that can be played more than once.
struct Recording<'a> {
    universe: Universe,
    start: &'a Pattern,
    driver: Driver,
}

impl Recording<'_> {
    fn play(
        &mut self,
        control: &mut Control<'_>,
        show: &mut dyn FnMut(&Pattern) -> Result<()>,
    ) -> Result<()> {
        self.universe.return_to(self.start);
        self.driver
            .clone()
            .for_each_frame(&mut self.universe, control, |universe| show(&universe.snapshot()?))
    }
}
