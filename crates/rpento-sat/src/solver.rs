//! CaDiCaL, which searches by conflict-driven clause learning (CDCL).

use crate::formula::{Formula, Literal};

/// What a [`Solver`] has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// [`Solver::value`] gives values that make every clause true.
    Satisfiable,
    /// It is proven that there are none.
    Unsatisfiable,
    /// It reached its limit of conflicts, or was stopped.
    Unknown,
}

/// Follows a [`Solver`] as it works.
pub trait Watcher {
    /// It is asked many times a second.
    fn should_stop(&self) -> bool;

    /// It is called at each conflict.
    fn count_conflict(&self);

    /// The *phase* of a new variable: the value that is tried first.
    fn first_value(&mut self) -> bool;
}

struct Callbacks<W>(W);

impl<W: Watcher> cadical::Callbacks for Callbacks<W> {
    fn terminate(&mut self) -> bool {
        self.0.should_stop()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _clause: &[i32]) {
        self.0.count_conflict();
    }
}

/// An incremental solver: it keeps what it has learnt when clauses are added.
pub struct Solver<W: Watcher> {
    /// More can be added between two calls of [`Self::solve`].
    pub formula: Formula,
    cadical: cadical::Solver<Callbacks<W>>,
    /// CaDiCaL always tries true first. So it is given the negation of each variable whose sign here is -1.
    signs: Vec<i32>,
}

impl<W: Watcher> Solver<W> {
    /// It has no clauses yet.
    pub fn new(watcher: W) -> Self {
        let mut cadical = cadical::Solver::new();
        cadical.set_callbacks(Some(Callbacks(watcher)));
        Self { formula: Formula::default(), cadical, signs: vec![1] }
    }

    /// Searches for up to so many `conflicts`. It can carry on after that limit, but must not once it has been stopped.
    pub fn solve(&mut self, conflicts: u64) -> Answer {
        let Self { formula, cadical, signs } = self;
        let watcher = &mut cadical.get_callbacks().expect("they were set").0;
        signs.resize_with(formula.variables() + 1, || if watcher.first_value() { 1 } else { -1 });
        cadical.reserve(formula.variables() as i32);
        for (index, clause) in formula.clauses().enumerate() {
            if index % 1024 == 0 && cadical.get_callbacks().is_some_and(|callbacks| callbacks.0.should_stop())
            {
                return Answer::Unknown;
            }
            cadical.add_clause(clause.iter().map(|literal| literal.0 * signs[literal.variable()]));
        }
        formula.forget_clauses();
        cadical.set_limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX)).expect("that is a limit");
        match cadical.solve() {
            Some(true) => Answer::Satisfiable,
            Some(false) => Answer::Unsatisfiable,
            None => Answer::Unknown,
        }
    }

    /// The value of a `literal`, just after [`Answer::Satisfiable`].
    pub fn value(&self, literal: Literal) -> bool {
        let variable = literal.variable();
        let is_true = self.cadical.value(variable as i32) == Some(true);
        is_true == (literal.0 * self.signs[variable] > 0)
    }
}
