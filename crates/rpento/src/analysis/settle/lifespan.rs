//! When a pattern settles, and into what.
//!
//! The pattern is run until it is [proven](super::ash) to be ash. Ash can be run backwards, so the pattern is then
//! run again and compared with it, a generation at a time. The lifespan is just after they last differ.

use super::ash::{self, Doubt, Effort};
use super::replayed::{Replayed, Study};
use super::settler::{Ash, Proof, settle};
use super::unroll;
use crate::analysis::Census;
use crate::analysis::cycle::{self, CycleSearch, FirstCycle};
use crate::analysis::growth::{self, Growth};
use crate::analysis::object::{Catalogue, PlacedCluster, Run, cells_at};
use crate::analysis::replayer::Replayer;
use crate::driver::Stop;
use crate::engine::tiled;
use crate::shape::{self, Places};
use crate::{Error, Int, Result};

/// The answer of [`Pattern::lifespan`](crate::Pattern::lifespan).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fate {
    /// `None` if the pattern was not shown to settle within the limit. Guns and puffers never do.
    pub settled: Option<Settled>,
    /// The population at some generations, from the start to the last that was looked at.
    pub growth: Vec<(u64, Int)>,
    /// How it grows, if it is proven never to settle.
    pub grows_as: Option<Growth>,
}

/// How a pattern settles. Generations are counted from its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Settled {
    /// The first generation from which there are only periodic objects, and ships that will never meet anything.
    pub lifespan: u64,
    /// The population then.
    pub population: Int,
    /// The highest population up to then.
    pub peak_population: Int,
    /// The first generation with that population.
    pub peak_generation: u64,
    /// What is left, unless that depends on the edges of a grid, or is too large to take apart.
    pub census: Option<Census>,
}

pub(crate) fn lifespan(replayer: &mut Replayer<'_, '_>, catalogue: &mut Catalogue) -> Result<Fate> {
    if !replayer.can_follow_objects() {
        let fate = as_a_whole(replayer, catalogue)?;
        let is_too_wide = !replayer.is_compact() && !replayer.start.grid.is_bounded();
        return if is_too_wide && fate.settled.is_none() { Err(Replayer::too_wide()) } else { Ok(fate) };
    }
    let stop = replayer.control.stop();
    let mut course = Replayed::new(replayer, Study::Lifespan);
    let (mut settled, mut grows_as) = (None, None);
    match settle(&mut course, catalogue, stop)? {
        Some(Proof::Settles(ash)) => {
            let census = Some(catalogue.census(&ash.objects, stop)?);
            settled = Some(Settled { census, ..when_settled(course.replayer, &ash, catalogue)? });
        }
        Some(Proof::Grows(forecast, proven_at)) => {
            let start = Replayed::cells_of(&course.replayer.start)?;
            grows_as = growth::describe(&forecast, (&start, proven_at as i64), catalogue, stop)?;
            // The looks that would have followed need no run, once the forecast has begun.
            while let Some((age, population)) = course.growth.last()
                && *age < course.replayer.most
                && !course.replayer.is_too_many(population)
            {
                let age = course.look_after(*age);
                let population = match age.checked_sub(proven_at) {
                    Some(time) => forecast.population_at(time as i64).into(),
                    None => course.replayer.population_at(age)?,
                };
                course.growth.push((age, population));
            }
        }
        None => {
            settled =
                course.cycle.take().map(|cycle| from_cycle(course.replayer, catalogue, cycle)).transpose()?
        }
    }
    settled.take_if(|settled| settled.lifespan > course.replayer.most);
    Ok(Fate { settled, growth: course.growth, grows_as })
}

/// How the replayer's pattern settles, given that it becomes this `ash`. It leaves out the census.
pub(crate) fn when_settled(
    replayer: &Replayer<'_, '_>,
    ash: &Ash,
    catalogue: &mut Catalogue,
) -> Result<Settled> {
    let stop = replayer.control.stop();
    let mut run = Run::new(&replayer.start.cells, &catalogue.setting, stop)?;
    run.generation = replayer.start.generation().parity() as i64;
    catalogue.with_threads(ash.objects.len(), |_| find_lifespan(&mut run, &ash.objects, ash.age, stop))
}

/// Steps a `run`, which is these `objects` after `age` more generations. It leaves out the census.
pub(crate) fn find_lifespan(
    run: &mut Run,
    objects: &[PlacedCluster],
    age: u64,
    stop: Stop<'_>,
) -> Result<Settled> {
    let is_steady = |placed: &&PlacedCluster| {
        let phases = &placed.cluster.object.phases;
        phases.iter().all(|cells| cells.len() == phases[0].len())
    };
    let (steady, changing): (Vec<_>, Vec<_>) = objects.iter().partition(is_steady);
    let steady: usize = steady.iter().map(|placed| placed.at(0).len()).sum();
    let mut population = run.population();
    let (mut peak, mut settled) = ((population, 0), None);
    for generation in 0..=age {
        let time = generation as i64 - age as i64;
        if population > peak.0 {
            peak = (population, generation);
        }
        let is_ash = population as usize
            == steady + changing.iter().map(|placed| placed.at(time).len()).sum::<usize>()
            && run.has(cells_at(objects, time));
        if !is_ash {
            settled = None;
        } else if settled.is_none() {
            // Objects that would have overlapped may seem to be there.
            let mut taken = Places::default();
            let are_apart = cells_at(objects, time).all(|cell| taken.insert(cell.x, cell.y));
            settled = are_apart.then_some((generation, population, peak));
        }
        population += run.step(stop)?;
    }
    let (lifespan, population, (peak, peak_generation)) =
        settled.expect("the pattern is ash at the last generation");
    Ok(Settled {
        lifespan,
        population: population.into(),
        peak_population: peak.into(),
        peak_generation,
        census: None,
    })
}

/// For where ships cannot be followed one by one: the pattern has settled when all of it repeats.
fn as_a_whole(replayer: &mut Replayer<'_, '_>, catalogue: &mut Catalogue) -> Result<Fate> {
    let start = replayer.start.clone();
    let mut growth = vec![(0, start.population())];
    let settled = match cycle::find_cycle(replayer)? {
        CycleSearch::Repeats(cycle) => {
            growth.extend((cycle.start > 0).then(|| (cycle.start, cycle.first.population())));
            Some(from_cycle(replayer, catalogue, *cycle)?)
        }
        CycleSearch::NoRepeatWithin(generations) => {
            replayer.universe.return_to(&start);
            for age in [generations / 2, generations] {
                growth.push((age, replayer.population_at(age)?));
            }
            None
        }
    };
    Ok(Fate { settled, growth, grows_as: None })
}

fn from_cycle(
    replayer: &mut Replayer<'_, '_>,
    catalogue: &mut Catalogue,
    FirstCycle { first, start: lifespan, period, .. }: FirstCycle,
) -> Result<Settled> {
    let (mut peak, stop) = ((replayer.start.population(), 0), replayer.control.stop());
    replayer.universe.return_to(&replayer.start);
    for generation in 1..=lifespan {
        let population = replayer.population_at(generation)?;
        if population > peak.0 {
            peak = (population, generation);
        }
    }

    let even = replayer.after(&first, (first.generation() % catalogue.facts.parity_period != 0).into())?;
    let no_room = || Error::over_memory("a record of the pattern's changes", catalogue.setting.memory);
    let ash = match even.bounding_box() {
        _ if even.has_literal_b0() || even.rule().range() > tiled::LONGEST_RANGE => None,
        None => Some(Vec::new()),
        Some(_) if even.grid.is_bounded() => unroll::objects(replayer, catalogue, &even, period)?,
        Some(_) if !replayer.is_compact() => None,
        Some(_) if !ash::has_room(even.population().to_length(), &catalogue.setting) => return Err(no_room()),
        Some(_) => {
            let (no_room, effort) = (no_room(), Effort::of(4 * period.clamp(4, 1 << 20) as usize));
            match ash::examine(&shape::cells_of(&even).unwrap_or_default(), effort, catalogue, stop)? {
                Err(Doubt::OutOfMemory) => return Err(no_room),
                verdict => verdict.ok().map(|(objects, _)| objects),
            }
        }
    };
    Ok(Settled {
        lifespan,
        population: first.population(),
        peak_population: peak.0,
        peak_generation: peak.1,
        census: ash.map(|ash| catalogue.census(&ash, stop)).transpose()?,
    })
}
