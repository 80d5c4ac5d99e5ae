//! The commands and their flags. Scripts are written against these spellings.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use rpento::format::Format;
use rpento::{Engine, Int};

use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "Examples:
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | rpento run
  rpento run r-pentomino -g 1103 --json
  rpento run soup:1024x1024 --edges wrap -g 1e4 -o ash.rle
  rpento run gosper-gun -g 2^100 -o far.mc";

/// An exact and fast Game of Life engine.
#[derive(Parser)]
#[command(name = "rpento", after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Show no progress and no warnings
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Advance a pattern or a matrix, and print or save the result
    #[command(after_help = EXAMPLES)]
    Run(Box<Run>),
    /// Write a pattern in another format
    #[command(after_help = "Example:\n  rpento convert board.csv board.rle.gz")]
    Convert(Convert),
    /// Say what is in a file
    #[command(after_help = "Example:\n  rpento info gosper-gun --json")]
    Info(Info),
    /// List the built-in patterns and the named rules
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// How to read the input.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// Replace the input's rule; a suffix such as :T64,64 replaces its grid too
    #[arg(short, long, allow_hyphen_values = true)]
    pub rule: Option<String>,
    /// Bound the input's own rectangle with dead edges or as a torus, or put it on the infinite plane
    #[arg(long)]
    pub edges: Option<EdgesChoice>,
    /// Let a grid given in --rule cut off live cells
    #[arg(long)]
    pub clip: bool,
    /// A folder of .rule files, searched before the pattern's own and an installed Golly's
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// The seed of a soup [default: 0]
    #[arg(long, value_name = "N", value_parser = seed)]
    pub seed: Option<u64>,
    /// The share of a soup's cells that are alive [default: 0.5]
    #[arg(long, value_name = "P", value_parser = density)]
    pub density: Option<f64>,
    /// The most memory to use, such as 512M or 4G [default: half of what is available]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EdgesChoice {
    Dead,
    Wrap,
    None,
}

const INPUT: &str =
    "A file, - for standard input, a built-in name (see `rpento list`), an apgcode, or soup:WxH";

#[derive(Args, Default)]
pub struct Run {
    #[arg(help = INPUT)]
    pub input: Option<PathBuf>,
    /// Advance exactly N generations: 1000, 1e6, 2^40 [default: 1]
    #[arg(short, long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub generations: Option<Int>,
    /// Advance to generation N, counting the file's own
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "generations")]
    pub until: Option<Int>,

    /// Write the result there, in the format of its extension (.gz on top of any)
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// rle, cells, life106, mc, json, csv, pbm or npy [default: that of the input]
    #[arg(long, value_name = "FORMAT", value_parser = format, help_heading = "Output")]
    pub to: Option<Format>,
    /// Print a summary, as one JSON object a line, instead of the pattern
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Add the live cells to the summary
    #[arg(long, requires = "json", help_heading = "Output")]
    pub cells: bool,
    /// Show the start, every K generations, and the end; with -o FILE.npy, as one (t, h, w) array
    #[arg(long, value_name = "K", value_parser = positive_count, help_heading = "Output")]
    pub every: Option<Int>,
    /// With --engine sign or plus-two, show the marked board between the passes, on standard error
    #[arg(long, help_heading = "Output")]
    pub trace: bool,
    /// Say which engine is chosen and why, on standard error
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,

    /// auto, dense, tiled or hash; or a textbook algorithm: copy, sign, plus-two or set
    #[arg(long, value_name = "NAME", default_value = "auto", help_heading = "Resources")]
    pub engine: Engine,
    /// The most threads to use [default: RPENTO_THREADS, or all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Resources")]
    pub threads: Option<u16>,
    /// Stop at the last whole generation after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Resources")]
    pub time_limit: Option<Duration>,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Convert {
    #[arg(help = INPUT)]
    input: PathBuf,
    /// The file to write, in the format of its extension (.gz on top of any), or - for standard output
    output: PathBuf,
    /// rle, cells, life106, mc, json, csv, pbm or npy, whatever the extension
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    to: Option<Format>,
    /// Print a summary too, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl From<Convert> for Run {
    fn from(Convert { input, output, to, json, reading }: Convert) -> Self {
        Self {
            input: Some(input),
            output: Some(output),
            to,
            json,
            reading,
            generations: Some(Int::ZERO),
            ..Self::default()
        }
    }
}

#[derive(Args)]
pub struct Info {
    #[arg(help = INPUT)]
    pub input: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Add the live cells to the JSON
    #[arg(long, requires = "json")]
    pub cells: bool,
    #[command(flatten)]
    pub reading: Reading,
}

/// The library passes over a setting that it cannot read. A user at the command line would rather know.
pub fn check_environment() -> Outcome {
    let check = |name: &str, is_valid: &dyn Fn(&str) -> bool, advice: &str| match std::env::var(name) {
        Ok(value) if !value.is_empty() && !is_valid(&value) => {
            Err(Failure::usage(format!("{name} is {value:?}; {advice}")))
        }
        _ => Ok(()),
    };
    let is_a_cap =
        |value: &str| ["portable", "neon", "avx2", "avx512"].contains(&value.to_ascii_lowercase().as_str());
    check("RPENTO_SIMD", &is_a_cap, "use portable, neon, avx2 or avx512")?;
    check(
        "RPENTO_THREADS",
        &|value| value.trim().parse::<usize>().is_ok_and(|count| count > 0),
        "use a number from 1 up",
    )
}

fn count(text: &str) -> Result<Int, String> {
    let count: Int = text.parse().map_err(|error| format!("{error}"))?;
    if count < 0 { Err("a count cannot be negative".into()) } else { Ok(count) }
}

fn positive_count(text: &str) -> Result<Int, String> {
    count(text).and_then(|count| if count == 0 { Err("it must be 1 or more".into()) } else { Ok(count) })
}

fn seed(text: &str) -> Result<u64, String> {
    count(text)?.to_u64().ok_or_else(|| "a seed is below 2^64".into())
}

fn density(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|density| (0.0..=1.0).contains(density))
        .ok_or("a density is a number from 0 to 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.strip_suffix('s').unwrap_or(text).parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
    seconds
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        .ok_or("expected seconds, such as 90 or 0.5")
}

fn format(text: &str) -> Result<Format, String> {
    let format: Format = text.parse().map_err(|error| format!("{error}"))?;
    if format.is_writable() { Ok(format) } else { Err(format!("{format} can be read but not written")) }
}

/// K, M, G and T are powers of 1024, with or without `B` or `iB`.
fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_uppercase();
    let text = text.strip_suffix("IB").or(text.strip_suffix('B')).unwrap_or(&text);
    let power = "KMGT".chars().position(|unit| text.ends_with(unit)).map_or(0, |index| index + 1);
    let number = text[..text.len() - power.min(1)].trim();
    let number = number.parse::<f64>().ok().or_else(|| Some(number.parse::<Int>().ok()?.to_f64()));
    let bytes = number.map(|number| number * 1024f64.powi(power as i32)).filter(|bytes| *bytes >= 1.0);
    bytes
        .map(|bytes| bytes.min((usize::MAX / 16) as f64) as usize)
        .ok_or("expected a size such as 512M, 4G or 4GiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes() {
        for (text, bytes) in
            [("512M", 512 << 20), ("4g", 4 << 30), ("4GiB", 4 << 30), ("1.5 KB", 1536), ("2^20", 1 << 20)]
        {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        for text in ["", "M", "-1G", "0", "lots", "4X", "NaN"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
