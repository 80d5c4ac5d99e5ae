//! Well-known patterns, by name.

use super::common::{Context, Text};
use super::names::Named;
use super::{apgcode, rle};
use crate::pattern::Pattern;
use crate::rule::Rule;

impl Pattern {
    /// A well-known Life pattern, such as `glider`, `Kok's galaxy` or `gosper-gun`, with the top-left corner of its
    /// bounding box at (0, 0). Case, hyphens, underscores, spaces and apostrophes do not matter.
    ///
    /// ```
    /// use rpento::Pattern;
    ///
    /// assert_eq!(Pattern::builtin("Eater 1").unwrap(), Pattern::builtin("fishhook").unwrap());
    /// ```
    pub fn builtin(name: &str) -> Option<Self> {
        let (named, context) = (Named::find(name)?, Context::under(Rule::LIFE, usize::MAX));
        let document = match named.rle {
            "" => apgcode::read(named.apgcode, &context),
            cells => rle::read(Text::new(cells), None, &context),
        };
        let mut pattern = document.expect("the built-in patterns are valid").pattern;
        pattern.set_name(Some(named.builtin_name.into()));
        pattern.set_comments(vec![description(&named, &pattern)]);
        Some(pattern)
    }

    /// One name for each pattern that [`Self::builtin`] knows: a few to start with, and then the rest in order.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        Named::all().map(|named| named.builtin_name)
    }

    /// The one of those names that `text` is most likely a misspelling of.
    ///
    /// ```
    /// assert_eq!(rpento::Pattern::nearest_builtin_name("pulsra").unwrap(), "pulsar");
    /// ```
    pub fn nearest_builtin_name(text: &str) -> Option<String> {
        crate::rule::nearest(text, Self::builtin_names().map(String::from))
    }
}

/// The table's description, or else what the apgcode says, with any other names.
fn description(named: &Named, pattern: &Pattern) -> String {
    if !named.description.is_empty() {
        return named.description.into();
    }
    let prefix = named.apgcode.split('_').next().unwrap_or_default();
    let kind = match prefix.split_at(2) {
        ("xp", period) => format!("An oscillator of period {period}."),
        ("xq", period) => format!("A spaceship of period {period}."),
        _ => format!("A still life of {} cells.", pattern.population()),
    };
    match Vec::from_iter(named.names().skip(1)).join(", ") {
        others if others.is_empty() => kind,
        others => format!("{kind} Also called {others}."),
    }
}
