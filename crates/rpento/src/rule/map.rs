//! Two-state rules on the 3×3 square.
//!
//! A square of cells is a number of nine bits:
//!
//! ```text
//! 8 7 6      NW N NE
//! 5 4 3      W  C  E
//! 2 1 0      SW S SE
//! ```

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The `(dx, dy)` of each cell of the square, from bit 8 down to bit 0.
pub(crate) const OFFSETS: [(i32, i32); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The place of the centre in [`OFFSETS`].
pub(crate) const CENTRE_INDEX: usize = 4;

// The centre and the three neighbourhoods, each as a square.
pub(super) const CENTRE: usize = 0b000_010_000;
pub(super) const MOORE: usize = 0b111_101_111;
pub(super) const HEXAGONAL: usize = 0b110_101_011;
pub(super) const VON_NEUMANN: usize = 0b010_101_010;

/// A B/S rule. Bit `n` of each field stands for `n` live neighbours out of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Counts {
    pub birth: u16,
    pub survival: u16,
}

impl Counts {
    pub const LIFE: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    /// Whether a cell is alive in the next generation.
    #[inline]
    pub fn lives(self, alive: bool, neighbours: u32) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        counts >> neighbours & 1 == 1
    }

    /// Whether the centre of `square` is alive in the next generation.
    pub fn of_square(self, square: usize) -> bool {
        self.lives(square & CENTRE != 0, (square & MOORE).count_ones())
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |set: u16| -> String {
            (0..=8).filter(|count| set >> count & 1 == 1).map(|count: u8| char::from(b'0' + count)).collect()
        };
        write!(f, "B{}/S{}", digits(self.birth), digits(self.survival))
    }
}

/// A truth table: the next state of the centre for each of the 512 squares. It also serves as a set of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Map(pub [u64; 8]);

impl Map {
    pub const NONE: Self = Self([0; 8]);
    pub const ALL: Self = Self([!0; 8]);

    pub fn from_fn(lives: impl Fn(usize) -> bool) -> Self {
        let mut bits = [0; 8];
        for square in 0..512 {
            bits[square / 64] |= u64::from(lives(square)) << (square % 64);
        }
        Self(bits)
    }

    /// The squares whose numbers have this `bit` set.
    pub fn of_bit(bit: usize) -> Self {
        // Within a word the pattern is 0xaaaa... for bit 0, 0xcccc... for bit 1, and so on.
        Self(std::array::from_fn(|word| match bit.checked_sub(6) {
            None => !(u64::MAX / ((1 << (1 << bit)) + 1)),
            Some(bit_of_word) => (word as u64 >> bit_of_word & 1).wrapping_neg(),
        }))
    }

    pub fn get(&self, square: usize) -> bool {
        self.0[square / 64] >> (square % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The number of the square whose cells are `alive`.
    pub fn square(alive: impl Fn(i32, i32) -> bool) -> usize {
        OFFSETS.iter().fold(0, |square, &(dx, dy)| square << 1 | usize::from(alive(dx, dy)))
    }

    /// Whether the cell at `(dx, dy)` is alive in `square`.
    pub fn cell(square: usize, dx: i32, dy: i32) -> bool {
        square >> (4 - 3 * dy - dx) & 1 == 1
    }

    /// The `(dx, dy)` of the centre, and of each other cell that ever matters.
    pub fn neighbourhood(&self) -> Vec<(i32, i32)> {
        let matters = |&cell: &usize| cell == CENTRE_INDEX || self.toggled(cell) != *self;
        (0..9).filter(matters).map(|cell| OFFSETS[cell]).collect()
    }

    /// The table for squares in which one `cell` is toggled. Cells are numbered as in [`OFFSETS`].
    pub fn toggled(&self, cell: usize) -> Self {
        // Two squares that differ only in this cell are `distance` apart in the table, and they change places.
        let distance = 256 >> cell;
        Self(std::array::from_fn(|index| {
            if distance >= 64 {
                return self.0[index ^ (distance / 64)];
            }
            // This marks the lower of each pair: 0x5555... for a distance of 1, 0x3333... for 2, and so on.
            let lower = u64::MAX / ((1 << distance) + 1);
            let word = self.0[index];
            (word & lower) << distance | word >> distance & lower
        }))
    }

    /// The same rule with live and dead exchanged in what it reads, in what it writes, or both.
    pub fn inverted(&self, input: bool, output: bool) -> Self {
        Self::from_fn(|square| self.get(if input { square ^ 511 } else { square }) != output)
    }

    /// The same rule as counts, if only the number of neighbours matters.
    pub fn as_counts(&self) -> Option<Counts> {
        let mut counts = Counts { birth: 0, survival: 0 };
        for square in (0..512).filter(|&square| self.get(square)) {
            let set = if square & CENTRE == 0 { &mut counts.birth } else { &mut counts.survival };
            *set |= 1 << (square & MOORE).count_ones();
        }
        (Self::from(counts) == *self).then_some(counts)
    }
}

impl From<Counts> for Map {
    fn from(counts: Counts) -> Self {
        Self::from_fn(|square| counts.of_square(square))
    }
}

impl Not for Map {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

impl BitAnd for Map {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Map {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitXor for Map {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] ^ other.0[index]))
    }
}
