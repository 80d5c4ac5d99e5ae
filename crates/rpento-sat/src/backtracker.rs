//! Depth-first search with no learning, in the manner of Dean Hickerson's search and David Bell's `lifesrc`.
//!
//! It decides the cells in a fixed order, and after each decision works out what the rule then forces. That takes one look
//! in a table for each square, where CDCL would visit dozens of clauses. So in a small or narrow box, where there is little
//! to learn, it is many times quicker.
//!
//! What is known of a square and of its centre's next state is a number of ten digits in base 3. Digit 9 is the next state,
//! and the others are numbered as the bits of a square are.

use crate::cover::Table;
use crate::formula::Literal;
use crate::solver::Answer;

const DEAD: u8 = 0;
const ALIVE: u8 = 1;
const UNKNOWN: u8 = 2;

const DIGITS: usize = 10;
const STATES: usize = 3usize.pow(DIGITS as u32);

/// A deduction has bit `d` if digit `d` must be dead, and bit `DIGITS + d` if it must be alive. This one has both.
const CONTRADICTION: u32 = (1 << (2 * DIGITS)) - 1;

/// A variable's place in a square.
#[derive(Clone, Copy)]
struct Occurrence {
    square: u32,
    place_value: u32,
}

/// It goes through all the solutions, and gives each once.
pub struct Backtracker {
    /// For each table in turn, what follows from each of the states of a square.
    deductions: Vec<u32>,
    /// The variable of each digit of each square, and each square's index in the deductions.
    squares: Vec<[u32; DIGITS]>,
    states: Vec<u32>,
    occurrences: Vec<Vec<Occurrence>>,
    most_occurrences: usize,
    /// Sets of cells that must not all be dead. Each is listed under one of its cells that is not.
    watched: Vec<Vec<Vec<u32>>>,
    values: Vec<u8>,
    /// The variables that have values, in order. Only the first so many are in the states as yet.
    trail: Vec<u32>,
    propagated: usize,
    /// The variables to decide, each with the value to try first.
    order: Vec<(u32, u8)>,
    /// For each decision that has a value left to try, its index in the order, and the length of the trail before it.
    decisions: Vec<(usize, usize)>,
    /// All the variables of the order before this one have values.
    next: usize,
    must_backtrack: bool,
}

impl Backtracker {
    /// The memory that it takes for one cell in one generation.
    pub const BYTES_PER_CELL: usize = 300;

    /// A search that decides variables in this `order`, each with the value to try first. Every literal that it is given
    /// must be one of those, or [`Literal::FALSE`].
    pub fn new(tables: &[Table], order: impl IntoIterator<Item = (Literal, bool)>) -> Self {
        let order =
            Vec::from_iter(order.into_iter().map(|(cell, first)| (cell.variable() as u32, first.into())));
        let count = order.iter().map(|&(variable, _)| variable as usize).fold(1, usize::max) + 1;
        let mut values = vec![UNKNOWN; count];
        values[Literal::FALSE.variable()] = DEAD;
        Self {
            deductions: tables.iter().flat_map(deductions).collect(),
            squares: Vec::new(),
            states: Vec::new(),
            occurrences: vec![Vec::new(); count],
            most_occurrences: 0,
            watched: vec![Vec::new(); count],
            values,
            trail: Vec::new(),
            propagated: 0,
            order,
            decisions: Vec::new(),
            next: 0,
            must_backtrack: false,
        }
    }

    /// Requires that `next` is what the table of this number makes of the `square`, which is listed by rows.
    pub fn step(&mut self, table: usize, square: [Literal; 9], next: Literal) {
        let cells: [Literal; DIGITS] =
            std::array::from_fn(|digit| if digit < 9 { square[8 - digit] } else { next });
        let mut state = (table * STATES) as u32;
        for (digit, cell) in cells.into_iter().enumerate().filter(|&(_, cell)| cell != Literal::FALSE) {
            let place_value = 3u32.pow(digit as u32);
            self.occurrences[cell.variable()]
                .push(Occurrence { square: self.squares.len() as u32, place_value });
            self.most_occurrences = self.most_occurrences.max(self.occurrences[cell.variable()].len());
            state += u32::from(UNKNOWN) * place_value;
        }
        self.squares.push(cells.map(|cell| cell.variable() as u32));
        self.states.push(state);
        self.must_backtrack |= !self.deduce(self.squares.len() - 1);
    }

    /// Requires that one of these `cells` is alive.
    pub fn require_any(&mut self, cells: &[Literal]) {
        let cells = Vec::from_iter(
            cells.iter().filter(|&&cell| cell != Literal::FALSE).map(|cell| cell.variable() as u32),
        );
        match cells.first() {
            Some(&first) => self.watched[first as usize].push(cells),
            None => self.must_backtrack = true,
        }
    }

    /// Looks for the next solution, and takes each decision off the `budget`. It gives up when that is spent, and can carry
    /// on from there.
    pub fn solve(&mut self, budget: &mut u64) -> Answer {
        let mut forcing = vec![0; self.most_occurrences];
        while let Some(rest) = budget.checked_sub(1) {
            *budget = rest;
            if std::mem::take(&mut self.must_backtrack) || !self.propagate(&mut forcing) {
                let Some((index, length)) = self.decisions.pop() else {
                    self.must_backtrack = true;
                    return Answer::Unsatisfiable;
                };
                self.undo_to(length);
                let (variable, first) = self.order[index];
                self.assign(variable, first ^ 1);
                self.next = index + 1;
                continue;
            }
            let is_open = |&(variable, _): &(u32, u8)| self.values[variable as usize] == UNKNOWN;
            let Some(skipped) = self.order[self.next..].iter().position(is_open) else {
                self.must_backtrack = true;
                return Answer::Satisfiable;
            };
            self.next += skipped;
            self.decisions.push((self.next, self.trail.len()));
            let (variable, first) = self.order[self.next];
            self.assign(variable, first);
        }
        Answer::Unknown
    }

    /// Whether a `cell` is alive, just after [`Answer::Satisfiable`].
    pub fn value(&self, cell: Literal) -> bool {
        self.values[cell.variable()] == ALIVE
    }

    /// Gives an open `variable` a `value`, and says whether that is the one that it has now.
    fn assign(&mut self, variable: u32, value: u8) -> bool {
        if self.values[variable as usize] == UNKNOWN {
            self.values[variable as usize] = value;
            self.trail.push(variable);
        }
        self.values[variable as usize] == value
    }

    /// Assigns all that follows from the new values, and says whether there was no contradiction. `forcing` is room
    /// for a list of squares.
    fn propagate(&mut self, forcing: &mut [u32]) -> bool {
        while let Some(&variable) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let (variable, value) = (variable as usize, self.values[variable as usize]);
            // Which squares force something cannot be predicted, so they are listed without a branch.
            let (mut count, mut is_contradicted) = (0, false);
            for occurrence in &self.occurrences[variable] {
                let state = &mut self.states[occurrence.square as usize];
                *state -= u32::from(UNKNOWN - value) * occurrence.place_value;
                let deduction = self.deductions[*state as usize];
                forcing[count] = occurrence.square;
                count += usize::from(deduction != 0);
                is_contradicted |= deduction == CONTRADICTION;
            }
            if is_contradicted || !forcing[..count].iter().all(|&square| self.deduce(square as usize)) {
                return false;
            }
            if value == DEAD && !self.move_watches(variable) {
                return false;
            }
        }
        true
    }

    /// Assigns what one `square` forces, and says whether there was no contradiction.
    #[inline(always)]
    fn deduce(&mut self, square: usize) -> bool {
        let mut deduction = self.deductions[self.states[square] as usize];
        while deduction != 0 {
            let bit = deduction.trailing_zeros() as usize;
            deduction &= deduction - 1;
            if !self.assign(self.squares[square][bit % DIGITS], (bit / DIGITS) as u8) {
                return false;
            }
        }
        true
    }

    /// Lists each set that was under a `dead` cell under another, and says whether each had one that is not dead.
    fn move_watches(&mut self, dead: usize) -> bool {
        while let Some(cells) = self.watched[dead].pop() {
            let other = cells.iter().rev().find(|&&cell| self.values[cell as usize] != DEAD).copied();
            self.watched[other.map_or(dead, |other| other as usize)].push(cells);
            if other.is_none() {
                return false;
            }
        }
        true
    }

    /// Takes back all but the first so many values.
    fn undo_to(&mut self, length: usize) {
        for &variable in &self.trail[length..self.propagated] {
            let change = u32::from(UNKNOWN - self.values[variable as usize]);
            for occurrence in &self.occurrences[variable as usize] {
                self.states[occurrence.square as usize] += change * occurrence.place_value;
            }
        }
        for variable in self.trail.drain(length..) {
            self.values[variable as usize] = UNKNOWN;
        }
        self.propagated = length;
    }
}

/// What follows from each state of a square.
fn deductions(table: &Table) -> Vec<u32> {
    // A state with no unknown digit forces the values that it has, unless it breaks the rule.
    let mut forced = Vec::from_iter((0..1u32 << DIGITS).map(|bits| {
        let is_allowed = table[bits as usize % 512] == (bits >= 512);
        if is_allowed { bits << DIGITS | !bits & ((1 << DIGITS) - 1) } else { CONTRADICTION }
    }));
    // Digit by digit, from the lowest, base 2 becomes base 3. An unknown digit forces what both of its values do.
    for digit in 0..DIGITS {
        let (run, itself) = (3usize.pow(digit as u32), 1 << digit | 1 << (DIGITS + digit));
        let is_known =
            |&deduction: &u32| if deduction == CONTRADICTION { deduction } else { deduction & !itself };
        let mut wider = Vec::with_capacity(forced.len() / 2 * 3);
        for pair in forced.chunks(2 * run) {
            let (dead, alive) = pair.split_at(run);
            wider.extend(pair.iter().map(is_known));
            wider.extend(dead.iter().zip(alive).map(|(dead, alive)| dead & alive));
        }
        forced = wider;
    }
    forced
}
