//! Running a pattern forwards from any state that it has been in.

use crate::{Control, Int, Pattern, Result, Universe, UniverseBuilder};

/// A pattern that has grown by this many cells is taken to have exploded.
pub(super) const EXPLOSION: u64 = 1_000_000;

/// A pattern under study, which can be run on from any state that it has been in.
pub(super) struct Replayer<'a, 'b> {
    pub start: Pattern,
    pub universe: Universe,
    pub control: &'a mut Control<'b>,
    pub builder: &'a UniverseBuilder,
    /// The most generations to look at.
    pub most: u64,
    /// The population at which to give up, if there is one.
    population_limit: Option<Int>,
}

impl<'a, 'b> Replayer<'a, 'b> {
    pub fn new(
        pattern: &Pattern,
        builder: &'a UniverseBuilder,
        max_generations: Option<u64>,
        control: &'a mut Control<'b>,
    ) -> Result<Self> {
        Ok(Self {
            start: pattern.clone(),
            universe: builder.build(pattern.clone())?,
            control,
            builder,
            // The bound leaves room for sums and small multiples.
            most: max_generations.unwrap_or(100_000).min(1 << 56),
            population_limit: max_generations.is_none().then(|| pattern.population() + EXPLOSION),
        })
    }

    /// The generations run, counted from the start.
    pub fn age(&self) -> u64 {
        (self.universe.generation() - self.start.generation())
            .to_u64()
            .expect("runs are bounded, and go forwards")
    }

    /// Advances, and gives the pattern then.
    pub fn advance(&mut self, generations: u64) -> Result<Pattern> {
        self.universe.advance_with(generations, &mut self.control.limits())?;
        self.control.report(&self.age().min(self.most).into(), &self.most.into());
        self.universe.snapshot()
    }

    /// `state`, `generations` later.
    pub fn after(&mut self, state: &Pattern, generations: u64) -> Result<Pattern> {
        self.universe.return_to(state);
        self.advance(generations)
    }

    pub fn has_exploded(&self, state: &Pattern) -> bool {
        self.is_too_many(&state.population())
    }

    pub fn is_too_many(&self, population: &Int) -> bool {
        self.population_limit.as_ref().is_some_and(|limit| population > limit)
    }

    /// Whether an `age` is past a limit that the user has set. The default one is only for the search for a repeat.
    pub fn is_past_the_limit(&self, age: u64) -> bool {
        self.population_limit.is_none() && age > self.most
    }
}
