//! B/S rules in three dimensions.

use std::fmt;
use std::str::FromStr;

use crate::basics::{Error, Result, excerpt};

/// The neighbours of a cell: the rest of the 3×3×3 cube around it.
const NEIGHBOURS: u32 = 26;

/// A B/S rule for a cell with 26 neighbours, which a [`Batch`](crate::Batch) of [solids](crate::Batch::solid) takes.
///
/// Each digit is a count, as in `B5/S45`. Counts over 9 are parted by commas, and may be ranges, as in `B6,10-12/S5-7`.
///
/// ```
/// use rpento::SolidRule;
///
/// assert_eq!("B6/S567".parse::<SolidRule>()?.to_string(), "B6/S5-7");
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SolidRule {
    /// Bit n of each stands for n live neighbours.
    birth: u32,
    survival: u32,
}

impl SolidRule {
    /// Whether a cell is alive in the next generation.
    pub fn lives(self, alive: bool, neighbours: u32) -> bool {
        neighbours <= NEIGHBOURS && (if alive { self.survival } else { self.birth }) >> neighbours & 1 == 1
    }
}

impl FromStr for SolidRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = String::from_iter(text.split_whitespace()).to_ascii_lowercase().replace("..", "-");
        let side = |letter: char| {
            let counts = lower.split('/').find_map(|side| side.strip_prefix(letter));
            let counts = counts.filter(|_| lower.matches('/').count() == 1);
            parse_counts(
                counts.ok_or("in three dimensions a rule is written like B5/S45 or B6,10-12/S5-7")?,
                &lower,
            )
        };
        let rule = side('b').and_then(|birth| Ok(Self { birth, survival: side('s')? }));
        rule.map_err(|cause| Error::invalid(format!("rule {}: {cause}", excerpt(text))))
    }
}

/// Reads one `side` of a `whole` rule.
fn parse_counts(side: &str, whole: &str) -> Result<u32, String> {
    let count = |text: &str| {
        let count = text.parse().ok().filter(|&count: &u32| count <= NEIGHBOURS);
        count.ok_or_else(|| format!("'{}' is not a count from 0 to {NEIGHBOURS}", excerpt(text)))
    };
    if !side.contains([',', '-']) {
        // A string of digits rises, so 10, 11 and 20 to 22 can only be numbers.
        let do_digits_rise = side.as_bytes().is_sorted_by(|a, b| a < b);
        match count(side) {
            Ok(number @ 10..) if !do_digits_rise => return Ok(1 << number),
            Ok(number @ 10..) if whole.contains([',', '-']) => {
                let (tens, units) = (number / 10, number % 10);
                return Err(format!(
                    "{number} may be one count or two; write {number}-{number} or {tens},{units}"
                ));
            }
            _ => return side.chars().try_fold(0, |set, digit| Ok(set | 1 << count(&digit.to_string())?)),
        }
    }
    let mut set = 0;
    for item in side.trim_end_matches(',').split(',') {
        let (low, high) = item.split_once('-').unwrap_or((item, item));
        let (low, high) = (count(low)?, count(high)?);
        if low > high {
            return Err(format!("the range {item} goes backwards"));
        }
        set |= (2 << high) - (1 << low);
    }
    Ok(set)
}

impl fmt::Display for SolidRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |set: u32| {
            let counts = Vec::from_iter((0..=NEIGHBOURS).filter(|count| set >> count & 1 == 1));
            let spell = |run: &[u32]| match *run {
                [count] if count < 10 || counts.len() > 1 => count.to_string(),
                _ => format!("{}-{}", run[0], run[run.len() - 1]),
            };
            Vec::from_iter(counts.chunk_by(|a, b| a + 1 == *b).map(spell)).join(",")
        };
        write!(f, "B{}/S{}", side(self.birth), side(self.survival))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_lists_and_ranges_are_told_apart() {
        for (text, spelt) in [
            ("B3/S23", "B3/S2-3"),
            ("s45/b5", "B5/S4-5"),
            ("B6,10-12/S5-7", "B6,10-12/S5-7"),
            ("B13,/S10", "B13-13/S10-10"),
            ("B5,7/S45", "B5,7/S4-5"),
            ("B/S0..26", "B/S0-26"),
        ] {
            let rule: SolidRule = text.parse().unwrap();
            assert_eq!((rule.to_string().as_str(), spelt.parse().unwrap()), (spelt, rule));
        }
        for (text, cause) in [
            ("B5,7/S13", "one count or two"),
            ("B27,/S", "0 to 26"),
            ("4555", "written like"),
            ("B7-5/S", "backwards"),
            ("B3/S23/C4", "written like"),
            ("B2a/S", "'a'"),
        ] {
            assert!(text.parse::<SolidRule>().unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
