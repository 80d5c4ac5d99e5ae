//! Patterns that grow for ever: guns, rakes and puffers, which are proven, and all others, which are fitted.
//!
//! | File | Step |
//! |---|---|
//! | [`codes`] | the population shows a period, or else is fitted to a power |
//! | [`pieces`] | the pattern is cut into objects and a rest |
//! | [`source`] | the rest, with the objects around it, is seen to remake itself and some objects more |
//! | [`proof`] | none of these will ever disturb another |
//! | [`report`] | what is said of a whole pattern |

pub(super) mod codes;
mod pieces;
mod proof;
mod report;
mod run;
mod source;

use rustc_hash::FxHashSet;

pub(super) use pieces::Pieces;
pub(super) use proof::Forecast;
pub use report::Growth;
pub(super) use report::Watch;
use run::GrowthRun;
use source::Source;

use super::ash::{AshContext, AshProver, PlacedCluster};
use super::object::Object;
use crate::basics::Result;
use crate::pattern::Cells;
use crate::shape::{self, Cell};

/// The population is counted this many generations apart, which lets the common ash sleep.
const STRIDE: usize = 4;

/// The most cell updates that go into looking for the population's period. It is a second or two of work.
const MOST_UPDATES: f64 = 2e10;

/// A larger pattern is not taken apart.
const MOST_CELLS: usize = 2_000_000;

/// Active cells with this much space between them may belong to different sources.
const GAP_BETWEEN_SOURCES: i64 = 64;

/// A core is the active cells and the objects within a margin of their bounding box, such as the eaters of a gun.
/// The margins are tried in turn.
const MARGINS: [i64; 6] = [1, 5, 16, 48, 160, 600];

/// What one look at a pattern has shown.
pub(super) enum Finding {
    /// It is these sources and objects, for ever.
    Proven(Forecast),
    /// Its population has been rising by the same in each of several periods of this length.
    Linear(usize),
    Neither,
}

/// Judges `cells`, which are at an even generation if that matters. It finds periods of up to a third of the `window`.
pub(super) fn examine(cells: &Cells, window: usize, context: &mut AshContext<'_>) -> Result<Finding> {
    if !is_small_enough(cells, context) {
        return Ok(Finding::Neither);
    }
    let Some(period) = population_period(cells, window, context)? else { return Ok(Finding::Neither) };
    let (sorted, pieces) =
        (GrowthRun::new(cells, 0, context)?.cells(), lasting_objects(cells, period, context)?);
    if !(1..=pieces::LARGEST_REST).contains(&pieces.rest.len()) {
        return Ok(Finding::Linear(period));
    }
    // Parts that are far from each other may still be one source, as the two ends of a long loop are.
    let apart = Some(groups(&pieces.rest)).filter(|groups| groups.len() > 1);
    for groups in [vec![pieces.rest.clone()]].into_iter().chain(apart) {
        for margin in MARGINS {
            let Some(joined) = forecast(&groups, &pieces.objects, margin, period, context)? else { continue };
            for forecast in separated(&joined, &pieces, period, context)?.into_iter().chain([joined]) {
                if forecast.holds_for(&sorted, context)? {
                    return Ok(Finding::Proven(forecast));
                }
            }
        }
    }
    Ok(Finding::Linear(period))
}

/// A period over which the population rises steadily, in the next `window` of generations.
fn population_period(cells: &Cells, window: usize, context: &AshContext<'_>) -> Result<Option<usize>> {
    // A period that has held many times over in the start of the window is believed.
    const CONVINCING: usize = 8;
    let (mut run, steps) = (GrowthRun::new(cells, 0, context)?, window / STRIDE);
    let mut populations = run.populations(steps / 8, STRIDE, MOST_UPDATES / 4.0)?;
    let mut period =
        codes::linear_period(&populations).filter(|period| CONVINCING * period < populations.len());
    if period.is_none() {
        populations.extend(&run.populations(steps - steps / 8, STRIDE, MOST_UPDATES * 0.75)?[1..]);
        period = codes::linear_period(&populations);
    }
    Ok(period.map(|steps| steps * STRIDE))
}

fn is_small_enough(cells: &Cells, context: &AshContext<'_>) -> bool {
    let population = cells.population().to_length();
    // Several lists of the cells are held at once.
    population <= MOST_CELLS && AshProver::has_room(3 * population, context.setting)
}

/// The objects among `cells` that are still there after so many `generations`, and the other cells.
/// There are neither in a pattern that is too large to take apart.
pub(super) fn lasting_objects(
    cells: &Cells,
    generations: usize,
    context: &mut AshContext<'_>,
) -> Result<Pieces> {
    if !is_small_enough(cells, context) {
        return Ok(Pieces { objects: Vec::new(), rest: Vec::new() });
    }
    let mut run = GrowthRun::new(cells, 0, context)?;
    let now = run.cells();
    run.advance(generations)?;
    pieces::take_apart(&now, |placed| run.has(placed.at(generations as i64)), context)
}

/// The sorted `cells` in groups that have a wide gap between them.
fn groups(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let square =
        |cell: &Cell| (cell.y.div_euclid(GAP_BETWEEN_SOURCES), cell.x.div_euclid(GAP_BETWEEN_SOURCES));
    let mut squares = Vec::from_iter(cells.iter().map(square));
    squares.sort_unstable();
    squares.dedup();
    let (group_of, count) = shape::components(&squares, 1);
    let mut groups = vec![Vec::new(); count];
    for cell in cells {
        groups[group_of[squares.partition_point(|other| *other < square(cell))] as usize].push(*cell);
    }
    groups
}

/// Makes a source of each of the `groups` of active cells and the `objects` within a `margin` of it, if that can be done.
fn forecast(
    groups: &[Vec<Cell>],
    objects: &[PlacedCluster],
    margin: i64,
    population_period: usize,
    context: &mut AshContext<'_>,
) -> Result<Option<Forecast>> {
    let (mut sources, mut objects) = (Vec::new(), objects.to_vec());
    for group in groups {
        let (mut core, around) = (group.clone(), shape::bounds(group).grown(margin));
        for placed in objects.extract_if(.., |placed| placed.bounds_at(0).intersection(&around).is_some()) {
            core.extend(placed.at(0));
        }
        core.sort_unstable();
        let Some(source) = Source::find(core, population_period, context)? else { return Ok(None) };
        sources.push(source);
    }
    Ok(Some(Forecast { sources, objects }))
}

/// The same forecast with more sources, if a core has active parts that never touch. Two guns side by side repeat as
/// one, but each has its own period and its own code.
fn separated(
    joined: &Forecast,
    pieces: &Pieces,
    population_period: usize,
    context: &mut AshContext<'_>,
) -> Result<Option<Forecast>> {
    let mut cores = Vec::new();
    for source in &joined.sources {
        cores.extend(source.clusters(context)?);
    }
    cores.retain(|core| core.iter().any(|cell| pieces.rest.binary_search(cell).is_ok()));
    if cores.len() == joined.sources.len() {
        return Ok(None);
    }
    let (in_a_core, mut objects) = (FxHashSet::from_iter(cores.concat()), pieces.objects.clone());
    objects.retain(|placed| !placed.at(0).any(|cell| in_a_core.contains(&cell)));
    let sources = cores.into_iter().map(|core| Source::find(core, population_period, context));
    Ok(sources.collect::<Result<Option<_>>>()?.map(|sources| Forecast { sources, objects }))
}

/// The `yl` code of `cells`, whose population rises by the same in each `period`.
pub(super) fn linear_code(cells: &Cells, period: usize, context: &AshContext<'_>) -> Result<Option<String>> {
    Ok(codes::linear_code(&GrowthRun::new(cells, 0, context)?.populations(3 * period, 1, f64::INFINITY)?))
}

impl Forecast {
    /// The `yl` code of some of its `sources`, with nothing else there.
    fn code_of(&self, sources: &[&Source]) -> Option<String> {
        let population = |time| sources.iter().map(|source| source.population_at(time) as i64).sum();
        codes::linear_code(&Vec::from_iter(
            (0..=3 * self.common_period(self.first_batches())?).map(population),
        ))
    }

    /// A code for each source, and for each object that is not in the trail of one.
    pub(super) fn codes(&self, context: &mut AshContext<'_>) -> Result<Vec<std::sync::Arc<str>>> {
        let (mut codes, mut objects) = (Vec::new(), self.objects.clone());
        for source in &self.sources {
            match self.code_of(&[source]) {
                Some(code) => codes.push(code.into()),
                // It leaves nothing, and so is an object that was too large, too slow or too near to be picked out.
                None => {
                    let ((first, (x, y)), period) =
                        (shape::at_origin(&source.core), source.period() as usize);
                    let object = Object::record(first, period, context.setting, context.stop)?;
                    objects.push(PlacedCluster::new(context.prover.take_apart(object, context.stop)?, x, y));
                }
            }
        }
        let cells = FxHashSet::from_iter(super::ash::cells_at(&objects, 0));
        let trails = FxHashSet::from_iter(self.sources.iter().flat_map(|source| source.trail_among(&cells)));
        objects.retain(|placed| !placed.at(0).all(|cell| trails.contains(&cell)));
        codes.extend(objects.iter().flat_map(|placed| placed.cluster.parts.clone()));
        Ok(codes)
    }
}
