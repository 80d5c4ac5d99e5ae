//! What JavaScript can call. `js/index.js` gives it the shape that users see, and `js/worker.js` hosts the viewer on it.
//!
//! Integers that may be large travel as strings, which `BigInt` reads and writes exactly.

use rpento::array::{ArrayViewMut, Element};
use rpento::format::{Document, Input, Reader, Writer};
use rpento::{Batch, Control, Edges, Int, Pattern, Rect, Rule, Topology, budget};
use rpento_viewer::{Outcome, Question};
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: budget::CountingAllocator = budget::CountingAllocator;

type Result<T = ()> = std::result::Result<T, JsError>;

/// An allocation that fails would end the module, so work is refused well before one can.
#[wasm_bindgen(start)]
fn start() {
    budget::set_limit(rpento::default_memory_limit());
}

fn for_javascript<T>(outcome: Outcome<T>) -> Result<T> {
    outcome.map_err(|error| JsError::new(&error.to_string()))
}

/// The viewer's session.
#[wasm_bindgen]
pub struct Session(rpento_viewer::Session);

#[wasm_bindgen]
impl Session {
    /// It starts with an empty plane.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self> {
        let (builder, memory) = (rpento::Universe::builder(), rpento::default_memory_limit());
        for_javascript(rpento_viewer::Session::new(Pattern::new(), Reader::new(), builder, memory).map(Self))
    }

    /// Answers a call from the page. One more call, `pattern`, gives what [`answer`] needs.
    pub fn call(&mut self, name: &str, body: &[u8]) -> Result<Vec<u8>> {
        match name {
            "pattern" => Ok(self.0.question().pattern.to_bytes()?),
            _ => for_javascript(self.0.call(name, body)),
        }
    }
}

/// Analyses a pattern. It is stopped by ending the worker that runs it.
#[wasm_bindgen]
pub fn answer(topic: &str, pattern: &[u8]) -> Result<Vec<u8>> {
    let question = Question { pattern: Pattern::from_bytes(pattern)?, builder: rpento::Universe::builder() };
    for_javascript(question.answer(topic.as_bytes(), &mut Control::new()))
}

/// Advances a board whose `bytes` are values of one type, row by row. The type has numpy's letter for its `kind`, and a
/// `size` in bytes. The result is for cells of the `narrowest` kind, which must hold all the states of the rule.
#[wasm_bindgen]
#[allow(clippy::too_many_arguments)]
pub fn step(
    bytes: &mut [u8],
    kind: char,
    size: usize,
    narrowest: char,
    width: usize,
    generations: &str,
    rule: &str,
    wraps: bool,
) -> Result {
    let element_of = |kind| {
        Element::new(kind as u8, size, false).ok_or_else(|| JsError::new("there is no such type of array"))
    };
    let element = element_of(kind)?;
    let (rules, mut cells) = ([rule.parse::<Rule>()?], ArrayViewMut::of_bytes(bytes, element));
    let batch = Batch::new(1, width, cells.len() / width.max(1)).rules(&rules);
    let batch = batch.edges(if wraps { Edges::Wrap } else { Edges::Dead });
    element_of(narrowest)?.check_holds(batch.states())?;
    Ok(batch.advance_view(&cells, &[generations.parse()?], &mut Control::new())?.write_to(&mut cells)?)
}

/// The name of the vector instructions in use.
#[wasm_bindgen]
pub fn instruction_set() -> String {
    rpento::InstructionSet::detect().to_string()
}

/// The library's universe.
#[wasm_bindgen]
pub struct Universe(rpento::Universe);

#[wasm_bindgen]
impl Universe {
    /// The `source` is a file in any known format, or a name such as `glider` or `soup:64x64`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        source: &[u8],
        rule: Option<String>,
        alive: Option<String>,
        member: Option<String>,
        coordinates: bool,
        clip: bool,
        force: bool,
    ) -> Result<Self> {
        let mut reader = Reader::new().coordinates(coordinates).clip(clip).force(force);
        reader = rule.into_iter().fold(reader, Reader::rule);
        reader = alive.into_iter().fold(reader, Reader::alive);
        reader = member.into_iter().fold(reader, Reader::member);
        let document = Document::only(reader.read_input(Input::from_bytes(source))?)?;
        Ok(Self(rpento::Universe::new(document.pattern)?))
    }

    /// Replaces it with one on a grid that has these `edges`: `dead`, `wrap` or `none`.
    pub fn set_edges(&mut self, edges: &str) -> Result {
        let mut pattern = self.0.snapshot()?;
        match edges {
            "none" => pattern.set_topology(Topology::INFINITE),
            "wrap" => pattern.bound(Edges::Wrap),
            _ => pattern.bound(Edges::Dead),
        }?;
        self.0 = rpento::Universe::new(pattern)?;
        Ok(())
    }

    /// The states of a rectangle, row by row.
    pub fn read(&mut self, x: &str, y: &str, width: &str, height: &str) -> Result<Vec<u8>> {
        let rect =
            Rect::new(x.parse::<Int>()?, y.parse::<Int>()?, width.parse::<Int>()?, height.parse::<Int>()?);
        Ok(self.0.snapshot()?.states_in(&rect)?)
    }

    /// Advances by exactly `generations`.
    pub fn advance(&mut self, generations: &str) -> Result {
        Ok(self.0.advance(generations.parse::<Int>()?)?)
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> String {
        self.0.generation().to_string()
    }

    /// How many cells are not dead.
    pub fn population(&mut self) -> Result<String> {
        Ok(self.0.snapshot()?.population().to_string())
    }

    /// The rule, with its grid.
    pub fn rule(&mut self) -> Result<String> {
        Ok(self.0.snapshot()?.rule_string())
    }

    /// The x, y, width and height of the live cells, if there are any.
    pub fn bounding_box(&mut self) -> Result<Option<Vec<String>>> {
        let rect = self.0.bounding_box()?;
        Ok(rect.map(|rect| [rect.x, rect.y, rect.width, rect.height].map(|value| value.to_string()).into()))
    }

    /// The state of a cell.
    pub fn get(&mut self, x: &str, y: &str) -> Result<u8> {
        Ok(self.0.get(x.parse::<Int>()?, y.parse::<Int>()?)?)
    }

    /// Sets the state of a cell.
    pub fn set(&mut self, x: &str, y: &str, state: u8) -> Result {
        Ok(self.0.set(x.parse::<Int>()?, y.parse::<Int>()?, state)?)
    }

    /// The pattern in a format that is text.
    pub fn text(&mut self, format: &str, force: bool) -> Result<String> {
        let writer = Writer::new(format.parse()?).force(force);
        if writer.is_binary() {
            return Err(JsError::new(&format!("{format} is not text")));
        }
        Ok(String::from_utf8(for_javascript(rpento_viewer::written(&self.0.snapshot()?, &writer))?)?)
    }
}
