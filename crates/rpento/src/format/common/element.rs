//! The types of value that a numpy array may have.

use std::fmt;

/// The type of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    kind: NumberKind,
    /// In bytes.
    pub size: usize,
    is_big_endian: bool,
    /// Whether a live cell is 255, and not 1.
    pub has_255: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NumberKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Element {
    pub const BYTE: Self = Self { kind: NumberKind::Unsigned, size: 1, is_big_endian: false, has_255: false };

    /// Reads numpy's description of a type, such as `<f8`: a byte order, a kind and a size.
    pub fn parse(descr: &str) -> Option<Self> {
        let (letter, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        let size = size.parse().ok()?;
        let kind = match (letter, size) {
            ("b", 1) => NumberKind::Bool,
            ("i", 1 | 2 | 4 | 8) => NumberKind::Signed,
            ("u", 1 | 2 | 4 | 8) => NumberKind::Unsigned,
            ("f", 2 | 4 | 8) => NumberKind::Float,
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: descr.starts_with('>'), has_255: false })
    }

    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let bits =
            if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        match (self.kind, self.size) {
            // Any byte but 0 is True. Pillow stores it as 255.
            (NumberKind::Bool, _) => (bits != 0).into(),
            (NumberKind::Float, 8) => f64::from_bits(bits),
            (NumberKind::Float, 4) => f32::from_bits(bits as u32).into(),
            // Move the sign, exponent and fraction of a half float to their places in an `f32`. The exponent's bias is
            // 15 in one and 127 in the other, so the result is 2^112 too small.
            (NumberKind::Float, _) => {
                f64::from(f32::from_bits((bits as u32 & 0x8000) << 16 | (bits as u32 & 0x7fff) << 13))
                    * 2f64.powi(112)
            }
            // Shifting up and back down extends the sign.
            (NumberKind::Signed, size) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            _ => bits as f64,
        }
    }

    pub fn encode(self, state: u8) -> Vec<u8> {
        let state = if self.has_255 && state == 1 { 255 } else { state };
        let bits = match (self.kind, self.size) {
            (NumberKind::Float, 8) => f64::from(state).to_bits(),
            (NumberKind::Float, 4) => f32::from(state).to_bits().into(),
            (NumberKind::Float, _) => ((f32::from(state) * 2f32.powi(-112)).to_bits() >> 13).into(),
            _ => state.into(),
        };
        if self.is_big_endian {
            bits.to_be_bytes()[8 - self.size..].into()
        } else {
            bits.to_le_bytes()[..self.size].into()
        }
    }

    /// Whether every state below `states` can be written.
    pub fn holds(self, states: usize) -> bool {
        match (self.kind, self.size) {
            _ if self.has_255 => states <= 2,
            (NumberKind::Bool, _) => states <= 2,
            (NumberKind::Signed, 1) => states <= 128,
            _ => states <= 256,
        }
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
