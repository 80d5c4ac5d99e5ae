//! The ways in which an object can have a symmetry in a box.
//!
//! A symmetry's centre may be on a cell or between two, and a mirror may lie either way. Each *placement* makes one choice
//! of those, and takes the largest part of the box that is symmetric about such a centre. Any object that fits in the box
//! and has the symmetry fits one of its placements.

use crate::basics::{Error, Result, excerpt};
use crate::rule::Rule;

type Motion = fn(i64, i64) -> (i64, i64);

const HALF_TURN: Motion = |x, y| (-x, -y);
const QUARTER_TURNS: [Motion; 2] = [|x, y| (-y, x), |x, y| (y, -x)];
const MIRRORS: [Motion; 2] = [|x, y| (-x, y), |x, y| (x, -y)];
const DIAGONALS: [Motion; 2] = [|x, y| (y, x), |x, y| (-y, -x)];

/// Each group with its own name, the start of its name in Catagolue, and its members but for the identity.
const GROUPS: [(&str, &str, &[Motion]); 10] = [
    ("C1", "C1", &[]),
    ("C2", "C2_", &[HALF_TURN]),
    ("C4", "C4_", &[HALF_TURN, QUARTER_TURNS[0], QUARTER_TURNS[1]]),
    ("D2|", "D2_+", &[MIRRORS[0]]),
    ("D2-", "D2_+", &[MIRRORS[1]]),
    ("D2\\", "D2_x", &[DIAGONALS[0]]),
    ("D2/", "D2_x", &[DIAGONALS[1]]),
    ("D4+", "D4_+", &[HALF_TURN, MIRRORS[0], MIRRORS[1]]),
    ("D4x", "D4_x", &[HALF_TURN, DIAGONALS[0], DIAGONALS[1]]),
    (
        "D8",
        "D8_",
        &[HALF_TURN, QUARTER_TURNS[0], QUARTER_TURNS[1], MIRRORS[0], MIRRORS[1], DIAGONALS[0], DIAGONALS[1]],
    ),
];

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub width: i64,
    pub height: i64,
    motions: &'static [Motion],
}

impl Placement {
    /// Those of the symmetry that has this `name`, in a box of this size. It fails if the `rule` does not have that symmetry.
    pub fn all(name: &str, (width, height): (i64, i64), rule: &Rule) -> Result<Vec<Self>> {
        let plain = |name: &str| name.replace('_', "").to_ascii_uppercase();
        let (wanted, mut placements) = (plain(name), Vec::new());
        for (own_name, start, motions) in GROUPS {
            let swaps = motions.iter().any(|motion| motion(1, 0).0 == 0);
            let (width, height) =
                if swaps { (width.min(height), width.min(height)) } else { (width, height) };
            // The parity of a side matters if something reverses it.
            let is_diagonal = start == "D2_x";
            let reverses_x = !is_diagonal && motions.iter().any(|motion| motion(1, 0) == (-1, 0));
            let reverses_y = !is_diagonal && motions.iter().any(|motion| motion(0, 1) == (0, -1));
            for less_x in 0..=i64::from(reverses_x) {
                for less_y in (0..=i64::from(reverses_y)).filter(|&less_y| !swaps || less_y == less_x) {
                    let placement = Self { width: width - less_x, height: height - less_y, motions };
                    // Catagolue's last digit counts the cells that touch the centre.
                    let middle = |side: i64, is_reversed: bool| if is_reversed { 2 - side % 2 } else { 1 };
                    let digit = middle(placement.width, reverses_x) * middle(placement.height, reverses_y);
                    let full_name =
                        if reverses_x || reverses_y { format!("{start}{digit}") } else { start.into() };
                    if wanted == plain(own_name)
                        || wanted.len() >= 2 && plain(&full_name).starts_with(&wanted)
                    {
                        placements.push(placement);
                    }
                }
            }
        }
        if placements.is_empty() {
            return Err(Error::invalid(format!(
                "there is no symmetry '{}'; use C1, C2, C4, D2-, D2|, D2\\, D2/, D4+, D4x or D8, or one of Catagolue's, such as D2_+1",
                excerpt(name)
            )));
        }
        placements.retain(|placement| placement.suits(rule));
        if placements.is_empty() {
            return Err(Error::invalid(format!(
                "{rule} does not have the symmetry {name}, so it would not last"
            )));
        }
        Ok(placements)
    }

    fn suits(&self, rule: &Rule) -> bool {
        self.motions.iter().all(|motion| {
            rule.is_unchanged_by(|dx, dy| {
                let (x, y) = motion(dx.into(), dy.into());
                (x as i32, y as i32)
            })
        })
    }

    /// Whether a move by `(dx, dy)` leaves the symmetry as it is.
    pub fn allows(&self, (dx, dy): (i64, i64)) -> bool {
        self.motions.iter().all(|motion| motion(dx, dy) == (dx, dy))
    }

    /// The first, in reading order, of the cells that must be the same as `(x, y)`.
    pub fn first_image(&self, (x, y): (i64, i64)) -> (i64, i64) {
        // In half cells, the centre of the box is always a whole number.
        let (centre_x, centre_y) = (self.width - 1, self.height - 1);
        let images = self.motions.iter().map(|motion| motion(2 * x - centre_x, 2 * y - centre_y));
        let (y, x) = images.map(|(x, y)| ((y + centre_y) / 2, (x + centre_x) / 2)).fold((y, x), Ord::min);
        (x, y)
    }
}
