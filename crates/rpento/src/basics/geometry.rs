//! Rectangles. x grows to the right and y grows downward.

use crate::basics::int::Int;

/// A rectangle of cells: the columns `x..x + width` of the rows `y..y + height`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Rect {
    /// The leftmost column.
    pub x: Int,
    /// The top row.
    pub y: Int,
    /// The number of columns.
    pub width: Int,
    /// The number of rows.
    pub height: Int,
}

impl Rect {
    /// The rectangle whose top-left cell is `(x, y)`.
    pub fn new(x: impl Into<Int>, y: impl Into<Int>, width: impl Into<Int>, height: impl Into<Int>) -> Self {
        Self { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }

    /// Whether the cell `(x, y)` is inside.
    pub fn contains(&self, x: impl Into<Int>, y: impl Into<Int>) -> bool {
        self.encloses(&Self::new(x, y, 1, 1))
    }

    pub(crate) fn between(left: Int, top: Int, right: Int, bottom: Int) -> Self {
        Self { width: right - &left, height: bottom - &top, x: left, y: top }
    }

    /// The first column past the rectangle.
    pub(crate) fn right(&self) -> Int {
        &self.x + &self.width
    }

    /// The first row past the rectangle.
    pub(crate) fn bottom(&self) -> Int {
        &self.y + &self.height
    }

    pub(crate) fn area(&self) -> Int {
        &self.width * &self.height
    }

    pub(crate) fn encloses(&self, other: &Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    pub(crate) fn intersection(&self, other: &Self) -> Option<Self> {
        let (left, top) = ((&self.x).max(&other.x).clone(), (&self.y).max(&other.y).clone());
        let shared =
            Self::between(left, top, self.right().min(other.right()), self.bottom().min(other.bottom()));
        (shared.width > 0 && shared.height > 0).then_some(shared)
    }

    /// The smallest rectangle around both.
    pub(crate) fn hull(&self, other: &Self) -> Self {
        let (left, top) = ((&self.x).min(&other.x).clone(), (&self.y).min(&other.y).clone());
        Self::between(left, top, self.right().max(other.right()), self.bottom().max(other.bottom()))
    }

    pub(crate) fn shifted(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Self {
        Self::new(&self.x + dx, &self.y + dy, &self.width, &self.height)
    }

    /// The rectangle with `margin` more cells on every side.
    pub(crate) fn grown(&self, margin: impl Into<Int>) -> Self {
        let margin = margin.into();
        Self::between(&self.x - &margin, &self.y - &margin, self.right() + &margin, self.bottom() + &margin)
    }
}

/// A rectangle in machine integers, for work inside one board or one set of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub left: i64,
    pub top: i64,
    /// The first column past the area.
    pub right: i64,
    /// The first row past the area.
    pub bottom: i64,
}

impl Area {
    pub fn new(left: i64, top: i64, width: i64, height: i64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// The part of `rect` that lies in `self`.
    pub fn clip(&self, rect: &Rect) -> Option<Self> {
        self.intersection(&Self {
            left: rect.x.clamp_to(self.left, self.right),
            top: rect.y.clamp_to(self.top, self.bottom),
            right: rect.right().clamp_to(self.left, self.right),
            bottom: rect.bottom().clamp_to(self.top, self.bottom),
        })
    }

    pub fn width(&self) -> i64 {
        self.right - self.left
    }

    pub fn height(&self) -> i64 {
        self.bottom - self.top
    }

    pub fn contains(&self, x: i64, y: i64) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (shared.left < shared.right && shared.top < shared.bottom).then_some(shared)
    }

    /// The smallest area around both.
    pub fn hull(&self, other: &Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The area with x and y exchanged.
    pub fn transposed(&self) -> Self {
        Self::new(self.top, self.left, self.height(), self.width())
    }

    /// Cuts it into tiles of this size, in reading order. Those on the right and at the bottom may be smaller.
    pub fn tiles(self, width: i64, height: i64) -> impl Iterator<Item = Self> {
        // A step may be more than a `usize` of 32 bits holds.
        let starts = |first: i64, end: i64, step: i64| {
            std::iter::successors(Some(first), move |start| start.checked_add(step))
                .take_while(move |&start| start < end)
        };
        assert!(width > 0 && height > 0, "a tile has cells");
        let corners = starts(self.top, self.bottom, height)
            .flat_map(move |y| starts(self.left, self.right, width).map(move |x| (x, y)));
        corners.filter_map(move |(x, y)| Self::new(x, y, width, height).intersection(&self))
    }

    /// Cuts it into strips of at most so many `cells`, in reading order. `cells` must be 64 or more. A strip is some
    /// whole rows, unless one row is too long. Then each row is cut at multiples of 64.
    pub fn strips(self, cells: i64) -> impl Iterator<Item = Self> {
        if self.width() > cells {
            return self.tiles(cells / 64 * 64, 1);
        }
        let width = self.width().max(1);
        self.tiles(width, cells / width)
    }

    pub fn shifted(&self, dx: i64, dy: i64) -> Self {
        Self::new(self.left + dx, self.top + dy, self.width(), self.height())
    }

    /// The area with `margin` more cells on every side.
    pub fn grown(&self, margin: i64) -> Self {
        Self::new(
            self.left - margin,
            self.top - margin,
            self.width() + 2 * margin,
            self.height() + 2 * margin,
        )
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        Self::new(area.left, area.top, area.width(), area.height())
    }
}
