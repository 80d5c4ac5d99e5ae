//! The characters of a picture that has several states.

use std::str::FromStr;

use crate::basics::{Error, Result};

/// A character for each state from 0, such as `.L#`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateSymbols(pub(in crate::format) Vec<char>);

impl StateSymbols {
    pub(in crate::format) fn state(&self, symbol: char) -> Option<u8> {
        self.0.iter().position(|&own| own == symbol).map(|state| state as u8)
    }

    pub(in crate::format) fn make_up_most_of(&self, text: &str) -> bool {
        let marks = || text.chars().filter(|mark| !mark.is_whitespace());
        2 * marks().filter(|mark| self.0.contains(mark)).count() > marks().count()
    }
}

impl FromStr for StateSymbols {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let symbols = Self(text.chars().take(257).collect());
        let is_fit = |(state, &symbol): (usize, &char)| {
            let is_first = symbols.state(symbol).map(usize::from) == Some(state);
            // Editors trim the blanks from the ends of lines, which is harmless only if those are dead.
            is_first && !symbol.is_control() && (!symbol.is_whitespace() || (state, symbol) == (0, ' '))
        };
        if symbols.0.len() < 2 || !symbols.0.iter().enumerate().all(is_fit) {
            return Err(Error::invalid(
                "symbols are from 2 to 256 different characters, such as '.L#', and only the first may be a space",
            ));
        }
        Ok(symbols)
    }
}
