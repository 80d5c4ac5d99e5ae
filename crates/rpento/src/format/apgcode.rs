//! Apgcodes, the names that Adam P. Goucher's Catagolue gives to objects, such as `xq4_153` for the glider.

use super::canvas::Canvas;
use super::{Document, Format, Reader};
use crate::error::{Error, Result, excerpt};
use crate::int::Int;
use crate::pattern::{Pattern, Placement};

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

/// The cells are in strips five rows high. A digit or a letter up to `v` is one column, with bit 0 on top.
pub(super) fn read(code: &str, reader: &Reader) -> Result<Document> {
    let fault = |cause: &str| Error::invalid(format!("apgcode {}: {cause}", excerpt(code)));
    let data =
        cells_of(code).ok_or_else(|| fault("this kind of code holds no cells; only xs, xp and xq do"))?;
    let value = |character: char| character.to_digit(36).filter(|_| !character.is_ascii_uppercase());
    let mut canvas = Canvas::new(reader.memory());
    for (plane, data) in data.split('_').enumerate() {
        let state = 1u8.checked_shl(plane as u32).ok_or_else(|| fault("it has over 8 planes"))?;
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
                    (0..5).try_for_each(|row| canvas.put(x, top + row, (column >> row & 1).into(), state))?;
                    x += 1;
                }
            }
        }
    }
    let (cells, rule) = (canvas.finish(&Int::ZERO, &Int::ZERO), reader.choose_rule(None, None)?.0);
    Ok(Document::new(Pattern { cells, rule, placement: Placement::Loose, ..Pattern::new() }, Format::Apgcode))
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
