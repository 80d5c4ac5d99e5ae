//! Animations: of so many generations, or of one period that loops.

use std::io::{BufWriter, Write};

use super::{ImageFormat, Renderer, Viewport, encode, whole_grid};
use crate::analysis::Analyser;
use crate::basics::limits;
use crate::driver::Driver;
use crate::{Control, Error, Int, Pattern, Rect, Result, Universe};

/// A loop waits for up to 2 to this power periods, for a stream or a trail to cross its view.
const MOST_DOUBLINGS: u32 = 20;

/// A steady movement of the view, by `(dx, dy)` cells in each `period`, up to the time of its `end`.
#[derive(Default)]
struct Pan {
    dx: Int,
    dy: Int,
    period: Int,
    end: Int,
}

impl Pan {
    /// From the middle of the first of some `boxes` to that of the last. Each comes with its time.
    fn through(boxes: &[(Int, Rect)]) -> Self {
        let [(_, first), .., (end, last)] = boxes else { return Self::default() };
        let dx = &last.x + last.right() - &first.x - first.right();
        let dy = &last.y + last.bottom() - &first.y - first.bottom();
        Self { dx, dy, period: end * 2, end: end.clone() }
    }

    /// How far the view has moved at this `time`, in so many `parts` of a cell.
    fn at(&self, time: &Int, parts: usize) -> [Int; 2] {
        [&self.dx, &self.dy]
            .map(|distance| distance * time.min(&self.end) * parts / (&self.period).max(&1.into()))
    }

    /// The view at time 0 that will have all the `boxes` in it.
    fn view_of(&self, boxes: &[(Int, Rect)], scrolls: bool) -> Option<Rect> {
        // A view that scrolls is up to a cell farther on than one that jumps.
        let ahead = |time: &Int| {
            [&self.dx, &self.dy].map(|distance| match distance * time.min(&self.end) {
                way if !scrolls || way == 0 || &way % &self.period == 0 => 0,
                way => {
                    if way > 0 {
                        1
                    } else {
                        -1
                    }
                }
            })
        };
        let seen = boxes.iter().map(|(time, rect)| {
            let ([dx, dy], [ahead_x, ahead_y]) = (self.at(time, 1), ahead(time));
            let rect = rect.shifted(-dx, -dy);
            rect.hull(&rect.shifted(-ahead_x, -ahead_y))
        });
        seen.reduce(|all, one| all.hull(&one))
    }
}

impl Renderer {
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
        let recording = self.recording(pattern, generations.into(), every.into(), format)?;
        self.write_run(recording, format, &mut out, control)
    }

    /// Draws exactly one period, with no frame twice, so that it plays for ever without a jump. The period must be a
    /// multiple of `every`. The pattern is first run until it repeats, and the view moves with it.
    ///
    /// A gun, a rake or a puffer is run until what it leaves has crossed the view. Anything else that does not repeat is
    /// refused.
    pub fn looped(
        &self,
        pattern: &Pattern,
        every: impl Into<Int>,
        format: ImageFormat,
        mut out: impl Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        self.write_loop(pattern, every.into(), format, &mut out, control)
    }

    fn write_run(
        &self,
        mut recording: Recording,
        format: ImageFormat,
        out: &mut dyn Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let region =
            self.region.clone().or_else(|| if self.follow { None } else { whole_grid(&recording.start) });
        let boxes = if region.is_none() || self.follow { recording.boxes(control)? } else { Vec::new() };
        let pan = if self.follow { Pan::through(&boxes) } else { Pan::default() };
        let region = region.or_else(|| pan.view_of(&boxes, self.style.grid_lines));
        self.write_frames(recording, region, &pan, format, out, control)
    }

    fn write_loop(
        &self,
        pattern: &Pattern,
        every: Int,
        format: ImageFormat,
        out: &mut dyn Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        self.check_animation(format)?;
        let identity = Analyser::new().universe_options(self.builder.clone()).identify(pattern, control)?;
        let of_a_part =
            identity.growth.and_then(|part| Some((part.start?, part.period?, part.dx?, part.dy?)));
        let (start, period, dx, dy) = identity
            .repeat
            .map(|repeat| (repeat.start, repeat.period, repeat.dx, repeat.dy))
            .or(of_a_part)
            .ok_or_else(|| {
                Error::invalid(
                    "only what is shown to repeat can loop, as an oscillator, a ship, a gun or a puffer does",
                )
            })?;
        if every < 1 || Int::from(period) % &every != 0 {
            return Err(Error::invalid(format!(
                "frames {every} generations apart cannot loop in a period of {period}"
            )));
        }
        let mut universe = self.builder.build(pattern.clone())?;
        let mut after = |generations: u64, control: &mut Control<'_>| {
            universe.advance_with(generations, control).and_then(|()| universe.snapshot())
        };
        let mut first = after(start, control)?;
        let pan = Pan { dx: dx.into(), dy: dy.into(), period: period.into(), end: period.into() };
        let recording =
            |first: &Pattern| self.recording(first, Int::from(period) - &every, every.clone(), format);
        let mut region = match self.region.clone().or_else(|| whole_grid(pattern)) {
            Some(region) => Some(region),
            None => pan.view_of(&recording(&first)?.boxes(control)?, self.style.grid_lines),
        };

        for doublings in 0..=MOST_DOUBLINGS {
            let view = region
                .as_ref()
                .map_or(Rect::new(0, 0, 0, 0), |region| region.grown(Int::from(self.margin) + 1));
            let next = after(period, control)?.cells.shifted(-dx, -dy).clipped(&view)?;
            if first.cells.clipped(&view)?.equals(&next, control.stop())? {
                return self.write_frames(recording(&first)?, region, &pan, format, out, control);
            }
            let periods = 1i64 << doublings;
            first = after((periods as u64 - 1) * period, control)?;
            region = region.map(|region| region.shifted(periods * dx, periods * dy));
        }
        Err(Error::invalid("what is in the view does not come to repeat; choose a smaller region or margin"))
    }

    /// Gives the hundredths of a second between two frames.
    fn check_animation(&self, format: ImageFormat) -> Result<u16> {
        let rate = self.frames_per_second.unwrap_or(12.5);
        if !format.is_animated() || !(0.1..=50.0).contains(&rate) {
            return Err(Error::invalid("an animation is a GIF or an APNG, at 0.1 to 50 frames a second"));
        }
        Ok((100.0 / rate).round() as u16)
    }

    fn recording(
        &self,
        start: &Pattern,
        generations: Int,
        every: Int,
        format: ImageFormat,
    ) -> Result<Recording> {
        let universe = self.builder.build(start.clone())?;
        let driver = Driver::new(&universe, generations)?.every(every)?.counting_from_the_start();
        let (delay, count) = (self.check_animation(format)?, driver.frame_count());
        let Some(frames) = count.to_u64().filter(|&frames| frames <= limits::FRAMES) else {
            return Err(Error::too_large(format!(
                "{count} frames are over the limit of {}; show every Kth generation",
                limits::FRAMES
            )));
        };
        Ok(Recording { universe, start: start.clone(), driver, frames: frames as u32, delay })
    }

    fn write_frames(
        &self,
        mut recording: Recording,
        region: Option<Rect>,
        pan: &Pan,
        format: ImageFormat,
        out: &mut dyn Write,
        control: &mut Control<'_>,
    ) -> Result<()> {
        let layout = self.layout(&recording.start, region)?;
        let (out, stop) = (&mut BufWriter::new(out), control.stop());
        let parts = if layout.can_scroll() { layout.scale } else { 1 };
        encode::encode(format, &layout, recording.frames, recording.delay, out, |add_frame| {
            recording.play(control, &mut |time, frame| {
                let [(dx, right), (dy, down)] = pan.at(&time, parts).map(|distance| {
                    let pixels = distance.rem_euclid(&parts.into());
                    ((distance - &pixels) / parts, pixels.to_length())
                });
                let viewport =
                    Viewport { x: &layout.viewport.x + dx, y: &layout.viewport.y + dy, ..layout.viewport };
                add_frame(&mut |take_row| {
                    layout.draw_scrolled(frame, &viewport, (right, down), stop, take_row)
                })
            })
        })?;
        Ok(out.flush()?)
    }
}

/// A run that can be played more than once.
struct Recording {
    universe: Universe,
    start: Pattern,
    driver: Driver,
    frames: u32,
    /// In hundredths of a second.
    delay: u16,
}

impl Recording {
    /// Shows each frame, with its generations since the start.
    fn play(
        &mut self,
        control: &mut Control<'_>,
        show: &mut dyn FnMut(Int, &Pattern) -> Result<()>,
    ) -> Result<()> {
        self.universe.return_to(&self.start);
        self.driver.clone().for_each_frame(&mut self.universe, control, |universe| {
            show(universe.generation() - self.start.generation(), &universe.snapshot()?)
        })
    }

    /// The time and the bounding box of each frame that has cells.
    fn boxes(&mut self, control: &mut Control<'_>) -> Result<Vec<(Int, Rect)>> {
        let mut boxes = Vec::new();
        self.play(control, &mut |time, frame| {
            boxes.extend(frame.bounding_box().map(|rect| (time, rect)));
            Ok(())
        })?;
        Ok(boxes)
    }
}
