//! Apgcodes, the names that Adam P. Goucher's Catagolue gives to objects, such as `xq4_153` for the glider.

use super::common::{Canvas, Context, Document, Format};
use crate::basics::{Error, Int, Loss, Result, excerpt};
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
    let rule = context.rule();
    let highest = numbers.values().copied().max().unwrap_or(0);
    // The numbers may be states, as rpento writes them, or lifelib's encoding of the states. Ours wins if both fit.
    let is_ours = highest < rule.states();
    let is_lifelibs =
        rule.has_ages() && numbers.values().all(|&number| from_lifelib(number, &rule).is_some());
    if !is_ours && !is_lifelibs {
        return Err(no_such_state(highest, &rule));
    }
    let mut canvas = Canvas::new(context.memory);
    for (&(x, y), &number) in &numbers {
        let state = if is_ours { number } else { from_lifelib(number, &rule).unwrap_or(number) };
        canvas.put(x, y, 1, state as u8)?;
    }
    let is_in_doubt =
        is_ours && is_lifelibs && numbers.values().any(|&number| from_lifelib(number, &rule) != Some(number));
    let cells = canvas.finish(&Int::ZERO, &Int::ZERO)?;
    let pattern = Pattern { cells, rule, placement: Placement::Loose, ..Pattern::new() };
    let mut document = Document::new(pattern, Format::Apgcode);
    if is_in_doubt {
        let doubt =
            "the code may be rpento's, whose planes are the digits of the states, or may be lifelib's";
        document.lose(Loss::Guess, None, doubt);
    }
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
