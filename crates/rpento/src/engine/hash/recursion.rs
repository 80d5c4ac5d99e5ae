//! Gosper's recursion, for one thread or many.
//!
//! The *result* of a node is its centre, half as wide, at a later time. It takes two stages. The node's sixteen
//! grandchildren make nine overlapping squares, whose results make four overlapping squares, whose results make
//! the answer:
//!
//! ```text
//! . . . .
//! . . . .   nine results    . . .   four results    . .
//! . . . .  ------------->   . . .  ------------->   . .
//! . . . .                   . . .
//! ```
//!
//! If both stages run at full speed, a node of side 2^k advances 2^(k-2) generations. For any smaller step, one
//! stage takes care of the step's highest binary digit and the other of the rest.
//!
//! The time goes on waiting for memory, which can fetch ten things almost as soon as one. So the recursion takes a
//! *batch* of nodes through each stage together, and asks for all that a stage will need before it uses any of it.
//!
//! Threads share the work with no queue. Every thread runs the same recursion from the root. It claims a node's
//! [memo](super::memo) when it puts the node in a batch, and leaves until last any that is claimed already. Then it
//! *helps*: it goes into those nodes too, where it finds parts that nobody has started.
//!
//! [`reference::hashlife`](crate::reference::hashlife) is the same algorithm with none of this tuning. Read that first.

use std::sync::atomic::Ordering::Relaxed;

use super::attempt::{Attempt, Interrupt, Interruptible, Streams, WorkerState};
use super::builder::NodeBuilder;
use super::leaf::{BATCH, BaseCases};
use super::memo::{Memo, MemoState};
use super::root::Root;
use super::store::{EMPTY, FULL_MEMO, FULL_TAG, Id, LEAF, STEP_MEMO, Store};
use super::streams::{self, Shortcut, Surveyor};
use crate::driver::costs::Unit;
use crate::simd::prefetch;
use crate::sys::descend;

/// A busy node this many levels above the leaves, or fewer, is soon done, and is waited for rather than helped with.
const TOO_SMALL_TO_SHARE: u32 = 3;

// A thread that separates two streams may need a node that it has claimed itself, so it must never just wait for one.
const _: () = assert!(*streams::LEVELS.start() > 5 + TOO_SMALL_TO_SHARE);

/// How far a node of side 2^k is to be advanced.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// 2^(k-2) generations.
    Full,
    /// The step, modulo 2^(k-2).
    Partial,
    /// Not at all.
    Still,
}

pub(super) struct Worker<'a> {
    builder: NodeBuilder<'a>,
    store: &'a Store,
    job: &'a Attempt<'a>,
    /// The step's lowest digits, up to this many, are 0.
    step_zeros: u32,
    /// Whether it is counted in [`Attempt::idle`].
    is_idle: bool,
    /// The nodes finished since it last looked at its budget.
    computed: usize,
}

impl<'a> Worker<'a> {
    pub fn new(store: &'a Store, job: &'a Attempt<'a>, state: &'a mut WorkerState) -> Self {
        let builder = NodeBuilder::new(store, state, job.shape);
        let step_zeros = job.step.generations.trailing_zeros().unwrap_or(u32::MAX);
        Self { builder, store, job, step_zeros, is_idle: false, computed: 0 }
    }

    /// The centre of `root` after the step, which must be less than a quarter of its side.
    pub fn advance(&mut self, root: Id, level: u32) -> Interruptible<Id> {
        let _halt = self.job.halt.on_drop();
        let mut result = [EMPTY];
        self.resolve(&[root], &mut result, level, self.partial(level))?;
        // Two small layers may make a huge picture, and a run must be able to stop and give its cells at any step.
        let centre = Root { id: result[0], level: level - 1, ..Root::default() };
        if self.job.may_have_overlays && centre.occupied_area(self.store) > self.job.most_undrawn_area {
            return Surveyor::new(&mut self.builder, self.store, self.job).draw(centre.id, centre.level);
        }
        Ok(centre.id)
    }

    /// The pace at which a node of this `level` does its part of the step.
    fn partial(&self, level: u32) -> Pace {
        if level - 2 <= self.step_zeros { Pace::Still } else { Pace::Partial }
    }

    #[inline(always)]
    fn memo(&self, node: Id, pace: Pace) -> Memo<'a> {
        let (word, tag) =
            if pace == Pace::Full { (FULL_MEMO, FULL_TAG) } else { (STEP_MEMO, self.job.step.tag) };
        Memo { word: &self.builder.record(node)[word], tag }
    }

    /// Gives each of `nodes` its result, from its memo if it can. `results` start as empty.
    fn resolve(&mut self, nodes: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        if pace == Pace::Still {
            return nodes
                .chunks(BATCH)
                .zip(results.chunks_mut(BATCH))
                .try_for_each(|(nodes, results)| self.compute(nodes, results, level, pace));
        }
        // A bit for each node whose result is still wanted. It is made in halves, as a shift of both is slow.
        let mut halves = [0u64; 2];
        for ((nodes, results), half) in nodes.chunks(64).zip(results.chunks_mut(64)).zip(&mut halves) {
            for (&node, result) in nodes.iter().zip(results).rev() {
                let recalled = self.memo(node, pace).recall();
                *result = recalled.unwrap_or(EMPTY);
                *half = *half << 1 | u64::from(recalled.is_none() & (node != EMPTY));
            }
        }
        let unknown = u128::from(halves[1]) << 64 | u128::from(halves[0]);
        if unknown == 0 {
            return Ok(());
        }
        self.work_out(nodes, results, unknown, level, pace)
            .inspect_err(|_| self.builder.state.in_progress.extend(nodes))
    }

    /// Works out the results of the `nodes` that have a bit in `unknown`, a batch at a time.
    fn work_out(
        &mut self,
        nodes: &[Id],
        results: &mut [Id],
        mut unknown: u128,
        level: u32,
        pace: Pace,
    ) -> Interruptible<()> {
        let can_share = level - self.job.shape.level > TOO_SMALL_TO_SHARE;
        let (mut is_helping, mut waits) = (false, 0u32);
        while unknown != 0 {
            let idle = if can_share && !is_helping {
                self.job.idle.load(Relaxed) - usize::from(self.is_idle)
            } else {
                0
            };
            // If other workers are looking for something to do, some of the nodes are left for them.
            let most =
                if idle == 0 { BATCH } else { (unknown.count_ones() as usize).div_ceil(idle + 1).min(BATCH) };
            let (mut batch, mut places, mut count, mut unseen) = ([EMPTY; BATCH], [0; BATCH], 0, unknown);
            while unseen != 0 && count < most {
                let place = unseen.trailing_zeros() as usize;
                unseen &= unseen - 1;
                let memo = self.memo(nodes[place], pace);
                match memo.state() {
                    MemoState::Known(result) => results[place] = result,
                    MemoState::Busy if !is_helping => continue,
                    MemoState::Busy | MemoState::Unknown => {
                        if !is_helping {
                            memo.claim();
                        }
                        (batch[count], places[count]) = (nodes[place], place as u8);
                        count += 1;
                    }
                }
                unknown &= !(1 << place);
            }
            if count == 0 {
                // All that is left is claimed by others.
                is_helping = can_share;
                waits = waits.saturating_add(1);
                if unknown != 0 && !self.wait(waits) {
                    return Err(Interrupt::Paused);
                }
                continue;
            }
            self.set_idle(is_helping);
            let mut found = [EMPTY; BATCH];
            let outcome = self.compute(&batch[..count], &mut found[..count], level, pace);
            for ((&node, &result), &place) in batch[..count].iter().zip(&found).zip(&places) {
                match outcome {
                    Ok(()) => self.memo(node, pace).publish(result),
                    Err(_) if is_helping => {}
                    Err(_) => self.memo(node, pace).abandon(),
                }
                results[usize::from(place)] = result;
            }
            outcome?;
            is_helping = false;

            // Only finished nodes are counted, so that every attempt gets somewhere before it pauses.
            self.computed += count;
            if self.computed >= 64 {
                self.computed = 0;
                self.job.check(self.builder.state.work())?;
            }
        }
        Ok(())
    }

    #[cold]
    fn wait(&mut self, looks: u32) -> bool {
        self.builder.state.work().add(Unit::Wait, 1);
        self.job.halt.wait(looks)
    }

    #[inline(always)]
    fn set_idle(&mut self, is_idle: bool) {
        match (std::mem::replace(&mut self.is_idle, is_idle), is_idle) {
            (false, true) => _ = self.job.idle.fetch_add(1, Relaxed),
            (true, false) => _ = self.job.idle.fetch_sub(1, Relaxed),
            _ => {}
        }
    }

    /// The results of one batch, with no look at their own memos. `results` start as empty.
    #[inline(always)]
    fn compute(&mut self, batch: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        let (work, is_base_case) = (self.builder.state.work(), level - self.job.shape.level == 1);
        match pace {
            _ if is_base_case => work.add(Unit::HashBaseCase, batch.len()),
            Pace::Still => work.add(Unit::HashCentre, batch.len()),
            _ => work.add(Unit::HashNode, batch.len()),
        }
        work.add(Unit::HashBatch, 1);
        work.add(Unit::HashCacheMiss, batch.len() * usize::from(self.job.is_out_of_cache));
        if self.job.streams == Streams::Sampled && pace == Pace::Full && streams::LEVELS.contains(&level) {
            Surveyor::new(&mut self.builder, self.store, self.job).sample(batch[0], level)?;
        }
        if is_base_case {
            self.base_cases(batch, results, pace)
        } else if self.job.may_have_overlays && streams::LEVELS.contains(&level) {
            self.among_streams(batch, results, level, pace)
        } else {
            descend(level, || self.two_stages(batch, results, level, pace))
        }
    }

    /// Takes the shortcuts that [`streams`] allow. The other nodes go through the two stages as usual.
    #[inline(never)]
    fn among_streams(
        &mut self,
        batch: &[Id],
        results: &mut [Id],
        level: u32,
        pace: Pace,
    ) -> Interruptible<()> {
        self.prefetch_children(batch);
        let (mut usual, mut places, mut count) = ([EMPTY; BATCH], [0; BATCH], 0);
        for (place, &node) in batch.iter().enumerate() {
            let mut shortcut = None;
            if self.job.streams == Streams::Used && pace != Pace::Still {
                shortcut = Surveyor::new(&mut self.builder, self.store, self.job).shortcut(node, level)?;
            }
            match shortcut {
                Some(Shortcut::OneWay(velocity)) if pace == Pace::Full => {
                    results[place] = streams::moved_centre(&mut self.builder, node, velocity)?;
                }
                Some(Shortcut::TwoWays(layers)) => {
                    self.builder.state.work().add(Unit::HashTwoWays, 1);
                    let mut later = [EMPTY; 2];
                    self.resolve(&layers, &mut later, level, pace)?;
                    results[place] = self.builder.overlay(later, level - 1)?;
                }
                _ => {
                    (usual[count], places[count]) = (self.builder.with_open_children(node, level)?, place);
                    count += 1;
                }
            }
        }
        if count > 0 {
            let found = &mut [EMPTY; BATCH][..count];
            self.two_stages(&usual[..count], found, level, pace)?;
            places.iter().zip(found).for_each(|(&place, result)| results[place] = *result);
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch_children(&self, batch: &[Id]) {
        for &node in batch {
            self.builder
                .children(node)
                .into_iter()
                .for_each(|child| prefetch(&self.builder.record(child)[0]));
        }
    }

    fn two_stages(&mut self, batch: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        self.prefetch_children(batch);
        let (first, second) = match (pace, self.partial(level - 1)) {
            (Pace::Still, _) => return self.builder.centres(batch, results),
            (Pace::Full, _) => (Pace::Full, Pace::Full),
            // Standing still comes first where it can: it is cheaper nine times than advancing is.
            (Pace::Partial, Pace::Still) => (Pace::Still, Pace::Full),
            (Pace::Partial, rest) if self.job.step.generations.bit(level - 3) => (Pace::Full, rest),
            (Pace::Partial, rest) => (Pace::Still, rest),
        };
        let (nines, fours) =
            (&mut [EMPTY; 9 * BATCH][..9 * batch.len()], &mut [EMPTY; 4 * BATCH][..4 * batch.len()]);
        self.builder.overlapping_nines(batch, nines)?;
        let halfway = &mut [EMPTY; 9 * BATCH][..nines.len()];
        self.resolve(nines, halfway, level - 1, first)?;

        let quarters = &mut [EMPTY; 4 * BATCH][..fours.len()];
        let mut second_stage = || {
            self.builder.overlapping_fours(halfway, fours)?;
            self.resolve(fours, quarters, level - 1, second)?;
            self.builder.parents(quarters, results)
        };
        second_stage().inspect_err(|_| self.builder.state.in_progress.extend(&*nines))
    }

    /// The results of nodes whose children are leaves. It is kept out of the frames that recurse on a browser's small stack.
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn base_cases(&mut self, batch: &[Id], results: &mut [Id], pace: Pace) -> Interruptible<()> {
        let Attempt { plan, shape, step, .. } = *self.job;
        let generations = match pace {
            Pace::Full => 1 << (shape.level - 1),
            Pace::Partial => {
                (0..shape.level - 1).map(|digit| usize::from(step.generations.bit(digit)) << digit).sum()
            }
            Pace::Still => 0,
        };
        self.builder.state.work().add(Unit::HashLeafWord, batch.len() * shape.words());
        let mut cases = [[EMPTY; 4]; BATCH];
        for (case, &node) in cases.iter_mut().zip(batch) {
            *case = self.builder.children(node);
            case.iter().for_each(|leaf| {
                self.builder.leaves.record(leaf & !LEAF).iter().step_by(8).for_each(prefetch)
            });
        }
        let (cases, scratch) = (&cases[..batch.len()], &mut self.builder.state.scratch);
        plan.instructions.run(BaseCases {
            plan,
            shape,
            leaves: self.builder.leaves,
            cases,
            parity: step.parity,
            generations,
            scratch,
        });
        // The commonest length is spelt out, so that its loops are unrolled.
        if shape.words() == 16 {
            self.builder.intern_leaves(results, 16)
        } else {
            self.builder.intern_leaves(results, shape.words())
        }
    }
}
