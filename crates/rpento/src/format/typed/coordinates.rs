//! A list of live cells, with the x and the y of one on each line.

use crate::basics::Result;
use crate::format::common::{Context, Document, Points, Text, are_x_and_y, parse_value};

/// `None` unless the columns are named x and y, or the caller has said that they are coordinates.
pub fn read(text: Text<'_>, context: &Context<'_>) -> Result<Option<Document>> {
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split([',', ';', ' ', '\t', '"', '(', ')', '[', ']', '#']).filter(|word| !word.is_empty())
    }
    let is_numbers =
        |line: &str| !line.starts_with('#') && words(line).all(|word| parse_value(word).is_some());
    let mut lines = text.lines().filter(|(_, line)| words(line).next().is_some()).peekable();
    let mut names = Vec::new();
    while let Some((_, heading)) = lines.next_if(|(_, line)| !is_numbers(line)) {
        names = words(heading).take(3).collect();
    }
    let is_asked_for = context.has_coordinates && lines.peek().is_some();
    if !are_x_and_y(&names) && !is_asked_for {
        return Ok(None);
    }
    let (mut points, mut index) = (Points::new(context), None);
    for (number, line) in lines {
        let mut numbers = Vec::from_iter(words(line.split('#').next().unwrap_or("")).take(4));
        // pandas and R count the rows, in a first column that has no name.
        if names.len() == 2
            && numbers.len() == 3
            && let Ok(label) = numbers[0].parse::<u32>()
            && index.map_or(label <= 1, |last| label == last + 1)
        {
            index = Some(label);
            numbers.remove(0);
        }
        if !numbers.is_empty() {
            points.add(&numbers, &names).map_err(|error| error.on_line(number))?;
        }
    }
    points.into_document(context).map(Some)
}
