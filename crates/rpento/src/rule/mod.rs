//! Rules: what to compute. A rule is parsed once and never changes.
//!
//! Each family keeps its plain definition here, as a function from a neighbourhood to the next state.
//! The engines do not call it; they run a [`Plan`](crate::kernel::Plan), and the tests compare the two.

mod diagram;
mod file;
mod hensel;
mod history;
mod map;
mod names;
mod notation;
mod range;
mod table;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub(crate) use diagram::Diagram;
pub(crate) use file::RuleFiles;
pub(crate) use map::{Counts, Map, OFFSETS};
pub(crate) use range::RangeRule;
pub(crate) use table::Table;

use crate::error::{Error, Result, excerpt};
use crate::topology::Topology;

/// The rule of a cellular automaton. Cloning is cheap.
///
/// It parses from any spelling that Golly reads, without the grid suffix (that is a [`Topology`]),
/// and prints in Golly's canonical one.
///
/// ```
/// use rpento::Rule;
///
/// assert_eq!("23/3".parse::<Rule>()?, Rule::LIFE);
/// assert_eq!("HighLife".parse::<Rule>()?.to_string(), "B36/S23");
/// assert_eq!("B2/S345/C4".parse::<Rule>()?.states(), 4);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Rule(Kind);

#[derive(Clone, PartialEq, Eq)]
enum Kind {
    /// Kept apart so that the commonest rules need no allocation.
    Counts(Counts),
    Other(Arc<Definition>),
}

struct Definition {
    name: String,
    states: usize,
    family: Family,
    colours: Vec<(u8, [u8; 3])>,
    /// The text of its rule file, if it has one.
    file: Option<String>,
    /// Whether that came inside a pattern, and is to be written back with it.
    is_embedded: bool,
}

/// Where a rule was found makes no difference to it.
impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.states, &self.family) == (&other.name, other.states, &other.family)
    }
}

impl Eq for Definition {}

/// How a rule decides.
#[derive(PartialEq, Eq)]
pub(crate) enum Family {
    /// Any two-state function of the 3×3 square. With more states, a cell that fails to survive ages
    /// through them, as in the Generations rules.
    Map(Map),
    /// History (7 states) and Super (26): Life-like rules whose cells carry marks.
    Marked(Map),
    /// Larger than Life and HROT.
    Range(RangeRule),
    /// A `@TABLE`.
    Table(Table),
    /// A `@TREE`.
    Tree(Diagram),
}

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self(Kind::Counts(Counts::LIFE));

    /// The number of states, from 2 to 256. State 0 is dead.
    pub fn states(&self) -> usize {
        self.definition().map_or(2, |definition| definition.states)
    }

    /// How many cells a cell can see in each direction: 1, except in Larger than Life.
    pub fn range(&self) -> usize {
        match self.family() {
            Some(Family::Range(rule)) => rule.range,
            _ => 1,
        }
    }

    /// The red, green and blue that the `@COLORS` section of the rule's file gives to `state`.
    pub fn colour(&self, state: u8) -> Option<[u8; 3]> {
        let colours = &self.definition()?.colours;
        colours.iter().rfind(|(listed, _)| *listed == state).map(|(_, colour)| *colour)
    }

    /// Whether the cells are meant as hexagons, which do not touch those to the NE and the SW.
    pub fn is_hexagonal(&self) -> bool {
        let around = match self.family() {
            Some(Family::Marked(map)) => map.neighbourhood(),
            _ => self.neighbourhood(),
        };
        let range = self.range() as i32;
        let corners = [(-range, -range), (range, range), (0, -range), (range, 0), (0, range), (-range, 0)];

        corners.iter().all(|corner| around.contains(corner))
            && around.iter().all(|(dx, dy)| (dx - dy).abs() <= range)
    }

    /// The rules that are known by name.
    pub fn named() -> impl Iterator<Item = (&'static str, Self)> {
        names::NAMES
            .iter()
            .map(|(name, spelling)| (*name, spelling.parse().expect("the named rules are valid")))
    }

    fn new(name: String, states: usize, family: Family) -> Self {
        Self(Kind::Other(Arc::new(Definition {
            name,
            states,
            family,
            colours: Vec::new(),
            file: None,
            is_embedded: false,
        })))
    }

    fn definition(&self) -> Option<&Definition> {
        match &self.0 {
            Kind::Counts(_) => None,
            Kind::Other(definition) => Some(definition),
        }
    }

    /// The rule as birth and survival counts, if that is how it was given.
    pub(crate) fn counts(&self) -> Option<Counts> {
        match self.0 {
            Kind::Counts(counts) => Some(counts),
            Kind::Other(_) => None,
        }
    }

    /// `None` exactly when [`Self::counts`] is `Some`.
    pub(crate) fn family(&self) -> Option<&Family> {
        self.definition().map(|definition| &definition.family)
    }

    pub(crate) fn file(&self) -> Option<&str> {
        self.definition()?.file.as_deref()
    }

    pub(crate) fn embedded_file(&self) -> Option<&str> {
        self.definition().filter(|definition| definition.is_embedded)?.file.as_deref()
    }

    /// A rule with as many states, which needs no file and has no B0.
    pub(crate) fn stand_in(&self) -> Self {
        format!("/2/{}", self.states()).parse().expect("a Generations rule may have any number of states")
    }

    /// The bits needed for one state.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// Whether empty space comes alive.
    pub(crate) fn has_b0(&self) -> bool {
        match self.family() {
            Some(Family::Range(rule)) => rule.is_born(0),
            _ => self.next_state(|_, _| 0) != 0,
        }
    }

    /// Whether a world full of live cells stays so. Golly's treatment of B0 depends on it.
    pub(crate) fn has_smax(&self) -> bool {
        self.next_state(|_, _| 1) == 1
    }

    /// The definition of the rule: a cell's next state, given the state at each `(dx, dy)` from it.
    pub(crate) fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        let definition = match &self.0 {
            Kind::Counts(counts) => return counts.of_square(Map::square(|dx, dy| at(dx, dy) == 1)).into(),
            Kind::Other(definition) => definition,
        };
        let age = |lives: bool| match at(0, 0) {
            0 | 1 if lives => 1,
            0 => 0,
            state => ((usize::from(state) + 1) % definition.states) as u8,
        };
        match &definition.family {
            Family::Map(map) => age(map.get(Map::square(|dx, dy| at(dx, dy) == 1))),
            Family::Marked(map) => history::next_state(map, at),
            Family::Range(rule) => age(rule.lives(|dx, dy| at(dx, dy) == 1)),
            Family::Table(table) => table.next_state(at),
            Family::Tree(diagram) => diagram.next_state(at),
        }
    }

    /// As [`Self::next_state`], for cells that are stored by Golly's convention for B0: as they differ from the
    /// background. `parity` is that of the generation.
    pub(crate) fn next_stored_state(&self, parity: usize, at: impl Fn(i32, i32) -> u8) -> u8 {
        if !self.has_b0() {
            return self.next_state(at);
        }
        let background = |parity: usize| u8::from(self.has_smax() || parity % 2 == 1);
        let now = background(parity);
        self.next_state(|dx, dy| at(dx, dy) ^ now) ^ background(parity + 1)
    }

    /// What decides births and survivals, if that is a table of the 3×3 square and nothing else looks around.
    fn deciding_map(&self) -> Option<Map> {
        let lives = |square| self.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1;
        match self.family() {
            Some(Family::Map(map)) => Some(*map),
            _ => (self.states() == 2 && self.range() == 1).then(|| Map::from_fn(lives)),
        }
    }

    /// The `(dx, dy)` of each cell that may affect a cell, its own included.
    pub(crate) fn neighbourhood(&self) -> Vec<(i32, i32)> {
        match (self.deciding_map(), self.family()) {
            (Some(map), _) => map.neighbourhood(),
            (_, Some(Family::Range(rule))) => rule.neighbours().chain([(0, 0)]).collect(),
            (_, Some(Family::Table(table))) => table.order.to_vec(),
            _ => OFFSETS.to_vec(),
        }
    }

    /// Whether the rule is known to be the same when the plane is turned or mirrored by `moved`.
    pub(crate) fn is_unchanged_by(&self, moved: impl Fn(i32, i32) -> (i32, i32)) -> bool {
        let keeps = |map: &Map| {
            let seen = |square| {
                Map::square(|dx, dy| {
                    let (dx, dy) = moved(dx, dy);
                    Map::cell(square, dx, dy)
                })
            };
            Map::from_fn(|square| map.get(seen(square))) == *map
        };
        match (self.deciding_map(), self.family()) {
            (Some(map), _) => keeps(&map),
            (_, Some(Family::Marked(map))) => keeps(map),
            (_, Some(Family::Range(rule))) => {
                rule.neighbours().map(|(dx, dy)| moved(dx, dy)).all(|(dx, dy)| rule.sees(dx, dy))
            }
            _ => OFFSETS.iter().all(|&(dx, dy)| moved(dx, dy) == (dx, dy)),
        }
    }

    /// Whether `text` is a rule that needs no file, with or without a grid suffix.
    pub(crate) fn is_built_in(text: &str) -> bool {
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        suffix.parse::<Topology>().is_ok() && notation::parse(name.trim()).is_ok()
    }

    /// Reads a rule that may have a grid suffix, and may name one of `files`.
    pub(crate) fn parse_with_grid(text: &str, files: &RuleFiles<'_>) -> Result<(Self, Option<Topology>)> {
        let (name, suffix) = text.split_once(':').map_or((text, None), |(name, suffix)| (name, Some(suffix)));
        let name = name.trim();
        let rule = match notation::parse(name) {
            Ok(rule) => rule,
            Err(fault) => files.load(name)?.ok_or(fault)?,
        };
        let grid = suffix.map(str::parse).transpose()?;
        let grid = match (rule.family(), grid) {
            (Some(Family::Range(range)), Some(grid)) => Some(range.fit_grid(grid)?),
            _ => grid,
        };
        Ok((rule, grid))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// A name that is not built in is looked up among the `.rule` files of an installed Golly.
    /// [`Reader::rules_folder`](crate::format::Reader::rules_folder) looks elsewhere too.
    fn from_str(text: &str) -> Result<Self> {
        match Self::parse_with_grid(text, &RuleFiles::default())? {
            (rule, None) => Ok(rule),
            _ => Err(Error::invalid(format!(
                "rule {}: give the grid after the colon separately",
                excerpt(text)
            ))),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Counts(counts) => counts.fmt(f),
            Kind::Other(definition) => f.write_str(&definition.name),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
