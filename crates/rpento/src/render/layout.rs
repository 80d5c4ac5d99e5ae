//! Where each sample lies in a picture.
//!
//! A hexagonal rule leaves out the NE and SW neighbours. Moving each row half a cell left of the one above makes
//! the other six the cells that touch:
//!
//! ```text
//! NW N  .        NW  N
//! W  C  E   ->  W  C  E
//! .  S  SE        S  SE
//! ```

use super::strips::Strips;
use super::{Palette, Theme, Viewport};
use crate::basics::limits;
use crate::driver::Stop;
use crate::{Error, Int, Pattern, Rect, Result, Rule};

/// From one row of hexagons to the next, and from the middle of one to a corner, in widths.
pub(super) const ROW_PITCH: f64 = 0.866_025_403_784_438_6;
pub(super) const RADIUS: f64 = 0.5 / ROW_PITCH;

/// The options that decide how a picture looks.
#[derive(Clone, Debug, Default)]
pub(super) struct PictureStyle {
    pub scale: Option<f64>,
    pub theme: Theme,
    pub grid_lines: bool,
}

#[derive(Clone)]
pub(super) struct PictureLayout {
    pub viewport: Viewport,
    /// The pixels across a sample.
    pub scale: usize,
    pub width: usize,
    pub height: usize,
    pub is_hexagonal: bool,
    pub palette: Palette,
    /// The colour of grid lines, which is the last in the palette, if there are any.
    pub grid: Option<u8>,
}

impl PictureLayout {
    pub fn new(options: &PictureStyle, rule: &Rule, region: &Rect) -> Result<Self> {
        if region.width < 1 || region.height < 1 {
            return Err(Error::invalid("a region needs a width and a height of 1 or more"));
        }
        let is_hexagonal = rule.is_hexagonal();
        let longest = (&region.width + if is_hexagonal { &region.height / 2 } else { Int::ZERO })
            .max(region.height.clone());
        let (scale, level) = match options.scale {
            None => {
                ((800 / longest.clamp_to(1, 800)).min(32) as f64, (longest - 1).bits().saturating_sub(11))
            }
            Some(scale) if scale >= 1.0 && scale.fract() == 0.0 => (scale, 0),
            Some(scale) if scale > 0.0 && scale < 1.0 && scale.log2().fract() == 0.0 => {
                (1.0, -scale.log2() as u32)
            }
            Some(scale) => {
                return Err(Error::invalid(format!(
                    "a scale is a whole number of pixels, or 1/2, 1/4, 1/8 and so on, not {scale}"
                )));
            }
        };
        let [across, down] = [&region.width, &region.height].map(|side| (((side - 1) >> level) + 1).to_f64());
        let (width, height) = if is_hexagonal {
            (
                ((across + (down - 1.0) / 2.0) * scale).ceil(),
                (((down - 1.0) * ROW_PITCH + 2.0 * RADIUS) * scale).ceil(),
            )
        } else {
            (across * scale, down * scale)
        };
        if width.max(height) > f64::from(u16::MAX) || width * height > limits::PIXELS as f64 {
            return Err(Error::too_large(format!(
                "a picture of {width:.0} by {height:.0} pixels is too large; choose a smaller scale or region"
            )));
        }
        let mut palette = Palette::new(rule, options.theme, level);
        let grid =
            (options.grid_lines && scale >= 4.0).then(|| u8::try_from(palette.colours.len()).unwrap_or(0));
        palette.colours.extend(grid.filter(|&index| index > 0).map(|_| palette.grid));
        let viewport = Viewport {
            x: region.x.clone(),
            y: region.y.clone(),
            width: across as usize,
            height: down as usize,
            level,
        };
        Ok(Self {
            viewport,
            scale: scale as usize,
            width: width as usize,
            height: height as usize,
            is_hexagonal,
            palette,
            grid,
        })
    }

    /// The middle of a hexagon, in widths from the picture's corner.
    pub fn centre(&self, column: f64, row: f64) -> (f64, f64) {
        (column + 0.5 + (self.viewport.height as f64 - 1.0 - row) / 2.0, row * ROW_PITCH + RADIUS)
    }

    /// Gives `take_row` the number of each pixel's colour, a row at a time. `viewport` is the layout's own, perhaps
    /// moved.
    pub fn draw(
        &self,
        pattern: &Pattern,
        viewport: &Viewport,
        stop: Stop<'_>,
        take_row: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut strips, mut pixels) = (Strips::new(pattern, viewport, stop), vec![0; self.width]);
        for y in 0..self.height {
            if self.is_hexagonal {
                // A row of pixels meets at most two rows of hexagons.
                let above = self.hexagon_row_above(y) as i64;
                let [first, end] =
                    [above, above + 2].map(|row| row.clamp(0, viewport.height as i64) as usize);
                let samples = strips.rows(first..end)?;
                for (x, pixel) in pixels.iter_mut().enumerate() {
                    *pixel = self.hexagon_at(samples, first, x, y);
                }
            } else {
                let samples = strips.rows(y / self.scale..y / self.scale + 1)?;
                // A grid line is the last pixel of each cell, so that lines do not change the picture's size.
                match self.grid {
                    Some(line) if y % self.scale == self.scale - 1 => pixels.fill(line),
                    _ if self.scale == 1 => pixels.copy_from_slice(samples),
                    _ if y % self.scale > 0 => {}
                    line => {
                        for (cell, &sample) in pixels.chunks_mut(self.scale).zip(samples) {
                            cell.fill(sample);
                            cell[self.scale - 1] = line.unwrap_or(sample);
                        }
                    }
                }
            }
            take_row(&pixels)?;
        }
        Ok(())
    }

    /// Whether the view can move by less than a cell. With no grid lines nobody could tell that it had not.
    pub fn can_scroll(&self) -> bool {
        self.grid.is_some() && !self.is_hexagonal
    }

    /// As [`Self::draw`], with the view moved on by so many more pixels, which are less than a cell.
    pub fn draw_scrolled(
        &self,
        pattern: &Pattern,
        viewport: &Viewport,
        (right, down): (usize, usize),
        stop: Stop<'_>,
        take_row: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if (right, down) == (0, 0) {
            return self.draw(pattern, viewport, stop, take_row);
        }
        let viewport =
            Viewport { width: viewport.width + 1, height: viewport.height + 1, ..viewport.clone() };
        let (larger, mut y) =
            (Self { width: self.width + self.scale, height: down + self.height, ..self.clone() }, 0);
        larger.draw(pattern, &viewport, stop, &mut |row| {
            y += 1;
            if y > down { take_row(&row[right..][..self.width]) } else { Ok(()) }
        })
    }

    /// The row of hexagons whose middles are just above this row of pixels. It may be -1.
    fn hexagon_row_above(&self, y: usize) -> f64 {
        (((y as f64 + 0.5) / self.scale as f64 - RADIUS) / ROW_PITCH).floor()
    }

    /// A pixel belongs to the hexagon whose middle is nearest. `samples` start at `first_row`.
    fn hexagon_at(&self, samples: &[u8], first_row: usize, x: usize, y: usize) -> u8 {
        let above = self.hexagon_row_above(y);
        let (x, y) = ((x as f64 + 0.5) / self.scale as f64, (y as f64 + 0.5) / self.scale as f64);
        let [upper, lower] = [above, above + 1.0].map(|row| {
            let column = (x - self.centre(0.0, row).0).round();
            let (middle_x, middle_y) = self.centre(column, row);
            ((x - middle_x).abs(), (y - middle_y).abs(), column, row)
        });
        let (dx, dy, column, row) =
            if upper.0.hypot(upper.1) <= lower.0.hypot(lower.1) { upper } else { lower };
        let Viewport { width, height, .. } = self.viewport;
        if !(0.0..width as f64).contains(&column) || !(0.0..height as f64).contains(&row) {
            return 0;
        }
        let to_the_edge = 0.5 - dx.max(dx / 2.0 + dy * ROW_PITCH);
        self.grid
            .filter(|_| to_the_edge * (self.scale as f64) < 0.6)
            .unwrap_or(samples[(row as usize - first_row) * width + column as usize])
    }
}
