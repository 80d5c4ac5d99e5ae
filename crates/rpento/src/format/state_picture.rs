//! A picture in symbols that the caller has named, with one for each state.

use super::common::{Context, Document, Format, StateSymbols, Style};
use crate::basics::{Error, Result, Topology};
use crate::pattern::{Pattern, Placement};

/// Each line is a row, unless it is a comment that starts with `!`. Like any picture, it lies on the infinite plane.
pub(super) fn read(text: &str, symbols: &StateSymbols, context: &Context<'_>) -> Result<Document> {
    let (rule, has_blanks) = (context.rule(), symbols.state(' ').is_some());
    let (mut rows, mut has_comments) = (Vec::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        if line.starts_with('!') && symbols.state('!').is_none() {
            has_comments = true;
            continue;
        }
        let state = |symbol| match symbols.state(symbol) {
            Some(state) if usize::from(state) < rule.states() => Ok(state),
            Some(state) => Err(format!("'{symbol}' is state {state}, and {rule} has only {}", rule.states())),
            None => Err(format!("'{symbol}' is not one of the symbols '{}'", String::from_iter(&symbols.0))),
        };
        let marks = line.chars().filter(|mark| has_blanks || !mark.is_whitespace());
        let row: Result<Vec<u8>, _> = marks.map(state).collect();
        rows.push((number, row.map_err(|cause| Error::invalid(cause).on_line(number))?));
    }
    let first = rows
        .iter()
        .position(|(_, row)| !row.is_empty())
        .ok_or_else(|| Error::invalid("there are no cells"))?;
    let last = rows.iter().rposition(|(_, row)| !row.is_empty()).unwrap_or(first);
    let rows = &rows[first..=last];

    let width =
        if has_blanks { rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0) } else { rows[0].1.len() };
    if width.saturating_mul(rows.len()) > context.memory {
        return Err(Error::over_memory("the picture", context.memory));
    }
    let mut states = vec![0; width * rows.len()];
    for ((number, row), states) in rows.iter().zip(states.chunks_mut(width)) {
        if row.len() != width && !has_blanks {
            let cause = format!("the row has {} cells where the first has {width}", row.len());
            return Err(Error::invalid(cause).on_line(*number));
        }
        states[..row.len()].copy_from_slice(row);
    }
    let mut pattern = Pattern::from_states(&states, width, rows.len(), &rule)?;
    let stated_size = Some(pattern.matrix_rect());
    pattern.set_topology(Topology::INFINITE)?;
    let document =
        Document::new(Pattern { placement: Placement::Loose, stated_size, ..pattern }, Format::Cells);
    Ok(Document { style: Style::Symbols(symbols.clone()), has_surroundings: has_comments, ..document })
}
