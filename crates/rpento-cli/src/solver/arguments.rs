//! The flags of `predecessor` and `solve`.

use std::path::PathBuf;

use clap::Args;

use crate::arguments::{INPUT, MEMORY, Reading, Resources, Writing, bounded_count, integers, seed, size};

#[derive(Args)]
#[command(mut_arg("seed", |seed| seed.help("The seed of the search, and of a soup [default: 0]")))]
pub struct Predecessor {
    #[arg(help = INPUT)]
    pub input: Option<PathBuf>,
    /// Go back exactly N generations
    #[arg(short, long, value_name = "N", value_parser = bounded_count, default_value = "1", allow_negative_numbers = true)]
    pub generations: u64,
    /// How far it may reach past the input's bounding box [default: N on the plane, and all of a bounded grid]
    #[arg(long, value_name = "CELLS", value_parser = bounded_count, allow_negative_numbers = true)]
    pub margin: Option<u64>,
    /// Find the one with the fewest live cells; if it is stopped, it gives the best so far
    #[arg(long, conflicts_with = "dimacs")]
    pub fewest: bool,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Solve {
    /// Its exact period
    #[arg(long, value_name = "P", value_parser = bounded_count)]
    pub period: u64,
    /// How far a ship moves to the right and down in a period [default: an oscillator]
    #[arg(long = "move", value_name = "DX,DY", value_parser = shift, allow_hyphen_values = true)]
    pub shift: Option<(i64, i64)>,
    /// The box that it stays in, from its first phase to the return of that phase
    #[arg(long = "box", value_name = "WxH", value_parser = sides)]
    pub size: (u64, u64),
    /// C2, C4, D2-, D2|, D2\, D2/, D4+, D4x or D8; or one of Catagolue's, such as D2_+1
    #[arg(long, value_name = "S", default_value = "C1")]
    pub symmetry: String,
    /// List each distinct one; with -o, in one RLE file
    #[arg(long, conflicts_with = "dimacs")]
    pub all: bool,
    /// Any two-state rule of range 1, as a spelling, a name or a .rule file [default: B3/S23]
    #[arg(short, long)]
    pub rule: Option<String>,
    /// A folder of .rule files, searched before an installed Golly's
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// The seed of the search
    #[arg(long, value_name = "N", value_parser = seed, default_value = "0")]
    pub seed: u64,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub resources: Resources,
    #[arg(long, help = MEMORY, value_name = "SIZE", value_parser = size, help_heading = "Resources")]
    pub memory: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Results {
    /// Write the result there, in the format of its extension (.gz on top of any)
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Print a summary, as one JSON object a line, instead of the pattern
    #[arg(long)]
    pub json: bool,
    /// Add the live cells to the summary
    #[arg(long, requires = "json")]
    pub cells: bool,
    /// Write the clauses there for another SAT solver, and do not search
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "json", "to"])]
    pub dimacs: Option<PathBuf>,
    #[command(flatten)]
    pub writing: Writing,
}

fn shift(text: &str) -> Result<(i64, i64), &'static str> {
    integers(text)
        .and_then(|[dx, dy]| dx.to_i64().zip(dy.to_i64()))
        .ok_or("expected two integers, such as 1,1 or 0,-1")
}

fn sides(text: &str) -> Result<(u64, u64), &'static str> {
    let sides = integers(&text.replace(['x', 'X', '×'], ","))
        .and_then(|[width, height]| width.to_u64().zip(height.to_u64()));
    sides.ok_or("expected a width and a height, such as 9x7")
}
