//! Apgcodes, the names that Adam P. Goucher's Catagolue gives to objects, such as `xq4_153` for the glider.

use rustc_hash::FxHashMap;

use super::common::{Canvas, Context, Document, Format};
use crate::error::{Error, Result, excerpt};
use crate::int::Int;
use crate::pattern::{Pattern, Placement, no_such_state};
use crate::rule::Rule;

/// lifelib's numbers for 256 states take this many binary digits.
const MOST_PLANES: usize = 10;

/// About what a cell takes while a code is read.
const BYTES_PER_CELL: usize = 64;

/// The part after the prefix, in a code that holds cells.
fn cells_of(code: &str) -> Option<&str> {
    let (number, data) =
        ["xs", "xp", "xq"].iter().find_map(|kind| code.strip_prefix(kind))?.split_once('_')?;
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(data)
}

pub(super) fn is_apgcode(text: &str) -> bool {
    let is_a_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_linear_growth =
        text.strip_prefix("yl").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_a_word
        && (cells_of(text).is_some()
            || text.starts_with("ov_")
            || text.starts_with("zz_")
            || is_linear_growth)
}

pub(super) fn read(code: &str, context: &Context<'_>) -> Result<Document> {
    let (numbers, rule) = (decode(code, context.memory)?, context.rule());
    let highest = numbers.values().copied().max().unwrap_or(0);
    let is_ours = highest < rule.states();
    let is_lifelibs =
        rule.has_ages() && numbers.values().all(|&number| from_lifelib(number, &rule).is_some());
    if !is_ours && !is_lifelibs {
        return Err(no_such_state(highest, &rule));
    }
    let mut canvas = Canvas::new(context.memory);
    for (&(x, y), &number) in &numbers {
        canvas.put(x, y, 1, from_lifelib(number, &rule).filter(|_| !is_ours).unwrap_or(number) as u8)?;
    }
    let is_in_doubt =
        is_ours && is_lifelibs && numbers.values().any(|&number| from_lifelib(number, &rule) != Some(number));
    let cells = canvas.finish(&Int::ZERO, &Int::ZERO);
    let pattern = Pattern { cells, rule, placement: Placement::Loose, ..Pattern::new() };
    let mut document = Document::new(pattern, Format::Apgcode);
    document.warnings.extend(is_in_doubt.then(|| {
        "the code is read as rpento's, whose planes are the digits of the states; as lifelib's it would be other cells"
            .into()
    }));
    Ok(document)
}

/// The state that lifelib stores as `number`. Under a Generations rule of n states, it stores a dying state s as
/// 4(n - s) - 2: a flag in the second digit, and a count of the generations left above that.
fn from_lifelib(number: usize, rule: &Rule) -> Option<usize> {
    match number {
        1 => Some(1),
        _ if number % 4 == 2 => rule.states().checked_sub((number + 2) / 4).filter(|&state| state >= 2),
        _ => None,
    }
}

/// The number at each `(x, y)` that is not 0. Each plane of the code gives one binary digit of the numbers.
///
/// A plane is in strips five rows high. A digit or a letter up to `v` is one column, with bit 0 on top.
fn decode(code: &str, memory: usize) -> Result<FxHashMap<(i64, i64), usize>> {
    let fault = |cause: &str| Error::invalid(format!("apgcode {}: {cause}", excerpt(code)));
    let data =
        cells_of(code).ok_or_else(|| fault("this kind of code holds no cells; only xs, xp and xq do"))?;
    let value = |character: char| character.to_digit(36).filter(|_| !character.is_ascii_uppercase());
    let mut numbers = FxHashMap::default();
    for (plane, data) in data.split('_').enumerate() {
        if plane == MOST_PLANES {
            return Err(fault(&format!("it has over {MOST_PLANES} planes")));
        }
        let (mut x, mut top, mut characters) = (0, 0, data.chars());
        while let Some(character) = characters.next() {
            match character {
                'w' => x += 2,
                'x' => x += 3,
                'y' => {
                    x += 4 + i64::from(
                        characters
                            .next()
                            .and_then(value)
                            .ok_or_else(|| fault("y needs a digit or a letter"))?,
                    )
                }
                'z' => (x, top) = (0, top + 5),
                _ => {
                    let column = value(character)
                        .ok_or_else(|| fault(&format!("'{character}' has no meaning in it")))?;
                    for row in (0..5).filter(|row| column >> row & 1 == 1) {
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

/// The part of a code after its prefix, for cells given as `((x, y), state)`.
pub(crate) fn encode(cells: impl Iterator<Item = ((i64, i64), u8)>) -> String {
    let digit = |value: i64| char::from_digit(value as u32, 36).expect("the value is below 36");
    let mut cells: Vec<_> = cells.collect();
    let (left, top) =
        cells.iter().fold((i64::MAX, i64::MAX), |(left, top), ((x, y), _)| (left.min(*x), top.min(*y)));
    let column = |&((x, y), _): &((i64, i64), u8)| ((y - top) / 5, x - left);
    cells.sort_unstable_by_key(column);
    let planes = cells.iter().fold(1, |any, (_, state)| any | state).ilog2() + 1;
    let mut code = String::new();
    for plane in 0..planes {
        code.extend((plane > 0).then_some('_'));
        let mut next = (0, 0);
        for cells in cells.chunk_by(|a, b| column(a) == column(b)) {
            let (strip, x) = column(&cells[0]);
            let value: i64 =
                cells.iter().map(|((_, y), state)| i64::from(state >> plane & 1) << ((y - top) % 5)).sum();
            if value == 0 {
                continue;
            }
            code.extend((next.0..strip).map(|_| 'z'));
            let gap = x - if strip == next.0 { next.1 } else { 0 };
            code.extend((0..gap / 39).map(|_| "yz"));
            match gap % 39 {
                short @ 0..4 => code.push_str(["", "0", "w", "x"][short as usize]),
                long => code.extend(['y', digit(long - 4)]),
            }
            code.push(digit(value));
            next = (strip, x + 1);
        }
    }
    code
}
