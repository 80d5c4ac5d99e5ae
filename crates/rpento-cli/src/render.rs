//! `rpento render`.

use std::path::PathBuf;

use rpento::render::{ImageFormat, Renderer, Theme};
use rpento::{Int, Rect};

use crate::arguments::{INPUT, Reading, Resources, bounded_count, count, positive_count, region};
use crate::failure::{Failure, Outcome};
use crate::progress::ProgressLine;
use crate::signals::Interruptible;
use crate::{input, output, overwriting, signals};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = INPUT)]
    input: Option<PathBuf>,
    /// A picture (.png, .svg) or an animation (.gif, .apng)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The generations to run before the picture, or the last frame
    #[arg(short, long, value_name = "N", value_parser = count, default_value = "0", allow_negative_numbers = true)]
    generations: Int,
    /// Pixels across a cell: a whole number, or 1/2, 1/4 and so on [default: to fit]
    #[arg(long, value_name = "PIXELS", value_parser = scale)]
    scale: Option<f64>,
    /// The cells to show [default: the board, or all the live cells]
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Show so many more cells on every side
    #[arg(long, value_name = "CELLS", value_parser = bounded_count, default_value = "0")]
    margin: u64,
    /// light or dark
    #[arg(long, default_value = "light")]
    theme: Theme,
    /// Draw lines between cells that are 4 pixels or more across
    #[arg(long)]
    grid: bool,
    /// The generations to run before the first frame [default: 0]
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Animation")]
    from: Option<Int>,
    /// The generations from one frame to the next [default: 1]
    #[arg(long, value_name = "K", value_parser = positive_count, help_heading = "Animation")]
    every: Option<Int>,
    /// Move the view with the pattern
    #[arg(long, help_heading = "Animation")]
    follow: bool,
    /// Show exactly one period, so that it plays for ever without a jump
    #[arg(long = "loop", conflicts_with = "generations", help_heading = "Animation")]
    is_a_loop: bool,
    /// Frames a second, from 0.1 to 50 [default: 12.5]
    #[arg(long, value_name = "RATE", value_parser = rate, help_heading = "Animation")]
    fps: Option<f64>,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

fn scale(text: &str) -> Result<f64, &'static str> {
    let scale = match text.strip_prefix("1/") {
        Some(cells) => cells.parse::<Int>().ok().map(|cells| 1.0 / cells.to_f64()),
        None => text.parse().ok(),
    };
    let is_exact =
        |scale: &f64| *scale > 0.0 && if *scale < 1.0 { scale.log2() } else { *scale }.fract() == 0.0;
    scale.filter(is_exact).ok_or("expected a whole number, or 1/2, 1/4, 1/8 and so on")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.1..=50.0).contains(rate)).ok_or("expected a number from 0.1 to 50")
}

pub fn render(arguments: &Arguments, quiet: bool) -> Outcome {
    let Arguments { output: path, generations, from, every, is_a_loop, .. } = arguments;
    let format = ImageFormat::for_path(path).map_err(|error| Failure::usage(error).about(path.display()))?;
    if !format.is_animated()
        && (from.is_some() || every.is_some() || arguments.follow || *is_a_loop || arguments.fps.is_some())
    {
        return Err(Failure::usage(
            "--from, --every, --follow, --loop and --fps are for an animation; write a .gif or an .apng",
        ));
    }
    let first = if format.is_animated() { from.clone().unwrap_or_default() } else { generations.clone() };
    if first > *generations && !is_a_loop {
        return Err(Failure::usage(format!(
            "--from {first} is after the last frame, which -g puts at {generations}"
        )));
    }
    overwriting::check_other(path, arguments.input.as_deref(), &arguments.reading)?;
    let builder = arguments.resources.builder(&arguments.reading);
    let mut renderer = Renderer::new()
        .theme(arguments.theme)
        .grid_lines(arguments.grid)
        .margin(arguments.margin)
        .follow(arguments.follow)
        .universe_options(builder.clone());
    if let Some(pixels) = arguments.scale {
        renderer = renderer.scale(pixels);
    }
    if let Some(region) = &arguments.region {
        renderer = renderer.region(region.clone());
    }
    if let Some(rate) = arguments.fps {
        renderer = renderer.frames_per_second(rate);
    }

    let mut universe = builder.build(input::read_one(
        arguments.input.as_deref(),
        &arguments.reading,
        &arguments.resources,
        quiet,
    )?)?;
    let (interrupted, progress) = (signals::catch()?, ProgressLine::new("generation", &Int::ZERO, !quiet));
    let control = &mut arguments.resources.control(interrupted, &progress);
    output::write_file(path, |file| {
        universe.advance_with(&first, control)?;
        let (pattern, file) = (universe.into_pattern()?, Interruptible::new(file));
        let every = every.clone().unwrap_or(1.into());
        Ok(match format.is_animated() {
            true if *is_a_loop => renderer.looped(&pattern, every, format, file, control),
            true => renderer.animation(&pattern, generations - &first, every, format, file, control),
            false => renderer.picture_with(&pattern, format, file, control),
        }?)
    })
}
