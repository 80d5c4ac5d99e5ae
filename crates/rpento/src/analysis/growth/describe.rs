//! What is said of a pattern that is proven to grow.

use rustc_hash::FxHashSet;

use super::forecast::Forecast;
use super::source::Source;
use crate::analysis::kind::{self, Kind};
use crate::analysis::object::{
    Catalogue, MOST_CELLS_IN_ALL_PHASES, Object, PlacedCluster, Run, Velocity, cells_at,
};
use crate::analysis::{Census, common_name};
use crate::basics::Area;
use crate::driver::Stop;
use crate::shape::{self, Cell, Places};
use crate::{Int, Result};

/// A start is sought in every generation, if that means looking at no more cells than this.
const MOST_LOOKED_AT: usize = 20_000_000;

/// A gun may take this many generations to shed its first sparks and fill its tracks.
const LEAD_IN: usize = 128;

/// About how many cells are listed in each round of the search for a source's start.
const MOST_LISTED: usize = 500_000;

/// How a pattern grows without end.
///
/// ```
/// use rpento::Pattern;
/// use rpento::analysis::Kind;
///
/// let gun = Pattern::builtin("gosper-gun").unwrap().identify()?.growth.unwrap();
/// assert_eq!((gun.kind, gun.period, gun.proven), (Kind::Gun, Some(30), true));
/// assert_eq!(gun.emits.unwrap().get("xq4_153"), 1);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Growth {
    /// [`Kind::Gun`], [`Kind::Rake`], [`Kind::Puffer`] or [`Kind::Growing`]. The last has nothing below but a code.
    pub kind: Kind,
    /// `false` if all that is known is a fit of the population.
    pub proven: bool,
    /// Catagolue's `yl` or `zz_` code.
    pub apgcode: String,
    /// The first generation from which all the working cells of the part that repeats are there.
    pub start: Option<u64>,
    /// The period of that part.
    pub period: Option<u64>,
    /// How far it moves to the right in a period.
    pub dx: Option<i64>,
    /// How far it moves down in a period.
    pub dy: Option<i64>,
    /// What it leaves in a period.
    pub emits: Option<Census>,
    /// The width and the height of a gun: of all the cells that ever differ from what its outgoing ships alone would make.
    pub size: Option<(Int, Int)>,
    /// The ships of a gun or a rake.
    pub streams: Option<Vec<Stream>>,
}

/// Ships that are alike, and leave a gun or a rake on one path at even intervals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Stream {
    /// That of the ship.
    pub apgcode: String,
    /// How far the ship moves to the right in its own period.
    pub dx: i64,
    /// How far it moves down.
    pub dy: i64,
    /// The generations between two ships.
    pub period: u64,
}

impl Growth {
    pub(super) fn of_another_kind(apgcode: String, proven: bool) -> Self {
        Self {
            kind: Kind::Growing,
            proven,
            apgcode,
            start: None,
            period: None,
            dx: None,
            dy: None,
            emits: None,
            size: None,
            streams: None,
        }
    }

    /// The speed of a rake or a puffer, such as `c/2 orthogonal`.
    pub fn speed(&self) -> Option<String> {
        kind::speed(self.period?, self.dx?, self.dy?)
    }

    /// The common name of what has this code, if there is one.
    pub fn name(&self) -> Option<&'static str> {
        common_name(&self.apgcode)
    }
}

/// Describes a proven `forecast`, whose time 0 comes so many generations after the cells at the `start`. It gives nothing
/// if the forecast does not grow after all.
pub(crate) fn describe(
    forecast: &Forecast,
    (start, age): (&[Cell], i64),
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Growth>> {
    let at_work = forecast.sources.iter().filter(|source| source.batch.len() + source.intake.len() > 0);
    let mut at_work = Vec::from_iter(at_work);
    let Some(apgcode) = Forecast::code_of(&at_work) else { return Ok(None) };
    let growth = Growth::of_another_kind(apgcode, true);
    // What feeds on a puffer's trail is a part of that trail.
    at_work.retain(|source| source.intake.is_empty());
    let [source] = at_work[..] else { return Ok(Some(growth)) };
    let velocity = source.track.velocity;
    let kind = match (velocity.moves(), source.batch.iter().all(|placed| placed.velocity().moves())) {
        (false, _) => Kind::Gun,
        (true, true) => Kind::Rake,
        (true, false) => Kind::Puffer,
    };
    Ok(Some(Growth {
        kind,
        start: Some(
            catalogue.with_threads(source.core.len(), |catalogue| {
                find_start(source, start, age, catalogue, stop)
            })?,
        ),
        period: Some(velocity.period as u64),
        dx: Some(velocity.dx),
        dy: Some(velocity.dy),
        emits: Some(catalogue.census(&source.batch, stop)?),
        size: (kind == Kind::Gun)
            .then(|| catalogue.with_threads(source.core.len(), |catalogue| size(source, catalogue, stop)))
            .transpose()?,
        streams: (kind != Kind::Puffer).then(|| streams(source, catalogue, stop)).transpose()?,
        ..growth
    }))
}

/// The generations after `start` from which the working cells of a `source` are always there. Its time 0 is at `age`.
///
/// Those of a large source are looked for once in each period, and then at shorter and shorter intervals after the last
/// miss. That may overlook a disturbance that heals within a period.
fn find_start(
    source: &Source,
    start: &[Cell],
    age: i64,
    catalogue: &Catalogue,
    stop: Stop<'_>,
) -> Result<u64> {
    let period = source.period();
    if source.core.len().saturating_mul((age + 10 * period) as usize) <= MOST_LOOKED_AT {
        return find_start_exactly(source, start, age, catalogue, stop);
    }
    let last_miss = |times: &mut dyn Iterator<Item = i64>| -> Result<Option<i64>> {
        let (mut real, mut ideal) =
            (Run::of(start.iter().copied(), &catalogue.setting)?, source.run(catalogue)?);
        let (mut working, mut last_miss) = (None, None);
        real.generation = -age;
        for time in times {
            real.advance_to(time, stop)?;
            if ideal.generation != time.rem_euclid(period) {
                ideal.advance_to(time.rem_euclid(period), stop)?;
                working = None;
            }
            let (dx, dy) = source.shift(time.div_euclid(period));
            let working = working.get_or_insert_with(|| source.working_cells(&ideal, |_| true));
            if !real.has(working.iter().map(|cell| cell.shifted(dx, dy))) {
                last_miss = Some(time);
            }
        }
        Ok(last_miss)
    };
    let mut miss = last_miss(&mut (-age / period * period..0).step_by(period as usize))?;
    let mut gap = miss.map_or(age % period, |_| period);
    let mut end = miss.unwrap_or(-age) + gap;
    while gap > 0 {
        let from = miss.unwrap_or(-age);
        end = end.min(from + gap);
        gap = (gap as usize).div_ceil((MOST_LISTED / source.core.len()).max(16)) as i64;
        miss = last_miss(&mut (from..end).step_by(gap as usize))?;
        if gap == 1 {
            break;
        }
    }
    Ok(miss.map_or(0, |time| age + time + 1) as u64)
}

/// The same, by looking in every generation.
fn find_start_exactly(
    source: &Source,
    start: &[Cell],
    age: i64,
    catalogue: &Catalogue,
    stop: Stop<'_>,
) -> Result<u64> {
    let (period, mut ideal, mut phases) = (source.period(), source.run(catalogue)?, Vec::new());
    while ideal.generation < period {
        phases.push(source.working_cells(&ideal, |_| true));
        ideal.advance(1, stop)?;
    }
    let (mut real, mut found_from) = (Run::of(start.iter().copied(), &catalogue.setting)?, 0);
    real.generation = -age;
    for time in -age..0 {
        real.advance_to(time, stop)?;
        let (dx, dy) = source.shift(time.div_euclid(period));
        if !real.has(phases[time.rem_euclid(period) as usize].iter().map(|cell| cell.shifted(dx, dy))) {
            found_from = age + time + 1;
        }
    }
    Ok(found_from as u64)
}

/// The [`Growth::size`] of a gun.
fn size(source: &Source, catalogue: &Catalogue, stop: Stop<'_>) -> Result<(Int, Int)> {
    let mut bounds = Area { left: i64::MAX, top: i64::MAX, right: i64::MIN, bottom: i64::MIN };
    let (mut run, mut of_ships) = (source.run(catalogue)?, Places::default());
    while run.generation < source.period() {
        of_ships.clear();
        for ship in source.objects_around(run.generation) {
            let Velocity { dx, dy, .. } = ship.velocity();
            for cell in ship.at(run.generation) {
                if bounds.contains(cell.x, cell.y) {
                    continue;
                }
                of_ships.insert(cell.x, cell.y);
                // A cell that a ship still lacks is a difference too. It counts only on the sides that the ship leaves by,
                // since the ship's path goes on behind the gun, where it has never been.
                if !run.has([cell]) {
                    let wider = bounds.hull(&Area::new(cell.x, cell.y, 1, 1));
                    bounds = Area {
                        left: if dx < 0 { wider.left } else { bounds.left },
                        top: if dy < 0 { wider.top } else { bounds.top },
                        right: if dx > 0 { wider.right } else { bounds.right },
                        bottom: if dy > 0 { wider.bottom } else { bounds.bottom },
                    };
                }
            }
        }
        run.tiled.for_each_cell_beyond(bounds, |x, y, _| {
            if !bounds.contains(x, y) && !of_ships.contains(x, y) {
                bounds = bounds.hull(&Area::new(x, y, 1, 1));
            }
        });
        run.advance(1, stop)?;
    }
    Ok((bounds.width().into(), bounds.height().into()))
}

/// The [`Growth::streams`] of a source whose batch is ships.
fn streams(source: &Source, catalogue: &mut Catalogue, stop: Stop<'_>) -> Result<Vec<Stream>> {
    let cells_of = |ship: &PlacedCluster| Vec::from_iter(ship.at(0));
    let (mut left, mut streams) = (FxHashSet::from_iter(source.batch.iter().map(cells_of)), Vec::new());
    for ship in &source.batch {
        stop.check()?;
        // A stream with some `count` of ships in a period has that many in the batch, one after another.
        let in_a_stream = |count: usize| {
            let gap = source.track.velocity.over(source.period() as usize / count)?;
            let places = 1 - count as i64..count as i64;
            let ships =
                places.map(|place| ship.moved((place * gap.dx, place * gap.dy), -place * gap.period as i64));
            let ships =
                Vec::from_iter(ships.map(|ship| cells_of(&ship)).filter(|cells| left.contains(cells)));
            (ships.len() == count).then_some((gap.period as u64, ships))
        };
        let counts = (1..=left.len()).rev().filter(|&count| source.period() % count as i64 == 0);
        if left.contains(&cells_of(ship))
            && let Some((period, ships)) = counts.filter_map(in_a_stream).next()
        {
            ships.iter().for_each(|cells| _ = left.remove(cells));
            let Velocity { dx, dy, .. } = ship.velocity();
            streams.push(Stream {
                apgcode: catalogue.codes(&ship.cluster, stop)?[0].to_string(),
                dx,
                dy,
                period,
            });
        }
    }
    streams.sort();
    Ok(streams)
}

/// The gun that the sorted `cells` are after a `lead` of generations, if its period is up to `longest`. Its time 0 is a
/// whole number of periods after theirs.
fn gun_after(
    cells: &[Cell],
    (lead, longest): (usize, usize),
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Source>> {
    let (mut run, mut size) = (Run::of(cells.iter().copied(), &catalogue.setting)?, 0);
    run.advance(lead, stop)?;
    let mut cells = run.cells();
    while run.generation as usize == lead || !run.has(cells.iter().copied()) {
        size += run.population() as usize;
        if run.generation as usize >= lead + longest || size > MOST_CELLS_IN_ALL_PHASES {
            return Ok(None);
        }
        run.advance(catalogue.facts.parity_period, stop)?;
    }
    let period = run.generation as usize - lead;
    if lead > 0 {
        run.advance_to((lead + period).next_multiple_of(period) as i64, stop)?;
        cells = run.cells();
    }
    if cells.is_empty() {
        return Ok(None);
    }
    let gun = Source::find(&cells, Velocity { period, dx: 0, dy: 0 }, &[], catalogue, stop)?;
    Ok(gun.filter(|gun| !gun.batch.is_empty()))
}

/// If the sorted `cells` are a gun with a period of up to `longest`: its cells in each phase once it is under way, without
/// those of its ships that have come loose; and the cells of those ships.
pub(crate) fn phases_of_a_gun(
    cells: &[Cell],
    longest: usize,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<(Object, Vec<Vec<Cell>>)>> {
    let gun = match gun_after(cells, (LEAD_IN, longest), catalogue, stop)? {
        // A large gun may be too costly to follow with all its streams.
        None => gun_after(cells, (0, longest), catalogue, stop)?,
        found => found,
    };
    let Some(gun) = gun else { return Ok(None) };
    let (mut run, mut phases, touching) =
        (gun.run(catalogue)?, Vec::new(), shape::touching(&catalogue.facts.rule));
    let mut loose = Vec::new();
    while run.generation < gun.period() {
        let is_loose = |ship: &PlacedCluster| {
            let own = FxHashSet::from_iter(
                cells_at(std::slice::from_ref(ship), run.generation).map(|cell| (cell.x, cell.y)),
            );
            let around = own.iter().flat_map(|(x, y)| touching.iter().map(move |(dx, dy)| (x + dx, y + dy)));
            run.has(around.filter(|place| !own.contains(place)).map(|(x, y)| Cell { x, y, state: 0 }))
        };
        let (working, mut others) = (gun.working_cells(&run, is_loose), run.cells());
        others.retain(|cell| working.binary_search(cell).is_err());
        phases.push(working);
        loose.push(others);
        run.advance(1, stop)?;
    }
    Ok(Some((Object { phases, dx: 0, dy: 0 }, loose)))
}
