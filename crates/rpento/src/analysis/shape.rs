//! Small patterns as sorted lists of cells.

use crate::geometry::Area;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Lists of these sort into reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cell {
    pub y: i64,
    pub x: i64,
    pub state: u8,
}

impl Cell {
    pub fn shifted(self, dx: i64, dy: i64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }
}

/// The cells, counted from the corner of their bounding box, unless they are too far apart for that.
pub(super) fn cells_of(pattern: &Pattern) -> Option<Vec<Cell>> {
    let Some(bounds) = pattern.bounding_box() else { return Some(Vec::new()) };
    let near = |offset: crate::Int| offset.to_i64().filter(|&offset| offset < 1 << 60);
    pattern
        .cells()
        .map(|(x, y, state)| Some(Cell { x: near(x - &bounds.x)?, y: near(y - &bounds.y)?, state }))
        .collect()
}

/// The rectangle around `cells`, of which there must be some.
pub(super) fn bounds(cells: &[Cell]) -> Area {
    let around = |cell: &Cell| Area::new(cell.x, cell.y, 1, 1);
    cells.iter().map(around).reduce(|all, one| all.hull(&one)).expect("an object has cells")
}

/// How far the sorted cells `from` must move to be `to`, if they can.
pub(super) fn displacement(from: &[Cell], to: &[Cell]) -> Option<(i64, i64)> {
    let (dx, dy) = (to.first()?.x - from.first()?.x, to.first()?.y - from.first()?.y);
    from.iter().map(|cell| cell.shifted(dx, dy)).eq(to.iter().copied()).then_some((dx, dy))
}

/// One of the eight symmetries of the square. Bit 0 exchanges x and y, and bits 1 and 2 then flip them.
#[derive(Clone, Copy)]
pub(super) struct Orientation(u8);

impl Orientation {
    pub fn apply(self, (x, y): (i64, i64)) -> (i64, i64) {
        let (x, y) = if self.0 & 1 == 0 { (x, y) } else { (y, x) };
        (if self.0 & 2 == 0 { x } else { -x }, if self.0 & 4 == 0 { y } else { -y })
    }

    /// Those in which an object is still the same object under `rule`.
    pub fn all_under(rule: &Rule) -> Vec<Self> {
        let keeps_the_rule = |orientation: &Self| {
            rule.is_unchanged_by(|dx, dy| {
                let (dx, dy) = orientation.apply((dx.into(), dy.into()));
                (dx as i32, dy as i32)
            })
        };
        (0..8).map(Self).filter(keeps_the_rule).collect()
    }
}

/// Disjoint sets of the numbers below some bound.
#[derive(Clone)]
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(bound: usize) -> Self {
        Self((0..bound as u32).collect())
    }

    /// The lowest member of the set.
    pub fn find(&mut self, member: usize) -> usize {
        let mut at = member;
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// For each member the number of its set, counting the sets from 0, and how many sets there are.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // A member's link is to a lower one, which by then holds its set's number.
        for member in 0..self.0.len() {
            let link = self.0[member] as usize;
            self.0[member] = if link == member { count } else { self.0[link] };
            count += u32::from(link == member);
        }
        (self.0, count as usize)
    }
}
