//! Summaries: the JSON objects that the command prints with `--json`. With their cells, they can be read back.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::common::{Canvas, Context, Document, EmbeddedRule, Format, Origin, Text, integer, tidy};
use crate::basics::{Edges, Error, Int, Loss, Rect, Result, Topology, excerpt};
use crate::pattern::{Cells, Grid, Pattern, Placement, no_such_state};
use crate::rule::Rule;

/// The counts of a pattern at one generation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The generation that the cells are at.
    pub generation: Int,
    /// The number of cells whose state is not 0.
    pub population: Int,
    /// The rule, with its grid.
    pub rule: String,
    /// The smallest rectangle around the live cells, if there are any.
    pub bbox: Option<Rect>,
    /// Where the grid lies, unless it is the infinite plane.
    pub board: Option<GridBounds>,
    /// It is true, unless the caller marks a run that was stopped short of its end.
    pub complete: bool,
}

/// The rectangle of a bounded grid. Along an infinite side it has neither a start nor a length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GridBounds {
    /// The leftmost column.
    pub x: Option<Int>,
    /// The top row.
    pub y: Option<Int>,
    /// The number of columns.
    pub width: Option<u64>,
    /// The number of rows.
    pub height: Option<u64>,
}

impl Summary {
    /// Counts the cells of a `pattern`.
    pub fn of(pattern: &Pattern) -> Self {
        Self::with_counts(pattern, pattern.population(), pattern.bounding_box())
    }

    /// For a `pattern` whose cells are elsewhere, and have been counted there.
    pub(crate) fn with_counts(pattern: &Pattern, population: Int, bbox: Option<Rect>) -> Self {
        let Grid { topology, x, y } = &pattern.grid;
        let (width, height) = (topology.width(), topology.height());
        let bounds = GridBounds { x: width.map(|_| x.clone()), y: height.map(|_| y.clone()), width, height };
        Self {
            generation: pattern.generation.clone(),
            population,
            rule: pattern.rule_string(),
            bbox,
            board: pattern.grid.is_bounded().then_some(bounds),
            complete: true,
        }
    }
}

/// The fields that a [`Summary`] needs beside its own to be read back. The cells are listed only as it is serialised.
#[derive(Debug, Serialize)]
pub struct CellList<'a> {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    literal_b0: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_file: Option<&'a str>,
    #[serde(serialize_with = "list_cells")]
    cells: &'a Pattern,
}

impl<'a> CellList<'a> {
    /// It fails if the cells are [too many to list](Pattern::check_listable).
    pub fn of(pattern: &'a Pattern) -> Result<Self> {
        pattern.check_listable()?;
        Ok(Self { literal_b0: pattern.has_literal_b0(), rule_file: pattern.rule.own_file(), cells: pattern })
    }
}

fn list_cells<S: Serializer>(pattern: &Pattern, serializer: S) -> Result<S::Ok, S::Error> {
    if pattern.rule.states() > 2 {
        serializer.collect_seq(pattern.cells())
    } else {
        serializer.collect_seq(pattern.cells().map(|(x, y, _)| (x, y)))
    }
}

/// Every summary has these. With fewer, an object's `cells` are the rows of a matrix, and not coordinates.
const REQUIRED_KEYS: [&str; 4] = ["generation", "population", "rule", "bbox"];
const OPTIONAL_KEYS: [&str; 11] = [
    "board",
    "complete",
    "cells",
    "format",
    "name",
    "comments",
    "literal_b0",
    "rule_file",
    "file",
    "digest",
    "components",
];

/// The values are left as text, since a number may be of any size, and the list of cells is long.
type JsonObject<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn is_summary(text: &str) -> bool {
    text.starts_with('{') && has_the_keys(text)
}

pub(super) fn has_the_keys(text: &str) -> bool {
    REQUIRED_KEYS
        .iter()
        .all(|name| memchr::memmem::find(text.as_bytes(), format!("\"{name}\":").as_bytes()).is_some())
}

/// What comes before, between and after the objects is passed over, so they may be in a list.
pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    let mut rest = text;
    let mut memory_left = context.memory;
    while let Some(start) = rest.body.find('{') {
        rest = rest.from(start);
        let mut objects = serde_json::Deserializer::from_str(rest.body).into_iter::<JsonObject<'_>>();
        let object = objects.next().expect("the text starts with a brace").map_err(|fault| {
            let cause = fault.to_string();
            Error::invalid(format!("bad JSON: {}", cause.split(" at line").next().unwrap_or("")))
                .on_line(rest.first_line + fault.line().saturating_sub(1))
        })?;
        let document =
            read_one(&object, rest.first_line, context).map_err(|error| error.on_line(rest.first_line))?;
        let bytes = document.pattern.cells.bytes() + size_of::<Document>();
        memory_left = memory_left
            .checked_sub(bytes)
            .ok_or_else(|| Error::over_memory("the list of boards", context.memory))?;
        documents.push(document);
        rest = rest.from(objects.byte_offset());
    }
    Ok(documents)
}

/// The text of a field, unless it is missing or `null`.
fn field<'a>(object: &JsonObject<'a>, name: &str) -> Option<&'a str> {
    object.get(name).map(|value| value.get()).filter(|&value| value != "null")
}

fn bad_field(name: &str) -> Error {
    Error::invalid(format!("the summary's {name} is missing, or is not as rpento writes it"))
}

fn string(object: &JsonObject<'_>, name: &str) -> Result<Option<String>> {
    field(object, name).map(serde_json::from_str).transpose().map_err(|_| bad_field(name))
}

fn number(object: &JsonObject<'_>, name: &str) -> Result<Option<Int>> {
    field(object, name).map(integer).transpose().map_err(|_| bad_field(name))
}

fn read_one(object: &JsonObject<'_>, line: usize, context: &Context<'_>) -> Result<Document> {
    let cells = field(object, "cells").ok_or_else(|| {
        Error::invalid("this summary was written without its cells")
            .with_remedy("cells", "puts them in a summary")
    })?;
    let rule = string(object, "rule")?.ok_or_else(|| bad_field("rule"))?;
    let (name, suffix) = rule.split_once(':').unwrap_or((&rule, ""));
    let file = string(object, "rule_file")?;
    let rule = context.rule_for(name, file.as_deref().map(|text| EmbeddedRule { name, text }))?;
    let comments = field(object, "comments").map_or(Ok(Vec::new()), serde_json::from_str::<Vec<String>>);
    let pattern = Pattern {
        cells: read_cells(cells, &rule, context.memory)?,
        rule,
        grid: grid(object, suffix)?,
        generation: number(object, "generation")?.ok_or_else(|| bad_field("generation"))?,
        name: string(object, "name")?.as_deref().map(tidy),
        comments: comments.map_err(|_| bad_field("comments"))?.iter().map(|line| tidy(line)).collect(),
        stated_size: None,
        placement: if field(object, "literal_b0") == Some("true") {
            Placement::Matrix
        } else {
            Placement::Fixed
        },
    };
    let mut document = Document::new(pattern, Format::Summary);
    let is_known = |key: &str| REQUIRED_KEYS.contains(&key) || OPTIONAL_KEYS.contains(&key);
    if let Some(key) = object.keys().find(|key| !is_known(key)) {
        document.lose(Loss::Skipped, line, format_args!("a summary has no key '{}'", excerpt(key)));
    }
    Ok(document)
}

/// The grid that the rule's `suffix` names, where the `board` says that it is.
fn grid(object: &JsonObject<'_>, suffix: &str) -> Result<Grid> {
    let Some(board) = field(object, "board") else { return Ok(Grid::centred(suffix.parse()?)) };
    let board: JsonObject<'_> = serde_json::from_str(board).map_err(|_| bad_field("board"))?;
    let side = |name| Ok::<_, Error>(number(&board, name)?.and_then(|side| side.to_u64()));
    // A suffix alone cannot say that a side is 0, or very long.
    let topology = match side("width")?.zip(side("height")?) {
        Some((width, height)) if suffix == format!("P{width},{height}") => {
            Topology::bounded(width, height, Edges::Dead)?
        }
        Some((width, height)) if suffix == format!("T{width},{height}") => {
            Topology::bounded(width, height, Edges::Wrap)?
        }
        _ => suffix.parse()?,
    };
    Ok(Grid::new(
        topology,
        number(&board, "x")?.unwrap_or_default(),
        number(&board, "y")?.unwrap_or_default(),
    ))
}

/// Reads a `list` of `[x,y]` or `[x,y,state]`, which is known to be good JSON.
fn read_cells(list: &str, rule: &Rule, memory: usize) -> Result<Cells> {
    let mut canvas = Canvas::new(memory);
    let mut origin = Origin::default();
    let inside =
        list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).ok_or_else(|| bad_field("cells"))?;
    for cell in inside.trim().split_terminator(']') {
        let cell = cell.trim_start_matches([',', ' ', '\t', '\n']).strip_prefix('[');
        let mut numbers =
            cell.ok_or_else(|| bad_field("cells"))?.split(',').map(|number| integer(number.trim()));
        let (Some(x), Some(y), state, None) =
            (numbers.next(), numbers.next(), numbers.next(), numbers.next())
        else {
            return Err(bad_field("cells"));
        };
        let state =
            state.transpose()?.map_or(Some(1), |state| state.to_u64()).ok_or_else(|| bad_field("cells"))?;
        if state >= rule.states() as u64 {
            return Err(no_such_state(state as usize, rule));
        }
        let (x, y) = origin.locate(x?, y?);
        canvas.put(x, y, 1, state as u8)?;
    }
    origin.finish(canvas)
}
