//! Matching on a bounded grid.
//!
//! The grid is given a frame of live cells, so that a scan finds just the matches whose halo is inside it. The others are
//! found in a strip along the edges of its [`Surface`].

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::hits::{Hit, NEAR_LEVEL};
use super::needle::Variant;
use super::scan::scan;
use crate::basics::Area;
use crate::driver::Stop;
use crate::pattern::tree::{SetOperation, Tree};
use crate::shape::{self, Cell, Surface};
use crate::{Result, Rule};

/// The cells of the `surface`, at the pattern's own coordinates, with a frame around them.
pub(super) fn framed(surface: &Surface, stop: Stop<'_>) -> Result<Tree> {
    let frame = Tree::default()
        .combine_with_rect(&surface.area.grown(1).into(), 1, SetOperation::Union, stop)?
        .combine_with_rect(&surface.area.into(), 1, SetOperation::Difference, stop)?;
    let cells = surface.pattern.cells.to_tree(stop)?;
    Ok(cells.combine(&frame, SetOperation::Union, stop)?.shifted(&surface.x, &surface.y))
}

/// The matches that touch an edge or cross a seam, each once. The `variants` must fit in the grid.
pub(super) fn hits_at_the_edges(
    surface: &Surface,
    variants: &[Variant],
    rule: &Rule,
    stop: Stop<'_>,
) -> Result<Vec<Hit>> {
    let area = surface.area;
    let [across, down] = [Area::width, Area::height]
        .map(|side| variants.iter().map(|variant| side(&variant.bounds) + 1).max().unwrap_or(0));
    let mut cells = Vec::new();
    for strip in [
        Area { left: -across, top: -down, right: area.right + across, bottom: down },
        Area {
            left: -across,
            top: area.bottom - down,
            right: area.right + across,
            bottom: area.bottom + down,
        },
        Area { left: -across, right: across, ..area },
        Area { left: area.right - across, right: area.right + across, ..area },
    ] {
        surface.look(strip, &mut cells, stop)?;
    }
    let hits = scan(&shape::to_cells(&cells).to_tree(stop)?, variants, rule, stop)?;

    let is_inside = |bounds: Area| area.hull(&bounds.grown(1)) == area;
    let shapes = FxHashSet::from_iter(variants.iter().map(|variant| &variant.cells));
    let mut by_their_cells = BTreeMap::<Vec<Cell>, Hit>::new();
    for (id, x, y) in hits.near_nodes() {
        let corner = (x.clamp_to(i64::MIN, i64::MAX), y.clamp_to(i64::MIN, i64::MAX));
        hits.for_each(id, NEAR_LEVEL, corner, &mut |hit| {
            let variant = &variants[hit.variant];
            let cells = || variant.cells.iter().map(|cell| cell.shifted(hit.x, hit.y));
            // Any other is a copy of a match, or is inside the frame, or is cut off by the side of a strip.
            let is_at_an_edge = !is_inside(variant.bounds.shifted(hit.x, hit.y))
                && cells().any(|cell| area.contains(cell.x, cell.y));
            if is_at_an_edge && let Some(cells) = surface.rolled_up(cells())
                // On a small grid, the same cells may also be a match that goes round the other way.
                && !(is_inside(shape::bounds(&cells)) && shapes.contains(&shape::at_origin(&cells).0))
            {
                let kept = by_their_cells.entry(cells).or_insert(hit);
                *kept = std::cmp::min_by_key(*kept, hit, |hit| (hit.variant, hit.y, hit.x));
            }
            stop.check()
        })?;
    }
    Ok(by_their_cells.into_values().collect())
}
