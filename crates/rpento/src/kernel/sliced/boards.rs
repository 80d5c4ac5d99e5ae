//! Loading, copying, comparing and disturbing single boards among those that are [sliced](super) together.

use super::{Sliced, SlicedRules};
use crate::basics::bits;
use crate::kernel::FlatBoards;
use crate::kernel::noise::Coin;
use crate::rule::Counts;
use crate::simd::{Task, Vector};

/// A bit for each board. Its place in a vector is its *slot*.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Slots([u64; 8]);

impl Slots {
    pub fn set(&mut self, slot: usize, is_in: bool) {
        bits::write(&mut self.0, slot, 1, is_in.into());
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0
            .into_iter()
            .enumerate()
            .flat_map(|(lane, word)| bits::ones(word).map(move |bit| 64 * lane + bit))
    }
}

impl Sliced {
    /// The words of each row of each plane, without the border.
    fn rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (lanes, row_words, plane_words) =
            (self.instructions.bits() / 64, self.row_words(), self.plane_words());
        let height = self.height;
        let starts = (0..self.planes)
            .flat_map(move |plane| (1..=height).map(move |y| plane * plane_words + y * row_words));
        starts.map(move |start| start + lanes..start + row_words - lanes)
    }

    /// Puts the one of the `boards` that has this `number` in a `slot`, with its `rule` if each has its own.
    pub fn load(&mut self, slot: usize, boards: &FlatBoards, number: usize, rule: Option<Counts>) {
        let (lanes, lane, bit) = (self.instructions.bits() / 64, slot / 64, slot % 64);
        let (width, height) = (self.width, self.height);
        let places = Vec::from_iter(self.rows());
        let load = |to: &mut [u64], from: &FlatBoards, planes: usize| {
            let rows = (0..planes).flat_map(|plane| {
                (0..height).map(move |y| (from.plane(plane), (number * height + y) * width))
            });
            for (words, (plane, start)) in places.iter().zip(rows) {
                for (vector, at) in to[words.clone()].chunks_exact_mut(lanes).zip(start..) {
                    vector[lane] = vector[lane] & !(1 << bit) | (plane[at / 64] >> (at % 64) & 1) << bit;
                }
            }
        };
        load(&mut self.cells, boards, self.planes);
        if let (Some(fixed), Some(mask)) = (&mut self.fixed, &boards.fixed) {
            load(fixed, mask, 1);
        }
        if let (SlicedRules::OneForEach(rules), Some(rule)) = (&mut self.rules, rule)
            && std::mem::replace(&mut rules[slot], rule) != rule
        {
            self.coefficients.set(slot, rule);
        }
    }

    pub fn is_empty(&self, slot: usize) -> bool {
        let lanes = self.instructions.bits() / 64;
        self.rows().all(|words| {
            self.cells[words].chunks_exact(lanes).all(|vector| vector[slot / 64] >> (slot % 64) & 1 == 0)
        })
    }

    /// Takes the boards in some `slots` from `other`, which is of the same size.
    pub fn copy_from(&mut self, other: &Self, slots: Slots) {
        struct Take<'a>(&'a mut Sliced, &'a Sliced, Slots);
        impl Task for Take<'_> {
            type Output = ();
            #[inline(always)]
            fn run<V: Vector>(self) {
                let slots = V::load(&self.2.0);
                for (to, from) in
                    self.0.cells.chunks_exact_mut(V::LANES).zip(self.1.cells.chunks_exact(V::LANES))
                {
                    slots.select(V::load(from), V::load(to)).store(to);
                }
            }
        }
        self.instructions.run(Take(self, other, slots));
    }

    /// Those of the `slots` in which `other` has the same board.
    pub fn equal_among(&self, other: &Self, slots: Slots) -> Slots {
        struct Compare<'a>(&'a Sliced, &'a Sliced);
        impl Task for Compare<'_> {
            type Output = [u64; 8];
            #[inline(always)]
            fn run<V: Vector>(self) -> [u64; 8] {
                let (mut differences, mut lanes) = (V::splat(0), [0; 8]);
                for words in self.0.rows() {
                    let [a, b] =
                        [self.0, self.1].map(|sliced| sliced.cells[words.clone()].chunks_exact(V::LANES));
                    for (a, b) in a.zip(b) {
                        differences = differences | (V::load(a) ^ V::load(b));
                    }
                }
                differences.store(&mut lanes);
                lanes
            }
        }
        let differences = self.instructions.run(Compare(self, other));
        Slots(std::array::from_fn(|lane| slots.0[lane] & !differences[lane]))
    }

    /// After [`Self::step_keeping_the_last`], takes back the step where the first of the `coins` says so, and then flips
    /// cells by the second. There are so many `boards`, of which the one in slot 0 has the number `first_board`.
    pub fn disturb(&mut self, coins: &[Coin<'_>; 2], first_board: usize, boards: usize) {
        self.instructions.run(Disturb { sliced: self, coins, first_board, boards });
        self.hold_the_fixed();
    }
}

struct Disturb<'a> {
    sliced: &'a mut Sliced,
    coins: &'a [Coin<'a>; 2],
    first_board: usize,
    boards: usize,
}

impl Task for Disturb<'_> {
    type Output = ();

    /// A word of tosses is for 64 cells of one board. Those of 64 boards are transposed, to give a word for each cell.
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { sliced, coins, first_board, boards } = self;
        let (places, plane_words, planes) = (sliced.places(), sliced.plane_words(), sliced.planes);
        let (cells, last, words_per_board) =
            (&mut sliced.cells[..], &sliced.last[..], places.len().div_ceil(64));
        for (word, places) in places.chunks(64).enumerate() {
            for lane in 0..boards.div_ceil(64) {
                let mut tosses = [[0; 64]; 2];
                for (coin, tosses) in coins.iter().zip(&mut tosses).filter(|(coin, _)| !coin.is_never_heads())
                {
                    for (eighth, eight) in tosses.as_chunks_mut().0.iter_mut().enumerate() {
                        let board = first_board + 64 * lane + 8 * eighth;
                        let chances = std::array::from_fn(|own| coin.chance(board + own));
                        *eight = coin.toss(
                            (board * words_per_board + word) as u64,
                            words_per_board as u64,
                            chances,
                        );
                    }
                    bits::transpose(tosses);
                }
                for start in (0..planes).map(|plane| plane * plane_words + lane) {
                    for ((place, keeps), flips) in places.iter().zip(tosses[0]).zip(tosses[1]) {
                        let at = start + place;
                        cells[at] ^= ((cells[at] ^ last[at]) & keeps) ^ flips;
                    }
                }
            }
        }
    }
}
