//! The course of one pattern under study. It runs on the engine that `auto` chooses, and is looked at each time that it
//! has grown older by a quarter.

use super::ash::{self, COMMON_PERIODS, Doubt, Effort};
use super::settler::{Course, Failure, Look};
use crate::analysis::cycle::{self, FirstCycle};
use crate::analysis::growth::{self, Hunt, LinearSpell, Trend};
use crate::analysis::object::{Catalogue, MOST_CELLS};
use crate::analysis::replayer::{EXPLOSION, Replayer};
use crate::shape::{self, Cell};
use crate::{Error, Int, Pattern, Rect, Result};

/// The first ages at which growth, and ash with long periods, are looked for. Each later try waits until twice the age.
const FIRST_LOOK_FOR_GROWTH: u64 = 256;
const FIRST_LONG_LOOK: u64 = 1024;

/// The most cell updates that go into looking for the population's period, which is under a second of work. After a hunt
/// that has used them all, the next gets a part of that.
const MOST_UPDATES_IN_A_HUNT: f64 = 3e10;
const SHARE_FOR_THE_NEXT_HUNT: f64 = 0.25;

/// A hunt looks ahead by twice the age. For a pattern that is larger than it was at the start, it is this many times.
const LONG_WINDOW: u64 = 16;

/// What is wanted of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Study {
    Lifespan,
    /// A cycle of the whole is an answer too.
    Identity,
}

pub(crate) struct Replayed<'r, 'a, 'b> {
    pub replayer: &'r mut Replayer<'a, 'b>,
    study: Study,
    /// The age and the population at the start, and at each look.
    pub growth: Vec<(u64, Int)>,
    /// The longest period of the next search for a cycle, which is due at a quarter of that age.
    next_reach: u64,
    next_look_for_growth: u64,
    next_long_look: u64,
    /// What the last hunt found.
    trend: Option<Trend>,
    /// The pattern at the last look, once that has been reached.
    last_state: Option<Pattern>,
    was_out_of_memory: bool,
    /// How many looks have found the population the same as it was a common period before.
    level_looks: usize,
    /// What has been found without a proof of ash or of growth.
    pub cycle: Option<FirstCycle>,
    pub linear_spell: Option<LinearSpell>,
}

impl<'r, 'a, 'b> Replayed<'r, 'a, 'b> {
    /// The pattern must be one whose objects [can be followed](Replayer::can_follow_objects). It is moved to (0, 0).
    pub fn new(replayer: &'r mut Replayer<'a, 'b>, study: Study) -> Self {
        if let Some(rect) = replayer.start.bounding_box() {
            replayer.start = replayer.start.shifted(-rect.x, -rect.y);
            replayer.universe.return_to(&replayer.start);
        }
        Self {
            growth: vec![(0, replayer.start.population())],
            replayer,
            study,
            next_reach: cycle::FIRST_REACH,
            next_look_for_growth: FIRST_LOOK_FOR_GROWTH,
            next_long_look: FIRST_LONG_LOOK,
            trend: None,
            last_state: None,
            was_out_of_memory: false,
            level_looks: 0,
            cycle: None,
            linear_spell: None,
        }
    }

    /// The sorted cells of a `state` of its pattern.
    pub fn cells_of(state: &Pattern) -> Result<Vec<Cell>> {
        crate::analysis::object::check_room(state.population().to_length())?;
        shape::cells_from(state, &Rect::new(0, 0, 0, 0), 1 << 60).ok_or_else(Replayer::too_wide)
    }

    /// The age of the look after one at this `age`.
    pub fn look_after(&self, age: u64) -> u64 {
        let next = (age + (age / 4).max(COMMON_PERIODS)).min(self.replayer.most).max(age);
        let start = &self.replayer.start;
        next + u64::from(start.rule().alternates() && (start.generation() + next) % 2 != 0)
    }

    /// Whether the population has been higher at the last two looks than at any up to half of the age. Then it is most likely
    /// a gun or a puffer, and is not searched for a cycle, unless a hunt has seen its population repeat.
    fn is_growing(&self) -> bool {
        let [.., (_, before), (age, last)] = &self.growth[..] else { return false };
        let early = Vec::from_iter(self.growth.iter().filter(|(earlier, _)| 2 * earlier <= *age));
        self.trend != Some(Trend::Level)
            && early.len() > 2
            && early.iter().all(|(_, population)| population < before.min(last))
    }

    /// Whether the population is above an earlier one, and yet not so far as a breeder's would be.
    fn may_be_linear(&self) -> bool {
        // A young pattern is quickly looked at, and may still be putting out its first exhaust.
        const YOUNG: u64 = 4096;
        let (first, (age, last)) = (&self.growth[0], &self.growth[self.growth.len() - 1]);
        let (earlier_age, earlier) =
            self.growth.iter().rfind(|(earlier, _)| 4 * earlier <= *age).unwrap_or(first);
        let is_too_fast = *earlier_age >= YOUNG
            && *earlier > &first.1 * 2
            && last.to_f64() / earlier.to_f64() > (*age as f64 / *earlier_age as f64).powf(1.6);
        *age < 1 << 30 && !is_too_fast && self.growth.iter().any(|(_, population)| population < last)
    }

    /// Makes the searches for a cycle that are due, and says whether there is one.
    fn has_a_cycle(&mut self) -> Result<bool> {
        // Most patterns that are asked about repeat from the start, so the first few searches come before anything else.
        let due = (2 * self.replayer.age()).max(FIRST_LOOK_FOR_GROWTH).min(self.replayer.most);
        while self.study == Study::Identity
            && self.next_reach <= due
            && self.cycle.is_none()
            && !self.is_growing()
        {
            self.cycle = cycle::look_for_a_cycle(self.replayer, self.next_reach)?;
            self.next_reach = if self.replayer.period.is_some() { 4 * due } else { 4 * self.next_reach };
        }
        Ok(self.cycle.is_some())
    }

    /// Runs on to the next look. It has no proofs to try if there is no hint of either.
    fn advance(&mut self) -> Result<Look> {
        let (age, was_growing) = (self.look_after(self.replayer.age()), self.is_growing());
        let earlier =
            self.replayer.population_at(age.saturating_sub(COMMON_PERIODS).max(self.replayer.age()))?;
        let population = self.replayer.population_at(age)?;
        self.growth.extend((age > 0).then(|| (age, population.clone())));
        let (is_level, is_last) =
            (population == earlier, age >= self.replayer.most || self.replayer.is_too_many(&population));
        self.level_looks += usize::from(is_level);

        let mut look =
            Look { cells: Vec::new(), age, for_growth: None, for_ash: is_level.then_some(Effort::COMMON) };
        if is_last || age >= self.next_long_look && !was_growing && !self.is_growing() {
            (look.for_ash, self.next_long_look) = (Some(self.long_effort(age, is_last)), 2 * age);
        }
        // A level population that has come to nothing before is a quiet spell of some slow machine.
        let is_due = is_last || age >= self.next_look_for_growth && (!is_level || self.level_looks > 1);
        if is_due
            && self.may_be_linear()
            && growth::is_small_enough(population.to_length(), self.replayer.universe.setting())
        {
            (look.for_growth, self.next_look_for_growth) = (Some(self.hunt(age, &population)), 2 * age);
        }

        // What has grown so much, and is still changing its population, is not short of a proof for want of memory.
        let is_running_away = !is_level && (self.is_growing() || population > &self.growth[0].1 + EXPLOSION);
        let has_room = ash::has_room(population.to_length(), self.replayer.universe.setting());
        self.was_out_of_memory =
            !is_running_away && (self.was_out_of_memory || look.for_ash.is_some() && !has_room);
        look.for_ash.take_if(|_| !has_room || is_running_away && population > EXPLOSION);

        if look.for_growth.is_some() || look.for_ash.is_some() {
            look.cells = Self::cells_of(&self.replayer.universe.snapshot()?)?;
        }
        self.last_state = is_last.then(|| self.replayer.universe.snapshot()).transpose()?;
        Ok(look)
    }

    /// The search for long periods is kept in proportion to the generations run.
    fn long_effort(&self, age: u64, is_last: bool) -> Effort {
        let generations = age.min(1 << 24) as usize;
        Effort {
            generations: (generations / if is_last { 1 } else { 8 }).max(Effort::COMMON.generations),
            changes: MOST_CELLS + if self.is_growing() { 0 } else { 300 * generations },
        }
    }

    fn hunt(&self, age: u64, population: &Int) -> Hunt {
        if let Some(period) = self.replayer.period {
            return Hunt::For(period as usize);
        }
        let ages = if *population > self.growth[0].1 && age >= FIRST_LONG_LOOK { LONG_WINDOW } else { 2 };
        let window =
            (ages * age).min(2 * self.replayer.most).clamp(2 * FIRST_LOOK_FOR_GROWTH, 1 << 30) as usize;
        let share = if self.trend == Some(Trend::TooCostly) { SHARE_FOR_THE_NEXT_HUNT } else { 1.0 };
        Hunt::Within { window, updates: share * MOST_UPDATES_IN_A_HUNT }
    }
}

impl Course for Replayed<'_, '_, '_> {
    fn next_look(&mut self, last: Option<Failure>, catalogue: &mut Catalogue) -> Result<Option<Look>> {
        self.was_out_of_memory |= last.as_ref().is_some_and(|last| last.doubt == Some(Doubt::OutOfMemory));
        self.trend = last.as_ref().and_then(|last| last.trend).or(self.trend);
        let Some(state) = self.last_state.take() else {
            return if self.has_a_cycle()? { Ok(None) } else { self.advance().map(Some) };
        };
        if let Some(Failure { look, trend: Some(Trend::Linear(period)), .. }) = last {
            let code = growth::linear_code(&look.cells, period, catalogue, self.replayer.control.stop())?;
            self.linear_spell = code.map(|code| LinearSpell { state, period: period as u64, code });
        } else if !self.replayer.has_exploded(&state) && !self.is_growing() {
            // A period too long to watch, or a cluster too large to list, may still be found in the pattern as a whole.
            self.cycle = cycle::look_for_a_cycle(self.replayer, self.replayer.most.max(1))?;
        }
        if self.cycle.is_none() && self.was_out_of_memory && !self.is_growing() {
            return Err(Error::over_memory("a record of the pattern's changes", catalogue.setting.memory));
        }
        Ok(None)
    }
}
