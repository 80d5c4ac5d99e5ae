//! The quick way to settle a soup, which is enough for nearly all of them.
//!
//! The soup runs on a [`SoupBoard`], and its ships are [taken off](super::ships). When the changes on the board seem to
//! repeat, and the ships are clear of it, the proof is that of [ash](super::ash), made on bits: the board is
//! run through one period, the cells that are ever alive fall into clusters, and each is looked up in the [`Catalogue`].
//!
//! It never gives a soup up. One that is too large or too long-lived for it takes the [general course](super::soup).

use super::settler::Ash;
use super::ships::Fleet;
use crate::analysis::object::{Catalogue, PlacedCluster, cells_at};
use crate::basics::{Area, Result};
use crate::driver::{Stop, Work};
use crate::engine::floating::{CENTRE, STEP, SoupBitmap, SoupBoard, USABLE, mix};
use crate::kernel::Plan;
use crate::shape::Cell;

const MOST_GENERATIONS: i64 = 20_000;

/// Merging the changes, and checking each new ship against the rest, take quadratic time.
const MOST_CHANGES: usize = 100;
const MOST_SHIPS: usize = 200;

/// The longest period that the board as a whole is watched for.
const LONGEST_PERIOD: i64 = 1024;

/// The board is looked at for a repeat only this often. Waiting costs little, since a board that repeats is mostly asleep.
const HINT_GAP: i64 = 4 * STEP;

/// For a two-state rule of range 1.
pub(crate) struct Quick {
    board: SoupBoard,
    fleet: Fleet,
    /// A copy of the board, for the proof to run on.
    trial: SoupBoard,
    /// The cells that are alive at some time in a period. It is empty between two proofs.
    envelope: SoupBitmap,
}

enum Proof {
    Objects(Vec<PlacedCluster>),
    NotYet,
    TooLarge,
}

impl Quick {
    pub fn new(plan: &Plan) -> Result<Self> {
        let (board, trial, envelope) = (SoupBoard::new(plan)?, SoupBoard::new(plan)?, SoupBitmap::new()?);
        Ok(Self { board, fleet: Fleet::new(), trial, envelope })
    }

    pub fn work(&mut self) -> &mut Work {
        &mut self.board.workspace.work
    }

    /// What becomes of a `soup`, if that can be found in this way.
    pub fn settle(
        &mut self,
        soup: &[Cell],
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Option<Ash>> {
        if !self.load(soup) {
            return Ok(None);
        }
        let (mut hint, mut last_change) = (RepeatHint::default(), 0);
        for generation in (STEP..=MOST_GENERATIONS).step_by(STEP as usize) {
            let Self { board, fleet, .. } = self;
            if !board.has_room() || board.changes.len() > MOST_CHANGES || fleet.len() > MOST_SHIPS {
                break;
            } else if !board.changes.is_empty() {
                last_change = generation;
            }
            self.step_to(generation, catalogue, stop)?;
            let Some(period) = hint.likely_period(&self.board, generation) else { continue };
            if !self.fleet.has_left(self.board.used, generation) {
                continue;
            }
            match self.prove(period, catalogue, stop)? {
                Proof::Objects(mut objects) => {
                    objects.extend(self.fleet.at(generation));
                    // While the ships were leaving, the rest was ash already.
                    for PlacedCluster { x, y, age, .. } in &mut objects {
                        (*x, *y, *age) = (*x - CENTRE, *y - CENTRE, *age - (generation - last_change));
                    }
                    return Ok(Some(Ash { objects, age: last_change as u64 }));
                }
                Proof::NotYet => {}
                Proof::TooLarge => break,
            }
        }
        Ok(None)
    }

    /// The live cells of a `soup` at a `generation`, which is a multiple of 4 and not past that of its [`Self::settle`].
    pub fn replay(
        &mut self,
        soup: &[Cell],
        generation: u64,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Vec<Cell>> {
        self.load(soup);
        (STEP..=generation as i64)
            .step_by(STEP as usize)
            .try_for_each(|generation| self.step_to(generation, catalogue, stop))?;
        let ships = Vec::from_iter(self.fleet.at(generation as i64));
        let on_the_board = self.board.live_cells().map(|(x, y)| Cell { x, y, state: 1 });
        Ok(cells_at(&ships, 0).chain(on_the_board).map(|cell| cell.shifted(-CENTRE, -CENTRE)).collect())
    }

    /// Makes the step that ends at this `generation`.
    #[inline]
    fn step_to(&mut self, generation: i64, catalogue: &mut Catalogue, stop: Stop<'_>) -> Result<()> {
        let Self { board, fleet, .. } = self;
        if !board.changes.is_empty() {
            board.step(&catalogue.setting.plan)?;
            fleet.take_off(board, generation, catalogue, stop)?;
        }
        fleet.put_back(board, generation);
        Ok(())
    }

    /// Says whether the `soup` fits.
    fn load(&mut self, soup: &[Cell]) -> bool {
        let bounds = soup
            .iter()
            .fold(Area::new(0, 0, 1, 1), |all, &Cell { x, y, .. }| all.hull(&Area::new(x, y, 1, 1)));
        let bounds = bounds.shifted(CENTRE, CENTRE);
        if USABLE.hull(&bounds) != USABLE {
            return false;
        }
        self.fleet.clear();
        self.board.restart(bounds);
        soup.iter().for_each(|&Cell { x, y, .. }| self.board.cells.set(CENTRE + x, CENTRE + y));
        true
    }

    /// The objects on the board, if it repeats after `period` without coming any nearer to the ships.
    fn prove(&mut self, period: i64, catalogue: &mut Catalogue, stop: Stop<'_>) -> Result<Proof> {
        if !self.board.has_room() {
            return Ok(Proof::TooLarge);
        }
        // In the middle of a step, cells may be alive a little way outside those that are at its end.
        let area = self.board.used.grown(STEP);
        let proof = match self.repeats(period, area, &catalogue.setting.plan) {
            Ok(true) => self.objects(period, area, catalogue, stop),
            other => other.map(|_| Proof::NotYet),
        };
        self.envelope.clear_around(area);
        proof
    }

    /// Runs a copy of the board through a `period`, a generation at a time, and fills in the envelope.
    /// Says whether the copy has stayed within `area`, and is as it was.
    fn repeats(&mut self, period: i64, area: Area, plan: &Plan) -> Result<bool> {
        let Self { board, trial, envelope, .. } = self;
        trial.restart(board.used);
        trial.cells.combine(&board.cells, area, |_, cells| cells);
        envelope.combine(&board.cells, area, |_, cells| cells);
        for generation in 0..period as usize {
            trial.step_once(plan, generation)?;
            if area.hull(&trial.used) != area {
                return Ok(false);
            }
            for change in &trial.changes {
                envelope.combine(&trial.cells, change.area, |ever, now| ever | now);
            }
        }
        trial.cells.combine(&board.cells, area, |now, before| now ^ before);
        Ok(trial.cells.is_empty_in(area))
    }

    /// Takes the clusters out of the envelope, one by one.
    fn objects(
        &mut self,
        period: i64,
        area: Area,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<Proof> {
        let mut objects = Vec::with_capacity(32);
        for strip in (area.left / 64 * 64..area.right).step_by(64) {
            let mut top = area.top;
            while let Some((x, y)) = self.envelope.first_in_strip(strip, top..area.bottom) {
                top = y;
                let (left, mut window) = (x - 32, [0; 64]);
                let Some(found) = flood_fill(&self.envelope, (left, y - 32), &mut window) else {
                    return Ok(Proof::TooLarge);
                };
                let (first_row, rows) = (y - 32 + found.start as i64, &mut window[found]);
                for (y, row) in (first_row..).zip(rows.iter_mut()) {
                    self.envelope.flip(left, y, *row);
                    *row &= self.board.cells.row(left, y);
                }
                let placed = catalogue.recognise_rows(rows, (left, first_row), period as usize, stop)?;
                objects.push(placed.expect("a cluster that touches no other repeats when the whole does"));
            }
        }
        Ok(Proof::Objects(objects))
    }
}

/// Fills a `window`, whose first bit is at `(x, y)`, with the cluster of `cells` that has its middle cell. Cells within
/// 2 of each other are in one cluster. Gives the rows that it has, unless it comes too near the edge of the window.
fn flood_fill(
    cells: &SoupBitmap,
    (x, y): (i64, i64),
    window: &mut [u64; 64],
) -> Option<std::ops::Range<usize>> {
    const EDGES: u64 = 0b11 | 0b11 << 62;
    let (mut first, mut last, mut has_grown) = (32, 32, true);
    window[32] = 1 << 32;
    while std::mem::take(&mut has_grown) {
        let mut row = first - 2;
        while row <= last + 2 {
            let near = window[row - 2..=row + 2].iter().fold(0, |any, row| any | row);
            let near = near | near << 1 | near >> 1;
            let found = cells.row(x, y + row as i64) & (near | near << 1 | near >> 1);
            if found != window[row] {
                if found & EDGES != 0 || !(4..60).contains(&row) {
                    return None;
                }
                (window[row], first, last, has_grown) = (found, first.min(row), last.max(row), true);
            }
            row += 1;
        }
    }
    Some(first..last + 1)
}

/// Brent's cycle detection, on a hash of the board's changes. It only says when a proof is worth trying.
#[derive(Default)]
struct RepeatHint {
    saved_hash: u64,
    saved_at: i64,
}

impl RepeatHint {
    fn likely_period(&mut self, board: &SoupBoard, generation: i64) -> Option<i64> {
        if generation % HINT_GAP != 0 {
            return None;
        } else if board.changes.is_empty() {
            return Some(STEP);
        }
        let hashes = board
            .changes
            .iter()
            .map(|change| mix(change.shape, (change.area.left << 16 | change.area.top) as u64));
        let (hash, elapsed) = (hashes.fold(0, u64::wrapping_add), generation - self.saved_at);
        let period = (hash == self.saved_hash).then_some(elapsed);
        if elapsed >= (generation / 4).min(LONGEST_PERIOD) {
            *self = Self { saved_hash: hash, saved_at: generation };
        }
        period
    }
}
