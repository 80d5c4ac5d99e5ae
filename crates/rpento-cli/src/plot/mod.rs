//! `rpento plot`.

mod chart;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rpento::driver::Driver;
use rpento::render::Theme;
use rpento::{Int, Rect, budget};

use self::chart::{Chart, Point};
use crate::arguments::{INPUT, Reading, Resources, count, positive_count};
use crate::failure::{Failure, Outcome};
use crate::progress::ProgressLine;
use crate::signals::Interruptible;
use crate::{input, output, overwriting, signals};

const MOST_POINTS: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = INPUT)]
    input: Option<PathBuf>,
    /// The generations to run
    #[arg(short, long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    generations: Int,
    /// A chart (.svg, .png) or a table (.csv)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take growing steps, and make both axes logarithmic
    #[arg(long)]
    log: bool,
    /// The generations from one point to the next [default: 1, or enough for 10,000 points]
    #[arg(long, value_name = "K", value_parser = positive_count, conflicts_with = "log")]
    every: Option<Int>,
    /// light or dark
    #[arg(long, default_value = "light")]
    theme: Theme,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

pub fn plot(arguments: &Arguments, quiet: bool) -> Outcome {
    let (path, end) = (&arguments.output, &arguments.generations);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["svg", "png", "csv"].contains(&extension.as_str()) {
        return Err(Failure::usage("the extension names no kind of plot; use .svg, .png or .csv")
            .about(path.display()));
    }
    let every = arguments.every.clone().unwrap_or_else(|| ((end - 1) / 10_000 + 1).max(1.into()));
    if !arguments.log && end / &every > MOST_POINTS {
        return Err(Failure::usage(format!(
            "that is over {MOST_POINTS} points; give a larger --every, or --log"
        )));
    }
    overwriting::check_other(path, arguments.input.as_deref(), &arguments.reading)?;
    let pattern =
        input::read_one(arguments.input.as_deref(), &arguments.reading, &arguments.resources, quiet)?;
    let (start, title) = (
        pattern.generation().clone(),
        pattern.name().map_or(pattern.rule_string(), |name| format!("{name} ({})", pattern.rule_string())),
    );
    let mut universe = arguments.resources.builder(&arguments.reading).build(pattern)?;
    let (interrupted, progress) =
        (signals::catch()?, ProgressLine::new("generation", &start, !quiet).up_to(&(&start + end)));
    let control = &mut arguments.resources.control(interrupted, &progress);

    output::write_file(path, |file| {
        let driver = Driver::new(&universe, end)?;
        let driver = if arguments.log { driver.logarithmic() } else { driver.every(every)? };
        let mut out = BufWriter::new(file);
        if extension == "csv" {
            writeln!(out, "generation,population,x,y,width,height")?;
            driver.for_each_frame(&mut universe, control, |universe| {
                Ok(write_row(&Point::of(universe)?, &mut out)?)
            })?;
            return Ok(out.flush()?);
        }

        let count = driver.frame_count().to_f64() as usize;
        budget::check(count.saturating_mul(size_of::<Point>()), format_args!("a chart of {count} points"))?;
        let mut points = Vec::with_capacity(count);
        driver.for_each_frame(&mut universe, control, |universe| {
            Point::of(universe).map(|point| points.push(point))
        })?;
        drop(universe);
        let chart = Chart::new(&points, &title, arguments.log, arguments.theme)?;
        drop(points);
        let mut out = Interruptible::new(out);
        if extension == "svg" {
            out.write_all(chart.to_svg()?.as_bytes())?;
        } else {
            chart.write_png(&mut out)?;
        }
        Ok(out.flush()?)
    })
}

fn write_row(Point { generation, population, bounds }: &Point, out: &mut impl Write) -> io::Result<()> {
    match bounds {
        Some(Rect { x, y, width, height }) => {
            writeln!(out, "{generation},{population},{x},{y},{width},{height}")
        }
        None => writeln!(out, "{generation},{population},,,0,0"),
    }
}
