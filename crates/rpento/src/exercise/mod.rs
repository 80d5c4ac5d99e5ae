//! The in-place exercise, for students and teachers: a [`Checker`] of solutions, and a [`Trace`] of the textbook's.
//!
//! ```
//! use rpento::Control;
//! use rpento::exercise::{Answer, Checker, Diagnosis};
//!
//! // This solution gives each board back as it came.
//! let idle = |board: &[Vec<i64>]| Ok(Answer::Board(board.to_vec()));
//! let verdict = Checker::new().check(idle, &mut Control::new())?;
//! assert_eq!(verdict.diagnosis, Some(Diagnosis::OtherRule));
//! assert_eq!(verdict.rule.unwrap().to_string(), "B/S012345678");
//! assert_eq!(verdict.board, Some(vec![vec![1]]));
//! # Ok::<(), rpento::Error>(())
//! ```

mod answer;
mod cases;
mod mistakes;
mod shrink;
mod task;
mod trace;
mod verdict;

pub use answer::Answer;
pub use cases::Case;
use mistakes::Suspects;
pub use task::Rows;
use task::Task;
pub use trace::Trace;
pub use verdict::{Diagnosis, Verdict, WrongCell};

use crate::{Control, Edges, Error, Result, Rule};

/// Tries a solution on boards that are chosen to catch mistakes, and says which mistake it makes.
#[derive(Clone, Debug)]
pub struct Checker {
    task: Task,
    count: u64,
    seed: u64,
}

impl Default for Checker {
    fn default() -> Self {
        Self { task: Task { rule: Rule::LIFE, edges: Edges::Dead }, count: Self::DEFAULT_COUNT, seed: 0 }
    }
}

impl Checker {
    /// That is all the chosen boards, and a few random ones.
    pub const DEFAULT_COUNT: u64 = 36;

    /// For Life, with dead edges.
    pub fn new() -> Self {
        Self::default()
    }

    /// It fails unless the `rule` has two states and a range of 1. B0 is applied as it reads.
    pub fn rule(mut self, rule: Rule) -> Result<Self> {
        if rule.states() > 2 || rule.range() > 1 {
            return Err(Error::unsupported(format!(
                "the exercise takes a rule of two states and a range of 1, not {rule}"
            )));
        }
        self.task.rule = rule;
        Ok(self)
    }

    /// The default is [`Edges::Dead`].
    pub fn edges(mut self, edges: Edges) -> Self {
        self.task.edges = edges;
        self
    }

    /// How many boards to try, which is 1 at least. The chosen ones come first, and then random ones. A solution that is
    /// wrong is given all the chosen ones, to tell its mistake from others.
    pub fn count(self, count: u64) -> Result<Self> {
        if count == 0 {
            return Err(Error::invalid("a check needs one case at least"));
        }
        Ok(Self { count, ..self })
    }

    /// The seed of the random boards. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The boards, each with its right answer. None has a side of over 25 cells, as the exercise promises.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let with_the_answer = |(board, _)| Case::new(&self.task, board);
        cases::boards(self.seed).zip(0..self.count).map(with_the_answer)
    }

    /// Gives each board to the `solution`. An error from that ends the check, and is not a verdict. Progress is in cases.
    pub fn check(
        &self,
        mut solution: impl FnMut(&[Vec<i64>]) -> Result<Answer>,
        control: &mut Control<'_>,
    ) -> Result<Verdict> {
        let (stop, mut suspects) = (control.stop(), Suspects::new(&self.task));
        let mut ask = |board: &[Vec<i64>]| {
            stop.check()?;
            let answer = solution(board)?;
            suspects.hear(board, &answer);
            Ok(answer)
        };

        // A wrong answer does not end the check, since it takes many to tell one mistake from another.
        let (mut tried, mut failure) = (0u64, None::<(Case, Answer)>);
        for case in cases::boards(self.seed).map(|board| Case::new(&self.task, board)) {
            if tried >= self.count && (failure.is_none() || tried >= Self::DEFAULT_COUNT) {
                break;
            }
            let answer = ask(&case.board)?;
            tried += 1;
            control.report(&tried.into(), &self.count.max(tried).into());
            if !matches!(answer, Answer::Board(_)) {
                failure = Some((case, answer));
                break;
            }
            let is_smallest = failure.as_ref().is_none_or(|(earlier, _)| case.area() < earlier.area());
            if is_smallest && !case.is_solved_by(&answer) {
                failure = Some((case, answer));
            }
        }
        let Some(failure) = failure else { return Ok(Verdict::passed(tried)) };
        let (case, answer) = shrink::shrink(&self.task, failure, &mut ask)?;
        Ok(Verdict::failed(tried, &self.task, case, answer, suspects.culprit()))
    }
}
