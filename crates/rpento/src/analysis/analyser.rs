//! The two questions that can be asked of a pattern, and their options.

use super::ash::AshProver;
use super::identify::{self, Identity};
use super::lifespan::{self, Fate};
use super::marked;
use super::object::RuleFacts;
use super::replayer::Replayer;
use crate::{Control, Pattern, Result, UniverseBuilder};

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
        marked::answer(pattern, control.stop(), |pattern| {
            identify::identify(&mut Replayer::new(pattern, &self.builder, self.max_generations, control)?)
        })
    }

    /// As [`Pattern::lifespan`]. `control` can stop it, and is told of progress towards the most generations.
    pub fn lifespan(&self, pattern: &Pattern, control: &mut Control<'_>) -> Result<Fate> {
        marked::answer(pattern, control.stop(), |pattern| {
            let replayer = &mut Replayer::new(pattern, &self.builder, self.max_generations, control)?;
            lifespan::lifespan(replayer, &mut AshProver::new(RuleFacts::new(pattern.rule())))
        })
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
