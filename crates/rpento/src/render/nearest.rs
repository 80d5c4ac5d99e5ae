//! Finding a live cell to look at, in a plane that is mostly empty.

use crate::driver::Stop;
use crate::pattern::tree::LEAF_LEVEL;
use crate::{Int, Pattern, Rect, Result};

/// How many nodes of each level are followed down.
const BEAM: usize = 64;

impl Pattern {
    /// A live cell near `(x, y)`, if there is any. It is the nearest, unless very many are about equally far.
    ///
    /// This is a *beam search*: it keeps only the nearest few nodes of each level, so its cost follows the tree's depth.
    pub fn cell_near(&self, x: &Int, y: &Int) -> Result<Option<(Int, Int)>> {
        let squared_distance = |left: &Int, top: &Int, side: &Int| -> Int {
            let gap = |at: &Int, start: &Int| (start - at).max(at - start - side + 1).max(Int::ZERO);
            [gap(x, left), gap(y, top)].iter().map(|gap| gap * gap).sum()
        };
        let tree = self.cells.to_tree(Stop::default())?;
        let mut beam = vec![(&tree.root, tree.x.clone(), tree.y.clone())];
        for level in (LEAF_LEVEL..tree.level).rev() {
            let side = Int::power_of_two(level);
            let mut quarters = Vec::new();
            for (node, left, top) in beam.iter().filter(|(node, ..)| !node.is_empty()) {
                for (at, child) in (0..).zip(node.children()).filter(|(_, child)| !child.is_empty()) {
                    quarters.push((child, left + &side * (at % 2), top + &side * (at / 2)));
                }
            }
            quarters.sort_by_cached_key(|(_, left, top)| squared_distance(left, top, &side));
            quarters.truncate(BEAM);
            beam = quarters;
        }
        let side = Int::power_of_two(LEAF_LEVEL);
        let cells = beam.iter().flat_map(|(_, left, top)| self.cells_in(&Rect::new(left, top, &side, &side)));
        Ok(cells.map(|(x, y, _)| (x, y)).min_by_key(|(x, y)| squared_distance(x, y, &1.into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn it_finds_the_nearest_of_scattered_cells() {
        let random = &mut Random::new(1);
        for _ in 0..200 {
            let reach = 1 << random.below(20);
            let mut place = || (random.below(2 * reach) as i64 - reach as i64, random.below(reach) as i64);
            let (cells, (x, y)) = (Vec::from_iter((0..50).map(|_| place())), place());
            let distance = |(u, v): (i64, i64)| (u - x).pow(2) + (v - y).pow(2);
            let (u, v) = Pattern::from_cells(cells.clone()).cell_near(&x.into(), &y.into()).unwrap().unwrap();
            let found = (u.to_i64().unwrap(), v.to_i64().unwrap());
            assert!(cells.contains(&found));
            assert_eq!(Some(distance(found)), cells.into_iter().map(distance).min());
        }
        assert_eq!(Pattern::new().cell_near(&Int::ZERO, &Int::ZERO).unwrap(), None);
    }
}
