//! The types of value that an array may have.

use std::fmt;

use crate::basics::{Error, Result};
use crate::rule::planes_for;
use crate::simd::ones;

/// The type of an array's values: a Boolean, an integer or a float, of some size and in some byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    kind: NumberKind,
    size: usize,
    is_big_endian: bool,
    /// Whether a live cell is written as 255, and not as 1.
    has_255: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NumberKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Element {
    /// `u8`.
    pub const BYTE: Self = Self::native(b'u', 1);

    /// The type that has numpy's letter for its `kind`, which is `b`, `i`, `u` or `f`, and is `size` bytes long.
    /// `None` if there is no such type of up to 8 bytes.
    pub const fn new(kind: u8, size: usize, is_big_endian: bool) -> Option<Self> {
        let kind = match (kind, size) {
            (b'b', 1) => NumberKind::Bool,
            (b'i', 1 | 2 | 4 | 8) => NumberKind::Signed,
            (b'u', 1 | 2 | 4 | 8) => NumberKind::Unsigned,
            (b'f', 2 | 4 | 8) => NumberKind::Float,
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: is_big_endian && size > 1, has_255: false })
    }

    pub(super) const fn native(kind: u8, size: usize) -> Self {
        Self::new(kind, size, cfg!(target_endian = "big")).unwrap()
    }

    /// Reads numpy's description of a type, such as `<f8`: a byte order, a kind and a size.
    pub fn parse(descr: &str) -> Option<Self> {
        let (letter, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        Self::new(letter.as_bytes()[0], size.parse().ok()?, descr.starts_with('>'))
    }

    /// The same type, for a file that may have had 255 for each live cell.
    pub(crate) fn with_255(self, has_255: bool) -> Self {
        Self { has_255, ..self }
    }

    /// The bytes of one value.
    pub fn size(self) -> usize {
        self.size
    }

    /// How many states it can hold: 2 in a Boolean, 128 in a signed byte, and otherwise all 256.
    pub fn states(self) -> usize {
        match (self.kind, self.size) {
            _ if self.has_255 => 2,
            (NumberKind::Bool, _) => 2,
            (NumberKind::Signed, 1) => 128,
            _ => 256,
        }
    }

    /// Fails unless it can hold so many `states`.
    pub fn check_holds(self, states: usize) -> Result<()> {
        if states > self.states() {
            let name = if self.kind == NumberKind::Bool { "a Boolean" } else { "a signed byte" };
            return Err(Error::invalid(format!("{name} cannot hold the {states} states of the rule")));
        }
        Ok(())
    }

    /// The `bytes` of a value as an unsigned integer.
    #[inline(always)]
    fn bits(self, bytes: &[u8]) -> u64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    /// The same as a signed one. Shifting up and back down extends the sign.
    #[inline(always)]
    fn signed(self, bytes: &[u8]) -> i64 {
        (self.bits(bytes) << (64 - 8 * self.size)) as i64 >> (64 - 8 * self.size)
    }

    /// The value that has these `bytes`.
    #[inline(always)]
    pub(crate) fn decode(self, bytes: &[u8]) -> f64 {
        let bits = self.bits(bytes);
        match (self.kind, self.size) {
            // Any byte but 0 is True. Pillow stores it as 255.
            (NumberKind::Bool, _) => (bits != 0).into(),
            (NumberKind::Float, 8) => f64::from_bits(bits),
            (NumberKind::Float, 4) => f32::from_bits(bits as u32).into(),
            // Move the sign, exponent and fraction of a half float to their places in an `f32`. The exponent's bias is
            // 15 in one and 127 in the other, so the result is 2^112 too small. The highest exponent is the highest in both.
            (NumberKind::Float, _) => {
                let not_finite = if bits & 0x7c00 == 0x7c00 { 0x7f80_0000 } else { 0 };
                let single = (bits as u32 & 0x8000) << 16 | (bits as u32 & 0x7fff) << 13 | not_finite;
                f64::from(f32::from_bits(single)) * 2f64.powi(112)
            }
            (NumberKind::Signed, _) => self.signed(bytes) as f64,
            (NumberKind::Unsigned, _) => bits as f64,
        }
    }

    /// The value that has these `bytes`, with all its digits and no more.
    pub(super) fn describe(self, bytes: &[u8]) -> String {
        match (self.kind, self.size) {
            (NumberKind::Signed, _) => self.signed(bytes).to_string(),
            (NumberKind::Unsigned, _) => self.bits(bytes).to_string(),
            (_, 8) => self.decode(bytes).to_string(),
            _ => (self.decode(bytes) as f32).to_string(),
        }
    }

    /// Decodes `values` to the `states` that they are, and says whether all are whole numbers from 0 to 255.
    #[inline(always)]
    pub(super) fn decode_all(self, values: &[u8], states: &mut [u8]) -> bool {
        #[inline(always)]
        fn narrow(values: impl Iterator<Item = f64>, states: &mut [u8]) -> bool {
            let mut are_states = true;
            for (value, state) in values.zip(states) {
                // Adding 2^52 leaves a whole number in the low bits. That vectorises, where `as u8` does not.
                *state = (value + (1u64 << 52) as f64).to_bits() as u8;
                are_states &= f64::from(*state) == value;
            }
            are_states
        }
        if self == Self::native(b'f', 4) {
            narrow(values.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes).into()), states)
        } else if self == Self::native(b'f', 8) {
            narrow(values.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)), states)
        } else {
            narrow(values.chunks_exact(self.size).map(|bytes| self.decode(bytes)), states)
        }
    }

    /// A word that is full of copies of the value for `state`, as they lie in memory.
    #[inline]
    pub(super) fn encode(self, state: u8) -> u64 {
        let state = if self.has_255 && state == 1 { 255 } else { state };
        let bits: u64 = match (self.kind, self.size) {
            (NumberKind::Float, 8) => f64::from(state).to_bits(),
            (NumberKind::Float, 4) => f32::from(state).to_bits().into(),
            (NumberKind::Float, _) => ((f32::from(state) * 2f32.powi(-112)).to_bits() >> 13).into(),
            _ => state.into(),
        };
        let copies = match self.size {
            1 => bits * ones::<u8>(),
            2 => bits * ones::<u16>(),
            4 => bits * ones::<u32>(),
            _ => bits,
        };
        if self.is_big_endian { copies.to_be() } else { copies.to_le() }
    }

    /// The planes that it has room for.
    pub(super) fn planes(self) -> usize {
        planes_for(self.states())
    }

    /// Whether the value of a state with so many `planes` is the OR of the values of its binary digits. The float 3 is
    /// not the OR of the floats 1 and 2.
    pub(super) fn has_binary_digits(self, planes: usize) -> bool {
        self.kind != NumberKind::Float || planes == 1
    }
}

/// numpy's description of the type, such as `<f8`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = match (self.size, self.is_big_endian) {
            (1, _) => '|',
            (_, true) => '>',
            (_, false) => '<',
        };
        let letter = match self.kind {
            NumberKind::Bool => 'b',
            NumberKind::Signed => 'i',
            NumberKind::Unsigned => 'u',
            NumberKind::Float => 'f',
        };
        write!(f, "{order}{letter}{}", self.size)
    }
}
