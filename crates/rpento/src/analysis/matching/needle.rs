//! What is looked for: a needle in each of its phases and orientations.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::growth::phases_of_a_gun;
use crate::analysis::object::{Catalogue, MOST_CELLS_IN_ALL_PHASES, Object, Run};
use crate::basics::{Area, bits};
use crate::driver::Stop;
use crate::engine::tiled;
use crate::shape::{self, Cell, Orientation};
use crate::sys::budget;
use crate::{Result, Rule};

/// A needle with a longer period is looked for only in the phase that it is given in.
const LONGEST_PERIOD: usize = 4096;

/// The cells that are this near to an anchor, along both axes, are compared as bits.
pub(super) const NEAR: i64 = 16;

/// One phase of a needle in one orientation. Its places are counted from its *anchor*, which is its first live cell.
///
/// ```text
///  - - - - .      A is the anchor, and O are the other live cells.
///  - A O - .      - is the halo, which must be dead.
///  - O - - -      . may be anything.
///  - - O O -
///  . - - - -
/// ```
#[derive(Clone)]
pub(super) struct Variant {
    pub phase: usize,
    pub orientation: Orientation,
    /// Where the anchor was, once the needle had been turned.
    pub anchor: (i64, i64),
    /// The live cells, sorted.
    pub cells: Vec<Cell>,
    pub bounds: Area,
    /// The live cells and the halo that are near the anchor, from its own row down, and then the row above.
    pub near: Vec<NeedleRow>,
    /// The rest of both, and any [gaps].
    pub far: Vec<Cell>,
}

/// Bit [`NEAR`] of each word is the anchor's column.
#[derive(Clone)]
pub(super) struct NeedleRow {
    pub dy: i64,
    /// The cells that matter.
    pub mask: u64,
    pub planes: [u64; 8],
}

/// The distinct variants of a needle that is `given` so and has these `phases`, each with its lowest phase and then
/// orientation. The `loose` cells of a phase may be there or not.
pub(super) fn variants(
    given: &[Cell],
    (phases, loose): (&[Vec<Cell>], &[Vec<Cell>]),
    orientations: &[Orientation],
    rule: &Rule,
    stop: Stop<'_>,
) -> Result<Vec<Variant>> {
    let (mut variants, mut seen, touching) = (Vec::new(), FxHashSet::default(), shape::touching(rule));
    // Under a rule that inverts the plane, only every other phase can be there.
    let mut forms =
        Vec::from_iter(phases.iter().map(Vec::as_slice).enumerate().step_by(if rule.alternates() {
            2
        } else {
            1
        }));
    // A gun that has only just set out may not yet look as it will.
    if phases[0] != given && cells_apart_from(&phases[0], given, &touching).is_none() {
        forms.insert(0, (0, given));
    }
    let gaps = gaps(&forms, loose, &touching, stop)?;
    for ((&(phase, cells), gaps), &orientation) in
        forms.iter().zip(&gaps).flat_map(|form| orientations.iter().map(move |one| (form, one)))
    {
        stop.check()?;
        budget::check(2 * (touching.len() + 2) * size_of_val(cells), "the needle")?;
        let (cells, anchor) = shape::at_origin(&orientation.apply_to_all(cells));
        if !seen.insert(cells.clone()) {
            continue;
        }
        let mut all = cells.clone();
        for &(dx, dy) in &touching {
            stop.check()?;
            // The list so far and what is added are each nearly in order, and a stable sort merges such runs quickly.
            all.extend(cells.iter().map(|cell| Cell { state: 0, ..cell.shifted(dx, dy) }));
            all.sort_by_key(|cell: &Cell| (cell.y < 0, cell.y, cell.x));
            // Where a live cell is also in the halo of another, it comes first, and is the one that is kept.
            all.dedup_by_key(|cell| (cell.y, cell.x));
        }
        let (near, mut far): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|cell| cell.x.abs().max(cell.y) <= NEAR);
        far.extend(gaps.iter().map(|&gap| orientation.apply(gap).shifted(-anchor.0, -anchor.1)));
        let near = near.chunk_by(|a, b| a.y == b.y).map(row).collect();
        variants.push(Variant {
            phase,
            orientation,
            anchor,
            bounds: shape::bounds(&cells),
            cells,
            near,
            far,
        });
    }
    Ok(variants)
}

/// If the sorted `part` would be found where it lies in the sorted `whole`: the other cells of that.
fn cells_apart_from(part: &[Cell], whole: &[Cell], touching: &[(i64, i64)]) -> Option<Vec<Cell>> {
    if !part.iter().all(|cell| whole.binary_search(cell).is_ok()) {
        return None;
    }
    let places = FxHashSet::from_iter(part.iter().map(|cell| (cell.x, cell.y)));
    let others = Vec::from_iter(whole.iter().copied().filter(|cell| !places.contains(&(cell.x, cell.y))));
    let touches = |cell: &Cell| touching.iter().any(|(dx, dy)| places.contains(&(cell.x + dx, cell.y + dy)));
    (!others.iter().any(touches)).then_some(others)
}

/// One of the `forms` of a gun may be another with a glider more on its way inside. So that the gun is not found twice, the
/// lesser form is given a *gap*: one cell of that glider, which must be dead. This gives the gaps of each form.
fn gaps(
    forms: &[(usize, &[Cell])],
    loose: &[Vec<Cell>],
    touching: &[(i64, i64)],
    stop: Stop<'_>,
) -> Result<Vec<Vec<Cell>>> {
    if loose.is_empty() {
        return Ok(vec![Vec::new(); forms.len()]);
    }
    let mut counts = FxHashMap::<Cell, u32>::default();
    forms.iter().flat_map(|&(_, cells)| cells).for_each(|&cell| *counts.entry(cell).or_default() += 1);
    let gaps_of = |&(phase, form): &(usize, &[Cell])| {
        stop.check()?;
        // To look for its rarest cell first rules out nearly all the other forms.
        let Some(rarest) = form.iter().min_by_key(|cell| counts[cell]) else { return Ok(Vec::new()) };
        let greater =
            forms.iter().filter(|(_, other)| other.len() > form.len() && other.binary_search(rarest).is_ok());
        let bounds = shape::bounds(form);
        let is_surely_dead =
            |cell: &Cell| bounds.contains(cell.x, cell.y) && loose[phase].binary_search(cell).is_err();
        let gaps = greater.filter_map(|(_, other)| {
            cells_apart_from(form, other, touching)?.into_iter().find(is_surely_dead)
        });
        Ok(gaps.map(|cell| Cell { state: 0, ..cell }).collect())
    };
    forms.iter().map(gaps_of).collect()
}

fn row(cells: &[Cell]) -> NeedleRow {
    let mut row = NeedleRow { dy: cells[0].y, mask: 0, planes: [0; 8] };
    for cell in cells {
        let bit = 1 << (NEAR + cell.x);
        row.mask |= bit;
        bits::ones(cell.state.into()).for_each(|plane| row.planes[plane] |= bit);
    }
    row
}

/// The object that starts as the sorted `cells`, on the infinite plane, if they come round again soon enough.
pub(crate) fn as_an_object(cells: &[Cell], rule: &Rule, stop: Stop<'_>) -> Result<Option<Object>> {
    if cells.is_empty() || rule.range() > tiled::LONGEST_RANGE {
        return Ok(None);
    }
    let mut size = 0;
    let is_small = |run: &Run| {
        size += run.population() as usize;
        Ok(size <= MOST_CELLS_IN_ALL_PHASES)
    };
    let placed = Catalogue::under(rule).recognise_while(cells, LONGEST_PERIOD, is_small, stop)?;
    Ok(placed.map(|placed| placed.cluster.object.starting_at(0)))
}

/// The same, or else the phases of a gun. Those come with the cells of the ships that have come loose in each.
pub(super) fn as_an_object_or_a_gun(
    cells: &[Cell],
    rule: &Rule,
    stop: Stop<'_>,
) -> Result<Option<(Object, Vec<Vec<Cell>>)>> {
    match as_an_object(cells, rule, stop)? {
        None if !cells.is_empty() && rule.range() <= tiled::LONGEST_RANGE => {
            phases_of_a_gun(cells, LONGEST_PERIOD, &mut Catalogue::under(rule), stop)
        }
        object => Ok(object.map(|object| (object, Vec::new()))),
    }
}
