//! The files of Mirek Wójtowicz's MCell.

use super::canvas::Canvas;
use super::runs::Decoder;
use super::{Document, Format, Reader, Text};
use crate::error::{Error, Result};
use crate::int::Int;
use crate::pattern::{Grid, Pattern, Placement};
use crate::topology::{Edges, Topology};

/// MCell can spell a rule as a table: three settings, then for each state its successor at 0 to 9 neighbours.
const LIFE_TABLE: &str = concat!("1,0,0,", "0,0,0,1,0,0,0,0,0,0,", "0,0,1,1");
const HISTORY_TABLE: &str =
    concat!("1,0,1,", "0,0,0,1,0,0,0,0,0,0,", "2,2,1,1,2,2,2,2,2,0,", "2,2,2,1,2,2,2,2,2");

pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Document> {
    let tagged = |tags: &'static [&str]| {
        let lines = text.lines().map(|(number, line)| (number, line.split_once(' ').unwrap_or((line, ""))));
        lines.filter(move |(_, (tag, _))| tags.contains(tag)).map(|(number, (_, value))| (number, value))
    };
    let mut stated_rule = tagged(&["#RULE", "#GOLLY"]).next().map(|(number, rule)| (number, rule.trim()));
    let mut renumber: fn(usize) -> usize = |state| state;
    if let Some((_, rule)) = &mut stated_rule {
        if let Some(more_states) = rule.strip_prefix(HISTORY_TABLE) {
            *rule = "LifeHistory";
            if !more_states.is_empty() {
                // The table with marked cells numbers them differently from LifeHistory.
                renumber = |state| {
                    [(3, 5), (5, 3), (8, 4)].iter().find(|pair| pair.0 == state).map_or(state, |pair| pair.1)
                };
            }
        } else if *rule == LIFE_TABLE {
            *rule = "B3/S23";
        }
    }
    let (rule, mut topology) = reader.choose_rule(stated_rule, None)?;
    let board = tagged(&["#BOARD"]).next();
    if let Some((number, size)) = board {
        let wraps = tagged(&["#WRAP"]).any(|(_, wrap)| wrap.trim() == "1");
        let sides = size
            .trim()
            .split_once('x')
            .and_then(|(width, height)| width.parse::<u32>().ok().zip(height.parse::<u32>().ok()));
        let (width, height) = sides
            .filter(|&(width, height)| width > 0 && height > 0)
            .ok_or_else(|| Error::invalid("#BOARD takes a size such as 200x100").on_line(number))?;
        topology =
            Topology::bounded(width.into(), height.into(), if wraps { Edges::Wrap } else { Edges::Dead })?;
    }

    let mut decoder = Decoder::for_mcell(Canvas::new(reader.memory()), &rule, renumber);
    for (number, data) in tagged(&["#L"]) {
        decoder.decode(data.as_bytes()).map_err(|(_, error)| error.on_line(number))?;
    }
    let grid = Grid::centred(topology);
    let mut cells = decoder.canvas.finish(&grid.x, &grid.y);
    if let (Some(_), Some(rect)) = (board, cells.bounding_box()) {
        let centring = |side: Option<u64>, used: Int| (Int::from(side.unwrap_or(0)) + 1 - used) >> 1;
        cells =
            cells.shifted(centring(topology.width(), rect.width), centring(topology.height(), rect.height));
    }
    let mut pattern = Pattern { cells, rule, grid, placement: Placement::Loose, ..Pattern::new() };
    tagged(&["#D"]).for_each(|(_, comment)| pattern.add_comment(comment));
    Ok(Document::new(pattern, Format::Mcell))
}
