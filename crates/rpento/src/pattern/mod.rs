//! A pattern: cells, with the rule and the grid that give them meaning.

mod bitmap;
mod board;
mod bounding;
mod cells;
mod fingerprint;
mod grid;
mod hashsoup;
mod marks;
pub(crate) mod soup;
mod transform;
pub(crate) mod tree;

use std::fmt;
use std::hash::{Hash, Hasher};

pub(crate) use bitmap::Bitmap;
pub(crate) use board::Board;
pub(crate) use cells::Cells;
pub(crate) use grid::Grid;
pub use hashsoup::Symmetry;

use crate::array::{ArrayView, PackedCells};
use crate::basics::{Edges, Error, Int, Rect, Result, bits, limits};
use crate::driver::{Stop, Unlimited};
use crate::rule::Rule;
use crate::simd::InstructionSet;
use crate::{reference, sys};

/// Cells on a grid, with their rule, generation, name and comments.
///
/// Cloning takes constant time, and the clone is independent. Two patterns are equal if they have the same
/// cells in the same places, the same rule and the same grid, and so evolve alike. Under a B0 rule the cells must
/// also mean the same: see [`Self::has_literal_b0`].
///
/// ```
/// use rpento::{Pattern, Rect};
///
/// let mut pattern: Pattern = "bo$2bo$3o!".parse()?;
/// pattern.set(10, -3, 1)?;
/// assert_eq!(pattern.population(), 6);
/// assert_eq!(pattern.bounding_box(), Some(Rect::new(0, -3, 11, 6)));
/// assert_eq!(pattern.cells_in(&Rect::new(0, 2, 3, 1)).count(), 3);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Pattern {
    pub(crate) cells: Cells,
    pub(crate) rule: Rule,
    pub(crate) grid: Grid,
    pub(crate) generation: Int,
    pub(crate) name: Option<String>,
    pub(crate) comments: Vec<String>,
    /// The rectangle that the input gave as its size, margins and all. It lapses when the cells move.
    pub(crate) stated_size: Option<Rect>,
    pub(crate) placement: Placement,
}

/// What is known of where the cells belong, which decides where a new grid goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Placement {
    /// The coordinates are meant. A grid is centred on (0, 0), as in Golly.
    #[default]
    Fixed,
    /// The file gave no position, so the cells may move to the middle of a grid that would cut them.
    Loose,
    /// A matrix or a soup. A grid starts at its top-left cell, and there a B0 rule is applied as it reads.
    Matrix,
}

impl Pattern {
    /// No cells, on the infinite plane, under Life.
    pub fn new() -> Self {
        Self::default()
    }

    /// Live cells at these `(x, y)`, on the infinite plane, under Life.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut builder = tree::TreeBuilder::default();
        cells.into_iter().for_each(|(x, y)| builder.paste(x, y, 0, &[1]));
        let Ok(tree) = builder.finish(&Int::ZERO, &Int::ZERO, Unlimited);
        Self { cells: Cells::Tree(tree), ..Self::default() }
    }

    /// A matrix of 0s and 1s: a bounded board with dead edges whose top-left cell is (0, 0), under Life.
    pub fn from_rows<T: Copy + Into<i64>>(rows: &[impl AsRef<[T]>]) -> Result<Self> {
        let width = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some((y, row)) = rows.iter().enumerate().find(|(_, row)| row.as_ref().len() != width) {
            return Err(reference::ragged(y, row.as_ref().len(), width));
        }
        let mut bitmap = Bitmap::new(width, rows.len())?;
        for (y, row) in rows.iter().enumerate() {
            for (x, &value) in row.as_ref().iter().enumerate().take(width) {
                match value.into() {
                    value @ (0 | 1) => bitmap.write(x, y, 1, value as u64),
                    value => return Err(reference::not_a_cell(y, x, value)),
                }
            }
        }
        Self::from_matrix(Board::new(vec![bitmap]))
    }

    /// A matrix under `rule`, with dead edges, from the states of its rows, one row after another.
    pub fn from_states(states: &[u8], width: usize, height: usize, rule: &Rule) -> Result<Self> {
        Self::from_view(&ArrayView::of(states), width, height, rule)
    }

    /// As [`Pattern::from_states`], from any array.
    pub fn from_view(view: &ArrayView<'_>, width: usize, height: usize, rule: &Rule) -> Result<Self> {
        let (states, threads) = (rule.states(), sys::Threads::new(Some(1)));
        let mut cells =
            PackedCells::of(view, [1, width, height], states, |_| states, threads, InstructionSet::detect())?;
        cells.turn_upright()?;
        Ok(Self {
            rule: rule.clone(),
            ..Self::from_matrix(Board::from_flat(&cells.boards, 0..1, rule.planes())?)?
        })
    }

    /// The same as [`Pattern::from_states`] gives, from the `(x, y, state)` of the cells that are not dead. It takes no
    /// memory for the others. It fails unless each is inside the matrix, in a state that the rule has.
    pub fn from_entries(entries: &[(i64, i64, u8)], width: u64, height: u64, rule: &Rule) -> Result<Self> {
        let mut builder = tree::TreeBuilder::default();
        for &(x, y, state) in entries {
            if !u64::try_from(x).is_ok_and(|x| x < width) || !u64::try_from(y).is_ok_and(|y| y < height) {
                return Err(Error::invalid(format!("the cell ({x}, {y}) is outside the matrix")));
            } else if usize::from(state) >= rule.states() {
                return Err(no_such_state(state.into(), rule));
            }
            (0..8).filter(|plane| state >> plane & 1 == 1).for_each(|plane| builder.paste(x, y, plane, &[1]));
        }
        let cells = Cells::Tree(builder.finish(&Int::ZERO, &Int::ZERO, Stop::default())?);
        let mut pattern =
            Self { cells, rule: rule.clone(), ..Self::blank_matrix(Rect::new(0, 0, width, height)) };
        pattern.bound(Edges::Dead)?;
        Ok(pattern)
    }

    pub(crate) fn from_matrix(board: Board) -> Result<Self> {
        let mut pattern = Self::from_unbounded_matrix(board);
        pattern.bound(Edges::Dead)?;
        Ok(pattern)
    }

    fn from_unbounded_matrix(board: Board) -> Self {
        let blank = Self::blank_matrix(board.rect());
        Self { cells: Cells::Board(board), ..blank }
    }

    /// A matrix with no edges and no cells yet.
    pub(crate) fn blank_matrix(rect: Rect) -> Self {
        Self { stated_size: Some(rect), placement: Placement::Matrix, ..Self::default() }
    }

    /// Noise in the rectangle from (0, 0), on the infinite plane, under Life. Each cell is alive with the
    /// probability `density`. The same arguments give the same cells on every platform and in every release.
    pub fn soup(width: u64, height: u64, seed: u64, density: f64) -> Result<Self> {
        Self::soup_within(width, height, seed, density, sys::default_memory_limit().saturating_mul(2))
    }

    pub(crate) fn soup_within(
        width: u64,
        height: u64,
        seed: u64,
        density: f64,
        memory: usize,
    ) -> Result<Self> {
        soup::check_density(density)?;
        let mut board = Board::blank(&Rect::new(0, 0, width, height), 1, memory)?;
        soup::fill(&mut board.planes_mut()?[0], (0, 0), seed, density);
        Ok(Self::from_unbounded_matrix(board))
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Replaces the rule. It fails if a cell is in a state that the new rule lacks.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule.states() < self.rule.states() {
            check_states(&self.cells, &rule)?;
        }
        self.rule = rule;
        Ok(())
    }

    /// The rule with the grid's suffix, in Golly's canonical spelling, such as `B3/S23:T64,64`.
    pub fn rule_string(&self) -> String {
        format!("{}{}", self.rule, self.grid.topology)
    }

    /// The generation that the pattern is at.
    pub fn generation(&self) -> &Int {
        &self.generation
    }

    /// Renumbers the generation without running anything.
    pub fn set_generation(&mut self, generation: impl Into<Int>) {
        self.generation = generation.into();
    }

    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Gives or removes the name.
    pub fn set_name(&mut self, name: Option<String>) {
        self.name = name;
    }

    /// The comments, a line each. An RLE file's `#O` line is here as `Author: ...`.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// Replaces the comments.
    pub fn set_comments(&mut self, comments: Vec<String>) {
        self.comments = comments;
    }

    /// The number of cells whose state is not 0.
    pub fn population(&self) -> Int {
        self.cells.population()
    }

    /// The smallest rectangle around the cells whose state is not 0, if there are any.
    pub fn bounding_box(&self) -> Option<Rect> {
        self.cells.bounding_box()
    }

    /// The state of a cell.
    pub fn get(&self, x: impl Into<Int>, y: impl Into<Int>) -> u8 {
        self.cells.get(&x.into(), &y.into())
    }

    /// Sets the state of a cell. It fails outside a bounded grid, and for a state that the rule lacks.
    pub fn set(&mut self, x: impl Into<Int>, y: impl Into<Int>, state: u8) -> Result<()> {
        let (x, y) = (x.into(), y.into());
        if usize::from(state) >= self.rule.states() {
            return Err(no_such_state(state.into(), &self.rule));
        }
        if !self.grid.encloses(&Rect::new(&x, &y, 1, 1)) {
            return Err(Error::invalid(format!(
                "the cell ({x}, {y}) is outside the grid {}",
                self.grid.topology
            )));
        }
        self.cells.set(&x, &y, state)
    }

    /// The `(x, y, state)` of each cell whose state is not 0, by rows from the top, and from left to right.
    pub fn cells(&self) -> impl Iterator<Item = (Int, Int, u8)> + '_ {
        self.bounding_box().into_iter().flat_map(|rect| self.cells_in(&rect))
    }

    /// As [`Self::cells`], inside `rect`. The cost follows what is inside, not the whole pattern.
    pub fn cells_in<'a>(&'a self, rect: &Rect) -> impl Iterator<Item = (Int, Int, u8)> + use<'a> {
        self.cells.words(rect.clone()).flat_map(|word| {
            bits::ones(word.occupied())
                .map(move |place| (&word.x + place, word.y.clone(), bits::state(&word.planes, place)))
        })
    }

    /// The rectangle of the grid. Along an infinite side, it is as long as `rect`.
    pub fn grid_around(&self, rect: &Rect) -> Rect {
        self.grid.rect_around(rect)
    }

    /// Fails if the pattern has too many cells to go through one by one: over 10^9, unless they are held as
    /// packed rows, in which case they did fit in memory.
    pub fn check_listable(&self) -> Result<()> {
        match &self.cells {
            Cells::Tree(tree) if tree.population() > limits::LISTED_CELLS => Err(Error::too_large(format!(
                "{} cells are too many to list one by one; write a macrocell (.mc) file instead",
                tree.population()
            ))),
            _ => Ok(()),
        }
    }

    /// The state of each cell of `rect`, one row after another.
    pub fn states_in(&self, rect: &Rect) -> Result<Vec<u8>> {
        let (width, height) = ((&rect.width).max(&Int::ZERO).clone(), (&rect.height).max(&Int::ZERO).clone());
        let memory = sys::default_memory_limit();
        if (&width + size_of::<Vec<u8>>()) * (&height + 1) > memory {
            return Err(Error::over_memory(format_args!("a matrix of {width} by {height} cells"), memory));
        }
        self.cells.packed(rect, self.rule.states(), None)?.to_vec()
    }

    /// The states of [`Self::matrix_rect`], as rows.
    pub fn to_rows(&self) -> Result<Vec<Vec<u8>>> {
        let rect = self.matrix_rect();
        let states = self.states_in(&rect)?;
        let [width, height] = [rect.width, rect.height].map(|side| side.to_length());
        Ok((0..height).map(|y| states[y * width..][..width].to_vec()).collect())
    }

    /// What a matrix shows: the grid where it is bounded, and the bounding box where it is not.
    pub fn matrix_rect(&self) -> Rect {
        let cells = if self.grid.topology.is_finite() { None } else { self.bounding_box() };
        self.grid.rect_around(&cells.unwrap_or_else(|| Rect::new(0, 0, 0, 0)))
    }
}

pub(crate) fn no_such_state(state: usize, rule: &Rule) -> Error {
    Error::invalid(format!("state {state} in a rule with states 0 to {} ({rule})", rule.states() - 1))
}

pub(crate) fn check_states(cells: &Cells, rule: &Rule) -> Result<()> {
    cells.state_beyond(rule.states()).map_or(Ok(()), |state| Err(no_such_state(state.into(), rule)))
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        // Under some B0 rules the stored cells are the dead ones at every other generation.
        let is_inverted = |pattern: &Self| {
            pattern.rule.alternates() && !pattern.has_literal_b0() && &pattern.generation % 2 != 0
        };
        self.rule == other.rule
            && self.grid == other.grid
            && self.has_literal_b0() == other.has_literal_b0()
            && is_inverted(self) == is_inverted(other)
            && self.cells == other.cells
    }
}

impl Eq for Pattern {}

/// To ignore position and orientation too, hash the [canonical form](Pattern::canonical).
impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.cells.fingerprint(), self.bounding_box()).hash(hasher);
    }
}

/// A pattern of up to 100×100 cells is drawn, with `.` and `O`, or with RLE's letters for more than two states.
/// Any other is described in one line.
///
/// ```
/// assert_eq!(rpento::Pattern::builtin("glider").unwrap().to_string(), ".O.\n..O\nOOO");
/// ```
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rect { x, y, width, height } = self.matrix_rect();
        if width == 0 || height == 0 {
            return f.write_str("no cells");
        } else if width > 100 || height > 100 {
            return write!(f, "{} cells in {width} x {height} from ({x}, {y})", self.population());
        }
        let symbol = |&state: &u8| match state {
            0 => '.',
            _ if self.rule.states() == 2 => 'O',
            1..=24 => char::from(b'A' + state - 1),
            _ => '#',
        };
        let rows = self.to_rows().map_err(|_| fmt::Error)?;
        f.write_str(
            &Vec::from_iter(rows.iter().map(|row| String::from_iter(row.iter().map(symbol)))).join("\n"),
        )
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("rule", &self.rule_string())
            .field("generation", &self.generation)
            .field("population", &self.population())
            .field("bounding_box", &self.bounding_box())
            .finish_non_exhaustive()
    }
}
