//! Colours.

use std::str::FromStr;

use crate::rule::Family;
use crate::{Error, Result, Rule};

type Colour = [u8; 3];

/// The colours of empty space, of live cells and of grid lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Dark cells on white.
    #[default]
    Light,
    /// Light cells on near black.
    Dark,
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "light" => Ok(Self::Light),
            "dark" => Ok(Self::Dark),
            _ => Err(Error::invalid("a theme is light or dark")),
        }
    }
}

/// The red, green and blue for each byte that [`Pattern::sample`](crate::Pattern::sample) can give.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Palette {
    /// The first is the background.
    pub colours: Vec<[u8; 3]>,
    /// For lines between the cells.
    pub grid: [u8; 3],
}

fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|channel| {
        (f64::from(from[channel]) * (1.0 - share) + f64::from(to[channel]) * share).round() as u8
    })
}

/// A colour `share` of the way through `stops`.
fn gradient(stops: &[Colour], share: f64) -> Colour {
    let place = share * (stops.len() - 1) as f64;
    let before = (place as usize).min(stops.len() - 2);
    mix(stops[before], stops[before + 1], place - before as f64)
}

const WHITE: Colour = [255, 255, 255];
const NIGHT: Colour = [13, 17, 23];
const HUES: [Colour; 7] = [
    [226, 74, 74],
    [240, 160, 40],
    [110, 190, 70],
    [30, 180, 190],
    [70, 120, 235],
    [185, 90, 220],
    [226, 74, 74],
];

impl Palette {
    /// For the states of `rule` at `level` 0, and for densities at any other. A rule file's `@COLORS` win over the
    /// theme. They were chosen for a dark background, so they bring one unless they give their own.
    pub fn new(rule: &Rule, theme: Theme, level: u32) -> Self {
        let states = rule.states();
        let has_its_own = (1..states).any(|state| rule.colour(state as u8).is_some());
        let background =
            rule.colour(0).unwrap_or(if theme == Theme::Dark || has_its_own { NIGHT } else { WHITE });
        let is_dark = background.iter().map(|&channel| u32::from(channel)).sum::<u32>() < 384;
        let ink = if is_dark { [230, 237, 243] } else { [22, 30, 46] };
        let embers = if is_dark {
            [[255, 196, 70], [235, 85, 75], [120, 55, 150], [45, 45, 100]]
        } else {
            [[200, 50, 90], [240, 125, 60], [248, 195, 105], [250, 232, 190]]
        };
        // Steps of the golden ratio keep any number of hues apart.
        let hue = |state: usize| gradient(&HUES, (state as f64 * 0.618_034 + 0.42).fract());

        let of_state = |state: usize| match (state, rule.family()) {
            (1, _) => ink,
            (_, Some(Family::Map(_) | Family::Range(_))) => {
                gradient(&embers, (state - 2) as f64 / (states - 3).max(1) as f64)
            }
            // The even states of History and Super are marks on dead cells.
            (_, Some(Family::Marked(_))) if state.is_multiple_of(2) => mix(background, hue(state), 0.35),
            _ => hue(state),
        };
        let live: Vec<Colour> = match level {
            0 => {
                (1..states).map(|state| rule.colour(state as u8).unwrap_or_else(|| of_state(state))).collect()
            }
            // Even one cell in a trillion is to be seen.
            _ => (0..255).map(|shade| mix(background, ink, 0.42 + 0.58 * f64::from(shade) / 254.0)).collect(),
        };
        Self { colours: [background].into_iter().chain(live).collect(), grid: mix(background, ink, 0.13) }
    }
}
