//! Moving, turning, cutting and combining patterns. None of it lists the cells one by one.

use super::tree::SetOperation;
use super::{Cells, Grid, Pattern, check_states};
use crate::basics::{Error, Int, Loss, Rect, Result};
use crate::driver::{Control, Limits, Stop, Unlimited};

/// A bounded grid moves and turns with its cells. The rule is left as it is.
impl Pattern {
    /// Takes `(x, y)` to `(x + dx, y + dy)`.
    pub fn shifted(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Self {
        let (dx, dy) = (dx.into(), dy.into());
        let grid = Grid::new(self.grid.topology, &self.grid.x + &dx, &self.grid.y + &dy);
        self.moved(self.cells.shifted(dx, dy), grid)
    }

    /// Reflects left to right: takes `(x, y)` to `(-x, y)`.
    pub fn reflected_x(&self) -> Self {
        let Ok(reflected) = self.turned_within(0, true, Unlimited);
        reflected
    }

    /// Reflects top to bottom: takes `(x, y)` to `(x, -y)`.
    pub fn reflected_y(&self) -> Self {
        let Ok(reflected) = self.turned_within(2, true, Unlimited);
        reflected
    }

    /// Reflects in the diagonal: takes `(x, y)` to `(y, x)`.
    pub fn transposed(&self) -> Self {
        let Ok(transposed) = self.turned_within(1, true, Unlimited);
        transposed
    }

    /// Turns clockwise about the cell (0, 0): each quarter turn takes `(x, y)` to `(-y, x)`.
    pub fn rotated(&self, quarter_turns: i32) -> Self {
        let Ok(rotated) = self.turned_within(quarter_turns, false, Unlimited);
        rotated
    }

    /// [Turns](Self::rotated), and then [reflects left to right](Self::reflected_x) if it `is_mirrored`, unless
    /// `control` stops it.
    pub fn turned(&self, quarter_turns: i32, is_mirrored: bool, control: &Control<'_>) -> Result<Self> {
        self.turned_within(quarter_turns, is_mirrored, control.stop())
    }

    /// Fails with [`Loss::Meaning`] if that turn would change which cells are neighbours, as a quarter turn of
    /// hexagons does. The other methods only move the cells, and do not ask.
    pub fn check_turn(&self, quarter_turns: i32, is_mirrored: bool) -> Result<()> {
        let turns = quarter_turns.rem_euclid(4);
        // Whether the pattern's own x and y end up running the other way.
        let reverses_x = matches!((turns, is_mirrored), (0, true) | (2, false) | (3, _));
        let reverses_y = matches!((turns, is_mirrored), (1, false) | (2, _) | (3, true));
        let cause = if self.rule.is_hexagonal() && reverses_x != reverses_y {
            "hexagons can only be turned by half or mirrored in a diagonal".into()
        } else if !self.topology().can_reverse(reverses_x, reverses_y) {
            format!("the seams of {} cannot turn with the cells", self.topology())
        } else {
            return Ok(());
        };
        Err(Error::refusing(Loss::Meaning, format_args!("{cause}, so the result would evolve differently")))
    }

    /// Any turn is made of transposing and mirroring, one after the other.
    fn turned_within<L: Limits>(
        &self,
        quarter_turns: i32,
        is_mirrored: bool,
        limits: L,
    ) -> Result<Self, L::Error> {
        // A quarter turn is one of each. Two mirrorings in a row undo each other.
        let steps = 2 * quarter_turns.rem_euclid(4);
        let steps = if is_mirrored { (steps + 7) % 8 } else { steps };
        // Eight steps change nothing, so it may be quicker to go backwards.
        let mut order = [true, false]
            .into_iter()
            .cycle()
            .skip(usize::from(steps > 4))
            .take(steps.min(8 - steps) as usize);
        order.try_fold(self.clone(), |pattern, is_transposing| {
            let (tree, Grid { topology, x, y }) = (pattern.cells.to_tree(limits)?, pattern.grid.clone());
            let (tree, grid) = if is_transposing {
                (tree.transposed(limits)?, Grid::new(topology.transposed(), y, x))
            } else {
                (
                    tree.mirrored(limits)?,
                    Grid::new(topology.mirrored(), -x - topology.width().unwrap_or(0) + 1, y),
                )
            };
            Ok(pattern.moved(Cells::Tree(tree), grid))
        })
    }

    /// The cells of both. Where both have one, this pattern's state wins, as do its rule, grid and comments.
    /// It fails if `other` has a cell outside that grid, or in a state that the rule lacks.
    pub fn union(&self, other: &Self) -> Result<Self> {
        if !self.grid.holds(&other.cells) {
            return Err(Error::invalid(format!(
                "the other pattern has cells outside the grid {}",
                self.grid.topology
            )));
        }
        if other.rule.states() > self.rule.states() {
            check_states(&other.cells, &self.rule)?;
        }
        self.combined(other, SetOperation::Union, Stop::default())
    }

    /// The cells of this pattern where `other` has one too.
    pub fn intersection(&self, other: &Self) -> Self {
        let Ok(common) = self.combined(other, SetOperation::Intersection, Unlimited);
        common
    }

    /// The cells of this pattern where `other` has none.
    pub fn difference(&self, other: &Self) -> Self {
        let Ok(rest) = self.combined(other, SetOperation::Difference, Unlimited);
        rest
    }

    /// As [`Self::union`], but where both have a cell, the state of `other` wins.
    pub fn pasted(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperation::Difference, Stop::default())?.union(other)
    }

    /// Whether `other` has each cell of this pattern, in the same state. The rules and the grids do not matter.
    pub fn is_subset(&self, other: &Self) -> bool {
        other.intersection(self).cells == self.cells
    }

    /// The cells inside `rect`, where they are, on the infinite plane. No walls are put around them, so they go on as they
    /// would alone. To have walls there, [`bound`](Self::bound) the result.
    ///
    /// It fails for a matrix under a B0 rule, which the plane cannot hold.
    ///
    /// ```
    /// use rpento::{Pattern, Rect};
    ///
    /// let board = Pattern::from_rows(&[[0, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, 1, 0, 0, 1]])?;
    /// let r_pentomino = board.cropped(&Rect::new(0, 0, 3, 3))?;
    /// assert_eq!(r_pentomino.lifespan()?.settled.unwrap().lifespan, 1103);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn cropped(&self, rect: &Rect) -> Result<Self> {
        check_sides(rect)?;
        let piece = self.piece(self.cells.clipped(rect)?)?;
        Ok(Self { generation: self.generation.clone(), stated_size: Some(rect.clone()), ..piece })
    }

    /// The pattern without the cells inside `rect`.
    pub fn cleared(&self, rect: &Rect) -> Result<Self> {
        check_sides(rect)?;
        let (tree, stop) = (self.cells.to_tree(Stop::default())?, Stop::default());
        let cells = Cells::Tree(tree.combine_with_rect(rect, 1, SetOperation::Difference, stop)?);
        Ok(self.moved(cells, self.grid.clone()))
    }

    /// Some `cells` that have come from this pattern, on the infinite plane. They keep only its rule, and what they mean.
    pub(crate) fn piece(&self, cells: Cells) -> Result<Self> {
        if self.has_literal_b0() {
            return Err(Error::unsupported(format!(
                "on a matrix {} gives birth in empty space, so no piece of it can be put on the infinite plane",
                self.rule
            )));
        }
        let generation = if self.rule.alternates() { self.generation.parity() } else { 0 };
        Ok(Self { cells, rule: self.rule.clone(), generation: generation.into(), ..Self::new() })
    }

    fn combined<L: Limits>(
        &self,
        other: &Self,
        operation: SetOperation,
        limits: L,
    ) -> Result<Self, L::Error> {
        let tree = self.cells.to_tree(limits)?.combine(&other.cells.to_tree(limits)?, operation, limits)?;
        Ok(self.moved(Cells::Tree(tree), self.grid.clone()))
    }

    fn moved(&self, cells: Cells, grid: Grid) -> Self {
        let mut moved = Self { cells, grid, ..self.clone() };
        moved.clear_file_layout_hints();
        moved
    }

    /// Forgets the size and the freedom of position that the input gave. They lapse once the cells have changed.
    pub(crate) fn clear_file_layout_hints(&mut self) {
        self.stated_size = None;
        if self.placement == super::Placement::Loose {
            self.placement = super::Placement::Fixed;
        }
    }
}

fn check_sides(rect: &Rect) -> Result<()> {
    if rect.width < 0 || rect.height < 0 {
        return Err(Error::invalid(format!("a rectangle cannot be {} by {} cells", rect.width, rect.height)));
    }
    Ok(())
}
