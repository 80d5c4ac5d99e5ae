//! Measuring a cycle, as for LifeWiki's infobox.

use super::{RuleRange, cell_periods, parts, phases, symmetry};
use crate::analysis::cycle::{FirstCycle, prime_factors};
use crate::analysis::object::{self, Envelope, Object, RuleFacts, Run};
use crate::analysis::replayer::Replayer;
use crate::analysis::{Census, common_name, kind};
use crate::driver::Stop;
use crate::pattern::Symmetry;
use crate::pattern::tree::{SetOperation, Tree};
use crate::shape;
use crate::{Int, Pattern, Result};

/// A cycle is stepped through if it is no longer than the first of these, or has no more cells in all than the second.
const SHORT_CYCLE: u64 = 1024;
const MOST_CELLS_STEPPED: u64 = 1_000_000_000;

/// How a pattern repeats.
///
/// The fields from `mod` on are those of a LifeWiki infobox. Each is `None` where it has no meaning, and where the
/// pattern is too large to work it out. Only `rotor`, `stator`, `strict_volatility` and `temperature` are given for
/// something that depends on the edges of its grid.
///
/// The fields that it has in common with other kinds of answer are serialised by the [`Identity`](super::Identity).
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Cycle {
    /// How many generations it takes to enter the cycle.
    #[serde(skip)]
    pub start: u64,
    /// The length of the cycle.
    #[serde(skip)]
    pub period: u64,
    /// How far it moves to the right in a period.
    #[serde(skip)]
    pub dx: i64,
    /// How far it moves down in a period.
    #[serde(skip)]
    pub dy: i64,
    /// The lowest population in the cycle.
    pub min_population: Int,
    /// The highest population in the cycle.
    pub max_population: Int,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// The share of the cells that are ever alive which also change. Only what stays in place has one.
    pub volatility: Option<f64>,
    /// The canonical apgcode. Of the rules with more than two states only Generations has them, and there is none for something that depends
    /// on the edges of its grid. That of a very large object gives only its kind, as in `ov_p30`.
    #[serde(skip)]
    pub apgcode: Option<String>,
    /// The first generation at which it repeats up to a turn or a reflection that leaves its rule unchanged.
    pub r#mod: Option<u64>,
    /// The width and the height of the rectangle around all the phases of something that stays in place.
    #[serde(skip)]
    pub size: Option<(Int, Int)>,
    /// The symmetry of the first phase, under an isotropic rule on squares.
    pub symmetry: Option<Symmetry>,
    /// How many cells change at some time. Only what stays in place has a rotor.
    pub rotor: Option<Int>,
    /// How many live cells never change. Only what stays in place has a stator.
    pub stator: Option<Int>,
    /// The share of an oscillator's rotor and stator that takes the whole period to repeat.
    pub strict_volatility: Option<f64>,
    /// The heat, divided by the cells of the rotor and the stator.
    pub temperature: Option<f64>,
    /// The objects that it is made of, if it has an apgcode. A bi-block is two blocks.
    #[serde(skip)]
    pub parts: Option<Census>,
    /// The rules under which the cycle is just the same. Its own must be an isotropic rule of two states and range 1,
    /// without B0.
    pub rule_range: Option<RuleRange>,
}

impl Cycle {
    /// The speed of a spaceship, such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub fn speed(&self) -> Option<String> {
        kind::speed(self.period, self.dx, self.dy)
    }

    /// The common name, if the object has one.
    pub fn name(&self) -> Option<&'static str> {
        common_name(self.apgcode.as_deref()?)
    }
}

/// What a pass through a cycle counts.
struct Tally {
    populations: (Int, Int),
    changes: Int,
    /// The cells that change at some time, if the pattern stays in place.
    rotor: Tree,
}

/// Counts the changes as the tiles make them, which is far quicker than comparing whole generations.
fn tally_on_tiles(replayer: &Replayer<'_, '_>, cycle: &FirstCycle, corner: (&Int, &Int)) -> Result<Tally> {
    let stop = replayer.control.stop();
    let mut run =
        Run::new(&cycle.first.cells.shifted(-corner.0, -corner.1), replayer.universe.setting(), stop)?;
    run.generation = cycle.first.generation().parity() as i64;
    let (mut population, mut rotor, mut changes) = (run.population(), Envelope::default(), 0u64);
    let (mut low, mut high) = (population, population);
    replayer.universe.setting().threads.enter(run.tiled.area() > 1e6, || -> Result<()> {
        for _ in 0..cycle.period {
            population += run.step(stop)?;
            (low, high) = (low.min(population), high.max(population));
            changes += if (cycle.dx, cycle.dy) == (0, 0) {
                rotor.add_changes(&run)
            } else {
                run.tiled.changed_cells()
            } as u64;
        }
        Ok(())
    })?;
    let rotor = shape::to_cells(&rotor.cells()).shifted(corner.0, corner.1).to_tree(stop)?;
    Ok(Tally { populations: (low.into(), high.into()), changes: changes.into(), rotor })
}

/// The same on any grid, under any rule, and for any number of cells.
fn tally_on_trees(replayer: &mut Replayer<'_, '_>, cycle: &FirstCycle) -> Result<Tally> {
    let (first, stop) = (&cycle.first, replayer.control.stop());
    let (mut low, mut high, mut changes) = (first.population(), first.population(), Int::ZERO);
    let (mut before, mut rotor) = (first.cells.to_tree(stop)?, Tree::default());
    replayer.universe.return_to(first);
    for _ in 0..cycle.period {
        let now = replayer.advance(1)?.cells.to_tree(stop)?;
        let changed = before.combine(&now, SetOperation::Xor, stop)?;
        (low, high) = (low.min(now.population()), high.max(now.population()));
        changes += changed.population();
        if (cycle.dx, cycle.dy) == (0, 0) {
            rotor = changed.combine(&rotor, SetOperation::Union, stop)?;
        }
        before = now;
    }
    Ok(Tally { populations: (low, high), changes, rotor })
}

/// All about a cycle, unless it is too long to step through.
pub(super) fn measure(replayer: &mut Replayer<'_, '_>, found: &FirstCycle) -> Result<Option<Cycle>> {
    let (&FirstCycle { ref first, start, period, dx, dy }, stop) = (found, replayer.control.stop());
    if period > SHORT_CYCLE && (first.population() + 100) * period > MOST_CELLS_STEPPED {
        return Ok(None);
    }
    let fits_on_tiles = replayer.can_follow_objects()
        && first.population() <= (replayer.universe.setting().memory / 2000).min(object::MOST_CELLS);
    let Tally { populations: (low, high), changes, rotor } = match first.bounding_box() {
        Some(corner) if fits_on_tiles => tally_on_tiles(replayer, found, (&corner.x, &corner.y))?,
        _ => tally_on_trees(replayer, found)?,
    };
    let mut cycle = Cycle {
        start,
        period: if high == 0 { 1 } else { period },
        dx,
        dy,
        heat: changes.to_f64() / period as f64,
        min_population: low,
        max_population: high,
        ..Cycle::default()
    };
    if cycle.max_population == 0 {
        cycle.apgcode = (has_codes(first) && !first.has_literal_b0()).then(|| "xs0_0".into());
        return Ok(Some(cycle));
    }
    if (dx, dy) == (0, 0) {
        let ever_alive = first.cells.to_tree(stop)?.combine(&rotor, SetOperation::Union, stop)?;
        let (changing, all) = (rotor.population(), ever_alive.population());
        cycle.size = ever_alive.bounding_box().map(|rect| (rect.width, rect.height));
        cycle.volatility = Some(changing.to_f64() / all.to_f64());
        cycle.temperature = Some(cycle.heat / all.to_f64());
        (cycle.stator, cycle.rotor) = (Some(all - &changing), Some(changing));
    }
    drop(rotor);
    describe(replayer, first, &mut cycle)?;
    Ok(Some(cycle))
}

/// Whether Catagolue has a way to write the states of the pattern's rule.
fn has_codes(pattern: &Pattern) -> bool {
    pattern.rule().states() == 2 || pattern.rule().has_ages()
}

/// Fills in the fields of a `cycle` that come from the cells of its phases, of which there are some.
fn describe(replayer: &mut Replayer<'_, '_>, first: &Pattern, cycle: &mut Cycle) -> Result<()> {
    let (rule, stop) = (first.rule(), replayer.control.stop());
    let (facts, has_codes) = (RuleFacts::new(rule), has_codes(first));
    let even = replayer.after(first, (first.generation() % facts.parity_period != 0).into())?;
    let is_on_the_plane = !phases::depends_on_edges(replayer, &even, cycle.period)?;
    let object = list_phases(replayer, &even, cycle)?;
    cycle.strict_volatility = strict_volatility(cycle, object.as_ref(), stop)?;
    if !is_on_the_plane {
        cycle.size = None;
        return Ok(());
    }

    if has_codes {
        let (kind, number) =
            object::kind_in_a_code(cycle.period, cycle.speed().is_some(), first.population());
        let oversized = || format!("ov_{kind}{number}");
        cycle.apgcode = Some(object.as_ref().map_or_else(oversized, |object| object.apgcode(&facts)));
    }
    if has_codes && let Some(object) = object {
        cycle.rule_range = RuleRange::of(&facts, &object.phases, stop)?;
        cycle.parts = parts::parts(&object, &facts, stop)?;
    }
    if symmetry::is_isotropic_on_squares(&facts) {
        let cells = phases::cells_of(first)?.filter(|cells| !cells.is_empty());
        cycle.symmetry = cells.map(|cells| symmetry::symmetry(&cells));
    }
    cycle.r#mod = symmetry::find_mod(replayer, &even, cycle.period, &facts)?;
    Ok(())
}

/// All the phases of the `cycle` that starts at `first`, unless they are too large to list.
fn list_phases(replayer: &mut Replayer<'_, '_>, first: &Pattern, cycle: &Cycle) -> Result<Option<Object>> {
    let most_cells = &cycle.max_population * cycle.period;
    if most_cells > object::MOST_CELLS_IN_ALL_PHASES {
        return Ok(None);
    }
    object::check_room(most_cells.to_length())?;
    Ok(phases::list(replayer, first, cycle.period)?.map(|phases| Object {
        phases,
        dx: cycle.dx,
        dy: cycle.dy,
    }))
}

fn strict_volatility(cycle: &Cycle, object: Option<&Object>, stop: Stop<'_>) -> Result<Option<f64>> {
    let (Some(rotor), Some(stator), 2..) = (&cycle.rotor, &cycle.stator, cycle.period) else {
        return Ok(None);
    };
    // If the period is prime, every cell that changes has it, however many they are.
    if prime_factors(cycle.period) == [cycle.period] {
        return Ok(cycle.volatility);
    }
    let Some(object) = object else { return Ok(None) };
    Ok(Some(cell_periods::count_with_full_period(&object.phases, stop)? as f64 / (rotor + stator).to_f64()))
}
