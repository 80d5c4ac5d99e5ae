//! Bill Gosper's HashLife, with no tuning. It is fast where a pattern repeats itself, in space or in time.
//!
//! The plane is a quadtree: a square is four smaller squares, down to single cells. Two ideas do the rest.
//!
//! - **Hash-consing.** Each distinct square is stored once, so two squares are equal exactly when their ids are.
//! - **Memoisation.** Nothing travels faster than a cell a generation. So a square of side 4n decides its own centre,
//!   of side 2n, for up to n generations, whatever lies around it. That future is worked out once and remembered.
//!
//! ```
//! use std::collections::HashSet;
//! use rpento::{Rule, reference::hashlife};
//!
//! let glider = |at: i64| HashSet::from([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x + at, y + at)));
//! assert_eq!(hashlife::advance(&glider(0), &Rule::LIFE, 4_000_000_000_000)?, glider(1_000_000_000_000));
//! # Ok::<(), rpento::Error>(())
//! ```

use std::array;
use std::collections::{HashMap, HashSet};

use super::{AROUND, counts_without_b0};
use crate::rule::Counts;
use crate::{Error, Result, Rule};

/// Nothing is ever freed, so this bounds both the squares that are stored and the cells of the result.
const LIMIT: usize = 4_000_000;

/// The centre of a square of this level holds every cell that can be reached from an `i64` in a `u64` of generations.
/// Empty space costs almost nothing, so the tree starts at that size and never has to grow.
const ROOT_LEVEL: u32 = 67;

/// The `(x, y)` of the cells that are alive `generations` after `live`.
///
/// It fails under a B0 rule, if a cell of the result is outside `i64`'s range, and if the run needs more than
/// 4,000,000 distinct squares or ends with more than that many cells.
pub fn advance(live: &HashSet<(i64, i64)>, rule: &Rule, generations: u64) -> Result<HashSet<(i64, i64)>> {
    let mut tree = Quadtree::new(counts_without_b0(rule, "the plain HashLife")?, LIMIT);
    let corner = -side(ROOT_LEVEL) / 2;
    let cells = live.iter().map(|&(x, y)| (i128::from(x) - corner, i128::from(y) - corner));
    let root = tree.build(ROOT_LEVEL, cells.collect())?;

    let centre = tree.future(root, generations.into())?;
    if tree.squares[centre].population > LIMIT {
        return Err(Error::too_large(format!("the result has over {LIMIT} live cells")));
    }
    let mut result = HashSet::new();
    tree.list_cells(centre, corner / 2, corner / 2, &mut result)?;
    Ok(result)
}

/// A square's place in [`Quadtree::squares`].
type Id = usize;

/// The only two squares of level 0.
const DEAD: Id = 0;
const ALIVE: Id = 1;

/// N×N squares of one size, indexed as `[row][column]`.
type SquareArray<const N: usize> = [[Id; N]; N];

#[derive(Clone, Copy)]
struct Square {
    /// The square is 2^level cells wide.
    level: u32,
    /// These mean nothing at level 0.
    quadrants: SquareArray<2>,
    /// It stops at `usize::MAX`.
    population: usize,
}

struct Quadtree {
    rule: Counts,
    most_squares: usize,
    squares: Vec<Square>,
    /// The hash-consing table: the one square that has these quadrants.
    ids: HashMap<SquareArray<2>, Id>,
    /// The memo: the centre of a square after so many generations.
    futures: HashMap<(Id, i128), Id>,
}

impl Quadtree {
    fn new(rule: Counts, most_squares: usize) -> Self {
        let cell = |population| Square { level: 0, quadrants: [[DEAD; 2]; 2], population };
        let squares = vec![cell(0), cell(1)];
        Self { rule, most_squares, squares, ids: HashMap::new(), futures: HashMap::new() }
    }

    /// The square that has these quadrants. It is made only if it does not exist yet.
    fn join(&mut self, quadrants: SquareArray<2>) -> Result<Id> {
        if let Some(&id) = self.ids.get(&quadrants) {
            return Ok(id);
        }
        let id = self.squares.len();
        if id >= self.most_squares {
            return Err(Error::too_large(format!("the plain HashLife needs over {id} distinct squares")));
        }
        let level = self.squares[quadrants[0][0]].level + 1;
        let populations = quadrants.as_flattened().iter().map(|&quadrant| self.squares[quadrant].population);
        let population = populations.fold(0, usize::saturating_add);
        self.squares.push(Square { level, quadrants, population });
        self.ids.insert(quadrants, id);
        Ok(id)
    }

    /// The centre of a square after `generations`, which may be at most a quarter of the square's side.
    ///
    /// It goes in two stages. Each advances every 2×2 block of a grid by recursion, and keeps the blocks' centres:
    ///
    /// ```text
    /// a b c d
    /// e f g h        A B C
    /// i j k l   ->   D E F   ->   W X        A is the future centre of a b e f,
    /// m n o p        G H I        Y Z        and W is the future centre of A B D E
    /// ```
    fn future(&mut self, id: Id, generations: i128) -> Result<Id> {
        if let Some(&known) = self.futures.get(&(id, generations)) {
            return Ok(known);
        }
        let Square { level, quadrants, .. } = self.squares[id];
        let sixteen: SquareArray<4> =
            grid(|x, y| self.squares[quadrants[y / 2][x / 2]].quadrants[y % 2][x % 2]);
        let four = if generations == 0 {
            block(&sixteen, 1, 1)
        } else if level == 2 {
            grid(|x, y| self.next_cell(&sixteen, x + 1, y + 1))
        } else {
            // A block is half as wide as this square, so one stage can go at most half as far.
            let first_stage = generations.min(side(level) / 8);
            let nine: SquareArray<3> = self.advance_blocks(&sixteen, first_stage)?;
            self.advance_blocks(&nine, generations - first_stage)?
        };
        let centre = self.join(four)?;
        self.futures.insert((id, generations), centre);
        Ok(centre)
    }

    /// The future centre of each 2×2 block of `before`. M is one less than N.
    fn advance_blocks<const N: usize, const M: usize>(
        &mut self,
        before: &SquareArray<N>,
        generations: i128,
    ) -> Result<SquareArray<M>> {
        let mut after = [[DEAD; M]; M];
        for (y, row) in after.iter_mut().enumerate() {
            for (x, centre) in row.iter_mut().enumerate() {
                let square = self.join(block(before, x, y))?;
                *centre = self.future(square, generations)?;
            }
        }
        Ok(after)
    }

    /// The base case, and the only use of the rule: the next state of an inner cell of a 4×4 square.
    fn next_cell(&self, cells: &SquareArray<4>, x: usize, y: usize) -> Id {
        let is_alive = |dx, dy| cells[y.wrapping_add_signed(dy)][x.wrapping_add_signed(dx)] == ALIVE;
        let neighbours = AROUND.iter().filter(|&&(dx, dy)| is_alive(dx, dy)).count();
        if self.rule.lives(is_alive(0, 0), neighbours as u32) { ALIVE } else { DEAD }
    }

    /// The square of this level that holds `cells`, which are counted from its top-left corner.
    fn build(&mut self, level: u32, cells: Vec<(i128, i128)>) -> Result<Id> {
        if level == 0 {
            return Ok(if cells.is_empty() { DEAD } else { ALIVE });
        }
        if cells.is_empty() {
            let empty = self.build(level - 1, cells)?;
            return self.join([[empty; 2]; 2]);
        }
        let half = side(level) / 2;
        let mut quadrants = [[DEAD; 2]; 2];
        for (column, row) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let inside = cells.iter().filter(|&(x, y)| (x / half, y / half) == (column, row));
            let inside = inside.map(|(x, y)| (x % half, y % half)).collect();
            quadrants[row as usize][column as usize] = self.build(level - 1, inside)?;
        }
        self.join(quadrants)
    }

    /// Adds to `live` the cells of a square whose top-left corner is at `(left, top)`.
    fn list_cells(&self, id: Id, left: i128, top: i128, live: &mut HashSet<(i64, i64)>) -> Result<()> {
        let Square { level, quadrants, population } = self.squares[id];
        if id == ALIVE {
            let (Ok(x), Ok(y)) = (i64::try_from(left), i64::try_from(top)) else {
                return Err(Error::too_large(format!("the cell at ({left}, {top}) is past the end of i64")));
            };
            live.insert((x, y));
        } else if population > 0 {
            let half = side(level) / 2;
            for (y, row) in [top, top + half].into_iter().zip(quadrants) {
                for (x, quadrant) in [left, left + half].into_iter().zip(row) {
                    self.list_cells(quadrant, x, y, live)?;
                }
            }
        }
        Ok(())
    }
}

fn side(level: u32) -> i128 {
    1 << level
}

/// The grid that has `square(x, y)` in column `x` of row `y`.
fn grid<const N: usize>(square: impl Fn(usize, usize) -> Id) -> SquareArray<N> {
    array::from_fn(|y| array::from_fn(|x| square(x, y)))
}

/// The 2×2 block of `squares` whose top-left corner is at `(left, top)`.
fn block<const N: usize>(squares: &SquareArray<N>, left: usize, top: usize) -> SquareArray<2> {
    grid(|x, y| squares[top + y][left + x])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::reference::set;
    use crate::testing::Random;

    const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

    fn glider_at(at: i64) -> HashSet<(i64, i64)> {
        GLIDER.into_iter().map(|(x, y)| (x + at, y + at)).collect()
    }

    #[test]
    fn agrees_with_the_set_at_each_generation() {
        let mut random = Random::new(2);
        for case in 0..12 {
            let rule = if case < 3 { Rule::LIFE } else { random.counts_rule(false) };
            // The cells straddle the middle of the root, or lie near an end of the range.
            let corner = random.pick(&[-4, 1000, i64::MIN + 40, i64::MAX - 50]);
            let mut coordinate = || corner + random.below(8) as i64;
            let start: HashSet<_> = (0..5 * case).map(|_| (coordinate(), coordinate())).collect();
            let mut expected = start.clone();
            for generations in 0..=18 {
                assert_eq!(advance(&start, &rule, generations).unwrap(), expected, "{rule} {generations}");
                expected = set::step(&expected, &rule).unwrap();
            }
        }
    }

    #[test]
    fn takes_the_largest_count() {
        let almost = advance(&glider_at(i64::MIN), &Rule::LIFE, u64::MAX).unwrap();
        assert_eq!(set::step(&almost, &Rule::LIFE).unwrap(), glider_at(i64::MIN + (1 << 62)));
    }

    #[test]
    fn says_what_it_cannot_do() {
        let refusal = |start: i64, rule: &str, generations: u64| {
            advance(&glider_at(start), &rule.parse().unwrap(), generations).unwrap_err()
        };
        assert_eq!(refusal(0, "B03/S23", 1).kind(), ErrorKind::Unsupported);
        assert_eq!(refusal(0, "B2/S34H", 1).kind(), ErrorKind::Unsupported);
        assert!(refusal(i64::MAX - 2, "Life", 4).to_string().contains("past the end of i64"));
        assert!(refusal(0, "B12345678/S012345678", u64::MAX).to_string().contains("over 4000000 live cells"));

        let mut small = Quadtree::new("Seeds".parse::<Rule>().unwrap().counts().unwrap(), 1000);
        let cells = GLIDER.map(|(x, y)| (i128::from(x) + 500, i128::from(y) + 500));
        let root = small.build(10, cells.to_vec()).unwrap();
        assert!(small.future(root, 256).unwrap_err().to_string().contains("over 1000 distinct squares"));
    }
}
