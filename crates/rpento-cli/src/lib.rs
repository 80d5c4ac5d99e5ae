//! The `rpento` command: a thin layer over the library.
//!
//! It is a library only so that the Python package can hold the command too, and has no stable Rust API.

mod analyse;
mod arguments;
mod batches;
mod check;
mod clock;
mod collide;
mod commands;
mod edit;
mod failure;
mod info;
mod input;
mod job;
mod manual;
#[cfg(feature = "mpi")]
mod mpi;
mod output;
mod overwriting;
mod partial;
mod pieces;
mod play;
mod plot;
mod print;
mod progress;
mod render;
mod run;
mod saving;
mod search;
mod several;
mod signals;
mod solution;
mod solver;
mod view;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::FromArgMatches;
use commands::{Arguments, Command};
use failure::{Failure, Outcome};
use rpento::budget::{self, CountingAllocator};
use rpento::large::Team;

/// With this, `--memory` holds for all that any command allocates.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    clock::start();
    let words = Vec::from_iter(words);
    // This comes before the words are parsed, so that only one rank complains of them.
    let outcome = if words.iter().any(|word| word == "--mpi") {
        #[cfg(feature = "mpi")]
        return mpi::in_the_world(|team| execute(words, Some(team)));
        #[cfg(not(feature = "mpi"))]
        Err(Failure::usage(
            "this rpento has no MPI; build it with `cargo install --path crates/rpento-cli --features mpi`",
        ))
    } else {
        execute(words, None)
    };
    outcome.map_or_else(Failure::report, |()| 0)
}

fn execute(words: Vec<OsString>, team: Option<&dyn Team>) -> Outcome {
    let names_the_gpu = cfg!(feature = "gpu") && words.iter().any(|word| word == "--version" || word == "-V");
    let description = if names_the_gpu { commands::describe_with_the_gpu() } else { commands::describe() };
    let matches = description.try_get_matches_from(words)?;
    let Arguments { command, quiet } = Arguments::from_arg_matches(&matches)?;
    let quiet = quiet || team.is_some_and(|team| team.rank() > 0);
    arguments::check_environment()?;
    // With no `--memory` the engines plan for half of what is available, and the whole job may take all of it.
    budget::set_limit(command.memory().unwrap_or_else(|| rpento::default_memory_limit().saturating_mul(2)));
    match command {
        Command::Run(arguments) => run::run(&arguments, team, quiet),
        Command::Convert(arguments) => edit::convert(*arguments, quiet),
        Command::Info(arguments) => info::info(&arguments, quiet),
        Command::Identify(arguments) => analyse::identify(&arguments, quiet),
        Command::Lifespan(arguments) => analyse::lifespan(&arguments, quiet),
        Command::Search(arguments) => search::search(&arguments, team, quiet),
        Command::Objects(arguments) => pieces::objects(&arguments, quiet),
        Command::Find(arguments) => pieces::find(&arguments, quiet),
        Command::Replace(arguments) => pieces::replace(*arguments, quiet),
        Command::Collide(arguments) => collide::collide(&arguments, quiet),
        #[cfg(feature = "solver")]
        Command::Predecessor(arguments) => solver::predecessor(*arguments, quiet),
        #[cfg(feature = "solver")]
        Command::Solve(arguments) => solver::solve(*arguments, quiet),
        #[cfg(not(feature = "solver"))]
        Command::Predecessor(_) | Command::Solve(_) => {
            Err(Failure::usage("this rpento has no solver; build it without --no-default-features"))
        }
        Command::Check(arguments) => check::check(&arguments, quiet),
        Command::Cases(arguments) => check::cases(&arguments),
        Command::Render(arguments) => render::render(&arguments, quiet),
        Command::Plot(arguments) => plot::plot(&arguments, quiet),
        Command::Play(arguments) => play::play(&arguments, quiet),
        Command::View(arguments) => view::view(&arguments, quiet),
        Command::List { json } => info::list(json),
        Command::Completions { shell } => Ok(commands::print_completions(shell)?),
        Command::Man => Ok(manual::write(commands::describe(), &mut io::stdout().lock())?),
    }?;
    Ok(io::stdout().flush()?)
}
