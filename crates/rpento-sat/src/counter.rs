//! Counting in unary: the *totalizer* of Bailleux and Boufkhad.
//!
//! A count is a list of literals, of which the first says "at least 1", the second "at least 2", and so on. One literal is
//! its own count, and two counts merge into their sum.

use crate::formula::{Formula, Literal};

/// The literal that says that `count` is `number` or more. A count that was cut short cannot tell past its end.
pub(crate) fn reaches(count: &[Literal], number: usize) -> Literal {
    match number.checked_sub(1) {
        None => Literal::TRUE,
        Some(index) => count.get(index).copied().unwrap_or(Literal::FALSE),
    }
}

/// The sum of two counts, up to `most`. If it is not `exact` it may be too high, which is enough for an upper bound and
/// takes half the clauses.
pub(crate) fn sum(formula: &mut Formula, [a, b]: [&[Literal]; 2], most: usize, exact: bool) -> Vec<Literal> {
    if a.is_empty() || b.is_empty() {
        return [a, b].concat();
    }
    let sum = Vec::from_iter((0..most.min(a.len() + b.len())).map(|_| formula.variable()));
    for i in 0..=a.len() {
        for j in (0..=b.len()).take_while(|j| i + j <= sum.len()) {
            formula.add([!reaches(a, i), !reaches(b, j), reaches(&sum, i + j)]);
            if exact {
                formula.add([reaches(a, i + 1), reaches(b, j + 1), !reaches(&sum, i + j + 1)]);
            }
        }
    }
    sum
}

/// Literals of which number `n` must be true if more than `n` of the `literals` are, up to `most` of them. It takes about
/// `most` clauses for each literal, and calls `poll` as it goes.
pub fn at_least<E>(
    formula: &mut Formula,
    literals: &[Literal],
    most: usize,
    poll: &impl Fn() -> Result<(), E>,
) -> Result<Vec<Literal>, E> {
    if literals.len() <= 1 {
        return Ok(literals.to_vec());
    }
    let (left, right) = literals.split_at(literals.len() / 2);
    let (left, right) = (at_least(formula, left, most, poll)?, at_least(formula, right, most, poll)?);
    poll()?;
    Ok(sum(formula, [&left, &right], most, false))
}
