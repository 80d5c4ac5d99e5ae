//! `rpento plot`.

mod chart;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use rpento::render::Theme;
use rpento::{Int, Rect};

use crate::arguments::{INPUT, Reading, Resources, count, positive_count};
use crate::failure::{Failure, Outcome};
use crate::progress::Progress;
use crate::{input, output, signals};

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
    reading: Reading,
}

struct Point {
    generation: Int,
    population: Int,
    bounds: Option<Rect>,
}

pub fn plot(arguments: &Arguments, quiet: bool) -> Outcome {
    let (path, end) = (&arguments.output, &arguments.generations);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["svg", "png", "csv"].contains(&extension.as_str()) {
        return Err(Failure::usage("the extension names no kind of plot; use .svg, .png or .csv")
            .about(path.display()));
    }
    let mut step = arguments
        .every
        .clone()
        .unwrap_or(if arguments.log { 1.into() } else { (end - 1) / 10_000 + 1 })
        .max(1.into());
    if !arguments.log && end / &step > MOST_POINTS {
        return Err(Failure::usage(format!(
            "that is over {MOST_POINTS} points; give a larger --every, or --log"
        )));
    }
    let pattern = input::read_one(arguments.input.as_deref(), &arguments.reading, quiet)?;
    let (start, title) = (
        pattern.generation().clone(),
        pattern.name().map_or(pattern.rule_string(), |name| format!("{name} ({})", pattern.rule_string())),
    );
    let mut universe = arguments.resources.builder(&arguments.reading).build(pattern)?;
    let (interrupted, progress) =
        (signals::catch()?, Progress::new("generation", &start, !quiet).up_to(&(&start + end)));
    let control = &mut arguments.resources.control(interrupted, &progress);

    output::write_file(path, |file| {
        let mut points = Vec::new();
        loop {
            let (state, done) = (universe.snapshot()?, universe.generation() - &start);
            points.push(Point {
                generation: state.generation().clone(),
                population: state.population(),
                bounds: state.bounding_box(),
            });
            drop(state);
            if done == *end {
                break;
            }
            // Eight steps to each doubling. They are powers of two, which HashLife likes best.
            if arguments.log && done >= &step * 16 {
                step = step * 2;
            }
            universe.advance_with((end - done).min(step.clone()), control)?;
        }
        let chart = || chart::Chart::new(&points, &title, arguments.log, arguments.theme);
        match extension.as_str() {
            "csv" => write_table(&points, file),
            "svg" => Ok(file.write_all(chart()?.to_svg()?.as_bytes())?),
            _ => chart()?.write_png(file),
        }
    })
}

fn write_table(points: &[Point], out: impl Write) -> Outcome {
    let mut out = BufWriter::new(out);
    writeln!(out, "generation,population,x,y,width,height")?;
    for Point { generation, population, bounds } in points {
        match bounds {
            Some(Rect { x, y, width, height }) => {
                writeln!(out, "{generation},{population},{x},{y},{width},{height}")?
            }
            None => writeln!(out, "{generation},{population},,,0,0")?,
        }
    }
    Ok(out.flush()?)
}
