//! Seeded random numbers, the same on every machine. What [`random`] computes must never change: users keep seeds.

/// The constants and the mixing function are those of SplitMix64 (Steele, Lea and Flood).
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Value number `index` of the stream that starts at `key`.
#[inline(always)]
pub(crate) fn random(key: u64, index: u64) -> u64 {
    let mut bits = key.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The values of one stream, in order.
pub(crate) struct Random {
    key: u64,
    drawn: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { key: random(seed, 0), drawn: 0 }
    }

    pub fn word(&mut self) -> u64 {
        self.drawn += 1;
        random(self.key, self.drawn)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    /// The Fisher-Yates shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
