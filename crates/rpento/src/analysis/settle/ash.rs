//! Proving that a pattern has become *ash*: periodic objects that will never meet.
//!
//! The pattern is watched for some generations, and its [envelope](crate::analysis::object::Envelope) falls into clusters.
//! Each is then run alone until it repeats. One that does so without leaving its own part of the envelope can never touch
//! another that stays put. So each is proven by its own period, however long the whole would take to repeat. If no ship can
//! ever come near anything either, the future is known for ever.

use crate::analysis::object::{
    Catalogue, Clusters, Envelope, MOST_CELLS, Meeting, PlacedCluster, Run, check_room, first_meeting,
};
use crate::basics::{ErrorKind, Result};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::shape::Cell;
use crate::sys;

/// The populations of ash are the same this far apart, if it has only the common periods.
pub(super) const COMMON_PERIODS: u64 = 120;

/// A watch of up to this many generations is judged from its start. A longer one is judged from its middle. By then a spark
/// that had already left its ship when the watch began is gone, and the next one has been seen to leave.
const SHORT_WATCH: usize = 16;

/// Two oscillators that lie close make one cluster, whose period is a multiple of both of theirs. So a cluster
/// is followed for this many times as long as the watch.
const WATCHES_TO_FOLLOW: usize = 16;

/// A ship of up to this period may leave its part of the envelope, so that the shortest watch is enough for most ash.
const COMMON_SHIPS: usize = 4;

/// About what a cell or a place of the envelope takes while it is judged.
const BYTES_PER_CELL: usize = 100;

/// The most that a proof may take.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub generations: usize,
    /// Changes of a cell, over all those generations.
    pub changes: usize,
}

impl Effort {
    /// Enough for all the common periods.
    pub const COMMON: Self = Self::of(256);

    pub const fn of(generations: usize) -> Self {
        Self { generations, changes: MOST_CELLS }
    }
}

/// Why there is no proof.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// Everything repeats, but two things may meet after about this many generations.
    Meeting(u64),
    /// Something did not repeat.
    Active,
    /// A later look may need less memory than this one did, so it is too soon to give up.
    OutOfMemory,
}

/// The objects, and the generations after which they are as given.
pub(super) type Verdict = std::result::Result<(Vec<PlacedCluster>, u64), Doubt>;

/// Whether there is memory to judge so many `cells`.
pub(super) fn has_room(cells: usize, setting: &Setting) -> bool {
    cells <= setting.memory / BYTES_PER_CELL
}

/// Judges the sorted `cells`, which are at an even generation if that matters.
pub(super) fn examine(
    cells: &[Cell],
    effort: Effort,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Verdict> {
    let verdict = catalogue.run(cells.iter().copied()).and_then(|mut run| {
        let verdict = watch(&mut run, cells, effort, catalogue, stop);
        catalogue.hand_back(run);
        verdict
    });
    match verdict {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            sys::return_freed_memory();
            Ok(Err(Doubt::OutOfMemory))
        }
        verdict => verdict,
    }
}

/// Judges a `run` of the `cells` after 1, 4, 16 and 64 generations, and then at each doubling.
fn watch(
    run: &mut Run,
    cells: &[Cell],
    effort: Effort,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Verdict> {
    let (mut envelope, mut length, mut changes) = (Envelope::of(cells.iter().copied()), 1, 0);
    loop {
        let (first, mut middle) = (if length > SHORT_WATCH { length / 2 } else { 0 }, Vec::new());
        while run.generation < length as i64 {
            if first > 0 && run.generation == first as i64 {
                middle = run.cells();
            }
            run.advance(1, stop)?;
            changes += envelope.add_changes(run);
            if !has_room(envelope.len(), &catalogue.setting) {
                return Ok(Err(Doubt::OutOfMemory));
            } else if changes > effort.changes {
                return Ok(Err(Doubt::Active));
            }
        }
        // The places are sorted into clusters, and the cells are then copied to those.
        check_room(envelope.len() + cells.len())?;
        let clusters = envelope.clusters(catalogue.facts.reach());
        let verdict =
            judge(if first > 0 { &middle } else { cells }, &clusters, length - first, catalogue, stop)?;
        length *= if length > SHORT_WATCH { 2 } else { 4 };
        if !matches!(verdict, Err(Doubt::Active)) || length > effort.generations {
            return Ok(verdict.map(|objects| (objects, first as u64)));
        }
    }
}

/// Judges the sorted `cells`, which have been `watched` for so many generations to stay in these `clusters`.
fn judge(
    cells: &[Cell],
    clusters: &Clusters<'_>,
    watched: usize,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<std::result::Result<Vec<PlacedCluster>, Doubt>> {
    let mut objects = Vec::new();
    for (number, cells) in clusters.share_out(cells.iter().copied(), |&cell| cell).iter().enumerate() {
        stop.check_now_and_then(number)?;
        if cells.is_empty() {
            continue;
        }
        let is_inside = |cell: Cell| clusters.at(cell.x, cell.y) == Some(number);
        let is_hopeful = |alone: &Run| {
            Ok(alone.generation as usize <= watched.max(COMMON_SHIPS)
                || alone.cells().into_iter().all(is_inside))
        };
        let longest = 2 * WATCHES_TO_FOLLOW * watched;
        let stays_inside = |placed: &PlacedCluster| {
            let velocity = placed.velocity();
            velocity.moves() && velocity.period <= COMMON_SHIPS
                || (watched as i64 + 1..=velocity.period as i64).all(|time| placed.at(time).all(is_inside))
        };
        match catalogue.recognise_while(cells, longest, is_hopeful, stop)?.filter(stays_inside) {
            Some(placed) => objects.push(placed),
            None => return Ok(Err(Doubt::Active)),
        }
    }
    let tracks = Vec::from_iter(objects.iter().map(|placed| placed.track_at(0)));
    Ok(match first_meeting(&tracks, catalogue.facts.reach(), watched + 1, stop)? {
        Meeting::Never => Ok(objects),
        Meeting::After(generations) => Err(Doubt::Meeting(generations)),
        Meeting::Undecided => Err(Doubt::Active),
    })
}
