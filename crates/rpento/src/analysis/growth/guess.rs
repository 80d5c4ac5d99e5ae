//! Finding the sources of a pattern. All here is guesswork, which counts for nothing until the [proof](super::proof) holds.

use rustc_hash::FxHashSet;

use super::codes;
use super::forecast::{Forecast, common_period};
use super::proof::Companions;
use crate::analysis::object::{Catalogue, Envelope, Pieces, PlacedCluster, Run, Separator, Velocity};
use crate::basics::Result;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::shape::{self, Cell};

/// The population is counted this many generations apart, which lets the common ash sleep.
const STRIDE: usize = 4;

/// A larger pattern is not taken apart, and one with more cells than the second number in no object is given up.
const MOST_CELLS: usize = 2_000_000;
const LARGEST_REST: usize = 200_000;

/// The period of the cells may be this many times that of the population, as when it turns a little in each.
const MOST_MULTIPLES: usize = 6;

/// Active cells with this much space between them may belong to different sources.
const GAP_BETWEEN_SOURCES: i64 = 64;

/// A core is the active cells and the objects within a margin of them, such as the eaters of a gun. The margins are tried
/// in turn, each around the track that the last one gave.
const MARGINS: [i64; 5] = [16, 32, 128, 512, 4096];

/// A moving core with more cells than this in all its phases is taken to be one machine.
const MOST_CELLS_TO_PART: usize = 10_000_000;

/// A forecast may wait for this many generations, or 8 of its periods, for the pattern's first exhaust to clear.
const LONGEST_DELAY: i64 = 4096;

/// How hard to look.
#[derive(Clone, Copy)]
pub(crate) enum Hunt {
    /// For a period of up to a third of a `window` of generations, with so many cell updates at most.
    Within { window: usize, updates: f64 },
    /// For this period, or one that divides it.
    For(usize),
}

/// What one look at a pattern has shown: that it is some sources and objects for ever, or else how its population goes.
pub(crate) type Finding = std::result::Result<Forecast, Trend>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trend {
    /// It has been rising by the same in each of several periods of this length.
    Linear(usize),
    /// It has been repeating.
    Level,
    Irregular,
    /// It was still irregular when the cell updates ran out.
    TooCostly,
}

/// Some active cells, sorted, and the velocity at which they come round again.
type Core = (Vec<Cell>, Velocity);

pub(crate) fn is_small_enough(population: usize, setting: &Setting) -> bool {
    // Several lists of the cells are held at once.
    population <= MOST_CELLS && population <= setting.memory / 300
}

/// Judges the sorted `cells`, which are at an even generation if that matters.
pub(crate) fn examine(
    cells: &[Cell],
    hunt: Hunt,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Finding> {
    let (period, multiples, trend) = match hunt {
        _ if !is_small_enough(cells.len(), &catalogue.setting) => return Ok(Err(Trend::Irregular)),
        Hunt::For(period) => (period * (1 + period % catalogue.facts.parity_period), 1, Trend::Irregular),
        Hunt::Within { window, updates } => match trend(cells, window, updates, catalogue, stop)? {
            Trend::Linear(period) => (period, MOST_MULTIPLES, Trend::Linear(period)),
            other => return Ok(Err(other)),
        },
    };
    let pieces = Separator::lasting(cells, period, catalogue, stop)?;
    if !(1..=LARGEST_REST).contains(&pieces.rest.len()) {
        return Ok(Err(trend));
    }
    let (groups, mut later) = (groups(&pieces.rest), Run::of(cells.iter().copied(), &catalogue.setting)?);
    for _ in 0..multiples {
        later.advance(period, stop)?;
        let Some(apart) = with_velocities(&groups, cells, &later, stop)? else { continue };
        // Parts that are far from each other may still be one source, as the two ends of a long loop are.
        let together = merged(&apart);
        for active in [&together].into_iter().chain((together.len() < apart.len()).then_some(&apart)) {
            if let Some(forecast) = try_each_margin(active, &pieces, &later, catalogue, stop)? {
                return Ok(Ok(forecast));
            }
        }
        break;
    }
    Ok(Err(trend))
}

/// How the population goes in the next `window` of generations.
fn trend(
    cells: &[Cell],
    window: usize,
    most_updates: f64,
    catalogue: &Catalogue,
    stop: Stop<'_>,
) -> Result<Trend> {
    let (mut run, mut updates) = (Run::of(cells.iter().copied(), &catalogue.setting)?, 0.0);
    // A machine with a long period may seem to have a short one for a while, so none is believed very early.
    let (mut populations, mut next_try) = (vec![run.population()], window / 16);
    loop {
        let rise = run.step_by(STRIDE, stop)?;
        updates += run.tiled.awake_area() * STRIDE as f64;
        populations.push(populations[populations.len() - 1] + rise);
        let (time, is_too_costly) = (run.generation as usize, updates > most_updates);
        if time >= next_try || is_too_costly {
            match codes::period_of_the_rise(&populations) {
                Some((steps, 1..)) => return Ok(Trend::Linear(steps * STRIDE)),
                Some(_) => return Ok(Trend::Level),
                // The pattern has settled in the course of the window.
                None if 8 * time >= window
                    && matches!(
                        codes::period_of_the_rise(&populations[populations.len() / 2..]),
                        Some((_, 0))
                    ) =>
                {
                    return Ok(Trend::Level);
                }
                None if is_too_costly => return Ok(Trend::TooCostly),
                None if time >= window => return Ok(Trend::Irregular),
                None => next_try = (time + time / 8).min(window),
            }
        }
    }
}

/// The `yl` code of `cells`, whose population rises by the same in each `period`.
pub(crate) fn linear_code(
    cells: &[Cell],
    period: usize,
    catalogue: &Catalogue,
    stop: Stop<'_>,
) -> Result<Option<String>> {
    let mut run = Run::of(cells.iter().copied(), &catalogue.setting)?;
    let mut populations = vec![run.population()];
    for time in 0..3 * period {
        populations.push(populations[time] + run.step(stop)?);
    }
    Ok(codes::linear_code(&populations))
}

/// The sorted `cells` in groups that have a wide gap between them, the largest first.
fn groups(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let square = |cell: &Cell| Cell {
        x: cell.x.div_euclid(GAP_BETWEEN_SOURCES),
        y: cell.y.div_euclid(GAP_BETWEEN_SOURCES),
        ..*cell
    };
    let mut groups =
        Envelope::of(cells.iter().map(square)).clusters(1).share_out(cells.iter().copied(), square);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// Finds each of the `groups` again in a `later` run of the `whole` pattern, if they are all there.
fn with_velocities(
    groups: &[Vec<Cell>],
    whole: &[Cell],
    later: &Run,
    stop: Stop<'_>,
) -> Result<Option<Vec<Core>>> {
    // A small group may be found in many places. The right one is that which the most other groups share, and then the
    // most of a sample of all the cells.
    const MOST_PLACES: usize = 1024;
    const SAMPLES: usize = 256;
    let sample = Vec::from_iter(whole.chunks(1).step_by(whole.len().div_ceil(SAMPLES)));
    let (period, cells) = (later.generation as usize, later.cells());
    let (farthest, mut left, mut found) =
        ((later.setting.rule.range() * period) as i64, Vec::from_iter(groups), Vec::new());
    let is_there =
        |group: &[Cell], (dx, dy): (i64, i64)| later.has(group.iter().map(|cell| cell.shifted(dx, dy)));
    while let Some(&largest) = left.first() {
        stop.check()?;
        let shifts = cells.iter().map(|cell| (cell.x - largest[0].x, cell.y - largest[0].y));
        let mut shifts = Vec::from_iter(
            shifts.filter(|&(dx, dy)| dx.abs().max(dy.abs()) <= farthest && is_there(largest, (dx, dy))),
        );
        shifts.sort_by_key(|(dx, dy)| dx.abs() + dy.abs());
        let others_left = |&shift: &(i64, i64)| {
            let groups = left.iter().take(SAMPLES).filter(|group| !is_there(group, shift)).count();
            (groups, sample.iter().filter(|cell| !is_there(cell, shift)).count())
        };
        let Some((dx, dy)) = shifts.into_iter().take(MOST_PLACES).min_by_key(others_left) else {
            return Ok(None);
        };
        let alike = left.extract_if(.., |group| is_there(group, (dx, dy)));
        found.extend(alike.map(|group| (group.clone(), Velocity { period, dx, dy })));
    }
    Ok(Some(found))
}

/// One core for all of those that have the same velocity.
fn merged(cores: &[Core]) -> Vec<Core> {
    let merge = |alike: &[Core]| {
        let mut cells = Vec::from_iter(alike.iter().flat_map(|(cells, _)| cells).copied());
        cells.sort_unstable();
        (cells, alike[0].1)
    };
    cores.chunk_by(|a, b| a.1 == b.1).map(merge).collect()
}

/// Gives each of the `active` groups more and more of the objects around it, until the forecast can be proven.
fn try_each_margin(
    active: &[Core],
    pieces: &Pieces,
    later: &Run,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Forecast>> {
    let (mut objects_last_time, mut tracks) =
        (usize::MAX, Vec::from_iter(active.iter().map(|(cells, _)| shape::bounds(cells))));
    for margin in MARGINS {
        let (mut cores, mut objects) = (active.to_vec(), pieces.objects.clone());
        for ((core, Velocity { dx, dy, .. }), track) in cores.iter_mut().zip(&tracks) {
            let around = track.grown(margin);
            let belongs = |placed: &mut PlacedCluster| {
                placed.bounds_at(0).intersection(&around).is_some()
                    && later.has(placed.at(0).map(|cell| cell.shifted(*dx, *dy)))
            };
            objects.extract_if(.., belongs).for_each(|placed| core.extend(placed.at(0)));
            core.sort_unstable();
        }
        if std::mem::replace(&mut objects_last_time, objects.len()) == objects.len() {
            continue;
        }
        let Some(joined) = Forecast::new(&cores, objects, catalogue, stop)? else { continue };
        tracks = joined.sources.iter().map(|source| source.track.bounds).collect();
        let Some(later) = prove(&joined, Companions::Unknown, catalogue, stop)? else { continue };
        if let Some(apart) = separated(&joined, pieces, catalogue, stop)?
            && let Some(later) = prove(&apart, Companions::KnownToBeApart, catalogue, stop)?
        {
            return Ok(Some(later));
        }
        return Ok(Some(later));
    }
    Ok(None)
}

/// The same forecast from a time at which it can be proven, if there is one soon.
fn prove(
    forecast: &Forecast,
    companions: Companions,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Forecast>> {
    let Some(period) = common_period(forecast.sources.iter().map(|source| source.track.velocity)) else {
        return Ok(None);
    };
    let (reach, mut later) = (catalogue.facts.reach(), forecast.after(0));
    while !later.is_apart(companions, reach, stop)? {
        let delay = period.max(2 * later.delay);
        if delay > LONGEST_DELAY.max(8 * period) || forecast.population_at(delay) > MOST_CELLS as i128 {
            return Ok(None);
        }
        later = forecast.after(delay);
    }
    if later.delay > 0 {
        // The sources have other objects around them by then, so they are followed afresh.
        let mut real = Run::of(forecast.cells(), &catalogue.setting)?;
        real.advance_to(later.delay, stop)?;
        if real.cells() != later.cells() {
            return Ok(None);
        }
        let cores =
            Vec::from_iter(later.sources.into_iter().map(|source| (source.core, source.track.velocity)));
        later = match Forecast::new(&cores, later.objects, catalogue, stop)? {
            Some(afresh) if afresh.is_apart(companions, reach, stop)? => {
                Forecast { delay: later.delay, ..afresh }
            }
            _ => return Ok(None),
        };
    }
    Ok(later.objects_behave(catalogue, stop)?.then_some(later))
}

/// The same forecast with smaller cores, if any has parts that never touch. Two guns side by side repeat as one, but each
/// has its own period and its own code, and a block beside them is no part of either.
fn separated(
    joined: &Forecast,
    pieces: &Pieces,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Forecast>> {
    let mut cores = Vec::new();
    for source in &joined.sources {
        let is_too_long = source.track.velocity.moves()
            && source.core.len() * source.period() as usize > MOST_CELLS_TO_PART;
        let mut clusters =
            if is_too_long { vec![source.core.clone()] } else { source.clusters(catalogue, stop)? };
        clusters.retain(|cells| cells.iter().any(|cell| pieces.rest.binary_search(cell).is_ok()));
        // What a moving source drops is cut off from it, but has to stay in its core until it is clear of the rest.
        if clusters.len() == 1 && source.track.velocity.moves() {
            clusters = vec![source.core.clone()];
        }
        cores.extend(clusters.into_iter().map(|cells| (cells, source.track.velocity)));
    }
    if cores.iter().map(|(cells, _)| cells).eq(joined.sources.iter().map(|source| &source.core)) {
        return Ok(None);
    }
    let (in_a_core, mut objects) =
        (FxHashSet::from_iter(cores.iter().flat_map(|(cells, _)| cells)), pieces.objects.clone());
    objects.retain(|placed| !placed.at(0).any(|cell| in_a_core.contains(&cell)));
    let apart = Forecast::new(&cores, objects, catalogue, stop)?;
    Ok(apart.filter(|apart| apart.cells() == joined.cells()))
}
