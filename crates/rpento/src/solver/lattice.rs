//! Some cells of a pattern's grid, each with a number and a list of its neighbours. All the other cells are dead.
//!
//! It starts as a *core* and grows by rings, across seams too. Nothing travels faster than a ring in a generation, so if
//! only the core is alive at first, then the first `t` rings hold all that is alive in generation `t`.
//!
//! ```text
//! 2 2 2 2 2 2
//! 2 1 1 1 1 2      The cells are numbered ring by ring,
//! 2 1 0 0 1 2      so those of a generation are the first so many.
//! 2 1 1 1 1 2
//! 2 2 2 2 2 2
//! ```

use indexmap::IndexSet;
use rpento_sat::{Encoder, Encoding, Formula, Literal, Table};
use rustc_hash::FxBuildHasher;

use crate::basics::{Area, Error, Result};
use crate::driver::Stop;
use crate::pattern::Pattern;
use crate::rule::{Map, OFFSETS, Rule};
use crate::shape::{self, Cell, Surface};

/// Fails unless a cell's next state is a function of nine bits.
pub(super) fn check_rule(rule: &Rule) -> Result<()> {
    if rule.states() > 2 || rule.range() > 1 {
        return Err(Error::unsupported(format!(
            "the solver takes rules of two states and range 1, and not {rule}"
        )));
    }
    Ok(())
}

/// How a pattern's cells change, in its own generation and in the one after. The two differ only under some B0 rules.
#[derive(Clone, Copy)]
pub(super) struct Tables(pub [Map; 2]);

impl Tables {
    pub fn of(pattern: &Pattern) -> Self {
        let (rule, is_literal) = (pattern.rule(), pattern.has_literal_b0());
        let table = |parity: usize| {
            Map::from_fn(|square| {
                let at = |dx, dy| Map::cell(square, dx, dy).into();
                1 == if is_literal { rule.next_state(at) } else { rule.next_stored_state(parity, at) }
            })
        };
        let first = table(pattern.generation().parity());
        Self([first, if rule.alternates() { table(pattern.generation().parity() + 1) } else { first }])
    }

    pub fn arrays(&self) -> [Table; 2] {
        self.0.map(|map| std::array::from_fn(|square| map.get(square)))
    }

    fn encoders(&self, encoding: Encoding) -> [Encoder; 2] {
        self.arrays().map(|table| Encoder::new(&table, encoding))
    }

    /// What a solver needs for one cell in one generation.
    pub fn bytes_per_cell(&self, encoding: Encoding) -> usize {
        let [even, odd] = self.encoders(encoding);
        even.bytes_per_cell().max(odd.bytes_per_cell())
    }
}

pub(super) struct Lattice {
    surface: Surface,
    places: IndexSet<(i64, i64), FxBuildHasher>,
    /// The number of cells in the core, in the core and the first ring, and so on.
    ends: Vec<usize>,
}

impl Lattice {
    /// Its core is `area`, which is counted from the corner of the `surface` and lies on the grid.
    pub fn of_area(surface: Surface, area: Area) -> Self {
        let places = (area.top..area.bottom).flat_map(|y| (area.left..area.right).map(move |x| (x, y)));
        Self::new(surface, places.collect())
    }

    /// Its core is the live cells.
    pub fn of_live_cells(surface: Surface, stop: Stop<'_>) -> Result<Self> {
        let mut cells = Vec::new();
        surface.look(surface.area, &mut cells, stop)?;
        cells.sort_unstable();
        Ok(Self::new(surface, cells.iter().map(|cell| (cell.x, cell.y)).collect()))
    }

    fn new(surface: Surface, places: IndexSet<(i64, i64), FxBuildHasher>) -> Self {
        Self { surface, ends: vec![places.len()], places }
    }

    /// Adds a ring, and says whether there was any room for one.
    pub fn grow(&mut self, stop: Stop<'_>) -> Result<bool> {
        let (last_ring, before) = (self.ends.iter().nth_back(1).copied().unwrap_or(0), self.len());
        for cell in last_ring..before {
            stop.check_now_and_then(cell)?;
            let seen = self.seen_from(cell);
            self.places.extend(seen.into_iter().flatten());
        }
        self.ends.push(self.len());
        Ok(self.len() > before)
    }

    /// Makes all the cells so far its core.
    pub fn join_the_rings(&mut self) {
        self.ends = vec![self.len()];
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The number of cells in the core and so many `rings`.
    pub fn within(&self, rings: usize) -> usize {
        self.ends.get(rings).copied().unwrap_or(self.len())
    }

    pub fn place(&self, cell: usize) -> (i64, i64) {
        self.places[cell]
    }

    pub fn cell_at(&self, place: (i64, i64)) -> Option<usize> {
        self.places.get_index_of(&place)
    }

    fn seen_from(&self, cell: usize) -> [Option<(i64, i64)>; 9] {
        let ((x, y), topology) = (self.places[cell], self.surface.pattern.topology());
        OFFSETS.map(|(dx, dy)| topology.locate(x + i64::from(dx), y + i64::from(dy)))
    }

    /// The nine cells that each cell sees, by rows. One that is not in the lattice has the number [`Self::len`].
    pub fn squares(&self, stop: Stop<'_>) -> Result<Vec<[u32; 9]>> {
        let number =
            |place: Option<_>| place.and_then(|place| self.cell_at(place)).unwrap_or(self.len()) as u32;
        let square = |cell| stop.check_now_and_then(cell).map(|()| self.seen_from(cell).map(number));
        (0..self.len()).map(square).collect()
    }

    /// Calls `visit(time, cell, its square, its next state)` for these `cells`, in each generation of a `history` but the
    /// last. A generation has a literal for each of the first so many cells, and the others are dead.
    pub fn for_each_square(
        &self,
        history: &[Vec<Literal>],
        cells: &[usize],
        stop: Stop<'_>,
        mut visit: impl FnMut(usize, usize, [Literal; 9], Literal),
    ) -> Result<()> {
        let squares = self.squares(stop)?;
        let literal =
            |generation: &[Literal], cell: usize| generation.get(cell).copied().unwrap_or(Literal::FALSE);
        for (time, pair) in history.windows(2).enumerate() {
            stop.check()?;
            for (passes, &cell) in cells.iter().enumerate() {
                stop.check_now_and_then(passes)?;
                visit(
                    time,
                    cell,
                    squares[cell].map(|other| literal(&pair[0], other as usize)),
                    literal(&pair[1], cell),
                );
            }
        }
        Ok(())
    }

    /// Requires that each generation of a `history` follows from the one before, at these `cells`.
    pub fn encode(
        &self,
        formula: &mut Formula,
        (tables, encoding): (Tables, Encoding),
        history: &[Vec<Literal>],
        cells: &[usize],
        stop: Stop<'_>,
    ) -> Result<()> {
        let mut encoders = tables.encoders(encoding);
        self.for_each_square(history, cells, stop, |time, cell, square, next| {
            encoders[time % 2].step(formula, square, self.place(cell).0, next);
        })
    }

    /// Which cells are alive in `pattern`, unless it has one outside the lattice.
    pub fn states_of(&self, pattern: &Pattern) -> Option<Vec<bool>> {
        let mut states = vec![false; self.len()];
        for (x, y, _) in pattern.cells() {
            states[self.cell_at(((x - &self.surface.x).to_i64()?, (y - &self.surface.y).to_i64()?))?] = true;
        }
        Some(states)
    }

    /// The pattern that the lattice was made from, with these `states` in place of its cells.
    pub fn pattern_of(&self, states: &[bool]) -> Pattern {
        let alive = self.places.iter().zip(states).filter(|(_, is_alive)| **is_alive);
        let cells = shape::to_cells(&Vec::from_iter(alive.map(|(&(x, y), _)| Cell { x, y, state: 1 })));
        Pattern { cells, ..self.surface.pattern.clone() }.shifted(&self.surface.x, &self.surface.y)
    }

    /// Comments for a DIMACS file, which say where the cell of each of these `literals` is.
    pub fn describe(&self, literals: &[Literal], comments: &mut String) {
        for (&(x, y), literal) in self.places.iter().zip(literals) {
            *comments += &format!("c cell {} {} {literal}\n", &self.surface.x + x, &self.surface.y + y);
        }
    }
}
