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
    pub middle: V,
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
    if V::HAS_GATE && V::HAS_FREE_COPIES {
        (V::gate::<0x96>(a, b, c), V::gate::<0xe8>(b, a, c))
    } else if V::HAS_GATE {
        // The instruction overwrites its first operand. Working the high bit out from the low one lets the two
        // gates use up `a` and `b`, and saves copying a register.
        let low = V::gate::<0x96>(a, b, c);
        (low, V::gate::<0xb2>(b, low, c))
    } else {
        let either = a ^ b;
        (either ^ c, (a & b) | (either & c))
    }
}

/// The binary digits of how many of eight cells are alive, lowest first.
#[inline(always)]
pub(super) fn count<V: Vector>([a, b, c, d, e, f, g, h]: [V; 8]) -> [V; 4] {
    let (first, second) = (add(a, b, c), add(d, e, f));
    let (odd, carry) = add(first.0, second.0, g ^ h);
    let (pair, quad) = add(first.1, second.1, g & h);
    [odd, carry ^ pair, add_product(quad, carry, pair), quad & carry & pair]
}

/// The total of a square, as `[odd, carry, pair, quad]`.
#[inline(always)]
fn total<V: Vector>(above: Trio<V>, row: Trio<V>, below: Trio<V>) -> [V; 4] {
    let (odd, carry) = add(above.ones, row.ones, below.ones);
    let (pair, quad) = add(above.twos, row.twos, below.twos);
    [odd, carry, pair, quad]
}

pub(super) trait Circuit<V: Vector>: Copy {
    /// The next state of `centre`, given the three rows of its square in any order.
    fn next(&self, centre: V, rows: [Trio<V>; 3]) -> V;

    /// The next state of the middle two of four rows.
    #[inline(always)]
    fn next_two(&self, [a, b, c, d]: [Trio<V>; 4]) -> [V; 2] {
        if V::HAS_GATE {
            [self.next(b.middle, [a, b, c]), self.next(c.middle, [b, c, d])]
        } else {
            // The first gates look only at the two rows that both squares share, and so are computed once.
            [self.next(b.middle, [b, c, a]), self.next(c.middle, [b, c, d])]
        }
    }
}

/// B3/S23: alive if the total is 3, or if it is 4 and the centre is alive.
///
/// A search found both circuits, and their gates have no meaning one by one.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<V: Vector> Circuit<V> for Life {
    #[inline(always)]
    fn next(&self, centre: V, [a, b, c]: [Trio<V>; 3]) -> V {
        if V::HAS_GATE {
            let [odd, carry, pair, quad] = total(a, b, c);
            let first = V::gate::<0x16>(carry, odd, quad);
            let second = V::gate::<0xd6>(pair, quad, first);
            V::gate::<0x54>(odd, centre, second)
        } else {
            let (ones, twos, both_twos) = (a.ones ^ b.ones, a.twos ^ b.twos, a.twos & b.twos);
            let (odd, pair) = (ones ^ c.ones, twos ^ c.twos);
            let uneven = ones | b.ones ^ c.ones;
            (both_twos ^ (pair | b.ones ^ twos)).and_not(pair ^ uneven) & (odd | centre)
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
        let (terms, mut coefficients) = (Self::terms(counts), [V::splat(0); 19]);
        for (term, coefficient) in coefficients.iter_mut().enumerate() {
            *coefficient = V::splat(u64::from(terms >> term & 1).wrapping_neg());
        }
        Self { coefficients }
    }

    /// A rule for each bit of the vector.
    #[inline(always)]
    pub fn for_each_bit(rules: &[Counts]) -> Self {
        let (mut words, mut coefficients) = ([[0; 8]; 19], [V::splat(0); 19]);
        for (bit, &rule) in rules.iter().enumerate() {
            crate::bits::ones(Self::terms(rule).into())
                .take_while(|&term| term < 19)
                .for_each(|term| words[term][bit / 64] |= 1 << (bit % 64));
        }
        for (coefficient, words) in coefficients.iter_mut().zip(&words) {
            *coefficient = V::load(words);
        }
        Self { coefficients }
    }

    /// A bit for each coefficient.
    #[inline(always)]
    fn terms(counts: Counts) -> u32 {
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
        table ^ table >> 1 & 1 << 18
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
    fn next(&self, centre: V, [a, b, c]: [Trio<V>; 3]) -> V {
        let [odd, carry, pair, quad] = total(a, b, c);
        let (twos, fours, eights) = (carry ^ pair, add_product(quad, carry, pair), quad & carry & pair);
        let low = add_product(self.four_terms(0, centre, odd), twos, self.four_terms(4, centre, odd));
        let high = add_product(self.four_terms(8, centre, odd), twos, self.four_terms(12, centre, odd));
        let k = &self.coefficients[16..];
        let crowded = add_product(add_product(k[0], centre, k[1]), odd, k[2]);
        add_product(add_product(low, fours, high), eights, crowded)
    }
}
