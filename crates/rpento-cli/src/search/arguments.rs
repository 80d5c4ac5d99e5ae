//! The flags of `rpento search`.

use std::path::PathBuf;

use clap::Args;
use rpento::analysis::Symmetry;

use crate::arguments::{MEMORY, MPI, Resources, Saving, bounded_count, size};

#[derive(Args)]
pub struct Search {
    /// How many soups to run [default: until it is stopped]
    #[arg(long, value_name = "N", value_parser = bounded_count)]
    pub soups: Option<u64>,
    /// Take the soups from a file, or - for standard input: RLEs one after another, or apgcodes a line each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "symmetry", "density", "checkpoint", "mpi"])]
    pub from: Option<PathBuf>,
    /// The text that the soups are made from [default: random, and reported]
    #[arg(long, value_name = "TEXT", value_parser = plain_text)]
    pub seed: Option<String>,
    /// C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1 or D8_4;
    /// or an oblong: 8x32, 4x64, 2x128 or 1x256. The rule must have it too. An i before it, as in iC1, doubles each cell
    #[arg(long, value_name = "NAME", default_value = "C1")]
    pub symmetry: Symmetry,
    /// The share of a soup's cells that are alive [default: 0.5]
    #[arg(long, value_name = "P")]
    pub density: Option<f64>,
    /// Any rule with a range of up to 8 [default: B3/S23, or with --from that of the first soup]
    #[arg(short, long)]
    pub rule: Option<String>,
    /// A folder of .rule files, searched before an installed Golly's
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// List only what came up once, or at most once in 1000 soups, and tell of the finest finds as they are made
    #[arg(long)]
    pub rare: bool,
    /// Also write the totals there as a haul, in apgsearch's format
    #[arg(long, value_name = "FILE")]
    pub haul: Option<PathBuf>,
    /// Replace a haul that is longer or is from another search, and read soups that are cut short
    #[arg(long)]
    pub force: bool,
    /// Print the totals as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub resources: Resources,
    #[arg(long, help = MEMORY, value_name = "SIZE", value_parser = size, help_heading = "Resources")]
    pub memory: Option<usize>,
    #[command(flatten)]
    pub saving: Saving,
    #[arg(long, help = MPI, help_heading = "Resources")]
    pub mpi: bool,
}

fn plain_text(text: &str) -> Result<String, &'static str> {
    if text.contains(char::is_control) { Err("it cannot hold control characters") } else { Ok(text.into()) }
}
