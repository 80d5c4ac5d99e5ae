//! The commands, and the help that is made from their descriptions. Scripts are written against these spellings.

use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};

use crate::arguments::{Analyse, Identify, Info, Run};
use crate::search::arguments::Search;
use crate::solver::arguments::{Predecessor, Solve};
use crate::{check, collide, edit, pieces, play, plot, render, view};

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

// Only the flags of the command that is chosen are built, which is a good part of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Advance a pattern or a matrix, and print or save the result
    #[command(after_help = EXAMPLES)]
    Run(Box<Run>),
    /// Write a pattern in another format, and crop, turn, move or add to it
    #[command(
        after_help = "Examples:\n  rpento convert board.csv board.rle.gz\n  rpento convert gosper-gun - --rotate 90 --paste eater1@20,40"
    )]
    Convert(Box<edit::Convert>),
    /// Say what is in a file
    #[command(after_help = "Example:\n  rpento info gosper-gun --json")]
    Info(Info),
    /// Say what kind of object a pattern is: still life, oscillator or spaceship
    #[command(
        after_help = "Examples:\n  rpento identify lwss\n  rpento identify koks-galaxy copperhead mine.rle\n  rpento identify board.csv --edges wrap --json"
    )]
    Identify(Identify),
    /// Find when a pattern settles, and count what is left
    #[command(
        after_help = "Examples:\n  rpento lifespan acorn\n  rpento lifespan hashsoup:C1:rpento17 --json"
    )]
    Lifespan(Analyse),
    /// Run random 16x16 soups to the end, and count what they leave
    #[command(
        after_help = "Examples:\n  rpento search --soups 1e5\n  rpento search --rare --haul haul.txt\n  rpento search --from soups.rle\n  rpento search --soups 1000 --seed mine --symmetry D8_1 -r HighLife --json"
    )]
    Search(Search),
    /// Say where each still life, oscillator and ship is, even while the rest is active
    #[command(
        after_help = "Examples:\n  rpento objects gosper-gun -g 100\n  rpento objects circuit.rle --json"
    )]
    Objects(Box<pieces::ObjectsArguments>),
    /// Find a small pattern in a large one, in each phase and orientation
    #[command(
        after_help = "Examples:\n  rpento find eater1 circuit.rle\n  rpento find glider gosper-gun -g 1e12 --count"
    )]
    Find(Box<pieces::FindArguments>),
    /// Put one small pattern in the place of another, wherever that is found
    #[command(after_help = "Example:\n  rpento replace beehive loaf ash.rle -o loaves.rle")]
    Replace(Box<pieces::ReplaceArguments>),
    /// List the distinct collisions of gliders, and what each leaves
    #[command(
        after_help = "Examples:\n  rpento collide --makes eater1\n  rpento collide --target beehive\n  rpento collide --gliders 3 --max-delay 8 --json"
    )]
    Collide(Box<collide::Arguments>),
    /// Run backwards: find a pattern that becomes this one, or prove that none does
    #[command(
        after_help = "Examples:\n  rpento predecessor lwss -g 2\n  rpento predecessor board.csv --edges wrap\n  rpento predecessor beehive --fewest"
    )]
    Predecessor(Box<Predecessor>),
    /// Find an oscillator or a ship to order, or prove that a box holds none
    #[command(
        after_help = "Examples:\n  rpento solve --period 3 --box 9x7\n  rpento solve --period 4 --move 1,1 --box 4x4\n  rpento solve --period 2 --box 5x5 --all"
    )]
    Solve(Box<Solve>),
    /// Test your own solution of the in-place exercise, in any language, and name its mistake
    #[command(
        after_help = "Examples:\n  rpento check -- python3 solution.py\n  rpento check --to sized --edges wrap -- ./solution"
    )]
    Check(Box<check::Check>),
    /// Print the boards that `check` tries, each with its right answer
    #[command(after_help = "Example:\n  rpento cases --cases 100 --seed 7 > cases.jsonl")]
    Cases(Box<check::Exercise>),
    /// Draw a picture (.png, .svg) or an animation (.gif, .apng)
    #[command(
        after_help = "Examples:\n  rpento render acorn -g 5206 -o ash.png\n  rpento render lwss --loop --grid --margin 2 -o ship.gif"
    )]
    Render(Box<render::Arguments>),
    /// Chart the population and the bounding box over time (.svg, .png, .csv)
    #[command(
        after_help = "Examples:\n  rpento plot acorn -g 6000 -o acorn.svg\n  rpento plot gosper-gun -g 1e12 --log -o gun.png"
    )]
    Plot(Box<plot::Arguments>),
    /// Watch a pattern in the terminal
    #[command(after_help = "Example:\n  rpento play soup:200x100 --edges wrap --braille")]
    Play(play::Arguments),
    /// Explore and edit a pattern in a browser
    #[command(after_help = "Examples:\n  rpento view\n  rpento view breeder.rle --port 8080 --no-open")]
    View(view::Arguments),
    /// List the built-in patterns and the named rules
    #[command(after_help = "Example:\n  rpento list --json")]
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  rpento completions bash > rpento.bash")]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    #[command(after_help = "Example:\n  rpento man > rpento.1")]
    Man,
}

impl Command {
    /// The value of `--memory`.
    pub fn memory(&self) -> Option<usize> {
        match self {
            Self::Run(arguments) => arguments.reading.memory,
            Self::Convert(arguments) => arguments.reading.memory,
            Self::Info(arguments) => arguments.reading.memory,
            Self::Identify(Identify { analyse: arguments, .. }) | Self::Lifespan(arguments) => {
                arguments.reading.memory
            }
            Self::Search(arguments) => arguments.memory,
            Self::Objects(arguments) => arguments.subject.reading.memory,
            Self::Find(arguments) => arguments.subject.reading.memory,
            Self::Replace(arguments) => arguments.reading.memory,
            Self::Collide(arguments) => arguments.memory,
            Self::Predecessor(arguments) => arguments.reading.memory,
            Self::Solve(arguments) => arguments.memory,
            Self::Check(arguments) => arguments.exercise.memory,
            Self::Cases(arguments) => arguments.memory,
            Self::Render(arguments) => arguments.reading.memory,
            Self::Plot(arguments) => arguments.reading.memory,
            Self::Play(arguments) => arguments.reading.memory,
            Self::View(arguments) => arguments.reading.memory,
            Self::List { .. } | Self::Completions { .. } | Self::Man => None,
        }
    }
}

/// The description of the whole command line.
pub fn describe() -> clap::Command {
    Arguments::command().version(format!(
        "{} ({})",
        env!("CARGO_PKG_VERSION"),
        rpento::InstructionSet::detect()
    ))
}

/// The same, with the GPU in its version. To open that takes far longer than most commands do.
pub fn describe_with_the_gpu() -> clap::Command {
    let (command, gpu) = (describe(), rpento::gpu_adapter().unwrap_or_else(|error| error.to_string()));
    let version = format!("{}\nGPU: {gpu}", command.get_version().unwrap_or_default());
    command.version(version)
}

pub fn print_completions(shell: clap_complete::Shell) -> io::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut describe(), "rpento", &mut script);
    io::stdout().write_all(&script)
}
