//! Drawing a plot: the population above, and the sides of the bounding box below.

use std::collections::BTreeSet;
use std::io::Write;

use plotters::coord::Shift;
use plotters::prelude::*;
use rpento::render::Theme;
use rpento::{Int, Rect, Universe};

use crate::failure::{Failure, Outcome};
use rpento::report::grouped;

const SIZE: (u32, u32) = (960, 640);
const FONT: &str = "sans-serif";

/// A PNG is drawn at this many times the size and then halved, which smooths the lines.
const ZOOM: u32 = 4;
/// That is done in so many bands, to keep the memory down.
const BANDS: u32 = 2;

pub struct Point {
    pub generation: Int,
    pub population: Int,
    pub bounds: Option<Rect>,
}

impl Point {
    pub fn of(universe: &mut Universe) -> rpento::Result<Self> {
        let state = universe.snapshot()?;
        Ok(Self {
            generation: state.generation().clone(),
            population: state.population(),
            bounds: state.bounding_box(),
        })
    }
}

pub struct Chart {
    title: String,
    /// What is written under the axis of time, which counts from the first point.
    time_label: String,
    /// Whether the values below are logarithms.
    is_logarithmic: bool,
    is_dark: bool,
    /// The population, the width and the height, each against the generation.
    series: [Vec<(f64, f64)>; 3],
}

fn failed(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("the chart could not be drawn: {error}"))
}

/// One row of RGB pixels, each the mean of four in `two_rows`.
fn halved(two_rows: &[u8]) -> Vec<u8> {
    let (upper, lower) = two_rows.split_at(two_rows.len() / 2);
    let mut row = Vec::with_capacity(upper.len() / 2);
    for (above, below) in upper.as_chunks::<6>().0.iter().zip(lower.as_chunks::<6>().0) {
        let sum = |at: usize| u16::from(above[at]) + u16::from(below[at]);
        let mean = |channel: usize| ((sum(channel) + sum(channel + 3)) / 4) as u8;
        row.extend_from_slice(&[mean(0), mean(1), mean(2)]);
    }
    row
}

/// Keeps the first, the lowest, the highest and the last point in each column of pixels, which draw the same line as
/// all of them would. This is *M4 aggregation*.
fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let end = points.last().map_or(1.0, |&(x, _)| x.max(1.0));
    let column = |&(x, _): &(f64, f64)| (x / end * f64::from(2 * SIZE.0)) as u32;
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let indices = BTreeSet::from_iter(extremes.into_iter().flatten().chain([0, run.len() - 1]));
        kept.extend(indices.into_iter().map(|index| run[index]));
    }
    kept
}

impl Chart {
    pub fn new(points: &[Point], title: &str, is_logarithmic: bool, theme: Theme) -> Outcome<Self> {
        plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|_| failed("no font"))?;
        let value =
            |number: &Int| if is_logarithmic { number.to_f64().max(1.0).log10() } else { number.to_f64() };
        let start = &points[0].generation;
        let series = |of: fn(&Point) -> Option<&Int>| {
            let pairs = points
                .iter()
                .map(|point| (&point.generation - start, of(point).unwrap_or(&Int::ZERO).clone()));
            // There is no 0 on a logarithmic axis.
            let shown = pairs.filter(|(time, count)| !is_logarithmic || *time > 0 && *count > 0);
            thinned(&Vec::from_iter(shown.map(|(time, count)| (value(&time), value(&count)))))
        };
        let time_label = match start.to_f64() {
            0.0 => "Generation".into(),
            ..1e18 => format!("Generations after {}", grouped(start)),
            _ => "Generations after the input's own".into(),
        };
        let series = [
            series(|point| Some(&point.population)),
            series(|point| Some(&point.bounds.as_ref()?.width)),
            series(|point| Some(&point.bounds.as_ref()?.height)),
        ];
        if series.iter().flatten().any(|(x, y)| x.abs().max(*y) > 1e300) {
            return Err(Failure::new("numbers over 10^300 cannot be charted; write a .csv"));
        }
        let title = title
            .chars()
            .filter(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'))
            .take(90)
            .collect();
        Ok(Self { title, time_label, is_logarithmic, is_dark: theme == Theme::Dark, series })
    }

    pub fn to_svg(&self) -> Outcome<String> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), 1).map_err(failed)?;
        Ok(svg)
    }

    pub fn write_png(&self, out: impl Write) -> Outcome {
        let (width, height) = (ZOOM * SIZE.0, ZOOM * SIZE.1);
        let mut encoder = png::Encoder::new(out, width / 2, height / 2);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut rows = writer.stream_writer().map_err(failed)?;

        let (band_height, row_bytes) = (height / BANDS, 3 * width as usize);
        let mut band = vec![0; row_bytes * band_height as usize];
        for top in (0..height as i32).step_by(band_height as usize) {
            // The whole chart is drawn each time, moved up so that another part of it falls on the band.
            let canvas = BitMapBackend::with_buffer(&mut band, (width, band_height)).into_drawing_area();
            self.draw(canvas.shrink((0, -top), (width, height)), ZOOM).map_err(failed)?;
            for two_rows in band.chunks(2 * row_bytes) {
                rows.write_all(&halved(two_rows))?;
            }
        }
        rows.finish().map_err(failed)?;
        writer.finish().map_err(failed)
    }

    fn label(&self, value: f64) -> String {
        match if self.is_logarithmic { 10f64.powf(value) } else { value } {
            _ if value.fract() != 0.0 => String::new(),
            _ if self.is_logarithmic && value > 2.0 => format!("1e{value}"),
            number if number.abs() >= 1e7 => {
                format!("{:e}", format!("{number:.9e}").parse().unwrap_or(number))
            }
            number if number < 0.0 => number.to_string(),
            number => grouped(number.round()),
        }
    }

    fn draw<B: DrawingBackend>(
        &self,
        root: DrawingArea<B, Shift>,
        zoom: u32,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        let (paper, ink) = if self.is_dark {
            (RGBColor(13, 17, 23), RGBColor(230, 237, 243))
        } else {
            (WHITE, RGBColor(22, 30, 46))
        };
        let text = |size: u32| (FONT, size * zoom).into_font().color(&ink);
        root.fill(&paper)?;
        let (upper, lower) = root
            .margin(14 * zoom, 6 * zoom, 8 * zoom, 40 * zoom)
            .titled(&self.title, text(24))?
            .split_vertically(300 * zoom);
        let [population, width, height] = &self.series;
        let panels = [
            (upper, "Population", vec![(population, "", RGBColor(47, 129, 247))]),
            (
                lower,
                "Bounding box, in cells",
                vec![(width, "width", RGBColor(232, 121, 43)), (height, "height", RGBColor(26, 166, 140))],
            ),
        ];
        for (area, name, lines) in panels {
            let last = population.last().map_or(1.0, |point| point.0.max(1.0));
            let highest =
                lines.iter().flat_map(|line| line.0).fold(1.0, |highest, point| point.1.max(highest));
            let is_lower = lines.len() > 1;
            let mut chart = ChartBuilder::on(&area)
                .margin_top(12 * zoom)
                .x_label_area_size(if is_lower { 52 } else { 28 } * zoom)
                .y_label_area_size(92 * zoom)
                .build_cartesian_2d(0.0..last, 0.0..if is_lower { 1.35 } else { 1.06 } * highest)?;
            chart
                .configure_mesh()
                .x_desc(if is_lower { self.time_label.as_str() } else { "" })
                .y_desc(name)
                .y_labels(7)
                .x_label_formatter(&|value| self.label(*value))
                .y_label_formatter(&|value| self.label(*value))
                .label_style(text(16))
                .axis_desc_style(text(18))
                .max_light_lines(0)
                .bold_line_style(ink.mix(0.1).stroke_width(zoom))
                .axis_style(ink.mix(0.5).stroke_width(zoom))
                .set_all_tick_mark_size(5 * zoom)
                .draw()?;
            for (points, name, colour) in lines {
                let (style, key) = (colour.stroke_width(2 * zoom), 20 * zoom as i32);
                if let [only] = points[..] {
                    chart.draw_series([Circle::new(only, 4 * zoom, colour.filled())])?;
                }
                // Separate strokes, since a thick line that turns sharply gets spikes at its corners.
                let line = chart.draw_series(points.windows(2).map(|pair| PathElement::new(pair, style)))?;
                line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + key, y)], style));
            }
            if is_lower {
                let mut key = chart.configure_series_labels();
                key.position(SeriesLabelPosition::UpperLeft)
                    .margin(10 * zoom)
                    .legend_area_size(28 * zoom)
                    .label_font(text(16))
                    .draw()?;
            }
        }
        root.present()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_both_ends_and_each_spike() {
        let mut points = Vec::from_iter((0..100_000).map(|x| (f64::from(x), 5.0)));
        (points[31_415].1, points[31_416].1) = (9.0, 1.0);
        let kept = thinned(&points);
        assert!(kept.len() < 4000);
        assert!([0, 31_415, 31_416, 99_999].iter().all(|&index| kept.contains(&points[index])));
        assert_eq!(thinned(&points[..1000]), points[..1000]);
    }
}
