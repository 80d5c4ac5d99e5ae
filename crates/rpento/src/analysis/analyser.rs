//! The two questions that can be asked of a pattern, and their options.

use super::identify::{self, Identity};
use super::marked;
use super::replayer::Replayer;
use super::settle::{self, Fate};
use crate::{Control, Error, Pattern, Result, UniverseBuilder};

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
    period: Option<u64>,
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

    /// Has [`Self::identify`] check only this period and its divisors, which is far quicker than searching for a long one.
    pub fn period(mut self, period: u64) -> Self {
        self.period = Some(period);
        self
    }

    /// The threads, memory and engine to run the pattern with.
    pub fn universe_options(mut self, builder: UniverseBuilder) -> Self {
        self.builder = builder;
        self
    }

    /// As [`Pattern::identify`]. `control` can stop it, and is told of progress towards the most generations.
    pub fn identify(&self, pattern: &Pattern, control: &mut Control<'_>) -> Result<Identity> {
        let (identity, outcome) = self.identify_partly(pattern, control);
        outcome.map(|()| identity)
    }

    /// The same, but it gives what had been proven even if it fails or is stopped. The kind and the period come first.
    pub fn identify_partly(&self, pattern: &Pattern, control: &mut Control<'_>) -> (Identity, Result<()>) {
        let mut known = Identity::default();
        if self.period.is_some_and(|period| !(1..=1 << 40).contains(&period)) {
            return (known, Err(Error::invalid("a period is from 1 to 2^40")));
        }
        let outcome = marked::answer(pattern, control.stop(), |pattern| {
            let replayer = &mut Replayer::new(pattern, &self.builder, self.max_generations, control)?;
            (known, replayer.period) = (Identity::default(), self.period);
            let outcome = identify::identify(replayer, &mut known);
            if outcome.is_err() && known.repeat.is_none() {
                known.generations = replayer.oldest;
            }
            outcome.map(|()| known.clone())
        });
        match outcome {
            Ok(identity) => (identity, Ok(())),
            Err(error) => (known, Err(error)),
        }
    }

    /// As [`Pattern::lifespan`]. `control` can stop it, and is told of progress towards the most generations.
    pub fn lifespan(&self, pattern: &Pattern, control: &mut Control<'_>) -> Result<Fate> {
        marked::answer(pattern, control.stop(), |pattern| {
            let replayer = &mut Replayer::new(pattern, &self.builder, self.max_generations, control)?;
            settle::lifespan(replayer, &mut replayer.catalogue())
        })
    }
}

impl Pattern {
    /// Finds whether the whole pattern, sooner or later, repeats, settles or grows. It works for every rule and grid.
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
