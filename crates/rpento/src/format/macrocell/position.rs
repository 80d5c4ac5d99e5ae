//! Where a macrocell file puts its root.

use crate::basics::Int;

/// The top-left cell of a root of this `level`.
pub(super) fn corner(level: u32) -> (Int, Int) {
    let half = Int::power_of_two(level - 1);
    (-&half, -half + 1)
}
