//! The code beside a board that would make another board of it, such as `* 3`, `.T` or a larger declared size.

use std::ops::Range;

use crate::format::common::Document;

/// A call whose name has one of these in it changes its argument.
#[rustfmt::skip]
const FUNCTIONS: [&str; 16] = [
    "transpose", "axes", "axis", "rot90", "rotat", "flip", "pad", "tile", "roll", "kron", "reshape", "repeat", "invert", "not",
    "reverse", "zip",
];

/// Any other method may change the board.
#[rustfmt::skip]
const HARMLESS_METHODS: [&str; 15] = [
    "astype", "copy", "clone", "tolist", "to_numpy", "numpy", "values", "to", "cpu", "cuda", "bool", "int", "long",
    "float", "double",
];

/// These leave live cells alive and dead cells dead.
const HARMLESS_OPERATIONS: [&str; 4] = ["*255", "==1", "!=0", ">0"];

/// The code on either side is looked at for no more than this many characters.
const REACH: usize = 200;

/// The first such code around the `board`, which was read from this `place` in `text`.
pub fn find<'a>(text: &'a str, place: Range<usize>, board: &Document) -> Option<&'a str> {
    let start = text[..place.start].char_indices().rev().take(REACH).last().map_or(place.start, |(at, _)| at);
    let end = text[place.end..].char_indices().nth(REACH).map_or(text.len(), |(at, _)| place.end + at);
    let (line, after) = (line_before(&text[start..place.start]), line_after(&text[place.end..end]));
    let before = line.rsplit(';').next()?;
    let is_in_a_string = before.ends_with('\'');
    in_front(before).or_else(|| behind(after, is_in_a_string)).or_else(|| other_size(text, line, board))
}

/// The last line of `text`, with those above it that leave a call or an assignment open.
fn line_before(text: &str) -> &str {
    let mut line_ends = text.rmatch_indices('\n').map(|(at, _)| at);
    let end_of_another = line_ends.find(|&at| !text[..at].trim_end().ends_with(['(', '=']));
    &text[end_of_another.map_or(0, |at| at + 1)..]
}

/// The first line of `text`, with those below it that close a call or go on with a method.
fn line_after(text: &str) -> &str {
    let goes_on = |rest: &str| rest.starts_with(')') || method_at(rest).is_some();
    let mut line_ends = text.match_indices('\n').map(|(at, _)| at);
    &text[..line_ends.find(|&at| !goes_on(text[at..].trim_start())).unwrap_or(text.len())]
}

/// The name of the method that `text` starts with.
fn method_at(text: &str) -> Option<&str> {
    let name = text.strip_prefix('.')?.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    name.starts_with(char::is_alphabetic).then_some(name)
}

fn in_front(before: &str) -> Option<&str> {
    if before.trim_end().ends_with(" in")
        && let Some(at) = before.find(['[', '('])
        && before[at..].contains(" for ")
    {
        return Some(before[at..].trim());
    }
    let expression = before.rsplit(['=', ':']).next()?;
    // Mathematica calls a function with square brackets, which have been taken for a list of boards.
    let calls = expression
        .split_inclusive('(')
        .filter(|call| call.ends_with(|c: char| c == '(' || c.is_alphabetic()));
    let mut names = calls.filter_map(|call| call.rsplit([' ', '.', '\n']).next());
    // A star or a dash at the start of a line is a bullet.
    let operand = expression.trim_end_matches(|c: char| c.is_alphabetic() || "._( ".contains(c));
    let is_arithmetic = operand
        .strip_suffix(['*', '-'])
        .is_some_and(|left| left.trim_end().ends_with(|c: char| c.is_ascii_digit()));
    names
        .find(|name| FUNCTIONS.iter().any(|function| name.to_lowercase().contains(function)))
        .or((is_arithmetic || operand.ends_with('~')).then(|| operand.trim()))
}

fn behind(mut after: &str, is_in_a_string: bool) -> Option<&str> {
    loop {
        let rest = after.trim_start_matches([')', ' ', '\n']);
        let method = method_at(rest);
        let is_an_argument =
            rest.strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(char::is_alphabetic));
        if is_an_argument || method.is_some_and(|name| HARMLESS_METHODS.contains(&name)) {
            after = &rest[rest.find(')')?..];
            continue;
        }
        // In MATLAB a quote transposes. An index follows with no space, and another board starts with two brackets.
        let is_an_index = after
            .trim_start_matches(')')
            .strip_prefix('[')
            .is_some_and(|index| !index.trim_start().starts_with(['[', ']']) && !index.is_empty());
        let operation = rest.split([')', ';', '\n']).next().unwrap_or(rest).replace(' ', "");
        if HARMLESS_OPERATIONS.contains(&operation.as_str()) {
            return None;
        }
        // A dash or an arrow may also lead on to prose, or to another board.
        let operand = operation.strip_prefix(['<', '>', '-', '%', '&', '|', '=', '!']);
        let is_an_operation = operand.is_some_and(|operand| {
            operand.starts_with("{(") || operand.trim_start_matches('=').parse::<f64>().is_ok()
        });
        let is_a_change = method.is_some()
            || is_an_operation
            || is_an_index
            || rest.starts_with(['*', '+', '^', '@'])
            || rest.starts_with('\'') && !is_in_a_string;
        return is_a_change.then(|| rest.split(['(', ';', '\n']).next().unwrap_or(rest).trim());
    }
}

/// A declaration such as `int b[4][4] =`, `new int[4, 4]` or `array<array<int, 4>, 4>` on the `line` before the
/// `board`, if it differs from the board's size.
fn other_size<'a>(text: &str, line: &'a str, board: &Document) -> Option<&'a str> {
    // The brackets of an earlier board on the same line are no declaration.
    let declaration = &line[line.find(char::is_alphabetic)?..];
    if !declaration.trim_end().ends_with(['=', ']'])
        || declaration.contains("],")
        || declaration.contains('}')
    {
        return None;
    }
    let mut sides = Vec::new();
    for part in declaration.split_inclusive([']', '>']).filter(|part| part.ends_with([']', '>'])) {
        let inside = part[..part.len() - 1].rsplit(['[', '<', ';']).next()?;
        sides.extend(inside.split(',').filter_map(|side| constant(text, side.trim())));
    }
    let rect = board.pattern.matrix_rect();
    // A type that is inside another has the width first.
    let (height, width) = match sides[..] {
        [width, height] if declaration.contains("[[") || declaration.contains('<') => (height, width),
        [height, width] => (height, width),
        [width] if declaration.contains("[][") => return (rect.width != width).then_some(declaration.trim()),
        _ => return None,
    };
    (rect.height != height || rect.width != width).then(|| declaration.trim_end_matches([' ', '=', '\n']))
}

/// The value of a number, or of a `name` that the start of the `text` defines, as in `#define N 5` or `N = 5`.
fn constant(text: &str, name: &str) -> Option<u64> {
    let definition = |line: &str| {
        let mut words = line.split([' ', '=', ';', ',']).filter(|word| !word.is_empty());
        words.find(|word| *word == name)?;
        words.next()?.parse().ok()
    };
    name.parse()
        .ok()
        .or_else(|| text.lines().take(100).filter(|line| line.len() < REACH).find_map(definition))
}
