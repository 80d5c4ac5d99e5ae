//! The `rpento` command: a thin layer over the library.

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

use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

use arguments::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};
use failure::Outcome;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

fn main() -> ExitCode {
    LazyLock::force(&STARTED);
    let version = format!("{} ({})", env!("CARGO_PKG_VERSION"), rpento::InstructionSet::detect());
    let matches = Arguments::command().version(version).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    execute(arguments).map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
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
            Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
        }
    }
}
