//! B/S rules as hand-made, bit-sliced circuits: the shortest known for Life, and one that does for all the others.
//! They need no compiler, and the second can give each bit of a vector a rule of its own.
//!
//! Each row of three cells is summed once, to a two-bit number, and serves the three squares that contain it.
//! Adding three such sums gives the total of the square, centre included, in a redundant form:
//!
//! ```text
//! total = odd + 2 * (carry + pair + 2 * quad)
//! ```

use crate::rule::Counts;
use crate::simd::Vector;

// Truth tables for `Vector::gate`. Bit `4a + 2b + c` is the result for the operands `a`, `b` and `c`.
const PARITY: i32 = 0x96;
const MAJORITY: i32 = 0xe8;
const EXACTLY_ONE: i32 = 0x16;
/// The majority of `a`, `!b` and `c`.
const MAJORITY_WITH_B_INVERTED: i32 = 0xb2;
/// `a ^ (b & c)`.
const A_XOR_B_AND_C: i32 = 0x78;
/// `(a | b) & !c`.
const A_OR_B_BUT_NOT_C: i32 = 0x54;
/// Clear for the operands 000, 011 and 101. See [`Life`].
const TOTAL_IS_NOT_0_3_OR_4: i32 = 0xd6;

/// Three cells side by side: the two bits of their sum, and the cell in the middle.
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

    /// The trios one bit lower and one bit higher, for use as neighbours. Their `middle`s are not moved.
    #[inline(always)]
    pub fn beside(self) -> [Self; 2] {
        [
            Self { ones: self.ones.shift_up(1), twos: self.twos.shift_up(1), ..self },
            Self { ones: self.ones.shift_down(1), twos: self.twos.shift_down(1), ..self },
        ]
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
pub(crate) fn add<V: Vector>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_GATE && V::HAS_FREE_COPIES {
        (V::gate::<PARITY>(a, b, c), V::gate::<MAJORITY>(b, a, c))
    } else if V::HAS_GATE {
        // The instruction overwrites its first operand. Working the high bit out from the low one lets the two
        // gates use up `a` and `b`, and saves copying a register.
        let low = V::gate::<PARITY>(a, b, c);
        (low, V::gate::<MAJORITY_WITH_B_INVERTED>(b, low, c))
    } else {
        let either = a ^ b;
        (either ^ c, (a & b) | (either & c))
    }
}

/// The total of a square, as `[odd, carry, pair, quad]`.
#[inline(always)]
pub(super) fn total<V: Vector>(above: Trio<V>, row: Trio<V>, below: Trio<V>) -> [V; 4] {
    let (odd, carry) = add(above.ones, row.ones, below.ones);
    let (pair, quad) = add(above.twos, row.twos, below.twos);
    [odd, carry, pair, quad]
}

/// The part of a B/S rule that follows the sums of the rows.
pub(super) trait CountsCircuit<V: Vector>: Copy {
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
/// Both circuits end with `& (odd | centre)`. That lets an odd total through, and an even one only if the centre is
/// alive. So the rest of a circuit need only test for a total of 3 or 4. It may accept 0 as well, since the centre is
/// then dead. `rpento-bench circuit` searches for such circuits, and each can be checked by cases.
///
/// **With gates of three inputs.** Let `lone` say that exactly one of `carry`, `odd` and `quad` is set. Three
/// combinations are accepted, and they are all the ways to make 0, 3 or 4:
///
/// | `pair` | `quad` | `lone` | `odd` and `carry` are | The total is |
/// |---|---|---|---|---|
/// | 0 | 0 | 0 | equal | 0 or 3 |
/// | 0 | 1 | 1 | both clear | 4 |
/// | 1 | 0 | 1 | different | 3 or 4 |
///
/// **With gates of two inputs.** Of the three rows, let L have their `ones` set and H their `twos`, so that the total
/// is L + 2H. It is 3 or 4 when (L, H) is (1, 1), (2, 1), (3, 0) or (0, 2). In all four, H is odd exactly when L is
/// 1 or 2, which is the test that `pair` equals `ones_differ`. What passes that test is settled by `is_in_range`:
///
/// - If H is odd, it must be 1 and not 3, so `both_twos` must be clear.
/// - If H is even, exactly one of L = 3 and H = 2 must hold. The `ones` are all equal here, so `b.ones` says whether
///   L = 3. And `both_twos ^ one_of_twos` says whether H = 2.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<V: Vector> CountsCircuit<V> for Life {
    #[inline(always)]
    fn next(&self, centre: V, [a, b, c]: [Trio<V>; 3]) -> V {
        if V::HAS_GATE {
            let [odd, carry, pair, quad] = total(a, b, c);
            let lone = V::gate::<EXACTLY_ONE>(carry, odd, quad);
            let is_rejected = V::gate::<TOTAL_IS_NOT_0_3_OR_4>(pair, quad, lone);
            V::gate::<A_OR_B_BUT_NOT_C>(odd, centre, is_rejected)
        } else {
            let one_of_ones = a.ones ^ b.ones;
            let one_of_twos = a.twos ^ b.twos;
            let both_twos = a.twos & b.twos;
            let odd = one_of_ones ^ c.ones;
            let pair = one_of_twos ^ c.twos;
            let ones_differ = one_of_ones | (b.ones ^ c.ones);
            let is_in_range = both_twos ^ (pair | (b.ones ^ one_of_twos));
            is_in_range.and_not(pair ^ ones_differ) & (odd | centre)
        }
    }
}

/// The values of `2 * total + centre` go up to 19, and the last two share a term.
const TERMS: usize = 19;

/// Any B/S rule in *algebraic normal form*: a polynomial over the bits of the total and the centre, with AND for
/// multiplication and XOR for addition. Every rule costs the same, and nothing branches.
#[derive(Clone, Copy)]
pub(super) struct Polynomial<V> {
    /// Coefficient `i` belongs to the product of those bits of `2 * total + centre` that are set in `i`.
    coefficients: [V; TERMS],
}

impl<V: Vector> Polynomial<V> {
    #[inline(always)]
    pub fn new(counts: Counts) -> Self {
        let terms = Coefficients::terms(counts);
        let mut coefficients = [V::splat(0); TERMS];
        for (term, coefficient) in coefficients.iter_mut().enumerate() {
            *coefficient = V::splat(u64::from(terms >> term & 1).wrapping_neg());
        }
        Self { coefficients }
    }

    /// A rule for each bit of the vector.
    #[inline(always)]
    pub fn for_each_bit(Coefficients(words): &Coefficients) -> Self {
        let mut coefficients = [V::splat(0); TERMS];
        for (coefficient, words) in coefficients.iter_mut().zip(words) {
            *coefficient = V::load(words);
        }
        Self { coefficients }
    }

    /// The four terms from `first` on, which differ only in `centre` and `odd`.
    #[inline(always)]
    fn four_terms(&self, first: usize, centre: V, odd: V) -> V {
        let terms = &self.coefficients[first..];
        add_product(add_product(terms[0], centre, terms[1]), odd, add_product(terms[2], centre, terms[3]))
    }
}

/// The coefficients of a [`Polynomial`] with a rule for each bit, for the longest vector.
#[derive(Default)]
pub(super) struct Coefficients([[u64; 8]; TERMS]);

impl Coefficients {
    pub fn of(rules: &[Counts]) -> Self {
        let (mut coefficients, mut first) = (Self::default(), 0);
        for run in rules.chunk_by(|a, b| a == b) {
            for term in crate::basics::bits::ones(Self::terms(run[0]).into()).take_while(|&term| term < TERMS)
            {
                crate::basics::bits::masks(first..first + run.len())
                    .for_each(|(word, mask)| coefficients.0[term][word] |= mask);
            }
            first += run.len();
        }
        coefficients
    }

    /// Gives one `bit` another `rule`.
    pub fn set(&mut self, bit: usize, rule: Counts) {
        let terms = Self::terms(rule);
        for (term, words) in self.0.iter_mut().enumerate() {
            crate::basics::bits::write(words, bit, 1, (terms >> term & 1).into());
        }
    }

    /// A bit for each coefficient.
    #[inline(always)]
    fn terms(counts: Counts) -> u32 {
        // Bit `2 * total + centre` of the truth table is the next state. A live centre adds 1 to the total too.
        let mut table = 0u32;
        for neighbours in 0..=8 {
            table |= u32::from(counts.lives(false, neighbours)) << (2 * neighbours);
            table |= u32::from(counts.lives(true, neighbours)) << (2 * neighbours + 3);
        }
        // The Möbius transform turns a truth table into coefficients. Each mask marks the entries in which one
        // variable is 0, and those are added to the entries in which it is 1.
        for (variable, without) in
            [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0x0000_ffff].into_iter().enumerate()
        {
            table ^= (table & without) << (1 << variable);
        }
        // A total of 9 means that the centre is alive, so term 19 always equals term 18, and is folded into it.
        table ^ ((table >> 1) & (1 << 18))
    }
}

/// `sum ^ (a & b)`.
#[inline(always)]
fn add_product<V: Vector>(sum: V, a: V, b: V) -> V {
    if V::HAS_GATE { V::gate::<A_XOR_B_AND_C>(sum, a, b) } else { sum ^ (a & b) }
}

impl<V: Vector> CountsCircuit<V> for Polynomial<V> {
    #[inline(always)]
    fn next(&self, centre: V, [a, b, c]: [Trio<V>; 3]) -> V {
        let [odd, carry, pair, quad] = total(a, b, c);
        let twos = carry ^ pair;
        let fours = add_product(quad, carry, pair);
        let eights = quad & carry & pair;
        // Horner's rule, one variable at a time. With `eights` set the total is 8 or 9, so it needs only three terms.
        let low = add_product(self.four_terms(0, centre, odd), twos, self.four_terms(4, centre, odd));
        let high = add_product(self.four_terms(8, centre, odd), twos, self.four_terms(12, centre, odd));
        let terms = &self.coefficients[16..];
        let crowded = add_product(add_product(terms[0], centre, terms[1]), odd, terms[2]);
        add_product(add_product(low, fours, high), eights, crowded)
    }
}
