//! The files of Mirek Wójtowicz's MCell.

use super::common::runs::Decoder;
use super::common::{Canvas, Context, Document, Format, Text, place_grid};
use crate::basics::{Edges, Error, Int, Loss, Result, Topology, excerpt};
use crate::pattern::Placement;

pub(super) const TITLE: &str = "#MCell";

/// MCell's families of rules whose `#RULE` is written as in Golly. The others have notations that only look like it.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

/// MCell can spell a rule as a table: three settings, then for each state its successor at 0 to 9 neighbours.
const LIFE_TABLE: &str = concat!("1,0,0,", "0,0,0,1,0,0,0,0,0,0,", "0,0,1,1");
const HISTORY_TABLE: &str =
    concat!("1,0,1,", "0,0,0,1,0,0,0,0,0,0,", "2,2,1,1,2,2,2,2,2,0,", "2,2,2,1,2,2,2,2,2");

pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let second = text.lines().skip(1).find(|(_, line)| line.starts_with(TITLE));
    let text = second.map_or(text, |(_, line)| text.up_to(text.offset_of(line)));
    let StatedRule { spelling, renumber } = rule_of(text, context)?;
    let mut document = context.start(Format::Mcell, spelling)?;
    let rule = document.pattern.rule.clone();

    let board = tagged(text, "#BOARD").next();
    if let Some((number, size)) = board {
        let wraps = tagged(text, "#WRAP").any(|(_, wrap)| wrap.trim() == "1");
        let side = |side: &str| side.trim().parse::<u32>().ok().filter(|&side| side > 0);
        let sides = size.split_once('x').and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) =
            sides.ok_or_else(|| Error::invalid("#BOARD takes a size such as 200x100").on_line(number))?;
        let topology =
            Topology::bounded(width.into(), height.into(), if wraps { Edges::Wrap } else { Edges::Dead })?;
        place_grid(&mut document, topology, &rule, number)?;
    }

    let mut decoder = Decoder::for_mcell(Canvas::new(context.memory), &rule, renumber);
    let mut first_stray = None;
    for (number, data) in tagged(text, "#L") {
        decoder.decode(data.as_bytes()).map_err(|(_, error)| error.on_line(number))?;
        if decoder.first_stray.is_some() {
            first_stray.get_or_insert(number);
        }
    }
    if decoder.has_dangling_count() {
        let last_line = tagged(text, "#L").last().map_or(text.first_line, |(number, _)| number);
        document.lose(
            Loss::CutShort,
            last_line,
            "the data ends with a count, so the file seems to be cut short",
        );
    }
    let untagged =
        text.lines().find(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    if let Some(number) = first_stray.or(untagged.map(|(number, _)| number)) {
        document.lose(Loss::Skipped, number, "this has text that means nothing in an MCell file");
    }
    if let Some((number, _)) = second {
        document.skip_second_pattern(number);
    }

    let pattern = &mut document.pattern;
    pattern.cells = decoder.canvas.finish(&pattern.grid.x, &pattern.grid.y)?;
    if board.is_some()
        && let Some(rect) = pattern.bounding_box()
    {
        // The file gives no position, and the cells go in the middle of the board.
        let centring = |side: Option<u64>, used: Int| (Int::from(side.unwrap_or(0)) + 1 - used) >> 1;
        let (width, height) = (pattern.topology().width(), pattern.topology().height());
        pattern.cells = pattern.cells.shifted(centring(width, rect.width), centring(height, rect.height));
    }
    pattern.placement = Placement::Loose;
    tagged(text, "#D").for_each(|(_, comment)| pattern.add_comment(comment));
    Ok(document)
}

/// The number and the value of each line that has this `tag`.
fn tagged<'a>(text: Text<'a>, tag: &'static str) -> impl Iterator<Item = (usize, &'a str)> {
    text.lines().filter_map(move |(number, line)| {
        let line = line.trim_start();
        let (first, value) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        (first == tag).then_some((number, value))
    })
}

/// The rule that a file states.
struct StatedRule<'a> {
    /// The number of its line, and Golly's spelling of it. It is `None` if the file has no rule that can be used.
    spelling: Option<(usize, &'a str)>,
    /// Takes a state of the file to the same state in Golly's numbering.
    renumber: fn(usize) -> usize,
}

impl<'a> StatedRule<'a> {
    fn new(spelling: Option<(usize, &'a str)>) -> Self {
        Self { spelling, renumber: |state| state }
    }
}

/// MCell's longer table for History, which has marked cells, numbers those differently from LifeHistory.
fn to_life_history(state: usize) -> usize {
    match state {
        3 => 5,
        5 => 3,
        8 => 4,
        _ => state,
    }
}

/// A file may give its rule for Golly in `#GOLLY`, and for MCell in `#RULE`. The one that comes first is used.
fn rule_of<'a>(text: Text<'a>, context: &Context<'_>) -> Result<StatedRule<'a>> {
    let first = |tag| tagged(text, tag).next().map(|(number, value)| (number, value.trim()));
    let (for_golly, own) = (first("#GOLLY"), first("#RULE"));
    if for_golly.is_some_and(|(line, _)| own.is_none_or(|(own_line, _)| line < own_line)) {
        return Ok(StatedRule::new(for_golly));
    }
    match own {
        Some((number, LIFE_TABLE)) => return Ok(StatedRule::new(Some((number, "B3/S23")))),
        Some((number, HISTORY_TABLE)) => return Ok(StatedRule::new(Some((number, "LifeHistory")))),
        Some((number, table)) if table.starts_with(HISTORY_TABLE) => {
            return Ok(StatedRule { spelling: Some((number, "LifeHistory")), renumber: to_life_history });
        }
        _ => {}
    }
    let unknown_game =
        first("#GAME").filter(|(_, game)| !GAMES.iter().any(|known| known.eq_ignore_ascii_case(game)));
    match unknown_game {
        Some((number, game)) if context.new_rule.is_none() => Err(Error::unsupported(format!(
            "this rule of MCell's game '{}' is not supported; give a rule to read the cells under",
            excerpt(game)
        ))
        .on_line(number)),
        Some(_) => Ok(StatedRule::new(None)),
        None => Ok(StatedRule::new(own)),
    }
}
