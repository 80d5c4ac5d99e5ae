//! `rpento convert`, and the edits that it can make on the way.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rpento::format::{Document, Writer};
use rpento::{Control, Edges, Int, Pattern, Rect, Topology};

use crate::arguments::{EdgesChoice, INPUT, Reading, Run, Writing, count, integers, region};
use crate::failure::{Failure, Outcome, tell};
use crate::{input, overwriting, run, signals};

#[derive(Args)]
pub struct Convert {
    #[arg(help = INPUT)]
    input: PathBuf,
    /// The file to write, in the format of its extension (.gz on top of any), or - for standard output
    output: PathBuf,
    /// Print a summary too, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    edits: Edits,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Edits, in this order")]
struct Edits {
    /// Keep only this rectangle, with no walls around it
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Erase this rectangle; it may be given more than once
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true)]
    clear: Vec<Rect>,
    /// Move the ships back by N generations, unless they would have met
    #[arg(long, value_name = "N", value_parser = count)]
    rewind: Option<Int>,
    /// Turn clockwise about (0, 0) by 90, 180 or 270 degrees
    #[arg(long, value_name = "DEGREES", value_parser = quarter_turns, allow_negative_numbers = true)]
    rotate: Option<i32>,
    /// Mirror: x takes x to -x, and y takes y to -y
    #[arg(long, value_name = "AXIS")]
    flip: Option<Axis>,
    /// Move right and down
    #[arg(long, value_name = "DX,DY", value_parser = point, allow_hyphen_values = true)]
    shift: Option<[Int; 2]>,
    /// Add another pattern, with its corner at X,Y; it may be given more than once
    #[arg(long, value_name = "INPUT@X,Y")]
    paste: Vec<PathBuf>,
    /// Put it in the position and orientation that all its copies share
    #[arg(long)]
    canonical: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Axis {
    X,
    Y,
}

fn quarter_turns(text: &str) -> Result<i32, &'static str> {
    let degrees = text.parse::<i32>().ok().filter(|degrees| degrees % 90 == 0);
    degrees.map(|degrees| degrees / 90).ok_or("expected 90, 180 or 270")
}

fn point(text: &str) -> Result<[Int; 2], &'static str> {
    integers(text).ok_or("expected two integers, such as 10,-4")
}

pub fn convert(Convert { input, output, json, writing, edits, reading }: Convert, quiet: bool) -> Outcome {
    let format = writing.to.or(Writer::for_path(&output).ok().map(|writer| writer.format()));
    let (input, output, generations) = (Some(input), Some(output), Some(Int::ZERO));
    let arguments = &Run { input, output, json, writing, reading, generations, ..Run::default() };
    if edits == Edits::default() {
        return run::run(arguments, None, quiet);
    }
    let mut documents =
        input::read(arguments.input.as_deref(), &arguments.reading, &arguments.resources, quiet)?;
    for Document { pattern, format: source, .. } in &mut documents {
        // A matrix has walls whether they are wanted or not, and so it may as well have the rows that were asked for.
        let walls = match arguments.reading.edges {
            Some(edges) => EdgesChoice::bounded(edges),
            None => format.unwrap_or(*source).is_matrix().then_some(Edges::Dead),
        };
        *pattern = edits.apply(pattern.clone(), walls, arguments, quiet)?;
    }
    run::write(arguments, documents, signals::catch()?, quiet)
}

impl Edits {
    /// A region is given these `walls`, if any.
    fn apply(
        &self,
        mut pattern: Pattern,
        walls: Option<Edges>,
        arguments: &Run,
        quiet: bool,
    ) -> Outcome<Pattern> {
        if let Some(region) = &self.region {
            pattern = pattern.cropped(region)?;
            walls.map_or(Ok(()), |edges| pattern.bound(edges))?;
        }
        for rect in &self.clear {
            pattern = pattern.cleared(rect)?;
        }
        if let Some(generations) = &self.rewind {
            pattern = pattern.rewound(generations)?;
        }
        // The walls of a region go with it. An input's own grid stays where it is.
        let has_its_own_grid = self.region.is_none() && pattern.topology() != Topology::INFINITE;
        let turned = self.turned(&pattern, arguments.reading.force)?;
        pattern = if has_its_own_grid { with_its_grid_as(turned, &pattern) } else { turned };
        if let Some([dx, dy]) = &self.shift {
            pattern = if has_its_own_grid {
                pattern.shifted_on_its_grid(dx, dy).map_err(|error| Failure::from(error).about("--shift"))?
            } else {
                pattern.shifted(dx, dy)
            };
        }
        for source in &self.paste {
            pattern =
                paste(&pattern, source, arguments, quiet).map_err(|failure| failure.about("--paste"))?;
        }
        Ok(if self.canonical { pattern.canonical()? } else { pattern })
    }

    fn turned(&self, pattern: &Pattern, is_forced: bool) -> rpento::Result<Pattern> {
        // To mirror top to bottom is to turn by half and mirror left to right.
        let turns = self.rotate.unwrap_or(0) + if self.flip == Some(Axis::Y) { 2 } else { 0 };
        if !is_forced {
            pattern.check_turn(turns, self.flip.is_some())?;
        }
        pattern.turned(turns, self.flip.is_some(), &Control::new())
    }
}

/// Moves a `turned` pattern so that its grid is where that of the `original` is: at the same corner, or centred as in Golly.
fn with_its_grid_as(turned: Pattern, original: &Pattern) -> Pattern {
    let corner = |pattern: &Pattern| [pattern.grid_corner().0.clone(), pattern.grid_corner().1.clone()];
    let centred =
        |grid: Topology| [grid.width(), grid.height()].map(|side| -Int::from(side.unwrap_or(0) / 2));
    let is_centred = corner(original) == centred(original.topology());
    let ([x, y], [own_x, own_y]) =
        (if is_centred { centred(turned.topology()) } else { corner(original) }, corner(&turned));
    turned.shifted(x - own_x, y - own_y)
}

/// Adds `source` to `pattern`. With no `@X,Y`, it keeps its own coordinates.
fn paste(pattern: &Pattern, source: &Path, arguments: &Run, quiet: bool) -> Outcome<Pattern> {
    let placed = if source.exists() { None } else { source.to_str().and_then(|text| text.rsplit_once('@')) };
    let (path, corner) = match placed {
        Some((path, corner)) => (Path::new(path), Some(point(corner).map_err(Failure::usage)?)),
        None => (source, None),
    };
    let Run { reading, resources, .. } = arguments;
    if let Some(output) = arguments.output_file() {
        overwriting::check_other(output, Some(path), reading)?;
    }
    let mut piece = input::read_piece(path, reading, resources, pattern.rule(), quiet)?;
    if piece.rule() != pattern.rule() && !quiet {
        let (name, own) = (path.display(), piece.rule());
        tell(format_args!(
            "warning: {name} is under {own}, and is pasted into a pattern under {}",
            pattern.rule()
        ));
    }
    if let Some([x, y]) = corner {
        let own = piece.matrix_rect();
        piece = piece.shifted(x - own.x, y - own.y);
    }
    Ok(pattern.pasted(&piece)?)
}
