//! Running a pattern forwards from any state that it has been in.

use super::object::Catalogue;
use crate::{Control, Engine, Error, Int, Pattern, Result, Universe, UniverseBuilder};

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
    /// The greatest age that it has reached.
    pub oldest: u64,
    /// The one period to check, with its divisors, if there is one.
    pub period: Option<u64>,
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
            oldest: 0,
            period: None,
            population_limit: max_generations.is_none().then(|| pattern.population() + EXPLOSION),
        })
    }

    /// Whether the cells are near enough to each other for machine integers.
    pub fn is_compact(&self) -> bool {
        self.start.bounding_box().is_none_or(|rect| rect.width.max(rect.height) < 1u64 << 56)
    }

    pub fn too_wide() -> Error {
        Error::too_large(
            "the pattern is over 2^56 cells across, and its objects cannot be followed one by one",
        )
    }

    /// Whether the pattern can be run on tiles, on the plane. Otherwise it can be judged only as a whole.
    pub fn can_follow_objects(&self) -> bool {
        self.is_compact() && !self.start.grid.is_bounded() && Engine::Tiled.can_run(self.universe.setting())
    }

    /// An empty one for its rule.
    pub fn catalogue(&self) -> Catalogue {
        if self.start.grid.is_bounded() {
            return Catalogue::under(self.start.rule());
        }
        Catalogue::new(self.universe.setting().clone())
    }

    /// The generations run, counted from the start.
    pub fn age(&self) -> u64 {
        (self.universe.generation() - self.start.generation())
            .to_u64()
            .expect("runs are bounded, and go forwards")
    }

    fn run(&mut self, generations: u64) -> Result<()> {
        let outcome = self.universe.advance_with(generations, &mut self.control.limits());
        self.oldest = self.oldest.max(self.age());
        self.control.report(&self.oldest.min(self.most).into(), &self.most.into());
        outcome
    }

    /// Advances, and gives the pattern then.
    pub fn advance(&mut self, generations: u64) -> Result<Pattern> {
        self.run(generations)?;
        self.universe.snapshot()
    }

    /// Advances to an `age` that is not in the past, and gives the population then.
    pub fn population_at(&mut self, age: u64) -> Result<Int> {
        self.run(age - self.age())?;
        self.universe.population()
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
