//! What each of the four reference algorithms does to a small board. The page only reveals it, a cell at a time.

use std::collections::{HashMap, HashSet};

use rpento::reference::{copy, plus_two, set, sign};
use rpento::{Edges, Pattern, Rule, Topology};
use serde_json::{Value, json};

use crate::protocol::Outcome;

const LARGEST: u64 = 16;

type Rows = Vec<Vec<i32>>;

pub fn lesson(pattern: &Pattern, rule: &Rule) -> Outcome<Value> {
    let (rows, edges) = board_of(pattern)?;
    let after = |pass: fn(&mut [Vec<i32>], &Rule, Edges) -> rpento::Result<()>| {
        let mut board = rows.clone();
        pass(&mut board, rule, edges).map(|()| board)
    };
    let mut live = HashSet::new();
    for (y, row) in (0..).zip(&rows) {
        live.extend((0..).zip(row).filter(|(_, cell)| **cell == 1).map(|(x, _)| (x, y)));
    }
    // A set has no edges of its own. The board's either drop what lies beyond them, or bring it in at the other side.
    let (width, height) = (rows[0].len() as i64, rows.len() as i64);
    let mut counts = HashMap::new();
    for ((x, y), count) in set::neighbour_counts(&live)? {
        let place = (x.rem_euclid(width), y.rem_euclid(height));
        if edges == Edges::Wrap || place == (x, y) {
            *counts.entry(place).or_insert(0) += count;
        }
    }
    Ok(json!({
        "rule": rule.to_string(),
        "wraps": edges == Edges::Wrap,
        "isInfinite": pattern.topology() == Topology::INFINITE,
        "rows": rows,
        "next": after(copy::step)?,
        "sign": after(sign::mark)?,
        "plusTwo": after(plus_two::mark)?,
        "counts": Vec::from_iter(counts),
    }))
}

/// A pattern on the plane gets a margin of one cell, which is as far as it can grow.
fn board_of(pattern: &Pattern) -> Outcome<(Rows, Edges)> {
    let (topology, bounds) = (pattern.topology(), pattern.bounding_box());
    let grid = topology.width().zip(topology.height());
    let longer_side = match (grid, bounds) {
        (Some((width, height)), _) => width.max(height).into(),
        (None, Some(rect)) => rect.width.max(rect.height) + 2,
        (None, None) => return Err("draw a few cells first, or paste a matrix".into()),
    };
    if longer_side > LARGEST {
        return Err(format!(
            "the lesson needs a board of up to {LARGEST} by {LARGEST} cells; pick the glider, or paste a small matrix"
        )
        .into());
    }
    if pattern.cells().any(|(_, _, state)| state > 1) {
        return Err("the lesson needs cells that are dead or alive, and this pattern has more states".into());
    }
    let mut rows: Rows =
        pattern.to_rows()?.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect();
    match topology.edges() {
        _ if topology == Topology::INFINITE => {
            rows.iter_mut().for_each(|row| *row = [&[0][..], row, &[0]].concat());
            let margin = vec![vec![0; rows[0].len()]];
            Ok(([margin.clone(), rows, margin].concat(), Edges::Dead))
        }
        Some(edges) if grid.is_some() && !rows.concat().is_empty() => Ok((rows, edges)),
        _ => Err("the lesson needs the plane, or a board with dead or wrapped edges".into()),
    }
}
