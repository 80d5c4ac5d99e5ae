//! B/S rules as logic circuits, evaluated for every bit of a vector at once.
//!
//! Each row of three cells is summed once, to a two-bit number, and serves the three squares that contain it.
//! Adding three such sums gives the total of the square, centre included, in a redundant form:
//!
//! ```text
//! total = odd + 2 * (carry + pair + 2 * quad)
//! ```

use crate::rule::Counts;
use crate::simd::Vector;

/// Three cells side by side.
#[derive(Clone, Copy)]
pub(super) struct Trio<V> {
    ones: V,
    twos: V,
    middle: V,
}

impl<V: Vector> Trio<V> {
    #[inline(always)]
    pub fn new(left: V, middle: V, right: V) -> Self {
        let (ones, twos) = add(left, right, middle);
        Self { ones, twos, middle }
    }

    /// The trios of the lanes before, for use as a neighbour. Its `middle` is not moved.
    #[inline(always)]
    pub fn previous_lanes(self) -> Self {
        Self { ones: self.ones.previous_lanes(), twos: self.twos.previous_lanes(), ..self }
    }

    /// As [`Self::previous_lanes`], for the lanes after.
    #[inline(always)]
    pub fn next_lanes(self) -> Self {
        Self { ones: self.ones.next_lanes(), twos: self.twos.next_lanes(), ..self }
    }
}

/// A full adder: the low and high bits of `a + b + c`.
#[inline(always)]
fn add<V: Vector>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_GATE {
        // The instruction overwrites its first operand. Working the high bit out from the low one lets the two
        // gates use up `a` and `b`, and saves copying a register.
        let low = V::gate::<0x96>(a, b, c);
        (low, V::gate::<0xb2>(b, low, c))
    } else {
        let either = a ^ b;
        (either ^ c, (a & b) | (either & c))
    }
}

pub(super) trait Circuit<V: Vector>: Copy {
    fn decide(&self, centre: V, odd: V, carry: V, pair: V, quad: V) -> V;

    /// The next state of the middle of `row`.
    #[inline(always)]
    fn next(&self, above: Trio<V>, row: Trio<V>, below: Trio<V>) -> V {
        let (odd, carry) = add(above.ones, row.ones, below.ones);
        let (pair, quad) = add(above.twos, row.twos, below.twos);
        self.decide(row.middle, odd, carry, pair, quad)
    }
}

/// B3/S23: alive if the total is 3, or if it is 4 and the centre is alive.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<V: Vector> Circuit<V> for Life {
    #[inline(always)]
    fn decide(&self, centre: V, odd: V, carry: V, pair: V, quad: V) -> V {
        if V::HAS_GATE {
            // These three tables have no meaning one by one: a search found them.
            let first = V::gate::<0x16>(carry, odd, quad);
            let second = V::gate::<0xd6>(pair, quad, first);
            V::gate::<0x54>(odd, centre, second)
        } else {
            let two_to_five = quad ^ (carry | pair);
            let not_three_or_four = odd ^ carry ^ pair;
            two_to_five.and_not(not_three_or_four) & (odd | centre)
        }
    }
}

/// Any B/S rule, as a polynomial over the bits of the total and the centre, with XOR for addition.
/// Every rule costs the same, and nothing branches.
#[derive(Clone, Copy)]
pub(super) struct Polynomial<V> {
    /// The coefficient of each product of bits: `2 * total + centre` says which.
    coefficients: [V; 19],
}

impl<V: Vector> Polynomial<V> {
    #[inline(always)]
    pub fn new(counts: Counts) -> Self {
        let mut table = 0u32;
        for neighbours in 0..=8 {
            table |= u32::from(counts.lives(false, neighbours)) << (2 * neighbours);
            table |= u32::from(counts.lives(true, neighbours)) << (2 * neighbours + 3);
        }
        // The Möbius transform turns a truth table into coefficients.
        for (variable, without) in
            [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0x0000_ffff].into_iter().enumerate()
        {
            table ^= (table & without) << (1 << variable);
        }
        // A total of 9 means that the centre is alive, so the last two terms are the same term.
        table ^= table >> 1 & 1 << 18;
        let mut coefficients = [V::splat(0); 19];
        for (term, coefficient) in coefficients.iter_mut().enumerate() {
            *coefficient = V::splat(u64::from(table >> term & 1).wrapping_neg());
        }
        Self { coefficients }
    }

    /// The four terms from `first` on, which differ only in `centre` and `odd`.
    #[inline(always)]
    fn four_terms(&self, first: usize, centre: V, odd: V) -> V {
        let k = &self.coefficients[first..];
        add_product(add_product(k[0], centre, k[1]), odd, add_product(k[2], centre, k[3]))
    }
}

/// `sum ^ (a & b)`.
#[inline(always)]
fn add_product<V: Vector>(sum: V, a: V, b: V) -> V {
    if V::HAS_GATE { V::gate::<0x78>(sum, a, b) } else { sum ^ (a & b) }
}

impl<V: Vector> Circuit<V> for Polynomial<V> {
    #[inline(always)]
    fn decide(&self, centre: V, odd: V, carry: V, pair: V, quad: V) -> V {
        let (twos, fours, eights) = (carry ^ pair, add_product(quad, carry, pair), quad & carry & pair);
        let low = add_product(self.four_terms(0, centre, odd), twos, self.four_terms(4, centre, odd));
        let high = add_product(self.four_terms(8, centre, odd), twos, self.four_terms(12, centre, odd));
        let k = &self.coefficients[16..];
        let crowded = add_product(add_product(k[0], centre, k[1]), odd, k[2]);
        add_product(add_product(low, fours, high), eights, crowded)
    }
}
