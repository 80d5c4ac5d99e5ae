//! When a pattern settles, and into what.
//!
//! The pattern is run until it is [proven](super::ash) to be ash. Ash can be run backwards, so the pattern is then
//! run again and compared with it, a generation at a time. The lifespan is just after they last differ.

use super::ash::{self, AshProver, COMMON_PERIODS, PlacedCluster, Verdict};
use super::growth::{Growth, Watch};
use super::identify::{self, CycleSearch, FirstCycle};
use super::long_periods::{self, Budget};
use super::replayer::{self, Replayer};
use super::{Census, unroll};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::{self, Tiled};
use crate::{Engine, Error, ErrorKind, Int, Pattern, Result, sys};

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

pub(super) fn lifespan(replayer: &mut Replayer<'_, '_>, prover: &mut AshProver) -> Result<Fate> {
    let is_compact =
        replayer.start.bounding_box().is_none_or(|rect| rect.width.max(rect.height) < 1u64 << 56);
    if replayer.start.grid.is_bounded() || !Engine::Tiled.can_run(replayer.universe.setting()) {
        return as_a_whole(replayer, prover, is_compact);
    }
    if !is_compact {
        let too_wide = || {
            Error::too_large(
                "the pattern is over 2^56 cells across, and its objects cannot be followed one by one",
            )
        };
        return Some(as_a_whole(replayer, prover, false)?)
            .filter(|fate| fate.settled.is_some())
            .ok_or_else(too_wide);
    }
    if let Some(rect) = replayer.start.bounding_box() {
        replayer.start = replayer.start.shifted(-rect.x, -rect.y);
        replayer.universe.return_to(&replayer.start);
    }
    let (mut growth, mut watch) = (vec![(0, replayer.start.population())], Watch::new(replayer));
    let (mut age, mut next_long_look, mut was_out_of_memory) = (0, 1024, false);
    loop {
        let state = replayer.advance(made_even(replayer, age).saturating_sub(replayer.age()))?;
        age = replayer.age();
        let (population, is_last) =
            (state.population(), age >= replayer.most || replayer.has_exploded(&state));
        growth.extend((age > 0).then(|| (age, population.clone())));

        let has_common_periods = replayer.advance(COMMON_PERIODS)?.population() == population;
        if !has_common_periods
            && watch.look(replayer, &state)?
            && let Some(proven) = watch.proven
        {
            // The looks that would have followed need no run.
            while age < replayer.most && !replayer.is_too_many(&growth[growth.len() - 1].1) {
                age = made_even(replayer, next_look(replayer, age));
                growth.push((age, proven.population_at(age)));
            }
            return Ok(Fate { settled: None, growth, grows_as: Some(proven.growth) });
        }
        let (setting, stop) = (replayer.universe.setting(), replayer.control.stop());
        let mut verdict = Verdict::Unproven;
        if has_common_periods {
            verdict = recording(prover, &state, setting, COMMON_PERIODS, stop)?;
        }
        let is_growing = growth.len() > LOOKS_OF_GROWTH
            && growth.windows(2).rev().take(LOOKS_OF_GROWTH).all(|pair| pair[0].1 < pair[1].1);
        // What has grown so much, and is still changing its population, is not short of a proof for want of memory.
        let is_running_away =
            !has_common_periods && (is_growing || population > &growth[0].1 + replayer::EXPLOSION);
        let is_hopeless = is_running_away && population > AshProver::MOST_CELLS;
        let is_due = !is_hopeless && (is_last || age >= next_long_look && !is_growing);
        if is_due && matches!(verdict, Verdict::Unproven | Verdict::OutOfMemory) {
            // The search for long periods is kept in proportion to the generations run.
            let generations = age.min(1 << 24) as usize;
            let budget = Budget {
                generations: if is_last { generations } else { generations / 8 },
                changes: AshProver::MOST_CELLS + if is_growing { 0 } else { 300 * generations },
            };
            verdict = out_of_memory_as_a_verdict(long_periods::examine(
                prover,
                &state.cells,
                setting,
                budget,
                stop,
            ))?;
            next_long_look = 2 * age;
        }
        was_out_of_memory =
            !is_running_away && (was_out_of_memory || matches!(verdict, Verdict::OutOfMemory));
        if let Verdict::Ash(ash, later) = verdict {
            let mut tiled = Tiled::new(&replayer.start.cells, setting, stop)?;
            let mut settled = find_lifespan(
                &mut tiled,
                setting,
                usize::from(replayer.start.generation() % 2 != 0),
                &ash,
                age + later,
                stop,
            )?;
            settled.census = Some(Census::of(&ash));
            return Ok(Fate {
                settled: Some(settled).filter(|settled| settled.lifespan <= replayer.most),
                growth,
                grows_as: None,
            });
        }
        if is_last && was_out_of_memory {
            return Err(no_room_to_record(setting));
        } else if is_last {
            // A period too long to record may still be found in the pattern as a whole.
            replayer.universe.return_to(&replayer.start);
            let settled = match identify::find_cycle(replayer, |_, _| Ok(false))? {
                CycleSearch::Repeats(cycle) => Some(from_cycle(replayer, prover, *cycle, true)?),
                CycleSearch::NoRepeatWithin(_) => None,
            };
            return Ok(Fate { settled, growth, grows_as: None });
        }
        age = next_look(replayer, age);
        if age < replayer.age() {
            replayer.universe.return_to(&state);
        }
    }
}

fn next_look(replayer: &Replayer<'_, '_>, age: u64) -> u64 {
    (age + (age / 4).max(COMMON_PERIODS)).min(replayer.most)
}

/// The first age from `age` on at which the generation is even, if that matters to the rule.
fn made_even(replayer: &Replayer<'_, '_>, age: u64) -> u64 {
    age + u64::from(replayer.start.rule().alternates() && (replayer.start.generation() + age) % 2 != 0)
}

/// Looks for periods of up to `horizon` in `state`, which is at an even generation if that matters.
fn recording(
    prover: &mut AshProver,
    state: &Pattern,
    setting: &Setting,
    horizon: u64,
    stop: Stop<'_>,
) -> Result<Verdict> {
    if !AshProver::has_room(state.population().to_length(), setting) {
        return Ok(Verdict::OutOfMemory);
    }
    let attempt = Tiled::new(&state.cells, setting, stop)
        .and_then(|mut tiled| prover.examine(&mut tiled, setting, horizon.min(1 << 20) as usize, stop));
    out_of_memory_as_a_verdict(attempt.map(|(verdict, _)| verdict))
}

fn no_room_to_record(setting: &Setting) -> Error {
    Error::over_memory("a record of the pattern's changes", setting.memory)
}

/// A later look may need less memory than this one did, so it is too soon to give up.
fn out_of_memory_as_a_verdict(outcome: Result<Verdict>) -> Result<Verdict> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            sys::return_freed_memory();
            Ok(Verdict::OutOfMemory)
        }
        outcome => outcome,
    }
}

/// Runs `tiled`, which starts at a generation of this `parity` and is `ash` after `age` more. It leaves out the census.
pub(super) fn find_lifespan(
    tiled: &mut Tiled,
    setting: &Setting,
    parity: usize,
    ash: &[PlacedCluster],
    age: u64,
    stop: Stop<'_>,
) -> Result<Settled> {
    let is_steady = |placed: &&PlacedCluster| {
        let phases = &placed.cluster.object.phases;
        phases.iter().all(|cells| cells.len() == phases[0].len())
    };
    let (steady, changing): (Vec<_>, Vec<_>) = ash.iter().partition(is_steady);
    let steady: usize = steady.iter().map(|placed| placed.at(0).len()).sum();
    let mut population = tiled.population();
    let (mut peak, mut settled) = ((population, 0), None);
    for generation in 0..=age {
        let time = generation as i64 - age as i64;
        if population > peak.0 {
            peak = (population, generation);
        }
        let is_ash = population
            == steady + changing.iter().map(|placed| placed.at(time).len()).sum::<usize>()
            && tiled.has(ash::cells_at(ash, time).map(|cell| (cell.x, cell.y, cell.state)));
        if !is_ash {
            settled = None;
        } else if settled.is_none() && ash::is_apart_at(ash, time) {
            settled = Some((generation, population, peak));
        }
        tiled.step(setting, (parity + generation as usize) % 2, 1)?;
        let (births, deaths) = tiled.turnover();
        population = population + births - deaths;
        if generation.is_multiple_of(64) || population > 10_000 {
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
fn as_a_whole(replayer: &mut Replayer<'_, '_>, prover: &mut AshProver, is_compact: bool) -> Result<Fate> {
    let start = replayer.start.clone();
    let mut growth = vec![(0, start.population())];
    let cycle = match identify::find_cycle(replayer, |_, _| Ok(false))? {
        CycleSearch::Repeats(cycle) => *cycle,
        CycleSearch::NoRepeatWithin(generations) => {
            growth.push((generations / 2, replayer.after(&start, generations / 2)?.population()));
            growth.push((generations, replayer.advance(generations - generations / 2)?.population()));
            return Ok(Fate { settled: None, growth, grows_as: None });
        }
    };
    growth.extend((cycle.start > 0).then(|| (cycle.start, cycle.first.population())));
    Ok(Fate { settled: Some(from_cycle(replayer, prover, cycle, is_compact)?), growth, grows_as: None })
}

fn from_cycle(
    replayer: &mut Replayer<'_, '_>,
    prover: &mut AshProver,
    FirstCycle { first, start: lifespan, period }: FirstCycle,
    is_compact: bool,
) -> Result<Settled> {
    let start = replayer.start.clone();
    let mut peak = (start.population(), 0);
    replayer.universe.return_to(&start);
    for generation in 1..=lifespan {
        let population = replayer.advance(1)?.population();
        if population > peak.0 {
            peak = (population, generation);
        }
    }

    let even = replayer.after(&first, (first.generation() % prover.facts.parity_period != 0).into())?;
    let ash = match even.bounding_box() {
        _ if even.has_literal_b0() || even.rule().range() > tiled::LONGEST_RANGE => None,
        None => Some(Vec::new()),
        Some(_) if even.grid.is_bounded() => unroll::objects(replayer, prover, &even, period)?,
        Some(_) if !is_compact => None,
        Some(rect) => {
            let (setting, stop) = (replayer.universe.setting(), replayer.control.stop());
            match recording(prover, &even.shifted(-rect.x, -rect.y), setting, period.max(4), stop)? {
                Verdict::Ash(objects, _) => Some(objects),
                Verdict::OutOfMemory => return Err(no_room_to_record(setting)),
                Verdict::Meeting(_) | Verdict::Unproven => None,
            }
        }
    };
    Ok(Settled {
        lifespan,
        population: first.population(),
        peak_population: peak.0,
        peak_generation: peak.1,
        census: ash.map(|ash| Census::of(&ash)),
    })
}
