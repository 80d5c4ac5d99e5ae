//! Choosing among 512 settings at once. A [`Map`] is a set of them, and a number has a `Map` for each of its bits.

use crate::basics::bits;
use crate::basics::random::Random;
use crate::rule::Map;

/// Draws one of the `candidates`, with a chance in proportion to the `factor` raised to its cost. There must be one.
/// `cost` has the lowest bit first.
#[inline(always)]
pub(super) fn draw(mut candidates: Map, cost: &[Map], factor: f64, random: &mut Random) -> usize {
    /// The costlier settings are together too unlikely to be worth looking at.
    const NEGLIGIBLE: f64 = 0.02;

    let count = |settings: Map| settings.0.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    let (mut drawn, mut total, mut least) = (Map::NONE, 0.0, None);
    while !candidates.is_empty() {
        // The cheapest that are left are found digit by digit, from the highest.
        let (mut cheapest, mut their_cost) = (candidates, 0);
        for &bit in cost.iter().rev() {
            let without = cheapest & !bit;
            their_cost = 2 * their_cost + i32::from(without.is_empty());
            cheapest = if without.is_empty() { cheapest } else { without };
        }
        let chance = count(cheapest) as f64 * factor.powi(their_cost - *least.get_or_insert(their_cost));
        total += chance;
        // As in reservoir sampling, each group replaces the one before in proportion to its share so far.
        if random.word() as f64 / u64::MAX as f64 * total <= chance {
            drawn = cheapest;
        }
        if chance < NEGLIGIBLE * total {
            break;
        }
        candidates = candidates & !cheapest;
    }
    let mut rank = random.below(count(drawn));
    for (index, word) in drawn.0.into_iter().enumerate() {
        match rank.checked_sub(word.count_ones() as usize) {
            Some(rest) => rank = rest,
            None => return 64 * index + bits::ones(word).nth(rank).expect("it has that many"),
        }
    }
    unreachable!("the rank is below the count")
}

/// How many of the lowest `bits` of each setting are 1.
#[inline(always)]
pub(super) fn populations(bits: usize) -> [Map; 4] {
    let mut population = [Map::NONE; 4];
    for mut carry in (0..bits).map(Map::of_bit) {
        for bit in &mut population {
            (*bit, carry) = (*bit ^ carry, *bit & carry);
        }
    }
    population
}
