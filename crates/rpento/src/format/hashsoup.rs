//! The name of a soup that a search has run, such as `hashsoup:C1:rpento17`.

use super::common::Context;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// Reads what follows `hashsoup:`.
pub(super) fn read(name: &str, _context: &Context<'_>) -> Result<Pattern> {
    let (symmetry, text) = name
        .split_once(':')
        .ok_or_else(|| Error::invalid("a searched soup is written like hashsoup:C1:rpento17"))?;
    Ok(Pattern::hashsoup(symmetry.parse()?, text))
}
