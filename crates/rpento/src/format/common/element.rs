//! The types of value that a numpy array may have.

use std::fmt;

/// The type of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// `b`, `i`, `u` or `f`.
    kind: char,
    pub size: usize,
    is_big_endian: bool,
}

impl Element {
    pub const BYTE: Self = Self { kind: 'u', size: 1, is_big_endian: false };

    pub fn parse(descr: &str) -> Option<Self> {
        let (kind, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        let (kind, size) = (kind.chars().next()?, size.parse().ok()?);
        matches!((kind, size), ('b', 1) | ('i' | 'u', 1 | 2 | 4 | 8) | ('f', 2 | 4 | 8)).then_some(Self {
            kind,
            size,
            is_big_endian: descr.starts_with('>'),
        })
    }

    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let bits =
            if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        match (self.kind, self.size) {
            // Any byte but 0 is True. Pillow stores it as 255.
            ('b', _) => (bits != 0).into(),
            ('f', 8) => f64::from_bits(bits),
            ('f', 4) => f32::from_bits(bits as u32).into(),
            // A half float's fields fit the low end of a single's, which then is 2^112 too small.
            ('f', _) => {
                f64::from(f32::from_bits((bits as u32 & 0x8000) << 16 | (bits as u32 & 0x7fff) << 13))
                    * 2f64.powi(112)
            }
            ('i', size) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            _ => bits as f64,
        }
    }

    pub fn encode(self, state: u8) -> Vec<u8> {
        let bits = match (self.kind, self.size) {
            ('f', 8) => f64::from(state).to_bits(),
            ('f', 4) => f32::from(state).to_bits().into(),
            ('f', _) => ((f32::from(state) * 2f32.powi(-112)).to_bits() >> 13).into(),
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
        states
            <= match (self.kind, self.size) {
                ('b', _) => 2,
                ('i', 1) => 128,
                _ => 256,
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
        write!(f, "{order}{}{}", self.kind, self.size)
    }
}
