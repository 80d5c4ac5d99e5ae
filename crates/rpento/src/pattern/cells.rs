//! The cells of a pattern, in whichever of two forms they were made.

use super::Board;
use super::tree::{self, SetOperation, Tree, TreeBuilder, leaf_row};
use crate::array::PackedCells;
use crate::basics::{Area, Int, Rect, Result, bits};
use crate::driver::costs::Unit;
use crate::driver::{Limits, Stop, Unlimited, Work};
use crate::kernel::FlatBoards;

/// What formats and engines hand to each other. Cloning shares the memory.
#[derive(Clone)]
pub(crate) enum Cells {
    Board(Board),
    Tree(Tree),
}

/// Up to 64 cells of one row, not all dead, from `(x, y)` on.
pub(crate) struct Word {
    pub x: Int,
    pub y: Int,
    pub planes: [u64; 8],
}

impl Word {
    pub fn occupied(&self) -> u64 {
        self.planes.iter().fold(0, |any, plane| any | plane)
    }
}

impl Default for Cells {
    fn default() -> Self {
        Self::Tree(Tree::default())
    }
}

impl Cells {
    pub fn population(&self) -> Int {
        match self {
            Self::Board(board) => board.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    pub fn bounding_box(&self) -> Option<Rect> {
        match self {
            Self::Board(board) => board.bounding_box(),
            Self::Tree(tree) => tree.bounding_box(),
        }
    }

    pub fn shifted(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Self {
        let mut moved = self.clone();
        let (Self::Board(Board { x, y, .. }) | Self::Tree(Tree { x, y, .. })) = &mut moved;
        *x += dx;
        *y += dy;
        moved
    }

    /// How far these cells must move to be `other`, if they can.
    pub fn displacement(&self, other: &Self, stop: Stop<'_>) -> Result<Option<(Int, Int)>> {
        let (dx, dy) = match (self.bounding_box(), other.bounding_box()) {
            (Some(from), Some(to)) if (&from.width, &from.height) == (&to.width, &to.height) => {
                (to.x - from.x, to.y - from.y)
            }
            (None, None) => (Int::ZERO, Int::ZERO),
            _ => return Ok(None),
        };
        Ok(self.shifted(&dx, &dy).equals(other, stop)?.then_some((dx, dy)))
    }

    /// Whether the two have the same cells in the same places, however they hold them.
    pub fn equals<L: Limits>(&self, other: &Self, limits: L) -> Result<bool, L::Error> {
        match (self, other) {
            (Self::Board(a), Self::Board(b))
                if (a.rect(), a.planes().len()) == (b.rect(), b.planes().len()) =>
            {
                Ok(a.planes().iter().zip(b.planes()).all(|(a, b)| a.same_cells(b)))
            }
            _ if self.bounding_box() != other.bounding_box() || self.population() != other.population() => {
                Ok(false)
            }
            (Self::Tree(a), Self::Tree(b)) => Ok(a.combine(b, SetOperation::Xor, limits)?.root.is_empty()),
            (Self::Board(board), cells) | (cells, Self::Board(board)) => {
                // With equal populations, it is enough that each live cell of one is the same on the other.
                for (index, word) in cells.words(board.rect()).enumerate() {
                    limits.poll(index)?;
                    // A word may start to the left of the board, with dead cells.
                    let [x, y] =
                        [&word.x - &board.x, &word.y - &board.y].map(|at| at.clamp_to(-63, i64::MAX));
                    let there = board.read(x.max(0) as usize, y as usize);
                    if there.map(|plane| plane << (-x).max(0) & word.occupied()) != word.planes {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }

    pub fn get(&self, x: &Int, y: &Int) -> u8 {
        match self {
            Self::Board(board) => match board.overlap(&Rect::new(x, y, 1, 1)) {
                Some(cell) => bits::state(&board.read(cell.left as usize, cell.top as usize), 0),
                None => 0,
            },
            Self::Tree(tree) => tree.get(x, y),
        }
    }

    pub fn set(&mut self, x: &Int, y: &Int, state: u8) -> Result<()> {
        if let Self::Board(board) = self
            && usize::from(state) >> board.planes().len() == 0
            && let Some(cell) = board.overlap(&Rect::new(x, y, 1, 1))
        {
            for (digit, plane) in board.planes_mut()?.iter_mut().enumerate() {
                plane.write(cell.left as usize, cell.top as usize, 1, (state >> digit).into());
            }
        } else {
            let mut tree = self.to_tree(Stop::default())?;
            tree.set(x, y, state);
            *self = Self::Tree(tree);
        }
        Ok(())
    }

    /// A state of `states` or above, if any cell has one.
    pub fn state_beyond(&self, states: usize) -> Option<u8> {
        let search = |planes: &[u64]| {
            let any = planes.iter().fold(0, |any, plane| any | plane);
            bits::ones(any)
                .map(|place| bits::state(planes, place))
                .find(|&state| usize::from(state) >= states)
        };
        match self {
            Self::Board(board) if 1 << board.planes().len() <= states => None,
            Self::Board(board) => self.words(board.rect()).find_map(|word| search(&word.planes)),
            Self::Tree(tree) => {
                let mut leaves = tree
                    .distinct_leaves()
                    .into_iter()
                    .map(|leaf| leaf.planes())
                    .filter(|leaf| 1 << leaf.len() > states);
                leaves.find_map(|leaf| (0..32).find_map(|y| search(&leaf_row(leaf, y))))
            }
        }
    }

    /// The cells in `rect`, by rows from the top and from left to right.
    pub fn words(&self, rect: Rect) -> Box<dyn Iterator<Item = Word> + '_> {
        let masked = |planes: [u64; 8], mask: u64| {
            Some(planes.map(|plane| plane & mask)).filter(|planes| *planes != [0; 8])
        };
        match self {
            Self::Board(board) => Box::new(board.overlap(&rect).into_iter().flat_map(move |area| {
                let places = (area.top..area.bottom)
                    .flat_map(move |y| (area.left..area.right).step_by(64).map(move |x| (x, y)));
                places.filter_map(move |(x, y)| {
                    let planes = masked(
                        board.read(x as usize, y as usize),
                        bits::low_mask((area.right - x) as usize),
                    )?;
                    Some(Word { x: &board.x + x, y: &board.y + y, planes })
                })
            })),
            Self::Tree(tree) => Box::new(tree.bands(rect.clone()).flat_map(move |band| {
                let parts =
                    band.nodes.iter().map(|(x, _)| Area::new(0, 0, 32, 32).clip(&rect.shifted(-x, -&band.y)));
                let parts: Vec<_> = parts.collect();
                let count = parts.len();
                (0..32 * count).filter_map(move |index| {
                    let (y, (x, leaf), part) =
                        (index / count, &band.nodes[index % count], parts[index % count]?);
                    let mask = bits::low_mask(part.width() as usize) << part.left;
                    let planes = masked(leaf_row(leaf.planes(), y), mask)
                        .filter(|_| part.contains(part.left, y as i64))?;
                    Some(Word { x: x.clone(), y: &band.y + y, planes })
                })
            })),
        }
    }

    /// Copies the cells from `(x, y)` on to some dead `boards`, which lie there one below the other.
    pub fn copy_to(&self, boards: &mut FlatBoards, (x, y): (&Int, &Int)) {
        let (width, rect) = (boards.width, Rect::new(x, y, boards.width, boards.count * boards.height));
        let start_of = |left: Int, top: Int| (top - y).to_length() * width + (left - x).to_length();
        match self {
            Self::Board(board) => {
                let Some(area) = board.overlap(&rect) else { return };
                let start = start_of(&board.x + area.left, &board.y + area.top);
                for (plane, bitmap) in board.planes().iter().enumerate().take(boards.planes) {
                    bitmap.copy_to(area, boards.plane_mut(plane), start, width);
                }
            }
            Self::Tree(tree) => {
                for band in tree.bands(rect.clone()) {
                    for (left, leaf) in &band.nodes {
                        let Some(area) = Area::new(0, 0, 32, 32).clip(&rect.shifted(-left, -&band.y)) else {
                            continue;
                        };
                        let start = start_of(left + area.left, &band.y + area.top);
                        for (plane, rows) in leaf.planes().iter().enumerate().take(boards.planes) {
                            let words = boards.plane_mut(plane);
                            for (y, &row) in rows[area.top as usize..area.bottom as usize].iter().enumerate()
                            {
                                bits::write(
                                    words,
                                    start + y * width,
                                    area.width() as usize,
                                    (row >> area.left).into(),
                                );
                            }
                        }
                    }
                }
            }
        }
    }

    /// The cells of `rect`, on their way to an array. They are in a rule of so many `states`.
    pub fn packed(&self, rect: &Rect, states: usize, threads: Option<usize>) -> Result<PackedCells> {
        let mut boards =
            PackedCells::blank_boards([1, rect.width.to_length(), rect.height.to_length()], states)?;
        self.copy_to(&mut boards, (&rect.x, &rect.y));
        Ok(PackedCells::new(boards, states, threads))
    }

    /// Visits the cells in pieces of up to 64×64, as `(x, y, plane, rows)` with `x` and `y` counted from
    /// `origin`. All the cells must lie within 2^61 of it.
    pub fn try_for_each_piece<L: Limits>(
        &self,
        origin: (&Int, &Int),
        limits: L,
        mut visit: impl FnMut(i64, i64, usize, &[u64]) -> Result<(), L::Error>,
    ) -> Result<(), L::Error> {
        let near = |offset: Int| offset.clamp_to(-(1 << 62), 1 << 62);
        let mut pieces = 0;
        let mut visit = |x, y, plane, rows: &[u64]| {
            pieces += 1;
            limits.poll(pieces).and_then(|()| visit(x, y, plane, rows))
        };
        match self {
            Self::Board(board) => {
                let (left, top) = (near(&board.x - origin.0), near(&board.y - origin.1));
                for (plane, bitmap) in board.planes().iter().enumerate() {
                    for y in (0..bitmap.height()).step_by(64) {
                        for x in (0..bitmap.width()).step_by(64) {
                            let mut rows = [0; 64];
                            (y..bitmap.height()).zip(&mut rows).for_each(|(y, row)| *row = bitmap.read(x, y));
                            if rows != [0; 64] {
                                visit(left + x as i64, top + y as i64, plane, &rows)?;
                            }
                        }
                    }
                }
            }
            Self::Tree(tree) => {
                for band in tree.bands(tree.frame()) {
                    for (x, leaf) in &band.nodes {
                        for (plane, rows) in leaf.planes().iter().enumerate() {
                            visit(near(x - origin.0), near(&band.y - origin.1), plane, &rows.map(u64::from))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    pub fn to_tree<L: Limits>(&self, limits: L) -> Result<Tree, L::Error> {
        match self {
            Self::Tree(tree) => Ok(tree.clone()),
            Self::Board(board) => {
                let mut builder = TreeBuilder::default();
                self.try_for_each_piece((&board.x, &board.y), limits, |x, y, plane, rows| {
                    builder.paste(x, y, plane, rows);
                    Ok(())
                })?;
                builder.finish(&board.x, &board.y, limits)
            }
        }
    }

    /// The work of going through all the cells once, to put them in another form.
    pub fn work_to_read(&self) -> Work {
        match self {
            Self::Board(board) => Work::of(Unit::BoardWord, 4 * board.bytes() / 8),
            Self::Tree(tree) => Work::of(Unit::TreeLeaf, tree.root.leaves().min(u32::MAX.into()) as usize),
        }
    }

    /// At most what [`Self::to_tree`] would allocate.
    pub fn bytes_as_tree(&self) -> usize {
        let Self::Board(board) = self else { return 0 };
        let area = board.area();
        let squares = (area.width() as u64).div_ceil(32) * (area.height() as u64).div_ceil(32);
        (squares.min(board.population()) as usize).saturating_mul(tree::bytes_per_leaf(board.planes().len()))
    }

    /// About what the cells take. A tree's shared leaves are counted each time, so it may take far less.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Board(board) => board.bytes(),
            Self::Tree(tree) => (tree.root.leaves() as usize).saturating_mul(tree::bytes_per_leaf(1)),
        }
    }

    /// The cells as a board of exactly `rect` and `planes`, which must hold them all. One that is so already
    /// is shared, not copied.
    pub fn to_board(&self, rect: &Rect, planes: usize, memory: usize) -> Result<Board> {
        if let Self::Board(board) = self
            && (board.rect(), board.planes().len()) == (rect.clone(), planes)
        {
            return Ok(board.clone());
        }
        let mut result = Board::blank(rect, planes, memory)?;

        match self {
            Self::Board(board) => {
                if let Some(area) = board.overlap(rect) {
                    let place = [&board.x + area.left - &rect.x, &board.y + area.top - &rect.y]
                        .map(|at| at.clamp_to(0, i64::MAX));
                    result.paste(board, area, place.into())?;
                }
            }
            Self::Tree(_) => {
                let bitmaps = result.planes_mut()?;
                self.try_for_each_piece((&rect.x, &rect.y), Stop::default(), |x, y, plane, rows| {
                    for (y, row) in (y..).zip(rows).filter(|(_, row)| **row != 0) {
                        let outside = (-x).max(0) as usize;
                        bitmaps[plane].write(x.max(0) as usize, y as usize, 32 - outside, row >> outside);
                    }
                    Ok(())
                })?;
            }
        }
        Ok(result)
    }

    /// The cells inside `rect`.
    pub fn clipped(&self, rect: &Rect) -> Result<Self> {
        Ok(match self {
            Self::Board(board) => match board.rect().intersection(rect) {
                Some(kept) => Self::Board(self.to_board(&kept, board.planes().len(), usize::MAX)?),
                None => Self::default(),
            },
            Self::Tree(tree) => Self::Tree(tree.clipped(rect, Stop::default())?),
        })
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        let Ok(are_equal) = self.equals(other, Unlimited);
        are_equal
    }
}
