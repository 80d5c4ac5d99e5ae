//! Matrices with a row on each line: CSV and its relatives, and rows of bare digits.

use super::packer::{Packer, parse_value};
use super::{Document, Format, Reader, Style, Text};
use crate::error::Result;

/// A row without what surrounds its values: spare delimiters at its end, a comment, or brackets.
fn content(line: &str) -> &str {
    // What a spreadsheet writes in place of a value is no comment.
    const ERRORS: [&str; 10] =
        ["#N/A", "#NV", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];
    let is_comment = |&at: &usize| {
        !line[..at].ends_with([',', ';']) && !ERRORS.iter().any(|error| line[at..].starts_with(error))
    };
    let line = line[..line.find('#').filter(is_comment).unwrap_or(line.len())].trim_matches(' ');
    let mut line = line.trim_end_matches([',', ';', '\t', ' ']);
    while let Some(rest) =
        line.strip_suffix("\"\"").filter(|rest| rest.is_empty() || rest.ends_with([',', ';', '\t']))
    {
        line = rest.trim_end_matches([',', ';', '\t', ' ']);
    }
    line.strip_prefix('[').and_then(|line| line.strip_suffix(']')).unwrap_or(line)
}

/// What separates the values of `row`. A semicolon or a tab goes first, as a comma may then be a decimal one.
fn delimiter_of(row: &str) -> &'static str {
    let is_bare = row.bytes().all(|byte| byte.is_ascii_digit());
    [";", "\t", ", ", ",", " "].into_iter().find(|delimiter| row.contains(delimiter)).unwrap_or(if is_bare {
        ""
    } else {
        ","
    })
}

fn fields<'a>(row: &'a str, delimiter: &'static str) -> Box<dyn Iterator<Item = &'a str> + 'a> {
    match delimiter {
        "" => Box::new(row.split_inclusive(|_| true)),
        " " => Box::new(row.split_ascii_whitespace()),
        _ => Box::new(row.split(char::from(delimiter.as_bytes()[0]))),
    }
}

/// A field with a decimal comma, as spreadsheets in much of the world write it.
fn with_decimal_point(field: &str) -> std::borrow::Cow<'_, str> {
    if field.len() > 2 && field.contains(',') { field.replace(',', ".").into() } else { field.into() }
}

/// How many fields of `row` are values, and how many fields it has.
fn census(row: &str) -> (usize, usize) {
    let is_value = |field| parse_value(&with_decimal_point(field)).is_some();
    fields(row, delimiter_of(row))
        .fold((0, 0), |(values, all), field| (values + usize::from(is_value(field)), all + 1))
}

/// Whether the fields count 0, 1, 2 and so on, as the labels that pandas gives to columns do.
fn counts_up<'a>(fields: impl Iterator<Item = &'a str>) -> bool {
    fields.enumerate().all(|(index, field)| parse_value(field) == Some(index as f64))
}

/// `None` if no line is a row of values.
pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Option<Document>> {
    let rows = text.lines().map(|(number, line)| (number, content(line))).filter(|(_, row)| !row.is_empty());
    let Some(first_whole) =
        rows.clone().position(|(_, row)| matches!(census(row), (values, all) if values == all))
    else {
        // Rows that all have gaps are a matrix still, and deserve a better error than "no pattern".
        let has_gaps = |row: &str| {
            row.split('#').next().is_some_and(|start| {
                !start.is_empty() && start.bytes().all(|byte| b"01,;\t ".contains(&byte))
            })
        };
        return if rows.clone().next().is_some_and(|(_, row)| has_gaps(row)) {
            read_rows(rows, false, reader).map(Some)
        } else {
            Ok(None)
        };
    };
    let width = rows.clone().nth(first_whole).map_or(0, |(_, row)| census(row).1);
    let labels = |row: &str, skipped: usize| {
        census(row).1 == width && counts_up(fields(row, delimiter_of(row)).skip(skipped))
    };

    let above = first_whole.checked_sub(1).and_then(|index| rows.clone().nth(index));
    // Columns are not labelled 1, 0, 1: that is a row which has lost its first cell.
    let is_cells = |row: &str| {
        fields(row, delimiter_of(row)).skip(1).all(|field| matches!(parse_value(field), Some(0.0 | 1.0)))
    };
    let has_index = above.is_some_and(|(_, row)| {
        width > 1
            && (labels(row, 1) || !is_cells(row))
            && fields(row, delimiter_of(row)).next().is_some_and(|corner| corner.trim_matches('"').is_empty())
    }) && counts_up(
        rows.clone().skip(first_whole).filter_map(|(_, row)| fields(row, delimiter_of(row)).next()),
    );
    // A line that is mostly values, or mostly 0s and 1s, is a row with a slip in it, and not a title.
    let is_a_row = |row: &str| {
        let marks = || row.chars().filter(|mark| !",;\t ".contains(*mark));
        let (digits, (values, all)) = (marks().filter(|mark| matches!(mark, '0' | '1')).count(), census(row));
        all == width && 2 * values >= all || 2 * digits > marks().count() && digits + 1 >= width
    };
    let mut first = if has_index {
        first_whole
    } else {
        rows.clone().position(|(_, row)| is_a_row(row)).unwrap_or(first_whole)
    };
    let mut warnings = Vec::new();
    if let Some((number, _)) =
        rows.clone().nth(first).filter(|(_, row)| !delimiter_of(row).is_empty() && labels(row, 0))
        && width > reader.choose_rule(None, None)?.0.states()
        && rows.clone().nth(first + 1).is_some()
    {
        warnings.push(format!(
            "line {number} counts 0, 1, 2 and on, so it is taken for the labels of the columns"
        ));
        first += 1;
    }
    let is_in_doubt = |row: &str| !has_index && matches!(census(row), (1.., all) if all == width);
    if let Some((number, _)) =
        rows.clone().take(first.min(first_whole)).last().filter(|(_, row)| is_in_doubt(row))
    {
        warnings.push(format!("line {number} is mostly not values, so it is taken for a title"));
    }
    if let Some(number) = stray_gap(text, rows.clone().skip(first).map(|(number, _)| number)) {
        warnings.push(format!(
            "line {number} has no values, and the rows above and below it are taken as one board"
        ));
    }
    Ok(Some(Document { warnings, ..read_rows(rows.skip(first), has_index, reader)? }))
}

/// The first empty line among the `rows`, which are numbers of lines, unless every row is followed by a gap.
fn stray_gap(text: Text<'_>, rows: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let pairs = rows.clone().zip(rows.skip(1));
    let (above, below) = pairs.clone().find(|(above, below)| below - above > 1)?;
    let mut between = text.lines().skip(above + 1 - text.first_line).take(below - above - 1);
    let (number, _) = between.find(|(_, line)| !line.contains('#'))?;
    pairs.clone().any(|(above, below)| below - above == 1).then_some(number)
}

fn read_rows<'a>(
    rows: impl Iterator<Item = (usize, &'a str)> + Clone,
    has_index: bool,
    reader: &Reader,
) -> Result<Document> {
    let mut packer = Packer::new(reader.choose_rule(None, None)?.0, None, reader.memory())?;
    let mut style = rows.clone().next().map_or(",", |(_, row)| delimiter_of(row));
    // With many states, a column of numbers can have two digits in one row and one in the next.
    if style.is_empty() && packer.rule.states() > 10 {
        style = ",";
    }
    let mut states = Vec::new();
    for (number, row) in rows {
        let mut read_row = || {
            let delimiter = match delimiter_of(row) {
                "" => style,
                own => own,
            };
            states.clear();
            for field in fields(row, delimiter).skip(has_index.into()) {
                states.push(packer.parse_state(states.len(), &with_decimal_point(field))?);
            }
            packer.push_states(&states)?;
            packer.end_row()
        };
        read_row().map_err(|error| error.on_line(number))?;
    }
    packer.finish(Format::Csv, Style::Delimiter(style))
}
