//! A hash of the cells that does not depend on where they are, nor on how they are held.
//!
//! It is the sum of `PLANE^plane * 2^x * ROW^y` over the set bits, modulo a prime, with `x` and `y` counted from
//! the corner of the bounding box. So a word of cells is its own hash, and a node's follows from its children's.

use rustc_hash::FxHashMap;

use super::Cells;
use super::tree::{LEAF_LEVEL, Node};
use crate::basics::Int;
use crate::sys::descend;

const PRIME: u64 = (1 << 61) - 1;
const ROW: u64 = 0x0123_4567_89ab_cdef;
const PLANE: u64 = 0x0fed_cba9_8765_4321;

/// `a * b + c`.
fn multiply_add(a: u64, b: u64, c: u64) -> u64 {
    let fold = |value: u128| (value & u128::from(PRIME)) + (value >> 61);
    fold(fold(u128::from(a) * u128::from(b) + u128::from(c))) as u64 % PRIME
}

fn power(base: u64, exponent: &Int) -> u64 {
    let exponent = exponent.rem_euclid(&(PRIME - 1).into());
    (0..61).rfold(1, |so_far, digit| {
        multiply_add(multiply_add(so_far, so_far, 0), if exponent.bit(digit) { base } else { 1 }, 0)
    })
}

/// `terms[0] + terms[1] * base + ..`.
fn series(terms: impl DoubleEndedIterator<Item = u64>, base: u64) -> u64 {
    terms.rfold(0, |sum, term| multiply_add(sum, base, term))
}

/// `steps` holds what moving by half a node multiplies by, across and down, for each level above the leaves.
fn of_node(node: &Node, level: u32, steps: &[(u64, u64)], known: &mut FxHashMap<usize, u64>) -> u64 {
    if level == LEAF_LEVEL || node.is_empty() {
        return series(
            node.planes().iter().map(|rows| series(rows.iter().map(|&row| row.into()), ROW)),
            PLANE,
        );
    }
    if let Some(&hash) = known.get(&node.identity()) {
        return hash;
    }
    let [nw, ne, sw, se] =
        descend(level, || node.children().each_ref().map(|child| of_node(child, level - 1, steps, known)));
    let (across, down) = steps[(level - LEAF_LEVEL - 1) as usize];
    let hash = multiply_add(multiply_add(se, across, sw), down, multiply_add(ne, across, nw));
    known.insert(node.identity(), hash);
    hash
}

impl Cells {
    /// Equal for cells that are the same but for their position. The reverse is only likely.
    pub fn fingerprint(&self) -> u64 {
        let Some(bounds) = self.bounding_box() else { return 0 };
        let (hash, x, y) = match self {
            Self::Board(board) => {
                let next_word = power(2, &64.into());
                let planes = board.planes().iter().map(|plane| {
                    let row = |y| series((0..plane.width()).step_by(64).map(|x| plane.read(x, y)), next_word);
                    series((0..plane.height()).map(row), ROW)
                });
                (series(planes, PLANE), &board.x, &board.y)
            }
            Self::Tree(tree) => {
                let first = (power(2, &32.into()), power(ROW, &32.into()));
                let doubled = |&(across, down): &(u64, u64)| {
                    Some((multiply_add(across, across, 0), multiply_add(down, down, 0)))
                };
                let steps =
                    Vec::from_iter(std::iter::successors(Some(first), doubled).take(tree.level as usize));
                (of_node(&tree.root, tree.level, &steps, &mut FxHashMap::default()), &tree.x, &tree.y)
            }
        };
        multiply_add(multiply_add(hash, power(2, &(x - bounds.x)), 0), power(ROW, &(y - bounds.y)), 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Unlimited;

    #[test]
    fn it_follows_the_shape_alone() {
        let soup = |seed| crate::Pattern::soup(150, 70, seed, 0.01).unwrap().cells;
        let Ok(tree) = soup(1)
            .to_tree(Unlimited)
            .and_then(|tree| tree.reframed((-77).into(), (-13).into(), 70, Unlimited));
        let as_tree = Cells::Tree(tree.shifted(5, -Int::power_of_two(90)));
        assert_eq!(soup(1).fingerprint(), as_tree.fingerprint());
        assert_ne!(soup(1).fingerprint(), soup(2).fingerprint());
    }
}
