//! The `rpento` command: a thin layer over the library.
//!
//! It is a library only so that the Python package can hold the command too, and has no stable Rust API.

mod analyse;
mod arguments;
mod failure;
mod info;
mod input;
mod output;
mod play;
mod plot;
mod progress;
mod render;
mod run;
mod search;
mod signals;
mod summary;
mod table;
mod trace;
mod view;

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Instant;

use arguments::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};
use failure::Outcome;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Runs a command line, whose first word is the program's name, and gives the exit status.
#[doc(hidden)]
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    LazyLock::force(&STARTED);
    let version = format!("{} ({})", env!("CARGO_PKG_VERSION"), rpento::InstructionSet::detect());
    let matches = Arguments::command().version(version).get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    execute(arguments).and_then(|()| Ok(io::stdout().flush()?)).map_or_else(failure::Failure::report, |()| 0)
}

fn execute(Arguments { command, quiet }: Arguments) -> Outcome {
    arguments::check_environment()?;
    match command {
        Command::Run(arguments) => run::run(&arguments, quiet),
        Command::Convert(arguments) => run::run(&arguments.into(), quiet),
        Command::Info(arguments) => info::info(&arguments, quiet),
        Command::Identify(arguments) => analyse::identify(&arguments, quiet),
        Command::Lifespan(arguments) => analyse::lifespan(&arguments, quiet),
        Command::Search(arguments) => search::search(&arguments, quiet),
        Command::Render(arguments) => render::render(&arguments, quiet),
        Command::Plot(arguments) => plot::plot(&arguments, quiet),
        Command::Play(arguments) => play::play(&arguments, quiet),
        Command::View(arguments) => view::view(&arguments, quiet),
        Command::List { json } => info::list(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rpento", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
