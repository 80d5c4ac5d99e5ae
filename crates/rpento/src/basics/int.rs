//! Exact integers of any size.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Shl, Shr, Sub, SubAssign};
use std::str::FromStr;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, RemEuclid};
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::basics::error::{Error, Result, excerpt};
use crate::basics::limits;

/// An exact integer of any size: a coordinate, a population or a generation.
///
/// ```
/// use rpento::Int;
///
/// let far: Int = "3e25".parse()?;
/// assert_eq!((far / 6 + 36).to_string(), "5000000000000000000000036");
/// assert_eq!("2^10".parse::<Int>()?, 1024);
/// assert_eq!("1,000,000".parse::<Int>()?.to_u64(), Some(1_000_000));
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int(IBig);

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(IBig::ZERO);

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        (&self.0).try_into().ok()
    }

    /// The value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        (&self.0).try_into().ok()
    }

    /// The nearest float, which may be infinite.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        self.to_i64().map_or_else(|| self.0.to_f64().value(), |small| small as f64)
    }

    pub(crate) fn power_of_two(exponent: u32) -> Self {
        Self::from(1) << exponent
    }

    /// The number of binary digits of a value that is not negative.
    pub(crate) fn bits(&self) -> u32 {
        self.0.bit_len() as u32
    }

    pub(crate) fn bit(&self, index: u32) -> bool {
        self.0.bit(index as usize)
    }

    /// The number of zeros below the lowest set bit. It is `None` for zero.
    pub(crate) fn trailing_zeros(&self) -> Option<u32> {
        self.0.trailing_zeros().map(|zeros| zeros as u32)
    }

    /// 1 if it is odd, and 0 if it is even.
    pub(crate) fn parity(&self) -> usize {
        usize::from(self.trailing_zeros() == Some(0))
    }

    pub(crate) fn rem_euclid(&self, modulus: &Self) -> Self {
        Self((&self.0).rem_euclid(&modulus.0).into())
    }

    /// The nearest value in `low..=high`.
    pub(crate) fn clamp_to(&self, low: i64, high: i64) -> i64 {
        self.to_i64().unwrap_or(if *self < 0 { low } else { high }).clamp(low, high)
    }

    /// The nearest number that can be the length of an array. A cast would wrap round where `usize` has 32 bits.
    pub(crate) fn to_length(&self) -> usize {
        self.clamp_to(0, isize::MAX as i64) as usize
    }
}

/// The greatest common divisor.
pub(crate) fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The least common multiple of two positive numbers, if it fits.
pub(crate) fn lcm(a: u64, b: u64) -> Option<u64> {
    (a / gcd(a.into(), b.into()) as u64).checked_mul(b)
}

impl FromStr for Int {
    type Err = Error;

    /// Reads `-12`, `1_000_000`, `1,000,000`, `1e6`, `2.5e6`, `10^6`, `2**40` or `3*10^25`.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse_up_to(text, limits::DIGITS)
    }
}

impl Int {
    /// Parses a number of at most so many `digits`. A short text can spell a huge number, so the size is estimated
    /// before each costly step, and checked exactly only at the end.
    pub(crate) fn parse_up_to(text: &str, digits: usize) -> Result<Self> {
        let text = text.trim();
        let too_long = || Error::too_large(format!("{} has over {digits} digits", excerpt(text)));
        if text.len() > 2 * digits {
            return Err(too_long());
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).replace("**", "^");
        let mut value = IBig::from(if text.starts_with('-') { -1 } else { 1 });
        for factor in unsigned.split('*') {
            let Power { coefficient, base, exponent } = parse_power(factor).ok_or_else(|| {
                Error::invalid(format!("'{}' is not a whole number such as 1000, 1e6 or 2^40", excerpt(text)))
            })?;
            if base.to_f64().value().log10() * exponent as f64 > digits as f64 {
                return Err(too_long());
            }
            value *= coefficient * base.pow(exponent);
            // A decimal digit holds between 3 and 4 bits.
            if value.bit_len() > 4 * digits {
                return Err(too_long());
            }
        }
        if value.bit_len() > 3 * digits && value.to_string().trim_start_matches('-').len() > digits {
            return Err(too_long());
        }
        Ok(Self(value))
    }
}

/// The number `coefficient * base^exponent`, not yet worked out.
struct Power {
    coefficient: IBig,
    base: IBig,
    exponent: usize,
}

/// Reads one factor, such as `1000`, `2.5e6` or `2^40`.
fn parse_power(text: &str) -> Option<Power> {
    let exponent = |text: &str| {
        let exponent = parse_digits(text.strip_prefix('+').unwrap_or(text))?;
        Some(u32::try_from(exponent).unwrap_or(u32::MAX) as usize)
    };
    if let Some((base, power)) = text.split_once('^') {
        return Some(Power { coefficient: IBig::ONE, base: parse_digits(base)?, exponent: exponent(power)? });
    }
    let Some((mantissa, power)) = text.split_once(['e', 'E']) else {
        return Some(Power { coefficient: parse_digits(text)?, base: IBig::ONE, exponent: 0 });
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    // 2.5e6 is 25e5. If the exponent would go below 0, the number is not whole.
    let exponent = exponent(power)?.checked_sub(fraction.len())?;
    Some(Power { coefficient: parse_digits(&format!("{whole}{fraction}"))?, base: IBig::from(10), exponent })
}

/// Commas must set off groups of three, so that `1,5` is never taken for 15.
fn parse_digits(text: &str) -> Option<IBig> {
    let well_formed = text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'_' | b','))
        && text.split(',').skip(1).all(|group| group.len() == 3);
    if well_formed { text.replace(['_', ','], "").parse().ok() } else { None }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A machine integer prints several times as fast, which matters in a long list of places.
        match self.to_i64() {
            Some(small) => fmt::Display::fmt(&small, f),
            None => fmt::Display::fmt(&self.0, f),
        }
    }
}

/// In JSON it is a number, written in full however long it is. Other formats get a number only if it fits in 64 bits.
impl Serialize for Int {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_i64() {
            Some(small) => serializer.serialize_i64(small),
            None => RawValue::from_string(self.to_string()).map_err(S::Error::custom)?.serialize(serializer),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<&Int> for Int {
    fn from(value: &Int) -> Self {
        value.clone()
    }
}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(value: $primitive) -> Self {
                Self(value.into())
            }
        }

        impl PartialEq<$primitive> for Int {
            #[inline]
            fn eq(&self, other: &$primitive) -> bool {
                self.0 == IBig::from(*other)
            }
        }

        impl PartialOrd<$primitive> for Int {
            #[inline]
            fn partial_cmp(&self, other: &$primitive) -> Option<std::cmp::Ordering> {
                Some(self.0.cmp(&IBig::from(*other)))
            }
        }
    )*};
}
primitives!(i32 i64 i128 isize u32 u64 u128 usize);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Into<Int>> $operator<T> for Int {
            type Output = Int;
            fn $method(self, other: T) -> Int {
                Int(self.0.$method(other.into().0))
            }
        }

        impl<T: Into<Int>> $operator<T> for &Int {
            type Output = Int;
            fn $method(self, other: T) -> Int {
                Int((&self.0).$method(other.into().0))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl<T: Into<Int>> AddAssign<T> for Int {
    fn add_assign(&mut self, other: T) {
        self.0 += other.into().0;
    }
}

impl<T: Into<Int>> SubAssign<T> for Int {
    fn sub_assign(&mut self, other: T) {
        self.0 -= other.into().0;
    }
}

impl Neg for Int {
    type Output = Int;
    fn neg(self) -> Int {
        Int(-self.0)
    }
}

impl Neg for &Int {
    type Output = Int;
    fn neg(self) -> Int {
        Int(-&self.0)
    }
}

impl Shl<u32> for Int {
    type Output = Int;
    fn shl(self, bits: u32) -> Int {
        Int(self.0 << bits as usize)
    }
}

/// Rounds towards minus infinity, as `>>` does on the built-in types.
///
/// ```
/// assert_eq!(rpento::Int::from(-5) >> 1, -3);
/// ```
impl Shr<u32> for Int {
    type Output = Int;
    fn shr(self, bits: u32) -> Int {
        Int(self.0 >> bits as usize)
    }
}

impl Sum for Int {
    fn sum<I: Iterator<Item = Int>>(terms: I) -> Int {
        terms.fold(Int::ZERO, |total, term| total + term)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn every_spelling_of_a_million() {
        for text in
            ["1000000", "1_000_000", "1,000,000", "1e6", "1E+6", "0.10e7", "10^6", "10**6", "100*10^4"]
        {
            assert_eq!(text.parse::<Int>().unwrap(), 1_000_000, "{text}");
        }
        assert_eq!("-2^3".parse::<Int>().unwrap(), -8);
    }

    #[test]
    fn fractions_and_junk_are_refused() {
        for text in ["", "-", "1.5", "1,5", "1.25e1", "1e-3", "2^", "2^3^4", "ten", "--1", "1 000"] {
            assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::Invalid, "{text}");
        }
    }

    #[test]
    fn the_limit_on_digits_is_exact_and_checked_before_the_power_is_taken() {
        assert_eq!("1e999".parse::<Int>().unwrap().to_string().len(), limits::DIGITS);
        for text in ["1e1000", "9^99999999999999", &"9".repeat(1001), &"9".repeat(100_000)] {
            assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::TooLarge);
        }
    }
}
