//! The soups of Adam P. Goucher's Catagolue: 16×16 cells from a SHA-256 digest, copied by a symmetry.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::Pattern;
use crate::basics::{Error, Result, excerpt};
use crate::rule::Rule;

/// One of Catagolue's sixteen symmetries, such as `C1` (none), `C2_4` or `D8_1`, or one of its oblongs, which have no
/// symmetry: `8x32`, `4x64`, `2x128` and `1x256`, in rows by columns. It parses from its name.
///
/// Each `i` before the name *inflates* the soup, so that every cell becomes 2×2. An ending such as `_30pct` gives it
/// [another density](Self::with_density).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symmetry {
    /// An index of [`RECIPES`].
    recipe: u8,
    inflations: u8,
    /// In ten-thousandths, unless it is a half.
    density: Option<u16>,
}

/// An inflated soup is then still no more than 256 cells across, unless it is an oblong.
const MOST_INFLATIONS: usize = 3;

const WHOLE_DENSITY: u32 = 10_000;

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

/// The oblongs follow the squares, each twice as wide as the one before.
const SQUARES: usize = 16;

const RECIPES: [Recipe; 20] = [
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
    ("8x32", [&[0]; 2], [false, false]),
    ("4x64", [&[0]; 2], [false, false]),
    ("2x128", [&[0]; 2], [false, false]),
    ("1x256", [&[0]; 2], [false, false]),
];

impl Symmetry {
    /// No symmetry.
    pub const C1: Self = Self::plain(0);

    const fn plain(recipe: usize) -> Self {
        Self { recipe: recipe as u8, inflations: 0, density: None }
    }

    /// All sixteen symmetries of the square soups.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SQUARES).map(Self::plain)
    }

    /// The same soups, in which a cell is alive with this probability, rounded to four places.
    ///
    /// Catagolue has only the density of a half. For any other, cell i is alive if the 16-bit number i is under that share
    /// of 2^16. The numbers are big-endian, and come from the SHA-256 of the soup's text followed by `:0`, and so on to `:15`.
    pub fn with_density(self, density: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("a density is from 0 to 1, not {density}")));
        }
        let parts = (density * f64::from(WHOLE_DENSITY)).round() as u16;
        Ok(Self { density: (u32::from(parts) != WHOLE_DENSITY / 2).then_some(parts), ..self })
    }

    fn recipe(self) -> Recipe {
        RECIPES[usize::from(self.recipe)]
    }

    /// Whether each of the 256 cells of the soup for `text` is alive, from the high bit of the first byte on.
    fn bits(self, text: &str) -> [u8; 32] {
        let Some(density) = self.density else { return Sha256::digest(text).into() };
        let mut bits = [0; 32];
        for (block, bytes) in bits.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let digest = Sha256::digest(format!("{text}:{block}"));
            let is_alive = |&pair: &[u8; 2]| {
                u32::from(u16::from_be_bytes(pair)) * WHOLE_DENSITY < u32::from(density) << 16
            };
            *bytes = digest
                .as_chunks()
                .0
                .iter()
                .fold(0u16, |row, pair| row << 1 | u16::from(is_alive(pair)))
                .to_be_bytes();
        }
        bits
    }

    /// The `(x, y)` of the live cells of the soup for `text`. One that is on an axis may come more than once.
    pub(crate) fn soup(self, text: &str) -> Vec<(i64, i64)> {
        let doubled = |(x, y): (i64, i64)| {
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| (2 * x + right, 2 * y + down))
        };
        (0..self.inflations)
            .fold(self.before_inflation(text), |cells, _| cells.into_iter().flat_map(doubled).collect())
    }

    fn before_inflation(self, text: &str) -> Vec<(i64, i64)> {
        let (name, [above, below], mut about_edge) = self.recipe();
        // Catagolue's seeds that start like this have the other axis.
        if name == "C2_2" && text.starts_with("l_") {
            about_edge.reverse();
        }
        let (width_log2, mut bits) =
            (4 + (usize::from(self.recipe) + 1).saturating_sub(SQUARES), Vec::with_capacity(256));
        for (word, &bytes) in self.bits(text).as_chunks().0.iter().enumerate() {
            let indices = crate::basics::bits::ones(u64::from_be_bytes(bytes).reverse_bits())
                .map(|bit| (64 * word + bit) as i64);
            bits.extend(indices.map(|index| (index & ((1 << width_log2) - 1), index >> width_log2)));
        }
        if above == [0] {
            return bits;
        }
        let copied = |(x, y): (i64, i64), copy: u8| {
            let (x, y) = if copy & SWAP == 0 { (x, y) } else { (y, x) };
            let place = |at: i64, flip: u8, about_edge: bool| {
                if copy & flip == 0 { at } else { -at - i64::from(about_edge) }
            };
            (place(x, FLIP_X, about_edge[0]), place(y, FLIP_Y, about_edge[1]))
        };
        let copies = |(x, y): (i64, i64)| {
            let copies = above.iter().filter(move |_| x >= y).chain(below.iter().filter(move |_| x <= y));
            copies.map(move |&copy| copied((x, y), copy))
        };
        bits.into_iter().flat_map(copies).collect()
    }

    /// The same soup as lifelib lays it out, which is in a mirror. It also transposes the usual `C2_2`.
    pub(crate) fn lifelibs_soup(self, text: &str) -> Vec<(i64, i64)> {
        let is_transposed = self.recipe().0 == "C2_2" && !text.starts_with("l_");
        let placed = |(x, y): (i64, i64)| if is_transposed { (-1 - y, x) } else { (-1 - x, y) };
        self.soup(text).into_iter().map(placed).collect()
    }

    /// Whether `rule` can tell a soup from a turn or a reflection of it. If so, only [lifelib's](Self::lifelibs_soup)
    /// layout gives the results that Catagolue has.
    pub(crate) fn layout_matters_to(rule: &Rule) -> bool {
        rule.is_hexagonal() || !rule.is_unchanged_by(|x, y| (-x, y)) || !rule.is_unchanged_by(|x, y| (y, x))
    }

    /// Fails unless a soup keeps this symmetry as it evolves under `rule`.
    pub(crate) fn check(self, rule: &Rule) -> Result<()> {
        if self.is_kept_by(rule) {
            return Ok(());
        }
        let kept = (0..RECIPES.len()).map(Self::plain).filter(|symmetry| symmetry.is_kept_by(rule));
        Err(Error::invalid(format!(
            "{} has no soups of the symmetry {self}; use {}",
            excerpt(&rule.to_string()),
            Vec::from_iter(kept.map(|symmetry| symmetry.to_string())).join(", ")
        )))
    }

    fn is_kept_by(self, rule: &Rule) -> bool {
        let (name, [copies, _], _) = self.recipe();
        // On hexagons the centres of C2_2 and C2_4 are both the middle of an edge, and Catagolue has only the second.
        if name == "C2_2" && rule.is_hexagonal() {
            return false;
        }
        // The first copy is the soup itself.
        copies[1..].iter().all(|&copy| {
            let sign = |flip: u8| if copy & flip == 0 { 1 } else { -1 };
            rule.is_unchanged_by(|x, y| {
                // Seen in lifelib's mirror, an exchange of x and y is about the other diagonal.
                let (x, y) = if copy & SWAP == 0 { (x, y) } else { (-y, -x) };
                (sign(FLIP_X) * x, sign(FLIP_Y) * y)
            })
        })
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            let names = RECIPES.map(|(name, ..)| name).join(", ");
            Error::invalid(format!(
                "unknown symmetry '{}'; use {names}, with up to three i before it to inflate it",
                excerpt(text)
            ))
        };
        let percentage = text.strip_suffix("pct").and_then(|rest| rest.rsplit_once('_'));
        let inflated = percentage.map_or(text, |(inflated, _)| inflated);
        let name = inflated.trim_start_matches('i');
        let recipe = RECIPES.iter().position(|(known, ..)| name.eq_ignore_ascii_case(known));
        let inflations = inflated.len() - name.len();
        let plain = Self::plain(recipe.filter(|_| inflations <= MOST_INFLATIONS).ok_or_else(unknown)?);
        let percentage =
            percentage.map_or(Ok(50.0), |(_, number)| number.parse::<f64>()).map_err(|_| unknown())?;
        Self { inflations: inflations as u8, ..plain }.with_density(percentage / 100.0)
    }
}

impl serde::Serialize for Symmetry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", "i".repeat(self.inflations.into()), self.recipe().0)?;
        self.density.map_or(Ok(()), |parts| write!(f, "_{}pct", f64::from(parts) / 100.0))
    }
}

impl Pattern {
    /// Catagolue's soup for `text`, on the infinite plane, under Life. The 16×16 cells from (0, 0) are the SHA-256
    /// of `text`, two bytes a row, high bit first. Their copies under `symmetry` lie to the left and above.
    /// An oblong has the same bits in longer rows.
    pub fn hashsoup(symmetry: Symmetry, text: &str) -> Self {
        Self::from_cells(symmetry.soup(text))
    }
}
