//! Recognising a small cluster by its bits, in any of its phases.
//!
//! It is only a cache: what it says of a cluster never depends on what it has met before.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bitmap::CENTRE;
use super::board::SoupBoard;
use crate::analysis::ash::{AshContext, AshProver, Cluster, PlacedCluster};
use crate::analysis::object::Object;
use crate::basics::{Area, Result};
use crate::kernel::Plan;
use crate::shape::{self, Cell};

/// Common clusters are soon met again, so forgetting them all now and then costs little.
const MOST_ENTRIES: usize = 100_000;

enum Entry {
    /// The cluster, as it is if the corner of its rows is at (0, 0).
    Repeats(PlacedCluster),
    NoRepeatWithin(usize),
}

pub(super) struct Catalogue {
    /// The keys are rows of cells, with no empty row at either end and no empty column on the left.
    entries: FxHashMap<Box<[u64]>, Entry>,
    /// A new cluster is run on this.
    board: SoupBoard,
}

impl Catalogue {
    pub fn new(plan: &Plan) -> Result<Self> {
        Ok(Self { entries: FxHashMap::default(), board: SoupBoard::new(plan)? })
    }

    /// The cluster that has these `rows`, whose first bit is at `(x, y)`, if it repeats within `longest` generations.
    /// It is at an even generation. The rows are left in disorder.
    pub fn recognise(
        &mut self,
        rows: &mut [u64],
        (x, y): (i64, i64),
        longest: usize,
        context: &mut AshContext<'_>,
    ) -> Result<Option<PlacedCluster>> {
        let Some(top) = rows.iter().position(|&row| row != 0) else { return Ok(None) };
        let bottom = rows.iter().rposition(|&row| row != 0).unwrap_or(top);
        let rows = &mut rows[top..=bottom];
        let left = rows.iter().fold(0, |any, row| any | row).trailing_zeros();
        rows.iter_mut().for_each(|row| *row >>= left);
        loop {
            match self.entries.get(&*rows) {
                Some(Entry::Repeats(placed)) if placed.cluster.object.period() <= longest => {
                    let (x, y) = (x + i64::from(left) + placed.x, y + top as i64 + placed.y);
                    return Ok(Some(PlacedCluster { x, y, ..placed.clone() }));
                }
                Some(Entry::Repeats(_)) => return Ok(None),
                Some(&Entry::NoRepeatWithin(tried)) if tried >= longest => return Ok(None),
                _ => self.study(rows, longest, context)?,
            }
        }
    }

    /// Makes the entry for `rows`, and for the other phases of the same cluster.
    #[cold]
    fn study(&mut self, rows: &[u64], longest: usize, context: &mut AshContext<'_>) -> Result<()> {
        let AshContext { prover, setting, stop } = context;
        if self.entries.len() > MOST_ENTRIES {
            self.entries.clear();
        }
        let Some(object) = self.follow(rows, longest, &setting.plan)? else {
            self.entries.insert(rows.into(), Entry::NoRepeatWithin(longest));
            return Ok(());
        };
        let cluster = match self.parts_when_turned(&object.phases[0], prover) {
            Some(parts) => Cluster::new(object, parts),
            None => prover.take_apart(object, *stop)?,
        };
        for (age, phase) in (0..).zip(&cluster.object.phases).step_by(prover.facts.parity_period) {
            if let Some((rows, Area { left, top, .. })) = rows_of(phase) {
                let placed = PlacedCluster { cluster: cluster.clone(), x: -left, y: -top, age };
                self.entries.insert(rows, Entry::Repeats(placed));
            }
        }
        Ok(())
    }

    /// The object that starts as these `rows`, if they repeat within `longest` generations.
    fn follow(&mut self, rows: &[u64], longest: usize, plan: &Plan) -> Result<Option<Object>> {
        let (board, width) = (&mut self.board, rows.iter().fold(0, |any, row| any | row).ilog2() + 1);
        board.restart(Area::new(CENTRE, CENTRE, width.into(), rows.len() as i64));
        (CENTRE..).zip(rows).for_each(|(y, &row)| board.cells.flip(CENTRE, y, row));
        let mut phases = vec![board.live_cells()];
        while phases.len() <= longest && board.has_room() {
            board.step_once(plan, phases.len() - 1)?;
            let (cells, is_comparable) = (board.live_cells(), phases.len() % 2 == 0 || !plan.alternates());
            if is_comparable && let Some((dx, dy)) = shape::displacement(&phases[0], &cells) {
                return Ok(Some(Object { phases, dx, dy }));
            }
            phases.push(cells);
        }
        Ok(None)
    }

    /// The parts of a cluster that has been met in another orientation. Taking one apart is the slowest part of a study.
    fn parts_when_turned(&self, cells: &[Cell], prover: &AshProver) -> Option<Vec<Arc<str>>> {
        prover.facts.orientations.iter().find_map(|orientation| {
            let turned = Vec::from_iter(cells.iter().map(|&cell| orientation.apply(cell)));
            match self.entries.get(&rows_of(&turned)?.0)? {
                Entry::Repeats(placed) => Some(placed.cluster.parts.clone()),
                Entry::NoRepeatWithin(_) => None,
            }
        })
    }
}

/// The key for `cells`, and their bounding box, unless they are too wide to have one.
fn rows_of(cells: &[Cell]) -> Option<(Box<[u64]>, Area)> {
    let bounds = Some(shape::bounds(cells)).filter(|bounds| bounds.width() <= 64)?;
    let mut rows = vec![0; bounds.height() as usize];
    cells.iter().for_each(|cell| rows[(cell.y - bounds.top) as usize] |= 1 << (cell.x - bounds.left));
    Some((rows.into(), bounds))
}
