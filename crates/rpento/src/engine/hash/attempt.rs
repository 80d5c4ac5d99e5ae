//! What the threads share during one attempt at a step, and what each keeps for itself.

use std::sync::atomic::AtomicUsize;

use super::leaf::{BATCH, LeafScratch, LeafShape};
use super::memo::Halt;
use super::store::Id;
use super::table::{Probe, ReservedIds};
use crate::basics::{Int, Result};
use crate::driver::Work;
use crate::kernel::Plan;

/// The number of generations being worked on.
pub(super) struct Leap {
    pub generations: Int,
    /// Marks the memos that belong to this step.
    pub tag: u32,
    /// The parity of the generation that it starts from. If that is odd, and matters, the step is 1.
    pub parity: usize,
}

/// Why the recursion unwound early, from the least serious reason up. The memos stay, so that trying again soon gets back to the same place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interrupt {
    Paused,
    FoundStreams,
    TableFull,
}

pub(super) type Interruptible<T> = Result<T, Interrupt>;

/// What is done about [streams](super::streams) of ships.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streams {
    Ignored,
    /// A few of the squares that are worked out are surveyed, to see whether streams are most of the work.
    Sampled,
    Used,
}

/// What all the workers on one attempt share.
pub(super) struct Attempt<'a> {
    pub plan: &'a Plan,
    pub shape: LeafShape,
    pub step: &'a Leap,
    /// The estimated seconds of work after which a worker pauses.
    pub budget: f64,
    /// Whether the tables are too large for the processor's caches.
    pub is_out_of_cache: bool,
    pub streams: Streams,
    /// Whether they have ever been used, so that a square may be an [overlay](super::overlay).
    pub may_have_overlays: bool,
    /// A result that takes up more area than this has its overlays drawn before the step counts as done.
    pub most_undrawn_area: f64,
    /// How many workers are following others, in search of work of their own.
    pub idle: AtomicUsize,
    pub halt: Halt,
}

impl Attempt<'_> {
    /// Fails if it is time for a worker that has done this `work` to unwind.
    pub fn check(&self, work: &Work) -> Interruptible<()> {
        if self.halt.is_set() || work.seconds() >= self.budget { Err(Interrupt::Paused) } else { Ok(()) }
    }
}

/// What a thread keeps between steps.
#[repr(align(128))]
pub(super) struct WorkerState {
    /// Which of the threads it is, from 0.
    pub number: usize,
    pub reserved_nodes: ReservedIds,
    pub reserved_leaves: ReservedIds,
    /// The nodes that were in use when the recursion unwound.
    pub in_progress: Vec<Id>,
    pub sampling: Sampling,
    pub scratch: LeafScratch,
    pub requests: Box<[Request; 5 * BATCH]>,
}

impl WorkerState {
    pub fn new(number: usize, plan: &Plan) -> Result<Self> {
        Ok(Self {
            number,
            reserved_nodes: 0..0,
            reserved_leaves: 0..0,
            in_progress: Vec::new(),
            sampling: Sampling::default(),
            scratch: LeafScratch::new(plan)?,
            requests: Box::new([Request::default(); _]),
        })
    }

    #[inline(always)]
    pub fn work(&mut self) -> &mut Work {
        &mut self.scratch.workspace.work
    }
}

/// How a thread's search for streams stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Sampling {
    /// The estimated seconds of work, in this attempt, at which the next sample of any square is due.
    pub any_due_at: f64,
    /// The same for a square that is large enough to be a long road.
    pub long_due_at: f64,
    /// The share of the recent samples in which ships passed each other.
    pub share: f64,
}

/// A node to be found or made.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    pub key: [u64; 2],
    pub probe: Probe,
    /// Where in the caller's array its id goes.
    pub place: usize,
}
