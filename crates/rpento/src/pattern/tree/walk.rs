//! Visiting the leaves of a tree from top to bottom.

use super::{LEAF_LEVEL, Node, Tree};
use crate::basics::{Int, Rect};

/// The nodes of one level that share their rows, from left to right, each with its x.
pub(crate) struct Band<'a> {
    pub y: Int,
    pub nodes: Vec<(Int, &'a Node)>,
    level: u32,
}

impl Tree {
    /// The bands of leaves that meet `rect`. It costs nothing to pass over empty space.
    pub fn bands(&self, rect: Rect) -> impl Iterator<Item = Band<'_>> {
        let mut pending =
            vec![Band { y: self.y.clone(), nodes: vec![(self.x.clone(), &self.root)], level: self.level }];
        let (right, bottom) = (rect.right(), rect.bottom());
        std::iter::from_fn(move || {
            loop {
                let band = pending.pop()?;
                if band.level == LEAF_LEVEL {
                    return Some(band);
                }
                let half = Int::power_of_two(band.level - 1);
                for (first, y) in [(2, &band.y + &half), (0, band.y)] {
                    if y >= bottom || &y + &half <= rect.y {
                        continue;
                    }
                    let halves = band.nodes.iter().flat_map(|(x, node)| {
                        [(x.clone(), &node.children()[first]), (x + &half, &node.children()[first + 1])]
                    });
                    let nodes: Vec<_> = halves
                        .filter(|(x, node)| !node.is_empty() && *x < right && x + &half > rect.x)
                        .collect();
                    if !nodes.is_empty() {
                        pending.push(Band { y, nodes, level: band.level - 1 });
                    }
                }
            }
        })
    }
}
