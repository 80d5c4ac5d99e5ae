//! The flags of the commands, and the parsers of their values. Scripts are written against these spellings.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::{Args, ValueEnum};
use rpento::format::{Format, Input, OutputFile, StateSymbols};
use rpento::{Control, Edges, Engine, Int, Rect, Universe, UniverseBuilder};

use crate::clock::{self, Watchdog};
use crate::failure::{Failure, Outcome};
use crate::progress::ProgressLine;

// How to read the input. As a doc comment, this would replace the description of each command that has it.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// Replace the input's rule, with a spelling, a name or a .rule file; a suffix such as :T64,64 replaces its grid too
    #[arg(short, long, allow_hyphen_values = true)]
    pub rule: Option<String>,
    /// Bound the input's own rectangle with dead edges or as a torus, or put it on the infinite plane
    #[arg(long)]
    pub edges: Option<EdgesChoice>,
    /// Let the input's grid, or one given in --rule, cut off live cells
    #[arg(long)]
    pub clip: bool,
    /// Allow a loss that was refused, such as reading a file that is cut short, or replacing one with less than it held
    #[arg(long)]
    pub force: bool,
    /// What is alive, where the input does not say: black or white in an image, or a character in a picture
    #[arg(long, value_name = "WHAT", allow_hyphen_values = true)]
    pub alive: Option<String>,
    /// The character of each state from 0, for a picture that is read or written, as in '.L#'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "alive")]
    pub symbols: Option<StateSymbols>,
    /// Read two columns as the x and y of live cells
    #[arg(long)]
    pub coordinates: bool,
    /// The pattern to take from a zip file that holds several
    #[arg(long, value_name = "NAME")]
    pub member: Option<String>,
    /// A folder of .rule files, searched before the pattern's own and an installed Golly's
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// The seed of a soup [default: 0]
    #[arg(long, value_name = "N", value_parser = seed)]
    pub seed: Option<u64>,
    /// The share of a soup's cells that are alive [default: 0.5]
    #[arg(long, value_name = "P", value_parser = density)]
    pub density: Option<f64>,
    #[arg(long, help = MEMORY, value_name = "SIZE", value_parser = size)]
    pub memory: Option<usize>,
}

// How to write a pattern.
#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// rle, cells, life106, mc, json, csv, pbm or npy [default: that of the extension, or else of the input]
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    pub to: Option<Format>,
    /// Write RLE without its #CXRLE line, which holds the position and the generation
    #[arg(long)]
    pub no_cxrle: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EdgesChoice {
    Dead,
    Wrap,
    None,
}

impl EdgesChoice {
    pub fn bounded(self) -> Option<Edges> {
        match self {
            Self::Dead => Some(Edges::Dead),
            Self::Wrap => Some(Edges::Wrap),
            Self::None => None,
        }
    }
}

pub const INPUT: &str = "A file, - for standard input, a built-in name (see `rpento list`), an apgcode, a pattern's text, soup:WxH, or hashsoup:[RULE:]SYMMETRY:TEXT";

pub const MEMORY: &str = "The most memory to use, such as 512M or 4G [default: half of what is available]";

pub const MPI: &str = "Share the work among the ranks that mpirun has started";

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
    /// Print a summary, as one JSON object a line, instead of the pattern
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Add the live cells to the summary
    #[arg(long, requires = "json", help_heading = "Output")]
    pub cells: bool,
    /// Show the start, every K generations, and the end; with -o FILE.npy, as one (t, h, w) array
    #[arg(long, value_name = "K", value_parser = positive_count, conflicts_with = "checkpoint", help_heading = "Output")]
    pub every: Option<Int>,
    /// With --engine sign, plus-two, copy or set, show the counts of neighbours and the marks, on standard error
    #[arg(long, conflicts_with = "checkpoint", help_heading = "Output")]
    pub trace: bool,
    /// Say which engine is chosen and why, on standard error
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
    #[command(flatten)]
    pub writing: Writing,

    /// auto, dense, tiled, hash, stream, changes or gpu; or a textbook algorithm: copy, sign, plus-two or set
    #[arg(long, value_name = "NAME", default_value = "auto", help_heading = "Resources")]
    pub engine: Engine,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub saving: Saving,
    #[arg(long, help = MPI, conflicts_with_all = ["cells", "trace"], help_heading = "Resources")]
    pub mpi: bool,
    #[command(flatten)]
    pub reading: Reading,
}

impl Run {
    pub fn input(&self) -> Input<'_> {
        Input::from_argument(self.input.as_deref())
    }

    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// The generation at which a run from `start` ends.
    pub fn target(&self, start: &Int) -> Outcome<Int> {
        match &self.until {
            Some(until) if until < start => {
                Err(Failure::new(format!("--until {until} is before the input's own generation, {start}")))
            }
            Some(until) => Ok(until.clone()),
            None => Ok(start + self.generations.clone().unwrap_or(1.into())),
        }
    }

    /// Where the user has room for a result, and so for large temporary files.
    pub fn output_folder(&self) -> Option<PathBuf> {
        let file = self.output_file().filter(|path| !OutputFile::is_stream(path))?;
        Some(std::path::absolute(file).ok()?.parent()?.to_owned()).filter(|folder| folder.is_dir())
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Resources")]
pub struct Resources {
    /// The most threads to use [default: RPENTO_THREADS, or all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
}

impl Resources {
    pub fn builder(&self, reading: &Reading) -> UniverseBuilder {
        let mut builder = Universe::builder();
        if let Some(count) = self.threads {
            builder = builder.threads(count.into());
        }
        if let Some(bytes) = reading.memory {
            builder = builder.memory_limit(bytes);
        }
        builder
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_limit.is_some_and(|limit| clock::elapsed() >= limit)
    }

    /// Holds the reading of the input to the time limit, until the result is dropped.
    pub fn watch_reading(&self) -> Option<Watchdog> {
        self.time_limit.map(Watchdog::new)
    }

    /// Stops at the time limit or when `interrupted`, and moves the progress bar.
    pub fn control<'a>(&self, interrupted: &'a AtomicBool, progress: &'a ProgressLine) -> Control<'a> {
        let control = Control::new().cancel_flag(interrupted).on_progress(|now| progress.update(now));
        match self.time_limit {
            Some(limit) => control.time_limit(limit.saturating_sub(clock::elapsed())),
            None => control,
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Checkpoints")]
pub struct Saving {
    /// Save there as it goes; the same command again carries on from it, and it is removed at the end
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often to save [default: 60, or less often if saving would take over 2.5% of the time]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "checkpoint")]
    pub checkpoint_every: Option<Duration>,
}

#[derive(Args)]
pub struct Identify {
    /// Check only this period and its divisors, which is far quicker than searching for a long one
    #[arg(long, value_name = "N", value_parser = bounded_count)]
    pub period: Option<u64>,
    #[command(flatten)]
    pub analyse: Analyse,
}

#[derive(Args)]
pub struct Analyse {
    #[arg(help = INPUT, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Give up after N generations [default: after 100000, or sooner if it grows by a million cells]
    #[arg(long, value_name = "N", value_parser = bounded_count)]
    pub max_generations: Option<u64>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Info {
    #[arg(help = INPUT, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Add a hash of the cells that ignores their position and orientation
    #[arg(long)]
    pub digest: bool,
    /// Add the groups of cells that touch
    #[arg(long)]
    pub components: bool,
    /// Add the live cells to the JSON
    #[arg(long, requires = "json")]
    pub cells: bool,
    #[command(flatten)]
    pub resources: Resources,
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
    let is_a_switch = |value: &str| ["on", "off"].contains(&value.to_ascii_lowercase().as_str());
    check("RPENTO_JIT", &is_a_switch, "use on or off")?;
    check(
        "RPENTO_THREADS",
        &|value| value.trim().parse::<usize>().is_ok_and(|count| count > 0),
        "use a number from 1 up",
    )
}

pub fn count(text: &str) -> Result<Int, String> {
    let count: Int = text.parse().map_err(|error| format!("{error}"))?;
    if count < 0 { Err("a count cannot be negative".into()) } else { Ok(count) }
}

pub fn positive_count(text: &str) -> Result<Int, String> {
    count(text).and_then(|count| if count == 0 { Err("it must be 1 or more".into()) } else { Ok(count) })
}

/// So many integers, with commas between them.
pub fn integers<const N: usize>(text: &str) -> Option<[Int; N]> {
    text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn region(text: &str) -> Result<Rect, &'static str> {
    match integers(text) {
        Some([x, y, width, height]) if width > 0 && height > 0 => Ok(Rect::new(x, y, width, height)),
        _ => Err("expected four integers, such as -10,-10,64,48, of which the last two are positive"),
    }
}

/// A count too large for 64 bits could never be reached, so the largest will do for it.
pub fn bounded_count(text: &str) -> Result<u64, String> {
    Ok(count(text)?.to_u64().unwrap_or(u64::MAX))
}

pub fn seed(text: &str) -> Result<u64, String> {
    count(text)?.to_u64().ok_or_else(|| "a seed is below 2^64".into())
}

fn density(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|density| (0.0..=1.0).contains(density))
        .ok_or("a density is a number from 0 to 1")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.strip_suffix('s').unwrap_or(text).parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
    seconds
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        .ok_or("expected seconds, such as 90 or 0.5")
}

pub fn format(text: &str) -> Result<Format, String> {
    let format: Format = text.parse().map_err(|error| format!("{error}"))?;
    if format.is_writable() { Ok(format) } else { Err(format!("{format} can be read but not written")) }
}

/// K, M, G and T are powers of 1024, with or without `B` or `iB`.
pub fn size(text: &str) -> Result<usize, &'static str> {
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
        for (text, bytes) in [
            ("512M", 512 << 20),
            ("4g", 4 << 30),
            ("4GiB", 4 << 30),
            ("1.5 KB", 1536),
            ("2^20", 1 << 20),
            (".5G", 512 << 20),
        ] {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        for text in ["", "M", "-1G", "0", "lots", "4X", "NaN"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
