//! The code beside a board that would make another board of it, such as `* 3`, `.T` or a larger declared size.

use std::ops::Range;

use crate::format::common::Document;

/// A call whose name has one of these in it changes its argument.
const FUNCTIONS: [&str; 13] = [
    "transpose",
    "rot90",
    "flip",
    "pad",
    "tile",
    "roll",
    "kron",
    "reshape",
    "repeat",
    "invert",
    "not",
    "reversed",
    "zip",
];

/// Any other method may change the board.
const HARMLESS_METHODS: [&str; 5] = ["astype", "copy", "tolist", "to_numpy", "values"];

/// The code on either side is looked at for no more than this many characters.
const REACH: usize = 200;

/// The first such code around the `board`, which was read from this `place` in `text`.
pub fn find<'a>(text: &'a str, place: Range<usize>, board: &Document) -> Option<&'a str> {
    let start =
        text[..place.start].char_indices().rev().take(REACH).take_while(|(_, c)| !"\n;".contains(*c)).last();
    let before = &text[start.map_or(place.start, |(at, _)| at)..place.start];
    let end = text[place.end..].char_indices().take(REACH).take_while(|(_, c)| *c != '\n').last();
    let after = &text[place.end..end.map_or(place.end, |(at, c)| place.end + at + c.len_utf8())];
    let is_in_a_string = before.ends_with('\'');
    in_front(before).or_else(|| behind(after, is_in_a_string)).or_else(|| other_size(before, board))
}

fn in_front(before: &str) -> Option<&str> {
    let expression = before.rsplit(['=', ':']).next()?;
    let calls = expression.split_inclusive('(').filter(|call| call.ends_with('('));
    let mut names = calls.filter_map(|call| call.rsplit([' ', '.']).next());
    // A star or a dash at the start of a line is a bullet.
    let operand = expression.trim_end_matches(|c: char| c.is_alphabetic() || "._( ".contains(c));
    let is_arithmetic = operand
        .strip_suffix(['*', '-'])
        .is_some_and(|left| left.trim_end().ends_with(|c: char| c.is_ascii_digit()));
    names
        .find(|name| FUNCTIONS.iter().any(|function| name.contains(function)))
        .or((is_arithmetic || operand.ends_with('~')).then(|| operand.trim()))
}

fn behind(mut after: &str, is_in_a_string: bool) -> Option<&str> {
    loop {
        let rest = after.trim_start_matches([')', ' ']);
        let method = rest.strip_prefix('.').filter(|name| name.starts_with(char::is_alphabetic));
        let is_an_argument =
            rest.strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(char::is_alphabetic));
        if is_an_argument
            || method.is_some_and(|name| HARMLESS_METHODS.iter().any(|harmless| name.starts_with(harmless)))
        {
            after = &rest[rest.find(')')?..];
            continue;
        }
        // In MATLAB a quote transposes. An index follows with no space, and another board starts with two brackets.
        let is_an_index = after
            .trim_start_matches(')')
            .strip_prefix('[')
            .is_some_and(|index| !index.trim_start().starts_with(['[', ']']) && !index.is_empty());
        let is_a_change = method.is_some()
            || is_an_index
            || rest.starts_with(['*', '+', '^', '@'])
            || rest.starts_with('\'') && !is_in_a_string;
        return is_a_change.then(|| rest.split(['(', ';']).next().unwrap_or(rest).trim());
    }
}

/// The end of a declaration such as `int b[4][4] =`, if it differs from the size of the `board`.
fn other_size<'a>(before: &'a str, board: &Document) -> Option<&'a str> {
    let declared = &before[before.rfind("][")?..];
    let height = before[..before.len() - declared.len()].rsplit('[').next()?;
    let width = declared[2..].split(']').next()?;
    let rect = board.pattern.matrix_rect();
    let differs = |stated: &str, side: &crate::Int| stated.parse::<u64>().is_ok_and(|stated| *side != stated);
    let start = (before.len() - declared.len() - height.len()).saturating_sub(1);
    // The brackets of an earlier board on the same line are no declaration.
    let is_a_declaration = before[..start].ends_with(|c: char| c.is_alphanumeric() || " _".contains(c));
    (is_a_declaration && (differs(height, &rect.height) || differs(width, &rect.width)))
        .then(|| before[start..].trim_end_matches([' ', '=']))
}
