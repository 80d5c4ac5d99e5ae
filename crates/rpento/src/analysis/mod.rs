//! What a pattern is, and what becomes of it.
//!
//! ```
//! use rpento::Pattern;
//! use rpento::analysis::Kind;
//!
//! let glider = Pattern::builtin("glider").unwrap().identify()?;
//! assert_eq!(glider.kind, Kind::Spaceship);
//! assert_eq!(glider.cycle.unwrap().speed().unwrap(), "c/4 diagonal");
//!
//! let fate = Pattern::builtin("r-pentomino").unwrap().lifespan()?.settled.unwrap();
//! assert_eq!((fate.lifespan, fate.census.unwrap().get("xq4_153")), (1103, 6));
//! # Ok::<(), rpento::Error>(())
//! ```

mod ash;
mod census;
mod dish;
mod identify;
mod lifespan;
mod long_periods;
mod marked;
mod object;
mod search;
mod split;
mod totals;
mod unroll;

pub use census::{Census, common_name};
pub use identify::{Cycle, Identity, Kind};
pub use lifespan::{Fate, Settled};
pub use search::Search;
pub use totals::Totals;

pub use crate::pattern::Symmetry;
use crate::{Control, Int, Pattern, Result, Universe, UniverseBuilder};

/// Options for [`Pattern::identify`] and [`Pattern::lifespan`].
///
/// ```
/// use rpento::analysis::Analyser;
/// use rpento::{Control, Pattern};
///
/// let acorn = Pattern::builtin("acorn").unwrap();
/// let fate = Analyser::new().max_generations(1000).lifespan(&acorn, &mut Control::new())?;
/// assert!(fate.settled.is_none());
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Analyser {
    max_generations: Option<u64>,
    builder: UniverseBuilder,
}

impl Analyser {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far to look. By default it is 100,000 generations, or until the pattern has grown by a million cells.
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.max_generations = Some(generations);
        self
    }

    /// The threads, memory and engine to run the pattern with.
    pub fn universe_options(mut self, builder: UniverseBuilder) -> Self {
        self.builder = builder;
        self
    }

    /// As [`Pattern::identify`]. `control` can stop it, and is told of progress towards the most generations.
    pub fn identify(&self, pattern: &Pattern, control: &mut Control<'_>) -> Result<Identity> {
        marked::answer(pattern, |pattern| identify::identify(&mut Trial::new(self, pattern, control)?))
    }

    /// As [`Pattern::lifespan`]. `control` can stop it, and is told of progress towards the most generations.
    pub fn lifespan(&self, pattern: &Pattern, control: &mut Control<'_>) -> Result<Fate> {
        marked::answer(pattern, |pattern| lifespan::lifespan(&mut Trial::new(self, pattern, control)?))
    }
}

impl Pattern {
    /// Finds whether the whole pattern, sooner or later, repeats. It works for every rule and grid.
    /// On a bounded grid a repeat has to be in the same place.
    ///
    /// A History or a Super pattern whose marks keep it from repeating is judged by its live cells alone, unless it
    /// has a boundary. So is it by [`Self::lifespan`].
    pub fn identify(&self) -> Result<Identity> {
        Analyser::new().identify(self, &mut Control::new())
    }

    /// Finds the first generation from which the pattern is only periodic objects and ships that will never meet
    /// anything again. On a bounded grid, that is when the whole of it starts to repeat.
    pub fn lifespan(&self) -> Result<Fate> {
        Analyser::new().lifespan(self, &mut Control::new())
    }
}

/// A pattern under study, which can be run on from any state that it has been in.
struct Trial<'a, 'b> {
    start: Pattern,
    universe: Universe,
    control: &'a mut Control<'b>,
    analyser: &'a Analyser,
    most: u64,
    /// The population at which to give up, if there is one.
    crowd: Option<Int>,
}

impl<'a, 'b> Trial<'a, 'b> {
    fn new(analyser: &'a Analyser, pattern: &Pattern, control: &'a mut Control<'b>) -> Result<Self> {
        Ok(Self {
            start: pattern.clone(),
            universe: analyser.builder.build(pattern.clone())?,
            control,
            analyser,
            // The bound leaves room for sums and small multiples.
            most: analyser.max_generations.unwrap_or(100_000).min(1 << 56),
            crowd: analyser.max_generations.is_none().then(|| pattern.population() + 1_000_000),
        })
    }

    /// The generations run, counted from the start.
    fn age(&self) -> u64 {
        (self.universe.generation() - self.start.generation())
            .to_u64()
            .expect("runs are bounded, and go forwards")
    }

    /// Advances, and gives the pattern then.
    fn advance(&mut self, generations: u64) -> Result<Pattern> {
        self.universe.advance_with(generations, &mut self.control.limits())?;
        self.control.report(&self.age().min(self.most).into(), &self.most.into());
        self.universe.snapshot()
    }

    /// `state`, `generations` later.
    fn after(&mut self, state: &Pattern, generations: u64) -> Result<Pattern> {
        self.universe.return_to(state);
        self.advance(generations)
    }

    fn has_exploded(&self, state: &Pattern) -> bool {
        self.crowd.as_ref().is_some_and(|crowd| state.population() > *crowd)
    }
}
