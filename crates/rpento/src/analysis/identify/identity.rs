//! The answer to what a pattern is. It is filled in as it is proven, so that a stop leaves what was known by then.

use super::infobox::{self, Cycle};
use super::parts::MOST_POPULATION_OF_A_CLUSTER;
use crate::analysis::Census;
use crate::analysis::cycle::{self, CycleSearch, FirstCycle};
use crate::analysis::growth::{self, Growth};
use crate::analysis::kind::{self, Kind};
use crate::analysis::object::{Catalogue, Velocity};
use crate::analysis::replayer::Replayer;
use crate::analysis::settle::{Ash, Proof, Replayed, Settled, Study, settle, when_settled};
use crate::basics::{Result, lcm};

/// The answer of [`Pattern::identify`](crate::Pattern::identify).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What the pattern is, or becomes.
    pub kind: Kind,
    /// When and where the whole of it repeats, if it does.
    pub repeat: Option<Repeat>,
    /// All about that cycle, unless it is too long to step through.
    pub cycle: Option<Cycle>,
    /// How it grows, if it does so without end.
    pub growth: Option<Growth>,
    /// When it becomes ash and ships, if it was proven by its objects. It always is for [`Kind::Settles`].
    pub settled: Option<Settled>,
    /// The generations up to the end of the first cycle, of the whole or of a part. For what settles it is the lifespan,
    /// and for anything else how far it was run.
    pub generations: u64,
}

/// The start and the length of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// How many generations it takes to enter the cycle.
    pub start: u64,
    /// The length of the cycle.
    pub period: u64,
    /// How far it moves to the right in a period.
    pub dx: i64,
    /// How far it moves down in a period.
    pub dy: i64,
}

impl Repeat {
    /// The speed of a spaceship, such as `c/4 diagonal`.
    pub fn speed(&self) -> Option<String> {
        kind::speed(self.period, self.dx, self.dy)
    }
}

impl Identity {
    /// Whether the answer is proven from the cells, or is only a fit of the population. `None` if there is no answer.
    pub fn is_proven(&self) -> Option<bool> {
        (self.kind != Kind::Unknown).then(|| self.growth.as_ref().is_none_or(|growth| growth.proven))
    }

    /// The objects that it is made of, or settles into.
    pub fn parts(&self) -> Option<&Census> {
        let of_the_cycle = self.cycle.as_ref().and_then(|cycle| cycle.parts.as_ref());
        of_the_cycle.or(self
            .settled
            .as_ref()
            .and_then(|settled| settled.census.as_ref())
            .filter(|_| self.kind != Kind::Empty))
    }

    fn note_growth(&mut self, growth: Option<Growth>) {
        if let Some(Growth { kind, start, period, .. }) = growth {
            self.kind = kind;
            self.generations = start.zip(period).map_or(self.generations, |(start, period)| start + period);
            self.growth = growth;
        }
    }

    /// Takes note of a `cycle`, and then measures it.
    fn note_cycle(&mut self, cycle: FirstCycle, replayer: &mut Replayer<'_, '_>) -> Result<()> {
        let FirstCycle { first, start, period, dx, dy } = &cycle;
        // Under a rule that inverts the plane, a grid that is stored as empty may still change.
        let is_empty = first.population() == 0 && (*period == 1 || !first.grid.is_bounded());
        let repeat = Repeat { start: *start, period: if is_empty { 1 } else { *period }, dx: *dx, dy: *dy };
        self.note_repeat(repeat, is_empty);
        self.cycle = infobox::measure(replayer, &cycle)?;
        if self.cycle.as_ref().is_some_and(|cycle| cycle.max_population == 0) {
            self.note_repeat(Repeat { period: 1, ..repeat }, true);
        }
        Ok(())
    }

    fn note_repeat(&mut self, repeat: Repeat, is_empty: bool) {
        self.kind = match repeat.period {
            _ if is_empty => Kind::Empty,
            _ if (repeat.dx, repeat.dy) != (0, 0) => Kind::Spaceship,
            1 => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        (self.repeat, self.generations) = (Some(repeat), repeat.start + repeat.period);
    }

    /// Takes note of `ash`, which repeats as a whole if all its objects keep pace.
    fn note_ash(
        &mut self,
        ash: &Ash,
        replayer: &mut Replayer<'_, '_>,
        catalogue: &mut Catalogue,
    ) -> Result<()> {
        let velocities = Vec::from_iter(ash.objects.iter().map(|placed| placed.velocity()));
        let first = velocities.first().copied().unwrap_or(Velocity::AT_REST);
        let period = velocities
            .iter()
            .try_fold(catalogue.facts.parity_period as u64, |all, one| lcm(all, one.period as u64));
        let whole = period
            .filter(|&period| period < 1 << 56 && velocities.iter().all(|one| one.keeps_pace_with(first)));
        let whole = whole.and_then(|period| first.over(usize::try_from(period).ok()?));
        if replayer
            .period
            .is_some_and(|asked| whole.is_none_or(|whole| !asked.is_multiple_of(whole.period as u64)))
        {
            return Ok(());
        }
        if whole.is_none() {
            self.kind = Kind::Settles;
        }
        let mut settled = when_settled(replayer, ash, catalogue)?;
        let start = settled.lifespan;
        if start > replayer.most {
            self.kind = Kind::Unknown;
            return Ok(());
        }
        if whole.is_none()
            || ash.objects.iter().all(|placed| placed.at(0).len() <= MOST_POPULATION_OF_A_CLUSTER)
        {
            settled.census = Some(catalogue.census(&ash.objects, replayer.control.stop())?);
        }
        (self.generations, self.settled) = (start, Some(settled));
        let Some(Velocity { period, dx, dy }) = whole else { return Ok(()) };
        let first = replayer.after(&replayer.start.clone(), start)?;
        self.note_cycle(FirstCycle { first, start, period: period as u64, dx, dy }, replayer)
    }
}

/// Fills in all that can be `known` of the replayer's pattern.
pub(crate) fn identify(replayer: &mut Replayer<'_, '_>, known: &mut Identity) -> Result<()> {
    if !replayer.can_follow_objects() {
        return match cycle::find_cycle(replayer)? {
            CycleSearch::Repeats(cycle) => known.note_cycle(*cycle, replayer),
            CycleSearch::NoRepeatWithin(generations) => {
                known.generations = generations;
                growth::fit(replayer, None).map(|growth| known.note_growth(growth))
            }
        };
    }
    let (catalogue, stop) = (&mut replayer.catalogue(), replayer.control.stop());
    let mut course = Replayed::new(replayer, Study::Identity);
    let proof = settle(&mut course, catalogue, stop)?;
    let Replayed { cycle, linear_spell, .. } = course;
    known.generations = replayer.oldest.min(replayer.most);
    match (proof, cycle) {
        (Some(Proof::Settles(ash)), _) => known.note_ash(&ash, replayer, catalogue)?,
        (Some(Proof::Grows(forecast, age)), _) => {
            known.kind = Kind::Growing;
            let start = Replayed::cells_of(&replayer.start)?;
            known.note_growth(growth::describe(&forecast, (&start, age as i64), catalogue, stop)?);
        }
        (None, Some(cycle)) if cycle.start <= replayer.most => known.note_cycle(cycle, replayer)?,
        (None, Some(_)) => {}
        (None, None) => known.note_growth(growth::fit(replayer, linear_spell)?),
    }
    Ok(())
}
