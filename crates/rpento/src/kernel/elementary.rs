//! Wolfram's 256 rules of one dimension, as one circuit.

use crate::simd::Vector;

/// For each of the eight neighbourhoods, the bits at which that gives a live cell.
pub(crate) struct ElementaryCircuit<V>(pub [V; 8]);

impl<V: Vector> ElementaryCircuit<V> {
    /// The rule that has this `number`, at every bit.
    #[inline(always)]
    pub fn new(number: u8) -> Self {
        let mut lives = [V::splat(0); 8];
        for (neighbourhood, bits) in lives.iter_mut().enumerate() {
            *bits = V::splat(u64::from(number >> neighbourhood & 1).wrapping_neg());
        }
        Self(lives)
    }

    /// The rule is a tree of choices: by the cell on the right, then by the cell itself, and then by that on the left.
    #[inline(always)]
    pub fn next(&self, [left, centre, right]: [V; 3]) -> V {
        let lives = &self.0;
        left.select(
            centre.select(right.select(lives[7], lives[6]), right.select(lives[5], lives[4])),
            centre.select(right.select(lives[3], lives[2]), right.select(lives[1], lives[0])),
        )
    }
}
