//! Three dimensions. A *solid* is held as one flat board, whose rows are its layers, one below the other.
//!
//! The total of a 3×3×3 cube is found an axis at a time. First each cell is added to the two that are a layer away, which
//! gives two planes: the ones and the twos. Then the 3×3 square of each plane is summed, just as in Life.

use super::FlatBoards;
use super::cursor::{Borders, Cursor};
use crate::kernel::counts::{Trio, add, total};
use crate::rule::SolidRule;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Threads;

/// About what the first pass takes.
const SECONDS_PER_WORD: f64 = 5e-10;

/// Fills the two planes of `sums` from the `cells`, which are one plane with its margins.
pub(super) fn sum_the_layers(
    cells: &[u64],
    sums: &mut FlatBoards,
    (layers, wraps): (usize, bool),
    threads: &Threads,
    instructions: InstructionSet,
) {
    // If each layer is taken for one long row, the cells that are a layer away are simply those above and below.
    let stripes = &mut [[0; _]; 2];
    let borders = &Borders::new(sums.area() / layers, sums.area(), instructions.bits(), stripes);
    sums.for_all_parts(threads, SECONDS_PER_WORD, |first, sums| {
        if wraps {
            instructions.run(SumLayers { cursor: Cursor::<true>::new(borders, first), cells, sums });
        } else {
            instructions.run(SumLayers { cursor: Cursor::<false>::new(borders, first), cells, sums });
        }
        true
    });
}

struct SumLayers<'a, 'b, const WRAPS: bool> {
    cursor: Cursor<'a, WRAPS>,
    cells: &'a [u64],
    sums: &'a mut [&'b mut [u64]],
}

impl<const WRAPS: bool> Task for SumLayers<'_, '_, WRAPS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { mut cursor, cells, sums: [ones, twos] } = self else {
            unreachable!("a sum of three has two digits")
        };
        for (ones, twos) in ones.chunks_exact_mut(V::LANES).zip(twos.chunks_exact_mut(V::LANES)) {
            let [[_, above, _], [_, own, _], [_, below, _]] = cursor.square::<V>(cells);
            let (low, high) = add(above, own, below);
            low.store(ones);
            high.store(twos);
            cursor.move_on::<V>();
        }
    }
}

/// Works out the `next` words, from the place of the `cursor` on. Their `centres` start there too.
#[inline(always)]
pub(super) fn step<V: Vector, const WRAPS: bool>(
    rule: SolidRule,
    mut cursor: Cursor<'_, WRAPS>,
    centres: &[u64],
    sums: &[u64],
    next: &mut [u64],
) {
    // Most rules have a live outcome in only a few of the seven groups of four totals, and the others cost nothing.
    let groups = Vec::from_iter((0..7).map(|number| Outcomes::new(rule, number)).filter(Outcomes::has_life));
    let (ones, twos) = sums.split_at(sums.len() / 2);
    for (next, centre) in next.chunks_exact_mut(V::LANES).zip(centres.chunks_exact(V::LANES)) {
        let digits = cube_total(square_total(&cursor, ones), square_total(&cursor, twos));
        let (centre, mut lives) = (V::load(centre), V::splat(0));
        for group in &groups {
            lives = lives | group.look_up(centre, digits);
        }
        lives.store(next);
        cursor.move_on::<V>();
    }
}

/// The part of a rule for four totals that differ only in their lowest two digits. Each bit fills a word.
struct Outcomes {
    higher_digits: [u64; 3],
    /// What becomes of a dead and of a live centre, for each total.
    lives: [[u64; 2]; 4],
}

impl Outcomes {
    fn new(rule: SolidRule, number: u32) -> Self {
        let word = |bit: bool| u64::from(bit).wrapping_neg();
        // A live centre adds 1 to the total too.
        let lives =
            |total: u32| [rule.lives(false, total), rule.lives(true, total.wrapping_sub(1))].map(word);
        Self {
            higher_digits: [0, 1, 2].map(|digit| word(number >> digit & 1 == 1)),
            lives: [0, 1, 2, 3].map(|low| lives(4 * number + low)),
        }
    }

    fn has_life(&self) -> bool {
        self.lives != [[0; 2]; 4]
    }

    /// The cells whose total is one of the four, and that are alive next. The table is looked up by a tree of selects.
    #[inline(always)]
    fn look_up<V: Vector>(&self, centre: V, [one, two, four, eight, sixteen]: [V; 5]) -> V {
        let mut by_total = [centre; 4];
        for (choice, [dead, alive]) in by_total.iter_mut().zip(self.lives) {
            *choice = centre.select(V::splat(alive), V::splat(dead));
        }
        let ([a, b, c, d], [x, y, z]) = (by_total, self.higher_digits);
        let is_another = (four ^ V::splat(x)) | (eight ^ V::splat(y)) | (sixteen ^ V::splat(z));
        two.select(one.select(d, c), one.select(b, a)).and_not(is_another)
    }
}

#[inline(always)]
fn square_total<V: Vector, const WRAPS: bool>(cursor: &Cursor<'_, WRAPS>, plane: &[u64]) -> [V; 4] {
    let [[a, b, c], [d, e, f], [g, h, i]] = cursor.square::<V>(plane);
    total(Trio::new(a, b, c), Trio::new(d, e, f), Trio::new(g, h, i))
}

/// The binary digits of `ones + 2 * twos`, from the lowest up. The parts of each [`total`] are worth 1, 2, 2 and 4.
#[inline(always)]
fn cube_total<V: Vector>(ones: [V; 4], twos: [V; 4]) -> [V; 5] {
    let (two, carried_four) = add(ones[1], ones[2], twos[0]);
    let (own_four, carried_eight) = add(ones[3], twos[1], twos[2]);
    let (eight, sixteen) = add(twos[3], carried_eight, own_four & carried_four);
    [ones[0], two, own_four ^ carried_four, eight, sixteen]
}
