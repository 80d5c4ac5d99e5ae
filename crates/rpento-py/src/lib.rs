//! The Python package. It converts values and errors, and leaves all the work to the library.

mod array;
mod boards;
mod brief;
mod collisions;
mod convert;
mod exercise;
mod frozen;
mod functions;
mod lists;
mod memory;
mod overlap;
mod pattern;
mod pattern_as_board;
mod pieces;
mod request;
mod research;
mod results;
mod rule;
mod search;
mod solver;
mod source;
mod spread;
mod universe;
mod watch;

use pyo3::prelude::*;

/// Runs the `rpento` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| rpento_cli::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::collisions::collisions;
    #[pymodule_export]
    use super::command;
    #[pymodule_export]
    use super::exercise::{cases, check, trace};
    #[pymodule_export]
    use super::frozen::FrozenPattern;
    #[pymodule_export]
    use super::functions::{evolve, soup, step};
    #[pymodule_export]
    use super::pattern::Pattern;
    #[pymodule_export]
    use super::pieces::Matches;
    #[pymodule_export]
    use super::research::{elementary, measure, settle};
    #[pymodule_export]
    use super::rule::Rule;
    #[pymodule_export]
    use super::search::search;
    #[pymodule_export]
    use super::solver::{predecessor, solve};
    #[pymodule_export]
    use super::universe::Universe;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
