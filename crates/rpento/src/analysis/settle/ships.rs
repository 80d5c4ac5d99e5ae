//! Ships that have been taken off the [board](crate::engine::floating), and are kept as a position and a phase.
//!
//! A ship in the open would cost as much to step as a small reaction, and would keep the board from ever being still.
//! It is put back as soon as anything comes near enough to touch it within a step, so this changes no cell.

use super::sightings::Sightings;
use crate::analysis::object::{Catalogue, PlacedCluster, Track, Velocity, first_approach};
use crate::basics::{Area, Result, bits};
use crate::driver::Stop;
use crate::engine::floating::{STEP, SoupBoard, USABLE};

/// Two things with this many empty cells between them are not both seen by any cell in the course of a step.
const CLEARANCE: i64 = 2 * STEP;

/// A ship may stick out by this much from the rectangle around its changes.
const OVERHANG: i64 = 2;

struct Ship {
    /// As it would have been at generation 0.
    placed: PlacedCluster,
    /// Nothing on the board can be near it before this generation.
    next_look: i64,
}

/// No two of them will ever meet.
pub(super) struct Fleet {
    ships: Vec<Ship>,
    /// The earliest of their next looks.
    next_look: i64,
    sightings: Sightings,
}

impl Fleet {
    pub fn new() -> Self {
        Self { ships: Vec::new(), next_look: i64::MAX, sightings: Sightings::new() }
    }

    pub fn clear(&mut self) {
        self.ships.clear();
        self.next_look = i64::MAX;
        self.sightings.clear();
    }

    pub fn len(&self) -> usize {
        self.ships.len()
    }

    /// The ships as they are at this `generation`.
    pub fn at(&self, generation: i64) -> impl Iterator<Item = PlacedCluster> {
        self.ships
            .iter()
            .map(move |Ship { placed, .. }| PlacedCluster { age: placed.age + generation, ..placed.clone() })
    }

    /// Takes off the ships that are in the open.
    #[inline]
    pub fn take_off(
        &mut self,
        board: &mut SoupBoard,
        generation: i64,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<()> {
        for index in (0..board.changes.len()).rev() {
            let change = board.changes[index];
            // The second half of a period may be the mirror image of the first, and make changes of the same shape.
            if let Some(interval) = self.sightings.note(change, generation)
                && self.try_to_take(
                    board,
                    change.area.grown(OVERHANG),
                    generation,
                    2 * interval,
                    catalogue,
                    stop,
                )?
            {
                board.changes.swap_remove(index);
            }
        }
        Ok(())
    }

    /// Takes off what is in `area`, if that is a ship, with nothing near it, which will meet no other of the fleet.
    #[inline(never)]
    fn try_to_take(
        &mut self,
        board: &mut SoupBoard,
        area: Area,
        generation: i64,
        longest_period: usize,
        catalogue: &mut Catalogue,
        stop: Stop<'_>,
    ) -> Result<bool> {
        let around = area.grown(CLEARANCE);
        if around.width().max(around.height()) > 64 {
            return Ok(false);
        }
        let mut rows = [0; 64];
        let rows = &mut rows[..around.height() as usize];
        let (watched, inside) =
            (bits::low_mask(around.width() as usize), bits::low_mask(area.width() as usize) << CLEARANCE);
        for (y, row) in (around.top..).zip(rows.iter_mut()) {
            *row = board.cells.row(around.left, y) & watched;
            if *row & !(if area.contains(area.left, y) { inside } else { 0 }) != 0 {
                return Ok(false);
            }
        }
        let found = catalogue.recognise_rows(rows, (around.left, around.top), longest_period, stop)?;
        let Some(mut placed) = found.filter(|placed| placed.cluster.object.moves()) else { return Ok(false) };
        let (track, reach) = (placed.track_at(0), catalogue.facts.reach());
        if self
            .ships
            .iter()
            .any(|other| first_approach(&track, &other.placed.track_at(generation), reach).is_some())
        {
            return Ok(false);
        }
        placed.at(0).for_each(|cell| board.cells.flip(cell.x, cell.y, 1));
        placed.age -= generation;
        self.ships.push(Ship { placed, next_look: generation + STEP });
        self.next_look = self.next_look.min(generation + STEP);
        Ok(true)
    }

    /// Puts back the ships that the next step could disturb.
    #[inline]
    pub fn put_back(&mut self, board: &mut SoupBoard, generation: i64) {
        if generation >= self.next_look {
            self.look_at_each(board, generation);
            self.next_look = self.ships.iter().map(|ship| ship.next_look).min().unwrap_or(i64::MAX);
        }
    }

    fn look_at_each(&mut self, board: &mut SoupBoard, generation: i64) {
        for index in (0..self.ships.len()).rev() {
            let ship = &mut self.ships[index];
            if generation < ship.next_look {
                continue;
            }
            let bounds = ship.placed.bounds_at(generation);
            let Some(near) = bounds.grown(CLEARANCE).intersection(&board.used) else {
                // The gap closes by no more than a cell from each side in a generation.
                ship.next_look = generation + (gap_between(bounds, board.used) - CLEARANCE) / 2;
                continue;
            };
            if board.cells.is_empty_in(near) {
                continue;
            }
            let Ship { placed, .. } = self.ships.swap_remove(index);
            board.wake(bounds);
            // A ship that is off the edge leaves the board with no room, and so is not needed.
            if USABLE.hull(&bounds) == USABLE {
                placed.at(generation).for_each(|cell| board.cells.set(cell.x, cell.y));
            }
            self.ships.iter_mut().for_each(|ship| ship.next_look = 0);
        }
    }

    /// Whether no ship will ever again come near `area`.
    pub fn has_left(&self, area: Area, generation: i64) -> bool {
        let left_behind = Track { velocity: Velocity::AT_REST, bounds: area };
        self.ships
            .iter()
            .all(|ship| first_approach(&ship.placed.track_at(generation), &left_behind, CLEARANCE).is_none())
    }
}

/// The empty columns or rows between two areas, whichever are more.
fn gap_between(a: Area, b: Area) -> i64 {
    (a.left - b.right).max(b.left - a.right).max(a.top - b.bottom).max(b.top - a.bottom)
}
