//! A formula in conjunctive normal form: an AND of clauses, each an OR of literals.

use std::fmt;
use std::io::{self, Write};
use std::ops::Not;

/// A variable or its negation. As in DIMACS, variables count from 1, and a minus sign negates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(pub(crate) i32);

impl Literal {
    /// The first variable is always true, so a cell whose state is known needs no special case.
    pub const TRUE: Self = Self(1);
    /// Its negation.
    pub const FALSE: Self = Self(-1);

    /// Ends a clause.
    const END: Self = Self(0);

    /// The literal that is true when this one has `value`.
    pub fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }

    pub(crate) fn variable(self) -> usize {
        self.0.unsigned_abs() as usize
    }
}

impl Not for Literal {
    type Output = Self;
    fn not(self) -> Self {
        Self(-self.0)
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Variables, and the clauses that have not yet been handed to a solver.
pub struct Formula {
    variables: i32,
    literals: Vec<Literal>,
}

impl Default for Formula {
    fn default() -> Self {
        Self { variables: 1, literals: vec![Literal::TRUE, Literal::END] }
    }
}

impl Formula {
    /// A new variable. There can be 2^31 of them.
    pub fn variable(&mut self) -> Literal {
        self.variables = self.variables.checked_add(1).expect("the size of the problem was checked");
        Literal(self.variables)
    }

    /// Requires that one of these literals is true.
    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        let start = self.literals.len();
        for literal in clause {
            match literal {
                Literal::TRUE => return self.literals.truncate(start),
                Literal::FALSE => {}
                _ => self.literals.push(literal),
            }
        }
        // Not every solver reads an empty clause.
        if self.literals.len() == start {
            self.literals.push(Literal::FALSE);
        }
        self.literals.push(Literal::END);
    }

    /// Adds clauses with `write`, which hold only if the literal that is returned is true.
    pub fn optionally<E>(&mut self, write: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<Literal, E> {
        let (selector, earlier) = (self.variable(), std::mem::take(&mut self.literals));
        write(self)?;
        let optional = std::mem::replace(&mut self.literals, earlier);
        for clause in clauses_of(&optional) {
            self.add(clause.iter().copied().chain([!selector]));
        }
        Ok(selector)
    }

    pub(crate) fn variables(&self) -> usize {
        self.variables as usize
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = &[Literal]> {
        clauses_of(&self.literals)
    }

    pub(crate) fn forget_clauses(&mut self) {
        self.literals = Vec::new();
    }

    /// Writes it in the DIMACS format, and calls `poll` as it goes.
    pub fn write_dimacs<E: From<io::Error>>(
        &self,
        out: &mut dyn Write,
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        writeln!(out, "p cnf {} {}", self.variables, self.clauses().count())?;
        for (index, clause) in self.clauses().enumerate() {
            if index % 1024 == 0 {
                poll()?;
            }
            for literal in clause {
                write!(out, "{literal} ")?;
            }
            writeln!(out, "0")?;
        }
        Ok(())
    }
}

fn clauses_of(literals: &[Literal]) -> impl Iterator<Item = &[Literal]> {
    literals.split_inclusive(|&literal| literal == Literal::END).map(|clause| &clause[..clause.len() - 1])
}
