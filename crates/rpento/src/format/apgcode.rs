//! Apgcodes, the names that Adam P. Goucher's Catagolue gives to objects, such as `xq4_153` for the glider.

use rustc_hash::FxHashMap;

use super::common::{Canvas, Context, Document, Format};
use crate::basics::{Error, Int, Result, excerpt};
use crate::pattern::{Pattern, Placement, no_such_state};
use crate::rule::Rule;
use crate::shape::wechsler;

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
    let numbers = cells_of(code)
        .ok_or_else(|| Error::invalid("this kind of code holds no cells; only xs, xp and xq do"))
        .and_then(|data| wechsler::decode(data, context.memory))
        .map_err(|fault| fault.about(format_args!("apgcode {}", excerpt(code))))?;
    Ok(Document::new(pattern_of(&numbers, context.rule(), context)?, Format::Apgcode))
}

/// The pattern that has these [numbers](wechsler::number_of). Numbers that lifelib would not write are taken for states.
pub(super) fn pattern_of(
    numbers: &FxHashMap<(i64, i64), usize>,
    rule: Rule,
    context: &Context<'_>,
) -> Result<Pattern> {
    let states = (1..rule.states()).map(|state| (wechsler::number_of(state as u8, &rule), state));
    let mut states = FxHashMap::from_iter(states);
    if !numbers.values().all(|number| states.contains_key(number)) {
        states = (1..rule.states()).map(|state| (state, state)).collect();
    }
    if let Some(&highest) = numbers.values().filter(|number| !states.contains_key(number)).max() {
        return Err(no_such_state(highest, &rule));
    }
    let mut canvas = Canvas::new(context.memory);
    for (&(x, y), number) in numbers {
        canvas.put(x, y, 1, states[number] as u8)?;
    }
    let cells = canvas.finish(&Int::ZERO, &Int::ZERO)?;
    Ok(Pattern { cells, rule, placement: Placement::Loose, ..Pattern::new() })
}
