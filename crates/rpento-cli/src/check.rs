//! `rpento check` and `rpento cases`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::time::Duration;

use clap::{Args, ValueEnum};
use rpento::exercise::{Answer, Case, Checker};
use rpento::format::{Format, Writer};
use rpento::{Edges, Int, Rule};

use crate::arguments::{self, MEMORY, Resources};
use crate::failure::{Failure, Outcome, printable};
use crate::progress::ProgressLine;
use crate::solution::Solution;
use crate::{print, signals};

#[derive(Args)]
pub struct Exercise {
    /// Any rule of two states and a range of 1
    #[arg(short, long, default_value = "B3/S23")]
    rule: Rule,
    /// What is beyond the edges of the board
    #[arg(long, default_value = "dead")]
    edges: BoardEdges,
    /// How a board is given to the solution: json, sized (the rows and columns, then numbers), csv, cells, rle, ...
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = spelling)]
    to: Spelling,
    /// How many boards to try: the chosen ones, and then random ones
    #[arg(long, value_name = "N", default_value_t = Checker::DEFAULT_COUNT, value_parser = arguments::bounded_count)]
    cases: u64,
    /// The seed of the random boards
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = arguments::seed)]
    seed: u64,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[arg(long, help = MEMORY, value_name = "SIZE", value_parser = arguments::size, help_heading = "Resources")]
    pub memory: Option<usize>,
}

#[derive(Args)]
pub struct Check {
    /// A program and its arguments. It reads one board from standard input, and prints the next
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// How long the solution may take for one board
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = arguments::seconds)]
    timeout: Duration,
    #[command(flatten)]
    pub exercise: Exercise,
    /// Stop the whole check after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = arguments::seconds, help_heading = "Resources")]
    time_limit: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BoardEdges {
    Dead,
    Wrap,
}

#[derive(Clone, Copy)]
enum Spelling {
    Sized,
    In(Format),
}

fn spelling(text: &str) -> Result<Spelling, String> {
    if text.eq_ignore_ascii_case("sized") {
        return Ok(Spelling::Sized);
    }
    arguments::format(text).map(Spelling::In).map_err(|cause| format!("{cause}; or use sized"))
}

impl Exercise {
    fn edges(&self) -> Edges {
        match self.edges {
            BoardEdges::Dead => Edges::Dead,
            BoardEdges::Wrap => Edges::Wrap,
        }
    }

    fn checker(&self) -> Outcome<Checker> {
        self.input_for(&[vec![0]]).map_err(Failure::usage)?;
        let checker = Checker::new().edges(self.edges()).seed(self.seed);
        checker.count(self.cases).and_then(|checker| checker.rule(self.rule.clone())).map_err(Failure::usage)
    }

    /// A `board` as the solution reads it.
    fn input_for(&self, board: &[Vec<i64>]) -> rpento::Result<Vec<u8>> {
        let (writer, mut input) = (self.writer(), Vec::new());
        Case::write_board(board, writer.as_ref(), (&self.rule, self.edges()), &mut input)?;
        Ok(input)
    }

    fn writer(&self) -> Option<Writer> {
        match self.to {
            Spelling::Sized => None,
            Spelling::In(format) => Some(Writer::new(format)),
        }
    }
}

pub fn check(arguments: &Check, quiet: bool) -> Outcome {
    let Check { command, timeout, exercise, time_limit } = arguments;
    let (checker, interrupted) = (exercise.checker()?, signals::catch_with_hangups()?);
    let resources = Resources { threads: None, time_limit: *time_limit };
    let [progress, no_progress] =
        [!quiet, false].map(|is_shown| ProgressLine::new("case", &Int::ZERO, is_shown));
    let (solution, limits) =
        (Solution { command, timeout: *timeout }, resources.control(interrupted, &no_progress));
    let ask = |board: &[Vec<i64>]| {
        let printed = solution.run(&exercise.input_for(board)?, &limits)?;
        Ok(printed.map_or_else(|failure| failure, |output| Answer::from_output(&output, board)))
    };
    let verdict = checker.check(ask, &mut resources.control(interrupted, &progress));
    drop(progress);
    let verdict = verdict.map_err(|error| Failure::from(error).about(command[0].display()))?;

    if exercise.json {
        print::json(&verdict)?;
    } else {
        // The explanation may quote what the solution printed.
        verdict.to_string().lines().try_for_each(|line| writeln!(io::stdout(), "{}", printable(line)))?;
    }
    if verdict.passed { Ok(()) } else { Err(Failure::answer_is_no()) }
}

/// A case's board as a solution would read it, where that is other text than JSON.
#[derive(serde::Serialize)]
struct Spelt {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<String>,
}

pub fn cases(exercise: &Exercise) -> Outcome {
    let is_spelt =
        exercise.writer().is_none_or(|writer| writer.format() != Format::Json && !writer.is_binary());
    for case in exercise.checker()?.cases() {
        let input = is_spelt.then(|| exercise.input_for(&case.board)).transpose()?;
        let input = input.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        print::json(print::Joined { result: case, more: Spelt { input } })?;
    }
    Ok(())
}
