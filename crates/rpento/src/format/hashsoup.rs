//! The name of a soup that a search has run.
//!
//! | Name | Soup |
//! |---|---|
//! | `hashsoup:C1:rpento17` | One from a seed, under the reader's rule |
//! | `hashsoup:B36/S23:C1:rpento17` | The same under a rule of its own |
//! | `hashsoup:B36/S23:stdin:xs0_271` | One that was given to the search, with its cells as an apgcode |

use super::common::Context;
use crate::basics::{Error, Result};
use crate::pattern::{Pattern, Symmetry};
use crate::rule::Rule;
use crate::shape::wechsler;

/// Reads what follows `hashsoup:`.
pub(super) fn read(name: &str, context: &Context<'_>) -> Result<Pattern> {
    let (first, rest) = name
        .split_once(':')
        .ok_or_else(|| Error::invalid("a searched soup is written like hashsoup:C1:rpento17"))?;
    // A seed may have colons in it, so only the first word can tell whether there is a rule.
    match (first.parse::<Symmetry>(), rest.split_once(':')) {
        (Ok(symmetry), _) => {
            let rule = context.rule();
            symmetry.check(&rule)?;
            Ok(from_a_seed(rule, symmetry, rest))
        }
        (Err(_), Some(("stdin", code))) => {
            let data = code
                .strip_prefix("xs0_")
                .ok_or_else(|| Error::invalid("the cells of a given soup start with xs0_"))?;
            let numbers = wechsler::decode(data, context.memory)?;
            let soup = super::apgcode::pattern_of(&numbers, context.files.parse(first)?, context)?;
            Ok(Pattern { cells: soup.cells, rule: soup.rule, ..Pattern::new() })
        }
        // The symmetry is not checked, since a search from an older checkpoint may name one that the rule lacks.
        (Err(_), Some((symmetry, text))) => {
            Ok(from_a_seed(context.files.parse(first)?, symmetry.parse()?, text))
        }
        (Err(unknown_symmetry), None) => Err(unknown_symmetry),
    }
}

fn from_a_seed(rule: Rule, symmetry: Symmetry, text: &str) -> Pattern {
    let cells =
        if Symmetry::layout_matters_to(&rule) { symmetry.lifelibs_soup(text) } else { symmetry.soup(text) };
    Pattern { rule, ..Pattern::from_cells(cells) }
}
