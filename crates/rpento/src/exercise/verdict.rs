//! What a check has found, in fields and in words.

use std::fmt;

use serde::Serialize;

use super::shrink::first_wrong_cell;
use super::task::{Task, has_the_shape_of};
use super::{Answer, Case, Rows};
use crate::Rule;

/// The mistake that explains every answer, or the way in which there was none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Diagnosis {
    /// It writes each new state before the neighbours have read the old one.
    UpdatesAsItGoes,
    /// It joins edges that should be dead.
    Wraps,
    /// It has dead edges that should be joined.
    DoesNotWrap,
    /// It does not update the outermost cells, or does not count them.
    SkipsTheBorder,
    /// It sums the whole 3×3 square.
    CountsItself,
    /// It has no second pass.
    LeavesMarks,
    /// It computes another B/S rule.
    OtherRule,
    /// It ends with an error.
    Crashes,
    /// It does not end in time.
    TooSlow,
    /// What it gives is not a board.
    Unreadable,
}

/// A mistake that fits every answer.
pub(super) struct Culprit {
    pub diagnosis: Diagnosis,
    pub words: String,
    pub rule: Option<Rule>,
}

/// The first cell of an answer that is wrong, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WrongCell {
    /// Its row.
    pub row: usize,
    /// Its column.
    pub column: usize,
    /// How many of its neighbours were alive.
    pub neighbours: u8,
}

/// Whether a solution is right, and if not, where and why. It displays as the command prints it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether every answer was right.
    pub passed: bool,
    /// How many boards were tried, apart from those of the shrinking.
    pub cases: u64,
    /// The smallest board that it was found to fail on.
    pub board: Option<Rows>,
    /// The right answer to that.
    pub expected: Option<Rows>,
    /// Its own answer, if it gave one.
    pub got: Option<Rows>,
    /// `None` if no known mistake explains it.
    pub diagnosis: Option<Diagnosis>,
    /// For [`Diagnosis::OtherRule`], the rule that it computes.
    pub rule: Option<Rule>,
    /// Where its answer first goes wrong.
    pub cell: Option<WrongCell>,
    /// The diagnosis in words.
    pub explanation: Option<String>,
}

impl Verdict {
    pub(super) fn passed(cases: u64) -> Self {
        Self { passed: true, cases, ..Self::default() }
    }

    pub(super) fn failed(
        cases: u64,
        task: &Task,
        case: Case,
        answer: Answer,
        culprit: Option<Culprit>,
    ) -> Self {
        let cell = first_wrong_cell(&case, &answer).map(|(x, y)| WrongCell {
            row: y as usize,
            column: x as usize,
            neighbours: task.live_neighbours(&case.board, x, y),
        });
        let because = |diagnosis, words| (None, Some(Culprit { diagnosis, words, rule: None }));
        let (got, culprit) = match answer {
            Answer::Board(got) => (Some(got), culprit),
            Answer::Crashed(cause) => because(Diagnosis::Crashes, format!("It crashes: {cause}")),
            Answer::TooSlow(cause) => {
                because(Diagnosis::TooSlow, format!("It is too slow, or never ends: {cause}"))
            }
            Answer::Unreadable(cause) => {
                because(Diagnosis::Unreadable, format!("Its answer cannot be read: {cause}"))
            }
        };
        let is_misshapen = got.as_ref().is_some_and(|got| !has_the_shape_of(&case.board, got));
        let mut verdict =
            Self { cases, board: Some(case.board), expected: Some(case.expected), got, ..Self::default() };
        if is_misshapen {
            verdict.explanation =
                Some("Its answer does not have the rows and the columns of the board.".into());
            return verdict;
        }
        if let Some(Culprit { diagnosis, words, rule }) = culprit {
            (verdict.diagnosis, verdict.explanation, verdict.rule) = (Some(diagnosis), Some(words), rule);
        }
        Self { cell, ..verdict }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(board), Some(expected)) = (&self.board, &self.expected) else {
            return writeln!(f, "passed: {} of {0} right", self.cases);
        };
        writeln!(f, "failed on this board:\n")?;
        let mut columns = vec![("board", board), ("expected", expected)];
        columns.extend(self.got.iter().map(|got| ("got", got)));
        write_side_by_side(f, &columns)?;
        writeln!(f)?;
        if let (Some(WrongCell { row, column, neighbours }), Some(got)) = (self.cell, &self.got) {
            let state = if board[row][column] == 1 { "alive" } else { "dead" };
            let plural = if neighbours == 1 { "" } else { "s" };
            writeln!(
                f,
                "Row {row}, column {column} (counting from 0) is {state} with {neighbours} live neighbour{plural}, so \
                 it should become {}, not {}.",
                expected[row][column], got[row][column]
            )?;
        }
        writeln!(
            f,
            "{}",
            self.explanation.as_deref().unwrap_or("No one classic mistake explains all of its answers.")
        )
    }
}

/// Writes each of the `boards` under its title. Of an answer that is far too large, it shows the corner.
fn write_side_by_side(f: &mut fmt::Formatter<'_>, boards: &[(&str, &Rows)]) -> fmt::Result {
    const MOST_SHOWN: usize = 30;
    let mut lines =
        vec![String::new(); 1 + boards.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0).min(MOST_SHOWN)];
    for &(title, rows) in boards {
        let digits = rows.iter().flatten().map(|value| value.to_string().len()).max().unwrap_or(1);
        let text = |row: &Vec<i64>| {
            String::from_iter(row.iter().take(MOST_SHOWN).map(|value| format!("{value:digits$} ")))
        };
        let start = lines.iter().map(|line| line.trim_end().len() + 4).max().unwrap_or(0);
        for (line, text) in lines.iter_mut().zip([title.into()].into_iter().chain(rows.iter().map(text))) {
            *line = format!("{:start$}{text}", line.trim_end());
        }
    }
    lines.iter().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
}
