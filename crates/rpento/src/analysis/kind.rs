//! The kinds of pattern, and how their speeds are written.

use std::fmt;

/// What a pattern is, or becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// No cells.
    Empty,
    /// It does not change.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats somewhere else.
    Spaceship,
    /// Within the limit, it was seen neither to repeat, nor to settle, nor to grow.
    #[default]
    Unknown,
    /// It has a part that stays put and sends out ships.
    Gun,
    /// It has a part that moves and leaves only ships.
    Rake,
    /// It has a part that moves and leaves anything else.
    Puffer,
    /// It grows in another way.
    Growing,
    /// The whole never repeats, but it becomes ash and ships that will never meet.
    Settles,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::StillLife => "still-life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Unknown => "unknown",
            Self::Gun => "gun",
            Self::Rake => "rake",
            Self::Puffer => "puffer",
            Self::Growing => "growing",
            Self::Settles => "settles",
        })
    }
}

/// The speed of something that moves by `(dx, dy)` in a `period`, such as `c/4 diagonal` or `(2,1)c/6`.
pub(super) fn speed(period: u64, dx: i64, dy: i64) -> Option<String> {
    let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
    let common = [dx, dy]
        .into_iter()
        .fold(period.into(), |common, side| crate::basics::gcd(common, side.into())) as u64;
    let (long, short, period) = (dx.max(dy) / common, dx.min(dy) / common, period / common);
    let over = if period == 1 { String::new() } else { format!("/{period}") };
    let times = if long == 1 { String::new() } else { long.to_string() };
    match short {
        _ if long == 0 => None,
        0 => Some(format!("{times}c{over} orthogonal")),
        _ if short == long => Some(format!("{times}c{over} diagonal")),
        _ => Some(format!("({long},{short})c{over}")),
    }
}
