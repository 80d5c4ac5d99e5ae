//! What the page can ask for. Integers travel as strings, since JavaScript's numbers would round them.

use rpento::{Int, Rect};
use serde::Deserialize;

/// A result, or else a sentence for the user.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// An x and a y.
pub type Place = [String; 2];

/// An x, a y, a width and a height.
pub type Rectangle = [String; 4];

/// Something that may change the pattern.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    /// Backwards too.
    Advance {
        generations: String,
    },
    Go {
        generation: String,
    },
    /// Does some more of a run that has not arrived. Any other action ends it where it is.
    Resume,
    /// Changes nothing.
    Stop,
    /// One stroke may come in many parts, and is undone as one. If it starts on a cell in this `state`, it erases.
    Draw {
        cells: Vec<Place>,
        state: u8,
        starts_stroke: bool,
    },
    /// The selection `floats` if it is the one that the last edit or paste left. One drag may come in many parts too.
    Edit {
        selection: Rectangle,
        floats: bool,
        edit: Edit,
        continues: bool,
    },
    Undo,
    Redo,
    Soup {
        side: u16,
        seed: u32,
        wraps: bool,
    },
    Clear,
    Rule {
        rule: String,
    },
    /// The grid is written as in a rule's suffix, such as `:T64,64`.
    Grid {
        grid: String,
    },
}

/// What can be done to a selection.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Edit {
    Move(Place),
    Turn,
    MirrorX,
    MirrorY,
    Delete,
    /// With a seed.
    Fill(u32),
}

pub fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Outcome<T> {
    serde_json::from_slice(body).map_err(|error| format!("bad request: {error}").into())
}

pub fn read_place([x, y]: &Place) -> Outcome<(Int, Int)> {
    Ok((x.parse()?, y.parse()?))
}

pub fn read_rect(rectangle: &Rectangle) -> Outcome<Rect> {
    let [x, y, width, height] = rectangle.each_ref().map(|text| text.parse::<Int>());
    let rect = Rect::new(x?, y?, width?, height?);
    if rect.width < 0 || rect.height < 0 {
        return Err("bad request: a side is negative".into());
    }
    Ok(rect)
}

pub fn write_rect(rect: &Rect) -> Rectangle {
    [&rect.x, &rect.y, &rect.width, &rect.height].map(Int::to_string)
}
