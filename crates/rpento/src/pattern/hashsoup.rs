//! The soups of Adam P. Goucher's Catagolue: 16×16 cells from a SHA-256 digest, copied by a symmetry.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::Pattern;
use crate::error::{Error, Result, excerpt};

/// One of Catagolue's sixteen symmetries, such as `C1` (none), `C2_4` or `D8_1`. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symmetry(usize);

/// A copy of the digest's cells exchanges x and y if it has `SWAP`, and is then flipped.
const SWAP: u8 = 1;
const FLIP_X: u8 = 2;
const FLIP_Y: u8 = 4;
const TURN: u8 = FLIP_X | FLIP_Y;

const C2: &[u8] = &[0, TURN];
const C4: &[u8] = &[0, TURN, SWAP | FLIP_X, SWAP | FLIP_Y];
const D4: &[u8] = &[0, TURN, FLIP_X, FLIP_Y];
const DIAGONALS: [&[u8]; 2] =
    [&[0, TURN, SWAP, SWAP | TURN], &[FLIP_X, FLIP_Y, SWAP | FLIP_X, SWAP | FLIP_Y]];
const D8: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];

/// A name, the copies of the cells above and of those below the diagonal (on which are both), and whether
/// flips in x and in y are about the edge of the first cell rather than its middle.
type Recipe = (&'static str, [&'static [u8]; 2], [bool; 2]);

const RECIPES: [Recipe; 16] = [
    ("C1", [&[0]; 2], [false, false]),
    ("C2_1", [C2; 2], [false, false]),
    ("C2_2", [C2; 2], [false, true]),
    ("C2_4", [C2; 2], [true, true]),
    ("C4_1", [C4; 2], [false, false]),
    ("C4_4", [C4; 2], [true, true]),
    ("D2_+1", [&[0, FLIP_Y]; 2], [false, false]),
    ("D2_+2", [&[0, FLIP_Y]; 2], [false, true]),
    ("D2_x", [&[0, SWAP], &[]], [false, false]),
    ("D4_+1", [D4; 2], [false, false]),
    ("D4_+2", [D4; 2], [true, false]),
    ("D4_+4", [D4; 2], [true, true]),
    ("D4_x1", DIAGONALS, [false, false]),
    ("D4_x4", DIAGONALS, [true, true]),
    ("D8_1", [D8, &[]], [false, false]),
    ("D8_4", [D8, &[]], [true, true]),
];

impl Symmetry {
    /// No symmetry.
    pub const C1: Self = Self(0);

    /// All sixteen.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..RECIPES.len()).map(Self)
    }

    /// The 32 rows of the soup for `text`. The cell (0, 0) is bit 16 of row 16.
    pub(crate) fn soup(self, text: &str) -> [u64; 32] {
        let (name, [above, below], mut about_edge) = RECIPES[self.0];
        // Catagolue's seeds that start like this have the other axis.
        if name == "C2_2" && text.starts_with("l_") {
            about_edge.reverse();
        }
        let mut rows = [0; 32];
        for (y, &pair) in Sha256::digest(text).as_chunks().0.iter().enumerate() {
            for x in crate::bits::ones(u16::from_be_bytes(pair).reverse_bits().into()) {
                for copy in above.iter().filter(|_| x >= y).chain(below.iter().filter(|_| x <= y)) {
                    let (x, y) = if copy & SWAP == 0 { (x, y) } else { (y, x) };
                    let place = |at: usize, flip: u8, about_edge: bool| {
                        if copy & flip == 0 { 16 + at } else { 16 - at - usize::from(about_edge) }
                    };
                    rows[place(y, FLIP_Y, about_edge[1])] |= 1 << place(x, FLIP_X, about_edge[0]);
                }
            }
        }
        rows
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RECIPES.iter().position(|(name, ..)| text.eq_ignore_ascii_case(name)).map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "unknown symmetry '{}'; use {}",
                excerpt(text),
                RECIPES.map(|(name, ..)| name).join(", ")
            ))
        })
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(RECIPES[self.0].0)
    }
}

impl Pattern {
    /// Catagolue's soup for `text`, on the infinite plane, under Life. The 16×16 cells from (0, 0) are the SHA-256
    /// of `text`, two bytes a row, high bit first. Their copies under `symmetry` lie to the left and above.
    pub fn hashsoup(symmetry: Symmetry, text: &str) -> Self {
        let rows = (-16..).zip(symmetry.soup(text));
        Self::from_cells(rows.flat_map(|(y, row)| crate::bits::ones(row).map(move |x| (x as i64 - 16, y))))
    }
}
