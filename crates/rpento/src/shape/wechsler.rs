//! The extended Wechsler format: the part of an apgcode after its prefix, such as the `153` of the glider's.
//!
//! The cells are in strips five rows high. A digit or a letter up to `v` is one column, with bit 0 on top.
//!
//! ```text
//!  1   O O O
//!  2   . . O       w, x and y0 to yz are 2, 3 and 4 to 39 empty columns
//!  4   . O .       z starts the next strip
//!      -----       _ starts the next binary digit of the states
//!      1 5 3
//! ```

use rustc_hash::FxHashMap;

use super::Cell;
use crate::basics::{Error, Result};
use crate::rule::Rule;

const STRIP_HEIGHT: i64 = 5;

/// The most empty columns that one `y` can stand for, which is spelt `yz`.
const LONGEST_GAP: i64 = 39;

/// lifelib's numbers for 256 states take this many binary digits.
const MOST_PLANES: usize = 10;

/// About what a cell takes while a code is read.
const BYTES_PER_CELL: usize = 64;

/// The [number](number_of) at each `(x, y)` that is not 0.
pub(crate) fn decode(data: &str, memory: usize) -> Result<FxHashMap<(i64, i64), usize>> {
    let value = |character: char| if character.is_ascii_uppercase() { None } else { character.to_digit(36) };
    let mut numbers = FxHashMap::default();
    for (plane, data) in data.split('_').enumerate() {
        if plane == MOST_PLANES {
            return Err(Error::invalid(format!("it has over {MOST_PLANES} planes")));
        }
        let (mut x, mut top) = (0, 0);
        let mut characters = data.chars();
        while let Some(character) = characters.next() {
            match character {
                'w' => x += 2,
                'x' => x += 3,
                'y' => {
                    let extra = characters.next().and_then(value);
                    x += 4 + i64::from(extra.ok_or_else(|| Error::invalid("y needs a digit or a letter"))?);
                }
                'z' => (x, top) = (0, top + STRIP_HEIGHT),
                _ => {
                    let column = value(character)
                        .ok_or_else(|| Error::invalid(format!("'{character}' has no meaning in it")))?;
                    for row in (0..STRIP_HEIGHT).filter(|row| column >> row & 1 == 1) {
                        *numbers.entry((x, top + row)).or_default() |= 1 << plane;
                    }
                    x += 1;
                }
            }
            if numbers.len() > memory / BYTES_PER_CELL {
                return Err(Error::over_memory("the pattern", memory));
            }
        }
    }
    Ok(numbers)
}

/// The number that a code has for a `state`. It is the state itself, except that under a Generations rule of n states
/// lifelib stores a dying state s as 4(n - s) - 2: a flag in the second digit, and the generations left above that.
pub(crate) fn number_of(state: u8, rule: &Rule) -> usize {
    if state > 1 && rule.has_ages() { 4 * (rule.states() - usize::from(state)) - 2 } else { state.into() }
}

/// The code of `cells`, which may be in any order and anywhere.
pub(crate) fn encode(cells: impl Iterator<Item = Cell>, rule: &Rule) -> String {
    let digit = |value: i64| char::from_digit(value as u32, 36).expect("the value is below 36");
    let mut cells: Vec<Cell> = cells.collect();
    let left = cells.iter().map(|cell| cell.x).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.y).min().unwrap_or(0);
    let strip_and_column = |cell: &Cell| ((cell.y - top) / STRIP_HEIGHT, cell.x - left);
    cells.sort_unstable_by_key(strip_and_column);
    let planes = cells.iter().fold(1, |any, cell| any | number_of(cell.state, rule)).ilog2() + 1;
    let mut code = String::new();
    for plane in 0..planes {
        if plane > 0 {
            code.push('_');
        }
        // This is where the next character would go.
        let (mut current_strip, mut current_column, start) = (0, 0, code.len());
        for cells in cells.chunk_by(|a, b| strip_and_column(a) == strip_and_column(b)) {
            let (strip, column) = strip_and_column(&cells[0]);
            let bit = |cell: &Cell| {
                ((number_of(cell.state, rule) >> plane & 1) as i64) << ((cell.y - top) % STRIP_HEIGHT)
            };
            let value: i64 = cells.iter().map(bit).sum();
            if value == 0 {
                continue;
            }
            while current_strip < strip {
                code.push('z');
                current_strip += 1;
                current_column = 0;
            }
            let gap = column - current_column;
            code.extend((0..gap / LONGEST_GAP).map(|_| "yz"));
            match gap % LONGEST_GAP {
                short @ 0..4 => code.push_str(["", "0", "w", "x"][short as usize]),
                long => code.extend(['y', digit(long - 4)]),
            }
            code.push(digit(value));
            current_column = column + 1;
        }
        if code.len() == start && rule.has_ages() {
            code.push('0');
        }
    }
    code
}
