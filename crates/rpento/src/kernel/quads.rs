//! Several generations of a square under a rule file, by remembering what became of small patches.
//!
//! A *quad* is 2×2 cells. Its next states depend on the 4×4 cells around it, which are four rows of four bytes:
//!
//! ```text
//! a b c d
//! e F G h      key    [ a b c d ] [ e F G h ] [ i J K l ] [ m n o p ]
//! i J K l      value  [ F G J K ], a generation later
//! m n o p
//! ```
//!
//! A machine is made of the same few patches over and over, so one look in a small cache nearly always saves four walks
//! down the rule's diagram. And a quad is looked at only if a cell around it has just changed.

use super::block::{Block, Window};
use super::lookup::{self, Lookup};

use crate::basics::bits;
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::simd::Vector;

/// The cache starts small, since many are hardly used, and grows as it misses. The largest takes 320 KiB.
const FEWEST_ENTRIES: usize = 1 << 8;
const MOST_ENTRIES: usize = 1 << 14;

const EVERY_OTHER_BIT: u64 = 0x5555_5555_5555_5555;

/// The words of scratch that a square of this `side` takes: a byte for each cell, before and after.
pub(super) fn workspace_words(side: usize) -> usize {
    2 * side * side / 8
}

/// A *direct-mapped* cache: each key has one place, and turns out whatever was there.
#[derive(Default)]
pub(super) struct QuadCache {
    /// One of zeros is right from the start, since empty space stays empty.
    entries: Vec<QuadEntry>,
    /// Since it last grew.
    misses: usize,
}

#[derive(Clone, Copy, Default)]
struct QuadEntry {
    key: [u32; 4],
    value: [u8; 4],
}

impl QuadCache {
    #[inline(always)]
    fn grow_if_crowded(&mut self) {
        if self.misses >= self.entries.len() / 2 && self.entries.len() < MOST_ENTRIES {
            let entries = vec![QuadEntry::default(); FEWEST_ENTRIES.max(4 * self.entries.len())];
            let old = std::mem::replace(self, Self { entries, misses: 0 });
            old.entries.into_iter().for_each(|entry| *self.place_of(entry.key) = entry);
        }
    }

    /// The highest bits of a product depend on all the bits of its factors, which is *multiplicative hashing*.
    #[inline(always)]
    fn place_of(&mut self, key: [u32; 4]) -> &mut QuadEntry {
        let [upper, lower]: [u64; 2] = bytemuck::cast(key);
        let hash = upper.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ lower.wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        let index = hash >> (64 - self.entries.len().trailing_zeros());
        &mut self.entries[index as usize]
    }

    /// The next states of the quad whose 4×4 cells start with the first of `cells`, in rows of this `side`.
    #[inline(always)]
    fn next_states(&mut self, lookup: &Lookup, cells: &[u8], side: usize) -> [u8; 4] {
        let row = |y: usize| bytemuck::pod_read_unaligned(&cells[y * side..][..4]);
        let key = [row(0), row(1), row(2), row(3)];
        let entry = self.place_of(key);
        if entry.key == key {
            return entry.value;
        }
        let value = [0, 1, side, side + 1].map(|corner| lookup.next_state(&cells[corner..], side));
        *entry = QuadEntry { key, value };
        self.misses += 1;
        value
    }
}

/// The square that starts at the word `first` of a `block`, and is as high as the block's rows are long.
pub(super) struct BlockSquare<'a> {
    pub block: Block<'a>,
    pub planes: usize,
    pub first: usize,
    /// Only these cells may change.
    pub inside: Option<&'a Window>,
    pub lookup: &'a Lookup,
    pub generations: usize,
}

impl BlockSquare<'_> {
    /// There is no drift, and a border as wide as the generations is spoilt.
    #[inline(always)]
    pub fn advance<V: Vector>(self, cache: &mut QuadCache, scratch: &mut [u64], work: &mut Work) {
        match self.block.row_bits {
            16 => self.with_side::<V, 16>(cache, scratch, work),
            _ => self.with_side::<V, 64>(cache, scratch, work),
        }
    }

    #[inline(always)]
    fn with_side<V: Vector, const SIDE: usize>(
        self,
        cache: &mut QuadCache,
        scratch: &mut [u64],
        work: &mut Work,
    ) {
        let Self { mut block, planes, first, inside, lookup, generations } = self;
        assert_eq!(block.row_bits, SIDE);
        let scratch: &mut [u8] = bytemuck::cast_slice_mut(&mut scratch[..workspace_words(SIDE)]);
        let (mut cells, mut next) = scratch.split_at_mut(SIDE * SIDE);
        lookup.unpack::<V>(&block, planes, first, cells);
        // A bit for each cell. Empty space stays empty, so at first it is as if just the live cells had changed.
        let mut changed = [0; SIDE];
        for (changed, states) in changed.iter_mut().zip(cells.as_chunks::<64>().0) {
            *changed = !V::match_bytes(states, 0);
        }

        cache.grow_if_crowded();
        let (misses_before, mut quads, mut rows) = (cache.misses, 0, 0);
        for spoilt in 0..generations {
            next.copy_from_slice(cells);
            // The bits beyond the row's end are of later rows. No quad is near enough to see them.
            let row = |y: usize| changed[y * SIDE / 64] >> (y * SIDE % 64);
            // Each `x` and `y` is of the top-left corner of the 4×4 cells.
            let corners = (EVERY_OTHER_BIT & bits::low_mask(SIDE - 2 * spoilt - 2)) << spoilt;
            for y in (spoilt..SIDE - spoilt - 2).step_by(2) {
                let near = row(y) | row(y + 1) | row(y + 2) | row(y + 3);
                let awake = (near | near >> 1 | near >> 2 | near >> 3) & corners;
                (quads, rows) = (quads + awake.count_ones() as usize, rows + usize::from(awake != 0));
                for x in bits::ones(awake) {
                    let states = cache.next_states(lookup, &cells[y * SIDE + x..], SIDE);
                    next[(y + 1) * SIDE + x + 1..][..2].copy_from_slice(&states[..2]);
                    next[(y + 2) * SIDE + x + 1..][..2].copy_from_slice(&states[2..]);
                }
            }
            for (word, states) in next.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                bits::ones(inside.map_or(0, |inside| !inside[first + word])).for_each(|x| states[x] = 0);
                let mut differences = *states;
                differences.iter_mut().zip(&cells[64 * word..][..64]).for_each(|(new, old)| *new ^= old);
                changed[word] = !V::match_bytes(&differences, 0);
            }
            std::mem::swap(&mut cells, &mut next);
        }

        for (word, &states) in (first..).zip(cells.as_chunks().0) {
            lookup::pack::<V>(states, &mut block, planes, word);
        }
        work.add(Unit::UnpackedWord, SIDE * SIDE / 64 * planes);
        work.add(Unit::SearchedWord, SIDE * generations);
        work.add(Unit::QuadRow, rows);
        work.add(Unit::Quad, quads);
        lookup.count_cells(work, 4 * (cache.misses - misses_before));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Plan, RowForm, Workspace};
    use crate::simd::{InstructionSet, Task};
    use crate::testing::{Random, TABLES, bit_planes};

    struct Advance<'a>(BlockSquare<'a>, &'a mut Workspace);

    impl Task for Advance<'_> {
        type Output = ();

        #[inline(always)]
        fn run<V: Vector>(self) {
            let Self(square, Workspace { quads, scratch, work, .. }) = self;
            square.advance::<V>(quads, scratch, work);
        }
    }

    /// Each rule has one cache for all its squares, so that it fills, grows and has keys that collide.
    #[test]
    fn squares_follow_their_definition() {
        let (sets, mut largest_cache) = (InstructionSet::available(), 0);
        for seed in 0..24 {
            let random = &mut Random::new(seed);
            let (rule, instructions) = (random.rule(TABLES), sets[seed as usize % sets.len()]);
            let plan = Plan::new(&rule, false, instructions);
            let workspace = &mut plan.workspace(64, 64).unwrap();
            for case in 0..16 {
                let (side, generations) = ([16, 64][case % 2], 1 + case / 2 % 4);
                let walls: Window = std::array::from_fn(|_| random.word() | random.word() | random.word());
                let inside = (case >= 8).then_some(&walls);
                let is_inside =
                    |place: usize| inside.is_none_or(|bits| bits[place / 64] >> (place % 64) & 1 == 1);
                let mut cells = random.states(&rule, side * side);
                // In some, most quads are asleep.
                let keeps_one_in = random.pick(&[1, 20]);
                for (place, state) in cells.iter_mut().enumerate() {
                    *state *= u8::from(is_inside(place) && random.below(keeps_one_in) == 0);
                }

                let (mut words, plane_words) = (bit_planes(&cells, plan.planes), side * side / 64);
                let block =
                    Block { words: &mut words, row_bits: side, plane_words, form: RowForm::default() };
                let (planes, lookup) = (plan.planes, plan.lookup().unwrap());
                let square = BlockSquare { block, planes, first: 0, inside, lookup, generations };
                instructions.run(Advance(square, workspace));

                let within = |border: usize| {
                    (border..side - border)
                        .flat_map(move |y| (border..side - border).map(move |x| y * side + x))
                };
                for border in 1..=generations {
                    let old = cells.clone();
                    for place in within(border).filter(|&place| is_inside(place)) {
                        cells[place] =
                            rule.next_state(|dx, dy| old[(place as i32 + dy * side as i32 + dx) as usize]);
                    }
                }
                for place in within(generations) {
                    let digits = Vec::from_iter(words[place / 64..].iter().step_by(plane_words).copied());
                    assert_eq!(bits::state(&digits, place % 64), cells[place], "seed {seed}, case {case}");
                }
            }
            largest_cache = largest_cache.max(workspace.quads.entries.len());
        }
        assert_eq!(largest_cache, MOST_ENTRIES);
    }
}
