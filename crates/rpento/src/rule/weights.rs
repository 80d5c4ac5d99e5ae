//! Weighted neighbourhoods, which are written `NW` and a weight for each cell.

use crate::basics::{Error, Result};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Weights {
    /// The square row by row, with its centre.
    pub of_cells: Vec<i32>,
    /// What a cell in each state counts for, before its place's weight. If there are none, only state 1 counts.
    pub of_states: Option<Vec<u8>>,
}

impl Weights {
    /// Reads what follows `NW`, in lower case and without a letter for the grid.
    pub fn parse(text: &str, range: usize, states: usize) -> Result<Self> {
        let (of_cells, of_states) =
            text.split_once(',').map_or((text, None), |(cells, states)| (cells, Some(states)));
        let cells = (2 * range + 1).pow(2);
        let digits = hexadecimal(of_cells).filter(|digits| [cells, 2 * cells].contains(&digits.len()));
        let digits = digits
            .ok_or_else(|| Error::invalid(format!("NW takes {cells} or {} hexadecimal digits", 2 * cells)))?;
        // The top bit of a weight is its sign, and the rest is its size.
        let weight = |digits: &[u8]| {
            let value = digits.iter().fold(0, |value, &digit| value << 4 | i32::from(digit));
            let sign = 1 << (4 * digits.len() - 1);
            if value < sign { value } else { sign - value }
        };
        let of_states = of_states.map(|text| {
            hexadecimal(text).filter(|digits| digits.len() == states).ok_or_else(|| {
                Error::invalid(format!("the weights of {states} states are {states} hexadecimal digits"))
            })
        });
        Ok(Self {
            of_cells: digits.chunks(digits.len() / cells).map(weight).collect(),
            of_states: of_states.transpose()?,
        })
    }
}

pub(super) fn hexadecimal(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|digit| digit.to_digit(16).map(|value| value as u8)).collect()
}
