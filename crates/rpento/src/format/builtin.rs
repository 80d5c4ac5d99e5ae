//! Well-known patterns, by name.

use super::common::{Context, Text};
use super::rle;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Each one's name, a description that credits its discoverer, and its cells in RLE.
const PATTERNS: &[(&str, &str, &str)] = &[
    ("block", "The commonest still life.", "2o$2o!"),
    ("beehive", "A still life.", "b2o$o2bo$b2o!"),
    ("loaf", "A still life.", "b2o$o2bo$bobo$2bo!"),
    ("boat", "A still life.", "2o$obo$bo!"),
    ("blinker", "The smallest oscillator, of period 2. John Conway, 1969.", "3o!"),
    ("toad", "An oscillator of period 2. Simon Norton, 1970.", "b3o$3o!"),
    ("beacon", "An oscillator of period 2. John Conway, 1970.", "2o$2o$2b2o$2b2o!"),
    (
        "pulsar",
        "An oscillator of period 3. John Conway, 1970.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    ),
    ("pentadecathlon", "An oscillator of period 15. John Conway, 1970.", "2bo4bo$2ob4ob2o$2bo4bo!"),
    ("glider", "Moves a cell down and right in 4 generations. Richard Guy, 1969.", "bo$2bo$3o!"),
    ("lwss", "The lightweight spaceship, at half the speed of light. John Conway, 1970.", "bo2bo$o$o3bo$4o!"),
    ("mwss", "The middleweight spaceship. John Conway, 1970.", "3bo$bo3bo$o$o4bo$5o!"),
    ("hwss", "The heavyweight spaceship. John Conway, 1970.", "3b2o$bo4bo$o$o5bo$6o!"),
    ("r-pentomino", "Five cells that take 1103 generations to settle. John Conway, 1969.", "b2o$2o$bo!"),
    ("diehard", "Vanishes after 130 generations.", "6bo$2o$bo3b3o!"),
    ("acorn", "Seven cells that take 5206 generations to settle. Charles Corderman, 1971.", "bo$3bo$2o2b3o!"),
    (
        "gosper-gun",
        "Makes a glider every 30 generations. Bill Gosper, 1970.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    ),
];

impl Pattern {
    /// A well-known Life pattern, such as `glider`, `r-pentomino` or `gosper-gun`, with its top-left cell at (0, 0).
    /// Case, hyphens, underscores and spaces do not matter.
    pub fn builtin(name: &str) -> Option<Self> {
        let simplify = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let (name, about, cells) = PATTERNS.iter().find(|(known, ..)| simplify(known) == simplify(name))?;
        let text = format!("#N {name}\n#C {about}\n{cells}");
        let context = Context::under(Rule::LIFE, usize::MAX);
        Some(rle::read(Text::new(&text), None, &context).expect("the built-in patterns are valid").pattern)
    }

    /// The names that [`Self::builtin`] knows.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        PATTERNS.iter().map(|(name, ..)| *name)
    }
}
