//! Proving that a square holds nothing but ships, on lanes that never touch.
//!
//! A ship keeps to its *lanes*, which are the lines of cells along its *axis* of travel. The lanes that a square's cells
//! use fall into *bands*, with so many empty lanes between them that no cell has a neighbour in two:
//!
//! ```text
//! \ \ \ \ . . . . \ \ \ \        two bands on the falling diagonal
//!  \ o \ \ . . . . \ o o o
//!   \ \ o \ . . . . o \ \ \      the first is going forward, and the second backward
//!    o o o \ . . . . \ o \ \
//! ```
//!
//! No ship is looked for by its shape. The square is run for 4 generations, which spoils a border of 4 cells, and each band
//! is compared with itself moved by one ship's stride. If every band has moved so, one way or the other, the square is a
//! *road*, and its future is known for as far as the light cone reaches:
//!
//! 1. In those 4 generations no cell saw two bands, so each band did just what it would do alone.
//! 2. A rule is the same everywhere. So a band that has only moved will move in the same way in the next 4 generations,
//!    with another 4 cells of border spoilt.
//! 3. To move along the axis changes no cell's lane. So the bands are still apart, and the argument goes round again.
//!
//! This holds under any two-state rule of range 1 without B0. The strides are those of Life's glider, at c/4, and of its
//! three small orthogonal spaceships, at c/2.

use crate::kernel::Window;

/// The generations after which a ship must have its first shape again.
pub(super) const PERIOD: usize = 4;

/// A square with more bands than this is taken to be no road, so that a bit for each fits in a `u32`.
const MOST_BANDS: usize = 32;

/// The cells to the right and down that a ship moves in a [`PERIOD`].
pub(super) type Velocity = (isize, isize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Axis {
    Falling,
    Rising,
    Across,
    Down,
}

impl Axis {
    const ALL: [Self; 4] = [Self::Falling, Self::Rising, Self::Across, Self::Down];

    fn forward(self) -> Velocity {
        match self {
            Self::Falling => (1, 1),
            Self::Rising => (1, -1),
            Self::Across => (2, 0),
            Self::Down => (0, 2),
        }
    }

    /// Two cells whose lanes differ by more than this have no neighbour in common.
    fn reach(self) -> u32 {
        if matches!(self, Self::Falling | Self::Rising) { 4 } else { 2 }
    }

    /// The lane of the cell `(x, y)` in a square whose `last` column and row are given. The first lane is 0.
    ///
    /// It also gives what to add to the lanes of a part of a square, if the part starts at `(x, y)` and `last` is the
    /// difference of their sides. The top-right quarter of a square of 128 adds `lane(64, 0, 64)`, which is 128 on the
    /// falling diagonal.
    pub fn lane(self, x: u32, y: u32, last: u32) -> u32 {
        match self {
            Self::Falling => x + (last - y),
            Self::Rising => x + y,
            Self::Across => y,
            Self::Down => x,
        }
    }

    /// A bit for each lane in which a window has some of these `cells`.
    fn lanes_of(self, cells: &Window) -> u128 {
        let lanes_in_row = |(y, &row): (u32, &u64)| {
            u128::from(if self == Self::Across { u64::from(row != 0) } else { row }) << self.lane(0, y, 63)
        };
        (0..).zip(cells).map(lanes_in_row).fold(0, |all, lanes| all | lanes)
    }

    /// The cells of a window's row `y` that are in these `lanes`.
    pub fn cells_in(self, lanes: u128, y: u32) -> u64 {
        let cells = (lanes >> self.lane(0, y, 63)) as u64;
        if self == Self::Across { (cells & 1).wrapping_neg() } else { cells }
    }
}

/// The lanes from `first` to `last`, and the ways in which their cells may be going. That is both ways if they are too
/// near the square's border to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Band {
    pub axis: Axis,
    pub first: u32,
    pub last: u32,
    pub may_go_forward: bool,
    pub may_go_backward: bool,
}

impl Band {
    /// The same band in a larger square, of which its own is the part that starts at `(x, y)`.
    pub fn placed(self, x: u32, y: u32, difference_of_sides: u32) -> Self {
        let offset = self.axis.lane(x, y, difference_of_sides);
        Self { first: self.first + offset, last: self.last + offset, ..self }
    }

    /// Whether some cell could have a neighbour in both.
    pub fn touches(&self, other: &Self) -> bool {
        let reach = self.axis.reach();
        self.axis == other.axis && self.first <= other.last + reach && other.first <= self.last + reach
    }

    /// A bit for each of its lanes, if it is in a window.
    pub fn lanes(&self) -> u128 {
        (u128::MAX >> (127 - self.last)) & (u128::MAX << self.first)
    }

    pub fn pack(self) -> [u32; 3] {
        let ways = u32::from(self.may_go_forward) << 1 | u32::from(self.may_go_backward);
        [self.first, self.last, (self.axis as u32) << 2 | ways]
    }

    pub fn unpack([first, last, kind]: [u32; 3]) -> Self {
        let axis = Axis::ALL[kind as usize >> 2 & 3];
        Self { axis, first, last, may_go_forward: kind & 2 != 0, may_go_backward: kind & 1 != 0 }
    }
}

/// The bands of a square that is not empty, in order, for each axis along which it is a road. There may be none, and there
/// are several only if the square holds no whole ship.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Road(pub Vec<Band>);

impl Road {
    /// From a window in each generation of a period. `phases[n]` is dead within `n` cells of the border.
    pub fn of_window(phases: &[Window; PERIOD + 1]) -> Self {
        let mut bands = Vec::new();
        let used: Window = std::array::from_fn(|y| phases.iter().fold(0, |any, phase| any | phase[y]));
        for axis in Axis::ALL {
            let (dx, dy) = axis.forward();
            let [not_forward, not_backward] =
                [(dx, dy), (-dx, -dy)].map(|velocity| differences(&phases[0], &phases[PERIOD], velocity));
            // This only saves time: most windows have a cell that fits neither way.
            if not_forward.iter().zip(&not_backward).any(|(a, b)| a & b != 0) {
                continue;
            }
            let [not_forward, not_backward] = [not_forward, not_backward].map(|cells| axis.lanes_of(&cells));
            let mut lanes = axis.lanes_of(&used);
            while lanes != 0 {
                let lane = lanes.trailing_zeros();
                let [may_go_forward, may_go_backward] =
                    [not_forward, not_backward].map(|not| not >> lane & 1 == 0);
                bands.push(Band { axis, first: lane, last: lane, may_go_forward, may_go_backward });
                lanes &= lanes - 1;
            }
        }
        Self::merged(bands)
    }

    /// Joins the `bands` that touch, and leaves out each axis on which one can then go neither way.
    pub fn merged(mut bands: Vec<Band>) -> Self {
        bands.sort_unstable_by_key(|band| (band.axis, band.first));
        bands.dedup_by(|next, band| {
            if !band.touches(next) {
                return false;
            }
            band.last = band.last.max(next.last);
            band.may_go_forward &= next.may_go_forward;
            band.may_go_backward &= next.may_go_backward;
            true
        });
        let mut is_blocked = [false; 4];
        for band in &bands {
            is_blocked[band.axis as usize] |= !band.may_go_forward && !band.may_go_backward;
        }
        bands.retain(|band| !is_blocked[band.axis as usize]);
        if bands.len() > MOST_BANDS { Self::default() } else { Self(bands) }
    }

    /// Its bands, an axis at a time.
    fn axes(&self) -> impl Iterator<Item = &[Band]> {
        self.0.chunk_by(|a, b| a.axis == b.axis)
    }

    /// The velocity of all its cells if they have one, and whether that is the backward one of its axis.
    pub fn one_way(&self) -> Option<(Velocity, bool)> {
        self.axes().find_map(|bands| {
            let (dx, dy) = bands[0].axis.forward();
            if bands.iter().all(|band| band.may_go_forward) {
                Some(((dx, dy), false))
            } else {
                bands.iter().all(|band| band.may_go_backward).then_some(((-dx, -dy), true))
            }
        })
    }

    /// Those bands of its first axis that can only be going backward.
    pub fn oncoming(&self) -> Vec<Band> {
        self.axes().take(1).flatten().filter(|band| !band.may_go_forward).copied().collect()
    }

    /// Whether two roads in one square have an axis in common on which they never touch.
    pub fn passes(&self, other: &Self) -> bool {
        self.axes().any(|own| {
            other.0.iter().any(|band| band.axis == own[0].axis)
                && !own.iter().any(|band| other.0.iter().any(|others| band.touches(others)))
        })
    }
}

/// The cells, apart from the spoilt border, in which `later` is not `first` moved by `(dx, dy)`.
fn differences(first: &Window, later: &Window, (dx, dy): Velocity) -> Window {
    const UNSPOILT: u64 = u64::MAX >> (2 * PERIOD) << PERIOD;
    let mut differences = [0; 64];
    for y in PERIOD..64 - PERIOD {
        // What goes round the end of a row lands in the border.
        let moved = first[y.wrapping_add_signed(-dy)].rotate_left(dx.rem_euclid(64) as u32);
        differences[y] = (later[y] ^ moved) & UNSPOILT;
    }
    differences
}
