//! Rules: what to compute. A rule is parsed once and never changes. Nothing here touches the file system.
//!
//! Each family keeps its plain definition here, as a function from a neighbourhood to the next state.
//! The engines do not call it; they run a [`Plan`](crate::kernel::Plan), and the tests compare the two.

mod classes;
mod custom;
mod diagram;
mod file;
mod hensel;
pub(crate) mod history;
pub(crate) mod investigator;
mod line;
mod map;
mod names;
mod notation;
mod range;
mod solid;
mod state_names;
mod table;
mod tree_builder;
mod weights;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use classes::SquareClasses;
pub use custom::Neighbourhood;
pub(crate) use diagram::Diagram;
pub(crate) use file::{DEFINING_SECTIONS, RuleFile};
pub(crate) use history::{BOUNDARY, MarkedRule};
pub(crate) use map::{CENTRE_INDEX, Counts, Map, OFFSETS};
pub(crate) use names::nearest;
pub(crate) use range::RangeRule;
pub use solid::SolidRule;
pub(crate) use table::TransitionTable;

use crate::basics::{Result, Topology};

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
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule(Representation);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Representation {
    /// Kept apart so that the commonest rules need no allocation.
    Counts(Counts),
    Other(Arc<Definition>),
}

struct Definition {
    name: String,
    states: usize,
    family: Family,
    /// Of a History or a Super rule, the two-state rule that its odd states follow.
    base: Option<Rule>,
    /// States, each with its red, green and blue. A later entry replaces an earlier one.
    colours: Vec<(u8, [u8; 3])>,
    /// The text of its rule file, if it has one.
    file: Option<String>,
    /// Whether that file is one of those that come with Golly, and so need not travel with a pattern.
    is_supplied: bool,
    /// Whether it was written as a rule for hexagons. It may still depend on none of the six neighbours.
    is_written_for_hexagons: bool,
    /// Whether it was written with a number of states, as a Generations rule is. That number may be 2.
    is_generations: bool,
}

impl Definition {
    fn new(name: String, states: usize, family: Family) -> Self {
        Self {
            name,
            states,
            family,
            base: None,
            colours: Vec::new(),
            file: None,
            is_supplied: false,
            is_written_for_hexagons: false,
            is_generations: false,
        }
    }
}

/// Where a rule was found makes no difference to it.
impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.states, &self.family) == (&other.name, other.states, &other.family)
    }
}

impl Eq for Definition {}

impl std::hash::Hash for Definition {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// How a rule decides.
#[derive(PartialEq, Eq)]
pub(crate) enum Family {
    /// Any two-state function of the 3×3 square. With more states, a cell that fails to survive ages
    /// through them, as in the Generations rules.
    Map(Map),
    /// History (7 states) and Super (26): Life-like rules whose cells carry marks.
    Marked(MarkedRule),
    /// Investigator (21 states): Life-like rules among fixed cells.
    Investigator(MarkedRule),
    /// Larger than Life and HROT.
    Range(RangeRule),
    /// A `@TABLE`.
    Table(TransitionTable),
    /// A `@TREE`.
    Tree(Diagram),
}

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self(Representation::Counts(Counts::LIFE));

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

    /// The B/S rule in which bit n of `number` is birth on n neighbours, and bit 9 + n is survival on n.
    ///
    /// ```
    /// assert_eq!(rpento::Rule::from_number(1 << 3 | 1 << 11 | 1 << 12)?, rpento::Rule::LIFE);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn from_number(number: impl Into<crate::Int>) -> Result<Self> {
        let number = number.into();
        match number.to_u64().filter(|&bits| bits < 1 << 18) {
            Some(bits) => Ok(Self(Representation::Counts(Counts {
                birth: bits as u16 & 0x1ff,
                survival: (bits >> 9) as u16,
            }))),
            None => Err(crate::Error::invalid(format!("a rule's number is from 0 to 262143, not {number}"))),
        }
    }

    /// Whether the cells are meant as hexagons, which do not touch those to the NE and the SW.
    pub fn is_hexagonal(&self) -> bool {
        if self.definition().is_some_and(|definition| definition.is_written_for_hexagons) {
            return true;
        }
        let around = self.neighbourhood();
        let range = self.range() as i32;
        // The neighbourhood must reach all six corners of a hexagon, and nothing outside it.
        let corners = [(-range, -range), (range, range), (0, -range), (range, 0), (0, range), (-range, 0)];
        corners.iter().all(|corner| around.contains(corner))
            && around.iter().all(|(dx, dy)| (dx - dy).abs() <= range)
    }

    /// Whether it is one of Wolfram's rules, such as `W30`. Under these a row draws its history in the rows below
    /// it, so a board needs a row for each generation.
    pub fn is_one_dimensional(&self) -> bool {
        matches!(self.family(), Some(Family::Map(_)))
            && self.definition().is_some_and(|rule| rule.name.starts_with('W'))
    }

    /// Fails if the rule draws its history below a row, and a board of this `height` has no room for that.
    pub(crate) fn check_height(&self, height: u64) -> Result<()> {
        if height == 1 && self.is_one_dimensional() {
            return Err(crate::Error::invalid(format!(
                "{self} draws each generation in the row below, and this board has only one row; add a dead row for \
                 each generation, or use the library's elementary rules"
            )));
        }
        Ok(())
    }

    /// Whether it is written with Paul Callahan's letters for hexagons, as `B2o/S2m34H` is.
    pub(crate) fn has_hexagonal_letters(&self) -> bool {
        let Some(rule) = self.base().unwrap_or(self).definition() else { return false };
        rule.is_written_for_hexagons && !rule.name.starts_with("MAP") && rule.name.contains(['o', 'm', 'p'])
    }

    pub(crate) fn is_generations(&self) -> bool {
        self.definition().is_some_and(|definition| definition.is_generations)
    }

    fn from_definition(definition: Definition) -> Self {
        Self(Representation::Other(Arc::new(definition)))
    }

    fn definition(&self) -> Option<&Definition> {
        match &self.0 {
            Representation::Counts(_) => None,
            Representation::Other(definition) => Some(definition),
        }
    }

    /// The rule as birth and survival counts, if that is how it was given.
    pub(crate) fn counts(&self) -> Option<Counts> {
        match self.0 {
            Representation::Counts(counts) => Some(counts),
            Representation::Other(_) => None,
        }
    }

    /// `None` exactly when [`Self::counts`] is `Some`.
    pub(crate) fn family(&self) -> Option<&Family> {
        self.definition().map(|definition| &definition.family)
    }

    pub(crate) fn file(&self) -> Option<&str> {
        self.definition()?.file.as_deref()
    }

    /// The text of the rule's file, if a pattern that names the rule cannot be read elsewhere without it.
    /// There is none for a rule that is built in, nor for one that comes with Golly.
    pub fn own_file(&self) -> Option<&str> {
        self.definition().filter(|definition| !definition.is_supplied)?.file.as_deref()
    }

    /// Of a History or a Super rule, the two-state rule that its odd states follow.
    pub(crate) fn base(&self) -> Option<&Self> {
        self.definition()?.base.as_ref()
    }

    /// Whether the states from 2 up are the ages of a dying cell, as in the Generations rules.
    pub(crate) fn has_ages(&self) -> bool {
        self.states() > 2 && matches!(self.family(), Some(Family::Map(_) | Family::Range(_)))
    }

    /// The bits needed for one state.
    pub(crate) fn planes(&self) -> usize {
        planes_for(self.states())
    }

    /// Whether a cell is born with no live neighbours (B0), so that empty space comes alive.
    pub(crate) fn has_b0(&self) -> bool {
        match self.family() {
            Some(Family::Range(rule)) => rule.has_b0(),
            _ => self.next_state(|_, _| 0) != 0,
        }
    }

    /// Whether a cell survives with the maximum number of live neighbours (S8, if it has eight), so that a plane full
    /// of live cells stays full. Golly's treatment of B0 depends on it.
    pub(crate) fn has_smax(&self) -> bool {
        self.next_state(|_, _| 1) == 1
    }

    /// Whether, by Golly's convention for B0, the stored cells are inverted at odd generations.
    pub(crate) fn alternates(&self) -> bool {
        self.has_b0() && !self.has_smax()
    }

    /// The definition of the rule: a cell's next state, given the state at each `(dx, dy)` from it.
    pub(crate) fn next_state(&self, at: impl Fn(i32, i32) -> u8) -> u8 {
        let definition = match &self.0 {
            Representation::Counts(counts) => {
                return counts.of_square(Map::square(|dx, dy| at(dx, dy) == 1)).into();
            }
            Representation::Other(definition) => definition,
        };
        // A live cell that does not survive counts up through the remaining states, and then is dead.
        let age = |lives: bool| match at(0, 0) {
            0 | 1 if lives => 1,
            0 => 0,
            state => ((usize::from(state) + 1) % definition.states) as u8,
        };
        match &definition.family {
            Family::Map(map) => age(map.get(Map::square(|dx, dy| at(dx, dy) == 1))),
            Family::Marked(marked) => marked.next_state(at),
            Family::Investigator(rule) => investigator::next_state(rule, at),
            Family::Range(rule) => age(rule.lives(&at)),
            Family::Table(table) => table.next_state(at),
            Family::Tree(diagram) => diagram.next_state(at),
        }
    }

    /// As [`Self::next_state`], for cells that are stored by Golly's convention for B0. A stored cell is 1 where it
    /// differs from the background, which keeps the pattern finite. `parity` is 1 at an odd generation.
    pub(crate) fn next_stored_state(&self, parity: usize, at: impl Fn(i32, i32) -> u8) -> u8 {
        if !self.has_b0() {
            return self.next_state(at);
        }
        let background = |parity: usize| u8::from(self.has_smax() || parity % 2 == 1);
        let now = background(parity);
        self.next_state(|dx, dy| at(dx, dy) ^ now) ^ background(parity + 1)
    }

    /// The table of births and survivals on the 3×3 square, if a cell's neighbours affect it in no other way.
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
            (_, Some(Family::Marked(marked) | Family::Investigator(marked))) => {
                marked.neighbour_offsets().chain([(0, 0)]).collect()
            }
            (_, Some(Family::Table(table))) => table.order.to_vec(),
            _ => OFFSETS.to_vec(),
        }
    }

    /// Whether the rule is known to be the same when the plane is turned or mirrored by `moved`.
    pub(crate) fn is_unchanged_by(&self, moved: impl Fn(i32, i32) -> (i32, i32)) -> bool {
        let around = FxHashSet::from_iter(self.neighbourhood());
        if !around.iter().all(|&(dx, dy)| around.contains(&moved(dx, dy))) {
            return false;
        }
        let is_symmetric = |map: &Map| {
            // A turn of hexagons takes two corners of the square out of it, but those are not in the neighbourhood.
            let seen = |square| {
                Map::square(|dx, dy| {
                    let (to_x, to_y) = moved(dx, dy);
                    around.contains(&(dx, dy)) && Map::cell(square, to_x, to_y)
                })
            };
            Map::from_fn(|square| map.get(seen(square))) == *map
        };
        match (self.deciding_map(), self.family()) {
            (Some(map), _) => is_symmetric(&map),
            (_, Some(Family::Marked(marked) | Family::Investigator(marked))) => is_symmetric(&marked.map),
            (_, Some(Family::Range(rule))) => around.iter().all(|&(dx, dy)| {
                let (to_x, to_y) = moved(dx, dy);
                rule.weight(dx, dy) == rule.weight(to_x, to_y)
            }),
            (_, Some(Family::Table(table))) => table.is_declared_unchanged_by(moved),
            // A tree declares no symmetry, so only the identity is known to be safe.
            _ => around.iter().all(|&(dx, dy)| moved(dx, dy) == (dx, dy)),
        }
    }

    /// Whether the two are known to do the same, however they were written and whatever they are called.
    pub fn acts_like(&self, other: &Self) -> bool {
        if self.states() != other.states() {
            return false;
        }
        match self.deciding_map() {
            Some(map) => other.deciding_map() == Some(map),
            None => self.family() == other.family() && self.base() == other.base(),
        }
    }

    /// The grid that Golly takes the suffix of `grid` to mean, after this rule. Only Larger than Life changes it.
    pub(crate) fn fit_grid(&self, grid: Topology) -> Result<Topology> {
        match self.family() {
            Some(Family::Range(rule)) => rule.fit_grid(grid),
            _ => Ok(grid),
        }
    }
}

/// The bits needed for one of so many `states`.
pub(crate) fn planes_for(states: usize) -> usize {
    (states - 1).ilog2() as usize + 1
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl serde::Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Representation::Counts(counts) => counts.fmt(f),
            Representation::Other(definition) => f.write_str(&definition.name),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
