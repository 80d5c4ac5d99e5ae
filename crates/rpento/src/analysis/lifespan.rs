//! When a pattern settles, and into what.
//!
//! The pattern is run until it is [proven](super::ash) to be ash. Ash can be run backwards, so the pattern is then
//! run again and compared with it, a generation at a time. The lifespan is just after they last differ.

use super::ash::{self, Examiner, Specimen, Verdict};
use super::long_periods::{self, Budget};
use super::object::Physics;
use super::{Census, Trial, identify, unroll};
use crate::control::Stop;
use crate::engine::Setting;
use crate::engine::tiled::{self, Tiled};
use crate::{Engine, Error, ErrorKind, Int, Pattern, Result};

/// The populations of ash are the same this far apart, if it has only the common periods.
const COMMON_PERIODS: u64 = 120;

/// A pattern whose population has risen at this many looks in a row is most likely a gun or a puffer, and gets only
/// one short search for long periods, at the end.
const LOOKS_OF_GROWTH: usize = 8;

/// The answer of [`Pattern::lifespan`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fate {
    /// `None` if the pattern was not shown to settle within the limit. Guns and puffers never do.
    pub settled: Option<Settled>,
    /// The population at some generations, from the start to the last that was looked at.
    pub growth: Vec<(u64, Int)>,
}

/// How a pattern settles. Generations are counted from its own.
#[derive(Clone, Debug, PartialEq, Eq)]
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

pub(super) fn lifespan(trial: &mut Trial<'_, '_>) -> Result<Fate> {
    let is_compact = trial.start.bounding_box().is_none_or(|rect| rect.width.max(rect.height) < 1u64 << 56);
    if trial.start.grid.is_bounded() || Engine::Tiled.check(trial.universe.setting()).is_err() {
        return as_a_whole(trial, is_compact);
    }
    if !is_compact {
        let too_wide = || {
            Error::too_large(
                "the pattern is over 2^56 cells across, and its objects cannot be followed one by one",
            )
        };
        return Some(as_a_whole(trial, false)?).filter(|fate| fate.settled.is_some()).ok_or_else(too_wide);
    }
    if let Some(rect) = trial.start.bounding_box() {
        trial.start = trial.start.shifted(-rect.x, -rect.y);
        trial.universe.return_to(&trial.start);
    }
    let mut examiner = Examiner::new(Physics::new(trial.start.rule()));
    let mut growth = vec![(0, trial.start.population())];
    let (mut age, mut next_long_look, mut was_starved) = (0, 1024, false);
    loop {
        let odd = (trial.start.generation() + age) % examiner.physics.beat != 0;
        let state = trial.advance((age + u64::from(odd)).saturating_sub(trial.age()))?;
        age = trial.age();
        let (population, is_last) = (state.population(), age >= trial.most || trial.has_exploded(&state));
        growth.extend((age > 0).then(|| (age, population.clone())));

        let has_common_periods = trial.advance(COMMON_PERIODS)?.population() == population;
        let (setting, stop) = (trial.universe.setting(), trial.control.stop());
        let mut verdict = Verdict::Unproven;
        if has_common_periods {
            verdict = film(&mut examiner, &state, setting, COMMON_PERIODS, stop)?;
        }
        let is_growing = growth.len() > LOOKS_OF_GROWTH
            && growth.windows(2).rev().take(LOOKS_OF_GROWTH).all(|pair| pair[0].1 < pair[1].1);
        let is_due = is_last || age >= next_long_look && !is_growing;
        if is_due && matches!(verdict, Verdict::Unproven | Verdict::Starved) {
            // The search for long periods is kept in proportion to the generations run.
            let generations = age.min(1 << 24) as usize;
            let budget = Budget {
                generations: if is_last { generations } else { generations / 8 },
                changes: Examiner::MOST_CELLS + if is_growing { 0 } else { 300 * generations },
            };
            verdict = starved_if_out_of_memory(long_periods::examine(
                &mut examiner,
                &state.cells,
                setting,
                budget,
                stop,
            ))?;
            next_long_look = 2 * age;
        }
        was_starved |= matches!(verdict, Verdict::Starved);
        if let Verdict::Ash(ash, later) = verdict {
            let mut tiled = Tiled::new(&trial.start.cells, setting, stop)?;
            let mut settled = pinpoint(
                &mut tiled,
                setting,
                usize::from(trial.start.generation() % 2 != 0),
                &ash,
                age + later,
                stop,
            )?;
            settled.census = Some(census(&ash));
            return Ok(Fate {
                settled: Some(settled).filter(|settled| settled.lifespan <= trial.most),
                growth,
            });
        }
        if is_last && was_starved {
            return Err(Error::over_memory("a record of the pattern's changes", setting.memory));
        } else if is_last {
            // A period too long to film may still be found in the pattern as a whole.
            trial.universe.return_to(&trial.start);
            let cycle = identify::find_cycle(trial)?.ok();
            return Ok(Fate {
                settled: cycle.map(|cycle| from_cycle(trial, cycle, true)).transpose()?,
                growth,
            });
        }
        age = (age + (age / 4).max(COMMON_PERIODS)).min(trial.most);
        if age < trial.age() {
            trial.universe.return_to(&state);
        }
    }
}

/// Looks for periods of up to `horizon` in `state`, which is at an even generation if that matters.
fn film(
    examiner: &mut Examiner,
    state: &Pattern,
    setting: &Setting,
    horizon: u64,
    stop: Stop<'_>,
) -> Result<Verdict> {
    let attempt = Tiled::new(&state.cells, setting, stop)
        .and_then(|mut tiled| examiner.examine(&mut tiled, setting, horizon.min(1 << 20) as usize, stop));
    starved_if_out_of_memory(attempt.map(|(verdict, _)| verdict))
}

/// A later look may need less memory than this one did, so it is too soon to give up.
fn starved_if_out_of_memory(outcome: Result<Verdict>) -> Result<Verdict> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(Verdict::Starved),
        outcome => outcome,
    }
}

fn census(ash: &[Specimen]) -> Census {
    let mut census = Census::default();
    ash.iter().flat_map(|specimen| &specimen.species.parts).for_each(|code| census.add(code, 1));
    census
}

/// Runs `tiled`, which starts at a generation of this `parity` and is `ash` after `age` more. It leaves out the census.
pub(super) fn pinpoint(
    tiled: &mut Tiled,
    setting: &Setting,
    parity: usize,
    ash: &[Specimen],
    age: u64,
    stop: Stop<'_>,
) -> Result<Settled> {
    let (steady, changing): (Vec<_>, Vec<_>) = ash
        .iter()
        .map(|specimen| &specimen.species.object)
        .partition(|object| object.phases.iter().all(|cells| cells.len() == object.phases[0].len()));
    let steady: usize = steady.iter().map(|object| object.phases[0].len()).sum();
    let mut population = 0;
    tiled.for_each_cell(|_, _, _| population += 1);
    let (mut peak, mut settled) = ((population, 0), None);
    for generation in 0..=age {
        let time = generation as i64 - age as i64;
        if population > peak.0 {
            peak = (population, generation);
        }
        let is_ash = population
            == steady + changing.iter().map(|object| object.at(time).len()).sum::<usize>()
            && tiled.has(ash::cells_at(ash, time).map(|cell| (cell.x, cell.y, cell.state)));
        if !is_ash {
            settled = None;
        } else if settled.is_none() && ash::is_apart_at(ash, time) {
            settled = Some((generation, population, peak));
        }
        tiled.step(setting, (parity + generation as usize) % 2, 1)?;
        let (births, deaths) = tiled.turnover();
        population = population + births - deaths;
        if generation.is_multiple_of(64) {
            stop.check()?;
        }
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
fn as_a_whole(trial: &mut Trial<'_, '_>, is_compact: bool) -> Result<Fate> {
    let start = trial.start.clone();
    let mut growth = vec![(0, start.population())];
    let cycle = match identify::find_cycle(trial)? {
        Ok(cycle) => cycle,
        Err(generations) => {
            growth.push((generations / 2, trial.after(&start, generations / 2)?.population()));
            growth.push((generations, trial.advance(generations - generations / 2)?.population()));
            return Ok(Fate { settled: None, growth });
        }
    };
    growth.extend((cycle.1 > 0).then(|| (cycle.1, cycle.0.population())));
    Ok(Fate { settled: Some(from_cycle(trial, cycle, is_compact)?), growth })
}

fn from_cycle(
    trial: &mut Trial<'_, '_>,
    (first, lifespan, period): (Pattern, u64, u64),
    is_compact: bool,
) -> Result<Settled> {
    let start = trial.start.clone();
    let mut peak = (start.population(), 0);
    trial.universe.return_to(&start);
    for generation in 1..=lifespan {
        let population = trial.advance(1)?.population();
        if population > peak.0 {
            peak = (population, generation);
        }
    }

    let mut examiner = Examiner::new(Physics::new(start.rule()));
    let even = trial.after(&first, (first.generation() % examiner.physics.beat != 0).into())?;
    let ash = match even.bounding_box() {
        _ if even.has_literal_b0() || even.rule().range() > tiled::LONGEST_RANGE => None,
        None => Some(Vec::new()),
        Some(_) if even.grid.is_bounded() => unroll::objects(trial, &mut examiner, &even, period)?,
        Some(_) if !is_compact => None,
        Some(rect) => {
            let (setting, stop) = (trial.universe.setting(), trial.control.stop());
            match film(&mut examiner, &even.shifted(-rect.x, -rect.y), setting, period.max(4), stop)? {
                Verdict::Ash(objects, _) => Some(objects),
                _ => None,
            }
        }
    };
    Ok(Settled {
        lifespan,
        population: first.population(),
        peak_population: peak.0,
        peak_generation: peak.1,
        census: ash.map(|ash| census(&ash)),
    })
}
